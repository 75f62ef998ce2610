//! One test from start to verdict: how often it is tried, and what is recorded of it.

use std::fmt::Write;

use super::attempt::{Attempt, AttemptOptions, attempt};
use super::component::component;
use super::measure::measure;
use super::mutate::mutate;
use super::reference::NoAnswer;
use super::repeat::repeat;
use super::runner::{Runner, Started};
use super::started::StartedTarget;
use crate::expectation::{Expected, Verdict};
use crate::input::digest;
use crate::job::{Check, Depth, Job, Observation, Outcome, Phase, Rate, Role, Stop, statistics};
use crate::journal::{AttemptRecord, Evidence, Finished, Record};
use crate::oracle::snapshot::{self, Stored};
use crate::oracle::{self, Finding};
use crate::plan::Test;
use crate::targets::Origin;
use crate::worker::Incomplete;
use crate::worker::interrupted;

/// How often a listed flake is tried before it has never passed.
const FLAKE_ATTEMPTS: usize = 3;

impl Runner<'_> {
    /// Runs a test. If the run is interrupted meanwhile, the result means nothing.
    pub fn test(&self, test: &Test) -> Finished {
        let not_run = |verdict, why: &str| Record::not_run(&test.name, verdict, why);
        let started = match self.started(test.target) {
            Ok(started) => started,
            Err(unstarted) => return not_run(Verdict::Missing, &unstarted.why.0).into(),
        };
        let expected = started.listed.expected(test.name.case());
        let judged = |mut record: Record| {
            record.judge(&expected);
            record.into()
        };
        let listed =
            expected.skip.map(|cited| cited.entry.reason.clone().or(cited.entry.bug.clone()).unwrap_or_default());
        if let Some(why) = listed.or_else(|| test.skip(started.device.identity.llvm_version)) {
            return judged(not_run(Verdict::Skipped, &why));
        }
        match test.lower() {
            Ok(job) => {
                let tried = self.try_test(test, started, &expected, job);
                tried.unwrap_or_else(|why| not_run(Verdict::Missing, &why.0).into())
            }
            Err(problem) if problem.is_shortage => not_run(Verdict::Missing, &problem.to_string()).into(),
            Err(problem) => {
                judged(Record { outcome: Outcome::Error, ..not_run(Verdict::Regressed, &problem.to_string()) })
            }
        }
    }

    /// The result of a test in which the run was cut off twice, the second time with nothing else running.
    pub fn took_machine_down(&self, test: &Test) -> Finished {
        let outcome = if self.is_hardware(test.target) { Outcome::DeviceLost } else { Outcome::Hang };
        let signature = "the run was cut off in this test, and again when it ran alone";
        let expected =
            self.expectations_of(test.target).map(|known| known.expected(test.name.case())).unwrap_or_default();
        // Whoever listed it as a skip meanwhile has dealt with it.
        if expected.skip.is_some() {
            return self.test(test);
        }
        let mut record =
            Record { outcome, phase: Phase::Execute, ..Record::not_run(&test.name, Verdict::Regressed, signature) };
        record.judge(&expected);
        record.into()
    }

    fn try_test(
        &self,
        test: &Test,
        started: &Started,
        expected: &Expected,
        mut job: Job,
    ) -> Result<Finished, Incomplete> {
        let device = &started.device;
        let mut options = self.options(&test.name, test.case.timeout);
        options.alone |= test.case.throughput;
        let reference = match self.ask_reference(Some(device), &mut job, options) {
            Ok(reference) => reference,
            Err(NoAnswer::Failed(why)) => return Err(why),
            Err(own @ NoAnswer::Itself) => {
                let mut record = Record::not_run(&test.name, Verdict::Skipped, own.to_string());
                record.judge(expected);
                return Ok(record.into());
            }
        };
        job.work.wants_code |= device.target.parts.keeps_code();
        let has_snapshot = job.checks.iter().any(|check| matches!(check, Check::Snapshot));
        let stored = has_snapshot.then(|| self.expectations.snapshot(&test.name)).flatten();
        options.stored = match &stored {
            Some(text) => Stored::File(text),
            None if test.target.origin == Origin::Pinned && !test.target.parts.is_composed() => Stored::Absent,
            None => Stored::NotWanted,
        };

        let (mut attempts, repeats) = match self.settings.repeat {
            Some(times) => repeat(device, &self.pool, &job, options, times.get())?,
            None => (self.with_retries(test, device, &mut job, expected, options)?, None),
        };

        let mut rate = None;
        if let Some(last) = attempts.last_mut()
            && (last.finding.outcome, last.depth) == (Outcome::Pass, Depth::Executed)
            && oracle::checks_values(&job)
        {
            match self.follow_up(device, &job, &last.seen, options) {
                Ok(measured) => rate = measured,
                Err(finding) if finding.is_incomplete => return Err(Incomplete(finding.signature)),
                Err(finding) => last.finding = *finding,
            }
        }
        if let [only] = attempts.as_mut_slice()
            && only.finding.outcome == Outcome::Pass
            && let executed = only.depth == Depth::Executed
            && let Some(why) =
                oracle::left_out(&job, &only.seen, &only.finding, executed, device.identity.arch.as_deref())
        {
            (only.finding.outcome, only.finding.signature) = (Outcome::Skip, why);
        }

        let mut finished = conclude(test, &job, attempts, expected, stored.as_deref());
        finished.record.evidence.rate = rate;
        finished.record.evidence.repeats = repeats;
        finished.record.evidence.reference = reference.cloned();
        finished.record.evidence.has_snapshot = has_snapshot;
        Ok(finished)
    }

    /// The first attempt, and those that it calls for.
    fn with_retries(
        &self,
        test: &Test,
        device: &StartedTarget,
        job: &mut Job,
        expected: &Expected,
        options: AttemptOptions,
    ) -> Result<Vec<Attempt>, Incomplete> {
        job.work.handover = self.handover(test);
        let mut attempts = match self.compiles_ahead(device, job, options) {
            true => self.attempt_compiled_ahead(device, job, options)?,
            false => vec![attempt(device, &self.pool, job, options)?],
        };
        job.work.handover = None;
        while wants_another(test, &attempts, expected) && !interrupted() {
            match attempt(device, &self.pool, job, AttemptOptions { fresh: true, alone: true, ..options }) {
                Ok(next) => attempts.push(next),
                // What counts stands, though the device has not come back to repeat it.
                Err(_) if attempts.iter().any(|attempt| attempt.counted) => break,
                Err(why) => return Err(why),
            }
        }
        if attempts.iter().all(|attempt| attempt.finding.outcome == Outcome::Pass) {
            attempts.truncate(1);
        }
        Ok(attempts)
    }

    /// What `--mutate` and `--measure` add to a job that was executed and passed.
    fn follow_up(
        &self,
        device: &StartedTarget,
        job: &Job,
        seen: &Observation,
        options: AttemptOptions,
    ) -> Result<Option<Rate>, Box<Finding>> {
        let options = AttemptOptions { stored: Stored::NotWanted, fresh: false, keep: true, ..options };
        let mut perform = |job: &Job| {
            let incomplete = |why: Incomplete| oracle::stopped(&why.into(), Phase::Execute);
            let Attempt { finding, seen, .. } = attempt(device, &self.pool, job, options).map_err(incomplete)?;
            if finding.outcome == Outcome::Pass { Ok(seen) } else { Err(Box::new(finding)) }
        };
        if self.settings.mutate {
            mutate(job, seen, perform)?;
        }
        // The emulator has no timing model.
        (self.settings.measure && job.measure.is_some() && !device.target.parts.is_emulated())
            .then(|| measure(job, &mut perform))
            .transpose()
    }
}

