//! One file of expectations: the targets that it is about, and its entries.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use globset::{Glob, GlobSet};
use regex::Regex;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::version::VersionRange;
use crate::input::{Problem, parse_toml};
use crate::job::{Outcome, words};
use crate::targets::Api;

/// The version of the format of expectation files.
const FORMAT: u32 = 1;

words! {
    Kind {
        /// It fails in this way; or with the outcome `pass`, it passes despite a more general entry.
        Known = "known",
        /// It fails only sometimes.
        Flaky = "flaky",
        /// It is never run.
        Skip = "skip",
    }
}

/// The tests that an entry is about, by their names without `@target`.
#[derive(Clone, Debug)]
pub enum Tests {
    Name(String),
    Glob(Glob),
    /// Unanchored, as in Mesa's lists.
    Pattern(Regex),
}

impl Tests {
    pub fn text(&self) -> &str {
        match self {
            Self::Name(name) => name,
            Self::Glob(glob) => glob.glob(),
            Self::Pattern(pattern) => pattern.as_str(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    pub tests: Tests,
    /// Empty unless it is [`Kind::Known`].
    pub outcomes: Vec<Outcome>,
    /// A substring of the signature.
    pub signature: Option<String>,
    pub version: Option<VersionRange>,
    pub bug: Option<String>,
    pub reason: Option<String>,
    pub line: usize,
    /// Its position among the file's entries of its kind.
    pub position: usize,
}

impl Entry {
    /// Whether it foretells this failure.
    pub fn foretells(&self, outcome: Outcome, signature: &str) -> bool {
        self.outcomes.contains(&outcome) && self.signature.as_ref().is_none_or(|part| signature.contains(part))
    }

    pub fn expects_failure(&self) -> bool {
        self.outcomes.iter().any(|outcome| outcome.is_failure())
    }
}

/// A compiler or device, as expectations see it.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub name: String,
    pub api: Api,
    pub driver: String,
    pub device: String,
    pub version: String,
}

/// The `[match]` table. Every key that is given must fit.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Match {
    #[serde(default, deserialize_with = "globs")]
    target: Vec<Glob>,
    api: Option<Api>,
    #[serde(default, deserialize_with = "globs")]
    driver: Vec<Glob>,
    #[serde(default, deserialize_with = "globs")]
    device: Vec<Glob>,
    version: Option<VersionRange>,
}

impl Match {
    pub fn fits(&self, subject: &Subject) -> bool {
        let any = |globs: &[Glob], word: &str| {
            globs.is_empty()
                || globs.iter().any(|glob| {
                    if is_glob(glob.glob()) {
                        glob.compile_matcher().is_match(word)
                    } else {
                        glob.glob().eq_ignore_ascii_case(word)
                    }
                })
        };
        self.api.is_none_or(|api| api == subject.api)
            && any(&self.driver, &subject.driver)
            && any(&self.device, &subject.device)
            && self.version.as_ref().is_none_or(|range| range.contains(&subject.version))
            && any(&self.target, &subject.name)
    }

    /// Orders files from family to device: the greater is the more specific.
    pub fn specificity(&self) -> [bool; 7] {
        let (target, device) = (!self.target.is_empty(), !self.device.is_empty());
        [
            is_one(&self.target),
            is_one(&self.device),
            device,
            self.version.is_some(),
            target,
            !self.driver.is_empty(),
            self.api.is_some(),
        ]
    }

    pub fn names_target(&self) -> bool {
        !self.target.is_empty()
    }

    /// Whether it is about one target or one device, so that what is seen there may rewrite it.
    pub fn is_single(&self) -> bool {
        is_one(&self.target) || (is_one(&self.device) && is_one(&self.driver))
    }
}

fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

fn is_one(globs: &[Glob]) -> bool {
    matches!(globs, [glob] if !is_glob(glob.glob()))
}

#[derive(Debug)]
pub struct File {
    pub path: PathBuf,
    pub about: Match,
    /// Features that the device must have, each with its line.
    pub requires: Vec<(String, usize)>,
    pub entries: Vec<Entry>,
    /// Built when it is first needed: most files are about other targets.
    index: OnceLock<Index>,
}

#[derive(Debug)]
struct Index {
    names: HashMap<String, Vec<usize>>,
    globs: GlobSet,
    /// The entry of each of `globs`.
    globbed: Vec<usize>,
    patterns: Vec<(Regex, usize)>,
}

impl File {
    /// A file without a `[match]` table is about the target that it is named after.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Vec<Problem>> {
        let raw: RawFile = parse_toml(path, text).map_err(|problem| vec![problem])?;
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
        let about = raw.about.unwrap_or_else(|| {
            let name = globset::escape(&path.file_stem().unwrap_or_default().to_string_lossy()).replace('\\', "?");
            Match { target: vec![Glob::new(&name).expect("an escaped name is a glob")], ..Match::default() }
        });
        let requires =
            raw.requires.into_iter().map(|feature| (feature.get_ref().clone(), line_at(feature.span().start)));
        Ok(Self { path: path.to_owned(), about, requires: requires.collect(), entries, index: OnceLock::new() })
    }

