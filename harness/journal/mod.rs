//! Results on disk.

mod gate;
mod record;

pub use gate::*;
pub use record::*;

use std::path::{Path, PathBuf};

use crate::input::Problem;

/// A run's folder, read.
#[derive(Clone, Debug)]
pub struct Run {
    pub folder: PathBuf,
    pub manifest: Manifest,
    /// Sorted by test. A planned test without a result is here as `missing`.
    pub records: Vec<Record>,
}

impl Run {
    pub fn open(_folder: &Path) -> Result<Self, Problem> {
        todo!()
    }

    /// Writes `run.json` and `results.jsonl` into the run's folder, which must hold no other run.
    pub fn save(&self) -> Result<(), Problem> {
        todo!()
    }

    pub fn gate(&self) -> Gate {
        Gate::of(&self.manifest, &self.records)
    }
}