/// A failure is repeated in a fresh worker before it counts, unless it is known. A hang that had the
/// device to itself is not: it would cost the deadline again, and on a card another reset.
fn wants_another(Test { target, .. }: &Test, attempts: &[Attempt], expected: &Expected) -> bool {
    let Some(Attempt { finding, seen, counted, .. }) = attempts.last() else { return true };
    // A crash from a wild pointer now and then finds memory there, so one pass does not show that it is fixed.
    let is_known_crash = expected.known_failure().is_some_and(|known| known.entry.failure.may_be(Outcome::Crash));
    let expected = expected.of_part(component(&target.parts, finding, seen).map(|name| target.name.part_named(name)));
    let made = attempts.iter().filter(|attempt| attempt.counted).count();
    match finding.outcome {
        Outcome::Pass => is_known_crash && attempts.len() == 1,
        Outcome::Skip => false,
        _ if !counted => true,
        outcome if expected.known_as(outcome, &finding.signature).is_some() => false,
        outcome if expected.flaky_as(outcome, &finding.signature).is_some() => made < FLAKE_ATTEMPTS,
        Outcome::Hang => false,
        _ => made < 2,
    }
}

/// Judges the attempts. The record tells of the first failure that counts, or else of the last attempt.
fn conclude(test: &Test, job: &Job, mut attempts: Vec<Attempt>, expected: &Expected, stored: Option<&str>) -> Finished {
    let log = log_of(&attempts);
    let summary = |attempt: &Attempt| AttemptRecord {
        outcome: attempt.finding.outcome,
        signature: attempt.finding.signature.clone(),
        seconds: attempt.seconds,
        counted: attempt.counted,
    };
    let summaries = if attempts.len() > 1 { attempts.iter().map(summary).collect() } else { Vec::new() };
    let seconds = attempts.iter().map(|attempt| attempt.seconds).sum::<f64>();
    let kernel_log = attempts.iter().flat_map(|attempt| attempt.kernel_log.clone()).collect();
    let told = attempts.iter().position(|attempt| attempt.counted && attempt.finding.outcome.is_failure());
    let Attempt { finding, seen, depth, after, .. } = attempts.swap_remove(told.unwrap_or(attempts.len() - 1));

    let component = component(&test.target.parts, &finding, &seen).map(str::to_owned);
    let code = snapshot::normalised(&seen);
    let mut linked: Vec<_> = seen.artifacts.iter().map(|artifact| artifact.linked.as_str()).collect();
    linked.dedup();
    let linked = linked.concat();
    let evidence = Evidence {
        component,
        detail: finding.detail,
        mismatches: finding.mismatches,
        attempts: summaries,
        unchecked: finding.unchecked,
        code_digest: code.as_ref().map(|code| digest(code)[..16].to_owned()),
        stats: statistics::of_test(&seen.artifacts),
        kernel_log,
        ..Evidence::default()
    };
    let texts = [
        (Role::Log, Some(log).filter(|log| !log.is_empty())),
        (Role::Source, (finding.outcome.is_failure() || expected.known_failure().is_some()).then(|| source_of(job))),
        (Role::Code, code),
        (Role::Linked, Some(linked).filter(|linked| !linked.is_empty())),
        (
            Role::Snapshot,
            stored
                .filter(|_| finding.signature.contains(snapshot::DIFFERS))
                .map(|file| snapshot::code_of(file).to_owned()),
        ),
    ];
    let texts = texts.into_iter().filter_map(|(role, text)| Some((role, text?.into_bytes())));
    let mut record = Record {
        test: test.name.clone(),
        target: test.target.name.clone(),
        outcome: finding.outcome,
        phase: finding.phase,
        depth,
        signature: finding.signature,
        verdict: Verdict::Missing,
        seconds: (seconds * 1e6).round() / 1e6,
        evidence,
    };
    record.judge(expected);
    if record.verdict == Verdict::Flaky {
        record.evidence.after = after;
    }
    Finished { record, files: texts.chain(finding.images).collect(), arrays: finding.arrays }
}

