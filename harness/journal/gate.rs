//! Whether a run lets a build ship. Every command, and `cargo test`, asks [`Gate::of`].

use std::collections::HashMap;

use super::{Manifest, Record, Requirement, TargetRecord};
use crate::expectation::Verdict;
use crate::job::{Depth, Outcome, Phase};
use crate::targets::Origin;

/// The exit status of the program. Each variant takes precedence over those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Pass,
    /// No regression, and known failures now pass.
    Fixed,
    /// No regression, but incomplete, so worth a retry.
    Incomplete,
    Fail,
    /// A usage error.
    Usage,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Fail => 1,
            Self::Usage => 2,
            Self::Fixed => 3,
            Self::Incomplete => 4,
        }
    }
}

/// The answer, and every reason why it is not a plain pass.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gate {
    pub exit: Exit,
    pub reasons: Vec<String>,
    /// What the answer is worth: how much was checked, and against what baseline.
    pub coverage: Vec<String>,
}

impl Gate {
    pub fn of(manifest: &Manifest, records: &[Record]) -> Self {
        Self::of_some(manifest, records, |_| true)
    }

    /// The answer if only the verdicts of the `wanted` results count.
    pub fn of_some(manifest: &Manifest, records: &[Record], wanted: impl Fn(&Record) -> bool) -> Self {
        let mut gate = Self::of_setup(manifest, records);
        let mut note = |exit, what: &str, counted: fn(&Record) -> bool| {
            let count = records.iter().filter(|record| counted(record) && wanted(record)).count();
            if count > 0 {
                gate.add(exit, format!("{} {what}", tests(count)));
            }
        };
        note(Exit::Fail, "regressed", |record| {
            record.verdict == Verdict::Regressed && record.ran() && record.outcome.is_failure()
        });
        note(Exit::Fail, "in the baseline no longer ran, or not as far", |record| {
            record.verdict == Verdict::Regressed && !record.outcome.is_failure()
        });
        note(Exit::Fail, "ended in an error of the scenario or the harness", |record| record.outcome == Outcome::Error);
        note(Exit::Fail, "flaked in a way that is not listed", |record| {
            record.verdict == Verdict::Flaky && record.is_regression()
        });
        note(Exit::Incomplete, "gave no result", |record| record.verdict == Verdict::Missing);
        note(Exit::Fixed, "passed against a known failure", |record| record.verdict == Verdict::Fixed);
        gate.coverage = [depths(records)].into_iter().chain(baselines(manifest, records)).collect();
        gate
    }

    /// The part of the answer that no single test's verdict explains.
    pub fn of_setup(manifest: &Manifest, records: &[Record]) -> Self {
        let mut gate = Self::default();
        let plan = &manifest.plan;
        for fault in manifest.faults.iter().chain(&manifest.faults_while_running).cloned().chain(unmet(manifest)) {
            gate.add(Exit::Fail, fault);
        }
        for [k, n] in &plan.missing_shards {
            gate.add(Exit::Incomplete, format!("shard {k}/{n} is missing"));
        }
        let is_partial = plan.shard.is_none() && plan.tests.len() < plan.total;
        if is_partial && plan.missing_shards.is_empty() {
            gate.add(Exit::Incomplete, format!("it holds {} of the plan's {} tests", plan.tests.len(), plan.total));
        }

        // What a retry or another shard may still bring is not held against the run.
        let may_retry = is_partial || records.iter().any(|record| record.verdict == Verdict::Missing);
        if plan.total == 0 {
            gate.add(
                Exit::Fail,
                "nothing ran: no test was selected; `gauntlet list` shows what each target takes".into(),
            );
        } else if !may_retry && (plan.shard.is_none() || !plan.tests.is_empty()) {
            idle(manifest, records).into_iter().for_each(|reason| gate.add(Exit::Fail, reason));
        }
        gate
    }

    pub fn add(&mut self, exit: Exit, reason: String) {
        self.exit = self.exit.max(exit);
        self.reasons.push(reason);
    }
}

fn tests(count: usize) -> String {
    format!("{count} test{}", if count == 1 { "" } else { "s" })
}

