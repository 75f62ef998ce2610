//! Moves between registers, and conversions of addresses.

use super::{Decoder, UNKNOWN, require};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::program::{POISON_WORD, Slot};
use crate::emulator::ptx::spaces::Space;
use crate::emulator::ptx::types::{B32, B64, Kind, PRED, Type};

impl Decoder<'_, '_> {
    pub(super) fn mov(&mut self) -> Result<()> {
        let (count, ty) = (self.vector_length(), self.take(Type::named).ok_or(UNKNOWN)?);
        let (to, to_part) = self.parts(ty, count, true)?;
        let (mut from, from_part) = self.parts(ty, count, false)?;
        require(from.iter().all(|slot| self.sink != Some(*slot)))?;
        if from.len() > to.len() {
            for (to, from) in to.iter().zip(from.chunks(from.len() / to.len())) {
                let (bits, count) = (from_part.bits, from.len());
                self.emit(*to, from, move |parts| {
                    parts[..count].iter().rev().fold(0, |whole, part| whole << bits | from_part.extend(*part))
                });
            }
            return Ok(());
        }
        if to.len() > 1 && from.iter().any(|slot| to.contains(slot)) {
            from = from.iter().map(|slot| self.derive(&[*slot], |[a, ..]| a)).collect();
        }
        for (to, from) in to.chunks(to.len() / from.len()).zip(from) {
            for (to, shift) in to.iter().zip((0..).map(|index| index * to_part.bits)) {
                self.emit(*to, &[from], move |[a, ..]| a >> shift);
            }
        }
        Ok(())
    }

    /// An operand of `mov`, which may be a value in two or four parts. Returns the parts and their type.
    fn parts(&mut self, ty: Type, count: usize, is_written: bool) -> Result<(Vec<Slot>, Type)> {
        let parts = self.upcoming_elements();
        if count > 1 || parts == 1 {
            return Ok((self.vector(ty, count, is_written)?, ty));
        }
        require(matches!(parts, 2 | 4) && ty.width() >= 8 * parts as u32)?;
        let part = Type::new(Kind::Bits, ty.width() / parts as u32);
        Ok((self.vector(part, parts, is_written)?, part))
    }

    /// An address that is not in the space that it is converted to becomes poison.
    pub(super) fn convert_address(&mut self) -> Result<()> {
        let (to_space, space) = (self.flag(".to"), self.space());
        let ty = self.ty(|ty| ty.kind == Kind::Unsigned && ty.bits == 64)?;
        let window = space.window();
        match (space, to_space) {
            (Space::Generic, _) => Err(UNKNOWN),
            (Space::Global, _) => self.map(ty, &[ty], |[a, ..]| a),
            (_, true) => self.map(ty, &[ty], move |[a, ..]| match Space::Generic.holder(a) == space || a == 0 {
                true => B32.extend(a),
                false => POISON_WORD,
            }),
            (_, false) => {
                self.map(ty, &[ty], move |[a, ..]| if space.holder(a) == space { window + B32.extend(a) } else { a })
            }
        }
    }

    pub(super) fn is_space(&mut self) -> Result<()> {
        let space = self.space();
        require(space != Space::Generic)?;
        self.map(PRED, &[B64], move |[a, ..]| {
            // The window of the kernel's parameters lies within that of global memory.
            let holder = Space::Generic.holder(a);
            u64::from(holder == space || (holder, space) == (Space::Parameter, Space::Global))
        })
    }
}
