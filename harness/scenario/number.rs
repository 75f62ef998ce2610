//! Number types of any width, and conversions between them that round only once.

use std::cmp::Ordering;
use std::fmt;

use crate::job::{Number, Scalar};

/// An integer type of 1 to 127 bits, or a binary float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int { signed: bool, width: u32 },
    Float(Float),
}

/// An IEEE 754 binary format, by the bits of its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Float {
    exponent: u32,
    fraction: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    TowardsZero,
    Up,
    Down,
}

pub const F16: Float = Float { exponent: 5, fraction: 10 };
pub const BF16: Float = Float { exponent: 8, fraction: 7 };
pub const F32: Float = Float { exponent: 8, fraction: 23 };
pub const F64: Float = Float { exponent: 11, fraction: 52 };

impl Float {
    pub fn sign(self) -> u64 {
        1 << (self.exponent + self.fraction)
    }

    /// The bits of the positive infinity. Those of the greatest finite value are one less.
    pub fn infinity(self) -> u64 {
        self.sign() - self.least_normal()
    }

    pub fn least_normal(self) -> u64 {
        1 << self.fraction
    }

    fn bias(self) -> i32 {
        (1 << (self.exponent - 1)) - 1
    }

    /// The magnitude of finite bits, as `mantissa * 2^exponent`.
    fn split(self, bits: u64) -> (u64, i32) {
        let field = ((bits & self.infinity()) >> self.fraction) as i32;
        let implicit = if field == 0 { 0 } else { self.least_normal() };
        (bits & (self.least_normal() - 1) | implicit, field.max(1) - self.bias() - self.fraction.cast_signed())
    }

    /// A NaN keeps its payload, and stays signalling if it was.
    pub fn decode(self, bits: u64) -> f64 {
        let magnitude = if bits & self.infinity() == self.infinity() {
            F64.infinity() | (bits & (self.least_normal() - 1)) << (F64.fraction - self.fraction)
        } else {
            let (mantissa, exponent) = self.split(bits);
            libm::ldexp(mantissa as f64, exponent).to_bits()
        };
        f64::from_bits(magnitude | if bits & self.sign() == 0 { 0 } else { F64.sign() })
    }

    pub fn encode(self, number: Number, rounding: Rounding) -> u64 {
        match number {
            Number::Int(value) => self.round(value < 0, value.unsigned_abs(), 0, rounding),
            Number::Float(value) if value.is_finite() => {
                let (mantissa, exponent) = F64.split(value.to_bits());
                self.round(value.is_sign_negative(), mantissa.into(), exponent, rounding)
            }
            Number::Float(value) => {
                let payload = (value.to_bits() & (F64.least_normal() - 1)) >> (F64.fraction - self.fraction);
                let quiet = if value.is_nan() && payload == 0 { self.least_normal() >> 1 } else { 0 };
                self.infinity() | payload | quiet | if value.is_sign_negative() { self.sign() } else { 0 }
            }
        }
    }

    /// The bits for `mantissa * 2^exponent`.
    fn round(self, negative: bool, mantissa: u128, exponent: i32, rounding: Rounding) -> u64 {
        let sign = if negative { self.sign() } else { 0 };
        let Some(top) = mantissa.checked_ilog2() else { return sign };
        let leading = (top.cast_signed() + exponent).max(1 - self.bias());
        let dropped = leading - self.fraction.cast_signed() - exponent;
        let (kept, exact, against_half) = match dropped {
            ..=0 => (mantissa << -dropped, true, Ordering::Less),
            1..=128 => {
                let rest = mantissa & u128::MAX >> (128 - dropped);
                (mantissa >> (dropped - 1) >> 1, rest == 0, rest.cmp(&(1 << (dropped - 1))))
            }
            _ => (0, false, Ordering::Less),
        };
        let outwards = rounding == if negative { Rounding::Down } else { Rounding::Up };
        let nearest = rounding == Rounding::NearestEven;
        let carry = outwards && !exact || nearest && against_half.then((kept & 1).cmp(&0)).is_gt();
        // The implicit bit of `kept`, and any carry out of it, add to the exponent field.
        let magnitude = (((leading + self.bias() - 1) as u128) << self.fraction) + kept + u128::from(carry);
        let ceiling = self.infinity() - u64::from(!nearest && !outwards);
        sign | magnitude.min(ceiling.into()) as u64
    }
}

