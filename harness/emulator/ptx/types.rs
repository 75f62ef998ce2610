//! PTX's fundamental types.

use crate::emulator::float::Format;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float(Format),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub kind: Kind,
    /// The width of one element.
    pub bits: u32,
    /// Whether it holds two elements, as `.f16x2` does.
    pub packed: bool,
}

pub const PRED: Type = Type::new(Kind::Predicate, 1);
pub const B32: Type = Type::new(Kind::Bits, 32);
pub const B64: Type = Type::new(Kind::Bits, 64);
pub const U32: Type = Type::new(Kind::Unsigned, 32);
pub const S32: Type = Type::new(Kind::Signed, 32);
pub const F32: Type = Type::new(Kind::Float(Format::Single), 32);

/// The low `bits` bits.
pub const fn ones(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

impl Type {
    pub const fn new(kind: Kind, bits: u32) -> Self {
        Self { kind, bits, packed: false }
    }

    pub fn named(name: &str) -> Option<Self> {
        let float = |format: Format| Self::new(Kind::Float(format), format.bits());
        Some(match name {
            ".pred" => PRED,
            ".f16" => float(Format::Half),
            ".bf16" => float(Format::Bfloat),
            ".f32" => F32,
            ".f64" => float(Format::Double),
            ".b128" => Self::new(Kind::Bits, 128),
            ".f16x2" | ".bf16x2" | ".f32x2" | ".u16x2" | ".s16x2" => {
                Self { packed: true, ..Self::named(name.strip_suffix("x2")?)? }
            }
            _ => match name.as_bytes() {
                [b'.', kind, bits @ ..] => Self::new(
                    match kind {
                        b'b' => Kind::Bits,
                        b'u' => Kind::Unsigned,
                        b's' => Kind::Signed,
                        _ => return None,
                    },
                    match bits {
                        b"8" => 8,
                        b"16" => 16,
                        b"32" => 32,
                        b"64" => 64,
                        _ => return None,
                    },
                ),
                _ => return None,
            },
        })
    }

    /// The bits of the whole value.
    pub const fn width(self) -> u32 {
        self.bits << self.packed as u32
    }

    pub const fn bytes(self) -> usize {
        self.width().div_ceil(8) as usize
    }

    pub const fn format(self) -> Option<Format> {
        if let Kind::Float(format) = self.kind { Some(format) } else { None }
    }

    pub const fn is_signed(self) -> bool {
        matches!(self.kind, Kind::Signed)
    }

    pub const fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Unsigned)
    }

    /// The lowest element of `x`, extended to 64 bits by its sign or with zeros.
    #[inline(always)]
    pub const fn extend(self, x: u64) -> u64 {
        let spare = 64 - self.bits;
        if let Kind::Signed = self.kind { ((x << spare) as i64 >> spare) as u64 } else { x << spare >> spare }
    }

    /// The lowest element of `x`, as an integer.
    #[inline(always)]
    pub const fn value(self, x: u64) -> i128 {
        if let Kind::Signed = self.kind { self.extend(x) as i64 as i128 } else { self.extend(x) as i128 }
    }

    /// The nearest value of this integer type.
    pub fn saturate(self, value: i128) -> u64 {
        let low = if self.is_signed() { -(1 << (self.bits - 1)) } else { 0 };
        value.clamp(low, low + i128::from(ones(self.bits))) as u64
    }

    /// Applies `function` to each element, which it gets with zeros above it.
    #[inline(always)]
    pub fn each(self, [a, b, c, _]: [u64; 4], function: impl Fn(u64, u64, u64) -> u64) -> u64 {
        let (bits, mask) = (self.bits, u64::MAX >> (64 - self.bits));
        let low = function(a & mask, b & mask, c & mask);
        if self.packed {
            low & mask | function(a >> bits & mask, b >> bits & mask, c >> bits & mask) << bits
        } else {
            low
        }
    }
}
