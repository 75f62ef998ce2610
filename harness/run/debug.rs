//! One attempt in the foreground, with no canary and no deadline.

use super::attempt::Attempt;
use super::card_lock;
use super::runner::Runner;
use crate::job::{Depth, Job, Outcome, Part};
use crate::oracle::{self, snapshot::Stored};
use crate::process::describe;
use crate::targets::Target;
use crate::worker::{Incomplete, perform_in_foreground, run_in_foreground};

impl Runner<'_> {
    /// `wrapper` starts the process that holds the driver or compiler. The error says why there is no result.
    pub fn debug(&self, target: &Target, job: &Job, wrapper: &[String]) -> Result<Attempt, Incomplete> {
        (self.prepare)(target)?;
        let failed = |error: std::io::Error| Incomplete(error.to_string());
        if let Some(ended) = compile_under(wrapper, target, job).map_err(failed)? {
            return Err(ended);
        }
        // A reference may have left a context on the same card.
        self.pool.close();
        let card = target.device().location.as_deref().filter(|_| target.parts.executes());
        let _lock = card.map(|location| card_lock::take(location, true)).transpose()?;
        let (seen, log) = perform_in_foreground(target, &job.work, wrapper).map_err(failed)?;
        let executes = target.parts.executes() && !job.work.commands.is_empty();
        let complaint = oracle::complaint(&log).filter(|_| seen.part == Part::Executor);
        let finding = complaint.unwrap_or_else(|| oracle::examine(job, &seen, executes, Stored::NotWanted));
        if finding.is_incomplete {
            return Err(Incomplete(finding.signature));
        }
        let executed = executes && seen.submitted && finding.outcome != Outcome::Skip;
        let depth = if executed { Depth::Executed } else { Depth::Compiled };
        Ok(Attempt { seen, depth, ..Attempt::of(finding) })
    }
}

/// Where no driver is under test and the compiler is a program, that program is the one to wrap. Returns how it ended.
fn compile_under(wrapper: &[String], target: &Target, job: &Job) -> std::io::Result<Option<Incomplete>> {
    let parts = &target.parts;
    if wrapper.is_empty() || parts.executor.is_some() && !parts.is_emulated() {
        return Ok(None);
    }
    let (mut work, scratch, mut ended) = (job.work.clone(), tempfile::tempdir()?, None);
    parts.add_flags(&mut work);
    for (index, program) in work.programs.iter().enumerate() {
        let compiler = parts.compiler_for(program).map(|(_, compiler)| compiler);
        let Some((invocation, _)) = compiler.and_then(|it| it.commands(&work, index, work.arch.as_deref())) else {
            continue;
        };
        let [input, output] = ["input", "output"].map(|name| scratch.path().join(name).display().to_string());
        std::fs::write(&input, &invocation.input)?;
        let (status, _) =
            run_in_foreground(target, wrapper, &invocation.reading(&input).argv(&output), scratch.path())?;
        ended = Some(format!("{} ended with {}; the compiler's output was not checked", wrapper[0], describe(status)));
    }
    Ok(ended.map(Incomplete))
}
