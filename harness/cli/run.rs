//! `gauntlet run`.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::choose::TestFlags;
use super::downloads::Downloads;
use super::select::{ExpectationFlags, RequireFlags, SuiteFlags, TargetFlags, WorkFlags, spelled};
use super::setup::Setup;
use super::{Error, Exit};
use crate::expectation::{Expectations, Verdict};
use crate::input::Problem;
use crate::job::Outcome;
use crate::journal::{Finished, Folder, Journal, Manifest, Record, Run, holds_run};
use crate::oracle::signature::{is_about_code, is_about_compiling, is_about_values, without_counts};
use crate::plan::Test;
use crate::report::{self, terminal::Terminal};
use crate::run::resume::{self, Earlier};
use crate::run::{Event, Runner, Settings, default_jobs, unstarted};
use crate::targets::Target;
use crate::worker::{catch_signals, interrupted};

/// Where runs go without `--output`.
const RUNS: &str = "gauntlet-runs";

/// Run tests, judge them against the expectations, and write the results and reports
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet run                                    every device, and the default toolchain
  gauntlet run stack-array --target llvm-20       one scenario on one old compiler
  gauntlet run --failed-in run --repeat 20        how often the failures of a run come back
  gauntlet run --toolchain mine=build             your own LLVM, in build/bin
  gauntlet run --require hardware --output run    a release gate
  gauntlet run --suite kernel.ll --arch gfx942 --target llvm-20 -- -global-isel")]
pub struct Args {
    /// The folder for the results [default: a new one in gauntlet-runs/]
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Go on with the run in the output folder, if there is one
    #[arg(long)]
    resume: bool,
    /// Replace the run in the output folder
    #[arg(long, conflicts_with = "resume", requires = "output")]
    overwrite: bool,
    /// How many tests run at a time [default: one for each core, but one on each card]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Give each test a new process
    #[arg(long)]
    isolate: bool,
    /// Also measure the rates of throughput tests
    #[arg(long)]
    measure: bool,
    /// Also show that each executed test can fail; one that cannot is an error
    #[arg(long)]
    mutate: bool,
    /// Exit as `git bisect run` wants: 0 if every test passes, 1 if one fails (with SIGNATURE in its signature), else 125
    #[arg(long, value_name = "SIGNATURE", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    pub git_bisect: Option<String>,
    #[command(flatten)]
    expectations: ExpectationFlags,
    #[command(flatten)]
    work: WorkFlags,
    #[command(flatten)]
    tests: TestFlags,
    #[command(flatten)]
    targets: TargetFlags,
    #[command(flatten)]
    require: RequireFlags,
    #[command(flatten)]
    suite: SuiteFlags,
}

impl Args {
    /// What a command that repeats one test needs, besides the test and its target.
    fn spelled(&self) -> Vec<String> {
        let switches = [(self.measure, "--measure"), (self.mutate, "--mutate")];
        let switches = switches.into_iter().filter(|(on, _)| *on).map(|(_, flag)| flag.to_owned());
        let switches = switches.chain(spelled("--repeat", self.tests.repeat)).collect();
        [self.targets.spelled(), self.expectations.spelled(), self.work.spelled(), switches, self.suite.spelled()]
            .concat()
    }

    fn record_in(&self, manifest: &mut Manifest) {
        manifest.label = self.tests.label.clone().unwrap_or_default();
        manifest.repeat_arguments = self.spelled();
        manifest.settings.timeout = self.work.timeout.map(|timeout| timeout.as_secs_f64());
        (manifest.settings.measure, manifest.settings.mutate) = (self.measure, self.mutate);
        manifest.settings.repeat = self.tests.repeat.map(Into::into);
    }
}

pub fn run(args: Args) -> Result<Exit, Error> {
    perform(&args).map(|(_, exit)| exit)
}

