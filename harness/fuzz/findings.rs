//! The findings in an output folder, and which failures are one of them again.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::trial;
use crate::generator::{Program, Shape, Variant};
use crate::input::{Files, Problem, write_whole};
use crate::job::{CodeKind, Outcome};
use crate::journal::Folder;
use crate::oracle::signature::without_counts;
use crate::run::Attempt;
use crate::scenario::name_from;
use crate::targets::{Target, TargetName};

const FILE: &str = "finding.json";
/// The folders of the findings that are confirmed, of the others, and of further programs that have the cause of one.
const FOLDERS: [&str; 3] = ["findings", "unconfirmed", "duplicates"];
/// The most shapes that a finding steers around, and the most of its duplicates that are kept.
const MOST_SHAPES: usize = 24;
const MOST_DUPLICATES: u64 = 3;

/// What is known of a failure before it is reduced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    /// The compiler or driver, in any version.
    pub tool: String,
    pub code: Option<CodeKind>,
    pub outcome: Outcome,
    /// Its signature without what differs from program to program, or the place of a crash that has no message. It is
    /// empty where neither tells one bug from another.
    message: String,
}

impl Cause {
    pub(super) fn new(tool: String, variant: &Variant, Attempt { finding, log, .. }: &Attempt) -> Self {
        // Numbers that are no part of a type's name, and the register classes and memory operands of LLVM's machine IR.
        static VARYING: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"-?\b\d+\b|%_:\w+| ::.*| \(in function.*").expect("the pattern is valid"));
        let signature = without_counts(&finding.signature);
        let message = match finding.outcome {
            Outcome::Wrong | Outcome::Hang | Outcome::DeviceLost => String::new(),
            _ if signature.contains(' ') => VARYING.replace_all(&signature, "").into_owned(),
            _ => {
                let mut frames = log.lines().skip_while(|line| *line != "Backtrace:").skip(1);
                let frame = frames.find(|frame| !frame.contains("/libc.so") && frame.contains("+0x"));
                frame.and_then(|frame| frame.split_whitespace().nth(1)?.rsplit('/').next()).unwrap_or_default().into()
            }
        };
        Self { tool, code: variant.code(), outcome: finding.outcome, message }
    }
}

/// `finding.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// Its folder, within the output folder.
    #[serde(skip)]
    pub path: PathBuf,
    /// Whether this run found it.
    #[serde(skip)]
    pub is_new: bool,
    /// That of the program that it was reduced from. It is text, since jq and JavaScript round so large a number.
    pub seed: String,
    #[serde(flatten)]
    pub cause: Cause,
    pub signature: String,
    #[serde(flatten)]
    pub variant: Variant,
    /// Where it was seen, first on the first.
    pub targets: Vec<TargetName>,
    /// The LLVM pass at fault.
    pub pass: Option<String>,
    /// The lines of its source.
    pub lines: usize,
    pub passes_on: Vec<String>,
    /// Why it is not confirmed.
    pub doubt: Option<String>,
    /// How many later failures had its cause.
    pub repeats: u64,
    /// That of its program, and those of its duplicates. It has none if it was not reduced.
    pub shapes: Vec<Shape>,
}

impl Finding {
    pub(super) fn new(seed: u64, cause: Cause, signature: String, variant: Variant, target: &Target) -> Self {
        let (path, is_new, pass, lines, passes_on, doubt, repeats, shapes) = Default::default();
        let (seed, targets) = (seed.to_string(), vec![target.name.clone()]);
        Self { path, is_new, seed, cause, signature, variant, targets, pass, lines, passes_on, doubt, repeats, shapes }
    }

    /// Whether programs avoid it. One that an earlier run could not confirm gets another chance.
    fn is_settled(&self) -> bool {
        !self.shapes.is_empty() && (self.doubt.is_none() || self.is_new)
    }

    /// Without a message to go by, two failures are one if the same pass is at fault and their programs are alike.
    fn covers(&self, other: &Self) -> bool {
        let has_shape = match (self.shapes.first(), other.shapes.first()) {
            (Some(own), Some(new)) => self.pass == other.pass && own.is_like(new),
            (own, new) => own == new && self.doubt == other.doubt,
        };
        self.cause == other.cause
            && (self.doubt.is_none() || other.doubt.is_some())
            && (has_shape || !self.cause.message.is_empty())
    }
}

pub struct Findings {
    pub folder: Folder,
    pub all: Vec<Finding>,
    /// How many failures of this run were taken for one of them again.
    pub repeats: usize,
}

