//! Which earlier tests a failure needs, when it shows only after others have run in the same process.

use crate::job::Outcome;
use crate::oracle::signature::without_counts;
use crate::plan::Test;
use crate::run::Runner;
use crate::worker::Incomplete;

/// How often the test is tried alone, and after the tests that were found. A random failure would fool a single try.
pub const TRIALS: usize = 3;

pub enum Cause<'a> {
    /// It failed this many of the trials with nothing before it.
    Alone(usize),
    /// It did not fail again after all the earlier tests, or not in each trial after those that were found.
    Unsteady,
    /// It fails after these, in this order, and passes without any one of them.
    After(Vec<&'a Test<'a>>),
}

/// `failure` is the outcome and signature of `test`, when it ran after `earlier`.
pub fn cause<'a>(
    runner: &Runner,
    earlier: Vec<&'a Test<'a>>,
    test: &Test,
    failure: (Outcome, &str),
) -> Result<Cause<'a>, Incomplete> {
    let fails_after = |earlier: &[&Test]| {
        let finding = runner.try_in_turn(earlier, test)?.finding;
        Ok(finding.outcome == failure.0 && without_counts(&finding.signature) == without_counts(failure.1))
    };
    let failures_after = |earlier: &[&Test]| -> Result<usize, Incomplete> {
        (0..TRIALS).map(|_| fails_after(earlier).map(usize::from)).sum()
    };
    match failures_after(&[])? {
        0 if fails_after(&earlier)? => {}
        0 => return Ok(Cause::Unsteady),
        failures => return Ok(Cause::Alone(failures)),
    }
    let needed = fewest(earlier, fails_after)?;
    Ok(if failures_after(&needed)? == TRIALS && !needed.is_empty() { Cause::After(needed) } else { Cause::Unsteady })
}

/// Leaves out ever smaller runs of `items` while `holds`, until no single one can go.
pub fn fewest<T: Clone, E>(mut items: Vec<T>, mut holds: impl FnMut(&[T]) -> Result<bool, E>) -> Result<Vec<T>, E> {
    let mut width = items.len().div_ceil(2).max(1);
    loop {
        let (before, mut start) = (items.len(), 0);
        while start < items.len() {
            let rest = [&items[..start], &items[items.len().min(start + width)..]].concat();
            if holds(&rest)? {
                items = rest;
            } else {
                start += width;
            }
        }
        if width == 1 && items.len() == before {
            return Ok(items);
        }
        width = width.div_ceil(2);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn three_of_two_thousand_are_found_in_few_trials() {
        let mut trials = 0;
        let holds = |items: &[u32]| {
            trials += 1;
            Ok::<_, ()>([3, 1000, 1999].iter().all(|item| items.contains(item)))
        };
        assert_eq!(super::fewest((0..2000).collect(), holds), Ok(vec![3, 1000, 1999]));
        assert!(trials < 80, "{trials}");
    }
}
