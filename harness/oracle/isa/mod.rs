//! Rules for compiled code.

use super::Checked;
use crate::job::{IsaCheck, Observation};

/// Where the target gives no code that the rule applies to, the rule is passed over if the job
/// was `executed`, and is a skip otherwise.
pub(super) fn check(_check: &IsaCheck, _seen: &Observation, _executed: bool) -> Checked {
    todo!()
}

pub(super) fn deterministic(_seen: &Observation, _executed: bool) -> Checked {
    todo!()
}
