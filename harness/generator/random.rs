//! Random choices that are the same on every machine and in every release of a dependency.

use super::model::Type;
use crate::scenario::{MIX_STEP, mix};

/// The SplitMix64 generator.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn bits(&mut self) -> u64 {
        let bits = mix(self.0);
        self.0 = self.0.wrapping_add(MIX_STEP);
        bits
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.bits() % end as u64) as usize
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// An integer at which arithmetic tends to go wrong, or any other.
    pub(super) fn value(&mut self, ty: Type) -> u64 {
        let power = 1u64 << self.below(ty.bits() as usize);
        let near = self.pick(&[0, 0, 1, 2, u64::MAX, u64::MAX, u64::MAX - 1]);
        let value = match self.below(10) {
            0 => near,
            1 => (1u64 << (ty.bits() - 1)).wrapping_add(near),
            2 => power.wrapping_add(near),
            3 => power.wrapping_add(near).wrapping_neg(),
            4 => self.below(40) as u64,
            5 => u64::from_le_bytes([(); 8].map(|()| self.pick(&[0, 0, 1, 0x7f, 0x80, 0xff, 0xff]))),
            6 => self.bits() % power,
            _ => self.bits(),
        };
        value & ty.mask()
    }
}
