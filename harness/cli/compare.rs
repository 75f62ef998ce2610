//! `gauntlet compare`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::{Error, Exit};
use crate::journal::Run;
use crate::report::compare::{self, Format, Options, Threshold};

/// Say what changed between two runs, and whether the new build may replace the old one
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet compare release candidate
  gauntlet compare release candidate --format markdown >> summary.md
  gauntlet compare before after --threshold instructions=0.5 --threshold scratch-bytes=0
  gauntlet compare run run --pair llvm-20=llvm-21 --diff")]
pub struct Args {
    /// The folder of the run to compare against
    old: PathBuf,
    /// The folder of the run to judge
    new: PathBuf,
    /// Compare only these two targets; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    pair: Vec<(String, String)>,
    /// How to print the comparison
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// List every test, not only the first few of each group
    #[arg(long)]
    all: bool,
    /// Show how the compiled code differs
    #[arg(long)]
    diff: bool,
    /// The least change of a rate that counts, however small its spread
    #[arg(long, value_name = "PERCENT", default_value = "5", value_parser = percent)]
    noise: f64,
    /// Fail if the total of a code statistic, or of any one, is worse by more than this; may be repeated
    #[arg(long, value_name = "[STATISTIC=]PERCENT")]
    threshold: Vec<Threshold>,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let (old, new) = (Run::open(&args.old)?, Run::open(&args.new)?);
    let options = Options { pairs: args.pair, noise: args.noise / 100.0, diffs: args.diff, thresholds: args.threshold };
    let comparison = compare::compare(&old, &new, &options).map_err(Error::usage)?;
    let format = if args.json { Format::Json } else { args.format };
    let mut out = BufWriter::new(io::stdout().lock());
    let printed = compare::print(&comparison, format, args.all, &mut out).and_then(|()| out.flush());
    // An answer that nobody could read is no pass, and a regression stays one.
    Ok(comparison.exit.max(printed.map_or_else(|error| Error::from(error).report(), |()| Exit::Pass)))
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (old, new) = text.split_once('=').ok_or("give two targets, as in llvm-20=llvm-21")?;
    Ok((old.to_owned(), new.to_owned()))
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("give a number from 0 to 100")
}
