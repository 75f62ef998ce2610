//! Reads the files that a run's records name.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::time::Duration;

use super::text;
use crate::job::Role;
use crate::journal::{Record, Run};

/// The most code that is read for a diff, in bytes.
const MAX_CODE_BYTES: u64 = 1 << 20;

fn open(run: &Run, record: &Record, role: Role) -> Option<(File, u64)> {
    let file = File::open(run.locate(record.evidence.files.get(&role)?)?).ok()?;
    let size = file.metadata().ok()?.len();
    Some((file, size))
}

fn read(file: &File, limit: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// The record's file of that role, if it is no larger than `limit`.
pub fn bytes(run: &Run, record: &Record, role: Role, limit: u64) -> Option<Vec<u8>> {
    let (file, _) = open(run, record, role).filter(|(_, size)| *size <= limit)?;
    read(&file, limit)
}

/// The record's file of that role as plain text: all of it, or `limit` bytes from its two ends.
pub fn excerpt(run: &Run, record: &Record, role: Role, limit: u64) -> Option<String> {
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
pub fn diff(old: (&Run, &Record, Role), new: (&Run, &Record, Role)) -> Option<String> {
    let code = |(run, record, role)| excerpt(run, record, role, MAX_CODE_BYTES);
    let (old, new) = (code(old)?, code(new)?);
    // Past the timeout the diff is still right, only longer than it need be.
    let diff = similar::TextDiff::configure().timeout(Duration::from_millis(200)).diff_lines(&old, &new);
    Some(diff.unified_diff().missing_newline_hint(false).to_string()).filter(|diff| !diff.is_empty())
}
