//! Reads files on disk or built into the program.

use std::cell::RefCell;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use super::{Problem, line_of};

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Files built into the program: each one's path in the repository and its contents, sorted by path.
pub type Embedded = &'static [(&'static str, &'static [u8])];

static EMBEDDED: Embedded = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Where files are read from.
#[derive(Clone, Copy, Debug)]
pub enum Files {
    Disk,
    Embedded(Embedded),
}

thread_local! {
    /// The files that this thread has read, while [`recording_reads`] wants to know.
    static READS: RefCell<Option<Vec<PathBuf>>> = const { RefCell::new(None) };
}

/// Runs `action`, and also returns the path of each file that it read through [`Files`] on this thread.
pub fn recording_reads<T>(action: impl FnOnce() -> T) -> (T, Vec<PathBuf>) {
    READS.set(Some(Vec::new()));
    (action(), READS.take().unwrap_or_default())
}

impl Files {
    /// The shipped `suite` and `expectations` folders.
    pub const BUILTIN: Self = Self::Embedded(EMBEDDED);

    pub fn bytes(self, path: &Path) -> Result<Vec<u8>, Problem> {
        let bytes = self.read(path)?;
        READS.with_borrow_mut(|reads| reads.iter_mut().for_each(|reads| reads.push(path.to_owned())));
        Ok(bytes)
    }

    fn read(self, path: &Path) -> Result<Vec<u8>, Problem> {
        let unreadable = |error| Problem::unreadable(path, &error);
        match self {
            Self::Embedded(files) => {
                let wanted = without_dots(path);
                let found = files.iter().find(|(name, _)| Path::new(name) == wanted);
                found.map(|(_, bytes)| bytes.to_vec()).ok_or_else(|| unreadable(std::io::Error::other("no such file")))
            }
            Self::Disk => {
                // Opening a pipe would wait for ever.
                if !fs::metadata(path).map_err(unreadable)?.is_file() {
                    return Err(unreadable(std::io::Error::other("not a plain file")));
                }
                let mut bytes = Vec::new();
                fs::File::open(path)
                    .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
                    .map_err(unreadable)?;
                if bytes.len() as u64 > MAX_FILE_BYTES {
                    return Err(Problem::in_file(
                        path,
                        format!("is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20),
                    ));
                }
                Ok(bytes)
            }
        }
    }

    /// A UTF-8 text file, without its byte-order mark and with every line ending in `\n`.
    pub fn text(self, path: &Path) -> Result<String, Problem> {
        let text = String::from_utf8(self.bytes(path)?).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = line_of(&String::from_utf8_lossy(valid), usize::MAX);
            Problem::at_line(path, line, "is not UTF-8 text; save it as UTF-8")
        })?;
        plain_lines(path, &text)
    }

    /// As [`Self::text`], for a program or a script. See [`source_text`].
    pub fn source(self, path: &Path) -> Result<String, Problem> {
        source_text(path, &self.bytes(path)?)
    }

    /// Every file at or below `root`, sorted. Hidden files and folders are left out.
    pub fn walk(self, root: &Path) -> Result<Vec<PathBuf>, Problem> {
        match self {
            Self::Embedded(files) => {
                Ok(files.iter().map(|(name, _)| PathBuf::from(name)).filter(|path| path.starts_with(root)).collect())
            }
            Self::Disk => walkdir::WalkDir::new(root)
                .follow_links(true)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()))
                .filter_map(|entry| match entry {
                    Ok(entry) => (!entry.file_type().is_dir()).then(|| Ok(entry.into_path())),
                    Err(error) => unwalkable(root, &error),
                })
                .collect(),
        }
    }
}

/// The text of a program or a script. Compilers take any bytes in a comment, so those that are not UTF-8 become U+FFFD.
pub fn source_text(path: &Path, bytes: &[u8]) -> Result<String, Problem> {
    plain_lines(path, &String::from_utf8_lossy(bytes))
}

fn plain_lines(path: &Path, text: &str) -> Result<String, Problem> {
    if let Some(offset) = text.find('\0') {
        return Err(Problem::at_offset(path, text, offset, "holds a NUL byte; save it as UTF-8"));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// What a walk makes of an entry that it cannot follow.
fn unwalkable(root: &Path, error: &walkdir::Error) -> Option<Result<PathBuf, Problem>> {
    // Without an I/O error it is a link to a folder above, whose files are found anyway.
    let (path, cause) = (error.path().unwrap_or(root), error.io_error()?);
    match error.depth() {
        // An editor's lock is a hidden link to nothing, which fails before it can be left out.
        1.. if is_hidden(path) => None,
        // A link to a file that is gone matters only to whoever reads it. Any other may stand for a whole folder.
        1.. if path.extension().is_some() && path.is_symlink() && !path.is_dir() => Some(Ok(path.to_owned())),
        _ => Some(Err(Problem::unreadable(path, cause))),
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// `path` with `.` and `..` resolved by its spelling alone.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if !plain.ends_with("..") && plain.pop() => {}
            other => plain.push(other),
        }
    }
    plain
}
