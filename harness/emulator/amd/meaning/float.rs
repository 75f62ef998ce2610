//! Floating-point arithmetic.
//!
//! The approximate instructions (`rcp`, `rsq`, `sqrt`, `exp`, `log`, `sin` and `cos`) are computed in double precision
//! and rounded to nearest, where a card may be 1 ULP off, and far more for doubles. As on a card, their 32-bit forms
//! flush denormals in every mode. A float dot product is summed in double precision and rounded once.
//!
//! A NaN result is the first NaN among the sources, made quiet, or else the negative quiet NaN.

use std::f64::consts::TAU;

use rustc_apfloat::Float;
use rustc_apfloat::ieee::Double;

use super::{Context, Denormals, F16, F32, Flag, Function, I32, Meaning, Name, Type, U16, U32};
use crate::emulator::float::{Format, Round};

const NEAREST: Round = Round::NearestTiesToEven;

pub(super) fn meaning(name: Name) -> Option<Meaning> {
    let Name { stem, to, from } = name;
    let single_flushes = if from == F32 { Denormals::Flushed } else { Denormals::ByMode };
    let approximate = |function: Function| name.of(1, function).denormals(single_flushes);
    Some(match stem {
        "add" => name.of(2, add),
        "sub" => name.of(2, subtract),
        "subrev" => name.of(2, |e, a, b, c| subtract(e, b, a, c)),
        "mul" => name.of(2, multiply),
        "fma" | "fmaak" | "fmamk" | "fmac" => name.of(3, fma).accumulates(stem == "fmac"),
        "fma_legacy" if from == F16 => name.of(3, fma),
        "mad_legacy" | "mac_legacy" if from == F32 => name
            .of(3, |e, a, b, c| if e.has_zero(a, b) { add(e, 0, c, 0) } else { mad(e, a, b, c) })
            .denormals(Denormals::Flushed)
            .accumulates(stem == "mac_legacy"),
        "mad" | "madak" | "madmk" | "mac" | "mad_legacy" => {
            name.of(3, mad).denormals(Denormals::Flushed).accumulates(stem == "mac")
        }
        "mul_legacy" | "mul_dx9_zero" => {
            name.of(2, |e, a, b, c| if e.has_zero(a, b) { 0 } else { multiply(e, a, b, c) })
        }
        "fma_legacy" | "fma_dx9_zero" | "fmac_legacy" | "fmac_dx9_zero" => name
            .of(3, |e, a, b, c| if e.has_zero(a, b) { c } else { fma(e, a, b, c) })
            .accumulates(stem.starts_with("fmac")),
        "fma_mix" | "fma_mixlo" | "fma_mixhi" => Name { to: F32, from: F32, ..name }
            .of(3, if to == F32 { fma } else { |e, a, b, c| narrow(fma(e, a, b, c), e.round) })
            .result(to),
        "mad_mix" | "mad_mixlo" | "mad_mixhi" => Name { to: F32, from: F32, ..name }
            .of(3, if to == F32 { flushed_mad } else { |e, a, b, c| narrow(flushed_mad(e, a, b, c), e.round) })
            .result(to),
        "dot2" | "dot2c" | "dot2acc" => {
            let pair = Type::Pair(from.format());
            name.of(3, dot).sources(&[pair, pair, to]).accumulates(stem != "dot2")
        }

        "floor" => name.of(1, |e, a, _, _| e.apply(a, f64::floor)),
        "ceil" => name.of(1, |e, a, _, _| e.apply(a, f64::ceil)),
        "trunc" => name.of(1, |e, a, _, _| e.apply(a, f64::trunc)),
        "rndne" => name.of(1, |e, a, _, _| e.apply(a, f64::round_ties_even)),
        "fract" => name.of(1, fract),
        "frexp_mant" => name.of(1, |e, a, _, _| e.apply(a, |x| libm::frexp(x).0)),
        "frexp_exp" => name.of(1, |e, a, _, _| match e.format.value(a) {
            x if x.is_finite() => libm::frexp(x).1 as u64,
            _ => 0,
        }),
        "ldexp" => name
            .of(2, |e, a, b, _| e.scale(a, b as i32))
            .sources(&[from, if from == F16 { Type::Signed(16) } else { I32 }]),
        "pack" => name.of(2, |_, a, b, _| b << 16 | a),

        "rcp" | "rcp_iflag" => approximate(|e, a, _, _| e.apply(a, f64::recip)),
        "sqrt" => approximate(|e, a, _, _| e.apply(a, f64::sqrt)),
        "rsq" => approximate(|e, a, _, _| e.apply(a, |x| x.sqrt().recip())),
        "exp" => approximate(|e, a, _, _| e.apply(a, libm::exp2)),
        "log" => approximate(|e, a, _, _| e.apply(a, libm::log2)),
        // These two take denormals.
        "sin" => name.of(1, |e, a, _, _| e.apply(a, sine)),
        "cos" => name.of(1, |e, a, _, _| e.apply(a, |turns| sine(0.25 - (turns - turns.round()).abs()))),

        "cubeid" | "cubesc" | "cubetc" | "cubema" => {
            name.of(3, cube).extra(["cubeid", "cubesc", "cubetc", "cubema"].iter().position(|&s| s == stem)? as u32)
        }
        _ => return order(name),
    })
}

