//! Rules for compiled code.

#[derive(Clone, Debug)]
pub enum IsaCheck {
    /// A regular expression matches between `min` and `max` times in the code without its comments.
    Pattern { pattern: String, min: usize, max: Option<usize> },
    /// No wave of an AMD pixel shader reaches the end of the program without a final export.
    FinalExport,
}
