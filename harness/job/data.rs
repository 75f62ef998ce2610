//! Memory and the values expected in it.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Aggregate, ElementSet, Pending, Shape};

/// Device memory and its initial contents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Buffer {
    /// For messages.
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// Whether to surround it with guard bytes, where the API allows.
    pub guarded: bool,
    /// Whether it must still hold `bytes` after the last command.
    pub read_only: bool,
}

/// `length` copies of `byte`. Unlike `vec!`, it does not end the process when there is no memory.
pub fn allocate(length: usize, byte: u8) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length)?;
    bytes.resize(length, byte);
    Ok(bytes)
}

/// The type of one element. All are little-endian.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    #[default]
    U32,
    U64,
    F16,
    F32,
    F64,
    /// The upper half of an `F32`.
    Bf16,
}

impl Scalar {
    pub const ALL: [Self; 12] = {
        use Scalar::{Bf16, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        [I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64, Bf16]
    };

    pub fn name(self) -> &'static str {
        ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64", "bf16"][self as usize]
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::Bf16)
    }

    /// Its name in a `.npy` file, without the byte order. numpy has no `bf16`, and saves that of ml_dtypes as two bytes.
    pub fn dtype(self) -> String {
        format!("{}{}", if self == Self::Bf16 { "V" } else { &self.name()[..1] }, self.size())
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// The bits of element `index` of `bytes`.
    pub fn element(self, bytes: &[u8], index: usize) -> u64 {
        let size = self.size();
        let (mut bits, mut at) = (0, (index + 1) * size);
        while at > index * size {
            at -= 1;
            bits = bits << 8 | u64::from(bytes[at]);
        }
        bits
    }

    /// Sets element `index` of `bytes` to the low end of `bits`.
    pub fn set_element(self, bytes: &mut [u8], index: usize, mut bits: u64) {
        let size = self.size();
        let mut at = index * size;
        while at < (index + 1) * size {
            bytes[at] = bits as u8;
            (bits, at) = (bits >> 8, at + 1);
        }
    }

    /// The number that an element's bits stand for.
    pub fn number(self, bits: u64) -> Number {
        let spare = 64 - 8 * self.size();
        match self {
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => {
                Number::Int(((bits << spare).cast_signed() >> spare).into())
            }
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Number::Int(bits.into()),
            Self::F16 => Number::Float(half::f16::from_bits(bits as u16).to_f64()),
            Self::Bf16 => Number::Float(half::bf16::from_bits(bits as u16).to_f64()),
            Self::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Self::F64 => Number::Float(f64::from_bits(bits)),
        }
    }

    /// How far apart two elements are, and how many steps from one value of the type to the next that makes.
    pub fn distance(self, a: u64, b: u64) -> (f64, i128) {
        match (self.number(a), self.number(b)) {
            (Number::Int(x), Number::Int(y)) => ((x - y).abs() as f64, (x - y).abs()),
            (x, y) => ((x.to_f64() - y.to_f64()).abs(), (self.rank(a) - self.rank(b)).abs()),
        }
    }

    /// The bits of a float's fraction.
    pub fn fraction_bits(self) -> Option<u32> {
        [(Self::F16, 10), (Self::Bf16, 7), (Self::F32, 23), (Self::F64, 52)]
            .iter()
            .find(|it| it.0 == self)
            .map(|it| it.1)
    }

    /// How far from a float a result may lie that is within `ulp` of a number which rounds to that float.
    fn reach_of(self, ulp: f64, bits: u64) -> f64 {
        let Some(fraction) = self.fraction_bits().filter(|_| ulp > 0.0) else { return 0.0 };
        let power = bits >> fraction << fraction;
        // A number below a power of two has a smaller unit, even if it rounds up to it.
        (ulp + if bits == power { 0.0 } else { 0.5 }) * self.distance(power + 1, power).0
    }

    /// A float's place among all floats of its type. Both zeros are at 0.
    fn rank(self, bits: u64) -> i128 {
        let sign = 1 << (8 * self.size() - 1);
        if bits & sign == 0 { bits.into() } else { -i128::from(bits ^ sign) }
    }
}

/// The value of any element, held exactly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// Compares exactly, even an integer that no float holds. `None` if either is a NaN.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(&b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            (Self::Int(a), Self::Float(b)) => Some((a as f64).partial_cmp(&b)?.then(a.cmp(&(b as i128)))),
            (Self::Float(_), Self::Int(_)) => other.compare(self).map(Ordering::reverse),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) if value.is_nan() => f.write_str("nan"),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// How an element must relate to the expected one. For floats, any NaN equals any other, and no
