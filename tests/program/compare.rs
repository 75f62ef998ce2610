//! `gauntlet compare`. The gating guide runs it on real compilers.

use serde_json::{Value, json};

use crate::made_up::{MadeUp, ended, listed};
use crate::support::{Ran, Scratch};

fn compare(old: MadeUp, new: MadeUp, flags: &[&str]) -> Ran {
    let scratch = Scratch::new();
    old.save(&scratch, "old");
    new.save(&scratch, "new");
    scratch.gauntlet(&[&["compare", "old", "new"], flags].concat())
}

fn parsed(ran: &Ran) -> Value {
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"))
}

fn card(version: &str) -> MadeUp {
    MadeUp::new().card("card", "radv", version).pass("s/steady")
}

fn rate(unit: &str, median: f64, spread: f64) -> Value {
    json!({ "rate": { "unit": unit, "median": median, "spread": spread, "samples": 9 } })
}

#[test]
fn each_change_has_its_name_and_exit_status() {
    let (pass, absent) = (json!({}), Value::Null);
    let crash = |signature| ended("regressed", "crash", signature);
    let (skip, flaky) = (ended("skipped", "skip", "needs f64"), ended("flaky", "wrong", "x"));
    let known = listed("known", ended("known", "crash", "a"));
    for (old, new, change, exit) in [
        (&pass, &pass, "", 0),
        (&crash("a"), &crash("a"), "", 0),
        (&skip, &skip, "", 0),
        (&skip, &absent, "", 0),
        (&pass, &listed("flaky", flaky.clone()), "", 0),
        (&pass, &crash("a"), "newly-failing", 1),
        (&pass, &known, "newly-failing", 1),
        (&absent, &crash("a"), "newly-failing", 1),
        (&flaky, &ended("regressed", "wrong", "x"), "newly-failing", 1),
        (&crash("a"), &crash("b"), "failing-differently", 1),
        (&crash("a"), &ended("regressed", "hang", "a"), "failing-differently", 1),
        (&pass, &flaky, "newly-flaky", 1),
        (&ended("regressed", "error", "a"), &ended("regressed", "error", "a"), "broken", 1),
        (&pass, &skip, "newly-skipped", 1),
        (&crash("a"), &skip, "newly-skipped", 1),
        (&pass, &json!({ "depth": "compiled" }), "no-longer-executed", 1),
        (&ended("regressed", "wrong", "x"), &json!({ "depth": "compiled" }), "no-longer-executed", 1),
        (&pass, &absent, "gone", 1),
        (&pass, &ended("missing", "skip", ""), "missing", 4),
        (&crash("a"), &pass, "fixed", 3),
        (&absent, &pass, "added", 0),
        (&absent, &known, "added", 0),
        (&json!({ "code_digest": "1" }), &json!({ "code_digest": "2" }), "code-changed", 0),
        (&json!({ "stats": { "vgprs": 24 } }), &json!({ "stats": { "vgprs": 32 } }), "resources-changed", 0),
        (&rate("GB/s", 100.0, 1.0), &rate("GB/s", 80.0, 1.0), "slower", 1),
        (&rate("GB/s", 100.0, 15.0), &rate("GB/s", 80.0, 10.0), "", 0),
        (&rate("GB/s", 100.0, 0.0), &rate("GB/s", 96.0, 0.0), "", 0),
        (&rate("GB/s", 80.0, 1.0), &rate("GB/s", 100.0, 1.0), "faster", 0),
        (&rate("us", 80.0, 1.0), &rate("us", 100.0, 1.0), "slower", 1),
        (&rate("us", 80.0, 1.0), &pass, "no-longer-measured", 1),
    ] {
        let run = |version, fields: &Value| match fields {
            Value::Null => card(version),
            fields => card(version).result("s/case", fields.clone()),
        };
        let ran = compare(run("1", old), run("2", new), &["--json"]);
        let counts = if change.is_empty() { json!({}) } else { json!({ change: 1 }) };
        assert_eq!((&parsed(&ran)["counts"], ran.code), (&counts, exit), "{old} to {new}");
    }
}

#[test]
fn failures_are_grouped_by_signature_in_every_format() {
    let old = card("1").pass("s/a").pass("s/b").pass("s/c");
    let crash = |signature| ended("regressed", "crash", signature);
    let new = card("2").result("s/a", crash("rare")).result("s/b", crash("common")).result("s/c", crash("common"));
    let groups = parsed(&compare(old.clone(), new.clone(), &["--json"]))["groups"].take();
    assert_eq!(
        [&groups[0]["signature"], &groups[1]["signature"], &groups[2]],
        [&json!("common"), &json!("rare"), &Value::Null]
    );
    compare(old.clone(), new.clone(), &[])
        .exits(1)
        .says("newly failing (2 tests): crash: common\n    s/b@card\n    s/c@card\n    repeat: gauntlet run s/b@card --target card");
    compare(old, new, &["--format", "markdown"])
        .exits(1)
        .says("### newly failing (2 tests): `crash: common`\n- `s/b@card`");
}

