//! Compares pixels with their expected colours, or with another picture.

use super::tally::{Miss, Tally};
use super::{Checked, Finding, SHOWN};
use crate::job::Role;
use crate::job::pipeline::{Colour, Component, PixelCheck, PixelRule, Rect, Tolerance};
use crate::job::{Mismatch, Observation, Outcome};

/// A pixel is a near miss if no channel is further off than this: 4 steps of 8 bits.
const NEAR: f64 = 4.5 / 255.0;
/// Larger pictures are not saved.
const MOST_SAVED_PIXELS: usize = 4096 * 4096;

/// The first plane of a readback.
#[derive(Clone, Copy)]
struct Picture<'a> {
    check: &'a PixelCheck,
    bytes: &'a [u8],
    texel_size: usize,
}

pub(super) fn check(check: &PixelCheck, seen: &Observation) -> Checked {
    let actual = Picture::new(check, seen, check.readback)?;
    let (other, distance) = match check.rule {
        PixelRule::Colours { rect, ref colours, tolerance } => return has_colours(actual, rect, colours, tolerance),
        PixelRule::Same { other } if seen.readbacks.get(other) == seen.readbacks.get(check.readback) => return Ok(()),
        PixelRule::Same { other } => (Picture::new(check, seen, other)?, None),
        PixelRule::Rmse { other, limit } => {
            let other = Picture::new(check, seen, other)?;
            (other, Some(("root mean square error", root_mean_square(actual, other), limit)))
        }
        PixelRule::HistogramEmd { other, limit } => {
            let other = Picture::new(check, seen, other)?;
            (other, Some(("distance between the histograms", earth_movers(actual, other), limit)))
        }
    };
    if distance.is_some_and(|(_, distance, limit)| distance <= limit) {
        return Ok(());
    }
    let is_wrong = |index| actual.texel(index) != other.texel(index);
    let mut finding = differences(actual, actual.count(), is_wrong, |index| other.colour(index));
    if let Some((name, distance, limit)) = distance {
        finding.detail += &format!("; the {name} is {distance}, and may be {limit}");
    } else if finding.mismatches.is_empty() {
        finding.detail = "the two differ in their length or in their stencil values".into();
    }
    Err(finding.into())
}

fn has_colours(actual: Picture, rect: Rect, colours: &[Colour], tolerance: [Tolerance; 4]) -> Checked {
    let PixelCheck { label, width, height, .. } = actual.check;
    let [left, top, columns, rows, width, height] =
        [rect.x, rect.y, rect.width, rect.height, *width, *height].map(|n| n as usize);
    let count = columns * rows;
    if count == 0 || left + columns > width || top + rows > height || ![1, count].contains(&colours.len()) {
        return Err(
            Finding::checked(Outcome::Error, format!("{label} does not fit its picture of {width}x{height}")).into()
        );
    }
    let expected = |index: usize| match ((index % width).wrapping_sub(left), (index / width).wrapping_sub(top)) {
        (x, y) if x < columns && y < rows => colours[(y * columns + x) % colours.len()],
        _ => [None; 4],
    };
    let is_wrong = |index| {
        let wanted = expected(index);
        let differs = |((expected, actual), tolerance): ((Option<f64>, Option<f64>), Tolerance)| {
            expected.zip(actual).is_some_and(|(expected, actual)| !is_near(expected, actual, tolerance))
        };
        wanted != [None; 4] && wanted.into_iter().zip(actual.colour(index)).zip(tolerance).any(differs)
    };
    // Most pixels repeat the one before, and decoding is what takes the time.
    let mut right = None;
    for index in (top..top + rows).flat_map(|y| y * width + left..y * width + left + columns) {
        let texel = actual.texel(index);
        if (colours.len() > 1 || right != Some(texel)) && is_wrong(index) {
            return Err(differences(actual, count, is_wrong, expected).into());
        }
        right = Some(texel);
    }
    Ok(())
}

fn is_near(expected: f64, actual: f64, tolerance: Tolerance) -> bool {
    if !expected.is_finite() {
        return expected == actual || (expected.is_nan() && actual.is_nan());
    }
    (actual - expected).abs()
        <= match tolerance {
            Tolerance::Absolute(most) => most,
            Tolerance::Relative(fraction) => fraction * expected.abs(),
        }
}

fn root_mean_square(a: Picture, b: Picture) -> f64 {
    let components = a.check.format.components();
    let squares = components
        .iter()
        .flat_map(|&component| a.stored(component).zip(b.stored(component)))
        .map(|(a, b)| (a - b).powi(2));
    (squares.sum::<f64>() / (a.count() * components.len()).max(1) as f64).sqrt()
}

/// In one dimension it is the area between the two cumulative histograms. The farthest channel counts.
fn earth_movers(a: Picture, b: Picture) -> f64 {
    const BINS: usize = 256;
    let of_channel = |&component: &Component| {
        let mut surplus = [0i64; BINS];
        for index in 0..a.count() {
            surplus[component.raw(a.texel(index)) as usize % BINS] += 1;
            surplus[component.raw(b.texel(index)) as usize % BINS] -= 1;
        }
        let carried = surplus.iter().scan(0, |carried, surplus| {
            *carried += surplus;
            Some(carried.abs())
        });
        carried.sum::<i64>() as f64 / (a.count().max(1) * BINS) as f64
    };
    a.check.format.components().iter().map(of_channel).fold(0.0, f64::max)
}

