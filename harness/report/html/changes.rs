//! A comparison, as `changes.js` reads it.

use std::collections::HashMap;

use serde::Serialize;

use super::texts::Texts;
use crate::job::Outcome;
use crate::journal::Record;
use crate::report::compare::{Comparison, Pair};
use crate::report::overview::Overview;
use crate::report::text;

#[derive(Serialize)]
pub struct Changes<'a> {
    compared: usize,
    pairs: &'a [Pair],
    pub groups: Vec<Group>,
    statistics: Vec<Row<'a>>,
}

/// A statistic that changed.
#[derive(Serialize)]
struct Row<'a> {
    target: &'a str,
    name: &'a str,
    more_is_better: bool,
    total: String,
    affected: String,
    helped: usize,
    hurt: usize,
    /// The tests that it hurts most, each with its change.
    worst: Vec<(&'a str, String)>,
}

const MAX_WORST: usize = 20;

#[derive(Serialize)]
pub struct Group {
    title: String,
    pub exit: u8,
    outcome: Option<Outcome>,
    signature: String,
    /// The places of the old and the new result in [`Overview::results`], and that of the note among the texts.
    pub tests: Vec<(Option<usize>, Option<usize>, usize)>,
}

impl<'a> Changes<'a> {
    pub fn new(overview: &Overview, comparison: &'a Comparison, texts: &mut Texts) -> Self {
        let places: HashMap<_, _> = overview.results().map(|(_, record)| std::ptr::from_ref(record)).zip(0..).collect();
        let place = |record: Option<&Record>| places.get(&std::ptr::from_ref(record?)).copied();
        let groups = comparison.groups.iter().map(|group| {
            let tests = group.tests.iter().map(|it| (place(it.old), place(it.new), texts.add(&text::line(&it.note))));
            Group {
                title: group.change.title(),
                exit: group.change.exit().code(),
                outcome: group.outcome,
                signature: text::line(group.signature),
                tests: tests.collect(),
            }
        });
        let statistics = comparison.statistics.iter().filter(|it| it.has_changed()).map(|it| Row {
            target: &it.target,
            name: it.name,
            more_is_better: it.more_is_better,
            total: it.total.to_string(),
            affected: it.affected.to_string(),
            helped: it.helped.len(),
            hurt: it.hurt.len(),
            worst: it.hurt.iter().take(MAX_WORST).map(|moved| (moved.test, moved.step.to_string())).collect(),
        });
        Self {
            compared: comparison.compared,
            pairs: &comparison.pairs,
            groups: groups.collect(),
            statistics: statistics.collect(),
        }
    }
}
