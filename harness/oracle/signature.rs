//! A failure in one stable line: no addresses, process ids, paths or timings.

use crate::job::{Phase, Stop};

pub(super) fn of(stop: &Stop, _phase: Phase) -> String {
    format!("{stop:?}")
}
