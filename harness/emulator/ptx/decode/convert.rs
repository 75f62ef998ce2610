//! `cvt`. A result is extended by its own type, because its register may be wider.

use super::floating::{Mode, NEAREST, ROUNDINGS, nan};
use super::{Decoder, UNKNOWN, require};
use crate::emulator::float::{Format, Round, whole};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::types::{B32, F32, Kind, S32, Type, ones};

const WHOLE_ROUNDINGS: [(&str, Round); 4] =
    [(".rni", NEAREST), (".rzi", Round::TowardZero), (".rmi", Round::TowardNegative), (".rpi", Round::TowardPositive)];

/// A format of eight bits or fewer.
#[derive(Clone, Copy)]
struct Tiny {
    exponent_bits: u32,
    fraction_bits: u32,
    /// The encoding of the largest finite number. Those above it are NaN, but for the infinity of E5M2.
    largest: u64,
    /// The bits that an element takes in a pair.
    stride: u32,
}

const TINY_PAIRS: [(&str, Tiny); 5] = [
    (".e4m3x2", Tiny { exponent_bits: 4, fraction_bits: 3, largest: 0x7e, stride: 8 }),
    (".e5m2x2", Tiny { exponent_bits: 5, fraction_bits: 2, largest: 0x7b, stride: 8 }),
    (".e2m3x2", Tiny { exponent_bits: 2, fraction_bits: 3, largest: 0x1f, stride: 8 }),
    (".e3m2x2", Tiny { exponent_bits: 3, fraction_bits: 2, largest: 0x1f, stride: 8 }),
    (".e2m1x2", Tiny { exponent_bits: 2, fraction_bits: 1, largest: 0x7, stride: 4 }),
];

impl Tiny {
    fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The exponent of the smallest normal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    /// Rounds to the nearest finite number. A NaN becomes the last positive encoding, whether or not that is a NaN.
    fn round(self, value: f64) -> u64 {
        if value.is_nan() {
            return self.sign() - 1;
        }
        let magnitude = value.abs().min(self.value(self.largest));
        let exponent = libm::ilogb(magnitude).max(self.least_exponent());
        let units = libm::scalbn(magnitude, self.fraction_bits as i32 - exponent).round_ties_even() as u64;
        let bits = (((exponent - self.least_exponent()) as u64) << self.fraction_bits) + units;
        bits | if value.is_sign_negative() { self.sign() } else { 0 }
    }

    fn value(self, x: u64) -> f64 {
        let bits = x & (self.sign() - 1);
        let magnitude = if bits <= self.largest {
            let scale = (bits >> self.fraction_bits).saturating_sub(1);
            let units = bits - (scale << self.fraction_bits);
            libm::scalbn(units as f64, scale as i32 + self.least_exponent() - self.fraction_bits as i32)
        } else if bits & ones(self.fraction_bits) == 0 {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if x & self.sign() == 0 { magnitude } else { -magnitude }
    }
}

/// A NaN in another format. A conversion between single and double keeps its sign and payload.
fn convert_nan(from: Format, to: Format, x: u64) -> u64 {
    let (sign, payload) = (if x & from.sign() == 0 { 0 } else { to.sign() }, x & ones(from.fraction_bits()));
    match (from, to) {
        (_, Format::Double) => sign | to.nan() | payload << (52 - from.fraction_bits()),
        (Format::Double, Format::Single) => sign | to.nan() | payload >> 29,
        _ => nan(to, &[]),
    }
}

impl Decoder<'_, '_> {
    pub(super) fn convert(&mut self) -> Result<()> {
        if self.flag(".pack") {
            return self.pack();
        }
        if self.modifiers.ends_with(&[".tf32", ".f32"]) {
            return self.round_to_tf32();
        }
        let is_widening = self.modifiers.last().is_some_and(|last| Type::named(last).is_none());
        if let Some(tiny) = self.choose(&TINY_PAIRS) {
            return self.tiny_pair(tiny, is_widening);
        }
        let (to, from) = (self.ty(|_| true)?, self.ty(|ty| !ty.packed)?);
        require(!to.packed || to.bits == 16 && to.format().is_some() && from == F32)?;
        require([to, from].iter().all(|ty| ty.is_integer() || ty.format().is_some()))?;
        let (saturates, flushes) = (self.flag(".sat"), (to == F32 || from == F32) && self.flag(".ftz"));
        let mode = |format| Mode { flushes: flushes && format == Format::Single, ..Mode::plain(format) };
        match (to.format(), from.format()) {
            (None, None) if saturates => self.map(to, &[from], move |[a, ..]| to.saturate(from.value(a))),
            (None, None) => self.map(to, &[from], move |[a, ..]| to.extend(from.extend(a))),
            (None, Some(format)) => {
                let (round, mode) = (self.choose(&WHOLE_ROUNDINGS).ok_or(UNKNOWN)?, mode(format));
                let for_nan = if from.bits == 64 || to.bits == 64 { to.extend(1 << (to.bits - 1)) } else { 0 };
                self.map(to, &[from], move |[a, ..]| match format.is_nan(a) {
                    true => for_nan,
                    false => to.saturate(whole(format.value(mode.input(a)), round) as i128),
                })
            }
            (Some(format), None) => {
                let (round, mode) = (self.choose(&ROUNDINGS).ok_or(UNKNOWN)?, Mode { saturates, ..mode(format) });
                self.map(to, &[from], move |[a, ..]| mode.output(format.round_integer(from.value(a), round), &[]))
            }
            (Some(output), Some(input)) => {
                self.convert_float(to, Mode { saturates, ..mode(output) }, from, mode(input))
            }
        }
    }

