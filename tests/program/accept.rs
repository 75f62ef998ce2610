//! `gauntlet accept`.

use crate::fake_llc::{PASS, crash, lab, once};
use crate::support::{Ran, Scratch};

fn accept(lab: &Scratch) -> Ran {
    lab.gauntlet(&["accept", "out", "--expectations", "known", "--reason", "new"])
}

#[test]
fn it_edits_in_place_and_keeps_comments_and_order() {
    let lab = lab(&[("fixed", PASS), ("same", &crash("same")), ("other", &crash("after")), ("new", &crash("fresh"))]);
    let entry = |case: &str, signature: &str, reason: &str| {
        format!(
            "[[known]]\ntest = \"s/{case}.ll\"\noutcome = \"crash\"\nsignature = \"{signature}\"\nexact = true\nreason = \"{reason}\"\n"
        )
    };
    let same = entry("same", "same", "old").replace("\"old\"", "\"old\" # beside");
    let before =
        format!("# Top\n\n{same}\n{}\n# Above\n{}", entry("fixed", "x", "old"), entry("other", "before", "old"));
    lab.write("known/fake.toml", before.replace('\n', "\r\n")).run(&[]).exits(1);
    accept(&lab).exits(0).says("removed as fixed: s/fixed.ll");
    let after =
        format!("# Top\n\n{same}\n# Above\n{}\n{}", entry("other", "after", "new"), entry("new", "fresh", "new"));
    assert_eq!(lab.read("known/fake.toml"), after.replace('\n', "\r\n"));
    lab.run(&[]).exits(0);
    accept(&lab).exits(0).says("Nothing to accept");
}

#[test]
fn it_demands_a_reason_or_a_bug() {
    let lab = lab(&[("a", &crash("boom"))]);
    lab.run(&[]).exits(1);
    let accept = |why: &[&str]| lab.gauntlet(&[&["accept", "out", "--expectations", "new/folder"], why].concat());
    accept(&[]).exits(2).says("--reason");
    accept(&["--reason", " "]).exits(2);
    accept(&["--bug", "https://example.org/7"]).exits(0);
    assert!(lab.read("new/folder/fake.toml").contains("bug = \"https://example.org/7\""));
}

#[test]
fn a_fix_on_one_target_leaves_what_is_known_of_others() {
    let lab = lab(&[("a", PASS), ("b", &crash("boom"))]);
    let family = "[match]\ndriver = 'llvm'\n[[known]]\ntest = 's/*'\noutcome = 'crash'\nreason = 'r'\n";
    lab.write("known/llvm.toml", family);
    lab.write("known/fake.toml", "[[known]]\ntest = 's/a.ll'\noutcome = 'hang'\nreason = 'r'\n").run(&[]).exits(3);
    accept(&lab).exits(0);
    assert_eq!(lab.read("known/llvm.toml"), family);
    lab.run(&[]).exits(0);
    assert_eq!(lab.verdicts(), "a=ok b=known");
}

#[test]
fn a_glob_goes_only_when_all_its_tests_were_seen_to_pass() {
    let lab = lab(&[("a", PASS), ("b", PASS)]);
    let glob = "[[known]]\ntest = 's/*'\noutcome = 'crash'\nreason = 'r'\n";
    lab.write("known/fake.toml", glob).run(&["s/a"]).exits(3);
    accept(&lab).exits(0);
    assert!(lab.read("known/fake.toml").starts_with(glob));
    lab.write("known/fake.toml", glob).run(&[]).exits(3);
    accept(&lab).exits(0);
    assert_eq!(lab.read("known/fake.toml").trim(), "");
}

#[test]
fn a_flake_is_listed_as_one() {
    let lab = lab(&[("a", &once("mark", &crash("boom"), PASS))]);
    lab.run(&[]).exits(1);
    accept(&lab).exits(0);
    lab.cases(&[("a", &once("again", &crash("boom"), PASS))]).run(&[]).exits(0);
    lab.cases(&[("a", &once("other", &crash("boom boom"), PASS))])
        .run(&[])
        .exits(1)
        .says("flaked in a way that is not listed");
}

#[test]
fn an_accepted_crash_covers_no_other() {
    let in_pass = r#"printf 'Stack dump:\n1. Running pass "Other" on function\n' >&2; kill -SEGV $$"#;
    for (accepted, later, exit) in [
        (crash("Cannot select: t5: i64 = add"), crash("Cannot select: t5: i64 = addrspacecast t1"), 1),
        ("kill -SEGV $$".into(), in_pass.into(), 1),
        (
            crash("Cannot select: 0xb34d808: i32 = bitcast 0xccc05c8"),
            crash("Cannot select: 0x1a7e2f0: i32 = bitcast 0x2b91c48"),
            0,
        ),
    ] {
        let lab = lab(&[("a", &accepted)]);
        lab.run(&[]).exits(1);
        accept(&lab).exits(0);
        lab.cases(&[("a", &later)]).run(&[]).exits(exit);
    }
}

