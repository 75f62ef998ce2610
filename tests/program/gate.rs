//! Verdicts, exit codes and the layers of expectations.

use crate::fake_llc::{LAB, PASS, SKIP, crash, lab, once};
use crate::support::{Ran, Scratch};

fn known(case: &str, signature: &str) -> String {
    format!("[[known]]\ntest = 's/{case}.ll'\noutcome = 'crash'\nsignature = '{signature}'\nreason = 'r'\n")
}

#[test]
fn a_regression_comes_with_its_signature_its_log_and_a_command_that_repeats_it() {
    let lab = lab(&[("a", PASS), ("b", &crash("boom"))]);
    let ran = lab.run(&[]);
    ran.exits(1).says("REGRESSED s/b.ll@fake\n  crash: boom\n  Note: No processor").says("\n  log:    out/logs/");
    assert_eq!(lab.verdicts(), "a=ok b=regressed");
    let result = lab.results("out").of("s/b").clone();
    assert_eq!((&result["phase"], &result["depth"]), (&"compile".into(), &"compiled".into()));
    assert_eq!(result["attempts"].as_array().unwrap().len(), 2);
    assert!(lab.read(&format!("out/{}", result["files"]["log"].as_str().unwrap())).contains("LLVM ERROR: boom"));

    let repeat = ran.stdout.split_once("repeat: ").unwrap().1.lines().next().unwrap();
    Ran::from(&mut lab.shell(repeat)).exits(1).says("Running 1 test on").says("crash: boom");
    assert_eq!(lab.results("gauntlet-runs/1").0.len(), 1);
}

#[test]
fn a_known_failure_is_tolerated_only_while_it_fails_in_that_way() {
    let lab = lab(&[("a", &format!("echo >>tries; {}", crash("boom")))]);
    lab.write("known/fake.toml", format!("# A comment\n{}", known("a", "boo")));
    lab.run(&[]).exits(0);
    assert_eq!(lab.read("tries"), "\n", "a known failure is not repeated");
    let cited = lab.results("out").of("s/a")["expectation"].clone();
    assert_eq!((&cited["file"], &cited["line"]), (&"known/fake.toml".into(), &2.into()));

    lab.cases(&[("a", &crash("other"))]).run(&[]).exits(1).says("known/fake.toml:2 expects otherwise");
    lab.cases(&[("a", PASS)]).run(&[]).exits(3).says("FIXED s/a.ll@fake");
    lab.cases(&[("a", PASS), ("b", &crash("boom"))]).run(&[]).exits(1);
}

#[test]
fn a_run_in_which_nothing_ran_fails() {
    let lab = lab(&[("a", SKIP)]);
    lab.run(&[]).exits(1).says("nothing ran");
    assert_eq!(lab.verdicts(), "a=skipped");
    lab.cases(&[("a", PASS)]).run(&["absent"]).exits(1).says("`absent` selects no test").says("nothing ran");
    lab.run(&["--target", "fkae"]).exits(2).says("did you mean `fake`?");
    lab.run(&["--require", "executed"])
        .exits(1)
        .says("The gate will fail, whatever the results: --require executed: no device was selected");
    // One of the two shards is empty.
    lab.run(&["--shard", "1/2"]).exits(0);
    lab.run(&["--shard", "2/2"]).exits(0);
}

