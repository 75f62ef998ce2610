use proptest::prelude::*;

use crate::job::{Arg, Comparison, Job};
use crate::scenario::tests::{jobs, load, parts, problems, seeded, shipped};

const FILE: &str = "/*! A comment for Doxygen. */
/*!
[config]
build_options: -D A=1    # a comment
require_device_extensions: cl_khr_fp16
kernel_name: k
dimensions: 2
global_size: 4 6 0

[test]
name: a + b
local_size: 2 3 0
arg_out: 0 buffer short3[2] repeat -1 010 \\  # octal
                            0x10 0 tolerance 2
arg_in: 1 half2 -0x1.8p0 INF
arg_in: 2 buffer int[1] NULL
arg_in: 3 int4 NULL

[test]
name: a + b
local_size: NULL
arg_in: 0 buffer uchar[4] random
arg_out: 0 buffer float[1] 1e3 tolerance 2 ulp
!*/
";

#[test]
fn a_header_becomes_launches_of_one_program() {
    let jobs = jobs(&load(&[("t.cl", FILE), ("library.cl", "/*! No test. */")]));
    let [(first_name, first), (second_name, second)] = &jobs[..] else { panic!("{} jobs", jobs.len()) };
    assert_eq!([first_name, second_name], ["a_+_b.cl", "a_+_b-2.cl"]);
    assert_eq!(first.work.programs, second.work.programs);
    assert_eq!(first.work.programs[0].flags, ["-D", "A=1"]);
    assert!(first.work.features().eq(["cl_khr_fp16"]));

    let (launch, checks) = parts(first);
    assert_eq!((&launch.groups[..], &launch.threads[..]), (&[2, 2][..], &[2, 3][..]));
    assert!(
        matches!(&launch.args[1..], [Arg::Value(half, _), Arg::Local(8), Arg::Local(16)] if half == &[0, 0xbe, 0, 0x7c])
    );
    let expected: Vec<_> =
        checks[0].checked().map(|index| (index, checks[0].scalar.element(&checks[0].expected, index))).collect();
    assert_eq!(expected, [(0, 0xffff), (1, 8), (2, 16), (4, 0), (5, 0xffff), (6, 8)]);
    assert_eq!((checks[0].comparison, checks[0].poisoned), (Comparison::Absolute(2.0), true));

    let (launch, checks) = parts(second);
    assert_eq!((&launch.groups[..], &launch.threads[..]), (&[4, 6][..], &[][..]));
    assert_eq!((checks[0].comparison, checks[0].poisoned), (Comparison::Ulp(2.0), false));
}

/// The job of a file with one test.
fn job_of(entries: &str, source: &str) -> Job {
    let file = format!("/*!\n[config]\nkernel_name: k\n{entries}\n!*/\n{source}");
    jobs(&load(&[("t.cl", file)])).remove(0).1
}

#[test]
fn a_tolerance_that_accepts_any_value_checks_nothing() {
    for (scalar, widest, unit) in
        [("float", 1u64 << 24, "ulp"), ("double", 1 << 53, "ulp"), ("half", 2048, "ulp"), ("uchar", 255, "")]
    {
        for (most, checked) in [(widest - 1, 1), (widest, 0)] {
            let job = job_of(&format!("[test]\narg_out: 0 buffer {scalar}[1] 3 tolerance {most} {unit}"), "");
            assert_eq!(parts(&job).1[0].checked().count(), checked, "{scalar} {most}");
        }
    }
}

#[test]
fn a_ulp_is_the_distance_above_the_expected_value() {
    let job = job_of("[test]\narg_out: 0 buffer float[4] 1 -0x1.fffffep1 1.5 inf tolerance 4 ulp", "");
    let check = parts(&job).1[0];
    let accepted_steps = |index| {
        let expected = check.scalar.element(&check.expected, index);
        let steps: Vec<_> = (-20..20).filter(|&by| check.accepts(index, expected.wrapping_add_signed(by))).collect();
        (steps[0], steps[steps.len() - 1])
    };
    assert_eq!([0, 1, 2, 3].map(accepted_steps), [(-8, 4), (-4, 2), (-4, 4), (0, 0)]);
}

#[test]
fn device_features_are_named_without_their_prefix() {
    assert!(job_of("require_device_features: int64 pipes", "").work.features().eq(["i64", "__opencl_c_pipes"]));
}

