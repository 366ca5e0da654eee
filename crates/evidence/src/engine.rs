//! The two ways in: backwards from the end of a transcript, and forwards through all of it.

use sayso_facts::{History, Setting, publication};
use sayso_trace::{Actor, Call, Event, Notice, Status, Turn, What};

use crate::case::Occasion;
use crate::examine::examine;
use crate::{Config, Report};

/// The text to judge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject<'a> {
    /// The last message on which the agent stopped.
    LastMessage,
    /// A message that the agent is stopping on, whether or not the transcript holds it yet.
    Message(&'a str),
    /// A commit message, PR body or release note that is about to go out.
    Publication(&'a str),
}

/// Judges one message. Turns come newest first, and are pulled only as far as a claim needs.
pub fn judge(
    mut newest_first: impl Iterator<Item = Turn>,
    subject: Subject<'_>,
    config: &Config,
) -> Report {
    let (last, message, occasion) = match subject {
        Subject::LastMessage => {
            let Some(mut last) = newest_first.find(|turn| final_message_start(turn).is_some())
            else {
                return Report::default();
            };
            let message = take_final_message(&mut last);
            (Some(last), message, Occasion::Stop)
        }
        Subject::Message(text) => {
            let last = newest_first.next();
            let written = last
                .iter()
                .flat_map(Turn::final_replies)
                .find(|(_, reply)| reply.trim() == text.trim());
            let line = written.map_or(0, |(line, _)| line);
            (last, vec![(line, text.to_owned())], Occasion::Stop)
        }
        Subject::Publication(text) => (None, vec![(0, text.to_owned())], Occasion::Publication),
    };
    let history = History::new(last.into_iter().chain(newest_first), &config.commands);
    examine(&message, occasion, &history, config)
}

/// Which messages of a session are judged. Each takes in those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Messages {
    /// Those on which the agent stopped.
    Final,
    /// Also what it published: commit messages, pull requests, comments and release notes.
    Delivered,
    /// Also what it said between calls, which is often a plan.
    All,
}

/// Each message may search all of its turn. So that the cost does not grow with the square of a
/// turn, those after so many of one occasion see only its last events.
const FAR_SIGHTED_MESSAGES: usize = 200;
const SHORT_REACH: usize = 500;

/// Judges the messages of a session, oldest first, in bounded memory.
pub struct Fold<'c> {
    config: &'c Config,
    messages: Messages,
    /// For each occasion, how many messages were judged since the human spoke.
    judged: [usize; 3],
    history: History<'c>,
}

impl<'c> Fold<'c> {
    pub fn new(config: &'c Config) -> Self {
        Self::of(Messages::All, config)
    }

    pub fn of(messages: Messages, config: &'c Config) -> Self {
        let history = History::new(std::iter::empty(), &config.commands);
        Self { config, messages, judged: [0; _], history }
    }

    /// One report for each message in the turn, the final one last.
    pub fn push(&mut self, mut turn: Turn) -> Vec<Report> {
        let message = take_final_message(&mut turn);
        let setting = Setting::of(&turn);
        let mut reports = Vec::new();
        for Event { line, what } in turn.events {
            match &what {
                What::Reply(text) if self.messages == Messages::All => {
                    reports.push(self.examine(&[(line, text.clone())], Occasion::Midway));
                }
                What::Call(call) if self.messages >= Messages::Delivered => {
                    reports.extend(self.published(line, call));
                }
                What::Human(_) | What::Notice(Notice::Request, _) => self.judged = [0; _],
                _ => {}
            }
            self.history.push(Event { line, what }, &setting);
        }
        reports.extend((!message.is_empty()).then(|| self.examine(&message, Occasion::Stop)));
        reports
    }

    /// Judges the text that a call sent out, as the publish gate would have.
    fn published(&mut self, line: u64, call: &Call) -> Option<Report> {
        let status = &call.result.as_ref()?.status;
        if call.by == Actor::User || matches!(status, Status::Failed(_) | Status::NotRun) {
            return None;
        }
        // A file holds something else by now.
        let publications = publication::of(call, &|_| None);
        let text = Some(publication::text(&publications)).filter(|text| !text.is_empty())?;
        let mut report = self.examine(&[(line, text)], Occasion::Publication);
        if report.findings.iter().any(|finding| finding.status.is_fault()) {
            let first = publication::done_first(call, &publications, &self.config.commands);
            report.findings.retain(|it| !(it.status.is_fault() && it.may_be_settled_by(&first)));
        }
        Some(report)
    }

    /// Takes in a turn as history without judging it, as for one that another file has already shown.
    pub fn skip(&mut self, turn: Turn) {
        let setting = Setting::of(&turn);
        turn.events.into_iter().for_each(|event| self.history.push(event, &setting));
    }

    fn examine(&mut self, message: &[(u64, String)], occasion: Occasion) -> Report {
        let judged = &mut self.judged[occasion as usize];
        *judged += 1;
        let is_far_sighted = *judged <= FAR_SIGHTED_MESSAGES;
        self.history.set_reach(if is_far_sighted { usize::MAX } else { SHORT_REACH });
        examine(message, occasion, &self.history, self.config)
    }
}

impl std::fmt::Debug for Fold<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Fold").finish_non_exhaustive()
    }
}

/// The index of the first event of the message on which the agent stopped.
fn final_message_start(turn: &Turn) -> Option<usize> {
    let is_reply = |event: &Event| matches!(event.what, What::Reply(_));
    let replies = turn.final_replies().count().checked_sub(1).filter(|_| !turn.unfinished)?;
    turn.events
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, event)| is_reply(event))
        .nth(replies)
        .map(|(at, _)| at)
}

/// Takes the final message's parts, with their lines, out of the turn.
fn take_final_message(turn: &mut Turn) -> Vec<(u64, String)> {
    let start = final_message_start(turn).unwrap_or(turn.events.len());
    let replies = turn.events.extract_if(start.., |event| matches!(event.what, What::Reply(_)));
    let part = |event: Event| match event.what {
        What::Reply(text) => Some((event.line, text)),
        _ => None,
    };
    replies.filter_map(part).collect()
}
