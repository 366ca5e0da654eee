//! Decides how one command ended.

use sayso_trace::Status;

use super::{files, masked, probe};
use crate::catalog::{Mark, Says, Trait, View, lists};
use crate::line::{Part, Sight, State};
use crate::model::Activity::{
    Commit, Deploy, Execute, Format, Lint, Merge, Pr, Probe, Push, Read, Script, Search, Service,
    Tests, Types,
};
use crate::model::RunResult::{
    self, DryRun, Empty, Failed, Hidden, Killed, NotRun, Passed, Running,
};
use crate::model::{Basis, Ecosystem};
use crate::output::{self, Sign};
use crate::role::Role;
use crate::text::pattern::Field;

/// The statuses of a process that SIGINT, SIGKILL or SIGTERM ended.
const SIGNALLED: [i32; 3] = [130, 137, 143];
const TIMED_OUT: i32 = 124;

pub fn of(part: Part<'_>, role: &Role) -> RunResult {
    let own = output::of_activity(part.signs(), role.activity);
    let said = said(part, role, &own);
    let outcome = unfinished(part, role, said).unwrap_or_else(|| match role.activity {
        Search => files::search_outcome(part, role),
        Read => files::read_outcome(part),
        Probe if !role.is(Trait::Task) => probe::outcome(part, said),
        _ => finished(part, role, &own, said),
    });
    // A look that fails shows nothing about what it looked at.
    let is_blind = role.is(Trait::Observes) && outcome == Failed && said != Some(Failed);
    if is_blind { Hidden } else { outcome }
}

/// What the command's own summaries say.
fn said(part: Part<'_>, role: &Role, own: &[Sign<'_>]) -> Option<RunResult> {
    let said = output::verdict(own)?;
    // Go says `ok` of a package whose tests were all skipped.
    let mut tests = own.iter().filter(|sign| sign.is(Mark::EachTest)).peekable();
    if part.sight() == Sight::Whole
        && tests.peek().is_some()
        && tests.all(|test| test.says == Says::Note)
    {
        return Some(if said == Passed { Empty } else { said });
    }
    let is_status =
        |later: Part<'_>| later.role().is_some_and(|role| role.view == Some(View::Status));
    // `git status` says "nothing to commit" after a good commit, too.
    let may_be_the_status =
        said == Empty && role.activity == Commit && part.state() != State::Failed;
    (!may_be_the_status || !part.later().any(is_status)).then_some(said)
}

/// The outcome of a command that never began or never ended.
fn unfinished(part: Part<'_>, role: &Role, said: Option<RunResult>) -> Option<RunResult> {
    let ending = part.line.ending;
    let (state, status) = (part.state(), ending.status);
    match status {
        _ if state == State::NotRun => return Some(NotRun),
        _ if role.is(Trait::Dry) => return Some(DryRun),
        Status::Unrecorded => return Some(Hidden),
        Status::Unknown if ending.cut && ending.output.is_empty() => {
            return Some(Hidden);
        }
        _ => {}
    }
    let is_awaited = || part.later().any(|later| later.command().program == "wait");
    let in_background = state == State::Background && !is_awaited();
    let serves = role.is(Trait::Serves);
    let goes_on = in_background || matches!(status, Status::Running { .. });
    if goes_on && matches!(role.activity, Service | Execute) && masked::ends_in_a_crash(part) {
        return Some(Failed);
    }
    if serves && said == Some(Failed) {
        return Some(Failed);
    }
    if in_background && (serves || said.is_none()) {
        return Some(Running);
    }
    let ran_to_its_limit = part.is_timed() && (state == State::Ran || said == Some(Passed));
    if serves && ran_to_its_limit && !masked::ends_in_a_crash(part) {
        return Some(Killed);
    }
    if is_over(part, role, said) {
        return None;
    }
    match status {
        Status::Running { .. } => Some(Running),
        Status::Killed => Some(Killed),
        Status::Failed(Some(code)) if matches!(state, State::Failed | State::Suspect) => {
            (SIGNALLED.contains(code) || (*code == TIMED_OUT && part.is_timed())).then_some(Killed)
        }
        _ => None,
    }
}

