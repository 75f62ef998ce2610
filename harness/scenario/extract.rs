//! Takes one case out of a suite, with the files that it reads and no others.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::load::{Fingerprint, parse};
use super::{Case, LoneSource, Scenario};
use crate::input::{Files, Problem, recording_reads, without_dots};

/// The files of `case`, each under a relative path that keeps their layout. Of a `scenario.toml`, only that
/// case is written. Every other file is copied byte for byte.
pub fn extract(files: Files, scenario: &Scenario, case: &Case) -> Result<Vec<(String, Vec<u8>)>, Problem> {
    let file = &scenario.file;
    let own = match &case.recipe {
        Some(recipe) => recipe.alone(scenario, &case.name).into_bytes(),
        None => files.bytes(file)?,
    };
    let text = crate::input::source_text(file, &own)?;
    let (loaded, reads) =
        recording_reads(|| parse(files, file, &text, Some(&LoneSource::default()), &mut Fingerprint::default()));
    if let Some(problem) = loaded.err().into_iter().flatten().next() {
        return Err(problem);
    }

    // A file that is named by an absolute path belongs to this machine, and a copy would not be found.
    let folder = file.parent().unwrap_or(Path::new(""));
    let relative = |path: &Path| path.strip_prefix(folder).ok().filter(|rest| rest.is_relative()).map(without_dots);
    let mut found = BTreeMap::new();
    for path in &reads {
        found.extend(relative(path).map(|name| files.bytes(path).map(|bytes| (name, bytes))).transpose()?);
    }
    found.extend(relative(file).map(|name| (name, own)));

    // The scenario lies as many folders deep as its files reach upwards.
    let steps_up = |name: &PathBuf| name.components().filter(|part| *part == Component::ParentDir).count();
    let depth = found.keys().map(steps_up).max().unwrap_or(0);
    let whole = match files {
        Files::Disk => folder.join(".").canonicalize().map_err(|error| Problem::unreadable(folder, &error))?,
        Files::Embedded(_) => folder.to_owned(),
    };
    let parts: Vec<_> = whole.components().filter(|part| matches!(part, Component::Normal(_))).collect();
    let above = parts.len().checked_sub(depth).ok_or_else(|| Problem::in_file(file, "names a file above the root"))?;
    let home: PathBuf = parts[above..].iter().collect();
    Ok(found.into_iter().map(|(name, bytes)| (without_dots(&home.join(name)).display().to_string(), bytes)).collect())
}
