//! The two documents of a run's folder: a line of `results.jsonl`, and `run.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::expectation::{Placed, Verdict};
use crate::job::{Depth, Mismatch, Outcome, Phase, Rate, words};
use crate::targets::{Identity, Origin};

/// The version of the run folder's format.
pub const FORMAT: u32 = 1;

/// One test's result. Paths are relative to the run's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The whole name, with its target.
    pub test: String,
    pub target: String,
    /// `skip` when the verdict is `missing`.
    pub outcome: Outcome,
    pub phase: Phase,
    pub depth: Depth,
    /// The failure in one stable line, or why the test did not run. Empty for a pass.
    pub signature: String,
    pub verdict: Verdict,
    pub seconds: f64,
    #[serde(flatten)]
    pub evidence: Evidence,
}

impl Record {
    /// The record of a test that did not run, whose verdict is `skipped` or `missing`.
    pub fn not_run(test: &str, verdict: Verdict, why: impl Into<String>) -> Self {
        Self {
            test: test.to_owned(),
            target: test.rsplit('@').next().unwrap_or_default().to_owned(),
            outcome: Outcome::Skip,
            phase: Phase::Init,
            depth: Depth::Compiled,
            signature: why.into(),
            verdict,
            seconds: 0.0,
            evidence: Evidence::default(),
        }
    }

    /// The outcome and signature of each attempt that counts.
    pub fn counted(&self) -> Vec<(Outcome, &str)> {
        let counted = self.evidence.attempts.iter().filter(|attempt| attempt.counted);
        let counted: Vec<_> = counted.map(|attempt| (attempt.outcome, attempt.signature.as_str())).collect();
        if counted.is_empty() { vec![(self.outcome, &self.signature)] } else { counted }
    }

    /// Whether it fails the gate: a regression, or a flake that is not listed.
    pub fn is_regression(&self) -> bool {
        self.verdict == Verdict::Regressed || self.verdict == Verdict::Flaky && self.evidence.expectation.is_none()
    }

    /// Whether a compiler or driver was really put to the test.
    pub fn ran(&self) -> bool {
        !matches!(self.outcome, Outcome::Skip | Outcome::Error)
    }
}

/// The fields of a [`Record`] that are written only where they say something.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mismatches: Vec<Mismatch>,
    /// Every attempt, when there was more than one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<Attempt>,
    /// The tests that ran before it in the same worker, when it failed only there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    /// The expectation that judged it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expectation: Option<Cited>,
    /// Files by role: `log`, `source`, `code`, `snapshot` (the stored code that `code` differs from),
    /// and the images `expected`, `actual` and `difference`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// A hash of the normalised code, where the target gave any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_digest: Option<String>,
    /// Whether its case asks for a snapshot.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_snapshot: bool,
    /// Register and scratch use.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub stats: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<Rate>,
    /// The kernel's GPU reset and fault lines from while it ran.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kernel_log: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub outcome: Outcome,
    pub signature: String,
    pub seconds: f64,
    /// False if another test's reset may have spoiled it.
    pub counted: bool,
}

/// An entry of an expectation file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cited {
    /// `known`, `flaky` or `skip`.
    pub kind: String,
    pub file: String,
    pub line: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bug: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl From<Placed<'_>> for Cited {
    fn from(Placed { file, entry }: Placed) -> Self {
        Self {
            kind: entry.kind.to_string(),
            file: file.path.display().to_string(),
            line: entry.line,
            bug: entry.bug.clone(),
            reason: entry.reason.clone(),
        }
    }
}

/// `run.json`: what was to be run, and on what. It is written before the first test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub format: u32,
    /// The version of the program.
    pub gauntlet: String,
    /// Seconds since 1970.
    pub started: u64,
    pub suite_digest: String,
    pub plan: PlanRecord,
    pub targets: Vec<TargetRecord>,
    /// By name, the scenarios that the plan's tests belong to.
    pub scenarios: BTreeMap<String, ScenarioRecord>,
    pub require: Vec<Requirement>,
    /// Whether pinned software drivers stood in for absent hardware.
    pub stand_in: bool,
    /// The arguments of `gauntlet run` that a repeat needs, besides the test and its target.
    pub repeat_arguments: Vec<String>,
    /// Faults outside any test that fail the gate, such as a driver that crashed while listing its devices.
    pub faults: Vec<String>,
    /// Stale entries in the expectations, and the like. They do not fail the gate.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanRecord {
    /// A hash of the names of the whole plan, before sharding.
    pub digest: String,
    /// The number of tests in the whole plan.
    pub total: usize,
    /// The filters that selected them.
    pub filters: Vec<String>,
    /// `[K, N]` of `--shard K/N`.
    pub shard: Option<[u32; 2]>,
    /// The shards, each as `[K, N]`, that a merged run lacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_shards: Vec<[u32; 2]>,
    /// The tests of this run. One that has no result is `missing`.
    pub tests: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetRecord {
    pub name: String,
    pub origin: Origin,
    /// `None` if it never started.
    pub identity: Option<Identity>,
    /// Whether it returned the right answer from the canary.
    pub executes: bool,
    /// Whether it is a device, rather than an offline compiler.
    pub is_device: bool,
    /// The driver variables that its workers had.
    pub environment: BTreeMap<String, String>,
    /// The shared libraries that its worker had loaded after the canary.
    pub libraries: Vec<String>,
    /// Changes when the compiler or one of those libraries is built again, even at the same version.
    pub build: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScenarioRecord {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bugs: Vec<String>,
}

words! {
    /// What `--require` demands of every selected device.
    #[derive(clap::ValueEnum)]
    Requirement {
        /// It is a real card, and it executes.
        Hardware = "hardware",
        /// It executes.
        Executed = "executed",
    }
}

impl Manifest {
    /// The shell command that runs one test again.
    pub fn repeat_command(&self, record: &Record) -> String {
        let quote = |word: &str| {
            let plain = |c: char| c.is_ascii_alphanumeric() || "._+-/@=:,".contains(c);
            if !word.is_empty() && word.chars().all(plain) {
                word.to_owned()
            } else {
                format!("'{}'", word.replace('\'', r"'\''"))
            }
        };
        let inherited =
            self.targets.iter().filter(|target| target.name == record.target && target.origin == Origin::Discovered);
        let variables =
            inherited.flat_map(|target| &target.environment).map(|(name, value)| format!("{name}={}", quote(value)));
        let command = ["gauntlet", "run", &record.test, "--target", &record.target];
        let arguments = command.into_iter().chain(self.repeat_arguments.iter().map(String::as_str)).map(quote);
        variables.chain(arguments).collect::<Vec<_>>().join(" ")
    }
}
