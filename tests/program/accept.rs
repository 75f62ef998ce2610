//! `gauntlet accept`.

use crate::stand_in::{PASS, crash, lab, once};
use crate::support::{Ran, Scratch};

fn accept(lab: &Scratch) -> Ran {
    lab.gauntlet(&["accept", "out", "--expectations", "known", "--reason", "new"])
}

#[test]
fn it_edits_in_place_and_keeps_comments_and_order() {
    let lab = lab(&[("fixed", PASS), ("same", &crash("same")), ("other", &crash("after")), ("new", &crash("fresh"))]);
    let entry = |case: &str, signature: &str, reason: &str| {
        format!(
            "[[known]]\ntest = \"s/{case}.ll\"\noutcome = \"crash\"\nsignature = \"{signature}\"\nreason = \"{reason}\"\n"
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
    assert_eq!(lab.read("known/fake.toml"), "[[flaky]]\ntest = \"s/a.ll\"\nreason = \"new\"\n");
}

#[test]
fn a_snapshot_is_compared_once_it_has_been_taken() {
    let lab = lab(&[("a", "cat code")]);
    lab.write("suite/s/scenario.toml", lab.read("suite/s/scenario.toml") + "snapshot = true\n");
    lab.write("code", "v_mov_b32 v0, 1\n").run(&[]).exits(0);
    lab.gauntlet(&["accept", "out", "--expectations", "known", "--reason", "r", "--snapshots"]).says("snapshots/fake/");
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
