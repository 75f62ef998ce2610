//! From a red test to a bug report: which versions fail, a small input, and a folder for a maintainer.

pub mod bisect;
pub mod reduce;
pub mod repro;

use std::fs;
use std::path::Path;

use crate::input::{Problem, write_whole};
use crate::job::{Job, Outcome, Phase, Stop};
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

/// Whether two findings are one failure.
pub fn is_same(a: &Finding, b: &Finding) -> bool {
    a.outcome == b.outcome && a.signature == b.signature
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

fn write_files(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<(), Problem> {
    files.iter().try_for_each(|(name, bytes)| write_whole(&folder.join(name), bytes))
}
