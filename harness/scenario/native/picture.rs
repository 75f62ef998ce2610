//! What is expected of a picture: its `expect`, with the keys that say how it is compared.

use std::sync::Arc;

use super::array::{Array, DataFiles};
use super::formula::{Scope, Value};
use super::node::{Fault, Node, Unlowered};
use super::tolerance::{Tolerance, aggregates};
use crate::job::pipeline::{self, Colour, Component, Format, Golden, Numeric, PixelRule, Rect};
use crate::job::{Aggregate, Number, Pending};

/// Scaling two integers to 0..1 leaves an error in their distance, which must not fail a tolerance of whole steps.
const SCALING_ERROR: f64 = 1e-15;

/// The rule that the keys `expect`, `absolute`, `nmse` and `rmse` of `table` describe.
pub fn rule(
    table: &Node,
    format: Format,
    size: [u32; 2],
    scope: &mut Scope,
    files: &DataFiles,
) -> Result<PixelRule, Unlowered> {
    let [width, height] = size;
    scope.set_formula("x", &format!("i % {width}"));
    scope.set_formula("y", &format!("i / {width}"));
    let expect = table.get("expect").ok_or_else(|| table.fault("`expect` is missing"))?;
    let is_pending = scope.is_reference(expect);
    let colours = match Texels::open(expect, size, scope, files)? {
        Some(texels) => texels.colours(format)?.collect(),
        None if is_pending => Vec::new(),
        None => computed(expect, format, size, scope)?,
    };
    if !is_pending && colours.iter().flatten().all(Option::is_none) {
        return Err(table.fault("no pixel is checked, so the picture could not be wrong").into());
    }

    let tolerances = table.get("absolute").map(|node| tolerances(node, size, scope, files)).transpose()?;
    let mut golden = Golden { colours, aggregates: aggregates(table, scope)?, ..Golden::default() };
    let is_scaled = (is_pending || expect.get("file").is_some()) && format.components()[0].is_normalised();
    let slack = if is_scaled { SCALING_ERROR } else { 0.0 };
    let is_exact = tolerances.is_none() && golden.aggregates.is_empty();
    let channels = format.channels();
    let is_lacking = |(value, one): (&Option<f64>, Option<Component>)| {
        value.zip(one).is_some_and(|(value, one)| !value.is_nan() && one.neighbours(value) != [value; 2])
    };
    golden.is_rounded = is_exact && golden.colours.iter().any(|colour| colour.iter().zip(channels).any(is_lacking));
    let table = table.clone();
    let finish = move |golden: &mut Golden| {
        golden.distances = match &tolerances {
            Some(tolerances) => distances(&golden.colours, tolerances, slack)?,
            None => vec![[if golden.aggregates.is_empty() { 0.0 } else { f64::INFINITY }; 4]],
        };
        Ok::<_, Unlowered>(check_limits(&table, format, golden)?)
    };
    if is_pending {
        golden.pending = Some(Pending(Arc::new(move |golden| finish(golden).map_err(Unlowered::into_message))));
        return Ok(PixelRule::Golden(golden));
    }
    finish(&mut golden)?;
    Ok(match golden.distances[..] {
        [same] if golden.aggregates.is_empty() && !golden.is_rounded => PixelRule::Colours {
            rect: Rect { x: 0, y: 0, width, height },
            colours: golden.colours,
            tolerance: same.map(pipeline::Tolerance::Absolute),
        },
        _ => PixelRule::Golden(golden),
    })
}

