use super::*;
use crate::job::pipeline::{Format, Named};
use crate::job::{Mismatch, Role};

/// Judges the first of some pictures of 2x2.
fn judge(format: &str, pictures: &[&[u8]], rule: PixelRule) -> Checked {
    let seen = Observation {
        readbacks: pictures.iter().map(|bytes| bytes.to_vec().into()).collect(),
        ..Observation::default()
    };
    let format = Format::named(format).unwrap();
    check(&PixelCheck { label: "probe".into(), readback: 0, format, width: 2, height: 2, rule }, &seen)
}

fn red([x, y, width, height]: [u32; 4], red: f64, tolerance: Tolerance) -> PixelRule {
    PixelRule::Colours {
        rect: Rect { x, y, width, height },
        colours: vec![[Some(red), None, None, Some(1.0)]],
        tolerance: [tolerance; 4],
    }
}

#[test]
fn a_probe_sees_its_own_rectangle_within_its_tolerance() {
    let outcome =
        |rule| judge("R8_UINT", &[&[7, 100, 7, 102]], rule).map_or_else(|finding| finding.outcome, |()| Outcome::Pass);
    assert_eq!(outcome(red([0, 0, 1, 2], 7.0, Tolerance::Absolute(0.0))), Outcome::Pass);
    assert_eq!(outcome(red([1, 0, 1, 2], 100.0, Tolerance::Absolute(2.0))), Outcome::Pass);
    assert_eq!(outcome(red([1, 0, 1, 2], 100.0, Tolerance::Absolute(1.9))), Outcome::Wrong);
    assert_eq!(outcome(red([1, 0, 1, 2], 100.0, Tolerance::Relative(0.021))), Outcome::Pass);
    assert_eq!(outcome(red([1, 0, 1, 2], 100.0, Tolerance::Relative(0.019))), Outcome::Wrong);
    assert_eq!(outcome(red([1, 1, 2, 1], 102.0, Tolerance::Absolute(0.0))), Outcome::Error);
    assert_eq!(outcome(red([0, 0, 0, 1], 7.0, Tolerance::Absolute(0.0))), Outcome::Error);
}

#[test]
fn no_tolerance_covers_a_nan() {
    let picture = [f32::NAN; 4].map(f32::to_le_bytes).concat();
    assert!(judge("R32_SFLOAT", &[&picture], red([0, 0, 2, 2], 1.0, Tolerance::Absolute(1e30))).is_err());
    assert!(judge("R32_SFLOAT", &[&picture, &[0; 16]], PixelRule::Rmse { other: 1, limit: 1e30 }).is_err());
}

/// The samples of a picture that a finding has, row by row.
fn drawn(finding: &Finding, role: Role) -> Vec<u8> {
    let (_, file) = finding.images.iter().find(|file| file.0 == role).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut samples).unwrap();
    samples
}

fn reds(finding: &Finding, role: Role) -> Vec<u8> {
    drawn(finding, role).into_iter().step_by(4).collect()
}

#[test]
fn a_failure_gives_the_worst_pixel_first_in_its_own_units_and_marks_what_is_not_checked() {
    let rule = red([0, 0, 1, 2], 1.0, Tolerance::Absolute(0.0));
    let finding = judge("R8_UNORM", &[&[254, 7, 51, 9]], rule).unwrap_err();
    assert!(finding.signature.starts_with("probe has wrong pixels [2 of 2, #"), "{}", finding.signature);
    assert_eq!(finding.detail, "2 of 2 pixels differ\nlargest error: 204 of 255 in red at (0, 1)");
    assert_eq!(finding.mismatches[0], Mismatch { at: "(0, 1)".into(), expected: "255".into(), actual: "51".into() });
    assert_eq!(reds(&finding, Role::Actual), [254, 7, 51, 9]);
    assert_eq!(reds(&finding, Role::Expected), [255, 160, 255, 96]);
    let difference = drawn(&finding, Role::Difference);
    assert!(
        matches!(difference[..], [100..200, 0, 0, 255, 160, 160, 160, 255, 255, 255, 100..=255, ..]),
        "{difference:?}"
    );
}

