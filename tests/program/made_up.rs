//! Run folders written by hand, for results that no real driver gives on demand.

use serde_json::{Value, json};

use crate::support::Scratch;

/// A run that is being put together.
#[derive(Clone)]
pub struct MadeUp {
    pub manifest: Value,
    results: Vec<Value>,
}

impl MadeUp {
    pub fn new() -> Self {
        let manifest = json!({ "format": 1, "gauntlet": "0.1.0", "suite_digest": "made-up", "targets": [] });
        Self { manifest, results: Vec::new() }
    }

    /// Adds a card that executes.
    pub fn card(mut self, name: &str, driver: &str, version: &str) -> Self {
        let identity =
            json!({ "api": "vulkan", "driver": driver, "device": "chip", "version": version, "hardware": true });
        let target = json!({ "name": name, "identity": identity, "executes": true, "is_device": true });
        self.manifest["targets"].as_array_mut().unwrap().push(target);
        self
    }

    /// Adds a result on the last card: an executed pass, but for `fields`.
    pub fn result(mut self, case: &str, fields: Value) -> Self {
        let target = self.manifest["targets"].as_array().unwrap().last().unwrap()["name"].as_str().unwrap();
        let mut result = json!({
            "test": format!("{case}@{target}"), "target": target, "outcome": "pass", "phase": "check",
            "depth": "executed", "signature": "", "verdict": "ok", "seconds": 0.25,
        });
        result.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.results.push(result);
        self
    }

    pub fn pass(self, case: &str) -> Self {
        self.result(case, json!({}))
    }

    pub fn save(mut self, scratch: &Scratch, folder: &str) {
        let tests: Vec<_> = self.results.iter().map(|result| &result["test"]).collect();
        self.manifest["plan"] = json!({ "digest": "made-up", "total": tests.len(), "tests": tests });
        let finished = self.results.iter().filter(|result| result["verdict"] != "missing");
        scratch.write(&format!("{folder}/run.json"), self.manifest.to_string());
        scratch.write(
            &format!("{folder}/results.jsonl"),
            finished.map(|result| format!("{result}\n")).collect::<String>(),
        );
    }
}

/// The fields of a result that did not simply pass.
pub fn ended(verdict: &str, outcome: &str, signature: &str) -> Value {
    json!({ "verdict": verdict, "outcome": outcome, "signature": signature })
}

/// `fields`, judged by an entry of that kind.
pub fn listed(kind: &str, mut fields: Value) -> Value {
    fields["expectation"] = json!({ "kind": kind, "file": "card.toml", "line": 7, "bug": "https://bugs.example/1" });
    fields
}

/// One result of every verdict, each named after it.
pub fn every_verdict() -> MadeUp {
    let mut flaky = ended("flaky", "wrong", "out differs");
    let attempt =
        |outcome, signature| json!({ "outcome": outcome, "signature": signature, "seconds": 1, "counted": true });
    flaky["attempts"] = json!([attempt("wrong", "out differs"), attempt("pass", "")]);
    MadeUp::new()
        .card("card", "radv", "25.1")
        .pass("s/ok")
        .result("s/known", listed("known", ended("known", "crash", "Cannot select")))
        .result("s/wrong", ended("regressed", "wrong", "out differs"))
        .result("s/crash", ended("regressed", "crash", "SIGSEGV"))
        .result("s/hang", ended("regressed", "hang", "no answer"))
        .result("s/fixed", listed("known", ended("fixed", "pass", "")))
        .result("s/flaky", flaky.clone())
        .result("s/listed-flake", listed("flaky", flaky))
        .result("s/skipped", ended("skipped", "skip", "needs f64"))
        .result("s/missing", ended("missing", "skip", ""))
}
