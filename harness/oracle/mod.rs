//! Observation to outcome. No driver is called and no process is started here.

mod arrays;
mod error;
mod isa;
pub mod notes;
mod pixels;
pub mod signature;
pub mod snapshot;
mod tally;
mod validators;
mod values;

pub use arrays::SavedArray;

pub use self::validators::complaint;
use crate::job::Role;
use crate::job::{Check, Job, Mismatch, Observation, Outcome, Phase, Stop, StrayWrite, Unchecked};

/// How many elements that differ are shown.
const SHOWN: usize = 8;

/// Why a test that expects the values of a reference target cannot be judged.
pub const NO_REFERENCE: &str = "the test expects \"reference\"; name a target with --reference or GAUNTLET_REFERENCE";

/// How one attempt at a test ended, and the evidence.
#[derive(Clone, Debug)]
pub struct Finding {
    pub outcome: Outcome,
    pub phase: Phase,
    /// The failure in one stable line, or the reason for a skip. Empty for a pass.
    pub signature: String,
    /// More for a person to read, such as how many elements differ.
    pub detail: String,
    /// The elements that differ most, worst first.
    pub mismatches: Vec<Mismatch>,
    /// PNG files, by their role.
    pub images: Vec<(Role, Vec<u8>)>,
    pub arrays: Vec<SavedArray>,
    /// The kinds of check that were left out, in order.
    pub unchecked: Vec<Unchecked>,
    /// Whether it is an `error` only because the machine ran out of something.
    pub is_incomplete: bool,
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
            arrays: Vec::new(),
            unchecked: Vec::new(),
            is_incomplete: false,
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

/// A check that does not hold gives a finding.
type Checked = Result<(), Box<Finding>>;

/// Judges what was seen of `job`. Values and pixels count only if the target really `executed` it.
pub fn examine<'a>(job: &Job, seen: &'a Observation, executed: bool, stored: snapshot::Stored) -> Finding {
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
    let mut failures = Vec::new();
    let named = |strays: &'a [StrayWrite]| {
        strays.iter().map(|stray| (&job.work.buffers[stray.buffer].name, tally::Tally::of_stray_write(stray)))
    };
    if executed {
        let outside = named(&seen.overruns).map(|(name, tally)| format!("write outside {name} {tally}"));
        let into =
            named(&seen.modified).map(|(name, tally)| format!("write into {name}, which is only an input {tally}"));
        failures.extend(outside.chain(into).map(|signature| Finding::checked(Outcome::Wrong, signature)));
    }
    let mut unchecked = Vec::new();
    for check in &job.checks {
        let (kind, checked) = match check {
            _ if executed && check.awaits_reference() => return Finding::checked(Outcome::Error, NO_REFERENCE),
            Check::Values(check) => (
                Unchecked::Values,
                executed.then(|| values::check(check, seen).map_err(|it| pixels::illustrate(it, check, seen))),
            ),
            Check::Pixels(check) => (Unchecked::Values, executed.then(|| pixels::check(check, seen))),
            Check::Isa(check) => (Unchecked::Isa, isa::check(check, seen)),
            Check::Deterministic => (Unchecked::Repeat, isa::deterministic(seen)),
            Check::Snapshot => (Unchecked::Snapshot, snapshot::check(seen, stored)),
            Check::Rejected { .. } | Check::Completes => continue,
        };
        match checked {
            Some(checked) => failures.extend(checked.err().map(|finding| *finding)),
            None => unchecked.push(kind),
        }
        // Only the first pictures and the first arrays are kept, since each set can be large.
        failures.iter_mut().filter(|failure| !failure.images.is_empty()).skip(1).for_each(|later| later.images.clear());
        failures.iter_mut().filter(|failure| !failure.arrays.is_empty()).skip(1).for_each(|later| later.arrays.clear());
    }
    if executed && !checks_values(job) {
        unchecked.push(Unchecked::Values);
    }
    let mut finding = joined(failures);
    if let Some(why) = &seen.load_unchecked {
        unchecked.push(Unchecked::Load);
        finding.detail = format!("{}\nIt was not checked that a card would load the code: {why}", finding.detail)
            .trim_start()
            .into();
    }
    unchecked.sort();
    unchecked.dedup();
    Finding { unchecked, ..finding }
}

