//! Runs, written for people and for other programs.

pub mod compare;
pub mod deqp;
mod files;
mod history;
mod html;
mod junit;
mod overview;
mod runs;
mod summary;
pub mod terminal;
pub mod text;
mod versions;

use std::io::{self, Write};
use std::path::Path;

use crate::input::{Problem, write_unsynced};
use crate::journal::{Gate, Run, foreign_report};
use overview::Overview;
pub use runs::Runs;

/// Writes `junit.xml`, `results.csv`, `failures.csv`, `summary.md` and `report/index.html` for `runs` into `folder`.
/// It writes nothing if a file of one of those names is there that is not such a report.
pub fn write_all(runs: &[Run], folder: &Path) -> Result<(), Problem> {
    write_overview(&Overview::new(runs), folder)
}

/// [`write_all`], with what changed from run to run.
pub fn write_series(runs: &Runs, folder: &Path) -> Result<(), Problem> {
    write_overview(&runs.overview(runs.comparison().as_ref()), folder)
}

fn write_overview(overview: &Overview, folder: &Path) -> Result<(), Problem> {
    if let Some(name) = foreign_report(folder) {
        return Err(Problem::in_file(&folder.join(name), "was not written by gauntlet; choose another folder"));
    }
    let write = |name: &str, fill: fn(&Overview, &mut dyn Write) -> io::Result<()>| {
        // It is made in memory, since the XML and template libraries hide the cause of a failed write.
        let (path, mut contents) = (folder.join(name), Vec::new());
        fill(overview, &mut contents).map_err(|error| Problem::unwritable(&path, &error))?;
        write_unsynced(&path, &contents)
    };
    write("junit.xml", junit::write)?;
    write("results.csv", deqp::write_results)?;
    write("failures.csv", deqp::write_failures)?;
    write("summary.md", summary::write)?;
    write("report/index.html", html::write)
}

/// The gate's answer in one line, then its reasons, and what it is worth.
pub fn describe(gate: &Gate) -> String {
    let reasons = gate.reasons.iter().map(|reason| format!("\n  {}", text::line(reason)));
    let coverage = gate.coverage.iter().map(|said| format!("\n{}", text::line(said)));
    std::iter::once(overview::headline(gate.exit).to_owned()).chain(reasons).chain(coverage).collect()
}
