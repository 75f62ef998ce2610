//! Which targets are versions of the same compiler or driver, and which failures are the same bug.

use std::collections::BTreeMap;

use super::overview::Column;
use crate::journal::{Record, TargetRecord};
use crate::oracle::signature::without_counts;
use crate::oracle::snapshot;
use crate::targets::Origin;

/// Targets that differ in one part only.
pub struct Strip {
    pub name: String,
    /// From old to new. Builds of one version stand in the order given.
    pub steps: Vec<Step>,
}

#[derive(serde::Serialize)]
pub struct Step {
    /// An index into the columns.
    pub target: usize,
    /// The name and the version of the part that varies.
    name: String,
    version: String,
    /// Whether no release lies between the step before and this one.
    follows: bool,
}

/// A compiler or an executor within a target.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Part<'a> {
    /// What its versions have in common.
    family: String,
    name: &'a str,
    version: &'a str,
}

/// A name that the versions of one compiler, or of one driver for one chip, have in common.
pub fn series(column: &Column) -> String {
    let compiler = compiler_family(&column.target);
    match family(&column.target) {
        Some(family) => format!("{compiler} {family}").trim().to_owned(),
        None => column.target.name.to_string(),
    }
}

/// That of the last part of a target, if its identity tells.
fn family(target: &TargetRecord) -> Option<String> {
    // One Mesa drives a drm-shim chip through several back ends, and only the name tells which.
    let on_shim = target.origin == Origin::System && target.is_device && !target.executes;
    let identity = target.identity.as_ref().filter(|_| !on_shim)?;
    let api = if target.is_device { identity.api.word() } else { "" };
    let chip = identity.arch.as_ref().filter(|_| target.origin == Origin::Mesa).unwrap_or(&identity.device);
    Some([api, &identity.driver, chip].into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
}

/// As in `llvm +`, for a composed target. Empty for any other.
pub fn compiler_family(target: &TargetRecord) -> String {
    let mut compilers = target.identity.iter().flat_map(|identity| &identity.compilers);
    let family = compilers.find(|compiler| !compiler.is_front_end).map_or("llvm", |compiler| &compiler.identity.driver);
    target.name.compiler().map(|_| format!("{family} +")).unwrap_or_default()
}

/// The last part of a target, and the compiler that makes its code if that is not its own.
fn parts<'a>(column: &'a Column) -> (Part<'a>, Option<Part<'a>>) {
    let target = &*column.target;
    let name = target.name.last_part();
    let last = Part { family: family(target).unwrap_or_else(|| name.to_owned()), name, version: column.version() };
    let compilers = target.identity.iter().flat_map(|identity| &identity.compilers);
    let compiler = compilers.min_by_key(|compiler| compiler.is_front_end).map(|compiler| Part {
        family: compiler.identity.driver.clone(),
        name: &compiler.name,
        version: &compiler.identity.version,
    });
    // The first release recorded a composed target's compiler only in its name.
    let named = |name: &'a str| Part { family: "llvm".into(), name, version: name.trim_start_matches("llvm-") };
    (last, compiler.or(target.name.compiler().map(named)))
}

/// Every set of two or more targets in which one part varies, or none.
pub fn strips(columns: &[Column]) -> Vec<Strip> {
    let parts: Vec<_> = columns.iter().map(parts).collect();
    let mut sets = BTreeMap::<_, Vec<_>>::new();
    for (index, (last, compiler)) in parts.iter().enumerate() {
        sets.entry((&last.family, compiler.as_ref(), false)).or_default().push((index, last));
        if let Some(compiler) = compiler {
            sets.entry((&compiler.family, Some(last), true)).or_default().push((index, compiler));
        }
    }
    let strips = sets.into_iter().filter_map(|((family, fixed, is_compiler), mut set)| {
        let varies = set.iter().any(|(_, part)| *part != set[0].1);
        let name = match fixed {
            // Nothing tells which part was rebuilt, so one strip stands for both.
            _ if set.len() < 2 || !varies && is_compiler => return None,
            _ if !varies => format!("builds of {}", columns[set[0].0].target.name),
            Some(fixed) => format!("{family}, {} {}", if is_compiler { "on" } else { "with" }, fixed.name),
            None => family.clone(),
        };
        set.sort_by_cached_key(|&(index, part)| (release(part.version), order_given(columns, index, part)));
        let step = |(place, &(target, part)): (usize, &(usize, &Part))| Step {
            target,
            name: if varies { part.name.to_owned() } else { columns[target].target.name.to_string() },
            version: part.version.to_owned(),
            follows: place > 0 && part.follows(set[place - 1].1),
        };
        Some(Strip { name, steps: set.iter().enumerate().map(step).collect() })
    });
    strips.collect()
}

/// Where a part's run was among the runs, and where it was on that run's command line.
fn order_given(columns: &[Column], index: usize, part: &Part) -> impl Ord + use<> {
    let Column { run, target, .. } = &columns[index];
    let selection = &run.manifest.selection;
    let mut asked = selection.named.iter().map(|name| name.as_str()).chain(selection.sets.iter().map(String::as_str));
    // The name of a build of Mesa starts the names of its targets.
    let is_meant = |name: &str| name == part.name || part.name.starts_with(&format!("{name}-"));
    let exact = asked.clone().position(|name| *name == *target.name);
    (columns.iter().position(|other| std::ptr::eq(other.run, *run)), exact.or_else(|| asked.position(is_meant)))
}

impl Part<'_> {
    /// A name such as `llvm-21` stands for a whole major version. Of any other, only the version is sure.
    fn follows(&self, earlier: &Self) -> bool {
        let major = |part: &Self| {
            release(part.version).first().copied().filter(|major| part.name.ends_with(&format!("-{major}")))
        };
        release(self.version) == release(earlier.version)
            || major(self).zip(major(earlier)).is_some_and(|(ours, theirs)| ours - theirs == 1)
    }
}

/// The dotted numbers that a version starts with. What follows them, such as a commit, has no order.
pub fn release(version: &str) -> Vec<u64> {
    let dotted = version.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
    dotted.split('.').map_while(|digits| digits.parse().ok()).collect()
}

/// The signature of the bug that a result shows, without the counts that vary within one bug. An `error` says nothing
/// about the target, and neither does the lack of a snapshot.
pub fn bug(record: &Record) -> Option<String> {
    let is_bug = record.ran() && record.outcome.is_failure() && record.signature != snapshot::ABSENT;
    is_bug.then(|| super::text::line(&without_counts(&record.signature)))
}
