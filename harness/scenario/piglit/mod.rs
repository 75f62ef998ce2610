//! The piglit format.

use std::path::Path;

use super::Case;
use crate::input::{Files, Problem};

/// The cases of `file`, whose contents are `text`.
pub(super) fn load(_files: Files, file: &Path, _text: &str, _: &mut super::Fingerprint) -> Result<Vec<Case>, Vec<Problem>> {
    Err(vec![Problem::in_file(file, "this format cannot be read")])
}

pub(super) fn has_header(text: &str) -> bool {
    text.contains("/*!")
}
