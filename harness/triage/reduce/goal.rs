//! What a smaller input must still do: fail in the same way here, and pass there.

use std::cell::OnceCell;

use crate::backend::{Api, SPIRV_TOOLS};
use crate::job::{Check, Job, Language, Outcome, Program, Stage};
use crate::journal::TargetRecord;
use crate::run::{Attempt, Runner};
use crate::scenario;
use crate::targets::Target;
use crate::triage::{Subject, left_out, needs_execution};
use crate::worker::interrupted;

type Try<'a> = Box<dyn Fn(&Target, &Job) -> Result<Attempt, String> + 'a>;

/// Why there is no reduction.
pub enum Refusal {
    /// It must not, or cannot, be reduced in the way that was asked.
    Usage(String),
    /// A target could not be used, or the machine ran out of something.
    Incomplete(String),
}

fn refuse(why: impl Into<String>) -> Result<(), Refusal> {
    Err(Refusal::Usage(why.into()))
}

/// The targets that a reduction may use, beside the one that fails.
#[derive(Clone, Copy)]
pub struct References<'a> {
    /// The one that the user named.
    pub good: Option<&'a Target>,
    /// [`checking_uninitialised`] of `good`.
    pub stricter: Option<&'a Target>,
    /// The pinned compilers that are at hand, which also lend their tools.
    pub compilers: &'a [&'a Target],
}

/// An OpenCL target with Oclgrind's check for uninitialised values turned on. That check misjudges built-ins
/// that write through a pointer, so it is used only for a test that passes it.
pub fn checking_uninitialised(target: &Target) -> Target {
    let mut stricter = Target { name: format!("{} --uninitialized", target.name).into(), ..target.clone() };
    stricter.env.insert("OCLGRIND_UNINITIALIZED".into(), "1".into());
    stricter
}

pub struct Goal<'a> {
    pub(super) subject: &'a Subject,
    try_job: Try<'a>,
    start: Box<dyn Fn(&Target) -> TargetRecord + 'a>,
    pub(super) target: &'a Target,
    pub(super) failure: Attempt,
    /// Whether a second attempt gave the same wrong values, so that those identify the failure too.
    has_stable_values: bool,
    pub(super) good: Option<&'a Target>,
    is_good_named: bool,
    /// Replaces `good`, where the test passes there too.
    stricter: Option<&'a Target>,
    pub(super) compilers: &'a [&'a Target],
    /// The job to start from. It has one program.
    pub(super) job: Job,
    /// Why the failing or the good target gave no answer. Nothing is learnt after that.
    pub(super) unanswered: OnceCell<String>,
}

impl<'a> Goal<'a> {
    /// `failure` is how the subject has just failed on `target`.
    pub fn find(
        subject: &'a Subject,
        runner: &'a Runner,
        target: &'a Target,
        failure: Attempt,
        references: References<'a>,
    ) -> Result<Self, Refusal> {
        let mut goal = Self {
            subject,
            try_job: Box::new(|target, job| runner.try_job(target, job).map_err(|why| why.0)),
            start: Box::new(|target| runner.start(target).0),
            target,
            failure,
            has_stable_values: false,
            good: references.good,
            is_good_named: references.good.is_some(),
            stricter: None,
            compilers: references.compilers,
            job: subject.job.clone(),
            unanswered: OnceCell::new(),
        };
        let settled = goal.settle(references.stricter);
        let unanswered = goal.unanswered.take();
        unanswered.map_or(settled.map(|()| goal), |why| Err(Refusal::Incomplete(why)))
    }

