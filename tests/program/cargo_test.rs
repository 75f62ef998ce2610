//! The entry that `cargo test` and nextest call, on suites other than the shipped one.

use std::path::PathBuf;
use std::process::Command;

use crate::fake_llc::{PASS, SKIP, crash, lab};
use crate::support::{Ran, Scratch, have, repository};

/// The executable of `suite/main.rs`, which Cargo builds beside this one. It reads `suite` and `expectations` where it starts.
fn entry(scratch: &Scratch, arguments: &[&str]) -> Option<Command> {
    let beside =
        std::fs::read_dir(std::env::current_exe().unwrap().parent().unwrap()).unwrap().map(|file| file.unwrap().path());
    let is_entry = |path: &PathBuf| {
        path.file_name().unwrap().to_string_lossy().starts_with("suite-") && path.extension().is_none()
    };
    let newest = beside.filter(is_entry).max_by_key(|path| path.metadata().unwrap().modified().unwrap());
    have("the executable of `cargo test --test suite`", newest.is_some());
    scratch
        .write("config.toml", "[[target]]\nname = 'fake'\napi = 'toolchain'\ndir = 'fake'\n")
        .write("expectations/README", "");
    let mut command = scratch.program(newest?.to_str().unwrap(), arguments);
    command.env("GAUNTLET_CONFIG", "config.toml").env("GAUNTLET_TARGETS", "fake");
    Some(command)
}

fn known(case: &str) -> String {
    format!("[[known]]\ntest = 's/{case}.ll'\noutcome = 'crash'\nreason = 'r'\n")
}

/// The canary's first line is IR, which must do nothing as a command.
fn with_canary(lab: Scratch) -> Scratch {
    lab.script(
        "fake/bin/llc",
        &lab.read("fake/bin/llc").replace("read -r _ line", "read -r first line; [ \"$first\" = ';' ] || line="),
    );
    lab
}

#[test]
fn known_failures_are_green_news_is_red_and_skips_are_ignored() {
    let boom = crash("boom");
    let lab = with_canary(lab(&[("ok", PASS), ("known", &boom), ("new", &boom), ("fixed", PASS), ("skip", SKIP)]));
    lab.write("expectations/fake.toml", known("known") + &known("fixed"));
    let Some(mut all) = entry(&lab, &[]) else { return };
    let ran = Ran::from(&mut all);
    ran.exits(101).says("4 passed; 2 failed; 1 ignored").says("does not know gfx900");
    ran.says("---- s/new.ll@fake ----\nregressed\n  crash: boom").says("---- s/fixed.ll@fake ----\nfixed");
    Ran::from(&mut entry(&lab, &["known"]).unwrap()).exits(0).says("1 passed; 0 failed");
}

#[test]
fn listing_runs_nothing_and_an_exact_name_loads_only_its_scenario() {
    let lab = lab(&[("a", ": >ran"), ("b", PASS)]);
    lab.write("expectations/fake.toml", "[[skip]]\ntest = 's/b.ll'\nreason = 'r'\n");
    let Some(mut list) = entry(&lab, &["--list", "--format", "terse"]) else { return };
    assert_eq!(
        Ran::from(&mut list).stdout,
        "gate/requirements: test\ncanary@fake: test\ns/a.ll@fake: test\ns/b.ll@fake: test\n"
    );
    assert_eq!(Ran::from(list.arg("--ignored")).stdout, "s/b.ll@fake: test\n");
    assert!(!lab.path("ran").exists());

    lab.write("suite/t/scenario.toml", "broken");
    let mut exact = entry(&lab, &["--exact", "s/a.ll@fake", "--nocapture"]).unwrap();
    Ran::from(exact.env("GAUNTLET_TARGETS", "fake,absent")).exits(0).says("1 passed; 0 failed");
}

#[test]
fn only_skips_or_an_unmet_requirement_is_red() {
    let lab = with_canary(lab(&[("a", SKIP)]));
    let Some(mut all) = entry(&lab, &[]) else { return };
    Ran::from(&mut all).exits(101).says("nothing ran");
    Ran::from(&mut entry(&lab, &["s/a"]).unwrap()).exits(1).says("nothing ran");
    // As under nextest, where a skip cannot fail and one test stands for the gate.
    Ran::from(&mut entry(&lab, &["--exact", "s/a.ll@fake"]).unwrap()).exits(0);
    Ran::from(&mut entry(&lab, &["--exact", "gate/requirements"]).unwrap()).exits(101).says("nothing ran");
    let mut gate = entry(lab.cases(&[("a", PASS)]), &["--exact", "gate/requirements"]).unwrap();
    Ran::from(&mut gate).exits(0);
    Ran::from(gate.env("GAUNTLET_REQUIRE", "hardware")).exits(101).says("no device was selected");
    Ran::from(entry(&lab, &["s/a"]).unwrap().env("GAUNTLET_REQUIRE", "hardware"))
        .exits(1)
        .says("no device was selected");
}

#[test]
fn the_baseline_holds_under_cargo_test_and_nextest() {
    let lab = with_canary(lab(&[("a", PASS), ("b", PASS), ("c", PASS)]));
    lab.run(&[]).exits(0);
    lab.gauntlet(&["accept", "out", "--expectations", "expectations", "--reason", "r"]).exits(0);
    let Some(mut all) = entry(&lab, &[]) else { return };
    Ran::from(&mut all).exits(0).says("Held to the baseline: fake.");
    lab.cases(&[("a", PASS), ("b", SKIP)]);
    let exact = |name| Ran::from(&mut entry(&lab, &["--exact", name]).unwrap());
    exact("s/a.ll@fake").exits(0);
    exact("s/b.ll@fake").exits(101).says("it was compiled when the baseline was accepted");
    exact("gate/requirements").exits(101).says("s/c.ll@fake\n  skip: the test is gone");
}

#[test]
fn a_changed_snapshot_awaits_review_and_then_passes() {
    let lab = lab(&[]);
    lab.write("suite/s/scenario.toml", "title = 't'\n[[case]]\nname = 'a'\nsource = 'a.ll'\nsnapshot = true\n");
    lab.write("suite/s/a.ll", "define amdgpu_kernel void @k() {\n  ret void\n}\n");
    let Some(mut test) = entry(&lab, &["--exact", "s/a.ll@llvm-22"]) else { return };
    test.env_remove("CI").env_remove("INSTA_UPDATE").env("INSTA_WORKSPACE_ROOT", repository(""));
    Ran::from(&mut test).exits(101).says("changed");
    // Accepting in `cargo insta review` takes `.new` off the name.
    let offered =
        std::fs::read_dir(lab.path("expectations/snapshots/llvm-22")).unwrap().next().unwrap().unwrap().path();
    assert!(offered.to_string_lossy().ends_with(".snap.new"));
    std::fs::rename(&offered, offered.with_extension("")).unwrap();
    Ran::from(&mut test).exits(0);
}
