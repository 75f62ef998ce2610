//! One file of expectations: the targets that it is about, and its entries.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::about::Match;
use super::entry::{Entry, Kind, RawEntry};
use super::index::Index;
use super::version::VersionRange;
use crate::input::{Problem, parse_toml};
use crate::job::feature;
use crate::plan::possible_names;
use crate::scenario::Suite;

/// The version of the format of expectation files.
const FORMAT: u32 = 1;

#[derive(Debug)]
pub struct File {
    pub path: PathBuf,
    pub about: Match,
    /// The line of `[match]`, or the first.
    about_line: usize,
    /// Features that the device must have, each with its line.
    pub requires: Vec<(String, usize)>,
    pub entries: Vec<Entry>,
    /// Keyed by an entry's number and a place in its `tests`. It is built when it is first needed: most files
    /// are about other targets.
    index: OnceLock<Index<(usize, usize)>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawFile {
    format: Option<Spanned<u32>>,
    #[serde(rename = "match")]
    about: Option<Spanned<Match>>,
    #[serde(default)]
    requires: Vec<Spanned<String>>,
    #[serde(default)]
    known: Vec<Spanned<RawEntry>>,
    #[serde(default)]
    flaky: Vec<Spanned<RawEntry>>,
    #[serde(default)]
    skip: Vec<Spanned<RawEntry>>,
}

impl File {
    /// A file without a `[match]` table is about the target that it is named after.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Vec<Problem>> {
        let raw: RawFile = parse_toml(path, text)?;
        let newlines: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_at = |offset: usize| 1 + newlines.partition_point(|&newline| newline < offset);
        let mut problems = Vec::new();
        if let Some(format) = raw.format.filter(|format| *format.get_ref() != FORMAT) {
            let message = format!("has format {}, and this version reads format {FORMAT}", format.get_ref());
            problems.push(Problem::at_line(path, line_at(format.span().start), message));
        }
        let mut entries = Vec::new();
        for (kind, raw_entries) in [(Kind::Known, raw.known), (Kind::Flaky, raw.flaky), (Kind::Skip, raw.skip)] {
            for (position, entry) in raw_entries.into_iter().enumerate() {
                let line = line_at(entry.span().start);
                match entry.into_inner().checked(kind, line, position) {
                    Ok(entry) => entries.push(entry),
                    Err(message) => problems.push(Problem::at_line(path, line, message)),
                }
            }
        }
        if !problems.is_empty() {
            return Err(problems);
        }
        let about_line = raw.about.as_ref().map_or(1, |about| line_at(about.span().start));
        let by_name = || Match::named(&path.file_stem().unwrap_or_default().to_string_lossy());
        let about = raw.about.map_or_else(by_name, Spanned::into_inner);
        let requires = raw.requires.iter().map(|word| {
            (feature(word.get_ref()).unwrap_or_else(|_| word.get_ref().clone()), line_at(word.span().start))
        });
        Ok(Self {
            path: path.to_owned(),
            about,
            about_line,
            requires: requires.collect(),
            entries,
            index: OnceLock::new(),
        })
    }

    /// The entries that are about a test, given its name without `@target`.
    pub fn entries_for(&self, case: &str) -> Vec<&Entry> {
        let mut numbers: Vec<_> = self.matching(case).map(|(number, _)| number).collect();
        numbers.dedup();
        numbers.into_iter().map(|number| &self.entries[number]).collect()
    }

    fn matching(&self, case: &str) -> impl Iterator<Item = (usize, usize)> {
        let index = self.index.get_or_init(|| {
            let numbered = self.entries.iter().enumerate();
            Index::new(numbered.flat_map(|(number, entry)| (0..).map(move |place| (number, place)).zip(&entry.tests)))
        });
        index
            .candidates(case)
            .into_iter()
            .filter(move |&(number, place)| self.entries[number].tests[place].matches(case))
    }

    /// The names, globs and patterns that match no case of `suite`.
    pub fn stale(&self, suite: &Suite) -> Vec<Problem> {
        let mut used = HashSet::new();
        for scenario in &suite.scenarios {
            for case in &scenario.cases {
                possible_names(scenario, case).for_each(|name| used.extend(self.matching(&name)));
            }
        }
        let mut stale = Vec::new();
        for (number, entry) in self.entries.iter().enumerate() {
            for (_, tests) in entry.tests.iter().enumerate().filter(|(place, _)| !used.contains(&(number, *place))) {
                stale.push(Problem::at_line(&self.path, entry.line, format!("`{}` matches no test", tests.text())));
            }
        }
        stale
    }

    /// What can select nothing, or selects everything, whatever the suite. The file still opens, so that
    /// it can be edited, but no gate passes with it. `drivers` are those that `[match]` may have meant.
    pub fn mistakes(&self, drivers: &[&str]) -> Vec<Problem> {
        let impossible = self.about.version.as_ref().is_some_and(VersionRange::is_empty);
        let of_match = impossible.then(|| "no version is in this `version` range".to_owned());
        let of_match =
            of_match.into_iter().chain(self.about.misspelt_driver(drivers)).map(|why| (self.about_line, why));
        let of_requires =
            self.requires.iter().filter_map(|(word, line)| Some((*line, feature(word).err()?.to_string())));
        let of_entries = self.entries.iter().filter_map(|entry| Some((entry.line, entry.mistake()?.to_owned())));
        of_match
            .chain(of_requires)
            .chain(of_entries)
            .map(|(line, why)| Problem::at_line(&self.path, line, why))
            .collect()
    }
}

/// One string, or a list of them.
pub(super) fn strings<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Strings {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Strings::deserialize(deserializer)? {
        Strings::One(text) => vec![text],
        Strings::Many(texts) => texts,
    })
}
