//! One entry of an expectation file, and the failures that it covers.

use regex::Regex;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};

use super::file::strings;
use super::index::TestMatcher;
use super::version::VersionRange;
use crate::job::{Outcome, words};
use crate::oracle::signature;

words! {
    Kind {
        /// It fails in this way; or with the outcome `pass`, it passes despite a more general entry.
        Known = "known",
        /// It fails in this way only sometimes.
        Flaky = "flaky",
        /// It is never run.
        Skip = "skip",
    }
}

/// How a test is expected to fail.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failure {
    /// Empty only for a skip, or for a flake that names none.
    pub outcomes: Vec<Outcome>,
    /// Each failed check must hold one of these. With none, any signature will do.
    pub signatures: Vec<String>,
    /// Whether the whole signature must instead be one of them.
    pub exact: bool,
    /// The most elements or pixels that may be wrong.
    pub max_wrong: Option<usize>,
}

impl Failure {
    /// The narrowest description that covers these attempts.
    pub fn of(attempts: &[(Outcome, &str)]) -> Self {
        let failed = || attempts.iter().filter(|(outcome, _)| outcome.is_failure());
        let mut failure = Self {
            outcomes: sorted(failed().map(|(outcome, _)| *outcome)),
            signatures: sorted(failed().map(|(_, signature)| (*signature).to_owned())),
            exact: true,
            max_wrong: None,
        };
        let plain = sorted(failure.signatures.iter().map(|text| signature::without_counts(text)));
        // A race makes other elements wrong each time.
        if plain.len() < failure.signatures.len() {
            failure.max_wrong = failure.signatures.iter().map(|text| signature::wrong_elements(text)).max();
            failure.signatures = sorted(plain.iter().flat_map(|text| signature::checks(text)).map(str::to_owned));
            failure.exact = false;
        }
        failure
    }

    pub fn covers(&self, outcome: Outcome, signature: &str) -> bool {
        let outcome_fits = match outcome {
            _ if !self.outcomes.is_empty() => self.outcomes.contains(&outcome),
            // A wrong value or a lost card is too grave to pass for a flake that says nothing of it.
            Outcome::Wrong | Outcome::DeviceLost => false,
            _ => outcome.is_failure(),
        };
        let checks = if outcome == Outcome::Wrong { signature::checks(signature) } else { vec![signature] };
        let is_named =
            |check: &&str| self.signatures.iter().any(|part| !is_bare_signal(part) && signature::is_part(part, check));
        outcome_fits
            && self.max_wrong.is_none_or(|most| signature::wrong_elements(signature) <= most)
            && (self.signatures.is_empty()
                || self.signatures.iter().any(|whole| signature::is_whole(whole, signature))
                || !self.exact && checks.iter().all(is_named))
    }

    pub fn is_pass(&self) -> bool {
        self.outcomes == [Outcome::Pass]
    }

    pub fn may_be(&self, outcome: Outcome) -> bool {
        self.outcomes.contains(&outcome)
    }

