//! One statistic of compiled code, such as the number of registers, over the runs of one target.

use std::collections::HashMap;

use serde::Serialize;

/// How many of the tests that changed most are plotted on their own.
const MAX_MOVERS: usize = 20;

#[derive(Default)]
pub struct Statistic {
    /// The points at which any test had it.
    points: Vec<usize>,
    cases: HashMap<usize, Steps>,
}

#[derive(Default)]
struct Steps {
    seen: usize,
    /// Each new value, with the point from which it holds.
    values: Vec<(usize, u64)>,
}

/// A value for each point.
type Values = Vec<Option<u64>>;

#[derive(Serialize)]
pub struct Plotted<'a> {
    name: &'a str,
    /// How many tests have it at every point. Only they are summed, or a new test would look like worse code.
    tests: usize,
    totals: Values,
    movers: Vec<(&'a str, Values)>,
}

impl Statistic {
    pub fn add(&mut self, point: usize, case: usize, value: u64) {
        if self.points.last() != Some(&point) {
            self.points.push(point);
        }
        let steps = self.cases.entry(case).or_default();
        steps.seen += 1;
        if steps.values.last().is_none_or(|&(_, last)| last != value) {
            steps.values.push((point, value));
        }
    }

    /// `None` if no test has it at every point. `cases` holds the names by index.
    pub fn plotted<'a>(&self, name: &'a str, points: usize, cases: &[&'a str]) -> Option<Plotted<'a>> {
        let common = self.cases.iter().filter(|(_, steps)| steps.seen == self.points.len());
        let mut common: Vec<_> = common.map(|(&case, steps)| (cases[case], steps)).collect();
        let along = |value: &dyn Fn(usize) -> u64| -> Values {
            (0..points).map(|point| self.points.contains(&point).then(|| value(point))).collect()
        };
        let totals = along(&|point| common.iter().fold(0, |sum: u64, (_, steps)| sum.saturating_add(steps.at(point))));
        let tests = common.len();
        common.retain(|(_, steps)| steps.range() > 0);
        common.sort_by_cached_key(|&(case, steps)| (std::cmp::Reverse(steps.range()), case));
        let movers = common.iter().take(MAX_MOVERS).map(|&(case, steps)| (case, along(&|point| steps.at(point))));
        (tests > 0).then(|| Plotted { name, tests, totals, movers: movers.collect() })
    }
}

impl Steps {
    fn at(&self, point: usize) -> u64 {
        self.values.iter().rfind(|(from, _)| *from <= point).map_or(0, |&(_, value)| value)
    }

    fn range(&self) -> u64 {
        let values = || self.values.iter().map(|&(_, value)| value);
        values().max().unwrap_or(0) - values().min().unwrap_or(0)
    }
}
