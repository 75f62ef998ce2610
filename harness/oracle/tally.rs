//! Counts the wrong elements of a check, and hashes where they are and how far off.

use std::fmt;

use crate::job::StrayWrite;

/// Roughly how wrong an element is. The value itself may be an address or stale memory, which changes
/// from run to run, so only this goes into a signature.
#[derive(Clone, Copy)]
pub(super) enum Miss {
    /// A rounding error, or off by a little.
    Near,
    Far,
    NeverWritten,
}

/// Displayed as `[3 of 64, #1a2b3c4d]`.
pub(super) struct Tally {
    pub wrong: usize,
    pub checked: usize,
    hash: u32,
}

impl Tally {
    pub fn new() -> Self {
        Self { wrong: 0, checked: 0, hash: 0x811c_9dc5 }
    }

    pub fn of_stray_write(stray: &StrayWrite) -> Self {
        let mut tally = Self::new();
        tally.add(stray.first, Miss::Far);
        Self { wrong: stray.changed, checked: stray.checked, ..tally }
    }

    /// Stored expectations hold the hash, so this mixing (FNV-1a's, by words) must never change.
    pub fn add(&mut self, index: usize, miss: Miss) {
        self.wrong += 1;
        self.hash = (self.hash ^ ((index as u32) << 2 | miss as u32)).wrapping_mul(0x0100_0193).rotate_left(5);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{} of {}, #{:08x}]", self.wrong, self.checked, self.hash)
    }
}
