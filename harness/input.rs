//! Reading what users wrote: files on disk or built into the program, and problems found in them.

use std::cell::RefCell;
use std::fmt;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Something wrong in a user's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for Problem {}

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

/// Parses a TOML file into `T`. An unknown key is reported with the nearest known one.
pub fn parse_toml<T: serde::de::DeserializeOwned>(file: &Path, text: &str) -> Result<T, Problem> {
    toml::from_str(text).map_err(|error| toml_problem(file, text, &error))
}

/// Words a TOML error as a [`Problem`].
pub fn toml_problem(file: &Path, text: &str, error: &toml::de::Error) -> Problem {
    let mut message = error.message().trim().replace('\n', ": ").replace("unknown field", "unknown key");
    if message.starts_with("unknown ") {
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        if let Some(known) = quoted.next().and_then(|word| nearest(word, quoted)) {
            let (unknown, _) = message.split_once(", expected").unwrap_or((&message, ""));
            message = format!("{unknown}; did you mean `{known}`?");
        }
    }
    // Text that is pasted from a page or a word processor brings these.
    let at = error.span().and_then(|span| text.get(span.start..)).unwrap_or_default();
    let before = text[..text.len() - at.len()].chars().next_back();
    if let Some(odd) =
        at.chars().take(1).chain(before).find(|odd| matches!(odd, '\u{a0}' | '\u{2000}'..='\u{202f}' | '\u{3000}'))
    {
        message += &format!("; the character here is U+{:04X}, not a plain space, dash or quote", u32::from(odd));
    }
    match error.span() {
        Some(span) => Problem::at_offset(file, text, span.start, message),
        None => Problem::in_file(file, message),
    }
}

/// Files built into the program: each one's path in the repository and its contents, sorted by path.
pub type Embedded = &'static [(&'static str, &'static [u8])];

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

/// A hash, written in lower-case hexadecimal.
pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex(&<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

/// Replaces a file in one step and waits for the disk, so that a failure leaves the old contents whole.
pub fn write_whole(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Problem> {
    let write = || {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let draft = draft_of(&path, contents.as_ref())?;
        if let Ok(old) = fs::metadata(&path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        fs::File::open(path.parent().unwrap_or(&path))?.sync_all()
    };
    write().map_err(|error| Problem::unwritable(path, &error))
}

/// Creates a file in one step. It fails if anything has that name, even if that appeared only just now.
pub fn write_new(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Problem> {
    let write = || -> std::io::Result<()> {
        let draft = draft_of(path, contents.as_ref())?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(path)?;
        Ok(())
    };
    write().map_err(|error| Problem::unwritable(path, &error))
}

/// A hidden file beside `path` that holds `contents`. It is deleted unless it is renamed.
pub fn draft_of(path: &Path, contents: &[u8]) -> std::io::Result<tempfile::NamedTempFile> {
    use std::io::Write;
    use std::os::unix::fs::PermissionsExt;

    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let draft = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
    draft.as_file().write_all(contents)?;
    Ok(draft)
}

impl Problem {
    pub fn unreadable(file: &Path, error: &std::io::Error) -> Self {
        Self { is_shortage: is_shortage(error), ..Self::in_file(file, format!("cannot be read: {error}")) }
    }

    pub fn unwritable(file: &Path, error: &std::io::Error) -> Self {
        Self { is_shortage: is_shortage(error), ..Self::in_file(file, format!("cannot be written: {error}")) }
    }
}

/// Whether an error says that the machine ran out of disk, memory, threads or descriptors.
pub fn is_shortage(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::{FileTooLarge, OutOfMemory, QuotaExceeded, StorageFull, WouldBlock};
    matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge | OutOfMemory | WouldBlock)
        || matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE))
}