/// What was asked of the run, and no test did. Of a shard, `merge` asks most of it.
fn idle(manifest: &Manifest, records: &[Record]) -> Vec<String> {
    let why_not = |record: Option<&Record>| {
        let record = record.filter(|record| !record.signature.is_empty());
        record.map(|record| format!("; of {}: {}", record.test, record.signature)).unwrap_or_default()
    };
    if !records.iter().any(Record::ran) {
        return vec![format!("nothing ran{}", why_not(records.first()))];
    }
    if manifest.plan.shard.is_some() {
        return Vec::new();
    }
    let mut by_target = HashMap::<&str, Vec<&Record>>::new();
    records.iter().for_each(|record| by_target.entry(&record.target).or_default().push(record));
    let of = |target: &TargetRecord| by_target.get(&*target.name).into_iter().flatten().copied();
    let location =
        |target: &TargetRecord| target.identity.as_ref().map(|it| it.location.clone().unwrap_or(it.device.clone()));

    let mut reasons = Vec::new();
    for target in &manifest.targets {
        let (name, first) = (&target.name, of(target).next());
        // A device with no test in one API, or in one language, may have them in another.
        let card_executed = || {
            let mut same_card = manifest.targets.iter().filter(|other| location(other) == location(target));
            same_card.any(|other| of(other).any(Record::executed))
        };
        let executed =
            if first.is_some() { of(target).any(Record::executed) } else { !target.is_hardware() || card_executed() };
        // In the set of a Mesa build, an old chip may lack a feature that the driver's other chips have.
        let is_sibling = |other: &&TargetRecord| {
            let driver = |it: &TargetRecord| it.identity.as_ref().map(|it| (it.driver.clone(), it.version.clone()));
            let is_of_a_set = target.origin == Origin::Mesa && !manifest.selection.named.contains(name);
            other.name == *name || is_of_a_set && other.origin == Origin::Mesa && driver(other) == driver(target)
        };
        let ran = || manifest.targets.iter().filter(is_sibling).any(|other| of(other).any(Record::ran));
        match manifest.require.first() {
            _ if target.is_own() && first.is_some() && !ran() => {
                reasons.push(format!("nothing ran on {name}{}", why_not(first)));
            }
            Some(requirement) if target.executes && !executed => {
                reasons.push(format!("--require {requirement}: no test was executed on {name}{}", why_not(first)));
            }
            _ => {}
        }
    }
    if !records.iter().any(Record::executed) {
        let requirement = manifest.require.first().filter(|_| reasons.is_empty() && unmet(manifest).is_empty());
        reasons
            .extend(requirement.map(|requirement| format!("--require {requirement}: no selected test was executed")));
        reasons.extend(manifest.settings.mutate.then(|| "--mutate: no selected test was executed".to_owned()));
    }
    if manifest.settings.measure && records.iter().all(|record| record.evidence.rate.is_none()) {
        reasons.push("--measure: no selected test gave a rate".into());
    }
    reasons
}

/// How the targets fall short of `--require`. A device that never started is missing, which says nothing of it.
pub fn unmet(manifest: &Manifest) -> Vec<String> {
    let devices = || manifest.targets.iter().filter(|target| target.is_device);
    let mut unmet = Vec::new();
    for &requirement in &manifest.require {
        let mut add = |why: &str| unmet.push(format!("--require {requirement}: {why}"));
        manifest.unusable.iter().for_each(|why| add(why));
        if devices().next().is_none() {
            add("no device was selected");
        }
        for TargetRecord { name, identity, executes, .. } in devices() {
            match identity {
                Some(_) if !executes => add(&format!("{name} only compiles")),
                Some(identity) if requirement == Requirement::Hardware && !identity.hardware => {
                    add(&format!("{name} is a software driver"));
                }
                _ => {}
            }
        }
    }
    unmet
}

fn depths(records: &[Record]) -> String {
    let count = |counted: fn(&Record) -> bool| records.iter().filter(|record| counted(record)).count();
    let checked = count(|record| record.executed() && record.phase == Phase::Check);
    let compiled = count(|record| record.reach().is_some() && record.depth == Depth::Compiled);
    let partly = count(|record| record.reach().is_some_and(|reach| !reach.fully_checked));
    let values =
        if checked == 0 { "No values were checked".to_owned() } else { format!("Values checked: {}", tests(checked)) };
    let partly = if partly == 0 {
        String::new()
    } else {
        format!(" Skipped for a check that could not run: {}.", tests(partly))
    };
    let unloaded = match count(|record| record.outcome == Outcome::Pass && record.facts().load_left_out) {
        0 => String::new(),
        count => format!(" Not known to load, for want of a validator or a device library: {}.", tests(count)),
    };
    let is_idle = |record: &Record| {
        (record.outcome, record.depth) == (Outcome::Pass, Depth::Executed) && record.values_left_out()
    };
    let idle = match count(is_idle) {
        0 => String::new(),
        count => format!(" Executed with no value to check: {}.", tests(count)),
    };
    format!("{values}. Only compiled: {}.{idle}{partly}{unloaded}", tests(compiled))
}

fn baselines(manifest: &Manifest, records: &[Record]) -> Option<String> {
    let names = |wanted: &dyn Fn(&TargetRecord) -> bool| {
        let names: Vec<_> =
            manifest.targets.iter().filter(|target| wanted(target)).map(|target| &*target.name).collect();
        (!names.is_empty()).then(|| names.join(", "))
    };
    let with = names(&|target| target.baseline.is_some()).map(|names| format!("Held to the baseline: {names}."));
    let unlisted = records.iter().filter(|record| record.evidence.not_in_baseline).count();
    let unlisted = (unlisted > 0).then(|| format!("Not in the baseline yet: {}.", tests(unlisted)));
    let without = names(&|target| target.baseline.is_none() && manifest.needs_baseline(target)).map(|names| {
        format!("No baseline, so a test that stops running goes unnoticed: {names}. `gauntlet accept` records one.")
    });
    let pins = names(&|target| target.baseline.is_none() && !manifest.needs_baseline(target))
        .map(|_| "Pinned targets need no baseline.".to_owned());
    [with, unlisted, without, pins].into_iter().flatten().reduce(|all, next| format!("{all} {next}"))
}