#[test]
fn an_input_is_read_only_where_its_parameter_says_so() {
    let inputs: String = (0..4).map(|index| format!("\narg_in: {index} buffer int[1] 0")).collect();
    let read_only = |source: &str| {
        let buffers = job_of(&format!("[test]{inputs}"), source).work.buffers;
        buffers.iter().map(|buffer| buffer.read_only).collect::<Vec<_>>()
    };
    let kernel = "__kernel void k(global int *a, global const int *b,\n __constant int* c, global int *const d) {}";
    assert_eq!(read_only(kernel), [false, true, true, false]);
    assert_eq!(read_only(&format!("#if 0\n{kernel}\n#else\nkernel void k(OTHER) {{}}\n#endif")), [false; 4]);
    assert_eq!(read_only("kernel void k(THREE, global const int *d) {}"), [false; 4]);
}

#[test]
fn mistakes_are_named_with_their_line() {
    for (from, to, cause) in [
        ("kernel_name", "kernel_nam", "6: unknown key of [config] `kernel_nam`; did you mean `kernel_name`?"),
        ("cl_khr_fp16", "cl_khr_pf16", "5: unknown feature or extension `cl_khr_pf16`"),
        ("[test]", "[tests]", "10: unknown section `tests`"),
        ("2 3 0", "3 3 0", "10: global_size [4, 6] is not a whole"),
        ("010 \\", "010", "14: this line is neither"),
        (" INF", "", "15: the argument lists 1 values, but has 2"),
        ("-1 010", "1.5 010", "13: `1.5` is not a value of type i16"),
        ("arg_in: 2", "arg_in: 4", "10: argument 2 is missing"),
        ("arg_in: 2", "arg_in: 1", "16: argument 1 is given twice"),
        ("uchar[4]", "uchar[5]", "23: argument 0 differs in kind or size"),
        ("short3[2]", "short3[999999999]", "10: the buffers take more than the limit"),
        ("2 ulp", "2 ulps", "23: `ulps` follows the end"),
        ("[config]", "", "there is no [config] section"),
    ] {
        let found = problems(&load(&[("t.cl", FILE.replacen(from, to, 1))]));
        assert!(found.contains(cause), "{to}: {found}");
    }
}

#[test]
fn a_subtest_is_written_with_its_own_header_and_no_other() {
    let suite = load(&[("t.cl", FILE)]);
    for case in &suite.scenarios[0].cases {
        let job = (case.lower)().unwrap();
        let again = jobs(&load(&[("t.cl", crate::scenario::as_piglit(case, &job).unwrap())]));
        assert_eq!((again.len(), &again[0].1.work.programs[0].flags), (1, &job.work.programs[0].flags));
        assert_eq!(format!("{:?}", parts(&again[0].1)), format!("{:?}", parts(&job)));
    }
}

#[test]
fn a_job_that_is_written_for_piglit_keeps_its_launch_and_its_answers() {
    let suite = shipped();
    let firsts =
        suite.scenarios.iter().filter_map(|scenario| scenario.cases.iter().find(|case| case.name.ends_with(".cl")));
    let mut launches = 0;
    for job in firsts.map(|case| (case.lower)().unwrap()).filter(|job| !job.work.commands.is_empty()) {
        let Ok(text) = super::write(&job) else { continue };
        let again = jobs(&load(&[("t.cl", &text)])).remove(0).1;
        let essence = |job: &Job| {
            let (launch, checks) = parts(job);
            let args = launch.args.iter().map(|arg| match arg {
                Arg::Local(_) | Arg::Null => String::new(),
                Arg::Value(bytes, _) => format!("{bytes:?}"),
                other => format!("{other:?}"),
            });
            let inputs: Vec<_> = job.work.buffers.iter().map(|buffer| buffer.bytes.clone()).collect();
            let unchecked: Vec<_> = checks.iter().map(|check| check.unchecked.clone()).collect();
            (launch.groups.clone(), launch.threads.clone(), args.collect::<Vec<_>>(), inputs, unchecked)
        };
        assert!(essence(&again) == essence(&job), "{text}");
        for (old, new) in parts(&job).1.into_iter().zip(parts(&again).1) {
            for (index, bits) in old.checked().map(|index| (index, old.scalar.element(&old.expected, index))) {
                assert!(
                    new.accepts(index, bits) && new.accepts(index, bits ^ 2) == old.accepts(index, bits ^ 2),
                    "{index} in {text}"
                );
            }
        }
        launches += 1;
    }
    assert!(launches >= 15, "{launches}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_header_gives_jobs_or_problems_with_lines(at in 0..FILE.len() - 3, cut in 0..3usize, with in "[-0-9a-z\\[\\]\\\\#:é \n]{0,2}") {
        let found = problems(&load(&[("t.cl", format!("{}{with}{}", &FILE[..at], &FILE[at + cut..]))]));
        prop_assert!(found.lines().all(|line| !line.starts_with("0:")), "{found}");
    }
}
