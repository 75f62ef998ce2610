//! Numbers as scripts write them.

use super::fault::{Parsed, refuse};
use crate::job::{Number, Scalar};

/// Hexadecimal stands for a value, not for bits, even where a float is wanted.
pub fn parse(word: &str) -> Parsed<Number> {
    let number = match word.strip_prefix("0x").or_else(|| word.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|value| Number::Int(value.into())),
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

pub fn is_float(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::F16 | Scalar::F32 | Scalar::F64)
}

/// Appends `number` as a `scalar`. An integer may be given as either its signed or its unsigned value.
pub fn encode(number: Number, scalar: Scalar, bytes: &mut Vec<u8>) -> Parsed {
    let bits = 8 * scalar.size();
    if !is_float(scalar) && !whole(number).is_some_and(|whole| (-1 << (bits - 1)..1 << bits).contains(&whole)) {
        refuse!("{number} is not an integer of {bits} bits");
    }
    encode_wrapping(number, scalar, bytes);
    Ok(())
}

pub fn encode_wrapping(number: Number, scalar: Scalar, bytes: &mut Vec<u8>) {
    match scalar {
        Scalar::F16 => bytes.extend_from_slice(&half::f16::from_f64(number.to_f64()).to_le_bytes()),
        Scalar::F32 => bytes.extend_from_slice(&(number.to_f64() as f32).to_le_bytes()),
        Scalar::F64 => bytes.extend_from_slice(&number.to_f64().to_le_bytes()),
        _ => bytes.extend_from_slice(&whole(number).unwrap_or(0).to_le_bytes()[..scalar.size()]),
    }
}
