//! Takes a test's expected values from another target, for `--reference`.

use std::mem;
use std::time::Duration;

use super::attempt::{Attempt, AttemptOptions, attempt};
use super::runner::Runner;
use super::started::StartedTarget;
use crate::job::{Check, Depth, Job, Outcome, Work};
use crate::oracle::NO_REFERENCE;
use crate::plan::processors;
use crate::scenario::Needs;
use crate::targets::{Target, TargetName};
use crate::worker::Incomplete;

/// Why a job has no expected values. Neither is the fault of the target under test.
#[derive(Debug, thiserror::Error)]
pub(super) enum NoAnswer {
    #[error("it is its own reference, so there is nothing to compare it with")]
    Itself,
    #[error(transparent)]
    Failed(#[from] Incomplete),
}

impl Runner<'_> {
    /// Completes the checks of `job` that await a reference, for any target, if a reference was named.
    pub fn complete(&self, job: &mut Job, timeout: Option<Duration>) -> Result<(), Incomplete> {
        let Some(first) = self.references.first() else { return Ok(()) };
        let asked = self.ask_reference(None, job, self.options(&first.name, timeout));
        asked.map(drop).map_err(|why| Incomplete(why.to_string()))
    }

    /// Completes the checks of `job` that await a reference, if `device` is to execute it. The first reference that
    /// does not skip the job gives the values, and is returned.
    pub(super) fn ask_reference(
        &self,
        device: Option<&StartedTarget>,
        job: &mut Job,
        options: AttemptOptions,
    ) -> Result<Option<&TargetName>, NoAnswer> {
        if !job.awaits_reference() || device.is_some_and(|device| !device.executes()) {
            return Ok(None);
        }
        let mut skips = Vec::new();
        for reference in &self.references {
            let name = &reference.name;
            if device.is_some_and(|device| *name == device.target.name) {
                return Err(NoAnswer::Itself);
            }
            let unusable = |why: String| Incomplete(format!("the reference {name} gave no values: {why}"));
            match self.try_on(reference, job, options).map_err(|why| unusable(why.0))? {
                Attempt { finding, .. } if finding.outcome == Outcome::Skip => {
                    skips.push(unusable(finding.signature).0)
                }
                Attempt { finding, .. } if finding.outcome.is_failure() => {
                    return Err(unusable(finding.to_string()).into());
                }
                Attempt { depth: Depth::Compiled, .. } => return Err(unusable("it does not execute".into()).into()),
                Attempt { seen, .. } => {
                    return Ok(job.adopt(&seen.readbacks).map(|()| Some(name)).map_err(unusable)?);
                }
            }
        }
        Err(Incomplete(if skips.is_empty() { NO_REFERENCE.into() } else { skips.join("; ") }).into())
    }

    /// One attempt at the work of `job`. The reference must get right whatever values are known without it.
    fn try_on(&self, reference: &Target, job: &mut Job, options: AttemptOptions) -> Result<Attempt, Incomplete> {
        let language = job.work.programs.last().map(|program| program.language);
        let needs = Needs { language, launches: true, ..Needs::default() };
        let Some(processor) = processors(&needs, reference).into_iter().next() else {
            let skip = crate::oracle::Finding::new(Outcome::Skip, Default::default(), "it does not take the language");
            return Ok(Attempt::of(skip));
        };
        let device = self.device(reference)?;
        let is_known =
            |check: &&Check| matches!(check, Check::Values(_) | Check::Pixels(_)) && !check.awaits_reference();
        let checks = job.checks.iter().filter(is_known).cloned().collect();
        // The buffers are lent, since they can be large.
        let buffers = mem::take(&mut job.work.buffers);
        let work = Work { buffers, arch: processor.map(str::to_owned), wants_code: false, ..job.work.clone() };
        let asked = Job { work, checks, ..Job::default() };
        let attempted = attempt(device, &self.pool, &asked, options);
        job.work.buffers = asked.work.buffers;
        attempted
    }
}
