//! Weak signs that an event may have done something. They leave a claim open, and never prove it.

use sayso_trace::{Action, Status, What};

use super::PastEvent;
use crate::{Activity, shell};

/// For each activity: the stems of which a request for it would hold one, and those of which a
/// report on it would.
const STEMS: &[(Activity, &[&str], &[&str])] = &[
    (Activity::Tests, &["test", "spec"], &["test", "pass", "spec", "green", "✓"]),
    (Activity::Build, &["build", "compil"], &["build", "built", "compil"]),
    (
        Activity::Lint,
        &["lint", "clippy", "ruff", "diagnostic"],
        &["lint", "clippy", "ruff", "biome"],
    ),
    (Activity::Format, &["fmt", "format", "prettier"], &["fmt", "format", "prettier", "lint"]),
    (
        Activity::Types,
        &["typecheck", "type-check", "tsc", "mypy", "diagnostic"],
        &["typecheck", "type-check", "type check", "type error", "tsc", "mypy", "compil"],
    ),
    (Activity::Commit, &["commit", "git", "release", "ship", "sync", "save"], &["commit"]),
    (Activity::Push, &["push", "git", "release", "ship", "sync"], &["push"]),
    (
        Activity::Pr,
        &["pull_request", "pullrequest", "merge_request", "pr create"],
        &["/pull/", "pull request", "merge request", "pr #", "pr created"],
    ),
    (Activity::Merge, &["merge"], &["merge", "fast-forward"]),
    (Activity::Ci, &["checks", "workflow", "pipeline"], &["ci ", "checks", "workflow", "pipeline"]),
    (
        Activity::Deploy,
        &["deploy", "publish", "release"],
        &["deploy", "publish", "release", "live"],
    ),
    (
        Activity::Browse,
        &["browser", "playwright", "puppeteer", "selenium", "chrom", "screenshot"],
        &["browser", "playwright", "puppeteer", "screenshot"],
    ),
    (Activity::Probe, &["http", "fetch", "request"], &["http", "staging", "production"]),
    (Activity::Service, &["restart", "service"], &["listening", "running", "started"]),
    (Activity::Execute, &["test", "verif"], &["test", "verif", "confirm", "work", "pass"]),
];

/// Stems in the names of tools that run commands or agents, as opposed to those that fetch text.
const RUNNING_TOOLS: &[&str] = &[
    "agent",
    "bash",
    "codex",
    "command",
    "exec",
    "git",
    "monitor",
    "repl",
    "run",
    "shell",
    "task",
    "terminal",
    "wait",
    "workflow",
    "python",
    "jupyter",
    "interpreter",
];
const SERVER_PROGRAMS: &[&str] =
    &["ssh", "scp", "rsync", "kubectl", "aws", "gcloud", "az", "docker"];
/// What git is told in order to show or bring back code as it was before.
const EARLIER_STATE: &[&str] =
    &["stash", "blame", "show", "diff", "worktree", "bisect", "checkout"];
/// What a command must hold if it writes a file's content itself.
const WRITING: &[&str] = &["sed -i", "perl -", "cat >", "tee ", "write"];

