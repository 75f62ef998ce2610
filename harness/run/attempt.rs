//! One attempt at a job: a worker performs it, and the oracle says how it ended.

use std::time::Instant;

use super::card;
use super::kernel_log::KernelLog;
use super::pool::{Pool, Warm};
use super::station::Station;
use crate::job::{Depth, Job, Observation, Outcome, Phase, Stop};
use crate::oracle::{self, Finding, snapshot::Stored};
use crate::targets::Api;
use crate::worker::{Deadlines, interrupted};

/// How to make an attempt.
#[derive(Clone, Copy)]
pub struct Manner<'a> {
    /// The name by which later failures in the same worker refer to it.
    pub test: &'a str,
    pub deadlines: Deadlines,
    pub stored: Stored<'a>,
    /// In a worker that has run nothing.
    pub fresh: bool,
    /// With the card to itself.
    pub alone: bool,
    /// Whether its worker may serve again.
    pub keep: bool,
}

pub struct Attempt {
    pub finding: Finding,
    pub seen: Observation,
    pub depth: Depth,
    pub seconds: f64,
    pub log: String,
    /// The tests that ran before it in the same worker, if it failed.
    pub after: Vec<String>,
    pub kernel_log: Vec<String>,
    /// False if it failed while it shared a card that was reset, so that another test may be to blame.
    pub counted: bool,
}

impl Attempt {
    /// One that ended before any worker was asked.
    pub fn of(finding: Finding) -> Self {
        let (seen, log, after, kernel_log) = Default::default();
        Self { finding, seen, depth: Depth::Compiled, seconds: 0.0, log, after, kernel_log, counted: true }
    }
}

/// The error says why the device cannot be used.
pub fn attempt(station: &Station, pool: &Pool, job: &Job, manner: Manner) -> Result<Attempt, String> {
    station.regain_trust(pool)?;
    let turn = station.turn(manner.alone);
    let resets = station.resets();
    let kernel_log = station.card.as_ref().and_then(|card| Some((KernelLog::from_now().ok()?, &card.location)));
    let warm = if manner.fresh { None } else { pool.take(&station.target.name, resets) };
    let warm = warm.map_or_else(|| Warm::start(&station.target, resets, manner.deadlines), Ok);

    let start = Instant::now();
    let (seen, mut log, warm) = match warm {
        Ok(mut warm) => (warm.worker.perform(&job.work, manner.deadlines), warm.worker.take_log(), Some(warm)),
        Err((Stop::Unsupported(why), _)) => return Err(format!("the target no longer starts: {why}")),
        Err((stop, log)) => (Observation { phase: Phase::Init, stop: Some(stop), ..Observation::default() }, log, None),
    };
    if let Some(Stop::Incomplete(why)) = seen.stop {
        return Err(why);
    }
    let seconds = start.elapsed().as_secs_f64();
    let executes = station.executes() && !job.work.commands.is_empty();
    let finding = oracle::examine(job, &seen, executes, manner.stored);

    let failed = finding.outcome.is_failure();
    let after = warm.iter().filter(|_| failed).flat_map(|warm| warm.history.clone()).collect();
    if let Some(mut warm) =
        warm.filter(|warm| manner.keep && warm.worker.is_alive() && leaves_worker_sound(station, &seen))
    {
        warm.remember(manner.test);
        pool.put(warm);
    }
    let upset = matches!(finding.outcome, Outcome::Hang | Outcome::DeviceLost) && station.executes() && !interrupted();
    if upset {
        station.distrust();
    }
    let counted = !failed || manner.alone || station.resets() == resets;
    let kernel_log = kernel_log.map(|(log, location)| log.lines_about(location)).unwrap_or_default();
    drop(turn);
    if upset {
        let _turn = station.turn(true);
        log += &card::reset(&station.target.reset, station.identity.location.as_deref());
    }
    let executed = executes && seen.submitted && finding.outcome != Outcome::Skip;
    let depth = if executed { Depth::Executed } else { Depth::Compiled };
    Ok(Attempt { finding, seen, depth, seconds, log, after, kernel_log, counted })
}

/// A compiler is a process of its own, but a driver lives in the worker, and so may a kernel's memory.
fn leaves_worker_sound(station: &Station, seen: &Observation) -> bool {
    let upset = matches!(seen.stop, Some(Stop::DeviceLost(_) | Stop::Error(_) | Stop::Crashed { .. } | Stop::Hung));
    station.target.api == Api::Toolchain || !upset && seen.overruns.is_empty()
}