#[test]
fn a_flake_fails_the_gate_unless_it_is_listed_and_passes_at_last() {
    let lab = lab(&[("a", PASS), ("b", &once("mark", &crash("boom"), PASS))]);
    lab.run(&["--jobs", "1"]).exits(1).says("it failed only after other tests: s/a.ll@fake");
    assert_eq!(lab.verdicts(), "a=ok b=flaky");

    lab.write("known/fake.toml", "[[flaky]]\ntest = 's/b.ll'\nbug = 'https://example.org/1'\n");
    lab.cases(&[("b", &once("one", &crash("boom"), &once("two", &crash("boom"), PASS)))]).run(&[]).exits(0);
    let outcomes: Vec<_> = lab.results("out").of("s/b")["attempts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|attempt| attempt["outcome"].clone())
        .collect();
    assert_eq!(outcomes, ["crash", "crash", "pass"]);

    lab.cases(&[("b", &crash("boom"))]).run(&[]).exits(1);
    assert_eq!(lab.verdicts(), "b=regressed");
}

#[test]
fn a_known_crash_that_passes_only_once_is_not_fixed() {
    let lab = lab(&[("a", &once("mark", PASS, &crash("boom")))]);
    lab.write("known/fake.toml", "[[known]]\ntest = 's/a.ll'\noutcome = 'crash'\nsignature = 'boom'\nreason = 'r'\n");
    lab.run(&[]).exits(0);
    assert_eq!(lab.verdicts(), "a=flaky");
    lab.cases(&[("a", PASS)]).run(&[]).exits(3);
    assert_eq!(lab.verdicts(), "a=fixed");
}

#[test]
fn two_different_failures_are_no_flake() {
    let lab = lab(&[("a", &once("mark", "echo 'error: no' >&2; exit 1", &crash("boom")))]);
    lab.write("known/fake.toml", "[[flaky]]\ntest = 's/*'\nreason = 'r'\n").run(&[]).exits(1);
    assert_eq!(lab.verdicts(), "a=regressed");
}

#[test]
fn a_listed_skip_is_never_run() {
    let lab = lab(&[("a", PASS), ("b", ": >ran")]);
    lab.write("known/fake.toml", "[[skip]]\ntest = 's/b.*'\nreason = 'it resets the card'\n").run(&[]).exits(0);
    assert_eq!(lab.results("out").of("s/b")["signature"], "it resets the card");
    assert!(!lab.path("ran").exists());
}

#[test]
fn files_are_matched_by_version_and_layered_from_family_to_target() {
    let lab = lab(&[("a", &crash("family")), ("b", &crash("own"))]);
    let family = "[match]\napi = 'toolchain'\ndriver = 'llvm'\nversion = '>=19, <21'\n";
    lab.write("known/llvm.toml", format!("{family}{}{}", known("a", "family"), known("b", "family")));
    lab.write("known/fake.toml", known("b", "own")).run(&[]).exits(0);
    assert_eq!(lab.results("out").of("s/a")["expectation"]["file"], "known/llvm.toml");
    assert_eq!(lab.results("out").of("s/b")["expectation"]["file"], "known/fake.toml");

    lab.write("later/llvm.toml", format!("{family}{}", known("b", "later"))).run(&["--expectations", "later"]).exits(1);
    assert_eq!(lab.verdicts(), "a=known b=regressed");
    lab.compiler("21.0.0git").run(&[]).exits(1);
    assert_eq!(lab.verdicts(), "a=regressed b=known");
}

#[test]
fn stale_and_conflicting_entries_are_reported() {
    let lab = lab(&[("a", &crash("boom"))]);
    lab.write("known/fake.toml", [known("a", "boom"), known("a", "other"), known("gone", "x")].concat());
    let check = lab.gauntlet(&[&["check"], &LAB[..]].concat());
    for ran in [lab.run(&[]), check] {
        ran.exits(0)
            .says("known/fake.toml:1: conflicts with known/fake.toml:6")
            .says("known/fake.toml:11: `s/gone.ll` matches no test");
    }
}

#[test]
fn a_lost_feature_is_a_regression() {
    let lab = lab(&[("a", PASS)]);
    lab.write("known/fake.toml", "requires = ['f64']\n").run(&[]).exits(1).says("known/fake.toml:1: requires `f64`");
}

#[test]
fn check_names_every_error_with_its_file_and_line() {
    let lab = lab(&[("a", PASS)]);
    lab.write("suite/t/scenario.toml", "title = 't'\n[[case]]\nname = 'x'\nsorce = 'x.ll'\n");
    lab.write(
        "known/a.toml",
        "[[known]]\ntest = 'x'\noutcome = 'crash'\n\n[[known]]\ntest = 'y'\noutcome = 'error'\nreason = 'r'\n",
    );
    lab.write("known/b.toml", "[[known]]\ntest = 'x'\noutcom = 'crash'\n");
    let ran = lab.gauntlet(&[&["check"], &LAB[..]].concat());
    ran.exits(2).says("suite/t/scenario.toml:4: ").says("known/a.toml:1: [[known]] needs a `bug` link or a `reason`");
    ran.says("known/a.toml:5: ").says("known/b.toml:3: unknown key `outcom`; did you mean `outcome`?");
}

#[test]
fn a_broken_scenario_fails_the_gate_and_stops_no_other() {
    let lab = lab(&[("a", PASS)]);
    lab.write("suite/t/scenario.toml", "title = \n").run(&[]).exits(1).says("suite/t/scenario.toml:1");
    lab.results("out").has("s/a", "pass").has("t/", "error");
    lab.gauntlet(&["accept", "out", "--expectations", "known", "--reason", "r"]).says("not accepted");
    lab.run(&[]).exits(1);
}

#[test]
fn expectations_mean_the_same_however_they_were_saved() {
    let lab = lab(&[("a", &crash("boom"))]);
    let clean = known("a", "boom").replace("'r'", "'naïve'");
    for text in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace(" = ", "\t=\t").replace('\n', "  \n").trim_end().to_owned(),
        clean.replace("crash", "CRASH"),
    ] {
        lab.write("-odd folder/FAKE.TOML", text).run(&["--expectations=-odd folder"]).exits(0);
    }
}

