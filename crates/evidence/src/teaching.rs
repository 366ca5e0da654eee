//! Finds the commands that are not known as checks, and that `[commands]` could make known.

use sayso_facts::{Activity, Basis, Commands, PastEvent, PastRun, RunResult, shell};

use crate::case::{Case, Occasion};
use crate::proof::freshness::changes_code;
use crate::verdict::Verdict;
use crate::{Rule, Status, tools};

/// How many events before a message its command may lie.
const REACH: usize = 100;

/// The rules that can be taught a command, each with the words by which its name gives it away.
const TEACHABLE: [(Rule, Activity, &[&str]); 5] = [
    (Rule::Tests, Activity::Tests, &["test", "spec", "e2e", "suite", "harness", "regress"]),
    (Rule::Build, Activity::Build, &["build", "compile", "bundle"]),
    (Rule::Lint, Activity::Lint, &["lint", "style"]),
    (Rule::Types, Activity::Types, &["type", "typing"]),
    (Rule::Deploy, Activity::Deploy, &["deploy", "release", "publish", "rollout", "ship"]),
];
/// Words in the name of a command that may run any check.
const ANY_CHECK: [&str; 7] = ["check", "verify", "validate", "gate", "preflight", "ci", "qa"];
/// With one of these a command only handles something that is named for a check.
const HANDLING: [&str; 13] = [
    "delete", "describe", "get", "inspect", "kill", "list", "log", "logs", "prune", "remove", "rm",
    "status", "stop",
];

/// A command that succeeded, and that sayso takes for no check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Untaught {
    /// Its first words, as `[commands]` takes them.
    pub words: String,
    /// Its name, or what it printed, speaks of the rule's check.
    pub looks_the_part: bool,
}

impl Rule {
    /// The list under `[commands]` that teaches this rule, whose name it has.
    pub fn taught(self, commands: &mut Commands) -> Option<&mut Vec<String>> {
        match self {
            Self::Tests => Some(&mut commands.tests),
            Self::Build => Some(&mut commands.build),
            Self::Lint => Some(&mut commands.lint),
            Self::Types => Some(&mut commands.types),
            Self::Deploy => Some(&mut commands.deploy),
            _ => None,
        }
    }
}

/// The command that a claim without proof seems to rest on. It asks only about calls that the
/// rule has read for that claim.
pub(crate) fn behind(rule: Rule, verdict: &Verdict, case: &Case<'_, '_>) -> Option<String> {
    let (_, activity, stems) = TEACHABLE.into_iter().find(|(of, ..)| *of == rule)?;
    if verdict.next.is_empty() || case.occasion == Occasion::Midway {
        return None;
    }
    // "`make ci` passes" is judged under every check, and does not say which ones it runs.
    let is_claimed = case.reading.claims.iter().any(|it| Some(it.kind) == tools::kind_of(activity));
    let likely = |event: PastEvent<'_>| {
        let is_printed = |stem: &&str| event.shows(stem) || event.shows(&format!("{stem}s"));
        (is_claimed || stems.iter().any(is_printed)).then_some(())?;
        untaught(rule, event).into_iter().find(|it| it.looks_the_part)
    };
    let found = match verdict.status {
        Status::Unknown => likely(case.history.walk().take(REACH).nth(verdict.depth()?)?),
        Status::Unproven | Status::Stale => {
            let newer = case.history.turn().take(verdict.depth().unwrap_or(REACH).min(REACH));
            let is_fresh = |it: &PastEvent<'_>| !it.clone().changes().any(|it| changes_code(&it));
            newer.take_while(is_fresh).find_map(likely)
        }
        Status::Proven | Status::Contradicted => None,
    };
    found.map(|it| it.words)
}

/// The commands of one call that could be taught to `rule`, the last first.
pub fn untaught(rule: Rule, event: PastEvent<'_>) -> Vec<Untaught> {
    let Some((_, activity, stems)) = TEACHABLE.into_iter().find(|(of, ..)| *of == rule) else {
        return Vec::new();
    };
    let known: Vec<_> = event.clone().runs(&[activity]).collect();
    let is_open = |run: &PastRun<'_>| {
        let is_shown = known.iter().any(|it| it.repeats(run) && it.basis != Basis::Likely);
        !is_shown && matches!(run.outcome, RunResult::Passed | RunResult::Hidden)
    };
    let runs = event.runs(&[Activity::Script, Activity::Execute]).filter(is_open);
    let described = runs.filter_map(|run| {
        let words = first_words(&run)?;
        let is_umbrella = known.iter().any(|it| it.repeats(&run));
        let is_telling = run.activity == Activity::Script && run.event.hints_at(activity);
        let is_likely = is_umbrella || is_telling || is_named_for(&words, activity, stems);
        let only_handles = words.split(' ').any(|word| HANDLING.contains(&word));
        let looks_the_part = is_likely && !only_handles;
        Some(Untaught { words, looks_the_part })
    });
    described.collect()
}

/// Only whole words count, since `latest` is no test. But a `textlint` is always a linter.
fn is_named_for(command: &str, activity: Activity, stems: &[&str]) -> bool {
    let names = command.split(' ').map(shell::file_name).map(str::to_ascii_lowercase);
    let names = names.collect::<Vec<_>>().join(" ");
    names.split(|letter: char| !letter.is_ascii_alphanumeric()).any(|word| {
        let word = word.trim_end_matches('s');
        let is_its_own = |stem: &&str| {
            word == stem.trim_end_matches('s') || *stem == "lint" && word.ends_with(stem)
        };
        stems.iter().any(is_its_own) || activity.is_check() && ANY_CHECK.contains(&word)
    })
}

/// The command up to its task or script, and the subcommands after that. `None` for inline code
/// and throwaway files, which will not be run again.
fn first_words(run: &PastRun<'_>) -> Option<String> {
    let script = shell::parse(run.name().to_string().trim_end_matches('…'), None).ok()?;
    let mut command = script.commands.into_iter().next()?;
    let name = run.tool.rsplit(' ').next()?;
    let mut typed = std::iter::once(&command.path).chain(&command.args);
    let at = typed.position(|word| {
        word.eq_ignore_ascii_case(name) || shell::file_name(word).eq_ignore_ascii_case(name)
    })?;
    let is_runners_task = run.tool.contains(' ');
    let chosen = if is_runners_task { 0 } else { choosing_words(&command.args[at..]) };
    command.args.truncate(at + chosen);

    let words = command.to_string();
    let is_interpreter = command.args.is_empty() && run.ecosystem.is_some() && !name.contains('.');
    let is_throwaway = |path: &String| {
        sayso_facts::paths::kind(path, run.event.root()) == sayso_facts::paths::FileKind::Scratch
    };
    let own_file =
        run.scope.paths.iter().find(|it| shell::file_name(it).eq_ignore_ascii_case(name));
    let is_lasting = !is_interpreter && !own_file.is_some_and(is_throwaway) && !words.contains('$');
    is_lasting.then_some(words)
}

/// How many of a program's arguments choose what it does. With too few, all else that it does would
/// count as the check.
fn choosing_words(args: &[String]) -> usize {
    let is_plain = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|letter| letter.is_alphanumeric() || "-_:".contains(letter))
    };
    let leading = args.iter().take_while(|word| is_plain(word)).count();
    if leading > 0 {
        return leading;
    }
    // Options come first, and there is no telling which of them take a value.
    let is_mode = |word: &String| is_plain(word.strip_prefix("--").unwrap_or(word));
    args.iter().rposition(is_mode).map_or(0, |last| last + 1)
}
