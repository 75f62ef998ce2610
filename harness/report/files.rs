//! Reads the files that a run's records name, and writes reports.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::text;
use crate::input::{Problem, draft_of};
use crate::journal::{Record, Run};

/// The most code that is read for a diff, in bytes.
const MAX_CODE_BYTES: u64 = 1 << 20;

/// Where a file that a record names lies. A run's folder may come from anyone and its report may go
/// to anyone, so a name or a link that leads out of the folder names nothing.
pub fn locate(run: &Run, name: &str) -> Option<PathBuf> {
    if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
        return None;
    }
    let folder = run.folder.canonicalize().ok()?;
    let path = folder.join(name).canonicalize().ok()?;
    (path.starts_with(&folder) && path.is_file()).then_some(path)
}

fn open(run: &Run, record: &Record, role: &str) -> Option<(File, u64)> {
    let file = File::open(locate(run, record.evidence.files.get(role)?)?).ok()?;
    let size = file.metadata().ok()?.len();
    Some((file, size))
}

fn read(file: &File, limit: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// The record's file of that role, if it is no larger than `limit`.
pub fn bytes(run: &Run, record: &Record, role: &str, limit: u64) -> Option<Vec<u8>> {
    let (file, _) = open(run, record, role).filter(|(_, size)| *size <= limit)?;
    read(&file, limit)
}

/// The record's file of that role as plain text: all of it, or `limit` bytes from its two ends.
pub fn excerpt(run: &Run, record: &Record, role: &str, limit: u64) -> Option<String> {
    let (mut file, size) = open(run, record, role)?;
    let part = |file: &File, limit| read(file, limit).map(|bytes| text::plain(&String::from_utf8_lossy(&bytes)));
    if size <= limit {
        return part(&file, limit);
    }
    let head = part(&file, limit / 2)?;
    file.seek(SeekFrom::Start(size - limit / 2)).ok()?;
    Some(text::elided(&head, size - limit, &part(&file, limit / 2)?))
}

/// The unified diff, without a header, from one record's file of code to another's.
pub fn diff(old: (&Run, &Record, &str), new: (&Run, &Record, &str)) -> Option<String> {
    let code = |(run, record, role)| excerpt(run, record, role, MAX_CODE_BYTES);
    let (old, new) = (code(old)?, code(new)?);
    // Past the timeout the diff is still right, only longer than it need be.
    let diff = similar::TextDiff::configure().timeout(Duration::from_millis(200)).diff_lines(&old, &new);
    Some(diff.unified_diff().missing_newline_hint(false).to_string()).filter(|diff| !diff.is_empty())
}

/// Writes a file whole or not at all, and makes its folder.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Problem> {
    let attempt = || -> io::Result<()> {
        // In memory first, since the XML and template libraries hide the cause of a failed write.
        let mut contents = Vec::new();
        fill(&mut contents)?;
        draft_of(path, &contents)?.persist(path)?;
        Ok(())
    };
    attempt().map_err(|error| Problem::unwritable(path, &error))
}
