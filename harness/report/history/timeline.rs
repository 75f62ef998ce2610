//! A target's history, as `history.js` reads it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::statistic::Plotted;
use super::{Case, Cell, Point, Target};
use crate::job::{Depth, Outcome, Unit};

/// A test that turns between passing and failing this often is flaky. Two turns are a bug and its fix.
const FLAKY_TURNS: usize = 3;

#[derive(Serialize)]
pub struct Timeline<'a> {
    target: &'a str,
    points: &'a [Point],
    failures: Vec<Failure<'a>>,
    flakes: Vec<Flake<'a>>,
    rates: Vec<Rates<'a>>,
    statistics: Vec<Plotted<'a>>,
}

/// The cases that failed in one way, in the same runs.
#[derive(Serialize)]
struct Failure<'a> {
    outcome: Outcome,
    signature: &'a str,
    /// A [`letter`] for each point.
    strip: String,
    cases: Vec<&'a str>,
}

#[derive(Serialize)]
struct Flake<'a> {
    case: &'a str,
    tries: u64,
    failures: u64,
    strip: String,
}

#[derive(Serialize)]
struct Rates<'a> {
    case: &'a str,
    unit: Unit,
    values: Vec<Option<f64>>,
}

impl<'a> Timeline<'a> {
    pub(super) fn new(name: &'a str, target: &'a Target) -> Self {
        let points = &target.points[..];
        let mut names = vec![""; target.cases.len()];
        target.names.iter().for_each(|(name, &index)| names[index] = name);
        let bugs: BTreeMap<_, _> = target.bugs.iter().map(|(bug, &number)| (number, bug)).collect();
        let (mut alike, mut flakes, mut rates) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
        for (&name, case) in names.iter().zip(&target.cases) {
            for bug in case.ran().filter_map(|cell| cell.bug).collect::<BTreeSet<_>>() {
                alike.entry((bug, case.strip(points, |found| found == bug))).or_default().push(name);
            }
            let telling = case.telling();
            if is_flaky(&telling, points) {
                let sum = |part: fn(&Cell) -> u32| telling.iter().map(|(_, cell)| u64::from(part(cell))).sum();
                let (tries, failures) = (sum(|cell| cell.tries), sum(|cell| cell.failures));
                flakes.push(Flake { case: name, tries, failures, strip: case.strip(points, |_| true) });
            }
            if let Some(&(_, unit, _)) = case.rates.last() {
                let mut values = vec![None; points.len()];
                let comparable = case.rates.iter().filter(|rate| rate.1 == unit);
                comparable.for_each(|&(point, _, median)| values[point] = Some(median));
                rates.push(Rates { case: name, unit, values });
            }
        }
        let failures = alike.into_iter().map(|((bug, strip), cases)| {
            let (outcome, signature) = bugs[&bug];
            Failure { outcome: *outcome, signature, strip, cases }
        });
        let statistics = target.statistics.iter().filter_map(|(name, it)| it.plotted(name, points.len(), &names));
        Self { target: name, points, failures: failures.collect(), flakes, rates, statistics: statistics.collect() }
    }
}

impl Case {
    fn ran(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().flatten()
    }

    fn strip(&self, points: &[Point], is_meant: impl Fn(u32) -> bool) -> String {
        let needs_execution = self.needs_execution(&is_meant);
        let cells = (0..points.len()).map(|point| self.cells.get(point).copied().flatten());
        cells.map(|cell| cell.map_or('-', |cell| letter(cell, &is_meant, needs_execution))).collect()
    }

    fn needs_execution(&self, is_meant: impl Fn(u32) -> bool) -> bool {
        self.ran().filter(|cell| cell.bug.is_some_and(&is_meant)).all(|cell| cell.depth == Depth::Executed)
    }

    /// The results that got far enough to fail, with their points.
    fn telling(&self) -> Vec<(usize, Cell)> {
        let needs_execution = self.needs_execution(|_| true);
        let ran = self.cells.iter().enumerate().filter_map(|(point, cell)| Some((point, (*cell)?)));
        ran.filter(|(_, cell)| !needs_execution || cell.depth == Depth::Executed).collect()
    }
}

/// Whether a test both passed and failed on one build, or keeps turning from one build to the next.
fn is_flaky(ran: &[(usize, Cell)], points: &[Point]) -> bool {
    let turns = ran.iter().zip(ran.iter().skip(1));
    let turns = turns.filter(|((_, a), (_, b))| a.bug.is_some() != b.bug.is_some());
    let mut turns = turns.filter(|((_, a), (_, b))| !a.is_changed && !b.is_changed);
    ran.iter().any(|(_, cell)| (1..cell.tries).contains(&cell.failures))
        || turns.clone().count() >= FLAKY_TURNS
        || turns.any(|((from, _), (to, _))| points[from + 1..=*to].iter().all(|point| point.is_rerun))
}

/// What a result says of one failure: it has it (`x`), or in some tries (`~`); it has not (`.`); another failure may
/// hide it (`o`); or it did not get far enough to tell (`-`).
fn letter(cell: Cell, is_meant: impl Fn(u32) -> bool, needs_execution: bool) -> char {
    match cell.bug {
        Some(bug) if is_meant(bug) && cell.failures < cell.tries => '~',
        Some(bug) if is_meant(bug) => 'x',
        Some(_) if !cell.is_changed => 'o',
        _ if needs_execution && cell.depth == Depth::Compiled => '-',
        _ => '.',
    }
}
