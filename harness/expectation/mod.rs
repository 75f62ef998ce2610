//! Outcome to verdict: what is known of each target, and what a result means in that light.

pub mod edit;
mod file;
mod judge;
pub mod proof;
mod version;

pub use file::{Entry, File, Kind, Subject, Tests};
pub use judge::Verdict;

use std::collections::HashSet;
use std::path::Path;

use crate::input::Problem;
use crate::job::Outcome;
use crate::oracle::snapshot;
use crate::scenario::{Root, Suite};
use crate::targets::{Api, COMPOSED_LLVM, Identity};

/// Folders of expectation files, later over earlier.
#[derive(Debug, Default)]
pub struct Expectations {
    pub layers: Vec<Layer>,
}

#[derive(Debug)]
pub struct Layer {
    pub root: Root,
    pub files: Vec<File>,
}

impl Expectations {
    pub fn load(roots: &[Root]) -> Result<Self, Vec<Problem>> {
        let mut problems = Vec::new();
        let mut layers = Vec::new();
        for root in roots {
            let paths = root.files.walk(&root.path).map_err(|problem| problems.push(problem)).unwrap_or_default();
            let is_toml =
                |path: &&std::path::PathBuf| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
            let parse = |path: &Path| File::parse(path, &root.files.text(path).map_err(|problem| vec![problem])?);
            let files = paths
                .iter()
                .filter(is_toml)
                .filter_map(|path| parse(path).map_err(|found| problems.extend(found)).ok());
            layers.push(Layer { root: root.clone(), files: files.collect() });
        }
        if problems.is_empty() { Ok(Self { layers }) } else { Err(problems) }
    }

    /// What is known of one target.
    pub fn about(&self, target: &str, identity: &Identity) -> Knowledge<'_> {
        let subjects = subjects(target, identity);
        let mut files = Vec::new();
        for (layer, Layer { files: in_layer, .. }) in self.layers.iter().enumerate() {
            for file in in_layer {
                if let Some(subject) = subjects.iter().find(|subject| file.about.fits(subject)) {
                    let rank = (layer, subject.name == target, file.about.specificity());
                    files.push(Applied { file, rank, version: subject.version.clone() });
                }
            }
        }
        Knowledge { files }
    }

    /// The text of a test's snapshot file, from the last folder that has one.
    pub fn snapshot(&self, test: &str) -> Option<String> {
        let path = snapshot::path(test);
        self.layers.iter().rev().find_map(|layer| layer.root.files.text(&layer.root.path.join(&path)).ok())
    }
}

impl File {
    /// The entries that match no case of `suite`.
    pub fn stale(&self, suite: &Suite) -> Vec<Problem> {
        let mut used = HashSet::new();
        for scenario in &suite.scenarios {
            for case in &scenario.cases {
                used.extend(
                    self.entries_for(&format!("{}/{}", scenario.name, case.name))
                        .map(|entry| (entry.kind, entry.position)),
                );
            }
        }
        let unused = self.entries.iter().filter(|entry| !used.contains(&(entry.kind, entry.position)));
        unused
            .map(|entry| Problem::at_line(&self.path, entry.line, format!("`{}` matches no test", entry.tests.text())))
            .collect()
    }
}

/// A composed target is also each of its two parts, so what is known of either holds for it.
fn subjects(target: &str, identity: &Identity) -> Vec<Subject> {
    let Identity { api, driver, device, version, .. } = identity.clone();
    let whole = Subject { name: target.to_owned(), api, driver, device, version };
    let Some((toolchain, device)) = target.split_once('+') else { return vec![whole] };
    let version = identity.details.get(COMPOSED_LLVM).cloned().unwrap_or_default();
    let toolchain = Subject {
        name: toolchain.to_owned(),
        api: Api::Toolchain,
        driver: "llvm".into(),
        device: String::new(),
        version,
    };
    vec![whole.clone(), Subject { name: device.to_owned(), ..whole }, toolchain]
}

/// The greater wins: a later folder, then a file about the whole target, then the more specific file.
type Rank = (usize, bool, [bool; 7]);

struct Applied<'a> {
    file: &'a File,
    rank: Rank,
    /// The version of the subject that the file fits.
    version: String,
}

/// The files that apply to one target.
#[derive(Default)]
pub struct Knowledge<'a> {
    files: Vec<Applied<'a>>,
}

/// An entry, and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    pub file: &'a File,
    pub entry: &'a Entry,
}

