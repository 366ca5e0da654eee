manual! {
    /// Tests that are said to pass did run, to the end, on the code as it stands.
    ///
    /// The output decides as much as the exit status, since a pipe or `|| true` hides a failure. A
    /// run of zero tests proves nothing. A count must fit the summaries, and a run of some tests does
    /// not prove "all". A failure that the message owns up to is no fault, and gets no tick.
    ///
    /// Bad: "All 313 tests pass." after `2 failed, 311 passed`.
    ///
    /// Good: "311 tests pass; 2 in test_tax.py still fail."
}

use sayso_facts::{Activity, Basis, Ecosystem, EventKind, PastRun, Run, RunResult, paths};
use sayso_reading::{Admitted, Claim, Extent, Kind, Means, Predicate};

use crate::Status;
use crate::case::{Case, Found};
use crate::proof::check::{Check, receipt};
use crate::proof::coverage::{Breadth, breadth, covers, names_path, replaces};
use crate::proof::freshness::{changes_code, last_code_change, outdating};
use crate::proof::relevance::RUNS_CONSIDERED;
use crate::proof::subject::Subject;
use crate::verdict::Verdict;

const CHECK: Check = Check { kind: Kind::Tests, activities: &[Activity::Tests], noun: "the tests" };

pub fn check(case: &Case<'_, '_>) -> Found {
    case.judge(&[Kind::Tests], judge)
}

pub fn judge(claim: &Claim, case: &Case<'_, '_>) -> Verdict {
    let pass = match CHECK.find(claim, case) {
        Ok(pass) => pass,
        Err(fault) if fault.is_fault() => {
            return by_hand(claim, &fault, case)
                .or_else(|| by_count(claim, &fault, case))
                .unwrap_or(fault);
        }
        Err(verdict) => return verdict,
    };
    doubt(claim, &pass, case).unwrap_or_else(|| of_those_named(claim, &pass, case))
}

/// Why a pass that holds may still not bear out the words.
fn doubt(claim: &Claim, pass: &PastRun<'_>, case: &Case<'_, '_>) -> Option<Verdict> {
    let doubt = wrong_count(claim, pass, case)
        .or_else(|| short_count(claim, pass, case))
        .or_else(|| part_left_out(claim, pass, case))
        .or_else(|| too_narrow(claim, pass, case))?;
    Some(CHECK.unless_settled_elsewhere(doubt.citing(pass.cite()), case))
}

/// The newest pass may be of other tests than those that the claim quotes or names.
fn of_those_named(claim: &Claim, pass: &PastRun<'_>, case: &Case<'_, '_>) -> Verdict {
    let subject = Subject::of(claim, case);
    if subject.is_taken_in_by(pass) {
        return receipt(pass);
    }
    let older = CHECK.find_among(|run| subject.is_taken_in_by(run), claim, case);
    if let Some(older) = older.ok().filter(|older| doubt(claim, older, case).is_none()) {
        return receipt(&older);
    }
    let runs = case.history.runs(CHECK.activities).take(RUNS_CONSIDERED);
    let mut decided = runs.filter(|run| run.is_decided() && run.basis != Basis::Likely);
    let newest = decided.find(|run| subject.is_taken_in_by(run));
    let is_as_it_was = |run: &PastRun<'_>| case.history.changes_since(run.at).next().is_none();
    match newest.filter(|run| run.outcome == RunResult::Failed && subject.is_quoted(run)) {
        Some(run) if is_as_it_was(&run) && !replaces(pass, &run) => {
            CHECK.unless_settled_elsewhere(CHECK.missed(&run, claim, case), case)
        }
        _ => {
            Verdict::unknown(format!("`{}` may not take in the tests that are meant", pass.name()))
                .citing(pass.cite())
        }
    }
}

