//! What a run writes down before its first test.

use std::collections::BTreeSet;
use std::time::SystemTime;

use super::Args;
use crate::discover::Selection;
use crate::input::Files;
use crate::journal::{FORMAT, Manifest, PlanRecord, ScenarioRecord, TargetRecord};
use crate::plan::{Plan, case_of};
use crate::run::Bench;
use crate::scenario::Suite;

/// `started` holds each target's record and faults.
pub fn of(
    args: &Args,
    suite: &Suite,
    selection: &Selection,
    plan: &Plan,
    started: Vec<(TargetRecord, Vec<String>)>,
) -> Manifest {
    let (targets, faults): (Vec<_>, Vec<_>) = started.into_iter().unzip();
    let scenarios = plan.tests.chunk_by(|a, b| std::ptr::eq(a.scenario, b.scenario)).map(|tests| tests[0].scenario);
    let describe = |scenario: &crate::scenario::Scenario| {
        (scenario.name.clone(), ScenarioRecord { title: scenario.title.clone(), bugs: scenario.bugs.clone() })
    };
    let idle = plan.idle_filters.iter().map(|filter| format!("`{filter}` selects no test"));
    let switches = [(args.measure, "--measure"), (args.mutate, "--mutate")];
    let switches = switches.into_iter().filter(|(on, _)| *on).map(|(_, flag)| flag.to_owned()).collect();
    Manifest {
        format: FORMAT,
        gauntlet: env!("CARGO_PKG_VERSION").into(),
        started: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs()),
        suite_digest: suite.digest.clone(),
        plan: PlanRecord {
            digest: plan.digest.clone(),
            total: plan.total,
            filters: args.filters.iter().map(|filter| filter.text.clone()).collect(),
            shard: args.shard.map(|shard| [shard.index, shard.count]),
            missing_shards: Vec::new(),
            tests: plan.tests.iter().map(|test| test.name.clone()).collect(),
        },
        targets,
        scenarios: scenarios.map(describe).collect(),
        require: args.require.require.clone(),
        stand_in: selection.stand_in,
        repeat_arguments: [
            args.targets.spelled(),
            args.expectations.spelled(),
            args.work.spelled(),
            switches,
            args.suite.spelled(),
        ]
        .concat(),
        faults: [selection.faults.clone(), faults.concat()].concat(),
        warnings: idle
            .chain(selection.unusable.iter().cloned())
            .chain(suite.problems.iter().map(ToString::to_string))
            .collect(),
    }
}

/// Conflicts, and stale entries, in the expectations of the plan's targets.
pub fn doubts(bench: &Bench, suite: &Suite, plan: &Plan) -> Vec<String> {
    let mut doubts = BTreeSet::new();
    let mut applied = BTreeSet::new();
    for tests in plan.tests.chunk_by(|a, b| a.target.name == b.target.name) {
        let Some(knowledge) = bench.knowledge(tests[0].target) else { continue };
        doubts.extend(tests.iter().filter_map(|test| knowledge.expected(case_of(&test.name)).conflict()));
        applied.extend(knowledge.files().into_iter().map(|file| &file.path));
    }
    // The shipped files are about the shipped suite, which may not be the one that runs.
    let own = bench.expectations.layers.iter().filter(|layer| matches!(layer.root.files, Files::Disk));
    let files = own.flat_map(|layer| &layer.files).filter(|file| applied.contains(&file.path));
    doubts.extend(files.flat_map(|file| file.stale(suite)));
    doubts.iter().map(ToString::to_string).collect()
}
