//! Compares pixels with their expected colours, or with another picture.

mod evidence;
mod pictures;

use super::error::{Squares, brief};
use super::{Checked, Finding};
use crate::job::pipeline::{Colour, Component, Golden, PixelCheck, PixelRule, Rect, Tolerance};
use crate::job::{Observation, Outcome};
use evidence::differences;
pub(super) use evidence::illustrate;

/// The first plane of a readback.
#[derive(Clone, Copy)]
struct Picture<'a> {
    check: &'a PixelCheck,
    bytes: &'a [u8],
    texel_size: usize,
}

/// What a picture is held against.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    /// By the index of the pixel.
    Colours(&'a dyn Fn(usize) -> Colour),
    Picture(Picture<'a>),
}

impl Wanted<'_> {
    fn colour(self, index: usize) -> Colour {
        match self {
            Self::Colours(colour) => colour(index),
            Self::Picture(picture) => picture.colour(index),
        }
    }
}

pub(super) fn check(check: &PixelCheck, seen: &Observation) -> Checked {
    let actual = Picture::new(check, seen, check.readback)?;
    let (other, distance) = match check.rule {
        PixelRule::Colours { rect, ref colours, tolerance } => return has_colours(actual, rect, colours, tolerance),
        PixelRule::Golden(ref golden) => return is_golden(actual, golden),
        PixelRule::Near { other, limit } => return is_near_to(actual, Picture::new(check, seen, other)?, limit),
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
    let measured =
        distance.map(|(name, distance, limit)| format!("; the {name} is {}, and may be {limit}", brief(distance)));
    let measured = measured.unwrap_or_default();
    let mut finding = differences(actual, actual.count(), is_wrong, Wanted::Picture(other), &measured);
    if distance.is_none() && finding.mismatches.is_empty() {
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
            return Err(differences(actual, count, is_wrong, Wanted::Colours(&expected), "").into());
        }
        right = Some(texel);
    }
    Ok(())
}

fn is_golden(actual: Picture, Golden { colours, distances, is_rounded, aggregates, .. }: &Golden) -> Checked {
    let components = actual.check.format.channels();
    let channels = |index: usize| {
        let both = colours[index].into_iter().zip(actual.colour(index)).map(|(wanted, found)| wanted.zip(found));
        let limits = distances[index % distances.len()].into_iter().zip(components);
        both.zip(limits).filter_map(|(both, (most, component))| Some((both?, most, component?)))
    };
    let mut squares = Squares::default();
    if !aggregates.is_empty() {
        (0..colours.len()).flat_map(channels).for_each(|((wanted, found), ..)| squares.add(wanted, found));
    }
    let (aggregates_hold, measured) = squares.judge(aggregates);
    let is_past = |index, cap: f64| {
        channels(index).any(|((wanted, found), most, component)| {
            let is_right = is_near(wanted, found, Tolerance::Absolute(most.min(cap)))
                || *is_rounded && component.neighbours(wanted).contains(&found);
            !is_right
        })
    };
    // Where only an aggregate fails, every pixel that differs has a part in it.
    let cap = match (0..colours.len()).any(|index| is_past(index, f64::MAX)) {
        true => f64::MAX,
        false if aggregates_hold => return Ok(()),
        false => 0.0,
    };
    let wanted = Wanted::Colours(&|index| colours[index]);
    Err(differences(actual, colours.len(), |index| is_past(index, cap), wanted, &measured).into())
}

fn is_near_to(actual: Picture, other: Picture, limit: f64) -> Checked {
    let channels = actual.check.format.channels();
    let is_wrong = |index| {
        let (found, wanted) = (actual.texel(index), other.texel(index));
        let is_off = |one: &Component| !is_near(one.stored(wanted), one.stored(found), Tolerance::Absolute(limit));
        found != wanted && channels.iter().flatten().any(is_off)
    };
    if !(0..actual.count()).any(is_wrong) {
        return Ok(());
    }
    Err(differences(actual, actual.count(), is_wrong, Wanted::Picture(other), &format!(" by more than {limit}")).into())
}

fn is_near(expected: f64, actual: f64, tolerance: Tolerance) -> bool {
    if !expected.is_finite() {
        return expected == actual || (expected.is_nan() && actual.is_nan());
    }
    (actual - expected).abs()
        <= match tolerance {
            Tolerance::Absolute(most) => most,
            Tolerance::Relative(fraction) => fraction * expected.abs(),
            Tolerance::OfActual(fraction) => (fraction * actual.abs()).min(f64::MAX),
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
mod tests;
