//! Expectations and probes, as checks.

use super::fault::{Parsed, refuse};
use super::layout::{Layout, Slot};
use super::number::{self, Dialect};
use super::script::{Script, Step};
use super::words::Words;
use crate::job::pipeline::{Colour, Format, Named, PixelCheck, PixelRule, Rect, Tolerance};
use crate::job::{Check, Comparison, Number, Scalar, ValueCheck};
use crate::scenario::number::{F16, Rounding};

/// How far apart Amber lets two equal floats be, as a fraction. Only a double can differ so little.
const EQUAL_FLOATS: f64 = 1e-8;
/// Amber's tolerance for a colour channel: half a step of 8 bits.
const EQUAL_CHANNELS: Tolerance = Tolerance::Absolute(0.002);
/// The most bytes of padding inside one check.
const MAX_GAP: usize = 64;

/// One to four tolerances, each a distance or a percentage.
pub fn tolerances(words: &mut Words) -> Parsed<Vec<Tolerance>> {
    let mut all = Vec::new();
    while all.is_empty() || (all.len() < 4 && words.at_number()) {
        let amount = words.float("the tolerance", Scalar::F64)?;
        if !(0.0..f64::INFINITY).contains(&amount) {
            refuse!("the tolerance cannot be {amount}");
        }
        all.push(if words.eat("%") { Tolerance::Relative(amount / 100.0) } else { Tolerance::Absolute(amount) });
        words.eat(",");
    }
    Ok(all)
}

/// The first tolerance holds for every component unless there are four.
fn tolerance_of(tolerances: &[Tolerance], lane: usize) -> Option<Tolerance> {
    tolerances.get(if tolerances.len() == 4 { lane } else { 0 }).copied()
}

/// How a number is compared when it must be equal.
fn equality(dialect: Dialect, tolerances: &[Tolerance], slot: Slot) -> Comparison {
    let tolerance = match dialect {
        Dialect::Amber => tolerances.first().copied(),
        Dialect::VkRunner => tolerance_of(tolerances, slot.lane).filter(|_| slot.scalar.is_float()),
    };
    match tolerance {
        Some(Tolerance::Absolute(distance)) => Comparison::Absolute(distance),
        Some(Tolerance::Relative(fraction) | Tolerance::OfActual(fraction)) => Comparison::Relative(fraction),
        None if !slot.scalar.is_float() => Comparison::Exact,
        None if dialect == Dialect::Amber => Comparison::Relative(EQUAL_FLOATS),
        None => Comparison::Absolute(0.0),
    }
}

/// Amber compares a `float16` with a `float`. Where that lies between two halves, bounds select the same halves.
fn half_comparisons(wanted: f32, comparison: Comparison) -> Vec<(Comparison, u64)> {
    let (wanted, value) = (f64::from(wanted), |bits| F16.decode(bits));
    let at_least = |least| (Comparison::GreaterOrEqual, F16.encode(Number::Float(least), Rounding::Up));
    let at_most = |most| (Comparison::LessOrEqual, F16.encode(Number::Float(most), Rounding::Down));
    let truncated = F16.encode(Number::Float(wanted), Rounding::TowardsZero);
    let distance = match comparison {
        _ if wanted.is_nan() || value(truncated) == wanted => return vec![(comparison, truncated)],
        Comparison::Less | Comparison::LessOrEqual => return vec![at_most(wanted)],
        Comparison::Greater | Comparison::GreaterOrEqual => return vec![at_least(wanted)],
        Comparison::Absolute(distance) => distance,
        Comparison::Relative(fraction) => fraction * wanted.abs(),
        _ => 0.0,
    };
    let (lower, upper) = (at_least(wanted - distance), at_most(wanted + distance));
    // If no half is near enough, the script can only mean the one that the same number gives as data.
    let as_data = (comparison, number::stored(Number::Float(wanted), Scalar::F16));
    if value(lower.1) <= value(upper.1) { vec![lower, upper] } else { vec![as_data] }
}

/// A line of a script that checks a resource.
pub struct Expectation<'s, 'a> {
    pub script: &'s mut Script<'a>,
    pub line: usize,
    pub resource: usize,
}

impl Expectation<'_, '_> {
    fn label(&self) -> String {
        format!("{} at line {}", self.script.resources[self.resource].name, self.line)
    }

    /// The rest of `words` lie from byte `start` on. With no `relation` they must be equal, within `tolerances`.
    pub fn values(
        self,
        layout: &Layout,
        start: u32,
        relation: Option<Comparison>,
        tolerances: &[Tolerance],
        words: &mut Words,
    ) -> Parsed {
        let (dialect, mut expected) = (words.dialect, Vec::new());
        for (word, slot) in words.values()?.into_iter().zip(layout.slots_from(start as usize)) {
            let comparison = relation.unwrap_or(equality(dialect, tolerances, slot));
            if (dialect, slot.scalar) == (Dialect::Amber, Scalar::F16) {
                let halves = half_comparisons(number::parse(word)?.to_f64() as f32, comparison);
                expected.extend(halves.into_iter().map(|(comparison, bits)| (slot, comparison, bits)));
            } else {
                expected.push((slot, comparison, dialect.bits(word, slot.scalar)?));
            }
        }
        expected.sort_by_key(|(slot, ..)| slot.offset);
        let mut checks: Vec<ValueCheck> = Vec::new();
        for (slot, comparison, bits) in expected {
            let (scalar, size) = (slot.scalar, slot.scalar.size());
            let gap = |check: &ValueCheck| slot.offset - check.offset - check.expected.len();
            let open = checks.iter().enumerate().rev().take(4).find(|(_, check)| {
                (check.scalar, check.comparison) == (scalar, comparison)
                    && gap(check) <= MAX_GAP
                    && gap(check) % size == 0
            });
            let index = open.map_or(checks.len(), |(index, _)| index);
            if index == checks.len() {
                let (label, readback, offset) = (self.label(), self.resource, slot.offset);
                checks.push(ValueCheck { label, readback, offset, scalar, comparison, ..ValueCheck::default() });
            }
            let check = &mut checks[index];
            let (padding, length) = (gap(check), check.expected.len());
            self.script.spend(
                size + padding * (1 + size_of::<usize>()) + if length == 0 { size_of::<ValueCheck>() } else { 0 },
            )?;
            check.unchecked.extend(length / size..(length + padding) / size);
            check.expected.resize(length + padding, 0);
            number::append(bits, scalar, &mut check.expected);
        }
        self.script.resources[self.resource].settled = true;
        checks.into_iter().try_for_each(|check| self.script.step(self.line, Step::Check(Check::Values(check))))
    }

