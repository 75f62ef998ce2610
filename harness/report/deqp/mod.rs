//! The files of deqp-runner, which Mesa's CI uses.

pub mod export;

use std::io::{self, Write};

use super::overview::Overview;
use crate::expectation::Verdict;
use crate::expectation::deqp::{failure_status, field};
use crate::journal::Record;

/// `results.csv`: `name,Status,seconds`.
pub(super) fn write_results(overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    let rows = rows(overview, |_| true);
    rows.iter().try_for_each(|(name, record)| writeln!(out, "{name},{},{:.3}", status(record), record.seconds))
}

/// `failures.csv`: `name,Status` for the unexpected results.
pub(super) fn write_failures(overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    rows(overview, Record::is_unexpected)
        .iter()
        .try_for_each(|(name, record)| writeln!(out, "{name},{}", status(record)))
}

fn rows<'a>(overview: &Overview<'a>, wanted: fn(&Record) -> bool) -> Vec<(String, &'a Record)> {
    let results = overview.results().filter(|(_, record)| wanted(record));
    let mut rows: Vec<_> = results.map(|(column, record)| (field(&column.name_of(record)), record)).collect();
    rows.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    rows
}

fn status(record: &Record) -> &'static str {
    match record.verdict {
        Verdict::Ok => "Pass",
        Verdict::Known => "ExpectedFail",
        Verdict::Fixed => "UnexpectedImprovement(Pass)",
        Verdict::Flaky if record.is_regression() => "Flake",
        Verdict::Flaky => "KnownFlake",
        Verdict::Skipped => "Skip",
        Verdict::Missing => "Missing",
        Verdict::Regressed => failure_status(record.outcome),
    }
}
