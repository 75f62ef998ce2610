//! Scenarios as the tests of `cargo test` and `cargo nextest run`.

use std::collections::HashMap;
use std::panic;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::{ArgAction, CommandFactory, FromArgMatches, Parser};
use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::select::{ExpectationFlags, RequireFlags, SuiteFlags, TargetFlags, WorkFlags, named_folder};
use super::setup::{Selected, Setup};
use super::{Error, Exit, downloads};
use crate::expectation::Verdict;
use crate::job::Outcome;
use crate::job::Role;
use crate::journal::{Finished, Gate, Manifest, Record, SettingsRecord};
use crate::oracle::snapshot;
use crate::plan::{Selector, TestName};
use crate::report::describe;
use crate::report::terminal::{SOFTWARE_FALLBACK, failure};
use crate::report::text::{excerpt, line, plain};
use crate::run::{PassedCanaries, Runner, Settings, default_jobs};
use crate::targets::{Target, user_variables};

const REQUIREMENTS: &str = "gate/requirements";
const CANARY: &str = "canary@";
/// How many of the tests that are gone are named.
const GONE_SHOWN: usize = 20;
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
/// `GAUNTLET_TARGETS`, `GAUNTLET_REQUIRE`, `GAUNTLET_CONFIG`, `GAUNTLET_DEVICE`, `GAUNTLET_TIMEOUT`,
/// `GAUNTLET_MESA`, `GAUNTLET_REFERENCE` and `GAUNTLET_OFFLINE` do what the flags of `gauntlet run` do.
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

impl Environment {
    fn read() -> Result<Self, Error> {
        let mut read = Self::try_parse_from(["cargo test"]).map_err(Error::usage)?;
        // Before there is a build to be the default, so that `GAUNTLET_TARGETS` can choose among its targets.
        read.targets.target = read.targets.names();
        if let Some(build) = std::env::var("GAUNTLET_MESA").ok().filter(|build| !build.is_empty()) {
            let build = named_folder(&build).map_err(|why| Error::usage(format!("GAUNTLET_MESA: {why}")))?;
            read.targets.own.mesa.push(build);
        }
        Ok(read)
    }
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
        let (arguments, filters) = command_line();
        self.try_run(&arguments, &filters).unwrap_or_else(|error| error.report().code().into())
    }

    fn try_run(self, arguments: &Arguments, filters: &[String]) -> Result<ExitCode, Error> {
        let Environment { mut targets, require, work } = Environment::read()?;
        // nextest starts a process for each test, which must load only that scenario and target.
        let exact = arguments.filter.as_deref().filter(|name| arguments.exact && *name != REQUIREMENTS);
        match exact.map(|name| TestName::from(name).target()) {
            Some(target) if target.is_empty() => return Ok(libtest_mimic::run(arguments, Vec::new()).exit_code()),
            Some(target) => targets.target = vec![target.to_string()],
            None => {}
        }
        let is_wanted = |scenario: &str| {
            exact.is_none_or(|name| name.strip_prefix(scenario).is_some_and(|rest| rest.starts_with('/')))
        };
        // libtest-mimic wants tests that borrow nothing, and all of this lives until the process ends.
        let setup = leak(Setup::new((&self.suite, &is_wanted), &targets, self.expectations.load()?, &require.require)?);
        let selected = leak(setup.select(&Selector::default()));
        let jobs = if exact.is_some() { 1 } else { arguments.test_threads.unwrap_or_else(default_jobs) };
        let is_ordinary = exact.is_some_and(|name| !name.starts_with(CANARY));
        let canaries = std::env::var("NEXTEST_RUN_ID").ok().filter(|_| is_ordinary);
        let canaries = canaries.map(|run| PassedCanaries { folder: setup.catalog.cache.root.join("canaries"), run });
        let settings = Settings { timeout: work.timeout, jobs, ..Settings::default() };
        let repeat_arguments =
            [targets.spelled(), self.expectations.spelled(), work.spelled(), self.suite.spelled()].concat();
        let install = downloads::on_demand(&setup.catalog.cache, work.offline);
        let is_selected = |name: &str| {
            let matches = |filter: &String| if arguments.exact { name == filter } else { name.contains(filter) };
            (filters.is_empty() || filters.iter().any(matches)) && !arguments.skip.iter().any(matches)
        };
        let tests = &selected.plan.tests;
        let is_run = |&index: &usize| !arguments.ignored && is_selected(&tests[index].name);
        let is_sibling = |&a: &usize, &b: &usize| {
            std::ptr::eq(tests[a].scenario, tests[b].scenario) && tests[a].target.name == tests[b].target.name
        };
        let batches = Vec::from_iter((0..tests.len()).filter(is_run)).chunk_by(is_sibling).map(Vec::from).collect();
        let session = leak(Session {
            setup,
            selected,
            runner: Runner::new(&setup.selection.targets, &setup.expectations, settings, install)
                .with_references(&setup.references)
                .with_canaries(canaries),
            results: tests.iter().map(|_| OnceLock::new()).collect(),
            batches,
            batches_begun: AtomicUsize::new(0),
            repeat: Manifest {
                repeat_arguments,
                settings: SettingsRecord { variables: user_variables(), ..SettingsRecord::default() },
                ..Manifest::default()
            },
            snapshots: self.expectations.expectations.last().filter(|folder| folder.is_dir()).cloned(),
        });

        let mut trials = vec![Trial::test(REQUIREMENTS, || session.requirements())];
        for target in &setup.selection.targets {
            trials.push(Trial::test(format!("{CANARY}{}", target.name), || failed_for(&session.runner.canary(target))));
        }
        let about = |target: &Target| {
            setup.expectations.about(&target.name, &setup.selection.identity(target).unwrap_or_default())
        };
        let listed: HashMap<_, _> =
            setup.selection.targets.iter().map(|target| (&target.name, about(target))).collect();
        for (index, test) in selected.plan.tests.iter().enumerate() {
            let is_harmless_skip = || {
                let expected = listed[&test.target.name].expected(test.name.case());
                expected.skip.is_some() || test.skip(None).is_some() && expected.ran.is_none()
            };
            let trial = Trial::ignorable_test(&*test.name, move || session.test(index));
            // A skip that runs can give its reason, but a listing can only mark it. nextest never runs what is marked.
            trials.push(trial.with_ignored_flag((arguments.list || arguments.ignored) && is_harmless_skip()));
        }
        let warn_of_fallback = || {
            if setup.selection.software_fallback && !arguments.list && !arguments.exact {
                eprintln!("{SOFTWARE_FALLBACK}");
            }
        };
        warn_of_fallback();
        trials.retain(|trial| filters.len() < 2 || is_selected(trial.name()));
        let conclusion = libtest_mimic::run(arguments, trials);

        // Cargo gives a filter to every test program of a package, so it need not select a test of this one.
        let is_gated = !(arguments.list || arguments.ignored || arguments.bench)
            && (filters.is_empty() || selected.plan.tests.iter().any(|test| is_selected(&test.name)));
        let mut gate = if is_gated { session.gate(&is_selected, arguments.exact) } else { Gate::default() };
        session.runner.close().into_iter().for_each(|fault| gate.add(Exit::Fail, fault));
        if gate.exit != Exit::Pass || is_gated && !arguments.exact {
            eprintln!("{}", describe(&gate));
        }
        warn_of_fallback();
        Ok(if conclusion.has_failed() { conclusion.exit_code() } else { gate.exit.code().into() })
    }
}

