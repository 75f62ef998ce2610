//! Scenario files and lone sources, as users write them and get them wrong.

use std::fs;

use crate::support::{Ran, Scratch, repository};

const FIXTURE: &str = "tests/format-1/keys";
const POCL: [&str; 2] = ["--target", "pocl-7"];

/// A scenario whose one case has these keys besides its name and source.
fn scenario(keys: &str) -> String {
    format!("title = 't'\n[[case]]\nname = 'a'\nsource = 'k.cl'\n{keys}\n")
}

fn listed(scratch: &Scratch, suite: &str) -> String {
    scratch.gauntlet(&["list", &format!("--suite={suite}"), "--target", "llvm-22"]).exits(0).stdout.clone()
}

#[test]
fn a_scenario_of_format_1_runs() {
    let scratch = Scratch::new();
    scratch
        .gauntlet(
            &[&["run", "--suite", &repository(FIXTURE), "--target", "llvm-22", "--output", "out"], &POCL[..]].concat(),
        )
        .exits(0);
    let results = scratch.results("out");
    for test in ["launch-i64-three.cl@pocl-7", "refused-i64-three.cl@pocl-7", "code-i64-three-O2.cl.gfx900@llvm-22"] {
        results.has(test, "pass");
    }
    assert_eq!((results.0.len(), &results.of("launch")["depth"]), (3, &"executed".into()));
}

#[test]
fn a_new_scenario_runs_at_once_and_can_fail() {
    let scratch = Scratch::new();
    scratch.gauntlet(&["new", "--", "-my suite/première"]).exits(0).says("gauntlet run --suite './-my suite/première'");
    let run = |output| {
        let targets = ["--target", "lavapipe-26", "--target", "llvm-22"];
        scratch
            .gauntlet(&[&["run", "65537", "--suite", "./-my suite", "--output", output], &targets[..], &POCL].concat())
    };
    run("new").exits(0);
    scratch.results("new").has(".cl@pocl-7", "pass").has(".comp@lavapipe-26", "pass").has(".hip@llvm-22", "pass");

    let (kernel, shader) = ("-my suite/première/kernel.cl", "-my suite/première/kernel.comp");
    scratch.write(kernel, scratch.read(kernel).replace("  result[i]", "  if (i != 200) result[i]"));
    scratch.write(shader, scratch.read(shader).replace("+ i;", "+ i + uint(i == 7u);"));
    run("edited").exits(1).says("1 of 256 u32 elements differ").says("never written");
    scratch.results("edited").has(".cl@pocl-7", "wrong").has(".comp@lavapipe-26", "wrong");

    scratch.gauntlet(&["new", "./-my suite/première"]).exits(2).says("is there already");
    assert!(scratch.read(kernel).contains("i != 200"));
}

#[test]
fn check_reports_every_mistake_with_its_line() {
    let scratch = Scratch::new();
    let text = r#"titel = "t"
        [[case]]
        name = "one"
        source = "k.cl"
        thread = [1]
        groups = "2 *"
        [[case]]
        name = "two"
        source = "missing.cl"
        [[case]]
        name = "three"
        source = "k.cl"
        arg = [
          { type = "u32", count = 4, expect = [1, 2, 3] },
        ]
    "#;
    scratch.write("s/a/scenario.toml", text).write("s/a/k.cl", "").write("s/b/scenario.toml", "title = \n\nx = 'y");
    let ran = scratch.gauntlet(&["check", "--suite", "s"]);
    ran.exits(2)
        .says("s/a/scenario.toml:1: unknown key `titel`; did you mean `title`?")
        .says("s/a/scenario.toml:5: unknown key `thread`; did you mean `threads`?")
        .says("s/a/scenario.toml:6: `groups`: the formula ends where a value is needed")
        .says("s/a/scenario.toml:9: `source`: s/a/missing.cl: cannot be read")
        .says("s/a/scenario.toml:14: `expect`: lists 3 values, but the argument has 4")
        .says("s/b/scenario.toml:1: ")
        .says("s/b/scenario.toml:3: ")
        .says("7 errors");
}

#[test]
fn a_broken_file_fails_the_gate_and_stops_no_other() {
    let scratch = Scratch::new();
    scratch
        .write("s/good/scenario.toml", scenario(""))
        .write("s/good/k.cl", "kernel void k() {}")
        .write("s/bad/scenario.toml", b"\xff\xfet\0");
    scratch
        .gauntlet(&["run", "--suite", "s", "--target", "llvm-22", "--output", "out"])
        .exits(1)
        .says("save it as UTF-8");
    scratch.results("out").has("good/a.cl", "pass").has("bad/scenario.toml", "error");
}

