//! Joins the shards of one plan into one run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io;
use std::path::Path;

use super::files;
use crate::input::Problem;
use crate::journal::{Manifest, Run, TargetRecord};
use crate::targets::Origin;

/// Writes the run that `shards` make together into `folder`. A shard that is not among them is recorded as missing.
pub fn merge(mut shards: Vec<Run>, folder: &Path) -> Result<Run, Problem> {
    shards.sort_by_key(shard_of);
    let mut manifest = joined_manifest(&shards)?;
    let mut records = Vec::new();
    let mut taken = HashSet::new();
    for mut shard in shards {
        carry_files(&mut shard, folder, &mut taken, &mut manifest.warnings)?;
        records.append(&mut shard.records);
    }
    records.sort_by(|a, b| a.test.cmp(&b.test));
    let run = Run { folder: folder.to_owned(), manifest, records };
    run.save()?;
    Ok(run)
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
        whole.started = whole.started.min(part.started);
        whole.stand_in |= part.stand_in;
        whole.scenarios.extend(part.scenarios.clone());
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
fn difference(a: &Run, b: &Run) -> Option<&'static str> {
    let (left, right) = (&a.manifest, &b.manifest);
    let checks = [
        (left.gauntlet != right.gauntlet, "another version of gauntlet ran it"),
        (left.suite_digest != right.suite_digest, "its suite differs"),
        (left.plan.digest != right.plan.digest, "its filters or targets select other tests"),
        (shard_of(a)[1] != shard_of(b)[1], "it was cut into another number of shards"),
        (left.require != right.require, "its --require differs"),
    ];
    checks.into_iter().find_map(|(differs, what)| differs.then_some(what))
}

/// Machines of a lab hold their cards at different addresses, but one gate judges one build.
fn join_target(whole: &mut Manifest, new: &TargetRecord) -> Result<(), String> {
    let Some(known) = whole.targets.iter_mut().find(|known| known.name == new.name) else {
        whole.targets.push(new.clone());
        return Ok(());
    };
    let build = |target: &TargetRecord| {
        let identity = target.identity.as_ref()?;
        let kind = if identity.hardware { " on hardware" } else { "" };
        Some(format!("{} {}{kind}", identity.driver, identity.version))
    };
    match (build(known), build(new)) {
        (_, None) => {}
        (None, Some(_)) => *known = new.clone(),
        (Some(theirs), Some(ours)) if theirs != ours => {
            return Err(format!("ran {} as {ours}, and another shard as {theirs}; run all on one build", new.name));
        }
        // Two nightly builds of a compiler have one version. Its details hold a hash of each tool.
        _ if !new.is_device && known.origin == Origin::Own && known.identity != new.identity => {
            return Err(format!("ran another build of {} than another shard did; run all on one build", new.name));
        }
        _ => {
            known.executes &= new.executes;
            // Machines that installed the same package may well differ in some other library.
            if known.build != new.build {
                let doubt = format!("the shards ran {} at one version, but not from the same files", new.name);
                add_new(&mut whole.warnings, &[doubt]);
            }
        }
    }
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
        let Some(source) = files::locate(shard, name) else {
            warnings.push(format!("shard {k}/{n} names the file {name}, which is not in its folder"));
            moved.insert(name.clone(), None);
            continue;
        };
        let is_reserved = !name.contains('/') || name.starts_with("report/") || name.starts_with("shards/");
        let copy = if !is_reserved && taken.insert(name.clone()) { name.clone() } else { format!("shards/{k}/{name}") };
        files::write(&folder.join(&copy), |out| io::copy(&mut File::open(source)?, out).map(drop))?;
        moved.insert(name.clone(), Some(copy));
    }
    for files in shard.records.iter_mut().map(|record| &mut record.evidence.files) {
        *files =
            std::mem::take(files).into_iter().filter_map(|(role, name)| Some((role, moved[&name].clone()?))).collect();
    }
    Ok(())
}
