//! The entry that `cargo test` and nextest call, on suites other than the shipped one.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::fake_llc::{PASS, SKIP, crash, lab};
use crate::support::{PROGRAM, Ran, Scratch, repository};

/// The executable of `suite/main.rs`. `cargo test --test program` does not build it, so Cargo is asked for it.
static EXECUTABLE: LazyLock<String> = LazyLock::new(|| {
    let folder = Path::new(PROGRAM).parent().unwrap().file_name().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository("")).args(["test", "--no-run", "--offline", "--test=suite", "--message-format=json"]);
    // With the settings of this build, Cargo rebuilds nothing that other tests are running.
    cargo.arg("--target-dir").arg(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    cargo.arg("--profile").arg(if folder == "debug" { "test".as_ref() } else { folder });
    cargo.args((!cfg!(feature = "fetch")).then_some("--no-default-features"));
    cargo.args(cfg!(feature = "hip-linked").then_some("--features=hip-linked"));
    // Cargo sets these for a test, and the build scripts of some dependencies run again when they change.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
            cargo.env_remove(name);
        }
    }
    let built = Ran::from(&mut cargo);
    let mut messages = built.exits(0).stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let suite = messages.find(|message| message["target"]["name"] == "suite" && message["executable"].is_string());
    suite.unwrap()["executable"].as_str().unwrap().to_owned()
});