    fn convert_float(&mut self, to: Type, mut output: Mode, from: Type, input: Mode) -> Result<()> {
        let format = output.format;
        let to_whole = if format == input.format { self.choose(&WHOLE_ROUNDINGS) } else { None };
        let round = self.choose(&ROUNDINGS).or((to.bits >= from.bits).then_some(NEAREST)).ok_or(UNKNOWN)?;
        let is_narrowed_single = to.bits == 16 && from == F32;
        let stays_finite = is_narrowed_single && self.flag(".satfinite");
        output.relu = is_narrowed_single && self.flag(".relu");
        let convert = move |x| {
            if input.format.is_nan(x) && !output.saturates {
                return convert_nan(input.format, format, x);
            }
            let value = input.format.value(input.input(x));
            let result = format.round(to_whole.map_or(value, |round| whole(value, round)), round);
            output.output(result - u64::from(stays_finite && format.abs(result) == format.infinity()), &[])
        };
        match to.packed {
            true => self.map(to, &[from; 2], move |[a, b, ..]| convert(a) << 16 | convert(b)),
            false => self.map(to, &[from], move |[a, ..]| convert(a)),
        }
    }

    fn round_to_tf32(&mut self) -> Result<()> {
        const UNIT: u64 = 1 << 13;
        self.modifiers.truncate(self.modifiers.len() - 2);
        // What is added before the low bits are cut, and whether an odd number gets one more.
        let roundings = [(".rna", (UNIT / 2, 0)), (".rn", (UNIT / 2 - 1, 1)), (".rz", (0, 0))];
        let (bias, to_even) = self.choose(&roundings).ok_or(UNKNOWN)?;
        let (format, stays_finite) = (Format::Single, self.flag(".satfinite"));
        let mode = Mode { relu: self.flag(".relu"), ..Mode::plain(format) };
        self.map(B32, &[F32], move |[a, ..]| {
            let rounded =
                if format.is_nan(a) { a } else { (B32.extend(a) + bias + ((a / UNIT) & to_even)) & !(UNIT - 1) };
            let overflows = stays_finite && format.abs(rounded) == format.infinity();
            mode.output(if overflows { rounded - UNIT } else { rounded }, &[]) & !(UNIT - 1)
        })
    }

    fn tiny_pair(&mut self, tiny: Tiny, is_widening: bool) -> Result<()> {
        let (other, pair) =
            (self.ty(|ty| ty == F32 || ty.packed && ty.bits == 16)?, Type::new(Kind::Bits, 2 * tiny.stride));
        let (format, relu) = (other.format().ok_or(UNKNOWN)?, self.flag(".relu"));
        require(self.flag(".rn") && if is_widening { other.packed } else { self.flag(".satfinite") })?;
        if is_widening {
            let widen = move |x| Mode { relu, ..Mode::plain(format) }.output(format.round(tiny.value(x), NEAREST), &[]);
            return self.map(other, &[pair], move |[a, ..]| widen(a >> tiny.stride) << 16 | widen(a));
        }
        let narrow = move |x| tiny.round(format.value(Mode { relu, ..Mode::plain(format) }.output(x, &[])));
        self.map(pair, &[other; 2][usize::from(other.packed)..], move |[a, b, ..]| {
            let (high, low) = if other.packed { (a >> 16, a) } else { (a, b) };
            narrow(high) << tiny.stride | narrow(low)
        })
    }

    /// `cvt.pack` saturates two integers, and shifts them into a third.
    fn pack(&mut self) -> Result<()> {
        let (unsigned, signed) = (|bits| Type::new(Kind::Unsigned, bits), |bits| Type::new(Kind::Signed, bits));
        let small = self.choose(&[(".u2", unsigned(2)), (".s2", signed(2)), (".u4", unsigned(4)), (".s4", signed(4))]);
        let ty = small.map_or_else(|| self.ty(|ty| ty.is_integer() && ty.width() <= 16), Ok)?;
        require(self.flag(".sat") && self.flag(".s32") && (ty.bits == 16 || self.flag(".b32")))?;
        let field = move |x| ty.saturate(S32.value(x)) & ones(ty.bits);
        self.map(B32, &[B32; 3][usize::from(ty.bits == 16)..], move |[a, b, c, _]| {
            (c << ty.bits | field(a)) << ty.bits | field(b)
        })
    }
}
