//! What a picture must show.

use super::Format;
use crate::job::{Aggregate, Pending};

#[derive(Clone, Debug)]
pub struct PixelCheck {
    /// Names the check in the signature. It holds no values.
    pub label: String,
    /// An index into [`crate::job::Observation::readbacks`].
    pub readback: usize,
    /// How to read it. A plain buffer is one row, in the [`Format::of`] its elements.
    pub format: Format,
    pub width: u32,
    pub height: u32,
    pub rule: PixelRule,
}

#[derive(Clone, Debug)]
pub enum PixelRule {
    /// `colours` holds one colour for all of `rect`, or one for each of its pixels, row by row.
    Colours { rect: Rect, colours: Vec<Colour>, tolerance: [Tolerance; 4] },
    /// For what `Colours` cannot say.
    Golden(Golden),
    /// No component is more than `limit` from that of another readback, as they are stored.
    Near { other: usize, limit: f64 },
    /// It has the very bytes of another readback.
    Same { other: usize },
    /// The root mean square difference from another readback, over all components as they are stored
    /// (0 to 255 for 8 bits), is at most `limit`.
    Rmse { other: usize, limit: f64 },
    /// In each channel, the earth mover's distance between its histogram and that of another readback is at
    /// most `limit`. Black is 1 away from white. Every component must have 8 bits.
    HistogramEmd { other: usize, limit: f64 },
}

/// A whole picture.
#[derive(Clone, Debug, Default)]
pub struct Golden {
    /// Row by row.
    pub colours: Vec<Colour>,
    /// How far each channel may be from its expected value: one entry for all pixels, or one for each.
    pub distances: Vec<[f64; 4]>,
    /// Whether either of the [`super::Component::neighbours`] of an expected value is right too.
    pub is_rounded: bool,
    /// Each of these must hold as well.
    pub aggregates: Vec<Aggregate>,
    pub pending: Option<Pending<Self>>,
}

/// Red, green, blue and alpha as [`Format::decode`] gives them. `None` is not checked, nor is a
/// channel that the format lacks.
pub type Colour = [Option<f64>; 4];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// How far a channel may be from the expected value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    Absolute(f64),
    /// A fraction of the expected value.
    Relative(f64),
    /// A fraction of the actual value.
    OfActual(f64),
}
