//! A target that has been started: who it is, whether it executes, and whether it is still trusted.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use super::canary;
use super::canary::PassedCanaries;
use super::card::{SharedCard, Turn};
use super::kernel_log::{KernelFault, KernelLog};
use super::pool::{Pool, PooledWorker};
use crate::backend::Identity;
use crate::input::is_shortage;
use crate::job::{Outcome, Phase, Stop};
use crate::journal::TargetRecord;
use crate::oracle::{self, Finding, snapshot::Stored};
use crate::process::locked;
use crate::targets::Target;
use crate::worker::Incomplete;
use crate::worker::{Deadlines, interrupted};

/// The pauses, in seconds, before each canary after a hang on hardware: a reset takes a while.
const CANARY_PAUSES: [u64; 3] = [0, 1, 4];

pub struct StartedTarget {
    /// It only compiles if the canary failed.
    pub target: Target,
    pub identity: Identity,
    pub card: Option<Arc<SharedCard>>,
    /// Why a device that should execute does not.
    pub fault: Option<String>,
    /// Those that other processes rely on.
    pub canaries: Option<PassedCanaries>,
    libraries: Vec<String>,
    /// Only a record needs it, so it is found when it is first asked for.
    build: OnceLock<Result<String, Incomplete>>,
    /// How often a test has hung or lost a device that is no card.
    faults_seen: AtomicU64,
    /// The number of faults before the last canary that passed, or why the device is given up.
    trusted: Mutex<Result<u64, Incomplete>>,
}

/// Why a target did not open, or its canary did not pass.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The target is to blame.
    #[error("{0}")]
    Target(Box<Finding>),
    #[error(transparent)]
    Incomplete(#[from] Incomplete),
}

impl From<(Stop, String)> for StartError {
    fn from((stop, _log): (Stop, String)) -> Self {
        match stop {
            Stop::Incomplete(why) => Incomplete(why).into(),
            stop => Self::Target(oracle::stopped(&stop, Phase::Init).into()),
        }
    }
}

impl StartedTarget {
    /// Opens the target and, if it should execute, runs the canary. The worker goes to `pool`.
    pub fn start(
        target: &Target,
        pool: &Pool,
        card_at: impl Fn(&str) -> Arc<SharedCard>,
        canaries: Option<&PassedCanaries>,
    ) -> Result<Self, StartError> {
        // Opening a card already makes a context on it, so that waits for the card too.
        let known_card = target.device().location.as_deref().filter(|_| target.parts.executes()).map(&card_at);
        let first_turn = known_card.as_ref().map(|card| card.turn(true)).transpose()?;
        let mut pooled = pool.start(target, known_card.as_deref(), Deadlines::default())?;
        let identity = pooled.identity.clone();
        let card =
            || known_card.clone().unwrap_or_else(|| card_at(identity.location.as_ref().unwrap_or(&identity.device)));
        let mut device = Self {
            target: target.clone(),
            card: identity.hardware.then(card),
            identity,
            fault: None,
            canaries: canaries.cloned(),
            libraries: pooled.worker.libraries(),
            build: OnceLock::new(),
            faults_seen: AtomicU64::new(0),
            trusted: Mutex::new(Ok(0)),
        };
        if device.executes() && !canaries.is_some_and(|passed| passed.contains(target, &device.identity)) {
            let later_turn = if first_turn.is_none() { device.turn(true)? } else { None };
            let passed = device.run_canary(&mut pooled);
            drop(later_turn);
            match passed {
                Ok(()) => {
                    device.libraries = pooled.worker.libraries();
                    canaries.iter().for_each(|passed| passed.insert(target, &device.identity));
                }
                Err(StartError::Target(finding)) => {
                    device.fault = Some(format!("{} does not execute: its canary ended in {finding}", target.name));
                    device.target.parts.executor.iter_mut().for_each(|executor| executor.compile_only = true);
                    return Ok(device);
                }
                Err(incomplete) => return Err(incomplete),
            }
        }
        pool.put(pooled);
        Ok(device)
    }

    pub fn executes(&self) -> bool {
        self.target.parts.executes()
    }

