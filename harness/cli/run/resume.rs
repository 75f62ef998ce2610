//! Going on with a run that did not end.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use crate::input::Problem;
use crate::journal::{Folder, Manifest, Record, Run, TargetRecord};
use crate::plan::{Plan, Test, case_of};
use crate::run::{Bench, DIED_IDLE};
use crate::targets::Target;

/// What the output folder held.
#[derive(Default)]
pub struct Earlier {
    run: Option<(PathBuf, Manifest)>,
    pub records: Vec<Record>,
    /// See [`Folder::started`].
    pub started: BTreeMap<String, bool>,
}

impl Earlier {
    pub fn read(folder: &Folder) -> Result<Self, Problem> {
        let Run { folder: path, manifest, records } = Run::open(&folder.path)?;
        Ok(Self { run: Some((path, manifest)), records, started: folder.started() })
    }

    /// Refuses to mix results of different suites or drivers, and keeps what the earlier run had found.
    pub fn carry_into(&self, new: &mut Manifest) -> Result<(), Problem> {
        let Some((path, old)) = &self.run else { return Ok(()) };
        if let Some(change) = change(old, new) {
            return Err(Problem::in_file(
                path,
                format!("cannot be resumed: {change}; start a new run in another folder"),
            ));
        }
        new.started = old.started;
        new.faults.extend(old.faults.iter().filter(|fault| fault.starts_with(DIED_IDLE)).cloned());
        for target in new.targets.iter_mut().filter(|target| target.identity.is_none()) {
            if let Some(before) = old.targets.iter().find(|before| before.name == target.name) {
                *target = before.clone();
            }
        }
        Ok(())
    }
}

fn change(old: &Manifest, new: &Manifest) -> Option<String> {
    let has = |manifest: &Manifest, flag| manifest.repeat_arguments.iter().any(|given| given == flag);
    let differences = [
        (old.gauntlet != new.gauntlet, "another version of gauntlet began it"),
        (old.suite_digest != new.suite_digest, "the suite has changed"),
        (old.plan.digest != new.plan.digest, "the filters or targets select other tests"),
        (old.plan.shard != new.plan.shard, "it is another shard"),
        (old.require != new.require, "--require differs"),
        (
            ["--measure", "--mutate"].iter().any(|flag| has(old, flag) != has(new, flag)),
            "--measure or --mutate differs",
        ),
    ];
    let driver = || {
        let changed = |now: &&TargetRecord| {
            let both_started =
                |before: &&TargetRecord| before.name == now.name && before.identity.is_some() && now.identity.is_some();
            old.targets.iter().filter(both_started).any(|before| {
                (&before.identity, &before.build, &before.environment) != (&now.identity, &now.build, &now.environment)
                    || before.executes != now.executes
            })
        };
        new.targets.iter().find(changed).map(|target| format!("the compiler or driver of {} has changed", target.name))
    };
    differences.into_iter().find(|(differs, _)| *differs).map(|(_, what)| what.to_owned()).or_else(driver)
}

/// Earlier results under today's expectations, which may have changed. A test that those skipped gets another chance.
pub fn judged_again(mut records: Vec<Record>, bench: &Bench, targets: &[&Target]) -> Vec<Record> {
    records
        .retain(|record| record.ran() || record.evidence.expectation.as_ref().is_none_or(|cited| cited.kind != "skip"));
    for record in records.iter_mut().filter(|record| record.ran()) {
        if let Some(knowledge) =
            targets.iter().find(|target| target.name == record.target).and_then(|target| bench.knowledge(target))
        {
            let (verdict, placed) = knowledge.expected(case_of(&record.test)).judge(&record.counted());
            (record.verdict, record.evidence.expectation) = (verdict, placed.map(Into::into));
        }
    }
    records
}

/// The tests that have no result yet.
#[derive(Default)]
pub struct Left<'a> {
    /// The run was cut off while each ran alone.
    pub culprits: Vec<&'a Test<'a>>,
    /// The run was cut off while they ran.
    pub suspects: Vec<&'a Test<'a>>,
    pub others: Vec<&'a Test<'a>>,
}

impl<'a> Left<'a> {
    pub fn of(plan: &'a Plan<'a>, done: &[Record], started: &BTreeMap<String, bool>) -> Self {
        let done: HashSet<_> = done.iter().map(|record| &record.test).collect();
        let mut left = Self::default();
        for test in plan.tests.iter().filter(|test| !done.contains(&test.name)) {
            match started.get(&test.name) {
                Some(true) => left.culprits.push(test),
                Some(false) => left.suspects.push(test),
                None => left.others.push(test),
            }
        }
        left
    }
}
