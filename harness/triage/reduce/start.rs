//! Chooses the input that a reduction starts from, and the targets that keep it valid.

use super::Goal;
use super::draft::{Draft, Loaded};
use super::outputs::Edit;
use crate::backend::{Api, SPIRV_TOOLS};
use crate::job::{Check, Job, Language, Outcome, Program, Source, Stage};
use crate::oracle::signature::checks;
use crate::triage::{is_bug, left_out, needs_execution};

/// Why there is no reduction.
pub enum Refusal {
    /// It must not, or cannot, be reduced in the way that was asked.
    Usage(String),
    /// A target could not be used, or the machine ran out of something.
    Incomplete(String),
}

fn refuse<T>(why: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Usage(why.into()))
}

pub struct Start {
    pub(super) test: Loaded,
    /// What the user is told about the goal.
    pub terms: Vec<String>,
}

impl Goal<'_> {
    pub fn start(&mut self) -> Result<Start, Refusal> {
        let start = self.settle();
        self.unanswered.take().map_or(start, |why| Err(Refusal::Incomplete(why)))
    }

    fn settle(&mut self) -> Result<Start, Refusal> {
        let (mut test, mut terms) = (self.simplest_test()?, Vec::new());
        if let Some(good) = self.good {
            terms.extend(self.agree_with_good_target(&mut test)?.map(|left_out| {
                format!("These checks are left out, since they fail on {} too: {left_out}", good.name)
            }));
        }
        let is_executed = needs_execution(&self.failure);
        if is_executed {
            let guards = self.guards;
            let passes = |other: &&_| self.passes_on(other, &test.job);
            let checkers: Vec<_> = guards.checkers.iter().filter_map(|list| list.iter().find(passes)).collect();
            let good = self.good.or_else(|| guards.executors.iter().find(passes)).or(checkers.first().copied());
            (self.good, self.checkers) = (good, checkers);
        } else if self.good.is_none() {
            self.look_for_good_compiler(&mut test);
        }

        let is_refused = test.job.checks.iter().any(|check| matches!(check, Check::Rejected { .. }));
        terms.push(format!("It must still fail on {} as {}", self.target.name, self.failure.finding));
        terms.push(match self.good {
            Some(good) if is_refused => {
                format!("The input is invalid, and {} must still refuse it cleanly.", good.name)
            }
            Some(good) => format!("It must still pass on {}.", good.name),
            // Deleting lines soon makes a program undefined, and then a wrong value, a fault or a hang is nobody's bug.
            None if is_executed => {
                return refuse(
                    "a failure in execution is reduced only against a target that executes the test and passes it, and \
                     none at hand does; `gauntlet bisect` looks for one, and --good names it",
                );
            }
            None if self.failure.finding.outcome == Outcome::Wrong => {
                return refuse(
                    "with no target that passes, almost any input would break the same rule; name one with --good",
                );
            }
            None => "No target at hand passes it, so the result may be invalid input; --good names one.".into(),
        });
        let checkers: Vec<_> = self.checkers.iter().map(|checker| checker.name.as_str()).collect();
        terms.extend(is_executed.then(|| match checkers.is_empty() {
            true => {
                "No checker of undefined behaviour passes this test, so read the result before you report it.".into()
            }
            false => format!("Undefined behaviour is looked for with {}.", checkers.join(" and ")),
        }));
        Ok(Start { test, terms })
    }

    /// One program that is only compiled, if that fails. Or else the test with one source file, or with its own files.
    fn simplest_test(&self) -> Result<Loaded, Refusal> {
        let job = &self.subject.job;
        let jobs = compile_only(job).filter(|_| !needs_execution(&self.failure)).chain([job.clone()]);
        let as_text = |job: Job| match job.work.programs[..] {
            [Program { source: Source::Text(_), .. }] => self.failing_alone(&job),
            _ => self.lowered(&job),
        };
        if let Some(alone) = jobs.into_iter().find_map(as_text) {
            return Ok(alone);
        }
        match Draft::of_case(self.subject).map_err(|problem| problem.to_string()).and_then(|draft| self.load(draft)) {
            Err(problem) => refuse(format!("it cannot be reduced, since a copy of it cannot be loaded: {problem}")),
            Ok(test) if test.parts().is_empty() => refuse("it cannot be reduced, since none of its programs is text"),
            Ok(test) if self.fails(&test.job) => Ok(test),
            Ok(_) => refuse(
                "a copy of the test does not fail in the same way. Either the failure varies from run to run, or it \
                 needs flags after `--`; put those in the test",
            ),
        }
    }

    /// Leaves out the checks that the named good target fails, and returns their signature.
    fn agree_with_good_target(&mut self, test: &mut Loaded) -> Result<Option<String>, Refusal> {
        let Some((good, mut there)) = self.good.and_then(|good| Some((good, self.attempt(good, &test.job)?))) else {
            return refuse("the good target gave no answer");
        };
        let first = there.finding.clone();
        let no_good = || refuse(format!("{} is no good target: there it ends in {first}", good.name));
        for edit in [Edit::AllowWrites, Edit::Uncheck, Edit::Remove] {
            let file = test.draft.test().to_owned();
            for place in (0..edit.apply(&file, test.draft.text(&file), 0..0).1).rev() {
                if there.finding.outcome != Outcome::Wrong {
                    break;
                }
                let (text, _) = edit.apply(&file, test.draft.text(&file), place..place + 1);
                let Ok(looser) = self.load(test.draft.with(&file, &text)) else { continue };
                let Some(attempt) = self.attempt(good, &looser.job) else { continue };
                let fewer = checks(&attempt.finding.signature).len() < checks(&there.finding.signature).len();
                if attempt.finding.outcome == Outcome::Pass || attempt.finding.outcome == Outcome::Wrong && fewer {
                    (*test, there) = (looser, attempt);
                }
            }
        }
        if there.finding.outcome != Outcome::Pass {
            return no_good();
        }
        if let Some(why) = left_out(&test.job, &there, Some(&self.failure)) {
            return refuse(format!("{} is no good target: {why}", good.name));
        }
        if first.outcome == Outcome::Pass {
            return Ok(None);
        }
        let Some(failure) = self.attempt(self.target, &test.job).filter(|rest| is_bug(&rest.finding)) else {
            return no_good();
        };
        self.seek(failure, &test.job);
        Ok(Some(first.signature))
    }

    fn look_for_good_compiler(&mut self, test: &mut Loaded) {
        self.good = self.newest_that_passes(&test.job, None);
        // A later version that refuses the input cleanly shows that it is invalid, and that a crash is the wrong answer to it.
        if self.good.is_none()
            && self.failure.finding.outcome == Outcome::Crash
            && test.job.checks.is_empty()
            && let Some(version) = self.target.parts.llvm_version()
            && let refused = (Job { checks: vec![Check::Rejected { diagnostic: None }], ..test.job.clone() })
            && let Some(good) = self.newest_that_passes(&refused, Some(version))
            && let Some(refused) = self.failing_alone(&refused)
        {
            (self.good, *test) = (Some(good), refused);
        }
    }

    /// The same test with IR or SPIR-V assembly for its one program, if it still fails so.
    pub(super) fn lowered(&self, job: &Job) -> Option<Loaded> {
        let [source] = &job.work.programs[..] else { return None };
        let glslang = self.guards.compilers.iter().find(|other| other.name == SPIRV_TOOLS);
        let is_bitcode = matches!(source.source, Source::Bitcode(_));
        let (front_end, language) = match source.language {
            Language::OpenclC | Language::Hip | Language::Cuda if self.target.parts.api() == Api::Toolchain => {
                (self.target, Language::LlvmIr)
            }
            Language::Glsl if !self.target.parts.is_offline() && source.stage == Stage::Compute => {
                (glslang?, Language::SpirvAsm)
            }
            _ if matches!(source.source, Source::Spirv(_)) => (glslang?, Language::SpirvAsm),
            _ if is_bitcode => (self.target, Language::LlvmIr),
            _ => return None,
        };
        let mut asked = Job { work: job.work.clone(), ..Job::default() };
        asked.work.wants_code = true;
        if is_bitcode {
            // clang prints the module as it is.
            let triple = source.flags.iter().map(String::as_str).filter(|flag| flag.starts_with("-mtriple="));
            let flags = ["-cc1", "-x", "ir", "-disable-llvm-passes"].into_iter().chain(triple).map(String::from);
            asked.work.programs[0] = Program { language: Language::C, flags: flags.collect(), ..source.clone() };
        }
        asked.work.programs[0].flags.extend((language == Language::LlvmIr).then(|| "-emit-llvm".to_owned()));
        let text = self.attempt(front_end, &asked)?.seen.artifacts.pop()?.text;
        // The other flags are for the front end alone.
        let is_for_back_end = |flag: &&String| is_bitcode || flag.starts_with("-mattr=") || flag.starts_with("-O");
        let flags = source.flags.iter().filter(is_for_back_end).filter(|_| language == Language::LlvmIr);
        let (flags, standard) = (flags.cloned().collect(), source.standard.filter(|_| language == Language::SpirvAsm));
        let mut lowered = job.clone();
        lowered.work.programs[0] = Program { language, source: text.into(), flags, standard, ..source.clone() };
        self.failing_alone(&lowered)
    }
}

/// Each program of `job` alone, with nothing to execute.
fn compile_only(job: &Job) -> impl Iterator<Item = Job> {
    job.work.programs.iter().rev().map(|program| {
        let mut alone = Job::default();
        let is_about_code =
            |check: &&Check| matches!(check, Check::Rejected { .. } | Check::Isa(_) | Check::Deterministic);
        alone.checks.extend(job.checks.iter().filter(is_about_code).cloned());
        (alone.work.arch, alone.work.requires) = (job.work.arch.clone(), job.work.requires.clone());
        (alone.work.programs, alone.work.wants_code) = (vec![program.clone()], job.work.wants_code);
        alone
    })
}
