//! `gauntlet targets`.

use std::io::{self, Write};

use indicatif::DecimalBytes;
use serde::Serialize;

use super::select::CatalogFlags;
use super::{Error, Exit};
use crate::backend::{Api, Identity};
use crate::discover::Finder;
use crate::expectation::Expectations;
use crate::pins::Pin;
use crate::report::terminal::table;
use crate::run::{Runner, Settings, default_jobs, in_parallel};
use crate::targets::catalog::{Catalog, Entry, Missing};
use crate::targets::{Origin, TargetKind};
use crate::worker::Deadlines;

/// Show each target, whether it executes, and how to get those that are missing. Nothing is downloaded
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet targets
  gauntlet targets radv --json")]
pub struct Args {
    /// Only targets whose name holds this
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    own: CatalogFlags,
}

#[derive(Debug, Default, Serialize)]
struct Row {
    name: String,
    api: Api,
    origin: Origin,
    version: Option<String>,
    /// Whether it started.
    available: bool,
    hardware: bool,
    /// Whether it has just returned the right answer from the canary.
    executes: bool,
    /// Why it is missing, or does not work.
    why: Option<String>,
    /// The command that installs it.
    install: Option<String>,
    identity: Option<Identity>,
    #[serde(skip)]
    kind: &'static str,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let catalog = args.own.load()?;
    let mut finder = Finder::new(&catalog, None, Deadlines::default());
    let devices = finder
        .all_devices()
        .into_iter()
        .map(|device| (Entry { target: device.target, missing: None }, Some(device.identity)));
    let is_wanted = |name: &str| args.filters.is_empty() || args.filters.iter().any(|part| name.contains(part));
    let mut entries: Vec<_> = devices.filter(|(entry, _)| is_wanted(&entry.target.name)).collect();
    let members = catalog.builds().iter().flat_map(|build| finder.members_of(build, |it| is_wanted(&it.name)));
    entries.extend(members.map(|target| (Entry { target, missing: None }, None)));
    let others = catalog.entries.iter().filter(|entry| entry.target.origin != Origin::Mesa);
    for Entry { target, missing } in others.filter(|entry| is_wanted(&entry.target.name)) {
        let on_cards = finder.each_on_its_cards([target]).into_iter();
        entries.extend(on_cards.map(|target| (Entry { target, missing: missing.clone() }, None)));
    }
    let rows = in_parallel(&entries, default_jobs(), |(entry, listed)| row(&catalog, entry, listed.clone()));

    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&rows).map_err(io::Error::other)?)?;
    } else {
        let heading = ["target", "version", "kind", "executes", ""].map(String::from).to_vec();
        write!(out, "{}", table([heading].into_iter().chain(rows.iter().map(cells)).collect(), 5))?;
    }
    finder.unusable.iter().try_for_each(|why| writeln!(io::stderr(), "warning: {why}"))?;
    if !finder.faults.is_empty() {
        return Err(Error { exit: Exit::Fail, message: finder.faults.join("\n") });
    }
    if finder.shortages.is_empty() { Ok(Exit::Pass) } else { Err(Error::incomplete(finder.shortages.join("\n"))) }
}

/// Starts the target if all that it needs is here. `listed` is what its driver said when it was discovered.
fn row(catalog: &Catalog, Entry { target, missing }: &Entry, listed: Option<Identity>) -> Row {
    let unfetched: Vec<_> =
        target.parts.pins().iter().filter(|pin| !catalog.cache.is_installed(pin)).cloned().collect();
    let missing = missing.clone().or_else(|| {
        (!unfetched.is_empty()).then(|| Missing {
            why: format!("not fetched yet ({})", DecimalBytes(catalog.cache.download_size(&unfetched))),
            install: format!("gauntlet fetch {}", unfetched.join(" ")),
        })
    });
    let mut row = Row {
        name: target.name.to_string(),
        api: target.parts.api(),
        origin: target.origin,
        identity: listed,
        ..Row::default()
    };
    if let Some(Missing { why, install }) = missing {
        (row.why, row.install) = (Some(why), Some(install));
    } else {
        let none = Expectations::default();
        let runner = Runner::new([target], &none, Settings::default(), |_| Ok(()));
        let (record, faults) = runner.start(target);
        (row.available, row.executes, row.why) = (
            record.identity.is_some(),
            record.executes,
            faults.into_iter().next().or_else(|| runner.why_unstarted(target)),
        );
        row.identity = record.identity.or(row.identity);
    }
    let pinned = || Pin::named(&target.name).map(|pin| pin.version.clone());
    row.version = row.identity.as_ref().map(|identity| identity.version.clone()).or_else(pinned);
    row.hardware = row.identity.as_ref().is_some_and(|identity| identity.hardware);
    row.kind =
        TargetKind::of(target.parts.api(), !target.parts.is_offline(), target.parts.executes(), row.hardware).word();
    row
}

fn cells(row: &Row) -> Vec<String> {
    let executes = match (row.available, row.executes) {
        (false, _) => "missing",
        (true, true) => "yes",
        (true, false) => "no",
    };
    let note = match (&row.why, &row.install, &row.identity) {
        (Some(why), Some(install), _) => format!("{why}; run `{install}`"),
        (Some(why), None, _) => why.clone(),
        (None, _, Some(Identity { location: Some(at), description, hardware: true, .. })) => {
            format!("{description}; --device {at}")
        }
        (None, _, identity) => identity.as_ref().map(|identity| identity.description.clone()).unwrap_or_default(),
    };
    vec![row.name.clone(), row.version.clone().unwrap_or_default(), row.kind.into(), executes.into(), note]
}
