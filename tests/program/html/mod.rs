//! The HTML report, opened from its file in Chromium.

mod history;
mod truth;

use serde_json::json;

use crate::made_up::{HOSTILE, MadeUp, ended, every_verdict, hostile, listed};
use crate::support::{Ran, Scratch};

const EVERY_PAGE: &str = r##"check((await crawl()).endsWith("#overview #rates #results #target #test #versions"), "a kind of page is not linked");"##;

/// Runs `steps`, which use the functions of `reader.js`.
fn read(scratch: &Scratch, steps: &str) {
    let script = format!(
        "{}\n(async () => {{ {steps}; return 'all checks hold' }})().catch(String).then((end) => document.body.replaceChildren(end))",
        include_str!("reader.js")
    );
    scratch.write("reader.js", script);
    scratch.write(
        "reader.html",
        r#"<meta charset="utf-8"><iframe width="375" height="700"></iframe><script src="reader.js"></script>"#,
    );
    let mut chromium =
        scratch.program("chromium", &["--headless", "--disable-gpu", "--no-first-run", "--user-data-dir=profile"]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]);
    chromium.args(["--allow-file-access-from-files", "--virtual-time-budget=600000", "--dump-dom"]);
    // SAFETY: `geteuid` has no preconditions.
    if unsafe { libc::geteuid() } == 0 {
        // Chromium has no sandbox for root, and refuses to start unless told so.
        chromium.arg("--no-sandbox");
    }
    Ran::from(chromium.arg(scratch.path("reader.html"))).exits(0).says("all checks hold");
}

#[test]
#[cfg_attr(lacks = "chromium", ignore = "needs chromium")]
fn a_reader_gets_from_an_unexpected_result_to_its_evidence() {
    let scratch = Scratch::new();
    let real = ["run", "stack-array/flat-alloca.ll.gfx942", "--target", "llvm-20", "--target", "llvm-22"];
    let entry =
        "[[known]]\ntest = 'memory/stack-array/flat-alloca.ll.gfx942'\noutcome = 'crash'\nsignature = 'FrameIndex'\n";
    scratch.write("known/llvm-22.toml", format!("{entry}reason = 'as in release 20'\n"));
    scratch.gauntlet(&[&real[..], &["--expectations", "known", "--output", "real"]].concat()).exits(1);

    let mut png = Vec::new();
    png::Encoder::new(&mut png, 2, 1).write_header().unwrap().write_image_data(&[0, 255]).unwrap();
    scratch.write("new/a.png", png).write("old/code.s", "v_mul\n").write("new/code.s", "v_mad\n");
    let mut wrong = ended("regressed", "wrong", "colour differs");
    wrong["files"] = json!({ "expected": "a.png", "actual": "a.png", "difference": "a.png", "code": "code.s" });
    wrong["mismatches"] = json!([{ "at": "17", "expected": "4.5", "actual": "nan" }]);
    let rate = json!({ "rate": { "unit": "GB/s", "median": 412.5, "spread": 3, "samples": 9 } });
    let old = MadeUp::new().card("card", "radv", "24.3").result("s/drawn", json!({ "files": { "code": "code.s" } }));
    old.result("s/ok", listed("known", ended("known", "hang", "no answer"))).save(&scratch, "old");
    every_verdict().result("s/drawn", wrong).result("s/copy", rate).save(&scratch, "new");
    scratch.gauntlet(&["report", "old", "new", "--output", "both"]).exits(0);

    read(
        &scratch,
        &format!(
            r#"
        await open("real");
        shows("The gate fails", "0 executed (none on hardware)", "Scenarios by target");
        await follow("flat-alloca.ll.gfx942@llvm-20");
        shows("i64 = FrameIndex", "Stack dump", "alloca [", "component", "--target llvm-20 --expectations", "fixed after llvm-20, by llvm-22");
        await follow("flat-alloca.ll.gfx942@llvm-22");
        shows("failed before as\ncrash: FrameIndex", "alloca [");

        await open("both");
        const marks = all(".legend .badge").map((badge) => badge.textContent);
        check(new Set(marks).size === 8, "two states differ only in colour");
        await follow("s/drawn@card~2");
        shows("17\t4.5\tnan", "-v_mul", "+v_mad", "gauntlet run s/drawn@card --target card");
        await Promise.all(all("img").map((image) => image.complete || next(image, "load")));
        check(all("img").filter((image) => image.naturalWidth === 2).length === 3, "an image is missing");
        await follow("card~2");
        shows("Known failures", "bugs.example/1", "card.toml:7", "radv", "25.1", "compiled only");
        await follow("versions");
        shows("broke after card~1 (24.3), by card~2 (25.1); still failing", "fails from card~1 (24.3); fixed after");
        await follow("rates");
        shows("412.5 GB/s");
        await follow("results");
        enter("q", "OUT diff");
        shows("3 of 14 tests");
        enter("verdict", "regressed");
        shows("1 of 14 tests", "s/wrong");
        {EVERY_PAGE}
    "#
        ),
    );
}

#[test]
#[cfg_attr(lacks = "chromium", ignore = "needs chromium")]
fn hostile_logs_and_names_stay_text() {
    let scratch = Scratch::new();
    hostile(&scratch, "run");
    scratch.gauntlet(&["report", "run", "--output", "run"]).exits(0);
    let page = scratch.read("run/report/index.html");
    assert!(!page.contains("<img") && !page.contains("<!--") && page.matches("</script>").count() == 2);
    let markup = json!(HOSTILE.lines().next());
    read(
        &scratch,
        &format!(
            r#"
        await open("run");
        await follow("s/a@");
        check(all("pre").filter((block) => block.textContent.includes({markup})).length >= 7, "a text was changed");
        {EVERY_PAGE}
    "#
        ),
    );
}

#[test]
#[cfg_attr(lacks = "chromium", ignore = "needs chromium")]
fn a_hundred_thousand_results_fit_in_300_mb_and_can_be_searched() {
    let scratch = Scratch::new();
    let mut run = MadeUp::new();
    for card in 0..10 {
        run = run.card(&format!("card-{card}"), "radv", &card.to_string());
        for case in 0..10_000 {
            let fields = match (case + card) % 50 {
                0 => ended("regressed", "crash", &format!("assertion {}", case % 300)),
                _ => json!({ "files": { "code": format!("code/{card}/{case}.s") }, "stats": { "vgprs": 8 } }),
            };
            run = run.result(&format!("family/scenario-{}/case-{case}.comp", case / 20), fields);
        }
    }
    run.save(&scratch, "run");
    Ran::from(&mut scratch.shell("ulimit -d 292968 && gauntlet report run --output run")).exits(0);
    // The limits of GitLab's JUnit reader and of GitHub's job summary.
    assert!(scratch.read("run/junit.xml").len() < 30_000_000 && scratch.read("run/summary.md").len() < 1 << 20);
    read(
        &scratch,
        r#"
        await open("run");
        shows("100,000 tests on 10 targets");
        await follow("versions");
        await follow("results");
        enter("q", "case-9999.comp");
        shows("10 of 100,000 tests");
        await follow("case-9999.comp@card-1");
        shows("assertion 99", "broke in card-1; fixed in card-2");
    "#,
    );
}
