//! What a loader keeps of a case, so that `reduce` and `repro` can write it as a test of its own.

use crate::job::Job;

/// Each file's name and contents.
pub type TestFiles = Vec<(String, Vec<u8>)>;

/// Why a format cannot hold a test. It completes a sentence that ends in "since".
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Inexpressible(pub String);

impl Inexpressible {
    pub fn because<T>(reason: impl Into<String>) -> Result<T, Self> {
        Err(Self(reason.into()))
    }
}

pub trait Record: Send + Sync {
    /// See [`super::with_program`]. `job` has one program, which is text.
    fn with_program(&self, job: &Job, title: &str, bugs: &[String]) -> Result<TestFiles, Inexpressible>;

    /// The text of the case's own file without its other cases, where the format has files that name others.
    fn alone(&self, _name: &str, _title: &str, _bugs: &[String]) -> Option<String> {
        None
    }
}
