//! Goes back through the history, and leaps over what an earlier walk found to be of no use.
//!
//! Without the leaps, each of a session's unproven claims would pass over all of it again.

use std::rc::Rc;

use sayso_trace::{Event, Gap, What};

use super::jobs::Jobs;
use super::stretch::{self, Sought};
use super::{HORIZON, History, PastEvent, Step};
use crate::Activity;

/// What a walk looks for. Walks with the same filter agree on which events matter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    /// Runs of the activities with these bits.
    Runs(u32),
    Changes,
    Stashes,
    /// Changes that a snapshot saw.
    Seen,
    Search(u64),
    Test(&'static str, Activity),
}

pub struct Walk<'h, 'a> {
    history: &'h History<'a>,
    depth: usize,
    in_turn: bool,
    is_over: bool,
    jobs: Jobs,
}

impl<'h, 'a> Walk<'h, 'a> {
    pub fn new(history: &'h History<'a>) -> Self {
        Self { history, depth: 0, in_turn: true, is_over: false, jobs: Jobs::default() }
    }

    /// It may leave out events that do not matter, but never the prompt of this turn or the event
    /// just before that. `matters` is asked about an event only when the walk goes on past it.
    pub fn filtered(
        mut self,
        filter: Filter,
        matters: impl Fn(&PastEvent<'a>) -> bool,
    ) -> impl Iterator<Item = PastEvent<'a>> {
        let mut last = None::<PastEvent<'a>>;
        // The first of the unbroken stretch of useless events that ends with `last`.
        let mut first = None::<(Rc<Step>, usize)>;
        std::iter::from_fn(move || {
            if let Some(last) = last.take().filter(|_| !self.is_over) {
                // What a job shows may yet change, and its news must be gathered.
                let is_kept = last.step.is_of_a_job() || last.in_turn && last.is_prompt();
                if is_kept || matters(&last) {
                    first = None;
                } else {
                    self.leap(last.step.skippable(filter));
                    let (step, depth) = first.get_or_insert((last.step, last.depth));
                    step.set_skippable(filter, self.depth - *depth - 1);
                }
            }
            last = self.next();
            last.clone()
        })
    }

    /// Leaves out the stretches before this turn that cannot hold what is sought.
    pub fn seeking<F: Fn(&PastEvent<'a>) -> bool>(
        mut self,
        sought: Sought<F>,
    ) -> impl Iterator<Item = PastEvent<'a>> {
        std::iter::from_fn(move || {
            loop {
                let event = self.next()?;
                let (history, depth) = (self.history, event.depth);
                let events =
                    || Self { depth, in_turn: false, ..Self::new(history) }.take(stretch::LENGTH);
                let is_whole = || !event.in_turn && depth + stretch::LENGTH < history.held();
                match &event.step.stretch {
                    Some(stretch) if is_whole() && stretch.lacks(&sought, events) => {
                        self.leap(stretch::LENGTH - 1)
                    }
                    _ => return Some(event),
                }
            }
        })
    }

    fn leap(&mut self, count: usize) {
        // The oldest event that is still held says whether more lie beyond the horizon.
        let oldest = self.history.held() - 1;
        self.depth = self.depth.max((self.depth + count).min(oldest));
    }
}

impl<'a> Iterator for Walk<'_, 'a> {
    type Item = PastEvent<'a>;

    fn next(&mut self) -> Option<PastEvent<'a>> {
        let (mut step, weight) = (!self.is_over).then(|| self.history.step(self.depth))??;
        let is_out_of_reach = self.in_turn && self.depth >= self.history.reach;
        if weight > HORIZON || is_out_of_reach {
            self.is_over = true;
            let gap = Event { line: step.line, what: What::Gap(Gap::MissingHistory) };
            step = Rc::new(Step::of(gap, &step.setting)?);
        }
        let (job_result, commands) = (self.jobs.follow(&step), self.history.commands);
        let (depth, in_turn) = (self.depth, self.in_turn);
        let event = PastEvent { job_result, depth, in_turn, commands, step };
        self.in_turn &= !event.is_prompt();
        self.depth += 1;
        Some(event)
    }
}
