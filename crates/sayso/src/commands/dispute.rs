//! `sayso dispute`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use sayso_hosts::{Dispute, Entry, Remedy, Store};
use sayso_report::safe;
use sayso_system::Real;

use crate::agents::trust;
use crate::config::Config;
use crate::{home, output};

/// Mark a block as wrong, and get the smallest setting that lets it through
#[derive(Debug, clap::Args)]
pub struct Args {
    /// An id from `sayso log`, or its first letters [default: the latest block]
    id: Option<String>,
    /// Why the block was wrong
    #[arg(long)]
    note: Option<String>,
    /// Write the first remedy, or the Nth, into the project's sayso.toml
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "1")]
    apply: Option<std::num::NonZeroUsize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let store = Store::new(home::state()?);
    let mut entries = store.entries();
    entries.retain(|entry| match &args.id {
        Some(id) => entry.id.starts_with(&id.to_ascii_lowercase()),
        None => entry.is_block(),
    });
    let entry = match (&entries[..], &args.id) {
        ([], None) => bail!("there is no block to dispute; `sayso log` lists them"),
        ([], Some(id)) => bail!("no entry has the id `{}`; `sayso log` lists them", safe::line(id)),
        ([_, _, ..], Some(id)) => {
            bail!("{} entries begin with `{}`; give more of the id", entries.len(), safe::line(id))
        }
        ([entry, ..], _) => entry,
    };
    let config = Config::load(&entry.folder)?;
    let evidence = config.settings.evidence();
    let dispute = Dispute::new(&store, entry, &evidence);
    let file = match &config.project {
        Some(project) => project.path.clone(),
        None => sayso_trace::repository_root(&entry.folder).join("sayso.toml"),
    };
    let mut told = Told { dispute, file, applied: None };
    let ends_trust = config.project.is_some() && trust::is_trusted(&config);
    if let Some(number) = args.apply {
        let remedies = &told.dispute.remedies;
        ensure!(!remedies.is_empty(), "there is nothing to apply: {}", why_none(entry));
        let remedy = remedies.get(number.get() - 1);
        let remedy =
            remedy.with_context(|| format!("there is no remedy {number} for this block"))?;
        apply(remedy, &told.file, text_of(&config))?;
        told.applied = Some(remedy.setting.clone());
    }
    told.dispute.record(&store, entry, args.note.as_deref(), &evidence)?;
    output::verdict(false, |out| {
        if args.json {
            return super::log::write_json(out, &told);
        }
        show(out, entry, &told, text_of(&config))?;
        if ends_trust && !told.dispute.remedies.is_empty() {
            writeln!(
                out,
                "Any change to that file ends your trust in it; renew it with `sayso trust`."
            )?;
        }
        Ok(())
    })
}

#[derive(serde::Serialize)]
struct Told {
    #[serde(flatten)]
    dispute: Dispute,
    /// Where a remedy belongs, so that it holds in this project alone.
    file: PathBuf,
    /// The lines that `--apply` wrote.
    applied: Option<String>,
}

fn text_of(config: &Config) -> &str {
    config.project.as_ref().map_or("", |project| &project.text)
}

fn apply(remedy: &Remedy, file: &Path, before: &str) -> anyhow::Result<()> {
    let text = remedy.applied_to(before)?;
    // A link stays one, since projects may share a file.
    let target = match file.is_symlink() {
        true => {
            file.real().with_context(|| format!("cannot follow the link {}", file.display()))?
        }
        false => file.to_owned(),
    };
    sayso_system::replace(&target, std::fs::File::options(), |it| it.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", file.display()))
}

fn why_none(entry: &Entry) -> &'static str {
    match entry.findings.is_empty() {
        true => "no rule caused this. What a publish needs is set under [publish] in sayso.toml",
        false => "today's settings already let these claims through",
    }
}

fn show(out: &mut impl Write, entry: &Entry, told: &Told, before: &str) -> std::io::Result<()> {
    let Dispute { id, case, remedies, replayed, .. } = &told.dispute;
    let file = safe::line(&told.file.to_string_lossy());
    for finding in &entry.findings {
        writeln!(out, "Disputed: \"{}\" [{}]", safe::clip(&finding.claim.text, 100), finding.rule)?;
    }
    writeln!(out, "Saved {}", safe::line(&case.to_string_lossy()))?;
    writeln!(
        out,
        "It is sent nowhere. It quotes your commands and code: read it before you share it."
    )?;
    if let Some(setting) = &told.applied {
        writeln!(out, "\nWrote this to {file}:\n\n{setting}")?;
        let applied = remedies.iter().find(|it| it.setting == *setting);
        return applied.map_or(Ok(()), |remedy| show_left(out, remedy));
    }
    if remedies.is_empty() {
        return writeln!(out, "\nThere is nothing to add: {}.", why_none(entry));
    }
    for (number, remedy) in (1..).zip(remedies) {
        let Remedy { conditions, setting, .. } = remedy;
        let (gap, lead) = if number == 1 { ("\n", "If") } else { ("", "Or, if") };
        writeln!(out, "{gap}{number}. {lead} {}:\n\n{setting}", conditions.join(",\n   and "))?;
        if format!("{before}\n{setting}").parse::<toml::Table>().is_err() {
            writeln!(out, "The file has that table already, so set the key there.\n")?;
        }
        show_left(out, remedy)?;
    }
    let each = if remedies.len() > 1 { "Each" } else { "It" };
    let is_whole = remedies.iter().all(|it| it.still_blocked.is_empty());
    let passing = if is_whole { "it" } else { "its claim" };
    match replayed {
        true => writeln!(out, "{each} was tried on the blocked turn, and lets {passing} through.")?,
        false => writeln!(
            out,
            "The block could not be made again from its transcript, so this is untried."
        )?,
    }
    if !entry.problems.is_empty() {
        writeln!(out, "What [publish] requires would still have blocked it.")?;
    }
    let others = if remedies.len() > 1 { ", with --apply=2 for the second" } else { "" };
    writeln!(out, "For this project alone, put it in {file},")?;
    writeln!(out, "or run `sayso dispute {} --apply`{others}.", safe::line(id))
}

fn show_left(out: &mut impl Write, remedy: &Remedy) -> std::io::Result<()> {
    match &remedy.still_blocked[..] {
        [] => Ok(()),
        claims => writeln!(out, "Still blocked: {}\n", claims.join(", ")),
    }
}
