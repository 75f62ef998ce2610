//! An error in a user's file, with its place.

use std::fmt;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

/// Something wrong in a user's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{}{}: {message}", file.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct Problem {
    pub file: PathBuf,
    /// Counted from 1. `None` when the file as a whole is at fault.
    pub line: Option<usize>,
    pub message: String,
    /// Whether the machine ran out of something, so that the file may be sound and a retry may succeed.
    pub is_shortage: bool,
}

impl Problem {
    pub fn in_file(file: &Path, message: impl fmt::Display) -> Self {
        Self { file: file.to_owned(), line: None, message: message.to_string(), is_shortage: false }
    }

    pub fn at_line(file: &Path, line: usize, message: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::in_file(file, message) }
    }

    /// A problem at a byte offset into `text`, the contents of `file`.
    pub fn at_offset(file: &Path, text: &str, offset: usize, message: impl fmt::Display) -> Self {
        Self::at_line(file, line_of(text, offset), message)
    }

    pub fn unreadable(file: &Path, error: &std::io::Error) -> Self {
        Self { is_shortage: is_shortage(error), ..Self::in_file(file, format!("cannot be read: {error}")) }
    }

    pub fn unwritable(file: &Path, error: &std::io::Error) -> Self {
        Self { is_shortage: is_shortage(error), ..Self::in_file(file, format!("cannot be written: {error}")) }
    }
}

impl From<Problem> for Vec<Problem> {
    fn from(problem: Problem) -> Self {
        vec![problem]
    }
}

/// The line, counted from 1, that holds a byte offset.
pub fn line_of(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// Whether an error says that the machine ran out of disk, memory, threads or descriptors.
pub fn is_shortage(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::{FileTooLarge, OutOfMemory, QuotaExceeded, StorageFull, WouldBlock};
    matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge | OutOfMemory | WouldBlock)
        || matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE))
}
