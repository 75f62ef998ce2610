//! Compares elements with their expected values.

use super::tally::{Miss, Tally};
use super::{Checked, Finding, SHOWN};
use crate::job::{Comparison, Mismatch, Number, Observation, Outcome, Scalar, ValueCheck};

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
    // Each checked element, with the index of the expected one that it is held against.
    let pairs: Box<dyn Iterator<Item = (usize, usize)>> = if check.unordered {
        let sorted = |bytes: &[u8]| {
            let mut indices: Vec<u32> = check.checked().map(|index| index as u32).collect();
            indices.sort_unstable_by(|&a, &b| by_value(scalar, bytes, a as usize, b as usize).then(a.cmp(&b)));
            indices.into_iter().map(|index| index as usize)
        };
        Box::new(sorted(actual).zip(sorted(&check.expected)))
    } else {
        Box::new(check.checked().map(|index| (index, index)))
    };
    let (mut tally, mut unwritten, mut mismatches) = (Tally::new(), 0, Vec::new());
    for (place, index) in pairs {
        tally.checked += 1;
        let bits = scalar.element(actual, place);
        if check.accepts(index, bits) {
            continue;
        }
        let poisoned = check.poisoned && bits == check.poison(place);
        let miss = match bits.abs_diff(scalar.element(&check.expected, index)) {
            _ if poisoned => Miss::NeverWritten,
            ..=NEAR => Miss::Near,
            _ => Miss::Far,
        };
        tally.add(index, miss);
        unwritten += usize::from(poisoned);
        if mismatches.len() < SHOWN {
            let actual = if poisoned { "never written".to_owned() } else { show(scalar, bits) };
            mismatches.push(Mismatch { at: place.to_string(), expected: wanted(check, index), actual });
        }
    }
    if tally.wrong == 0 {
        return Ok(());
    }

    let mut detail = format!("{} of {} {} elements differ", tally.wrong, tally.checked, scalar.name());
    if check.unordered {
        detail += " when both are sorted";
    }
    if unwritten > 0 {
        detail += &format!("; {unwritten} were never written");
    }
    let fault = if unwritten == tally.checked { "was never written" } else { "has wrong values" };
    let finding = Finding::checked(Outcome::Wrong, format!("{} {fault} {tally}", check.label)).with_detail(detail);
    Err(Finding { mismatches, ..finding }.into())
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
    let answers = std::iter::once(&check.expected).chain(&check.also);
    let answers: Vec<_> = answers.map(|answer| show(check.scalar, check.scalar.element(answer, index))).collect();
    check.comparisons(index).fold(answers.join(" or "), |text, comparison| match comparison {
        Comparison::Exact | Comparison::Absolute(0.0) | Comparison::Ulp(0.0) => text,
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
mod tests {
    use super::*;

    fn words(values: &[u32]) -> Vec<u8> {
        values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    fn judge(wanted: &ValueCheck, actual: &[u32]) -> Option<Finding> {
        let seen = Observation { readbacks: vec![words(actual).into()], ..Observation::default() };
        check(wanted, &seen).err().map(|finding| *finding)
    }

    fn expecting(values: &[u32]) -> ValueCheck {
        ValueCheck { label: "out".into(), expected: words(values), ..ValueCheck::default() }
    }

    #[test]
    fn floats_compare_by_their_rule() {
        use Comparison::{Absolute, Exact, Greater, NotEqual, Relative, Ulp};
        let tiny = f32::from_bits(1);
        for (comparison, actual, expected, passes) in [
            (Exact, -0.0, 0.0, false),
            (Exact, f32::NAN, -f32::NAN, true),
            (Absolute(0.0), -0.0, 0.0, true),
            (Absolute(0.1), 1.0, 1000.0, false),
            (Absolute(f64::INFINITY), f32::NAN, 1.0, false),
            (Relative(0.01), 1009.0, 1000.0, true),
            (Relative(0.01), 1011.0, 1000.0, false),
            (Ulp(1.0), 1f32.next_down(), 1.0, true),
            (Ulp(1.0), 1f32.next_up().next_up(), 1.0, false),
            (Ulp(1.5), 1f32.next_up().next_up(), 1.0, true),
            (Ulp(2.0), -tiny, tiny, true),
            (Ulp(1.0), -tiny, tiny, false),
            (Ulp(9.0), f32::INFINITY, f32::MAX, false),
            (Ulp(9.0), f32::MAX, f32::INFINITY, false),
            (NotEqual, -0.0, 0.0, false),
            (Greater, 1.0, 1.0, false),
            (Greater, 1.0, -2.0, true),
        ] {
            let wanted = ValueCheck { scalar: Scalar::F32, comparison, ..expecting(&[f32::to_bits(expected)]) };
            assert_eq!(judge(&wanted, &[f32::to_bits(actual)]).is_none(), passes, "{actual} {comparison:?} {expected}");
        }
    }

    #[test]
    fn wide_integers_stay_exact() {
        assert!(!Comparison::Absolute(0.0).holds(Scalar::U64, u64::MAX, u64::MAX - 1));
        assert!(!Comparison::Absolute(1.0).holds(Scalar::U64, u64::MAX, 0));
        assert!(Comparison::Absolute(1.0).holds(Scalar::I64, u64::MAX, 0));
    }

    #[test]
    fn a_failure_counts_and_shows_elements() {
        let wanted = ValueCheck { unchecked: [1].into_iter().collect(), poisoned: true, ..expecting(&[1, 2, 3, 4]) };
        assert!(judge(&wanted, &[1, 9, 3, 4]).is_none());
        let finding = judge(&wanted, &[1, 9, 7, 0xcdcd_cdcd]).unwrap();
        assert_eq!(finding.signature, "out has wrong values [2 of 3, #09af47a8]", "expectations store the hash");
        assert_eq!(finding.detail, "2 of 3 u32 elements differ; 1 were never written");
        let shown: Vec<_> = finding.mismatches.iter().map(|one| (&*one.at, &*one.actual)).collect();
        assert_eq!(shown, [("2", "7 (0x00000007)"), ("3", "never written")]);
        assert_eq!(judge(&wanted, &[1, 2, 3]).unwrap().outcome, Outcome::Error);
    }

    #[test]
    fn poison_is_wrong_even_where_its_usual_bits_are_right() {
        let wanted = ValueCheck { also: vec![words(&[0x3232_3232])], poisoned: true, ..expecting(&[0xcdcd_cdcd]) };
        assert!(judge(&wanted, &[0x3232_3232]).is_none());
        assert!(judge(&wanted, &[wanted.poison(0) as u32]).unwrap().signature.starts_with("out was never written"));
    }

    #[test]
    fn the_signature_tells_other_elements_and_a_worse_miss_but_not_other_garbage() {
        let signature = |actual: &[u32]| judge(&expecting(&[1, 2, 3]), actual).unwrap().signature;
        assert_eq!(signature(&[1, 0x7f00_1000, 3]), signature(&[1, 0x5500_2000, 3]));
        assert_ne!(signature(&[1, 3, 3]), signature(&[1, 0x5500_2000, 3]));
        assert_ne!(signature(&[1, 3, 3]), signature(&[1, 2, 4]));
    }

    #[test]
    fn unordered_elements_must_each_occur_as_often() {
        let wanted = ValueCheck { unordered: true, ..expecting(&[1, 1, 2]) };
        assert!(judge(&wanted, &[2, 1, 1]).is_none());
        assert!(judge(&wanted, &[2, 2, 1]).is_some());
    }
}
