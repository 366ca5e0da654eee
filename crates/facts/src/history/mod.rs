//! What happened before a message, newest first, pulled from the transcript only as far as it is
//! walked. It gives out typed facts, and keeps command text and raw output to itself.

mod checklist;
mod citation;
mod content;
mod event;
mod figures;
mod health;
mod hints;
mod jobs;
mod looks;
mod outside;
mod past;
mod queries;
mod retelling;
mod step;
mod stretch;
mod testimony;
mod walk;
mod witness;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use sayso_trace::{Event, Turn};

use crate::{Activity, ChangeKind, Commands};
pub use checklist::{Checklist, Leftover, OpenItem};
pub use citation::Citation;
pub use content::RefusedEdit;
pub use event::{EventKind, PastEvent};
pub use figures::{Likeness, ShownNumber};
pub use looks::{Look, Part};
pub use past::{PastChange, PastRun, Position};
pub use queries::is_task;
pub use retelling::Retelling;
pub use step::Setting;
use step::Step;
use stretch::Sought;
use walk::{Filter, Walk};
pub use witness::{Delivery, Provenance, Standing};

/// How much text is looked back over. What lies beyond is out of sight, whichever way the
/// transcript is read.
const HORIZON: usize = 24 << 20;

pub struct History<'a> {
    /// Newest first, each with a mark for its older end. Marks wrap; only their differences count.
    steps: RefCell<VecDeque<(Rc<Step>, usize)>>,
    /// The mark for the newer end of the newest step.
    top: usize,
    /// How many steps have been pushed.
    pushed: usize,
    /// How many events of this turn are in sight.
    reach: usize,
    earlier: RefCell<Box<dyn Iterator<Item = Turn> + 'a>>,
    commands: &'a Commands,
}

impl<'a> History<'a> {
    /// `earlier` gives the turns newest first.
    pub fn new(earlier: impl Iterator<Item = Turn> + 'a, commands: &'a Commands) -> Self {
        let earlier = RefCell::new(Box::new(earlier.fuse()) as Box<_>);
        Self { steps: RefCell::default(), top: 0, pushed: 0, reach: usize::MAX, earlier, commands }
    }

    /// Adds the newest event. Of those past the horizon one is kept, to mark that there were more.
    pub fn push(&mut self, event: Event, setting: &Rc<Setting>) {
        let (steps, mark) = (self.steps.get_mut(), self.top);
        let event = match steps.front() {
            Some((newest, _)) => newest.adopt(event),
            None => Some(event),
        };
        let Some(mut step) = event.and_then(|event| Step::of(event, setting)) else { return };
        self.pushed += 1;
        step.stretch = self.pushed.is_multiple_of(stretch::LENGTH).then(Box::default);
        self.top = mark.wrapping_add(step.weight);
        steps.push_front((Rc::new(step), mark));
        let is_past = |(oldest, mark): &(Rc<Step>, usize)| {
            self.top.wrapping_sub(*mark) - oldest.weight > HORIZON
        };
        while steps.back().is_some_and(is_past) {
            steps.pop_back();
        }
    }

    /// Puts all before so many events out of sight, unless the human spoke in those.
    pub fn set_reach(&mut self, events: usize) {
        self.reach = events;
    }

    fn held(&self) -> usize {
        self.steps.borrow().len()
    }

    /// The step at this depth, with the weight of it and all newer ones.
    fn step(&self, depth: usize) -> Option<(Rc<Step>, usize)> {
        let mut steps = self.steps.borrow_mut();
        while depth >= steps.len() {
            let turn = self.earlier.borrow_mut().next()?;
            let setting = Setting::of(&turn);
            for step in Step::all(turn.events, &setting).into_iter().rev() {
                let newer = steps.back().map_or(self.top, |(_, mark)| *mark);
                let mark = newer.wrapping_sub(step.weight);
                steps.push_back((Rc::new(step), mark));
            }
        }
        steps.get(depth).map(|(step, mark)| (step.clone(), self.top.wrapping_sub(*mark)))
    }

    /// Every event but the agent's prose, newest first.
    pub fn walk(&self) -> impl Iterator<Item = PastEvent<'a>> + '_ {
        Walk::new(self)
    }

    /// The events since the human last spoke, and last the prompt itself.
    pub fn turn(&self) -> impl Iterator<Item = PastEvent<'a>> + '_ {
        up_to_prompt(self.walk())
    }

