//! JUnit, Markdown and CSV, and what holds for every report.

use serde_json::json;

use crate::made_up::{HOSTILE, MadeUp, ended, every_verdict, hostile};
use crate::support::{Ran, Scratch};

fn reported(run: MadeUp) -> Scratch {
    let scratch = Scratch::new();
    run.save(&scratch, "run");
    scratch.gauntlet(&["report", "run", "--output", "run"]).exits(0);
    scratch
}

/// What libxml2 finds in `run/junit.xml`, which it refuses unless that is well-formed.
fn junit(scratch: &Scratch, xpath: &str) -> String {
    Ran::from(&mut scratch.program("xmllint", &["--xpath", xpath, "run/junit.xml"])).exits(0).stdout.trim().to_owned()
}

#[test]
#[cfg_attr(lacks = "xmllint", ignore = "needs xmllint")]
fn junit_shows_each_verdict_as_what_it_is() {
    let scratch = reported(every_verdict());
    for (case, shown) in [
        ("ok", ":"),
        ("known", "skipped:known failure: crash: Cannot select (card.toml:7: https://bugs.example/1)"),
        ("skipped", "skipped:skipped: needs f64"),
        ("crash", "failure:regressed: crash: SIGSEGV"),
        ("fixed", "failure:fixed: a known failure now passes"),
        ("flaky", "failure:flaky: wrong: out differs"),
        ("listed-flake", "flakyFailure:out differs"),
        ("missing", "error:missing"),
    ] {
        let status = format!("//testcase[@name='s/{case}@card']/*[1]");
        let found = junit(&scratch, &format!("concat(name({status}), ':', {status}/@message)"));
        assert!(found.starts_with(shown), "{case}: {found}");
    }
    let counts =
        "concat(//testsuite/@tests, ' ', //testsuite/@failures, ' ', //testsuite/@errors, ' ', //testsuite/@skipped)";
    assert_eq!(junit(&scratch, counts), "10 5 1 2");
}

#[test]
fn a_run_of_only_skips_fails_in_every_report() {
    let scratch =
        reported(MadeUp::new().card("card", "radv", "1").result("s/a", ended("skipped", "skip", "needs f64")));
    assert!(scratch.read("run/junit.xml").contains("<failure message=\"The gate fails\""));
    assert!(scratch.read("run/summary.md").starts_with("## The gate fails (exit 1)"));
    assert!(scratch.read("run/report/index.html").contains("<title>The gate fails"));
}

#[test]
fn the_summary_puts_unexpected_results_first() {
    let summary = reported(every_verdict()).read("run/summary.md");
    let headings: Vec<_> =
        summary.lines().filter_map(|line| line.strip_prefix("### ")?.split([':', ' ']).next()).collect();
    assert_eq!(headings, ["regressed", "regressed", "regressed", "missing", "flaky", "fixed", "Targets"]);
    assert!(summary.contains("```sh\ngauntlet run s/crash@card --target card\n```"), "{summary}");
    assert!(summary.contains("| `card` | hardware | `25.1` | 8 | 0 | 3 | 1 | 2 | 1 | 1 | 1 | 1 |"), "{summary}");
}

#[test]
#[cfg_attr(lacks = "xmllint", ignore = "needs xmllint")]
fn hostile_logs_and_names_stay_text() {
    let scratch = Scratch::new();
    hostile(&scratch, "run");
    MadeUp::new().card("card", "radv", "1").pass("s/a").save(&scratch, "old");
    scratch.gauntlet(&["report", "run", "--output", "run"]).exits(0);
    let compared = |format| scratch.gauntlet(&["compare", "old", "run", "--format", format]).exits(1).stdout.clone();
    let merged = scratch.gauntlet(&["merge", "run", "--output", "merged"]).exits(1).stdout.clone();
    let files =
        ["junit.xml", "summary.md", "results.csv", "failures.csv"].map(|name| scratch.read(&format!("run/{name}")));
    for text in files.iter().chain(&[compared("text"), compared("markdown"), merged]) {
        assert!(!text.contains(['\x1b', '\x07', '\0', '\r', '\u{202e}']), "{text}");
    }
    for markdown in [&files[1], &compared("markdown")] {
        let outside = outside_code(markdown);
        assert!(markdown.contains("<img") && !outside.contains("img") && !outside.contains("# forged"), "{outside}");
    }
    for line in files[2].lines() {
        assert!(
            line.split(',').count() == 3 && !line.starts_with(['=', '+', '-', '@', '#']) && !line.contains('"'),
            "{line}"
        );
    }
    assert_eq!(junit(&scratch, "count(//img | //script)"), "0");
    assert!(junit(&scratch, "string(//failure)").contains(HOSTILE.lines().next().unwrap()));
}

/// Markdown without its code, which by CommonMark's rule ends at a run of as many backticks as opened it.
fn outside_code(markdown: &str) -> String {
    let (mut outside, mut open, mut rest) = (String::new(), 0, markdown);
    while let Some(start) = rest.find('`') {
        let length = rest[start..].chars().take_while(|&c| c == '`').count();
        if open == 0 {
            outside += &rest[..start];
            open = length;
        } else if open == length {
            open = 0;
        }
        rest = &rest[start + length..];
    }
    outside + rest
}

#[test]
fn a_run_cannot_put_files_from_outside_its_folder_into_a_report() {
    let scratch = Scratch::new();
    scratch.write("private", "not for the report").write("run/logs/own", "the log itself");
    std::os::unix::fs::symlink("../../private", scratch.path("run/logs/link")).unwrap();
    let mut run = MadeUp::new().card("card", "radv", "1");
    for (number, log) in
        ["../private", scratch.path("private").to_str().unwrap(), "logs/link", "logs/own"].iter().enumerate()
    {
        let mut fields = ended("regressed", "crash", "SIGSEGV");
        fields["files"] = json!({ "log": log });
        run = run.result(&format!("s/{number}"), fields);
    }
    run.save(&scratch, "run");
    scratch.gauntlet(&["report", "run", "--output", "reported"]).exits(0);
    scratch.gauntlet(&["merge", "run", "--output", "merged"]).exits(1);
    for name in ["reported/junit.xml", "reported/report/index.html", "merged/report/index.html"] {
        let report = scratch.read(name);
        assert!(report.contains("the log itself") && !report.contains("not for the report"), "{name}");
    }
}

#[test]
fn a_report_never_replaces_that_of_another_run() {
    let scratch = reported(every_verdict());
    every_verdict().save(&scratch, "other");
    scratch.gauntlet(&["report", "other", "--output", "run"]).exits(2).says("holds a run");
    scratch.write("file", "").gauntlet(&["report", "run", "--output", "file"]).exits(2).says("cannot be written");
}