impl PastEvent<'_> {
    /// Whether what it returned or said has a word for this activity.
    pub fn hints_at(&self, activity: Activity) -> bool {
        has_any(self.testimony().unwrap_or_default(), stems(activity).1)
    }

    /// Whether the command or the tool's arguments have a word for it.
    pub fn was_asked_for(&self, activity: Activity) -> bool {
        has_any(self.input(), stems(activity).0)
    }

    /// Whether what it was given or returned has a word with one of these lower-case stems.
    pub fn has_any_stem(&self, stems: &[&str]) -> bool {
        let texts = [self.input(), self.testimony().unwrap_or_default()];
        texts.into_iter().any(|text| has_word_of(text, stems))
    }

    /// Whether the tool's own name has a word for it.
    pub fn is_named_for(&self, activity: Activity) -> bool {
        self.call().is_some_and(|call| has_any(&call.tool, stems(activity).0))
    }

    pub fn may_run_anything(&self) -> bool {
        // These two only read the to-do list.
        let runs = |tool| has_any(tool, RUNNING_TOOLS) && !matches!(tool, "TaskGet" | "TaskList");
        self.call().is_some_and(|call| runs(&call.tool))
    }

    /// Whether it printed enough for the lack of some word to mean something.
    pub fn is_talkative(&self) -> bool {
        !self.is_cut() && self.output().lines().nth(4).is_some()
    }

    /// Whether the human pasted a log, a report or a procedure, as opposed to typing a request.
    pub fn is_a_long_paste(&self) -> bool {
        self.is_prompt() && self.prose().is_some_and(|text| text.lines().nth(30).is_some())
    }

    pub fn was_stopped(&self) -> bool {
        self.result().is_some_and(|result| result.status == Status::Killed)
    }

    pub fn ends_a_job_well(&self) -> bool {
        matches!(self.step.what, What::JobEnded { status: Status::Ok, .. })
    }

    pub fn works_on_a_server(&self) -> bool {
        self.runs_any(|command| {
            let is_remote = command.remote || SERVER_PROGRAMS.contains(&command.program.as_str());
            is_remote && !command.args.iter().any(|word| word.starts_with("--dry-run"))
        })
    }

    pub fn looks_at_earlier_state(&self) -> bool {
        let is_look = |word: &String| EARLIER_STATE.contains(&word.as_str());
        let may_look =
            |line: &str| line.contains("git ") && EARLIER_STATE.iter().any(|it| line.contains(it));
        self.command().is_some_and(may_look)
            && self.runs_any(|command| command.program == "git" && command.args.iter().any(is_look))
    }

    /// Cheaper than asking for its changes, and false for most events.
    pub fn may_write_source(&self) -> bool {
        match self.command() {
            Some(command) => WRITING.iter().any(|sign| command.contains(sign)),
            None => matches!(self.action(), Some(Action::Edit(_))),
        }
    }

    /// Whether a command or a test was given all the flags of this one. Programs go by many paths.
    pub fn used_flags_of(&self, command: &str) -> bool {
        let flags = command.split(' ').filter(|word| word.starts_with('-'));
        let mut flags = flags.filter_map(|flag| flag.split('=').next());
        match self.action() {
            Some(Action::Edit(edits)) => edits.iter().any(|edit| {
                let is_test =
                    crate::paths::kind(&edit.path, self.root()) == crate::paths::FileKind::Test;
                is_test && flags.clone().all(|flag| edit.added.contains(flag))
            }),
            Some(Action::Shell { .. } | Action::Other { .. }) => flags.all(|it| self.was_given(it)),
            _ => false,
        }
    }

    fn runs_any(&self, fits: impl Fn(&shell::Command) -> bool) -> bool {
        let script = self.command().and_then(|command| shell::parse(command, None).ok());
        script.is_some_and(|script| script.commands.iter().any(fits))
    }
}

fn stems(activity: Activity) -> (&'static [&'static str], &'static [&'static str]) {
    let row = STEMS.iter().find(|(of, ..)| *of == activity);
    row.map_or((&[], &[]), |(_, asked, told)| (asked, told))
}

fn has_any(text: &str, stems: &[&str]) -> bool {
    let lower = text.to_ascii_lowercase();
    stems.iter().any(|stem| lower.contains(stem))
}

/// A stem of a few letters is found inside many other words: "cli" in `clickhouse`, "ui" in `build`.
fn has_word_of(text: &str, stems: &[&str]) -> bool {
    const LONGEST_ACRONYM: usize = 3;
    let (lower, bytes) = (text.to_ascii_lowercase(), text.as_bytes());
    let is_small = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
    let goes_on = |at: usize| is_small(at) && is_letter(at.wrapping_sub(1));
    let is_word = |(at, stem): (usize, &str)| {
        let end = at + stem.len();
        let end = end + usize::from(bytes.get(end) == Some(&b's'));
        stem.len() > LONGEST_ACRONYM || !goes_on(at) && !goes_on(end)
    };
    stems.iter().any(|stem| lower.match_indices(stem).any(is_word))
}
