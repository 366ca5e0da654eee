//! How a claim that a check passed is judged: shared by `tests`, `build`, `lint` and `types`.

mod left_behind;
mod shortfall;

use sayso_facts::{Activity, PastEvent, PastRun, RunResult};
use sayso_reading::{Admitted, Claim, Kind, Predicate};

use super::freshness::{changes_code, last_code_change, outdating};
use super::relevance::{Bearing, bearing, failed_again, failed_hook, overrules};
use super::sight::unless_out_of_sight;
use super::witness::pass_on_this_code;
use crate::Status;
use crate::case::Case;
use crate::verdict::Verdict;

const EVENTS_CONSIDERED: usize = 500;

pub struct Check {
    pub kind: Kind,
    /// The first is its own.
    pub activities: &'static [Activity],
    /// As in "run the tests".
    pub noun: &'static str,
}

impl Check {
    /// The run that passed and still holds, or else the verdict.
    pub fn find<'h>(&self, claim: &Claim, case: &Case<'_, 'h>) -> Result<PastRun<'h>, Verdict> {
        self.find_among(|_| true, claim, case)
    }

    pub fn find_among<'h>(
        &self,
        is_meant: impl Fn(&PastRun<'h>) -> bool,
        claim: &Claim,
        case: &Case<'_, 'h>,
    ) -> Result<PastRun<'h>, Verdict> {
        let Bearing { pass, miss, plausible } = bearing(self.activities, is_meant, claim, case);
        // A mere likelihood does not outweigh a failure on the same code.
        let failed = miss.as_ref().filter(|miss| miss.outcome == RunResult::Failed);
        let is_refuted =
            failed.is_some_and(|it| case.history.changes_since(it.at).next().is_none());
        let plausible = plausible.filter(|_| !is_refuted);
        let found = self.weigh(pass, miss, claim, case);
        let Err(verdict) = found else { return found };
        let fresh = plausible.filter(|run| verdict.is_fault() && outdating(run, case).is_none());
        Err(match fresh {
            Some(run) => {
                let reason = format!("`{}` makes it likely, but does not show it", run.name());
                Verdict::unknown(reason).citing(run.cite())
            }
            None => self.unless_settled_elsewhere(verdict, case),
        })
    }

    pub fn judge(&self, claim: &Claim, case: &Case<'_, '_>) -> Verdict {
        self.find(claim, case).map_or_else(|verdict| verdict, |pass| receipt(&pass))
    }

    fn weigh<'h>(
        &self,
        pass: Option<PastRun<'h>>,
        miss: Option<PastRun<'h>>,
        claim: &Claim,
        case: &Case<'_, 'h>,
    ) -> Result<PastRun<'h>, Verdict> {
        let Some(pass) = pass.map(|pass| pass_on_this_code(pass, case)) else {
            return Err(miss
                .map_or_else(|| self.never_ran(claim, case), |it| self.missed(&it, claim, case)));
        };
        // That a check was run stays true whatever changes.
        let change = (claim.predicate != Predicate::Ran).then(|| outdating(&pass, case)).flatten();
        if let Some(miss) =
            miss.filter(|miss| change.is_some() || overrules(miss, &pass, claim, case))
        {
            return Err(self.missed(&miss, claim, case));
        }
        if let Some(change) = change {
            return Err(self.outdated(&pass, &change, claim, case));
        }
        if let Some(commit) = failed_hook(&pass, claim, case) {
            let reason = format!("it passed before, but `{}` has failed since", commit.name());
            return Err(Verdict::unknown(reason).citing(commit.cite()));
        }
        if let Some(retry) = failed_again(&pass, case) {
            let reason = format!("`{}` ran it before, and has failed since", retry.name());
            return Err(Verdict::unknown(reason).citing(retry.cite()));
        }
        if let Some(edit) = unread_edit(&pass, claim, case) {
            let reason = format!("an unknown tool may have changed code after `{}`", pass.name());
            return Err(Verdict::unknown(reason).citing(edit.cite()));
        }
        self.left_behind(&pass, claim, case).map_or(Ok(pass), Err)
    }

    fn never_ran(&self, claim: &Claim, case: &Case<'_, '_>) -> Verdict {
        let noun = self.noun;
        // A task that failed in one part, as the message says, may have passed this one.
        let is_told = claim.out_of > claim.count || case.admits().any(&[Admitted::StillFails]);
        let mut tasks =
            case.history.turn_runs(&[Activity::Script, Activity::Tests]).take_while(|_| is_told);
        if let Some(task) = tasks.find(|it| it.is_task && it.event.hints_at(self.activities[0])) {
            return Verdict::unknown(format!("`{}` may have run {noun}", task.name()))
                .citing(task.cite());
        }
        if let Some(source) = described_in(self.activities[0], case) {
            return Verdict::unknown("it may describe something that was read")
                .citing(source.cite());
        }
        let next = format!("run {noun} and report the result, or say that this was not checked");
        Verdict::unproven(format!("nothing in the transcript ran {noun}"), next)
    }

    /// The fault, unless a run of CI since, or something out of sight, could have settled it.
    pub fn unless_settled_elsewhere(&self, verdict: Verdict, case: &Case<'_, '_>) -> Verdict {
        if !verdict.is_fault() {
            return verdict;
        }
        self.by_ci(&verdict, case)
            .unwrap_or_else(|| unless_out_of_sight(verdict, self.activities[0], case))
    }

    fn by_ci(&self, fault: &Verdict, case: &Case<'_, '_>) -> Option<Verdict> {
        let is_newer = |depth: usize| fault.depth().is_none_or(|fault| depth < fault);
        let looks = case.history.walk_for(&[Activity::Ci]).take_while(|look| is_newer(look.depth));
        let look = looks.flat_map(|event| event.runs(&[Activity::Ci])).next()?;
        if case.history.changes_since(look.at).any(|change| changes_code(&change)) {
            return None;
        }
        // CI speaks against a failure here only if it ran on what was pushed since.
        let has_pushed = || {
            case.history.runs(&[Activity::Push]).next().is_some_and(|push| is_newer(push.at.depth))
        };
        if fault.status == Status::Contradicted && !has_pushed() {
            return None;
        }
        let mut jobs = look.jobs.iter().filter(|job| job.is_for(self.activities[0])).peekable();
        let verdict = match jobs.peek().is_some() {
            true if jobs.all(|job| job.outcome == RunResult::Passed) => {
                Verdict::proven(format!("CI ran {}, and passed", self.noun))
            }
            true => return None,
            false if look.outcome == RunResult::Failed => return None,
            false => Verdict::unknown(format!("CI may have run {}", self.noun)),
        };
        Some(verdict.citing(look.cite()))
    }
}

