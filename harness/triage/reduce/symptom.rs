//! What tells one bug from another while its input changes.

use std::sync::LazyLock;

use regex::Regex;

use crate::job::{Mismatch, Outcome, Part, Phase, Stop};
use crate::run::Attempt;

#[derive(PartialEq)]
pub struct Symptom {
    kind: (Outcome, Phase, Part),
    /// That of wrong values says which elements are wrong.
    signature: String,
    /// The wrong values, and the function in which LLVM crashed. `None` where they vary from run to run.
    details: Option<(Vec<Mismatch>, Option<String>)>,
}

impl Symptom {
    pub fn of(Attempt { finding, seen, .. }: &Attempt) -> Self {
        // A script names a check by its line, which moves, and fewer elements are checked as right ones go.
        static MOVING: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r" at line \d+| of \d+, #").expect("the pattern is valid"));
        let site = match &seen.stop {
            // A message says more than a function does.
            Some(Stop::Crashed { how, output }) if finding.signature.starts_with(how) => crash_site(output),
            _ => None,
        };
        Self {
            kind: (finding.outcome, finding.phase, seen.part),
            signature: MOVING.replace_all(&finding.signature, "").into_owned(),
            details: Some((finding.mismatches.clone(), site)),
        }
    }

    /// Forgets the details unless the same input gives them `again`.
    pub fn confirm(&mut self, again: impl FnOnce() -> Option<Attempt>) {
        let has_details = self.details.as_ref().is_some_and(|(values, site)| !values.is_empty() || site.is_some());
        if !has_details || again().is_none_or(|again| Self::of(&again) != *self) {
            self.details = None;
        }
    }

    pub fn shows_in(&self, attempt: &Attempt) -> bool {
        let mut other = Self::of(attempt);
        other.details = other.details.filter(|_| self.details.is_some());
        other == *self
    }
}

/// The innermost function that LLVM's stack dump names, apart from its signal handlers.
fn crash_site(output: &str) -> Option<String> {
    static FRAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r" 0x[0-9a-f]+ ((?:llvm|clang)::[^(\n]*)").expect("the pattern is valid"));
    let mut functions = FRAME.captures_iter(output).map(|frame| frame[1].to_owned());
    functions.find(|function| !function.starts_with("llvm::sys::"))
}
