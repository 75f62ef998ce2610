//! Cases and targets to named tests: which exist, and which a run selects.

mod list;
mod name;
mod selector;

pub use list::TestList;
pub use name::{TestName, case_name, scenario_of};
pub use selector::{Filter, Selector, Shard};

use sha2::{Digest, Sha256};

use crate::backend::emulated;
use crate::input::{Problem, hex};
use crate::job::{CodeKind, Job, Language};
use crate::scenario::{Case, Needs, Scenario, Suite};
use crate::targets::Target;

/// One case on one target.
#[derive(Clone)]
pub struct Test<'a> {
    pub name: TestName,
    pub scenario: &'a Scenario,
    pub case: &'a Case,
    pub target: &'a Target,
    /// The processor that the emulator gives a case which names none.
    pub processor: Option<&'a str>,
}

impl<'a> Test<'a> {
    pub fn new(scenario: &'a Scenario, case: &'a Case, target: &'a Target) -> Self {
        Self { name: TestName::new(&case_name(scenario, case), &target.name), scenario, case, target, processor: None }
    }

    /// The tests that a case makes on a target: none, one, or on the emulator one for each processor.
    pub fn all(scenario: &'a Scenario, case: &'a Case, target: &'a Target) -> impl Iterator<Item = Self> {
        processors(&case.needs, target).into_iter().map(move |processor| {
            let suffix = processor.map(|processor| format!(".{processor}")).unwrap_or_default();
            let name = TestName::new(&(case_name(scenario, case) + &suffix), &target.name);
            Self { name, scenario, case, target, processor }
        })
    }

    pub fn lower(&self) -> Result<Job, Problem> {
        let mut job = (self.case.lower)()?;
        job.work.arch = job.work.arch.or(self.processor.map(str::to_owned));
        Ok(job)
    }

    /// Why it is a skip, where that is known without starting the target.
    pub fn skip(&self, llvm_version: Option<u32>) -> Option<String> {
        let needs = &self.case.needs;
        match (needs.min_llvm, self.target.parts.llvm_version().or(llvm_version)) {
            (Some(least), Some(version)) if version < least => Some(format!("needs LLVM {least} or later")),
            _ => needs.skip.clone(),
        }
    }
}

/// Whether a case with these needs is a test on `target`.
pub fn exists(needs: &Needs, target: &Target) -> bool {
    !processors(needs, target).is_empty()
}

/// The [`Test::processor`] of each test that a case makes on `target`.
pub fn processors<'a>(needs: &Needs, target: &'a Target) -> Vec<Option<&'a str>> {
    let (parts, Some(language)) = (&target.parts, needs.language) else { return vec![None] };
    let fits = match (&needs.arch, &parts.executor) {
        _ if parts.is_emulated() && !needs.launches => false,
        (None, Some(emulator)) if parts.is_emulated() => {
            // A processor that the user names and the emulator lacks gives a skip, which says so.
            let is_unknown = |name| emulated::processors().all(|(known, _)| known != name);
            let defaults = emulator.default_processors.iter();
            let defaults = defaults.filter(|name| parts.emulates(name, language) || is_unknown(name.as_str()));
            let defaults = defaults.filter(|name| is_portable_to(language, name));
            return defaults.map(|name| Some(name.as_str())).collect();
        }
        (Some(arch), _) if parts.is_emulated() => parts.emulates(arch, language),
        _ if parts.is_offline() => !needs.driver,
        (arch, _) => arch.is_none() || arch.as_deref() == parts.arch(),
    };
    Vec::from_iter((fits && parts.takes(language)).then_some(None))
}

/// Whether a case that names no processor is run on this one. CUDA may hold inline PTX.
pub fn is_portable_to(language: Language, processor: &str) -> bool {
    language != Language::Cuda || CodeKind::of_processor(processor) == Some(CodeKind::Ptx)
}

/// Every name that a case's tests can have, without `@target`.
pub fn possible_names(scenario: &Scenario, case: &Case) -> impl Iterator<Item = String> {
    let (name, is_emulated) = (case_name(scenario, case), case.needs.launches && case.needs.arch.is_none());
    let processors = emulated::processors().take_while(move |_| is_emulated);
    [name.clone()].into_iter().chain(processors.map(move |(processor, _)| format!("{name}.{processor}")))
}

/// The tests of a run.
pub struct Plan<'a> {
    /// By target, then in the order of the suite.
    pub tests: Vec<Test<'a>>,
    /// For each test that is gone, whether it is selected, in any shard.
    pub gone: Vec<bool>,
    /// The number of tests before sharding.
    pub total: usize,
    /// A hash of their names.
    pub digest: String,
    /// What was asked for and does not exist, so that the run must not start.
    pub mistakes: Vec<String>,
    /// What may not be what the user meant.
    pub warnings: Vec<String>,
}

impl<'a> Plan<'a> {
    /// `gone` are the tests that only a baseline has. The selector may name them too.
    pub fn new(suite: &'a Suite, targets: &'a [Target], selector: &Selector, gone: &[&TestName]) -> Self {
        let mut tests = Vec::new();
        for target in targets {
            for scenario in &suite.scenarios {
                tests.extend(scenario.cases.iter().flat_map(|case| Test::all(scenario, case, target)));
            }
        }
        let candidates: Vec<_> = tests.iter().map(|test| &test.name).chain(gone.iter().copied()).collect();
        let choice = selector.choose(suite, targets, &candidates);
        let (mut chosen, gone) = (choice.chosen.iter(), choice.chosen[tests.len()..].to_vec());
        // Nobody can say which tests a broken file holds, so only `--exclude` leaves it out.
        tests.retain(|test| {
            chosen.next() == Some(&true) || test.case.needs.language.is_none() && !selector.excludes(&test.name)
        });

        let names = tests.iter().fold(Sha256::new(), |hash, test| hash.chain_update(&*test.name).chain_update("\n"));
        let total = tests.len();
        tests.retain(|test| selector.shard.is_none_or(|shard| shard.holds(&test.name)));
        Self {
            tests,
            gone,
            total,
            digest: hex(&names.finalize()),
            mistakes: choice.mistakes,
            warnings: choice.warnings,
        }
    }

    /// The targets that have a test, in order.
    pub fn targets(&self) -> Vec<&'a Target> {
        self.tests.chunk_by(|a, b| a.target.name == b.target.name).map(|tests| tests[0].target).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pins::Cache;

    #[test]
    fn a_test_exists_where_language_and_chip_fit() {
        let cache = Cache { root: "/cache".into(), has_pins: true };
        let catalog = crate::targets::catalog::Catalog::new(cache, Default::default()).unwrap();
        let targets = ["llvm-22", "clover-cayman", "pocl-7"].map(|name| catalog.get(&name.into()).unwrap());
        let opencl = Needs { language: Some(Language::OpenclC), ..Needs::default() };
        for (needs, on_compiler_chip_and_cpu) in [
            (opencl.clone(), [true, true, true]),
            (Needs { arch: Some("cayman".into()), ..opencl.clone() }, [true, true, false]),
            (Needs { arch: Some("gfx942".into()), ..opencl.clone() }, [true, false, false]),
            (Needs { driver: true, ..opencl.clone() }, [false, true, true]),
            (Needs { language: Some(Language::Glsl), ..opencl }, [false, false, false]),
            (Needs::default(), [true, true, true]),
        ] {
            assert_eq!(targets.each_ref().map(|target| exists(&needs, target)), on_compiler_chip_and_cpu, "{needs:?}");
        }
    }
}
