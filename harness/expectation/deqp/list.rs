//! Reads deqp-runner's lists by its own rules.

use std::collections::HashMap;
use std::path::Path;

use regex::Regex;

use super::FAILURES;
use crate::input::{Files, Problem};
use crate::job::Outcome;

/// The statuses that a baseline may hold and that expect no failure.
const OTHER_STATUSES: [&str; 6] = ["Pass", "Skip", "Warn", "Flake", "KnownFlake", "Missing"];

/// A line that is neither blank nor a comment.
pub struct Line<T> {
    pub number: usize,
    /// The nearest comment above it, unless a blank line lies between.
    pub comment: String,
    pub item: T,
}

/// A line of a baseline.
pub struct Listed {
    pub name: String,
    /// Empty if its status is no failure.
    pub outcomes: Vec<Outcome>,
}

/// A `*-fails.txt`, `failures.csv` or `results.csv`.
pub fn baseline(path: &Path) -> Result<Vec<Line<Listed>>, Vec<Problem>> {
    let mut seen = HashMap::new();
    read(path, |number, line| {
        let mut fields = line.split(',').map(str::trim);
        let (Some(name), Some(status)) = (fields.next().filter(|name| !name.is_empty()), fields.next()) else {
            return Err(format!("`{line}` is not `name,Status`"));
        };
        let outcomes = outcomes(status)
            .ok_or_else(|| format!("`{status}` is not a status; a failure is Fail, Crash or Timeout"))?;
        match seen.insert(name.to_owned(), number) {
            Some(first) => Err(format!("`{name}` is on line {first} too")),
            None => Ok(Listed { name: name.to_owned(), outcomes }),
        }
    })
}

/// A `*-flakes.txt` or `*-skips.txt`.
pub fn patterns(path: &Path) -> Result<Vec<Line<Regex>>, Vec<Problem>> {
    read(path, |_, line| pattern(line))
}

/// What deqp-runner makes of one line of a flakes or skips list, unless it refuses it.
pub fn as_pattern(line: &str) -> Option<Regex> {
    pattern(line).ok()
}

fn pattern(line: &str) -> Result<Regex, String> {
    if is_include(line) {
        return Err(format!("`{line}` includes another list; give that file by a flag of its own"));
    }
    if line.rsplit(',').next().and_then(outcomes).is_some() {
        return Err(format!("`{line}` ends in a status, so it belongs in the list of fails"));
    }
    let is_plain = !line.contains(|c| r"*+?()[]{}|^$\".contains(c));
    Regex::new(&if is_plain { line.replace('.', r"\.") } else { line.to_owned() }).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("`{line}` is not a regular expression: {cause}")
    })
}

/// Whether deqp-runner takes the line, even a comment, for the name of a file to read.
pub fn is_include(line: &str) -> bool {
    line.ends_with(".txt") || line.ends_with(".txt.zst")
}

/// The outcomes that a status expects, or `None` if the word is no status.
fn outcomes(status: &str) -> Option<Vec<Outcome>> {
    let named = |word: &str| {
        FAILURES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, outcomes)| outcomes.to_vec())
    };
    let improved = status.strip_prefix("UnexpectedImprovement(").and_then(|rest| rest.strip_suffix(')'));
    let status = improved.unwrap_or(status);
    if status.eq_ignore_ascii_case("ExpectedFail") {
        return Some([named("Fail")?, named("Crash")?].concat());
    }
    named(status).or_else(|| OTHER_STATUSES.iter().any(|other| other.eq_ignore_ascii_case(status)).then(Vec::new))
}

fn read<T>(path: &Path, mut parse: impl FnMut(usize, &str) -> Result<T, String>) -> Result<Vec<Line<T>>, Vec<Problem>> {
    let text = Files::Disk.text(path)?;
    let (mut lines, mut problems) = (Vec::new(), Vec::new());
    let (mut comment, mut in_comment) = (Vec::new(), false);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if line.is_empty() || (line.starts_with('#') && !in_comment) {
            comment.clear();
        }
        in_comment = line.starts_with('#');
        if in_comment {
            comment.extend(line.trim_start_matches('#').split_whitespace());
        } else if !line.is_empty() {
            match parse(number, line) {
                Ok(item) => lines.push(Line { number, comment: comment.join(" "), item }),
                Err(message) => problems.push(Problem::at_line(path, number, message)),
            }
        }
    }
    if problems.is_empty() { Ok(lines) } else { Err(problems) }
}
