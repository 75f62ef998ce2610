//! Records which tests ran on each target, and how far.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::inside;
use crate::expectation::Expectations;
use crate::expectation::baseline::{Baseline, FOLDER, Ran, Reach};
use crate::input::{Problem, write_whole};
use crate::job::Unchecked;
use crate::journal::{Record, Run, TargetRecord, is_elsewhere};
use crate::plan::scenario_of;
use crate::report::text::count;
use crate::targets::{Origin, TargetName};

/// Updates the baselines in `folder` with the chosen results of each target, and returns a line for each file.
pub fn record(
    run: &Run,
    by_target: &BTreeMap<&TargetName, Vec<&Record>>,
    folder: &Path,
    expectations: &Expectations,
) -> Result<Vec<String>, Problem> {
    let manifest = &run.manifest;
    let is_card = |target: &&TargetRecord| target.origin == Origin::Discovered && target.is_hardware();
    let cards: BTreeSet<_> = manifest.targets.iter().filter(is_card).map(|card| card.name.model()).collect();
    let stored = expectations.baselines();
    let mut said = Vec::new();
    for name in by_target.keys().map(|target| target.model()).collect::<BTreeSet<_>>() {
        let targets: Vec<_> = manifest.targets.iter().filter(|target| target.name.model() == name).collect();
        let before = stored.get(name).copied();
        let is_needless = match targets.first() {
            Some(target) => target.identity.is_none() || before.is_none() && !manifest.needs_baseline(target),
            // Its card may be in another machine, which this run says nothing of.
            None => before.is_none_or(|before| is_elsewhere(before, &cards)),
        };
        if is_needless {
            continue;
        }
        let path = inside(run, &folder.join(FOLDER), format!("{name}.txt"))?;
        let mut baseline = Baseline { path, ..before.cloned().unwrap_or_default() };
        let records =
            by_target.iter().filter(|(target, _)| ***target == name || targets.iter().any(|it| it.name == ***target));
        update(&mut baseline, run, records.flat_map(|(_, records)| records).copied(), expectations);

        if targets.first().is_some_and(is_card) {
            let saw_all = !manifest.selection.some_cards && targets[0].name == name;
            baseline.cards = if saw_all { targets.len() } else { baseline.cards.max(1) };
            baseline.beside.extend(cards.iter().filter(|card| **card != name).map(|&card| card.to_owned()));
        } else if !manifest.selection.named.iter().any(|named| *named == name) {
            baseline.sets.extend(manifest.selection.sets.iter().cloned());
        }
        if before.map_or(baseline.tests.is_empty(), |before| before.text() == baseline.text()) {
            continue;
        }
        let is_less = |(case, ran): &(&String, &Ran)| baseline.tests.get(*case).is_none_or(|now| now.reach < ran.reach);
        let lost = before.iter().flat_map(|before| &before.tests).filter(is_less).count();
        let lost = if lost == 0 { String::new() } else { format!("; {lost} more ran before, or ran further") };
        write_whole(&baseline.path, baseline.text())?;
        said.push(format!("{}: {} ran{lost}", baseline.path.display(), count(baseline.tests.len(), "test")));
    }
    Ok(said)
}

/// A test whose result says nothing of the target stays as it was. Of identical cards, the one that did least counts.
fn update<'a>(
    baseline: &mut Baseline,
    run: &Run,
    records: impl Iterator<Item = &'a Record>,
    expectations: &Expectations,
) {
    let mut reached = BTreeMap::<&str, Option<Reach>>::new();
    for record in records.filter(|record| record.belongs_in_baseline()) {
        let lacked_only_its_snapshot = || {
            let unchecked = &record.evidence.unchecked;
            unchecked.iter().all(|kind| matches!(kind, Unchecked::Snapshot | Unchecked::Values))
                && record.evidence.has_snapshot
                && expectations.snapshot(&record.test).is_some()
        };
        let reach = record
            .reach()
            .map(|reach| Reach { fully_checked: reach.fully_checked || lacked_only_its_snapshot(), ..reach });
        reached.entry(record.test.case()).and_modify(|least| *least = reach.min(*least)).or_insert(reach);
    }
    for (case, reach) in reached {
        let scenario = run.manifest.scenarios.get(scenario_of(case));
        let suite = scenario.map(|scenario| scenario.suite.clone()).unwrap_or_default();
        match reach {
            Some(reach) => baseline.tests.insert(case.to_owned(), Ran { reach, suite, line: 0 }),
            None => baseline.tests.remove(case),
        };
    }
}
