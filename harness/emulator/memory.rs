//! The device's global memory.

use std::collections::TryReserveError;

/// Each byte of memory, and of a register, that was never written. As a number it is far from any likely value, and as an address it is
/// outside every allocation.
pub const POISON: u8 = 0xfb;

/// Allocation N lies in the Nth region from here. Other address spaces can have their windows below it.
const FIRST: u64 = 0x7000_0000_0000;
const REGION_BITS: u32 = 34;
/// An allocation starts this far into its region, so that an address needs both of its halves, and one that is a
/// little too low is in no other allocation.
const START: u64 = 0x1_8000_0000;

#[derive(Default)]
pub struct Memory {
    allocations: Vec<Vec<u8>>,
}

/// An access that is not wholly within one allocation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BadAccess;

impl Memory {
    /// The most bytes in one allocation.
    pub const LARGEST: usize = 1 << 32;

    /// The address of `size` bytes of poison, aligned to 2 GiB.
    pub fn allocate(&mut self, size: usize) -> Result<u64, TryReserveError> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(if size > Self::LARGEST { usize::MAX } else { size })?;
        bytes.resize(size, POISON);
        self.allocations.push(bytes);
        Ok(FIRST + ((self.allocations.len() as u64 - 1) << REGION_BITS) + START)
    }

    /// Frees the last allocation, as a launch does with its arguments.
    pub fn free_last(&mut self) {
        self.allocations.pop();
    }

    /// The bytes from `address` to the end of its allocation.
    pub fn rest(&self, address: u64) -> Result<&[u8], BadAccess> {
        let (index, offset) = Self::place(address)?;
        self.allocations.get(index).and_then(|bytes| bytes.get(offset..)).ok_or(BadAccess)
    }

    pub fn bytes(&self, address: u64, length: usize) -> Result<&[u8], BadAccess> {
        self.rest(address)?.get(..length).ok_or(BadAccess)
    }

    pub fn bytes_mut(&mut self, address: u64, length: usize) -> Result<&mut [u8], BadAccess> {
        let (index, offset) = Self::place(address)?;
        self.allocations.get_mut(index).and_then(|bytes| bytes.get_mut(offset..)?.get_mut(..length)).ok_or(BadAccess)
    }

    fn place(address: u64) -> Result<(usize, usize), BadAccess> {
        let Some(above) = address.checked_sub(FIRST + START) else { return Err(BadAccess) };
        Ok(((above >> REGION_BITS) as usize, (above & ((1 << REGION_BITS) - 1)) as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_bytes_of_an_allocation_can_be_reached() {
        let mut memory = Memory::default();
        let [first, second] = [8, 4].map(|size| memory.allocate(size).unwrap());
        memory.bytes_mut(first + 6, 2).unwrap().fill(1);
        assert_eq!(memory.bytes(first + 5, 3), Ok(&[POISON, 1, 1][..]));
        for (address, length) in
            [(first + 7, 2), (first - 1, 1), (second - 1, 1), (second + 4, 1), (0, 1), (u64::MAX, 1)]
        {
            assert_eq!(memory.bytes(address, length), Err(BadAccess), "{address:#x}");
        }
        assert_eq!(memory.bytes(u64::from(first as u32), 1), Err(BadAccess));
        assert!(memory.allocate(Memory::LARGEST + 1).is_err());
    }
}
