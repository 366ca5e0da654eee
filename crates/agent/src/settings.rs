//! The `[agent]` section of `sayso.toml`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::model::variable;
use crate::{
    Budget, Error, McpServer, Model, Options, Policy, Profile, Provider, ToolProtocol, Verify,
};

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub model: Option<String>,
    pub profile: Option<String>,
    pub guidance: ForModels,
    pub enforcement: ForModels,
    pub system_prompt: Option<String>,
    /// The built-in tools to offer, if not all.
    pub tools: Option<Vec<String>>,
    pub tool_protocol: ToolProtocol,
    pub max_output_tokens: Option<u64>,
    pub context_tokens: Option<u64>,
    pub retries: Option<u32>,
    pub profiles: BTreeMap<String, ProfileSettings>,

    pub base_url: Option<String>,
    pub providers: BTreeMap<String, Provider>,
    pub request: serde_json::Map<String, serde_json::Value>,
    /// By `PROVIDER` or `PROVIDER/NAME`.
    pub models: BTreeMap<String, ModelSettings>,
    pub sandbox: Policy,
    pub mcp: BTreeMap<String, McpServer>,
}

/// An `[agent.models.NAME]` section: what holds for one provider or one model alone.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    pub effort: Option<String>,
    pub request: serde_json::Map<String, serde_json::Value>,
    pub headers: BTreeMap<String, String>,
    /// Headers whose values are secret, each with the variable that holds it.
    pub header_env: BTreeMap<String, String>,
    pub images: Option<bool>,
    pub max_output_tokens: Option<u64>,
    pub context_tokens: Option<u64>,
}

impl ModelSettings {
    fn apply(&self, model: &mut Model) -> Result<(), Error> {
        model.request.extend(self.request.clone());
        self.effort.iter().for_each(|effort| model.set_effort(effort));
        let plain =
            self.headers.iter().map(|(header, value)| (header.to_lowercase(), value.clone()));
        model.headers.extend(plain);
        for (header, name) in &self.header_env {
            let unset = || Error::Setting(format!("{} needs a header; set {name}", model.id()));
            let value = variable(name).ok_or_else(unset)?;
            model.headers.insert(header.to_lowercase(), value);
        }
        model.images = self.images.unwrap_or(model.images);
        model.max_output_tokens = self.max_output_tokens.or(model.max_output_tokens);
        model.context_tokens = self.context_tokens.or(model.context_tokens);
        Ok(())
    }
}

/// An `[agent.profiles.NAME]` section: changes to a built-in profile.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProfileSettings {
    /// By default the built-in profile of the same name, or else `interactive`.
    pub base: Option<String>,
    pub steps: Option<u64>,
    pub tokens: Option<u64>,
    pub seconds: Option<f64>,
    pub usd: Option<f64>,
    pub nudges: Option<u32>,
    pub unattended: Option<bool>,
    pub verify: Option<Verify>,
}

/// Which models get a block of the prompt: `"auto"`, `true`, `false` or a list of parts of names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub enum ForModels {
    #[default]
    Auto,
    All,
    None,
    Named(Vec<String>),
}

impl ForModels {
    const AUTO: [&str; 10] =
        ["gpt", "codex", "grok", "deepseek", "kimi", "qwen", "glm", "minimax", "mimo", "mistral"];

    pub fn covers(&self, model: &str) -> bool {
        let model = model.to_lowercase();
        match self {
            Self::Auto => Self::AUTO.iter().any(|part| model.contains(part)),
            Self::All => true,
            Self::None => false,
            Self::Named(parts) => {
                parts.iter().any(|part| !part.is_empty() && model.contains(&part.to_lowercase()))
            }
        }
    }
}

impl TryFrom<serde_json::Value> for ForModels {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        match value.as_str().map_or_else(|| value.to_string(), str::to_lowercase).as_str() {
            "auto" => Ok(Self::Auto),
            "true" => Ok(Self::All),
            "false" => Ok(Self::None),
            _ => serde_json::from_value(value)
                .map(Self::Named)
                .or(Err("expected \"auto\", true, false or a list of parts of model names")),
        }
    }
}

