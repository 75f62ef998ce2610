//! A target that has been started: who it is, whether it executes, and whether it is still trusted.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::card::{Card, Turn};
use super::pool::{Pool, Warm};
use super::{canary, locked};
use crate::input::digest;
use crate::job::{Outcome, Phase};
use crate::journal::TargetRecord;
use crate::oracle::{self, Finding, snapshot::Stored};
use crate::targets::{Api, COMPOSED_LLVM, Identity, Origin, Target};
use crate::worker::{self, Deadlines, interrupted};

/// The pauses, in seconds, before each canary after a hang on hardware: a reset takes a while.
const PATIENCE: [u64; 3] = [0, 1, 4];

pub struct Station {
    /// It only compiles if the canary failed.
    pub target: Target,
    pub identity: Identity,
    pub card: Option<Arc<Card>>,
    /// Why a device that should execute does not.
    pub fault: Option<String>,
    libraries: Vec<String>,
    /// How often a test has hung or lost a device that is no card.
    upsets: AtomicU64,
    /// The upsets before the last canary that passed, or why the device is given up.
    trusted: Mutex<Result<u64, String>>,
}

impl Station {
    /// Opens the target and, if it should execute, runs the canary. The worker goes to `pool`.
    pub fn start(target: &Target, pool: &Pool, card_at: impl Fn(&str) -> Arc<Card>) -> Result<Self, Box<Finding>> {
        let mut warm = open(target, 0)?;
        let mut identity = warm.identity.clone();
        if target.api != Api::Toolchain && target.llvm.is_some() {
            let toolchain = Target { api: Api::Toolchain, library: None, compile_only: true, ..target.clone() };
            identity.details.insert(COMPOSED_LLVM.into(), open(&toolchain, 0)?.identity.version);
        }
        // A driver on an absent chip believes that it has a card.
        identity.hardware &= !target.compile_only;
        let card = identity.hardware.then(|| card_at(identity.location.as_ref().unwrap_or(&identity.device)));
        let mut station = Self {
            target: target.clone(),
            identity,
            card,
            fault: None,
            libraries: warm.worker.libraries(),
            upsets: AtomicU64::new(0),
            trusted: Mutex::new(Ok(0)),
        };
        if station.executes() {
            let turn = station.turn(true);
            let sung = sing(target, &mut warm);
            drop(turn);
            if let Err(finding) = sung {
                station.fault = Some(format!("{} does not execute: its canary ended in {finding}", target.name));
                station.target.compile_only = true;
                return Ok(station);
            }
            station.libraries = warm.worker.libraries();
        }
        pool.put(warm);
        Ok(station)
    }

    pub fn executes(&self) -> bool {
        !self.target.compile_only
    }

    /// `None` where it is no card, so that each worker has a device of its own.
    pub fn turn(&self, alone: bool) -> Option<Turn<'_>> {
        self.card.as_ref().map(|card| card.turn(alone))
    }

    pub fn resets(&self) -> u64 {
        self.card.as_ref().map_or(0, |card| card.resets())
    }

    /// Notes a hang or a lost device.
    pub fn distrust(&self) {
        match &self.card {
            Some(card) => card.note_reset(),
            None => _ = self.upsets.fetch_add(1, Ordering::SeqCst),
        }
    }

    /// Runs the canary if the device has been upset since the last one. The error says why it is given up.
    pub fn regain_trust(&self, pool: &Pool) -> Result<(), String> {
        let upsets = || self.resets() + self.upsets.load(Ordering::SeqCst);
        let mut trusted = locked(&self.trusted);
        if self.executes() && trusted.as_ref().is_ok_and(|&seen| seen != upsets()) {
            let _turn = self.turn(true);
            let now = upsets();
            for pause in &PATIENCE[..if self.card.is_some() { PATIENCE.len() } else { 1 }] {
                thread::sleep(Duration::from_secs(*pause));
                let failed =
                    |finding| format!("the device is lost: after a hang or a loss its canary ended in {finding}");
                *trusted = self.canary(pool).map(|()| now).map_err(failed);
                if trusted.is_ok() || interrupted() {
                    break;
                }
            }
        }
        trusted.clone().map(drop)
    }

    /// Runs the canary in a new worker, which then goes to `pool`.
    pub fn canary(&self, pool: &Pool) -> Result<(), Box<Finding>> {
        let mut warm = open(&self.target, self.resets())?;
        sing(&self.target, &mut warm)?;
        pool.put(warm);
        Ok(())
    }

    pub fn record(&self) -> TargetRecord {
        TargetRecord {
            identity: Some(self.identity.clone()),
            executes: self.executes(),
            libraries: self.libraries.clone(),
            build: self.build(),
            is_device: self.fault.is_some() || !self.target.is_offline(),
            ..unstarted(&self.target)
        }
    }

    /// A hash of the size and time of each file that the target is made of. A pin has its version instead.
    fn build(&self) -> String {
        if self.target.origin == Origin::Pinned && !self.target.name.contains('+') {
            return String::new();
        }
        let mut files: Vec<_> = self.libraries.iter().map(PathBuf::from).collect();
        for folder in self.target.llvm.iter().chain(&self.target.glslang) {
            files.extend(["llc", "clang", "glslang", "glslangValidator"].map(|tool| folder.join("bin").join(tool)));
            let libraries = fs::read_dir(folder.join("lib")).into_iter().flatten().flatten();
            let is_llvm = |name: &str| name.starts_with("libLLVM") || name.starts_with("libclang");
            files.extend(libraries.filter(|file| is_llvm(&file.file_name().to_string_lossy())).map(|file| file.path()));
        }
        files.sort();
        let stamp = |path: &PathBuf| fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok()));
        digest(format!("{:?}", files.iter().map(stamp).collect::<Vec<_>>()))[..16].to_owned()
    }
}

/// What can be said of a target without starting it.
pub fn unstarted(target: &Target) -> TargetRecord {
    TargetRecord {
        name: target.name.clone(),
        origin: target.origin,
        is_device: !target.is_offline(),
        environment: worker::environment(target),
        ..TargetRecord::default()
    }
}

fn open(target: &Target, resets: u64) -> Result<Warm, Box<Finding>> {
    Warm::start(target, resets, Deadlines::default()).map_err(|(stop, _)| oracle::stopped(&stop, Phase::Init).into())
}

/// A driver's first kernel is slow, so the canary has the default deadlines whatever `--timeout` says.
fn sing(target: &Target, warm: &mut Warm) -> Result<(), Box<Finding>> {
    let job = canary::job(target);
    let seen = warm.worker.perform(&job.work, Deadlines::default());
    warm.worker.take_log();
    if !target.compile_only && seen.stop.is_none() && !seen.submitted {
        return Err(Finding::new(Outcome::Skip, seen.phase, "the device takes no commands").into());
    }
    let finding = oracle::examine(&job, &seen, !target.compile_only, Stored::NotWanted);
    if finding.outcome == Outcome::Pass { Ok(()) } else { Err(finding.into()) }
}
