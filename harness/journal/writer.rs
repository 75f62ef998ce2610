//! Writes a run's folder as the run goes, so that a kill or a power loss costs no finished result.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;
use std::time::Duration;

use super::{MANIFEST, Manifest, RESULTS, Record, Run, line, write_manifest, write_records};
use crate::expectation::Verdict;
use crate::input::{Problem, digest, write_whole};

/// Names each test as it starts. It outlives only a run that was cut off.
const STARTED: &str = "started.txt";
/// Begins the line of a test that is tried alone, because a run was cut off in it.
const ALONE: &str = "alone ";
/// All that a run puts in its folder.
const CONTENTS: &[&str] =
    &[MANIFEST, RESULTS, STARTED, "logs", "code", "report", "junit.xml", "results.csv", "failures.csv", "summary.md"];
/// The pause between two waits for the disk, where no test waits for it.
const SYNC_PAUSE: Duration = Duration::from_millis(50);

/// A test's record, and the files that go with it.
#[derive(Clone, Debug)]
pub struct Finished {
    pub record: Record,
    /// Each by its role in [`super::Evidence::files`].
    pub files: Vec<(&'static str, Vec<u8>)>,
}

impl From<Record> for Finished {
    fn from(record: Record) -> Self {
        Self { record, files: Vec::new() }
    }
}

impl Finished {
    pub fn text(&self, role: &str) -> Option<String> {
        self.files.iter().find(|file| file.0 == role).map(|file| String::from_utf8_lossy(&file.1).into_owned())
    }
}

/// A run's folder, which no other process writes to while this lives.
pub struct Folder {
    pub path: PathBuf,
    _lock: File,
}

impl Folder {
    pub fn claim(path: &Path) -> Result<Self, Problem> {
        let unwritable = |error| Problem::unwritable(path, &error);
        fs::create_dir_all(path).map_err(unwritable)?;
        let lock = File::open(path).map_err(unwritable)?;
        // Some network file systems have no locks, which is no reason not to run.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Problem::in_file(path, "is in use by another run; choose another folder"));
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// A new folder in `parent`, numbered after the last. Two runs at once get two.
    pub fn next_in(parent: &Path) -> Result<Self, Problem> {
        fs::create_dir_all(parent).map_err(|error| Problem::unwritable(parent, &error))?;
        loop {
            let path = parent.join((last_number(parent).unwrap_or(0) + 1).to_string());
            match fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(Problem::unwritable(&path, &error)),
                Ok(()) => return Self::claim(&path),
            }
        }
    }

    /// The last folder that [`Self::next_in`] made.
    pub fn last_in(parent: &Path) -> Option<PathBuf> {
        last_number(parent).map(|number| parent.join(number.to_string()))
    }

    /// Something that a run would write over, in a folder that holds no run.
    pub fn in_the_way(&self) -> Option<&'static str> {
        CONTENTS.iter().copied().find(|name| self.path.join(name).exists()).filter(|_| !super::holds_run(&self.path))
    }

    /// Removes a run, and nothing else that the folder holds.
    pub fn clear(&self) -> Result<(), Problem> {
        for path in CONTENTS.iter().map(|name| self.path.join(name)).filter(|path| path.exists()) {
            let removed = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            removed.map_err(|error| Problem::unwritable(&path, &error))?;
        }
        Ok(())
    }

    /// The tests that had started when the run was cut off, each with whether it was being tried alone.
    pub fn started(&self) -> BTreeMap<String, bool> {
        let bytes = fs::read(self.path.join(STARTED)).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let named = text.lines().map(|line| line.strip_prefix(ALONE).map_or((line, false), |test| (test, true)));
        named.map(|(test, alone)| (test.to_owned(), alone)).collect()
    }
}

fn last_number(parent: &Path) -> Option<u64> {
    let names = fs::read_dir(parent).ok()?.flatten().map(|entry| entry.file_name());
    names.filter_map(|name| name.to_str()?.parse::<u32>().ok()).max().map(u64::from)
}

/// A run that is being written.
pub struct Journal {
    folder: Folder,
    pub manifest: Manifest,
    records: Vec<Record>,
    results: File,
    started: File,
    /// Wakes the thread that waits for the disk.
    sync: SyncSender<()>,
    code: HashSet<String>,
}

