//! Shrinks an input while the same signature holds.

mod external;
mod goal;
mod lines;
mod terms;

pub use goal::{Goal, References, Refusal, checking_uninitialised};

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::claim_empty;
use crate::input::{Problem, digest, write_whole};
use crate::job::{Job, Language};
use crate::scenario;
use crate::worker::interrupted;

pub struct Progress {
    pub stage: &'static str,
    pub lines: usize,
    pub tries: usize,
}

pub struct Ended {
    /// Lines of source.
    pub before: usize,
    pub after: usize,
    pub source: PathBuf,
    /// The target that passes it.
    pub good: Option<String>,
    /// Whether the budget or an interruption ended it.
    pub stopped: bool,
}

pub struct Reduction<'a> {
    goal: Goal<'a>,
    folder: &'a Path,
    show: &'a mut dyn FnMut(Progress),
    began: Instant,
    budget: Duration,
    /// Whether each source that has been tried met the goal, by its hash.
    tried: HashMap<String, bool>,
    /// What is being reduced. Its source is the smallest so far in its language.
    job: Job,
    /// Whether the good target passes `job`. It need not pass another version's IR until that is smaller,
    /// and until then nothing is saved.
    is_valid: bool,
    /// The size and the source file of what the folder holds.
    saved: Option<((usize, usize), PathBuf)>,
    unwritten: Option<Problem>,
}

fn size(text: &str) -> (usize, usize) {
    (text.lines().count(), text.len())
}

impl<'a> Reduction<'a> {
    /// `folder` holds the smallest input from the start, so that it can be stopped in any way.
    pub fn run(
        goal: Goal<'a>,
        folder: &'a Path,
        budget: Duration,
        show: &'a mut dyn FnMut(Progress),
    ) -> Result<Ended, Problem> {
        let _claimed = claim_empty(folder)?;
        let original = goal.job.clone();
        let (began, job) = (Instant::now(), original.clone());
        let mut reduction = Self {
            goal,
            folder,
            show,
            began,
            budget,
            tried: HashMap::new(),
            job,
            is_valid: true,
            saved: None,
            unwritten: None,
        };
        reduction.save()?;
        let before = size(reduction.text());
        let lowered = reduction.goal.lowered(&original);
        if let Some(lowered) = &lowered {
            reduction.shrink(lowered.clone());
            // One version's IR may meet a bug in another that its source does not.
            if !reduction.is_valid && size(reduction.text()) < before {
                reduction.is_valid = reduction.goal.change_good_target(&reduction.job);
                reduction.save()?;
            }
        }
        // The source is the way left if its IR fails otherwise, or could not be made smaller than the source is.
        if lowered.is_none() || !reduction.is_valid || size(reduction.text()) > before {
            reduction.shrink(original);
        }
        let good = reduction.goal.good.map(|good| good.name.to_string());
        let stopped = reduction.is_over();
        if let Some(why) = reduction.goal.unanswered.take() {
            let message = format!("holds the best so far, but the reduction could not go on: {why}");
            reduction.unwritten.get_or_insert(Problem { is_shortage: true, ..Problem::in_file(folder, message) });
        }
        let ((after, _), source) = reduction.saved.unwrap_or_default();
        reduction.unwritten.map_or(Ok(Ended { before: before.0, after, source, good, stopped }), Err)
    }

    /// Lets the reducers take turns until they delete no more lines.
    fn shrink(&mut self, job: Job) {
        (self.is_valid, self.job) = (self.goal.is_valid(&job), job);
        self.tried.clear();
        for round in 0.. {
            let (before, _) = size(self.text());
            if self.is_assembly() {
                external::reduce(self);
            } else if round > 0 {
                terms::reduce(self);
            }
            lines::reduce(self);
            if self.is_over() || size(self.text()).0 == before && (round > 0 || self.is_assembly()) {
                break;
            }
        }
    }

    fn is_assembly(&self) -> bool {
        matches!(self.job.work.programs[0].language, Language::LlvmIr | Language::SpirvAsm)
    }

    fn text(&self) -> &str {
        self.job.work.programs[0].text()
    }

    fn is_over(&self) -> bool {
        interrupted()
            || self.began.elapsed() > self.budget
            || self.unwritten.is_some()
            || self.goal.unanswered.get().is_some()
    }

    /// Whether `text` meets the goal. If it is also the smallest so far, it is kept.
    fn attempt(&mut self, stage: &'static str, text: String) -> bool {
        if self.is_over() {
            return false;
        }
        let mut job = self.job.clone();
        job.work.programs[0].source = text.into();
        let text = job.work.programs[0].text();
        // An interrupted attempt looks like a hang.
        let meets = || self.goal.fails(&job) && (!self.is_valid || self.goal.is_valid(&job)) && !interrupted();
        let holds = *self.tried.entry(digest(text)).or_insert_with(meets);
        if holds && size(text) < size(self.text()) {
            self.is_valid = self.is_valid || self.goal.is_valid(&job);
            self.job = job;
            self.unwritten = self.save().err();
        }
        let progress = Progress { stage, lines: size(self.text()).0, tries: self.tried.len() };
        (self.show)(progress);
        holds
    }

    fn save(&mut self) -> Result<(), Problem> {
        let size = size(self.text());
        if !self.is_valid || self.saved.as_ref().is_some_and(|(saved, _)| *saved <= size) {
            return Ok(());
        }
        let Goal { subject, target, failure, .. } = &self.goal;
        let mut job = self.job.clone();
        job.work.programs[0].name = "reduced".into();
        let title = format!("Reduced from {}, which ends on {} in {}", subject.name(), target.name, failure.finding);
        let files = scenario::with_program(&subject.case, &job, &title, &subject.scenario.bugs)
            .map_err(|why| Problem::in_file(self.folder, why))?;
        let source = self.folder.join(&files[0].0);
        // The scenario comes last, so that it never names a file that is not there.
        files.iter().try_for_each(|(name, bytes)| write_whole(&self.folder.join(name), bytes))?;
        if let Some((_, old)) = self.saved.replace((size, source.clone())).filter(|(_, old)| *old != source) {
            fs::remove_file(&old).map_err(|error| Problem::unwritable(&old, &error))?;
        }
        Ok(())
    }
}