#[test]
fn alpha_is_drawn_and_floats_are_scaled() {
    let pixels = |last: [u8; 4]| [[9, 9, 9, 255], [9, 9, 9, 255], [9, 9, 9, 255], last].concat();
    let both = [&pixels([1, 2, 3, 0])[..], &pixels([1, 2, 3, 128])];
    let finding = judge("B8G8R8A8_SRGB", &both, PixelRule::Same { other: 1 }).unwrap_err();
    assert_eq!(drawn(&finding, Role::Actual), pixels([3, 2, 1, 0]));
    assert_eq!(drawn(&finding, Role::Expected), pixels([3, 2, 1, 128]));
    assert_eq!(reds(&finding, Role::Channels)[11..], [9, 3, 0, 9, 3, 0, 255, 128, 0, 255, 0]);

    let picture = [-10.0, 4.0, 1e30, f32::NAN].map(f32::to_le_bytes).concat();
    let finding = judge("R32_SFLOAT", &[&picture], red([0, 0, 2, 2], 16.0, Tolerance::Absolute(0.0))).unwrap_err();
    assert!(finding.detail.contains("1 have a NaN") && finding.detail.ends_with("colours go from 0 to 16"));
    assert_eq!(drawn(&finding, Role::Actual)[4..], [64, 64, 64, 255, 255, 255, 255, 255, 255, 0, 255, 255]);
}

#[test]
fn two_pictures_are_as_far_apart_as_each_measure_says() {
    let passes = |other: &[u8], rule| judge("R8_UNORM", &[&[0, 0, 0, 128], other], rule).is_ok();
    assert!(passes(&[0, 0, 0, 128], PixelRule::Same { other: 1 }));
    assert!(!passes(&[0, 0, 1, 128], PixelRule::Same { other: 1 }));
    assert!(!passes(&[0, 0, 0, 128, 0], PixelRule::Same { other: 1 }));
    assert!(passes(&[0, 0, 2, 126], PixelRule::Near { other: 1, limit: 2.0 }));
    assert!(!passes(&[0, 0, 3, 128], PixelRule::Near { other: 1, limit: 2.0 }));
    assert!(passes(&[0, 0, 6, 128], PixelRule::Rmse { other: 1, limit: 3.0 }));
    assert!(!passes(&[0, 0, 6, 128], PixelRule::Rmse { other: 1, limit: 2.9 }));
    assert!(passes(&[128, 0, 0, 0], PixelRule::HistogramEmd { other: 1, limit: 0.0 }));
    // A quarter of the pixels move by half the range.
    assert!(passes(&[0; 4], PixelRule::HistogramEmd { other: 1, limit: 0.125 }));
    assert!(!passes(&[0; 4], PixelRule::HistogramEmd { other: 1, limit: 0.124 }));
}

#[test]
fn an_alpha_that_is_not_checked_is_opaque() {
    let colours = vec![[Some(1.0), None, None, None]; 4];
    let golden = Golden { colours, distances: vec![[0.0; 4]], ..Golden::default() };
    let finding = judge("R8G8B8A8_UNORM", &[&[0; 16]], PixelRule::Golden(golden)).unwrap_err();
    assert_eq!(drawn(&finding, Role::Expected)[..4], [255, 0, 0, 255]);
    assert_eq!(drawn(&finding, Role::Actual)[..4], [0, 0, 0, 255]);
}

#[test]
fn a_value_that_the_format_lacks_may_become_either_neighbour_and_no_other() {
    for (format, value, right) in [
        ("R16_UNORM", 0.5, 32767..=32768u16),
        ("R16_UNORM", 0.2, 13107..=13107),
        ("R16_UNORM", 1.5, 65535..=65535),
        ("R16_SNORM", -0.5, 0xc000..=0xc001),
        ("R16_SFLOAT", 0.1, 0x2e66..=0x2e67),
        ("R16_SFLOAT", 1.0001, 0x3c00..=0x3c01),
        ("R16_SFLOAT", -2.0, 0xc000..=0xc000),
        ("R16_SFLOAT", 1e-7, 1..=2),
        ("R16_SFLOAT", 1e9, 0x7bff..=0x7c00),
    ] {
        let colours = vec![[Some(value), None, None, None]; 4];
        let golden = Golden { colours, distances: vec![[0.0; 4]], is_rounded: true, ..Golden::default() };
        for bits in right.start() - 1..=right.end().saturating_add(1) {
            let passes = judge(format, &[&bits.to_le_bytes().repeat(4)], PixelRule::Golden(golden.clone())).is_ok();
            assert_eq!(passes, right.contains(&bits), "{value} as {bits:#x} of {format}");
        }
    }
}
