//! Memory and the values expected in it.

use serde::{Deserialize, Serialize};

/// Device memory and its initial contents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Buffer {
    /// For messages.
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// Whether to fence it with guard bytes, where the API allows.
    pub guarded: bool,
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
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// How an element must relate to the expected one. For floats, any NaN equals any other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Comparison {
    /// The same bits, so `-0.0` is not `0.0`.
    #[default]
    Exact,
    /// At most this many units in the last place apart.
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
    /// Indices of elements that may hold anything, such as padding, in rising order.
    pub unchecked: Vec<usize>,
    pub comparison: Comparison,
}
