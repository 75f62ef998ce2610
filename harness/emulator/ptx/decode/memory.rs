//! Loads, stores, atomics and copies. Every access takes effect at once, so orderings, scopes and cache policies change
//! nothing.

use super::floating::{Mode, NEAREST, extreme};
use super::{Decoder, UNKNOWN, require};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::program::{Access, Effect, Slot, Update};
use crate::emulator::ptx::read::symbols::Symbol;
use crate::emulator::ptx::spaces::{Segments, Space};
use crate::emulator::ptx::types::{B64, F32, Kind, PRED, Type, U32, ones};

const SCOPES: &[&str] = &[".cta", ".cluster", ".gpu", ".sys"];
const ORDERINGS: &[&str] = &[".relaxed", ".acquire", ".release", ".acq_rel"];
const PREFETCH_SIZES: &[&str] = &[".L2::64B", ".L2::128B", ".L2::256B"];
const L1_POLICIES: &[&str] =
    &[".L1::evict_normal", ".L1::evict_unchanged", ".L1::evict_first", ".L1::evict_last", ".L1::no_allocate"];
const L2_POLICIES: &[&str] = &[".L2::evict_normal", ".L2::evict_first", ".L2::evict_last"];

impl Decoder<'_, '_> {
    pub(super) fn space(&mut self) -> Space {
        let parameter = if self.reader.frame.is_kernel { Space::Parameter } else { Space::Local };
        let space = self.take(|name| match name {
            ".global" => Some(Space::Global),
            ".shared" | ".shared::cta" | ".shared::cluster" => Some(Space::Shared),
            ".local" | ".param::func" => Some(Space::Local),
            ".const" => Some(Space::Constant),
            ".param::entry" => Some(Space::Parameter),
            ".param" => Some(parameter),
            _ => None,
        });
        space.unwrap_or(Space::Generic)
    }

    pub(super) fn vector_length(&mut self) -> usize {
        self.choose(&[(".v2", 2), (".v4", 4), (".v8", 8)]).unwrap_or(1)
    }

    /// Takes the space, the type and the length of the vector.
    fn shape(&mut self) -> Result<(Space, Type, usize)> {
        let (space, count) = (self.space(), self.vector_length());
        let ty = self.take(Type::named).filter(|ty| *ty != PRED && ty.bytes() * count <= 32).ok_or(UNKNOWN)?;
        Ok((space, ty, count))
    }

    /// Takes one modifier of each group, and returns whether a cache policy follows the operands.
    fn hints(&mut self, groups: &[&[&str]]) -> bool {
        if self.modifiers.is_empty() {
            return false;
        }
        for group in groups {
            self.one_of(group);
        }
        self.flag(".L2::cache_hint")
    }

    fn finish_access(&mut self, access: Access, has_policy: bool) -> Result<()> {
        if has_policy {
            self.source(B64)?;
        }
        self.effect = Effect::Access(access);
        Ok(())
    }

    /// The mask of the bytes of the elements that are not the sink, `_`.
    fn used_bytes(&self, ty: Type, elements: &[Slot]) -> u32 {
        let size = ty.bytes().min(8) as u32;
        elements
            .iter()
            .rev()
            .fold(0, |mask, slot| mask << size | if self.sink == Some(*slot) { 0 } else { ones(size) as u32 })
    }

    pub(super) fn load(&mut self) -> Result<()> {
        let (space, ty, count) = self.shape()?;
        let polls = self.one_of(&[".volatile", ".relaxed", ".acquire", ".cv"]).is_some();
        let caching = &[".ca", ".cg", ".cs", ".lu"];
        let has_policy =
            self.hints(&[&[".weak", ".mmio"], &[".nc"], caching, SCOPES, L1_POLICIES, L2_POLICIES, PREFETCH_SIZES]);
        let to = self.vector(ty, count, true)?;
        let used = self.used_bytes(ty, &to) & self.reader.frame.used_bytes.take().unwrap_or(u32::MAX);
        let address = self.address(space, (u32::BITS - used.leading_zeros()) as usize)?;
        let element = Type::new(ty.kind, ty.width().min(64));
        self.finish_access(Access::Load { address, element, to, polls, used }, has_policy)
    }

    pub(super) fn store(&mut self) -> Result<()> {
        let (space, ty, count) = self.shape()?;
        let (ordering, caching) = (&[".weak", ".volatile", ".relaxed", ".release"], &[".wb", ".cg", ".cs", ".wt"]);
        let has_policy = self.hints(&[ordering, &[".mmio"], caching, SCOPES, L1_POLICIES, L2_POLICIES]);
        let (address, from) = (self.address(space, ty.bytes() * count)?, self.vector(ty, count, false)?);
        let used = self.used_bytes(ty, &from);
        self.finish_access(Access::Store { address, bytes_each: ty.bytes().min(8), from, used }, has_policy)
    }