    /// Every pixel of `rect` has `colour`.
    pub fn colour(self, rect: Rect, colour: Colour, tolerances: &[Tolerance], dialect: Dialect) -> Parsed {
        let resource = &mut self.script.resources[self.resource];
        let format = resource.texels()?;
        if !"RGBA".chars().any(|channel| format.has(channel)) {
            refuse!("`{}` has no colours", resource.name);
        }
        let [width, height] = self.extent();
        let inside =
            |start: u32, length: u32, side| length > 0 && start.checked_add(length).is_some_and(|end| end <= side);
        if !inside(rect.x, rect.width, width) || !inside(rect.y, rect.height, height) {
            let Rect { x, y, width: across, height: down } = rect;
            refuse!("{across} by {down} pixels at {x}, {y} are not a part of the image, which is {width} by {height}");
        }
        let tolerance = [0, 1, 2, 3].map(|lane| match tolerance_of(tolerances, lane) {
            Some(Tolerance::Relative(fraction)) if dialect == Dialect::Amber => Tolerance::OfActual(fraction),
            tolerance => tolerance.unwrap_or(EQUAL_CHANNELS),
        });
        // VkRunner does not decode sRGB.
        let as_stored = || Format::named(&format.to_string().replace("SRGB", "UNORM")).unwrap_or(format);
        let format = if dialect == Dialect::VkRunner { as_stored() } else { format };
        self.pixels(format, [width, height], PixelRule::Colours { rect, colours: vec![colour], tolerance })
    }

    /// Compares the resource with `other`, by a rule that names `other`.
    pub fn resemblance(self, other: usize, mut rule: PixelRule) -> Parsed {
        let (one, two) = (&self.script.resources[self.resource], &self.script.resources[other]);
        if (&one.layout.slots, one.layout.format, one.layout.stride)
            != (&two.layout.slots, two.layout.format, two.layout.stride)
        {
            refuse!("`{}` and `{}` have different types", one.name, two.name);
        }
        if one.count != two.count || (one.size.len() > 1 && two.size.len() > 1 && one.size != two.size) {
            refuse!(
                "`{}` and `{}` have different sizes, of {} and {} elements",
                one.name,
                two.name,
                one.count,
                two.count
            );
        }
        let (layout, first) = (&one.layout, one.layout.slots[0].scalar);
        let even = layout.slots.iter().all(|slot| slot.scalar == first && slot.offset % first.size() == 0)
            && layout.stride % first.size() == 0;
        let texels = layout.format.filter(|_| layout.stride == layout.used());
        match &mut rule {
            PixelRule::Rmse { .. } if !even => refuse!("`{}` mixes types of number, so it has no mean error", one.name),
            PixelRule::Near { .. } if !even => {
                refuse!("`{}` mixes types of number, so it takes no tolerance", one.name)
            }
            // Padding is read as components that never differ, which must not lower the mean.
            PixelRule::Rmse { limit, .. } => *limit *= (layout.used() as f64 / layout.stride as f64).sqrt(),
            PixelRule::HistogramEmd { .. }
                if !texels.is_some_and(|format| format.components().iter().all(|one| one.bits == 8)) =>
            {
                refuse!("a histogram needs a format whose components have 8 bits")
            }
            _ => {}
        }
        let scalar = if even { first } else { Scalar::U8 };
        let row = u32::try_from(one.bytes() / scalar.size()).unwrap_or(u32::MAX);
        let (format, extent) = match texels {
            Some(format) => (format, self.extent()),
            None => (Format::of(scalar, 1).unwrap_or_default(), [row, 1]),
        };
        self.script.resources[other].settled = true;
        self.pixels(format, extent, rule)
    }

    /// The resource as one picture: a buffer is a row, and the slices of a volume lie below each other.
    fn extent(&self) -> [u32; 2] {
        let resource = &self.script.resources[self.resource];
        let count = u32::try_from(resource.count).unwrap_or(u32::MAX);
        resource.size.first().map_or([count, 1], |&width| [width, count / width])
    }

    fn pixels(self, format: Format, [width, height]: [u32; 2], rule: PixelRule) -> Parsed {
        self.script.resources[self.resource].settled = true;
        let check = PixelCheck { label: self.label(), readback: self.resource, format, width, height, rule };
        self.script.step(self.line, Step::Check(Check::Pixels(check)))
    }
}