    /// The runs of these activities, newest first.
    pub fn runs<'h>(&'h self, wanted: &'h [Activity]) -> impl Iterator<Item = PastRun<'a>> + 'h {
        self.walk_for(wanted).flat_map(|event| event.runs(wanted))
    }

    /// The runs of these activities since the human last spoke, newest first.
    pub fn turn_runs<'h>(
        &'h self,
        wanted: &'h [Activity],
    ) -> impl Iterator<Item = PastRun<'a>> + 'h {
        up_to_prompt(self.walk_for(wanted)).flat_map(|event| event.runs(wanted))
    }

    /// The runs of these activities that came after a place, newest first.
    pub fn runs_since<'h>(
        &'h self,
        wanted: &'h [Activity],
        since: Position,
    ) -> impl Iterator<Item = PastRun<'a>> + 'h {
        let events = self.walk_for(wanted).take_while(move |event| event.depth <= since.depth);
        events.flat_map(|event| event.runs(wanted)).filter(move |run| run.at < since)
    }

    /// The changes to files that came after a place, newest first.
    pub fn changes_since(&self, since: Position) -> impl Iterator<Item = PastChange<'a>> + '_ {
        let events = Walk::new(self).filtered(Filter::Changes, PastEvent::has_changes);
        let events = events.take_while(move |event| event.depth <= since.depth);
        events.flat_map(PastEvent::changes).filter(move |change| change.at < since)
    }

    /// The times since a place that work was put aside or brought back, newest first.
    pub fn stashes_since(&self, since: Position) -> impl Iterator<Item = PastChange<'a>> + '_ {
        let is_one = |change: &PastChange<'_>| {
            matches!(change.kind, ChangeKind::Stash | ChangeKind::Unstash)
        };
        let has_one = move |event: &PastEvent<'a>| event.clone().changes().any(|it| is_one(&it));
        let events = Walk::new(self).filtered(Filter::Stashes, has_one);
        let events = events.take_while(move |event| event.depth <= since.depth);
        events.flat_map(PastEvent::changes).filter(move |it| it.at < since && is_one(it))
    }

    /// The changes to files since the human last spoke, newest first.
    pub fn turn_changes(&self) -> impl Iterator<Item = PastChange<'a>> + '_ {
        let events = Walk::new(self).filtered(Filter::Changes, PastEvent::has_changes);
        up_to_prompt(events).flat_map(PastEvent::changes)
    }

    /// Like [`Self::walk`], but it may leave out events with no run of these activities.
    pub fn walk_for<'h>(
        &'h self,
        wanted: &'h [Activity],
    ) -> impl Iterator<Item = PastEvent<'a>> + 'h {
        let filter = Filter::Runs(Activity::bits(wanted));
        Walk::new(self).filtered(filter, |event| event.has_run(wanted))
    }

    /// The events that pass a test, newest first. What fails it is not tried again, so `name` and
    /// `activity` stand for all that it goes by beside the event itself.
    pub fn such_as<F: Fn(&PastEvent<'a>) -> bool + Copy>(
        &self,
        (name, activity): (&'static str, Activity),
        passes: F,
    ) -> impl Iterator<Item = PastEvent<'a>> + use<'_, 'a, F> {
        Walk::new(self).filtered(Filter::Test(name, activity), passes).filter(passes)
    }

    /// A walk for a caller that stops at the first event that matters to it. What it goes past may
    /// be left out of the next search with the same `key`, which stands for all that it depends on.
    pub fn search(&self, key: u64) -> impl Iterator<Item = PastEvent<'a>> + '_ {
        Walk::new(self).filtered(Filter::Search(key), |_| false)
    }

    /// Like [`Self::walk`], but before this turn it may leave out events that do not hold the words
    /// of `name` in what they returned, were given or wrote, or in a path that they changed.
    pub fn naming(&self, name: &str) -> impl Iterator<Item = PastEvent<'a>> + use<'_, 'a> {
        self.naming_or(name, u64::MAX, |_| false)
    }

    /// The same, but it keeps the events that `matter`. `key` stands for all that this goes by.
    pub fn naming_or<F: Fn(&PastEvent<'a>) -> bool>(
        &self,
        name: &str,
        key: u64,
        matters: F,
    ) -> impl Iterator<Item = PastEvent<'a>> + use<'_, 'a, F> {
        Walk::new(self).seeking(Sought::new(name, key, matters))
    }

    /// The newest tool result or message from the human that holds this whole token.
    pub fn find(&self, token: &str) -> Option<PastEvent<'a>> {
        self.naming(token).find(|event| event.shows(token))
    }

    /// The same for a commit id, at any length.
    pub fn find_commit(&self, id: &str) -> Option<PastEvent<'a>> {
        let short = id.get(..stretch::SHORT_ID).unwrap_or_default();
        self.naming(short).find(|event| event.shows_commit(id))
    }
}

/// Stopping on the prompt itself spares reading the turn before it.
fn up_to_prompt<'a>(
    mut events: impl Iterator<Item = PastEvent<'a>>,
) -> impl Iterator<Item = PastEvent<'a>> {
    let mut is_over = false;
    std::iter::from_fn(move || {
        let event = (!is_over).then(|| events.next())??;
        is_over = event.is_prompt();
        Some(event)
    })
}

impl std::fmt::Debug for History<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("History").field("held", &self.held()).finish_non_exhaustive()
    }
}
