//! Cases and targets to named tests: which exist, and which a run selects.

mod name;

pub use name::{TestName, case_name, scenario_of};

use std::collections::HashMap;
use std::str::FromStr;

use globset::{Glob, GlobMatcher};
use sha2::{Digest, Sha256};

use crate::backend::emulated;
use crate::input::{Problem, hex};
use crate::job::{Job, Language};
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
            // CUDA may hold inline PTX.
            let defaults = defaults.filter(|name| language != Language::Cuda || name.starts_with("sm_"));
            return defaults.map(|name| Some(name.as_str())).collect();
        }
        (Some(arch), _) if parts.is_emulated() => parts.emulates(arch, language),
        _ if parts.is_offline() => !needs.driver,
        (arch, _) => arch.is_none() || arch.as_deref() == parts.arch(),
    };
    Vec::from_iter((fits && parts.takes(language)).then_some(None))
}

/// Every name that a case's tests can have, without `@target`.
pub fn possible_names(scenario: &Scenario, case: &Case) -> impl Iterator<Item = String> {
    let (name, is_emulated) = (case_name(scenario, case), case.needs.launches && case.needs.arch.is_none());
    let processors = emulated::processors().take_while(move |_| is_emulated);
    [name.clone()].into_iter().chain(processors.map(move |(processor, _)| format!("{name}.{processor}")))
}

/// A substring or a glob of test names.
#[derive(Clone, Debug)]
pub struct Filter {
    pub text: String,
    glob: Option<GlobMatcher>,
}

impl FromStr for Filter {
    type Err = globset::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let glob = text.contains(['*', '?', '[', '{']).then(|| Glob::new(text)).transpose()?;
        Ok(Self { text: text.to_owned(), glob: glob.map(|glob| glob.compile_matcher()) })
    }
}

impl Filter {
    /// With no filter, every test is selected.
    pub fn any_selects(filters: &[Self], test: &TestName) -> bool {
        filters.is_empty() || filters.iter().any(|filter| filter.matches(test))
    }

    pub fn matches(&self, test: &TestName) -> bool {
        match &self.glob {
            Some(glob) => glob.is_match(&**test) || glob.is_match(test.case()),
            None => test.contains(&self.text),
        }
    }
}

/// `--shard K/N`, with K counted from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard =
            text.split_once('/').and_then(|(k, n)| Some(Self { index: k.parse().ok()?, count: n.parse().ok()? }));
        shard.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or("write K/N, with K from 1 to N")
    }
}

impl Shard {
    /// A test's shard depends on its name alone, so adding a test moves no other.
    pub fn holds(self, test: &str) -> bool {
        let hash = Sha256::digest(test);
        let number = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]);
        number % self.count == self.index - 1
    }
}

/// The tests of a run.
pub struct Plan<'a> {
    /// By target, then in the order of the suite.
    pub tests: Vec<Test<'a>>,
    /// The number of tests before sharding.
    pub total: usize,
    /// A hash of their names.
    pub digest: String,
    /// The filters that select nothing.
    pub idle_filters: Vec<Filter>,
}

impl<'a> Plan<'a> {
    pub fn new(suite: &'a Suite, targets: &'a [Target], filters: &[Filter], shard: Option<Shard>) -> Self {
        let mut tests = Vec::new();
        for target in targets {
            for scenario in &suite.scenarios {
                tests.extend(scenario.cases.iter().flat_map(|case| Test::all(scenario, case, target)));
            }
        }

        // Nobody can say which tests a broken file holds, so no filter leaves it out.
        let mut selected: Vec<_> =
            tests.iter().map(|test| filters.is_empty() || test.case.needs.language.is_none()).collect();
        let mut idle_filters = Vec::new();
        let places: HashMap<_, _> =
            tests.iter().map(|test| &*test.name).zip(0..).filter(|_| !filters.is_empty()).collect();
        for filter in filters {
            // A whole name selects that test alone, though it may be part of a composed target's name.
            let whole = places.get(&*filter.text).copied();
            let matching = || (0..tests.len()).filter(|&index| filter.matches(&tests[index].name)).collect();
            let matching: Vec<_> = whole.map_or_else(matching, |index| vec![index]);
            if matching.is_empty() {
                idle_filters.push(filter.clone());
            }
            matching.into_iter().for_each(|index| selected[index] = true);
        }
        let mut selected = selected.into_iter();
        tests.retain(|_| selected.next() == Some(true));

        let names = tests.iter().fold(Sha256::new(), |hash, test| hash.chain_update(&*test.name).chain_update("\n"));
        let total = tests.len();
        tests.retain(|test| shard.is_none_or(|shard| shard.holds(&test.name)));
        Self { tests, total, digest: hex(&names.finalize()), idle_filters }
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

    #[test]
    fn the_shard_of_a_name_never_changes() {
        // SHA-256 of "abc" begins ba7816bf, which is 3 modulo 4.
        let holds = |index| Shard { index, count: 4 }.holds("abc");
        assert_eq!([1, 2, 3, 4].map(holds), [false, false, false, true]);
    }
}
