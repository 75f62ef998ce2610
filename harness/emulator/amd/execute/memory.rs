//! Executes loads, stores and atomics.
//!
//! HSA runs these processors with unaligned access enabled, so only atomics and scalar loads need alignment. A compiler
//! may widen a load up to its alignment, so a load that starts in bounds and is aligned to its size may end out of them,
//! where it reads poison.

use super::wave::Wave;
use super::{Stop, Unit};
use crate::emulator::POISON;
use crate::emulator::amd::instruction::{
    Access, Counter, FLAT_SCRATCH, PRIVATE_APERTURE, Place, SHARED_APERTURE, ScalarLoad, Space, Transfer,
};
use crate::emulator::amd::meaning::{Meaning, Type, extend, ones};

/// The address of the memory behind all scratch. No global access reaches it.
pub const SCRATCH_BASE: u64 = 0x5000_8000_0000;

#[derive(Clone, Copy)]
enum Location {
    /// Only `room` bytes are within the buffer's range. The others read as zero and are not written.
    Global {
        address: u64,
        room: u64,
    },
    Shared(u32),
    Private(u32),
    /// A scratch access whose base does not lead to the wave's scratch.
    Astray(u64),
}

impl Location {
    fn address(self) -> u64 {
        match self {
            Self::Global { address, .. } | Self::Astray(address) => address,
            Self::Shared(offset) | Self::Private(offset) => offset as u64,
        }
    }

    /// How many of `bytes` bytes are in a buffer's range, which is checked for each dword.
    fn in_range(self, bytes: usize) -> usize {
        match self {
            Self::Global { room, .. } if room < bytes as u64 => room as usize & !3,
            _ => bytes,
        }
    }

    fn fault(self, access: &str, bytes: usize, problem: &str, lane: usize) -> Stop {
        let space = match self {
            Self::Global { .. } => "",
            Self::Shared(_) => " in LDS",
            Self::Private(_) | Self::Astray(_) => " in scratch",
        };
        let what = format!("{access} of {bytes} byte{}{space} is {problem}", if bytes == 1 { "" } else { "s" });
        Stop::Fault { what, lane: Some(lane), address: Some(self.address()) }
    }
}

impl Wave {
    /// Scratch is swizzled by dwords, so a base that is N dwords of every lane into it is N dwords into each lane's.
    fn private(&self, base: u64, offset: u64) -> Location {
        let distance = base.wrapping_sub(self.scratch_address) as i64;
        if distance % (4 * self.lanes as i64) != 0 || distance as i32 as i64 != distance {
            return Location::Astray(base);
        }
        Location::Private(offset.wrapping_add((distance / self.lanes as i64) as u64) as u32)
    }

    /// Where an offset and an index lead through a buffer's descriptor.
    fn buffer(
        &self,
        first: u16,
        generation: u32,
        index: Option<u64>,
        offset: u32,
        scalar: u64,
    ) -> Result<Location, Stop> {
        let (low, high, offset) = (self.pair(first), self.pair(first + 2), offset as u64);
        let (base, stride, records) = ((low & ones(48)) + scalar, low >> 48 & 0x3fff, high & ones(32));
        let (swizzled, adds_lane, lanes) = (low >> 63 != 0, high >> 55 & 1 != 0, 8 << (high >> 53 & 3));
        if swizzled && adds_lane && index.is_none() && lanes == self.lanes {
            return Ok(self.private(base, offset));
        } else if swizzled || adds_lane {
            // Only scratch is swizzled in practice, so this descriptor is most likely garbage.
            return if base >> 40 == SCRATCH_BASE >> 40 {
                Err(Stop::Unimplemented)
            } else {
                Ok(Location::Astray(base))
            };
        }
        let structured = if index.is_some() && stride != 0 { 1 } else { 3 };
        let (check, index) = (if generation >= 10 { high >> 60 & 3 } else { structured }, index.unwrap_or(0));
        let room = match check {
            0 | 1 if index >= records => 0,
            0 => stride.saturating_sub(offset),
            2 if records == 0 => 0,
            1 | 2 => u64::MAX,
            _ => records.saturating_sub(offset),
        };
        Ok(Location::Global { address: base + index * stride + offset, room })
    }
}