/// The evidence for the wrong pixels among `count` that were checked.
fn differences(
    actual: Picture,
    count: usize,
    is_wrong: impl Fn(usize) -> bool,
    expected: impl Fn(usize) -> Colour,
) -> Finding {
    let PixelCheck { label, width, height, .. } = actual.check;
    let is_row = *height == 1;
    let mut tally = Tally::new();
    tally.checked = count;
    let mut mismatches = Vec::new();
    let mut marks = vec![0u8; actual.count().div_ceil(8)];
    for index in (0..actual.count()).filter(|&index| is_wrong(index)) {
        marks[index / 8] |= 1 << (index % 8);
        let (wanted, found) = (expected(index), actual.colour(index));
        let mut channels = wanted.into_iter().zip(found).filter_map(|(wanted, found)| wanted.zip(found));
        let near = channels.all(|(wanted, found)| is_near(wanted, found, Tolerance::Absolute(NEAR)));
        tally.add(index, if near { Miss::Near } else { Miss::Far });
        if mismatches.len() < SHOWN {
            let (x, y) = (index % *width as usize, index / *width as usize);
            let at = if is_row { x.to_string() } else { format!("({x}, {y})") };
            mismatches.push(Mismatch { at, expected: show(wanted, found), actual: show(found, found) });
        }
    }
    let things = if is_row { "elements" } else { "pixels" };
    let mut finding = Finding::checked(Outcome::Wrong, format!("{label} has wrong {things} {tally}"))
        .with_detail(format!("{} of {count} {things} differ", tally.wrong));
    if !is_row && actual.count() <= MOST_SAVED_PIXELS {
        finding.images = pictures(actual, |index| marks[index / 8] >> (index % 8) & 1 == 1, expected);
    }
    Finding { mismatches, ..finding }
}

/// The expected and the actual picture, and their difference. One is drawn over the other, to hold only one in memory.
fn pictures(
    actual: Picture,
    is_wrong: impl Fn(usize) -> bool,
    expected: impl Fn(usize) -> Colour,
) -> Vec<(Role, Vec<u8>)> {
    let level = |channel: f64| (channel * 255.0).round() as u8;
    let encoded = |name, pixels: &[[u8; 3]]| Some((name, png(actual.check.width, actual.check.height, pixels).ok()?));
    let mut pixels: Vec<[u8; 3]> = Vec::with_capacity(actual.count());
    for index in 0..actual.count() {
        // Most pixels repeat the one before, and decoding is what takes the time.
        let repeated = pixels.last().filter(|_| actual.texel(index - 1) == actual.texel(index)).copied();
        pixels.push(repeated.unwrap_or_else(|| {
            let [red, green, blue, _] = actual.colour(index);
            [red, green, blue].map(|channel| channel.map_or(0, level))
        }));
    }
    let seen = encoded(Role::Actual, &pixels);
    // What is right or not checked is shown as it is, so that the two pictures differ only where that matters.
    for (index, pixel) in pixels.iter_mut().enumerate().filter(|(index, _)| is_wrong(*index)) {
        pixel.iter_mut().zip(expected(index)).for_each(|(own, wanted)| *own = wanted.map_or(*own, level));
    }
    let wanted = encoded(Role::Expected, &pixels);
    for (index, pixel) in pixels.iter_mut().enumerate() {
        *pixel = [if is_wrong(index) { 255 } else { 0 }, 0, 0];
    }
    [wanted, seen, encoded(Role::Difference, &pixels)].into_iter().flatten().collect()
}

/// The channels of `colour` that `present` has.
fn show(colour: Colour, present: Colour) -> String {
    let channels =
        colour.into_iter().zip(present).filter(|(_, present)| present.is_some()).map(|(channel, _)| match channel {
            None => "any".to_owned(),
            Some(whole) if whole.fract() == 0.0 && whole.abs() < 1e20 => whole.to_string(),
            Some(value) => format!("{:?}", value as f32),
        });
    channels.collect::<Vec<_>>().join(" ")
}

/// Without alpha, which would hide the colour of a transparent pixel.
fn png(width: u32, height: u32, pixels: &[[u8; 3]]) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    Ok(file)
}

impl<'a> Picture<'a> {
    fn new(check: &'a PixelCheck, seen: &'a Observation, readback: usize) -> Result<Self, Box<Finding>> {
        let texel_size = check.format.planes()[0];
        let length = (check.width as usize * check.height as usize).saturating_mul(texel_size);
        let bytes = seen.readbacks.get(readback).and_then(|bytes| bytes.get(..length));
        let outside = || Finding::checked(Outcome::Error, format!("{} lies outside what was read back", check.label));
        Ok(Self { check, bytes: bytes.ok_or_else(outside)?, texel_size })
    }

    fn count(self) -> usize {
        self.bytes.len() / self.texel_size
    }