    /// Chooses the job to start from and the good target.
    fn settle(&mut self, stricter: Option<&'a Target>) -> Result<(), Refusal> {
        let is_executed = needs_execution(&self.failure);
        if let Some(job) = compile_only(&self.subject.job).find(|job| !is_executed && self.fails(job)) {
            self.job = job;
        }
        scenario::with_program(&self.subject.case, &self.job, "", &[])
            .map_err(|why| Refusal::Usage(format!("it cannot be reduced, since {why}")))?;

        if let Some(good) = self.good {
            let Some(attempt) = self.attempt(good, &self.job) else { return refuse("the good target gave no answer") };
            if attempt.finding.outcome != Outcome::Pass {
                return refuse(format!("{} is no good target: there it ends in {}", good.name, attempt.finding));
            }
            if let Some(why) = left_out(&self.job, &attempt, Some(&self.failure)) {
                return refuse(format!("{} is no good target: {why}", good.name));
            }
        }
        if is_executed {
            require_reference(&self.job, self.good.map(&self.start))?;
            self.stricter = stricter.filter(|stricter| self.passes_on(stricter, &self.job));
            let values = &self.failure.finding.mismatches;
            self.has_stable_values = !values.is_empty()
                && self.attempt(self.target, &self.job).is_some_and(|again| again.finding.mismatches == *values);
        } else if self.good.is_none() {
            self.look_for_good_target();
        }
        if self.good.is_none() && self.failure.finding.outcome == Outcome::Wrong {
            return refuse(
                "with no target that passes, almost any input would break the same rule; name one with --good",
            );
        }
        Ok(())
    }

    /// `None` if the target gave no answer. Only a compiler that is tried on a guess may fail to start.
    fn attempt(&self, target: &Target, job: &Job) -> Option<Attempt> {
        let is_guess = || {
            let is_needed = target.name == self.target.name || self.good.is_some_and(|good| good.name == target.name);
            !is_needed && (self.start)(target).identity.is_none()
        };
        match (self.try_job)(target, job) {
            Ok(attempt) => return Some(attempt),
            Err(why) if !is_guess() && !interrupted() => _ = self.unanswered.set(format!("{}: {why}", target.name)),
            Err(_) => {}
        }
        None
    }

    fn look_for_good_target(&mut self) {
        self.good = self.newest_that_passes(&self.job, None);
        // A later version that refuses the input cleanly shows that it is invalid, and that a crash is the wrong answer to it.
        if self.good.is_none() && self.failure.finding.outcome == Outcome::Crash && self.job.checks.is_empty() {
            let refused = Job { checks: vec![Check::Rejected { diagnostic: None }], ..self.job.clone() };
            self.good =
                self.target.parts.llvm_version().and_then(|version| self.newest_that_passes(&refused, Some(version)));
            if self.good.is_some() {
                self.job = refused;
            }
        }
    }

