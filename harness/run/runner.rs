//! All that the tests of one run share. Any thread may run a test on it.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::attempt::{Attempt, AttemptOptions, attempt};
use super::canary::PassedCanaries;
use super::card::{Host, SharedCard};
use super::kernel_log::KernelLog;
use super::pool::Pool;
use super::started::{StartError, StartedTarget, unstarted};
use crate::backend::{Api, emulated};
use crate::expectation::{Expectations, TargetExpectations};
use crate::job::{Job, Outcome};
use crate::journal::TargetRecord;
use crate::oracle::snapshot::Stored;
use crate::plan::Test;
use crate::process::locked;
use crate::targets::Target;
use crate::worker::Incomplete;
use crate::worker::{Deadlines, interrupted};

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Replaces the deadlines of compiling and executing, a case's own included.
    pub timeout: Option<Duration>,
    /// Each test gets a new process.
    pub isolate: bool,
    /// Several tests may run on one card at a time.
    pub share_cards: bool,
    /// Throughput tests are measured too.
    pub measure: bool,
    /// Each executed test must be shown able to fail.
    pub mutate: bool,
    /// Each test is run this often, and is not retried.
    pub repeat: Option<NonZeroU32>,
    /// How many tests run at a time.
    pub jobs: usize,
}

/// Installs what a target needs, or says why it cannot.
pub type Prepare<'a> = Box<dyn Fn(&Target) -> Result<(), Incomplete> + Send + Sync + 'a>;

pub struct Runner<'a> {
    pub(super) settings: Settings,
    pub expectations: &'a Expectations,
    pub(super) pool: Pool,
    pub(super) prepare: Prepare<'a>,
    /// Each target starts when it is first needed.
    targets: BTreeMap<String, OnceLock<Result<Started<'a>, Unstarted>>>,
    /// The targets of `--reference`, in order.
    pub(super) references: Vec<Target>,
    canaries: Option<PassedCanaries>,
    cards: Mutex<BTreeMap<String, Arc<SharedCard>>>,
    host: Arc<Host>,
    /// Made when a compiler and its emulator first share a program.
    handover: OnceLock<Option<tempfile::TempDir>>,
}

pub(super) struct Started<'a> {
    pub device: StartedTarget,
    pub listed: TargetExpectations<'a>,
    /// A fault for each feature that its expectations require and it lacks.
    lost: Vec<String>,
}

pub(super) struct Unstarted {
    pub why: Incomplete,
    /// Whether the target is to blame, rather than a download or a shortage.
    is_fault: bool,
}

impl<'a> Runner<'a> {
    pub fn new(
        targets: impl IntoIterator<Item = &'a Target>,
        expectations: &'a Expectations,
        settings: Settings,
        prepare: impl Fn(&Target) -> Result<(), Incomplete> + Send + Sync + 'a,
    ) -> Self {
        Self {
            settings,
            expectations,
            pool: Pool::new(if settings.isolate { 0 } else { settings.jobs + 6 }),
            prepare: Box::new(prepare),
            targets: targets.into_iter().map(|target| (target.name.to_string(), OnceLock::new())).collect(),
            references: Vec::new(),
            canaries: None,
            cards: Mutex::default(),
            host: Arc::default(),
            handover: OnceLock::new(),
        }
    }

    /// Names the targets that give the values of `expect = "reference"`.
    pub fn with_references(mut self, references: &[Target]) -> Self {
        self.targets.extend(references.iter().map(|target| (target.name.to_string(), OnceLock::new())));
        Self { references: references.to_vec(), ..self }
    }

    /// Makes it one of many processes of a run, which share the canary of each target.
    pub fn with_canaries(self, canaries: Option<PassedCanaries>) -> Self {
        Self { canaries, ..self }
    }

    /// The folder for a test's code, if the run has both its compiler alone and that compiler on the emulator.
    pub(super) fn handover(&self, Test { case, target, .. }: &Test) -> Option<PathBuf> {
        let compiler = &target.parts.compilers.first()?.name;
        let pair = [compiler.clone(), format!("{compiler}+{}", emulated::NAME)];
        let is_shared = case.needs.launches
            && case.needs.arch.is_some()
            && pair.iter().any(|name| target.name == *name)
            && pair.iter().all(|name| self.targets.contains_key(name.as_str()));
        let make = || tempfile::Builder::new().prefix("gauntlet-").tempdir().ok();
        Some(is_shared.then(|| self.handover.get_or_init(make))?.as_ref()?.path().to_owned())
    }

