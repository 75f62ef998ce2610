//! Whether a run lets a build ship.

use super::{Manifest, Record};

/// The exit status of the program. Each variant takes precedence over those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Pass,
    /// The only news is that known failures now pass.
    Fixed,
    /// No regression, but incomplete, so worth a retry.
    Incomplete,
    Fail,
    /// The call is wrong.
    Usage,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Fail => 1,
            Self::Usage => 2,
            Self::Fixed => 3,
            Self::Incomplete => 4,
        }
    }
}

/// The answer, and every reason why it is not a plain pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    pub exit: Exit,
    pub reasons: Vec<String>,
}

impl Gate {
    pub fn of(_manifest: &Manifest, _records: &[Record]) -> Self {
        todo!()
    }
}
