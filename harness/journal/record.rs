//! A line of `results.jsonl`.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::expectation::baseline::Reach;
use crate::expectation::{EntryRef, Expected, Facts, Ground, Kind, Verdict};
use crate::job::Part;
use crate::job::{Depth, Mismatch, Outcome, Phase, Rate, Role, Unchecked, words};
use crate::plan::TestName;
use crate::targets::TargetName;

/// One test's result. Paths are relative to the run's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub test: TestName,
    pub target: TargetName,
    /// `skip` when the verdict is `missing`.
    pub outcome: Outcome,
    pub phase: Phase,
    pub depth: Depth,
    /// The failure in one stable line, or why the test did not run or is no pass. Empty otherwise.
    pub signature: String,
    pub verdict: Verdict,
    pub seconds: f64,
    #[serde(flatten)]
    pub evidence: Evidence,
}

impl Record {
    /// The record of a test that did not run, whose verdict is `skipped` or `missing`.
    pub fn not_run(test: &TestName, verdict: Verdict, why: impl Into<String>) -> Self {
        Self {
            test: test.clone(),
            target: test.target(),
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

    /// Whether it keeps the gate from a plain pass.
    pub fn is_unexpected(&self) -> bool {
        self.is_regression() || matches!(self.verdict, Verdict::Fixed | Verdict::Missing)
    }

    /// Whether a compiler or driver was really put to the test.
    pub fn ran(&self) -> bool {
        !matches!(self.outcome, Outcome::Skip | Outcome::Error)
    }

    /// How far it got, if it ran or was a skip only because one of its checks could not run.
    pub fn reach(&self) -> Option<Reach> {
        let is_partial = self.outcome == Outcome::Skip && !self.evidence.unchecked.is_empty();
        (self.ran() || is_partial).then_some(Reach { depth: self.depth, fully_checked: !is_partial })
    }

    /// Whether a device was given work whose values the test expects.
    pub fn executed(&self) -> bool {
        self.reach().is_some() && self.depth == Depth::Executed && !self.values_left_out()
    }

    pub fn values_left_out(&self) -> bool {
        self.evidence.unchecked.contains(&Unchecked::Values)
    }

    /// Which part of its target the `component` is.
    pub fn part(&self) -> Option<Part> {
        Some(self.target.part_named(self.evidence.component.as_ref()?))
    }

    /// Whether a baseline records how far it got. A failure of the front end says nothing of the target.
    pub fn belongs_in_baseline(&self) -> bool {
        self.verdict != Verdict::Missing && self.outcome != Outcome::Error && self.part() != Some(Part::FrontEnd)
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts {
            attempts: self.counted(),
            part: self.part(),
            reach: self.reach(),
            values_left_out: self.values_left_out(),
            load_left_out: self.evidence.unchecked.contains(&Unchecked::Load),
        }
    }

    /// Gives it the verdict that `expected` calls for. Nothing else sets that of a test that has a result.
    pub fn judge(&mut self, expected: &Expected) {
        let (verdict, ground) = expected.judge(&self.facts());
        let was = match &ground {
            Some(Ground::Entry(cited)) if verdict == Verdict::Fixed => {
                let failure = &cited.entry.failure;
                let outcomes: Vec<_> = failure.outcomes.iter().map(|outcome| outcome.word()).collect();
                let parts = [outcomes.join(" or "), failure.signatures.join(", or ")];
                parts.into_iter().filter(|part| !part.is_empty()).reduce(|outcome, rest| format!("{outcome}: {rest}"))
            }
            _ => None,
        };
        (self.verdict, self.evidence.expectation) = (verdict, ground.map(|ground| Citation { was, ..ground.into() }));
        self.evidence.not_in_baseline =
            expected.has_baseline && expected.ran.is_none() && self.reach().is_some() && self.belongs_in_baseline();
        if self.outcome == Outcome::Pass {
            self.signature = match verdict {
                Verdict::Regressed => "it was only compiled, and the baseline has it executed".into(),
                Verdict::Skipped if self.facts().load_left_out => {
                    "its known failure needs a check that was left out".into()
                }
                Verdict::Skipped => "it was only compiled, and its known failure needs execution".into(),
                _ => String::new(),
            };
        }
    }
}

/// The fields of a [`Record`] that are written only where they say something.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// The part of the target at fault, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub component: Option<String>,
    /// The target whose values it was compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<TargetName>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mismatches: Vec<Mismatch>,
    /// The kinds of check that were left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<Unchecked>,
    /// Every attempt, when there was more than one. Under `--repeat`, one for each way in which it ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<AttemptRecord>,
    /// How often it ran and failed under `--repeat`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Repeats>,
    /// The tests that ran before it in the same worker, when it failed only there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    /// The expectation that judged it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expectation: Option<Citation>,
    /// Whether it ran on a target whose baseline does not list it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub not_in_baseline: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<Role, String>,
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeats {
    pub runs: u32,
    pub failures: u32,
}

impl fmt::Display for Repeats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = 100.0 * f64::from(self.failures) / f64::from(self.runs.max(1));
        write!(f, "{} of {} ({percent:.1}%)", self.failures, self.runs)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttemptRecord {
    pub outcome: Outcome,
    pub signature: String,
    pub seconds: f64,
    /// False if another test's reset may have spoiled it.
    pub counted: bool,
}

/// An entry of an expectation file, or a line of a baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Citation {
    pub kind: CitationKind,
    pub file: String,
    pub line: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bug: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// For a test that is fixed, the failure that the entry expects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
}

impl From<Ground<'_>> for Citation {
    fn from(ground: Ground) -> Self {
        match ground {
            Ground::Entry(EntryRef { file, entry, .. }) => Self {
                kind: match entry.kind {
                    Kind::Known => CitationKind::Known,
                    Kind::Flaky => CitationKind::Flaky,
                    Kind::Skip => CitationKind::Skip,
                },
                file: file.path.display().to_string(),
                line: entry.line,
                bug: entry.bug.clone(),
                reason: entry.reason.clone(),
                was: None,
            },
            Ground::Baseline(baseline, ran) => Self {
                kind: CitationKind::Baseline,
                file: baseline.path.display().to_string(),
                line: ran.line,
                bug: None,
                reason: Some(format!("it was {} when the baseline was accepted", ran.reach.depth)),
                was: None,
            },
        }
    }
}

words! {
    CitationKind {
        Known = "known",
        Flaky = "flaky",
        Skip = "skip",
        Baseline = "baseline",
    }
}
