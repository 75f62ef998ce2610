//! Executes the instructions that touch memory, and checks each access.

use super::warp::{POLL, Place, Warp};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::program::{Access, Address, Slot, Update, for_lanes};
use crate::emulator::ptx::spaces::{Segments, Space};
use crate::emulator::ptx::types::{Type, ones};
use crate::emulator::{Error, Memory, POISON};
use std::collections::VecDeque;

/// The memory that the threads of a group have in common.
pub struct Spaces<'a> {
    pub global: &'a mut Memory,
    pub constant: &'a Segments,
    pub parameters: Segments,
    pub shared: Segments,
}

/// The bytes that one thread accesses.
#[derive(Clone, Copy)]
struct Span {
    space: Space,
    address: u64,
    /// The size of the access, which is also its alignment.
    length: usize,
    /// How many of those bytes must be in bounds. A masked access may leave out the last ones.
    touched: usize,
}

/// The bytes of an access, or what is wrong with it.
type Checked<T> = std::result::Result<T, &'static str>;

const OUT_OF_BOUNDS: &str = "is out of bounds";
const MISALIGNED: &str = "is misaligned";

impl Spaces<'_> {
    fn read<'s>(&'s self, stack: &'s Segments, Span { space, address, length, touched }: Span) -> Checked<&'s [u8]> {
        let bytes = match space {
            Space::Generic | Space::Global => self.global.bytes(address, touched).ok(),
            Space::Shared => self.shared.bytes(address, touched),
            Space::Local => stack.bytes(address, touched),
            Space::Constant => self.constant.bytes(address, touched),
            Space::Parameter => self.parameters.bytes(address, touched),
        };
        match bytes {
            None => Err(OUT_OF_BOUNDS),
            Some(_) if address as usize & (length - 1) != 0 => Err(MISALIGNED),
            Some(bytes) => Ok(bytes),
        }
    }

    fn write<'s>(
        &'s mut self,
        stack: &'s mut Segments,
        Span { space, address, length, touched }: Span,
    ) -> Checked<&'s mut [u8]> {
        let bytes = match space {
            Space::Generic | Space::Global => self.global.bytes_mut(address, touched).ok(),
            Space::Shared => self.shared.bytes_mut(address, touched),
            Space::Local => stack.bytes_mut(address, touched),
            Space::Constant | Space::Parameter => return Err("is to read-only memory"),
        };
        match bytes {
            None => Err(OUT_OF_BOUNDS),
            Some(_) if address as usize & (length - 1) != 0 => Err(MISALIGNED),
            Some(bytes) => Ok(bytes),
        }
    }
}

/// Element `index` of those of `size` bytes.
#[inline(always)]
pub fn element(bytes: &[u8], index: usize, size: usize) -> u64 {
    let (mut value, mut at) = (0, size);
    while at > 0 {
        at -= 1;
        value = value << 8 | bytes[index * size + at] as u64;
    }
    value
}

#[inline(always)]
pub fn set_element(bytes: &mut [u8], index: usize, size: usize, value: u64) {
    let mut at = 0;
    while at < size {
        bytes[index * size + at] = (value >> (8 * at)) as u8;
        at += 1;
    }
}

/// A thread's asynchronous copies. They land as late as they may, so that a read with no wait finds the old bytes.
#[derive(Default)]
pub struct Copies {
    pending: VecDeque<PendingCopy>,
    committed_groups: u64,
}

struct PendingCopy {
    group: u64,
    to: Span,
    bytes: [u8; 16],
}

impl Copies {
    const MOST_PENDING: usize = 1024;

    fn start(&mut self, to: Span, bytes: [u8; 16], shared: &mut Segments) {
        if self.pending.len() == Self::MOST_PENDING {
            self.finish_oldest(shared);
        }
        self.pending.push_back(PendingCopy { group: self.committed_groups, to, bytes });
    }

    fn finish_oldest(&mut self, shared: &mut Segments) {
        if let Some(PendingCopy { to, bytes, .. }) = self.pending.pop_front() {
            let place = shared.bytes_mut(to.address, to.length).expect("a copy is checked when it starts");
            place.copy_from_slice(&bytes[..to.length]);
        }
    }

    /// Finishes all but the last `spared` groups, of which the open one is the last.
    pub fn finish(&mut self, spared: u64, shared: &mut Segments) {
        while self.pending.front().is_some_and(|copy| self.committed_groups - copy.group >= spared) {
            self.finish_oldest(shared);
        }
    }
}

