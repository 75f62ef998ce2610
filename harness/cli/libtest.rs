//! Scenarios as the tests of `cargo test` and `cargo nextest run`.

use std::panic;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Parser;
use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::select::{ExpectationFlags, RequireFlags, SuiteFlags, TargetFlags, WorkFlags};
use super::{Error, Exit, fetch};
use crate::discover::Selection;
use crate::expectation::{Expectations, Verdict};
use crate::job::Outcome;
use crate::journal::{Finished, Manifest, Requirement, unmet};
use crate::oracle::snapshot;
use crate::plan::{Plan, Test, case_of, is_offline};
use crate::report::terminal::{STAND_IN, failure};
use crate::report::text::{excerpt, line, plain};
use crate::run::{Bench, Settings, default_jobs};
use crate::targets::Target;

const REQUIREMENTS: &str = "gate/requirements";
/// How much of a failure's log is shown, in bytes.
const LOG_SHOWN: usize = 8 << 10;

/// A folder of scenarios under `cargo test`: one test for each case and target.
///
/// Declare a test with `harness = false`, and make this all that its `main` does. Paths are relative
/// to the package, where Cargo starts tests.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     gpu_gauntlet::Tests::new("suite").expectations("expectations").run()
/// }
/// ```
///
/// `GAUNTLET_TARGETS`, `GAUNTLET_REQUIRE`, `GAUNTLET_CONFIG`, `GAUNTLET_DEVICE`, `GAUNTLET_TIMEOUT` and
/// `GAUNTLET_OFFLINE` do what the flags of `gauntlet run` do.
#[derive(Debug)]
#[must_use = "nothing happens until `run` is called"]
pub struct Tests {
    suite: SuiteFlags,
    expectations: ExpectationFlags,
}

/// The flags that have environment variables.
#[derive(Parser)]
struct Environment {
    #[command(flatten)]
    targets: TargetFlags,
    #[command(flatten)]
    require: RequireFlags,
    #[command(flatten)]
    work: WorkFlags,
}

impl Tests {
    /// The scenarios in a folder or file. `"builtin"` names the suite that this crate ships.
    pub fn new(suite: impl Into<PathBuf>) -> Self {
        Self {
            suite: SuiteFlags { suite: vec![suite.into()], ..SuiteFlags::default() },
            expectations: ExpectationFlags::default(),
        }
    }

    /// Adds a folder of expectations, over those added before. With none, the shipped set applies,
    /// which `"builtin"` names.
    pub fn expectations(mut self, folder: impl Into<PathBuf>) -> Self {
        self.expectations.expectations.push(folder.into());
        self
    }

    /// Lists or runs the tests, as the command line says.
    ///
    /// Drivers run in copies of this executable, so `main` is entered again for each of them, and in
    /// those this does not return.
    #[must_use = "`main` must return it, or failures are green"]
    pub fn run(self) -> ExitCode {
        crate::worker::serve_if_worker();
        self.try_run(&Arguments::from_args()).unwrap_or_else(|error| error.report().code().into())
    }

