//! What the ALU instructions compute, for every generation.
//!
//! A mnemonic is a stem and its types, as in `mad` `u32` `u24`. A function sees its sources after their modifiers, as
//! 64 bits that are extended by their type, and its result is cut to the destination's type. So one function serves
//! every width, and an integer result that is exact can be clamped afterwards.

pub mod atomic;
mod convert;
mod divide;
mod float;
mod integer;
mod scalar;

pub use convert::reformat;
pub use scalar::scalar;

use crate::emulator::float::{Format, Round};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Unsigned(u32),
    Signed(u32),
    Float(Format),
    /// Two 16-bit floats in one register.
    Pair(Format),
}

pub const U16: Type = Type::Unsigned(16);
pub const U32: Type = Type::Unsigned(32);
pub const U64: Type = Type::Unsigned(64);
pub const I32: Type = Type::Signed(32);
pub const F16: Type = Type::Float(Format::Half);
pub const F32: Type = Type::Float(Format::Single);

/// The lowest `bits` bits.
pub const fn ones(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

/// Extends the sign of the lowest `bits` bits.
pub const fn extend(x: u64, bits: u32) -> u64 {
    if bits == 0 { 0 } else { ((x << (64 - bits)) as i64 >> (64 - bits)) as u64 }
}

impl Type {
    pub fn parse(word: &str) -> Option<Self> {
        let (letters, digits) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
        let bits = digits.parse().ok().filter(|bits| [4, 8, 16, 24, 32, 64].contains(bits))?;
        Some(match (letters, bits) {
            ("b" | "u" | "iu", _) => Self::Unsigned(bits),
            ("i", _) => Self::Signed(bits),
            ("bf", 16) => Self::Float(Format::Bfloat),
            ("f", 16) => F16,
            ("f", 32) => F32,
            ("f", 64) => Self::Float(Format::Double),
            _ => return None,
        })
    }

    pub const fn bits(self) -> u32 {
        match self {
            Self::Unsigned(bits) | Self::Signed(bits) => bits,
            Self::Float(format) => format.bits(),
            Self::Pair(_) => 32,
        }
    }

    pub const fn registers(self) -> u16 {
        self.bits().div_ceil(32) as u16
    }

    /// The least and the greatest value of an integer type of at most 32 bits.
    pub const fn range(self) -> (i64, i64) {
        match self {
            Self::Signed(bits) => (!ones(bits - 1) as i64, ones(bits - 1) as i64),
            _ => (0, ones(self.bits()) as i64),
        }
    }

    const fn format(self) -> Format {
        match self {
            Self::Float(format) | Self::Pair(format) => format,
            _ => Format::Single,
        }
    }
}

/// What a function knows besides its sources.
#[derive(Clone, Copy)]
pub struct Context {
    /// The mnemonic's first type.
    pub to: Type,
    /// The width of its last type, and that type's format, sign bit and infinity if it is a float.
    bits: u32,
    format: Format,
    sign: u64,
    infinity: u64,
    /// A truth table, a byte's number or the like, from the mnemonic or a modifier.
    pub extra: u32,
    pub round: Round,
    pub ieee: bool,
    /// The lane's bit of the carry or condition mask, or SCC. It goes in and comes out.
    pub flag: bool,
    pub lane: usize,
}

impl Context {
    fn new(to: Type, from: Type) -> Self {
        let format = from.format();
        Self {
            to,
            bits: from.bits(),
            format,
            sign: format.sign(),
            infinity: format.infinity(),
            extra: 0,
            round: Round::NearestTiesToEven,
            ieee: true,
            flag: false,
            lane: 0,
        }
    }

    /// Whether the second of MODE's two rounding fields applies. LLVM sets that one for each narrowing conversion.
    pub fn rounds_as_double(&self) -> bool {
        !matches!(self.to, F32) || matches!(self.format, Format::Double)
    }
}

pub type Function = fn(&mut Context, u64, u64, u64) -> u64;

/// Whether float sources and results are flushed.
#[derive(Clone, Copy, PartialEq)]
pub enum Denormals {
    ByMode,
    Kept,
    /// The result follows MODE.
    KeptInSources,
    Flushed,
}

/// How an instruction uses [`Context::flag`].
#[derive(Clone, Copy, PartialEq)]
pub enum Flag {
    Unused,
    In,
    Out,
    InOut,
    /// The flag is the only result.
    Only,
    /// SCC says whether the result is not zero.
    NonZero,
}

#[derive(Clone)]
pub struct Meaning {
    pub function: Function,
    pub context: Context,
    pub result: Type,
    pub sources: Vec<Type>,
    pub flag: Flag,
    pub denormals: Denormals,
    /// The last source is the destination, and is not written out.
    pub accumulates: bool,
}

impl Meaning {
    fn flag(self, flag: Flag) -> Self {
        Self { flag, ..self }
    }

    fn denormals(self, denormals: Denormals) -> Self {
        Self { denormals, ..self }
    }

    fn result(self, result: Type) -> Self {
        Self { result, ..self }
    }

    fn sources(self, sources: &[Type]) -> Self {
        Self { sources: sources.to_vec(), ..self }
    }

    fn accumulates(self, accumulates: bool) -> Self {
        Self { accumulates, ..self }
    }

    fn extra(mut self, extra: u32) -> Self {
        self.context.extra = extra;
        self
    }
}

/// A mnemonic without its unit and encoding.
#[derive(Clone, Copy)]
struct Name<'a> {
    stem: &'a str,
    /// The first and the last type, which are the same if there is one.
    to: Type,
    from: Type,
}

