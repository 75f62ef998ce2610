//! Which tests a run selects: filters, lists, tags, a fraction and a shard.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroU32;
use std::str::FromStr;

use globset::{Glob, GlobMatcher};
use sha2::{Digest, Sha256};

use super::{TestList, TestName, scenario_of};
use crate::input::nearest;
use crate::scenario::Suite;
use crate::targets::Target;

/// A test is selected if every field that is given admits it. Of several filters, lists or tags, one is enough.
#[derive(Debug, Default)]
pub struct Selector {
    pub filters: Vec<Filter>,
    pub exclusions: Vec<Filter>,
    pub lists: Vec<TestList>,
    pub tags: Vec<String>,
    /// One case in this many.
    pub fraction: Option<NonZeroU32>,
    pub shard: Option<Shard>,
}

#[derive(Default)]
pub(super) struct Choice {
    /// For each candidate, whether it is selected, in any shard.
    pub chosen: Vec<bool>,
    pub mistakes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Choice {
    /// Keeps the candidates whose places are in one of `parts`. With no part, it keeps all.
    fn narrow(&mut self, parts: Vec<Vec<usize>>) {
        let mut admitted = vec![parts.is_empty(); self.chosen.len()];
        parts.into_iter().flatten().for_each(|place| admitted[place] = true);
        self.chosen.iter_mut().zip(admitted).for_each(|(chosen, admitted)| *chosen &= admitted);
    }
}

impl Selector {
    pub(super) fn choose(&self, suite: &Suite, targets: &[Target], candidates: &[&TestName]) -> Choice {
        let mut choice = Choice { chosen: vec![true; candidates.len()], ..Choice::default() };
        let places_of = |fits: &dyn Fn(&TestName) -> bool| -> Vec<_> {
            (0..candidates.len()).filter(|&place| fits(candidates[place])).collect()
        };
        let places: HashMap<_, _> =
            candidates.iter().map(|name| &***name).zip(0..).take_while(|_| !self.filters.is_empty()).collect();
        let filtered = self.filters.iter().map(|filter| {
            // A whole name selects that test alone, though it may be part of a composed target's name.
            let whole = places.get(&*filter.text).map(|&place| vec![place]);
            let places = whole.unwrap_or_else(|| places_of(&|name| filter.matches(name)));
            choice.mistakes.extend(places.is_empty().then(|| format!("`{}` selects no test", filter.text)));
            places
        });
        let filtered = filtered.collect();
        choice.narrow(filtered);

        let tagged = self.tags.iter().map(|tag| {
            let scenarios = suite.scenarios.iter().filter(|scenario| scenario.tags.contains(tag));
            let scenarios: HashSet<_> = scenarios.map(|scenario| &*scenario.name).collect();
            if scenarios.is_empty() {
                let known = suite.scenarios.iter().flat_map(|scenario| &scenario.tags).map(String::as_str);
                let hint = nearest(tag, known).map(|hint| format!(" (did you mean `{hint}`?)")).unwrap_or_default();
                choice.mistakes.push(format!("no scenario has the tag `{tag}`{hint}"));
            }
            places_of(&|name| scenarios.contains(scenario_of(name.case())))
        });
        let tagged = tagged.collect();
        choice.narrow(tagged);

        let listed = self.lists.iter().map(|list| list.choose(suite, targets, candidates, &mut choice)).collect();
        choice.narrow(listed);
        if self.lists.iter().all(TestList::is_empty) {
            choice.mistakes.extend(self.lists.iter().map(|list| format!("{list} names no test")));
        }

        for idle in self.exclusions.iter().filter(|filter| !candidates.iter().any(|name| filter.matches(name))) {
            choice.warnings.push(format!("--exclude {} matches no test", idle.text));
        }
        let in_fraction = |name: &TestName| self.fraction.is_none_or(|one_in| number_of(name.case()) % one_in == 0);
        choice.narrow(vec![places_of(&|name| in_fraction(name) && !self.excludes(name))]);
        choice
    }

    pub fn excludes(&self, test: &TestName) -> bool {
        self.exclusions.iter().any(|filter| filter.matches(test))
    }

    /// All but its filters and its shard, as flags.
    pub fn flags(&self) -> Vec<String> {
        let exclusions = self.exclusions.iter().map(|filter| format!("--exclude {}", filter.text));
        let tags = self.tags.iter().map(|tag| format!("--tag {tag}"));
        let fraction = self.fraction.map(|one_in| format!("--fraction {one_in}"));
        self.lists.iter().map(TestList::to_string).chain(tags).chain(exclusions).chain(fraction).collect()
    }
}

/// A number that depends on the name alone.
fn number_of(name: &str) -> u32 {
    let hash = Sha256::digest(name);
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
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
        number_of(test) % self.count == self.index - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shard_of_a_name_never_changes() {
        // SHA-256 of "abc" begins ba7816bf, which is 3 modulo 4.
        let holds = |index| Shard { index, count: 4 }.holds("abc");
        assert_eq!([1, 2, 3, 4].map(holds), [false, false, false, true]);
    }
}
