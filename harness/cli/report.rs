//! `gauntlet report`.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;

use super::{Error, Exit};
use crate::journal::{Folder, Run, holds_run};
use crate::report;

/// Write the HTML, JUnit, Markdown and CSV reports of one or more runs
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet report old new --output both    what changed between two runs
  gauntlet report nightly/* --output all   the history of each target
  gauntlet report run --output run         the reports of a run that was cut off")]
pub struct Args {
    /// The folders of the runs, from old to new
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The folder to write the reports into
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let (mut runs, mut shards) = (report::Runs::default(), HashMap::new());
    for folder in &args.runs {
        let run = Run::open(folder)?;
        let plan = &run.manifest.plan;
        if plan.shard.is_some_and(|shard| *shards.entry(plan.digest.clone()).or_insert(shard) != shard) {
            return Err(Error::usage(
                "these are shards of one plan; `gauntlet merge` joins them and writes their reports",
            ));
        }
        runs.add(run);
    }
    let _claimed = Folder::claim(&args.output)?;
    let is_own_folder = matches!(&args.runs[..], [run] if run.canonicalize().ok() == args.output.canonicalize().ok());
    if holds_run(&args.output) && !is_own_folder {
        let output = args.output.display();
        return Err(Error::usage(format!(
            "{output} holds a run, whose own reports would be lost; choose another --output"
        )));
    }
    report::write_series(&runs, &args.output)?;
    writeln!(io::stdout(), "{}", args.output.join("report/index.html").display())?;
    Ok(Exit::Pass)
}