    /// The entries that are about a test, given its name without `@target`.
    pub fn entries_for(&self, case: &str) -> impl Iterator<Item = &Entry> {
        let index = self.index.get_or_init(|| self.build_index());
        let mut found = index.names.get(case).cloned().unwrap_or_default();
        found.extend(index.globs.matches(case).into_iter().map(|glob| index.globbed[glob]));
        found.extend(index.patterns.iter().filter(|(pattern, _)| pattern.is_match(case)).map(|(_, entry)| entry));
        found.sort_unstable();
        found.into_iter().map(|entry| &self.entries[entry])
    }

    fn build_index(&self) -> Index {
        let (mut names, mut globs, mut globbed, mut patterns) =
            (HashMap::<_, Vec<_>>::new(), Vec::new(), Vec::new(), Vec::new());
        for (number, entry) in self.entries.iter().enumerate() {
            match &entry.tests {
                Tests::Name(name) => names.entry(name.clone()).or_default().push(number),
                Tests::Glob(glob) => {
                    globs.push(glob);
                    globbed.push(number);
                }
                Tests::Pattern(pattern) => patterns.push((pattern.clone(), number)),
            }
        }
        // Only a set of many thousand globs fails to build. Its tests are then judged as unknown, which is red.
        Index { names, globs: GlobSet::new(globs).unwrap_or_default(), globbed, patterns }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawFile {
    format: Option<Spanned<u32>>,
    #[serde(rename = "match")]
    about: Option<Match>,
    #[serde(default)]
    requires: Vec<Spanned<String>>,
    #[serde(default)]
    known: Vec<Spanned<RawEntry>>,
    #[serde(default)]
    flaky: Vec<Spanned<RawEntry>>,
    #[serde(default)]
    skip: Vec<Spanned<RawEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawEntry {
    #[serde(default, deserialize_with = "any_of")]
    test: Option<String>,
    pattern: Option<String>,
    #[serde(default, deserialize_with = "outcomes")]
    outcome: Vec<Outcome>,
    signature: Option<String>,
    version: Option<VersionRange>,
    bug: Option<String>,
    reason: Option<String>,
}

impl RawEntry {
    fn checked(self, kind: Kind, line: usize, position: usize) -> Result<Entry, String> {
        let tests = match (self.test, self.pattern) {
            (Some(test), None) if test.contains('@') => {
                return Err(format!(
                    "`{test}` names a target; leave out the `@` part, since the file says which targets it is about"
                ));
            }
            (Some(test), None) if is_glob(&test) => Tests::Glob(Glob::new(&test).map_err(|error| error.to_string())?),
            (Some(test), None) => Tests::Name(test),
            (None, Some(pattern)) => {
                Tests::Pattern(Regex::new(&pattern).map_err(|error| format!("bad `pattern`: {error}"))?)
            }
            _ => return Err(format!("[[{kind}]] needs either `test` or `pattern`")),
        };
        if [&self.bug, &self.reason].into_iter().flatten().all(|text| text.trim().is_empty()) {
            return Err(format!("[[{kind}]] needs a `bug` link or a `reason`"));
        }
        match (kind, self.outcome.as_slice()) {
            (Kind::Known, []) => return Err("[[known]] needs an `outcome`".into()),
            (Kind::Known, outcomes) if outcomes.contains(&Outcome::Error) => {
                return Err("an `error` cannot be known: the test or the harness is at fault, so mend that".into());
            }
            (Kind::Known, outcomes) if outcomes.contains(&Outcome::Skip) => {
                return Err("`skip` is not a failure; a [[skip]] entry keeps a test from running".into());
            }
            (Kind::Known, [_, _, ..]) if self.outcome.contains(&Outcome::Pass) => {
                return Err("a test that both passes and fails belongs in [[flaky]]".into());
            }
            (Kind::Flaky | Kind::Skip, outcomes) if !outcomes.is_empty() || self.signature.is_some() => {
                return Err(format!("[[{kind}]] takes no `outcome` or `signature`"));
            }
            _ => {}
        }
        let Self { outcome: outcomes, signature, version, bug, reason, .. } = self;
        Ok(Entry { kind, tests, outcomes, signature, version, bug, reason, line, position })
    }
}

/// One string, or a list of them.
fn strings<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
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

fn outcomes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Outcome>, D::Error> {
    strings(deserializer)?
        .into_iter()
        .map(|word| Outcome::deserialize(word.to_lowercase().into_deserializer()))
        .collect()
}

fn globs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Glob>, D::Error> {
    strings(deserializer)?
        .iter()
        .map(|text| Glob::new(&text.to_lowercase()).map_err(serde::de::Error::custom))
        .collect()
}

/// A list of names or globs is the one glob that matches any of them.
fn any_of<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match strings(deserializer)?.as_slice() {
        [] => Ok(None),
        [one] => Ok(Some(one.clone())),
        many => Ok(Some(format!("{{{}}}", many.join(",")))),
    }
}