/// Whether a job holds any value or pixel against an expected one.
pub fn checks_values(job: &Job) -> bool {
    job.checks.iter().any(|check| match check {
        Check::Values(check) => check.checked().next().is_some(),
        Check::Pixels(_) => true,
        _ => false,
    })
}

pub fn expects_only_to_complete(job: &Job) -> bool {
    matches!(job.checks[..], [Check::Completes])
}

/// One finding that names every check that failed, so that a known failure of one cannot hide another.
fn joined(mut failures: Vec<Finding>) -> Finding {
    if failures.iter().any(|failure| failure.outcome != Outcome::Changed) {
        // Code that fails a check is not worth a first snapshot.
        failures.retain(|failure| failure.signature != snapshot::ABSENT);
    }
    failures.sort_by_key(|failure| (failure.outcome != Outcome::Error, failure.outcome == Outcome::Changed));
    let signature = signature::of_checks(failures.iter().map(|failure| failure.signature.as_str()).collect());
    let mut failures = failures.into_iter();
    let Some(mut first) = failures.next() else { return Finding::checked(Outcome::Pass, "") };
    for later in failures.take(signature::NAMED_CHECKS) {
        let example = later.mismatches.first().map(|mismatch| format!(", worst {mismatch}")).unwrap_or_default();
        let (summary, more) = later.detail.split_once('\n').unwrap_or((&later.detail, ""));
        let summary = if summary.is_empty() { String::new() } else { format!(": {summary}") };
        first.detail += &format!("\n{}{summary}{example}", signature::without_counts(&later.signature));
        first.detail.extend(more.lines().flat_map(|line| ["\n  ", line]));
        first.images.extend(later.images);
        first.arrays.extend(later.arrays);
    }
    Finding { signature, detail: first.detail.trim_start().to_owned(), ..first }
}

/// Why a job with no failure is still no pass, if a check that is meant for this target did not run.
/// `arch` is the target's processor.
pub fn left_out(
    job: &Job,
    seen: &Observation,
    finding: &Finding,
    executed: bool,
    arch: Option<&str>,
) -> Option<String> {
    let shows_code = !isa::shown(seen).is_empty();
    let is_meant =
        |check: &Check| matches!(check, Check::Isa(rule) if !executed && arch.is_none() || isa::is_for(rule, arch));
    let why = finding.unchecked.iter().find_map(|kind| match kind {
        Unchecked::Values if expects_only_to_complete(job) => None,
        Unchecked::Values => executed.then_some("the test checks nothing: it expects no value or pixel"),
        Unchecked::Isa => (!shows_code && job.checks.iter().any(is_meant))
            .then_some("a rule for the code was not checked: the target does not show its code"),
        Unchecked::Load => None,
        Unchecked::Repeat => Some("repeated compiles were not compared: the target does not give its output"),
        Unchecked::Snapshot if shows_code => Some("no snapshot is stored to compare with; `gauntlet accept` takes one"),
        Unchecked::Snapshot => Some("the snapshot was not compared: the target does not show its code"),
    })?;
    let values_are_right = executed && !finding.unchecked.contains(&Unchecked::Values);
    Some(format!("{}{why}", if values_are_right { "its values are right, but " } else { "" }))
}