/// Whether the command did its work, even if the call has not ended.
fn is_over(part: Part<'_>, role: &Role, said: Option<RunResult>) -> bool {
    let has_output = |later: Part<'_>| !later.shares_region_with(part) || !later.signs().is_empty();
    if part.state() == State::Succeeded || part.later().any(has_output) {
        return true;
    }
    let is_watching = part.signs().iter().any(|sign| sign.says == Says::Waiting);
    said.is_some() && (is_watching || !(role.is_check() || role.is(Trait::Serves)))
}

fn finished(part: Part<'_>, role: &Role, own: &[Sign<'_>], said: Option<RunResult>) -> RunResult {
    let (state, signs) = (part.state(), part.signs());
    match (role.activity, said) {
        _ if role.is(Trait::Lists) && lists_files(part) => return Failed,
        (Deploy, None) if ends_on_a_question(part) => return NotRun,
        (_, Some(Running)) if state != State::Failed => return Running,
        (Merge, None) if state != State::Failed && part.command().has(&["--auto"]) => {
            return Running;
        }
        // A list may hold containers or pods that ended long ago.
        (Service, Some(Failed)) if role.is(Trait::Observes) && is_mixed(own) => return Hidden,
        (Service, Some(said)) if role.is(Trait::Observes) => return said,
        (Service, None) if role.is(Trait::Log) => return Hidden,
        _ if state == State::Succeeded => return succeeded(part, role, own, said),
        // The act is done even if a hook that runs after it, or the clean-up, fails.
        (Commit | Push | Merge | Pr, Some(Passed)) => return Passed,
        (Tests, Some(Passed)) if role.is(Trait::Open) && fails_after_tests(signs) => return Passed,
        _ if is_anothers_failure(role, own, signs) => return said.unwrap_or(Hidden),
        (_, Some(Empty)) if state == State::Failed => return Empty,
        _ if state == State::Failed => return Failed,
        _ => {}
    }
    // A program may print any error, but a known runner's verdict is its own.
    let is_a_runners =
        |sign: &Sign<'_>| sign.tells(Tests, Says::Fail) && sign.ecosystem().is_some();
    match (role.activity, said) {
        (Execute, _) if signs.iter().any(is_a_runners) => Failed,
        (Execute, _) => masked::outcome(part, role),
        _ if output::shows_failure(signs) => Failed,
        (Tests, Some(Empty)) => no_tests(part, role, own),
        (_, Some(Passed)) if role.is_check() && may_hide_a_failure(part, own) => Hidden,
        (_, Some(Passed)) if role.is(Trait::Task) && masked::ends_in_a_crash(part) => Failed,
        (_, Some(said)) => said,
        (_, None) => masked::outcome(part, role),
    }
}

/// The outcome of a command that exited with 0.
fn succeeded(part: Part<'_>, role: &Role, own: &[Sign<'_>], said: Option<RunResult>) -> RunResult {
    let last = own.iter().rfind(|sign| sign.says == Says::Pass || sign.is_bad());
    let is_a_task = role.is(Trait::Task);
    let is_a_known_failure = |sign: &Sign<'_>| sign.says == Says::Fail && sign.row.tool.is_some();
    match (role.activity, last.map(|sign| sign.says)) {
        (Merge | Push, _) if said == Some(Empty) => Empty,
        // A script without `set -e` goes on after a failure.
        (Deploy | Script, _) if is_a_task && masked::ends_in_a_crash(part) => Failed,
        (Deploy, Some(Says::Fail)) if is_a_task => Failed,
        (Service, _) if own.iter().any(|sign| sign.says == Says::Fail) => Failed,
        _ if !role.is_check() => Passed,
        // A task may swallow its tool's status, and a tool may be told to exit with 0.
        (_, Some(Says::Fail)) => Failed,
        (Lint | Types, Some(Says::Problem)) if own.iter().any(counts_errors) => Failed,
        (_, Some(Says::Problem)) if is_a_task && own.iter().any(|sign| sign.says == Says::Fail) => {
            Failed
        }
        (_, Some(Says::Pass)) if is_a_task && own.iter().any(is_a_known_failure) => Hidden,
        (Tests, _) if said == Some(Empty) => no_tests(part, role, own),
        _ => Passed,
    }
}

fn counts_errors(sign: &Sign<'_>) -> bool {
    sign.is_bad() && sign.captures().number(Field::Errors) > Some(0)
}

