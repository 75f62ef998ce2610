//! The steps of a division, and of the range reduction of a double.
//!
//! The manuals' pseudo-code for the first cannot be taken by the letter: it scales the largest denominators up, scales
//! every quotient back in one direction and by half the exponent, and tests the wrong source for an overflow. These
//! functions do what makes the documented sequence a correctly rounded division.

use rustc_apfloat::ieee::{Double, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Status};

use super::float::fma;
use super::{Context, Denormals, Flag, Meaning, Name, U32, ones};
use crate::emulator::float::{Format, Round};

/// The first 1,201 bits of 2/π.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_0000,
];

pub(super) fn meaning(name: Name) -> Option<Meaning> {
    Some(match (name.stem, name.from.bits()) {
        ("div_scale", 32 | 64) => name.of(3, scale).flag(Flag::Out),
        ("div_fmas", 32 | 64) => name.of(3, fmas).flag(Flag::In).denormals(Denormals::KeptInSources),
        ("div_fixup" | "div_fixup_legacy", _) => name.of(3, fixup),
        ("trig_preop", 64) => name.of(2, trig_preop).sources(&[name.from, U32]),
        _ => return None,
    })
}

fn exponent(e: &Context, x: u64) -> i32 {
    ((x & e.infinity) >> e.format.fraction_bits()) as i32
}

/// Scales `x`, which is one of the other two. The flag says that the quotient is scaled too.
fn scale(e: &mut Context, x: u64, denominator: u64, numerator: u64) -> u64 {
    let (step, huge_quotient, tiny_numerator, least_normal) = match e.format {
        Format::Double => (128, 768, 53, f64::MIN_POSITIVE),
        _ => (64, 96, 23, f32::MIN_POSITIVE.into()),
    };
    let (above, below) = (e.format.value(numerator).abs(), e.format.value(denominator).abs());
    if above == 0.0 || below == 0.0 {
        e.flag = false;
        return e.quiet(e.sign);
    }
    let only = |which: u64, step: i32| (true, if x == which { step } else { 0 });
    let (flag, step) = match (1.0 / below < least_normal, above / below < least_normal) {
        _ if exponent(e, numerator) - exponent(e, denominator) >= huge_quotient => only(denominator, step),
        _ if below < least_normal => (false, step),
        (true, true) => only(denominator, -step),
        (true, false) => (false, -step),
        (false, true) => only(numerator, step),
        _ if exponent(e, numerator) <= tiny_numerator => (false, step),
        _ => (false, 0),
    };
    e.flag = flag;
    if step == 0 { x } else { e.scale(x, step) }
}

/// A fused multiply-add that undoes the quotient's scaling before it rounds.
fn fmas(e: &mut Context, a: u64, b: u64, quotient: u64) -> u64 {
    let unscaled = fma(e, a, b, quotient);
    if !e.flag || e.is_nan(unscaled) {
        return unscaled;
    }
    let step = 2 * e.bits as i32 * if e.format.value(quotient).abs() >= 2.0 { 1 } else { -1 };
    let [a, b, c]: [Quad; 3] =
        [a, b, quotient].map(|x| Double::from_bits(e.format.value(x).to_bits().into()).convert(&mut false).value);
    // Rounding to odd first leaves the second rounding all that it needs.
    let sum = a.mul_add_r(b, c, Round::TowardZero);
    let sum = Quad::from_bits(sum.value.to_bits() | u128::from(sum.status.contains(Status::INEXACT))).scalbn(step);
    match e.format {
        Format::Double => FloatConvert::<Double>::convert_r(sum, e.round, &mut false).value.to_bits() as u64,
        _ => FloatConvert::<Single>::convert_r(sum, e.round, &mut false).value.to_bits() as u64,
    }
}

fn fixup(e: &mut Context, quotient: u64, denominator: u64, numerator: u64) -> u64 {
    let sign = (denominator ^ numerator) & e.sign;
    let (above, below) = (numerator & !e.sign, denominator & !e.sign);
    let (bias, one) = (exponent(e, e.infinity) / 2, || sign | e.format.round(1.0, e.round));
    if e.is_nan(numerator) {
        e.quiet(numerator)
    } else if e.is_nan(denominator) {
        e.quiet(denominator)
    } else if above == below && (above == 0 || above == e.infinity) {
        e.quiet(e.sign)
    } else if below == 0 || above == e.infinity {
        sign | e.infinity
    } else if below == e.infinity || above == 0 {
        sign
    } else if exponent(e, above) - exponent(e, below) < -bias - e.format.fraction_bits() as i32 {
        e.scale(one(), -4 * bias)
    } else if quotient & e.infinity == e.infinity {
        e.scale(one(), 4 * bias)
    } else {
        sign | quotient & !e.sign
    }
}

/// The 53 bits of 2/π that matter most for `x`, or a later segment of them.
fn trig_preop(e: &mut Context, x: u64, segment: u64, _: u64) -> u64 {
    let skipped = (segment & 31) as i32 * 53 + (exponent(e, x) - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let bits = ((word(skipped / 64) << 64 | word(skipped / 64 + 1)) >> (75 - skipped % 64)) as u64 & ones(53);
    libm::scalbn(bits as f64, if exponent(e, x) >= 1968 { 128 } else { 0 } - 53 - skipped).to_bits()
}
