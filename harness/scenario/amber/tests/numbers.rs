//! The bits that Amber stores for a number, and the values that it then accepts.

use super::job;
use crate::job::{Check, Scalar};

/// The elements of a buffer that is declared so.
#[track_caller]
fn stored(declaration: &str, scalar: Scalar) -> Vec<u64> {
    let structure = "STRUCT pair\nfloat a\nint32 b\nEND";
    let job = job(&format!("#!amber\n{structure}\nBUFFER b DATA_TYPE {declaration}\nEXPECT b IDX 0 EQ 0\n"));
    let bytes = &job.work.buffers[0].bytes;
    (0..bytes.len() / scalar.size()).map(|index| scalar.element(bytes, index)).collect()
}

#[test]
fn an_integer_keeps_its_low_bits() {
    assert_eq!(stored("R8G8_SRGB DATA 272 -1 0x1ff 010 END", Scalar::U8), [16, 255, 255, 10]);
    assert_eq!(stored("int16 SIZE 1 FILL 65538", Scalar::U16), [2]);
    assert_eq!(stored("uint8 SIZE 3 SERIES_FROM 257 INC_BY -1", Scalar::U8), [1, 0, 255]);
    assert_eq!(stored("uint64 DATA -2 18446744073709551616 END", Scalar::U64), [u64::MAX - 1, u64::MAX]);
    assert_eq!(accepted("uint8", Scalar::U8, "EQ 272"), [16]);
}

#[test]
fn a_half_is_truncated_and_a_subnormal_one_is_zero() {
    let halves = stored("float16 DATA 1.0009 -1.0009 65535.0 0.00004 -0.00004 0.00006104 0x10 1.0e9 END", Scalar::U16);
    assert_eq!(halves, [0x3c00, 0xbc00, 0x7bff, 0, 0x8000, 0x0400, 0x4c00, 0x7c00]);
    // It is rounded to a float first.
    assert_eq!(stored("float16 DATA 1.999999999 END", Scalar::U16), [0x4000]);
}

#[test]
fn a_fill_of_the_other_kind_of_number_is_zero() {
    let [one, three] = [1f32, 3.0].map(|float| u64::from(float.to_bits()));
    for (declaration, expected) in [
        ("vec2<float> SIZE 1 FILL 1.0", [one, one]),
        ("R32_SFLOAT SIZE 2 FILL 1.0", [one, one]),
        ("float SIZE 2 FILL 1", [0, 0]),
        ("int32 SIZE 2 FILL 1.0", [0, 0]),
        ("R32G32_SFLOAT SIZE 1 FILL 1.0", [0, 0]),
        ("float16 SIZE 4 FILL 1.0", [0, 0]),
        ("pair SIZE 1 FILL 7", [0, 7]),
        ("float SIZE 2 SERIES_FROM 1.0 INC_BY 2.0", [one, three]),
        ("float SIZE 2 SERIES_FROM 1.0 INC_BY 2", [one, one]),
        ("float DATA 1 3 END", [one, three]),
    ] {
        assert_eq!(stored(declaration, Scalar::U32), expected, "{declaration}");
    }
}

/// The bits of every value of up to 16 bits that an expectation accepts.
fn accepted(kind: &str, scalar: Scalar, expectation: &str) -> Vec<u64> {
    let job = job(&format!("#!amber\nBUFFER b DATA_TYPE {kind} DATA 0 END\nEXPECT b IDX 0 {expectation}\n"));
    let accepts = |bits| job.checks.iter().all(|check| matches!(check, Check::Values(check) if check.accepts(0, bits)));
    (0..1 << (8 * scalar.size())).filter(|&bits| accepts(bits)).collect()
}

#[test]
fn an_expected_half_is_not_rounded() {
    // From 1024 on, the halves are the whole numbers.
    let accepted = |expectation| accepted("float16", Scalar::F16, expectation);
    assert_eq!(accepted("TOLERANCE 0.8 EQ 1030.3"), [0x6406, 0x6407]);
    assert_eq!(accepted("TOLERANCE 1 EQ 1030.3"), [0x6406, 0x6407]);
    assert_eq!(accepted("TOLERANCE 1 EQ -1030"), [0xe405, 0xe406, 0xe407]);
    assert_eq!(accepted("EQ 1030.9"), [0x6406]);
    assert_eq!(accepted("GT 1030.9")[0], 0x6407);
    assert_eq!(accepted("LT 1030.1").iter().filter(|&&bits| bits < 0x8000).max(), Some(&0x6406));
}

#[test]
fn the_first_tolerance_holds_for_all_values() {
    let job =
        job("#!amber\nBUFFER b DATA_TYPE vec4<int32> SIZE 1 FILL 0\nEXPECT b IDX 0 TOLERANCE 2 0 0 9 EQ 5 5 5 5\n");
    let [Check::Values(check)] = &job.checks[..] else { panic!("{job:?}") };
    assert!((0..4).all(|lane| check.accepts(lane, 7) && !check.accepts(lane, 8)));
}
