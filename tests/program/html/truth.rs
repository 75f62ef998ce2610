//! What the report says must be so, and within a reader's reach.

use serde_json::json;

use super::read;
use crate::made_up::{MadeUp, ended, listed};
use crate::support::Scratch;

fn report(scratch: &Scratch, runs: &[&str], output: &str) {
    scratch.gauntlet(&[&["report"], runs, &["--output", output]].concat()).exits(0);
}

#[test]
#[cfg_attr(lacks = "chromium", ignore = "needs chromium")]
fn the_headline_of_two_runs_is_that_of_compare() {
    let scratch = Scratch::new();
    let llvm = |major: u32| MadeUp::new().compiler(&format!("llvm-{major}"), &format!("{major}.1.0")).pass("s/b");
    let mut crash = ended("regressed", "crash", "Cannot select");
    crash["files"] = json!({ "source": "logs/a" });
    llvm(20).result("s/a", crash.clone()).save(&scratch, "crashes");
    scratch.write("crashes/logs/a", "define void @the_source()");
    llvm(21).pass("s/a").save(&scratch, "passes");
    llvm(22).result("s/a", listed("known", ended("known", "crash", "SIGSEGV"))).save(&scratch, "known");
    for (major, vgprs) in [(21, 24), (22, 30)] {
        llvm(major).result("s/a", json!({ "stats": { "vgprs": vgprs } })).save(&scratch, &major.to_string());
    }
    report(&scratch, &["21", "22"], "statistics");
    report(&scratch, &["crashes", "crashes"], "same");
    report(&scratch, &["crashes", "passes"], "fix");
    report(&scratch, &["passes", "known"], "break");
    assert!(scratch.read("fix/summary.md").contains("now pass (exit 3)\n\n- `fixed: 1 test`"));
    assert!(scratch.read("break/summary.md").contains("### newly failing: crash (1 test)"));
    assert!(scratch.read("break/junit.xml").contains("<failure message=\"The gate fails\""));
    let page = scratch.gauntlet(&["compare", "passes", "known", "--format", "html"]).exits(1).stdout.clone();
    scratch.write("mailed/report/index.html", page);

    // Two machines of a lab share a compiler, and neither takes the place of the other.
    llvm(21).card("navi", "radv", "25.1").pass("s/a").save(&scratch, "amd");
    llvm(21).card("ada", "nvk", "25.1").pass("s/a").save(&scratch, "nvidia");
    report(&scratch, &["amd", "nvidia"], "lab");

    let shard = |mut run: MadeUp| {
        run.manifest["plan"] = json!({ "shard": [1, 3] });
        run
    };
    shard(llvm(21).pass("s/a")).save(&scratch, "before");
    shard(llvm(21).result("s/a", crash)).save(&scratch, "after");
    report(&scratch, &["before", "after"], "shards");
    report(&scratch, &["before"], "shard");
    let mut filtered = llvm(21);
    filtered.manifest["plan"] = json!({ "filters": ["s/b"] });
    filtered.save(&scratch, "filtered");
    report(&scratch, &["filtered"], "filtered");
    assert!(scratch.read("filtered/summary.md").starts_with("## The gate passes, on a partial run (exit 0)"));

    read(
        &scratch,
        r#"
        await open("statistics");
        holds(".statistics", "vgprs", "24 → 30 (+25.00%)");
        await open("same");
        holds(".gate", "The gate passes", "New run: It fails its own gate: 1 test regressed.");
        await open("fix");
        check(!all(".gate")[0].innerText.includes("own gate"), "the old run's failure is laid on the new run");
        holds(".gate", "known failures now pass", "exit 3", "llvm-20 (20.1.0, compiler) → llvm-21");
        holds(".cause", "fixed", "Cannot select");
        await follow("s/a@llvm-21");
        shows("crash: Cannot select", "@the_source");
        for (const folder of ["break", "mailed"]) {
          await open(folder);
          holds(".gate", "The gate fails", "newly failing: 1 test");
          holds(".cause", "SIGSEGV", "s/a@llvm-22", "known at card.toml:7");
        }
        await crawl();
        await open("lab");
        holds(".gate", "The gate passes", "not compared");
        await open("shards");
        holds(".gate", "The gate fails, on a partial run", "newly failing: 1 test");
        await open("shard");
        holds(".gate:not(.ok)", "The gate passes, on a partial run", "shard 1/3");
        await open("filtered");
        holds(".gate:not(.ok)", "partial: filter s/b");
    "#,
    );
}

