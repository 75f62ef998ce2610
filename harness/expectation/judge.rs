//! The rules that turn what happened in a test into a verdict.

use super::baseline::{Baseline, Ran, Reach};
use super::entry::is_bare_signal;
use super::{Entry, File};
use crate::input::Problem;
use crate::job::{Outcome, Part, words};

words! {
    /// What an outcome means, given what is known.
    Verdict {
        Ok = "ok",
        Known = "known",
        Regressed = "regressed",
        Fixed = "fixed",
        Flaky = "flaky",
        Skipped = "skipped",
        Missing = "missing",
    }
}

/// An entry, and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct EntryRef<'a> {
    pub file: &'a File,
    pub entry: &'a Entry,
    /// The part of the target that its file is about. `None` if that is a composed target as a whole.
    pub part: Option<Part>,
}

impl EntryRef<'_> {
    /// `None` is any part.
    pub fn is_about(&self, part: Option<Part>) -> bool {
        self.part.zip(part).is_none_or(|(own, other)| own == other)
    }
}

/// What is expected of one test.
#[derive(Debug, Default)]
pub struct Expected<'a> {
    /// More than one only where several are equally specific, or about different parts.
    pub known: Vec<EntryRef<'a>>,
    pub flaky: Vec<EntryRef<'a>>,
    pub skip: Option<EntryRef<'a>>,
    /// How far it got when the baseline was accepted.
    pub ran: Option<(&'a Baseline, &'a Ran)>,
    pub has_baseline: bool,
    /// Whether the case names no processor and is compiled for the executor's, not for the compiler's default.
    pub has_other_processor: bool,
}

/// What happened in a test.
pub struct Facts<'a> {
    /// The outcome and signature of each attempt that counts.
    pub attempts: Vec<(Outcome, &'a str)>,
    /// The part at fault, where that is known.
    pub part: Option<Part>,
    /// `None` if no compiler or driver was put to the test.
    pub reach: Option<Reach>,
    /// Whether it expects values that were not looked at.
    pub values_left_out: bool,
    /// Whether it was not checked that a device would load the code.
    pub load_left_out: bool,
}

/// What a verdict rests on.
#[derive(Clone, Copy, Debug)]
pub enum Ground<'a> {
    Entry(EntryRef<'a>),
    Baseline(&'a Baseline, &'a Ran),
}

impl<'a> Expected<'a> {
    /// Without the entries about other parts, which cover no failure of this one.
    pub fn of_part(&self, part: Option<Part>) -> Self {
        let own = |entries: &[EntryRef<'a>]| entries.iter().copied().filter(|cited| cited.is_about(part)).collect();
        Self { known: own(&self.known), flaky: own(&self.flaky), ..*self }
    }

    /// The `[[known]]` entry that covers this failure.
    pub fn known_as(&self, outcome: Outcome, signature: &str) -> Option<EntryRef<'a>> {
        self.known.iter().copied().find(|cited| cited.entry.failure.covers(outcome, signature))
    }

