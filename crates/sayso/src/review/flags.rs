//! The flags that choose a reviewer.

use std::sync::Arc;

use sayso_team::Arm;

use super::{Reviewer, Tries};
use crate::config::Config;

#[derive(Debug, Clone, clap::Args)]
pub struct ReviewFlags {
    /// Ask a model about claims that rules cannot settle: PROVIDER/NAME, or such as
    /// cli/claude:haiku. It is sent a digest of the turn, with keys masked. A very small local
    /// model is of no use
    #[arg(long, value_name = "ARM", help_heading = "Reviewer")]
    pub review: Option<Arm>,
    /// Another endpoint for the reviewer; with openai/ it means Chat Completions
    #[arg(long, value_name = "URL", requires = "review", help_heading = "Reviewer")]
    pub base_url: Option<String>,
}

impl ReviewFlags {
    pub fn reviewer(&self, config: &Config) -> anyhow::Result<Option<Reviewer>> {
        self.trying(Tries::Thrice, config)
    }

    pub fn trying(&self, tries: Tries, config: &Config) -> anyhow::Result<Option<Reviewer>> {
        let new = |arm| Reviewer::new(config.users_own(), arm, self.base_url.as_deref(), tries);
        self.review.clone().map(new).transpose()
    }
}

// For a command whose `--base-url` is its agent's.
#[derive(Debug, Clone, clap::Args)]
pub struct BesideArms {
    /// Ask a model about claims that rules cannot settle: PROVIDER/NAME, or such as
    /// cli/claude:haiku. It is sent a digest of the turn, with keys masked. A very small local
    /// model is of no use
    #[arg(long, value_name = "ARM", help_heading = "Reviewer")]
    review: Option<Arm>,
    /// Another endpoint for the reviewer [default: --base-url, for a model of the agent's provider]
    #[arg(long, value_name = "URL", requires = "review", help_heading = "Reviewer")]
    review_base_url: Option<String>,
}

impl BesideArms {
    /// `agents` run at `base_url`. Another provider's key must not follow them there.
    pub fn reviewer(
        &self,
        config: &Config,
        agents: &[Arm],
        base_url: Option<&str>,
        has_budget: bool,
    ) -> anyhow::Result<Option<Arc<Reviewer>>> {
        let Some(arm) = &self.review else { return Ok(None) };
        anyhow::ensure!(
            !has_budget,
            "the reviewer cannot be held to a budget of dollars or tokens; \
             leave out one of them, or limit time instead"
        );
        let provider = |arm: &Arm| match arm {
            Arm::Model(id) => id.split('/').next().map(String::from),
            Arm::Cli { .. } => None,
        };
        let is_beside = |agent: &Arm| provider(arm).is_some() && provider(agent) == provider(arm);
        let shared = base_url.filter(|_| agents.iter().any(is_beside)).map(String::from);
        let base_url = self.review_base_url.clone().or(shared);
        Ok(ReviewFlags { review: Some(arm.clone()), base_url }.reviewer(config)?.map(Arc::new))
    }
}

/// Reads an amount of dollars.
pub fn usd(text: &str) -> Result<f64, &'static str> {
    text.trim_start_matches('$')
        .parse()
        .ok()
        .filter(|usd: &f64| usd.is_finite() && *usd > 0.0)
        .ok_or("it should be a number above 0")
}