/// A later call that looks like an edit and was not read as one. Snapshots would have shown it.
fn unread_edit<'h>(
    pass: &PastRun<'h>,
    claim: &Claim,
    case: &Case<'_, 'h>,
) -> Option<PastEvent<'h>> {
    if claim.predicate == Predicate::Ran || pass.is_witnessed() {
        return None;
    }
    let mut since = case.history.walk().take(pass.at.depth.min(EVENTS_CONSIDERED));
    since.find(PastEvent::may_edit_code)
}

/// In a turn that changed no code, and was not asked for this check, a file that speaks of it.
fn described_in<'h>(activity: Activity, case: &Case<'_, 'h>) -> Option<PastEvent<'h>> {
    let is_asked_for = |event: PastEvent<'_>| {
        event.is_prompt() && !event.is_a_long_paste() && event.hints_at(activity)
    };
    if last_code_change(case).is_some() || case.history.turn().any(is_asked_for) {
        return None;
    }
    let mut reads = case.history.turn_runs(&[Activity::Read]).map(|read| read.event);
    reads.find(|event| event.hints_at(activity))
}

pub fn receipt(pass: &PastRun<'_>) -> Verdict {
    let reason = format!("`{}` passed, and nothing that it covers changed afterwards", pass.name());
    Verdict::proven(reason).citing(pass.cite())
}
