//! `gauntlet list`.

use std::io::{self, BufWriter, Write};

use super::select::{ExpectationFlags, SuiteFlags, TargetFlags};
use super::{Error, Exit};
use crate::expectation::proof::{Proof, witnesses};
use crate::plan::{Filter, Plan, Shard};
use crate::report::text::{count, line};
use crate::scenario::Suite;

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
    let written = if args.scenarios {
        describe(&args, &suite, &mut out)?
    } else {
        let selection = args.targets.select(&args.targets.own.load()?, &[])?;
        let plan = Plan::new(&suite, &selection.targets, &args.filters, args.shard);
        for filter in &plan.idle_filters {
            let _ = writeln!(io::stderr(), "warning: `{filter}` selects no test");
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

fn describe(args: &Args, suite: &Suite, out: &mut impl Write) -> Result<io::Result<()>, Error> {
    let expectations = args.expectations.load()?;
    let witnesses = witnesses(&args.targets.own.load()?, &expectations);
    let wanted = |name: &str| args.filters.is_empty() || args.filters.iter().any(|filter| filter.matches(name));
    let (mut text, mut scenarios, mut proven, mut cases) = (String::new(), 0, 0, 0);
    for scenario in suite.scenarios.iter().filter(|scenario| wanted(&scenario.name)) {
        let proof = Proof::of(scenario, &witnesses);
        (scenarios, proven, cases) = (scenarios + 1, proven + usize::from(proof.proven), cases + scenario.cases.len());
        let status = if proof.proven { "proven" } else { "guard" };
        if args.json {
            let object = serde_json::json!({
                "scenario": scenario.name, "title": scenario.title, "bugs": scenario.bugs, "tags": scenario.tags,
                "cases": scenario.cases.len(), "status": status, "fails": proof.fails, "passes": proof.passes,
            });
            text += &format!("{object}\n");
            continue;
        }
        text += &format!("{}  {status}, {}\n", scenario.name, count(scenario.cases.len(), "case"));
        let on = |what, targets: &[String]| (!targets.is_empty()).then(|| format!("{what} on {}", targets.join(", ")));
        let title = Some(scenario.title.clone()).filter(|title| !title.is_empty());
        for detail in
            title.iter().chain(&scenario.bugs).chain(&on("fails", &proof.fails)).chain(&on("passes", &proof.passes))
        {
            text += &format!("    {}\n", line(detail));
        }
    }
    if !args.json {
        text += &format!("\n{}, {proven} proven; {}\n", count(scenarios, "scenario"), count(cases, "case"));
    }
    Ok(out.write_all(text.as_bytes()))
}
