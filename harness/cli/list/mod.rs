//! `gauntlet list`.

mod known;
mod scenarios;

use std::io::{self, BufWriter, Write};

use super::select::{ExpectationFlags, SuiteFlags, TargetFlags};
use super::{Error, Exit};
use crate::expectation::proof::pinned_targets;
use crate::plan::{Filter, Plan, Shard};

/// Print the name of each test that `run` would run, without downloading or compiling anything
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet list stack-array --target llvm-20
  gauntlet list --scenarios")]
pub struct Args {
    /// A substring or glob of test names
    #[arg(value_name = "FILTER")]
    filters: Vec<Filter>,
    /// Only shard K of N, counted from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Describe scenarios instead: title, bugs, and whether each is proven or a guard
    #[arg(long, conflicts_with = "shard")]
    scenarios: bool,
    /// Print a Markdown page of the failures that remain on the newest pinned compilers and drivers instead
    #[arg(long, conflicts_with_all = ["shard", "scenarios"])]
    known: bool,
    /// With --scenarios, print one JSON object a line
    #[arg(long, requires = "scenarios")]
    json: bool,
    #[command(flatten)]
    expectations: ExpectationFlags,
    #[command(flatten)]
    targets: TargetFlags,
    #[command(flatten)]
    suite: SuiteFlags,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let suite = args.suite.load()?;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut faults: Vec<_> = suite.problems.iter().map(ToString::to_string).collect();
    let written = if args.scenarios || args.known {
        let expectations = args.expectations.load()?;
        let pinned_targets = pinned_targets(&args.targets.own.load()?, &expectations);
        let wanted = |name: &str| Filter::any_selects(&args.filters, &name.into());
        let chosen: Vec<_> = suite.scenarios.iter().filter(|scenario| wanted(&scenario.name)).collect();
        let text = if args.known {
            known::page(&chosen, &pinned_targets)
        } else {
            scenarios::describe(&chosen, &pinned_targets, args.json)
        };
        out.write_all(text.as_bytes())
    } else {
        let mut selection = args.targets.select(&args.targets.own.load()?, &[])?;
        args.suite.apply_arch(&mut selection.targets)?;
        let plan = Plan::new(&suite, &selection.targets, &args.filters, args.shard);
        for filter in &plan.idle_filters {
            let _ = writeln!(io::stderr(), "warning: `{}` selects no test", filter.text);
        }
        faults.extend(selection.faults.iter().cloned());
        plan.tests.iter().try_for_each(|test| writeln!(out, "{}", test.name))
    };
    match written.and_then(|()| out.flush()) {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ if faults.is_empty() => Ok(Exit::Pass),
        _ => Err(Error { exit: Exit::Fail, message: faults.join("\n") }),
    }
}