impl Type {
    /// Reads `u8`, `i24`, `f32`, `bf16` and the like.
    pub fn named(name: &str) -> Option<Self> {
        let float = |float| Some(Self::Float(float));
        match name.as_bytes() {
            b"f16" => float(F16),
            b"bf16" => float(BF16),
            b"f32" => float(F32),
            b"f64" => float(F64),
            [kind @ (b'i' | b'u'), b'1'..=b'9', ..] => name[1..]
                .parse()
                .ok()
                .filter(|width| *width < 128)
                .map(|width| Self::Int { signed: *kind == b'i', width }),
            _ => None,
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Int { width, .. } => width,
            Self::Float(float) => 1 + float.exponent + float.fraction,
        }
    }

    /// The least and the greatest finite value.
    pub fn range(self) -> (Number, Number) {
        let ones = (u128::MAX >> (128 - self.width())).cast_signed();
        match self {
            Self::Int { signed: true, .. } => (Number::Int(!(ones >> 1)), Number::Int(ones >> 1)),
            Self::Int { signed: false, .. } => (Number::Int(0), Number::Int(ones)),
            Self::Float(float) => {
                let greatest = float.decode(float.infinity() - 1);
                (Number::Float(-greatest), Number::Float(greatest))
            }
        }
    }

    /// The bits of `number`: wrapped to an integer, after cutting a float towards zero, or rounded to the nearest float.
    pub fn encode(self, number: Number) -> Result<u128, String> {
        let whole = match (self, number) {
            (Self::Float(float), _) => return Ok(float.encode(number, Rounding::NearestEven).into()),
            (_, Number::Int(value)) => value,
            (_, Number::Float(value)) if value.abs() < i128::MAX as f64 => value as i128,
            _ => return Err(format!("{number} cannot be converted to {self}")),
        };
        Ok(whole.cast_unsigned() & u128::MAX >> (128 - self.width()))
    }

    /// The bits of `number` in a type of up to 64 bits, unless it overflows, or an integer type lacks it.
    pub fn fit(self, number: Number) -> Option<u64> {
        let bits = self.encode(number).ok()?;
        let fits = match self.decode(bits) {
            Number::Float(rounded) => rounded.is_finite() == number.to_f64().is_finite(),
            whole => whole.compare(number).is_some_and(Ordering::is_eq),
        };
        fits.then_some(bits as u64)
    }

    /// The number that the low end of `bits` stands for.
    pub fn decode(self, bits: u128) -> Number {
        let spare = 128 - self.width();
        match self {
            Self::Int { signed: true, .. } => Number::Int((bits << spare).cast_signed() >> spare),
            Self::Int { signed: false, .. } => Number::Int((bits << spare >> spare).cast_signed()),
            Self::Float(float) => Number::Float(float.decode(bits as u64)),
        }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        let width = 8 * scalar.size() as u32;
        match scalar {
            Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => Self::Int { signed: true, width },
            Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => Self::Int { signed: false, width },
            Scalar::F16 => Self::Float(F16),
            Scalar::Bf16 => Self::Float(BF16),
            Scalar::F32 => Self::Float(F32),
            Scalar::F64 => Self::Float(F64),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match *self {
            Self::Int { signed: true, .. } => "i",
            Self::Int { signed: false, .. } => "u",
            Self::Float(BF16) => "bf",
            Self::Float(_) => "f",
        };
        write!(f, "{kind}{}", self.width())
    }
}

/// Reads what follows the `0x` of a hexadecimal float of C, such as `1.8p-3`.
pub fn hex_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 120 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits this far down only break ties.
            (mantissa, exponent) = (mantissa | digit.min(1), exponent + 4);
        }
    }
    Some(f64::from_bits(F64.round(false, mantissa, exponent.clamp(-9999, 9999) as i32, Rounding::NearestEven)))
}

/// What SplitMix64 adds to its state for each output.
pub const MIX_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// Scrambles bits, by SplitMix64's output function.
pub fn mix(state: u64) -> u64 {
    let mut bits = state.wrapping_add(MIX_STEP);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
