//! Which scenarios have been seen to fail. The word *proven* is derived here, and typed in nowhere.

use std::collections::BTreeSet;

use super::{Expectations, Failure, TargetExpectations};
use crate::backend::{CompilerKind, emulated};
use crate::job::Outcome;
use crate::oracle::signature::{is_about_code, says_unsupported};
use crate::pins::Pin;
use crate::plan::{Test, case_name, exists};
use crate::scenario::{Case, Scenario, Symptom};
use crate::targets::Target;
use crate::targets::catalog::Catalog;
use crate::targets::mesa::releases;

/// The pinned device that executes the SPIR-V of a compiler.
const LAVAPIPE: &str = "lavapipe-26";

/// A pin or a release of Mesa, whose identity is known without starting it, with what is known of it.
pub struct PinnedTarget<'a> {
    pub target: Target,
    pub listed: TargetExpectations<'a>,
    /// Whether it is in the set `history`, which CI runs.
    in_history: bool,
    /// Whether CI can run a proof on it: its version will not change, and its licence is open.
    can_prove: bool,
    pub driver: String,
    /// The major version of its compiler or driver; of a composed target, that of its compiler.
    pub major: Option<u32>,
}

/// Mesa's releases, every pin, and the compilers on lavapipe and on the emulator, in the lock's order.
pub fn pinned_targets<'a>(catalog: &Catalog, expectations: &'a Expectations) -> Vec<PinnedTarget<'a>> {
    let history = catalog.history();
    let compilers =
        |kind| catalog.entries.iter().map(|entry| &entry.target).filter(move |it| it.parts.compiler(kind).is_some());
    let on_emulator = compilers(CompilerKind::Llvm).map(|llvm| format!("{}+{}", llvm.name, emulated::NAME));
    let on_lavapipe = compilers(CompilerKind::Glslang).map(|glslang| format!("{}+{LAVAPIPE}", glslang.name));
    let of_history = history.iter().filter(|name| name.ends_with(&format!("+{LAVAPIPE}"))).cloned();
    let composed = of_history.chain(on_lavapipe).chain(on_emulator).filter_map(|name| catalog.get(&name.into()));
    let pin = |target: Target| {
        let identity = target.parts.pinned_identity()?;
        let listed = expectations.about(&target.name, &identity);
        let version = target.parts.compilers.first().and_then(|it| it.version.as_ref()).unwrap_or(&identity.version);
        let major = version.split('.').next().and_then(|major| major.parse().ok());
        let in_history = history.iter().any(|name| target.name == *name);
        let can_prove = Pin::named(&target.name).is_none_or(|pin| pin.restriction().is_none());
        Some(PinnedTarget { in_history, can_prove, driver: identity.driver, major, listed, target })
    };
    let mesa = releases().into_iter().map(|release| PinnedTarget {
        listed: expectations.about(&release.target.name, &release.identity),
        in_history: false,
        can_prove: release.is_stable,
        major: release.identity.version.split('.').next().and_then(|major| major.parse().ok()),
        driver: release.identity.driver,
        target: release.target,
    });
    mesa.chain(catalog.entries.iter().map(|entry| entry.target.clone()).chain(composed).filter_map(pin)).collect()
}

impl PinnedTarget<'_> {
    /// Whether a failure here and a pass on `other` prove a case.
    fn proves_with(&self, other: &Self) -> bool {
        // To compile is not to pass a test that fails when it is executed.
        let kind =
            |it: &Self| (it.target.parts.compilers.first().map(|compiler| compiler.kind), it.target.parts.executes());
        // An older version may lack a feature or a processor and skip the test, which only running it shows.
        self.can_prove
            && other.can_prove
            && self.driver == other.driver
            && kind(self) == kind(other)
            && self.major < other.major
    }

    /// Whether a case is known to fail here. `None` if it does not run here.
    pub fn fails(&self, scenario: &Scenario, case: &Case) -> Option<bool> {
        let test = Test::new(scenario, case, &self.target);
        // In `history`, the emulator takes only the cases that name their processor.
        let is_left_out = self.target.parts.is_emulated() && case.needs.arch.is_none();
        if is_left_out || !exists(&case.needs, &self.target) || test.skip(None).is_some() {
            return None;
        }
        let expected = self.listed.expected(&case_name(scenario, case));
        let known = expected.known_failure();
        let cannot_tell = !self.target.parts.executes() && known.is_some_and(|it| it.entry.failure.needs_execution());
        (expected.skip.is_none() && !cannot_tell).then_some(known.is_some())
    }
}