    fn try_run(self, arguments: &Arguments) -> Result<ExitCode, Error> {
        let Environment { mut targets, require, work } =
            Environment::try_parse_from(["cargo test"]).map_err(Error::usage)?;
        // nextest starts a process for each test, which must load only that scenario and target.
        let exact = arguments.filter.as_deref().filter(|name| arguments.exact && *name != REQUIREMENTS);
        match exact.map(|name| name.rsplit_once('@')) {
            Some(Some((_, target))) => targets.target = vec![target.to_owned()],
            Some(None) => return Ok(libtest_mimic::run(arguments, Vec::new()).exit_code()),
            None => {}
        }
        let is_wanted = |scenario: &str| {
            exact.is_none_or(|name| name.strip_prefix(scenario).is_some_and(|rest| rest.starts_with('/')))
        };
        // libtest-mimic wants tests that borrow nothing, and all of this lives until the process ends.
        let suite = leak(self.suite.load_only(&is_wanted)?);
        let expectations = leak(self.expectations.load()?);
        let catalog = targets.own.load()?;
        let selection = leak(targets.select(&catalog, &require.require)?);
        let plan = leak(Plan::new(suite, &selection.targets, &[], None));
        let settings = Settings {
            timeout: work.timeout,
            jobs: arguments.test_threads.unwrap_or_else(default_jobs),
            ..Settings::default()
        };
        let known = Known::of(expectations, selection);
        let install = move |target: &Target| {
            fetch::install(&catalog.cache, &target.pins, work.offline).map_err(|error| error.to_string())
        };
        let session = leak(Session {
            bench: Bench::new(&selection.targets, expectations, settings, install),
            repeat: Manifest {
                repeat_arguments: [targets.spelled(), self.expectations.spelled(), self.suite.spelled()].concat(),
                ..Manifest::default()
            },
            snapshots: self.expectations.expectations.last().filter(|folder| folder.is_dir()).cloned(),
            ran: AtomicBool::new(false),
        });

        let mut trials =
            vec![Trial::test(REQUIREMENTS, move || session.requirements(selection, plan, &require.require))];
        for target in &selection.targets {
            trials.push(Trial::test(format!("canary@{}", target.name), || Ok(session.bench.canary(target)?)));
        }
        for test in &plan.tests {
            let trial = Trial::ignorable_test(&test.name, || session.test(test));
            // A skip that runs can give its reason, but a listing can only mark it. nextest never runs what is marked.
            trials.push(trial.with_ignored_flag((arguments.list || arguments.ignored) && known.skips(test)));
        }
        let stand_in = || {
            if selection.stand_in && !arguments.list && !arguments.exact {
                eprintln!("{STAND_IN}");
            }
        };
        stand_in();
        let conclusion = libtest_mimic::run(arguments, trials);
        stand_in();

        let mut faults = session.bench.close();
        let is_whole = arguments.filter.is_none()
            && arguments.skip.is_empty()
            && !(arguments.list || arguments.ignored || arguments.bench);
        if is_whole && !session.ran.load(Ordering::Relaxed) {
            faults.push("nothing ran: no test got as far as a compiler or driver".into());
        }
        if faults.is_empty() {
            Ok(conclusion.exit_code())
        } else {
            Err(Error { exit: Exit::Fail, message: faults.join("\n") })
        }
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// What is known of each target without starting it.
struct Known<'a>(Vec<(&'a str, crate::expectation::Knowledge<'a>)>);

impl<'a> Known<'a> {
    fn of(expectations: &'a Expectations, selection: &'a Selection) -> Self {
        let about = |target: &'a Target| {
            let identity = selection.identity(target).unwrap_or_default();
            (target.name.as_str(), expectations.about(&target.name, &identity))
        };
        Self(selection.targets.iter().map(about).collect())
    }

    fn skips(&self, test: &Test) -> bool {
        let mut about = self.0.iter().filter(|(target, _)| *target == test.target.name);
        test.skip(None).is_some() || about.any(|(_, knowledge)| knowledge.expected(case_of(&test.name)).skip.is_some())
    }
}

struct Session {
    bench: Bench<'static>,
    /// Holds what the command that repeats a test needs.
    repeat: Manifest,
    /// The folder of expectations in which a changed snapshot awaits review.
    snapshots: Option<PathBuf>,
    ran: AtomicBool,
}

impl Session {
    fn requirements(&self, selection: &Selection, plan: &Plan, require: &[Requirement]) -> Result<(), Failed> {
        let devices = selection.targets.iter().filter(|target| !require.is_empty() && !is_offline(target));
        let devices: Vec<_> = devices.map(|target| self.bench.start(target).0).collect();
        let mut faults = [selection.faults.clone(), unmet(require, &devices)].concat();
        faults.extend(
            devices
                .iter()
                .filter(|device| device.identity.is_none())
                .map(|device| format!("{} did not start", device.name)),
        );
        if plan.tests.iter().all(|test| test.skip(None).is_some()) {
            faults.push("there is no test to run on the selected targets".into());
        }
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
    }

    fn test(&self, test: &Test) -> Result<Completion, Failed> {
        let finished = self.bench.test(test);
        let record = &finished.record;
        self.ran.fetch_or(record.ran(), Ordering::Relaxed);
        match record.verdict {
            Verdict::Skipped => return Ok(Completion::ignored_with(line(&record.signature))),
            Verdict::Ok | Verdict::Known | Verdict::Flaky if !record.is_regression() => {
                return Ok(Completion::Completed);
            }
            _ => {}
        }
        if let Some(folder) = self.snapshots.as_deref().filter(|_| record.outcome == Outcome::Changed) {
            offer_snapshot(folder, &finished);
        }
        let log = finished.text("log").map(|log| plain(&excerpt(&log, LOG_SHOWN))).unwrap_or_default();
        Err(format!("{}\n{}  repeat: {}\n{log}", record.verdict, failure(record), self.repeat.repeat_command(record))
            .into())
    }
}

/// Lets insta show the difference and write the file that `cargo insta review` looks for. The test
/// has failed whatever insta makes of it.
fn offer_snapshot(folder: &Path, finished: &Finished) {
    let Ok(path) = std::path::absolute(folder.join(snapshot::path(&finished.record.test))) else { return };
    let (Some(parent), Some(name), Some(code)) = (path.parent(), path.file_stem(), finished.text("code")) else {
        return;
    };
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(parent);
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let assert = || settings.bind(|| insta::assert_snapshot!(&*name.to_string_lossy(), code));
    let _ = panic::catch_unwind(panic::AssertUnwindSafe(assert));
}