/// The arguments, and all the filters. libtest takes several, and libtest-mimic only one, so it gets none of several.
fn command_line() -> (Arguments, Vec<String>) {
    let command = Arguments::command().mut_arg("filter", |filter| filter.num_args(1..).action(ArgAction::Append));
    let matches = command.get_matches();
    let filters: Vec<String> = matches.get_many("filter").into_iter().flatten().cloned().collect();
    let mut arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    arguments.filter.take_if(|_| filters.len() > 1);
    (arguments, filters)
}

fn failed_for(reasons: &[String]) -> Result<(), Failed> {
    if reasons.is_empty() { Ok(()) } else { Err(plain(&reasons.join("\n")).into()) }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

struct Session {
    setup: &'static Setup,
    selected: &'static Selected<'static>,
    runner: Runner<'static>,
    /// The result of each test of the plan that has run, and its log if it is unexpected.
    results: Vec<OnceLock<(Record, String)>>,
    /// The tests that libtest will ask for, by target and scenario.
    batches: Vec<Vec<usize>>,
    batches_begun: AtomicUsize,
    /// Holds what the command that repeats a test needs.
    repeat: Manifest,
    /// The folder of expectations in which a changed snapshot awaits review.
    snapshots: Option<PathBuf>,
}

impl Session {
    /// Runs a test of the plan, unless it has run.
    fn result(&self, index: usize) -> &(Record, String) {
        self.results[index].get_or_init(|| {
            let finished = self.runner.test(&self.selected.plan.tests[index]);
            if let Some(folder) = self.snapshots.as_deref().filter(|_| finished.record.outcome == Outcome::Changed) {
                offer_snapshot(folder, &finished);
            }
            let log = finished.text(Role::Log).filter(|_| finished.record.is_unexpected());
            (finished.record, log.map(|log| plain(&excerpt(&log, LOG_SHOWN))).unwrap_or_default())
        })
    }

    /// libtest deals out one test at a time, and every thread's worker would compile a program that several cases share.
    /// So a thread runs whole scenarios, in libtest's order, until its own test has a result.
    fn test(&self, index: usize) -> Result<Completion, Failed> {
        while self.results[index].get().is_none()
            && let Some(batch) = self.batches.get(self.batches_begun.fetch_add(1, Ordering::Relaxed))
        {
            batch.iter().for_each(|&sibling| _ = self.result(sibling));
        }
        match self.result(index) {
            (record, log) if record.is_unexpected() => {
                let repeat = self.repeat.repeat_command(record);
                Err(format!("{}\n{}  repeat: {repeat}\n{log}", record.verdict, failure(record)).into())
            }
            (record, _) if record.verdict == Verdict::Skipped => Ok(Completion::ignored_with(line(&record.signature))),
            _ => Ok(Completion::Completed),
        }
    }

    /// The manifest and the results so far, of the tests whose names are selected.
    fn run(&self, is_selected: &dyn Fn(&str) -> bool) -> (Manifest, Vec<Record>) {
        let finished = self.results.iter().filter_map(|result| Some(&result.get()?.0));
        let records: Vec<_> =
            finished.chain(&self.selected.gone).filter(|record| is_selected(&record.test)).cloned().collect();
        let mut targets = self.setup.needed(self.selected);
        targets.retain(|target| {
            records.iter().any(|record| record.target == target.name.as_str())
                || !self.setup.require.is_empty() && !target.parts.is_offline()
        });
        let mut manifest = self.setup.manifest(self.selected, &self.runner, &targets, default_jobs());
        manifest.plan.tests = records.iter().map(|record| record.test.clone()).collect();
        manifest.plan.total = records.len();
        (manifest, records)
    }

    /// nextest has a process for each test, which is then a part of a run, as a shard is. `gate/requirements` stands for the whole.
    fn gate(&self, is_selected: &dyn Fn(&str) -> bool, is_part: bool) -> Gate {
        let (mut manifest, records) = self.run(is_selected);
        if is_part {
            manifest.plan.shard = Some([1, 1]);
            manifest.plan.tests.clear();
            // The test may be on an offline compiler, while other processes have the devices.
            manifest.require.retain(|_| manifest.targets.iter().any(|target| target.is_device));
        }
        Gate::of(&manifest, &records)
    }

    /// What no single test can show. No process under nextest sees every result, so this runs tests on each
    /// target until one gets as far as the gate asks.
    fn requirements(&self) -> Result<(), Failed> {
        let tests = &self.selected.plan.tests;
        let indices: Vec<_> = (0..tests.len()).collect();
        for of_target in indices.chunk_by(|&a, &b| tests[a].target.name == tests[b].target.name) {
            let must_execute =
                !self.setup.require.is_empty() && self.runner.start(tests[of_target[0]].target).0.executes;
            let suffices = |record: &Record| {
                record.verdict == Verdict::Missing || record.ran() && (record.executed() || !must_execute)
            };
            let _ = of_target.iter().any(|&index| suffices(&self.result(index).0));
        }
        let (manifest, records) = self.run(&|_| true);
        let mut reasons = [self.setup.idle_targets(), Gate::of_setup(&manifest, &records).reasons].concat();
        let unstarted =
            self.setup.needed(self.selected).into_iter().filter_map(|target| self.runner.why_unstarted(target));
        reasons.extend(unstarted.filter(|why| !manifest.faults.contains(why)));
        let gone = &self.selected.gone;
        reasons.extend(
            gone.iter().take(GONE_SHOWN).map(|record| format!("{}\n{}", record.test, failure(record).trim_end())),
        );
        reasons.extend(
            (gone.len() > GONE_SHOWN)
                .then(|| format!("{} more tests of the baseline are gone", gone.len() - GONE_SHOWN)),
        );
        failed_for(&reasons)
    }
}

/// Lets insta show the difference and write the file that `cargo insta review` looks for. The test
/// has failed whatever insta makes of it.
fn offer_snapshot(folder: &Path, finished: &Finished) {
    let Ok(path) = std::path::absolute(folder.join(snapshot::path(&finished.record.test))) else { return };
    let (Some(parent), Some(name), Some(code)) = (path.parent(), path.file_stem(), finished.text(Role::Code)) else {
        return;
    };
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(parent);
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let assert = || settings.bind(|| insta::assert_snapshot!(&*name.to_string_lossy(), code));
    let _ = panic::catch_unwind(panic::AssertUnwindSafe(assert));
}
