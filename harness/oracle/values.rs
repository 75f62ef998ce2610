//! Compares elements with their expected values.

use super::Checked;
use crate::job::{Observation, ValueCheck};

pub(super) fn check(_check: &ValueCheck, _seen: &Observation) -> Checked {
    todo!()
}
