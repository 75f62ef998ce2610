//! The lists of deqp-runner, which Mesa's CI uses.

pub mod import;
pub mod list;

use crate::job::Outcome;

/// deqp-runner's three ways to fail, and the outcomes that each stands for.
const FAILURES: [(&str, &[Outcome]); 3] = {
    use Outcome::*;
    [("Fail", &[Wrong, Changed, Invalid, Rejected, Accepted]), ("Crash", &[Crash, DeviceLost]), ("Timeout", &[Hang])]
};

pub fn failure_status(outcome: Outcome) -> &'static str {
    FAILURES.iter().find(|(_, outcomes)| outcomes.contains(&outcome)).map_or("Fail", |(status, _)| status)
}

/// A test's name as the first field of a line. deqp-runner knows no quoting, and a spreadsheet runs a
/// field that starts like a formula, so whatever could mislead either is percent-encoded.
pub fn field(name: &str) -> String {
    let mut field = String::with_capacity(name.len());
    for byte in name.bytes() {
        let marks: &[u8] = if field.is_empty() { b"._/" } else { b"._/+-@~:" };
        if byte.is_ascii_alphanumeric() || marks.contains(&byte) {
            field.push(byte.into());
        } else {
            field += &format!("%{byte:02X}");
        }
    }
    field
}
