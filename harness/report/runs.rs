//! The runs of `gauntlet report`, taken one at a time, and how they stand to each other.

use super::compare::{self, Comparison, Options};
use super::history::History;
use super::overview::{Column, Overview};
use crate::journal::Run;

/// The most runs that stand side by side: where some have a label, and where none has.
const MAX_LABELLED: usize = 2;
const MAX_UNLABELLED: usize = 5;

#[derive(Default)]
pub struct Runs {
    /// Of a long series, only those that are the latest of some target.
    kept: Vec<Run>,
    history: History,
    count: usize,
    is_labelled: bool,
}

impl Runs {
    /// Adds the run that follows the others.
    pub fn add(&mut self, run: Run) {
        // One run has no history, so the first waits for a second.
        if self.count == 1 {
            self.history.add(&self.kept[0]);
        }
        if self.count > 0 {
            self.history.add(&run);
        }
        self.count += 1;
        self.is_labelled |= !run.manifest.label.is_empty();
        self.kept.push(run);
        if self.is_long() {
            let latest = Column::latest(&self.kept);
            let is_shown = |run: &Run| latest.iter().any(|column| std::ptr::eq(column.run, run));
            let mut shown = self.kept[..self.kept.len() - 1].iter().map(is_shown).collect::<Vec<_>>().into_iter();
            // The newest run counts even if it has no target.
            self.kept.retain(|_| shown.next().unwrap_or(true));
        }
    }

    fn is_long(&self) -> bool {
        self.count > if self.is_labelled { MAX_LABELLED } else { MAX_UNLABELLED }
    }

    /// What changed, if these are two runs of which the second can take the place of the first.
    pub(super) fn comparison(&self) -> Option<Comparison<'_>> {
        match &self.kept[..] {
            [old, new] if self.count == 2 && compare::is_successor(old, new) => {
                compare::compare(old, new, &Options::default()).ok()
            }
            _ => None,
        }
    }

    pub(super) fn overview<'a>(&'a self, comparison: Option<&'a Comparison<'a>>) -> Overview<'a> {
        let overview = match comparison {
            Some(comparison) => Overview::of_comparison(comparison),
            None if self.is_long() => Overview::of_latest(&self.kept),
            None => Overview::new(&self.kept),
        };
        Overview { history: Some(&self.history), ..overview }
    }
}
