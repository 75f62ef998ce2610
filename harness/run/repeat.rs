//! `--repeat`: how often a test fails.

use super::attempt::{Attempt, AttemptOptions, attempt};
use super::pool::Pool;
use super::started::StartedTarget;
use crate::job::{Job, Outcome};
use crate::journal::Repeats;
use crate::worker::{Incomplete, interrupted};

/// Makes `times` attempts that count, and returns the first of each outcome and signature, with the time of them all.
/// A test that is skipped or in error has no rate.
pub fn repeat(
    device: &StartedTarget,
    pool: &Pool,
    job: &Job,
    options: AttemptOptions,
    times: u32,
) -> Result<(Vec<Attempt>, Option<Repeats>), Incomplete> {
    let (mut kinds, mut repeats, mut next) = (Vec::<Attempt>::new(), Repeats { runs: 0, failures: 0 }, options);
    while repeats.runs < times && (repeats.runs == 0 || !interrupted()) {
        let mut made = match attempt(device, pool, job, next) {
            // A failure stands, though the device has not come back for the rest.
            Err(_) if repeats.failures > 0 => break,
            made => made?,
        };
        let outcome = made.finding.outcome;
        if matches!(outcome, Outcome::Skip | Outcome::Error) && repeats.failures == 0 {
            return Ok((vec![made], None));
        }
        // A worker in which the test failed may be damaged, and would fail every later attempt too.
        (next.fresh, next.alone) = (options.fresh || outcome.is_failure(), next.alone || !made.counted);
        if !made.counted {
            continue;
        }
        if repeats.runs > 0 {
            // Earlier tests are suspects only if the first attempt was the one failure.
            made.after.clear();
            kinds.iter_mut().filter(|_| outcome.is_failure()).for_each(|kind| kind.after.clear());
        }
        if outcome.is_failure() && repeats.failures > 0 {
            // Only the first failure is saved in full.
            (made.finding.arrays, made.finding.images, made.seen) = Default::default();
        }
        repeats.runs += 1;
        repeats.failures += u32::from(outcome.is_failure());
        let is_alike =
            |kind: &&mut Attempt| (kind.finding.outcome, &kind.finding.signature) == (outcome, &made.finding.signature);
        match kinds.iter_mut().find(is_alike) {
            Some(kind) => kind.seconds += made.seconds,
            None => kinds.push(made),
        }
    }
    Ok((kinds, Some(repeats)))
}
