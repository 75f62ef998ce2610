//! Writes a run's folder as the run goes, so that a kill or a power loss costs no finished result.

mod ownership;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;
use std::time::Duration;

use super::{MANIFEST, Manifest, RESULTS, Record, Run, holds_run, line, read_manifest, write_manifest, write_records};
use crate::expectation::Verdict;
use crate::input::{Problem, digest, write_whole};
use crate::job::Role;
use crate::oracle::SavedArray;
pub use ownership::foreign_report;
use ownership::{ATTACHMENT_FOLDERS, attachments, is_foreign, reports};

/// Names each test as it starts and as it ends. It outlives only a run that was cut off.
const STARTED: &str = "started.txt";
/// Begins the line of a test that is tried alone, because a run was cut off in it.
const ALONE: &str = "alone ";
/// Begins the line of a test that came to its end, with a result or without.
const ENDED: &str = "ended ";
/// The pause between two waits for the disk, where no test waits for it.
const SYNC_PAUSE: Duration = Duration::from_millis(50);

/// The most bytes of `.npy` files in a run's folder. Results that were expected stop at an eighth of it.
const MAX_ARRAY_BYTES: u64 = 512 << 20;

/// A test's record, and the files that go with it.
#[derive(Clone, Debug)]
pub struct Finished {
    pub record: Record,
    pub files: Vec<(Role, Vec<u8>)>,
    pub arrays: Vec<SavedArray>,
}

impl From<Record> for Finished {
    fn from(record: Record) -> Self {
        Self { record, files: Vec::new(), arrays: Vec::new() }
    }
}

impl Finished {
    pub fn text(&self, role: Role) -> Option<String> {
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
            return Err(Problem::in_file(path, "is in use by another run or command; choose another folder"));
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

    /// Something that a run would write over, and that no run wrote.
    pub fn in_the_way(&self) -> Option<&'static str> {
        let is_there = |name: &&str| self.path.join(name).symlink_metadata().is_ok();
        if !holds_run(&self.path) {
            return [MANIFEST, RESULTS, STARTED, "logs", "code"].into_iter().chain(reports()).find(is_there);
        }
        let is_result = |start: &str| start.starts_with("{\"test\":") && start.contains("\"verdict\":");
        let is_stray = !is_there(&MANIFEST) && is_foreign(&self.path.join(RESULTS), is_result);
        is_stray.then_some(RESULTS).or_else(|| foreign_report(&self.path))
    }