/// What a minimum or a maximum does with a NaN.
const BY_MODE: u32 = 0;
const IGNORES: u32 = 1;
const PROPAGATES: u32 = 2;

fn order(name: Name) -> Option<Meaning> {
    let (stem, nans) = match name.stem.strip_suffix("_num") {
        Some(stem) => (stem, IGNORES),
        None => (name.stem, if name.stem.contains("imum") { PROPAGATES } else { BY_MODE }),
    };
    let meaning = match stem.replace("imum", "").as_str() {
        "min" => name.of(2, |e, a, b, _| e.min(a, b)),
        "max" => name.of(2, |e, a, b, _| e.max(a, b)),
        "min3" => name.of(3, |e, a, b, c| e.min(e.min(a, b), c)),
        "max3" => name.of(3, |e, a, b, c| e.max(e.max(a, b), c)),
        "minmax" => name.of(3, |e, a, b, c| e.max(e.min(a, b), c)),
        "maxmin" => name.of(3, |e, a, b, c| e.min(e.max(a, b), c)),
        "med3" => name.of(3, |e, a, b, c| match e.is_nan(a) || e.is_nan(b) || e.is_nan(c) {
            true => e.min(e.min(a, b), c),
            false => e.max(e.min(a, b), e.min(e.max(a, b), c)),
        }),
        _ => return None,
    };
    Some(meaning.extra(nans))
}

pub(super) fn class(name: Name) -> Option<Meaning> {
    let Type::Float(_) = name.from else { return None };
    let function: Function = |e, a, classes, _| {
        let distance_from_zero = match a & !e.sign {
            0 => 0,
            magnitude if magnitude == e.infinity => 3,
            magnitude => 1 + u32::from(magnitude & e.infinity != 0),
        };
        let class = match (e.is_nan(a), a & e.sign != 0) {
            (true, _) => u32::from(a == e.quiet(a)),
            (false, true) => 5 - distance_from_zero,
            (false, false) => 6 + distance_from_zero,
        };
        e.flag = classes >> class & 1 != 0;
        0
    };
    let classes = if name.from == F16 { U16 } else { U32 };
    Some(name.of(2, function).sources(&[name.from, classes]).flag(Flag::Only).denormals(Denormals::Kept))
}

impl Context {
    pub(super) fn is_nan(&self, x: u64) -> bool {
        x & !self.sign > self.infinity
    }

    pub(super) fn quiet(&self, nan: u64) -> u64 {
        nan | self.format.nan()
    }

    fn has_zero(&self, a: u64, b: u64) -> bool {
        a & !self.sign == 0 || b & !self.sign == 0
    }

    /// Gives a NaN result its sign and payload.
    fn propagate(&self, result: u64, sources: [u64; 3]) -> u64 {
        if !self.is_nan(result) {
            return result;
        }
        self.quiet(sources.into_iter().find(|&source| self.is_nan(source)).unwrap_or(self.sign))
    }

    fn apply(&self, x: u64, function: fn(f64) -> f64) -> u64 {
        self.propagate(self.format.round(function(self.format.value(x)), NEAREST), [x, 0, 0])
    }

    /// Multiplies by a power of two.
    pub(super) fn scale(&self, x: u64, exponent: i32) -> u64 {
        let scaled = match (self.format, self.round) {
            (Format::Double, NEAREST) => libm::scalbn(f64::from_bits(x), exponent).to_bits(),
            (Format::Double, round) => Double::from_bits(x.into()).scalbn_r(exponent, round).to_bits() as u64,
            (format, round) => format.round(libm::scalbn(format.value(x), exponent.clamp(-400, 400)), round),
        };
        self.propagate(scaled, [x, 0, 0])
    }

    fn min(&self, a: u64, b: u64) -> u64 {
        self.extreme(a, b, true)
    }

    fn max(&self, a: u64, b: u64) -> u64 {
        self.extreme(a, b, false)
    }

    fn extreme(&self, a: u64, b: u64, least: bool) -> u64 {
        if !self.is_nan(a) && !self.is_nan(b) {
            // Negative numbers have the opposite order of their bits, and -0 is below +0.
            let less = if (a | b) & self.sign == 0 { a < b } else { a > b };
            return if less == least { a } else { b };
        }
        let signalling = [a, b].into_iter().find(|&x| self.is_nan(x) && x != self.quiet(x));
        match (self.extra, signalling) {
            (PROPAGATES, _) => signalling.map_or(if self.is_nan(a) { a } else { b }, |nan| self.quiet(nan)),
            (BY_MODE, Some(nan)) if self.ieee => self.quiet(nan),
            (IGNORES, _) if self.is_nan(a) && self.is_nan(b) => self.quiet(a),
            _ if self.is_nan(b) => a,
            _ => b,
        }
    }
}