pub fn for_git_bisect(args: Args) -> ExitCode {
    const UNTESTABLE: u8 = 125;
    let sought = args.git_bisect.as_deref().unwrap_or_default();
    let Ok((run, exit)) = perform(&args).map_err(Error::report) else { return UNTESTABLE.into() };
    let shows_it = |record: &Record| {
        let signature = &record.signature;
        record.ran()
            && record.outcome.is_failure()
            && (signature.contains(sought) || without_counts(signature).contains(sought))
    };
    // The failure may lie in a test that was skipped, in values that nobody looked at, or in code that met no validator.
    let rules_it_out = |record: &Record| {
        let left_out = if is_about_values(sought) {
            record.values_left_out()
        } else {
            record.facts().load_left_out && !is_about_code(sought) && !is_about_compiling(sought)
        };
        record.outcome == Outcome::Pass && !left_out
    };
    ExitCode::from(match () {
        // Git stops at a status above 127.
        () if interrupted() => 130,
        () if run.records.iter().any(shows_it) => 1,
        () if exit == Exit::Pass && !run.records.is_empty() && run.records.iter().all(rules_it_out) => 0,
        () => UNTESTABLE,
    })
}

fn perform(args: &Args) -> Result<(Run, Exit), Error> {
    // A bug that the expectations know of is still the one that git is looking for.
    let expectations = if args.git_bisect.is_some() { Expectations::default() } else { args.expectations.load()? };
    let (selector, targets) = args.tests.load(&args.targets)?;
    let setup = Setup::new((&args.suite, &|_| true), &targets, expectations, &args.require.require)?;
    let selected = setup.select(&selector);
    let idle = [setup.idle_targets(), selected.plan.mistakes.clone()].concat();
    // The tests that a filter names may be in a file that cannot be loaded, which the run will report.
    if !idle.is_empty() && setup.suite.problems.is_empty() {
        let message = format!("{}, so nothing ran; `gauntlet list` shows the tests", idle.join(", and "));
        return Err(Error { exit: Exit::Fail, message });
    }
    let (folder, earlier) = claim_folder(args)?;
    let mut terminal = Terminal::new(setup.selection.software_fallback);

    let targets = setup.needed(&selected);
    let cache = &setup.catalog.cache;
    let mut smallest_first = targets.clone();
    smallest_first.sort_by_cached_key(|target| cache.download_size(&target.parts.pins()));
    let downloads = Downloads::start(cache, setup.references.iter().chain(smallest_first), args.work.offline);
    let jobs = args.jobs.map_or_else(default_jobs, Into::into);
    let settings = Settings {
        timeout: args.work.timeout,
        isolate: args.isolate,
        share_cards: args.jobs.is_some() && jobs > 1,
        measure: args.measure,
        mutate: args.mutate,
        repeat: args.tests.repeat,
        jobs,
    };
    let runner =
        Runner::new(targets.iter().copied(), &setup.expectations, settings, |target| downloads.wait_for(target));
    let runner = runner.with_references(&setup.references);
    let describe = |arrived: &[&Target]| {
        let mut manifest = setup.manifest(&selected, &runner, arrived, jobs);
        let awaited: Vec<_> = targets.iter().copied().filter(|target| !arrived.contains(target)).collect();
        manifest.warnings = [idle.clone(), setup.warnings(&selected, &runner, &awaited)].concat();
        manifest.targets.extend(awaited.into_iter().map(unstarted));
        args.record_in(&mut manifest);
        manifest
    };
    // A run goes on only with the builds that it began with, so every target must first say what it is.
    let mut arrived = downloads.arrived(&targets, if args.resume { targets.len() } else { 1 });
    let mut manifest = describe(&arrived);
    earlier.carry_into(&mut manifest)?;

    catch_signals()?;
    if args.overwrite {
        folder.clear()?;
    }
    let known = [resume::judged_again(earlier.records, &selected.plan, &runner), selected.gone.clone()].concat();
    let journal = Journal::begin(folder, manifest, known)?;
    terminal.begin(&journal.manifest, selected.gone.len(), journal.records().len() - selected.gone.len());
    let max_failures = args.tests.max_failures.map_or(usize::MAX, Into::into);
    let mut session = Session { runner: &runner, settings, max_failures, journal, terminal };
    let left = |session: &Session| resume::Left::of(&selected.plan, session.journal.records(), &earlier.started);
    let mut run_all = || {
        while arrived.len() < targets.len() {
            // A measurement waits for an idle machine.
            let mut ready = left(&session);
            ready.others.retain(|test| arrived.contains(&test.target) && !(args.measure && test.case.throughput));
            // Once all are there, the other targets should not wait for these.
            session.run(ready, &|| downloads.is_over())?;
            if session.is_stopped() {
                break;
            }
            arrived = downloads.arrived(&targets, arrived.len() + 1);
            session.journal.update_manifest(describe(&arrived))?;
        }
        session.run(left(&session), &|| false)
    };
    let mut stored = run_all();
    let Session { mut journal, terminal, .. } = session;
    for fault in runner.close() {
        stored = stored.and(journal.add_fault(fault));
    }

    let (run, _folder, closed) = journal.finish();
    let stored = stored.and(closed).and_then(|()| report::write_all(std::slice::from_ref(&run), &run.folder));
    let mut gate = run.gate();
    if let Err(problem) = stored {
        gate.add(Exit::Incomplete, problem.to_string());
    }
    if interrupted() {
        gate.add(Exit::Incomplete, "it was interrupted; the same command with --resume goes on".into());
    }
    if terminal.regressions >= max_failures && run.records.iter().any(|record| record.verdict == Verdict::Missing) {
        gate.add(Exit::Incomplete, "--max-failures stopped it; the same command with --resume goes on".into());
    }
    // An answer that nobody could read is no pass.
    let unread = if terminal.end(&run, &gate) { Exit::Pass } else { Exit::Incomplete };
    Ok((run, gate.exit.max(unread)))
}

