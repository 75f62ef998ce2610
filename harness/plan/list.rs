//! The names of `--test-list` and `--failed-in`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use super::selector::Choice;
use super::{TestName, possible_names};
use crate::backend::emulated;
use crate::input::{Files, Problem};
use crate::scenario::Suite;
use crate::targets::{Target, TargetName};

/// How many unknown names of one list are reported.
const REPORTED: usize = 10;

#[derive(Debug)]
pub struct TestList {
    flag: &'static str,
    source: PathBuf,
    /// Each name, with or without its target, and its line.
    names: Vec<(TestName, Option<usize>)>,
    /// The targets that it is about, which may be more than its names have.
    targets: BTreeSet<TargetName>,
}

impl TestList {
    /// A file with a name at the start of each line, so that a `failures.csv` is one too.
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let text = Files::Disk.text(path)?;
        let first_word =
            |line| str::split(line, [',', ';', '#', ' ', '\t']).next().unwrap_or_default().trim_matches('"');
        let words = text.lines().map(str::trim).map(first_word).zip(1..).filter(|(word, _)| !word.is_empty());
        let names: Vec<_> = words.map(|(word, line)| (TestName::from(word), Some(line))).collect();
        let targets = names.iter().map(|(name, _)| name.target()).filter(|target| !target.is_empty()).collect();
        Ok(Self { flag: "--test-list", source: path.to_owned(), names, targets })
    }

    /// The tests that failed in the run in `folder`, which had `targets`.
    pub fn of_run(folder: &Path, failed: Vec<TestName>, targets: BTreeSet<TargetName>) -> Self {
        let names = failed.into_iter().map(|name| (name, None)).collect();
        Self { flag: "--failed-in", source: folder.to_owned(), names, targets }
    }

    /// The targets in the names of `lists`. It is an error if only some names have one.
    pub fn named_targets(lists: &[Self]) -> Result<Vec<String>, Problem> {
        let names = || lists.iter().flat_map(|list| list.names.iter().map(move |(name, line)| (list, name, *line)));
        let targets: BTreeSet<_> = names().map(|(_, name, _)| name.target().to_string()).collect();
        match names().find(|(_, name, _)| name.target().is_empty()) {
            None => Ok(Vec::from_iter(targets)),
            Some(_) if targets.len() == 1 => Ok(Vec::new()),
            Some((list, name, line)) => {
                let message = format!("`{name}` has no @target, though other names do; add one, or pass --target");
                Err(Problem { line, ..Problem::in_file(&list.source, message) })
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The places of the candidates that it names. A list that is about none of `targets` names its cases on all.
    pub(super) fn choose(
        &self,
        suite: &Suite,
        targets: &[Target],
        candidates: &[&TestName],
        choice: &mut Choice,
    ) -> Vec<usize> {
        let keeps_targets = targets.iter().any(|target| self.targets.contains(&target.name));
        let mut by_case = HashMap::<&str, Vec<usize>>::new();
        for (place, name) in candidates.iter().enumerate() {
            by_case.entry(name.case()).or_default().push(place);
            // On the emulator, a name ends in a processor even if its case names none.
            if let Some((case, _)) =
                name.case().rsplit_once('.').filter(|_| name.target().last_part() == emulated::NAME)
            {
                by_case.entry(case).or_default().push(place);
            }
        }
        let (mut places, mut absent) = (Vec::new(), Vec::new());
        for (name, line) in &self.names {
            let is_on_target = |place: &&usize| {
                !keeps_targets || name.target().is_empty() || candidates[**place].target() == name.target()
            };
            let before = places.len();
            places.extend(by_case.get(name.case()).into_iter().flatten().filter(is_on_target));
            absent.extend((places.len() == before).then_some((name, *line)));
        }

        let cases = suite.scenarios.iter().flat_map(|it| it.cases.iter().flat_map(|case| possible_names(it, case)));
        let cases: HashSet<_> = cases.take_while(|_| !absent.is_empty()).collect();
        let (elsewhere, unknown): (Vec<_>, Vec<_>) = absent.iter().partition(|(name, _)| cases.contains(name.case()));
        for (name, line) in unknown.iter().take(REPORTED) {
            let problem = Problem::in_file(&self.source, format!("`{name}` is no test of the suite"));
            choice.mistakes.push(Problem { line: *line, ..problem }.to_string());
        }
        if unknown.len() > REPORTED {
            choice.mistakes.push(format!("{self} has {} more such names", unknown.len() - REPORTED));
        }
        if let Some((first, _)) = elsewhere.first() {
            let count = elsewhere.len();
            choice
                .warnings
                .push(format!("{self}: {count} of its tests are not on the targets of this run, such as {first}"));
        }
        if !keeps_targets && !self.targets.is_empty() && !self.is_empty() {
            choice.warnings.push(format!("{self} is about other targets, so its cases are selected on these"));
        }
        places
    }
}

impl fmt::Display for TestList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.flag, self.source.display())
    }
}
