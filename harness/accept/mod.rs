//! Writes what a run found into a folder of expectations: entries, snapshots and baselines.

mod baseline;
mod entries;
mod snapshots;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::expectation::{Expectations, compilers, edit};
use crate::input::Problem;
use crate::job::Outcome;
use crate::journal::{Record, Run};
use crate::plan::Filter;
use crate::scenario::Root;
use crate::targets::TargetName;
use entries::Acceptance;

pub struct Request<'a> {
    pub run: &'a Run,
    /// The folders of expectations, of which the last is `folder`, the one to edit.
    pub roots: &'a [Root],
    pub folder: &'a Path,
    pub filters: Vec<Filter>,
    pub reason: Option<String>,
    pub bug: Option<String>,
    /// Whether first snapshots are taken on installed drivers too.
    pub snapshots: bool,
}

/// Makes the edits. Returns a line for each, and for each result that cannot be accepted.
pub fn accept(request: &Request) -> Result<Vec<String>, Vec<Problem>> {
    let &Request { run, roots, folder, .. } = request;
    let _lock = edit::lock(folder)?;
    let mut by_target = BTreeMap::<&TargetName, Vec<&Record>>::new();
    for record in run.records.iter().filter(|record| Filter::any_selects(&request.filters, &record.test)) {
        by_target.entry(&record.target).or_default().push(record);
    }
    let (faulty, mut targets): (Vec<_>, Vec<_>) = run.manifest.targets.iter().partition(|target| target.is_faulty);
    faulty.iter().for_each(|target| drop(by_target.remove(&target.name)));
    // A composed target inherits from its parts, and a further card from the first, so those are written first.
    targets.sort_by_key(|target| (target.name.compiler().is_some(), target.name.card().is_some()));

    let mut said = Vec::new();
    let mut expectations = Expectations::load(roots)?;
    for target in targets {
        let (Some(identity), Some(records)) = (&target.identity, by_target.get(&target.name)) else { continue };
        said.extend(snapshots::take(request, target, records, &expectations)?);
        for compiler in compilers(&target.name, identity).map(Some).chain([None]) {
            // An entry that is removed may uncover a more general one, which the second pass overrides.
            for _ in 0..2 {
                let changes =
                    Acceptance { request, name: &target.name, identity, records, compiler }.write(&expectations)?;
                if changes.is_empty() {
                    break;
                }
                said.extend(changes);
                expectations = Expectations::load(roots)?;
            }
        }
    }
    said.extend(baseline::record(run, &by_target, folder, &expectations)?);
    if said.is_empty() {
        said.push(format!("Nothing to accept: {} already says what the run found", folder.display()));
    }
    said.extend(
        faulty.iter().map(|target| format!("not accepted, since the target failed outside its tests: {}", target.name)),
    );
    let errors = run.records.iter().filter(|record| record.outcome == Outcome::Error);
    said.extend(
        errors.map(|record| format!("not accepted, since the test or the harness is at fault: {}", record.test)),
    );
    Ok(said)
}

/// A run may come from another machine, so its names are not trusted as paths.
fn inside(run: &Run, folder: &Path, name: impl AsRef<Path>) -> Result<PathBuf, Problem> {
    let name = name.as_ref();
    if name.components().all(|part| matches!(part, Component::Normal(_))) {
        return Ok(folder.join(name));
    }
    Err(Problem::in_file(&run.folder, format!("names {}, which is outside {}", name.display(), folder.display())))
}
