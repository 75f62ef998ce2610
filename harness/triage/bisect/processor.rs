//! Bisects on a processor of the emulator that shows the failure, and that as many versions as possible know.

use super::{Sought, Status, Version, is_one_bug, map};
use crate::backend::emulated::DEFAULT_PROCESSORS;
use crate::job::Outcome;
use crate::run::Runner;
use crate::targets::Target;
use crate::triage::processors::{OLD_PROCESSORS, is_nvidia};
use crate::triage::{Subject, is_bug};

/// As [`map`], where neither the case nor the user chose a processor. The subject may have the one in a test's name.
/// Also returns the processors that the answer holds for.
pub fn map_on_any_processor(
    subject: &mut Subject,
    runner: &Runner,
    targets: &[Target],
    sought: &Sought,
) -> (Vec<Version>, Vec<String>) {
    let named = targets.iter().find(|target| matches!(sought, Sought::On(name) if target.name == *name));
    if let Some(named) = named.filter(|named| named.parts.is_emulated()) {
        prefer_old_processor(subject, runner, named);
    }
    let mut processors = [OLD_PROCESSORS, DEFAULT_PROCESSORS].concat();
    processors.retain(|processor| targets.iter().any(|target| subject.runs_on(target, processor)));
    if processors.is_empty() || subject.job.work.arch.is_some() {
        let emulated = subject.job.work.arch.iter().filter(|_| !processors.is_empty());
        return (map(subject, runner, targets, sought), emulated.cloned().collect());
    }

    let (mut targets, mut clean, mut answer) = (targets.to_vec(), Vec::new(), None::<(Vec<Version>, &str)>);
    let has = |versions: &[Version], status| versions.iter().any(|version| version.status == status);
    for processor in processors {
        subject.job.work.arch = Some(processor.into());
        let versions = map(subject, runner, &targets, sought);
        // A refusal may be no more than an old version's, and another processor may have a real failure.
        if versions.iter().any(|version| version.status == Status::Bad && version.outcome != Outcome::Rejected) {
            return (versions, vec![processor.into()]);
        }
        let is_tried = has(&versions, Status::Good) || has(&versions, Status::Bad);
        clean.extend(is_tried.then(|| processor.to_owned()));
        if answer.is_none() || is_tried && clean.len() == 1 {
            answer = Some((versions, processor));
        }
        // A driver has a processor of its own, and has answered.
        targets.retain(|target| target.parts.is_emulated() || target.parts.is_offline());
    }
    let (versions, processor) = answer.unwrap_or_default();
    let processors = if has(&versions, Status::Bad) { vec![processor.into()] } else { clean };
    (versions, processors)
}

/// Moves the subject to the same vendor's old processor, if `target` fails there as it does now.
fn prefer_old_processor(subject: &mut Subject, runner: &Runner, target: &Target) {
    let Some(failure) = subject.find_failure(runner, target).ok().filter(|attempt| is_bug(&attempt.finding)) else {
        return;
    };
    let Some(own) = subject.job.work.arch.take() else { return };
    subject.job.work.arch = OLD_PROCESSORS.into_iter().find(|old| is_nvidia(old) == is_nvidia(&own)).map(Into::into);
    if !subject.attempt(runner, target).is_ok_and(|attempt| is_one_bug(&attempt.finding, &failure.finding)) {
        subject.job.work.arch = Some(own);
    }
}
