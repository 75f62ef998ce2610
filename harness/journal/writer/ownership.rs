//! Tells the files that this program wrote from a user's files of the same names.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::file_stem;
use crate::job::Role;
use crate::plan::TestName;

/// Says whether some text is the start of a certain file of ours.
type Recogniser = fn(&str) -> bool;

const REPORTS: [(&str, Recogniser); 5] = [
    ("junit.xml", |start| start.contains("<testsuites name=\"gauntlet\"")),
    ("results.csv", |start| is_row(start, 3)),
    ("failures.csv", |start| is_row(start, 2)),
    ("summary.md", |start| start.starts_with("## ") && first_line(start).contains(" (exit ")),
    ("report/index.html", |start| start.contains(" · gauntlet</title>")),
];

/// The folders that hold the files of results. A merged run has `shards`.
pub(super) const ATTACHMENT_FOLDERS: [&str; 3] = ["logs", "code", "shards"];

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// deqp-runner's own lists have the same columns, but its tests have no target in their names.
fn is_row(start: &str, columns: usize) -> bool {
    let fields: Vec<_> = first_line(start).split(',').collect();
    let is_status = |status: &str| status.starts_with(|first: char| first.is_ascii_uppercase());
    fields.len() == columns && fields[0].contains('@') && fields[0].contains('/') && is_status(fields[1])
}

/// Whether something other than an empty file, or a file whose start `is_ours`, lies at `path`.
pub(super) fn is_foreign(path: &Path, is_ours: Recogniser) -> bool {
    let Ok(metadata) = fs::symlink_metadata(path) else { return false };
    let mut start = Vec::new();
    !metadata.is_file()
        || File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start)).is_err()
        || !start.is_empty() && !is_ours(&String::from_utf8_lossy(&start))
}

/// The names of the reports in a run's folder.
pub(super) fn reports() -> impl Iterator<Item = &'static str> {
    REPORTS.into_iter().map(|(name, _)| name)
}

/// A file in `folder` that has the name of a report, and that this program did not write.
pub fn foreign_report(folder: &Path) -> Option<&'static str> {
    REPORTS.into_iter().find(|(name, is_ours)| is_foreign(&folder.join(name), *is_ours)).map(|(name, _)| name)
}

/// The logs, sources, pictures, arrays and code that a run of `tests` has stored in `folder`.
pub(super) fn attachments(folder: &Path, tests: &[TestName]) -> Vec<PathBuf> {
    let saved = Role::PICTURES.into_iter().chain(Role::ARRAYS).map(|role| format!(".{}", role.file_name()));
    let endings: Vec<_> = saved.chain([".log", ".source.txt"].map(String::from)).collect();
    let stems: HashSet<_> = tests.iter().map(|test| file_stem(test)).collect();
    let is_ours = |name: &str| {
        let is_digest = |stem: &str| stem.len() == 24 && stem.bytes().all(|digit| digit.is_ascii_hexdigit());
        name.strip_suffix(".txt").is_some_and(is_digest)
            || endings.iter().filter_map(|ending| name.strip_suffix(ending)).any(|stem| stems.contains(stem))
    };
    // A copy that the user keeps in a folder of their own is theirs.
    let places = ATTACHMENT_FOLDERS.into_iter().zip([1, 1, 3]);
    let walk = |(name, depth)| walkdir::WalkDir::new(folder.join(name)).min_depth(depth).max_depth(depth);
    let files = places.flat_map(walk).flatten().filter(|entry| entry.file_type().is_file());
    files.filter(|file| file.file_name().to_str().is_some_and(is_ours)).map(walkdir::DirEntry::into_path).collect()
}
