//! Loads files from a scratch folder and looks at their jobs.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::job::{Arg, Check, Command, Comparison, Launch, ValueCheck};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn load_root(files: Files, path: impl Into<PathBuf>, wanted: &dyn Fn(&str) -> bool) -> Suite {
    Suite::load(&[Root { files, path: path.into() }], &LoneSource::default(), wanted).unwrap()
}

pub fn load(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Suite {
    load_in(tempfile::tempdir().unwrap().path(), files)
}

fn load_in(folder: &std::path::Path, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Suite {
    for (name, contents) in files {
        let path = folder.join("s").join(name.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    load_root(Files::Disk, folder, &|_| true)
}

/// A scenario with these cases, and sources that show what is put into them.
fn with_cases(cases: &str) -> Suite {
    load(&sources(cases))
}

fn sources(cases: &str) -> [(&'static str, String); 7] {
    [
        ("scenario.toml", &*format!("title = 't'\n{cases}")),
        ("k.cl", "#include \"inc/a.h\"\nend"),
        ("inc/a.h", "#include \"b.h\""),
        ("inc/b.h", "${ext} $${x}\n"),
        ("k.comp", "// first\n#version 450\nend"),
        ("k.ll", "${ext}"),
        ("two.bin", "\x01\0\x02\0"),
    ]
    .map(|(name, text)| (name, text.to_owned()))
}

#[track_caller]
pub fn jobs(suite: &Suite) -> Vec<(String, Job)> {
    assert_eq!(suite.problems, []);
    suite
        .scenarios
        .iter()
        .flat_map(|scenario| &scenario.cases)
        .map(|case| (case.name.clone(), (case.lower)().unwrap()))
        .collect()
}

pub fn parts(job: &Job) -> (&Launch, Vec<&ValueCheck>) {
    let Command::Launch(launch) = &job.work.commands[0] else { panic!("no launch") };
    (
        launch,
        job.checks
            .iter()
            .filter_map(|check| if let Check::Values(check) = check { Some(check) } else { None })
            .collect(),
    )
}

/// What loading and lowering find wrong, as `line: message`.
pub fn problems(suite: &Suite) -> String {
    let lowered = suite.scenarios.iter().flat_map(|scenario| &scenario.cases).filter_map(|case| (case.lower)().err());
    let all: Vec<_> = if suite.problems.is_empty() { lowered.collect() } else { suite.problems.clone() };
    all.iter().map(|problem| format!("{}: {}\n", problem.line.unwrap_or(0), problem.message)).collect()
}

#[test]
fn a_matrix_names_its_cases_and_fills_their_sources() {
    let jobs = jobs(&with_cases(
        r#"
        [defaults]
        define = { V = "${spell(T, N)}", lower = 1, N = 1 }
        [[case]]
        name = "a"
        source = ["k.cl", "k.comp"]
        matrix.T = ["u8"]
        matrix.N = [2, 8]
        matrix.op.add = { OP = { cl = "+" } }
        when = "N <= 4 || ext == 'cl'"
        [[case]]
        name = "b"
        like = "a"
        source = "k.ll"
        as = ["LL"]
        matrix = { N = false, op = false }
        arch = ["GFX942", "sm_70"]
        opt = [0, 2]
        when = "opt == 2 || arch == 'sm_70'"
        "#,
    ));
    let names: Vec<_> = jobs.iter().map(|(name, _)| name).collect();
    assert_eq!(
        names,
        [
            "a-u8-2-add.cl",
            "a-u8-2-add.comp",
            "a-u8-8-add.cl",
            "b-u8-O2.ll.gfx942",
            "b-u8-O0.ll.sm_70",
            "b-u8-O2.ll.sm_70"
        ]
    );
    let text = |case: usize| jobs[case].1.work.programs[0].text();
    assert_eq!(text(0), "#define T u8\n#define N 2\n#define OP +\n#define V uchar2\ncl ${x}\nend");
    assert_eq!(text(1), "// first\n#version 450\n#define T u8\n#define N 2\n#define V u8vec2\nend");
    assert_eq!(text(3), "ll");
    assert_eq!((jobs[4].1.work.arch.as_deref(), jobs[4].1.work.programs[0].opt), (Some("sm_70"), Some(0)));
}

const ARGUMENTS: &str = r#"
    [[case]]
    name = "a"
    source = "k.cl"
    groups = [2, 3]
    threads = 4
    arg = [
      { name = "a", type = "U8", lanes = 3, input = [1, 2, 3, 4, "2 + i", 0xff] },
      { name = "n", type = "i16", value = -2 },
      { type = "f32", lanes = 3, local = 2 },
      { null = true },
      { type = "u8", lanes = 3, count = 2, expect = "i == 1 ? any : a[i] * n - 0x31" },
      { type = "f16", input = { file = "two.bin" }, expect = [1.0, 0x7e01], ulp = "i + 1", also = "-0.0", any-zero = true },
    ]
    "#;

#[test]
fn arguments_are_padded_poisoned_and_checked() {
    let (_, job) = jobs(&with_cases(ARGUMENTS)).remove(0);
    let (launch, checks) = parts(&job);
    assert_eq!((&launch.groups[..], &launch.threads[..]), (&[2, 3][..], &[4, 1][..]));
    assert!(matches!(&launch.args[1..4], [Arg::Value(n, _), Arg::Local(32), Arg::Null] if n == &[0xfe, 0xff]));
    let buffers: Vec<_> = job.work.buffers.iter().map(|buffer| &buffer.bytes[..]).collect();
    // The first element is expected to be 0xcd, so its poison is another.
    assert_eq!(
        buffers,
        [&[1, 2, 3, 0xcd, 4, 6, 0xff, 0xcd][..], &[0x32, 0xcd, 0xcd, 0xcd, 0xcd, 0xcd, 0xcd, 0xcd], &[1, 0, 2, 0]]
    );
    assert_eq!(checks[0].unchecked.iter().collect::<Vec<_>>(), [1, 3, 7]);
    assert_eq!(
        checks[0].checked().map(|index| checks[0].expected[index]).collect::<Vec<_>>(),
        [0xcd, 0xc9, 0xc7, 0xc3, 0xd1]
    );
    assert_eq!((checks[1].readback, &checks[1].expected[..]), (1, &[0, 0x3c, 1, 0x7e][..]));
    assert!(checks[1].comparisons(1).any(|comparison| comparison == Comparison::Ulp(2.0)));
    assert_eq!([0x3c01, 0x3c02, 0].map(|bits| checks[1].accepts(0, bits)), [true, false, true]);
}

#[test]
fn what_would_be_ignored_or_misread_is_refused() {
    for (keys, cause) in [
        ("arg = { type = 'u8', input = [256], expect = 0 }", "256 does not fit in u8"),
        ("arg = { type = 'u8', input = [-1], expect = 0 }", "-1 does not fit in u8"),
        ("arg = { type = 'f16', expect = [1e9] }", "does not fit in f16"),
        ("arg = { type = 'u8', count = 4, expect = [1, 2, 3] }", "lists 3 values, but the argument has 4"),
        ("arg = { type = 'u8', count = 4, input = 1 }", "could not fail"),
        ("arg = { type = 'u8', count = 4, expect = 'any' }", "could not fail"),
        ("arg = { type = 'u8', count = 4, input = 'any', expect = 1 }", "`any` can only be an expected value"),
        ("arg = { type = 'f32', count = 4, input = 1, ulp = 1 }", "no meaning without `expect`"),
        ("arg = { type = 'f32', count = 4, expect = 1, absolute = inf }", "a tolerance is finite"),
        ("arg = { type = 'f32', value = 1, expect = 1 }", "no meaning together with `value`"),
        ("arg = { type = 'f31', count = 1, expect = 1 }", "unknown value `f31`"),
        ("arg = { name = 'a', type = 'u8', count = 1, expect = 'a[i]' }", "`a` has no value here"),
        ("let.a = 1\narg = { name = 'a', type = 'u8', input = [1], expect = 'a' }", "both an argument and"),
        ("diagnostic = 'x'", "needs `expect"),
        ("expect = 'rejected'\nsnapshot = true", "gives nothing for"),
        ("isa = { has = '(' }", "not a regular expression"),
        ("isa = { has = 'x', min = 0 }", "makes no difference"),
        ("when = false", "makes no test"),
        ("arch = ['gfx900', 'GFX900']", "two tests are named"),
        ("matrix.X = ['a/b']", "give it a named row"),
        ("define.i = 1", "set by the harness"),
        ("like = 'later'", "unknown earlier case"),
        ("standard = { h = 'x' }", "unknown extension `h`"),
        ("arch = '-o/tmp/x'", "not the name of a processor"),
        ("entry = '--help'", "must be one word"),
        ("standard = 'CL1.3'", "unknown standard `CL1.3`"),
        ("standard = 'CL1.2 -w'", "must be one word"),
        ("define.N = 46\nrequires = 'shaderInt${N}'", "did you mean"),
        ("min-llvm = '20 * 10'", "outside the limits"),
        ("timeout = 0", "must be above 0"),
        ("repeat =\u{a0}2", "U+00A0"),
        ("entry = \u{201c}k\u{201d}", "U+201C"),
    ] {
        let found = problems(&with_cases(&format!("[[case]]\nname = 'a'\nsource = 'k.cl'\n{keys}")));
        assert!(found.contains(cause), "{keys}: {found}");
    }
}

#[test]
fn a_mistake_in_an_include_is_shown_in_that_file() {
    let suite = load(&[
        ("scenario.toml", "title = 't'\ncase = { name = 'a', source = 'k.cl' }"),
        ("k.cl", "\n\n\n#include \"a.h\"\n"),
        ("a.h", "#include \"b.h\"\n${nothing}"),
        ("b.h", "\n\n\n"),
    ]);
    let problem = (suite.scenarios[0].cases[0].lower)().unwrap_err().to_string();
    assert!(problem.ends_with("a.h:2: unknown name `nothing`"), "{problem}");
}

#[test]
fn the_digest_follows_the_contents_and_not_the_place() {
    const FILES: crate::input::Embedded = &[
        ("suite/h.h", b"one\n"),
        ("suite/s/k.cl", b"#include \"../h.h\"\n"),
        ("suite/s/scenario.toml", b"title = 't'\ncase = { name = 'a', source = 'k.cl' }"),
        ("suite/t/scenario.toml", b"not TOML"),
    ];
    let embedded = load_root(Files::Embedded(FILES), "suite", &|name| name == "s");
    assert_eq!((embedded.scenarios.len(), embedded.problems.len()), (1, 0));
    let on_disk =
        |header: &[u8]| load(&[("../h.h", header), ("k.cl", FILES[1].1), ("scenario.toml", FILES[2].1)]).digest;
    assert_eq!(on_disk(b"one\r\n"), embedded.digest);
    assert_ne!(on_disk(b"two\n"), embedded.digest);
}

/// All of a job that decides its outcome.
fn essence(job: &Job) -> String {
    let mut work = job.work.clone();
    work.wants_code = false;
    let buffers: Vec<_> =
        work.buffers.drain(..).map(|buffer| (buffer.read_only, crate::input::digest(buffer.bytes))).collect();
    let checks = job.checks.iter().map(|check| match check {
        Check::Values(check) => {
            let each = check.checked().take(300).map(|index| {
                let bits = check.scalar.element(&check.expected, index);
                (index, bits, [0, bits ^ 1, bits ^ 4, bits ^ 64].map(|other| check.accepts(index, other)))
            });
            format!("{:?}", (check.scalar, check.unordered, each.collect::<Vec<_>>()))
        }
        Check::Snapshot => String::new(),
        other => format!("{other:?}"),
    });
    format!("{work:?} {buffers:?} {}", checks.collect::<String>())
}

pub fn shipped() -> Suite {
    load_root(Files::Disk, concat!(env!("CARGO_MANIFEST_DIR"), "/suite"), &|_| true)
}

#[test]
fn a_case_that_is_written_with_its_program_loads_as_the_same_job() {
    let (own, shipped) = (with_cases(ARGUMENTS), shipped());
    for scenario in own.scenarios.iter().chain(&shipped.scenarios) {
        let (case, mut job) = (&scenario.cases[0], (scenario.cases[0].lower)().unwrap());
        let [program] = &mut job.work.programs[..] else { continue };
        // The declarations stay, since a case sets specialization constants by their names.
        program.source = format!("${{not a formula}}\n#include \"absent.h\"\n{}", program.text()).as_str().into();
        let again = jobs(&load(&with_program(case, &job, "title", &[]).unwrap()));
        assert!(again.len() == 1 && essence(&again[0].1) == essence(&job), "{}", scenario.name);
    }
}

#[test]
fn an_extracted_case_is_the_only_test_of_its_scenario_and_the_same_job() {
    let folder = tempfile::tempdir().unwrap();
    let own =
        load_in(folder.path(), &sources(&format!("{ARGUMENTS}\nopt = [0, 2]\nmatrix.X.y = {{ Z = {{ cl = 0x10 }} }}")));
    let shipped = shipped();
    for scenario in own.scenarios.iter().chain(&shipped.scenarios) {
        let case = scenario.cases.last().unwrap();
        let job = (case.lower)().unwrap();
        let again = jobs(&load(&extract(Files::Disk, scenario, case, &job).unwrap()));
        assert!(again.len() == 1 && essence(&again[0].1) == essence(&job), "{}", scenario.name);
    }
}

#[test]
fn only_an_input_with_no_expected_value_must_stay_unchanged() {
    let buffers = ["input = 1", "input = 1, expect = 'any'", "input = 1, expect = 2", "lanes = 1"];
    let arguments = buffers.map(|keys| format!("{{ type = 'u32', count = 2, {keys} }}")).join(", ");
    let (_, job) = jobs(&with_cases(&format!("[[case]]\nname = 'a'\nsource = 'k.cl'\narg = [{arguments}]"))).remove(0);
    let read_only: Vec<_> = job.work.buffers.iter().map(|buffer| buffer.read_only).collect();
    assert_eq!((read_only, parts(&job).1.len()), (vec![true, false, false, false], 1));
}

#[test]
fn a_root_that_is_read_only_in_part_need_not_hold_a_wanted_test() {
    const FILES: crate::input::Embedded = &[("suite/helper.cl", b""), ("suite/s/scenario.toml", b"")];
    assert!(load_root(Files::Embedded(FILES), "suite", &|name| name == "helper").scenarios.is_empty());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_text_makes_a_harmless_name(text in "[-./ $'a\\PC]{0,8}") {
        let name = name_from(&text);
        prop_assert!(is_plain(&name) && !name.starts_with(['-', '.']), "{name}");
    }

    #[test]
    fn a_damaged_scenario_gives_jobs_or_problems_with_lines(at in 0..ARGUMENTS.len() - 3, cut in 0..3usize, with in "[-0-9a-z\\[\\]{}\"$=,.\n]{0,2}") {
        let found = problems(&with_cases(&format!("{}{with}{}", &ARGUMENTS[..at], &ARGUMENTS[at + cut..])));
        prop_assert!(found.lines().all(|line| !line.starts_with("0:")), "{found}");
    }
}
