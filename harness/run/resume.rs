//! Going on with a run that did not end.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use super::Runner;
use crate::input::Problem;
use crate::journal::{Folder, Manifest, Record, Run, TargetRecord};
use crate::plan::{Plan, Test};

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

    /// Refuses to mix results of different suites, settings, builds or cards, and keeps what the earlier run had found.
    pub fn carry_into(&self, new: &mut Manifest) -> Result<(), Problem> {
        let Some((path, old)) = &self.run else { return Ok(()) };
        if let Some(change) = change(old, new) {
            return Err(Problem::in_file(
                path,
                format!("cannot be resumed: {change}; start a new run in another folder"),
            ));
        }
        new.started = old.started;
        if new.label.is_empty() {
            new.label.clone_from(&old.label);
        }
        new.faults_while_running.clone_from(&old.faults_while_running);
        for target in new.targets.iter_mut().chain(&mut new.references).filter(|target| target.identity.is_none()) {
            if let Some(before) = old.targets.iter().chain(&old.references).find(|before| before.name == target.name) {
                *target = before.clone();
            }
        }
        Ok(())
    }
}

fn change(old: &Manifest, new: &Manifest) -> Option<String> {
    let of_target = |now: &TargetRecord| {
        let before = old.targets.iter().find(|before| before.name == now.name)?;
        let both_started = before.identity.is_some() && now.identity.is_some();
        let canary = || {
            (both_started && before.executes != now.executes)
                .then(|| format!("{} executed in only one of the two", now.name))
        };
        before.difference(now).or_else(canary)
    };
    let shard = || (old.plan.shard != new.plan.shard).then(|| "it is another shard".to_owned());
    old.difference(new).or_else(shard).or_else(|| new.targets.iter().find_map(of_target))
}

/// The earlier results that stand, under today's expectations, which may have changed. A test that ended in
/// an error or was skipped gets another chance, since the cause may be gone.
pub fn judged_again(mut records: Vec<Record>, plan: &Plan, runner: &Runner) -> Vec<Record> {
    let targets: HashMap<_, _> = plan.tests.iter().map(|test| (&test.name, test.target)).collect();
    records.retain(|record| record.reach().is_some() && targets.contains_key(&record.test));
    for record in &mut records {
        if let Some(listed) = runner.expectations_of(targets[&record.test]) {
            record.judge(&listed.expected(record.test.case()));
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
            match started.get(&*test.name) {
                Some(true) => left.culprits.push(test),
                Some(false) => left.suspects.push(test),
                None => left.others.push(test),
            }
        }
        left
    }
}
