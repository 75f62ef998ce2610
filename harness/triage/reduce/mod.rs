//! Shrinks an input while the same signature holds.

mod draft;
mod external;
mod goal;
mod guards;
mod lines;
mod outputs;
mod start;
mod symptom;
mod terms;

pub use goal::Goal;
pub use guards::Guards;
pub use start::{Refusal, Start};

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use self::draft::{Loaded, Part};
use self::outputs::Edit;
use super::claim_empty;
use crate::input::{Problem, digest};
use crate::job::Language;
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
    /// Whether each text that the current file has had met the goal, by its hash.
    tried: HashMap<String, bool>,
    tries: usize,
    /// What is being reduced. It is the smallest so far in its language.
    test: Loaded,
    /// The source in `test` that the reducers work on.
    part: Part,
    /// Whether the good target passes `test`. It need not pass another version's IR until that is smaller,
    /// and until then nothing is saved.
    is_valid: bool,
    /// What the folder holds.
    saved: Option<Loaded>,
    unwritten: Option<Problem>,
}

fn size(text: &str) -> (usize, usize) {
    (text.lines().count(), text.len())
}

impl<'a> Reduction<'a> {
    /// `folder` holds the smallest input from the start, so that it can be stopped in any way.
    pub fn run(
        goal: Goal<'a>,
        Start { test: original, .. }: Start,
        folder: &'a Path,
        budget: Duration,
        show: &'a mut dyn FnMut(Progress),
    ) -> Result<Ended, Problem> {
        let _claimed = claim_empty(folder)?;
        let mut reduction = Self {
            goal,
            folder,
            show,
            began: Instant::now(),
            budget,
            tried: HashMap::new(),
            tries: 0,
            test: original.clone(),
            part: Part::default(),
            is_valid: true,
            saved: None,
            unwritten: None,
        };
        reduction.save()?;
        let before = original.size();
        let lowered = reduction.goal.lowered(&original.job);
        if let Some(lowered) = &lowered {
            reduction.shrink(lowered.clone());
            // One version's IR may meet a bug in another that its source does not.
            if !reduction.is_valid && reduction.test.size() < before {
                reduction.is_valid = reduction.goal.change_good_target(&reduction.test.job);
                reduction.save()?;
            }
        }
        // The source is the way left if its IR fails otherwise, or could not be made smaller than the source is.
        if lowered.is_none() || !reduction.is_valid || reduction.test.size() > before {
            reduction.shrink(original);
        }
        let good = reduction.goal.good.map(|good| good.name.to_string());
        let stopped = reduction.is_over();
        if let Some(why) = reduction.goal.unanswered.take() {
            let message = format!("holds the best so far, but the reduction could not go on: {why}");
            reduction.unwritten.get_or_insert(Problem { is_shortage: true, ..Problem::in_file(folder, message) });
        }
        let saved = reduction.saved.unwrap_or_default();
        let (after, source) = (saved.size().0, folder.join(saved.main_file()));
        reduction.unwritten.map_or(Ok(Ended { before: before.0, after, source, good, stopped }), Err)
    }

    /// Lets the reducers take turns until they delete no more lines.
    fn shrink(&mut self, test: Loaded) {
        (self.is_valid, self.test) = (self.goal.is_valid(&test.job), test);
        self.tried.clear();
        for round in 0.. {
            let (before, _) = self.test.size();
            self.drop_outputs();
            let mut is_all_assembly = true;
            // From the end, since a part that goes moves those after it.
            for index in (0..self.test.parts().len()).rev() {
                let Some(part) = self.test.parts().into_iter().nth(index) else { continue };
                self.part = part;
                is_all_assembly &= self.is_assembly();
                if self.is_assembly() {
                    external::reduce(self);
                } else if round > 0 {
                    terms::reduce(self);
                }
                lines::reduce(self);
            }
            if self.is_over() || self.test.size().0 >= before && (round > 0 || is_all_assembly) {
                break;
            }
        }
    }

    fn drop_outputs(&mut self) {
        let file = self.test.draft.test().to_owned();
        for edit in [Edit::Remove, Edit::Uncheck, Edit::UncheckElement] {
            let text = self.test.draft.text(&file).to_owned();
            edit.wherever(&file, &text, &mut |text| self.try_file("dropping outputs", &file, text, true));
        }
    }

    fn is_assembly(&self) -> bool {
        matches!(self.part.language, Language::LlvmIr | Language::SpirvAsm)
    }

    /// The source that the reducers work on. It is empty once the test no longer reads its file.
    fn text(&self) -> &str {
        self.test.draft.text(&self.part.file).get(self.part.range.clone()).unwrap_or_default()
    }

    fn is_over(&self) -> bool {
        interrupted()
            || self.began.elapsed() > self.budget
            || self.unwritten.is_some()
            || self.goal.unanswered.get().is_some()
    }

    /// Whether the goal is met with `text` for the current source. If that is also the smallest so far, it is kept.
    fn attempt(&mut self, stage: &'static str, text: String) -> bool {
        let (Part { file, range, .. }, is_smaller) = (self.part.clone(), size(&text) < size(self.text()));
        let old = self.test.draft.text(&file);
        let Some((before, after)) = old.get(..range.start).zip(old.get(range.end..)) else { return false };
        let holds = self.try_file(stage, &file, &[before, &text, after].concat(), is_smaller);
        if holds && is_smaller {
            self.part.range.end = range.start + text.len();
        }
        holds
    }

    /// Whether the goal is met with this text for one file.
    fn try_file(&mut self, stage: &'static str, file: &str, text: &str, is_wanted: bool) -> bool {
        let key = digest(format!("{file}\n{text}"));
        match self.tried.get(&key) {
            _ if self.is_over() => return false,
            Some(&holds) if !(holds && is_wanted) => return holds,
            _ => self.tries += 1,
        }
        let goal = &self.goal;
        let test = goal.load(self.test.draft.with(file, text)).ok().filter(|Loaded { job, .. }| {
            !goal.adds_undefined_values(&self.test.job, job)
                && goal.fails(job)
                && (!self.is_valid || goal.is_valid(job))
                // An interrupted attempt looks like a hang.
                && !interrupted()
        });
        let holds = test.is_some();
        self.tried.insert(key, holds);
        if let Some(test) = test.filter(|_| is_wanted) {
            // What failed may work now that another file has changed.
            if self.test.draft.test() == file || test.parts().len() > 1 {
                self.tried.clear();
            }
            self.is_valid = self.is_valid || goal.is_valid(&test.job);
            self.test = test;
            self.unwritten = self.save().err();
        }
        (self.show)(Progress { stage, lines: self.test.size().0, tries: self.tries });
        holds
    }

    fn save(&mut self) -> Result<(), Problem> {
        if !self.is_valid || self.saved.as_ref().is_some_and(|saved| saved.size() < self.test.size()) {
            return Ok(());
        }
        let old = self.saved.replace(self.test.clone()).unwrap_or_default();
        self.test.draft.save(self.folder, &old.draft)
    }
}