/// tolerance reaches from a finite value to an infinity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Comparison {
    /// The same bits, so `-0.0` is not `0.0`.
    #[default]
    Exact,
    /// At most this many units in the last place apart. The expected value is itself rounded, so a fraction counts as a whole.
    /// The unit is that of the expected value, even where the floats below a power of two lie closer together.
    Ulp(f64),
    /// At most this far apart. `Absolute(0.0)` is numeric equality.
    Absolute(f64),
    /// At most this fraction of the expected value apart.
    Relative(f64),
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    /// Whether the bits `actual` relate in this way to the bits `expected`.
    pub fn holds(self, scalar: Scalar, actual: u64, expected: u64) -> bool {
        let (got, wanted) = (scalar.number(actual), scalar.number(expected));
        let order = got.compare(wanted);
        let same = actual == expected || got.to_f64().is_nan() && wanted.to_f64().is_nan();
        let (distance, steps) = scalar.distance(actual, expected);
        let finite = got.to_f64().is_finite() && wanted.to_f64().is_finite();
        match self {
            Self::Exact => same,
            Self::Ulp(most) => {
                same || finite && (steps <= most.ceil() as i128 || distance <= scalar.reach_of(most, expected))
            }
            Self::Absolute(most) => same || finite && distance <= most,
            Self::Relative(most) => same || finite && distance <= most * wanted.to_f64().abs(),
            Self::NotEqual => !same && order != Some(Ordering::Equal),
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessOrEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        }
    }
}

/// Consecutive elements of a readback, and what they must be.
#[derive(Clone, Debug, Default)]
pub struct ValueCheck {
    /// Names the check in the signature, such as `argument 1`. It holds no values.
    pub label: String,
    /// An index into [`super::Observation::readbacks`].
    pub readback: usize,
    /// Where the first element lies, in bytes.
    pub offset: usize,
    pub scalar: Scalar,
    pub expected: Vec<u8>,
    /// The elements that may hold anything, such as padding.
    pub unchecked: ElementSet,
    pub comparison: Comparison,
    /// Further comparisons, any of which will do. Each list has one for all elements, or one for each.
    pub tolerances: Vec<Vec<Comparison>>,
    /// Further right answers, laid out and compared like `expected`.
    pub also: Vec<Vec<u8>>,
    /// Whether the checked elements may come in any order.
    pub unordered: bool,
    /// Whether each element started as its [`Self::poison`].
    pub poisoned: bool,
    /// Whether `expected` is what a reference target read back, so that it may hold poison too.
    pub is_adopted: bool,
    /// Turns the check round: some element must be wrong.
    pub must_differ: bool,
    /// Each of these must hold as well.
    pub aggregates: Vec<Aggregate>,
    pub shape: Shape,
    /// The format and the width of the image whose texels the elements are, if it can be drawn.
    pub picture: Option<(super::pipeline::Format, u32)>,
    pub pending: Option<Pending<Self>>,
}

/// The bits of memory that nothing has written.
pub const POISON: u64 = 0xcdcd_cdcd_cdcd_cdcd;

impl ValueCheck {
    /// The number of elements, checked or not.
    pub fn count(&self) -> usize {
        self.expected.len() / self.scalar.size()
    }

    /// The indices of the elements that are checked.
    pub fn checked(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(|&index| !self.unchecked.contains(index))
    }

    /// Every comparison that element `index` may pass by.
    pub fn comparisons(&self, index: usize) -> impl Iterator<Item = Comparison> {
        let further = self.tolerances.iter().filter_map(move |list| list.get(index).or(list.first()));
        std::iter::once(self.comparison).chain(further.copied())
    }

    /// Whether `bits` are right for element `index`.
    pub fn accepts(&self, index: usize, bits: u64) -> bool {
        std::iter::once(&self.expected).chain(&self.also).any(|answer| {
            let expected = self.scalar.element(answer, index);
            self.comparisons(index).any(|comparison| comparison.holds(self.scalar, bits, expected))
        })
    }

    /// Poisons the checked elements of a buffer's first contents, if this check is [`Self::poisoned`].
    pub fn prepare(&self, bytes: &mut [u8]) {
        if self.poisoned && self.pending.is_none() {
            self.checked()
                .for_each(|index| self.scalar.set_element(&mut bytes[self.offset..], index, self.poison(index)));
        }
    }

    /// Bits that are wrong for element `index`, so that it fails unless it is written.
    pub fn poison(&self, index: usize) -> u64 {
        let spare = 64 - 8 * self.scalar.size();
        let usual = POISON >> spare;
        // A buffer is filled before the reference has given the values that its poison should avoid.
        if self.is_adopted || !self.accepts(index, usual) {
            return usual;
        }
        let others = [!POISON, u64::MAX, 0, 1 << 63, u64::MAX >> 1].map(|bits| bits >> spare);
        others.into_iter().find(|&bits| !self.accepts(index, bits)).unwrap_or(usual)
    }
}
