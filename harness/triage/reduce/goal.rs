//! What a smaller input must still do: fail in the same way here, and pass there.

use crate::job::{Check, Depth, Job, Language, Outcome, Program, Stage};
use crate::oracle::Finding;
use crate::plan::is_offline;
use crate::run::{Attempt, Bench};
use crate::scenario;
use crate::targets::{Api, Target};
use crate::triage::{Subject, is_same};

type Try<'a> = Box<dyn Fn(&Target, &Job) -> Option<Attempt> + 'a>;

pub struct Goal<'a> {
    pub(super) subject: &'a Subject,
    attempt: Try<'a>,
    pub(super) target: &'a Target,
    pub(super) failure: Finding,
    pub(super) good: Option<&'a Target>,
    is_good_named: bool,
    /// The pinned compilers that are at hand, which lend their tools.
    pub(super) compilers: &'a [&'a Target],
    /// The job to start from. It has one program.
    pub(super) job: Job,
}

impl<'a> Goal<'a> {
    /// `failure` is how the subject has just failed on `target`. The error says why it must not, or cannot, be reduced.
    pub fn find(
        subject: &'a Subject,
        bench: &'a Bench,
        target: &'a Target,
        failure: Attempt,
        good: Option<&'a Target>,
        compilers: &'a [&'a Target],
    ) -> Result<Self, String> {
        let Attempt { finding, depth, .. } = failure;
        let attempt = Box::new(|target: &Target, job: &Job| bench.try_job(target, job).ok());
        let mut goal = Self {
            subject,
            attempt,
            target,
            failure: finding,
            good: None,
            is_good_named: good.is_some(),
            compilers,
            job: subject.job.clone(),
        };
        goal.job.checks.retain(|check| !matches!(check, Check::Snapshot));
        if let Some(job) = compile_only(&subject.job).find(|job| depth == Depth::Compiled && goal.fails(job)) {
            goal.job = job;
        }
        scenario::write(&goal.job, "reduced", "", &[]).map_err(|why| format!("it cannot be reduced, since {why}"))?;

        let is_wrong_value = goal.failure.outcome == Outcome::Wrong && depth == Depth::Executed;
        if is_wrong_value {
            require_reference(&goal.job, good, bench)?;
        }
        if let Some(good) = good {
            let Attempt { finding, .. } = bench.try_job(good, &goal.job)?;
            if finding.outcome != Outcome::Pass {
                return Err(format!("{} is no good target: there it ends in {finding}", good.name));
            }
            goal.good = Some(good);
        } else {
            goal.look_for_good_target();
        }
        if goal.good.is_none() && goal.failure.outcome == Outcome::Wrong {
            return Err(
                "with no target that passes, almost any input would break the same rule; name one with --good".into()
            );
        }
        Ok(goal)
    }

    fn look_for_good_target(&mut self) {
        self.good = self.newest_that_passes(&self.job, None);
        // A later version that refuses the input cleanly shows that it is invalid, and that a crash is the wrong answer to it.
        if self.good.is_none() && self.failure.outcome == Outcome::Crash && self.job.checks.is_empty() {
            let refused = Job { checks: vec![Check::Rejected { diagnostic: None }], ..self.job.clone() };
            self.good = self.target.llvm_version.and_then(|version| self.newest_that_passes(&refused, Some(version)));
            if self.good.is_some() {
                self.job = refused;
            }
        }
    }

    fn newest_that_passes(&self, job: &Job, later_than: Option<u32>) -> Option<&'a Target> {
        let fits = |other: &&Target| {
            other.name != self.target.name
                && other.languages.contains(&job.work.programs[0].language)
                && (later_than.is_none() || other.llvm_version > later_than)
        };
        let mut others: Vec<_> = self.compilers.iter().copied().filter(fits).collect();
        // One that has llc comes first, so that IR meets the same tool on both sides.
        others.sort_by_key(|other| {
            (other.llvm.as_ref().is_some_and(|llvm| llvm.join("bin/llc").exists()), other.llvm_version)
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
        (self.attempt)(target, job).is_some_and(|attempt| attempt.finding.outcome == Outcome::Pass)
    }

    pub(super) fn fails(&self, job: &Job) -> bool {
        (self.attempt)(self.target, job).is_some_and(|attempt| is_same(&attempt.finding, &self.failure))
    }

    /// Whether the good target passes it, if there is one.
    pub(super) fn is_valid(&self, job: &Job) -> bool {
        self.good.is_none_or(|good| self.passes_on(good, job))
    }

    pub fn describe(&self) -> [String; 2] {
        let refused = self.job.checks.iter().any(|check| matches!(check, Check::Rejected { .. }));
        let good = match self.good {
            Some(good) if refused => format!("The input is invalid, and {} must still refuse it cleanly.", good.name),
            Some(good) => format!("It must still pass on {}.", good.name),
            None => "No target at hand passes it, so the result may be invalid input; --good names one.".into(),
        };
        [format!("It must still fail on {} as {}", self.target.name, self.failure), good]
    }

    /// The same job with a front end's output for its source, where the failure is not the front end's.
    pub(super) fn lowered(&self, job: &Job) -> Option<Job> {
        let source = &job.work.programs[0];
        let glslang = self.compilers.iter().find(|other| other.llvm.is_none() && other.glslang.is_none());
        let (front_end, language) = match source.language {
            Language::OpenclC | Language::Hip | Language::Cuda if self.target.api == Api::Toolchain => {
                (self.target, Language::LlvmIr)
            }
            Language::Glsl if !is_offline(self.target) && source.stage == Stage::Compute => {
                (*glslang?, Language::SpirvAsm)
            }
            _ => return None,
        };
        let mut asked = Job { work: job.work.clone(), ..Job::default() };
        asked.work.wants_code = true;
        asked.work.programs[0].flags.extend((language == Language::LlvmIr).then(|| "-emit-llvm".to_owned()));
        let text = (self.attempt)(front_end, &asked)?.seen.artifacts.pop()?.text;
        // The other flags are for the front end alone.
        let flags =
            source.flags.iter().filter(|flag| flag.starts_with("-mattr=") || flag.starts_with("-O")).cloned().collect();
        let standard = source.standard.clone().filter(|_| language == Language::SpirvAsm);
        let mut lowered = job.clone();
        lowered.work.programs[0] = Program { language, text, flags, standard, ..source.clone() };
        self.fails(&lowered).then_some(lowered)
    }
}

