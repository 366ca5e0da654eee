//! Which of several runs of a check speaks to a claim.

use sayso_facts::{Activity, Basis, EventKind, PastRun, Run, RunResult, paths};
use sayso_reading::{Admitted, Claim, Extent, Means};

use super::coverage::{Breadth, breadth, names_path};
use super::freshness::{ran_stashed, was_experiment};
use super::witness::is_back_at;
use crate::case::Case;

/// How many runs back an older one can still decide a claim.
pub const RUNS_CONSIDERED: usize = 30;

/// Whether a run is about the same thing as a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Match {
    Same,
    /// It may be, as a task may stand for the tool that the claim names.
    Plausible,
    Other,
}

pub fn matches(run: &PastRun<'_>, claim: &Claim) -> Match {
    if ran_other_files(run, claim) {
        return Match::Other;
    }
    match claim.tool.as_ref().map_or(Match::Same, |tool| of_tool(run, tool)) {
        Match::Same if is_only_likely(run) => Match::Plausible,
        matched => matched,
    }
}

/// Tests that fail were compiled, but they may have stopped before the rest was.
fn is_only_likely(run: &PastRun<'_>) -> bool {
    let mut tests = run.event.clone().runs(&[Activity::Tests]);
    run.basis == Basis::Likely
        || run.basis == Basis::Implied && tests.any(|tests| tests.outcome == RunResult::Failed)
}

pub fn of_tool(run: &Run, tool: &str) -> Match {
    if run.is_of_tool(tool) {
        return Match::Same;
    }
    let hides_its_tools = run.inner_tools.is_empty() && (run.is_task || run.basis != Basis::Direct);
    if hides_its_tools || sayso_facts::is_task(tool) { Match::Plausible } else { Match::Other }
}

/// The claim names files of tests, and the run was limited to others.
fn ran_other_files(run: &Run, claim: &Claim) -> bool {
    let is_test = |file: &&String| paths::kind(file, None) == paths::FileKind::Test;
    let mut named = claim.refs.files.iter().filter(is_test).peekable();
    if named.peek().is_none() || breadth(run) != Breadth::Files {
        return false;
    }
    let is_run =
        |file: &String| run.scope.paths.iter().any(|it| paths::may_name_the_same(it, file));
    !named.any(|file| is_run(file) || names_path(run, file))
}

/// The newest runs that bear on a claim.
#[derive(Default)]
pub struct Bearing<'h> {
    pub pass: Option<PastRun<'h>>,
    /// The most telling run after that pass, or with no pass the newest, that did not pass.
    pub miss: Option<PastRun<'h>>,
    /// A pass, newer than those, that may or may not be of the thing that is claimed.
    pub plausible: Option<PastRun<'h>>,
}

pub fn bearing<'h>(
    activities: &[Activity],
    is_meant: impl Fn(&PastRun<'h>) -> bool,
    claim: &Claim,
    case: &Case<'_, 'h>,
) -> Bearing<'h> {
    let mut found = Bearing::default();
    let mut logged = None::<PastRun<'h>>;
    let mut considered = 0;
    for event in case.history.walk_for(activities) {
        // No pass from before the human spoke outweighs a failure since, so the rest goes unread.
        let has_failed = found.miss.as_ref().is_some_and(|miss| miss.outcome == RunResult::Failed);
        let is_settled = has_failed && event.is_prompt() && event.in_turn;
        if is_settled || considered >= RUNS_CONSIDERED {
            break;
        }
        for run in event.runs(activities) {
            considered += 1;
            let matched = matches(&run, claim);
            if matched == Match::Other || !is_meant(&run) || is_experiment(&run, case) {
                continue;
            }
            // A task that does not exist ran none of the checks that its name suggests.
            if run.basis == Basis::Likely && run.could_not_start() {
                continue;
            }
            if run.outcome == RunResult::Passed && is_from_a_file(&run) {
                logged.get_or_insert(run);
                continue;
            }
            // A log tells how a run ended whose result was not shown. It may be older than a failure.
            let run = logged.take().filter(|_| run.outcome != RunResult::Failed).unwrap_or(run);
            if found.take(run, matched) {
                return found;
            }
        }
    }
    match logged.as_ref().and_then(|log| failed_writer(log, case)) {
        Some(failed) => found.miss = found.miss.or(Some(failed)),
        None => found.plausible = found.plausible.or(logged),
    }
    found
}

/// The program that was run for this check just before a log was read, if it failed.
fn failed_writer<'h>(log: &PastRun<'h>, case: &Case<'_, 'h>) -> Option<PastRun<'h>> {
    let mut programs = case.history.turn_runs(&[Activity::Execute, Activity::Script]);
    programs.find(|run| run.at > log.at).filter(|run| run.outcome == RunResult::Failed)
}

impl<'h> Bearing<'h> {
    /// Takes in the next older run, and says whether that settles it.
    fn take(&mut self, run: PastRun<'h>, matched: Match) -> bool {
        match (run.outcome, matched) {
            (RunResult::Passed, Match::Same) => self.pass = Some(run),
            (RunResult::Passed, _) if self.miss.is_none() => {
                self.plausible.get_or_insert(run);
            }
            (RunResult::Passed, _) => {}
            // A run that never took place says less than the one just before it.
            _ if self.miss.as_ref().is_none_or(|newer| only_follows(newer, &run)) => {
                self.miss = Some(run);
            }
            _ => {}
        }
        self.pass.is_some()
    }
}