impl Settings {
    /// Takes from `trusted` every setting that can start a program, widen the sandbox or decide where a key or a
    /// request goes. Returns the names of those that differed.
    pub fn restrict_to(&mut self, trusted: &Self) -> Vec<&'static str> {
        fn take<T: Clone + PartialEq>(own: &mut T, trusted: &T) -> bool {
            std::mem::replace(own, trusted.clone()) != *trusted
        }
        // Hiding more is always safe.
        let mut sandbox = trusted.sandbox.clone();
        sandbox.hide.extend(
            self.sandbox.hide.iter().filter(|path| !trusted.sandbox.hide.contains(path)).cloned(),
        );
        sandbox.hide_env.extend(
            self.sandbox
                .hide_env
                .iter()
                .filter(|name| !trusted.sandbox.hide_env.contains(name))
                .cloned(),
        );
        (self.sandbox.hide, self.sandbox.hide_env) =
            (sandbox.hide.clone(), sandbox.hide_env.clone());
        // The user's base URL is for the user's model: another provider's key must not follow it there.
        let redirects = trusted.base_url.is_some() && take(&mut self.model, &trusted.model);
        // A project may offer fewer tools than the user does, and no others.
        let mut tools = self.tools.clone().or_else(|| trusted.tools.clone());
        if let Some((tools, allowed)) = tools.as_mut().zip(trusted.tools.as_ref()) {
            tools.retain(|tool| allowed.contains(tool));
        }
        let changed = [
            ("model", redirects),
            ("base_url", take(&mut self.base_url, &trusted.base_url)),
            ("providers", take(&mut self.providers, &trusted.providers)),
            ("request", take(&mut self.request, &trusted.request)),
            ("models", take(&mut self.models, &trusted.models)),
            ("sandbox", take(&mut self.sandbox, &sandbox)),
            ("mcp", take(&mut self.mcp, &trusted.mcp)),
            ("tools", take(&mut self.tools, &tools)),
        ];
        changed.into_iter().filter(|(_, differed)| *differed).map(|(name, _)| name).collect()
    }

    /// The model `id`, with these settings and its key from the environment.
    pub fn model(&self, id: &str, base_url: Option<&str>) -> Result<Model, Error> {
        self.keyless_model(id, base_url)?.with_key_from_env()
    }

    /// The same without its key, which is enough to name and price it.
    pub fn keyless_model(&self, id: &str, base_url: Option<&str>) -> Result<Model, Error> {
        let provider = |id: &str| id.split('/').next().map(str::to_owned);
        let is_for_it = self.model.as_deref().is_none_or(|own| provider(own) == provider(id));
        let base_url = base_url.or(self.base_url.as_deref().filter(|_| is_for_it));
        let model = Model::among(&self.providers, id, base_url, variable)?;
        let mut request = self.request.clone();
        request.retain(|field, _| !model.is_foreign(field));
        let mut model = Model {
            tool_protocol: self.tool_protocol,
            max_output_tokens: self.max_output_tokens,
            context_tokens: self.context_tokens,
            request,
            retries: self.retries.unwrap_or(model.retries),
            ..model
        };
        for name in [model.provider.clone(), model.id()] {
            let own = self.models.iter().find(|(key, _)| key.eq_ignore_ascii_case(&name));
            own.map(|(_, own)| own.apply(&mut model)).transpose()?;
        }
        Ok(model)
    }

    /// A built-in profile or one of the user's own.
    pub fn profile(&self, name: &str) -> Result<Profile, Error> {
        let built_in = |name: &str| {
            Profile::built_in(name).ok_or_else(|| {
                let own = self
                    .profiles
                    .keys()
                    .map(String::as_str)
                    .filter(|own| Profile::built_in(own).is_none());
                let known = Profile::BUILT_IN.into_iter().chain(own).collect::<Vec<_>>().join(", ");
                Error::Setting(format!(
                    "there is no built-in profile `{name}`; the profiles are {known}"
                ))
            })
        };
        let Some(own) = self.profiles.get(name) else { return built_in(name) };
        let base = own
            .base
            .as_deref()
            .map_or_else(|| Ok(Profile::built_in(name).unwrap_or_default()), built_in)?;
        Ok(Profile {
            name: name.to_owned(),
            budget: Budget {
                steps: own.steps,
                tokens: own.tokens,
                seconds: own.seconds,
                usd: own.usd,
            }
            .or(base.budget),
            nudges: own.nudges.unwrap_or(base.nudges),
            unattended: own.unattended.unwrap_or(base.unattended),
            verify: own.verify.unwrap_or(base.verify),
        })
    }

    /// The sandbox's bounds, with the keys of the providers and the MCP servers held back whatever they are called.
    pub fn policy(&self) -> Policy {
        let mut policy = self.sandbox.clone();
        policy
            .hide_env
            .extend(self.providers.values().filter_map(|provider| provider.key_env.clone()));
        policy.hide_env.extend(self.mcp.values().filter_map(|server| server.key_env.clone()));
        policy.hide_env.extend(self.models.values().flat_map(|it| it.header_env.values().cloned()));
        policy
    }

    /// Options with these settings. The profile is left for the caller to choose.
    pub fn options(
        &self,
        model: Model,
        workspace: impl Into<PathBuf>,
        transcripts: impl Into<PathBuf>,
    ) -> Options {
        Options {
            guidance: self.guidance.clone(),
            enforcement: self.enforcement.clone(),
            system_prompt: self.system_prompt.clone(),
            built_in_tools: self.tools.clone(),
            mcp: self.mcp.clone(),
            sandbox: self.policy(),
            ..Options::new(model, workspace, transcripts)
        }
    }
}
