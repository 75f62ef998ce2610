//! The files of deqp-runner, which Mesa's CI uses.

pub mod export;
pub mod import;
mod list;

use std::io::{self, Write};

use super::overview::Overview;
use crate::expectation::Verdict;
use crate::job::Outcome;
use crate::journal::Record;

/// deqp-runner's three ways to fail, and the outcomes that each stands for.
const FAILURES: [(&str, &[Outcome]); 3] = {
    use Outcome::*;
    [("Fail", &[Wrong, Changed, Invalid, Rejected, Accepted]), ("Crash", &[Crash, DeviceLost]), ("Timeout", &[Hang])]
};

/// `results.csv`: `name,Status,seconds`.
pub(super) fn write_results(overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    let rows = rows(overview, |_| true);
    rows.iter().try_for_each(|(name, record)| writeln!(out, "{name},{},{:.3}", status(record), record.seconds))
}

/// `failures.csv`: `name,Status` for the news.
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

fn failure_status(outcome: Outcome) -> &'static str {
    FAILURES.iter().find(|(_, outcomes)| outcomes.contains(&outcome)).map_or("Fail", |(status, _)| status)
}

/// A test's name as the first field of a line. deqp-runner knows no quoting, and a spreadsheet runs a
/// field that starts like a formula, so whatever could mislead either is percent-encoded.
fn field(name: &str) -> String {
    let mut field = String::with_capacity(name.len());
    for byte in name.bytes() {
        let marks: &[u8] = if field.is_empty() { b"._/" } else { b"._/+-@~:" };
        if byte.is_ascii_alphanumeric() || marks.contains(&byte) {
            field.push(byte.into());
        } else {
            field += &format!("%{byte:02X}");
        }
    }
    field
}
