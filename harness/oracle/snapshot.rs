//! Snapshots of normalised code, in the files of `insta`.

use std::path::PathBuf;

use super::Checked;
use crate::job::Observation;

/// What is stored for a test.
#[derive(Clone, Copy, Debug)]
pub enum Stored<'a> {
    /// The whole text of its `.snap` file.
    File(&'a str),
    /// None, on a pinned target, where that is `changed`.
    Absent,
    /// None, on a target that compares only where one was accepted.
    NotWanted,
}

/// The path of a test's `.snap` file within a folder of expectations: `snapshots/<target>/<name>.snap`.
pub fn path(_test: &str) -> PathBuf {
    todo!()
}

/// The code of an observation without what changes from run to run or says nothing. `None` if there is no code.
pub fn normalised(_seen: &Observation) -> Option<String> {
    todo!()
}

/// The text of a `.snap` file that holds `code`.
pub fn file_text(_code: &str) -> String {
    todo!()
}

pub(super) fn check(_seen: &Observation, _stored: Stored) -> Checked {
    todo!()
}

/// The code in the text of a `.snap` file, without its header.
pub fn code_of(file: &str) -> &str {
    file.strip_prefix("---").and_then(|rest| rest.split_once("\n---\n")).map_or(file, |(_, code)| code)
}
