//! The reviewer in `audit`. One pass finds the turns worth asking about, and a second takes in the
//! answers, so that only the prompts that will be sent are ever held.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use sayso_evidence::Report;
use sayso_evidence::review::{Request, estimate_tokens};
use sayso_report::findings::counted;
use tokio::task::JoinSet;

use super::cache::{Cache, MOST_ANSWERS};
use super::{PATIENCE, ReviewFlags, Reviewer, Tries, cost, unless_interrupted, usd};
use crate::agents::warn;
use crate::config::Config;

/// A local server answers one at a time.
const AT_ONCE: usize = 4;
const MOST_FAILURES_IN_A_ROW: usize = 3;

#[derive(Debug, clap::Args)]
pub struct AuditFlags {
    #[command(flatten)]
    choice: ReviewFlags,
    /// Ask about at most this many turns, the likeliest first; 0 only shows what all would cost
    #[arg(long, value_name = "N", default_value_t = 100, requires = "review")]
    #[arg(help_heading = "Reviewer", value_parser = clap::value_parser!(u16).range(..=10_000))]
    review_calls: u16,
    /// Stop before the answers cost more than this
    #[arg(long, value_name = "USD", default_value_t = 2.0, requires = "review")]
    #[arg(help_heading = "Reviewer", value_parser = usd)]
    review_usd: f64,
}

#[derive(Debug)]
pub struct Backlog {
    reviewer: Arc<Reviewer>,
    cache: Cache,
    most_calls: usize,
    most_usd: f64,
    found: Mutex<Found>,
}

/// What one pass met.
#[derive(Debug, Default)]
struct Found {
    seen: HashSet<String>,
    answered: u64,
    /// Of those answered.
    unusable: u64,
    unasked: u64,
    /// The likely size and cost of all that are unasked.
    tokens: usize,
    usd: Option<f64>,
    likeliest: BTreeMap<(Reverse<u32>, String), Request>,
}

impl Backlog {
    pub fn new(flags: &AuditFlags, config: &Config) -> anyhow::Result<Option<Self>> {
        let tries = if flags.review_calls == 0 { Tries::Never } else { Tries::Thrice };
        let Some(reviewer) = flags.choice.trying(tries, config)? else { return Ok(None) };
        Ok(Some(Self {
            cache: Cache::open(&reviewer)?,
            reviewer: Arc::new(reviewer),
            most_calls: flags.review_calls.into(),
            most_usd: flags.review_usd,
            found: Mutex::default(),
        }))
    }

    fn found(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies the answer that is already there, or notes the question.
    pub fn offer(&self, report: &mut Report) {
        let Some(request) = report.review.take() else { return };
        let key = self.cache.key(&request.prompt);
        let applied = self.cache.get(&key).map(|answer| request.apply(&answer, report));
        let mut found = self.found();
        if !found.seen.insert(key.clone()) {
            return;
        }
        if let Some(applied) = applied {
            found.answered += 1;
            found.unusable += u64::from(applied.is_err());
            return;
        }
        found.unasked += 1;
        found.tokens += estimate_tokens(&request.prompt);
        if let Some(usd) = self.estimate(&request) {
            *found.usd.get_or_insert_default() += usd;
        }
        found.likeliest.insert((Reverse(request.priority), key), request);
        if found.likeliest.len() > self.most_calls {
            found.likeliest.pop_last();
        }
    }

    fn estimate(&self, request: &Request) -> Option<f64> {
        self.reviewer.estimate(estimate_tokens(&request.prompt))
    }

    /// Asks about the likeliest turns. Returns whether the sessions should be read again.
    pub fn ask(&self) -> anyhow::Result<bool> {
        let (likeliest, mut usd) = (std::mem::take(&mut self.found().likeliest), 0.0);
        let fits = |(_, request): &(String, Request)| {
            usd += self.estimate(request).unwrap_or_default();
            usd <= self.most_usd
        };
        let all = likeliest.into_iter().map(|((_, key), request)| (key, request));
        let chosen: Vec<_> = all.take_while(fits).collect();
        if chosen.is_empty() {
            return Ok(false);
        }
        let tokens: usize = chosen.iter().map(|(_, it)| estimate_tokens(&it.prompt)).sum();
        warn(&format!(
            "asking {} about {} of {}, the likeliest first: about {tokens} tokens, {}",
            self.reviewer.arm,
            chosen.len(),
            counted(self.found().unasked, "turn"),
            cost(chosen.iter().map(|(_, request)| self.estimate(request)).sum()),
        ));
        let style = ProgressStyle::with_template("Reviewing {wide_bar} {pos} of {len} turns")?;
        let bar = ProgressBar::new(chosen.len() as u64).with_style(style);
        bar.tick();
        let asked = unless_interrupted(self.ask_each(chosen, &bar));
        bar.finish_and_clear();
        self.reviewer.sign_off();
        asked??;
        *self.found() = Found::default();
        Ok(true)
    }

    async fn ask_each(
        &self,
        chosen: Vec<(String, Request)>,
        bar: &ProgressBar,
    ) -> anyhow::Result<()> {
        let width = if self.reviewer.is_local() { 1 } else { AT_ONCE };
        let (mut waiting, mut asking, mut failures) = (chosen.into_iter(), JoinSet::new(), 0);
        loop {
            let may_ask = failures < MOST_FAILURES_IN_A_ROW && self.can_afford(asking.len() + 1);
            if may_ask
                && asking.len() < width
                && let Some((key, request)) = waiting.next()
            {
                let reviewer = self.reviewer.clone();
                asking.spawn(async move {
                    (reviewer.ask(&request.prompt, PATIENCE).await.answer, key, request)
                });
                continue;
            }
            let Some(done) = asking.join_next().await else { return Ok(()) };
            let (answer, key, request) = done?;
            // One that cannot be used was paid for too.
            answer.iter().try_for_each(|answer| self.cache.put(&key, answer))?;
            let apply = |text: String| {
                request.apply(&text, &mut Report::default()).map_err(|error| error.to_string())
            };
            let applied = answer.and_then(apply);
            failures = if applied.is_ok() { 0 } else { failures + 1 };
            applied.err().inspect(|why| bar.suspend(|| self.reviewer.fail(why)));
            bar.inc(1);
        }
    }

    /// Whether so many more calls, at what each has cost so far, stay within the cap.
    fn can_afford(&self, more: usize) -> bool {
        let spent = self.reviewer.tally().spent;
        let usd = spent.cost_usd.unwrap_or_default();
        usd + usd / f64::from(spent.calls.max(1)) * more as f64 <= self.most_usd
    }

    /// Tells stderr how much of the audit the reviewer covers.
    pub fn finish(&self) {
        self.cache.trim(MOST_ANSWERS);
        let Found { answered, unusable, unasked, tokens, usd, .. } = *self.found();
        let worth = counted(answered + unasked, "turn");
        let mut line = format!("reviewed {} of {worth} worth asking about", answered - unusable);
        if unusable > 0 {
            line += &format!("; {} could not be used", counted(unusable, "answer"));
        }
        if unasked > 0 {
            line += &format!("; {unasked} left: about {tokens} tokens, {}", cost(usd));
        }
        warn(&line);
    }
}
