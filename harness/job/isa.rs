//! Rules for compiled code.

use super::CodeKind;

#[derive(Clone, Debug)]
pub enum IsaCheck {
    /// A regular expression matches between `min` and `max` times in the code without its comments.
    /// With `code`, it applies only to that instruction set.
    Pattern { pattern: String, code: Option<CodeKind>, min: usize, max: Option<usize> },
    /// No wave of an AMD pixel shader reaches the end of the program without a final export.
    FinalExport,
}