/// What each attempt printed, and how it failed. A silent pass has no log.
pub fn log_of(attempts: &[Attempt]) -> String {
    let mut log = String::new();
    for (number, Attempt { finding, seen, log: printed, kernel_log, .. }) in attempts.iter().enumerate() {
        if attempts.len() > 1 {
            let _ = writeln!(log, "=== attempt {}", number + 1);
        }
        let output = if let Some(Stop::Crashed { output, .. }) = &seen.stop { output } else { "" };
        let said = [output, &finding.detail].into_iter().filter(|text| !printed.contains(text.trim()));
        for text in [printed.as_str()].into_iter().chain(said).chain(kernel_log.iter().map(String::as_str)) {
            if !text.trim().is_empty() {
                let _ = writeln!(log, "{}", text.trim_end());
            }
        }
        for mismatch in &finding.mismatches {
            let _ = writeln!(log, "{mismatch}");
        }
        if finding.outcome.is_failure() {
            let _ = writeln!(log, "=== {finding} (phase {})", finding.phase);
        }
    }
    log
}

fn source_of(job: &Job) -> String {
    match job.work.programs.as_slice() {
        [only] => only.text().to_owned(),
        several => several.iter().map(|program| format!("=== {}\n{}\n", program.name, program.text())).collect(),
    }
}
