//! `gauntlet export`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::select::ExpectationFlags;
use super::{Error, Exit};
use crate::input::{Files, Problem, write_whole};
use crate::journal::Run;
use crate::report::deqp::export;

/// Write what is expected of a run's tests as deqp-runner's lists of fails, flakes and skips
#[derive(Debug, clap::Args)]
#[command(mut_arg("expectations", |flag| flag.required(true)), after_help = "Example:
  gauntlet export run --expectations builtin --expectations mine --output lists")]
pub struct Args {
    /// The folder of a run, which gives the tests and each target's driver and version
    run: PathBuf,
    #[command(flatten)]
    expectations: ExpectationFlags,
    /// The folder for TARGET-fails.txt, TARGET-flakes.txt and TARGET-skips.txt
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let run = Run::open(&args.run)?;
    let lists = export::lists(&run, &args.expectations.load()?)?;
    let lists: Vec<_> = lists.into_iter().map(|(name, text)| (args.output.join(name), text)).collect();
    for (path, _) in &lists {
        if path.exists() && !Files::Disk.text(path)?.starts_with(export::HEADING) {
            return Err(Problem::in_file(
                path,
                "was not written by `export` and would be lost; choose another --output",
            )
            .into());
        }
    }
    if !run.manifest.plan.is_whole() {
        writeln!(io::stderr(), "warning: the run is filtered or a shard, and the lists cover only its tests")?;
    }
    for (path, text) in lists {
        write_whole(&path, text)?;
        writeln!(io::stdout(), "{}", path.display())?;
    }
    Ok(Exit::Pass)
}
