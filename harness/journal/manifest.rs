//! `run.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Record;
use crate::backend::Identity;
use crate::backend::emulated;
use crate::job::words;
use crate::pins::Pin;
use crate::plan::TestName;
use crate::process::shell_quote;
use crate::targets::{Origin, TargetKind, TargetName, is_recorded, picks_cards};

/// The version of the run folder's format.
pub const FORMAT: u32 = 1;

/// `run.json`: what was to be run, and on what. It is written before the first test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub format: u32,
    /// The version of the program.
    pub gauntlet: String,
    /// Seconds since 1970.
    pub started: u64,
    /// `--label`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    pub suite_digest: String,
    pub plan: PlanRecord,
    pub targets: Vec<TargetRecord>,
    /// The targets of `--reference`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<TargetRecord>,
    /// By name, the scenarios that the plan's tests belong to.
    pub scenarios: BTreeMap<String, ScenarioRecord>,
    pub require: Vec<Requirement>,
    /// Whether the run fell back to pinned software drivers, since it found no GPU.
    #[serde(rename = "stand_in")]
    pub software_fallback: bool,
    pub selection: SelectionRecord,
    pub settings: SettingsRecord,
    /// The arguments of `gauntlet run` that a repeat needs, besides the test and its target.
    pub repeat_arguments: Vec<String>,
    /// Faults outside any test that fail the gate, such as a driver that crashed while listing its devices.
    pub faults: Vec<String>,
    /// Those that came while tests ran, such as a worker that died between two. Resuming the run keeps them.
    pub faults_while_running: Vec<String>,
    /// Drivers that are installed and do not load, and cards that cannot be used. They fail a requirement.
    pub unusable: Vec<String>,
    /// Stale entries in the expectations, and the like. They do not fail the gate.
    pub warnings: Vec<String>,
}

/// How the targets were asked for, which tells a target that is gone from one that was not wanted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SelectionRecord {
    /// The sets of `--target`. With no `--target` it is `default`, or `default-hardware` under `--require hardware`.
    pub sets: Vec<String>,
    /// The targets that were asked for by name.
    pub named: Vec<TargetName>,
    /// Whether `--device` or a scheduler gave the job only some of the machine's cards.
    pub some_cards: bool,
}

/// What changes the results of tests, besides the suite and the targets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SettingsRecord {
    /// `--timeout`, in seconds.
    pub timeout: Option<f64>,
    pub measure: bool,
    pub mutate: bool,
    /// `--repeat`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat: Option<u32>,
    /// The user's variables that are known to steer a driver or the harness.
    pub variables: BTreeMap<String, String>,
    /// A hash of the expectations.
    pub expectations: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanRecord {
    /// A hash of the names of the whole plan, before sharding.
    pub digest: String,
    /// The number of tests in the whole plan.
    pub total: usize,
    /// The filters that selected them.
    pub filters: Vec<String>,
    /// The other flags that left tests out, each with its value, such as `--fraction 6`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub narrowed_by: Vec<String>,
    /// `[K, N]` of `--shard K/N`.
    pub shard: Option<[u32; 2]>,
    /// The shards, each as `[K, N]`, that a merged run lacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_shards: Vec<[u32; 2]>,
    /// The tests of this run. One that has no result is `missing`.
    pub tests: Vec<TestName>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetRecord {
    pub name: TargetName,
    pub origin: Origin,
    /// `None` if it never started.
    pub identity: Option<Identity>,
    /// Whether it returned the right answer from the canary.
    pub executes: bool,
    /// Whether it is a device, rather than an offline compiler.
    pub is_device: bool,
    /// The driver variables that its workers had.
    pub environment: BTreeMap<String, String>,
    /// The shared libraries that its worker had loaded after the canary.
    pub libraries: Vec<String>,
    /// Changes when the compiler or one of those libraries is built again, even at the same version.
    pub build: String,
    /// The file of its baseline, if it has one for this run's tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    /// Whether it failed its canary or has lost a required feature, so that its results are not to be accepted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_faulty: bool,
}

impl PlanRecord {
    /// Whether it holds every test that the suite has for its targets.
    pub fn is_whole(&self) -> bool {
        self.filters.is_empty() && self.narrowed_by.is_empty() && self.tests.len() >= self.total
    }

    /// What makes the run only a part of its suite, such as `shard 1/4`. It is empty for a whole run.
    pub fn restrictions(&self) -> Vec<String> {
        let filters = self.filters.iter().map(|filter| format!("filter {filter}"));
        let shard = self.shard.map(|[k, n]| format!("shard {k}/{n}"));
        filters.chain(self.narrowed_by.iter().cloned()).chain(shard).collect()
    }
}

impl SelectionRecord {
    /// What stands among the sets for a run with no `--target`: without `--require hardware`, and with it.
    pub const DEFAULT_SETS: [&str; 2] = ["default", "default-hardware"];
}

impl TargetRecord {
    /// Whether every part of it is a pin, so that it never changes.
    pub fn is_pinned(&self) -> bool {
        self.name.parts().all(|part| Pin::named(part).is_some() || part == emulated::NAME)
    }

    /// Whether it is or has a build of the user's own.
    pub fn is_own(&self) -> bool {
        self.origin.is_own() || self.name.compiler().is_some_and(|compiler| Pin::named(compiler).is_none())
    }

    /// `None` if it never started.
    pub fn kind(&self) -> Option<TargetKind> {
        let kind =
            self.identity.as_ref().map(|it| TargetKind::of(it.api, self.is_device, self.executes, it.hardware))?;
        Some(if kind == TargetKind::DrmShim && self.is_faulty { TargetKind::Faulty } else { kind })
    }

    pub fn is_hardware(&self) -> bool {
        self.identity.as_ref().is_some_and(|identity| identity.hardware)
    }

    /// Why its results cannot stand beside those of `other`, the same target in another job. Where a card lies
    /// makes no difference, and nothing can be said of a target that did not start.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let (ours, theirs) = self.identity.as_ref().zip(other.identity.as_ref())?;
        let name = &self.name;
        let driver = |it: &Identity| format!("{} {}", it.driver, it.version);
        let card = |it: &Identity| {
            if it.hardware { format!("{} ({})", it.description, it.device) } else { "no card".to_owned() }
        };
        if card(ours) != card(theirs) {
            Some(format!("{name} ran on {} and on {}", card(ours), card(theirs)))
        } else if driver(ours) != driver(theirs) {
            Some(format!("the compiler or driver of {name} has changed, from {} to {}", driver(ours), driver(theirs)))
        } else if self.build != other.build {
            Some(format!("the compiler or driver of {name} has changed, though its version has not"))
        } else {
            let variable = differing(&self.environment, &other.environment).next();
            variable.map(|variable| format!("{variable} differs for {name}"))
        }
    }

    /// Each driver variable that `new` has otherwise, as `NAME: old -> new`.
    pub fn changed_variables(&self, new: &Self) -> Vec<String> {
        let describe = |name: &String| {
            let [old, new] =
                [self, new].map(|it| it.environment.get(name).map_or("not set".into(), |value| shell_quote(value)));
            format!("{name}: {old} -> {new}")
        };
        BTreeSet::from_iter(differing(&self.environment, &new.environment)).into_iter().map(describe).collect()
    }
}