impl Findings {
    /// Reads what earlier runs left.
    pub fn open(folder: Folder) -> Result<Self, Problem> {
        let listed =
            FOLDERS[..2].iter().flat_map(|name| fs::read_dir(folder.path.join(name)).into_iter().flatten().flatten());
        let mut files: Vec<_> = listed.map(|entry| entry.path().join(FILE)).filter(|file| file.exists()).collect();
        files.sort();
        let read = |file: PathBuf| {
            let damaged =
                |error: serde_json::Error| Problem::at_line(&file, error.line(), format!("is damaged: {error}"));
            let finding = serde_json::from_str(&Files::Disk.text(&file)?).map_err(damaged)?;
            let path = file.parent().and_then(|path| path.strip_prefix(&folder.path).ok()).unwrap_or(&file).to_owned();
            Ok(Finding { path, ..finding })
        };
        let all = files.into_iter().map(read).collect::<Result<_, Problem>>()?;
        Ok(Self { folder, all, repeats: 0 })
    }

    /// The shapes that a program should avoid on `target`.
    pub(super) fn shapes_for(&self, target: &Target, variant: &Variant) -> Vec<Shape> {
        let applies = |finding: &&Finding| {
            finding.is_settled()
                && finding.targets.contains(&target.name)
                && finding.cause.code == variant.code()
                && finding.variant.flags.iter().all(|flag| variant.flags.contains(flag))
                && finding.variant.opt.is_none_or(|level| variant.opt == Some(level))
        };
        self.all.iter().filter(applies).flat_map(|finding| finding.shapes.clone()).collect()
    }

    /// Counts a failure whose message is that of a reduced finding, and says whether it is.
    pub(super) fn count_repeat(&mut self, cause: &Cause, target: &Target) -> Result<bool, Problem> {
        let is_known = |finding: &Finding| finding.cause == *cause && !cause.message.is_empty() && finding.is_settled();
        let Some(place) = self.all.iter().position(is_known) else { return Ok(false) };
        self.note_repeat(place, &target.name).map(|()| true)
    }

    fn note_repeat(&mut self, place: usize, target: &TargetName) -> Result<(), Problem> {
        let finding = &mut self.all[place];
        finding.repeats += 1;
        self.repeats += 1;
        if !finding.targets.contains(target) {
            finding.targets.push(target.clone());
        }
        self.save(&self.all[place])
    }

    /// Saves a finding, and returns it unless it is a duplicate.
    pub(super) fn add(&mut self, mut new: Finding, program: &Program, log: &str) -> Result<Option<Finding>, Problem> {
        let families = new.shapes.first().map(|shape| shape.families().join("-")).unwrap_or_default();
        let words = [&new.cause.tool, new.cause.outcome.word(), &families, &format!("{:.8}", new.seed)];
        let name = name_from(&Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join("-"));
        let known = self.all.iter().position(|known| known.covers(&new));
        let parent = match known.map(|place| &self.all[place]) {
            Some(known) => PathBuf::from(FOLDERS[2]).join(known.path.file_name().unwrap_or_default()),
            None => FOLDERS[usize::from(new.doubt.is_some())].into(),
        };
        let paths =
            (1..).map(|number| parent.join(if number == 1 { name.clone() } else { format!("{name}-{number}") }));
        new.path = paths.into_iter().find(|path| !self.folder.path.join(path).exists()).unwrap_or_default();
        if known.is_none_or(|place| self.all[place].repeats < MOST_DUPLICATES) {
            let (folder, variant) = (self.folder.path.join(&new.path), std::slice::from_ref(&new.variant));
            let title = format!("A generated program ends in {} on {}", new.cause.outcome, new.targets[0]);
            new.lines = trial::write(program, &title, variant, &folder)?;
            write_whole(&folder.join("log.txt"), log).and_then(|()| self.save(&new))?;
        }
        let Some(place) = known else {
            self.all.push(Finding { is_new: true, ..new });
            return Ok(self.all.last().cloned());
        };
        // A failure that is still not confirmed is still worth a look.
        self.all[place].is_new |= self.all[place].doubt.is_some();
        let shapes = &mut self.all[place].shapes;
        new.shapes.retain(|shape| !shapes.contains(shape) && shapes.len() < MOST_SHAPES);
        shapes.append(&mut new.shapes);
        self.note_repeat(place, &new.targets[0]).map(|()| None)
    }

    fn save(&self, finding: &Finding) -> Result<(), Problem> {
        let text = serde_json::to_string_pretty(finding).expect("a finding has only strings for keys");
        write_whole(&self.folder.path.join(&finding.path).join(FILE), text + "\n")
    }
}