    pub(super) fn started(&self, target: &Target) -> Result<&Started<'a>, &Unstarted> {
        let start = || {
            (self.prepare)(target).map_err(|why| Unstarted { why, is_fault: false })?;
            let card_at = |location: &str| {
                let new = || Arc::new(SharedCard::new(location.to_owned(), self.host.clone()));
                locked(&self.cards).entry(location.to_owned()).or_insert_with(new).clone()
            };
            let device =
                StartedTarget::start(target, &self.pool, card_at, self.canaries.as_ref()).map_err(|failure| {
                    let (cause, is_fault) = match failure {
                        StartError::Target(finding) => (finding.signature, true),
                        StartError::Incomplete(why) => (why.0, false),
                    };
                    Unstarted { why: Incomplete(format!("{} did not start: {cause}", target.name)), is_fault }
                })?;
            let listed = self.expectations.about(&target.name, &device.identity);
            let lost = listed.lost_features(&device.identity).into_iter();
            let lost = lost.map(|place| format!("{} has lost a feature: {place}", target.name));
            Ok(Started { lost: lost.collect(), device, listed })
        };
        self.targets[target.name.as_str()].get_or_init(start).as_ref()
    }

    /// Starts a target if it has not been started. Returns its record, and what about it fails the gate.
    pub fn start(&self, target: &Target) -> (TargetRecord, Vec<String>) {
        match self.started(target) {
            Ok(Started { device, lost, .. }) => {
                let faults = device.fault.iter().chain(lost);
                (device.record().unwrap_or_else(|| unstarted(target)), faults.cloned().collect())
            }
            Err(Unstarted { why, is_fault }) => {
                (unstarted(target), is_fault.then(|| why.to_string()).into_iter().collect())
            }
        }
    }

    /// Why a target does not start, whoever is to blame.
    pub fn why_unstarted(&self, target: &Target) -> Option<String> {
        self.started(target).err().map(|unstarted| unstarted.why.to_string())
    }

    /// What is wrong with a target, if it does not start, lacks a required feature, or gets the canary wrong.
    pub fn canary(&self, target: &Target) -> Vec<String> {
        let (_, mut faults) = self.start(target);
        match self.started(target) {
            Err(unstarted) => return vec![unstarted.why.to_string()],
            // One that executes ran the canary when it started.
            Ok(Started { device, .. }) if faults.is_empty() && !device.executes() => {
                faults.extend(device.canary(&self.pool).err().map(|failure| failure.to_string()));
            }
            Ok(_) => {}
        }
        faults
    }

    /// Starts a target if need be. The error says why it cannot be used.
    pub(super) fn device(&self, target: &Target) -> Result<&StartedTarget, Incomplete> {
        self.started(target).map(|started| &started.device).map_err(|unstarted| unstarted.why.clone())
    }

    /// What is known of a target, if it starts.
    pub fn expectations_of(&self, target: &Target) -> Option<&TargetExpectations<'a>> {
        self.started(target).ok().map(|started| &started.listed)
    }

    /// Makes one attempt at a job, with no expectations and no repeat. The error says why the target cannot be used.
    pub fn try_job(&self, target: &Target, job: &Job) -> Result<Attempt, Incomplete> {
        self.try_job_within(target, job, None)
    }

    /// The same with a deadline for each phase, unless the settings have one.
    pub fn try_job_within(&self, target: &Target, job: &Job, timeout: Option<Duration>) -> Result<Attempt, Incomplete> {
        let device = self.device(target)?;
        attempt(device, &self.pool, job, self.options(&target.name, timeout))
    }

    /// The same in a worker that has run nothing, and with the card to itself.
    pub fn try_job_alone(&self, target: &Target, job: &Job) -> Result<Attempt, Incomplete> {
        let device = self.device(target)?;
        attempt(
            device,
            &self.pool,
            job,
            AttemptOptions { fresh: true, alone: true, ..self.options(&target.name, None) },
        )
    }

    /// One attempt at each test in turn, in one new worker for as long as that lasts. Returns the last.
    pub fn try_in_turn(&self, earlier: &[&Test], last: &Test) -> Result<Attempt, Incomplete> {
        let device = self.device(last.target)?;
        let try_one = |test: &Test| {
            let mut job = test.lower()?;
            self.complete(&mut job, test.case.timeout)?;
            job.work.wants_code |= device.target.parts.keeps_code();
            attempt(device, &self.pool, &job, self.options(&test.name, test.case.timeout))
        };
        self.pool.close();
        earlier.iter().try_for_each(|test| try_one(test).map(drop))?;
        try_one(last)
    }

    pub(super) fn options<'t>(&self, test: &'t str, timeout: Option<Duration>) -> AttemptOptions<'t> {
        let default = Deadlines::default();
        AttemptOptions {
            test,
            deadlines: Deadlines { work: self.settings.timeout.or(timeout).unwrap_or(default.work), ..default },
            stored: Stored::NotWanted,
            fresh: self.settings.isolate,
            alone: !self.settings.share_cards,
            keep: !self.settings.isolate,
        }
    }

    pub(super) fn is_hardware(&self, target: &Target) -> bool {
        self.started(target).is_ok_and(|started| started.device.card.is_some())
    }

    /// The card that a target's tests need to themselves.
    pub(super) fn exclusive_card(&self, target: &Target) -> Option<String> {
        let card = self.started(target).ok()?.device.card.as_ref()?;
        (!self.settings.share_cards).then(|| card.location.clone())
    }

    /// About how long a test will take. A fresh machine has no earlier run to go by.
    pub(super) fn guess(&self, test: &Test) -> Duration {
        let expected = self.expectations_of(test.target).map(|listed| listed.expected(test.name.case()));
        let known = expected.as_ref().and_then(|expected| expected.known_failure());
        let deadline = self.options(&test.name, test.case.timeout).deadlines.work;
        match test.target.parts.api() {
            _ if known.is_some_and(|known| known.entry.failure.may_be(Outcome::Hang))
                && !self.is_hardware(test.target) =>
            {
                deadline
            }
            _ if test.case.throughput || test.case.timeout.is_some() => Duration::from_secs(2),
            Api::Vulkan => Duration::from_millis(40),
            Api::Toolchain => Duration::from_millis(100),
            _ => Duration::from_millis(300),
        }
    }

    /// What the user should know about the targets started so far. None of it fails the gate.
    pub fn warnings(&self) -> Vec<String> {
        let started = self.targets.values().filter_map(|started| started.get()?.as_ref().ok());
        let targets: Vec<_> = started.map(|started| &started.device).collect();
        let mut warnings = Vec::new();
        if targets.iter().any(|device| device.card.is_some())
            && let Err(error) = KernelLog::from_now()
        {
            warnings.push(format!(
                "{} cannot be read: {error}. A GPU fault or reset that the driver does not report will not be seen. \
                 Set the sysctl kernel.dmesg_restrict to 0, or name a copy of the kernel's log in GAUNTLET_KERNEL_LOG",
                KernelLog::path().display()
            ));
        }
        let unrecorded: BTreeSet<_> = targets.iter().flat_map(|device| device.target.unrecorded_variables()).collect();
        if !unrecorded.is_empty() {
            let names = Vec::from_iter(unrecorded).join(", ");
            warnings.push(format!(
                "these variables are not known to steer a driver, so their values are not recorded: {names}"
            ));
        }
        warnings
    }

    pub(super) fn take_faults(&self) -> Vec<String> {
        std::mem::take(&mut locked(&self.pool.faults))
    }

    /// Ends the workers, and returns the faults that no event has told of.
    pub fn close(&self) -> Vec<String> {
        self.pool.close();
        // The runner of `cargo test` is never dropped.
        self.handover.get().into_iter().flatten().for_each(|folder| drop(std::fs::remove_dir_all(folder)));
        let unexplained = if interrupted() { Vec::new() } else { self.host.take_unexplained() };
        self.take_faults().into_iter().chain(unexplained).collect()
    }
}