/// The variables that differ. Which cards a job has, and where its machine keeps files, is left out.
fn differing<'a>(a: &'a BTreeMap<String, String>, b: &'a BTreeMap<String, String>) -> impl Iterator<Item = &'a String> {
    let setting = |value: Option<&'a String>| value.filter(|value| !value.starts_with('/'));
    a.keys().chain(b.keys()).filter(move |name| !picks_cards(name) && setting(a.get(*name)) != setting(b.get(*name)))
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScenarioRecord {
    /// The name of the folder or file that `--suite` gave it, or `builtin`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub suite: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bugs: Vec<String>,
}

words! {
    /// What `--require` demands of every selected device.
    #[derive(clap::ValueEnum)]
    Requirement {
        /// It is a real card, and it executes.
        Hardware = "hardware",
        /// It executes.
        Executed = "executed",
    }
}

impl Manifest {
    /// Why the results of two jobs are not parts of one run. Their shards, targets and expectations are not compared.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let (ours, theirs) = (&self.settings, &other.settings);
        let references = |run: &Self| run.references.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
        let differences = [
            (self.gauntlet != other.gauntlet, "another version of gauntlet ran it"),
            (self.suite_digest != other.suite_digest, "the suite has changed"),
            (self.plan.digest != other.plan.digest, "the filters or targets select other tests"),
            (self.require != other.require, "--require differs"),
            (ours.timeout != theirs.timeout, "--timeout differs"),
            (ours.measure != theirs.measure, "--measure differs"),
            (ours.mutate != theirs.mutate, "--mutate differs"),
            (ours.repeat != theirs.repeat, "--repeat differs"),
            (references(self) != references(other), "--reference differs"),
        ];
        let variable = || differing(&ours.variables, &theirs.variables).next().map(|name| format!("{name} differs"));
        let reference = || self.references.iter().zip(&other.references).find_map(|(a, b)| a.difference(b));
        let setting = differences.into_iter().find_map(|(differs, what)| differs.then(|| what.to_owned()));
        setting.or_else(variable).or_else(reference)
    }

    /// Drops the variables that may be secrets, which the first release recorded.
    pub(super) fn without_secrets(mut self) -> Self {
        self.targets.iter_mut().for_each(|target| target.environment.retain(|name, _| is_recorded(name)));
        self
    }

    /// A pin and the built-in suite change only with the program, so together they need no baseline.
    pub fn needs_baseline(&self, target: &TargetRecord) -> bool {
        !target.is_pinned() || self.scenarios.values().any(|scenario| scenario.suite != "builtin")
    }

    /// The shell command that runs one test again.
    pub fn repeat_command(&self, record: &Record) -> String {
        self.command(record, &["run", &record.test], &self.repeat_arguments)
    }

    /// The one that finds which earlier tests a failure needs. `folder` is that of the run.
    pub fn bisect_command(&self, record: &Record, folder: &Path) -> String {
        let (mut arguments, mut rest) = (Vec::new(), self.repeat_arguments.iter());
        while let Some(argument) = rest.next() {
            match argument.as_str() {
                "--" => arguments.extend([argument].into_iter().chain(&mut rest).cloned()),
                "--expectations" | "--repeat" => _ = rest.next(),
                "--measure" | "--mutate" => {}
                _ => arguments.push(argument.clone()),
            }
        }
        self.command(record, &["bisect", &record.test, "--failed-in", &folder.to_string_lossy()], &arguments)
    }

    fn command(&self, record: &Record, start: &[&str], arguments: &[String]) -> String {
        // Whoever repeats it has been given other cards.
        let variables = self.settings.variables.iter().filter(|(name, _)| is_recorded(name) && !picks_cards(name));
        let target = self.targets.iter().find(|target| target.name == record.target);
        let variables =
            variables.filter(|(name, _)| target.is_none_or(|target| target.environment.contains_key(*name)));
        let variables = variables.map(|(name, value)| format!("{name}={}", shell_quote(value)));
        let command = [&["gauntlet"], start, &["--target", &record.target]].concat();
        let arguments = command.into_iter().chain(arguments.iter().map(String::as_str)).map(shell_quote);
        variables.chain(arguments).collect::<Vec<_>>().join(" ")
    }
}