    fn newest_that_passes(&self, job: &Job, later_than: Option<u32>) -> Option<&'a Target> {
        let fits = |other: &&Target| {
            other.name != self.target.name
                && other.parts.takes(job.work.programs[0].language)
                && (later_than.is_none() || other.parts.llvm_version() > later_than)
        };
        let mut others: Vec<_> = self.compilers.iter().copied().filter(fits).collect();
        // One that has llc comes first, so that IR meets the same tool on both sides.
        others.sort_by_key(|other| {
            (other.parts.compilers.iter().any(|part| part.program("llc").is_some()), other.parts.llvm_version())
        });
        others.into_iter().rev().find(|other| self.passes_on(other, job))
    }

    /// Takes any target that passes `job` as the good one, unless the user named that.
    pub(super) fn change_good_target(&mut self, job: &Job) -> bool {
        let other = if self.is_good_named { None } else { self.newest_that_passes(job, None) };
        self.good = other.or(self.good);
        other.is_some()
    }

    fn passes_on(&self, target: &Target, job: &Job) -> bool {
        self.attempt(target, job).is_some_and(|attempt| {
            attempt.finding.outcome == Outcome::Pass && left_out(job, &attempt, Some(&self.failure)).is_none()
        })
    }

    /// Whether it fails as the subject does. The signature of wrong values says which elements are wrong.
    pub(super) fn fails(&self, job: &Job) -> bool {
        let sought = &self.failure.finding;
        self.attempt(self.target, job).is_some_and(|Attempt { finding, seen, .. }| {
            (finding.outcome, finding.phase, seen.part) == (sought.outcome, sought.phase, self.failure.seen.part)
                && finding.signature == sought.signature
                && (!self.has_stable_values || finding.mismatches == sought.mismatches)
        })
    }

    /// Whether the good target passes it, if there is one.
    pub(super) fn is_valid(&self, job: &Job) -> bool {
        self.stricter.or(self.good).is_none_or(|good| self.passes_on(good, job))
    }

    pub fn describe(&self) -> [String; 2] {
        let refused = self.job.checks.iter().any(|check| matches!(check, Check::Rejected { .. }));
        let good = match self.good {
            Some(good) if refused => format!("The input is invalid, and {} must still refuse it cleanly.", good.name),
            Some(good) if needs_execution(&self.failure) && self.stricter.is_none() => {
                format!("It must still pass on {}, which cannot check this test for uninitialised values.", good.name)
            }
            Some(good) => format!("It must still pass on {}.", good.name),
            None => "No target at hand passes it, so the result may be invalid input; --good names one.".into(),
        };
        [format!("It must still fail on {} as {}", self.target.name, self.failure.finding), good]
    }

    /// The same job with a front end's output for its source, where the failure is not the front end's.
    pub(super) fn lowered(&self, job: &Job) -> Option<Job> {
        let source = &job.work.programs[0];
        let glslang = self.compilers.iter().find(|other| other.name == SPIRV_TOOLS);
        let (front_end, language) = match source.language {
            Language::OpenclC | Language::Hip | Language::Cuda if self.target.parts.api() == Api::Toolchain => {
                (self.target, Language::LlvmIr)
            }
            Language::Glsl if !self.target.parts.is_offline() && source.stage == Stage::Compute => {
                (*glslang?, Language::SpirvAsm)
            }
            _ => return None,
        };
        let mut asked = Job { work: job.work.clone(), ..Job::default() };
        asked.work.wants_code = true;
        asked.work.programs[0].flags.extend((language == Language::LlvmIr).then(|| "-emit-llvm".to_owned()));
        let text = self.attempt(front_end, &asked)?.seen.artifacts.pop()?.text;
        // The other flags are for the front end alone.
        let flags =
            source.flags.iter().filter(|flag| flag.starts_with("-mattr=") || flag.starts_with("-O")).cloned().collect();
        let standard = source.standard.filter(|_| language == Language::SpirvAsm);
        let mut lowered = job.clone();
        lowered.work.programs[0] = Program { language, source: text.into(), flags, standard, ..source.clone() };
        (scenario::with_program(&self.subject.case, &lowered, "", &[]).is_ok() && self.fails(&lowered))
            .then_some(lowered)
    }
}

/// Each program of `job` alone, with nothing to execute.
fn compile_only(job: &Job) -> impl Iterator<Item = Job> {
    job.work.programs.iter().rev().map(|program| {
        let mut alone = Job::default();
        let is_about_code = |check: &&Check| !matches!(check, Check::Values(_) | Check::Pixels(_) | Check::Snapshot);
        alone.checks.extend(job.checks.iter().filter(is_about_code).cloned());
        (alone.work.arch, alone.work.requires) = (job.work.arch.clone(), job.work.requires.clone());
        (alone.work.programs, alone.work.wants_code) = (vec![program.clone()], job.work.wants_code);
        alone
    })
}

/// Deleting lines soon makes a program undefined, and then a wrong value, a fault or a hang is nobody's bug.
fn require_reference(job: &Job, good: Option<TargetRecord>) -> Result<(), Refusal> {
    let reference = good.filter(|record| record.executes).and_then(|record| record.identity);
    let why = "a failure in execution is reduced only against a reference that guards against undefined behaviour";
    match (job.work.programs[0].language, reference) {
        (Language::OpenclC, Some(reference)) if reference.driver == "oclgrind" => Ok(()),
        (Language::OpenclC, _) => refuse(format!("{why}; add --good oclgrind")),
        (_, Some(_)) => Ok(()),
        (_, None) => refuse(format!("{why}; name a driver that executes it rightly with --good")),
    }
}
