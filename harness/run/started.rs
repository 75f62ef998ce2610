//! A target that has been started: who it is, whether it executes, and whether it is still trusted.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use std::{fmt, thread};

use super::card::{Card, Turn};
use super::kernel_log::{Fault, KernelLog};
use super::pool::{Pool, PooledWorker};
use super::{canary, locked};
use crate::backend::Identity;
use crate::input::is_shortage;
use crate::job::{Outcome, Phase, Stop};
use crate::journal::TargetRecord;
use crate::oracle::{self, Finding, snapshot::Stored};
use crate::targets::Target;
use crate::worker::{Deadlines, interrupted};

/// The pauses, in seconds, before each canary after a hang on hardware: a reset takes a while.
const PATIENCE: [u64; 3] = [0, 1, 4];

pub struct StartedTarget {
    /// It only compiles if the canary failed.
    pub target: Target,
    pub identity: Identity,
    pub card: Option<Arc<Card>>,
    /// Why a device that should execute does not.
    pub fault: Option<String>,
    libraries: Vec<String>,
    /// Only a record needs it, so it is found when it is first asked for.
    build: OnceLock<Result<String, String>>,
    /// How often a test has hung or lost a device that is no card.
    faults_seen: AtomicU64,
    /// The faults_seen before the last canary that passed, or why the device is given up.
    trusted: Mutex<Result<u64, String>>,
}

/// Why a target did not open, or its canary did not pass.
pub enum Failure {
    /// The target is to blame.
    Target(Box<Finding>),
    /// The machine ran out of something, or the job is being ended.
    Incomplete(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Target(finding) => finding.fmt(f),
            Self::Incomplete(why) => why.fmt(f),
        }
    }
}

impl From<String> for Failure {
    fn from(why: String) -> Self {
        Self::Incomplete(why)
    }
}

impl From<(Stop, String)> for Failure {
    fn from((stop, _log): (Stop, String)) -> Self {
        match stop {
            Stop::Incomplete(why) => Self::Incomplete(why),
            stop => Self::Target(oracle::stopped(&stop, Phase::Init).into()),
        }
    }
}

impl StartedTarget {
    /// Opens the target and, if it should execute, runs the canary. The worker goes to `pool`.
    pub fn start(target: &Target, pool: &Pool, card_at: impl Fn(&str) -> Arc<Card>) -> Result<Self, Failure> {
        // Opening a card already makes a context on it, so that waits for the card too.
        let known_card = target.device().location.as_deref().filter(|_| target.parts.executes()).map(&card_at);
        let first_turn = known_card.as_ref().map(|card| card.turn(true)).transpose()?;
        let mut warm = pool.start(target, known_card.as_deref(), Deadlines::default())?;
        let identity = warm.identity.clone();
        let card =
            || known_card.clone().unwrap_or_else(|| card_at(identity.location.as_ref().unwrap_or(&identity.device)));
        let mut device = Self {
            target: target.clone(),
            card: identity.hardware.then(card),
            identity,
            fault: None,
            libraries: warm.worker.libraries(),
            build: OnceLock::new(),
            faults_seen: AtomicU64::new(0),
            trusted: Mutex::new(Ok(0)),
        };
        if device.executes() {
            let later_turn = if first_turn.is_none() { device.turn(true)? } else { None };
            let passed = device.run_canary(&mut warm);
            drop(later_turn);
            match passed {
                Ok(()) => device.libraries = warm.worker.libraries(),
                Err(Failure::Target(finding)) => {
                    device.fault = Some(format!("{} does not execute: its canary ended in {finding}", target.name));
                    device.target.parts.executor.iter_mut().for_each(|executor| executor.compile_only = true);
                    return Ok(device);
                }
                Err(incomplete) => return Err(incomplete),
            }
        }
        pool.put(warm);
        Ok(device)
    }

    pub fn executes(&self) -> bool {
        self.target.parts.executes()
    }

