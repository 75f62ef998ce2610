//! The baseline of what ran: a later run that does less fails.

use crate::cards::machine;
use crate::doubles::Machine;
use crate::fake_llc::{PASS, SKIP, crash, lab};
use crate::support::{Ran, Scratch};

fn accept(scratch: &Scratch, run: &str, filters: &[&str]) -> Ran {
    let ran = scratch.gauntlet(&[&["accept", run, "--expectations", "known", "--reason", "r"], filters].concat());
    ran.exits(0);
    ran
}

/// Three tests that pass, with their baseline.
fn accepted() -> Scratch {
    let lab = lab(&[("a", PASS), ("b", PASS), ("c", PASS)]);
    lab.run(&[]).exits(0).says("No values were checked. Only compiled: 3 tests.").says("No baseline");
    accept(&lab, "out", &[]).says("known/baseline/fake.txt: 3 tests ran");
    lab
}

#[test]
fn a_test_that_is_skipped_or_gone_regresses_until_that_is_accepted() {
    let lab = accepted();
    lab.run(&[]).exits(0).says("Held to the baseline: fake.");
    let ran = lab.cases(&[("a", PASS), ("b", SKIP)]).run(&[]);
    ran.exits(1).says("2 tests in the baseline no longer ran").says("REGRESSED s/c.ll@fake\n  skip: the test is gone");
    ran.says("known/baseline/fake.txt:7: it was compiled when the baseline was accepted");
    assert_eq!(lab.verdicts(), "a=ok b=regressed c=regressed");
    assert_eq!(lab.read("out/failures.csv"), "s/b.ll@fake,Fail\ns/c.ll@fake,Fail\n");
    let repeat = ran.stdout.rsplit_once("repeat: ").unwrap().1.lines().next().unwrap();
    Ran::from(&mut lab.shell(repeat)).exits(1).says("the test is gone");

    accept(&lab, "out", &[]).says("1 test ran; 2 more ran before");
    lab.run(&[]).exits(0);
}

#[test]
fn filters_and_shards_answer_only_for_their_part() {
    let lab = accepted();
    lab.cases(&[("a", PASS), ("b", PASS), ("d", PASS)]).run(&["s/a", "s/d"]).exits(0);
    accept(&lab, "out", &[]).says("4 tests ran");
    for shard in ["1", "2"] {
        let _ = Ran::from(&mut lab.lab_command(&["--shard", &format!("{shard}/2"), "--output", shard]));
    }
    lab.gauntlet(&["merge", "1", "2", "--output", "merged"]).exits(1).says("1 test in the baseline no longer ran");
    accept(&lab, "merged", &["s/a"]).says("Nothing to accept");
    accept(&lab, "merged", &["s/c"]).says("3 tests ran");
}

#[test]
fn a_listed_skip_another_suite_and_a_broken_file_lose_nothing() {
    let lab = accepted();
    let baseline = lab.read("known/baseline/fake.txt");
    lab.write("known/fake.toml", "[[skip]]\ntest = 's/a.ll'\nreason = 'r'\n").run(&[]).exits(0);
    lab.write("lone.ll", "; true\n");
    lab.gauntlet(&["run", "--toolchain", "fake=fake", "--suite", "lone.ll", "--expectations", "known"])
        .exits(0)
        .says("No baseline");
    lab.write("suite/s/scenario.toml", "title =").run(&[]).exits(1);
    accept(&lab, "out", &[]);
    assert_eq!(lab.read("known/baseline/fake.txt"), baseline);
}

#[test]
fn a_suite_that_was_moved_is_still_held_to_its_baseline() {
    let lab = accepted();
    lab.cases(&[("a", PASS)]);
    std::fs::rename(lab.path("suite"), lab.path("moved")).unwrap();
    lab.gauntlet(&["run", "--toolchain", "fake=fake", "--suite", "moved", "--expectations", "known"])
        .exits(1)
        .says("the test is gone");
}

#[test]
fn a_known_failure_that_becomes_a_skip_regresses() {
    let lab = lab(&[("a", PASS), ("b", &crash("boom"))]);
    lab.run(&[]).exits(1);
    accept(&lab, "out", &[]);
    lab.cases(&[("a", PASS), ("b", SKIP)]).run(&[]).exits(1);
}

