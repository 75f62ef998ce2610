//! The device libraries: ROCm's, libdevice, and the harness's own OpenCL C built-in functions.

use crate::support::{Ran, Scratch, repository};

const TARGET: &str = "llvm-22+emulator";

/// A scenario `s` with one kernel, which must turn 0 into 1.
fn suite(file: &str, source: &str) -> Scratch {
    let scratch = Scratch::new();
    let case = format!("name = 'k'\nsource = '{file}'\narg = [{{ type = 'f32', input = [0], expect = [1] }}]");
    scratch.write("suite/s/scenario.toml", format!("title = 't'\n[[case]]\nthreads = [1]\n{case}"));
    scratch.write(&format!("suite/s/{file}"), source);
    scratch
}

#[test]
fn built_in_functions_are_right_at_their_edge_values() {
    let (scratch, suite) = (Scratch::new(), repository("tests/program/built-ins"));
    let run = |more: &[&str]| scratch.gauntlet(&[&["run", "--suite", &suite, "--target", TARGET], more].concat());
    run(&["--arch", "sm_90"]).exits(0).says("Values checked: 16 tests");
    run(&["--arch", "gfx1100", "generic"]).exits(0).says("Values checked: 2 tests");
}

#[test]
fn a_result_has_the_code_before_and_after_linking() {
    let scratch = suite("k.hip", "__global__ void k(float *p) { *p = expf(*p); }");
    scratch.gauntlet(&["run", "--suite", "suite", "--target", TARGET, "--output", "out"]).exits(0);
    let results = scratch.results("out");
    for (processor, call, instruction) in
        [("sm_90", "__nv_expf", "ex2.approx"), ("gfx1100", "__ocml_exp_f32", "v_exp_f32")]
    {
        let files = &results.has(processor, "pass").of(processor)["files"];
        let [code, linked] =
            ["code", "linked"].map(|role| scratch.read(&format!("out/{}", files[role].as_str().unwrap())));
        assert!(code.contains(call) && !code.contains(instruction), "{code}");
        assert!(linked.contains(instruction), "{linked}");
    }
}

#[test]
fn without_libdevice_only_a_program_that_needs_it_is_a_skip() {
    for (value, outcome) in [("exp(*p)", "skip"), ("fmax(*p, 1)", "pass")] {
        let scratch = suite("k.cl", &format!("kernel void k(global float *p) {{ *p = {value}; }}"));
        let mut run = scratch.command(&["run", "--suite", "suite", "--target", TARGET, "--output", "out"]);
        Ran::from(run.env("GAUNTLET_NO_PTXAS", "1")).exits(0);
        scratch.results("out").has("sm_90", outcome);
    }
}

#[test]
fn a_report_repeats_the_linking_of_a_program_that_fails() {
    let refused = r#"__asm__ volatile("mov.b32 %0, %%nothing;" : "=f"(*p));"#;
    let scratch = suite("k.cl", &format!("kernel void k(global float *p) {{ *p = exp(*p); {refused} }}"));
    scratch.gauntlet(&["repro", &format!("s/k.cl.sm_90@{TARGET}"), "--suite", "suite", "--output", "bug"]).exits(0);
    let ran = Ran::from(&mut scratch.program("bug/repro.sh", &[]));
    ran.exits(255).says("library.bc").says("%nothing");
    assert!(scratch.read("bug/output.s").contains("ex2.approx"));
}
