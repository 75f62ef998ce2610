//! `gauntlet fuzz`, on real compilers with real bugs.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::Value;

use crate::fake_llc::{eventually, signal};
use crate::support::Scratch;

fn findings(scratch: &Scratch, folder: &str) -> Vec<(PathBuf, Value)> {
    let entries = fs::read_dir(scratch.path(folder)).into_iter().flatten().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| {
        Some((path.clone(), serde_json::from_slice(&fs::read(path.join("finding.json")).ok()?).unwrap()))
    };
    entries.filter_map(read).collect()
}

fn emit(scratch: &Scratch, seed: &str, count: &str) {
    scratch.gauntlet(&["fuzz", "--emit", "--seed", seed, "--count", count, "--output", "out"]).exits(0);
}

#[test]
#[cfg_attr(lacks = "oclgrind", ignore = "needs oclgrind")]
fn generated_programs_pass_on_oclgrind_with_no_diagnostic() {
    let scratch = Scratch::new();
    emit(&scratch, "1", "16");
    scratch.gauntlet(&["run", "--suite", "out/programs", "--target", "oclgrind", "--output", "run"]).exits(0);
    let results = scratch.results("run").0;
    assert!(results.len() == 16 && results.iter().all(|it| it["outcome"] == "pass" && it["depth"] == "executed"));
}

#[test]
fn a_program_has_the_same_results_in_every_language() {
    let scratch = Scratch::new();
    // Between them, these two have every kind of statement.
    emit(&scratch, "8581286081765471666", "1");
    emit(&scratch, "17783718629629194127", "1");
    let run = ["run", "--suite", "out/programs", "--target", "llvm-22+emulator,lavapipe-26", "--output", "run"];
    scratch.gauntlet(&run).exits(0).says("Values checked: 14 tests");
}

#[test]
fn a_wrong_value_is_reduced_confirmed_and_not_reported_again() {
    let scratch = Scratch::new();
    let fuzz = [
        "fuzz",
        "--target",
        "llvm-20+emulator",
        "--arch",
        "gfx1030",
        "--seed",
        "16952640718631250018",
        "--count",
        "1",
        "--output",
        "out",
    ];
    scratch.gauntlet(&fuzz).exits(1).says("FOUND out/findings/llvm-wrong-").says("1 new finding");
    let [(folder, finding)] = &findings(&scratch, "out/findings")[..] else {
        panic!("{}", scratch.read("out/report.md"))
    };
    assert!(
        finding["lines"].as_u64().unwrap() <= 30 && finding["passes_on"].as_array().unwrap().len() == 2,
        "{finding:#}"
    );
    assert!(scratch.read("out/report.md").contains("Compiled for: `gfx1030 -global-isel`"));

    let folder = folder.to_str().unwrap();
    scratch.gauntlet(&["run", "--suite", folder, "--target", "llvm-20+emulator"]).exits(1).says("has wrong values");
    scratch
        .gauntlet(&["bisect", folder, "--target", "llvm-20+emulator,llvm-23+emulator"])
        .says("Passes on llvm-23+emulator");
    scratch.gauntlet(&["repro", folder, "--target", "llvm-20+emulator", "--output", "report"]).exits(0);
    // The same program now avoids the finding's shape, and so passes.
    scratch.gauntlet(&fuzz).exits(0).says("0 new findings; 0 unconfirmed; 1 from earlier runs");
}

#[test]
fn a_finding_names_its_seed_and_the_pass_at_fault() {
    let (scratch, seed) = (Scratch::new(), "8903723281161827886");
    scratch
        .gauntlet(&["fuzz", "--target", "llvm-20+emulator", "--seed", seed, "--count", "1", "--output", "out"])
        .exits(1);
    let report = scratch.read("out/report.md");
    assert!(report.contains("- Pass at fault: `AMDGPU DAG->DAG Pattern Instruction Selection`"), "{report}");
    assert!(report.contains(&format!("- Seed: `{seed}`")), "{report}");
    assert_eq!(findings(&scratch, "out/findings")[0].1["seed"], seed);
}

/// The target `fake`: an llc that does `action`, and otherwise emits nothing of use.
fn with_llc(action: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.script(
        "fake/bin/llc",
        &format!("[ \"$1\" = --version ] && exec echo 'LLVM version 20.1.0'\n{action}\necho s_endpgm"),
    );
    scratch
}

const ON_FAKE: [&str; 9] = ["fuzz", "--toolchain", "fake=fake", "--arch", "gfx900", "--seed", "1", "--output", "out"];

#[test]
fn crashes_with_one_message_are_one_finding_that_ctrl_c_keeps() {
    let scratch = with_llc("grep -q ctpop && { echo \"LLVM ERROR: Cannot select: t$$: i32 = ctpop\" >&2; exit 1; }");
    let mut fuzz = scratch.command(&ON_FAKE).stdout(Stdio::null()).spawn().unwrap();
    eventually("there is a finding", || !findings(&scratch, "out/findings").is_empty());
    signal(fuzz.id(), "INT");
    assert_eq!(fuzz.wait().unwrap().code(), Some(1));
    let found = findings(&scratch, "out/findings");
    assert!(found.len() == 1 && found[0].1["lines"].as_u64().unwrap() <= 12, "{found:#?}");
    assert!(scratch.read("out/report.md").contains("Cannot select: i32 = ctpop"));
    scratch.gauntlet(&[&ON_FAKE[..], &["--count", "4"]].concat()).exits(0).says("0 new findings");
}

#[test]
fn a_failure_that_does_not_repeat_is_no_finding_and_a_run_of_skips_is_no_pass() {
    let fuzz = |scratch: &Scratch| scratch.gauntlet(&[&ON_FAKE[..], &["--count", "2"]].concat());
    let flaky = with_llc("[ -e $0.mark ] || { : >$0.mark; echo 'LLVM ERROR: only once' >&2; exit 1; }");
    fuzz(&flaky).exits(4).says("did not fail again in a new process");
    assert_eq!((findings(&flaky, "out/findings").len(), findings(&flaky, "out/unconfirmed").len()), (0, 1));
    let broken = with_llc("echo 'LLVM ERROR: always' >&2; exit 1");
    fuzz(&broken).exits(1).says("1 new finding");
    fuzz(&broken).exits(1).says("0 new findings").says("no program passed on fake");
    fuzz(&with_llc(crate::fake_llc::SKIP)).exits(1).says("nothing ran on fake: the compiler does not know gfx900");
    flaky.gauntlet(&["fuzz", "--target", "llvm-22+lavapipe-26"]).exits(2).says("takes none of");
}