/// A call of that executable, which reads `suite` and `expectations` in the scratch folder.
fn entry(scratch: &Scratch, arguments: &[&str]) -> Command {
    scratch
        .write("config.toml", "[[target]]\nname = 'fake'\napi = 'toolchain'\ndir = 'fake'\n")
        .write("expectations/README", "");
    let mut command = scratch.program(&EXECUTABLE, arguments);
    command.env("GAUNTLET_CONFIG", "config.toml").env("GAUNTLET_TARGETS", "fake");
    command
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
fn known_failures_pass_unexpected_results_fail_and_skips_are_ignored() {
    let boom = crash("boom");
    let lab = with_canary(lab(&[("ok", PASS), ("known", &boom), ("new", &boom), ("fixed", PASS), ("skip", SKIP)]));
    lab.write("expectations/fake.toml", known("known") + &known("fixed"));
    let mut all = entry(&lab, &[]);
    let ran = Ran::from(&mut all);
    ran.exits(101).says("4 passed; 2 failed; 1 ignored").says("does not know gfx900");
    ran.says("---- s/new.ll@fake ----\nregressed\n  crash: boom").says("---- s/fixed.ll@fake ----\nfixed");
    Ran::from(&mut entry(&lab, &["known"])).exits(0).says("1 passed; 0 failed");
    Ran::from(&mut entry(&lab, &["known", "s/ok"])).exits(0).says("2 passed; 0 failed");
    Ran::from(&mut entry(&lab, &["s/ok.ll@fake", "--exact", "s/new.ll@fake"])).exits(101).says("1 passed; 1 failed");
}

#[test]
fn listing_runs_nothing_and_an_exact_name_loads_only_its_scenario() {
    let lab = lab(&[("a", ": >ran"), ("b", PASS)]);
    lab.write("expectations/fake.toml", "[[skip]]\ntest = 's/b.ll'\nreason = 'r'\n");
    let mut list = entry(&lab, &["--list", "--format", "terse"]);
    assert_eq!(
        Ran::from(&mut list).stdout,
        "gate/requirements: test\ncanary@fake: test\ns/a.ll@fake: test\ns/b.ll@fake: test\n"
    );
    assert_eq!(Ran::from(list.arg("--ignored")).stdout, "s/b.ll@fake: test\n");
    assert!(!lab.path("ran").exists());

    lab.write("suite/t/scenario.toml", "broken");
    let mut exact = entry(&lab, &["--exact", "s/a.ll@fake", "--nocapture"]);
    Ran::from(exact.env("GAUNTLET_TARGETS", "fake,absent")).exits(0).says("1 passed; 0 failed");
}

#[test]
fn only_skips_or_an_unmet_requirement_fails_the_run() {
    let lab = with_canary(lab(&[("a", SKIP)]));
    let mut all = entry(&lab, &[]);
    Ran::from(&mut all).exits(101).says("nothing ran");
    Ran::from(&mut entry(&lab, &["s/a"])).exits(1).says("nothing ran");
    // As under nextest, where a skip cannot fail and one test stands for the gate.
    Ran::from(&mut entry(&lab, &["--exact", "s/a.ll@fake"])).exits(0);
    Ran::from(&mut entry(&lab, &["--exact", "gate/requirements"])).exits(101).says("nothing ran");
    let mut gate = entry(lab.cases(&[("a", PASS)]), &["--exact", "gate/requirements"]);
    Ran::from(&mut gate).exits(0);
    Ran::from(gate.env("GAUNTLET_REQUIRE", "hardware")).exits(101).says("no device was selected");
    Ran::from(entry(&lab, &["s/a"]).env("GAUNTLET_REQUIRE", "hardware")).exits(1).says("no device was selected");
}

#[test]
fn the_baseline_holds_under_cargo_test_and_nextest() {
    let lab = with_canary(lab(&[("a", PASS), ("b", PASS), ("c", PASS)]));
    lab.run(&[]).exits(0);
    lab.gauntlet(&["accept", "out", "--expectations", "expectations", "--reason", "r"]).exits(0);
    let mut all = entry(&lab, &[]);
    Ran::from(&mut all).exits(0).says("Held to the baseline: fake.");
    lab.cases(&[("a", PASS), ("b", SKIP)]);
    let exact = |name| Ran::from(&mut entry(&lab, &["--exact", name]));
    exact("s/a.ll@fake").exits(0);
    exact("s/b.ll@fake").exits(101).says("it was compiled when the baseline was accepted");
    exact("gate/requirements").exits(101).says("s/c.ll@fake\n  skip: the test is gone");
}

#[test]
fn a_changed_snapshot_awaits_review_and_then_passes() {
    let lab = lab(&[]);
    lab.write("suite/s/scenario.toml", "title = 't'\n[[case]]\nname = 'a'\nsource = 'a.ll'\nsnapshot = true\n");
    lab.write("suite/s/a.ll", "define amdgpu_kernel void @k() {\n  ret void\n}\n");
    let mut test = entry(&lab, &["--exact", "s/a.ll@llvm-22"]);
    test.env_remove("CI").env_remove("INSTA_UPDATE").env("INSTA_WORKSPACE_ROOT", repository(""));
    Ran::from(&mut test).exits(101).says("changed");
    // Accepting in `cargo insta review` takes `.new` off the name.
    let offered =
        std::fs::read_dir(lab.path("expectations/snapshots/llvm-22")).unwrap().next().unwrap().unwrap().path();
    assert!(offered.to_string_lossy().ends_with(".snap.new"));
    std::fs::rename(&offered, offered.with_extension("")).unwrap();
    Ran::from(&mut test).exits(0);
}

#[test]
#[cfg_attr(lacks = "mesa-trixie", ignore = "needs `ci/install-packages mesa`")]
fn a_build_of_mesa_is_the_default_and_targets_choose_within_it() {
    let scratch = Scratch::new();
    scratch.write("suite/s/a.comp", "#version 450\nvoid main() {}");
    scratch.write("suite/s/scenario.toml", "title = 's'\n[[case]]\nname = 'a'\nsource = 'a.comp'\ndriver = true");
    scratch.write("expectations/README", "");
    let cargo_test = |arguments: &[&str], targets: &str| {
        let mut command = scratch.program(&EXECUTABLE, arguments);
        command.env("GAUNTLET_MESA", format!("dev={}", repository("target/mesa-trixie")));
        Ran::from(command.env("GAUNTLET_TARGETS", targets))
    };
    cargo_test(&["--list"], "").exits(0).says("s/a.comp@dev-nvk-tu102").says("s/a.comp@dev-lavapipe");
    cargo_test(&[], "dev-radv-navi21").exits(0).says("s/a.comp@dev-radv-navi21 ... ok").says("3 passed");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn the_processes_of_a_nextest_run_share_a_canary_until_a_fault() {
    let machine = crate::cards::machine("sm_90@0000:03:00.0", &["a", "trap"]);
    machine.scratch.write("expectations/README", "");
    let launches = |run: &str, test: &str| {
        machine.scratch.write("state/launches", "");
        let (mut command, doubles) = (machine.scratch.program(&EXECUTABLE, &["--exact", test]), machine.command(&[]));
        command.envs(doubles.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.env("NEXTEST_RUN_ID", run).env("GAUNTLET_CACHE", machine.scratch.path("cache"));
        Ran::from(&mut command).exits(if test.contains("trap") { 101 } else { 0 });
        machine.scratch.read("state/launches").lines().count()
    };
    let test = "a/a.hip@cuda-sm_90";
    assert_eq!([launches("1", test), launches("1", test), launches("1", "canary@cuda-sm_90")], [2, 1, 1]);
    assert_eq!([launches("2", test), launches("2", test)], [2, 1]);
    launches("2", "a/trap.hip@cuda-sm_90");
    assert_eq!(launches("2", test), 2);
}
