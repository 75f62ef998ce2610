//! `gauntlet report`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use super::{Error, Exit};
use crate::journal::{Folder, Run, holds_run};
use crate::report;

/// Write the HTML, JUnit, Markdown and CSV reports of one or more runs
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet report old new --output both    where each bug came and went
  gauntlet report run --output run         the reports of a run that was cut off")]
pub struct Args {
    /// The folders of the runs, whose targets are shown side by side
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The folder to write the reports into
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let runs = args.runs.iter().map(|folder| Run::open(folder)).collect::<Result<Vec<_>, _>>()?;
    let mut plans = HashSet::new();
    let mut shards = runs.iter().map(|run| &run.manifest.plan).filter(|plan| plan.shard.is_some());
    if !shards.all(|plan| plans.insert(&plan.digest)) {
        return Err(Error::usage("these are shards of one plan; `gauntlet merge` joins them and writes their reports"));
    }
    let _claimed = Folder::claim(&args.output)?;
    let is_own_folder = matches!(&args.runs[..], [run] if run.canonicalize().ok() == args.output.canonicalize().ok());
    if holds_run(&args.output) && !is_own_folder {
        let output = args.output.display();
        return Err(Error::usage(format!(
            "{output} holds a run, whose own reports would be lost; choose another --output"
        )));
    }
    report::write_all(&runs, &args.output)?;
    writeln!(io::stdout(), "{}", args.output.join("report/index.html").display())?;
    Ok(Exit::Pass)
}
