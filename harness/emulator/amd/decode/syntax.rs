//! The operands and modifiers of an instruction, as `llvm-objdump` prints them.

use crate::emulator::amd::instruction::{
    ACCUMULATORS, EXEC, FLAT_SCRATCH, M0, PRIVATE_APERTURE, SHARED_APERTURE, TTMP, VCC, XNACK_MASK,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// The first register, and how many there are.
    Scalar(u16, u16),
    Vector(u16, u16),
    /// An inline constant, whose bits depend on the operand's type.
    Integer(i64),
    Float(f64),
    Literal(i64),
    Aperture(u64),
    Scc,
    Zero(u16),
    Null,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub value: Value,
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
    /// The shift of `.l` or `.h`.
    pub half: Option<u32>,
}

/// The words of an instruction. Commas and spaces within brackets do not part them.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let parts = text.split(move |c| {
        depth += i32::from(c == '(' || c == '[') - i32::from(c == ')' || c == ']');
        depth == 0 && (c == ',' || c == ' ')
    });
    parts.filter(|word| !word.is_empty())
}

pub fn number(text: &str) -> Option<i64> {
    let (digits, negative) = text.strip_prefix('-').map_or((text, false), |digits| (digits, true));
    let magnitude = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
    let magnitude = magnitude.ok()? as i64;
    Some(if negative { magnitude.wrapping_neg() } else { magnitude })
}

/// What is between the brackets of `name(...)`.
pub fn call<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')')
}

impl Operand {
    pub fn plain(value: Value) -> Self {
        Self { value, neg: false, abs: false, sext: false, half: None }
    }

    pub fn parse(word: &str) -> Option<Self> {
        fn peel<'a>(text: &mut &'a str, inner: Option<&'a str>) -> bool {
            inner.map(|inner| *text = inner).is_some()
        }
        let mut text = word;
        let negated = text.strip_prefix('-').filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
        let neg = peel(&mut text, negated.or_else(|| call(word, "neg")));
        let bars = text.strip_prefix('|').and_then(|rest| rest.strip_suffix('|'));
        let abs = peel(&mut text, bars);
        let extended = call(text, "sext");
        let sext = peel(&mut text, extended);
        let half = [(".l", 0), (".h", 16)].into_iter().find_map(|(suffix, shift)| {
            text = text.strip_suffix(suffix)?;
            Some(shift)
        });
        Some(Self { value: value(text)?, neg, abs, sext, half })
    }
}

fn value(text: &str) -> Option<Value> {
    if let Some(literal) = call(text, "lit") {
        return number(literal).map(Value::Literal);
    }
    if text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
        return match text {
            // The double is one below the nearest to 1/(2π).
            "0.15915494" | "0.15915494309189532" => Some(Value::Float(f64::from_bits(0x3fc4_5f30_6dc9_c882))),
            _ if text.contains('.') => text.parse().ok().map(Value::Float),
            _ if text.contains('x') => number(text).map(Value::Literal),
            _ => number(text).map(Value::Integer),
        };
    }
    for (name, first) in [("vcc", VCC), ("exec", EXEC), ("flat_scratch", FLAT_SCRATCH), ("xnack_mask", XNACK_MASK)] {
        match text.strip_prefix(name) {
            Some("") => return Some(Value::Scalar(first, 2)),
            Some("_lo") => return Some(Value::Scalar(first, 1)),
            Some("_hi") => return Some(Value::Scalar(first + 1, 1)),
            _ => {}
        }
    }
    Some(match text {
        "m0" => Value::Scalar(M0, 1),
        "null" => Value::Null,
        "off" => Value::Off,
        "src_scc" => Value::Scc,
        "src_vccz" => Value::Zero(VCC),
        "src_execz" => Value::Zero(EXEC),
        "src_shared_base" => Value::Aperture(SHARED_APERTURE),
        "src_shared_limit" => Value::Aperture(SHARED_APERTURE | 0xffff_ffff),
        "src_private_base" => Value::Aperture(PRIVATE_APERTURE),
        "src_private_limit" => Value::Aperture(PRIVATE_APERTURE | 0xffff_ffff),
        _ => return registers(text),
    })
}

fn registers(text: &str) -> Option<Value> {
    let (file, numbers) = text.split_at(text.find(|c: char| !c.is_ascii_lowercase())?);
    let (first, last) = match numbers.strip_prefix('[') {
        Some(range) => range.strip_suffix(']')?.split_once(':')?,
        None => (numbers, numbers),
    };
    let (first, last): (u16, u16) = (first.parse::<u8>().ok()?.into(), last.parse::<u8>().ok()?.into());
    let count = last.checked_sub(first)? + 1;
    match file {
        "v" => Some(Value::Vector(first, count)),
        "a" => Some(Value::Vector(ACCUMULATORS + first, count)),
        "s" if last < VCC => Some(Value::Scalar(first, count)),
        "ttmp" if last < 16 => Some(Value::Scalar(TTMP + first, count)),
        _ => None,
    }
}