/// Refuses a limit that nothing in a normalised format can exceed. It was probably meant in steps.
fn check_limits(table: &Node, format: Format, golden: &Golden) -> Result<(), Fault> {
    let refuse = |key, what: &str, component: Component| {
        let steps = component.greatest();
        let message = format!(
            "it allows {what} that {format} can hold; it is in the units that a shader writes, \
             so two steps are \"2.0 / {steps}\""
        );
        table.get(key).map_or(Ok(()), |node| Err(node.fault(message)))
    };
    let (mut squares, mut count) = (0.0, 0.0);
    for (slot, component) in format.channels().into_iter().enumerate() {
        let Some(component) = component.filter(|one| one.is_normalised()) else { continue };
        let (mut is_checked, mut can_fail) = (false, false);
        for (colour, distances) in golden.colours.iter().zip(golden.distances.iter().cycle()) {
            let Some(value) = colour[slot] else { continue };
            let furthest = (value - component.least()).max(1.0 - value);
            (is_checked, can_fail) = (true, can_fail || furthest.is_nan() || furthest > distances[slot]);
            (squares, count) = (squares + furthest * furthest, count + 1.0);
        }
        if is_checked && !can_fail {
            refuse("absolute", ["every red", "every green", "every blue", "every alpha"][slot], component)?;
        }
    }
    let is_idle = |limit: &Aggregate| matches!(*limit, Aggregate::Rmse(most) if most * most * count >= squares);
    if count > 0.0 && golden.aggregates.iter().any(is_idle) {
        refuse("rmse", "every picture", format.components()[0])?;
    }
    Ok(())
}

/// The colours of a PNG file as the texels of an image.
pub fn texels(node: &Node, array: Array, format: Format, size: [u32; 2]) -> Result<Vec<u8>, Unlowered> {
    let (texels, channels) = (Texels::of(array, size)?, format.channels());
    let mut bytes = node.repeated(0, size[0] as usize * size[1] as usize * format.size())?;
    for (texel, colour) in bytes.chunks_mut(format.size()).zip(texels.colours(format)?) {
        for (value, component) in colour.into_iter().zip(channels).filter_map(|(value, one)| value.zip(one)) {
            let bits =
                component.encode(value).ok_or_else(|| node.fault(format!("{value} does not fit in {format}")))?;
            let shifted = (bits << (component.offset % 8)).to_le_bytes();
            texel[component.offset as usize / 8..].iter_mut().zip(shifted).for_each(|(byte, more)| *byte |= more);
        }
    }
    Ok(bytes)
}

/// A key with a formula for each channel, or one for all.
fn by_channel(node: &Node) -> Result<[&Node; 4], Fault> {
    match node.items() {
        [all] => Ok([all; 4]),
        [red, green, blue, alpha] => Ok([red, green, blue, alpha]),
        items => Err(node.fault(format!("takes 1 or 4 values, not {}", items.len()))),
    }
}

/// A shader's `float` holds no more than this.
fn as_written(component: Component, value: f64) -> f64 {
    if (component.numeric, component.bits) == (Numeric::Sfloat, 32) { f64::from(value as f32) } else { value }
}

fn computed(expect: &Node, format: Format, size: [u32; 2], scope: &mut Scope) -> Result<Vec<Colour>, Unlowered> {
    let [width, height] = size.map(|side| side as usize);
    let mut colours = expect.repeated([None; 4], width * height)?;
    for (slot, (channel, node)) in "RGBA".chars().zip(by_channel(expect)?).enumerate() {
        let Some(component) = format.channels()[slot] else { continue };
        let formula = scope.formula(node, &format!("draw {channel}"), colours.len())?;
        for (index, colour) in colours.iter_mut().enumerate() {
            let value = scope.element(&formula, index).and_then(|value| match value {
                Value::Any => Ok(None),
                value => value.float().map(|value| Some(as_written(component, value))),
            });
            let (x, y) = (index % width, index / width);
            colour[slot] = value.map_err(|message| node.fault(format!("at ({x}, {y}): {message}")))?;
        }
    }
    Ok(colours)
}