    /// Removes a run's reports, results, logs and code, and nothing else that the folder holds. `run.json` stays
    /// until the next run replaces it, so wherever this is cut off, the folder holds a run that can be resumed or replaced.
    pub fn clear(&self) -> Result<(), Problem> {
        if let Some(name) = self.in_the_way() {
            return Err(Problem::in_file(&self.path.join(name), "was not written by gauntlet; choose another folder"));
        }
        let tests = read_manifest(&self.path).map(|manifest| manifest.plan.tests).unwrap_or_default();
        let named = reports().chain([STARTED, RESULTS]).map(|name| self.path.join(name));
        for path in named.chain(attachments(&self.path, &tests)) {
            match fs::remove_file(&path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(Problem::unwritable(&path, &error));
                }
                _ => {}
            }
        }
        // This fails, as it should, for a folder that holds files of the user's.
        ATTACHMENT_FOLDERS.iter().chain(&["report"]).for_each(|name| drop(fs::remove_dir(self.path.join(name))));
        Ok(())
    }

    /// The tests that had started and not ended when the run was cut off, each with whether it was being tried alone.
    pub fn started(&self) -> BTreeMap<String, bool> {
        let bytes = fs::read(self.path.join(STARTED)).unwrap_or_default();
        let mut running = BTreeMap::new();
        // A torn last line may spell the name of another test.
        for line in String::from_utf8_lossy(&bytes).split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
            match (line.strip_prefix(ENDED), line.strip_prefix(ALONE)) {
                (Some(test), _) => running.remove(test),
                (None, alone) => running.insert(alone.unwrap_or(line).to_owned(), alone.is_some()),
            };
        }
        running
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
    /// The size of the `.npy` files so far.
    array_bytes: u64,
    /// Wakes the thread that waits for the disk.
    sync: SyncSender<()>,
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
        let syncer = thread::Builder::new().spawn(move || {
            for () in wanted {
                // `finish` waits for the disk again, and reports what fails.
                synced.iter().for_each(|file| drop(file.sync_data()));
                thread::sleep(SYNC_PAUSE);
            }
        });
        syncer.map_err(|error| Problem {
            is_shortage: true,
            ..Problem::in_file(&folder.path, format!("the run cannot start a thread: {error}"))
        })?;
        let files = earlier.iter().flat_map(|record| &record.evidence.files);
        let arrays = files.filter(|(role, _)| Role::ARRAYS.contains(role)).map(|(_, name)| folder.path.join(name));
        let array_bytes = arrays.filter_map(|path| Some(fs::metadata(path).ok()?.len())).sum();
        Ok(Self { folder, manifest, records: earlier, results, started, array_bytes, sync })
    }

    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// Notes that a test starts. If it is `risky`, and so may take the machine down, this waits for the disk.
    pub fn start(&mut self, test: &str, alone: bool, risky: bool) -> Result<(), Problem> {
        let mut written = append_line(&self.started, &started_line(test, alone));
        if risky || alone {
            written = written.and_then(|()| self.results.sync_data()).and_then(|()| self.started.sync_data());
        }
        let _ = self.sync.try_send(());
        written.map_err(|error| Problem::unwritable(&self.folder.path.join(STARTED), &error))
    }

    /// Stores a result. It counts towards the gate even if it cannot be written.
    pub fn add(&mut self, Finished { mut record, files, mut arrays }: Finished) -> Result<(), Problem> {
        let size: u64 = arrays.iter().map(|array| array.size).sum();
        if size == 0 || self.array_bytes + size <= MAX_ARRAY_BYTES / if record.is_unexpected() { 1 } else { 8 } {
            self.array_bytes += size;
        } else {
            arrays.clear();
            record.evidence.detail += "\nthe run has no more room for .npy files; repeat this test alone to get them";
        }
        // A result that is lost or dropped later must not make a suspect of a test that came to its end.
        let mut attached = append_line(&self.started, &format!("{ENDED}{}\n", record.test))
            .map_err(|error| Problem::unwritable(&self.folder.path.join(STARTED), &error));
        let files = files.iter().map(|(role, bytes)| (*role, self.attach(&record.test, *role, bytes)));
        for (role, name) in files.chain(arrays.iter().map(|array| (array.role, self.attach_array(&record.test, array))))
        {
            match name {
                Ok(name) => drop(record.evidence.files.insert(role, name)),
                Err(problem) => attached = Err(problem),
            }
        }
        let written = append_line(&self.results, &line(&record));
        let _ = self.sync.try_send(());
        self.records.push(record);
        written.map_err(|error| Problem::unwritable(&self.folder.path.join(RESULTS), &error)).and(attached)
    }

    fn attach(&self, test: &str, role: Role, bytes: &[u8]) -> Result<String, Problem> {
        let name = match role {
            // Many tests compile to the same code.
            Role::Code | Role::Linked | Role::Snapshot => format!("code/{}.txt", &digest(bytes)[..24]),
            Role::Log => format!("logs/{}.log", file_stem(test)),
            Role::Source => format!("logs/{}.source.txt", file_stem(test)),
            other => format!("logs/{}.{}", file_stem(test), other.file_name()),
        };
        let path = self.folder.path.join(&name);
        if name.starts_with("code/") {
            // Earlier results name this file, so it is written again only if that was cut short.
            if fs::metadata(&path).is_ok_and(|file| file.len() == bytes.len() as u64) {
                return Ok(name);
            }
            fs::create_dir_all(self.folder.path.join("code")).map_err(|error| Problem::unwritable(&path, &error))?;
        }
        fs::write(&path, bytes).map_err(|error| Problem::unwritable(&path, &error))?;
        Ok(name)
    }

    fn attach_array(&self, test: &str, array: &SavedArray) -> Result<String, Problem> {
        let name = format!("logs/{}.{}", file_stem(test), array.role.file_name());
        let path = self.folder.path.join(&name);
        let copied = File::create(&path).and_then(|mut file| array.copy_to(&mut file));
        copied.map(|()| name).map_err(|error| Problem::unwritable(&path, &error))
    }

    pub fn add_fault(&mut self, fault: String) -> Result<(), Problem> {
        self.manifest.faults_while_running.push(fault);
        write_manifest(&self.folder.path, &self.manifest)
    }

    /// Takes what is known now that more targets have started.
    pub fn update_manifest(&mut self, newer: Manifest) -> Result<(), Problem> {
        let faults_while_running = std::mem::take(&mut self.manifest.faults_while_running);
        self.manifest = Manifest { started: self.manifest.started, faults_while_running, ..newer };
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

/// Appends all of a line or none of it. After a torn line, a later one would make the file unreadable.
fn append_line(mut file: &File, line: &str) -> io::Result<()> {
    let length = file.metadata()?.len();
    file.write_all(line.as_bytes()).inspect_err(|_| drop(file.set_len(length)))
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
