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

    pub fn compiler(mut self, name: &str, version: &str) -> Self {
        let target = json!({ "name": name, "identity": { "api": "toolchain", "driver": "llvm", "version": version } });
        self.manifest["targets"].as_array_mut().unwrap().push(target);
        self
    }

    pub fn last_target(&mut self) -> &mut Value {
        self.manifest["targets"].as_array_mut().unwrap().last_mut().unwrap()
    }

    /// Adds a result on the last target: an executed pass, but for `fields`.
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
        let plan = &mut self.manifest["plan"];
        (plan["digest"], plan["total"], plan["tests"]) = (json!("made-up"), json!(tests.len()), json!(tests));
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

/// Tries to leave HTML, a script element, XML, Markdown, CSV and the terminal's text.
pub const HOSTILE: &str = "=1+1,\"</script><!--<script>]]><img src=x onerror=hacked=1> ``` | [img](x) {{ 7 }} &lt;\n\
    # forged\r\x1b]0;title\x07\x1b[2J\0\u{202e}";

/// Saves a run that has [`HOSTILE`] wherever a driver, a scenario or an expectation can put text.
pub fn hostile(scratch: &Scratch, folder: &str) {
    let mut fields = ended("regressed", "wrong", HOSTILE);
    fields["detail"] = json!(HOSTILE);
    fields["kernel_log"] = json!([HOSTILE]);
    fields["after"] = json!([HOSTILE]);
    fields["stats"] = json!({ HOSTILE: 1 });
    fields["mismatches"] = json!([{ "at": HOSTILE, "expected": HOSTILE, "actual": HOSTILE }]);
    fields["attempts"] = json!([{ "outcome": "wrong", "signature": HOSTILE, "seconds": 1, "counted": true }]);
    fields["files"] = json!({ "log": "logs/a", "source": "logs/a", "code": "logs/a", "snapshot": "logs/b" });
    fields["rate"] = json!({ "unit": "us", "median": 1, "spread": 0, "samples": 1 });
    fields["expectation"] =
        json!({ "kind": "known", "file": HOSTILE, "line": 1, "bug": "javascript:hacked=1", "reason": HOSTILE });
    let mut run = MadeUp::new().card(HOSTILE, HOSTILE, HOSTILE).result(HOSTILE, fields.clone()).result("s/a", fields);
    run.manifest["scenarios"] = json!({ "s": { "title": HOSTILE, "bugs": ["javascript:hacked=1", HOSTILE] } });
    run.manifest["targets"][0]["environment"] = json!({ "RADV_DEBUG": HOSTILE });
    for list in ["faults", "warnings", "repeat_arguments"] {
        run.manifest[list] = json!([HOSTILE]);
    }
    run.save(scratch, folder);
    scratch.write(&format!("{folder}/logs/a"), [HOSTILE.as_bytes(), b"\xff"].concat());
    scratch.write(&format!("{folder}/logs/b"), "other\n");
}
