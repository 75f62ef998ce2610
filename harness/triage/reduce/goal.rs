//! What a smaller input must still do: fail in the same way here, and pass there.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::time::Duration;

use super::Guards;
use super::draft::{Draft, Loaded, Loader};
use super::symptom::Symptom;
use crate::input::Problem;
use crate::job::{Job, Language, Outcome};
use crate::run::{Attempt, Runner};
use crate::targets::Target;
use crate::triage::{Subject, left_out, needs_execution};
use crate::worker::{Deadlines, Incomplete, interrupted};

/// A candidate may loop for ever. It gets so many times what the first input took on a target, and at least the floor.
const PATIENCE: f64 = 10.0;
const LEAST_DEADLINE: Duration = Duration::from_secs(5);

type Try<'a> = Box<dyn Fn(&Target, &Job, Option<Duration>) -> Result<Attempt, Incomplete> + 'a>;
type Complete<'a> = Box<dyn Fn(&mut Job, Option<Duration>) -> Result<(), Incomplete> + 'a>;

pub struct Goal<'a> {
    pub(super) subject: &'a Subject,
    try_job: Try<'a>,
    starts: Box<dyn Fn(&Target) -> bool + 'a>,
    complete: Complete<'a>,
    loader: RefCell<Loader>,
    deadlines: RefCell<HashMap<String, Option<Duration>>>,
    pub(super) target: &'a Target,
    pub(super) failure: Attempt,
    symptom: Symptom,
    pub(super) guards: &'a Guards,
    pub(super) good: Option<&'a Target>,
    /// The targets that notice undefined behaviour, and that pass the test as it was given.
    pub(super) checkers: Vec<&'a Target>,
    /// Why the failing or the good target gave no answer. Nothing is learnt after that.
    pub(super) unanswered: OnceCell<String>,
}

impl<'a> Goal<'a> {
    /// `failure` is how the subject has just failed on `target`.
    pub fn new(
        subject: &'a Subject,
        runner: &'a Runner,
        target: &'a Target,
        failure: Attempt,
        guards: &'a Guards,
    ) -> Result<Self, Problem> {
        let mut goal = Self {
            subject,
            try_job: Box::new(|target, job, deadline| runner.try_job_within(target, job, deadline)),
            starts: Box::new(|target| runner.start(target).0.identity.is_some()),
            complete: Box::new(|job, deadline| runner.complete(job, deadline)),
            loader: Loader::new()?.into(),
            deadlines: HashMap::from([(target.name.to_string(), deadline_after(&failure))]).into(),
            target,
            symptom: Symptom::of(&failure),
            failure: Attempt::of(failure.finding.clone()),
            guards,
            good: guards.named.as_ref(),
            checkers: Vec::new(),
            unanswered: OnceCell::new(),
        };
        goal.seek(failure, &subject.job);
        Ok(goal)
    }

    /// Takes the `failure` of `job` as the one to keep.
    pub(super) fn seek(&mut self, failure: Attempt, job: &Job) {
        let mut symptom = Symptom::of(&failure);
        symptom.confirm(|| self.attempt(self.target, job));
        (self.failure, self.symptom) = (failure, symptom);
    }

    /// The test gets the values that it awaits from a reference, which must therefore execute it.
    pub(super) fn load(&self, draft: Draft) -> Result<Loaded, String> {
        let mut test = self.loader.borrow_mut().load(draft, self.subject).map_err(|problem| {
            if problem.is_shortage {
                let _ = self.unanswered.set(problem.to_string());
            }
            problem.to_string()
        })?;
        // The references come first among the executors.
        let deadline = self.guards.executors.first().and_then(|reference| self.deadline(reference));
        (self.complete)(&mut test.job, deadline).map(|()| test).map_err(|why| why.0)
    }

    fn deadline(&self, target: &Target) -> Option<Duration> {
        self.deadlines.borrow().get(target.name.as_str()).copied().flatten()
    }

