//! How one test changed between two runs.

use crate::expectation::Verdict;
use crate::job::{Depth, Outcome, Rate, Unit, words};
use crate::journal::{Exit, GONE_TARGET, GONE_TEST, Record};
use crate::oracle::signature::{without_counts, wrong_elements};

words! {
    /// A kind of change. They are printed in this order.
    Kind {
        NewlyFailing = "newly-failing",
        FailingDifferently = "failing-differently",
        /// It is flaky now, and no list says so.
        NewlyFlaky = "newly-flaky",
        /// Its outcome is `error`, whatever it was before.
        Broken = "broken",
        NewlySkipped = "newly-skipped",
        NoLongerExecuted = "no-longer-executed",
        /// It ran before, and is not in the new plan.
        Gone = "gone",
        Slower = "slower",
        NoLongerMeasured = "no-longer-measured",
        /// It is in the new plan, and has no result.
        Missing = "missing",
        Fixed = "fixed",
        /// It did not run before, and passes or is a known failure now.
        Added = "added",
        Faster = "faster",
        ResourcesChanged = "resources-changed",
        CodeChanged = "code-changed",
    }
}

impl Kind {
    pub fn exit(self) -> Exit {
        match self {
            Self::NewlyFailing | Self::FailingDifferently | Self::NewlyFlaky | Self::Broken => Exit::Fail,
            Self::NewlySkipped | Self::NoLongerExecuted | Self::Gone | Self::Slower | Self::NoLongerMeasured => {
                Exit::Fail
            }
            Self::Missing => Exit::Incomplete,
            Self::Fixed => Exit::Fixed,
            Self::Added | Self::Faster | Self::ResourcesChanged | Self::CodeChanged => Exit::Pass,
        }
    }

    pub fn title(self) -> String {
        match self {
            Self::NoLongerExecuted => "executed before, only compiled now".to_owned(),
            _ => self.word().replace('-', " "),
        }
    }

    /// The result whose outcome and signature say why, for the kinds that are grouped by them.
    pub fn cause<'a>(self, old: Option<&'a Record>, new: Option<&'a Record>) -> Option<&'a Record> {
        match self {
            Self::Fixed => old,
            Self::NewlyFailing | Self::FailingDifferently | Self::Broken | Self::NewlySkipped | Self::Missing => new,
            Self::Added => new.filter(|new| new.outcome.is_failure()),
            _ => None,
        }
    }
}

/// Every change from `old` to `new`, each with a note. `noise` is the least change of a rate that counts.
pub fn between(old: Option<&Record>, new: Option<&Record>, noise: f64) -> Vec<(Kind, String)> {
    let old = old.filter(|old| old.reach().is_some());
    // The result that stands for a test that is gone from a baseline is no test of the new run.
    let new = new.filter(|new| new.signature != GONE_TEST && new.signature != GONE_TARGET);
    let mut changes = Vec::from_iter(of_outcome(old, new));
    let Some((old, new)) = old.zip(new.filter(|new| new.reach().is_some())) else { return changes };
    // A failure may well end before executing, and is a change of its own.
    if (old.depth, new.depth) == (Depth::Executed, Depth::Compiled) && !new.outcome.is_failure() {
        // Not looking at the values fixes no wrong ones.
        changes = vec![(Kind::NoLongerExecuted, String::new())];
    }
    match (&old.evidence.rate, &new.evidence.rate) {
        (Some(old), Some(new)) if old.unit == new.unit => changes.extend(of_rate(old, new, noise)),
        (Some(_), _) if new.outcome == Outcome::Pass => changes.push((Kind::NoLongerMeasured, String::new())),
        _ => {}
    }
    let (old, new) = (&old.evidence, &new.evidence);
    let resources = old.stats.iter().filter_map(|(name, before)| {
        new.stats.get(name).filter(|after| *after != before).map(|after| format!("{name} {before} -> {after}"))
    });
    let resources = resources.collect::<Vec<_>>().join(", ");
    if !resources.is_empty() {
        changes.push((Kind::ResourcesChanged, resources));
    }
    if old.code_digest.is_some() && new.code_digest.is_some() && old.code_digest != new.code_digest {
        changes.push((Kind::CodeChanged, String::new()));
    }
    changes
}

/// `old` is `None` unless the test ran.
fn of_outcome(old: Option<&Record>, new: Option<&Record>) -> Option<(Kind, String)> {
    let Some(new) = new else { return old.map(|_| (Kind::Gone, String::new())) };
    let is_flaky = |record: &Record| record.verdict == Verdict::Flaky;
    // A flaky test has passed, which is what a later result is measured against.
    let old_failure = old.filter(|old| old.outcome.is_failure() && !is_flaky(old));
    let kind = match (old, new.outcome) {
        _ if new.verdict == Verdict::Missing => Kind::Missing,
        (_, Outcome::Error) => Kind::Broken,
        (None, Outcome::Skip) => return None,
        (Some(old), Outcome::Skip) if !old.ran() && new.reach().is_some() => return None,
        (Some(_), Outcome::Skip) => Kind::NewlySkipped,
        _ if is_flaky(new)
            && (!new.is_regression() || old.is_some_and(|old| is_flaky(old) && fails_alike(old, new))) =>
        {
            return None;
        }
        _ if is_flaky(new) => Kind::NewlyFlaky,
        (None, outcome) if outcome == Outcome::Pass || new.verdict == Verdict::Known => Kind::Added,
        (_, Outcome::Pass) => old_failure.map(|_| Kind::Fixed)?,
        _ => match old_failure {
            None => Kind::NewlyFailing,
            Some(old) if fails_alike(old, new) => return None,
            Some(_) => Kind::FailingDifferently,
        },
    };
    let was = match (kind, old_failure) {
        (Kind::NewlyFailing, _) if old.is_none() => Some("did not run before".to_owned()),
        (Kind::Fixed, _) | (_, None) => None,
        (_, Some(old)) => Some(format!("was {}: {}", old.outcome, old.signature)),
    };
    let known = new.evidence.expectation.as_ref().filter(|_| new.verdict == Verdict::Known);
    let known = known.map(|cited| format!("known at {}:{}", cited.file, cited.line));
    Some((kind, was.into_iter().chain(known).collect::<Vec<_>>().join("; ")))
}

fn fails_alike(old: &Record, new: &Record) -> bool {
    // The first release named only the first check that failed, and did not count its elements.
    let is_uncounted = wrong_elements(&old.signature) == 0 && wrong_elements(&new.signature) > 0;
    let count = |record: &Record| record.evidence.detail.split(" differ").next().map(str::to_owned);
    let counts_agree = || count(new) == count(old);
    old.outcome == new.outcome
        && (old.signature == new.signature
            || is_uncounted && old.signature == without_counts(&new.signature) && counts_agree())
}

/// The samples of one run share that run's clocks and load, so their spread alone understates the noise.
fn of_rate(old: &Rate, new: &Rate, noise: f64) -> Option<(Kind, String)> {
    let rise = new.median - old.median;
    if rise.abs() <= (old.spread + new.spread).max(noise * old.median) {
        return None;
    }
    let is_latency = new.unit == Unit::Microseconds;
    let kind = if (rise > 0.0) == is_latency { Kind::Slower } else { Kind::Faster };
    Some((kind, format!("{:.2} -> {:.2} {} ({:+.1}%)", old.median, new.median, new.unit, 100.0 * rise / old.median)))
}
