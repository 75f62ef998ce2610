//! Outcome to verdict: what is known of each target, and what a result means in that light.

mod about;
pub mod baseline;
pub mod edit;
mod entry;
mod file;
mod index;
mod judge;
pub mod proof;
mod version;

pub use about::Subject;
pub use entry::{Entry, Failure, Kind};
pub use file::File;
pub use index::{Index, Tests};
pub use judge::{EntryRef, Expected, Facts, Ground, Verdict};

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use self::baseline::Baseline;
use crate::backend::{Api, COMPOSED_LLVM, Identity};
use crate::input::{Files, Problem, digest};
use crate::oracle::snapshot;
use crate::scenario::Root;
use crate::targets::without_card_number;

/// The bugs of the pinned glslang, which compiles the GLSL of every Vulkan device. The device never sees those
/// shaders, so these entries hold there whatever folders the user names.
static FRONT_END: LazyLock<File> = LazyLock::new(|| {
    let text = include_str!("../../expectations/glslang/every-version.toml");
    File::parse("expectations/glslang/every-version.toml".as_ref(), text).expect("the shipped file is valid")
});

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
                let text = root.files.text(path).map_err(|problem| vec![problem])?;
                digests += &digest(format!("{}\n{text}", path.strip_prefix(&root.path).unwrap_or(path).display()));
                if is_baseline {
                    baselines.push(Baseline::parse(path, &text).map_err(|problem| vec![problem])?);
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

    /// What is known of one target.
    pub fn about(&self, target: &str, identity: &Identity) -> TargetExpectations<'_> {
        let model = without_card_number(target);
        let subjects = subjects(model, identity);
        let one_card = Subject { name: target.to_owned(), ..subjects[0].clone() };
        let (mut files, mut requiring) = (Vec::new(), Vec::new());
        if identity.api == Api::Vulkan {
            files.push(Applied { file: &FRONT_END, rank: Rank::default(), version: String::new() });
        }
        for (layer, Layer { files: in_layer, .. }) in (1..).zip(&self.layers) {
            for file in in_layer {
                let mut subjects = subjects.iter().chain([&one_card]);
                if subjects.clone().any(|subject| file.about.fits_or_did(subject)) {
                    requiring.push(file);
                }
                if let Some(subject) = subjects.find(|subject| file.about.fits(subject)) {
                    let closeness =
                        u8::from(subject.name == target) + u8::from([target, model].contains(&&*subject.name));
                    let rank = (layer, closeness, file.about.specificity());
                    files.push(Applied { file, rank, version: subject.version.clone() });
                }
            }
        }
        let is_plain = target == model && !target.contains('+');
        TargetExpectations {
            files,
            requiring,
            baseline: self.baselines().remove(model),
            is_plain,
            layers: self.layers.len(),
        }
    }

    /// The text of a test's snapshot file, from the last folder that has one. Identical cards share theirs.
    pub fn snapshot(&self, test: &str) -> Option<String> {
        let path = snapshot::path(without_card_number(test));
        self.layers.iter().rev().find_map(|layer| layer.root.files.text(&layer.root.path.join(&path)).ok())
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

/// The greater wins: a later folder, counted from 1; then a file about this very target (2), about its identical
/// cards too (1) or about a part of it (0); then the more specific file.
type Rank = (usize, u8, [bool; 7]);

struct Applied<'a> {
    file: &'a File,
    rank: Rank,
    /// The version of the subject that the file fits.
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
        for Applied { file, rank, version } in &self.files {
            let entries = file.entries_for(case).into_iter();
            let current = entries.filter(|entry| entry.version.as_ref().is_none_or(|range| range.contains(version)));
            // Within a rank, an entry that names the test beats one that matches it.
            found.extend(current.map(|entry| ((*rank, entry.names_one_test()), EntryRef { file, entry })));
        }
        found.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
        let of_kind = |kind| found.iter().filter(move |(_, placed)| placed.entry.kind == kind);
        let top = of_kind(Kind::Known).map(|(rank, _)| *rank).next();
        let unless_overridden = |kind| {
            of_kind(kind).filter(move |(rank, _)| top.is_none_or(|top| top.0 <= rank.0)).map(|(_, placed)| *placed)
        };
        Expected {
            known: of_kind(Kind::Known).filter(|(rank, _)| Some(*rank) == top).map(|(_, placed)| *placed).collect(),
            flaky: unless_overridden(Kind::Flaky).collect(),
            skip: unless_overridden(Kind::Skip).next(),
            ran: self.baseline.and_then(|baseline| Some((baseline, baseline.tests.get(case)?))),
            has_baseline: self.baseline.is_some(),
        }
    }
}
