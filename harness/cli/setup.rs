//! What `gauntlet run` and `cargo test` work out before the first test.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

use super::Error;
use super::select::{SuiteFlags, TargetFlags, roots};
use crate::backend::CompilerKind;
use crate::discover::Selection;
use crate::expectation::Expectations;
use crate::input::{Files, Problem};
use crate::journal::{
    FORMAT, Manifest, PlanRecord, Record, Requirement, ScenarioRecord, Scope, SelectionRecord, SettingsRecord,
    TargetRecord,
};
use crate::plan::{Plan, Selector, TestName, exists};
use crate::run::Runner;
use crate::scenario::{Scenario, Suite};
use crate::targets::catalog::Catalog;
use crate::targets::{Origin, Target, picks_cards, user_variables};

/// All that a run was asked for, before its filters and its shard.
pub struct Setup {
    pub suite: Suite,
    pub catalog: Catalog,
    pub expectations: Expectations,
    pub selection: Selection,
    pub references: Vec<Target>,
    pub require: Vec<Requirement>,
    /// Each folder or file of `--suite`, and its name in a baseline.
    suites: Vec<(PathBuf, String)>,
    asked: SelectionRecord,
    mistakes: Vec<String>,
}

/// The tests that a run selects.
pub struct Selected<'a> {
    pub plan: Plan<'a>,
    /// The results of the tests in the filters and the shard that a baseline has, and the plan lacks.
    pub gone: Vec<Record>,
    record: PlanRecord,
}

impl Setup {
    /// It loads only the scenarios whose names `wanted` accepts.
    pub fn new(
        (suite_flags, wanted): (&SuiteFlags, &dyn Fn(&str) -> bool),
        target_flags: &TargetFlags,
        expectations: Expectations,
        require: &[Requirement],
    ) -> Result<Self, Error> {
        let (suite, catalog) = (suite_flags.load_only(wanted)?, target_flags.own.load()?);
        let mut selection = target_flags.select(&catalog, require)?;
        suite_flags.apply_arch(&mut selection.targets)?;
        let suites = roots(&suite_flags.suite, "suite").into_iter().map(|root| {
            let name = match root.files {
                Files::Embedded(_) => "builtin".into(),
                Files::Disk => root.path.canonicalize().unwrap_or_default().file_name().unwrap_or_default().to_owned(),
            };
            (root.path, name.to_string_lossy().split_whitespace().collect::<Vec<_>>().join(" "))
        });
        let (mut sets, named): (Vec<_>, Vec<_>) =
            target_flags.names().into_iter().partition(|name| catalog.is_set(name));
        if sets.is_empty() && named.is_empty() {
            sets.push(SelectionRecord::DEFAULT_SETS[usize::from(require.contains(&Requirement::Hardware))].into());
        }
        let some_cards = target_flags.device.is_some() || user_variables().keys().any(|name| picks_cards(name));
        let mistakes =
            mistakes(&expectations, Some(&catalog), &selection.targets).iter().map(Problem::to_string).collect();
        let asked = SelectionRecord { sets, named: named.into_iter().map(Into::into).collect(), some_cards };
        let (require, suites) = (require.into(), suites.collect());
        let references = target_flags.references(&catalog)?;
        Ok(Self { suite, catalog, expectations, selection, references, require, suites, asked, mistakes })
    }