    fn texel(self, index: usize) -> &'a [u8] {
        &self.bytes[index * self.texel_size..][..self.texel_size]
    }

    fn colour(self, index: usize) -> Colour {
        self.check.format.decode(self.texel(index))
    }

    fn stored(self, component: Component) -> impl Iterator<Item = f64> {
        self.bytes.chunks(self.texel_size).map(move |texel| component.stored(texel))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::pipeline::{Format, Named};

    /// Judges the first of some pictures of 2x2.
    fn judge(format: &str, pictures: &[&[u8]], rule: PixelRule) -> Checked {
        let seen = Observation {
            readbacks: pictures.iter().map(|bytes| bytes.to_vec().into()).collect(),
            ..Observation::default()
        };
        let format = Format::named(format).unwrap();
        check(&PixelCheck { label: "probe".into(), readback: 0, format, width: 2, height: 2, rule }, &seen)
    }

    fn red([x, y, width, height]: [u32; 4], red: f64, tolerance: Tolerance) -> PixelRule {
        PixelRule::Colours {
            rect: Rect { x, y, width, height },
            colours: vec![[Some(red), None, None, Some(1.0)]],
            tolerance: [tolerance; 4],
        }
    }

    #[test]
    fn a_probe_sees_its_own_rectangle_within_its_tolerance() {
        let outcome = |rule| {
            judge("R8_UINT", &[&[7, 100, 7, 102]], rule).map_or_else(|finding| finding.outcome, |()| Outcome::Pass)
        };
        assert_eq!(outcome(red([0, 0, 1, 2], 7.0, Tolerance::Absolute(0.0))), Outcome::Pass);
        assert_eq!(outcome(red([1, 0, 1, 2], 100.0, Tolerance::Absolute(2.0))), Outcome::Pass);
        assert_eq!(outcome(red([1, 0, 1, 2], 100.0, Tolerance::Absolute(1.9))), Outcome::Wrong);
        assert_eq!(outcome(red([1, 0, 1, 2], 100.0, Tolerance::Relative(0.021))), Outcome::Pass);
        assert_eq!(outcome(red([1, 0, 1, 2], 100.0, Tolerance::Relative(0.019))), Outcome::Wrong);
        assert_eq!(outcome(red([1, 1, 2, 1], 102.0, Tolerance::Absolute(0.0))), Outcome::Error);
        assert_eq!(outcome(red([0, 0, 0, 1], 7.0, Tolerance::Absolute(0.0))), Outcome::Error);
    }

    #[test]
    fn no_tolerance_covers_a_nan() {
        let picture = [f32::NAN; 4].map(f32::to_le_bytes).concat();
        assert!(judge("R32_SFLOAT", &[&picture], red([0, 0, 2, 2], 1.0, Tolerance::Absolute(1e30))).is_err());
        assert!(judge("R32_SFLOAT", &[&picture, &[0; 16]], PixelRule::Rmse { other: 1, limit: 1e30 }).is_err());
    }

    #[test]
    fn a_failure_says_where_and_draws_it() {
        let finding =
            judge("R8_UNORM", &[&[255, 255, 51, 255]], red([0, 0, 2, 2], 1.0, Tolerance::Absolute(0.0))).unwrap_err();
        assert!(finding.signature.starts_with("probe has wrong pixels [1 of 4, #"), "{}", finding.signature);
        assert_eq!(finding.detail, "1 of 4 pixels differ");
        assert_eq!(finding.mismatches, [Mismatch { at: "(0, 1)".into(), expected: "1".into(), actual: "0.2".into() }]);
        let reds = finding.images.iter().map(|(name, file)| {
            let mut pixels = [0; 12];
            png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap().next_frame(&mut pixels).unwrap();
            (*name, [pixels[0], pixels[3], pixels[6], pixels[9]])
        });
        let expected =
            [(Role::Expected, [255; 4]), (Role::Actual, [255, 255, 51, 255]), (Role::Difference, [0, 0, 255, 0])];
        assert_eq!(reds.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn two_pictures_are_as_far_apart_as_each_measure_says() {
        let passes = |other: &[u8], rule| judge("R8_UNORM", &[&[0, 0, 0, 128], other], rule).is_ok();
        assert!(passes(&[0, 0, 0, 128], PixelRule::Same { other: 1 }));
        assert!(!passes(&[0, 0, 1, 128], PixelRule::Same { other: 1 }));
        assert!(!passes(&[0, 0, 0, 128, 0], PixelRule::Same { other: 1 }));
        assert!(passes(&[0, 0, 6, 128], PixelRule::Rmse { other: 1, limit: 3.0 }));
        assert!(!passes(&[0, 0, 6, 128], PixelRule::Rmse { other: 1, limit: 2.9 }));
        assert!(passes(&[128, 0, 0, 0], PixelRule::HistogramEmd { other: 1, limit: 0.0 }));
        // A quarter of the pixels move by half the range.
        assert!(passes(&[0; 4], PixelRule::HistogramEmd { other: 1, limit: 0.125 }));
        assert!(!passes(&[0; 4], PixelRule::HistogramEmd { other: 1, limit: 0.124 }));
    }
}
