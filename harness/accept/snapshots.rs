//! Stores the code of a run's tests as their snapshots.

use super::{Request, inside};
use crate::expectation::{Expectations, Facts};
use crate::input::{Files, Problem, write_whole};
use crate::job::{Outcome, Role};
use crate::journal::{Record, TargetRecord};
use crate::oracle::snapshot;

/// Returns a line for each file that it wrote.
pub fn take(
    request: &Request,
    target: &TargetRecord,
    records: &[&Record],
    expectations: &Expectations,
) -> Result<Vec<String>, Problem> {
    let has_changed =
        |(outcome, signature): &(Outcome, &str)| *outcome == Outcome::Changed || signature.ends_with(snapshot::DIFFERS);
    let takes_first = request.snapshots || target.is_own() || target.is_pinned();
    let is_wanted = |record: &Record| {
        record.counted().iter().all(has_changed)
            || takes_first && record.evidence.has_snapshot && !record.outcome.is_failure()
    };
    let (run, mut said) = (request.run, Vec::new());
    // Identical cards share the first one's.
    for record in
        records.iter().filter(|record| target.name.card().is_none() && record.reach().is_some() && is_wanted(record))
    {
        let Some(code) = record.evidence.files.get(&Role::Code) else { continue };
        let code = Files::Disk.text(&inside(run, &run.folder, code)?)?;
        let stored = expectations.snapshot(&record.test);
        if stored.is_none_or(|stored| snapshot::code_of(&stored).trim_end() != code.trim_end()) {
            let path = inside(run, request.folder, snapshot::path(&record.test))?;
            write_whole(&path, snapshot::file_text(&code))?;
            said.push(format!("{}: snapshot", path.display()));
        }
    }
    Ok(said)
}

/// What would have happened, had the test's code been its snapshot.
pub fn with_new_snapshot(record: &Record) -> Facts<'_> {
    let mut facts = record.facts();
    if facts.attempts.iter().all(|attempt| attempt.0 == Outcome::Changed)
        && record.evidence.files.contains_key(&Role::Code)
    {
        (facts.attempts, facts.part) = (vec![(Outcome::Pass, "")], None);
    }
    for (_, signature) in &mut facts.attempts {
        *signature =
            signature.strip_suffix(snapshot::DIFFERS).and_then(|rest| rest.strip_suffix("; ")).unwrap_or(signature);
    }
    facts
}