    /// Whether it shows only when the test is executed.
    pub fn needs_execution(&self) -> bool {
        let any = |holds: fn(&str) -> bool| self.signatures.iter().any(|part| holds(part));
        self.outcomes.contains(&Outcome::DeviceLost) && !self.outcomes.contains(&Outcome::Crash)
            || self.outcomes.contains(&Outcome::Hang) && !any(|part| part.contains("compile"))
            || self.outcomes.contains(&Outcome::Wrong)
                && (self.signatures.is_empty() || any(|part| !signature::is_about_code(part)))
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// `SIGSEGV` alone is the signature of a crash that names no pass, so it must not cover those that do.
pub(super) fn is_bare_signal(part: &str) -> bool {
    (1..32).any(|signal| signal_hook::low_level::signal_name(signal) == Some(part))
        || part.strip_prefix("exit status ").is_some_and(|status| status.parse::<u8>().is_ok())
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    /// One pattern, or any number of names and globs.
    pub tests: Vec<TestMatcher>,
    pub failure: Failure,
    pub version: Option<VersionRange>,
    pub bug: Option<String>,
    pub reason: Option<String>,
    pub line: usize,
    /// Its position among the file's entries of its kind.
    pub position: usize,
}

impl Entry {
    /// Whether it is about one test, which it names.
    pub fn names_one_test(&self) -> bool {
        matches!(self.tests[..], [TestMatcher::Name(_)])
    }

    /// Why it covers everything or nothing, which its author cannot have meant.
    pub(super) fn mistake(&self) -> Option<&'static str> {
        let matches_all = |tests: &TestMatcher| matches!(tests, TestMatcher::Pattern(pattern) if pattern.is_match("\0") && pattern.is_match("") && !pattern.as_str().contains(".*"));
        match () {
            () if self.failure.signatures.iter().any(|part| part.trim().is_empty()) => {
                Some("an empty `signature` matches every failure")
            }
            () if self.tests.iter().any(matches_all) => {
                Some("this `pattern` matches every test; write `.*` if that is meant")
            }
            () if self.version.as_ref().is_some_and(VersionRange::is_empty) => {
                Some("no version is in this `version` range")
            }
            () => None,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct RawEntry {
    #[serde(default, deserialize_with = "strings")]
    test: Vec<String>,
    pattern: Option<String>,
    #[serde(default, deserialize_with = "outcomes")]
    outcome: Vec<Outcome>,
    #[serde(default, deserialize_with = "strings")]
    signature: Vec<String>,
    #[serde(default)]
    exact: bool,
    max_wrong: Option<usize>,
    version: Option<VersionRange>,
    bug: Option<String>,
    reason: Option<String>,
}

impl RawEntry {
    pub fn checked(self, kind: Kind, line: usize, position: usize) -> Result<Entry, String> {
        let Self { test, pattern, outcome: outcomes, signature: signatures, exact, max_wrong, version, bug, reason } =
            self;
        if let Some(test) = test.iter().find(|test| test.contains('@')) {
            return Err(format!(
                "`{test}` names a target; leave out the `@` part, since the file says which targets it is about"
            ));
        }
        let tests = match (test.is_empty(), pattern) {
            (false, None) => test
                .into_iter()
                .map(TestMatcher::name_or_glob)
                .collect::<Result<_, _>>()
                .map_err(|error| error.to_string())?,
            (true, Some(pattern)) => {
                vec![TestMatcher::Pattern(Regex::new(&pattern).map_err(|error| format!("bad `pattern`: {error}"))?)]
            }
            _ => return Err(format!("[[{kind}]] needs either `test` or `pattern`")),
        };
        if [&bug, &reason].into_iter().flatten().all(|text| text.trim().is_empty()) {
            return Err(format!("[[{kind}]] needs a `bug` link or a `reason`"));
        }
        let failure = Failure { outcomes, signatures, exact, max_wrong };
        let has = |outcome| failure.outcomes.contains(&outcome);
        let fault = match kind {
            Kind::Skip if failure != Failure::default() => "[[skip]] takes no `outcome` or `signature`",
            Kind::Known if failure.outcomes.is_empty() => "[[known]] needs an `outcome`",
            _ if has(Outcome::Error) => "an `error` cannot be known: the test or the harness is at fault, so fix that",
            _ if has(Outcome::Skip) => "`skip` is not a failure; a [[skip]] entry keeps a test from running",
            Kind::Flaky if has(Outcome::Pass) => "the `outcome` of a flake is how it fails",
            _ if has(Outcome::Pass) && !failure.is_pass() => "a test that both passes and fails belongs in [[flaky]]",
            _ if exact && failure.signatures.is_empty() => "`exact` needs a `signature`",
            _ if max_wrong.is_some() && !has(Outcome::Wrong) => "`max-wrong` needs the outcome `wrong`",
            _ => return Ok(Entry { kind, tests, failure, version, bug, reason, line, position }),
        };
        Err(fault.into())
    }
}

fn outcomes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Outcome>, D::Error> {
    strings(deserializer)?
        .into_iter()
        .map(|word| Outcome::deserialize(word.to_lowercase().into_deserializer()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use Outcome::{Crash, DeviceLost, Hang, Pass, Wrong};

    const ONE: &str = "a has wrong values [1 of 9, #00000001]";
    const OTHER: &str = "a has wrong values [1 of 9, #00000002]";
    const TWO: &str = "a has wrong values [2 of 9, #00000003]";
    const BOTH: &str = "a has wrong values [1 of 9, #00000001]; b has wrong values [1 of 9, #00000001]";

    fn written(outcomes: &[Outcome], parts: &[&str]) -> Failure {
        Failure {
            outcomes: outcomes.into(),
            signatures: parts.iter().map(|&part| part.into()).collect(),
            ..Failure::default()
        }
    }

    #[test]
    fn a_failure_covers_no_other() {
        let race = Failure::of(&[(Wrong, ONE), (Pass, ""), (Wrong, OTHER)]);
        for (failure, outcome, signature, covered) in [
            (&Failure::of(&[(Wrong, ONE)]), Wrong, ONE, true),
            (&Failure::of(&[(Wrong, ONE)]), Wrong, OTHER, false),
            (&Failure::of(&[(Wrong, ONE)]), Wrong, BOTH, false),
            (&Failure::of(&[(Crash, "i64 = add")]), Crash, "i64 = addrspacecast", false),
            (&Failure::of(&[(Crash, "a"), (Crash, "b")]), Crash, "b", true),
            (&Failure::of(&[(Crash, "a"), (Crash, "b")]), Crash, "c", false),
            (&race, Wrong, "a has wrong values [1 of 9, #00000009]", true),
            (&race, Wrong, TWO, false),
            (&written(&[Wrong], &["a has"]), Wrong, TWO, true),
            (&written(&[Wrong], &["a has"]), Wrong, BOTH, false),
            (&written(&[Wrong], &["a has", "b has"]), Wrong, BOTH, true),
            (&written(&[Crash], &["select"]), Crash, "Cannot select; sorry", true),
            (&written(&[Crash], &["SIGSEGV"]), Crash, "SIGSEGV", true),
            (&written(&[Crash], &["SIGSEGV"]), Crash, "SIGSEGV in sroa", false),
            (&written(&[], &[]), Hang, "", true),
            (&written(&[], &[]), Wrong, ONE, false),
            (&written(&[], &[]), DeviceLost, "", false),
        ] {
            assert_eq!(failure.covers(outcome, signature), covered, "{failure:?} and {signature}");
        }
    }
}
