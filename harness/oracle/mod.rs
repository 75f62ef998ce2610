//! Observation to outcome. No driver is called and no process is started here.

mod isa;
mod pixels;
pub mod signature;
pub mod snapshot;
mod values;

use crate::job::{Check, Job, Mismatch, Observation, Outcome, Phase, Stop};

/// How one attempt at a test ended, and the evidence.
#[derive(Clone, Debug)]
pub struct Finding {
    pub outcome: Outcome,
    pub phase: Phase,
    /// The failure in one stable line, or the reason for a skip. Empty for a pass.
    pub signature: String,
    /// More for a person to read, such as how many elements differ.
    pub detail: String,
    /// The first elements that differ.
    pub mismatches: Vec<Mismatch>,
    /// PNG files by name: `expected`, `actual` and `difference`.
    pub images: Vec<(&'static str, Vec<u8>)>,
}

impl Finding {
    pub fn new(outcome: Outcome, phase: Phase, signature: impl Into<String>) -> Self {
        Self {
            outcome,
            phase,
            signature: signature.into(),
            detail: String::new(),
            mismatches: Vec::new(),
            images: Vec::new(),
        }
    }

    /// A finding made while checking.
    fn checked(outcome: Outcome, signature: impl Into<String>) -> Self {
        Self::new(outcome, Phase::Check, signature)
    }

    fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }
}

/// A check that does not hold gives a finding. One that cannot be decided gives a skip.
type Checked = Result<(), Box<Finding>>;

/// Judges what was seen of `job`. Values and pixels count only if the target really `executed` it.
pub fn examine(job: &Job, seen: &Observation, executed: bool, stored: snapshot::Stored) -> Finding {
    let refusal = job.checks.iter().find_map(|check| match check {
        Check::Rejected { diagnostic } => Some(diagnostic.as_deref()),
        _ => None,
    });
    match (&seen.stop, refusal) {
        (Some(Stop::Rejected(message)), Some(pattern)) => return refused(message, pattern, seen.phase),
        (None | Some(Stop::Invalid(_)), Some(_)) => {
            return Finding::new(Outcome::Accepted, Phase::Compile, "invalid input was compiled");
        }
        (Some(stop), _) => return stopped(stop, seen.phase),
        (None, None) => {}
    }
    if let Some(buffer) = seen.overruns.first().filter(|_| executed).and_then(|&index| job.work.buffers.get(index)) {
        return Finding::checked(Outcome::Wrong, format!("write outside {}", buffer.name));
    }
    if let Some(buffer) = seen.modified.first().filter(|_| executed).and_then(|&index| job.work.buffers.get(index)) {
        return Finding::checked(Outcome::Wrong, format!("write into {}, which is only an input", buffer.name));
    }
    let findings = job.checks.iter().filter_map(|check| {
        match check {
            Check::Values(check) if executed => values::check(check, seen),
            Check::Pixels(check) if executed => pixels::check(check, seen),
            Check::Values(_) | Check::Pixels(_) | Check::Rejected { .. } => Ok(()),
            Check::Isa(check) => isa::check(check, seen, executed),
            Check::Deterministic => isa::deterministic(seen, executed),
            Check::Snapshot => snapshot::check(seen, stored),
        }
        .err()
    });
    // A wrong result outranks a changed snapshot, and either outranks a check that was undecided.
    let rank = |finding: &Finding| match finding.outcome {
        Outcome::Skip => 2,
        Outcome::Changed => 1,
        _ => 0,
    };
    findings.map(|finding| *finding).min_by_key(rank).unwrap_or_else(|| Finding::checked(Outcome::Pass, ""))
}

/// The finding for work that ended early.
pub fn stopped(stop: &Stop, phase: Phase) -> Finding {
    let (outcome, detail) = match stop {
        Stop::Unsupported(reason) => return Finding::new(Outcome::Skip, phase, reason),
        Stop::Rejected(text) => (Outcome::Rejected, text.as_str()),
        Stop::Invalid(text) => (Outcome::Invalid, text.as_str()),
        Stop::Crashed { how, .. } => (Outcome::Crash, how.as_str()),
        Stop::Hung => (Outcome::Hang, ""),
        Stop::DeviceLost(text) => (Outcome::DeviceLost, text.as_str()),
        Stop::Error(text) | Stop::Incomplete(text) => (Outcome::Error, text.as_str()),
    };
    Finding::new(outcome, phase, signature::of(stop, phase)).with_detail(detail)
}

/// Invalid input was refused, which is right if the diagnostic is the expected one.
fn refused(message: &str, pattern: Option<&str>, phase: Phase) -> Finding {
    match pattern.map(regex::Regex::new) {
        Some(Err(error)) => Finding::checked(Outcome::Error, format!("bad diagnostic pattern: {error}")),
        Some(Ok(pattern)) if !pattern.is_match(message) => {
            let given = signature::of(&Stop::Rejected(message.to_owned()), phase);
            Finding::new(Outcome::Rejected, phase, format!("refused with another diagnostic: {given}"))
                .with_detail(format!("expected a diagnostic that matches `{pattern}`\n{message}"))
        }
        _ => Finding::new(Outcome::Pass, phase, ""),
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.outcome, self.signature)
    }
}
