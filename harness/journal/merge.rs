//! Joins the shards of one plan into one run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;

use super::{Manifest, Run, TargetRecord};
use crate::input::{Problem, write_unsynced};

/// Shards that belong together. One that is not among them is recorded as missing.
pub struct Merge {
    shards: Vec<Run>,
    manifest: Manifest,
}

impl Merge {
    pub fn of(mut shards: Vec<Run>) -> Result<Self, Problem> {
        shards.sort_by_key(shard_of);
        Ok(Self { manifest: joined_manifest(&shards)?, shards })
    }

    /// Writes the run that the shards make together into `folder`.
    pub fn write(self, folder: &Path) -> Result<Run, Problem> {
        let Self { shards, mut manifest } = self;
        let (mut records, mut taken) = (Vec::new(), HashSet::new());
        for mut shard in shards {
            carry_files(&mut shard, folder, &mut taken, &mut manifest.warnings)?;
            records.append(&mut shard.records);
        }
        records.sort_by(|a, b| a.test.cmp(&b.test));
        let run = Run { folder: folder.to_owned(), manifest, records };
        run.save()?;
        Ok(run)
    }
}

/// `[K, N]`. A whole run is its plan's only shard.
fn shard_of(run: &Run) -> [u32; 2] {
    run.manifest.plan.shard.unwrap_or([1, 1])
}

fn joined_manifest(shards: &[Run]) -> Result<Manifest, Problem> {
    let first = &shards[0];
    let mut whole = Manifest { targets: Vec::new(), ..first.manifest.clone() };
    let mut owners = HashMap::new();
    for (place, shard) in shards.iter().enumerate() {
        let refuse = |why: String| Problem::in_file(&shard.folder, why);
        let other = first.folder.display();
        if let Some(what) = difference(first, shard) {
            return Err(refuse(format!("is from another plan than {other}: {what}")));
        }
        if let Some(twin) = shards[..place].last().filter(|previous| shard_of(previous) == shard_of(shard)) {
            let [k, n] = shard_of(shard);
            return Err(refuse(format!("is shard {k}/{n}, and so is {}; give each shard once", twin.folder.display())));
        }
        for record in &shard.records {
            if let Some(owner) = owners.insert(&record.test, &shard.folder) {
                return Err(refuse(format!("holds {}, and so does {}", record.test, owner.display())));
            }
        }
        let part = &shard.manifest;
        for target in &part.targets {
            join_target(&mut whole, target).map_err(refuse)?;
        }
        if part.label != whole.label {
            add_new(
                &mut whole.warnings,
                &[format!("{} has another label than {other}, whose label is kept", shard.folder.display())],
            );
        }
        whole.started = whole.started.min(part.started);
        whole.software_fallback |= part.software_fallback;
        whole.scenarios.extend(part.scenarios.clone());
        whole.selection.some_cards |= part.selection.some_cards;
        add_new(&mut whole.unusable, &part.unusable);
        add_new(&mut whole.faults_while_running, &part.faults_while_running);
        add_new(&mut whole.faults, &part.faults);
        add_new(&mut whole.warnings, &part.warnings);
    }
    let [_, count] = shard_of(first);
    let present: HashSet<_> = shards.iter().map(shard_of).collect();
    whole.plan.missing_shards.extend((1..=count).map(|k| [k, count]).filter(|shard| !present.contains(shard)));
    whole.plan.shard = None;
    whole.plan.tests = owners.into_keys().cloned().collect();
    whole.plan.tests.sort();
    Ok(whole)
}

/// Why two runs are not shards of one plan.
fn difference(a: &Run, b: &Run) -> Option<String> {
    let checks = [
        (shard_of(a)[1] != shard_of(b)[1], "it was cut into another number of shards"),
        (a.manifest.settings.expectations != b.manifest.settings.expectations, "its expectations differ"),
    ];
    a.manifest
        .difference(&b.manifest)
        .or(checks.into_iter().find_map(|(differs, what)| differs.then(|| what.to_owned())))
}

/// Machines of a lab hold their cards at different addresses, but one gate judges one build on one kind of card.
fn join_target(whole: &mut Manifest, new: &TargetRecord) -> Result<(), String> {
    let Some(known) = whole.targets.iter_mut().find(|known| known.name == new.name) else {
        whole.targets.push(new.clone());
        return Ok(());
    };
    if let Some(difference) = known.difference(new) {
        return Err(format!(
            "does not fit the other shards: {difference}; run all on one build, with the same cards and settings"
        ));
    }
    let (baseline, is_faulty) = (known.baseline.take().or(new.baseline.clone()), known.is_faulty || new.is_faulty);
    if known.identity.is_none() {
        *known = new.clone();
    }
    known.executes &= new.executes || new.identity.is_none();
    (known.baseline, known.is_faulty) = (baseline, is_faulty);
    Ok(())
}

fn add_new(all: &mut Vec<String>, more: &[String]) {
    let known: HashSet<_> = all.iter().collect();
    let new: Vec<_> = more.iter().filter(|line| !known.contains(line)).cloned().collect();
    all.extend(new);
}

/// Copies the files that the shard's records name. One keeps its path unless another shard took that.
fn carry_files(
    shard: &mut Run,
    folder: &Path,
    taken: &mut HashSet<String>,
    warnings: &mut Vec<String>,
) -> Result<(), Problem> {
    let [k, n] = shard_of(shard);
    let mut moved = BTreeMap::new();
    for name in shard.records.iter().flat_map(|record| record.evidence.files.values()) {
        if moved.contains_key(name) {
            continue;
        }
        let Some(source) = shard.locate(name) else {
            warnings.push(format!("shard {k}/{n} names the file {name}, which is not in its folder"));
            moved.insert(name.clone(), None);
            continue;
        };
        let is_reserved = !name.contains('/') || name.starts_with("report/") || name.starts_with("shards/");
        let copy = if !is_reserved && taken.insert(name.clone()) { name.clone() } else { format!("shards/{k}/{name}") };
        write_unsynced(&folder.join(&copy), &fs::read(&source).map_err(|error| Problem::unreadable(&source, &error))?)?;
        moved.insert(name.clone(), Some(copy));
    }
    for files in shard.records.iter_mut().map(|record| &mut record.evidence.files) {
        *files =
            std::mem::take(files).into_iter().filter_map(|(role, name)| Some((role, moved[&name].clone()?))).collect();
    }
    Ok(())
}
