//! `gauntlet bisect --failed-in`.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::slice;

use crate::cli::subject::SubjectFlags;
use crate::cli::{Error, Exit};
use crate::journal::{Record, Run};
use crate::plan::Test;
use crate::report::text::{count, line};
use crate::triage::order::{Cause, TRIALS, cause};

pub fn run(flags: &SubjectFlags, folder: &Path, json: bool) -> Result<Exit, Error> {
    let run = Run::open(folder)?;
    let record = failure_in(&run, flags)?;
    let (suite, catalog) = (flags.suite.load()?, flags.targets.own.load()?);
    let mut targets = flags.resolve(&catalog, &[record.target.to_string()])?;
    flags.suite.apply_arch(&mut targets)?;
    let target = &targets[0];
    let cases = suite.scenarios.iter().flat_map(|scenario| scenario.cases.iter().map(move |case| (scenario, case)));
    let tests = cases.flat_map(|(scenario, case)| Test::all(scenario, case, target));
    let tests: HashMap<_, _> = tests.map(|test| (test.name.to_string(), test)).collect();
    let find = |name: &str| {
        tests.get(name).ok_or_else(|| Error::usage(format!("the suite lacks {name}; give the --suite of that run")))
    };
    // A reference that ran in the same worker is listed under the name of the test that asked it.
    let earlier = record.evidence.after.iter().filter(|name| name.ends_with(&format!("@{}", target.name)));
    let earlier = earlier.map(|name| find(name)).collect::<Result<Vec<_>, _>>()?;
    let (test, total) = (find(&record.test)?, earlier.len());

    let runner = flags.runner_for(&catalog, slice::from_ref(target), flags.work.timeout)?;
    let found = cause(&runner, earlier, test, (record.outcome, &record.signature)).map_err(Error::incomplete)?;
    let random = "It may fail at random; `gauntlet run --repeat N` gives its failure rate.";
    let (said, needed) = match found {
        Cause::Alone(failures) => {
            (format!("It needs no earlier test: it failed {failures} of {TRIALS} times alone."), Vec::new())
        }
        Cause::Unsteady => {
            (format!("The {} before it did not make it fail again. {random}", count(total, "test")), Vec::new())
        }
        Cause::After(needed) => (
            format!(
                "It passed {TRIALS} times alone, and failed {TRIALS} times after these, of the {total} that ran before it:"
            ),
            needed.iter().map(|test| &test.name).collect(),
        ),
    };
    let mut out = io::stdout().lock();
    if json {
        writeln!(out, "{}", serde_json::json!({ "test": test.name, "signature": record.signature, "after": needed }))?;
    } else {
        writeln!(out, "Failure: {}: {}\n{said}", record.outcome, line(&record.signature))?;
        needed.iter().try_for_each(|name| writeln!(out, "  {name}"))?;
    }
    Ok(if needed.is_empty() { Exit::Fail } else { Exit::Pass })
}

/// The one result that the flags name, which must have failed only after other tests.
fn failure_in<'a>(run: &'a Run, flags: &SubjectFlags) -> Result<&'a Record, Error> {
    let (name, folder, targets) = (&flags.name, run.folder.display(), &flags.targets.target);
    let is_named = |record: &&Record| {
        record.test.contains(&**name) && (targets.is_empty() || targets.iter().any(|target| record.target == *target))
    };
    let whole = run.records.iter().find(|record| record.test == *name);
    let mut named: Vec<_> = whole.map_or_else(|| run.records.iter().filter(is_named).collect(), |one| vec![one]);
    if named.is_empty() {
        return Err(Error::usage(format!("the run in {folder} has no test `{name}`")));
    }
    named.retain(|record| !record.evidence.after.is_empty());
    match named[..] {
        [one] => Ok(one),
        [] => Err(Error::usage(format!("in {folder}, `{name}` is no test that failed only after others"))),
        _ => {
            let names: String = named.iter().map(|record| format!("\n  {}", record.test)).collect();
            Err(Error::usage(format!("`{name}` fits several tests; name one of them:{names}")))
        }
    }
}
