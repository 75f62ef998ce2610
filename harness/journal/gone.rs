//! The tests and targets that a baseline has and a run lacks.

use std::collections::{BTreeSet, HashSet};

use super::{Citation, Evidence, Record, SelectionRecord};
use crate::expectation::baseline::Baseline;
use crate::expectation::{Expectations, Ground, Verdict};
use crate::plan::{Test, TestName, scenario_of};
use crate::scenario::Suite;
use crate::targets::catalog::Set;
use crate::targets::{Origin, Target, TargetName};

/// The signatures of the results that stand for tests that are gone.
pub const GONE_TEST: &str = "the test is gone";
pub const GONE_TARGET: &str = "the target is gone";

/// All that a run was asked for, before its filters and its shard.
pub struct Scope<'a> {
    pub suite: &'a Suite,
    /// The names of the folders and files of `--suite`.
    pub suites: Vec<&'a str>,
    pub targets: &'a [Target],
    pub selection: &'a SelectionRecord,
    /// The names of the targets that are cards found on this machine, without their numbers.
    pub cards: BTreeSet<&'a str>,
}

impl Scope<'_> {
    /// A regression for each test that the baselines have and the run will not.
    pub fn gone(&self, expectations: &Expectations) -> Vec<Record> {
        let baselines = expectations.baselines();
        let is_known_machine = self.cards.iter().any(|card| baselines.contains_key(card));
        let mut gone = Vec::new();
        for (&name, &baseline) in &baselines {
            let present: Vec<_> = self.targets.iter().filter(|target| target.name.model() == name).collect();
            let expected = self.tests_of(baseline);
            let mut add = |target: &str, why: &str, is_gone: &dyn Fn(&str) -> bool| {
                gone.extend(expected.iter().filter(|case| is_gone(case)).map(|&case| {
                    let cited = Citation::from(Ground::Baseline(baseline, &baseline.tests[case]));
                    let evidence = Evidence { expectation: Some(cited), ..Evidence::default() };
                    Record { evidence, ..Record::not_run(&TestName::new(case, target), Verdict::Regressed, why) }
                }));
            };
            for target in &present {
                let cases = self.suite.scenarios.iter().flat_map(|scenario| {
                    let tests = scenario.cases.iter().flat_map(|case| Test::all(scenario, case, target));
                    tests.map(|test| test.name.case().to_owned())
                });
                let cases: HashSet<_> = cases.collect();
                add(&target.name, GONE_TEST, &|case| !cases.contains(case));
            }
            // In a lab, the folder also holds the baselines of the other machines' cards.
            let is_of_another_machine = is_known_machine && present.is_empty() && is_elsewhere(baseline, &self.cards);
            if self.would_select(baseline, &present) && !is_of_another_machine {
                for number in present.len()..baseline.cards.max(1) {
                    add(&TargetName::of_card(name, number), GONE_TARGET, &|_| true);
                }
            }
        }
        gone
    }

    /// The baseline's tests that belong to this run's suites: those of the same name, or, since a folder may be
    /// moved, with a scenario in common. A scenario that cannot be loaded is an error already, and loses none.
    fn tests_of<'b>(&self, baseline: &'b Baseline) -> Vec<&'b str> {
        let names = |wanted: fn(&crate::scenario::Case) -> bool| -> HashSet<&str> {
            let scenarios = self.suite.scenarios.iter().filter(|scenario| scenario.cases.iter().any(wanted));
            scenarios.map(|scenario| &*scenario.name).collect()
        };
        let (loaded, broken) = (names(|_| true), names(|case| case.needs.language.is_none()));
        let shared = baseline.tests.iter().filter(|(case, _)| loaded.contains(scenario_of(case)));
        let suites: HashSet<_> = shared.map(|(_, ran)| &*ran.suite).chain(self.suites.iter().copied()).collect();
        let ours = baseline.tests.iter().filter(|(_, ran)| suites.contains(&*ran.suite));
        ours.map(|(case, _)| case.as_str()).filter(|case| !broken.contains(scenario_of(case))).collect()
    }

    /// Whether the run asked for the baseline's target, with all its cards.
    fn would_select(&self, baseline: &Baseline, present: &[&Target]) -> bool {
        let SelectionRecord { sets, named, some_cards } = self.selection;
        if baseline.cards == 0 {
            return !*some_cards && sets.iter().any(|set| baseline.sets.contains(set));
        }
        let is_named = named.iter().any(|name| *name == baseline.target());
        let finds_cards = |set: &String| {
            matches!(Set::named(set), Some(Set::Hardware | Set::All)) || SelectionRecord::DEFAULT_SETS.contains(&&**set)
        };
        let takes_cards = sets.iter().any(finds_cards);
        !*some_cards && (takes_cards || is_named) && present.iter().all(|target| target.origin == Origin::Discovered)
    }
}

/// Whether a baseline's card was seen on a machine that shares no card with one that has `cards`.
pub fn is_elsewhere(baseline: &Baseline, cards: &BTreeSet<&str>) -> bool {
    baseline.cards > 0 && !cards.is_empty() && !baseline.beside.iter().any(|other| cards.contains(&**other))
}
