//! Comparisons and selections.

use super::floating::{Mode, one};
use super::{Decoder, UNKNOWN, require};
use crate::emulator::float::Format;
use crate::emulator::ptx::Result;
use crate::emulator::ptx::types::{F32, Kind, PRED, S32, Type, ones};

/// A comparison is the set of the relations for which it holds.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

fn relations(name: &str, kind: Kind) -> Option<u8> {
    Some(match (name, kind) {
        (".eq", _) => EQUAL,
        (".ne", _) => LESS | GREATER,
        (_, Kind::Bits) => return None,
        (".lt", _) | (".lo", Kind::Unsigned) => LESS,
        (".le", _) | (".ls", Kind::Unsigned) => LESS | EQUAL,
        (".gt", _) | (".hi", Kind::Unsigned) => GREATER,
        (".ge", _) | (".hs", Kind::Unsigned) => GREATER | EQUAL,
        (".num", Kind::Float(_)) => LESS | EQUAL | GREATER,
        (".nan", Kind::Float(_)) => UNORDERED,
        (".equ" | ".neu" | ".ltu" | ".leu" | ".gtu" | ".geu", Kind::Float(_)) => {
            relations(&name[..3], kind)? | UNORDERED
        }
        _ => return None,
    })
}

#[inline(always)]
fn relation(ty: Type, flushes: bool, a: u64, b: u64) -> u8 {
    macro_rules! order {
        ($a:expr, $b:expr) => {{
            let (a, b) = ($a, $b);
            (a < b) as u8 * LESS | (a == b) as u8 * EQUAL | (a > b) as u8 * GREATER
        }};
    }
    let Kind::Float(format) = ty.kind else { return order!(ty.value(a), ty.value(b)) };
    let mode = Mode { flushes, ..Mode::plain(format) };
    match order!(format.value(mode.input(a)), format.value(mode.input(b))) {
        0 => UNORDERED,
        ordered => ordered,
    }
}

fn is_value(ty: Type) -> bool {
    ty.bits >= 16 && (!ty.packed || ty.bits == 16 && ty.format().is_some())
}

impl Decoder<'_, '_> {
    pub(super) fn compare(&mut self, is_set: bool) -> Result<()> {
        let result = if is_set { self.ty(is_value)? } else { PRED };
        let ty = self.ty(is_value)?;
        let wanted = self.take(|name| relations(name, ty.kind)).ok_or(UNKNOWN)?;
        let flushes = matches!(ty.format(), Some(Format::Single | Format::Half)) && self.flag(".ftz");
        // Bit `2 * comparison + c` of the table is the result.
        let combination = self.choose(&[(".and", 0b1000), (".or", 0b1110), (".xor", 0b0110)]);
        let table: u64 = combination.unwrap_or(0b1100);
        let holds = move |wanted: u8, a, b, c: u64| {
            table >> (2 * (relation(ty, flushes, a, b) & wanted != 0) as u64 + (c & 1)) & 1
        };
        let (to, second) = (self.destination(result)?, self.second_destination()?);
        let from = self.sources(&[ty, ty, PRED][..2 + usize::from(combination.is_some())])?;
        if is_set {
            require(
                second.is_none() && if ty.packed { result.width() == 32 && result != F32 } else { !result.packed },
            )?;
            let truth = result.format().map_or(ones(if ty.packed { 16 } else { result.bits }), one);
            self.emit(to, &from, move |values| ty.each(values, |a, b, _| truth * holds(wanted, a, b, values[2])));
            return Ok(());
        }
        // The second predicate is for the upper halves of a packed type, and otherwise for the opposite comparison.
        let (shift, other) = if ty.packed { (16, wanted) } else { (0, !wanted) };
        let second =
            second.map(|to| (to, self.derive(&from, move |[a, b, c, _]| holds(other, a >> shift, b >> shift, c))));
        self.emit(to, &from, move |[a, b, c, _]| holds(wanted, a, b, c));
        if let Some((to, value)) = second {
            self.assign(to, value);
        }
        Ok(())
    }

    pub(super) fn select(&mut self, by_sign: bool) -> Result<()> {
        let ty = self.ty(is_value)?;
        if !by_sign {
            return self.map(ty, &[ty, ty, PRED], |[a, b, c, _]| if c & 1 == 1 { a } else { b });
        }
        let selector = self.ty(|ty| ty == S32 || ty == F32)?;
        let flushes = selector == F32 && self.flag(".ftz");
        self.map(ty, &[ty, ty, selector], move |[a, b, c, _]| {
            if relation(selector, flushes, c, 0) & (GREATER | EQUAL) != 0 { a } else { b }
        })
    }

    pub(super) fn classify(&mut self) -> Result<()> {
        let ty = self.ty(|ty| ty.bits >= 32 && !ty.packed)?;
        let format = ty.format().ok_or(UNKNOWN)?;
        let (normal, infinity) = (1 << format.fraction_bits(), format.infinity());
        // The range of magnitudes, and the answer for zero, which PTX counts as normal.
        let classes = [
            (".finite", (1, infinity, true)),
            (".infinite", (infinity, infinity + 1, false)),
            (".number", (1, infinity + 1, true)),
            (".notanumber", (infinity + 1, format.sign(), false)),
            (".normal", (normal, infinity, true)),
            (".subnormal", (1, normal, false)),
        ];
        let (low, high, zero) = self.choose(&classes).ok_or(UNKNOWN)?;
        self.map(PRED, &[ty], move |[a, ..]| match format.abs(a) {
            0 => zero.into(),
            magnitude => (low..high).contains(&magnitude).into(),
        })
    }
}
