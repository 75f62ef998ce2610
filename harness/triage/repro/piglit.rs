//! A job as one of piglit's OpenCL program tests.

use crate::job::Job;

/// The error says why piglit cannot express it.
pub fn test(_job: &Job) -> Result<String, String> {
    Err("no job is written as a piglit test".into())
}
