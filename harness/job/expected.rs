//! What checks of values and of pixels share: shapes, errors of a whole buffer, and expected values that a
//! reference target gives.

use std::fmt;
use std::sync::Arc;

use serde_bytes::ByteBuf;

use super::pipeline::{PixelCheck, PixelRule};
use super::{Check, Job, POISON, ValueCheck};

/// The dimensions of a buffer, as numpy counts them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// The slowest comes first. Empty for a plain row.
    pub sides: Vec<usize>,
    /// The unused elements that follow each run of the last dimension.
    pub padding: usize,
}

impl Shape {
    /// Which element lies at `place`, which counts padding too.
    pub fn index(&self, place: usize) -> usize {
        self.sides.last().map_or(place, |last| place - place / (last + self.padding) * self.padding)
    }

    /// The inverse of [`Self::index`].
    pub fn place(&self, index: usize) -> usize {
        self.sides.last().map_or(index, |last| index + index / last * self.padding)
    }

    /// `17`, or `[2, 1]` where there are several dimensions.
    pub fn coordinates(&self, place: usize) -> String {
        let mut rest = self.index(place);
        if self.sides.len() < 2 {
            return rest.to_string();
        }
        let mut coordinates = self.sides.clone();
        for side in coordinates.iter_mut().rev() {
            (rest, *side) = (rest / *side, rest % *side);
        }
        format!("{coordinates:?}")
    }
}

/// The most that an error over all checked elements may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregate {
    /// The sum of the squared errors, over that of the squared expected values.
    Nmse(f64),
    /// The root of the mean of the squared errors.
    Rmse(f64),
}

type Finish<T> = dyn Fn(&mut T) -> Result<(), String> + Send + Sync;

/// Marks a check whose expected values are still to come from a reference target. It then works out the check's
/// tolerances, which may depend on them.
#[derive(Clone)]
pub struct Pending<T>(pub Arc<Finish<T>>);

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pending")
    }
}

impl Check {
    pub fn awaits_reference(&self) -> bool {
        match self {
            Self::Values(check) => check.pending.is_some(),
            Self::Pixels(PixelCheck { rule: PixelRule::Golden(golden), .. }) => golden.pending.is_some(),
            _ => false,
        }
    }
}

impl ValueCheck {
    /// Whether the reference left the poison in element `index`.
    pub fn reference_has_poison(&self, index: usize) -> bool {
        self.is_adopted && self.poisoned && self.scalar.element(&self.expected, index) == self.poison(index)
    }

    /// Whether an element must be unwritten on both targets or on neither. In a narrow type, the poison is too likely
    /// to be a value that was written.
    pub fn compares_writes(&self) -> bool {
        self.is_adopted && self.poisoned && self.scalar.size() >= 4
    }

    /// Whether element `index` has no expected value, and must stay unwritten.
    pub fn expects_no_write(&self, index: usize) -> bool {
        self.compares_writes() && self.reference_has_poison(index)
    }
}

impl Job {
    pub fn awaits_reference(&self) -> bool {
        self.checks.iter().any(Check::awaits_reference)
    }

    /// Makes what a reference target read back the expected values of the checks that await them.
    pub fn adopt(&mut self, readbacks: &[ByteBuf]) -> Result<(), String> {
        let part = |label: &str, readback: usize, offset: usize, length: usize| {
            let bytes = readbacks.get(readback).and_then(|bytes| bytes.get(offset..offset + length));
            bytes.ok_or_else(|| format!("{label} lies outside what was read back"))
        };
        for check in &mut self.checks {
            match check {
                Check::Values(check) => {
                    let Some(Pending(finish)) = check.pending.take() else { continue };
                    let ValueCheck { label, readback, offset, expected, .. } = check;
                    let bytes = part(label, *readback, *offset, expected.len())?;
                    if check.poisoned && bytes.iter().all(|byte| *byte == POISON as u8) {
                        return Err(format!("{label} was never written"));
                    }
                    expected.copy_from_slice(bytes);
                    check.is_adopted = true;
                    finish(check)?;
                }
                Check::Pixels(PixelCheck {
                    label,
                    readback,
                    format,
                    width,
                    height,
                    rule: PixelRule::Golden(golden),
                }) => {
                    let Some(Pending(finish)) = golden.pending.take() else { continue };
                    let size = format.planes()[0];
                    let bytes = part(label, *readback, 0, *width as usize * *height as usize * size)?;
                    golden.colours = bytes.chunks(size).map(|texel| format.decode(texel)).collect();
                    finish(golden)?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
