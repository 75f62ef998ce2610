//! Turns a throughput test into a rate.

use crate::job::{Job, Observation, Rate};
use crate::oracle::Finding;

/// Measures `job`, which has a [`Job::measure`] and has just passed. `perform` runs any job on the
/// same device, alone, and returns what was seen if every check held.
pub(super) fn measure(
    _job: &Job,
    _perform: &mut dyn FnMut(&Job) -> Result<Observation, Box<Finding>>,
) -> Result<Rate, Box<Finding>> {
    todo!()
}
