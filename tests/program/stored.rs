//! What users stored with format 1 still opens, whole. The files in `tests/format-1` are never edited.

use crate::support::{Scratch, repository};

fn stored(name: &str) -> String {
    repository(&format!("tests/format-1/{name}"))
}

#[test]
fn a_scenario_its_expectations_and_its_snapshot_give_the_stored_run_again() {
    let scratch = Scratch::new();
    let (suite, expectations) = (stored("suite"), stored("expectations"));
    scratch
        .gauntlet(&[
            "run",
            "--suite",
            &suite,
            "--expectations",
            &expectations,
            "--target",
            "llvm-20,lavapipe-26",
            "--output",
            "now",
        ])
        .exits(0);
    let [then, now] = [stored("run").into(), scratch.path("now")].map(|run: std::path::PathBuf| {
        let results = crate::support::Results::read(&run).0;
        let mut facts: Vec<_> = results
            .iter()
            .map(|result| ["test", "outcome", "verdict", "depth"].map(|key| result[key].to_string()))
            .collect();
        facts.sort();
        facts
    });
    assert_eq!(then, now);
    scratch.gauntlet(&["compare", &stored("run"), "now"]).exits(0);
}

#[test]
fn a_run_opens_with_every_field_and_file() {
    let scratch = Scratch::new();
    scratch.gauntlet(&["merge", &stored("run"), "--output", "copy"]).exits(0);
    let copy = scratch.results("copy");
    for result in crate::support::Results::read(stored("run").as_ref()).0 {
        assert_eq!(&result, copy.of(result["test"].as_str().unwrap()));
        for file in result["files"].as_object().into_iter().flat_map(|files| files.values()) {
            assert!(scratch.path("copy").join(file.as_str().unwrap()).is_file(), "{file}");
        }
    }
    assert!(scratch.read("copy/report/index.html").contains("FrameIndex"));
}

#[test]
fn a_later_format_is_refused_by_name() {
    let scratch = Scratch::new();
    scratch.write("run/run.json", r#"{"format": 2, "plan": 7}"#).write("known/x.toml", "format = 2\n");
    scratch.gauntlet(&["report", "run", "--output", "out"]).exits(2).says("has format 2");
    scratch.gauntlet(&["check", "--expectations", "known"]).exits(2).says("x.toml:1: has format 2");
}

#[test]
fn a_secret_that_a_stored_run_holds_reaches_no_new_report() {
    let scratch = Scratch::new();
    crate::support::Ran::from(&mut scratch.program("cp", &["-r", &stored("run"), "run"])).exits(0);
    let manifest = scratch
        .read("run/run.json")
        .replace("\"environment\": {\n", "\"environment\": {\"AMD_API_TOKEN\": \"hunter2\",\n");
    assert!(manifest.contains("hunter2"));
    scratch.write("run/run.json", manifest).gauntlet(&["merge", "run", "--output", "copy"]).exits(0);
    assert!(!(scratch.read("copy/run.json") + &scratch.read("copy/report/index.html")).contains("hunter2"));
}
