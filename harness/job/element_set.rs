//! A set of element indices, in one bit for each element.

use std::collections::TryReserveError;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ElementSet {
    /// The last byte is never 0.
    bits: Vec<u8>,
}

impl ElementSet {
    /// Makes room for every index below `count`, so that inserting one cannot run out of memory.
    pub fn reserve(&mut self, count: usize) -> Result<(), TryReserveError> {
        self.bits.try_reserve_exact(count.div_ceil(8).saturating_sub(self.bits.len()))
    }

    pub fn insert(&mut self, index: usize) {
        if self.bits.len() <= index / 8 {
            self.bits.resize(index / 8 + 1, 0);
        }
        self.bits[index / 8] |= 1 << (index % 8);
    }

    pub fn contains(&self, index: usize) -> bool {
        self.bits.get(index / 8).is_some_and(|byte| byte & (1 << (index % 8)) != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.bits.is_empty()
    }

    /// The indices, in rising order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        (0..8 * self.bits.len()).filter(|&index| self.contains(index))
    }
}

impl Extend<usize> for ElementSet {
    fn extend<I: IntoIterator<Item = usize>>(&mut self, indices: I) {
        indices.into_iter().for_each(|index| self.insert(index));
    }
}

impl FromIterator<usize> for ElementSet {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        let mut set = Self::default();
        set.extend(indices);
        set
    }
}
