//! Which versions fail, and in which pass. Every version is tried, since bugs come back.

mod processor;
mod versions;

pub use processor::map_on_any_processor;
pub use versions::{counterparts, packaged_versions};

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::{Subject, is_bug, left_out};
use crate::backend::CompilerKind;
use crate::job::{Depth, Job, Language, Outcome, Part, Stop, words};
use crate::oracle::Finding;
use crate::oracle::signature::{running_pass, without_counts};
use crate::run::{Attempt, Runner, component, default_jobs, in_parallel};
use crate::targets::{Target, TargetName};

words! {
    /// What a version says about the failure that is sought.
    Status {
        Good = "good",
        Bad = "bad",
        /// It fails in another way, which may hide the failure sought.
        Other = "other",
        /// It cannot take the input, could not be tried, or did not make the check that fails.
        Untestable = "untestable",
    }
}

#[derive(Debug, Serialize)]
pub struct Version {
    pub target: TargetName,
    /// `None` if it could not be had.
    pub version: Option<String>,
    pub outcome: Outcome,
    /// For a pass that is untestable, what was left out.
    pub signature: String,
    pub depth: Depth,
    /// Whether it could not be had, or the machine ran out of something, so that a retry may tell more.
    #[serde(skip)]
    pub is_incomplete: bool,
    pub status: Status,
    /// The part of the target at fault, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub component: Option<String>,
    /// The LLVM pass at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass: Option<String>,
    /// Whether it also fails with every optional pass left out.
    #[serde(skip)]
    needs_no_pass: bool,
    /// The processor that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    processor: Option<String>,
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
pub fn map(subject: &Subject, runner: &Runner, targets: &[Target], sought: &Sought) -> Vec<Version> {
    let tried = in_parallel(targets, default_jobs(), |target| match subject.attempt(runner, target) {
        Ok(attempt) => (attempt, false),
        Err(why) => (Attempt::of(Finding::new(Outcome::Skip, Default::default(), why.0)), true),
    });
    let pairs: Vec<_> = targets.iter().zip(&tried).collect();
    let failures = || {
        pairs.iter().map(|&(target, (attempt, _))| (target, attempt)).filter(|(_, attempt)| is_bug(&attempt.finding))
    };
    let has_part =
        |finding: &Finding, part| finding.signature.contains(part) || without_counts(&finding.signature).contains(part);
    // A refusal is most often an old version that cannot read new syntax. Of equals, the newest wins.
    let likeliest = || {
        let times = |finding: &Finding| failures().filter(|(_, other)| is_one_bug(finding, &other.finding)).count();
        failures().max_by_key(|(_, Attempt { finding, .. })| (finding.outcome != Outcome::Rejected, times(finding)))
    };
    let reference = match *sought {
        // Of those that fit, the one that went furthest says what a good version must have done.
        Sought::Signature(part) => failures()
            .filter(|(_, attempt)| has_part(&attempt.finding, part))
            .max_by_key(|(_, attempt)| attempt.finding.phase),
        Sought::On(name) => match pairs.iter().find(|(target, _)| target.name == name) {
            // Its failure is unknown, and another version's must not take its place.
            Some((_, (_, true))) => None,
            _ => failures().find(|(target, _)| target.name == name).or_else(likeliest),
        },
        Sought::Guess => likeliest(),
    };
    let reference = reference.map(|(_, attempt)| attempt);
    let is_sought = |finding: &Finding| match *sought {
        Sought::Signature(part) => has_part(finding, part),
        _ => reference.is_some_and(|reference| is_one_bug(&reference.finding, finding)),
    };

    let mut versions = in_parallel(&pairs, default_jobs(), |&(target, (attempt, is_incomplete))| {
        let finding = &attempt.finding;
        let left_out = left_out(&subject.job, attempt, reference).filter(|_| finding.outcome == Outcome::Pass);
        let status = match finding.outcome {
            Outcome::Pass if left_out.is_none() => Status::Good,
            Outcome::Pass | Outcome::Skip | Outcome::Error => Status::Untestable,
            _ if is_sought(finding) => Status::Bad,
            _ => Status::Other,
        };
        let component = component(&target.parts, finding, &attempt.seen);
        let pass = match &attempt.seen.stop {
            Some(Stop::Crashed { output, .. }) => running_pass(output).map(|name| Blame::Pass(name.into())),
            _ if status == Status::Bad
                && matches!(finding.outcome, Outcome::Wrong | Outcome::Invalid)
                && target.parts.compiler(CompilerKind::Llvm).is_some()
                && component.is_none_or(|name| target.parts.name_of(Part::Compiler) == Some(name)) =>
            {
                first_bad_pass(&subject.job, finding, &|job| runner.try_job(target, job).ok())
            }
            _ => None,
        };
        let version = runner.start(target).0.identity.map(|identity| identity.version);
        Version {
            target: target.name.clone(),
            version,
            outcome: finding.outcome,
            signature: left_out.unwrap_or_else(|| finding.signature.clone()),
            depth: attempt.depth,
            is_incomplete: *is_incomplete,
            status,
            component: component.map(str::to_owned),
            needs_no_pass: matches!(pass, Some(Blame::NoPass)),
            pass: if let Some(Blame::Pass(name)) = pass { Some(name) } else { None },
            processor: subject
                .job
                .work
                .arch
                .clone()
                .filter(|_| target.parts.is_emulated() || target.parts.is_offline()),
        }
    });
    // Where another compiler's code is right on the same executor, the compiler makes the difference.
    let good = versions.iter().filter(|version| version.status == Status::Good);
    let executors: BTreeSet<_> = good.map(|version| version.target.last_part().to_owned()).collect();
    for version in &mut versions {
        if version.status == Status::Bad
            && version.component.is_none()
            && executors.contains(version.target.last_part())
        {
            version.component = version.target.compiler().map(str::to_owned);
        }
    }
    versions
}

/// Whether two findings are one failure. Another compiler, or fewer passes, may spoil another number of elements.
fn is_same(a: &Finding, b: &Finding) -> bool {
    a.outcome == b.outcome && without_counts(&a.signature) == without_counts(&b.signature)
}

/// Whether two versions fail alike. Where clang 10 and 11 die by a signal, they exit with 254 and do not say by which.
fn is_one_bug(a: &Finding, b: &Finding) -> bool {
    let hides = |old: &Finding, new: &Finding| {
        let pass = old.signature.strip_prefix("exit status 254 in ");
        pass.is_some() && new.signature.strip_prefix("SIG").and_then(|rest| Some(rest.split_once(" in ")?.1)) == pass
    };
    is_same(a, b) || hides(a, b) || hides(b, a)
}

enum Blame {
    Pass(String),
    /// The front end is at fault, or a pass that cannot be left out.
    NoPass,
}

/// Finds, by `-opt-bisect-limit`, the first optional pass with which `job` fails as `failure`.
fn first_bad_pass(job: &Job, failure: &Finding, attempt: &dyn Fn(&Job) -> Option<Attempt>) -> Option<Blame> {
    static RUNNING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"BISECT: running pass \((\d+)\) (.*?) on ").expect("the pattern is valid"));
    // Whether it fails, and the number and name of the last pass that ran.
    let limited = |limit: i32| {
        let mut job = job.clone();
        for program in &mut job.work.programs {
            let is_for_llc = matches!(program.language, Language::LlvmIr | Language::Mir);
            program.flags.extend((!is_for_llc).then(|| "-mllvm".to_owned()));
            program.flags.push(format!("-opt-bisect-limit={limit}"));
        }
        let Attempt { finding, log, .. } =
            attempt(&job).filter(|attempt| !matches!(attempt.finding.outcome, Outcome::Skip | Outcome::Error))?;
        let last =
            RUNNING.captures_iter(&log).last().and_then(|found| Some((found[1].parse().ok()?, found[2].to_owned())));
        Some((is_same(&finding, failure), last))
    };
    let (true, Some((mut bad, mut name))) = limited(-1)? else { return None };
    if limited(0)?.0 {
        return Some(Blame::NoPass);
    }
    let mut good = 0;
    while bad - good > 1 {
        let middle = good + (bad - good) / 2;
        match limited(middle)? {
            (true, last) => (bad, name) = (middle, last.map_or(name, |(_, name)| name)),
            (false, _) => good = middle,
        }
    }
    Some(Blame::Pass(name))
}

