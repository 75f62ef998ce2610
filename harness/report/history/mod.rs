//! What each target did in a series of runs. It keeps a few bytes of each result, so that a series can be long.

mod statistic;
mod timeline;

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::overview::{Column, run_name};
use super::{text, versions};
use crate::job::{Depth, Outcome, Unit};
use crate::journal::{Record, Run, TargetRecord};
use statistic::Statistic;
pub use timeline::Timeline;

#[derive(Default)]
pub struct History {
    targets: BTreeMap<String, Target>,
}

#[derive(Default)]
struct Target {
    points: Vec<Point>,
    /// The target and the suite's digest in the last of them.
    latest: Option<(TargetRecord, String)>,
    /// Gives each case its index in `cases`.
    names: HashMap<String, usize>,
    cases: Vec<Case>,
    /// Numbers each way to fail.
    bugs: HashMap<(Outcome, String), u32>,
    statistics: BTreeMap<String, Statistic>,
}

/// One run of one target.
#[derive(Serialize)]
struct Point {
    name: String,
    started: u64,
    version: String,
    restrictions: Vec<String>,
    passed: usize,
    failed: usize,
    not_run: usize,
    /// Whether the build, its variables and the suite are those of the run before.
    #[serde(skip)]
    is_rerun: bool,
}

#[derive(Default)]
struct Case {
    /// One for each point, up to the last in which the case ran.
    cells: Vec<Option<Cell>>,
    /// Medians, by the index of the point.
    rates: Vec<(usize, Unit, f64)>,
}

/// What is kept of a result that ran.
#[derive(Clone, Copy)]
struct Cell {
    bug: Option<u32>,
    depth: Depth,
    /// Whether only its snapshot differs, so that every other check passed.
    is_changed: bool,
    tries: u32,
    failures: u32,
}

impl History {
    pub fn add(&mut self, run: &Run) {
        for column in Column::all(run) {
            self.targets.entry(column.label.clone()).or_default().add(&column);
        }
    }

    /// Those of the targets that are in more than one run.
    pub fn timelines(&self) -> Vec<Timeline<'_>> {
        let recurring = self.targets.iter().filter(|(_, target)| target.points.len() > 1);
        recurring.map(|(name, target)| Timeline::new(name, target)).collect()
    }
}

impl Target {
    fn add(&mut self, column: &Column) {
        let (manifest, now) = (&column.run.manifest, self.points.len());
        let (mut passed, mut failed) = (0, 0);
        for record in column.records.iter().filter(|record| record.ran()) {
            let cell = self.cell(record);
            *(if cell.bug.is_some() { &mut failed } else { &mut passed }) += 1;
            let index = *self.names.entry(text::line(record.test.case())).or_insert_with(|| {
                self.cases.push(Case::default());
                self.cases.len() - 1
            });
            let case = &mut self.cases[index];
            case.cells.resize(now, None);
            case.cells.push(Some(cell));
            case.rates.extend(record.evidence.rate.iter().map(|rate| (now, rate.unit, rate.median)));
            for (name, &value) in &record.evidence.stats {
                self.statistics.entry(name.clone()).or_default().add(now, index, value);
            }
        }
        let is_rerun = self.latest.as_ref().is_some_and(|(target, suite)| {
            !target.build.is_empty() && target.difference(&column.target).is_none() && *suite == manifest.suite_digest
        });
        self.latest = Some((column.target.clone().into_owned(), manifest.suite_digest.clone()));
        self.points.push(Point {
            name: run_name(column.run),
            started: manifest.started,
            version: column.version().to_owned(),
            restrictions: manifest.plan.restrictions(),
            passed,
            failed,
            not_run: column.records.len() - passed - failed,
            is_rerun,
        });
    }

    fn cell(&mut self, record: &Record) -> Cell {
        let next = self.bugs.len() as u32;
        let bug = versions::bug(record).map(|bug| *self.bugs.entry((record.outcome, bug)).or_insert(next));
        let attempts = record.counted();
        let failures = attempts.iter().filter(|(outcome, _)| outcome.is_failure()).count();
        let (tries, failures) = match record.evidence.repeats {
            Some(repeats) => (repeats.runs, repeats.failures),
            None => (attempts.len() as u32, failures as u32),
        };
        let is_changed = record.outcome == Outcome::Changed;
        Cell { bug, depth: record.depth, is_changed, tries, failures: if bug.is_some() { failures } else { 0 } }
    }
}