/// What is expected of one test.
#[derive(Debug, Default)]
pub struct Expected<'a> {
    /// More than one only where several are equally specific.
    pub known: Vec<Placed<'a>>,
    pub flaky: Option<Placed<'a>>,
    pub skip: Option<Placed<'a>>,
}

impl<'a> Knowledge<'a> {
    /// From the least specific to the most.
    pub fn files(&self) -> Vec<&'a File> {
        let mut applied: Vec<_> = self.files.iter().collect();
        applied.sort_by_key(|applied| applied.rank);
        applied.into_iter().map(|applied| applied.file).collect()
    }

    /// The file in the folder numbered `layer` that is about this target alone, so that its results may rewrite it.
    pub fn own_file(&self, layer: usize, composed: bool) -> Option<&'a File> {
        let own = |applied: &&Applied| {
            let (about, (in_layer, whole, _)) = (&applied.file.about, applied.rank);
            in_layer == layer && whole && about.is_single() && (!composed || about.names_target())
        };
        self.files.iter().filter(own).max_by_key(|applied| applied.rank).map(|applied| applied.file)
    }

    /// The required features that `identity` lacks, each with the line that requires it.
    pub fn lost_features(&self, identity: &Identity) -> Vec<(&'a str, Problem)> {
        let required =
            self.files().into_iter().flat_map(|file| file.requires.iter().map(move |required| (file, required)));
        let lost = required.filter(|(_, (feature, _))| !identity.features.contains(feature));
        lost.map(|(file, (feature, line))| {
            (feature.as_str(), Problem::at_line(&file.path, *line, format!("requires `{feature}`")))
        })
        .collect()
    }

    /// `case` is a test's name without `@target`.
    pub fn expected(&self, case: &str) -> Expected<'a> {
        let mut found = Vec::new();
        for Applied { file, rank, version } in &self.files {
            let current = file
                .entries_for(case)
                .filter(|entry| entry.version.as_ref().is_none_or(|range| range.contains(version)));
            // Within a rank, an entry that names the test beats one that matches it.
            found.extend(current.map(|entry| ((*rank, matches!(entry.tests, Tests::Name(_))), Placed { file, entry })));
        }
        let of_kind = |kind| found.iter().filter(move |(_, placed)| placed.entry.kind == kind);
        let top = of_kind(Kind::Known).map(|(rank, _)| *rank).max();
        let unless_overridden = |kind| {
            let (rank, placed) = of_kind(kind).max_by_key(|(rank, _)| *rank)?;
            top.is_none_or(|top| top.0 <= rank.0).then_some(*placed)
        };
        Expected {
            known: of_kind(Kind::Known).filter(|(rank, _)| Some(*rank) == top).map(|(_, placed)| *placed).collect(),
            flaky: unless_overridden(Kind::Flaky),
            skip: unless_overridden(Kind::Skip),
        }
    }
}

impl<'a> Expected<'a> {
    /// The entry that foretells this failure.
    pub fn foretelling(&self, outcome: Outcome, signature: &str) -> Option<Placed<'a>> {
        self.known.iter().copied().find(|placed| placed.entry.foretells(outcome, signature))
    }

    /// The verdict on the attempts that count, and the entry that it rests on.
    pub fn judge(&self, attempts: &[(Outcome, &str)]) -> (Verdict, Option<Placed<'a>>) {
        let known: Vec<_> = self.known.iter().map(|placed| placed.entry).collect();
        let verdict = judge::judge(attempts, &known, self.flaky.is_some());
        let cited = match (verdict, attempts) {
            (Verdict::Known, [(outcome, signature), ..]) => self.foretelling(*outcome, signature),
            (Verdict::Flaky, _) => self.flaky,
            _ => self.known.first().copied().or(self.flaky),
        };
        (verdict, cited)
    }

    /// Two equally specific entries that disagree.
    pub fn conflict(&self) -> Option<Problem> {
        let (first, others) = self.known.split_first()?;
        let differs = |other: &&Placed| {
            (&other.entry.outcomes, &other.entry.signature) != (&first.entry.outcomes, &first.entry.signature)
        };
        let other = others.iter().find(differs)?;
        let message = format!(
            "conflicts with {}:{}, which expects another failure of the same test",
            other.file.path.display(),
            other.entry.line
        );
        Some(Problem::at_line(&first.file.path, first.entry.line, message))
    }
}
