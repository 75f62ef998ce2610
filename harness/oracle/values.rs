//! Compares elements with their expected values.

use super::error::{Squares, Worst, brief};
use super::tally::{Miss, Tally};
use super::{Checked, Finding, SHOWN, arrays};
use crate::job::{Comparison, Mismatch, Number, Observation, Outcome, Role, Scalar, ValueCheck};

/// An element is a near miss up to this many integers or floats from the expected one.
const NEAR: u64 = 16;

pub(super) fn check(check: &ValueCheck, seen: &Observation) -> Checked {
    let bytes = seen.readbacks.get(check.readback).and_then(|bytes| bytes.get(check.offset..));
    let Some(actual) = bytes.and_then(|bytes| bytes.get(..check.expected.len())) else {
        return Err(Finding::checked(Outcome::Error, format!("{} lies outside what was read back", check.label)).into());
    };
    match (compare(check, actual), check.must_differ) {
        (Ok(()), true) => {
            Err(Finding::checked(Outcome::Wrong, format!("{} has the values that it must not have", check.label))
                .into())
        }
        (Err(_), true) => Ok(()),
        (checked, false) => checked,
    }
}

fn compare(check: &ValueCheck, actual: &[u8]) -> Checked {
    let equality_passes = !matches!(check.comparison, Comparison::NotEqual | Comparison::Less | Comparison::Greater);
    if equality_passes && actual == check.expected {
        return Ok(());
    }
    let scalar = check.scalar;
    let mut squares = Squares::default();
    let one_is_unwritten =
        |index, bits| check.compares_writes() && check.reference_has_poison(index) != (bits == check.poison(index));
    if !check.aggregates.is_empty() {
        for (place, index) in pairs(check, actual) {
            let (bits, expected) = (scalar.element(actual, place), scalar.element(&check.expected, index));
            let both_are_unwritten = bits == expected && check.reference_has_poison(index);
            if !both_are_unwritten && !one_is_unwritten(index, bits) {
                squares.add(scalar.number(expected).to_f64(), scalar.number(bits).to_f64());
            }
        }
    }
    let (aggregates_hold, measured) = squares.judge(&check.aggregates);
    let is_right = |index, bits| !one_is_unwritten(index, bits) && check.accepts(index, bits);
    let mut wrong = Wrong::among(check, actual, is_right);
    if aggregates_hold && wrong.tally.wrong == 0 {
        return Ok(());
    }
    // If no finite element is wrong by itself, all that differ share the blame for the aggregate.
    if !aggregates_hold && wrong.largest[0].0.is_empty() {
        let equal = |index, bits| Comparison::Absolute(0.0).holds(scalar, bits, scalar.element(&check.expected, index));
        wrong = Wrong::among(check, actual, equal);
    }
    Err(wrong.finding(check, actual, &measured).into())
}

/// The place of each checked element, with the index of the expected one that it is held against.
fn pairs<'a>(check: &'a ValueCheck, actual: &[u8]) -> Box<dyn Iterator<Item = (usize, usize)> + 'a> {
    if !check.unordered {
        return Box::new(check.checked().map(|index| (index, index)));
    }
    let sorted = |bytes: &[u8]| {
        let mut indices: Vec<u32> = check.checked().map(|index| index as u32).collect();
        indices.sort_unstable_by(|&a, &b| by_value(check.scalar, bytes, a as usize, b as usize).then(a.cmp(&b)));
        indices.into_iter().map(|index| index as usize)
    };
    Box::new(sorted(actual).zip(sorted(&check.expected)))
}

/// The wrong elements of a check.
struct Wrong {
    tally: Tally,
    unwritten: usize,
    /// Those that were written, though the reference left them unwritten.
    surplus: usize,
    nans: usize,
    infinities: usize,
    /// As [`pairs`] gives them.
    worst: Worst<(usize, usize), SHOWN>,
    /// Where the absolute error, the relative error and the error in ULP are largest, among finite values.
    largest: [Worst<usize, 1>; 3],
}

impl Wrong {
    fn among(check: &ValueCheck, actual: &[u8], is_right: impl Fn(usize, u64) -> bool) -> Self {
        let (scalar, largest) = (check.scalar, std::array::from_fn(|_| Worst::new()));
        let mut wrong = Self {
            tally: Tally::new(),
            unwritten: 0,
            surplus: 0,
            nans: 0,
            infinities: 0,
            worst: Worst::new(),
            largest,
        };
        for (place, index) in pairs(check, actual) {
            wrong.tally.checked += 1;
            let bits = scalar.element(actual, place);
            if is_right(index, bits) {
                continue;
            }
            let expected = scalar.element(&check.expected, index);
            if check.poisoned && bits == check.poison(place) {
                wrong.tally.add(index, Miss::NeverWritten);
                wrong.unwritten += 1;
                wrong.worst.add(f64::INFINITY, (place, index));
                continue;
            }
            if check.expects_no_write(index) {
                wrong.tally.add(index, Miss::Far);
                wrong.surplus += 1;
                wrong.worst.add(f64::INFINITY, (place, index));
                continue;
            }
            wrong.tally.add(index, if bits.abs_diff(expected) <= NEAR { Miss::Near } else { Miss::Far });
            let (distance, steps) = scalar.distance(bits, expected);
            wrong.worst.add(distance, (place, index));
            if !distance.is_finite() {
                let value = scalar.number(bits).to_f64();
                wrong.nans += usize::from(value.is_nan());
                wrong.infinities += usize::from(value.is_infinite());
                continue;
            }
            let [absolute, relative, ulp] = &mut wrong.largest;
            absolute.add(distance, place);
            if scalar.is_float() {
                ulp.add(steps as f64, place);
                let size = scalar.number(expected).to_f64().abs();
                if size > 0.0 {
                    relative.add(distance / size, place);
                }
            }
        }
        wrong
    }

