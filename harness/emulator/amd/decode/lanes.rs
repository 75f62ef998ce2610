//! Decodes DPP, and the instructions that move values between lanes.

use super::Decoder;
use super::syntax;
use crate::emulator::amd::instruction::{Counter, Dpp, Exchange, Lanes, Operation};
use crate::emulator::amd::meaning::U32;

impl Decoder<'_> {
    pub(super) fn dpp(&mut self) -> Option<Dpp> {
        let reads_inactive = self.flag("fi:1");
        if let Some(selectors) = self.list("dpp8") {
            let from = within(&selectors, 8)?;
            return Some(Dpp { from, enabled: u64::MAX, reads_zero: true, reads_inactive });
        }
        let from = match self.list("quad_perm") {
            Some(selectors) => within(&selectors, 4)?,
            None => self.take(control)?,
        };
        let (rows, banks) = (self.number("row_mask")?, self.number("bank_mask")?);
        let enabled = (0..64).map(|lane| ((rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1) as u64) << lane).sum();
        Some(Dpp { from, enabled, reads_zero: self.flag("bound_ctrl:1"), reads_inactive })
    }

    pub(super) fn lanes(&mut self, name: &str) -> Option<Operation> {
        let name = name.strip_suffix("_b32")?;
        let to = if name.starts_with("read") { self.scalar_registers(1)? } else { self.vector_registers(1)? };
        let (kind, sources) = match name {
            "readlane" => (Exchange::Read, vec![self.source(U32)?, self.uniform(U32)?]),
            "readfirstlane" => (Exchange::ReadFirst, vec![self.source(U32)?]),
            "writelane" => (Exchange::Write, vec![self.uniform(U32)?, self.uniform(U32)?]),
            "permlane64" => (Exchange::Halves, vec![self.source(U32)?]),
            "permlane16_swap" => (Exchange::Swap { span: 32, other: self.vector_registers(1)? }, Vec::new()),
            "permlane32_swap" => (Exchange::Swap { span: 64, other: self.vector_registers(1)? }, Vec::new()),
            "permlane16" | "permlanex16" | "permlane16_var" | "permlanex16_var" => {
                let flags = self.mask("op_sel").unwrap_or(0);
                let (crosses, reads_inactive, reads_zero) = (name.contains('x'), flags & 1 != 0, flags & 2 != 0);
                let sources = (0..if name.ends_with("var") { 2 } else { 3 }).map(|_| self.source(U32));
                (Exchange::Rows { crosses, reads_inactive, reads_zero }, sources.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(Operation::Lanes(Box::new(Lanes { kind, to, sources, loaded: None })))
    }

    /// The LDS instructions that reach no memory.
    pub(super) fn shared_lanes(&mut self, name: &str) -> Option<Operation> {
        self.setting("offset", Some);
        let offset = self.word & 0xffff;
        let (kind, count) = match name {
            "swizzle_b32" => (Exchange::Swizzle(offset), 1),
            "permute_b32" => (Exchange::Scatter { offset: offset.into() }, 2),
            "bpermute_b32" => (Exchange::Gather { offset: offset.into(), reads_inactive: false }, 2),
            "bpermute_fi_b32" => (Exchange::Gather { offset: offset.into(), reads_inactive: true }, 2),
            _ => return None,
        };
        let to = self.vector_registers(1)?;
        let loaded = self.mark_loaded(Counter::Shared);
        let mut sources: Vec<_> = (0..count).map(|_| self.source(U32)).collect::<Option<_>>()?;
        sources.reverse();
        Some(Operation::Lanes(Box::new(Lanes { kind, to, sources, loaded })))
    }
}

/// Each span of lanes is permuted in the same way.
fn within(selectors: &[u8], span: usize) -> Option<[Option<u8>; 64]> {
    let valid = selectors.len() == span && selectors.iter().all(|&selector| usize::from(selector) < span);
    valid.then(|| std::array::from_fn(|lane| Some((lane - lane % span) as u8 + selectors[lane % span])))
}

/// The lane that each lane reads under a DPP16 control.
fn control(word: &str) -> Option<[Option<u8>; 64]> {
    let (name, amount) = word.split_once(':').unwrap_or((word, "0"));
    let amount = syntax::number(amount).filter(|amount| (0..32).contains(amount))?;
    let mut from = [None; 64];
    for (lane, from) in (0..).zip(&mut from) {
        let (row, column) = (lane & !15, lane & 15);
        let in_row = |column: i64| if (0..16).contains(&column) { row + column } else { -1 };
        let source = match (name, amount) {
            ("row_shl", _) => in_row(column + amount),
            ("row_shr", _) => in_row(column - amount),
            ("row_ror", _) => in_row((column - amount) & 15),
            ("row_mirror", _) => lane ^ 15,
            ("row_half_mirror", _) => lane ^ 7,
            ("row_share" | "row_newbcast", _) => in_row(amount),
            ("row_xmask", _) => in_row(column ^ amount),
            ("row_bcast", 15) => row - 1,
            ("row_bcast", 31) => (lane & 32) - 1,
            ("wave_shl", 1) => lane + 1,
            ("wave_shr", 1) => lane - 1,
            ("wave_rol", 1) => (lane + 1) & 63,
            ("wave_ror", 1) => (lane - 1) & 63,
            _ => return None,
        };
        *from = (0..64).contains(&source).then_some(source as u8);
    }
    Some(from)
}