#[test]
fn an_accepted_wrong_value_covers_no_other() {
    let scratch = Scratch::new();
    let buffer = |name| format!("{{ name = '{name}', type = 'u32', count = 64, expect = 'i' }}");
    let scenario = format!(
        "title = 't'\n[[case]]\nname = 'c'\nsource = 'k.cl'\nthreads = [64]\narg = [{}, {}]",
        buffer("a"),
        buffer("b")
    );
    scratch.write("suite/s/scenario.toml", scenario).write("known/README", "");
    let run = |a: &str, b: &str, output: &str| {
        let body = format!("uint i = get_global_id(0); a[i] = i + ({a}); b[i] = i + ({b});");
        scratch.write("suite/s/k.cl", format!("kernel void k(global uint *a, global uint *b) {{ {body} }}"));
        scratch.gauntlet(&[
            "run",
            "--suite",
            "suite",
            "--target",
            "pocl-7",
            "--expectations",
            "known",
            "--output",
            output,
            "--overwrite",
        ])
    };
    run("i == 0", "0", "out").exits(1).says("(a) has wrong values [1 of 64, #");
    accept(&scratch).exits(0);
    run("i == 0", "0", "same").exits(0);
    for (a, b) in [("1", "0"), ("i == 1", "0"), ("i == 0 ? 99999 : 0", "0"), ("i == 0", "i == 0")] {
        run(a, b, "worse").exits(1);
        scratch.gauntlet(&["compare", "out", "worse"]).exits(1).says("failing differently");
    }
}

#[test]
fn an_entry_that_does_not_say_how_its_test_fails_is_narrowed() {
    let lab = lab(&[("a", &crash("boom"))]);
    lab.write(
        "known/fake.toml",
        "[[known]]\ntest = 's/a.ll'\noutcome = ['crash', 'device-lost']\nreason = 'imported'\n",
    );
    lab.run(&[]).exits(0);
    accept(&lab).exits(0).says("narrowed to this crash");
    assert!(lab.read("known/fake.toml").contains("imported"));
    lab.cases(&[("a", &crash("other"))]).run(&[]).exits(1);
}

#[test]
fn commands_side_by_side_lose_no_entry() {
    let names: Vec<_> = (0..8).map(|number| format!("c{number}")).collect();
    let boom = crash("boom");
    let lab = lab(&names.iter().map(|name| (name.as_str(), boom.as_str())).collect::<Vec<_>>());
    lab.run(&[]).exits(1);
    // A long file keeps each command between its reading and its writing for a while.
    let old: String = (0..2000)
        .map(|number| format!("[[known]]\ntest = 'old/{number}'\noutcome = 'crash'\nreason = 'r'\n"))
        .collect();
    lab.write("known/fake.toml", old);
    let start = |name: &String| {
        let mut accept = lab.command(&["accept", "out", name, "--expectations", "known", "--reason", "r"]);
        accept.stdout(std::process::Stdio::null()).spawn().unwrap()
    };
    for mut accept in names.iter().map(start).collect::<Vec<_>>() {
        assert!(accept.wait().unwrap().success());
    }
    lab.run(&[]).exits(0);
    assert_eq!(lab.read("known/baseline/fake.txt").matches(".ll compiled").count(), names.len());
}

#[test]
fn a_snapshot_is_compared_once_it_has_been_taken() {
    let lab = lab(&[("a", "cat code")]);
    lab.write("suite/s/scenario.toml", lab.read("suite/s/scenario.toml") + "snapshot = true\n");
    lab.write("code", "v_mov_b32 v0, 1\n").run(&[]).exits(1).says("no snapshot is stored");
    lab.results("out").has("s/a", "skip");
    accept(&lab).says("snapshots/fake/");
    lab.run(&[]).exits(0);
    lab.write("code", "v_mov_b32 v0, 2\n").run(&[]).exits(1);
    lab.results("out").has("s/a", "changed");
    accept(&lab).exits(0);
    assert!(!lab.path("known/fake.toml").exists(), "a changed snapshot is replaced, and is no known failure");
    lab.run(&[]).exits(0);
}

#[test]
fn a_file_about_another_version_is_left_alone() {
    let lab = lab(&[("a", &crash("boom"))]);
    let old = "[match]\ntarget = 'fake'\nversion = '19'\n";
    lab.write("known/fake.toml", old).run(&[]).exits(1);
    lab.gauntlet(&["accept", "out", "typo", "--expectations", "known", "--reason", "r"]).exits(2);
    accept(&lab).exits(0);
    assert_eq!(lab.read("known/fake.toml"), old);
    lab.run(&[]).exits(0);
}
