//! What a result says of how its input was taken.

use crate::job::{Job, Observation};

/// How each such line of a result's `detail` starts.
pub const NOTE: &str = "Note: ";

/// Adds the notes to a result's `detail`.
pub fn add_notes(detail: &mut String, job: &Job, seen: &Observation) {
    let assumed = seen.assumed_processor.iter().map(|name| format!("No processor was named, so {name} was assumed"));
    let unknown = (!seen.unknown_flags.is_empty()).then(|| {
        format!("This clang does not know these flags, which were left out: {}", seen.unknown_flags.join(" "))
    });
    for note in assumed.chain(unknown).chain(job.notes.iter().cloned()) {
        detail.extend([if detail.is_empty() { "" } else { "\n" }, NOTE, &note]);
    }
}