impl Warp<'_> {
    #[inline(always)]
    fn span(&self, address: &Address, length: usize, at: Place, lane: usize) -> Span {
        let value = self.get(address.base, at, lane).wrapping_add(address.offset) & address.mask;
        Span { space: address.space.holder(value), address: value, length, touched: length }
    }

    fn bad_access(&self, at: Place, lane: usize, access: &str, span: Span, problem: &str) -> Error {
        let unit = if span.length == 1 { "byte" } else { "bytes" };
        self.fault(at, lane, format!("{access} of {} {unit} {problem}", span.length), Some(span.address))
    }

    pub fn access(&mut self, access: &Access, at: Place, lanes: u32, spaces: &mut Spaces) -> Result<()> {
        match access {
            Access::Load { address, element, to, polls, used } => {
                self.patience = self.patience.saturating_sub(if *polls { POLL } else { 0 });
                self.load((address, *used), *element, to, at, lanes, spaces)?;
            }
            Access::Store { address, bytes_each, from, used } => {
                self.store((address, *used), *bytes_each, from, at, lanes, spaces)?
            }
            Access::Atomic { address, bytes_each, to, expected, from, update } => {
                self.patience = self.patience.saturating_sub(POLL);
                for_lanes!(lane in lanes => {
                    let span = self.span(address, bytes_each * from.len(), at, lane);
                    self.atomic(span, [to, expected, from], update, at, lane, spaces)?;
                });
            }
            Access::Copy { to, from, size, read } => for_lanes!(lane in lanes => {
                let [to, from] = [to, from].map(|address| self.span(address, *size, at, lane));
                self.copy(to, from, self.get(*read, at, lane) as u32 as usize, at, lane, spaces)?;
            }),
            Access::CommitCopies => for_lanes!(lane in lanes => self.copies[lane].committed_groups += 1),
            Access::AwaitCopies { commit, pending } => for_lanes!(lane in lanes => {
                self.copies[lane].committed_groups += u64::from(*commit);
                self.copies[lane].finish(pending.saturating_add(1), &mut spaces.shared);
            }),
            Access::Allocate { to, size, mask } => for_lanes!(lane in lanes => {
                let address = self.allocate((self.get(*size, at, lane) & mask) as usize, at, lane)?;
                self.set(*to, at, lane, address);
            }),
            Access::SaveStack(to) => for_lanes!(lane in lanes => self.set(*to, at, lane, self.stacks[lane].top())),
            Access::RestoreStack(from) => for_lanes!(lane in lanes => {
                let top = self.get(*from, at, lane);
                self.stacks[lane].pop_to(top);
            }),
        }
        Ok(())
    }

    fn load(
        &mut self,
        (address, used): (&Address, u32),
        ty: Type,
        to: &[Slot],
        at: Place,
        lanes: u32,
        spaces: &Spaces,
    ) -> Result<()> {
        let (size, count, touched) = (ty.bytes(), to.len(), (u32::BITS - used.leading_zeros()) as usize);
        let (is_masked, mut masked) = (used.count_ones() as usize != size * count, [POISON; 32]);
        for_lanes!(lane in lanes => {
            let span = Span { touched, ..self.span(address, size * count, at, lane) };
            let mut bytes = match spaces.read(&self.stacks[lane], span) {
                Ok(bytes) => bytes,
                Err(problem) => return Err(self.bad_access(at, lane, "a load", span, problem)),
            };
            if is_masked {
                (0..touched).filter(|byte| used >> byte & 1 == 1).for_each(|byte| masked[byte] = bytes[byte]);
                bytes = &masked;
            }
            let (file, mut index) = (self.file.as_mut_slice(), 0);
            while index < count {
                file[to[index].at(at.base, lane)] = ty.extend(element(bytes, index, size));
                index += 1;
            }
        });
        Ok(())
    }

    fn store(
        &mut self,
        (address, used): (&Address, u32),
        size: usize,
        from: &[Slot],
        at: Place,
        lanes: u32,
        spaces: &mut Spaces,
    ) -> Result<()> {
        let (count, touched) = (from.len(), (u32::BITS - used.leading_zeros()) as usize);
        for_lanes!(lane in lanes => {
            let span = Span { touched, ..self.span(address, size * count, at, lane) };
            let bytes = match spaces.write(&mut self.stacks[lane], span) {
                Ok(bytes) => bytes,
                Err(problem) => return Err(self.bad_access(at, lane, "a store", span, problem)),
            };
            let (file, mut index) = (self.file.as_slice(), 0);
            while index < count {
                if used >> (index * size) & 1 == 1 {
                    set_element(bytes, index, size, file[from[index].at(at.base, lane)]);
                }
                index += 1;
            }
        });
        Ok(())
    }

    fn atomic(
        &mut self,
        span: Span,
        [to, expected, from]: [&[Slot]; 3],
        update: &Update,
        at: Place,
        lane: usize,
        spaces: &mut Spaces,
    ) -> Result<()> {
        let mut no_stack = Segments::default();
        let bytes =
            if span.space == Space::Local { Err("is to local memory") } else { spaces.write(&mut no_stack, span) };
        let bytes = bytes.map_err(|problem| self.bad_access(at, lane, "an atomic access", span, problem))?;
        let (size, mut old) = (span.length / from.len(), [0; 8]);
        for (index, old) in old[..from.len()].iter_mut().enumerate() {
            *old = element(bytes, index, size);
        }
        if expected.iter().zip(old).all(|(slot, old)| self.get(*slot, at, lane) & ones(8 * size as u32) == old) {
            for (index, slot) in from.iter().enumerate() {
                set_element(
                    bytes,
                    index,
                    size,
                    update(old[index], self.get(*slot, at, lane), span.space == Space::Global),
                );
            }
        }
        to.iter().zip(old).for_each(|(slot, old)| self.set(*slot, at, lane, old));
        Ok(())
    }

    fn copy(&mut self, to: Span, from: Span, read: usize, at: Place, lane: usize, spaces: &mut Spaces) -> Result<()> {
        let bad = |span, problem| self.bad_access(at, lane, "an asynchronous copy", span, problem);
        spaces.read(&self.stacks[lane], to).map_err(|problem| bad(to, problem))?;
        let mut bytes = [0; 16];
        if read > from.length {
            return Err(bad(from, "reads more than it copies"));
        } else if read > 0 {
            bytes[..read]
                .copy_from_slice(spaces.global.bytes(from.address, read).map_err(|_| bad(from, OUT_OF_BOUNDS))?);
            if !from.address.is_multiple_of(from.length as u64) {
                return Err(bad(from, MISALIGNED));
            }
        }
        self.copies[lane].start(to, bytes, &mut spaces.shared);
        Ok(())
    }
}
