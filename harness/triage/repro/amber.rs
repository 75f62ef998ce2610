//! A job as AmberScript.

use crate::job::Job;
use crate::targets::Target;

/// The error says why Amber cannot express it.
pub fn script(_target: &Target, _job: &Job) -> Result<String, String> {
    Err("no job is written as AmberScript".into())
}
