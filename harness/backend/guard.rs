//! Guard bytes, which show a write outside a buffer, and the check that an input is unchanged.

use crate::job::{Buffer, Observation, Stop, StrayWrite, allocate};

/// The least length of a guard, in bytes.
const LENGTH: usize = 256;
const BYTE: u8 = 0xa7;
/// An input is read back in pieces of this many bytes, so that checking it needs no second copy.
const PIECE: usize = 1 << 20;

/// Where a buffer's contents lie within its allocation.
#[derive(Clone, Copy, Debug)]
pub struct GuardedBuffer {
    /// The bytes before the contents, at which the kernel's pointer or binding starts.
    pub offset: usize,
    pub length: usize,
    after: usize,
}

impl GuardedBuffer {
    /// `alignment` is that of an offset into an allocation.
    pub fn new(buffer: &Buffer, alignment: usize) -> Self {
        let guard = if buffer.guarded { LENGTH } else { 0 };
        let offset = guard.next_multiple_of(alignment.max(1));
        Self { offset, length: buffer.bytes.len(), after: guard }
    }

    /// A buffer with no guards, whatever it asks for.
    pub fn bare(buffer: &Buffer) -> Self {
        Self { offset: 0, length: buffer.bytes.len(), after: 0 }
    }

    /// The size of the allocation.
    pub fn size(self) -> usize {
        self.offset + self.length + self.after
    }

    /// Gives the allocation its initial bytes. `write` copies a slice to an offset into it.
    pub fn fill(self, contents: &[u8], mut write: impl FnMut(usize, &[u8]) -> Result<(), Stop>) -> Result<(), Stop> {
        let guard = vec![BYTE; self.offset.max(self.after)];
        let [before, after] = self.guards().map(|(offset, length)| (offset, &guard[..length]));
        let mut parts = [before, (self.offset, contents), after].into_iter().filter(|(_, bytes)| !bytes.is_empty());
        parts.try_for_each(|(offset, bytes)| write(offset, bytes))
    }

    /// Host memory to read the contents into. It is filled so that its pages exist before a transfer is timed.
    pub fn readback(self) -> Result<Vec<u8>, Stop> {
        allocate(self.length, 0xcd).map_err(|error| Stop::from_io("cannot allocate memory to read a buffer", &error))
    }

    /// The offset and length of each guard.
    fn guards(self) -> [(usize, usize); 2] {
        [(0, self.offset), (self.offset + self.length, self.after)]
    }

    /// Records stray writes around buffer `index`, and into it if it is read-only. `read` fills a slice from an
    /// offset into the allocation.
    pub fn inspect(
        self,
        index: usize,
        buffer: &Buffer,
        seen: &mut Observation,
        read: impl Fn(usize, &mut [u8]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut found = Vec::new();
        let mut compare = |stray: &mut StrayWrite, offset: usize, expected: &[u8]| {
            for (piece, offset) in expected.chunks(PIECE).zip((offset..).step_by(PIECE)) {
                found.resize(piece.len(), 0);
                read(offset, &mut found)?;
                if found != piece {
                    let words = found.chunks(4).zip(piece.chunks(4)).zip(stray.checked..);
                    for (_, word) in words.filter(|((found, expected), _)| found != expected) {
                        stray.first = if stray.changed == 0 { word } else { stray.first };
                        stray.changed += 1;
                    }
                }
                stray.checked += piece.len().div_ceil(4);
            }
            Ok::<_, Stop>(())
        };
        let [mut outside, mut inside] = [StrayWrite { buffer: index, ..StrayWrite::default() }; 2];
        for (offset, length) in self.guards() {
            compare(&mut outside, offset, &vec![BYTE; length])?;
        }
        if buffer.read_only {
            compare(&mut inside, self.offset, &buffer.bytes)?;
        }
        seen.overruns.extend((outside.changed > 0).then_some(outside));
        seen.modified.extend((inside.changed > 0).then_some(inside));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_changed_byte_of_an_input_or_its_guards_is_found() {
        let buffer = Buffer { bytes: vec![1; 2 * PIECE + 3], guarded: true, read_only: true, ..Buffer::default() };
        let guarded = GuardedBuffer::new(&buffer, 512);
        let inspect = |changed: Option<usize>| {
            let (mut memory, mut seen) = (vec![0; guarded.size()], Observation::default());
            let write = |at: usize, bytes: &[u8]| {
                memory[at..][..bytes.len()].copy_from_slice(bytes);
                Ok(())
            };
            guarded.fill(&buffer.bytes, write).unwrap();
            changed.into_iter().for_each(|at| memory[at] ^= 1);
            let read = |at: usize, into: &mut [u8]| {
                assert!((1..=PIECE).contains(&into.len()));
                into.copy_from_slice(&memory[at..][..into.len()]);
                Ok(())
            };
            guarded.inspect(7, &buffer, &mut seen, read).unwrap();
            let places = |strays: Vec<StrayWrite>| strays.iter().map(|at| (at.buffer, at.changed, at.first)).collect();
            (places(seen.overruns), places(seen.modified))
        };
        assert_eq!(inspect(None), (vec![], vec![]));
        let end = 512 + buffer.bytes.len();
        for (at, word) in [(0, 0), (511, 127), (end, 128), (guarded.size() - 1, 191)] {
            assert_eq!(inspect(Some(at)), (vec![(7, 1, word)], vec![]));
        }
        for at in [512, 512 + PIECE, end - 1] {
            assert_eq!(inspect(Some(at)), (vec![], vec![(7, 1, (at - 512) / 4)]));
        }
    }
}