/// One for each channel. A file with one channel holds for all.
fn tolerances(node: &Node, size: [u32; 2], scope: &mut Scope, files: &DataFiles) -> Result<Vec<Tolerance>, Unlowered> {
    let count = size[0] as usize * size[1] as usize;
    let Some(Texels { array, lanes }) = Texels::open(node, size, scope, files)? else {
        let each = by_channel(node)?.into_iter().map(|node| Tolerance::formula(node, "draw absolute", count, scope));
        return Ok(each.collect::<Result<_, _>>()?);
    };
    let stored = array.stored()?;
    let of_channel = |slot| {
        let lane = if lanes == 1 { Some(0) } else { (slot < lanes).then_some(slot) };
        let amount = |index| lane.map_or(0.0, |lane| array.float(&stored, index * lanes + lane));
        Tolerance::listed(node, (0..count).map(amount).collect())
    };
    Ok((0..4).map(of_channel).collect())
}

fn distances(colours: &[Colour], tolerances: &[Tolerance], slack: f64) -> Result<Vec<[f64; 4]>, Unlowered> {
    let is_same = tolerances.iter().all(|tolerance| tolerance.constant().is_some());
    let mut distances = tolerances[0].node().repeated([0.0; 4], if is_same { 1 } else { colours.len() })?;
    for (slot, tolerance) in tolerances.iter().enumerate() {
        let mut amount = tolerance.each();
        for (index, (distance, colour)) in distances.iter_mut().zip(colours).enumerate() {
            if let Some(expected) = colour[slot].or(is_same.then_some(0.0)) {
                distance[slot] = amount(index, Number::Float(expected))?.unwrap_or(0.0) + slack;
            }
        }
    }
    Ok(distances)
}

/// A file with rows, columns and up to four channels.
struct Texels<'a> {
    array: Array<'a>,
    lanes: usize,
}

impl<'a> Texels<'a> {
    fn open(node: &'a Node, size: [u32; 2], scope: &mut Scope, files: &'a DataFiles) -> Result<Option<Self>, Fault> {
        let Some(array) = Array::open(node, crate::job::Scalar::U8, scope, files)? else { return Ok(None) };
        if let Some(convert) = node.get("convert") {
            return Err(convert.fault("has no meaning for a picture"));
        }
        Self::of(array, size).map(Some)
    }

    fn of(array: Array<'a>, size: [u32; 2]) -> Result<Self, Fault> {
        let [width, height] = size.map(|side| side as usize);
        let lanes = match array.shape[..] {
            _ if !array.has_header() => return Err(array.fault("a picture is read from a `.png` or `.npy` file")),
            [rows, columns, lanes @ 1..=4] if [rows, columns] == [height, width] => lanes,
            [rows, columns] if [rows, columns] == [height, width] => 1,
            [columns, lanes @ 1..=4] if [1, columns] == [height, width] => lanes,
            [columns] if [1, columns] == [height, width] => 1,
            [rows, columns, _] if array.is_png() => {
                return Err(array.fault(format!("it is {columns}x{rows}, but the picture is {width}x{height}")));
            }
            ref shape => {
                let needed = format!("[{height}, {width}], or that and 1 to 4 channels");
                return Err(array.fault(format!("its shape is {shape:?}, but the picture's is {needed}")));
            }
        };
        Ok(Self { array, lanes })
    }

    /// Floats are what a shader writes, and integers are what the format stores. A PNG file is stretched over 0 to 1,
    /// except for an integer format.
    fn colours(self, format: Format) -> Result<impl Iterator<Item = Colour>, Unlowered> {
        let (is_png, channels) = (self.array.is_png(), format.channels());
        let (array, lanes) = if is_png { (self.array.with_lanes(4)?, 4) } else { (self.array, self.lanes) };
        let (stored, scalar, count) = (array.stored()?, array.scalar, array.len() / lanes);
        let value = move |component: Component, index| {
            let float = array.float(&stored, index);
            let units = match component {
                _ if is_png && component.is_normalised() => (float * component.greatest()).round(),
                _ if component.is_float() || scalar.is_float() => return as_written(component, float),
                _ => scalar.number(scalar.element(&stored, index)).to_f64(),
            };
            component.of_units(units)
        };
        let colour = move |pixel: usize| {
            std::array::from_fn(|slot| Some(value(channels[slot].filter(|_| slot < lanes)?, pixel * lanes + slot)))
        };
        Ok((0..count).map(colour))
    }
}
