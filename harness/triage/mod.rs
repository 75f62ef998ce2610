//! From a failing test to a bug report: which versions fail, a small input, and a folder for a maintainer.

pub mod bisect;
pub mod order;
mod processors;
pub mod reduce;
pub mod repro;

use std::fs;
use std::path::Path;

use crate::input::Problem;
use crate::job::{Depth, Job, Outcome, Phase, Stop, Unchecked};
use crate::journal::Folder;
use crate::oracle::signature::{checks, is_about_code};
use crate::oracle::{self, Finding};
use crate::plan::{Test, case_name};
use crate::run::{Attempt, Runner};
use crate::scenario::{Case, Root, Scenario};
use crate::targets::Target;
use crate::worker::Incomplete;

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
        case_name(&self.scenario, &self.case)
    }

    /// Tries it once on `target`. The error says why the target cannot be used.
    pub fn attempt(&self, runner: &Runner, target: &Target) -> Result<Attempt, Incomplete> {
        let test = Test::new(&self.scenario, &self.case, target);
        let llvm_version = runner.start(target).0.identity.and_then(|identity| identity.llvm_version);
        let takes_it = self.case.needs.language.is_none_or(|language| target.parts.takes(language));
        let refusal = (!takes_it).then(|| format!("{} does not take this language", target.name));
        match refusal.or_else(|| test.skip(llvm_version)) {
            Some(why) => Ok(Attempt::of(oracle::stopped(&Stop::Unsupported(why), Phase::Init))),
            None => runner.try_job(target, &self.job),
        }
    }
}

/// Whether a failure came from executing the job, so that a target which only compiles cannot show it.
fn needs_execution(failure: &Attempt) -> bool {
    match failure.finding.phase {
        Phase::Execute => true,
        Phase::Check => !checks(&failure.finding.signature).into_iter().all(is_about_code),
        Phase::Init | Phase::Compile | Phase::Validate => false,
    }
}

/// What a passing attempt at `job` left out, so that it says nothing of `failure`. With no failure, any check counts.
fn left_out(job: &Job, pass: &Attempt, failure: Option<&Attempt>) -> Option<String> {
    if pass.depth == Depth::Compiled && failure.map_or(!job.work.commands.is_empty(), needs_execution) {
        return Some("only compiled, so no value was checked".into());
    }
    let Some(failure) = failure else {
        return oracle::left_out(job, &pass.seen, &pass.finding, pass.depth == Depth::Executed, None);
    };
    if failure.finding.outcome == Outcome::Invalid && pass.seen.load_unchecked.is_some() {
        return pass.seen.load_unchecked.clone();
    }
    if failure.finding.phase != Phase::Check || !checks(&failure.finding.signature).into_iter().any(is_about_code) {
        return None;
    }
    let shown = |attempt: &Attempt| {
        let artifacts = attempt.seen.artifacts.iter().filter(|artifact| !artifact.text.is_empty());
        artifacts.map(|artifact| artifact.kind).collect::<Vec<_>>()
    };
    let why = pass.finding.unchecked.iter().find_map(|kind| match kind {
        // Both may leave out the rules for a third instruction set.
        Unchecked::Isa if shown(failure).iter().any(|kind| !shown(pass).contains(kind)) => {
            Some("it does not show the code that the rule is about")
        }
        Unchecked::Repeat => Some("its repeated compiles were not compared"),
        _ => None,
    });
    why.map(str::to_owned)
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
