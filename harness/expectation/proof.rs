//! Which scenarios have been seen to fail. The word *proven* is derived here, and typed in nowhere.

use std::collections::BTreeSet;

use super::{Expectations, TargetExpectations};
use crate::plan::case_name;
use crate::plan::{Test, exists};
use crate::scenario::{Case, Scenario};
use crate::targets::Target;
use crate::targets::catalog::Catalog;
use crate::targets::mesa::releases;

/// A pin or a release of Mesa, whose identity is known without starting it, with what is known of it.
pub struct PinnedTarget<'a> {
    pub target: Target,
    pub listed: TargetExpectations<'a>,
    /// Whether it is in the set `history`, which CI runs.
    in_history: bool,
    /// Whether it is of a stable release of Mesa, on which CI runs the proofs.
    is_stable_mesa: bool,
    pub driver: String,
    /// The major version of its compiler or driver; of a composed target, that of its clang.
    pub major: Option<u32>,
}

/// Mesa's releases, and then every pin and the composed targets of `history`, in the lock's order.
pub fn pinned_targets<'a>(catalog: &Catalog, expectations: &'a Expectations) -> Vec<PinnedTarget<'a>> {
    let history = catalog.history();
    let composed = history
        .iter()
        .filter_map(|name| catalog.get(&name.as_str().into()))
        .filter(|target| target.parts.is_composed());
    let pin = |target: Target| {
        let identity = target.parts.pinned_identity()?;
        let listed = expectations.about(&target.name, &identity);
        let major = target.parts.llvm_version().or_else(|| identity.version.split('.').next()?.parse().ok());
        let in_history = history.iter().any(|name| target.name == *name);
        Some(PinnedTarget { in_history, is_stable_mesa: false, driver: identity.driver, major, listed, target })
    };
    let mesa = releases().into_iter().map(|release| PinnedTarget {
        listed: expectations.about(&release.target.name, &release.identity),
        in_history: false,
        is_stable_mesa: release.is_stable,
        major: release.identity.version.split('.').next().and_then(|major| major.parse().ok()),
        driver: release.identity.driver,
        target: release.target,
    });
    mesa.chain(catalog.entries.iter().map(|entry| entry.target.clone()).chain(composed).filter_map(pin)).collect()
}

impl PinnedTarget<'_> {
    /// Whether a failure here and a pass on `other` prove a case.
    fn proves_with(&self, other: &Self) -> bool {
        let is_run = |target: &Self| target.in_history || target.is_stable_mesa;
        // To compile is not to pass a test that fails when it is executed.
        let is_as_deep = self.target.parts.executes() == other.target.parts.executes();
        // An older release of a driver may lack a feature and skip the test, which only running it shows.
        let is_fix = self.driver == other.driver && self.major < other.major && !other.target.parts.is_composed();
        is_run(self) && is_run(other) && is_as_deep && (self.in_history && other.in_history || is_fix)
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

/// What the expectations say of one scenario.
#[derive(Debug)]
pub struct Proof {
    /// What makes it proven, if it is.
    pub example: Option<Example>,
    /// The targets on which a case is known to fail.
    pub fails: Vec<String>,
    /// The other targets that CI runs on which such a case passes.
    pub passes: Vec<String>,
}

/// A case that is a known failure on one target of `history` or release of Mesa, and passes on another.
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
            // A compiler's failure that shows without the emulator is not listed a second time.
            let is_repeat = |index: usize| {
                let compiler = pinned_targets[index]
                    .target
                    .name
                    .compiler()
                    .filter(|_| pinned_targets[index].target.parts.is_emulated());
                those(true).any(|other| Some(pinned_targets[other].target.name.as_str()) == compiler)
            };
            let those = |failing| those(failing).filter(move |&index| !is_repeat(index));
            fails.extend(those(true));
            pairs.extend(those(true).flat_map(|bad| those(false).map(move |good| (case, bad, good))));
        }
        pairs.retain(|&(_, bad, good)| pinned_targets[bad].proves_with(&pinned_targets[good]));
        // An older version may not know the processor, which only running it shows. So later ones are named where there are any.
        if pairs.iter().any(|(_, bad, good)| good > bad) {
            pairs.retain(|(_, bad, good)| good > bad);
        }
        let name = |index: usize| pinned_targets[index].target.name.to_string();
        let is_outside_history = |index: usize| !pinned_targets[index].in_history;
        let distance = |&&(_, bad, good): &&(_, usize, usize)| {
            (is_outside_history(bad) || is_outside_history(good), bad.abs_diff(good))
        };
        let example = pairs.iter().min_by_key(distance).map(|&(case, bad, good)| {
            let expected = pinned_targets[bad].listed.expected(&case_name(scenario, case));
            let signatures = expected.known[0].entry.failure.signatures.clone();
            Example { case: case.name.clone(), fails: name(bad), signatures, passes: name(good) }
        });
        let passes: BTreeSet<_> = pairs.iter().map(|&(_, _, good)| good).collect();
        let passes = passes.difference(&fails).copied().map(name).collect();
        Self { example, fails: fails.into_iter().map(name).collect(), passes }
    }
}