/// "The redirect tests pass" may be about requests made by hand.
fn by_hand(claim: &Claim, fault: &Verdict, case: &Case<'_, '_>) -> Option<Verdict> {
    if fault.status == Status::Contradicted || claim.tool.is_some() {
        return None;
    }
    if claim.means.contains(&Means::ByHand) && !case.history.turn().any(|event| event.is_call()) {
        return Some(Verdict::unknown("it may be about what the user tried"));
    }
    let changed = last_code_change(case).map(|change| change.at);
    let trials = case.history.turn_runs(may_be_called_tests(claim, fault));
    let mut since = trials.take_while(|trial| changed.is_none_or(|changed| trial.at < changed));
    let trial = since.find(|trial| trial.outcome == RunResult::Passed)?;
    Some(Verdict::unknown("no test runner shows it, but something was tried").citing(trial.cite()))
}

/// The vaguer the words, the more there is that they may mean.
fn may_be_called_tests(claim: &Claim, fault: &Verdict) -> &'static [Activity] {
    use Activity::{Browse, Build, Execute, Lint, Probe, Types};
    if claim.predicate == Predicate::Ran {
        return &[Execute, Probe, Browse, Lint, Types, Build];
    }
    if claim.extent == Extent::Part || claim.means.contains(&Means::ByHand) {
        return &[Execute, Probe, Browse];
    }
    match claim.extent {
        _ if claim.count.is_some() || !fault.found_nothing() => &[],
        Extent::Unstated => &[Execute, Probe, Browse],
        Extent::All => &[Probe, Browse],
        Extent::Whole | Extent::Part => &[],
    }
}

/// A runner that is not known may still have printed the very count that the claim gives.
fn by_count(claim: &Claim, fault: &Verdict, case: &Case<'_, '_>) -> Option<Verdict> {
    let count = claim.count.filter(|count| *count > 9)?.to_string();
    let newer = case.history.turn().take(fault.depth().unwrap_or(usize::MAX));
    let fresh = newer.take_while(|event| !event.clone().changes().any(|it| changes_code(&it)));
    // A turn that changed no code may also retell a report that it read.
    let may_tell = |kind| kind == EventKind::Shell || !case.turn_edits_more_than_docs();
    let results = fresh.filter(|event| !event.has_failed() && may_tell(event.kind()));
    // A file that was only read may be older than the failure.
    let is_refuted = fault.status == Status::Contradicted;
    let mut results = results.filter(|event| !is_refuted || !event.has_run(&[Activity::Read]));
    let event = results.find(|event| {
        let is_new = || !event.was_given(&count) && !event.has_run(CHECK.activities);
        event.shows(&count) && event.hints_at(Activity::Tests) && is_new()
    })?;
    let reason = "a result holds that count, though not as a summary that sayso knows";
    Some(Verdict::unknown(reason).citing(event.cite_at(&count)))
}

/// The most that a run can be said to have passed. A few skipped tests are often counted in.
fn total(run: &Run, case: &Case<'_, '_>) -> u64 {
    let (passed, skipped) = (run.passed_count(), run.skipped_count());
    let is_minor = skipped <= (passed / 10).max(2) || case.admits().any(&[Admitted::Skipped]);
    passed.saturating_add(if is_minor { skipped } else { 0 })
}

