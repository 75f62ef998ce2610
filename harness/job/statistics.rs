//! What the statistics of compiled code mean. Each driver has its own names, so they are known by their words.

use std::collections::BTreeMap;

use super::Artifact;

fn has_any(name: &str, words: &[&str]) -> bool {
    name.split(['-', '/']).any(|word| words.contains(&word))
}

/// Whether it tells how many threads fit on the GPU at a time.
fn is_occupancy(name: &str) -> bool {
    has_any(name, &["waves", "warps", "subgroups", "threads", "occupancy"])
}

/// For every other statistic, less is better. ACO's `vopd` counts the instructions that issue in pairs.
pub fn is_more_better(name: &str) -> bool {
    is_occupancy(name) || name == "vopd"
}

/// The statistics of several functions or shaders as one: the most registers and memory that any of them holds, the
/// least occupancy, and the sum of all else.
pub fn joined<'a>(figures: impl Iterator<Item = (&'a str, u64)>) -> BTreeMap<String, u64> {
    let is_held = |name| has_any(name, &["vgprs", "agprs", "sgprs", "gprs", "registers", "scratch", "lds"]);
    let mut all = BTreeMap::<String, u64>::new();
    for (name, value) in figures {
        match all.get_mut(name) {
            None => _ = all.insert(name.to_owned(), value),
            Some(least) if is_occupancy(name) => *least = value.min(*least),
            Some(most) if is_held(name) && !name.starts_with("spilled") => *most = value.max(*most),
            Some(total) => *total = total.saturating_add(value),
        }
    }
    all
}

/// Those of a test: of the last code that was made of each of its programs.
pub fn of_test(artifacts: &[Artifact]) -> BTreeMap<String, u64> {
    let kind = artifacts.last().map(|artifact| artifact.kind);
    let last: BTreeMap<_, _> =
        artifacts.iter().filter(|it| Some(it.kind) == kind).map(|it| (it.program, &it.stats)).collect();
    joined(last.into_values().flatten().map(|(name, value)| (name.as_str(), *value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stage_counts_once() {
        let names = ["copies", "subgroups-per-simd", "vgprs"].map(String::from);
        let artifact = |program, values: [u64; 3]| Artifact {
            program,
            stats: names.clone().into_iter().zip(values).collect(),
            ..Artifact::default()
        };
        let stats = of_test(&[artifact(0, [1, 8, 64]), artifact(1, [2, 16, 32]), artifact(1, [2, 16, 32])]);
        assert_eq!(Vec::from_iter(stats.into_values()), [3, 8, 64]);
    }
}