#[test]
#[cfg_attr(lacks = "chromium", ignore = "needs chromium")]
fn a_strip_tells_of_one_bug_in_one_part() {
    let scratch = Scratch::new();
    let fails = |outcome, signature| ended("regressed", outcome, signature);
    let (pass, unsnapped) = (json!({}), fails("changed", "there is no snapshot yet"));
    let (skip, wrong) = (ended("skipped", "skip", "needs more"), fails("wrong", "out differs"));
    let (one, other) = (fails("crash", "one"), fails("crash", "other"));
    let mut run = MadeUp::new();
    let cases = [
        ("s/fixed", [&skip, &skip, &one, &unsnapped]),
        ("s/no-bug", [&unsnapped; 4]),
        ("s/gap", [&pass, &one, &one, &pass]),
        ("s/two", [&pass, &pass, &one, &other]),
        ("s/unexecuted", [&pass, &pass, &wrong, &json!({ "depth": "compiled" })]),
    ];
    for (place, major) in [15, 20, 21, 22].into_iter().enumerate() {
        run = run.compiler(&format!("llvm-{major}"), &format!("{major}.1.0"));
        for (case, results) in &cases {
            run = run.result(case, results[place].clone());
        }
    }
    run.save(&scratch, "llvm");
    report(&scratch, &["llvm"], "llvm");

    // The bug is the compiler's, and the newer driver has the older compiler as well.
    let mut run = MadeUp::new();
    for (major, card, version) in [(21, "old", "24.3"), (22, "old", "24.3"), (21, "new", "25.1")] {
        run = run.card(&format!("llvm-{major}+{card}"), "radv", version);
        let identity = json!({ "driver": "llvm", "version": format!("{major}.1.0") });
        run.last_target()["identity"]["compilers"] =
            json!([{ "name": format!("llvm-{major}"), "is_front_end": false, "identity": identity }]);
        run = run.result("s/a", if major == 21 { one.clone() } else { pass.clone() });
    }
    run.save(&scratch, "parts");
    report(&scratch, &["parts"], "parts");

    let mut base = MadeUp::new().card("mr-9", "radv", "25.1.0-devel (git-9f)").result("s/a", one.clone());
    base.manifest["started"] = json!(2);
    base.save(&scratch, "base");
    MadeUp::new().card("mr-1", "radv", "25.1.0-devel (git-1a)").pass("s/a").save(&scratch, "patched");
    report(&scratch, &["base", "patched"], "builds");
    let mut both = MadeUp::new().compiler("fixed", "22.0.0").pass("s/a").compiler("main", "22.0.0").result("s/a", one);
    both.manifest["selection"] = json!({ "named": ["main", "fixed"] });
    both.save(&scratch, "one-run");
    report(&scratch, &["one-run"], "one-run");

    read(
        &scratch,
        r#"
        const stories = async (folder, ...expected) => {
          await open(folder);
          await follow("versions");
          const found = all(".strip tbody tr").map((row) => `${row.querySelector("a").text}: ${row.querySelector(".story").firstChild.data}`);
          check(found.join("\n") === expected.join("\n"), `the stories are\n${found.join("\n")}`);
        };
        await stories(
          "llvm",
          "s/fixed: fails from llvm-21; fixed in llvm-22",
          "s/gap: broke after llvm-15, by llvm-20; fixed in llvm-22",
          "s/two: broke in llvm-21; fails in another way in llvm-22",
          "s/two: broke after llvm-20, by llvm-22; still failing",
          "s/unexecuted: broke in llvm-21; not tested after llvm-21",
        );
        await stories("parts", "s/a: fails from llvm-21; fixed in llvm-22", "s/a: fails from old; still failing");
        shows("llvm, on old", "vulkan radv chip, with llvm-21");
        await stories("builds", "s/a: fails from mr-9; fixed in mr-1");
        await stories("one-run", "s/a: fails from main; fixed in fixed");
    "#,
    );
}

#[test]
#[cfg_attr(lacks = "chromium", ignore = "needs chromium")]
fn a_reader_finds_things_and_keeps_the_place() {
    let scratch = Scratch::new();
    let mut run = MadeUp::new().card("card", "radv", "25.1");
    for number in 0..150 {
        run = run.pass(&format!("sync/barriers/case-{number}")).pass(&format!("scenario-{number}/a"));
    }
    run = run.result("s/known", listed("known", ended("known", "hang", "no answer")));
    run.manifest["scenarios"] = json!({ "scenario-7": { "bugs": ["https://bugs.example/98765"] } });
    run.clone().save(&scratch, "green");
    for number in 0..8 {
        run =
            run.result(&format!("s/dies-{number}"), ended("regressed", "crash", &format!("assertion {}", number % 4)));
    }
    let fixed = listed("known", ended("fixed", "pass", ""));
    run.result("s/value", ended("regressed", "wrong", "out differs")).result("s/mended", fixed).save(&scratch, "red");
    report(&scratch, &["green"], "green");
    report(&scratch, &["red"], "red");
    read(
        &scratch,
        r##"
        await open("green");
        await go("#results?verdict=regressed");
        check(all("[name=verdict]")[0].value === "regressed", "the menu hides the filter");

        await open("red");
        const view = frame.contentWindow;
        check(all(".cause").length === 6, "a cause is hidden");
        holds(".cause", "out differs");
        for (const label of ["regressed", "known"]) {
          const { width, right } = all(`.totals [data-label=${label}] a`)[0].getBoundingClientRect();
          check(width > 0 && right < view.innerWidth, `the count of ${label} is out of view`);
        }
        const [box] = all(".scroll:has(.matrix)");
        box.scrollTop = 900;
        const top = (element) => element.getBoundingClientRect().top;
        check(box.scrollTop > 0 && Math.abs(top(box.querySelector("thead")) - top(box)) < 2, "the header scrolls away");
        await follow("s/mended");
        check(page().title === "s/mended@card · gauntlet", "the page has no title of its own");

        await follow("results");
        for (const [words, found] of [["crash", 8], ["#98765", 1], ["bugs.example/1", 2], ["barriers/*", 150], ["s/d*-?@", 8], ["(", 0]]) {
          enter("q", words);
          check(all("[role=status]")[0].textContent === `${found} of 311 tests`, `a search for ${words} goes wrong`);
        }
        enter("q", "barriers");
        all("button.more")[0].click();
        check(page().activeElement === all("tbody tr")[100], "the keyboard skips the new rows");
        view.scrollTo(0, 5000);
        await follow("case-99@");
        check(view.scrollY === 0, "a new page starts in its middle");
        view.history.back();
        await next(view, "hashchange");
        check(all("tbody tr").length === 150 && view.scrollY === 5000, "the rows or the place are lost");
    "##,
    );
}