fn claim_folder(args: &Args) -> Result<(Folder, Earlier), Error> {
    let last = || Folder::last_in(Path::new(RUNS)).filter(|_| args.resume);
    let Some(path) = args.output.clone().or_else(last) else {
        return Ok((Folder::next_in(Path::new(RUNS))?, Earlier::default()));
    };
    let folder = Folder::claim(&path)?;
    if let Some(name) = folder.in_the_way() {
        Err(Problem::in_file(&path, format!("holds `{name}`, which is no run's; choose another folder")).into())
    } else if args.overwrite || !holds_run(&path) {
        Ok((folder, Earlier::default()))
    } else if args.resume {
        let earlier = Earlier::read(&folder)?;
        Ok((folder, earlier))
    } else {
        Err(Problem::in_file(&path, "holds an earlier run; choose another folder, or add --resume or --overwrite")
            .into())
    }
}

/// A run that has begun.
struct Session<'a, 'r> {
    runner: &'a Runner<'r>,
    settings: Settings,
    max_failures: usize,
    journal: Journal,
    terminal: Terminal,
}

impl Session<'_, '_> {
    fn is_stopped(&self) -> bool {
        self.terminal.regressions >= self.max_failures || interrupted()
    }

    /// First the tests that an earlier run was cut off in, one by one; last those to be measured, one by one.
    /// No further test starts once `should_pause` is true.
    fn run(&mut self, left: resume::Left, should_pause: &(dyn Fn() -> bool + Sync)) -> Result<(), Problem> {
        for test in left.culprits {
            self.finish(self.runner.took_machine_down(test))?;
        }
        for test in &left.suspects {
            self.terminal.say(&format!("The last run was cut off in {}. It runs again, alone.", test.name));
        }
        let (measured, ordinary): (Vec<&Test>, _) =
            left.others.into_iter().partition(|test| self.settings.measure && test.case.throughput);
        let stages = [(left.suspects, 1, true), (ordinary, self.settings.jobs, false), (measured, 1, false)];
        for (tests, jobs, alone) in stages {
            if self.is_stopped() {
                break;
            }
            crate::run::run(self.runner, &tests, jobs, &mut |event| {
                match event {
                    Event::Started { test, hardware } => self.journal.start(test, alone, hardware)?,
                    Event::Fault(fault) => self.journal.add_fault(fault)?,
                    Event::Finished(finished) => self.finish(*finished)?,
                }
                Ok(if self.is_stopped() || should_pause() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            })?;
        }
        Ok(())
    }

    fn finish(&mut self, finished: Finished) -> Result<(), Problem> {
        self.terminal.finished(&finished.record);
        self.journal.add(finished)
    }
}