    pub fn select(&self, selector: &Selector) -> Selected<'_> {
        let targets = &self.selection.targets;
        let is_card = |target: &&Target| {
            target.origin == Origin::Discovered && self.selection.identity(target).is_some_and(|it| it.hardware)
        };
        let scope = Scope {
            suite: &self.suite,
            suites: self.suites.iter().map(|(_, name)| name.as_str()).collect(),
            targets,
            selection: &self.asked,
            cards: targets.iter().filter(is_card).map(|target| target.name.model()).collect(),
        };
        let mut gone = scope.gone(&self.expectations);
        let plan = Plan::new(&self.suite, targets, selector, &Vec::from_iter(gone.iter().map(|record| &record.test)));
        let (mut is_selected, shard) = (plan.gone.iter(), selector.shard);
        gone.retain(|_| is_selected.next() == Some(&true));
        let total = plan.total + gone.len();
        gone.retain(|record| shard.is_none_or(|shard| shard.holds(&record.test)));
        let record = PlanRecord {
            digest: plan.digest.clone(),
            total,
            filters: selector.filters.iter().map(|filter| filter.text.clone()).collect(),
            narrowed_by: selector.flags(),
            shard: shard.map(|shard| [shard.index, shard.count]),
            missing_shards: Vec::new(),
            tests: plan
                .tests
                .iter()
                .map(|test| &test.name)
                .chain(gone.iter().map(|gone| &gone.test))
                .cloned()
                .collect(),
        };
        Selected { plan, gone, record }
    }

    /// The targets that were asked for by name, and for which the suite has no test.
    pub fn idle_targets(&self) -> Vec<String> {
        let cases = || self.suite.scenarios.iter().flat_map(|scenario| &scenario.cases);
        let is_idle = |target: &&Target| self.is_named(target) && !cases().any(|case| exists(&case.needs, target));
        let idle = self.selection.targets.iter().filter(is_idle);
        idle.map(|target| format!("the suite has no test for the target {}", target.name)).collect()
    }

    fn is_named(&self, target: &Target) -> bool {
        self.asked.named.iter().any(|name| *name == target.name.as_str() || *name == target.name.model())
    }

    /// The targets to start. A requirement is about every selected device, even one that has no test.
    pub fn needed(&self, selected: &Selected) -> Vec<&Target> {
        let with_tests: BTreeSet<_> = selected.record.tests.iter().map(TestName::target).collect();
        let needed = |target: &&Target| {
            with_tests.contains(&*target.name) || !self.require.is_empty() && !target.parts.is_offline()
        };
        self.selection.targets.iter().filter(needed).collect()
    }

    /// Starts `targets` on `jobs` threads. The result lacks what only the command knows: its flags.
    pub fn manifest(&self, selected: &Selected, runner: &Runner, targets: &[&Target], jobs: usize) -> Manifest {
        let Selected { plan, record, .. } = selected;
        let baselines = self.expectations.baselines();
        let started = crate::run::in_parallel(targets, jobs, |target| {
            let (started, faults) = runner.start(target);
            let cases = || record.tests.iter().filter(|test| test.target() == target.name);
            let baseline = baselines.get(target.name.model());
            let baseline = baseline.filter(|baseline| cases().any(|test| baseline.tests.contains_key(test.case())));
            let baseline = baseline.map(|baseline| baseline.path.display().to_string());
            (TargetRecord { baseline, is_faulty: !faults.is_empty(), ..started }, faults)
        });
        let (records, faults): (Vec<_>, Vec<_>) = started.into_iter().unzip();
        let scenarios = plan.tests.chunk_by(|a, b| std::ptr::eq(a.scenario, b.scenario)).map(|tests| tests[0].scenario);
        let describe = |scenario: &Scenario| {
            let suite = self.suites.iter().find(|(path, _)| scenario.file.starts_with(path));
            let suite = suite.map(|(_, name)| name.clone()).unwrap_or_default();
            (
                scenario.name.clone(),
                ScenarioRecord { suite, title: scenario.title.clone(), bugs: scenario.bugs.clone() },
            )
        };
        Manifest {
            format: FORMAT,
            gauntlet: env!("CARGO_PKG_VERSION").into(),
            started: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs()),
            suite_digest: self.suite.digest.clone(),
            plan: record.clone(),
            targets: records,
            references: self.references.iter().map(|target| runner.start(target).0).collect(),
            scenarios: scenarios.map(describe).collect(),
            require: self.require.clone(),
            software_fallback: self.selection.software_fallback,
            selection: self.asked.clone(),
            settings: SettingsRecord {
                variables: user_variables(),
                expectations: self.expectations.digest(),
                ..SettingsRecord::default()
            },
            faults: [self.selection.faults.clone(), self.mistakes.clone(), faults.concat()].concat(),
            unusable: self.selection.unusable.clone(),
            ..Manifest::default()
        }
    }

    /// What does not fail the gate, but may not be what the user meant. It does not wait for the targets `awaited`.
    pub fn warnings(
        &self,
        Selected { plan, record, .. }: &Selected,
        runner: &Runner,
        awaited: &[&Target],
    ) -> Vec<String> {
        let (mut problems, mut applied, mut required) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for tests in plan
            .tests
            .chunk_by(|a, b| a.target.name == b.target.name)
            .filter(|tests| !awaited.contains(&tests[0].target))
        {
            let Some(listed) = runner.expectations_of(tests[0].target) else { continue };
            problems.extend(tests.iter().filter_map(|test| listed.expected(test.name.case()).conflict()));
            applied.extend(listed.files().map(|file| &file.path));
            required.extend(listed.requiring.iter().map(|file| &file.path));
        }
        // The shipped files are about the shipped suite, which may not be the one that runs.
        for file in self.expectations.users_files() {
            if applied.contains(&file.path) {
                problems.extend(file.stale(&self.suite));
            }
            if let Some((_, line)) =
                file.requires.first().filter(|_| awaited.is_empty() && !required.contains(&file.path))
            {
                problems.insert(Problem::at_line(
                    &file.path,
                    *line,
                    "`requires` was not checked: the file fits no target of this run",
                ));
            }
        }
        let planned = plan.targets();
        let is_left_out = |target: &&Target| {
            record.shard.is_none() && self.is_named(target) && planned.iter().all(|planned| planned.name != target.name)
        };
        let left_out = self.selection.targets.iter().filter(is_left_out);
        let left_out = left_out.map(|target| format!("the filters leave no test for {}", target.name));
        let unusable = self.selection.unusable.iter().filter(|_| self.require.is_empty()).cloned();
        let problems = self.suite.problems.iter().chain(&problems).map(ToString::to_string);
        left_out
            .chain(plan.warnings.iter().cloned())
            .chain(self.selection.left_out.iter().cloned())
            .chain(unusable)
            .chain(runner.warnings())
            .chain(problems)
            .collect()
    }
}

/// What in the user's expectations can select nothing, or selects everything.
pub fn mistakes(expectations: &Expectations, catalog: Option<&Catalog>, targets: &[Target]) -> Vec<Problem> {
    let known = catalog.iter().flat_map(|catalog| &catalog.entries).map(|entry| &entry.target).chain(targets);
    let drivers = known
        .filter_map(|target| target.device().driver.as_deref())
        .chain(CompilerKind::ALL.iter().map(|kind| kind.entry().driver));
    let drivers: Vec<_> = drivers.collect();
    expectations.users_files().flat_map(|file| file.mistakes(&drivers)).collect()
}
