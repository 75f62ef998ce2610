//! Compares pixels with their expected colours.

use super::Checked;
use crate::job::{Observation, pipeline::PixelCheck};

pub(super) fn check(_check: &PixelCheck, _seen: &Observation) -> Checked {
    todo!()
}
