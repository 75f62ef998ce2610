//! `gauntlet list`.

mod known;
mod scenarios;

use std::io::{self, BufWriter, Write};

use super::choose::TestFlags;
use super::select::{ExpectationFlags, SuiteFlags, TargetFlags};
use super::{Error, Exit};
use crate::expectation::proof::pinned_targets;
use crate::plan::{Filter, Plan};
use crate::report::text::line;
use crate::scenario::Scenario;

/// The flags that choose among the tests of a scenario.
const OF_TESTS: [&str; 4] = ["shard", "fraction", "test_list", "failed_in"];

/// Print the name of each test that `run` would run, without downloading or compiling anything
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet list stack-array --target llvm-20
  gauntlet list --scenarios")]
pub struct Args {
    /// Describe scenarios instead: title, bugs, and whether each is proven or a guard
    #[arg(long, conflicts_with_all = OF_TESTS)]
    scenarios: bool,
    /// Print a Markdown page of the failures that remain on the newest pinned compilers and drivers instead
    #[arg(long, conflicts_with_all = OF_TESTS, conflicts_with = "scenarios")]
    known: bool,
    /// With --scenarios, print one JSON object a line
    #[arg(long, requires = "scenarios")]
    json: bool,
    #[command(flatten)]
    tests: TestFlags,
    #[command(flatten)]
    expectations: ExpectationFlags,
    #[command(flatten)]
    targets: TargetFlags,
    #[command(flatten)]
    suite: SuiteFlags,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let (suite, (selector, targets)) = (args.suite.load()?, args.tests.load(&args.targets)?);
    let mut out = BufWriter::new(io::stdout().lock());
    let mut faults: Vec<_> = suite.problems.iter().map(ToString::to_string).collect();
    let written = if args.scenarios || args.known {
        let expectations = args.expectations.load()?;
        let pinned_targets = pinned_targets(&args.targets.own.load()?, &expectations);
        let is_wanted = |scenario: &&Scenario| {
            let name = scenario.name.as_str().into();
            Filter::any_selects(&selector.filters, &name)
                && !selector.excludes(&name)
                && (selector.tags.is_empty() || scenario.tags.iter().any(|tag| selector.tags.contains(tag)))
        };
        let chosen: Vec<_> = suite.scenarios.iter().filter(is_wanted).collect();
        if chosen.is_empty() {
            let _ = writeln!(io::stderr(), "warning: no scenario is selected");
        }
        let text = if args.known {
            known::page(&chosen, &pinned_targets)
        } else {
            scenarios::describe(&chosen, &pinned_targets, args.json)
        };
        out.write_all(text.as_bytes())
    } else {
        let mut selection = targets.select(&targets.own.load()?, &[])?;
        args.suite.apply_arch(&mut selection.targets)?;
        let plan = Plan::new(&suite, &selection.targets, &selector, &[]);
        for warning in plan.mistakes.iter().chain(&plan.warnings) {
            let _ = writeln!(io::stderr(), "warning: {}", line(warning));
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
