//! Finds the names, globs and patterns that match a test, in a time that does not grow with their number.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use globset::{Glob, GlobMatcher};
use regex::Regex;
use regex_syntax::hir::{Hir, HirKind};

/// Some tests, by their names without `@target`.
#[derive(Clone, Debug)]
pub enum TestMatcher {
    Name(String),
    /// The matcher is built when it is first needed.
    Glob(Glob, OnceLock<GlobMatcher>),
    /// Unanchored, as in Mesa's lists.
    Pattern(Regex),
}

impl TestMatcher {
    pub fn name_or_glob(text: String) -> Result<Self, globset::Error> {
        Ok(if is_glob(&text) { Self::Glob(Glob::new(&text)?, OnceLock::new()) } else { Self::Name(text) })
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Name(name) => name,
            Self::Glob(glob, _) => glob.glob(),
            Self::Pattern(pattern) => pattern.as_str(),
        }
    }

    pub fn matches(&self, case: &str) -> bool {
        match self {
            Self::Name(name) => name == case,
            Self::Glob(glob, matcher) => matcher.get_or_init(|| glob.compile_matcher()).is_match(case),
            Self::Pattern(pattern) => pattern.is_match(case),
        }
    }
}

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// Literal texts, of which every match holds at least one.
type AnyOf = Vec<Vec<u8>>;

/// Narrows many [`Tests`] down to the few that may match a name. Each is known by a key.
#[derive(Debug)]
pub struct Index<K> {
    names: HashMap<String, Vec<K>>,
    literals: Option<AhoCorasick>,
    /// The keys of each of `literals`.
    by_literal: Vec<Vec<K>>,
    /// Those with no literal text, which are tried on every name.
    rest: Vec<K>,
}

impl<K: Copy + Ord> Index<K> {
    pub fn new<'t>(all: impl IntoIterator<Item = (K, &'t TestMatcher)>) -> Self {
        let (mut names, mut searched) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        let parser = regex_syntax::ParserBuilder::new().utf8(false).clone();
        for (key, tests) in all {
            let regex = match tests {
                TestMatcher::Name(name) => {
                    names.entry(name.clone()).or_default().push(key);
                    continue;
                }
                TestMatcher::Glob(glob, _) => glob.regex(),
                TestMatcher::Pattern(pattern) => pattern.as_str(),
            };
            searched.push((key, parser.build().parse(regex).map(|hir| required(&hir)).unwrap_or_default()));
        }

        // Each is filed under the text that it shares with the fewest others.
        let mut uses = HashMap::<&[u8], usize>::new();
        for literal in searched.iter().flat_map(|(_, choices)| choices).flatten() {
            *uses.entry(literal).or_default() += 1;
        }
        let (mut filed, mut rest) = (HashMap::<&[u8], Vec<K>>::new(), Vec::new());
        for (key, choices) in &searched {
            let cost = |any: &&AnyOf| (any.iter().map(|text| uses[&text[..]]).max(), Reverse(shortest(any)));
            match choices.iter().min_by_key(cost) {
                Some(any) => any.iter().for_each(|literal| filed.entry(literal).or_default().push(*key)),
                None => rest.push(*key),
            }
        }
        let (texts, by_literal): (Vec<_>, Vec<_>) = filed.into_iter().unzip();
        let literals = AhoCorasick::new(texts).ok();
        if literals.is_none() {
            rest.extend(by_literal.iter().flatten());
        }
        Self { names, literals, by_literal, rest }
    }

    /// The keys of all that match `case`, among a few that do not, in order.
    pub fn candidates(&self, case: &str) -> Vec<K> {
        let found = self.literals.iter().flat_map(|literals| literals.find_overlapping_iter(case));
        let found = found.flat_map(|found| &self.by_literal[found.pattern()]);
        let mut keys: Vec<_> =
            self.names.get(case).into_iter().flatten().chain(found).chain(&self.rest).copied().collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}

fn shortest(any: &AnyOf) -> Option<usize> {
    any.iter().map(Vec::len).min()
}

/// Every match of the expression satisfies each of these.
fn required(hir: &Hir) -> Vec<AnyOf> {
    match hir.kind() {
        HirKind::Literal(literal) => vec![vec![literal.0.to_vec()]],
        HirKind::Concat(parts) => parts.iter().flat_map(required).collect(),
        HirKind::Capture(group) => required(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => required(&repeated.sub),
        HirKind::Alternation(branches) => {
            let best: Option<Vec<_>> =
                branches.iter().map(|hir| required(hir).into_iter().max_by_key(shortest)).collect();
            best.map(|best| best.concat()).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn index(all: &[TestMatcher]) -> Index<usize> {
        Index::new(all.iter().enumerate())
    }

    #[test]
    fn whatever_matches_is_a_candidate() {
        let globs = ["a/b.ll", "*", "**/b.ll", "a/{b,}.ll", "{a,x}/*.{ll,cl}", "[ax]/?.ll", "é/*"];
        let patterns = ["(?i)A/B", "b?[.]ll$", "^(a|x)/", "q|.", "(a/)*b"];
        let globs = globs.map(|glob| TestMatcher::name_or_glob(glob.into()).unwrap());
        let all = [&globs[..], &patterns.map(|pattern| TestMatcher::Pattern(Regex::new(pattern).unwrap()))].concat();
        for case in ["a/b.ll", "b.ll", "a/.ll", "x/y.cl", "é/b", "b"] {
            let candidates = index(&all).candidates(case);
            for (key, tests) in all.iter().enumerate().filter(|(_, tests)| tests.matches(case)) {
                assert!(candidates.contains(&key), "{} matches {case}", tests.text());
            }
        }
    }

    #[test]
    fn one_of_thousands_is_tried() {
        let glob = |n| TestMatcher::name_or_glob(format!("a-long-scenario/*-{n}.{{ll,cl}}")).unwrap();
        let pattern = |n| TestMatcher::Pattern(Regex::new(&format!("a-long-scenario/.*_{n}[.]ll")).unwrap());
        let all: Vec<_> = (0..1000).map(glob).chain((0..1000).map(pattern)).collect();
        assert_eq!(index(&all).candidates("a-long-scenario/c-77.ll"), [77]);
        assert_eq!(index(&all).candidates("a-long-scenario/c_77.ll"), [1077]);
    }
}
