//! Floating-point arithmetic.
//!
//! # The model
//! - An approximate instruction (`.approx`, `div.full`) gives the exact result, computed in double precision and
//!   rounded to nearest. A card's error is larger. The exceptions are those that PTX defines: `div.approx` multiplies by
//!   zero when the divisor is above 2^126, and `rcp.approx.ftz.f64` and `rsqrt.approx.ftz.f64` read and write only the
//!   upper 32 bits.
//! - A `mul` and an `add` with no rounding modifier are never fused, though ptxas may fuse them.
//! - A NaN result has every bit but the sign set. A double keeps the payload of its first NaN operand instead.
//!   `abs`, `neg` and `copysign` change only the sign of a NaN.

use super::{Decoder, UNKNOWN, require};
use crate::emulator::float::{Format, Round};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::types::{F32, Type, ones};

pub const NEAREST: Round = Round::NearestTiesToEven;
pub const ROUNDINGS: [(&str, Round); 4] =
    [(".rn", NEAREST), (".rz", Round::TowardZero), (".rm", Round::TowardNegative), (".rp", Round::TowardPositive)];

/// The NaN that an operation on `operands` gives.
pub fn nan(format: Format, operands: &[u64]) -> u64 {
    match format {
        Format::Double => operands.iter().find(|x| format.is_nan(**x)).unwrap_or(&format.sign()) | format.nan(),
        _ => format.sign() - 1,
    }
}

pub fn one(format: Format) -> u64 {
    format.infinity() >> 1 & format.infinity()
}

/// The lesser or the greater of two numbers, where -0 is less than +0.
pub fn extreme(format: Format, a: u64, b: u64, greatest: bool, keeps_nan: bool) -> u64 {
    match (format.is_nan(a), format.is_nan(b)) {
        (false, false) if format.value(a).total_cmp(&format.value(b)).is_gt() == greatest => a,
        (false, false) => b,
        (true, false) if !keeps_nan => b,
        (false, true) if !keeps_nan => a,
        _ => nan(format, &[a, b]),
    }
}

/// What an instruction's modifiers do to its operands and its result.
#[derive(Clone, Copy)]
pub struct Mode {
    pub format: Format,
    pub flushes: bool,
    pub saturates: bool,
    pub relu: bool,
}

impl Mode {
    pub const fn plain(format: Format) -> Self {
        Self { format, flushes: false, saturates: false, relu: false }
    }

    #[inline(always)]
    pub fn input(self, x: u64) -> u64 {
        if self.flushes { self.format.flush(x) } else { x }
    }

    pub fn output(self, x: u64, operands: &[u64]) -> u64 {
        let format = self.format;
        if format.is_nan(x) {
            if self.saturates { 0 } else { nan(format, operands) }
        } else if (self.saturates || self.relu) && x & format.sign() != 0 {
            0
        } else if self.saturates {
            self.input(x).min(one(format))
        } else {
            self.input(x)
        }
    }
}

#[inline(always)]
fn single(x: u64) -> f32 {
    f32::from_bits(x as u32)
}

#[inline(always)]
fn single_result(x: f32) -> u64 {
    if x.is_nan() { 0x7fff_ffff } else { x.to_bits() as u64 }
}

impl Decoder<'_, '_> {
    /// Takes the type, and `.ftz` where the type has it.
    fn float_type(&mut self) -> Result<(Type, Mode)> {
        let ty = self.ty(|_| true)?;
        let format = ty.format().ok_or(UNKNOWN)?;
        Ok((ty, Mode { flushes: format != Format::Double && self.flag(".ftz"), ..Mode::plain(format) }))
    }

    /// Applies `function` to each element of `count` operands.
    fn map_float(
        &mut self,
        ty: Type,
        mode: Mode,
        count: usize,
        function: impl Fn(u64, u64, u64) -> u64 + 'static,
    ) -> Result<()> {
        self.map(ty, &[ty; 3][..count], move |values| {
            ty.each(values, |a, b, c| mode.output(function(mode.input(a), mode.input(b), mode.input(c)), &[a, b, c]))
        })
    }

