use super::*;
use crate::job::{Aggregate, Shape};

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
        // One float above 2, the exact result may be half a unit above it. Two units below that are three floats below 2.
        (Ulp(2.0), 2.0 - 3.0 * f32::EPSILON, 2f32.next_up(), true),
        (Ulp(2.0), 2.0 - 4.0 * f32::EPSILON, 2f32.next_up(), false),
        (Ulp(1.0), 2.0 - 3.0 * f32::EPSILON, 2.0, false),
        (Ulp(0.0), 2f32.next_down(), 2.0, false),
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
    assert_eq!(finding.detail, "2 of 3 u32 elements differ; 1 were never written\nlargest error: absolute 4 at 2");
    let shown: Vec<_> = finding.mismatches.iter().map(|one| (&*one.at, &*one.actual)).collect();
    assert_eq!(shown, [("3", "never written"), ("2", "7 (0x00000007)")]);
    assert_eq!(judge(&wanted, &[1, 2, 3]).unwrap().outcome, Outcome::Error);
}

fn floats(values: &[f32]) -> ValueCheck {
    ValueCheck { scalar: Scalar::F32, ..expecting(&values.iter().map(|value| value.to_bits()).collect::<Vec<_>>()) }
}

#[test]
fn the_worst_elements_come_first_and_padding_is_not_counted() {
    let (shape, unchecked) = (Shape { sides: vec![2, 2], padding: 1 }, [2, 5].into_iter().collect());
    let wanted = ValueCheck { shape, unchecked, ..floats(&[1.0, 8.0, 0.0, 1.0, 2.0, 0.0]) };
    let finding = judge(&wanted, &[2.0, 10.0, 7.0, 1.0, f32::NAN, 7.0].map(f32::to_bits)).unwrap();
    assert_eq!(
        finding.detail,
        "3 of 4 f32 elements differ; 1 are NaN\n\
         largest error: absolute 2 at [0, 1], relative 1 at [0, 0], ULP 8388608 at [0, 0]"
    );
    assert_eq!(finding.mismatches.iter().map(|one| &*one.at).collect::<Vec<_>>(), ["[1, 1]", "[0, 1]", "[0, 0]"]);
    let [expected, actual] = [0, 1].map(|which| finding.arrays[which].bytes().unwrap());
    assert_eq!(expected[128..], floats(&[1.0, 8.0, 1.0, 2.0]).expected);
    assert_eq!(actual[128..], floats(&[2.0, 10.0, 1.0, f32::NAN]).expected);
}

#[test]
fn an_aggregate_holds_beside_the_tolerance_of_each_element() {
    use Aggregate::{Nmse, Rmse};
    for (aggregate, each, expected, actual, passes) in [
        (Nmse(0.04), f64::INFINITY, [3.0, 4.0], [3.0, 5.0], true),
        (Nmse(0.039), f64::INFINITY, [3.0, 4.0], [3.0, 5.0], false),
        (Nmse(0.04), 0.5, [3.0, 4.0], [3.0, 5.0], false),
        (Nmse(1e30), f64::INFINITY, [3.0, 4.0], [3.0, f32::NAN], false),
        (Nmse(1e30), f64::INFINITY, [0.0, 0.0], [0.0, 1e-9], false),
        (Nmse(0.0), f64::INFINITY, [0.0, f32::INFINITY], [-0.0, f32::INFINITY], true),
        (Rmse(0.71), f64::INFINITY, [3.0, 4.0], [3.0, 5.0], true),
        (Rmse(0.70), f64::INFINITY, [3.0, 4.0], [3.0, 5.0], false),
    ] {
        let (aggregates, comparison) = (vec![aggregate], Comparison::Absolute(each));
        let finding = judge(&ValueCheck { aggregates, comparison, ..floats(&expected) }, &actual.map(f32::to_bits));
        assert_eq!(finding.is_none(), passes, "{aggregate:?} of {actual:?}");
        assert!(finding.is_none_or(|finding| finding.mismatches[0].at == "1"));
    }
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

#[test]
fn a_nan_does_not_hide_the_elements_that_break_an_aggregate() {
    let (aggregates, comparison) = (vec![Aggregate::Nmse(1e-7)], Comparison::Absolute(f64::INFINITY));
    let wanted = ValueCheck { aggregates, comparison, ..floats(&[1.0; 3]) };
    let places = |last: f32| judge(&wanted, &[1.0, f32::NAN, last].map(f32::to_bits)).unwrap().mismatches.len();
    assert_eq!((places(9.0), places(1f32.next_up())), (2, 1));
}

#[test]
fn what_a_reference_never_wrote_is_no_value() {
    let none = f32::from_bits(0xcdcd_cdcd);
    for (reference, actual, words) in [
        ([1.0, none], [1.0001, none], None),
        ([1.0, none], [1000.0, none], Some("1 of 2 f32 elements differ; the normalised")),
        ([1.0, none], [1.0, 7.0], Some("1 were never written by the reference")),
        ([1e20, 1.0], [1e20, none], Some("1 were never written;")),
    ] {
        let (aggregates, comparison) = (vec![Aggregate::Nmse(1e-7)], Comparison::Absolute(f64::INFINITY));
        let wanted = ValueCheck { aggregates, comparison, poisoned: true, is_adopted: true, ..floats(&reference) };
        let detail = judge(&wanted, &actual.map(f32::to_bits)).map(|finding| finding.detail);
        assert_eq!(detail.is_some(), words.is_some(), "{actual:?}");
        assert!(detail.iter().zip(words).all(|(detail, words)| detail.contains(words)), "{detail:?}");
    }
    let bytes = ValueCheck { scalar: Scalar::U8, comparison: Comparison::Absolute(1.0), ..expecting(&[0xcccd]) };
    assert!(judge(&ValueCheck { poisoned: true, is_adopted: true, ..bytes }, &[0xcdcc]).is_none());
}