/// The finding for work that ended early.
pub fn stopped(stop: &Stop, phase: Phase) -> Finding {
    let (outcome, detail) = match stop {
        Stop::Unsupported(reason) => return Finding::new(Outcome::Skip, phase, reason),
        Stop::Rejected(text) | Stop::UnknownFlag(text) => (Outcome::Rejected, text.as_str()),
        Stop::Invalid(text) => (Outcome::Invalid, text.as_str()),
        Stop::Crashed { how, .. } => (Outcome::Crash, how.as_str()),
        Stop::Hung => (Outcome::Hang, ""),
        Stop::DeviceLost(text) => (Outcome::DeviceLost, text.as_str()),
        Stop::Error(text) | Stop::Incomplete(text) => (Outcome::Error, text.as_str()),
    };
    let finding = Finding::new(outcome, phase, signature::of(stop, phase)).with_detail(detail);
    Finding { is_incomplete: matches!(stop, Stop::Incomplete(_)), ..finding }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::{Artifact, Buffer, CodeKind, IsaCheck, ValueCheck, Work};
    use snapshot::Stored;

    fn expects(readback: usize, label: &str) -> Check {
        Check::Values(ValueCheck { label: label.into(), readback, expected: vec![0; 8], ..ValueCheck::default() })
    }

    fn job(checks: Vec<Check>) -> Job {
        let buffers = vec![Buffer { name: "in".into(), ..Buffer::default() }];
        Job { work: Work { buffers, ..Work::default() }, checks, measure: None, notes: Vec::new() }
    }

    fn rule(code: Option<CodeKind>) -> Check {
        Check::Isa(IsaCheck::Pattern { pattern: "v_mul".into(), code, min: 1, max: None })
    }

    fn seen(byte: u8, code: &str) -> Observation {
        let artifact = Artifact { kind: CodeKind::Amdgcn, text: code.into(), ..Artifact::default() };
        Observation { readbacks: vec![vec![byte; 8].into(); 2], artifacts: vec![artifact], ..Observation::default() }
    }

    #[test]
    fn every_check_that_fails_is_in_the_signature() {
        let job = job(vec![Check::Snapshot, expects(0, "a"), expects(1, "b"), rule(None)]);
        let seen = Observation {
            overruns: vec![StrayWrite::default()],
            modified: vec![StrayWrite::default()],
            ..seen(1, "v_add")
        };
        let finding = examine(&job, &seen, true, Stored::File("v_sub"));
        assert_eq!(finding.outcome, Outcome::Wrong);
        assert_eq!(
            signature::without_counts(&finding.signature),
            "write outside in; write into in, which is only an input; a has wrong values; b has wrong values; \
             the code lacks `v_mul`; the code differs from its snapshot"
        );
    }

    #[test]
    fn a_check_that_is_meant_for_the_target_and_did_not_run_is_no_pass() {
        let values = || expects(0, "a");
        let amd = || rule(Some(CodeKind::Amdgcn));
        for (checks, code, executed, arch, expected) in [
            (vec![values()], "", true, None, ""),
            (vec![values()], "", false, None, ""),
            (vec![], "", true, None, "the test checks nothing"),
            (vec![values(), rule(None)], "", true, None, "its values are right, but a rule"),
            (vec![values(), amd()], "", true, None, ""),
            (vec![values(), amd()], "", true, Some("gfx1100"), "its values are right, but a rule"),
            (vec![amd()], "", false, None, "a rule"),
            (vec![rule(Some(CodeKind::Ptx))], "v_add", false, None, ""),
            (vec![values(), Check::Deterministic], "", true, None, "its values are right, but repeated"),
            (vec![Check::Snapshot], "v_add", false, None, "no snapshot is stored"),
        ] {
            let (job, seen) = (job(checks), seen(0, code));
            let finding = examine(&job, &seen, executed, Stored::NotWanted);
            assert_eq!(finding.outcome, Outcome::Pass);
            let why = left_out(&job, &seen, &finding, executed, arch).unwrap_or_default();
            assert!(why.starts_with(expected) && why.is_empty() == expected.is_empty(), "{:?}: {why}", job.checks);
        }
    }
}
