//! The reviewer of the hooks: what `install` chooses, and how the stop gate reaches it.

use std::time::Duration;

use sayso_hosts::{Asked, ReviewChoice};

use super::{ReviewFlags, Reviewer, usd};
use crate::agents::block_on;
use crate::config::File;
use crate::{home, output, teams};

/// How the names end of the variables that decide where a request goes, or whose config is read.
const ROUTING_ENDINGS: [&str; 9] = [
    "_BASE_URL",
    "_PROXY",
    "HOME",
    "_CONFIG_DIR",
    "_SETTINGS_PATH",
    "_ENDPOINT",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "_CA_CERTS",
];

#[derive(Debug, clap::Args)]
pub struct InstallFlags {
    #[command(flatten)]
    choice: ReviewFlags,
    /// How long a stop waits for the reviewer
    #[arg(long, value_name = "TIME", default_value = "30s", requires = "review")]
    #[arg(help_heading = "Reviewer", value_parser = deadline)]
    review_timeout: u32,
    /// The most calls in a day
    #[arg(long, value_name = "N", default_value_t = 100, requires = "review")]
    #[arg(help_heading = "Reviewer")]
    review_calls: u32,
    /// Ask no more once a day's answers have cost this much
    #[arg(long, value_name = "USD", default_value_t = 1.0, requires = "review")]
    #[arg(help_heading = "Reviewer", value_parser = usd)]
    review_usd: f64,
    /// Turn the reviewer off
    #[arg(long, conflicts_with = "review", help_heading = "Reviewer")]
    no_review: bool,
}

/// Hermes gives no hook more than five minutes.
fn deadline(text: &str) -> Result<u32, &'static str> {
    let seconds = teams::duration(text)?.as_secs_f64().ceil();
    if seconds > 240.0 { Err("it should be at most 4m") } else { Ok(seconds as u32) }
}

impl InstallFlags {
    /// Whether the flags turn the reviewer on or off. Without them it stays as it is.
    pub fn decide(&self) -> bool {
        self.no_review || self.choice.review.is_some()
    }

    /// Fails if the arm could not be asked from here.
    pub fn choice(&self) -> anyhow::Result<Option<ReviewChoice>> {
        let Some(arm) = &self.choice.review else { return Ok(None) };
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        let variables = std::env::vars_os().filter(|(name, _)| is_routing(name));
        let choice = ReviewChoice {
            arm: arm.to_string(),
            base_url: self.choice.base_url.clone(),
            seconds: self.review_timeout,
            calls_a_day: self.review_calls,
            usd_a_day: self.review_usd,
            environment: variables.filter_map(text).collect(),
        };
        reviewer(&choice).map(|_| Some(choice))
    }
}

fn is_routing(name: &std::ffi::OsStr) -> bool {
    let name = name.to_string_lossy().to_uppercase();
    name == "PATH" || ROUTING_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// A stop does not wait to try again.
fn reviewer(choice: &ReviewChoice) -> anyhow::Result<Reviewer> {
    let own = File::read(home::user_config()?)?.map(|file| file.settings).unwrap_or_default();
    Reviewer::new(own, choice.arm.parse()?, choice.base_url.as_deref(), super::Tries::Once)
}

pub fn ask(choice: &ReviewChoice, prompt: &str, deadline: Duration) -> Asked {
    restore_environment(choice);
    let asked = reviewer(choice)
        .and_then(|reviewer| block_on(async { Ok(reviewer.ask(prompt, deadline).await) }));
    asked.unwrap_or_else(|error| Asked { answer: Err(format!("{error:#}")), cost_usd: None })
}

/// A host passes to its hooks the variables that a checkout's settings set.
fn restore_environment(choice: &ReviewChoice) {
    let names = std::env::vars_os().map(|(name, _)| name).filter(|name| is_routing(name));
    // The client may have moved since.
    let paths = [choice.environment.get("PATH").map(Into::into), std::env::var_os("PATH")];
    let path = std::env::join_paths(paths.iter().flatten().flat_map(std::env::split_paths));
    // SAFETY: the hook's only other thread at work keeps the deadline, and calls no C library.
    unsafe {
        names.for_each(|name| std::env::remove_var(name));
        choice.environment.iter().for_each(|(name, value)| std::env::set_var(name, value));
        path.iter().for_each(|path| std::env::set_var("PATH", path));
    }
}

/// Such as `cli/claude:haiku, within 30 s, at most 100 calls and $1.00 a day`.
pub fn describe(choice: &ReviewChoice) -> String {
    let ReviewChoice { arm, seconds, calls_a_day, usd_a_day, .. } = choice;
    let (arm, usd) = (sayso_report::safe::line(arm), output::dollars(Some(*usd_a_day)));
    format!("{arm}, within {seconds} s, at most {calls_a_day} calls and {usd} a day")
}
