//! The rules that turn attempts into a verdict.

use super::file::Entry;
use crate::job::{Outcome, words};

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

/// Judges the outcome and signature of each attempt that counts. `listed_flaky` matters only to a
/// known failure that passes; whether a `flaky` verdict fails the gate is the gate's question.
pub fn judge(attempts: &[(Outcome, &str)], known: &[&Entry], listed_flaky: bool) -> Verdict {
    let any = |outcome| attempts.iter().any(|attempt| attempt.0 == outcome);
    let failures: Vec<_> = attempts.iter().filter(|(outcome, _)| outcome.is_failure()).collect();
    let foretold =
        |(outcome, signature): &&(Outcome, &str)| known.iter().any(|entry| entry.foretells(*outcome, signature));
    match (any(Outcome::Pass), failures.is_empty()) {
        _ if attempts.is_empty() => Verdict::Missing,
        _ if any(Outcome::Error) => Verdict::Regressed,
        (true, false) => Verdict::Flaky,
        (true, true) if !listed_flaky && known.iter().any(|entry| entry.expects_failure()) => Verdict::Fixed,
        (true, true) => Verdict::Ok,
        (false, true) => Verdict::Skipped,
        (false, false) if failures.iter().all(foretold) => Verdict::Known,
        (false, false) => Verdict::Regressed,
    }
}

#[cfg(test)]
mod tests {
    use super::super::file::File;
    use super::*;
    use Outcome::{Crash, DeviceLost, Error, Hang, Pass, Skip, Wrong};

    #[test]
    fn verdicts() {
        let text = r#"known = [
            { test = "a", outcome = "crash", signature = "FrameIndex", reason = "r" },
            { test = "a", outcome = ["hang", "device-lost"], reason = "r" },
            { test = "a", outcome = "pass", reason = "r" },
        ]"#;
        let file = File::parse("t.toml".as_ref(), text).unwrap();
        let [crash, hang, pass] = [0, 1, 2].map(|index| vec![&file.entries[index]]);
        let none = Vec::new();
        let frame = (Crash, "Cannot select: FrameIndex<0>");
        for (attempts, known, listed_flaky, verdict) in [
            (vec![], &none, false, Verdict::Missing),
            (vec![(Pass, "")], &none, false, Verdict::Ok),
            (vec![(Pass, "")], &pass, false, Verdict::Ok),
            (vec![(Pass, "")], &crash, false, Verdict::Fixed),
            (vec![(Pass, "")], &crash, true, Verdict::Ok),
            (vec![(Skip, "")], &crash, false, Verdict::Skipped),
            (vec![frame], &crash, false, Verdict::Known),
            (vec![frame], &pass, false, Verdict::Regressed),
            (vec![(Crash, "SIGSEGV")], &crash, false, Verdict::Regressed),
            (vec![(Wrong, "FrameIndex")], &crash, false, Verdict::Regressed),
            (vec![(Wrong, ""), frame], &crash, false, Verdict::Regressed),
            (vec![(Hang, "")], &hang, false, Verdict::Known),
            (vec![(DeviceLost, "")], &hang, false, Verdict::Known),
            (vec![(Wrong, ""), (Pass, "")], &none, false, Verdict::Flaky),
            (vec![(Wrong, ""), (Crash, "")], &none, false, Verdict::Regressed),
            (vec![(Wrong, ""), (Skip, "")], &none, false, Verdict::Regressed),
            (vec![(Crash, ""); 3], &none, true, Verdict::Regressed),
            (vec![(Error, ""), (Pass, "")], &none, true, Verdict::Regressed),
        ] {
            assert_eq!(judge(&attempts, known, listed_flaky), verdict, "{attempts:?} against {known:?}");
        }
    }
}