#[test]
fn files_as_people_save_them_give_the_same_tests() {
    let scratch = Scratch::new();
    let read = |name| fs::read_to_string(repository(&format!("{FIXTURE}/every-key/{name}"))).unwrap();
    let untidy = |text: String| format!("\u{feff}{}", text.trim_end().replace("  ", "\t").replace('\n', " \r\n"));
    let shouted = read("scenario.toml")
        .replace("kernel.h", "KERNEL.H")
        .replace("[\"cl\"]", "[\"CL\"]")
        .replace("gfx900", "GFX900");
    let shouted = shouted.replace("\"f32\"", "\"F32\"").replace("CL1.2", "cl1.2").replace("The keys", "Die Schlüssel");
    scratch
        .write("-a b/every-key/SCENARIO.TOML", untidy(shouted))
        .write("-a b/every-key/KERNEL.H", untidy(read("kernel.h")));
    std::os::unix::fs::symlink("an editor's lock", scratch.path("-a b/every-key/.#KERNEL.H")).unwrap();
    assert_eq!(listed(&scratch, "-a b"), listed(&scratch, &repository(FIXTURE)));
    scratch.gauntlet(&[&["run", "launch", "--suite=-a b", "--output", "out"], &POCL[..]].concat()).exits(0);
    scratch.results("out").has("launch", "pass");
}

#[test]
fn a_lone_source_is_a_test_that_it_compiles() {
    let scratch = Scratch::new();
    scratch.write("My Kernel.CL", "#include \"value.h\"\n// ${as it is}\nkernel void k(global int *p) { *p = VALUE; }");
    scratch.write("value.h", "#define VALUE GIVEN");
    let run = |output, flags: &[&str]| {
        let call = ["run", "--suite", "My Kernel.CL", "--arch", "GFX942", "--target", "llvm-22", "--output", output];
        scratch.gauntlet(&[&call[..], flags].concat())
    };
    run("with", &["--", "-DGIVEN=1"]).exits(0);
    scratch.results("with").has("My_Kernel/compile.cl.gfx942@llvm-22", "pass");
    run("without", &[]).exits(1).says("GIVEN");
    scratch
        .gauntlet(&["check", "--suite", "value.h"])
        .exits(2)
        .says("neither its extension nor its text tells its language");
}

#[test]
fn names_and_paths_stay_harmless() {
    let scratch = Scratch::new();
    let folder = "s/-rf $(touch hit); `touch hit`";
    scratch.write(&format!("{folder}/scenario.toml"), scenario("").replace("k.cl", "-o $(touch hit).cl"));
    scratch.write(&format!("{folder}/-o $(touch hit).cl"), "not OpenCL C");
    scratch.write("s/p.cl", "/*!\n[config]\n[test]\nname: ../../../../hit\nkernel_name: k\n!*/ not OpenCL C");
    let names = listed(&scratch, "s");
    assert_eq!(names, "_rf___touch_hit____touch_hit_/a.cl@llvm-22\np/_._.._.._.._hit.cl@llvm-22\n");
    scratch.gauntlet(&["run", "--suite", "s", "--target", "llvm-22", "--output", "a/b/c/out"]).exits(1);
    scratch.results("a/b/c/out").has("/a.cl", "rejected").has("hit.cl", "rejected");
    assert_eq!(
        Ran::from(&mut scratch.shell("find . -type f ! -path './s/*' ! -path './a/b/c/out/*'")).exits(0).stdout,
        ""
    );

    for (from, to, cause) in [
        ("'a'", "'../a'", "must be made of"),
        ("'a'", "'-a'", "must be made of"),
        ("k.cl", "/k.cl", "must be relative"),
    ] {
        scratch.write("t/scenario.toml", scenario("").replace(from, to)).write("t/k.cl", "");
        scratch.gauntlet(&["check", "--suite", "t"]).exits(2).says(cause);
    }
}

/// Runs the program with little memory and little processor time, which a refusal that came late would run out of.
fn capped(scratch: &Scratch, seconds: u32, call: &str) -> Ran {
    Ran::from(&mut scratch.shell(&format!("ulimit -d 300000 -t {seconds} && gauntlet {call}")))
}