impl Unit<'_> {
    /// The bytes at a location: as many of `bytes` as are in bounds.
    fn bytes<'a>(&'a mut self, wave: &'a mut Wave, lane: usize, location: Location, bytes: usize) -> &'a mut [u8] {
        let (space, start) = match location {
            Location::Global { address, .. } => {
                let available = self.memory.rest(address).map_or(0, <[u8]>::len);
                return self.memory.bytes_mut(address, available.min(bytes)).unwrap_or_default();
            }
            Location::Shared(offset) => (&mut *self.shared, offset as usize),
            Location::Private(offset) => {
                let (scratch, end) = (&mut wave.scratch[lane], offset as usize + bytes);
                if scratch.len() < end {
                    scratch.resize(end.next_multiple_of(256).min(wave.scratch_bytes), POISON);
                }
                (scratch.as_mut_slice(), offset as usize)
            }
            Location::Astray(_) => return &mut [],
        };
        let end = if start + bytes < space.len() { start + bytes } else { space.len() };
        if start < end { &mut space[start..end] } else { &mut [] }
    }

    /// Reads `bytes` bytes into dwords, which start as zeros.
    fn read(
        &mut self,
        wave: &mut Wave,
        lane: usize,
        at: Location,
        bytes: usize,
        words: &mut [u64],
    ) -> Result<(), Stop> {
        let wanted = at.in_range(bytes);
        let found = self.bytes(wave, lane, at, wanted);
        let count = found.len();
        if count < wanted && (count == 0 || !at.address().is_multiple_of(bytes.next_power_of_two() as u64)) {
            return Err(at.fault("a load", bytes, "out of bounds", lane));
        }
        let mut index = 0;
        while index < wanted {
            words[index >> 2] |= (if index < count { found[index] } else { POISON } as u64) << ((index & 3) << 3);
            index += 1;
        }
        Ok(())
    }

    fn write(&mut self, wave: &mut Wave, lane: usize, at: Location, bytes: usize, words: &[u64]) -> Result<(), Stop> {
        let wanted = at.in_range(bytes);
        let found = self.bytes(wave, lane, at, wanted);
        if found.len() < wanted {
            return Err(at.fault("a store", bytes, "out of bounds", lane));
        }
        let mut index = 0;
        while index < wanted {
            found[index] = (words[index >> 2] >> ((index & 3) << 3)) as u8;
            index += 1;
        }
        Ok(())
    }

    /// Returns what was in memory.
    fn atomic(
        &mut self,
        wave: &mut Wave,
        lane: usize,
        at: Location,
        meaning: &Meaning,
        data: [u16; 2],
    ) -> Result<u64, Stop> {
        let (kind, mode) = (meaning.result, wave.mode);
        let bytes = kind.bits() as usize / 8;
        let data = data.map(|first| wave.raw(Place::Vector(first), bytes == 8, lane));
        if at.in_range(bytes) < bytes {
            return Ok(0);
        }
        let found = self.bytes(wave, lane, at, bytes);
        if found.len() < bytes {
            return Err(at.fault("an atomic", bytes, "out of bounds", lane));
        } else if !at.address().is_multiple_of(bytes as u64) {
            return Err(at.fault("an atomic", bytes, "misaligned", lane));
        }
        let old = found.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
        let [a, b, c] = [old, data[0], data[1]].map(|x| match kind {
            Type::Signed(bits) => extend(x, bits),
            Type::Float(format) if mode.flushes_source(format, meaning.denormals) => format.flush(x),
            _ => x,
        });
        let new = match (kind, (meaning.function)(&mut { meaning.context }, a, b, c)) {
            (Type::Float(format), new) if mode.flushes_result(format, meaning.denormals) => format.flush(new),
            (_, new) => new,
        };
        found.copy_from_slice(&new.to_le_bytes()[..bytes]);
        Ok(old)
    }

    pub(super) fn scalar_load(&mut self, wave: &mut Wave, load: &ScalarLoad) -> Result<(), Stop> {
        let ScalarLoad { to, bytes, signed, base, .. } = *load;
        let offset = load.register_offset.map_or(0, |offset| wave.read(&offset, 0)).wrapping_add_signed(load.offset);
        let (mut address, mut room) = (wave.pair(base), u64::MAX);
        if load.buffer {
            let size = (address >> 48 & 0x3fff).max(1) * u64::from(wave.scalars[base as usize + 2]);
            (address, room) = (address & ones(48), size.saturating_sub(offset));
        }
        let (at, lane) = (Location::Global { address: address.wrapping_add(offset), room }, wave.first_lane());
        let mut words = [0; 16];
        self.read(wave, lane, at, bytes, &mut words)?;
        if !at.address().is_multiple_of(bytes.min(4) as u64) {
            return Err(at.fault("a scalar load", bytes, "misaligned", lane));
        } else if signed {
            words[0] = extend(words[0], 8 * bytes as u32);
        }
        for (register, word) in wave.scalars[to as usize..][..bytes.div_ceil(4)].iter_mut().zip(words) {
            *register = word as u32;
        }
        wave.counters.issue(Counter::Scalar, load.loaded);
        Ok(())
    }

    pub(super) fn access(&mut self, wave: &mut Wave, access: &Access) -> Result<(), Stop> {
        let scalar = access.scalar.map_or(0, |scalar| wave.read(&scalar, 0));
        match &access.vector {
            Some(vector) => wave.gather(vector, &mut self.sources[0]),
            None => self.sources[0] = [0; 64],
        }
        let (active, mut reaches_shared, mut reaches_memory) = (wave.exec(), false, false);
        for (offset, transfer) in &access.transfers {
            let mut lane = 0;
            while lane < wave.lanes {
                if active >> lane & 1 != 0 {
                    let at = self.locate(wave, access.space, lane, scalar, *offset as u64)?;
                    *(if let Location::Shared(_) = at { &mut reaches_shared } else { &mut reaches_memory }) = true;
                    self.transfer(wave, lane, at, transfer)?;
                }
                lane += 1;
            }
        }
        // A flat instruction counts on both, and its data comes with the counter of what it reached.
        if matches!(access.space, Space::Shared | Space::Flat) {
            wave.counters.issue(Counter::Shared, access.loaded.filter(|_| reaches_shared));
        }
        // From GFX10 on, what returns nothing has a counter of its own.
        if access.space != Space::Shared && (access.loaded.is_some() || self.code.processor.generation < 10) {
            wave.counters.issue(Counter::Memory, access.loaded.filter(|_| reaches_memory));
        }
        Ok(())
    }

    fn locate(&self, wave: &Wave, space: Space, lane: usize, scalar: u64, offset: u64) -> Result<Location, Stop> {
        let vector = self.sources[0][lane];
        let sum = vector.wrapping_add(offset);
        Ok(match space {
            Space::Shared => Location::Shared(sum as u32),
            // The aperture is chosen before the instruction's offset is added.
            Space::Flat if vector >> 32 == SHARED_APERTURE >> 32 => Location::Shared(sum as u32),
            Space::Flat if vector >> 32 == PRIVATE_APERTURE >> 32 => wave.private(wave.pair(FLAT_SCRATCH), sum),
            Space::Flat | Space::Global => Location::Global { address: sum.wrapping_add(scalar), room: u64::MAX },
            Space::Scratch => wave.private(wave.pair(FLAT_SCRATCH), sum.wrapping_add(scalar)),
            Space::Buffer { descriptor, index } => {
                let index = index.map(|register| wave.vectors[register as usize][lane]);
                wave.buffer(descriptor, self.code.processor.generation, index, sum as u32, scalar)?
            }
        })
    }

    fn transfer(&mut self, wave: &mut Wave, lane: usize, at: Location, transfer: &Transfer) -> Result<(), Stop> {
        let (mut words, mut index) = ([0; 4], 0);
        let (to, bytes) = match *transfer {
            Transfer::Load { to, bytes, signed, half } => {
                self.read(wave, lane, at, bytes, &mut words)?;
                if signed {
                    words[0] = extend(words[0], 8 * bytes as u32) & 0xffff_ffff;
                }
                if let Some(shift) = half {
                    words[0] = wave.vectors[to as usize][lane] & !(0xffff << shift) | (words[0] & 0xffff) << shift;
                }
                (to, bytes)
            }
            Transfer::Store { from, bytes, shift } => {
                while 4 * index < bytes {
                    words[index] = wave.vectors[from as usize + index][lane] >> shift;
                    index += 1;
                }
                return self.write(wave, lane, at, bytes, &words);
            }
            Transfer::Atomic { ref meaning, data, to } => {
                let old = self.atomic(wave, lane, at, meaning, data)?;
                let Some(to) = to else { return Ok(()) };
                words = [old & 0xffff_ffff, old >> 32, 0, 0];
                (to, meaning.result.bits() as usize / 8)
            }
        };
        while 4 * index < bytes {
            wave.vectors[to as usize + index][lane] = words[index];
            index += 1;
        }
        Ok(())
    }
}
