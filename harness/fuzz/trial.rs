//! One program on one target. It runs as the scenario that a finding would hold.

use std::path::Path;
use std::time::{Duration, Instant};

use super::Campaign;
use crate::backend::CompilerKind;
use crate::generator::{self, LANGUAGES, Program, Random, Variant};
use crate::input::{Files, Problem, write_unsynced};
use crate::job::{CodeKind, Language};
use crate::run::Attempt;
use crate::scenario::{LoneSource, Root, Suite};
use crate::targets::Target;
use crate::triage::Subject;
use crate::worker::Incomplete;

/// One of each generation that has its own instructions, among those that the emulator has.
pub(super) const PROCESSORS: [&str; 10] =
    ["gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201", "sm_70", "sm_90", "sm_120"];

#[derive(Clone)]
pub(super) struct Trial {
    pub program: Program,
    pub variant: Variant,
}

/// The generator's languages that a target takes.
pub fn languages(target: &Target) -> Vec<Language> {
    LANGUAGES.iter().map(|(language, _)| *language).filter(|&language| target.parts.takes(language)).collect()
}

/// Writes the program of a seed into `folder`, as one scenario in every language.
pub fn emit(seed: u64, folder: &Path) -> Result<(), Problem> {
    let variant = |language, processor: Option<&str>| Variant {
        language,
        processor: processor.map(Into::into),
        opt: None,
        flags: Vec::new(),
    };
    let sources = [Language::OpenclC, Language::Hip, Language::Glsl].map(|language| variant(language, None));
    let modules =
        crate::backend::emulated::DEFAULT_PROCESSORS.map(|processor| variant(Language::LlvmIr, Some(processor)));
    let title = format!("The generated program of seed {seed}");
    write(&generator::program(seed), &title, &[&sources[..], &modules].concat(), folder).map(drop)
}

/// Returns the number of lines in the sources.
pub(super) fn write(program: &Program, title: &str, variants: &[Variant], folder: &Path) -> Result<usize, Problem> {
    let files = generator::scenario(program, title, variants);
    let files = files.ok_or_else(|| Problem::in_file(folder, "the generated program is not defined"))?;
    // The scenario comes last, so a folder that has one is whole.
    files.iter().rev().try_for_each(|(name, text)| write_unsynced(&folder.join(name), text.as_bytes()))?;
    Ok(files[1..].iter().map(|(_, text)| text.lines().count()).sum())
}

impl Trial {
    pub fn load(&self) -> Result<Subject, Incomplete> {
        let folder =
            tempfile::tempdir().map_err(|error| Incomplete(format!("cannot use the temporary folder: {error}")))?;
        write(&self.program, "A generated program", std::slice::from_ref(&self.variant), folder.path())?;
        let root = Root { files: Files::Disk, path: folder.path().to_owned() };
        let mut suite = Suite::load(std::slice::from_ref(&root), &LoneSource::default(), &|_| true)?;
        let scenario = suite.scenarios.remove(0);
        let (case, job) = (scenario.cases[0].clone(), (scenario.cases[0].lower)()?);
        Ok(Subject { root, scenario, case, job })
    }
}

impl Campaign<'_, '_> {
    /// A language, a processor, a level and flags that suit `target`.
    pub(super) fn variant(&self, target: &Target, random: &mut Random) -> Variant {
        let (parts, language) = (&target.parts, random.pick(&languages(target)));
        let compiler = parts.compilers.iter().find(|compiler| compiler.languages.contains(&language));
        let makes = compiler.map_or(&[][..], |compiler| (compiler.kind.entry().makes)(language));
        let mut processors =
            if self.processors.is_empty() { PROCESSORS.map(String::from).into() } else { self.processors.to_vec() };
        processors.retain(|name| CodeKind::of_processor(name).is_some_and(|kind| makes.contains(&kind)));
        let processor = match parts.arch() {
            Some(own) => Some(own.to_owned()).filter(|_| language == Language::LlvmIr),
            None if parts.is_offline() || parts.is_emulated() => {
                (!processors.is_empty()).then(|| random.pick(&processors))
            }
            None => None,
        };
        let is_llvm = compiler.is_some_and(|compiler| compiler.kind == CompilerKind::Llvm);
        // glslang runs spirv-opt at any level, and a driver has none but "off".
        let opt = random.pick(match language {
            Language::Glsl => &[None, None, Some(2)][..],
            _ if is_llvm => &[None, None, None, Some(0), Some(1), Some(3)],
            _ => &[None, None, None, None, Some(0)],
        });
        let mut flags = Vec::new();
        if is_llvm && language == Language::LlvmIr && processor.as_ref().is_some_and(|name| name.starts_with("gfx")) {
            flags.extend(random.chance(20).then(|| "-global-isel".to_owned()));
            let has_both_sizes = processor.as_ref().is_some_and(|name| name.starts_with("gfx1"));
            flags.extend((has_both_sizes && random.chance(25)).then(|| "-mattr=+wavefrontsize64".to_owned()));
        }
        Variant { language, processor, opt, flags }
    }

    /// `timeout` replaces the usual deadline.
    pub(super) fn attempt(
        &self,
        trial: &Trial,
        target: &Target,
        timeout: Option<Duration>,
    ) -> Result<Attempt, Incomplete> {
        let job = trial.load()?.job;
        self.timed(|| self.runner.try_job_within(target, &job, timeout))
    }

    pub(super) fn timed<T>(&self, wait: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = wait();
        let mut state = self.state();
        state.in_targets += start.elapsed();
        (self.listener)(&state, None);
        result
    }
}