    /// The `[[flaky]]` entry that covers this failure.
    pub fn flaky_as(&self, outcome: Outcome, signature: &str) -> Option<EntryRef<'a>> {
        self.flaky.iter().copied().find(|cited| cited.entry.failure.covers(outcome, signature))
    }

    /// A `[[known]]` entry by which the test must fail. A compiler's failure for one processor may not hold for another.
    pub fn known_failure(&self) -> Option<EntryRef<'a>> {
        let may_pass = |cited: &EntryRef| self.has_other_processor && cited.part == Some(Part::Compiler);
        self.known.iter().copied().find(|cited| !cited.entry.failure.is_pass() && !may_pass(cited))
    }

    /// A `flaky` verdict has a ground only if every failure is listed.
    pub fn judge(&self, facts: &Facts) -> (Verdict, Option<Ground<'a>>) {
        let own = self.of_part(facts.part);
        let any = |outcome| facts.attempts.iter().any(|attempt| attempt.0 == outcome);
        let failures: Vec<_> = facts.attempts.iter().copied().filter(|(outcome, _)| outcome.is_failure()).collect();
        let all = |covering: &dyn Fn(Outcome, &str) -> Option<EntryRef<'a>>| {
            let entries: Option<Vec<_>> =
                failures.iter().map(|&(outcome, signature)| covering(outcome, signature)).collect();
            entries?.first().copied()
        };
        let nearest = own.known.first().or(own.flaky.first()).copied();
        // A bare signal does not say where it came, so only the depth tells a crash in compiling from one in executing.
        let is_bare = !failures.is_empty() && failures.iter().all(|(_, signature)| is_bare_signal(signature));
        let lost = self.ran.filter(|(_, ran)| match facts.reach {
            Some(reach) if is_bare => reach.depth != ran.reach.depth && !any(Outcome::Pass),
            reach => failures.is_empty() && self.skip.is_none() && reach < Some(ran.reach),
        });
        if let Some((baseline, ran)) = lost {
            return (Verdict::Regressed, Some(Ground::Baseline(baseline, ran)));
        }
        let (verdict, entry) = match self.known_failure() {
            _ if any(Outcome::Error) => (Verdict::Regressed, None),
            _ if !failures.is_empty() && any(Outcome::Pass) => {
                let listed =
                    |outcome, signature: &str| own.flaky_as(outcome, signature).or(own.known_as(outcome, signature));
                (Verdict::Flaky, all(&listed))
            }
            _ if !failures.is_empty() => match all(&|outcome, signature| own.known_as(outcome, signature)) {
                Some(known) => (Verdict::Known, Some(known)),
                None => (Verdict::Regressed, nearest),
            },
            _ if !any(Outcome::Pass) => (Verdict::Skipped, self.skip.or(nearest)),
            Some(known) if facts.values_left_out && known.entry.failure.needs_execution() => {
                (Verdict::Skipped, Some(known))
            }
            Some(known) if facts.load_left_out && known.entry.failure.may_be(Outcome::Invalid) => {
                (Verdict::Skipped, Some(known))
            }
            Some(known) if self.flaky.is_empty() => (Verdict::Fixed, Some(known)),
            _ => (Verdict::Ok, nearest),
        };
        (verdict, entry.map(Ground::Entry))
    }

    /// Two equally specific entries that disagree.
    pub fn conflict(&self) -> Option<Problem> {
        let (first, others) = self.known.split_first()?;
        let other =
            others.iter().find(|other| other.part == first.part && other.entry.failure != first.entry.failure)?;
        let message = format!(
            "conflicts with {}:{}, which expects another failure of the same test",
            other.file.path.display(),
            other.entry.line
        );
        Some(Problem::at_line(&first.file.path, first.entry.line, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Depth::{self, Compiled, Executed};
    use Outcome::{Crash, DeviceLost, Error, Hang, Pass, Skip, Wrong};

    const ENTRIES: &str = r#"
        known = [
            { test = "crash", outcome = "crash", signature = "FrameIndex", reason = "r" },
            { test = "hang", outcome = ["hang", "device-lost"], reason = "r" },
            { test = "signal", outcome = "crash", signature = "SIGSEGV", reason = "r" },
            { test = "pass", outcome = "pass", reason = "r" },
            { test = "value", outcome = "wrong", signature = "(out)", reason = "r" },
            { test = "rule", outcome = "wrong", signature = "the code lacks", reason = "r" },
        ]
        flaky = [{ test = "flake", outcome = "crash", reason = "r" }]
        skip = [{ test = "skip", reason = "r" }]"#;

    /// The verdict, and whether it has a ground. `tests` picks entries, and `before` is the baseline's depth.
    fn judge(tests: &str, attempts: &[(Outcome, &str)], depth: Depth, before: Option<Depth>) -> (Verdict, bool) {
        let (file, baseline) = (File::parse("t.toml".as_ref(), ENTRIES).unwrap(), Baseline::default());
        let reach = |depth| Reach { depth, fully_checked: true };
        let of_kind = |kind: &str| -> Vec<_> {
            let entries = tests.split(' ').flat_map(|test| file.entries_for(test));
            entries
                .filter(|entry| entry.kind.word() == kind)
                .map(|entry| EntryRef { file: &file, entry, part: None })
                .collect()
        };
        let ran = before.map(|depth| Ran { reach: reach(depth), suite: String::new(), line: 1 });
        let (known, flaky, skip) = (of_kind("known"), of_kind("flaky"), of_kind("skip").pop());
        let expected = Expected {
            known,
            flaky,
            skip,
            ran: ran.as_ref().map(|ran| (&baseline, ran)),
            has_baseline: true,
            has_other_processor: false,
        };
        let reach = (attempts[0].0 != Skip).then(|| reach(depth));
        let (verdict, ground) = expected.judge(&Facts {
            attempts: attempts.into(),
            part: None,
            reach,
            values_left_out: depth == Compiled,
            load_left_out: false,
        });
        (verdict, ground.is_some())
    }

    #[test]
    fn verdicts() {
        let (frame, pass) = ((Crash, "Cannot select: FrameIndex<0>"), (Pass, ""));
        for (attempts, tests, verdict) in [
            (vec![pass], "", Verdict::Ok),
            (vec![pass], "pass", Verdict::Ok),
            (vec![pass], "crash", Verdict::Fixed),
            (vec![pass], "crash flake", Verdict::Ok),
            (vec![(Skip, "")], "crash", Verdict::Skipped),
            (vec![frame], "crash", Verdict::Known),
            (vec![frame], "pass", Verdict::Regressed),
            (vec![(Crash, "SIGSEGV")], "crash", Verdict::Regressed),
            (vec![(Wrong, "FrameIndex")], "crash", Verdict::Regressed),
            (vec![(Wrong, ""), frame], "crash", Verdict::Regressed),
            (vec![(Hang, "")], "hang", Verdict::Known),
            (vec![(DeviceLost, "")], "hang", Verdict::Known),
            (vec![(Wrong, ""), (Crash, "")], "", Verdict::Regressed),
            (vec![(Wrong, ""), (Skip, "")], "", Verdict::Regressed),
            (vec![(Crash, ""); 3], "flake", Verdict::Regressed),
            (vec![(Error, ""), pass], "flake", Verdict::Regressed),
        ] {
            assert_eq!(judge(tests, &attempts, Executed, None).0, verdict, "{attempts:?} against {tests}");
        }
    }

    #[test]
    fn a_flake_is_listed_only_if_each_of_its_failures_is() {
        for (failures, is_listed) in [(vec![Crash], true), (vec![Hang], false), (vec![Crash, Wrong], false)] {
            let attempts: Vec<_> = failures.iter().chain(&[Pass]).map(|&outcome| (outcome, "")).collect();
            assert_eq!(judge("flake", &attempts, Executed, None), (Verdict::Flaky, is_listed), "{failures:?}");
        }
    }

    #[test]
    fn compiling_fixes_no_failure_that_needs_execution() {
        for (test, verdict) in [
            ("value", Verdict::Skipped),
            ("hang", Verdict::Skipped),
            ("rule", Verdict::Fixed),
            ("crash", Verdict::Fixed),
        ] {
            assert_eq!(judge(test, &[(Pass, "")], Compiled, None).0, verdict, "{test}");
        }
    }

    #[test]
    fn a_bare_signal_at_another_depth_than_the_baseline_is_another_crash() {
        let crash = |depth, before| judge("signal", &[(Crash, "SIGSEGV")], depth, Some(before)).0;
        assert_eq!([crash(Executed, Executed), crash(Compiled, Compiled)], [Verdict::Known; 2]);
        assert_eq!([crash(Compiled, Executed), crash(Executed, Compiled)], [Verdict::Regressed; 2]);
    }

    #[test]
    fn doing_less_than_the_baseline_is_a_regression_unless_a_skip_is_listed() {
        for (outcome, depth, before, tests, verdict) in [
            (Pass, Executed, Compiled, "", Verdict::Ok),
            (Pass, Compiled, Executed, "", Verdict::Regressed),
            (Pass, Compiled, Executed, "crash", Verdict::Regressed),
            (Skip, Compiled, Compiled, "crash", Verdict::Regressed),
            (Skip, Compiled, Executed, "skip", Verdict::Skipped),
            (Hang, Compiled, Executed, "hang", Verdict::Known),
        ] {
            assert_eq!(
                judge(tests, &[(outcome, "")], depth, Some(before)).0,
                verdict,
                "{outcome} {depth} after {before}"
            );
        }
    }
}
