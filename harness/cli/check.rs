//! `gauntlet check`.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::select::{CatalogFlags, ExpectationFlags, SuiteFlags};
use super::setup::mistakes;
use super::{Error, Exit};
use crate::backend::Identity;
use crate::expectation::proof::pinned_targets;
use crate::expectation::{Candidate, Expectations, File};
use crate::input::Problem;
use crate::oracle::{checks_values, expects_only_to_complete};
use crate::plan::case_name;
use crate::report::text::{count, plain};
use crate::run::{default_jobs, in_parallel};
use crate::scenario::Suite;
use crate::targets::catalog::Catalog;

/// Validate scenario, expectation and config files, with no driver
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet check --suite my-suite
  gauntlet check --suite my-suite --expectations my-expectations")]
pub struct Args {
    #[command(flatten)]
    expectations: ExpectationFlags,
    #[command(flatten)]
    own: CatalogFlags,
    #[command(flatten)]
    suite: SuiteFlags,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let suite = args.suite.load()?;
    let (mut errors, mut warnings) = problems(&suite);
    let cases = suite.scenarios.iter().map(|scenario| scenario.cases.len()).sum();
    if cases == 0 && errors.is_empty() {
        errors.push("the suite holds no case".into());
    }
    let catalog = args.own.load().map_err(|error| errors.push(error.message)).ok();
    // The shipped expectations say nothing of another suite.
    if args.suite.suite.is_empty() || !args.expectations.expectations.is_empty() {
        match args.expectations.load() {
            Ok(expectations) => {
                errors.extend(mistakes(&expectations, catalog.as_ref(), &[]).iter().map(Problem::to_string));
                warnings.extend(expectation_warnings(&suite, &expectations, catalog.as_ref()));
            }
            Err(error) => errors.push(error.message),
        }
    }

    let errors: Vec<_> =
        errors.iter().flat_map(|error| plain(error).lines().map(str::to_owned).collect::<Vec<_>>()).collect();
    let mut err = io::stderr().lock();
    warnings.iter().try_for_each(|warning| writeln!(err, "warning: {}", plain(&warning.to_string())))?;
    errors.iter().try_for_each(|error| writeln!(err, "error: {error}"))?;
    let checked = format!("{} and {}", count(suite.scenarios.len(), "scenario"), count(cases, "case"));
    writeln!(
        io::stdout(),
        "Checked {checked}: {}, {}",
        count(errors.len(), "error"),
        count(warnings.len(), "warning")
    )?;
    Ok(if errors.is_empty() { Exit::Pass } else { Exit::Usage })
}

/// What is wrong in the files and in the jobs that they lower to, one problem for each line; and the cases that check nothing.
fn problems(suite: &Suite) -> (Vec<String>, BTreeSet<Problem>) {
    let (lowered, checkless): (Vec<_>, Vec<_>) = in_parallel(&suite.scenarios, default_jobs(), |scenario| {
        let (mut problems, mut checkless) = (Vec::new(), None);
        for case in &scenario.cases {
            match (case.lower)() {
                Err(problem) => problems.push(problem),
                Ok(job) if job.work.commands.is_empty() || checks_values(&job) => {}
                Ok(job) => {
                    let so = if expects_only_to_complete(&job) { "passes with any result" } else { "cannot pass" };
                    let message = format!("{} expects no value or pixel, so it {so}", case.name);
                    checkless.get_or_insert(Problem::in_file(&scenario.file, message));
                }
            }
        }
        (problems, checkless)
    })
    .into_iter()
    .unzip();
    let mut problems: BTreeSet<_> = suite.problems.iter().cloned().collect();
    let mut lines: BTreeSet<_> = problems.iter().map(|problem| (problem.file.clone(), problem.line)).collect();
    problems.extend(lowered.into_iter().flatten().filter(|problem| lines.insert((problem.file.clone(), problem.line))));
    (problems.iter().map(Problem::to_string).collect(), checkless.into_iter().flatten().collect())
}

/// Stale entries, and conflicts on the targets that are known without a driver.
fn expectation_warnings(suite: &Suite, expectations: &Expectations, catalog: Option<&Catalog>) -> BTreeSet<Problem> {
    let files = || expectations.layers.iter().flat_map(|layer| &layer.files);
    let pinned = catalog.map(|catalog| pinned_targets(catalog, expectations)).unwrap_or_default();
    let named = files()
        .filter_map(|file| Some(expectations.about(&file.path.file_stem()?.to_str()?.into(), &Identity::default())));
    let known: Vec<_> = pinned.into_iter().map(|pin| pin.listed).chain(named).collect();
    let mut warnings: BTreeSet<_> = files().flat_map(|file| file.stale(suite)).collect();
    warnings.extend(catalog.iter().flat_map(|catalog| files().filter_map(|file| misnamed(file, catalog))));
    for scenario in &suite.scenarios {
        for case in scenario.cases.iter().map(|case| case_name(scenario, case)) {
            warnings.extend(known.iter().filter_map(|listed| listed.expected(&case).conflict()));
        }
    }
    warnings
}

/// A file whose name is a target's but for its punctuation, such as `llvm20.toml`, would never apply.
fn misnamed(file: &File, catalog: &Catalog) -> Option<Problem> {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let stem = file.path.file_stem()?.to_str()?;
    let mut names = catalog.entries.iter().map(|entry| &entry.target.name);
    let meant = names.find(|name| letters(name) == letters(stem) && !name.eq_ignore_ascii_case(stem))?;
    let by_name = file.about.fits(&Candidate { name: stem.to_owned(), ..Candidate::default() });
    by_name.then(|| Problem::in_file(&file.path, format!("is about a target `{stem}`; did you mean `{meant}`?")))
}
