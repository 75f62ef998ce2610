//! Results on disk.

mod gate;
mod gone;
mod manifest;
mod merge;
mod record;
mod writer;

pub use gate::*;
pub use gone::*;
pub use manifest::*;
pub use merge::Merge;
pub use record::*;
pub use writer::*;

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use crate::expectation::Verdict;
use crate::input::{Problem, write_whole};

const MANIFEST: &str = "run.json";
const RESULTS: &str = "results.jsonl";

/// A run's folder, read.
#[derive(Clone, Debug)]
pub struct Run {
    pub folder: PathBuf,
    pub manifest: Manifest,
    /// Sorted by test. A planned test without a result is here as `missing`.
    pub records: Vec<Record>,
}

impl Run {
    pub fn open(folder: &Path) -> Result<Self, Problem> {
        let manifest = read_manifest(folder)?;
        Ok(Self::completed(folder, manifest, read_records(&folder.join(RESULTS))?))
    }

    fn completed(folder: &Path, manifest: Manifest, mut records: Vec<Record>) -> Self {
        let done: HashSet<_> = records.iter().map(|record| &record.test).collect();
        let absent = manifest.plan.tests.iter().filter(|test| !done.contains(test));
        let missing: Vec<_> =
            absent.map(|test| Record::not_run(test, Verdict::Missing, "the run ended before it did")).collect();
        records.extend(missing);
        records.sort_unstable_by(|a, b| a.test.cmp(&b.test));
        Self { folder: folder.to_owned(), manifest, records }
    }

    /// Writes `run.json` and `results.jsonl` into the run's folder, which must hold no other run.
    pub fn save(&self) -> Result<(), Problem> {
        if holds_run(&self.folder) {
            return Err(Problem::in_file(&self.folder, "holds an earlier run; choose another folder"));
        }
        write_records(&self.folder, &self.records)?;
        write_manifest(&self.folder, &self.manifest)
    }

    /// Where a file that a record names lies. A run's folder may come from anyone and its report may go
    /// to anyone, so a name or a link that leads out of the folder names nothing.
    pub fn locate(&self, name: &str) -> Option<PathBuf> {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let folder = self.folder.canonicalize().ok()?;
        let path = folder.join(name).canonicalize().ok()?;
        (path.starts_with(&folder) && path.is_file()).then_some(path)
    }

    pub fn gate(&self) -> Gate {
        Gate::of(&self.manifest, &self.records)
    }
}

/// Another program's `run.json` makes no run.
pub fn holds_run(folder: &Path) -> bool {
    #[derive(serde::Deserialize)]
    #[expect(dead_code, reason = "only the keys matter")]
    struct Ours {
        format: u32,
        gauntlet: String,
    }
    match File::open(folder.join(MANIFEST)) {
        Ok(file) => serde_json::from_reader::<_, Ours>(BufReader::new(file)).is_ok(),
        Err(_) => folder.join(RESULTS).metadata().is_ok_and(|file| file.len() > 0),
    }
}

fn read_manifest(folder: &Path) -> Result<Manifest, Problem> {
    /// Read first, since the rest of a later format may not parse.
    #[derive(serde::Deserialize)]
    struct Versioned {
        format: u32,
    }

    let path = folder.join(MANIFEST);
    let bytes = std::fs::read(&path)
        .map_err(|error| Problem::in_file(folder, format!("is not a run's folder: {MANIFEST}: {error}")))?;
    let damaged = |error: serde_json::Error| Problem::at_line(&path, error.line(), format!("is damaged: {error}"));
    let Versioned { format } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if format != FORMAT {
        return Err(Problem::in_file(&path, format!("has format {format}, and this version reads format {FORMAT}")));
    }
    serde_json::from_slice(&bytes).map(Manifest::without_secrets).map_err(damaged)
}

/// A last line that does not parse was torn by a kill or a power loss, and is dropped.
fn read_records(path: &Path) -> Result<Vec<Record>, Problem> {
    let unreadable = |error| Problem::in_file(path, format!("cannot be read: {error}"));
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        opened => opened.map_err(unreadable)?,
    };
    let (mut records, mut names, mut torn) = (Vec::<Record>::new(), HashSet::new(), None);
    for (index, line) in BufReader::new(file).split(b'\n').enumerate() {
        let line = line.map_err(unreadable)?;
        if line.trim_ascii().is_empty() {
            continue;
        }
        if let Some(problem) = torn {
            return Err(problem);
        }
        match serde_json::from_slice::<Record>(&line) {
            Ok(record) if names.insert(record.test.clone()) => records.push(record),
            Ok(record) => return Err(Problem::at_line(path, index + 1, format!("holds {} again", record.test))),
            Err(error) => torn = Some(Problem::at_line(path, index + 1, format!("is damaged: {error}"))),
        }
    }
    Ok(records)
}

fn write_manifest(folder: &Path, manifest: &Manifest) -> Result<(), Problem> {
    let text = serde_json::to_string_pretty(manifest).expect("a manifest has only strings for keys");
    write_whole(&folder.join(MANIFEST), text + "\n")
}

fn write_records(folder: &Path, records: &[Record]) -> Result<(), Problem> {
    write_whole(&folder.join(RESULTS), records.iter().map(line).collect::<String>())
}

fn line(record: &Record) -> String {
    serde_json::to_string(record).expect("a record has only strings for keys") + "\n"
}
