//! The state spaces, and their windows in the generic address space.
//!
//! Outside global memory an address has 32 bits, and each variable lies in a segment of its own, far from the others.
//! So an access past the end of a variable is caught even where a card would have another variable.

use crate::emulator::POISON;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    Generic,
    Global,
    Shared,
    /// A thread's stack, which also holds the parameters of functions.
    Local,
    Constant,
    /// The parameters of the kernel.
    Parameter,
}

/// Function N has the address `FUNCTIONS + N`.
pub const FUNCTIONS: u64 = 0x5000 << 32;

impl Space {
    /// The generic address of this space's address 0.
    pub const fn window(self) -> u64 {
        match self {
            Self::Generic | Self::Global => 0,
            Self::Shared => 0x1000 << 32,
            Self::Local => 0x2000 << 32,
            Self::Constant => 0x3000 << 32,
            Self::Parameter => 0x4000 << 32,
        }
    }

    /// The space that holds an address of this one. OpenCL passes a buffer as a `.const` pointer, so a constant address
    /// may be a global one.
    #[inline(always)]
    pub const fn holder(self, address: u64) -> Self {
        match (self, address >> 32) {
            (Self::Generic, 0x1000) => Self::Shared,
            (Self::Generic, 0x2000) => Self::Local,
            (Self::Generic, 0x3000) => Self::Constant,
            (Self::Generic, 0x4000) => Self::Parameter,
            (Self::Generic, _) | (Self::Constant, 0x7000..0x8000_0000) => Self::Global,
            _ => self,
        }
    }
}

const SEGMENT_BITS: u32 = 19;

/// The variables of one state space.
#[derive(Clone, Default)]
pub struct Segments {
    bytes: Vec<u8>,
    extents: Vec<Extent>,
}

#[derive(Clone, Copy)]
struct Extent {
    /// Where its bytes are.
    start: usize,
    /// Its offset in its segment.
    skew: usize,
    size: usize,
}

impl Segments {
    /// The most bytes in one variable, which is all the local memory that a card gives a thread.
    pub const LARGEST: usize = 1 << SEGMENT_BITS;
    /// The first and the last segment stay empty, for null and for what is just below it.
    const MOST: usize = (1 << (32 - SEGMENT_BITS)) - 2;

    /// Adds a variable of poison at `skew` bytes from an aligned address, if there is room.
    pub fn push(&mut self, size: usize, skew: usize) -> Option<u64> {
        if size > Self::LARGEST - skew || self.extents.len() == Self::MOST {
            return None;
        }
        let (address, start) = (self.top() + skew as u64, self.bytes.len());
        self.extents.push(Extent { start, skew, size });
        static UNWRITTEN: [u8; Segments::LARGEST] = [POISON; Segments::LARGEST];
        self.bytes.extend_from_slice(&UNWRITTEN[..size]);
        Some(address)
    }

    /// The address of the next segment.
    pub fn top(&self) -> u64 {
        Self::address(self.extents.len())
    }

    pub const fn address(index: usize) -> u64 {
        (index as u64 + 1) << SEGMENT_BITS
    }

    /// Drops the variables from `top` on.
    pub fn pop_to(&mut self, top: u64) {
        let count = ((top as u32 >> SEGMENT_BITS) as usize).saturating_sub(1);
        if let Some(first) = self.extents.get(count) {
            self.bytes.truncate(first.start);
            self.extents.truncate(count);
        }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    fn find(&self, address: u64, length: usize) -> Option<usize> {
        let (number, offset) = ((address as u32 >> SEGMENT_BITS) as usize, address as usize & (Self::LARGEST - 1));
        let extents = self.extents.as_slice();
        if number == 0 || number > extents.len() {
            return None;
        }
        let Extent { start, skew, size } = extents[number - 1];
        if offset >= skew && offset - skew + length <= size { Some(start + offset - skew) } else { None }
    }

    pub fn bytes(&self, address: u64, length: usize) -> Option<&[u8]> {
        let start = self.find(address, length)?;
        Some(&self.bytes[start..start + length])
    }

    pub fn bytes_mut(&mut self, address: u64, length: usize) -> Option<&mut [u8]> {
        let start = self.find(address, length)?;
        Some(&mut self.bytes[start..start + length])
    }
}
