//! The reviewer: the one place that sends a digest to an arm, for every command.

pub mod backlog;
mod cache;
mod flags;
pub mod hook;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sayso_agent::{BoxFuture, CancellationToken, Model, Options};
use sayso_evidence::Report;
use sayso_hosts::{Asked, Spent};
use sayso_report::findings::counted;
use sayso_report::prices::{Price, Prices};
use sayso_report::safe;
use sayso_team::{Arm, Ending, Runner};
use sayso_trace::Tokens;
use serde::Serialize;

pub use flags::{BesideArms, ReviewFlags, usd};

use crate::agents::{block_on, cancel_on_signal, warn};
use crate::config::Settings;
use crate::output::dollars;

/// How long a command that a person started waits for one answer.
const PATIENCE: Duration = Duration::from_secs(600);
/// Room for a model that thinks before it answers. A local server may have a small context.
const LONGEST_ANSWER: u64 = 8192;
const LONGEST_LOCAL_ANSWER: u64 = 2048;
const USUAL_ANSWER: u64 = 300;

#[derive(Debug)]
pub struct Reviewer {
    arm: Arm,
    runner: Runner,
    /// `None` for an agent client.
    model: Option<Model>,
    price: Option<Price>,
    tally: Mutex<Tally>,
}

/// What a reviewer has been asked so far.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Tally {
    #[serde(flatten)]
    pub spent: Spent,
    /// Why the rules' verdict stands, for each answer that did not come or could not be used.
    pub failures: Vec<String>,
}

/// How hard a reviewer tries for an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tries {
    /// It only gives an estimate, and so needs no key.
    Never,
    Once,
    Thrice,
}

impl Reviewer {
    /// `own` is the user's config alone: a project's has no say in providers or prices.
    pub fn new(
        own: Settings,
        arm: Arm,
        base_url: Option<&str>,
        tries: Tries,
    ) -> anyhow::Result<Self> {
        let prices = Prices::new(&own.prices);
        let (model, price) = match &arm {
            Arm::Model(id) => {
                let providers = own.agent.providers;
                let settings = sayso_agent::Settings { providers, ..Default::default() };
                let model = match tries {
                    Tries::Never => settings.keyless_model(id, base_url)?,
                    Tries::Once | Tries::Thrice => settings.model(id, base_url)?,
                };
                let retries = if tries == Tries::Thrice { 2 } else { 0 };
                let price = prices.get(&model.id()).or_else(|| prices.get(&model.name));
                let limit = if model.is_loopback() { LONGEST_LOCAL_ANSWER } else { LONGEST_ANSWER };
                (Some(Model { retries, max_output_tokens: Some(limit), ..model }), price)
            }
            Arm::Cli { model, .. } => {
                anyhow::ensure!(base_url.is_none(), "{arm} takes no base URL, and uses its own");
                (None, model.as_deref().and_then(|name| prices.get(name)))
            }
        };
        let only = model.clone();
        let runner = Runner::new(move |id, folder| {
            let model = only.clone().ok_or_else(|| sayso_team::Error::Setting(id.into()))?;
            Ok(Options::new(model, folder, PathBuf::new()))
        });
        runner.admit(std::slice::from_ref(&arm), None, None)?;
        Ok(Self { arm, runner, model, price, tally: Mutex::default() })
    }

    async fn ask(&self, prompt: &str, timeout: Duration) -> Asked {
        let run = self.runner.ask(&self.arm, prompt, timeout, &CancellationToken::new()).await;
        let price = self.price.as_ref().filter(|_| run.tokens.total() > 0);
        let cost_usd = run.cost_usd.or_else(|| price.map(|price| price.cost(run.tokens)));
        self.tally().spent.add(1, cost_usd);
        let answer = match run.ending {
            Ending::Completed => Ok(run.answer),
            Ending::TimedOut => Err(format!("{} gave no answer within {timeout:?}", self.arm)),
            Ending::Infrastructure(why) => Err(why),
            other => Err(format!("{} {other}", self.arm)),
        };
        Asked { answer, cost_usd }
    }

    /// The likely cost of one prompt of so many tokens.
    fn estimate(&self, tokens: usize) -> Option<f64> {
        let tokens = Tokens { input: tokens as u64, output: USUAL_ANSWER, ..Tokens::default() };
        self.price.as_ref().map(|price| price.cost(tokens))
    }

    fn is_local(&self) -> bool {
        self.model.as_ref().is_some_and(Model::is_loopback)
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fail(&self, why: &str) {
        let why = safe::clip(why, 400);
        warn(&format!("not reviewed, so the rules' verdict stands: {why}"));
        self.tally().failures.push(why);
    }

    /// Tells stderr what it has spent, if it was asked at all.
    pub fn sign_off(&self) {
        let spent = self.tally().spent;
        if spent.calls > 0 {
            warn(&format!("reviewer {}: {}", self.arm, describe(spent)));
        }
    }
}

impl sayso_agent::Reviewer for Reviewer {
    fn review<'a>(&'a self, report: &'a mut Report) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            let Some(request) = report.review.take() else { return };
            let answer = self.ask(&request.prompt, PATIENCE).await.answer;
            let apply = |text: String| request.apply(&text, report).map_err(|it| it.to_string());
            if let Err(why) = answer.and_then(apply) {
                self.fail(&why);
            }
        })
    }
}

/// Runs reviews to their end, or to an interrupt, which also ends the clients that they started.
pub fn unless_interrupted<T>(work: impl Future<Output = T>) -> anyhow::Result<T> {
    block_on(async {
        let done = cancel_on_signal()?.run_until_cancelled(work).await;
        done.ok_or_else(|| anyhow::anyhow!("the review was interrupted"))
    })
}

/// Such as `3 calls, $0.012`.
pub fn describe(spent: Spent) -> String {
    format!("{}, {}", counted(spent.calls.into(), "call"), cost(spent.cost_usd))
}

pub fn cost(usd: Option<f64>) -> String {
    match usd {
        None => "at no known price".into(),
        Some(usd) if usd > 0.0 && usd < 0.001 => "under $0.001".into(),
        usd => dollars(usd),
    }
}
