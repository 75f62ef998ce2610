//! Numbers as scripts write them, and the bits that each runner stores for them.

use super::fault::{Parsed, refuse};
use crate::job::{Number, Scalar};
use crate::scenario::number::{F16, Rounding};

/// Whose rules a script follows. The two runners share most of VkScript's syntax, but not all of its meaning.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Amber,
    VkRunner,
}

impl Dialect {
    /// A count, an offset or the like.
    pub fn integer(self, word: &str) -> Parsed<Number> {
        if self == Self::Amber {
            return parse(word);
        }
        // As in C, a leading zero makes it octal.
        let unsigned = word.strip_prefix(['-', '+']).unwrap_or(word);
        let (digits, radix) = match unsigned.strip_prefix("0x") {
            Some(digits) => (digits, 16),
            None => (unsigned, if unsigned.starts_with('0') { 8 } else { 10 }),
        };
        match u64::from_str_radix(digits, radix).map(i128::from) {
            Ok(magnitude) => Ok(Number::Int(if word.starts_with('-') { -magnitude } else { magnitude })),
            Err(_) if radix == 8 && digits.bytes().all(|digit| digit.is_ascii_digit()) => {
                refuse!("`{word:.80}` starts with 0, but is not an octal number")
            }
            Err(_) => refuse!("expected an integer, not `{word:.80}`"),
        }
    }

    /// The bits of `word` as a `scalar`.
    pub fn bits(self, word: &str, scalar: Scalar) -> Parsed<u64> {
        if self == Self::Amber {
            return match parse(word)? {
                number if scalar.is_float() || whole(number).is_some() => Ok(stored(number, scalar)),
                number => refuse!("{number} is not an integer"),
            };
        }
        let width = 8 * scalar.size();
        // Hexadecimal gives a float's bits.
        if !scalar.is_float() || word.starts_with("0x") {
            return match self.integer(word)? {
                Number::Int(value) if (-1 << (width - 1)..1 << width).contains(&value) => Ok(low_end(value, scalar)),
                _ => refuse!("{word:.80} does not fit in {width} bits"),
            };
        }
        match (scalar, word.parse::<f32>(), word.parse::<f64>()) {
            (Scalar::F16, Ok(single), _) => Ok(truncated_half(single)),
            (Scalar::F32, Ok(single), _) => Ok(single.to_bits().into()),
            (_, _, Ok(double)) => Ok(double.to_bits()),
            _ => refuse!("expected a number, not `{word:.80}`"),
        }
    }

    pub fn encode(self, word: &str, scalar: Scalar, bytes: &mut Vec<u8>) -> Parsed {
        self.bits(word, scalar).map(|bits| append(bits, scalar, bytes))
    }
}

/// A number in Amber, where hexadecimal stands for a value, not for bits, even if a float is wanted.
pub fn parse(word: &str) -> Parsed<Number> {
    let number = match word.strip_prefix("0x").or_else(|| word.strip_prefix("0X")) {
        Some(digits) => i128::from_str_radix(digits, 16).ok().filter(|&value| value >= 0).map(Number::Int),
        None => word.parse().map(Number::Int).ok().or_else(|| word.parse().map(Number::Float).ok()),
    };
    let Some(number) = number else { refuse!("expected a number, not `{word:.80}`") };
    Ok(number)
}

pub fn whole(number: Number) -> Option<i128> {
    match number {
        Number::Int(whole) => Some(whole),
        Number::Float(real) => (real.fract() == 0.0).then_some(real as i128),
    }
}

/// The bits that Amber stores for `number`, by its `src/buffer.cc` and `src/float16_helper.cc`.
pub fn stored(number: Number, scalar: Scalar) -> u64 {
    match scalar {
        Scalar::F16 => match truncated_half(number.to_f64() as f32) {
            subnormal if subnormal & F16.infinity() == 0 => subnormal & F16.sign(),
            bits => bits,
        },
        Scalar::F32 => (number.to_f64() as f32).to_bits().into(),
        Scalar::F64 => number.to_f64().to_bits(),
        // C's `strtoull` gives its greatest value for one that is out of range.
        _ => low_end(whole(number).map_or(0, |whole| if whole.unsigned_abs() >> 64 == 0 { whole } else { -1 }), scalar),
    }
}

pub fn append(bits: u64, scalar: Scalar, bytes: &mut Vec<u8>) {
    bytes.extend_from_slice(&bits.to_le_bytes()[..scalar.size()]);
}

fn low_end(value: i128, scalar: Scalar) -> u64 {
    value as u64 & u64::MAX >> (64 - 8 * scalar.size())
}

/// Both runners drop the low bits of the fraction. An exponent that is too great gives an infinity.
fn truncated_half(single: f32) -> u64 {
    let rounding = if single.abs() < 65536.0 { Rounding::TowardsZero } else { Rounding::NearestEven };
    F16.encode(Number::Float(single.into()), rounding)
}
