//! Compiles a test's programs before it takes its card, so that the card meanwhile executes another test.

use std::time::Instant;

use super::attempt::{Attempt, AttemptOptions, attempt};
use super::runner::Runner;
use super::started::StartedTarget;
use crate::job::{Job, Outcome, Stop};
use crate::oracle::{self, Finding, snapshot::Stored};
use crate::targets::Target;
use crate::worker::Incomplete;

impl Runner<'_> {
    /// Whether a test would otherwise compile while it holds a card that other tests wait for.
    pub(super) fn compiles_ahead(&self, device: &StartedTarget, job: &Job, options: AttemptOptions) -> bool {
        let parts = &device.target.parts;
        let is_queued = device.card.is_some() && options.alone && self.settings.jobs > 1;
        is_queued && job.work.programs.iter().any(|program| program.compiles <= 1 && parts.compiles_apart(program))
    }

    /// An attempt whose code comes from a worker that never opens the card. What fails there is compiled again by the
    /// card's own worker, which knows what the card lacks. If it then passes, the failure comes first, as a flake's.
    pub(super) fn attempt_compiled_ahead(
        &self,
        device: &StartedTarget,
        job: &mut Job,
        options: AttemptOptions,
    ) -> Result<Vec<Attempt>, Incomplete> {
        let folder = tempfile::Builder::new().prefix("gauntlet-").tempdir().ok();
        job.work.handover = folder.as_ref().map(|folder| folder.path().to_owned());
        let ahead = self.compile(device, job, options);
        let mut made = attempt(device, &self.pool, job, options)?;
        match ahead {
            Some(ahead) if ahead.seen.stop.is_none() => {
                (made.seconds, made.log) = (ahead.seconds + made.seconds, ahead.log + &made.log);
            }
            Some(ahead) if ahead.finding.outcome.is_failure() && made.finding.outcome == Outcome::Pass => {
                return Ok(vec![ahead, made]);
            }
            _ => {}
        }
        Ok(vec![made])
    }

    /// `None` if the machine was short of something.
    fn compile(&self, device: &StartedTarget, job: &Job, options: AttemptOptions) -> Option<Attempt> {
        let name = format!("the compilers of {}", device.target.name);
        let start_worker = || {
            let mut compilers = Target { name: name.clone().into(), ..device.target.clone() };
            compilers.parts.executor.iter_mut().for_each(|part| part.compiles_for = Some(device.identity.clone()));
            self.pool.start(&compilers, None, options.deadlines).ok()
        };
        let mut pooled = self.pool.take(&name, 0).or_else(start_worker)?;

        let start = Instant::now();
        let seen = pooled.worker.perform(&job.work, options.deadlines);
        let (seconds, log) = (start.elapsed().as_secs_f64(), pooled.worker.take_log());
        let (finding, after) = match &seen.stop {
            Some(Stop::Incomplete(_)) => return None,
            Some(_) => {
                pooled.worker.check_room().ok()?;
                (oracle::examine(job, &seen, false, Stored::NotWanted), pooled.history)
            }
            None => {
                pooled.remember(options.test);
                self.pool.put(pooled);
                (Finding::new(Outcome::Pass, seen.phase, ""), Vec::new())
            }
        };
        Some(Attempt { seen, seconds, log, after, ..Attempt::of(finding) })
    }
}
