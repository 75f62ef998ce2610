//! Which processor the emulator is, for a case that names none.

use super::{Subject, is_bug};
use crate::backend::emulated::DEFAULT_PROCESSORS;
use crate::job::{CodeKind, Outcome};
use crate::plan::is_portable_to;
use crate::run::{Attempt, Runner};
use crate::targets::Target;
use crate::worker::Incomplete;

/// Every pinned LLVM knows these. It knows the emulator's default processors only from version 16 on.
pub(super) const OLD_PROCESSORS: [&str; 2] = ["gfx900", "sm_70"];

pub(super) fn is_nvidia(processor: &str) -> bool {
    CodeKind::of_processor(processor) == Some(CodeKind::Ptx)
}

impl Subject {
    /// Whether `target` is the emulator, and `run` would give it the case for this processor.
    pub(super) fn runs_on(&self, target: &Target, processor: &str) -> bool {
        let language = self.case.needs.language.unwrap_or_default();
        target.parts.emulates(processor, language) && is_portable_to(language, processor)
    }

    /// As [`Self::attempt`]. With no processor, the emulator tries several, and the first that fails is kept.
    pub fn find_failure(&mut self, runner: &Runner, target: &Target) -> Result<Attempt, Incomplete> {
        let mut processors = [DEFAULT_PROCESSORS, OLD_PROCESSORS].concat();
        processors.retain(|processor| self.job.work.arch.is_none() && self.runs_on(target, processor));
        let mut best = None::<Attempt>;
        for processor in processors {
            self.job.work.arch = Some(processor.into());
            let attempt = self.attempt(runner, target)?;
            if is_bug(&attempt.finding) {
                return Ok(attempt);
            }
            best = best.filter(|best| best.finding.outcome != Outcome::Skip).or(Some(attempt));
        }
        best.map_or_else(|| self.attempt(runner, target), Ok)
    }
}