#[test]
fn targets_are_paired_across_versions_and_never_by_a_guess() {
    let run = |cards: &[(&str, &str)]| {
        cards.iter().fold(MadeUp::new(), |run, (name, driver)| run.card(name, driver, "1").pass("s/a"))
    };
    let pairs = |ran: Ran| {
        let pairs = parsed(&ran)["pairs"].as_array().unwrap().clone();
        let name = |side: &Value| side["target"].as_str().unwrap_or("").to_owned();
        (
            ran.code,
            pairs
                .iter()
                .map(|pair| format!("{}>{}", name(&pair["old"]), name(&pair["new"])))
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    let old = run(&[("lavapipe-system", "llvmpipe"), ("llvm-20", "llvm"), ("release", "radv")]);
    let new = run(&[("candidate", "radv"), ("lavapipe-26", "llvmpipe"), ("llvm-21", "llvm")]);
    assert_eq!(
        pairs(compare(old, new, &["--json"])),
        (0, "lavapipe-system>lavapipe-26 llvm-20>llvm-21 release>candidate".into())
    );

    let (old, new) = (run(&[("llvm-18", "llvm"), ("llvm-20", "llvm")]), run(&[("llvm-21", "llvm")]));
    compare(old.clone(), new.clone(), &[]).exits(1).says("--pair OLD=NEW");
    assert_eq!(
        pairs(compare(old.clone(), new.clone(), &["--json", "--pair", "llvm-20=llvm-21"])),
        (0, "llvm-20>llvm-21".into())
    );
    compare(old, new, &["--pair", "llvm-19=llvm-21"]).exits(2).says("no target `llvm-19`; it has llvm-18, llvm-20");
}

#[test]
fn the_same_results_do_not_pass_on_a_worse_setup() {
    let mut software = card("2");
    software.manifest["targets"][0]["identity"]["hardware"] = json!(false);
    compare(card("1"), software, &[]).exits(1).says("was hardware");
    let mut faulty = card("2");
    faulty.manifest["faults"] = json!(["a driver crashed while listing its devices"]);
    compare(card("1"), faulty, &[]).exits(1).says("crashed while listing");
    let skips = || MadeUp::new().card("card", "radv", "1").result("s/a", ended("skipped", "skip", "needs f64"));
    compare(skips(), skips(), &[]).exits(1).says("no test ran on both sides");
}

#[test]
fn an_incomplete_old_run_hides_no_regression_and_proves_none() {
    let old = || card("1").result("s/a", ended("missing", "skip", ""));
    compare(old(), card("2").result("s/a", ended("regressed", "crash", "a")), &[]).exits(1).says("did not run before");
    compare(old(), card("2").result("s/a", ended("skipped", "skip", "needs f64")), &[])
        .exits(4)
        .says("the old run lacks 1 result");
}

#[test]
fn code_statistics_are_summed_up_worst_first_and_held_to_a_threshold() {
    let run = |figures: [(u64, u64); 3]| {
        (0..).zip(figures).fold(card("1"), |run, (number, (instructions, waves))| {
            let stats = json!({ "instructions": instructions, "subgroups-per-simd": waves, "spills": 0 });
            run.result(&format!("s/{number}"), json!({ "stats": stats }))
        })
    };
    let old = || run([(100, 16), (10, 16), (90, 8)]).result("s/alone", json!({ "stats": { "instructions": 999 } }));
    let new = || run([(110, 16), (20, 12), (80, 8)]).pass("s/alone");
    let text = compare(old(), new(), &[]).exits(0).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    let table = "subgroups-per-simd (more is better) 40 -> 36 (-10.00%) 16 -> 12 (-25.00%) 0 1 \
                 instructions 200 -> 210 (+5.00%) 200 -> 210 (+5.00%) 1 2";
    let worst = "hurt: instructions 10 -> 20 (+100.00%) s/1@card hurt: instructions 100 -> 110 (+10.00%) s/0@card";
    assert!(text.contains(table) && text.contains(worst) && !text.contains("spills"), "{text}");
    for (thresholds, exit) in [
        ("instructions=5", 0),
        ("instructions=4.9", 1),
        ("9", 1),
        ("9 subgroups-per-simd=10%", 0),
        ("spills=0", 0),
        ("spils=0", 1),
        ("instructions=-1", 2),
    ] {
        let flags: Vec<_> = thresholds.split(' ').flat_map(|threshold| ["--threshold", threshold]).collect();
        compare(old(), new(), &flags).exits(exit);
    }
    compare(card("1"), card("2"), &["--threshold", "1"]).exits(1).says("no test has code statistics");
}

#[test]
fn a_driver_variable_that_differs_is_named() {
    let mut new = card("1");
    new.manifest["targets"][0]["environment"] = json!({ "ACO_DEBUG": "noopt" });
    new.manifest["label"] = json!("my branch");
    compare(card("1"), new, &[]).exits(0).says("ACO_DEBUG: not set -> noopt").says("hardware, my branch)");
}

#[test]
fn changed_code_is_shown_as_a_diff() {
    let scratch = Scratch::new();
    for (folder, code, vgprs) in [("old", "s_nop\nv_mul\n", 24), ("new", "s_nop\nv_mad\n", 32)] {
        let fields = json!({ "code_digest": code, "files": { "code": "code/a.s" }, "stats": { "vgprs": vgprs } });
        card("1").result("s/a", fields).save(&scratch, folder);
        scratch.write(&format!("{folder}/code/a.s"), code);
    }
    scratch.gauntlet(&["compare", "old", "new", "--diff"]).exits(0).says("vgprs 24 -> 32").says("-v_mul\n      +v_mad");
    scratch.gauntlet(&["compare", "old", "nowhere"]).exits(2).says("nowhere");
}
