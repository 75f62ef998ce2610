//! Outcome to verdict.

use crate::job::words;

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
