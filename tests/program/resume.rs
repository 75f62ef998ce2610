//! Runs that are cut off, and `--resume`.

use std::io::Write;

use crate::fake_llc::{PASS, WAIT, eventually, is_running, lab, signal, status};
use crate::support::{Ran, Scratch};

fn three_cases() -> Scratch {
    lab(&[("a", "echo >>tries"), ("b", WAIT), ("c", PASS)])
}

fn kill_in_b(lab: &Scratch) {
    let (mut run, compiler) = lab.run_until_waiting(&["--resume"]);
    let worker = status(compiler, "PPid").unwrap();
    run.kill().unwrap();
    run.wait().unwrap();
    eventually("the worker and its compiler die with their parent", || !is_running(compiler) && !is_running(&worker));
}

fn resume(lab: &Scratch) -> Ran {
    Ran::from(&mut lab.lab_command(&["--output", "out", "--resume"]))
}

#[test]
fn after_a_kill_nothing_finished_is_lost_or_repeated() {
    let lab = three_cases();
    kill_in_b(&lab);
    let mut results = std::fs::File::options().append(true).open(lab.path("out/results.jsonl")).unwrap();
    results.write_all(b"{\"test\":\"s/b.ll@fake\",\"tar\0\0\0").unwrap();
    lab.gauntlet(&["merge", "out", "--output", "merged"]).exits(4);

    lab.write("go", "");
    resume(&lab).exits(0).says("1 were finished before").says("cut off in s/b.ll@fake");
    assert_eq!(lab.verdicts(), "a=ok b=ok c=ok");
    resume(&lab).exits(0);
    assert_eq!(lab.read("tries"), "\n");
}

#[test]
fn a_test_that_takes_the_run_down_twice_is_a_hang() {
    let lab = three_cases();
    kill_in_b(&lab);
    kill_in_b(&lab);
    resume(&lab).exits(1).says("again when it ran alone");
    lab.results("out").has("s/a", "pass").has("s/b", "hang").has("s/c", "pass");
}

#[test]
fn a_changed_suite_or_compiler_is_refused_and_the_run_is_kept() {
    let lab = three_cases();
    kill_in_b(&lab);
    let kept = [lab.read("out/run.json"), lab.read("out/results.jsonl")];
    let source = lab.read("suite/s/c.ll");
    resume(lab.write("suite/s/c.ll", "; false\n")).exits(2).says("the suite has changed");
    lab.write("suite/s/c.ll", source).script("fake/bin/llc", "echo 'LLVM version 20.1.0'");
    resume(&lab).exits(2).says("the compiler or driver of fake has changed");
    assert_eq!([lab.read("out/run.json"), lab.read("out/results.jsonl")], kept);
}

#[test]
fn an_interrupt_leaves_a_valid_run_that_cannot_pass() {
    for name in ["INT", "TERM"] {
        let lab = three_cases();
        let (run, compiler) = lab.run_until_waiting(&[]);
        signal(run.id(), name);
        assert_eq!(run.wait_with_output().unwrap().status.code(), Some(4));
        eventually("the compiler is gone", || !is_running(compiler));
        assert_eq!(lab.verdicts(), "a=ok");
        assert!(lab.path("out/report/index.html").exists());
        let resumed = resume(lab.write("go", ""));
        assert!(!resumed.exits(0).stdout.contains("cut off"), "no test is suspected of a Ctrl-C");
    }
}

#[test]
fn earlier_results_are_judged_by_todays_expectations() {
    let lab = lab(&[("a", &crate::fake_llc::crash("boom"))]);
    resume(lab.write("known/fake.toml", "[[known]]\ntest = 's/a.ll'\noutcome = 'crash'\nreason = 'r'\n")).exits(0);
    resume(lab.write("known/fake.toml", "")).exits(1).says("1 were finished before");
    Ran::from(&mut lab.lab_command(&["--output", "out", "--resume", "--mutate"])).exits(2);
}

#[test]
fn other_settings_are_refused_and_an_error_is_tried_again() {
    let lab = lab(&[("a", "[ -e go ] || { echo broken >&2; exit 127; }")]);
    resume(&lab).exits(1);
    let with = |flags: &[&str]| lab.lab_command(&[&["--output", "out", "--resume"], flags].concat());
    Ran::from(&mut with(&["--timeout", "5"])).exits(2).says("--timeout differs");
    Ran::from(with(&[]).env("GAUNTLET_COMPILER_MEMORY", "900")).exits(2).says("GAUNTLET_COMPILER_MEMORY differs");
    lab.write("go", "");
    Ran::from(with(&[]).env("CUDA_VISIBLE_DEVICES", "3")).exits(0);
}