    /// `job` as a test of its own, if it has one program and still fails so.
    pub(super) fn failing_alone(&self, job: &Job) -> Option<Loaded> {
        let (test, target) = (self.subject.name(), &self.target.name);
        let title = format!("Reduced from {test}, which ends on {target} in {}", self.failure.finding);
        self.load(Draft::of_program(self.subject, job, &title)?).ok().filter(|alone| self.fails(&alone.job))
    }

    /// `None` if the target gave no answer. Only one that is tried on a guess may fail to start.
    pub(super) fn attempt(&self, target: &Target, job: &Job) -> Option<Attempt> {
        let is_guess = || {
            let is_needed = target.name == self.target.name || self.good.is_some_and(|good| good.name == target.name);
            !is_needed && !(self.starts)(target)
        };
        match (self.try_job)(target, job, self.deadline(target)) {
            Ok(attempt) => {
                self.deadlines.borrow_mut().entry(target.name.to_string()).or_insert(deadline_after(&attempt));
                return Some(attempt);
            }
            Err(why) if !is_guess() && !interrupted() => _ = self.unanswered.set(format!("{}: {why}", target.name)),
            Err(_) => {}
        }
        None
    }

    pub(super) fn newest_that_passes(&self, job: &Job, later_than: Option<u32>) -> Option<&'a Target> {
        let fits = |other: &&Target| {
            other.name != self.target.name
                && job.work.programs.iter().any(|program| other.parts.takes(program.language))
                && (later_than.is_none() || other.parts.llvm_version() > later_than)
        };
        let mut others: Vec<_> = self.guards.compilers.iter().filter(fits).collect();
        others.sort_by_key(|other| other.parts.llvm_version());
        others.into_iter().rev().find(|other| self.passes_on(other, job))
    }

    /// Takes any compiler that passes `job` as the good target, unless the user named one or it has to execute.
    pub(super) fn change_good_target(&mut self, job: &Job) -> bool {
        let is_fixed = self.guards.named.is_some() || needs_execution(&self.failure);
        let other = if is_fixed { None } else { self.newest_that_passes(job, None) };
        self.good = other.or(self.good);
        other.is_some()
    }

    pub(super) fn passes_on(&self, target: &Target, job: &Job) -> bool {
        self.attempt(target, job).is_some_and(|attempt| {
            attempt.finding.outcome == Outcome::Pass && left_out(job, &attempt, Some(&self.failure)).is_none()
        })
    }

    /// Whether it fails as the subject does.
    pub(super) fn fails(&self, job: &Job) -> bool {
        self.attempt(self.target, job).is_some_and(|attempt| self.symptom.shows_in(&attempt))
    }

    /// Whether the checkers pass it, and the good target if there is one.
    pub(super) fn is_valid(&self, job: &Job) -> bool {
        // A checker may be the good target in a stricter mode.
        let good = self.good.filter(|good| self.checkers.iter().all(|checker| checker.parts != good.parts));
        self.checkers.iter().copied().chain(good).all(|target| self.passes_on(target, job))
    }

    /// Whether `new` executes with more undefined values than `old`. Reducers of IR put those in place of what they
    /// delete, and no target notices one.
    pub(super) fn adds_undefined_values(&self, old: &Job, new: &Job) -> bool {
        let count = |job: &Job| {
            let programs = job.work.programs.iter();
            let programs = programs.filter(|program| matches!(program.language, Language::LlvmIr | Language::SpirvAsm));
            let words = programs.flat_map(|program| program.text().split(|letter: char| !letter.is_alphanumeric()));
            words.filter(|word| ["undef", "poison", "OpUndef"].contains(word)).count()
        };
        needs_execution(&self.failure) && count(new) > count(old)
    }
}

fn deadline_after(first: &Attempt) -> Option<Duration> {
    let deadline = Duration::from_secs_f64(first.seconds * PATIENCE).max(LEAST_DEADLINE);
    Some(deadline).filter(|&deadline| deadline < Deadlines::default().work && first.finding.outcome != Outcome::Hang)
}