/// Each program of `job` alone, with nothing to execute.
fn compile_only(job: &Job) -> impl Iterator<Item = Job> {
    job.work.programs.iter().rev().map(|program| {
        let mut alone = Job::default();
        alone.checks.extend(
            job.checks
                .iter()
                .filter(|check| !matches!(check, Check::Values(_) | Check::Pixels(_) | Check::Snapshot))
                .cloned(),
        );
        (alone.work.arch, alone.work.requires) = (job.work.arch.clone(), job.work.requires.clone());
        (alone.work.programs, alone.work.wants_code) = (vec![program.clone()], job.work.wants_code);
        alone
    })
}

/// Deleting lines soon makes a program undefined, and then a wrong value is nobody's bug.
fn require_reference(job: &Job, good: Option<&Target>, bench: &Bench) -> Result<(), String> {
    let reference =
        good.map(|good| bench.start(good).0).filter(|record| record.executes).and_then(|record| record.identity);
    let why = "a wrong value is reduced only against a reference that guards against undefined behaviour";
    match (job.work.programs[0].language, reference) {
        (Language::OpenclC, Some(reference)) if reference.driver == "oclgrind" => Ok(()),
        (Language::OpenclC, _) => Err(format!("{why}; add --good oclgrind")),
        (_, Some(_)) => Ok(()),
        (_, None) => Err(format!("{why}; name a driver that executes it rightly with --good")),
    }
}
