//! `gauntlet import`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::select::SuiteFlags;
use super::{Error, Exit};
use crate::expectation::Kind;
use crate::expectation::deqp::import::Import;
use crate::report::text::{count, line};

/// Mesa's lists have thousands of lines about other suites.
const MAX_WARNINGS: usize = 20;

/// Write deqp-runner's lists of fails, flakes and skips down as a target's expectations
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("lists").required(true).multiple(true), after_help = "Example:
  gauntlet import --target vulkan-radv-navi21 --fails radv-navi21-fails.txt --skips radv-skips.txt --expectations mine")]
pub struct Args {
    /// The target that the lists are about. It need not be on this machine
    #[arg(long, value_parser = target)]
    target: String,
    /// A baseline, failures.csv or results.csv, with `name,Status` on each line
    #[arg(long, visible_alias = "baseline", value_name = "FILE", group = "lists")]
    fails: Vec<PathBuf>,
    /// Flaky tests, as one regular expression a line
    #[arg(long, value_name = "FILE", group = "lists")]
    flakes: Vec<PathBuf>,
    /// Tests never to run, as one regular expression a line
    #[arg(long, value_name = "FILE", group = "lists")]
    skips: Vec<PathBuf>,
    /// The folder in which TARGET.toml is made or added to
    #[arg(long, value_name = "DIR")]
    expectations: PathBuf,
    #[command(flatten)]
    suite: SuiteFlags,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    if args.expectations.as_os_str() == "builtin" {
        return Err(Error::usage("the shipped expectations cannot be edited; name a folder with --expectations"));
    }
    let suite = args.suite.load()?;
    // The lines about a broken scenario would be left out.
    if !suite.problems.is_empty() {
        return Err(suite.problems.into());
    }
    let mut import = Import::new(&suite, &args.target);
    let mut problems = Vec::new();
    for (kind, paths) in [(Kind::Known, &args.fails), (Kind::Flaky, &args.flakes), (Kind::Skip, &args.skips)] {
        problems.extend(paths.iter().filter_map(|path| import.read(kind, path).err()).flatten());
    }
    if !problems.is_empty() {
        return Err(problems.into());
    }
    for stray in import.strays.iter().take(MAX_WARNINGS) {
        writeln!(io::stderr(), "warning: {}", line(&stray.to_string()))?;
    }
    if import.entries.is_empty() && !import.strays.is_empty() {
        return Err(Error::usage("no line is about a test, so nothing was imported; check --target and --suite"));
    }
    let path = args.expectations.join(format!("{}.toml", args.target));
    let _lock = crate::expectation::edit::lock(&args.expectations)?;
    let changed = import.save(&path)?;
    let (present, strays) = (import.entries.len() - changed, count(import.strays.len(), "line"));
    writeln!(io::stdout(), "{}: {changed} written, {present} there already, {strays} left out", path.display())?;
    Ok(Exit::Pass)
}

fn target(name: &str) -> Result<String, &'static str> {
    let is_name = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-+:".contains(letter));
    if is_name { Ok(name.to_owned()) } else { Err("give a target's name, as `gauntlet targets` shows it") }
}
