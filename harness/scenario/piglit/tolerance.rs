//! piglit's tolerances, as its `piglit_cl_probe_*` functions apply them.

use crate::job::{Comparison, Scalar, ValueCheck};

/// Whether any value will do. Files say so for `lgamma`, for example, whose accuracy OpenCL leaves open.
pub fn accepts_anything(scalar: Scalar, tolerance: Comparison) -> bool {
    match (tolerance, scalar.fraction_bits()) {
        // 16777216 for a float.
        (Comparison::Ulp(most), Some(bits)) => most >= f64::from(bits + 1).exp2(),
        (Comparison::Absolute(most), Some(_)) => most.is_infinite(),
        (Comparison::Ulp(most) | Comparison::Absolute(most), None) => most >= (8.0 * scalar.size() as f64).exp2() - 1.0,
        _ => false,
    }
}

/// Gives a check piglit's meaning of a ULP, which is the distance from the expected value to the next one further from
/// zero. That differs from counting representable values only near a power of two, where the distance changes.
pub fn measure_ulp_as_piglit(check: &mut ValueCheck) {
    let (Comparison::Ulp(most), Some(bits)) = (check.comparison, check.scalar.fraction_bits()) else { return };
    let is_near_power = |index| {
        let fraction = check.scalar.element(&check.expected, index) & ((1 << bits) - 1);
        (fraction as f64) < most || (((1 << bits) - fraction) as f64) < most
    };
    if check.checked().any(is_near_power) {
        let distance = |index| Comparison::Absolute(most * one_ulp(check, index));
        let is_uniform = check.checked().all(|index| distance(index) == distance(0));
        check.tolerances = vec![(0..if is_uniform { 1 } else { check.count() }).map(distance).collect()];
        check.comparison = Comparison::Absolute(0.0);
    }
}

/// A ULP of an expected float.
fn one_ulp(check: &ValueCheck, index: usize) -> f64 {
    let (scalar, bits) = (check.scalar, check.scalar.element(&check.expected, index));
    // The neighbour that differs in the last bit has the same exponent.
    let distance = (scalar.number(bits | 1).to_f64() - scalar.number(bits & !1).to_f64()).abs();
    // No tolerance applies to an infinity or a NaN.
    if distance.is_finite() { distance } else { 1.0 }
}