/// The value of a half, or a NaN if it is not finite.
fn widen_half(x: u64) -> f64 {
    const BIAS_DIFFERENCE: f64 = f64::from_bits((2 * 1023 - 15) << 52);
    if x & 0x7c00 == 0x7c00 {
        f64::NAN
    } else {
        f64::from_bits((x & 0x8000) << 48 | (x & 0x7fff) << 42) * BIAS_DIFFERENCE
    }
}

/// Rounds to nearest even, if the value is zero or in the range of normal halves.
fn nearest_half(value: f64) -> Option<u64> {
    let (sign, magnitude) = (value.to_bits() >> 63 << 15, value.to_bits() << 1 >> 1);
    match magnitude >> 52 {
        1009..=1038 => Some(sign + ((magnitude + (1 << 41) - 1 + (magnitude >> 42 & 1)) >> 42) - (1008 << 10)),
        _ if magnitude == 0 => Some(sign),
        _ => None,
    }
}

/// Defines an operation that uses the host's arithmetic in the common cases. On halves a double is exact, but for a
/// product that is too small to bring the sum near a tie.
macro_rules! arithmetic {
    ($name:ident, $method:ident($($source:ident),*), [$($parameter:pat),*], $host:expr, $sources:expr) => {
        pub(super) fn $name(e: &mut Context, $($parameter: u64),*) -> u64 {
            if let (Format::Single, NEAREST) = (e.format, e.round) {
                $(let $source = f32::from_bits($source as u32);)*
                let result = f32::to_bits($host);
                if result << 1 <= 0xff00_0000 {
                    return result as u64;
                }
            } else if let (Format::Half, NEAREST) = (e.format, e.round) {
                $(let $source = widen_half($source);)*
                if let Some(result) = nearest_half($host) {
                    return result;
                }
            }
            e.propagate(e.format.$method($($source,)* e.round), $sources)
        }
    };
}

arithmetic!(add, add(a, b), [a, b, _], a + b, [a, b, 0]);
arithmetic!(multiply, mul(a, b), [a, b, _], a * b, [a, b, 0]);
arithmetic!(fma, fma(a, b, c), [a, b, c], a.mul_add(b, c), [a, b, c]);

fn subtract(e: &mut Context, a: u64, b: u64, _: u64) -> u64 {
    add(e, a, b ^ e.sign, 0)
}

/// The product is rounded and flushed.
fn mad(e: &mut Context, a: u64, b: u64, c: u64) -> u64 {
    let product = e.format.flush(multiply(e, a, b, 0));
    add(e, product, c, 0)
}

fn flushed_mad(e: &mut Context, a: u64, b: u64, c: u64) -> u64 {
    let [a, b, c] = [a, b, c].map(|x| e.format.flush(x));
    Format::Single.flush(mad(e, a, b, c))
}

fn narrow(x: u64, round: Round) -> u64 {
    super::convert::reformat(x, Format::Single, Format::Half, round)
}

fn dot(e: &mut Context, a: u64, b: u64, c: u64) -> u64 {
    let product = |at: u32| e.format.value(a >> at & 0xffff) * e.format.value(b >> at & 0xffff);
    e.to.format().round(product(0) + product(16) + e.to.format().value(c), NEAREST)
}

/// The result stays below 1.
fn fract(e: &mut Context, x: u64, _: u64, _: u64) -> u64 {
    let result = subtract(e, x, e.apply(x, f64::floor), 0);
    result - u64::from(e.format.value(result) == 1.0)
}

/// The sine of an angle in turns, which is exactly zero at each half turn.
fn sine(turns: f64) -> f64 {
    let near = if turns == 0.0 { turns } else { turns - turns.round() };
    libm::sin(TAU * if near.abs() > 0.25 { 0.5f64.copysign(near) - near } else { near })
}

/// The face, the two coordinates or twice the major axis of a direction in a cube map.
fn cube(e: &mut Context, a: u64, b: u64, c: u64) -> u64 {
    let [x, y, z] = [a, b, c].map(|bits| f32::from_bits(bits as u32));
    let results = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { [5.0, -x, -y, 2.0 * z] } else { [4.0, x, -y, 2.0 * z] }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { [3.0, x, -z, 2.0 * y] } else { [2.0, x, z, 2.0 * y] }
    } else if x < 0.0 {
        [1.0, z, -y, 2.0 * x]
    } else {
        [0.0, -z, -y, 2.0 * x]
    };
    results[e.extra as usize].to_bits().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_rounds_halves_as_soft_float_does() {
        let (mut context, format) = (Context::new(F16, F16), Format::Half);
        let canonical = |x| if format.is_nan(x) { format.nan() } else { x };
        for a in 0..0x1_0000u64 {
            let [b, c] = [16, 40].map(|shift| a.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift & 0xffff);
            assert_eq!(canonical(add(&mut context, a, b, 0)), format.add(a, b, NEAREST), "{a:#x} + {b:#x}");
            assert_eq!(canonical(fma(&mut context, a, b, c)), format.fma(a, b, c, NEAREST), "{a:#x} * {b:#x} + {c:#x}");
        }
    }
}