impl<'a> Name<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let strip = |name: &'a str| name.rsplit_once('_').and_then(|(stem, last)| Some((stem, Type::parse(last)?)));
        let (stem, from) = strip(name)?;
        let (stem, to) = strip(stem).unwrap_or((stem, from));
        Some(Self { stem, to, from })
    }

    /// A function of `count` sources of the last type, with a result of the first.
    fn of(self, count: usize, function: Function) -> Meaning {
        Meaning {
            function,
            context: Context::new(self.to, self.from),
            result: self.to,
            sources: vec![self.from; count],
            flag: Flag::Unused,
            denormals: Denormals::ByMode,
            accumulates: false,
        }
    }
}

/// The meaning of `v_NAME`.
pub fn vector(name: &str) -> Option<Meaning> {
    if let Some(byte @ ("0" | "1" | "2" | "3")) = name.strip_prefix("cvt_f32_ubyte") {
        let byte_to_float: Function = |e, a, _, _| f32::from((a >> (8 * e.extra)) as u8).to_bits().into();
        return Some(Name::parse("cvt_f32_u32")?.of(1, byte_to_float).extra(byte.parse().ok()?));
    }
    let name = Name::parse(name)?;
    if let Some(relation) = name.stem.strip_prefix("cmp_") {
        return compare(name, relation);
    }
    match name.from {
        _ if name.stem.starts_with("cvt") => convert::meaning(name),
        Type::Float(_) => float::meaning(name).or_else(|| divide::meaning(name)),
        _ => integer::meaning(name),
    }
}

fn compare(name: Name, relation: &str) -> Option<Meaning> {
    const LESS: u32 = 1;
    const EQUAL: u32 = 2;
    const GREATER: u32 = 4;
    const UNORDERED: u32 = 8;
    let ordered = |relation: &str| match relation {
        "f" => Some(0),
        "lt" => Some(LESS),
        "eq" => Some(EQUAL),
        "le" => Some(LESS | EQUAL),
        "gt" => Some(GREATER),
        "lg" | "ne" => Some(LESS | GREATER),
        "ge" => Some(GREATER | EQUAL),
        "o" => Some(LESS | EQUAL | GREATER),
        _ => None,
    };
    let truth = match relation {
        "class" => return float::class(name),
        "u" => UNORDERED,
        "t" | "tru" => !0,
        _ => ordered(relation).or_else(|| Some(!ordered(relation.strip_prefix('n')?)?))?,
    };
    fn decide(e: &mut Context, less: bool, equal: bool) -> u64 {
        let inequality = if less { LESS } else { GREATER };
        e.flag = e.extra & (if equal { EQUAL } else { inequality }) != 0;
        0
    }
    let function: Function = match name.from {
        Type::Unsigned(_) => |e, a, b, _| decide(e, a < b, a == b),
        Type::Signed(_) => |e, a, b, _| decide(e, (a as i64) < b as i64, a == b),
        _ => |e, a, b, _| {
            let (x, y) = ((a & !e.sign) as i64, (b & !e.sign) as i64);
            if x > e.infinity as i64 || y > e.infinity as i64 {
                e.flag = e.extra & UNORDERED != 0;
                return 0;
            }
            let (x, y) = (if a & e.sign == 0 { x } else { -x }, if b & e.sign == 0 { y } else { -y });
            decide(e, x < y, x == y)
        },
    };
    Some(name.of(2, function).extra(truth).flag(Flag::Only))
}
