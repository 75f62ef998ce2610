//! Takes one case out of a suite, with the files that it reads and no others.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::load::parse;
use super::record::{Inexpressible, Record, TestFiles};
use super::{Case, Fingerprint, LoneSource, Scenario, native, piglit};
use crate::input::{Files, Problem, recording_reads, without_dots};
use crate::job::Job;

/// `case` as a test of its own that compiles the program of `job` exactly as it is. If `job` has no commands, the test
/// only compiles. The file that holds the program comes first, and a `scenario.toml` last.
pub fn with_program(case: &Case, job: &Job, title: &str, bugs: &[String]) -> Result<TestFiles, Inexpressible> {
    match (&job.work.programs[..], &case.record) {
        ([] | [_, _, ..], _) => Inexpressible::because("it has several programs"),
        (_, Some(record)) => record.with_program(job, title, bugs),
        (_, None) => native::CompileOnly.with_program(job, title, bugs),
    }
}

/// A file for piglit's own tester. A test that came from piglit keeps its own header.
pub fn as_piglit(case: &Case, job: &Job) -> Result<String, Inexpressible> {
    match with_program(case, job, "", &[]).as_deref() {
        Ok([(_, whole)]) => Ok(String::from_utf8_lossy(whole).into_owned()),
        _ => piglit::write(job),
    }
}

/// The files of `case`, whose job is `job`, each under a relative path that keeps their layout. The other cases of its
/// file are left out. Every other file is copied byte for byte.
pub fn extract(files: Files, scenario: &Scenario, case: &Case, job: &Job) -> Result<TestFiles, Problem> {
    let Scenario { file, title, bugs, .. } = scenario;
    // The command line may have added flags or a processor, which the case's own file does not hold.
    if (case.lower)().is_ok_and(|own| (&own.work.arch, &own.work.programs) != (&job.work.arch, &job.work.programs))
        && let Ok(written) = with_program(case, job, title, bugs)
    {
        return Ok(written);
    }
    let own = match case.record.as_ref().map(|record| record.alone(&case.name, title, bugs)) {
        Some(Some(text)) => text.into_bytes(),
        Some(None) => return with_program(case, job, title, bugs).map_err(|why| Problem::in_file(file, why)),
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