    pub(super) fn atomic(&mut self, has_result: bool) -> Result<()> {
        let (space, ty, count) = self.shape()?;
        let operations = [".add", ".min", ".max", ".and", ".or", ".xor", ".inc", ".dec", ".exch", ".cas"];
        let operation = self.one_of(&operations).ok_or(UNKNOWN)?;
        require(ty.bits >= 16 && (ty.format().is_some() || count == 1 && !ty.packed))?;
        let greatest = operation == ".max";
        let update: Update = match (operation, ty.kind) {
            (".exch" | ".cas", Kind::Bits) => Box::new(|_, b, _| b),
            _ if ty.bits == 128 || ty.bits == 16 && !self.flag(".noftz") => return Err(UNKNOWN),
            // Single precision is flushed in global memory, and not in shared memory.
            (".add", Kind::Float(format)) => Box::new(move |a, b, is_global| {
                let mode = Mode { flushes: is_global && ty == F32, ..Mode::plain(format) };
                ty.each([a, b, 0, 0], |a, b, _| mode.output(format.add(mode.input(a), mode.input(b), NEAREST), &[a, b]))
            }),
            (".min" | ".max", Kind::Float(format)) if ty.bits == 16 => {
                Box::new(move |a, b, _| ty.each([a, b, 0, 0], |a, b, _| extreme(format, a, b, greatest, false)))
            }
            (".add", Kind::Signed | Kind::Unsigned) => Box::new(|a, b, _| a.wrapping_add(b)),
            (".min" | ".max", Kind::Signed | Kind::Unsigned) => {
                Box::new(move |a, b, _| if (ty.value(a) > ty.value(b)) == greatest { a } else { b })
            }
            (".and", Kind::Bits) => Box::new(|a, b, _| a & b),
            (".or", Kind::Bits) => Box::new(|a, b, _| a | b),
            (".xor", Kind::Bits) => Box::new(|a, b, _| a ^ b),
            (".inc", Kind::Unsigned) => Box::new(move |a, b, _| if a >= ty.extend(b) { 0 } else { a + 1 }),
            (".dec", Kind::Unsigned) => Box::new(move |a, b, _| if a == 0 || a > ty.extend(b) { b } else { a - 1 }),
            _ => return Err(UNKNOWN),
        };
        let has_policy = self.hints(&[ORDERINGS, SCOPES]);
        let to = if has_result { self.vector(ty, count, true)? } else { Vec::new() };
        let address = self.address(space, ty.bytes() * count)?;
        let expected = if operation == ".cas" { self.vector(ty, count, false)? } else { Vec::new() };
        let (from, bytes_each) = (self.vector(ty, count, false)?, ty.bytes().min(8));
        require(expected.iter().chain(&from).all(|slot| self.sink != Some(*slot)))?;
        self.finish_access(Access::Atomic { address, bytes_each, to, expected, from, update }, has_policy)
    }

    pub(super) fn copy(&mut self) -> Result<()> {
        require(self.flag(".async"))?;
        let access = match self.one_of(&[".commit_group", ".wait_group", ".wait_all", ".ca", ".cg"]).ok_or(UNKNOWN)? {
            ".commit_group" => Access::CommitCopies,
            ".wait_group" => Access::AwaitCopies { commit: false, pending: self.integer_operand()? },
            ".wait_all" => Access::AwaitCopies { commit: true, pending: 0 },
            _ => return self.start_copy(),
        };
        self.finish_access(access, false)
    }

    fn start_copy(&mut self) -> Result<()> {
        require(self.space() == Space::Shared && self.space() == Space::Global)?;
        let has_policy = self.hints(&[PREFETCH_SIZES]);
        let (to, from, size) =
            (self.address(Space::Shared, 0)?, self.address(Space::Global, 0)?, self.integer_operand()?);
        require(matches!(size, 4 | 8 | 16))?;
        let operands = self.reader.tokens.rest.iter().filter(|token| token.text == ",").count();
        let read = match self.reader.symbols.find(self.reader.tokens.peek_second()) {
            _ if operands == usize::from(has_policy) => self.reader.immediate(size),
            Some(Symbol::Register(register)) if register.ty == PRED => {
                let ignores = self.source(PRED)?;
                self.derive(&[ignores], move |[ignores, ..]| if ignores & 1 == 1 { 0 } else { size })
            }
            _ => self.source(U32)?,
        };
        self.finish_access(Access::Copy { to, from, size: size as usize, read }, has_policy)
    }

    pub(super) fn stack(&mut self, opcode: &str) -> Result<()> {
        let ty = self.ty(|ty| ty.kind == Kind::Unsigned && ty.bits >= 32)?;
        let access = match opcode {
            "stacksave" => Access::SaveStack(self.destination(ty)?),
            "stackrestore" => Access::RestoreStack(self.source(ty)?),
            _ => {
                let (to, size) = (self.destination(ty)?, self.source(ty)?);
                require(!self.has_operand() || self.integer_operand()? <= Segments::LARGEST as u64)?;
                Access::Allocate { to, size, mask: ones(ty.bits) }
            }
        };
        self.finish_access(access, false)
    }

    /// Instructions that change only timing, or the order in which other threads see accesses.
    pub(super) fn hint(&mut self, opcode: &str) -> Result<()> {
        match opcode {
            "membar" => require(self.one_of(&[".cta", ".gl", ".sys"]).is_some()),
            "fence" => {
                self.one_of(&[".sc", ".acq_rel", ".acquire", ".release"]);
                require(self.one_of(SCOPES).is_some())
            }
            "griddepcontrol" => require(self.one_of(&[".launch_dependents", ".wait"]).is_some()),
            "nanosleep" => self.ty(|ty| ty == U32).and_then(|ty| self.source(ty)).map(drop),
            "pmevent" => {
                self.flag(".mask");
                self.integer_operand().map(drop)
            }
            _ => {
                let space = self.space();
                require(self.one_of(&[".L1", ".L2"]).or_else(|| self.one_of(L2_POLICIES)).is_some())?;
                self.address(space, 0).map(drop)
            }
        }
    }
}
