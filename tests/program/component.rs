//! A failure names the part of its target that is at fault, and is listed under that part.

use serde_json::json;

use crate::made_up::{MadeUp, ended};
use crate::parts::NEGATED_QUOTIENT;
use crate::support::Scratch;

const SHADER: &str = "#version 450\nlayout(local_size_x = 1) in;\nvoid main() { BODY }\n";

#[test]
fn a_failure_of_the_front_end_stays_out_of_the_drivers_file_and_baseline() {
    let scratch = Scratch::new();
    scratch
        .write("s/good.comp", SHADER.replace("BODY", ""))
        .write("s/bad.comp", SHADER.replace("BODY", "undeclared();"));
    scratch.write("known/.keep", "");
    let run = || {
        let suite = ["--suite", "s/good.comp", "--suite", "s/bad.comp", "--expectations", "known"];
        scratch.gauntlet(&[&["run", "--target", "lavapipe-26", "--output", "out", "--overwrite"][..], &suite].concat())
    };
    let accept = || scratch.gauntlet(&["accept", "out", "--expectations", "known", "--reason", "r"]);
    run().exits(1).says("component: spirv-tools");
    assert_eq!(scratch.results("out").of("bad")["component"], "spirv-tools");
    assert!(scratch.results("out").of("good")["component"].is_null());
    assert!(scratch.read("out/junit.xml").contains(r#"<property name="component" value="spirv-tools"/>"#));
    assert!(scratch.read("out/summary.md").contains("rejected in `spirv-tools`"));

    accept().exits(0).says("known/spirv-tools.toml: rejected");
    assert!(!scratch.path("known/lavapipe-26.toml").exists());
    let baseline = scratch.read("known/baseline/lavapipe-26.txt");
    assert!(baseline.contains("good") && !baseline.contains("bad"), "{baseline}");
    assert!(!run().exits(0).stdout.contains("Not in the baseline"));

    // The same entry covers nothing in the driver's file.
    let rename = |from, to| std::fs::rename(scratch.path(from), scratch.path(to)).unwrap();
    rename("known/spirv-tools.toml", "known/lavapipe-26.toml");
    run().exits(1);
    rename("known/lavapipe-26.toml", "known/spirv-tools.toml");

    scratch.write("s/bad.comp", SHADER.replace("BODY", ""));
    run().exits(3);
    accept().exits(0).says("known/spirv-tools.toml: removed as fixed");
    run().exits(0);
}

#[test]
fn the_shipped_entries_of_a_packaged_compiler_hold_under_any_folder() {
    let scratch = Scratch::new();
    scratch.write("none/.keep", "");
    let targets = "lavapipe-26,glslang-13+lavapipe-26,glslang-13";
    let test = "constants/specialized-logic/condition-and.comp";
    scratch.gauntlet(&["run", test, "--target", targets, "--expectations", "none", "--output", "out"]).exits(1);
    let results = scratch.results("out");
    let judged = |target: &str| {
        let result = results.0.iter().find(|result| result["target"] == target).unwrap();
        [&result["component"], &result["verdict"]].map(|field| field.as_str().unwrap())
    };
    assert_eq!(judged("lavapipe-26"), ["spirv-tools", "known"]);
    assert_eq!(judged("glslang-13+lavapipe-26"), ["glslang-13", "known"]);
    assert_eq!(judged("glslang-13"), ["glslang-13", "regressed"]);
}

#[test]
fn what_a_compiler_does_for_a_cards_processor_says_nothing_of_its_default_one() {
    let scratch = Scratch::new();
    let mut crash = ended("regressed", "crash", "Cannot select");
    crash["component"] = json!("llvm-22");
    let run = MadeUp::new().card("llvm-22+cuda-sm_90", "nvidia", "12.4").pass("s/a.cu").pass("s/a.cu.sm_90");
    let mut run = run.result("s/b.cu", crash.clone()).result("s/b.cu.sm_90", crash);
    let compiler = json!({ "name": "llvm-22", "is_front_end": false, "identity": { "driver": "llvm" } });
    run.manifest["targets"][0]["identity"] = json!({ "api": "cuda", "arch": "sm_90", "compilers": [compiler] });
    run.save(&scratch, "run");
    let entry = |test| format!("[[known]]\ntest = '{test}'\noutcome = 'crash'\nreason = 'r'\n");
    scratch.write("known/llvm-22.toml", entry("s/a.cu") + &entry("s/a.cu.sm_90"));

    let accepted = scratch.gauntlet(&["accept", "run", "--expectations", "known", "--reason", "r"]);
    let edits: Vec<_> = accepted.exits(0).stdout.lines().filter(|line| line.contains(".toml")).collect();
    let expected = [
        "known/llvm-22.toml: removed as fixed: s/a.cu.sm_90",
        "known/llvm-22.toml: crash: s/b.cu.sm_90",
        "known/llvm-22+cuda-sm_90.toml: crash: s/b.cu",
    ];
    assert_eq!(edits, expected);
}

#[test]
fn bisect_tries_each_compiler_on_one_executor_and_names_the_one_at_fault() {
    let scratch = Scratch::new();
    scratch.write("q.amber", NEGATED_QUOTIENT);
    for test in [&["q.amber"][..], &["q@glslang-13+lavapipe-26", "--suite", "q.amber"]] {
        let ran = scratch.gauntlet(&[&["bisect"], test].concat());
        ran.exits(0).says("Fails on glslang-13+lavapipe-26\nPasses on glslang-15+lavapipe-26");
        ran.says("Component at fault: glslang-13\n");
    }
}