    pub(super) fn float_arithmetic(&mut self, opcode: &str) -> Result<()> {
        let (ty, mut mode) = self.float_type()?;
        let (format, is_fused) = (mode.format, matches!(opcode, "fma" | "mad"));
        let round = self.choose(&ROUNDINGS).or((!is_fused).then_some(NEAREST)).ok_or(UNKNOWN)?;
        mode.saturates = matches!(format, Format::Single | Format::Half) && self.flag(".sat");
        mode.relu = is_fused && ty.bits == 16 && self.flag(".relu");
        let negation = if opcode == "sub" { format.sign() } else { 0 };
        if let Some(narrow) = self.take(Type::named) {
            // The mixed-precision forms widen every operand but the last.
            require(ty == F32 && narrow.width() == 16 && opcode != "mul" && !mode.flushes)?;
            let from = narrow.format().ok_or(UNKNOWN)?;
            let widen = move |x| format.round(from.value(x), NEAREST);
            return self.map(ty, &[narrow, narrow, ty][usize::from(!is_fused)..], move |[a, b, c, _]| {
                let result = match is_fused {
                    true => format.fma(widen(a), widen(b), c, round),
                    false => format.add(widen(a), b ^ negation, round),
                };
                mode.output(result, &[])
            });
        }
        let is_plain = ty == F32 && round == NEAREST && !mode.flushes && !mode.saturates;
        match (opcode, is_plain) {
            ("add" | "sub", true) => {
                self.map(ty, &[ty; 2], move |[a, b, ..]| single_result(single(a) + single(b ^ negation)))
            }
            ("mul", true) => self.map(ty, &[ty; 2], |[a, b, ..]| single_result(single(a) * single(b))),
            (_, true) => self.map(ty, &[ty; 3], |[a, b, c, _]| single_result(single(a).mul_add(single(b), single(c)))),
            ("add" | "sub", _) => self.map_float(ty, mode, 2, move |a, b, _| format.add(a, b ^ negation, round)),
            ("mul", _) => self.map_float(ty, mode, 2, move |a, b, _| format.mul(a, b, round)),
            _ => self.map_float(ty, mode, 3, move |a, b, c| format.fma(a, b, c, round)),
        }
    }

    pub(super) fn float_function(&mut self, opcode: &str) -> Result<()> {
        let (ty, mode) = self.float_type()?;
        let format = mode.format;
        require(matches!(opcode, "ex2" | "tanh") || ty.bits >= 32 && !ty.packed)?;
        if !self.flag(".approx") {
            let is_full = opcode == "div" && ty == F32 && self.flag(".full");
            let round = if is_full { NEAREST } else { self.choose(&ROUNDINGS).ok_or(UNKNOWN)? };
            return match opcode {
                "div" => self.map_float(ty, mode, 2, move |a, b, _| format.div(a, b, round)),
                "rcp" => self.map_float(ty, mode, 1, move |a, _, _| format.div(one(format), a, round)),
                "sqrt" => self.map_float(ty, mode, 1, move |a, _, _| format.sqrt(a, round)),
                _ => Err(UNKNOWN),
            };
        }
        let is_coarse = format == Format::Double && self.flag(".ftz");
        require(format != Format::Double || opcode == "rsqrt" || opcode == "rcp" && is_coarse)?;
        let function: fn(f64) -> f64 = match opcode {
            "rcp" => f64::recip,
            "sqrt" => f64::sqrt,
            "rsqrt" => |x| x.sqrt().recip(),
            "sin" => libm::sin,
            "cos" => libm::cos,
            "lg2" => libm::log2,
            "ex2" => libm::exp2,
            "tanh" => libm::tanh,
            _ => {
                return self.map_float(ty, mode, 2, move |a, b, _| match format.abs(b) {
                    0x7e80_0001..0x7f80_0000 => format.mul(a, b & format.sign(), NEAREST),
                    _ => format.div(a, b, NEAREST),
                });
            }
        };
        if is_coarse {
            return self.map(ty, &[ty], move |[a, ..]| {
                let result = function(format.value(format.flush(a & !ones(32))));
                !ones(32) & if result.is_nan() { format.sign() - 1 } else { format.flush(result.to_bits()) }
            });
        }
        self.map_float(ty, mode, 1, move |a, _, _| format.round(function(format.value(a)), NEAREST))
    }

    pub(super) fn float_extreme(&mut self, greatest: bool) -> Result<()> {
        let (ty, mode) = self.float_type()?;
        let (format, keeps_nan, xor_sign, abs) =
            (mode.format, self.flag(".NaN"), self.flag(".xorsign"), self.flag(".abs"));
        let has_three = self.reader.tokens.rest.iter().filter(|token| token.text == ",").count() == 3;
        require(if has_three { ty == F32 && !xor_sign } else { xor_sign == abs })?;
        let kept = if abs { format.sign() - 1 } else { u64::MAX };
        self.map_float(ty, mode, 2 + usize::from(has_three), move |a, b, c| {
            let result = extreme(format, a & kept, b & kept, greatest, keeps_nan);
            match (has_three, xor_sign) {
                (true, _) => extreme(format, result, c & kept, greatest, keeps_nan),
                (_, true) => result | (a ^ b) & format.sign(),
                _ => result,
            }
        })
    }

    pub(super) fn float_sign(&mut self, opcode: &str) -> Result<()> {
        let (ty, mode) = self.float_type()?;
        let sign = mode.format.sign();
        match opcode {
            "abs" => self.map(ty, &[ty], move |values| ty.each(values, |a, _, _| mode.input(a) & !sign)),
            "neg" => self.map(ty, &[ty], move |values| ty.each(values, |a, _, _| mode.input(a) ^ sign)),
            _ => {
                require(ty.bits >= 32 && !ty.packed && !mode.flushes)?;
                self.map(ty, &[ty; 2], move |[a, b, ..]| a & sign | b & !sign)
            }
        }
    }
}
