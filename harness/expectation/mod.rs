//! Outcome to verdict: what is known of each target, and what a result means in that light.

mod about;
pub mod baseline;
pub mod deqp;
pub mod edit;
mod entry;
mod file;
mod index;
mod judge;
pub mod proof;
mod version;

pub use about::Candidate;
pub use entry::{Entry, Failure, Kind};
pub use file::File;
pub use index::{Index, TestMatcher};
pub use judge::{EntryRef, Expected, Facts, Ground, Verdict};

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use self::baseline::Baseline;
use crate::backend::{Api, Identity, NamedCompiler};
use crate::input::{Files, Problem, digest};
use crate::job::Part;
use crate::oracle::snapshot;
use crate::pins::Pin;
use crate::plan::TestName;
use crate::scenario::Root;
use crate::targets::TargetName;

/// A user's folder about drivers need not repeat the bugs of the packaged compilers that feed them. So the shipped
/// files about those compilers hold whatever folders the user names.
static SHIPPED: LazyLock<Layer> =
    LazyLock::new(|| Layer::load(&Root { files: Files::BUILTIN, path: "expectations".into() }, &mut Vec::new()));

/// Folders of expectation files, later over earlier.
#[derive(Debug, Default)]
pub struct Expectations {
    pub layers: Vec<Layer>,
}

#[derive(Debug)]
pub struct Layer {
    pub root: Root,
    pub files: Vec<File>,
    pub baselines: Vec<Baseline>,
    /// A hash of both, wherever the folder lies.
    digest: String,
}

impl Layer {
    fn load(root: &Root, problems: &mut Vec<Problem>) -> Self {
        let (mut files, mut baselines, mut digests) = (Vec::new(), Vec::new(), String::new());
        let mut read = |path: &Path| -> Result<(), Vec<Problem>> {
            let ends_in = |ending| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
            let is_baseline = ends_in("txt") && path.parent() == Some(&root.path.join(baseline::FOLDER));
            if is_baseline || ends_in("toml") {
                let text = root.files.text(path)?;
                digests += &digest(format!("{}\n{text}", path.strip_prefix(&root.path).unwrap_or(path).display()));
                if is_baseline {
                    baselines.push(Baseline::parse(path, &text)?);
                } else {
                    files.push(File::parse(path, &text)?);
                }
            }
            Ok(())
        };
        match root.files.walk(&root.path) {
            Ok(paths) => problems.extend(paths.iter().filter_map(|path| read(path).err()).flatten()),
            Err(problem) => problems.push(problem),
        }
        Self { root: root.clone(), files, baselines, digest: digest(digests) }
    }
}

impl Expectations {
    pub fn load(roots: &[Root]) -> Result<Self, Vec<Problem>> {
        let mut problems = Vec::new();
        let layers = roots.iter().map(|root| Layer::load(root, &mut problems)).collect();
        if problems.is_empty() { Ok(Self { layers }) } else { Err(problems) }
    }

    pub fn digest(&self) -> String {
        digest(self.layers.iter().map(|layer| layer.digest.as_str()).collect::<String>())
    }

    /// The files that are not built into the program.
    pub fn users_files(&self) -> impl Iterator<Item = &File> {
        self.layers.iter().filter(|layer| matches!(layer.root.files, Files::Disk)).flat_map(|layer| &layer.files)
    }

    /// The baseline of each target, from the last folder that has one. Identical cards share theirs.
    pub fn baselines(&self) -> BTreeMap<&str, &Baseline> {
        self.layers.iter().flat_map(|layer| &layer.baselines).map(|baseline| (baseline.target(), baseline)).collect()
    }

    /// What is known of one target, and of each of its parts.
    pub fn about<'a>(&'a self, target: &TargetName, identity: &Identity) -> TargetExpectations<'a> {
        let parts = parts(target, identity);
        let whole = [target.model(), target].map(|name| Candidate::new(name, identity));
        let (mut files, mut requiring) = (Vec::new(), Vec::new());
        let mut apply = |layer, file: &'a File, part, candidate: &Candidate| {
            let closeness = if *target == candidate.name { 2 } else { u8::from(candidate.name == target.model()) };
            let rank = (layer, closeness, file.about.specificity());
            files.push(Applied { file, part, rank, version: candidate.version.clone() });
        };
        if !self.layers.iter().any(|layer| matches!(layer.root.files, Files::Embedded(_))) {
            for (part, compiler) in parts.iter().filter(|(part, _)| *part != Part::Executor) {
                if *part == Part::FrontEnd || Pin::named(&compiler.name).is_some() {
                    let fitting = SHIPPED.files.iter().filter(|file| file.about.fits(compiler));
                    fitting.for_each(|file| apply(0, file, Some(*part), compiler));
                }
            }
        }
        for (layer, Layer { files: in_layer, .. }) in (1..).zip(&self.layers) {
            for file in in_layer {
                let devices = parts.iter().filter(|(part, _)| *part == Part::Executor).map(|(_, device)| device);
                if devices.chain(&whole).any(|device| file.about.fits_or_did(device)) {
                    requiring.push(file);
                }
                let mut fitting: Vec<_> = parts.iter().filter(|(_, candidate)| file.about.fits(candidate)).collect();
                fitting.dedup_by_key(|(part, _)| *part);
                fitting.iter().for_each(|(part, candidate)| apply(layer, file, Some(*part), candidate));
                if let Some(candidate) = whole.iter().find(|whole| fitting.is_empty() && file.about.fits(whole)) {
                    apply(layer, file, None, candidate);
                }
            }
        }
        TargetExpectations {
            files,
            requiring,
            baseline: self.baselines().remove(target.model()),
            is_plain: target.card().is_none() && target.compiler().is_none(),
            // SPIR-V is the same for every processor.
            processor: identity.arch.clone().filter(|_| identity.api != Api::Vulkan),
            layers: self.layers.len(),
        }
    }

    /// The text of a test's snapshot file, from the last folder that has one. Identical cards share theirs.
    pub fn snapshot(&self, test: &TestName) -> Option<String> {
        let path = snapshot::path(&TestName::new(test.case(), test.target().model()));
        self.layers.iter().rev().find_map(|layer| layer.root.files.text(&layer.root.path.join(&path)).ok())
    }
}

