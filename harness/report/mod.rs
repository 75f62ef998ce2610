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
use crate::journal::{Gate, Run};
pub use files::write;
use overview::Overview;

/// Writes `junit.xml`, `results.csv`, `failures.csv`, `summary.md` and `report/index.html` for `runs` into `folder`.
pub fn write_all(runs: &[Run], folder: &Path) -> Result<(), Problem> {
    let overview = Overview::new(runs);
    write(&folder.join("junit.xml"), |out| junit::write(&overview, out))?;
    write(&folder.join("results.csv"), |out| deqp::write_results(&overview, out))?;
    write(&folder.join("failures.csv"), |out| deqp::write_failures(&overview, out))?;
    write(&folder.join("summary.md"), |out| summary::write(&overview, out))?;
    write(&folder.join("report/index.html"), |out| html::write(&overview, out))
}

/// The gate's answer in one line, then its reasons.
pub fn describe(gate: &Gate) -> String {
    let reasons = gate.reasons.iter().map(|reason| format!("\n  {}", text::line(reason)));
    std::iter::once(overview::headline(gate.exit).to_owned()).chain(reasons).collect()
}