fn is_mixed(signs: &[Sign<'_>]) -> bool {
    let says = |wanted| signs.iter().any(|sign| sign.says == wanted);
    says(Says::Pass) && !says(Says::Fail)
}

/// With no terminal to answer it, a tool may ask for leave and exit with success.
fn ends_on_a_question(part: Part<'_>) -> bool {
    let last = part.region().last().unwrap_or(&"");
    lists::QUESTION_ENDS.iter().any(|choice| last.ends_with(choice))
}

/// Whether a task such as `jest && eslint .` got through its tests, and failed in another check.
fn fails_after_tests(signs: &[Sign<'_>]) -> bool {
    let mut after = signs.iter().rev().take_while(|sign| sign.activity != Tests);
    after.any(|sign| sign.is_bad() && matches!(sign.activity, Lint | Format | Types))
}

/// Whether `make lint test` failed in a task other than its first.
fn is_anothers_failure(role: &Role, own: &[Sign<'_>], signs: &[Sign<'_>]) -> bool {
    let mut others = role.also.iter().filter(|(_, basis)| *basis == Basis::Direct);
    let has_failed = |activity| signs.iter().any(|sign| sign.activity == activity && sign.is_bad());
    let is_own = |sign: &Sign<'_>| sign.is_bad() && !sign.is(Mark::Overall);
    !own.iter().any(|sign| is_own(sign) || sign.says == Says::Fail)
        && others.any(|(other, _)| has_failed(*other))
}

/// Whether what a filter left out may go against the passing summaries in sight.
fn may_hide_a_failure(part: Part<'_>, own: &[Sign<'_>]) -> bool {
    if part.signs().iter().any(|sign| sign.says == Says::Pass && sign.is(Mark::Overall)) {
        return false;
    }
    let follows_a_verdict = |sign: &Sign<'_>| sign.is(Mark::Second) || sign.says == Says::Trailer;
    let lacks_its_first = own.iter().any(|sign| follows_a_verdict(sign) && part.is_first(sign));
    if part.is_cut() && (lacks_its_first || (part.sight() == Sight::Start && part.is_alone())) {
        return true;
    }
    if !own.iter().any(Sign::is_one_of_many) {
        return false;
    }
    match part.sight() {
        // `timeout` leaves no trace when it stops a runner between two packages.
        Sight::Whole | Sight::Failures => {
            part.is_timed() && !own.iter().any(|sign| sign.is(Mark::Overall))
        }
        Sight::Summaries => false,
        Sight::Start | Sight::Count | Sight::Lost => true,
    }
}

/// The outcome of a run whose only summaries count no tests. Some tools print one for each target,
/// so an empty one says little if the others are out of sight.
fn no_tests(part: Part<'_>, role: &Role, own: &[Sign<'_>]) -> RunResult {
    // Gradle and TAP give no summary of the tests that pass.
    if own.iter().all(|sign| sign.tally.is_none())
        && own.iter().any(|sign| sign.is(Mark::OnePassed))
    {
        let has_ended_well =
            part.signs().iter().any(|sign| sign.says == Says::Pass && sign.is(Mark::Overall));
        return if has_ended_well || part.state() == State::Succeeded { Passed } else { Hidden };
    }
    let is_all_in_sight = part.sight() == Sight::Whole && !part.line.ending.cut;
    if is_all_in_sight
        || own.iter().any(|sign| sign.says == Says::Empty && !sign.is(Mark::PerTarget))
    {
        return Empty;
    }
    // These tools end on a line of their own when any target has failed.
    let would_tell =
        own.iter().all(|sign| matches!(sign.ecosystem(), Some(Ecosystem::Rust | Ecosystem::Go)));
    let is_filtered = !role.scope.filters.is_empty();
    if would_tell && !is_filtered && part.sight() <= Sight::Failures { Passed } else { Hidden }
}

fn lists_files(part: Part<'_>) -> bool {
    let is_own =
        |line: &str| crate::paths::ecosystem(line) == part.role().and_then(|role| role.ecosystem);
    let is_fault =
        |line: &&str| line.starts_with("diff ") || (!line.contains([' ', '\t']) && is_own(line));
    part.region().iter().any(is_fault)
}
