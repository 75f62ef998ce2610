//! Logic, shifts, bit fields and permutations.

use super::{Decoder, UNKNOWN, require};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::types::{B32, Kind, PRED, Type, U32, ones};

fn is_bits(ty: Type) -> bool {
    ty.kind == Kind::Bits && ty.bits >= 32
}

fn is_number(ty: Type) -> bool {
    ty.is_integer() && ty.bits >= 32
}

/// The position of the `offset`th set bit from `base`, which counts down if it is negative.
fn nth_set_bit(mask: u32, base: u32, offset: i32) -> Option<u32> {
    let (is_set, skipped) = (|bit: &u32| mask >> bit & 1 == 1, offset.unsigned_abs().saturating_sub(1) as usize);
    match offset {
        _ if base > 31 => None,
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(skipped),
        _ => (0..=base).rev().filter(is_set).nth(skipped),
    }
}

impl Decoder<'_, '_> {
    pub(super) fn logic(&mut self, opcode: &str) -> Result<()> {
        let ty = self.ty(|ty| ty == PRED || ty.bits >= 16 && !ty.packed && ty.format().is_none())?;
        match (opcode, ty.kind) {
            ("and", Kind::Bits | Kind::Predicate) => self.map(ty, &[ty; 2], |[a, b, ..]| a & b),
            ("or", Kind::Bits | Kind::Predicate) => self.map(ty, &[ty; 2], |[a, b, ..]| a | b),
            ("xor", Kind::Bits | Kind::Predicate) => self.map(ty, &[ty; 2], |[a, b, ..]| a ^ b),
            ("not", Kind::Bits | Kind::Predicate) => self.map(ty, &[ty], |[a, ..]| !a),
            ("cnot", Kind::Bits) => self.map(ty, &[ty], move |[a, ..]| u64::from(ty.extend(a) == 0)),
            ("shl", Kind::Bits) => self.map(ty, &[ty, U32], |[a, b, ..]| if b as u32 > 63 { 0 } else { a << b as u32 }),
            ("shr", Kind::Bits | Kind::Unsigned | Kind::Signed) => self.map(ty, &[ty, U32], move |[a, b, ..]| {
                (ty.value(a) >> if b as u32 > 64 { 64 } else { b as u32 }) as u64
            }),
            _ => Err(UNKNOWN),
        }
    }

    pub(super) fn scan(&mut self, opcode: &str) -> Result<()> {
        let ty = self.ty(if opcode == "bfind" { is_number } else { is_bits })?;
        let spare = 64 - ty.bits;
        match opcode {
            "popc" => self.map(U32, &[ty], move |[a, ..]| ty.extend(a).count_ones().into()),
            "clz" => self.map(U32, &[ty], move |[a, ..]| (ty.extend(a).leading_zeros() - spare).into()),
            "brev" => self.map(ty, &[ty], move |[a, ..]| a.reverse_bits() >> spare),
            "bfind" => {
                let as_shift = self.flag(".shiftamt");
                self.map(U32, &[ty], move |[a, ..]| match ty.value(a).max(!ty.value(a)).checked_ilog2() {
                    Some(bit) => u64::from(if as_shift { ty.bits - 1 - bit } else { bit }),
                    None => u64::MAX,
                })
            }
            _ => {
                require(ty == B32)?;
                self.map(ty, &[ty; 3], |[a, b, c, _]| {
                    nth_set_bit(a as u32, b as u32, c as i32).map_or(u64::MAX, u64::from)
                })
            }
        }
    }

    pub(super) fn field(&mut self, opcode: &str) -> Result<()> {
        let ty = self.ty(if matches!(opcode, "bfe" | "szext") { is_number } else { is_bits })?;
        if opcode == "bfe" {
            return self.map(ty, &[ty, U32, U32], move |[a, position, length, _]| match length as u8 {
                0 => 0,
                length => {
                    let field = Type { bits: length.min(64).into(), ..ty };
                    field.extend((ty.value(a) >> (position as u8).min(64)) as u64)
                }
            });
        }
        if opcode == "bfi" {
            return self.map(ty, &[ty, ty, U32, U32], |[a, b, position, length]| {
                let place = |bits: u64| bits.unbounded_shl((position as u8).into());
                let mask = place(ones((length as u8).into()));
                b & !mask | place(a) & mask
            });
        }
        require(ty.bits == 32)?;
        let clamps = self.choose(&[(".clamp", true), (".wrap", false)]).ok_or(UNKNOWN)?;
        let amount = move |x: u64| if clamps { (x as u32).min(32) } else { x as u32 & 31 };
        match opcode {
            "bmsk" => self.map(ty, &[ty; 2], move |[a, b, ..]| ones(amount(b)) << amount(a)),
            "szext" => self.map(ty, &[ty; 2], move |[a, b, ..]| match amount(b) {
                0 => 0,
                bits => Type { bits, ..ty }.extend(a),
            }),
            _ => {
                let is_left = self.choose(&[(".l", true), (".r", false)]).ok_or(UNKNOWN)?;
                self.map(ty, &[ty; 3], move |[a, b, c, _]| {
                    (b << 32 | B32.extend(a)) >> if is_left { 32 - amount(c) } else { amount(c) }
                })
            }
        }
    }

    pub(super) fn truth_table(&mut self) -> Result<()> {
        self.ty(|ty| ty == B32)?;
        self.map(B32, &[B32; 4], |[a, b, c, table]| {
            let literal = |value: u64, wanted: u32| if wanted == 0 { !value } else { value };
            let rows = (0..8).filter(|row| table >> row & 1 == 1);
            rows.fold(0, |sum, row| sum | literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1))
        })
    }

    pub(super) fn permute(&mut self) -> Result<()> {
        self.ty(|ty| ty == B32)?;
        // Each mode is four selectors of the default form, of which the low two bits of `c` pick one.
        let mode = self.choose::<[u64; 4]>(&[
            (".f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
            (".b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
            (".rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
            (".ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
            (".ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
            (".rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
        ]);
        self.map(B32, &[B32; 3], move |[a, b, c, _]| {
            let (bytes, selectors) = (b << 32 | B32.extend(a), mode.map_or(c, |mode| mode[c as usize & 3]));
            let byte = |selector: u64| {
                let byte = (bytes >> (8 * (selector & 7))) as u8;
                (if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }) as u64
            };
            byte(selectors) | byte(selectors >> 4) << 8 | byte(selectors >> 8) << 16 | byte(selectors >> 12) << 24
        })
    }
}
