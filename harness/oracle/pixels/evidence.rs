//! What a person needs to know of a wrong picture.

use super::{Picture, Wanted, is_near, pictures};
use crate::job::pipeline::{Colour, Component, PixelCheck, PixelRule, Tolerance};
use crate::job::{ElementSet, Mismatch, Observation, Outcome, Role, Scalar, ValueCheck};
use crate::oracle::error::{Worst, brief};
use crate::oracle::tally::{Miss, Tally};
use crate::oracle::{Finding, SHOWN, arrays};

/// A pixel is a near miss if no channel is further off than this: 4 steps of 8 bits.
const NEAR: f64 = 4.5 / 255.0;

/// The finding for the wrong pixels among `count` that were checked. `measured` ends the first line of its detail.
pub(super) fn differences(
    actual: Picture,
    count: usize,
    is_wrong: impl Fn(usize) -> bool,
    expected: Wanted,
    measured: &str,
) -> Finding {
    let PixelCheck { label, format, width, height, .. } = actual.check;
    let (channels, width, is_row) = (format.channels(), *width as usize, *height == 1);
    let (mut tally, mut marks, mut nans) = (Tally::new(), ElementSet::default(), 0);
    let (mut worst, mut largest) = (Worst::<_, SHOWN>::new(), Worst::<_, 1>::new());
    tally.checked = count;
    for index in (0..actual.count()).filter(|&index| is_wrong(index)) {
        marks.insert(index);
        let (wanted, found) = (expected.colour(index), actual.colour(index));
        let (mut is_close, mut has_nan, mut furthest) = (true, false, 0f64);
        for slot in 0..4 {
            let (Some(wanted), Some(found), Some(component)) = (wanted[slot], found[slot], channels[slot]) else {
                continue;
            };
            is_close = is_close && is_near(wanted, found, Tolerance::Absolute(NEAR));
            let error = (component.units(found) - component.units(wanted)).abs();
            if error.is_finite() {
                furthest = furthest.max(error);
                largest.add(error, (index, slot, component));
            } else if !is_near(wanted, found, Tolerance::Absolute(0.0)) {
                (furthest, has_nan) = (f64::INFINITY, has_nan || found.is_nan());
            }
        }
        tally.add(index, if is_close { Miss::Near } else { Miss::Far });
        nans += usize::from(has_nan);
        // Scaling leaves noise in the last bits, which must not decide between equal errors.
        worst.add(f64::from(furthest as f32), index);
    }

    let at = |index: usize| if is_row { index.to_string() } else { format!("({}, {})", index % width, index / width) };
    let things = if is_row { "elements" } else { "pixels" };
    let mut finding = Finding::checked(Outcome::Wrong, format!("{label} has wrong {things} {tally}"))
        .with_detail(format!("{} of {count} {things} differ{measured}", tally.wrong));
    if nans > 0 {
        finding.detail += &format!("; {nans} have a NaN");
    }
    if let Some(&(error, (index, slot, component))) = largest.0.first().filter(|(error, _)| *error > 0.0) {
        let scale = if component.is_normalised() { format!(" of {}", component.greatest()) } else { String::new() };
        let channel = match component.channel {
            'D' => " in depth",
            'S' => " in stencil",
            _ if is_row && channels[1].is_none() => "",
            _ => [" in red", " in green", " in blue", " in alpha"][slot],
        };
        finding.detail += &format!("\nlargest error: {}{scale}{channel} at {}", brief(error), at(index));
    }
    for &(_, index) in &worst.0 {
        let [expected, actual] = [expected.colour(index), actual.colour(index)].map(|colour| show(colour, channels));
        finding.mismatches.push(Mismatch { at: at(index), expected, actual });
    }
    // A row that is held against another may be a plain buffer.
    if !is_row || matches!(expected, Wanted::Colours(_)) {
        pictures::draw(&mut finding, actual, expected, &marks);
    }
    save(&mut finding, actual, expected, worst.0.first().map_or(0, |worst| worst.1));
    finding
}

