//! Whether a run lets a build ship.

use super::{Manifest, Record, Requirement, TargetRecord};
use crate::expectation::Verdict;
use crate::job::{Depth, Outcome};
use crate::targets::Origin;

/// The exit status of the program. Each variant takes precedence over those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Pass,
    /// The only news is that known failures now pass.
    Fixed,
    /// No regression, but incomplete, so worth a retry.
    Incomplete,
    Fail,
    /// The call is wrong.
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
#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    pub exit: Exit,
    pub reasons: Vec<String>,
}

impl Gate {
    pub fn of(manifest: &Manifest, records: &[Record]) -> Self {
        let mut gate = Self::of_setup(manifest, records);
        let mut note = |exit, what: &str, counted: fn(&Record) -> bool| match records
            .iter()
            .filter(|record| counted(record))
            .count()
        {
            0 => {}
            1 => gate.add(exit, format!("1 test {what}")),
            many => gate.add(exit, format!("{many} tests {what}")),
        };
        note(Exit::Fail, "regressed", |record| {
            record.verdict == Verdict::Regressed && record.outcome != Outcome::Error
        });
        note(Exit::Fail, "ended in an error of the scenario or the harness", |record| record.outcome == Outcome::Error);
        note(Exit::Fail, "flaked without being listed", |record| {
            record.verdict == Verdict::Flaky && record.is_regression()
        });
        note(Exit::Incomplete, "gave no result", |record| record.verdict == Verdict::Missing);
        note(Exit::Fixed, "passed against a known failure", |record| record.verdict == Verdict::Fixed);
        gate
    }

    /// The part of the answer that no single test's verdict explains.
    pub fn of_setup(manifest: &Manifest, records: &[Record]) -> Self {
        let mut gate = Self { exit: Exit::Pass, reasons: Vec::new() };
        let plan = &manifest.plan;
        for fault in &manifest.faults {
            gate.add(Exit::Fail, fault.clone());
        }
        for unmet in unmet(&manifest.require, &manifest.targets) {
            gate.add(Exit::Fail, unmet);
        }
        for [k, n] in &plan.missing_shards {
            gate.add(Exit::Incomplete, format!("shard {k}/{n} is missing"));
        }
        let is_partial = plan.shard.is_none() && plan.tests.len() < plan.total;
        if is_partial && plan.missing_shards.is_empty() {
            gate.add(Exit::Incomplete, format!("it holds {} of the plan's {} tests", plan.tests.len(), plan.total));
        }

        // What a retry may still bring is not held against the run.
        let may_retry = is_partial || records.iter().any(|record| record.verdict == Verdict::Missing);
        let is_empty_shard = plan.shard.is_some() && plan.tests.is_empty();
        if plan.total == 0 {
            gate.add(Exit::Fail, "nothing ran: no test was selected".into());
        } else if may_retry || is_empty_shard {
        } else if !records.iter().any(Record::ran) {
            gate.add(Exit::Fail, format!("nothing ran{}", why_not(records.first())));
        } else if let Some(idle) = idle_build(manifest, records).filter(|_| plan.shard.is_none()) {
            gate.add(Exit::Fail, format!("nothing ran on {}{}", idle.target, why_not(Some(idle))));
        } else if let Some(requirement) =
            manifest.require.first().filter(|_| plan.shard.is_none() && gate.exit < Exit::Fail)
            && !records.iter().any(|record| record.depth == Depth::Executed)
        {
            gate.add(Exit::Fail, format!("--require {requirement}: no selected test was executed"));
        }
        gate
    }

    pub fn add(&mut self, exit: Exit, reason: String) {
        self.exit = self.exit.max(exit);
        self.reasons.push(reason);
    }
}

fn why_not(record: Option<&Record>) -> String {
    record.map(|record| format!("; of {}: {}", record.test, record.signature)).unwrap_or_default()
}

/// A result of one of the user's own builds that ran no test. What other targets passed says nothing of it.
fn idle_build<'a>(manifest: &Manifest, records: &'a [Record]) -> Option<&'a Record> {
    manifest.targets.iter().filter(|target| target.origin == Origin::Own).find_map(|target| {
        let own = || records.iter().filter(|record| record.target == target.name);
        own().next().filter(|_| !own().any(Record::ran))
    })
}

/// How `targets` fall short of `require`. A device that never started is missing, which says nothing of it.
pub fn unmet(require: &[Requirement], targets: &[TargetRecord]) -> Vec<String> {
    let devices = || targets.iter().filter(|target| target.is_device);
    let mut unmet = Vec::new();
    for &requirement in require {
        if devices().next().is_none() {
            unmet.push(format!("--require {requirement}: no device was selected"));
        }
        for TargetRecord { name, identity, executes, .. } in devices() {
            match identity {
                Some(_) if !executes => unmet.push(format!("--require {requirement}: {name} only compiles")),
                Some(identity) if requirement == Requirement::Hardware && !identity.hardware => {
                    unmet.push(format!("--require {requirement}: {name} is a software driver"));
                }
                _ => {}
            }
        }
    }
    unmet
}