fn only_follows(newer: &PastRun<'_>, older: &PastRun<'_>) -> bool {
    matches!(newer.outcome, RunResult::NotRun | RunResult::DryRun)
        && newer.at.depth + 3 > older.at.depth
}

fn is_from_a_file(run: &PastRun<'_>) -> bool {
    run.basis == Basis::Log && run.event.kind() != EventKind::Prompt
}

fn is_experiment(run: &PastRun<'_>, case: &Case<'_, '_>) -> bool {
    match run.outcome {
        RunResult::Failed => was_experiment(run, case),
        _ => ran_stashed(run, case),
    }
}

/// Whether a newer run that did not pass undoes an older pass that is still fresh.
pub fn overrules<'h>(
    miss: &PastRun<'h>,
    pass: &PastRun<'h>,
    claim: &Claim,
    case: &Case<'_, 'h>,
) -> bool {
    if miss.outcome == RunResult::Hidden {
        // The words may be about this wider run, whose result is not shown.
        return breadth(miss) > breadth(pass) && !is_about_only(pass, claim);
    }
    if miss.outcome != RunResult::Failed || is_back_at(pass, miss, case) {
        return false;
    }
    if miss.could_not_start() && !miss.repeats(pass) {
        return false;
    }
    if pass.event.in_turn && case.admits().any(&[Admitted::OnPurpose]) {
        return false;
    }
    if miss.repeats(pass) || miss.event.in_turn && !pass.event.is_one_go_with(&miss.event) {
        return true;
    }
    if is_cited(pass, claim) != is_cited(miss, claim) {
        return is_cited(miss, claim);
    }
    if is_about_only(pass, claim) {
        return false;
    }
    // Another command that broke before it reached any test says nothing of the tests.
    miss.activity != Activity::Tests && miss.tool == pass.tool || miss.failed_count() > 0
}

/// A later run of the hook or task inside which the check passed, if that failed.
pub fn failed_again<'h>(pass: &PastRun<'h>, case: &Case<'_, 'h>) -> Option<PastRun<'h>> {
    const WRAPPERS: &[Activity] =
        &[Activity::Commit, Activity::Push, Activity::Script, Activity::Tests, Activity::Lint];
    if pass.basis != Basis::Output {
        return None;
    }
    let is_direct = |run: &PastRun<'_>| run.basis == Basis::Direct;
    let wrapper =
        pass.event.clone().runs(WRAPPERS).filter(is_direct).find(|it| it.repeats(pass))?;
    let mut retries = case.history.runs_since(WRAPPERS, pass.at).filter(is_direct);
    let retry = retries.find(|run| run.tool == wrapper.tool && run.at.depth < pass.at.depth)?;
    (retry.outcome == RunResult::Failed).then_some(retry)
}

/// The newest commit, if that failed and the claim's sentence says that its hooks passed.
pub fn failed_hook<'h>(
    pass: &PastRun<'h>,
    claim: &Claim,
    case: &Case<'_, 'h>,
) -> Option<PastRun<'h>> {
    let mut beside =
        case.reading.claims.iter().filter(|other| other.words.index == claim.words.index);
    beside.find(|other| other.means.contains(&Means::Hook))?;
    let mut commits = case.history.runs_since(&[Activity::Commit], pass.at);
    let commit = commits.find(|run| run.basis == Basis::Direct && run.at.depth < pass.at.depth)?;
    (commit.outcome == RunResult::Failed).then_some(commit)
}

fn is_cited(run: &Run, claim: &Claim) -> bool {
    claim.refs.commands.iter().any(|command| run.is_typed_as(command))
}

/// Whether the claim is of this run's tests and no others.
fn is_about_only(pass: &Run, claim: &Claim) -> bool {
    claim.extent == Extent::Part || claim.count.is_some_and(|count| pass.shows_passed(count))
}

/// Whether a claim names tests of which a failed run says nothing.
pub fn fails_elsewhere(failed: &Run, claim: &Claim) -> bool {
    let mut names = claim.refs.files.iter().chain(&claim.refs.names).peekable();
    if names.peek().is_none() || failed.failures.is_empty() {
        return false;
    }
    let failing = || failed.failures.iter().chain(&failed.scope.paths);
    !names.any(|name| failing().any(|failure| paths::may_name_the_same(failure, name)))
}

/// Whether the claim is of unit tests, and each failure of the run is an end-to-end test.
pub fn fails_only_end_to_end(failed: &Run, claim: &Claim) -> bool {
    let (files, tests): (Vec<_>, Vec<_>) =
        failed.failures.iter().partition(|failure| paths::ecosystem(failure).is_some());
    let is_whole = (1..=tests.len() as u64).contains(&failed.failed_count());
    let places = if files.is_empty() { tests } else { files };
    is_whole && claim.refs.topics == ["unit"] && places.iter().all(|it| paths::is_end_to_end(it))
}
