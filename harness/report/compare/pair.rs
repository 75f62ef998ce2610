//! Which target of the new run takes the place of which target of the old one.

use crate::journal::Run;
use crate::report::overview::Column;
use crate::report::versions;

/// An old and a new target. One is `None` where the other has no counterpart.
pub type Pair<'c, 'r> = (Option<&'c Column<'r>>, Option<&'c Column<'r>>);

/// What two targets may have in common, from the surest sign to the weakest.
const LIKENESSES: [fn(&Column) -> String; 4] = [
    |column| column.label.clone(),
    |column| column.target.name.parts().map(without_version).collect::<Vec<_>>().join("+"),
    versions::series,
    // The user's own build of a driver or compiler, under any name.
    |column| match &column.target.identity {
        Some(it) => format!("{} {} {} {}", versions::compiler_family(&column.target), it.api, it.driver, it.device),
        None => column.label.clone(),
    },
];

/// Pairs targets that are alike, and never guesses between several. The only target of each run is a pair.
pub fn find<'c, 'r>(old: &'c [Column<'r>], new: &'c [Column<'r>]) -> Vec<Pair<'c, 'r>> {
    if let ([old], [new]) = (old, new) {
        return vec![(Some(old), Some(new))];
    }
    let mut pairs: Vec<Pair> = old.iter().map(|old| (Some(old), None)).collect();
    let mut free: Vec<_> = new.iter().collect();
    for likeness in LIKENESSES {
        let keys: Vec<_> = pairs.iter().map(|(old, new)| old.filter(|_| new.is_none()).map(likeness)).collect();
        for (pair, key) in pairs.iter_mut().zip(&keys) {
            let mut fits = (0..free.len()).filter(|&place| Some(likeness(free[place])) == *key);
            let rivals = keys.iter().filter(|other| *other == key).count();
            if let (Some(place), None, 1) = (fits.next(), fits.next(), rivals) {
                pair.1 = Some(free.remove(place));
            }
        }
    }
    pairs.extend(free.into_iter().map(|new| (None, Some(new))));
    pairs
}

/// Whether `new` ran on a later build of something that `old` ran on. Runs on other cards are a lab's other machines,
/// even if they share a compiler.
pub fn is_successor(old: &Run, new: &Run) -> bool {
    let (mut old, mut new) = (Column::all(old), Column::all(new));
    if old.iter().any(Column::is_hardware) && new.iter().any(Column::is_hardware) {
        old.retain(Column::is_hardware);
        new.retain(Column::is_hardware);
    }
    let are_alike = |a, b| LIKENESSES.iter().any(|likeness| likeness(a) == likeness(b));
    old.iter().any(|old| new.iter().any(|new| are_alike(old, new)))
}

#[derive(Debug, thiserror::Error)]
#[error("the {side} run has no target `{name}`; it has {present}")]
pub struct UnknownTarget {
    side: &'static str,
    name: String,
    present: String,
}

/// The pairs that the user named.
pub fn named<'c, 'r>(
    old: &'c [Column<'r>],
    new: &'c [Column<'r>],
    names: &[(String, String)],
) -> Result<Vec<Pair<'c, 'r>>, UnknownTarget> {
    let pick = |columns: &'c [Column<'r>], name: &str, side| {
        columns.iter().find(|column| column.label == name).ok_or_else(|| {
            let labels: Vec<_> = columns.iter().map(|column| &*column.label).collect();
            UnknownTarget { side, name: name.to_owned(), present: labels.join(", ") }
        })
    };
    names.iter().map(|(a, b)| Ok((Some(pick(old, a, "old")?), Some(pick(new, b, "new")?)))).collect()
}

/// `llvm-21` and `lavapipe-system` without their last word.
fn without_version(name: &str) -> &str {
    match name.split_once('-') {
        Some((stem, version)) if version == "system" || version.chars().all(|c| c.is_ascii_digit() || c == '.') => stem,
        _ => name,
    }
}