/// Adds pictures to the finding for the wrong elements of an image.
pub fn illustrate(mut finding: Box<Finding>, values: &ValueCheck, seen: &Observation) -> Box<Finding> {
    let Some((format, width)) = values.picture.filter(|_| !values.unordered) else { return finding };
    let (scalar, readback, channels) = (values.scalar, values.readback, format.channels());
    let (lanes, height) = (format.size() / scalar.size(), (values.expected.len() / format.size()) as u32 / width);
    let check =
        PixelCheck { label: String::new(), readback, format, width, height, rule: PixelRule::Same { other: 0 } };
    let Ok(actual) = Picture::new(&check, seen, readback) else { return finding };
    let mut wrong = ElementSet::default();
    let is_wrong = |index: &usize| !values.accepts(*index, scalar.element(actual.bytes, *index));
    wrong.extend(values.checked().filter(is_wrong).map(|index| index / lanes));
    let expected = |pixel: usize| -> Colour {
        let colour = Picture { bytes: &values.expected, ..actual }.colour(pixel);
        std::array::from_fn(|slot| {
            let element = pixel * lanes + channels[slot]?.offset as usize / 8 / scalar.size();
            colour[slot].filter(|_| !values.unchecked.contains(element))
        })
    };
    pictures::draw(&mut finding, actual, Wanted::Colours(&expected), &wrong);
    finding
}

/// The channels of `colour` that the format has, in its own units.
fn show(colour: Colour, channels: [Option<Component>; 4]) -> String {
    let words = colour.into_iter().zip(channels).filter_map(|(value, component)| {
        let component = component?;
        Some(match value.map(|value| component.units(value)) {
            None => "any".to_owned(),
            Some(units) if component.is_normalised() => ((units * 1e3).round() / 1e3).to_string(),
            Some(whole) if whole.fract() == 0.0 && whole.abs() < 1e20 => whole.to_string(),
            Some(value) => format!("{:?}", value as f32),
        })
    });
    words.collect::<Vec<_>>().join(" ")
}

/// The arrays have rows, columns and channels, in the format's own units. A channel that is not checked has its
/// actual value in both.
fn save(finding: &mut Finding, actual: Picture, expected: Wanted, worst: usize) {
    let PixelCheck { format, width, height, .. } = actual.check;
    let channels: Vec<_> = (0..4).zip(format.channels()).filter_map(|(slot, one)| Some((slot, one?))).collect();
    let Some(&(_, widest)) = channels.iter().max_by_key(|(_, component)| component.bits) else { return };
    let scalar = match (widest.is_float(), widest.is_signed()) {
        (true, _) => [Scalar::F32, Scalar::F32, Scalar::F32, Scalar::F64],
        (_, true) => [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64],
        _ => [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64],
    }[widest.bits.div_ceil(8).next_power_of_two().ilog2() as usize];
    let encode = |component: Component, units: f64| match (scalar, component.greatest()) {
        (Scalar::F32, _) => (units as f32).to_bits().into(),
        (Scalar::F64, _) => units.to_bits(),
        (_, most) if component.is_signed() => (units.round().clamp(-most - 1.0, most) as i64).cast_unsigned(),
        (_, most) => units.round().min(most) as u64,
    };
    let (lanes, size) = (channels.len(), scalar.size());
    let sides = [*height as usize, *width as usize, lanes];
    let sides = if *height > 1 { &sides[..] } else { &sides[1..if lanes > 1 { 3 } else { 2 }] };
    arrays::save(finding, scalar, sides, worst * lanes, |role, range, file| {
        let mut last = None;
        for index in range.start / lanes..range.end / lanes {
            let (texel, colour) = match expected {
                _ if role == Role::ActualArray => (actual.texel(index), [None; 4]),
                Wanted::Picture(other) => (other.texel(index), [None; 4]),
                Wanted::Colours(colour) => (actual.texel(index), colour(index)),
            };
            // Most pixels repeat the one before, and decoding is what takes the time.
            if last.replace((texel, colour)) == Some((texel, colour)) {
                file.extend_from_within(file.len() - lanes * size..);
                continue;
            }
            for &(slot, component) in &channels {
                let bits = match colour[slot] {
                    Some(value) => encode(component, component.units(value)),
                    None if component.bits as usize == 8 * size => component.raw(texel),
                    None => encode(component, component.stored(texel)),
                };
                file.extend_from_slice(&bits.to_le_bytes()[..size]);
            }
        }
    });
}
