//! Runs, written for people and for other programs.

pub mod compare;
pub mod deqp;
mod files;
mod html;
mod junit;
pub mod merge;
mod overview;
mod summary;
pub mod terminal;
pub mod text;
mod versions;

use std::path::Path;

use crate::input::Problem;
use crate::journal::{Gate, Run, foreign_report};
pub use files::write;
use overview::Overview;

/// Writes `junit.xml`, `results.csv`, `failures.csv`, `summary.md` and `report/index.html` for `runs` into `folder`.
/// It writes nothing if a file of one of those names is there that is not such a report.
pub fn write_all(runs: &[Run], folder: &Path) -> Result<(), Problem> {
    if let Some(name) = foreign_report(folder) {
        return Err(Problem::in_file(&folder.join(name), "was not written by gauntlet; choose another folder"));
    }
    let overview = Overview::new(runs);
    write(&folder.join("junit.xml"), |out| junit::write(&overview, out))?;
    write(&folder.join("results.csv"), |out| deqp::write_results(&overview, out))?;
    write(&folder.join("failures.csv"), |out| deqp::write_failures(&overview, out))?;
    write(&folder.join("summary.md"), |out| summary::write(&overview, out))?;
    write(&folder.join("report/index.html"), |out| html::write(&overview, out))
}

/// The gate's answer in one line, then its reasons, and what it is worth.
pub fn describe(gate: &Gate) -> String {
    let reasons = gate.reasons.iter().map(|reason| format!("\n  {}", text::line(reason)));
    let coverage = gate.coverage.iter().map(|said| format!("\n{}", text::line(said)));
    std::iter::once(overview::headline(gate.exit).to_owned()).chain(reasons).chain(coverage).collect()
}