#[test]
fn input_past_a_limit_is_refused_within_a_memory_cap() {
    let axes: String = (0..30).map(|axis| format!("matrix.A{axis} = [1, 2, 3, 4, 5, 6, 7, 8]\n")).collect();
    let doubling: String = (1..40).map(|n| format!("define.A{n} = '${{A{0}}}${{A{0}}}'\n", n - 1)).collect();
    let output = |keys: &str| format!("arg = {{ type = 'u64', {keys} }}");
    for (keys, source, cause) in [
        (format!("tags = [{}]", "1,".repeat(3 << 20)), "", "larger than the limit of 4 MiB"),
        (format!("let.a = {}", "[".repeat(100_000)), "", "scenario.toml:5: "),
        (format!("when = '{}1'", "(".repeat(60_000)), "", "nested deeper than the limit of 128"),
        (format!("when = '{}1'", " ".repeat(70_000)), "", "longer than the limit of 64 KiB"),
        (axes, "", "more than the limit of 1000000 combinations"),
        (format!("define.A0 = 'x'\n{doubling}"), "${A39}", "limit of"),
        (output("count = '1 << 28', expect = 0"), "", "more than the limit of 1024 MiB"),
        (output("count = '1 << 70', expect = 0"), "", "outside the limits"),
        (output("count = '1 << 30', lanes = 4096, expect = 0"), "", "more than the limit of 1024 MiB"),
        (
            output("count = 1000000, expect = 'sum(k, 0, 1000000, k)'"),
            "",
            "more than the limit of 1000000000 operations",
        ),
        (output("count = 1000000, expect = 'sum(k, 0, i, k)'"), "", "1000000000 operations"),
        (output("count = 1000000, expect = 'i < 9 ? 0 : sum(j, 0, 9, sum(k, j, i, k))'"), "", "1000000000 operations"),
        (
            output("name = 'x', count = 1000000, input = 'sum(k, 0, 200, k)', expect = 'sum(k, 0, 200, x[k])'"),
            "",
            "1000000000 operations",
        ),
        (output("count = 25000, expect = 'sum(k, 0, i, k)', ulp = 'sum(k, 0, i, k)'"), "", "1000000000 operations"),
        (output("count = 'sum(a, 0, 100000, sum(b, 0, a, b))', expect = 0"), "", "1000000000 operations"),
        (output("count = 1000000, expect = '[sum(k, 0, i, k), 0][i % 2]'"), "", "1000000000 operations"),
        (output("count = 1000000, expect = 'sum(a, 0, i, sum(b, 0, a % 2, 1))'"), "", "1000000000 operations"),
        (output("count = 4000, expect = 'sum(k, 0, sum(j, 0, i, j), k)'"), "", "1000000000 operations"),
        (
            output("count = 4000, expect = 'sum(j, 0, i % 9, 1) > 0 ? sum(k, 0, i * 200, k) : 0'"),
            "",
            "1000000000 operations",
        ),
        (format!("deep = {}{}", "[".repeat(100), "]".repeat(100)), "", "nested deeper than the limit of 80"),
        ("repeat = 1001".into(), "", "outside the limits, 1 to 1000"),
        (String::new(), "#include \"k.cl\"\n#include \"k.cl\"", "nested deeper than the limit of 16"),
        (String::new(), &"#include \"empty.h\"\n".repeat(2000), "more than the limit of 1000 includes"),
        (String::new(), "#include \"huge.h\"", "larger than the limit of 64 MiB"),
    ] {
        let scratch = Scratch::new();
        scratch.write("s/scenario.toml", scenario(&keys)).write("s/k.cl", source).write("s/empty.h", "");
        fs::File::create(scratch.path("s/huge.h")).unwrap().set_len(1 << 32).unwrap();
        capped(&scratch, 10, "check --suite s").exits(2).says(cause);
    }
}

#[test]
fn a_hundred_thousand_tests_are_listed_within_a_memory_cap() {
    let scratch = Scratch::new();
    let axes: String = (0..5).map(|axis| format!("matrix.A{axis} = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n")).collect();
    scratch.write("s/scenario.toml", scenario(&(axes + "arg = { type = 'u32', count = 1000000, expect = 'i' }")));
    scratch.write("s/k.cl", "// A large source is held once.\n".repeat(1000));
    assert_eq!(capped(&scratch, 120, "list --suite s --target llvm-22").exits(0).stdout.lines().count(), 100_000);
}

#[test]
fn the_committed_schema_is_fresh_and_the_manual_has_its_keys() {
    let printed = Scratch::new().gauntlet(&["schema"]).exits(0).stdout.clone();
    let committed = fs::read_to_string(repository("docs/scenario.schema.json")).unwrap();
    assert!(printed == committed, "run `gauntlet schema > docs/scenario.schema.json`");

    let schema: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let page = |name| fs::read_to_string(repository(&format!("docs/{name}.md"))).unwrap();
    let manual = ["scenarios", "steps", "textures", "draws"].map(page).concat();
    let case = &schema["definitions"]["case"];
    for table in [case, &case["properties"]["arg"]["anyOf"][0], &case["properties"]["isa"]["anyOf"][0]] {
        for key in table["properties"].as_object().unwrap().keys() {
            assert!(
                manual.contains(&format!("`{key}`")) || manual.contains(&format!("`{key} = ")),
                "{key} is not in the manual"
            );
        }
    }
}