/// The answer in words. `processors` are those that were chosen for the emulator.
pub fn conclusion(job: &Job, versions: &[Version], processors: &[String]) -> Vec<String> {
    let mut lines = findings(versions);
    if !processors.is_empty() {
        lines.push(format!("The emulator ran it as {}; --arch names another processor.", processors.join(", ")));
    }
    if job.work.commands.is_empty() && versions.iter().all(|version| version.status != Status::Bad) {
        lines.push("No value was checked, since the test only compiles. To check values, write a scenario.".into());
    }
    let passes = || versions.iter().filter(|version| version.outcome == Outcome::Pass);
    let compiled: Vec<_> =
        passes().filter(|version| version.depth == Depth::Compiled).map(|version| &*version.target).collect();
    if !job.work.commands.is_empty() && !compiled.is_empty() {
        lines.push(format!("No value was checked on {}, which only compiled the test.", compiled.join(", ")));
    }
    lines
}

fn findings(versions: &[Version]) -> Vec<String> {
    let Some(first_bad) = versions.iter().find(|version| version.status == Status::Bad) else {
        let tried = versions.iter().any(|version| version.status != Status::Untestable);
        return vec![
            if tried { "No version that could be tried shows the failure." } else { "No version could be tried." }
                .into(),
        ];
    };
    let mut lines = vec![format!("Failure: {}: {}", first_bad.outcome, first_bad.signature)];
    for (status, what) in [
        (Status::Bad, "Fails on"),
        (Status::Good, "Passes on"),
        (Status::Other, "Fails in another way on"),
        (Status::Untestable, "Cannot be tried on"),
    ] {
        let series = |version: &Version| (version.status, version.target.compiler().is_some());
        let runs = versions.chunk_by(|a, b| series(a) == series(b)).filter(|run| run[0].status == status);
        let range = |run: &[Version]| match run {
            [first, _, .., last] => format!("{} to {}", first.target, last.target),
            few => few.iter().map(|version| version.target.as_str()).collect::<Vec<_>>().join(", "),
        };
        let ranges: Vec<_> = runs.map(range).collect();
        lines.extend((!ranges.is_empty()).then(|| format!("{what} {}", ranges.join(", "))));
    }
    let bad = || versions.iter().filter(|version| version.status == Status::Bad);
    let components = bad().filter_map(|version| version.component.as_deref().filter(|name| version.target != *name));
    let passes = bad().filter_map(|version| version.pass.as_deref());
    for (what, names) in [("Component", BTreeSet::from_iter(components)), ("Pass", BTreeSet::from_iter(passes))] {
        lines.extend((!names.is_empty()).then(|| format!("{what} at fault: {}", Vec::from_iter(names).join("; "))));
    }
    if bad().any(|version| version.needs_no_pass) {
        lines.push("It fails without any optional pass, so look at the front end or at instruction selection.".into());
    }
    lines
}