/// How a failure shows. A refusal or a message that something is unsupported shows no bug.
fn symptom_of(failure: &Failure) -> Option<Symptom> {
    match failure.outcomes[..] {
        _ if failure.signatures.iter().any(|part| says_unsupported(part)) => None,
        [Outcome::Wrong] if failure.signatures.iter().any(|part| !is_about_code(part)) => Some(Symptom::WrongValue),
        [Outcome::Wrong] if !failure.signatures.is_empty() => Some(Symptom::IsaRule),
        [Outcome::Invalid] => Some(Symptom::InvalidCode),
        [Outcome::Hang] => Some(Symptom::Hang),
        [Outcome::Crash | Outcome::DeviceLost] => Some(Symptom::Crash),
        _ => None,
    }
}

/// What the expectations say of one scenario.
#[derive(Debug)]
pub struct Proof {
    /// What makes it proven, if it is.
    pub example: Option<Example>,
    /// The targets on which a case is known to fail.
    pub fails: Vec<String>,
    /// The other targets that CI runs on which a trigger passes.
    pub passes: Vec<String>,
}

/// A trigger that is known to fail with the scenario's symptom on one packaged version, and passes on a later one.
#[derive(Debug, serde::Serialize)]
pub struct Example {
    case: String,
    fails: String,
    /// The signature holds one of these, if the expectation gives any.
    signatures: Vec<String>,
    passes: String,
}

impl Proof {
    pub fn of(scenario: &Scenario, pinned_targets: &[PinnedTarget]) -> Self {
        // Each case with a pin that it fails on and one that it passes on, by their places.
        let (mut pairs, mut fails) = (Vec::new(), BTreeSet::new());
        for case in &scenario.cases {
            let results: Vec<_> = pinned_targets.iter().map(|pin| pin.fails(scenario, case)).collect();
            let results = &results;
            let those = |failing| (0..results.len()).filter(move |&index| results[index] == Some(failing));
            // A compiler's failure that shows without a device is not listed a second time.
            let is_repeat = |index: usize| {
                let compiler = pinned_targets[index].target.name.compiler();
                those(true).any(|other| Some(pinned_targets[other].target.name.as_str()) == compiler)
            };
            let those = |failing| those(failing).filter(move |&index| !is_repeat(index));
            fails.extend(those(true));
            pairs.extend(those(true).flat_map(|bad| those(false).map(move |good| (case, bad, good))));
        }
        let failure = |case, bad: usize| {
            let known = pinned_targets[bad].listed.expected(&case_name(scenario, case)).known_failure();
            &known.expect("the case is known to fail there").entry.failure
        };
        pairs.retain(|&(case, bad, good)| {
            (scenario.triggers.is_empty() || scenario.triggers.is_match(&case.name))
                && pinned_targets[bad].proves_with(&pinned_targets[good])
                && scenario.symptom.is_some_and(|symptom| symptom_of(failure(case, bad)) == Some(symptom))
        });
        let name = |index: usize| pinned_targets[index].target.name.to_string();
        let is_outside_history = |index: usize| !pinned_targets[index].in_history;
        let distance = |&&(_, bad, good): &&(_, usize, usize)| {
            (usize::from(is_outside_history(bad)) + usize::from(is_outside_history(good)), bad.abs_diff(good))
        };
        let example = pairs.iter().min_by_key(distance).map(|&(case, bad, good)| {
            let signatures = failure(case, bad).signatures.clone();
            Example { case: case.name.clone(), fails: name(bad), signatures, passes: name(good) }
        });
        let passes: BTreeSet<_> = pairs.iter().map(|&(_, _, good)| good).collect();
        let is_named = |index: &usize| {
            pinned_targets[*index].in_history || example.as_ref().is_some_and(|it| it.passes == name(*index))
        };
        let passes = passes.difference(&fails).copied().filter(is_named).map(name).collect();
        Self { example, fails: fails.into_iter().map(name).collect(), passes }
    }
}