    fn finding(self, check: &ValueCheck, actual: &[u8], measured: &str) -> Finding {
        let (ValueCheck { label, scalar, shape, .. }, tally) = (check, &self.tally);
        let mut detail = format!("{} of {} {} elements differ", tally.wrong, tally.checked, scalar.name());
        if check.unordered {
            detail += " when both are sorted";
        }
        let counts = [
            (self.unwritten, "were never written"),
            (self.surplus, "were never written by the reference"),
            (self.nans, "are NaN"),
            (self.infinities, "are infinite"),
        ];
        detail.extend(counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("; {count} {what}")));
        detail += measured;
        let largest = ["absolute", "relative", "ULP"].iter().zip(&self.largest).filter_map(|(&kind, largest)| {
            let &(error, place) = largest.0.first()?;
            let error = if kind == "ULP" || !scalar.is_float() { error.to_string() } else { brief(error) };
            Some(format!("{kind} {error} at {}", shape.coordinates(place)))
        });
        let largest = largest.collect::<Vec<_>>().join(", ");
        let is_about_distance = matches!(
            check.comparison,
            Comparison::Exact | Comparison::Ulp(_) | Comparison::Absolute(_) | Comparison::Relative(_)
        );
        if is_about_distance && !largest.is_empty() {
            detail += &format!("\nlargest error: {largest}");
        }

        let fault = if self.unwritten == tally.checked { "was never written" } else { "has wrong values" };
        let mut finding = Finding::checked(Outcome::Wrong, format!("{label} {fault} {tally}")).with_detail(detail);
        for &(_, (place, index)) in &self.worst.0 {
            let bits = scalar.element(actual, place);
            let poisoned = check.poisoned && bits == check.poison(place);
            let actual = if poisoned { "never written".to_owned() } else { show(*scalar, bits) };
            finding.mismatches.push(Mismatch { at: shape.coordinates(place), expected: wanted(check, index), actual });
        }
        let worst = self.worst.0.first().map_or(0, |&(_, (place, _))| shape.index(place));
        save(&mut finding, check, actual, worst);
        finding
    }
}

/// An element that is not checked has its actual value in both arrays, so that they differ only where that matters.
fn save(finding: &mut Finding, check: &ValueCheck, actual: &[u8], worst: usize) {
    let (shape, size, row) = (&check.shape, check.scalar.size(), [check.count()]);
    let sides = if shape.sides.is_empty() { &row[..] } else { &shape.sides };
    arrays::save(finding, check.scalar, sides, worst, |role, range, file| {
        let own = if role == Role::ActualArray { actual } else { &check.expected };
        if check.unchecked.is_empty() {
            return file.extend_from_slice(&own[range.start * size..range.end * size]);
        }
        for place in range.map(|index| shape.place(index)) {
            let bytes = if check.unchecked.contains(place) { actual } else { own };
            file.extend_from_slice(&bytes[place * size..][..size]);
        }
    });
}

/// Orders two elements of `bytes`, with NaNs last.
fn by_value(scalar: Scalar, bytes: &[u8], a: usize, b: usize) -> std::cmp::Ordering {
    let (a, b) = (scalar.element(bytes, a), scalar.element(bytes, b));
    let (x, y) = (scalar.number(a), scalar.number(b));
    x.compare(y).unwrap_or_else(|| x.to_f64().is_nan().cmp(&y.to_f64().is_nan())).then(a.cmp(&b))
}

fn show(scalar: Scalar, bits: u64) -> String {
    let digits = 2 + 2 * scalar.size();
    match scalar.number(bits) {
        Number::Float(value) if scalar != Scalar::F64 && !value.is_nan() => {
            format!("{:?} ({bits:#0digits$x})", value as f32)
        }
        number => format!("{number} ({bits:#0digits$x})"),
    }
}

/// What element `index` should have been, in words.
fn wanted(check: &ValueCheck, index: usize) -> String {
    if check.expects_no_write(index) {
        return "no write, as on the reference".into();
    }
    let answers = std::iter::once(&check.expected).chain(&check.also);
    let answers: Vec<_> = answers.map(|answer| show(check.scalar, check.scalar.element(answer, index))).collect();
    check.comparisons(index).fold(answers.join(" or "), |text, comparison| match comparison {
        Comparison::Exact | Comparison::Absolute(0.0 | f64::INFINITY) | Comparison::Ulp(0.0) => text,
        Comparison::Ulp(most) => format!("{text}, within {most} ULP"),
        Comparison::Absolute(most) => format!("{text}, within {most:?}"),
        Comparison::Relative(most) => format!("{text}, within {most:?} of its size"),
        Comparison::NotEqual => format!("not {text}"),
        Comparison::Less => format!("less than {text}"),
        Comparison::LessOrEqual => format!("at most {text}"),
        Comparison::Greater => format!("more than {text}"),
        Comparison::GreaterOrEqual => format!("at least {text}"),
    })
}

#[cfg(test)]
mod tests;
