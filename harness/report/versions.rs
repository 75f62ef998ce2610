//! Which targets are versions of the same compiler or driver.

use super::overview::Column;
use crate::journal::TargetRecord;
use crate::targets::Origin;

/// A name that the versions of one compiler, or of one driver for one chip, have in common.
pub fn series(column: &Column) -> String {
    let target = &column.target;
    // One Mesa drives a drm-shim chip through several back ends, and only the name tells which.
    let on_shim = target.origin == Origin::System && target.is_device && !target.executes;
    match &target.identity {
        Some(identity) if !on_shim => {
            let compiler = compiler_family(target);
            let api = if target.is_device { identity.api.word() } else { "" };
            let chip = identity.arch.as_ref().filter(|_| target.origin == Origin::Mesa).unwrap_or(&identity.device);
            let words = [&compiler, api, &identity.driver, chip];
            words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
        }
        _ => target.name.to_string(),
    }
}

/// As in `llvm +`, for a composed target. Empty for any other.
pub fn compiler_family(target: &TargetRecord) -> String {
    let mut compilers = target.identity.iter().flat_map(|identity| &identity.compilers);
    let family = compilers.find(|compiler| !compiler.is_front_end).map_or("llvm", |compiler| &compiler.identity.driver);
    target.name.compiler().map(|_| format!("{family} +")).unwrap_or_default()
}

/// Sorts the targets of a series from old to new.
pub fn age(column: &Column) -> impl Ord + use<> {
    (numbers(column.version()), numbers(&column.target.name), column.run.manifest.started)
}

fn numbers(text: &str) -> Vec<u64> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}