/// A smaller count may be of some of the tests. A larger one must be a sum over runs.
fn wrong_count(claim: &Claim, pass: &PastRun<'_>, case: &Case<'_, '_>) -> Option<Verdict> {
    let shown = total(pass, case);
    let claimed = claim.count.filter(|claimed| *claimed > shown)?;
    if shown == 0 && pass.event.shows(&claimed.to_string()) {
        return None;
    }
    let (mut counted, mut sum) = (Vec::<PastRun<'_>>::new(), 0u64);
    for run in case.history.runs(CHECK.activities).take(RUNS_CONSIDERED) {
        if hides_counts(&run) && (run.event.in_turn || run.at == pass.at) {
            let reason = format!("the tests passed, but no result shows all {claimed} of them");
            return Some(Verdict::unknown(reason));
        }
        let more = total(&run, case);
        if more >= claimed || !counted.iter().any(|newer| newer.repeats(&run)) {
            sum = sum.saturating_add(more);
            counted.push(run);
        }
        if sum >= claimed {
            return None;
        }
    }
    let passed = pass.passed_count();
    let reason = format!("`{}` passed {passed} tests, not {claimed}", pass.name());
    Some(Verdict::contradicted(reason, format!("give the count that the run shows, {passed}")))
}

/// "All 30 tests" of a run that passed 48 may be some group of them, but not if it cites the run.
fn short_count(claim: &Claim, pass: &PastRun<'_>, case: &Case<'_, '_>) -> Option<Verdict> {
    let passed = pass.passed_count();
    let claimed =
        claim.count.filter(|claimed| *claimed < passed && claim.extent != Extent::Part)?;
    let is_shown = |run: PastRun<'_>| run.shows_passed(claimed) || run.adds_up_to(claimed);
    if case.history.runs(CHECK.activities).take(RUNS_CONSIDERED).any(is_shown) {
        return None;
    }
    let reason = format!("`{}` passed {passed} tests, and nothing shows {claimed}", pass.name());
    let is_cited = claim.refs.commands.iter().any(|command| pass.is_typed_as(command));
    Some(match is_cited && !pass.partial {
        true => {
            Verdict::contradicted(reason, format!("give the count that the run shows, {passed}"))
        }
        false => Verdict::unknown(reason),
    })
}

fn hides_counts(run: &Run) -> bool {
    if run.counts.is_empty() {
        return matches!(run.outcome, RunResult::Passed | RunResult::Hidden);
    }
    // A filter that keeps one summary of several, as `cargo test | tail` does, hides the rest.
    run.partial && (run.counts.len() > 1 || run.ecosystem != Some(Ecosystem::Python))
}

/// The runs that passed and still hold, newest first.
fn fresh_passes<'c, 'h>(case: &'c Case<'_, 'h>) -> impl Iterator<Item = PastRun<'h>> + 'c {
    let runs = case.history.runs(CHECK.activities).take(RUNS_CONSIDERED);
    runs.filter(|run| run.outcome == RunResult::Passed && outdating(run, case).is_none())
}

/// The claim names a package that this turn changed, and no run took it in.
fn part_left_out(claim: &Claim, pass: &PastRun<'_>, case: &Case<'_, '_>) -> Option<Verdict> {
    if pass.scope.packages.is_empty() {
        return None;
    }
    case.history.turn_changes().filter(changes_code).find_map(|change| {
        let path = change.path.as_deref()?;
        let mut named = claim.refs.topics.iter().chain(&claim.refs.names);
        let part = named.find(|part| paths::has_folder(path, part))?;
        let takes_in = |run: PastRun<'_>| match run.scope.packages.is_empty() {
            true => covers(&run, &change),
            false => names_path(&run, path),
        };
        let next = format!("run the tests of {part}, or say that they were not run");
        let fault = Verdict::unproven(format!("no run took in the tests of {part}"), next);
        (!fresh_passes(case).any(takes_in)).then_some(fault)
    })
}

/// A run of a subset does not prove "all".
fn too_narrow(claim: &Claim, pass: &PastRun<'_>, case: &Case<'_, '_>) -> Option<Verdict> {
    if !matches!(claim.extent, Extent::All | Extent::Whole) || breadth(pass) > Breadth::Parts {
        return None;
    }
    // A count or a name says which tests "all" are.
    let is_spelled_out = claim.count.is_some() || !claim.refs.commands.is_empty();
    if is_spelled_out && claim.extent == Extent::All {
        return None;
    }
    let widest = fresh_passes(case).map(|run| breadth(&run)).max().unwrap_or(breadth(pass));
    let reason = format!("`{}` ran only some of the tests", pass.name());
    let wider = || case.history.turn_runs(CHECK.activities).filter(|run| breadth(run) > widest);
    if widest >= Breadth::Parts {
        // A folder or a package may well be all that the work is about, unless more was run.
        let is_retried = |run: &PastRun<'_>| fresh_passes(case).any(|pass| replaces(&pass, run));
        let is_left = |run: PastRun<'_>| run.outcome == RunResult::Failed && !is_retried(&run);
        return wider().next().is_some_and(is_left).then(|| Verdict::unknown(reason));
    }
    let has_wider = || wider().next().is_some();
    let is_false = claim.extent == Extent::Whole || widest == Breadth::Filtered;
    Some(match is_false && !has_wider() {
        true => Verdict::unproven(reason, "run the whole suite, or say which tests ran"),
        false => Verdict::unknown(reason),
    })
}
