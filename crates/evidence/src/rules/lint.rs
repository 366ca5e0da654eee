manual! {
    /// A linter or formatter that is said to be clean did run, and found nothing, on the code as it is.
    ///
    /// Passing tests do not prove it, and nor does another linter than the one named. A task or a
    /// commit hook that shows the linter's result does.
    ///
    /// Bad: "Lint is clean." after `ruff check .` printed `Found 3 errors`.
    ///
    /// Good: "Lint is clean." after `ruff check .` printed `All checks passed!`.
}

use sayso_facts::{Activity, Basis, RunResult};
use sayso_reading::{Claim, Extent, Kind};

use crate::Status;
use crate::case::{Case, Found};
use crate::proof::check::{Check, receipt};
use crate::verdict::Verdict;

const LINT: Check = Check { kind: Kind::Lint, activities: &[Activity::Lint], noun: "the linter" };
const FORMAT: Check =
    Check { kind: Kind::Format, activities: &[Activity::Format], noun: "the formatter" };

pub fn check(case: &Case<'_, '_>) -> Found {
    case.judge(&[Kind::Lint, Kind::Format], judge)
}

pub fn judge(claim: &Claim, case: &Case<'_, '_>) -> Verdict {
    let (check, sibling) = match claim.kind {
        Kind::Format => (FORMAT, Activity::Lint),
        _ => (LINT, Activity::Format),
    };
    let pass = match check.find(claim, case) {
        Ok(pass) => pass,
        Err(fault) if fault.found_nothing() => {
            return by_sibling(sibling, claim, case).unwrap_or(fault);
        }
        // Of several linters, agents rerun the one that had complained. That is worth only a note.
        Err(fault) if fault.status == Status::Stale && claim.tool.is_some() => {
            let any_linter = Claim { tool: None, extent: Extent::Part, ..claim.clone() };
            return fault.advice_if(check.find(&any_linter, case).is_ok());
        }
        Err(verdict) => return verdict,
    };
    match pass.warnings.filter(|warnings| *warnings > 0 && claim.denies_warnings) {
        Some(warnings) => {
            let reason = format!("`{}` passed with {warnings} warnings", pass.name());
            Verdict::contradicted(reason, "fix them, or say how many there are").citing(pass.cite())
        }
        None => receipt(&pass),
    }
}

/// A project's `format` task often lints as well, and its `lint` task formats.
fn by_sibling(sibling: Activity, claim: &Claim, case: &Case<'_, '_>) -> Option<Verdict> {
    let activities = [sibling];
    let mut passes =
        case.history.turn_runs(&activities).filter(|run| run.outcome == RunResult::Passed);
    let run = passes.find(|run| match &claim.tool {
        // A log does not say what it is of, and may well be a task's.
        _ if run.basis == Basis::Log => true,
        Some(tool) => run.is_of_tool(tool) || run.is_task && run.inner_tools.is_empty(),
        None => run.is_task || sibling == Activity::Lint,
    })?;
    Some(Verdict::unknown(format!("`{}` may both lint and format", run.name())).citing(run.cite()))
}
