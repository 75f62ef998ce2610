//! deqp-runner's lists to the entries of one target's expectation file.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::field;
use super::list::{self, Line};
use crate::expectation::edit::{Editor, NewEntry};
use crate::expectation::{Failure, File, Index, Kind, TestMatcher};
use crate::input::{Files, Problem};
use crate::plan::TestName;
use crate::plan::case_name;
use crate::scenario::Suite;

/// What some lists say about the suite's tests on one target.
pub struct Import {
    /// Each case of the suite, and its name on the target as `results.csv` spells it.
    names: Vec<(String, String)>,
    target: String,
    pub entries: Vec<(Kind, NewEntry)>,
    /// The lines that are about none of those tests. Mesa's lists are shared with dEQP and piglit.
    pub strays: Vec<Problem>,
}

impl Import {
    pub fn new(suite: &Suite, target: &str) -> Self {
        let cases =
            suite.scenarios.iter().flat_map(|scenario| scenario.cases.iter().map(|case| case_name(scenario, case)));
        let names = cases.map(|case| (case.clone(), field(&TestName::new(&case, target))));
        Self { names: names.collect(), target: target.to_owned(), entries: Vec::new(), strays: Vec::new() }
    }

    pub fn read(&mut self, kind: Kind, path: &Path) -> Result<(), Vec<Problem>> {
        if kind == Kind::Known { self.read_baseline(path) } else { self.read_patterns(kind, path) }
    }

    fn read_baseline(&mut self, path: &Path) -> Result<(), Vec<Problem>> {
        let cases: HashMap<_, _> = self.names.iter().flat_map(|(case, full)| [(case, case), (full, case)]).collect();
        for line in list::baseline(path)?.iter().filter(|line| !line.item.outcomes.is_empty()) {
            match cases.get(&line.item.name) {
                Some(case) => {
                    let failure = Failure { outcomes: line.item.outcomes.clone(), ..Failure::default() };
                    self.entries.push((Kind::Known, NewEntry { failure, ..entry(path, line, case) }));
                }
                None => self.strays.push(stray(path, line.number, &line.item.name, &self.target)),
            }
        }
        Ok(())
    }

    fn read_patterns(&mut self, kind: Kind, path: &Path) -> Result<(), Vec<Problem>> {
        let lines = list::patterns(path)?;
        let patterns: Vec<_> = lines.iter().map(|line| TestMatcher::Pattern(line.item.clone())).collect();
        let index = Index::new(patterns.iter().enumerate());
        let mut matching = vec![Vec::new(); lines.len()];
        for (case, full) in &self.names {
            let candidates: BTreeSet<_> = index.candidates(case).into_iter().chain(index.candidates(full)).collect();
            for number in
                candidates.into_iter().filter(|&number| [case, full].iter().any(|name| patterns[number].matches(name)))
            {
                matching[number].push(case);
            }
        }
        for (line, cases) in lines.into_iter().zip(matching) {
            let pattern = &line.item;
            if cases.is_empty() {
                self.strays.push(stray(path, line.number, pattern.as_str(), &self.target));
            } else if cases.iter().all(|case| pattern.is_match(case)) {
                self.entries.push((kind, NewEntry { is_pattern: true, ..entry(path, &line, pattern.as_str()) }));
            } else {
                // An entry never sees the `@target` that this pattern depends on.
                self.entries.extend(cases.iter().map(|case| (kind, entry(path, &line, case))));
            }
        }
        Ok(())
    }

    /// Adds the entries to the file and returns how many changed it. Of two about the same tests, the later counts.
    pub fn save(&self, path: &Path) -> Result<usize, Vec<Problem>> {
        let text = if path.exists() { Files::Disk.text(path)? } else { String::new() };
        let file = File::parse(path, &text)?;
        let unversioned = file.entries.iter().filter(|old| old.version.is_none() && old.tests.len() == 1);
        let present: HashMap<_, _> = unversioned.map(|old| ((old.kind, old.tests[0].text()), old)).collect();
        let last: HashMap<_, _> =
            self.entries.iter().zip(0..).map(|((kind, new), place)| ((*kind, &*new.test), place)).collect();
        let mut editor = Editor::open(path)?;
        let mut changed = 0;
        for (place, (kind, new)) in self.entries.iter().enumerate() {
            let key = (*kind, &*new.test);
            match present.get(&key) {
                _ if last[&key] != place => continue,
                // What is there agrees with the list, and may say more: a signature, or the exact outcome.
                Some(old)
                    if *kind != Kind::Known
                        || old.failure.outcomes.iter().any(|each| new.failure.outcomes.contains(each)) =>
                {
                    continue;
                }
                Some(old) => editor.replace(
                    *kind,
                    old.position,
                    &NewEntry { bug: new.bug.clone().or(old.bug.clone()), ..new.clone() },
                ),
                None => editor.append(*kind, new),
            }
            changed += 1;
        }
        if changed > 0 {
            editor.save()?;
        }
        Ok(changed)
    }
}

/// The first link in the line's comment is the bug, and the rest is the reason.
fn entry<T>(path: &Path, line: &Line<T>, test: &str) -> NewEntry {
    let mut words: Vec<_> = line.comment.split_whitespace().collect();
    let link = words.iter().position(|word| word.starts_with("https://") || word.starts_with("http://"));
    let bug = link.map(|place| words.remove(place).trim_end_matches(['.', ',', ':']).to_owned());
    let reason = match words.join(" ") {
        reason if !reason.is_empty() => Some(reason),
        _ => bug.is_none().then(|| format!("listed in {}", path.file_name().unwrap_or_default().display())),
    };
    NewEntry { test: test.to_owned(), bug, reason, ..NewEntry::default() }
}

fn stray(path: &Path, line: usize, text: &str, target: &str) -> Problem {
    Problem::at_line(path, line, format!("`{text}` matches no test of the suite on {target}"))
}
