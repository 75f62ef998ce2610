//! Draws a wrong picture, the expected one and their difference. `docs/reports.md` says how to read them.

use std::io::Write;

use super::{Picture, Wanted};
use crate::job::pipeline::{Colour, Component, Numeric, PixelCheck};
use crate::job::{ElementSet, Role};
use crate::oracle::Finding;
use crate::oracle::error::brief;

/// Larger pictures are not drawn.
const MAX_PIXELS: usize = 4096 * 4096;
/// Larger ones get no picture of their channels, which has four times the pixels.
const MAX_PIXELS_FOR_CHANNELS: usize = 1024 * 1024;

type Pixel = [u8; 4];

const NOT_FINITE: Pixel = [255, 0, 255, 255];
const EQUAL: Pixel = [0, 0, 0, 255];
const WITHIN_TOLERANCE: Pixel = [0, 40, 110, 255];
const STRIPES: [Pixel; 2] = [[96, 96, 96, 255], [160, 160, 160, 255]];

/// How each channel is drawn.
struct Scale {
    channels: [Option<Component>; 4],
    /// What is drawn as 0 and as 255, in the format's own units.
    ranges: [(f64, f64); 4],
}

/// Whether all that a component can store is spread over 0 to 255, so that 8 bits are drawn as they are.
fn has_fixed_range(component: Component) -> bool {
    matches!(component.numeric, Numeric::Unorm | Numeric::Srgb) || component.bits <= 8 && !component.is_signed()
}

impl Scale {
    /// The colours of other formats share one range, which holds 0, 1 and every finite expected value. An actual
    /// value has no part in it, since one wild pixel would make all others black.
    fn of(actual: Picture, expected: Wanted) -> Self {
        let mut channels = actual.check.format.channels();
        // An alpha that nothing checks must not hide the colours.
        channels[3] = channels[3].filter(|_| (0..actual.count()).any(|index| expected.colour(index)[3].is_some()));
        if channels.into_iter().flatten().all(has_fixed_range) {
            let range = |one: Component| (0.0, if one.is_normalised() { one.greatest() } else { 255.0 });
            return Self { channels, ranges: channels.map(|one| one.map_or((0.0, 1.0), range)) };
        }
        let (mut ranges, mut last) = ([(0f64, 1f64); 2], None);
        for index in 0..actual.count() {
            let colour = expected.colour(index);
            if last.replace(colour) == Some(colour) {
                continue;
            }
            for (slot, units) in in_units(colour, channels).into_iter().enumerate() {
                if let Some(units) = units.filter(|units| units.is_finite()) {
                    let (least, most) = &mut ranges[slot / 3];
                    (*least, *most) = (least.min(units), most.max(units));
                }
            }
        }
        Self { channels, ranges: [0, 0, 0, 1].map(|range| ranges[range]) }
    }

    /// The ranges in words, unless they go without saying.
    fn caption(&self) -> Option<String> {
        let range = |slot: usize| format!("from {} to {}", brief(self.ranges[slot].0), brief(self.ranges[slot].1));
        let alpha = self.channels[3].map(|_| format!(", and alpha {}", range(3))).unwrap_or_default();
        let is_scaled = !self.channels.into_iter().flatten().all(has_fixed_range);
        is_scaled.then(|| format!("\nin the pictures, colours go {}{alpha}", range(0)))
    }

    /// Each channel, with its range scaled to 0 to 1.
    fn levels(&self, colour: Colour) -> Colour {
        let units = in_units(colour, self.channels);
        let level = |slot: usize, (least, most): (f64, f64)| Some((units[slot]? - least) / (most - least));
        std::array::from_fn(|slot| level(slot, self.ranges[slot]))
    }

    /// The expected pixel, the actual one and their difference. A pixel that is not checked has only the second.
    fn paint(&self, wanted: Colour, found: Colour, is_wrong: bool) -> [Option<Pixel>; 3] {
        let (wanted, found) = (self.levels(wanted), self.levels(found));
        let errors = wanted.into_iter().zip(found).filter_map(|(wanted, found)| match (wanted?, found?) {
            (wanted, found) if wanted == found || wanted.is_nan() && found.is_nan() => Some(0.0),
            // `min` makes 1 of a NaN.
            (wanted, found) => Some((wanted - found).abs().min(1.0)),
        });
        let difference = errors.reduce(f64::max).map(|error| match error {
            _ if is_wrong => heat(error),
            0.0 => EQUAL,
            _ => WITHIN_TOLERANCE,
        });
        let expected = difference.map(|_| pixel(std::array::from_fn(|slot| wanted[slot].or(found[slot]))));
        [expected, Some(pixel(found)), difference]
    }
}

