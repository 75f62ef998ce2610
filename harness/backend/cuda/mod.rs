//! The cuda back end.

use super::Driver;
use crate::job::Stop;

pub(super) const DRIVER: Driver =
    Driver { enumerate: |_| Ok(Vec::new()), open: |_| Err(Stop::Error("no cuda back end".into())) };
