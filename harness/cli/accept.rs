//! `gauntlet accept`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::select::{not_blank, roots};
use super::{Error, Exit};
use crate::accept::{Request, accept};
use crate::input::Files;
use crate::journal::Run;
use crate::plan::Filter;
use crate::report::text::line;

/// Record a run's failures, snapshots and the tests that ran as the new baseline, and remove what is fixed
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("why").required(true).multiple(true), after_help = "Examples:
  gauntlet accept run --expectations mine --reason 'as in release 24.1'
  gauntlet accept run stack-array --expectations builtin --expectations mine --bug https://example.org/bugs/7")]
pub struct Args {
    /// The folder of a run
    run: PathBuf,
    /// Only tests whose names hold this substring or match this glob
    #[arg(value_name = "FILTER")]
    filters: Vec<Filter>,
    /// The folder to edit. Given several times, the last is edited to say what the others do not
    #[arg(long, value_name = "DIR", required = true)]
    expectations: Vec<PathBuf>,
    /// Why the failures are accepted
    #[arg(long, value_name = "TEXT", group = "why", value_parser = not_blank)]
    reason: Option<String>,
    /// A link to their bug report
    #[arg(long, value_name = "URL", group = "why", value_parser = not_blank)]
    bug: Option<String>,
    /// Also take first snapshots on the machine's installed drivers, whose code changes with each update
    #[arg(long)]
    snapshots: bool,
}

pub fn run(Args { run, filters, expectations, reason, bug, snapshots }: Args) -> Result<Exit, Error> {
    let (run, roots) = (Run::open(&run)?, roots(&expectations, "expectations"));
    let Some(folder) = roots.last().filter(|root| matches!(root.files, Files::Disk)).map(|root| &root.path) else {
        return Err(Error::usage(
            "the shipped expectations cannot be edited; name a folder with a last --expectations",
        ));
    };
    if let Some(idle) = filters.iter().find(|filter| !run.records.iter().any(|record| filter.matches(&record.test))) {
        return Err(Error::usage(format!("`{}` selects no test of the run", idle.text)));
    }
    let changes = accept(&Request { run: &run, roots: &roots, folder, filters, reason, bug, snapshots })?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    changes.iter().try_for_each(|text| writeln!(out, "{}", line(text)))?;
    out.flush()?;
    Ok(Exit::Pass)
}
