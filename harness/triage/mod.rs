//! From a red test to a bug report: which versions fail, a small input, and a folder for a maintainer.

pub mod bisect;
pub mod reduce;
pub mod repro;

use std::fs;
use std::path::Path;

use crate::input::Problem;
use crate::job::{Depth, Job, Outcome, Phase, Stop};
use crate::journal::Folder;
use crate::oracle::{self, Finding};
use crate::plan::Test;
use crate::run::{Attempt, Bench};
use crate::scenario::{Case, Root, Scenario};
use crate::targets::Target;

/// The one case that is looked into.
pub struct Subject {
    pub root: Root,
    pub scenario: Scenario,
    pub case: Case,
    pub job: Job,
}

impl Subject {
    /// A test's name without its target.
    pub fn name(&self) -> String {
        format!("{}/{}", self.scenario.name, self.case.name)
    }

    /// Tries it once on `target`. The error says why the target cannot be used.
    pub fn attempt(&self, bench: &Bench, target: &Target) -> Result<Attempt, String> {
        let test = Test { name: self.name(), scenario: &self.scenario, case: &self.case, target };
        let llvm_version = bench.start(target).0.identity.and_then(|identity| identity.llvm_version);
        let takes_it = self.case.needs.language.is_none_or(|language| target.languages.contains(&language));
        let refusal = (!takes_it).then(|| format!("{} does not take this language", target.name));
        match refusal.or_else(|| test.skip(llvm_version)) {
            Some(why) => Ok(Attempt::of(oracle::stopped(&Stop::Unsupported(why), Phase::Init))),
            None => bench.try_job(target, &self.job),
        }
    }
}

/// Whether a failure came from executing the job, so that a target which only compiles cannot show it.
fn needs_execution(failure: &Attempt) -> bool {
    match failure.finding.phase {
        Phase::Execute => true,
        Phase::Check => failure.depth == Depth::Executed,
        Phase::Init | Phase::Compile | Phase::Validate => false,
    }
}

/// What a passing attempt at `job` left out, so that it says nothing of `failure`. With no failure, any check counts.
fn left_out(job: &Job, pass: &Attempt, failure: Option<&Attempt>) -> Option<String> {
    if pass.depth == Depth::Compiled && failure.map_or(!job.work.commands.is_empty(), needs_execution) {
        return Some("only compiled, so no value was checked".into());
    }
    //UNCHECKED
    None
}

/// Whether a finding is a failure of the target, rather than of the test.
pub fn is_bug(finding: &Finding) -> bool {
    finding.outcome.is_failure() && finding.outcome != Outcome::Error
}

/// Refuses a folder that holds anything, since it is about to be handed on as a whole.
pub fn require_empty(folder: &Path) -> Result<(), Problem> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Problem::in_file(folder, "is not empty; choose another folder"));
    }
    Ok(())
}

/// Takes an empty folder. No other command writes to it while the result lives.
fn claim_empty(folder: &Path) -> Result<Folder, Problem> {
    let claimed = Folder::claim(folder)?;
    require_empty(folder).map(|()| claimed)
}
