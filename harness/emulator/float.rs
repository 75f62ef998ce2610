//! IEEE 754 arithmetic on bit patterns, in each format and rounding mode. Denormals are kept, and a NaN that comes
//! out is always [`Format::nan`]: flushing and NaN payloads differ by vendor, and are the caller's to add.

pub use rustc_apfloat::Round;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    Bfloat,
    Single,
    Double,
}

/// Evaluates `$body` with `$type` as the soft float of a format.
macro_rules! soft {
    ($format:expr, $type:ident => $body:expr) => {
        match $format {
            Format::Half => {
                type $type = Half;
                $body
            }
            Format::Bfloat => {
                type $type = BFloat;
                $body
            }
            Format::Single => {
                type $type = Single;
                $body
            }
            Format::Double => {
                type $type = Double;
                $body
            }
        }
    };
}

/// Defines an operation that takes the host's instruction where that rounds alike.
macro_rules! arithmetic {
    ($name:ident($first:ident $(, $other:ident)*), $host:expr, $soft:ident) => {
        pub fn $name(self, $first: u64, $($other: u64,)* round: Round) -> u64 {
            self.quiet(match (self, round) {
                (Self::Single, Round::NearestTiesToEven) => {
                    let ($first, $($other,)*) = (f32::from_bits($first as u32), $(f32::from_bits($other as u32),)*);
                    f32::to_bits($host).into()
                }
                (Self::Double, Round::NearestTiesToEven) => {
                    let ($first, $($other,)*) = (f64::from_bits($first), $(f64::from_bits($other),)*);
                    f64::to_bits($host)
                }
                _ => soft!(self, T => bits(of::<T>($first).$soft($(of::<T>($other),)* round).value)),
            })
        }
    };
}

fn of<T: Float>(bits: u64) -> T {
    T::from_bits(u128::from(bits) & ((1 << T::BITS) - 1))
}

fn bits<T: Float>(value: T) -> u64 {
    value.to_bits() as u64
}

impl Format {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::Bfloat => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    /// The stored bits of the significand.
    pub const fn fraction_bits(self) -> u32 {
        match self {
            Self::Half => 10,
            Self::Bfloat => 7,
            Self::Single => 23,
            Self::Double => 52,
        }
    }

    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub const fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits())
    }

    /// The positive quiet NaN with no payload.
    pub const fn nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction_bits() - 1)
    }

    pub const fn abs(self, x: u64) -> u64 {
        x & (self.sign() - 1)
    }

    pub const fn is_nan(self, x: u64) -> bool {
        self.abs(x) > self.infinity()
    }

    /// A denormal becomes the zero of its sign.
    pub const fn flush(self, x: u64) -> u64 {
        if x & self.infinity() == 0 { x & self.sign() } else { x }
    }

    const fn quiet(self, x: u64) -> u64 {
        if self.is_nan(x) { self.nan() } else { x }
    }

    /// The exact value.
    pub fn value(self, x: u64) -> f64 {
        match self {
            Self::Half => half::f16::from_bits(x as u16).to_f64(),
            Self::Bfloat => f32::from_bits((x as u32) << 16).into(),
            Self::Single => f32::from_bits(x as u32).into(),
            Self::Double => f64::from_bits(x),
        }
    }

    /// Rounds a value to this format.
    pub fn round(self, value: f64, round: Round) -> u64 {
        self.quiet(match (self, round) {
            (Self::Double, _) => value.to_bits(),
            (Self::Single, Round::NearestTiesToEven) => (value as f32).to_bits().into(),
            _ => soft!(self, T => bits::<T>(of::<Double>(value.to_bits()).convert_r(round, &mut false).value)),
        })
    }

    /// Rounds an integer to this format.
    pub fn round_integer(self, value: i128, round: Round) -> u64 {
        match i32::try_from(value) {
            Ok(small) => self.round(small.into(), round),
            Err(_) => soft!(self, T => bits(T::from_i128_r(value, round).value)),
        }
    }

    arithmetic!(add(a, b), a + b, add_r);
    arithmetic!(mul(a, b), a * b, mul_r);
    arithmetic!(div(a, b), a / b, div_r);
    arithmetic!(fma(a, b, c), a.mul_add(b, c), mul_add_r);

    pub fn sqrt(self, x: u64, round: Round) -> u64 {
        let value = self.value(x);
        if self != Self::Double || !value.is_finite() || value <= 0.0 {
            // A double has more than twice the digits, so an inexact root is never rounded onto a narrower number.
            return self.round(value.sqrt(), round);
        }
        // The scaling is exact, and keeps the residue from underflowing.
        let scale = if value < 1.0 { f64::from_bits((1023 + 256) << 52) } else { 1.0 };
        let root = value.sqrt();
        let excess = (root * scale).mul_add(root * scale, -(value * scale * scale));
        match round {
            Round::TowardZero | Round::TowardNegative if excess > 0.0 => root.next_down(),
            Round::TowardPositive if excess < 0.0 => root.next_up(),
            _ => root,
        }
        .to_bits()
    }
}

/// Rounds to a whole number.
pub fn whole(value: f64, round: Round) -> f64 {
    match round {
        Round::NearestTiesToEven => value.round_ties_even(),
        Round::NearestTiesToAway => value.round(),
        Round::TowardZero => value.trunc(),
        Round::TowardPositive => value.ceil(),
        Round::TowardNegative => value.floor(),
    }
}

#[cfg(test)]
mod tests {
    use super::Round::{NearestTiesToEven, TowardNegative, TowardPositive, TowardZero};
    use super::*;

    #[test]
    fn each_mode_rounds_its_own_way() {
        let modes = [NearestTiesToEven, TowardZero, TowardPositive, TowardNegative];
        let (minus_one, three) = (0xbf80_0000, 0x4040_0000);
        let third = modes.map(|round| Format::Single.div(minus_one, three, round));
        assert_eq!(third, [0xbeaa_aaab, 0xbeaa_aaaa, 0xbeaa_aaaa, 0xbeaa_aaab]);
        let root = modes.map(|round| Format::Double.sqrt(2f64.to_bits(), round) & 0xff);
        assert_eq!(root, [0xcd, 0xcc, 0xcd, 0xcc]);
        let tiny_root = modes.map(|round| Format::Double.sqrt(2, round) & 0xff);
        assert_eq!(tiny_root, root);
        assert_eq!(modes.map(|round| Format::Half.round(65520.0, round)), [0x7c00, 0x7bff, 0x7c00, 0x7bff]);
        assert_eq!(
            modes.map(|round| Format::Bfloat.round_integer((1 << 40) + 1, round)),
            [0x5380, 0x5380, 0x5381, 0x5380]
        );
        assert_eq!(Format::Half.add(0x3c00, 0xbc00, TowardNegative), 0x8000);
        assert_eq!(Format::Single.mul(Format::Single.infinity(), 0, NearestTiesToEven), 0x7fc0_0000);
    }
}
