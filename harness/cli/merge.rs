//! `gauntlet merge`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::{Error, Exit};
use crate::journal::{Folder, Merge, Run};
use crate::report::{self, text};

/// Join the shards of one plan into one run, and gate it
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  gauntlet merge shards/* --output merged")]
pub struct Args {
    /// The folders of the shards
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// A new folder for the whole run
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let output = args.output.display();
    let refuse_if_used = || match args.output.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        true => Err(Error::usage(format!("{output} is not empty; give --output a new folder"))),
        false => Ok(()),
    };
    refuse_if_used()?;
    // A job that died before its first test leaves no run. That is a missing shard, and not a usage error.
    let (present, absent): (Vec<_>, Vec<_>) = args.runs.iter().partition(|folder| folder.join("run.json").exists());
    let no_run = |folder: &PathBuf| format!("{} holds no run", folder.display());
    if present.is_empty() {
        return Err(Error::incomplete(format!("every shard is missing: {}", no_run(absent[0]))));
    }
    for folder in absent {
        writeln!(io::stderr(), "warning: {}", no_run(folder))?;
    }
    let shards = present.iter().map(|folder| Run::open(folder)).collect::<Result<Vec<_>, _>>()?;
    let merged = Merge::of(shards)?;
    // Another merge may have taken the folder meanwhile.
    let _claimed = Folder::claim(&args.output)?;
    refuse_if_used()?;
    let run = merged.write(&args.output)?;
    report::write_all(std::slice::from_ref(&run), &args.output)?;

    let gate = run.gate();
    let (tests, shards) = (text::count(run.records.len(), "test"), text::count(present.len(), "shard"));
    let warnings: String =
        run.manifest.warnings.iter().map(|warning| format!("warning: {}\n", text::line(warning))).collect();
    let gate_text = report::describe(&gate);
    let said =
        writeln!(io::stdout(), "{warnings}{tests} from {shards}\nReport: {output}/report/index.html\n{gate_text}");
    Ok(gate.exit.max(said.map_or_else(|error| Error::from(error).report(), |()| Exit::Pass)))
}
