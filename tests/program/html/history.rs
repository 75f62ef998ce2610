//! The history of a target over many runs.

use serde_json::json;

use super::read;
use crate::made_up::{HOSTILE, MadeUp, ended};
use crate::support::{Ran, Scratch};

#[test]
#[cfg_attr(lacks = "chromium", ignore = "needs chromium")]
fn labelled_runs_show_each_target_once_as_a_timeline() {
    let scratch = Scratch::new();
    for night in 1..=5 {
        let fails = |when: bool, signature: &str| if when { ended("regressed", "wrong", signature) } else { json!({}) };
        let rate = json!({ "unit": "GB/s", "median": 110 - 10 * night, "spread": 1, "samples": 9 });
        let mut repeated = fails(night == 1, "racy");
        repeated["repeats"] = json!({ "runs": 10, "failures": if night == 1 { 3 } else { 0 } });
        let mut run = MadeUp::new()
            .card("card", "radv", "25.1")
            .result(
                "s/mended",
                fails((2..=3).contains(&night), &format!("out differs [{night} of 9, #0000000{night}]")),
            )
            .result("s/rerun", fails(night == 1, HOSTILE))
            .result("s/repeated", repeated)
            .result("s/copy", json!({ "rate": rate, "stats": { "vgprs": 8 * night } }));
        // The first two nights have one build.
        run.last_target()["build"] = json!(if night < 3 { "a".into() } else { night.to_string() });
        if night > 3 {
            run = run.result("s/added", json!({ "stats": { "vgprs": 1000 } }));
        }
        if night < 3 {
            run = run.card("retired", "nvk", "25.1").pass("s/a");
        }
        run.manifest["label"] = json!(format!("night {night}"));
        run.save(&scratch, &format!("run-{night}"));
    }
    Ran::from(&mut scratch.shell("gauntlet report run-* --output all")).exits(0);
    assert_eq!(scratch.read("all/results.csv").lines().count(), 6);
    read(
        &scratch,
        r##"
        await open("all");
        holds(".gate", "The gate passes", "6 tests on 2 targets", "night 5");
        await go("#history?target=card");
        const row = (table, name) => [...all(".timeline")[table].rows].find((row) => row.innerText.includes(name));
        const seen = [...row(0, "s/mended").cells].slice(2).map((cell) => cell.textContent).join();
        check(seen === "night 2,night 3,not seen since", `it was seen in ${seen}`);
        check(row(0, "s/repeated").cells[4].textContent === "flaky", "a flake looks like a fixed bug");
        check(row(1, "s/repeated").innerText.includes("3 of 50 times (6%)"), "repeats are not counted");
        check(row(1, "s/rerun").innerText.includes("1 of 5 times (20%)"), "two runs of one build are not counted");
        shows("Tests that passed\n\n2 → 5", "100 → 60 GB/s (-40%)", "sum over 1 test", "8 → 40 (+400%)");
        check(all(".plot svg")[0].querySelectorAll("circle").length === 5, "a run has no point");
        await follow("s/repeated");
        shows("failed 0 of 10 times", "over all runs it failed 3 of 50 times");
        await crawl();
    "##,
    );
}

#[test]
#[cfg_attr(lacks = "chromium", ignore = "needs chromium")]
fn a_failure_that_returns_stands_out_and_compiling_is_no_pass() {
    let scratch = Scratch::new();
    let wrong = ended("regressed", "wrong", "out differs");
    for night in 1..=4 {
        let mut run = MadeUp::new()
            .card("card", "radv", "25.1")
            .result("s/always", if night % 2 == 0 { wrong.clone() } else { json!({ "depth": "compiled" }) })
            .result("s/returns", if night % 3 == 1 { wrong.clone() } else { json!({}) });
        run.last_target()["build"] = json!(night.to_string());
        run.save(&scratch, &format!("run-{night}"));
    }
    Ran::from(&mut scratch.shell("gauntlet report run-* --output all")).exits(0);
    read(
        &scratch,
        r##"
        await open("all");
        await go("#history");
        shows("2 tests failed, 1 of them in a way that is new or back again", "0 tests flaked");
        holds(".timeline tbody tr", "s/returns", "back again");
    "##,
    );
}

#[test]
fn a_long_history_does_not_hold_every_run_in_memory() {
    let scratch = Scratch::new();
    let mut run = MadeUp::new().card("card", "radv", "25.1");
    for case in 0..100 {
        run = run.result(&format!("s/{case}"), json!({ "detail": "x".repeat(20_000) }));
    }
    run.save(&scratch, "run-0");
    // Together they hold 60 MB.
    let script = "for n in {1..29}; do cp -rl run-0 run-$n; done; ulimit -d 30000; gauntlet report run-* --output all";
    Ran::from(&mut scratch.shell(script)).exits(0);
    assert_eq!(scratch.read("all/report/index.html").matches(r#""passed":100,"#).count(), 30);
}
