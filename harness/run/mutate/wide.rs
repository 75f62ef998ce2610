//! Finds a tolerance that is far too wide. No rule of a specification allows most results to be off by 3 to 6%.

use crate::job::pipeline::{Component, Numeric, PixelCheck, PixelRule};
use crate::job::{Check, Comparison, Observation, Scalar, ValueCheck};

/// How many elements of a buffer are tried one by one.
const SAMPLES: usize = 256;

/// Says what is too wide, if `check` passes grossly wrong results. `is_caught` replaces bytes of a readback, from an
/// offset on, and applies the check.
pub fn passes_gross_errors(
    check: &Check,
    seen: &Observation,
    is_caught: impl Fn(usize, usize, &[u8]) -> bool,
) -> Option<String> {
    match check {
        Check::Values(check) if has_tolerance(check) => {
            let ValueCheck { label, scalar, expected, .. } = check;
            let is_finite = |index: &usize| scalar.number(scalar.element(expected, *index)).to_f64().is_finite();
            let indices: Vec<_> = check.checked().filter(is_finite).collect();
            let wrong = |index: usize| far_from(*scalar, scalar.element(expected, index));
            let passes = if check.aggregates.is_empty() {
                let samples: Vec<_> = indices.iter().step_by(indices.len().div_ceil(SAMPLES).max(1)).collect();
                2 * samples.iter().filter(|index| check.accepts(***index, wrong(***index))).count() > samples.len()
            } else {
                let mut all = expected.clone();
                indices.iter().for_each(|&index| scalar.set_element(&mut all, index, wrong(index)));
                !indices.is_empty() && !is_caught(check.readback, check.offset, &all)
            };
            passes.then(|| format!("{label} lets most of its elements be off by over 3%"))
        }
        // A histogram may stay the same when every pixel changes.
        Check::Pixels(PixelCheck { rule: PixelRule::HistogramEmd { .. } | PixelRule::Same { .. }, .. }) => None,
        Check::Pixels(PixelCheck { label, readback, format, width, height, .. }) => {
            let size = format.planes()[0];
            let mut picture = seen.readbacks.get(*readback)?.get(..*width as usize * *height as usize * size)?.to_vec();
            for texel in picture.chunks_mut(size) {
                format.channels().into_iter().flatten().for_each(|component| spoil(component, texel));
            }
            (!is_caught(*readback, 0, &picture)).then(|| format!("{label} lets every pixel be far off"))
        }
        _ => None,
    }
}

fn has_tolerance(check: &ValueCheck) -> bool {
    let is_distance =
        matches!(check.comparison, Comparison::Ulp(_) | Comparison::Absolute(_) | Comparison::Relative(_));
    !check.must_differ && (is_distance || !check.tolerances.is_empty() || !check.aggregates.is_empty())
}

/// An element that is 3 to 6% further from zero. For a float near zero it is 1/16, and an integer moves by at least 3.
fn far_from(scalar: Scalar, bits: u64) -> u64 {
    let width = 8 * scalar.size() as u32;
    let Some(fraction) = scalar.fraction_bits() else {
        let step = (scalar.number(bits).to_f64().abs() / 32.0).max(3.0) as u64;
        return bits.wrapping_add(step) & u64::MAX >> (64 - width);
    };
    let exponent_bits = width - 1 - fraction;
    if (bits >> fraction).trailing_zeros() >= exponent_bits {
        let bias = (1 << (exponent_bits - 1)) - 1;
        return (bias - 4) << fraction;
    }
    bits.wrapping_add(1 << (fraction - 4)) & u64::MAX >> (64 - width)
}

/// Moves a float as [`far_from`] does, and any other component by an eighth of its range, or an integer by 32.
fn spoil(component: Component, texel: &mut [u8]) {
    let raw = component.raw(texel);
    let changed = match (component.numeric, component.bits) {
        (Numeric::Sfloat, 16) => raw ^ far_from(Scalar::F16, raw),
        (Numeric::Sfloat, 32) => raw ^ far_from(Scalar::F32, raw),
        (Numeric::Sfloat, _) => raw ^ far_from(Scalar::F64, raw),
        (Numeric::Uint | Numeric::Sint, 8..) => 32,
        (_, bits) => 1 << bits.saturating_sub(3),
    };
    for bit in (0..component.bits).filter(|bit| changed >> bit & 1 == 1).map(|bit| (component.offset + bit) as usize) {
        texel[bit / 8] ^= 1 << (bit % 8);
    }
}
