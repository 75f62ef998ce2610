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
    assert_eq!(
        (&first.work.programs[0].flags[..], &first.work.requires[..]),
        (&["-D".to_owned(), "A=1".into()][..], &["cl_khr_fp16".to_owned()][..])
    );

    let (launch, checks) = parts(first);
    assert_eq!((&launch.groups[..], &launch.threads[..]), (&[2, 2][..], &[2, 3][..]));
    assert!(
        matches!(&launch.args[1..], [Arg::Value(half), Arg::Local(8), Arg::Local(16)] if half == &[0, 0xbe, 0, 0x7c])
    );
    let expected: Vec<_> =
        checks[0].checked().map(|index| (index, checks[0].scalar.element(&checks[0].expected, index))).collect();
    assert_eq!(expected, [(0, 0xffff), (1, 8), (2, 16), (4, 0), (5, 0xffff), (6, 8)]);
    assert_eq!((checks[0].comparison, checks[0].poisoned), (Comparison::Absolute(2.0), true));

    let (launch, checks) = parts(second);
    assert_eq!((&launch.groups[..], &launch.threads[..]), (&[4, 6][..], &[][..]));
    assert_eq!((checks[0].comparison, checks[0].poisoned), (Comparison::Ulp(2.0), false));
}

#[test]
fn only_the_tolerance_that_stands_for_any_value_turns_a_check_off() {
    for (ulp, checked) in [("16777215 ulp", 1), ("16777216 ulp", 0)] {
        let job = jobs(&load(&[("t.cl", FILE.replace("2 ulp", ulp))])).remove(1).1;
        assert_eq!(parts(&job).1[0].checked().count(), checked);
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    for (from, to, cause) in [
        ("kernel_name", "kernel_nam", "6: unknown key of [config] `kernel_nam`; did you mean `kernel_name`?"),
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
            let args = launch
                .args
                .iter()
                .map(|arg| if let Arg::Local(_) | Arg::Null = arg { String::new() } else { format!("{arg:?}") });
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
