//! Shows that an executed test can fail, for a check that cannot is worse than none.

use crate::job::pipeline::{self, PixelCheck, PixelRule};
use crate::job::{Check, Command, Comparison, Job, Observation, Outcome, Phase, Scalar, ValueCheck};
use crate::oracle::{self, Finding, snapshot::Stored};

/// `job` has just passed with `seen`. `perform` runs another job on the same device.
pub fn mutate(job: &Job, seen: &Observation, perform: impl FnOnce(&Job) -> Outcome) -> Result<(), Box<Finding>> {
    let survives =
        |what: String| Err(Finding::new(Outcome::Error, Phase::Check, format!("it cannot fail: {what}")).into());
    let idle = idle(job);
    match perform(&idle) {
        Outcome::Wrong => {}
        other => return survives(format!("with nothing run, it ends in {other}")),
    }
    for check in idle.checks {
        let alone = Job { checks: vec![check], ..Job::default() };
        let is_caught = |readback: usize, offset: usize, bytes: &[u8]| {
            let mut seen = Observation { readbacks: seen.readbacks.clone(), ..Observation::default() };
            let place = seen.readbacks.get_mut(readback).and_then(|all| all.get_mut(offset..offset + bytes.len()));
            place.map(|place| place.copy_from_slice(bytes)).is_some()
                && oracle::examine(&alone, &seen, true, Stored::NotWanted).outcome == Outcome::Wrong
        };
        match &alone.checks[0] {
            Check::Values(check) => {
                for index in probes(check) {
                    let at = index * check.scalar.size();
                    let mutants = mutants(check, &check.expected[at..at + check.scalar.size()]);
                    if !mutants.iter().any(|mutant| is_caught(check.readback, check.offset + at, mutant)) {
                        return survives(format!("element {index} of {} may be changed", check.label));
                    }
                }
            }
            Check::Pixels(PixelCheck {
                label, readback, format, width, rule: PixelRule::Colours { rect, .. }, ..
            }) => {
                let at = (rect.y as usize * *width as usize + rect.x as usize) * format.size();
                let pixel = seen.readbacks[*readback].get(at..at + format.size()).unwrap_or_default();
                if !flips(pixel).iter().any(|mutant| is_caught(*readback, at, mutant)) {
                    return survives(format!("the first pixel of {label} may be changed"));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The job with no kernel launched and nothing drawn, and so with nothing to compile.
fn idle(job: &Job) -> Job {
    let mut idle = job.clone();
    idle.work.programs.clear();
    idle.work.objects.pipelines.clear();
    idle.work.commands.retain(|command| {
        !matches!(
            command,
            Command::Launch(_) | Command::Pipeline(pipeline::Command::Dispatch { .. } | pipeline::Command::Draw { .. })
        )
    });
    idle.checks.retain(|check| matches!(check, Check::Values(_) | Check::Pixels(_)));
    idle
}

/// The first, the middle and the last of the checked elements.
fn probes(check: &ValueCheck) -> Vec<usize> {
    let all = 0..check.expected.len() / check.scalar.size();
    let checked: Vec<_> = all.filter(|index| check.unchecked.binary_search(index).is_err()).collect();
    [checked.first(), checked.get(checked.len() / 2), checked.last()].into_iter().flatten().copied().collect()
}

/// Values of which the check must refuse one. Where the tolerance counts bits, that is the nearest value beyond it.
fn mutants(check: &ValueCheck, expected: &[u8]) -> Vec<Vec<u8>> {
    let mut wide = [0; 8];
    wide[..expected.len()].copy_from_slice(expected);
    let bits = u64::from_le_bytes(wide);
    let exponent: u64 = match check.scalar {
        Scalar::F16 => 0x1f << 10,
        Scalar::F32 => 0xff << 23,
        Scalar::F64 => 0x7ff << 52,
        _ => 0,
    };
    let mutant = match check.comparison {
        // Any NaN is as good as another, so one is made finite.
        Comparison::Exact | Comparison::Ulp(_) if exponent != 0 && bits & exponent == exponent => bits ^ exponent,
        Comparison::Exact => bits ^ 1,
        Comparison::Ulp(ulp) => bits.wrapping_add(ulp as u64 + 1),
        _ => return [flips(expected), vec![expected.to_vec()]].concat(),
    };
    vec![mutant.to_le_bytes()[..expected.len()].to_vec()]
}

/// `bytes` with each bit flipped in turn.
fn flips(bytes: &[u8]) -> Vec<Vec<u8>> {
    let flip = |bit: usize| {
        let mut flipped = bytes.to_vec();
        flipped[bit / 8] ^= 1 << (bit % 8);
        flipped
    };
    (0..bytes.len() * 8).rev().map(flip).collect()
}
