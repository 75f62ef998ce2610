//! Which versions fail, and in which pass. Every version is tried, since bugs come back.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::{Subject, is_bug, is_same};
use crate::job::{Job, Language, Outcome, Stop, words};
use crate::oracle::{Finding, signature::running_pass};
use crate::run::{Attempt, Bench, default_jobs, in_parallel};
use crate::targets::Target;

words! {
    /// What a version says about the failure that is sought.
    Status {
        Good = "good",
        Bad = "bad",
        /// It fails in another way, which may hide the failure sought.
        Other = "other",
        /// It cannot take the input, or could not be had.
        Untestable = "untestable",
    }
}

#[derive(Debug, Serialize)]
pub struct Version {
    pub target: String,
    /// `None` if it could not be had.
    pub version: Option<String>,
    pub outcome: Outcome,
    pub signature: String,
    pub status: Status,
    /// The LLVM pass at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass: Option<String>,
}

/// How the failure that is sought is known.
pub enum Sought<'a> {
    /// By a part of its signature.
    Signature(&'a str),
    /// As the one on this target, if that fails.
    On(&'a str),
    Guess,
}

/// One entry for each of `targets`, in order.
pub fn map(subject: &Subject, bench: &Bench, targets: &[Target], sought: &Sought) -> Vec<Version> {
    let attempts = in_parallel(targets, default_jobs(), |target| {
        subject
            .attempt(bench, target)
            .unwrap_or_else(|why| Attempt::of(Finding::new(Outcome::Skip, Default::default(), why)))
    });
    let failures = || {
        targets
            .iter()
            .zip(&attempts)
            .map(|(target, attempt)| (target, &attempt.finding))
            .filter(|(_, finding)| is_bug(finding))
    };
    let named = failures().find(|(target, _)| matches!(sought, Sought::On(name) if *name == target.name));
    // A refusal is most often an old version that cannot read new syntax. Of equals, the newest wins.
    let likeliest = || {
        let times = |finding: &Finding| failures().filter(|(_, other)| is_one_bug(finding, other)).count();
        failures().max_by_key(|(_, finding)| (finding.outcome != Outcome::Rejected, times(finding)))
    };
    let reference = named.or_else(likeliest).map(|(_, finding)| finding);
    let is_sought = |finding: &Finding| match sought {
        Sought::Signature(part) => finding.signature.contains(part),
        _ => reference.is_some_and(|reference| is_one_bug(reference, finding)),
    };

    let pairs: Vec<_> = targets.iter().zip(&attempts).collect();
    in_parallel(&pairs, default_jobs(), |&(target, attempt)| {
        let finding = &attempt.finding;
        let status = match finding.outcome {
            Outcome::Pass => Status::Good,
            Outcome::Skip | Outcome::Error => Status::Untestable,
            _ if is_sought(finding) => Status::Bad,
            _ => Status::Other,
        };
        let pass = match &attempt.seen.stop {
            Some(Stop::Crashed { output, .. }) => running_pass(output).map(str::to_owned),
            _ if status == Status::Bad
                && matches!(finding.outcome, Outcome::Wrong | Outcome::Invalid)
                && target.llvm.is_some() =>
            {
                first_bad_pass(&subject.job, finding, &|job| bench.try_job(target, job).ok())
            }
            _ => None,
        };
        let version = bench.start(target).0.identity.map(|identity| identity.version);
        Version {
            target: target.name.clone(),
            version,
            outcome: finding.outcome,
            signature: finding.signature.clone(),
            status,
            pass,
        }
    })
}

/// Whether two versions fail alike. Where clang 10 and 11 die by a signal, they exit with 254 and do not say by which.
fn is_one_bug(a: &Finding, b: &Finding) -> bool {
    let hides = |old: &Finding, new: &Finding| {
        let pass = old.signature.strip_prefix("exit status 254 in ");
        pass.is_some() && new.signature.strip_prefix("SIG").and_then(|rest| Some(rest.split_once(" in ")?.1)) == pass
    };
    is_same(a, b) || hides(a, b) || hides(b, a)
}

/// Finds, by `-opt-bisect-limit`, the first optional pass with which `job` fails as `failure`.
fn first_bad_pass(job: &Job, failure: &Finding, attempt: &dyn Fn(&Job) -> Option<Attempt>) -> Option<String> {
    static RUNNING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"BISECT: running pass \((\d+)\) (.*?) on ").expect("the pattern is valid"));
    // Whether it fails, and the number and name of the last pass that ran.
    let limited = |limit: i32| {
        let mut job = job.clone();
        for program in &mut job.work.programs {
            program.flags.extend((program.language != Language::LlvmIr).then(|| "-mllvm".to_owned()));
            program.flags.push(format!("-opt-bisect-limit={limit}"));
        }
        let Attempt { finding, log, .. } = attempt(&job)?;
        let last =
            RUNNING.captures_iter(&log).last().and_then(|found| Some((found[1].parse().ok()?, found[2].to_owned())));
        Some((is_same(&finding, failure), last))
    };
    let (true, Some((mut bad, mut name))) = limited(-1)? else { return None };
    if limited(0)?.0 {
        return Some("one that cannot be left out, such as instruction selection".into());
    }
    let mut good = 0;
    while bad - good > 1 {
        let middle = good + (bad - good) / 2;
        match limited(middle)? {
            (true, last) => (bad, name) = (middle, last.map_or(name, |(_, name)| name)),
            (false, _) => good = middle,
        }
    }
    Some(name)
}

/// The answer in words.
pub fn conclusion(versions: &[Version]) -> Vec<String> {
    let Some(first_bad) = versions.iter().find(|version| version.status == Status::Bad) else {
        let tried = versions.iter().any(|version| version.status != Status::Untestable);
        return vec![if tried { "No version shows the failure." } else { "No version could be tried." }.into()];
    };
    let mut lines = vec![format!("Failure: {}: {}", first_bad.outcome, first_bad.signature)];
    for (status, what) in [
        (Status::Bad, "Fails on"),
        (Status::Good, "Passes on"),
        (Status::Other, "Fails in another way on"),
        (Status::Untestable, "Cannot be tried on"),
    ] {
        let runs = versions.chunk_by(|a, b| a.status == b.status).filter(|run| run[0].status == status);
        let range = |run: &[Version]| match run {
            [first, _, .., last] => format!("{} to {}", first.target, last.target),
            few => few.iter().map(|version| version.target.as_str()).collect::<Vec<_>>().join(", "),
        };
        let ranges: Vec<_> = runs.map(range).collect();
        lines.extend((!ranges.is_empty()).then(|| format!("{what} {}", ranges.join(", "))));
    }
    let passes: BTreeSet<_> = versions
        .iter()
        .filter(|version| version.status == Status::Bad)
        .filter_map(|version| version.pass.as_deref())
        .collect();
    lines.extend((!passes.is_empty()).then(|| format!("Pass at fault: {}", Vec::from_iter(passes).join("; "))));
    lines
}