impl Journal {
    /// Starts a run, or goes on from the `earlier` records of the one in the folder.
    pub fn begin(folder: Folder, manifest: Manifest, mut earlier: Vec<Record>) -> Result<Self, Problem> {
        earlier.retain(|record| record.verdict != Verdict::Missing);
        write_manifest(&folder.path, &manifest)?;
        write_records(&folder.path, &earlier)?;
        // Written again, since a torn last line would swallow the next.
        let started = folder.started().into_iter().map(|(test, alone)| started_line(&test, alone));
        write_whole(&folder.path.join(STARTED), started.collect::<String>())?;

        let unwritable = |error| Problem::unwritable(&folder.path, &error);
        fs::create_dir_all(folder.path.join("logs")).map_err(unwritable)?;
        let append = |name| File::options().append(true).open(folder.path.join(name)).map_err(unwritable);
        let (results, started, synced) = (append(RESULTS)?, append(STARTED)?, [append(RESULTS)?, append(STARTED)?]);
        let (sync, wanted) = sync_channel(1);
        thread::spawn(move || {
            for () in wanted {
                // `finish` waits for the disk again, and reports what fails.
                synced.iter().for_each(|file| drop(file.sync_data()));
                thread::sleep(SYNC_PAUSE);
            }
        });
        Ok(Self { folder, manifest, records: earlier, results, started, sync, code: HashSet::new() })
    }

    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// Notes that a test starts. If it is `risky`, and so may take the machine down, this waits for the disk.
    pub fn start(&mut self, test: &str, alone: bool, risky: bool) -> Result<(), Problem> {
        let mut written = self.started.write_all(started_line(test, alone).as_bytes());
        if risky || alone {
            written = written.and_then(|()| self.results.sync_data()).and_then(|()| self.started.sync_data());
        }
        let _ = self.sync.try_send(());
        written.map_err(|error| Problem::unwritable(&self.folder.path.join(STARTED), &error))
    }

    /// Stores a result. It counts towards the gate even if it cannot be written.
    pub fn add(&mut self, Finished { mut record, files }: Finished) -> Result<(), Problem> {
        let mut attached = Ok(());
        for (role, bytes) in files {
            match self.attach(&record.test, role, &bytes) {
                Ok(name) => drop(record.evidence.files.insert(role.to_owned(), name)),
                Err(problem) => attached = Err(problem),
            }
        }
        let written = self.results.write_all(line(&record).as_bytes());
        let _ = self.sync.try_send(());
        self.records.push(record);
        written.map_err(|error| Problem::unwritable(&self.folder.path.join(RESULTS), &error)).and(attached)
    }

    fn attach(&mut self, test: &str, role: &str, bytes: &[u8]) -> Result<String, Problem> {
        let name = match role {
            // Many tests compile to the same code.
            "code" | "snapshot" => format!("code/{}.txt", &digest(bytes)[..24]),
            "log" => format!("logs/{}.log", file_stem(test)),
            "source" => format!("logs/{}.source.txt", file_stem(test)),
            image => format!("logs/{}.{image}.png", file_stem(test)),
        };
        let path = self.folder.path.join(&name);
        if name.starts_with("code/") {
            if self.code.is_empty() {
                fs::create_dir_all(self.folder.path.join("code"))
                    .map_err(|error| Problem::unwritable(&path, &error))?;
            }
            if !self.code.insert(name.clone()) {
                return Ok(name);
            }
        }
        fs::write(&path, bytes).map_err(|error| Problem::unwritable(&path, &error))?;
        Ok(name)
    }

    pub fn add_fault(&mut self, fault: String) -> Result<(), Problem> {
        self.manifest.faults.push(fault);
        write_manifest(&self.folder.path, &self.manifest)
    }

    /// Ends the run. The folder stays claimed, for the reports.
    pub fn finish(self) -> (Run, Folder, Result<(), Problem>) {
        let path = &self.folder.path;
        let stored = self.results.sync_data().and_then(|()| fs::remove_file(path.join(STARTED)));
        let stored = stored.map_err(|error| Problem::unwritable(path, &error));
        (Run::completed(path, self.manifest, self.records), self.folder, stored)
    }
}

fn started_line(test: &str, alone: bool) -> String {
    format!("{}{test}\n", if alone { ALONE } else { "" })
}

/// One short file name for a test, whatever its name holds. The hash keeps apart what the spelling joins.
fn file_stem(test: &str) -> String {
    let plain = test.replace(|c: char| !c.is_ascii_alphanumeric() && !"._+-@".contains(c), "_");
    let end = &plain[plain.len().saturating_sub(160)..];
    format!("{}.{}", end.trim_start_matches(['.', '-']), &digest(test)[..8])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_stem_is_one_short_name_of_its_own() {
        assert!(file_stem("../../etc/x@t").starts_with("_.._etc_x@t."));
        assert!(file_stem(&"é/".repeat(500)).len() < 200);
        assert_ne!(file_stem("a/b@t"), file_stem("a_b@t"));
    }
}