#[test]
fn git_bisect_gets_its_own_exit_codes() {
    let lab = lab(&[("good", PASS), ("bad", &crash("boom")), ("skip", SKIP)]);
    lab.write("known/fake.toml", known("bad", "boom"));
    for (case, flag, code) in [
        ("good", "--git-bisect=Cannot select", 0),
        // The fake has no assembler, so a failure to assemble is not ruled out.
        ("good", "--git-bisect", 125),
        ("bad", "--git-bisect", 1),
        ("bad", "--git-bisect=boom", 1),
        ("bad", "--git-bisect=another", 125),
        ("skip", "--git-bisect", 125),
    ] {
        lab.run(&[flag, case]).exits(code);
    }
    lab.run(&["--git-bisect=boom", "good", "skip"]).exits(125);
    std::fs::remove_file(lab.path("fake/bin/llc")).unwrap();
    lab.run(&["--git-bisect"]).exits(125);
}

#[test]
fn isolate_gives_each_test_a_process_of_its_own() {
    let lab = lab(&[("a", "echo $PPID >>workers"), ("b", "echo $PPID >>workers")]);
    lab.run(&["--jobs", "1"]).exits(0);
    lab.run(&["--jobs", "1", "--isolate"]).exits(0);
    let workers = lab.read("workers");
    let workers: Vec<_> = workers.lines().collect();
    assert!(workers[0] == workers[1] && workers[2] != workers[3], "{workers:?}");
}

#[test]
fn completions_and_manual_pages_name_the_flags() {
    let scratch = Scratch::new();
    scratch.gauntlet(&["completions", "bash", "--man", "man"]).exits(0).says("--resume");
    assert!(
        scratch.read("man/gauntlet-run.1").contains("resume") && scratch.read("man/gauntlet.1").contains("Exit status")
    );
}

#[test]
#[cfg_attr(lacks = "script", ignore = "needs script")]
fn colour_is_for_terminals_that_do_not_refuse_it() {
    let lab = lab(&[("a", &crash("boom"))]);
    let on_terminal = |variable: &str| {
        Ran::from(
            lab.shell(&format!("TERM=xterm {variable} script -qec 'gauntlet run {}' /dev/null", LAB.join(" ")))
                .env_remove("NO_COLOR"),
        )
        .stdout
    };
    assert!(on_terminal("").contains("\x1b[31mREGRESSED"));
    assert!(on_terminal("NO_COLOR=1").contains("\nREGRESSED"));
    assert!(!lab.run(&[]).stdout.contains('\x1b'));
}

#[test]
fn the_users_own_build_is_never_passed_over() {
    let lab = lab(&[("a", &crash("boom"))]);
    Ran::from(lab.lab_command(&[]).env("GAUNTLET_TARGETS", "llvm-21")).exits(1).says("s/a.ll@fake");
    lab.write("lab.toml", "[[target]]\nname = 'mine'\napi = 'toolchain'\ndir = 'fake'\n");
    lab.gauntlet(&["list", "--suite", "suite", "--config", "lab.toml"]).exits(0).says("s/a.ll@mine");
    lab.run(&["--target", ""]).exits(2);
    lab.cases(&[("a", PASS)])
        .script("idle/bin/llc", SKIP)
        .run(&["--toolchain", "idle=idle"])
        .exits(1)
        .says("nothing ran on idle");
}

#[test]
fn no_filter_hides_a_broken_scenario_and_check_doubts_a_misnamed_file() {
    let lab = lab(&[("a", PASS)]);
    lab.write("known/llvm20.toml", "").gauntlet(&[&["check"], &LAB[..]].concat()).says("did you mean `llvm-20`?");
    lab.write("suite/t/scenario.toml", "title = \n").run(&["*.ll"]).exits(1);
}

