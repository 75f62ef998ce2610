//! Shows that an executed test can fail, for a check that cannot is worse than none.

mod wide;

use crate::job::pipeline::{PixelCheck, PixelRule};
use crate::job::{Check, Command, Comparison, Job, Observation, Outcome, Phase, ValueCheck};
use crate::oracle::{self, Finding, snapshot::Stored};

/// `job` has just passed with `seen`. `perform` runs another job on the same device, and fails unless it passes.
pub fn mutate(
    job: &Job,
    seen: &Observation,
    perform: impl FnOnce(&Job) -> Result<Observation, Box<Finding>>,
) -> Result<(), Box<Finding>> {
    let survives =
        |what: String| Err(Finding::new(Outcome::Error, Phase::Check, format!("it cannot fail: {what}")).into());
    let idle = idle(job);
    match perform(&idle) {
        Err(finding) if finding.is_incomplete => return Err(finding),
        Err(finding) if finding.outcome == Outcome::Wrong => {}
        other => {
            let outcome = other.map_or_else(|finding| finding.outcome, |_| Outcome::Pass);
            return survives(format!("with nothing run, it ends in {outcome}"));
        }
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
                    let at = check.offset + index * check.scalar.size();
                    if !mutants(check, index).iter().any(|mutant| is_caught(check.readback, at, mutant)) {
                        return survives(format!("element {index} of {} may be changed", check.label));
                    }
                }
            }
            Check::Pixels(PixelCheck { label, readback, format, width, rule, .. }) => {
                let first = match rule {
                    PixelRule::Colours { rect, .. } => Some(rect.y as usize * *width as usize + rect.x as usize),
                    PixelRule::Golden(golden) => golden.colours.iter().position(|colour| *colour != [None; 4]),
                    _ => None,
                };
                let may_change = |at: usize| {
                    let pixel = seen.readbacks[*readback].get(at..at + format.size()).unwrap_or_default();
                    !flips(pixel).iter().any(|mutant| is_caught(*readback, at, mutant))
                };
                if first.is_some_and(|first| may_change(first * format.size())) {
                    return survives(format!("the first pixel of {label} may be changed"));
                }
            }
            _ => {}
        }
        if let Some(what) = wide::passes_gross_errors(&alone.checks[0], seen, is_caught) {
            return survives(format!("the tolerance of {what}"));
        }
    }
    Ok(())
}

/// The job with no kernel launched and nothing drawn, and so with nothing to compile.
fn idle(job: &Job) -> Job {
    let mut idle = job.clone();
    idle.work.programs.clear();
    idle.work.pipelines.clear();
    idle.work.commands.retain(|command| !matches!(command, Command::Launch(_) | Command::Draw { .. }));
    idle.checks.retain(|check| matches!(check, Check::Values(_) | Check::Pixels(_)));
    idle
}

/// The first, the middle and the last of the checked elements.
fn probes(check: &ValueCheck) -> Vec<usize> {
    let checked: Vec<_> = check.checked().collect();
    [checked.first(), checked.get(checked.len() / 2), checked.last()].into_iter().flatten().copied().collect()
}

/// Values of an element of which the check must refuse one. Where there is one right answer and the
/// tolerance counts bits, that is the nearest value beyond it.
fn mutants(check: &ValueCheck, index: usize) -> Vec<Vec<u8>> {
    let bits = check.scalar.element(&check.expected, index);
    let bytes = |bits: u64| bits.to_le_bytes()[..check.scalar.size()].to_vec();
    let steps = |comparison| match comparison {
        Comparison::Exact => Some(0),
        Comparison::Ulp(most) => Some(most.ceil() as u64),
        _ => None,
    };
    let widest = check.comparisons(index).try_fold(0, |widest, comparison| Some(steps(comparison)?.max(widest)));
    let is_number = !check.scalar.number(bits).to_f64().is_nan();
    match widest.filter(|_| is_number && check.also.is_empty() && !check.unordered) {
        Some(widest) => vec![bytes(bits.wrapping_add(widest).wrapping_add(1))],
        // No flip takes a zero further than 2.
        None => [flips(&bytes(bits)), vec![bytes(0x7b7b_7b7b_7b7b_7b7b), bytes(bits)]].concat(),
    }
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