fn run_with(machine: &Machine, cards: &str, output: &str, more: &[&str]) -> Ran {
    let mut run = machine.run_command(output, &[&["--target", "hardware", "--overwrite"], more].concat());
    Ran::from(run.env("DOUBLE_CARDS", cards))
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_card_that_is_gone_regresses_but_not_one_of_another_machine() {
    const ALL: &str = "sm_90@0000:04:00.0 sm_90@0000:05:00.0 sm_70@0000:06:00.0";
    let machine = machine(ALL, &["one"]);
    let scratch = &machine.scratch;
    run_with(&machine, ALL, "all", &[]).exits(0).says("Values checked: 6 tests.");
    accept(scratch, "all", &[]);
    run_with(&machine, ALL, "out", &["--device", "0000:04:00.0"]).exits(0);
    run_with(&machine, "sm_90@0000:04:00.0 sm_70@0000:06:00.0", "out", &[])
        .exits(1)
        .says("REGRESSED 1 test on cuda-sm_90:1");

    // Until it has a baseline, another machine cannot be told from this one with its cards replaced.
    run_with(&machine, "gfx90a@0000:04:00.0", "other", &[]).exits(1).says("the target is gone");
    accept(scratch, "other", &[]);
    run_with(&machine, "gfx90a@0000:04:00.0", "out", &[]).exits(0);
    run_with(&machine, ALL, "out", &[]).exits(0);

    run_with(&machine, "sm_90@0000:04:00.0", "out", &[]).exits(1).says("REGRESSED 1 test on cuda-sm_70");
    accept(scratch, "out", &[]);
    run_with(&machine, "sm_90@0000:04:00.0", "out", &[]).exits(0);
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn compiling_is_less_than_executing_and_fixes_no_wrong_value() {
    let machine = machine("sm_90@0000:04:00.0", &["one"]);
    let scratch = &machine.scratch;
    scratch
        .write("suite/a/scenario.toml", scratch.read("suite/a/scenario.toml").replace("expect = [1]", "expect = [2]"));
    let run = |more: &str| {
        scratch.write("lab.toml", format!("[[target]]\nname = 'own'\napi = 'cuda'\narch = 'sm_90'\n{more}"));
        machine.run("out", &["--config", "lab.toml", "--target", "own", "--overwrite"])
    };
    run("").exits(1);
    accept(scratch, "out", &[]);
    let known = scratch.read("known/own.toml");
    run("compile-only = true").exits(1).says("it was only compiled, and the baseline has it executed");
    accept(scratch, "out", &[]);
    assert_eq!(scratch.read("known/own.toml"), known);
    run("compile-only = true").exits(0).says("No values were checked");
    assert_eq!(scratch.results("out").of("a/one")["verdict"], "skipped");

    scratch.write("state/wedged", "");
    run("").exits(1);
    accept(scratch, "out", &[]).says("not accepted, since the target failed outside its tests: own");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_requirement_wants_a_test_on_each_card_and_every_driver_to_load() {
    const BOTH: &str = "sm_90@0000:04:00.0 sm_70@0000:05:00.0";
    let machine = machine(BOTH, &["one"]);
    let scratch = &machine.scratch;
    run_with(&machine, BOTH, "out", &["--require", "hardware"]).exits(0);
    scratch.write("known/cuda-sm_70.toml", "[[skip]]\ntest = '*'\nreason = 'r'\n");
    run_with(&machine, BOTH, "out", &["--require", "hardware"]).exits(1).says("no test was executed on cuda-sm_70");

    scratch.write("known/cuda-sm_70.toml", "").write("vendors/broken.icd", "libabsent-driver.so\n");
    for (require, exit) in [(&["--require", "hardware"][..], 1), (&[], 0)] {
        let mut run = machine.run_command("out", &[&["--target", "hardware", "--overwrite"], require].concat());
        Ran::from(run.env("OCL_ICD_VENDORS", scratch.path("vendors"))).exits(exit).says("broken.icd");
    }
}

#[test]
fn a_check_that_did_not_run_is_no_pass() {
    let scratch = Scratch::new();
    let script = "#!amber\nSHADER compute k GLSL\n#version 450\nvoid main() {}\nEND\nPIPELINE compute p\nATTACH k\nEND\nRUN p 1 1 1\n";
    scratch.write("suite/idle.amber", script).write("suite/s/k.cl", "kernel void k(global uint *o) { *o = 7; }");
    let case = |name: &str, keys: &str| {
        format!("[[case]]\nname = '{name}'\nsource = 'k.cl'\narg = [{{ type = 'u32', expect = [7] }}]\n{keys}\n")
    };
    let cases = [
        case("plain", ""),
        case("ruled", "isa = [{ has = 'x' }]"),
        case("other", "isa = [{ has = 'x', code = 'ptx' }]"),
    ];
    scratch.write("suite/s/scenario.toml", format!("title = 't'\n{}", cases.concat()));
    scratch
        .gauntlet(&["check", "--suite", "suite"])
        .exits(0)
        .says("idle.amber: script.amber expects no value or pixel");
    let ran = scratch.gauntlet(&[
        "run",
        "--suite",
        "suite",
        "--target",
        "pocl-7,lavapipe-26",
        "--require",
        "executed",
        "--output",
        "out",
    ]);
    ran.exits(1)
        .says("no test was executed on lavapipe-26")
        .says("Values checked: 3 tests.")
        .says("could not run: 1 test.");
    let results = scratch.results("out");
    results.has("idle", "pass").has("plain", "pass").has("ruled", "skip").has("other", "pass");
    assert_eq!(results.of("other")["unchecked"], serde_json::json!(["isa"]));
}

#[test]
fn the_last_lines_say_what_no_baseline_covers() {
    let scratch = Scratch::new();
    let shader = "#version 450\nvoid main() {}\n";
    scratch.write("s/one.comp", shader).write("s/two.comp", shader).write("known/README", "");
    let run = |output| {
        let own = ["--suite", "s/one.comp", "--suite", "s/two.comp", "--expectations", "known"];
        scratch.gauntlet(&[&["run", "--target", "spirv-tools", "--output", output], &own[..]].concat())
    };
    run("first").exits(0).says("No baseline, so a test that stops running goes unnoticed: spirv-tools");
    scratch.gauntlet(&["accept", "first", "one", "--expectations", "known", "--reason", "r"]).exits(0);
    run("second").exits(0).says("Held to the baseline: spirv-tools. Not in the baseline yet: 1 test.");
}