#[test]
fn a_filter_or_a_target_that_selects_nothing_fails_before_any_test() {
    let lab = lab(&[("a", ": >ran")]);
    lab.run(&["s/a", "s/typo"]).exits(1).says("`s/typo` selects no test");
    lab.run(&["--target", "fake,pocl-7"]).exits(1).says("the suite has no test for the target pocl-7");
    assert!(!lab.path("ran").exists() && !lab.path("out").exists());
    lab.run(&["--measure"]).exits(1).says("--measure: no selected test gave a rate");
    lab.run(&["--mutate"]).exits(1).says("--mutate: no selected test was executed");
}

#[test]
fn an_entry_or_a_match_that_selects_everything_or_nothing_is_an_error() {
    let lab = lab(&[("a", PASS)]);
    let entry = |keys: &str| format!("\n[[known]]\n{keys}\noutcome = 'pass'\nreason = 'r'\n");
    for (text, error) in [
        (entry("test = 's/*'\nsignature = ''"), ":2: an empty `signature`"),
        (entry("pattern = 's/b|'"), ":2: this `pattern` matches every test"),
        (entry("test = 's/*'\nversion = '>=30, <10'"), ":2: no version is in"),
        ("\n[match]\nversion = '>22, <23'\n".into(), ":2: no version is in"),
        ("\n[match]\ndriver = 'lvm'\n".into(), ":2: no driver is called `lvm`; did you mean `llvm`?"),
        ("requires = ['shaderInt46']\n".into(), "did you mean"),
    ] {
        lab.write("known/other.toml", text).run(&[]).exits(1).says("known/other.toml:").says(error);
        lab.gauntlet(&[&["check"], &LAB[..]].concat()).exits(2).says(error);
    }
    lab.write("known/other.toml", entry("test = ['s/a.ll', 's/typo.ll']"));
    lab.gauntlet(&[&["check"], &LAB[..]].concat()).exits(0).says("`s/typo.ll` matches no test");
}

#[test]
fn requires_outlives_the_versions_of_its_file_and_fits_any_case_of_letters() {
    let lab = lab(&[("a", PASS)]);
    let run = |about: &str| {
        lab.write("known/x.toml", format!("requires = ['f64']\n[match]\n{about}\n"))
            .run(&["--toolchain", "Nightly=fake"])
    };
    run("version = '>=18, <19'").exits(1).says("has lost a feature");
    run("target = 'Night*'").exits(1).says("Nightly has lost a feature");
    run("version = '>=21'").exits(0).says("x.toml:1: `requires` was not checked");
}

#[test]
fn a_long_list_leaves_the_globs_of_its_file_working() {
    let lab = lab(&[("a", PASS), ("b", ": >ran")]);
    let list: Vec<_> = (0..10_000).map(|number| format!("memory/stack-array/flat-alloca-{number}.ll.*")).collect();
    let file = format!(
        "[[skip]]\ntest = 's/b.*'\nreason = 'r'\n[[known]]\noutcome = 'crash'\nreason = 'r'\ntest = {list:?}\n"
    );
    lab.write("known/fake.toml", file).run(&[]).exits(0);
    assert!(!lab.path("ran").exists());
}

#[test]
fn the_shipped_expectations_forgive_only_the_versions_that_they_were_seen_on() {
    let lab = lab(&[]);
    std::fs::remove_dir_all(lab.path("suite")).unwrap();
    lab.write(
        "suite/constants/specialized-logic/scenario.toml",
        "title = 't'\n[[case]]\nname = 'condition-or'\nsource = 'k.comp'\n",
    );
    lab.write("suite/constants/specialized-logic/k.comp", "#version 450\nvoid main() {}\n");
    // This glslang is sound, so a pass is `fixed` exactly where a shipped entry applies.
    let pinned = lab.gauntlet(&["fetch", "spirv-tools"]).stdout;
    let pinned = &pinned[pinned.find('/').unwrap()..].trim();
    for (version, exit) in [("16.6.0", 3), ("16.7.0", 0)] {
        let script = format!(
            "[ \"$1\" = --version ] && exec echo 'Glslang Version: 11:{version}'\nexec {pinned}/bin/glslangValidator \"$@\""
        );
        lab.script("own/bin/glslangValidator", &script);
        lab.gauntlet(&["run", "--suite", "suite", "--toolchain", "own=own"]).exits(exit);
    }
}

#[test]
fn a_bug_of_the_pinned_glslang_is_not_the_drivers() {
    let lab = lab(&[]);
    let run = ["run", "specialized-logic/", "--target", "lavapipe-26"];
    lab.gauntlet(&[&run[..], &["--expectations", "known", "--output", "out"]].concat()).exits(0);
    assert_eq!(lab.results("out").has("condition-or", "invalid").of("condition-or")["verdict"], "known");
}
