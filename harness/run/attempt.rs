//! One attempt at a job: a worker performs it, and the oracle says how it ended.

use std::time::Instant;

use super::canary::PassedCanaries;
use super::card::{self, Suspect};
use super::pool::Pool;
use super::started::{StartedTarget, reported};
use crate::backend::Api;
use crate::job::{Depth, Job, Observation, Outcome, Part, Phase, Stop};
use crate::oracle::{self, Finding, snapshot::Stored};
use crate::worker::Deadlines;
use crate::worker::Incomplete;

/// How to make an attempt.
#[derive(Clone, Copy)]
pub struct AttemptOptions<'a> {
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
    /// It has readbacks only if it did not fail.
    pub seen: Observation,
    pub depth: Depth,
    pub seconds: f64,
    pub log: String,
    /// The tests that ran before it in the same worker, if it failed.
    pub after: Vec<String>,
    pub kernel_log: Vec<String>,
    /// False if it failed while another test ran that may be to blame for a fault of the card.
    pub counted: bool,
}

impl Attempt {
    /// One that ended before any worker was asked.
    pub fn of(finding: Finding) -> Self {
        let (seen, log, after, kernel_log) = Default::default();
        Self { finding, seen, depth: Depth::Compiled, seconds: 0.0, log, after, kernel_log, counted: true }
    }
}

pub fn attempt(device: &StartedTarget, pool: &Pool, job: &Job, options: AttemptOptions) -> Result<Attempt, Incomplete> {
    let turn = device.trusted_turn(pool, options.alone)?;
    if let Some(card) = device.card.as_ref().filter(|_| turn.as_ref().is_some_and(|turn| turn.has_host)) {
        card.ask_for_host(false);
    }
    let resets = device.resets();
    let watch = device.watch_kernel_log()?;
    let pooled = if options.fresh { None } else { pool.take(&device.target.name, resets) };
    let pooled = pooled.map_or_else(|| pool.start(&device.target, device.card.as_deref(), options.deadlines), Ok);

    let start = Instant::now();
    let (mut seen, mut log, pooled) = match pooled {
        Ok(mut pooled) => (pooled.worker.perform(&job.work, options.deadlines), pooled.worker.take_log(), Some(pooled)),
        Err((Stop::Unsupported(why), _)) => return Err(Incomplete(format!("the target no longer starts: {why}"))),
        Err((stop, log)) => (Observation { phase: Phase::Init, stop: Some(stop), ..Observation::default() }, log, None),
    };
    let seconds = start.elapsed().as_secs_f64();
    let is_shared = turn.is_some() && !options.alone;
    match &seen.stop {
        // The other tests may hold the card's memory, or its only context.
        Some(stop) if is_shared && (pooled.is_none() || matches!(stop, Stop::Incomplete(_))) => {
            drop((pooled, turn));
            return attempt(device, pool, job, AttemptOptions { alone: true, fresh: true, ..options });
        }
        Some(Stop::Incomplete(why)) => return Err(Incomplete(why.clone())),
        _ => {}
    }
    let executes = device.executes() && !job.work.commands.is_empty();
    let mut finding = oracle::examine(job, &seen, executes, options.stored);

    // What follows a complaint may be only its effect. But after a fault the device needs care, so that stays the outcome.
    let is_fault = seen.phase == Phase::Execute && seen.stop.is_some();
    if let Some(complaint) = oracle::complaint(&log).filter(|_| !is_fault && seen.part == Part::Executor) {
        let later = finding.outcome.is_failure().then(|| format!("\nThe test then ended in {finding}"));
        finding = Finding { detail: complaint.detail + &later.unwrap_or_default(), ..complaint };
    }

    // ROCm and Intel's runtime abort the process when the card faults.
    let aborted = turn.is_some() && seen.phase == Phase::Execute && finding.outcome == Outcome::Crash;
    let driver_noticed = aborted || matches!(finding.outcome, Outcome::Hang | Outcome::DeviceLost);
    let faults = watch();
    let cause = faults.iter().find(|fault| fault.names_card).or(faults.first());
    if let Some(fault) = cause.filter(|_| !driver_noticed) {
        finding = reported(fault);
    }
    oracle::notes::add_notes(&mut finding.detail, job, &seen);
    let faulted = (driver_noticed || cause.is_some()) && device.executes();
    device.canaries.iter().filter(|_| faulted).for_each(PassedCanaries::clear);
    let failed = finding.outcome.is_failure();
    if failed {
        // The finding has all that they show, and the next attempt needs their memory.
        seen.readbacks = Vec::new();
    }
    let room = pooled.iter().filter(|_| failed).try_for_each(|pooled| pooled.worker.check_room());

    let after = pooled.iter().filter(|_| failed).flat_map(|pooled| pooled.history.clone()).collect();
    let is_sound = room.is_ok() && cause.is_none() && leaves_worker_sound(device, &seen);
    if let Some(mut pooled) = pooled.filter(|pooled| options.keep && is_sound && pooled.worker.is_alive()) {
        pooled.remember(options.test);
        pool.put(pooled);
    }

    let mut counted = !(failed && is_shared && (faulted || device.resets() != resets));
    let reset = || card::reset(&device.target.reset, device.identity.location.as_deref());
    match device.card.as_ref().zip(turn).filter(|_| faulted) {
        Some((card, turn)) => {
            if !driver_noticed && !turn.has_host && cause.is_some_and(|fault| !fault.names_card) {
                // The line may be about another card, so the test must repeat it while those are idle.
                card.ask_for_host(true);
                counted = false;
            }
            if counted {
                card.host.convict(options.test);
            } else if cause.is_some() || finding.outcome != Outcome::Hang {
                let (test, signature) = (options.test.to_owned(), finding.signature.clone());
                card.host.suspect(Suspect { test, ran: start..Instant::now(), signature });
            }
            log += &card.recover(turn, options.alone, reset);
        }
        None if faulted => {
            device.distrust();
            log += &reset();
        }
        None => {}
    }
    room?;
    let executed = executes && seen.submitted && finding.outcome != Outcome::Skip;
    let depth = if executed { Depth::Executed } else { Depth::Compiled };
    let kernel_log = faults.into_iter().map(|fault| fault.line).collect();
    Ok(Attempt { finding, seen, depth, seconds, log, after, kernel_log, counted })
}

/// A compiler is a process of its own, but a driver lives in the worker, and so may a kernel's memory.
fn leaves_worker_sound(device: &StartedTarget, seen: &Observation) -> bool {
    let faulted = matches!(seen.stop, Some(Stop::DeviceLost(_) | Stop::Error(_) | Stop::Crashed { .. } | Stop::Hung));
    device.target.parts.api() == Api::Toolchain || !faulted && seen.overruns.is_empty()
}