/// The parts of a target that a file may be about. A compiler that runs alone has the executor's place.
fn parts(target: &TargetName, identity: &Identity) -> Vec<(Part, Candidate)> {
    let executor = TargetName::from(target.last_part());
    let executor = [executor.model(), &executor].map(|name| (Part::Executor, Candidate::new(name, identity)));
    let compilers = compilers(target, identity).map(|(part, it)| (part, Candidate::new(&it.name, &it.identity)));
    executor.into_iter().chain(compilers).collect()
}

/// The compilers whose expectations hold on a target. One under test takes the place of the front end.
pub fn compilers<'a>(target: &TargetName, identity: &'a Identity) -> impl Iterator<Item = (Part, &'a NamedCompiler)> {
    let part = if target.compiler().is_some() { Part::Compiler } else { Part::FrontEnd };
    identity.compilers.iter().filter(move |it| it.is_front_end == (part == Part::FrontEnd)).map(move |it| (part, it))
}

/// The greater wins: a later folder, counted from 1; then a file about this very target (2), about its identical
/// cards too (1) or about a part of it (0); then the more specific file.
type Rank = (usize, u8, [bool; 7]);

struct Applied<'a> {
    file: &'a File,
    /// `None` if it is about a composed target as a whole.
    part: Option<Part>,
    rank: Rank,
    /// The version of the part that the file fits.
    version: String,
}

/// The files that apply to one target.
#[derive(Default)]
pub struct TargetExpectations<'a> {
    files: Vec<Applied<'a>>,
    /// Also those about earlier versions, whose `requires` still holds: an upgrade is when features get lost.
    pub requiring: Vec<&'a File>,
    pub baseline: Option<&'a Baseline>,
    /// Whether it is neither composed nor a further one of identical cards.
    is_plain: bool,
    /// The processor that its compiler compiles for, where a case names none.
    processor: Option<String>,
    layers: usize,
}

impl<'a> TargetExpectations<'a> {
    pub fn files(&self) -> impl Iterator<Item = &'a File> {
        self.files.iter().map(|applied| applied.file)
    }

    /// The file in the last folder that is about this target alone, so that its results may rewrite it.
    pub fn own_file(&self) -> Option<&'a File> {
        let own = |applied: &&Applied| {
            let (about, (layer, closeness, _)) = (&applied.file.about, applied.rank);
            layer == self.layers && closeness == 2 && about.is_single() && (self.is_plain || about.names_target())
        };
        self.files.iter().filter(own).max_by_key(|applied| applied.rank).map(|applied| applied.file)
    }

    /// The required features that `identity` lacks, each with the line that requires it.
    pub fn lost_features(&self, identity: &Identity) -> Vec<Problem> {
        let required =
            self.requiring.iter().flat_map(|&file| file.requires.iter().map(move |required| (file, required)));
        let lost = required.filter(|(_, (feature, _))| !identity.features.contains(feature));
        lost.map(|(file, (feature, line))| Problem::at_line(&file.path, *line, format!("requires `{feature}`")))
            .collect()
    }

    /// `case` is a test's name without `@target`.
    pub fn expected(&self, case: &str) -> Expected<'a> {
        let mut found = Vec::new();
        for Applied { file, part, rank, version } in &self.files {
            let entries = file.entries_for(case).into_iter();
            let current = entries.filter(|entry| entry.version.as_ref().is_none_or(|range| range.contains(version)));
            // Within a rank, an entry that names the test beats one that matches it.
            found.extend(current.map(|entry| ((*rank, entry.names_one_test()), EntryRef { file, entry, part: *part })));
        }
        found.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
        // A `[[known]]` entry overrides the lesser entries about the same part.
        let standing = |kind| {
            let is_overridden = |(rank, cited): &&((Rank, bool), EntryRef)| {
                let mut rivals = found.iter().filter(|(_, other)| other.entry.kind == Kind::Known);
                rivals.any(|(higher, other)| {
                    other.is_about(cited.part) && if kind == Kind::Known { higher > rank } else { higher.0 > rank.0 }
                })
            };
            let of_kind = found.iter().filter(|found| found.1.entry.kind == kind && !is_overridden(found));
            of_kind.map(|(_, cited)| *cited).collect::<Vec<_>>()
        };
        Expected {
            known: standing(Kind::Known),
            flaky: standing(Kind::Flaky),
            skip: standing(Kind::Skip).first().copied(),
            has_other_processor: self.processor.as_ref().is_some_and(|own| case.rsplit('.').next() != Some(own)),
            ran: self.baseline.and_then(|baseline| Some((baseline, baseline.tests.get(case)?))),
            has_baseline: self.baseline.is_some(),
        }
    }
}
