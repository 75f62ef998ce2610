//! Integer arithmetic. A division by zero, whose result PTX leaves to the machine, gives all ones.

use super::{Decoder, UNKNOWN, require};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::program::{Slot, special};
use crate::emulator::ptx::types::{B32, S32, Type, ones};

fn is_arithmetic(ty: Type) -> bool {
    ty.is_integer() && ty.bits >= 16
}

pub fn is_word(ty: Type) -> bool {
    ty.is_integer() && ty.bits == 32
}

impl Decoder<'_, '_> {
    pub(super) fn add(&mut self, opcode: &str) -> Result<()> {
        let (ty, subtracts) = (self.ty(is_arithmetic)?, opcode.starts_with("sub"));
        let (carry_in, carry_out) = (opcode.ends_with('c'), self.flag(".cc"));
        if carry_in || carry_out {
            let (to, a, b) = (self.destination(ty)?, self.source(ty)?, self.source(ty)?);
            return self.carry(ty, [to, a, b], subtracts, carry_in, carry_out);
        }
        let sign = if subtracts { -1 } else { 1 };
        match (ty == S32 && self.flag(".sat"), ty.packed, subtracts) {
            (true, ..) => self.map(ty, &[ty; 2], move |[a, b, ..]| ty.saturate(ty.value(a) + sign * ty.value(b))),
            (_, true, false) => self.map(ty, &[ty; 2], move |values| ty.each(values, |a, b, _| a + b)),
            (_, true, true) => Err(UNKNOWN),
            (_, _, false) => self.map(ty, &[ty; 2], |[a, b, ..]| a.wrapping_add(b)),
            (_, _, true) => self.map(ty, &[ty; 2], |[a, b, ..]| a.wrapping_sub(b)),
        }
    }

    /// A sum or a difference that reads or writes the carry flag. A difference adds the complement, so it sets the flag
    /// when it does not borrow. The manual speaks of a borrow, but NVRTC's division reads the flag with `addc`.
    fn carry(&mut self, ty: Type, [to, a, b]: [Slot; 3], subtracts: bool, reads: bool, writes: bool) -> Result<()> {
        require(ty.bits >= 32)?;
        let flag = *self.reader.frame.carry.get_or_insert_with(|| self.reader.symbols.new_slot());
        let (from, mask) = ([a, b, if reads { flag } else { special::ZERO }], ones(ty.bits));
        let exact = move |[a, b, carry, _]: [u64; 4]| {
            let (b, carry) = (if subtracts { !b } else { b }, if reads { carry & 1 } else { subtracts.into() });
            u128::from(a & mask) + u128::from(b & mask) + u128::from(carry)
        };
        let result = self.derive(&from, move |values| exact(values) as u64);
        if writes {
            self.emit(flag, &from, move |values| u64::from(exact(values) >> ty.bits != 0));
        }
        self.assign(to, result);
        Ok(())
    }

    pub(super) fn multiply(&mut self, opcode: &str) -> Result<()> {
        let (ty, part) = (self.ty(is_arithmetic)?, self.one_of(&[".lo", ".hi", ".wide"]).ok_or(UNKNOWN)?);
        let (adds, is_24) = (opcode.starts_with("mad"), opcode.ends_with("24"));
        require(!ty.packed && (part != ".wide" || ty.bits < 64 && !is_24) && (!is_24 || ty.bits == 32))?;
        let result = if part == ".wide" { Type { bits: 2 * ty.bits, ..ty } } else { ty };
        let factor = if is_24 { Type { bits: 24, ..ty } } else { ty };
        let shift = match (part, is_24) {
            (".hi", true) => 16,
            (".hi", false) => ty.bits,
            _ => 0,
        };
        let product = move |a, b| (factor.value(a).wrapping_mul(factor.value(b)) >> shift) as u64;
        let from = &[ty, ty, result][..2 + usize::from(adds)];
        let (carry_in, carry_out) = (opcode == "madc", adds && !is_24 && part != ".wide" && self.flag(".cc"));
        if carry_in || carry_out {
            let (to, from) = (self.destination(ty)?, self.sources(from)?);
            let product = self.derive(&from, move |[a, b, ..]| product(a, b));
            self.carry(ty, [to, product, from[2]], false, carry_in, carry_out)
        } else if adds && part == ".hi" && ty == S32 && self.flag(".sat") {
            self.map(ty, from, move |[a, b, c, _]| ty.saturate(ty.value(product(a, b)) + ty.value(c)))
        } else if part == ".lo" && !is_24 {
            self.map(ty, from, |[a, b, c, _]| a.wrapping_mul(b).wrapping_add(c))
        } else {
            self.map(result, from, move |[a, b, c, _]| product(a, b).wrapping_add(c))
        }
    }

    pub(super) fn integer(&mut self, opcode: &str) -> Result<()> {
        let ty = self.ty(is_arithmetic)?;
        match opcode {
            "min" | "max" => {
                let (greatest, relu) = (opcode == "max", ty.is_signed() && ty.width() == 32 && self.flag(".relu"));
                let pick = move |a, b, _| {
                    let picked = if (ty.value(a) > ty.value(b)) == greatest { a } else { b };
                    if relu && ty.value(picked) < 0 { 0 } else { picked }
                };
                self.map(ty, &[ty; 2], move |values| ty.each(values, pick))
            }
            _ if ty.packed => Err(UNKNOWN),
            "div" => {
                self.map(ty, &[ty; 2], move |[a, b, ..]| ty.value(a).checked_div(ty.value(b)).unwrap_or(-1) as u64)
            }
            "rem" => {
                self.map(ty, &[ty; 2], move |[a, b, ..]| ty.value(a).checked_rem(ty.value(b)).unwrap_or(-1) as u64)
            }
            "sad" => {
                self.map(ty, &[ty; 3], move |[a, b, c, _]| c.wrapping_add(ty.value(a).abs_diff(ty.value(b)) as u64))
            }
            "abs" if ty.is_signed() => self.map(ty, &[ty], move |[a, ..]| ty.value(a).unsigned_abs() as u64),
            "neg" if ty.is_signed() => self.map(ty, &[ty], |[a, ..]| a.wrapping_neg()),
            _ => Err(UNKNOWN),
        }
    }

    pub(super) fn dot(&mut self, is_four: bool) -> Result<()> {
        let terms = if is_four { 4 } else { 2 };
        let first = if is_four { 0 } else { self.choose(&[(".lo", 0), (".hi", 2)]).ok_or(UNKNOWN)? };
        let (left, right) = (Type { bits: 32 / terms, ..self.ty(is_word)? }, Type { bits: 8, ..self.ty(is_word)? });
        self.map(B32, &[B32; 3], move |[a, b, c, _]| {
            let term =
                |index| left.extend(a >> (index * left.bits)).wrapping_mul(right.extend(b >> ((first + index) * 8)));
            (0..terms).map(term).fold(c, u64::wrapping_add)
        })
    }
}
