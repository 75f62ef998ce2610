//! The code statistics of two runs, summed up as Mesa's shader-db does.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::Serialize;

use crate::job::statistics::is_more_better;
use crate::journal::{Exit, Gate, Record};

/// One statistic of one pair of targets, over the tests that have it on both sides.
#[derive(Default, Serialize)]
pub struct Statistic<'a> {
    /// The new target.
    pub target: String,
    pub name: &'a str,
    pub more_is_better: bool,
    pub tests: usize,
    pub total: Step,
    /// The total of the tests that are helped or hurt.
    pub affected: Step,
    /// Each list begins with the largest relative change.
    pub helped: Vec<Moved<'a>>,
    pub hurt: Vec<Moved<'a>>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Step {
    pub old: u64,
    pub new: u64,
}

#[derive(Serialize)]
pub struct Moved<'a> {
    pub test: &'a str,
    #[serde(flatten)]
    pub step: Step,
}

impl Step {
    /// It is infinite for a rise from zero.
    fn percent(self) -> f64 {
        if self.old == self.new { 0.0 } else { 100.0 * (self.new as f64 - self.old as f64) / self.old as f64 }
    }

    fn add(&mut self, other: Self) {
        *self = Self { old: self.old.saturating_add(other.old), new: self.new.saturating_add(other.new) };
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} -> {}", self.old, self.new)?;
        if self.old == 0 { Ok(()) } else { write!(f, " ({:+.2}%)", self.percent()) }
    }
}

impl Statistic<'_> {
    pub fn has_changed(&self) -> bool {
        !self.helped.is_empty() || !self.hurt.is_empty()
    }

    /// By how many percent the total got worse.
    fn loss(&self) -> f64 {
        if self.more_is_better { -self.total.percent() } else { self.total.percent() }
    }
}

/// The statistics of the pairs of results of one pair of targets, worst first.
pub(super) fn of<'a>(target: &str, results: impl Iterator<Item = (&'a Record, &'a Record)>) -> Vec<Statistic<'a>> {
    let mut all = BTreeMap::<&str, Statistic>::new();
    // A test that stopped early may have the code of only some of its shaders.
    for (old, new) in results.filter(|(old, new)| old.phase == new.phase) {
        for (name, &before) in &old.evidence.stats {
            let Some(&after) = new.evidence.stats.get(name) else { continue };
            let statistic = all.entry(name).or_insert_with(|| Statistic {
                target: target.to_owned(),
                name,
                more_is_better: is_more_better(name),
                ..Statistic::default()
            });
            let step = Step { old: before, new: after };
            statistic.tests += 1;
            statistic.total.add(step);
            if before != after {
                statistic.affected.add(step);
                let is_better = (after > before) == statistic.more_is_better;
                let list = if is_better { &mut statistic.helped } else { &mut statistic.hurt };
                list.push(Moved { test: &new.test, step });
            }
        }
    }
    let mut all = Vec::from_iter(all.into_values());
    for list in all.iter_mut().flat_map(|statistic| [&mut statistic.helped, &mut statistic.hurt]) {
        let distance = |moved: &Moved| moved.step.old.abs_diff(moved.step.new);
        let size = |moved: &Moved| moved.step.percent().abs();
        list.sort_by(|a, b| size(b).total_cmp(&size(a)).then(distance(b).cmp(&distance(a))));
    }
    all.sort_by(|a, b| b.loss().total_cmp(&a.loss()));
    all
}

/// `--threshold [STATISTIC=]PERCENT`.
#[derive(Clone, Debug)]
pub struct Threshold {
    /// `None` is every statistic that has no threshold of its own.
    name: Option<String>,
    percent: f64,
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, number) = text.rsplit_once('=').map_or((None, text), |(name, number)| (Some(name), number));
        let percent = number.trim_end_matches('%').parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
        let percent = percent.ok_or("give a percentage, as in 2 or instructions=0.5")?;
        Ok(Self { name: name.map(str::to_lowercase), percent })
    }
}

/// Fails the gate for each total that got worse by more than its threshold, and for a threshold that checked nothing.
pub(super) fn hold_to(thresholds: &[Threshold], statistics: &[Statistic], gate: &mut Gate) {
    for statistic in statistics {
        let Statistic { target, name, total, .. } = statistic;
        let named = |name: Option<&str>| thresholds.iter().rfind(|threshold| threshold.name.as_deref() == name);
        if let Some(Threshold { percent, .. }) = named(Some(name)).or(named(None))
            && statistic.loss() > *percent
        {
            gate.add(Exit::Fail, format!("{name} on {target} got worse by more than {percent}%: {total}"));
        }
    }
    for Threshold { name, .. } in thresholds {
        if !statistics.iter().any(|statistic| name.as_deref().is_none_or(|name| name == statistic.name)) {
            let what = name.as_ref().map_or("code statistics".into(), |name| format!("the statistic `{name}`"));
            gate.add(Exit::Fail, format!("--threshold: no test has {what} on both sides"));
        }
    }
}