    /// `None` where it is no card, so that each worker has a device of its own.
    fn turn(&self, alone: bool) -> Result<Option<Turn<'_>>, Incomplete> {
        self.card.as_ref().map(|card| card.turn(alone)).transpose()
    }

    pub fn resets(&self) -> u64 {
        self.card.as_ref().map_or(0, |card| card.resets())
    }

    /// Notes a hang or a loss of a device that is no card.
    pub fn distrust(&self) {
        self.faults_seen.fetch_add(1, Ordering::SeqCst);
    }

    fn faults_seen(&self) -> u64 {
        self.card.iter().for_each(|card| card.note_logged_faults());
        self.resets() + self.faults_seen.load(Ordering::SeqCst)
    }

    /// Waits for the card, which has passed the canary since its last fault. The error says why it cannot be used.
    pub fn trusted_turn(&self, pool: &Pool, alone: bool) -> Result<Option<Turn<'_>>, Incomplete> {
        loop {
            let checked = self.recheck_device(pool)?;
            let turn = self.turn(alone)?;
            // Another test or job may have made the card fault while this one waited.
            if !self.executes() || checked == self.faults_seen() {
                return Ok(turn);
            }
        }
    }

    /// Runs the canary if the device has faulted since the last one, and returns the number of faults before it.
    fn recheck_device(&self, pool: &Pool) -> Result<u64, Incomplete> {
        let mut trusted = locked(&self.trusted);
        while self.executes() && trusted.as_ref().is_ok_and(|&seen| seen != self.faults_seen()) {
            let turn = self.turn(true)?;
            if self.card.as_ref().is_some_and(|card| card.is_resetting()) {
                drop(turn);
                thread::sleep(Duration::from_millis(5));
                continue;
            }
            let mut checked = Ok(0);
            for pause in &CANARY_PAUSES[..if self.card.is_some() { CANARY_PAUSES.len() } else { 1 }] {
                thread::sleep(Duration::from_secs(*pause));
                let now = self.faults_seen();
                checked = match self.canary(pool) {
                    Ok(()) => Ok(now),
                    Err(StartError::Incomplete(why)) => return Err(why),
                    Err(finding) => {
                        Err(Incomplete(format!("the device is lost: after a fault its canary ended in {finding}")))
                    }
                };
                if checked.is_ok() || interrupted() {
                    break;
                }
            }
            *trusted = checked;
            break;
        }
        trusted.clone()
    }

    /// Runs the canary in a new worker, which then goes to `pool`.
    pub fn canary(&self, pool: &Pool) -> Result<(), StartError> {
        let mut pooled = pool.start(&self.target, self.card.as_deref(), Deadlines::default())?;
        self.run_canary(&mut pooled)?;
        pool.put(pooled);
        Ok(())
    }

    /// A driver's first kernel is slow, so the canary has the default deadlines whatever `--timeout` says.
    fn run_canary(&self, pooled: &mut PooledWorker) -> Result<(), StartError> {
        let job = canary::job(&self.target);
        let watch = self.watch_kernel_log()?;
        let seen = pooled.worker.perform(&job.work, Deadlines::default());
        pooled.worker.take_log();
        let finding = match (&seen.stop, watch().iter().find(|fault| fault.names_card)) {
            (Some(Stop::Incomplete(why)), _) => return Err(Incomplete(why.clone()).into()),
            (None, Some(fault)) => reported(fault),
            (None, None) if self.executes() && !seen.submitted => {
                Finding::new(Outcome::Skip, seen.phase, "the device takes no commands")
            }
            _ => oracle::examine(&job, &seen, self.executes(), Stored::NotWanted),
        };
        if finding.outcome == Outcome::Pass {
            return Ok(());
        }
        pooled.worker.check_room()?;
        Err(StartError::Target(finding.into()))
    }

    /// Returns a function that gives the card's faults from now until it is called.
    pub fn watch_kernel_log(&self) -> Result<impl FnOnce() -> Vec<KernelFault>, Incomplete> {
        let log = match self.card.as_ref().map(|card| (card, KernelLog::from_now())) {
            Some((card, Ok(log))) => Some((card, log)),
            Some((_, Err(error))) if is_shortage(&error) => {
                return Err(Incomplete(format!("cannot read the kernel's log: {error}")));
            }
            _ => None,
        };
        Ok(move || log.map(|(card, mut log)| log.faults(&card.location)).unwrap_or_default())
    }

    /// `None` if the machine ran out of something while its files were read. Its tests then do not run.
    pub fn record(&self) -> Option<TargetRecord> {
        let unread = |error| Incomplete(format!("cannot read the files of {}: {error}", self.target.name));
        let build = self.build.get_or_init(|| self.target.build(&self.libraries).map_err(unread));
        Some(TargetRecord {
            identity: Some(self.identity.clone()),
            executes: self.executes(),
            libraries: self.libraries.clone(),
            build: build.clone().map_err(|why| *locked(&self.trusted) = Err(why)).ok()?,
            is_device: self.fault.is_some() || !self.target.parts.is_offline(),
            ..unstarted(&self.target)
        })
    }
}

/// What can be said of a target without starting it.
pub fn unstarted(target: &Target) -> TargetRecord {
    TargetRecord {
        name: target.name.clone(),
        origin: target.origin,
        is_device: !target.parts.is_offline(),
        environment: target.recorded_variables(),
        ..TargetRecord::default()
    }
}

/// The finding for a fault that only the kernel's log shows.
pub fn reported(fault: &KernelFault) -> Finding {
    let finding = Finding::new(Outcome::DeviceLost, Phase::Execute, format!("the kernel reported {}", fault.what));
    Finding { detail: fault.line.clone(), ..finding }
}
