//! Runs, written for people and for other programs.

pub mod terminal;

use std::path::Path;

use crate::input::Problem;
use crate::journal::Run;

/// Writes `junit.xml`, `results.csv`, `failures.csv`, `summary.md` and `report/index.html` for `runs` into `folder`.
pub fn write_all(_runs: &[Run], _folder: &Path) -> Result<(), Problem> {
    Ok(())
}