    /// `None` where it is no card, so that each worker has a device of its own.
    fn turn(&self, alone: bool) -> Result<Option<Turn<'_>>, String> {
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
    pub fn trusted_turn(&self, pool: &Pool, alone: bool) -> Result<Option<Turn<'_>>, String> {
        loop {
            let checked = self.recheck_device(pool)?;
            let turn = self.turn(alone)?;
            // Another test or job may have upset the card while this one waited.
            if !self.executes() || checked == self.faults_seen() {
                return Ok(turn);
            }
        }
    }

    /// Runs the canary if the device has been upset since the last one, and returns the faults_seen before it.
    fn recheck_device(&self, pool: &Pool) -> Result<u64, String> {
        let mut trusted = locked(&self.trusted);
        while self.executes() && trusted.as_ref().is_ok_and(|&seen| seen != self.faults_seen()) {
            let turn = self.turn(true)?;
            if self.card.as_ref().is_some_and(|card| card.is_resetting()) {
                drop(turn);
                thread::sleep(Duration::from_millis(5));
                continue;
            }
            let mut checked = Err(String::new());
            for pause in &PATIENCE[..if self.card.is_some() { PATIENCE.len() } else { 1 }] {
                thread::sleep(Duration::from_secs(*pause));
                let now = self.faults_seen();
                checked = match self.canary(pool) {
                    Ok(()) => Ok(now),
                    Err(Failure::Incomplete(why)) => return Err(why),
                    Err(finding) => Err(format!("the device is lost: after a fault its canary ended in {finding}")),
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
    pub fn canary(&self, pool: &Pool) -> Result<(), Failure> {
        let mut warm = pool.start(&self.target, self.card.as_deref(), Deadlines::default())?;
        self.run_canary(&mut warm)?;
        pool.put(warm);
        Ok(())
    }

    /// A driver's first kernel is slow, so the canary has the default deadlines whatever `--timeout` says.
    fn run_canary(&self, warm: &mut PooledWorker) -> Result<(), Failure> {
        let job = canary::job(&self.target);
        let watch = self.watch_kernel_log()?;
        let seen = warm.worker.perform(&job.work, Deadlines::default());
        warm.worker.take_log();
        let finding = match (&seen.stop, watch().iter().find(|fault| fault.names_card)) {
            (Some(Stop::Incomplete(why)), _) => return Err(why.clone().into()),
            (None, Some(fault)) => reported(fault),
            (None, None) if self.executes() && !seen.submitted => {
                Finding::new(Outcome::Skip, seen.phase, "the device takes no commands")
            }
            _ => oracle::examine(&job, &seen, self.executes(), Stored::NotWanted),
        };
        if finding.outcome == Outcome::Pass {
            return Ok(());
        }
        warm.worker.check_room()?;
        Err(Failure::Target(finding.into()))
    }

    /// Returns a function that gives the card's faults from now until it is called.
    pub fn watch_kernel_log(&self) -> Result<impl FnOnce() -> Vec<Fault>, String> {
        let log = match self.card.as_ref().map(|card| (card, KernelLog::from_now())) {
            Some((card, Ok(log))) => Some((card, log)),
            Some((_, Err(error))) if is_shortage(&error) => {
                return Err(format!("cannot read the kernel's log: {error}"));
            }
            _ => None,
        };
        Ok(move || log.map(|(card, mut log)| log.faults(&card.location)).unwrap_or_default())
    }

    /// `None` if the machine ran out of something while its files were read. Its tests then do not run.
    pub fn record(&self) -> Option<TargetRecord> {
        let unread = |error| format!("cannot read the files of {}: {error}", self.target.name);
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
        name: target.name.to_string(),
        origin: target.origin,
        is_device: !target.parts.is_offline(),
        environment: target.recorded_variables(),
        ..TargetRecord::default()
    }
}

/// The finding for a fault that only the kernel's log shows.
pub fn reported(fault: &Fault) -> Finding {
    let finding = Finding::new(Outcome::DeviceLost, Phase::Execute, format!("the kernel reported {}", fault.what));
    Finding { detail: fault.line.clone(), ..finding }
}
