//! Which files of a suite are tests, and what a case may do to its inputs and to the machine's memory.

use std::os::unix::fs::symlink;

use crate::fake_llc::{PASS, lab};
use crate::support::{Ran, Scratch};

const AMBER: &str = "#!amber\nBUFFER o DATA_TYPE uint32 DATA 0 END\nEXPECT o IDX 0 EQ 0\n";
const PIGLIT: &str = "/*!\n[config]\nkernel_name: k\n[test]\nglobal_size: 1 0 0\narg_out: 0 buffer int[1] 7\n!*/\n\
                      kernel void k(global int *o) { *o = 7; }\n";

fn check(scratch: &Scratch) -> Ran {
    scratch.gauntlet(&["check", "--suite", "suite"])
}

#[test]
fn scripts_inside_a_scenarios_folder_are_tests() {
    let lab = lab(&[("a", PASS)]);
    lab.write("suite/s/more/b.amber", AMBER).write("suite/s/c.cl", PIGLIT).write("suite/s/helper.cl", "int f();");
    check(&lab).exits(0).says("Checked 3 scenarios and 3 cases");
}

#[test]
fn a_file_that_looks_like_a_test_and_cannot_be_one_is_an_error() {
    let utf16: Vec<_> = PIGLIT.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, contents, cause) in [
        ("p.cl", PIGLIT.replace("/*!", "/* !").into_bytes(), "p.cl:2: this looks like a piglit test"),
        ("s/p.cl", PIGLIT.replace("/*!", "/**").into_bytes(), "p.cl:2: this looks like a piglit test"),
        ("p.cl", utf16, "save it as UTF-8"),
        ("t/scenarios.toml", "title = 't'\n[[case]]\n".into(), "scenarios.toml:2: this looks like a scenario"),
    ] {
        check(lab(&[("a", PASS)]).write(&format!("suite/{name}"), contents)).exits(2).says(cause);
    }
    for link in ["suite/gone.amber", "suite/more-tests"] {
        let lab = lab(&[("a", PASS)]);
        symlink("nowhere", lab.path(link)).unwrap();
        check(&lab).exits(2).says(&format!("{link}: cannot be read"));
    }
}

#[test]
fn files_that_are_no_tests_and_comments_in_latin_1_break_nothing() {
    let lab = lab(&[("a", PASS)]);
    lab.write("suite/s/a.ll", b"; true\n; Jos\xe9\n#include \"h.h\"\n").write("suite/s/h.h", b"; Jos\xe9\n");
    lab.write("suite/b.amber", [AMBER.as_bytes(), b"# Jos\xe9\n"].concat());
    lab.write("suite/c.cl", [b"// Jos\xe9\n", PIGLIT.as_bytes()].concat());
    lab.write("suite/helper.cl", b"// Jos\xe9\n").write("suite/binary.cl", b"\x7fELF\0\0");
    lab.write("suite/Cargo.toml", "[package]\n").write("suite/notes.txt", "[config]\n");
    symlink("build/compile_commands.json", lab.path("suite/compile_commands.json")).unwrap();
    symlink("..", lab.path("suite/s/top")).unwrap();
    check(&lab).exits(0).says("Checked 3 scenarios and 3 cases");
    lab.run(&[]).exits(0);
}

#[test]
fn each_named_suite_must_hold_a_test() {
    let lab = lab(&[("a", ": >ran")]);
    std::fs::create_dir(lab.path("empty")).unwrap();
    lab.write("helpers/helper.cl", "int f();");
    for folder in ["empty", "helpers"] {
        lab.run(&["--suite", folder]).exits(2).says(&format!("{folder}: holds no test"));
    }
    assert!(!lab.path("ran").exists());
}

#[test]
fn a_write_into_an_input_is_wrong_unless_the_case_allows_it() {
    let scratch = Scratch::new();
    scratch.write("s/k.cl", "kernel void k(global uint *a, global uint *o) { *o = *a; *a = ${VALUE}; }\n");
    let buffers = "layout(binding = 0) buffer A { uint a; };\nlayout(binding = 1) buffer O { uint o; };";
    scratch.write("s/k.comp", format!("#version 450\n{buffers}\nvoid main() {{ o = a; a = ${{VALUE}}; }}\n"));
    let case = |name: &str, value: u32, more: &str| {
        let arguments = format!("[{{ type = 'u32', input = [7]{more} }}, {{ type = 'u32', expect = [7] }}]");
        format!("[[case]]\nname = '{name}'\nsource = ['k.cl', 'k.comp']\ndefine.VALUE = {value}\narg = {arguments}\n")
    };
    let cases = [case("same", 7, ""), case("stray", 9, ""), case("scratch", 9, ", expect = 'any'")];
    scratch.write("s/scenario.toml", format!("title = 't'\n{}", cases.concat()));
    scratch.gauntlet(&["run", "--suite", "s", "--target", "pocl-7,lavapipe-26", "--output", "out"]).exits(1);
    let results = scratch.results("out");
    for kind in ["cl", "comp"] {
        let test = |name| format!("s/{name}.{kind}");
        results.has(&test("same"), "pass").has(&test("scratch"), "pass").has(&test("stray"), "wrong");
    }

    // The reproducer makes the same check.
    scratch.gauntlet(&["repro", "s/stray.cl@pocl-7", "--suite", "s", "--output", "bug"]).exits(0);
    Ran::from(&mut scratch.program("bug/repro.sh", &[])).exits(1).says("write into argument 0");
}

/// Runs the lab with a limit on memory, and with one more case that has this argument.
fn run_capped(argument: &str, megabytes: u32) -> (Scratch, Ran) {
    let lab = lab(&[("small", PASS)]);
    let big = format!("[[case]]\nname = 'big'\nsource = 'small.ll'\narg = {{ {argument} }}\n");
    lab.write("suite/s/scenario.toml", lab.read("suite/s/scenario.toml") + &big);
    let call =
        format!("ulimit -d {megabytes}000 && gauntlet run {} --output out --jobs 1", crate::fake_llc::LAB.join(" "));
    let ran = Ran::from(&mut lab.shell(&call));
    (lab, ran)
}

#[test]
fn a_case_that_cannot_get_its_memory_is_the_only_one_missing() {
    for argument in [
        "type = 'u32', count = '1 << 27', expect = 7",
        "type = 'u32', count = '1 << 27', input = 1, expect = 7",
        "type = 'u32', count = '3 << 24', input = 1, expect = 7",
        "type = 'u32', count = '1 << 24', lanes = 3, expect = 7",
    ] {
        let (lab, ran) = run_capped(argument, 300);
        ran.exits(4).says("out of memory");
        assert_eq!(lab.verdicts(), "big=missing small=ok", "{argument}");
    }
}

#[test]
fn lowering_holds_only_a_buffers_first_contents_and_its_expected_values() {
    for argument in ["type = 'u32', count = '1 << 24'", "type = 'u8', count = '1 << 14', lanes = 3, stride = 4096"] {
        let lab = lab(&[("a", PASS)]);
        let line = format!("arg = {{ {argument}, input = 1, expect = 7 }}\n");
        lab.write("suite/s/scenario.toml", lab.read("suite/s/scenario.toml") + &line);
        // That is less than three times the buffer.
        Ran::from(&mut lab.shell("ulimit -d 180000 && gauntlet check --suite suite")).exits(0);
    }
}