fn in_units(colour: Colour, channels: [Option<Component>; 4]) -> Colour {
    std::array::from_fn(|slot| Some(channels[slot]?.units(colour[slot]?)))
}

fn byte(level: f64) -> u8 {
    (level * 255.0).round() as u8
}

/// A lone channel is grey.
fn pixel(levels: Colour) -> Pixel {
    match levels {
        _ if levels.iter().flatten().any(|level| !level.is_finite()) => NOT_FINITE,
        [Some(grey), None, None, None] => [grey, grey, grey, 1.0].map(byte),
        [red, green, blue, alpha] => [red, green, blue, alpha.or(Some(1.0))].map(|level| level.map_or(0, byte)),
    }
}

/// From dark red, through red and yellow, to white for the whole range. The scale is logarithmic in steps of 8 bits.
fn heat(error: f64) -> Pixel {
    let warmth = 0.35 + 2.65 * (1.0 + 255.0 * error).log2() / 8.0;
    [warmth, warmth - 1.0, warmth - 2.0, 1.0].map(byte)
}

/// Adds the pictures to `finding`. They are encoded row by row, so none is ever whole in memory.
pub(super) fn draw(finding: &mut Finding, actual: Picture, expected: Wanted, wrong: &ElementSet) {
    if actual.count() > MAX_PIXELS {
        return;
    }
    let scale = Scale::of(actual, expected);
    let may_have_channels = scale.channels[3].is_some() && actual.count() <= MAX_PIXELS_FOR_CHANNELS;
    let mut files = vec![Vec::new(); 3 + usize::from(may_have_channels)];
    if let Ok(is_opaque) = encode(&mut files, &scale, actual, expected, wrong) {
        files.truncate(4 - usize::from(is_opaque));
        finding.images.extend(Role::PICTURES.into_iter().zip(files));
        finding.detail.extend(scale.caption());
    }
}

/// Writes the first `files.len()` of [`Role::PICTURES`], and returns whether every pixel is opaque.
fn encode(
    files: &mut [Vec<u8>],
    scale: &Scale,
    actual: Picture,
    expected: Wanted,
    wrong: &ElementSet,
) -> Result<bool, png::EncodingError> {
    let &PixelCheck { width, height, .. } = actual.check;
    let (gap, stripe) = (width.div_ceil(32), (width.max(height) as usize).div_ceil(32));
    let start = |(file, width)| {
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder.write_header()
    };
    let widths = [width, width, width, 4 * width + 3 * gap];
    let mut writers = files.iter_mut().zip(widths).map(start).collect::<Result<Vec<_>, _>>()?;
    let mut streams = writers.iter_mut().map(png::Writer::stream_writer).collect::<Result<Vec<_>, _>>()?;

    let (mut last, mut painted, mut is_opaque) = (None, [None; 3], true);
    for y in 0..height as usize {
        let mut rows = [const { Vec::<Pixel>::new() }; 4];
        for x in 0..width as usize {
            let index = y * width as usize + x;
            let now = (actual.texel(index), expected.colour(index), wrong.contains(index));
            // Most pixels repeat the one before, and decoding is what takes the time.
            if last.replace(now) != Some(now) {
                painted = scale.paint(now.1, actual.colour(index), now.2);
                is_opaque &= painted.iter().flatten().all(|pixel| pixel[3] == 255);
            }
            for (row, pixel) in rows.iter_mut().zip(painted) {
                row.push(pixel.unwrap_or(STRIPES[(x + y) / stripe % 2]));
            }
        }
        if streams.len() > 3 {
            rows[3] = channels_apart(&rows[0], &rows[1], &rows[2], gap as usize);
        }
        streams.iter_mut().zip(&rows).try_for_each(|(stream, row)| stream.write_all(row.as_flattened()))?;
    }
    streams.into_iter().try_for_each(png::StreamWriter::finish)?;
    writers.into_iter().try_for_each(png::Writer::finish)?;
    Ok(is_opaque)
}

/// A row of [`Role::Channels`], with transparent gaps between its four panels.
fn channels_apart(expected: &[Pixel], actual: &[Pixel], difference: &[Pixel], gap: usize) -> Vec<Pixel> {
    let colour = |&[red, green, blue, _]: &Pixel| [red, green, blue, 255];
    let alpha = |&[.., alpha]: &Pixel| [alpha, alpha, alpha, 255];
    let if_checked = |(pixel, difference)| if STRIPES.contains(difference) { *difference } else { alpha(pixel) };
    let panels: [Vec<_>; 4] = [
        expected.iter().map(colour).collect(),
        actual.iter().map(colour).collect(),
        expected.iter().zip(difference).map(if_checked).collect(),
        actual.iter().map(alpha).collect(),
    ];
    panels.join(&vec![[0; 4]; gap][..])
}
