//! What ran on a target when a run was accepted, so that a later run cannot quietly do less.
//!
//! A baseline is `baseline/<target>.txt` in a folder of expectations:
//!
//! ```text
//! cards: 2
//!
//! suite: builtin
//! memory/stack-array
//!   dynamic-index.hip executed
//!   private-alloca.hip.sm_90 compiled
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use crate::input::Problem;
use crate::job::Depth;

/// The folder of baselines within a folder of expectations.
pub const FOLDER: &str = "baseline";
const FORMAT: &str = "1";
const PARTLY: &str = "partly-checked";

/// How far a test got. The greater is the further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reach {
    pub depth: Depth,
    /// False if it was a skip because one of its checks could not run.
    pub fully_checked: bool,
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.fully_checked { write!(f, "{}", self.depth) } else { write!(f, "{} {PARTLY}", self.depth) }
    }
}

/// One test of a baseline.
#[derive(Clone, Debug)]
pub struct Ran {
    pub reach: Reach,
    /// The name of the folder or file that `--suite` gave it.
    pub suite: String,
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Baseline {
    pub path: PathBuf,
    /// How many identical cards the machine had, if the target is a card that was found there.
    pub cards: usize,
    /// The machine's other targets that are cards.
    pub beside: BTreeSet<String>,
    /// The sets of `--target` that selected it.
    pub sets: BTreeSet<String>,
    /// By name, without `@target`.
    pub tests: BTreeMap<String, Ran>,
}

impl Baseline {
    pub fn parse(path: &Path, text: &str) -> Result<Self, Problem> {
        if text.trim().is_empty() {
            return Err(Problem::in_file(path, "is empty; restore it, or delete it and accept a run"));
        }
        let mut baseline = Self { path: path.to_owned(), ..Self::default() };
        let (mut suite, mut scenario) = ("", None);
        for (line, text) in (1..).zip(text.lines()) {
            let fault = |why: &str| Problem::at_line(path, line, format!("{why}; `gauntlet accept` writes this file"));
            let words: Vec<_> = text.split_whitespace().collect();
            let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
            match words[..] {
                [] => {}
                [first, ..] if first.starts_with('#') => {}
                ["format:", FORMAT] => {}
                ["format:", other] => {
                    return Err(fault(&format!("has format {other}, and this version reads format {FORMAT}")));
                }
                ["cards:", count] => {
                    baseline.cards = count.parse::<u8>().map_err(|_| fault("`cards` is not a number up to 255"))?.into()
                }
                ["beside:", ref targets @ ..] => baseline.beside = names(targets),
                ["sets:", ref sets @ ..] => baseline.sets = names(sets),
                ["suite:", ..] => suite = text.trim()["suite:".len()..].trim(),
                [name] if !text.starts_with(char::is_whitespace) && name != "=======" => scenario = Some(name),
                [case, depth, ref rest @ ..] if matches!(rest, [] | [PARTLY]) => {
                    let depth = [Depth::Compiled, Depth::Executed].into_iter().find(|known| known.word() == depth);
                    let depth = depth.ok_or_else(|| fault("a test must be `compiled` or `executed`"))?;
                    let scenario = scenario.ok_or_else(|| fault("a test must follow the name of its scenario"))?;
                    let reach = Reach { depth, fully_checked: rest.is_empty() };
                    baseline.tests.insert(format!("{scenario}/{case}"), Ran { reach, suite: suite.to_owned(), line });
                }
                _ => return Err(fault("this is neither a scenario's name nor a test with its depth")),
            }
        }
        Ok(baseline)
    }

    /// The name of its target.
    pub fn target(&self) -> &str {
        self.path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    pub fn text(&self) -> String {
        let mut text = format!(
            "# What ran on {}. `gauntlet accept` writes this file, and a run that does less fails.\nformat: {FORMAT}\n",
            self.target()
        );
        if self.cards > 0 {
            let _ = writeln!(text, "cards: {}", self.cards);
        }
        for (key, names) in
            [("beside", &self.beside), ("sets", &self.sets)].into_iter().filter(|(_, names)| !names.is_empty())
        {
            let _ = writeln!(text, "{key}: {}", names.iter().map(String::as_str).collect::<Vec<_>>().join(" "));
        }
        let split = |(name, ran): (&'_ String, &'_ Ran)| {
            let (scenario, case) = name.rsplit_once('/')?;
            Some((ran.suite.clone(), scenario.to_owned(), case.to_owned(), ran.reach))
        };
        let tests: BTreeSet<_> = self.tests.iter().filter_map(split).collect();
        let (mut last_suite, mut last_scenario) = (None, None);
        for (suite, scenario, case, reach) in &tests {
            if last_suite.replace(suite) != Some(suite) {
                let _ = writeln!(text, "\n{}", format!("suite: {suite}").trim_end());
                last_scenario = None;
            }
            if last_scenario.replace(scenario) != Some(scenario) {
                let _ = writeln!(text, "{scenario}");
            }
            let _ = writeln!(text, "  {case} {reach}");
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# What ran on t. `gauntlet accept` writes this file, and a run that does less fails.
format: 1
cards: 2
beside: u v

suite: builtin
a/b
  x.cl executed
  y.cl compiled partly-checked

suite: my suite
a/b/c
  z.ll compiled
";

    #[test]
    fn it_is_written_as_it_was_read() {
        let baseline = Baseline::parse("baseline/t.txt".as_ref(), &TEXT.replace('\n', " \n")).unwrap();
        assert_eq!((baseline.tests["a/b/y.cl"].line, baseline.tests["a/b/c/z.ll"].suite.as_str()), (9, "my suite"));
        assert_eq!(baseline.text(), TEXT);
    }

    #[test]
    fn a_damaged_line_is_named() {
        for (old, new, line) in [
            ("x.cl executed", "x.cl ran", 8),
            ("a/b\n", "<<<<<<< HEAD\n", 7),
            ("y.cl compiled partly-checked", "y.cl", 9),
        ] {
            assert_eq!(Baseline::parse("t.txt".as_ref(), &TEXT.replace(old, new)).unwrap_err().line, Some(line));
        }
    }
}
