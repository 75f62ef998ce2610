//! Ranges of driver and compiler versions, such as `>=22.3, <24`.
//!
//! These are not semantic versions: drivers use four parts, leading zeroes and suffixes.

use std::cmp::Ordering;

use serde::{Deserialize, Deserializer};

/// The orderings that a bound allows, and its version. It compares only as many parts as it has, so `22` is every 22.x.
type Bound = (&'static [Ordering], Vec<u64>);

/// One or more lists of bounds. A version is in the range if it meets all the bounds of one list.
#[derive(Clone, Debug)]
pub struct VersionRange(Vec<Vec<Bound>>);

const OPERATORS: [(&str, &[Ordering]); 6] = [
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
    ("=", &[Ordering::Equal]),
    ("", &[Ordering::Equal]),
];

impl<'de> Deserialize<'de> for VersionRange {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let texts = super::file::strings(deserializer)?;
        texts.iter().map(|text| bounds(text)).collect::<Result<_, _>>().map(Self).map_err(serde::de::Error::custom)
    }
}

fn bounds(text: &str) -> Result<Vec<Bound>, String> {
    let bound = |bound: &str| {
        let (allowed, version) =
            OPERATORS.iter().find_map(|(operator, allowed)| Some((*allowed, bound.trim().strip_prefix(operator)?)))?;
        let parts: Option<_> = version.trim().split('.').map(|part| part.parse().ok()).collect();
        Some((allowed, parts?))
    };
    let bounds: Option<_> = text.split(',').map(bound).collect();
    bounds.ok_or_else(|| format!("`{text}` is not a version range such as \"22.3\" or \">=15, <21\""))
}

/// The dotted numbers that a version starts with.
fn parts(version: &str) -> Vec<u64> {
    let numbers = version.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
    numbers.split('.').map_while(|part| part.parse().ok()).collect()
}

fn compare(parts: &[u64], bound: &[u64]) -> Ordering {
    parts.iter().chain(std::iter::repeat(&0)).take(bound.len()).cmp(bound)
}

impl VersionRange {
    /// An unknown version is in no range.
    pub fn contains(&self, version: &str) -> bool {
        let parts = parts(version);
        !parts.is_empty() && self.holds(&parts)
    }

    fn holds(&self, parts: &[u64]) -> bool {
        self.0.iter().any(|bounds| bounds.iter().all(|(allowed, bound)| allowed.contains(&compare(parts, bound))))
    }

    /// Whether all of the range is later than `version`.
    pub fn is_above(&self, version: &str) -> bool {
        let parts = parts(version);
        let is_later = |(allowed, bound): &Bound| match compare(&parts, bound) {
            Ordering::Less => !allowed.contains(&Ordering::Less),
            Ordering::Equal => *allowed == [Ordering::Greater],
            Ordering::Greater => false,
        };
        !parts.is_empty() && self.0.iter().all(|bounds| bounds.iter().any(is_later))
    }

    /// The least version of a range is 0, one of its bounds, or the version after one.
    pub fn is_empty(&self) -> bool {
        let next = |bound: &[u64]| {
            let mut next = bound.to_vec();
            next.last_mut().into_iter().for_each(|last| *last = last.saturating_add(1));
            next
        };
        !self.holds(&[0]) && !self.0.iter().flatten().any(|(_, bound)| self.holds(bound) || self.holds(&next(bound)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_compare_as_many_parts_as_they_have() {
        for (range, version, inside) in [
            ("22", "22.3.6", true),
            ("22.3", "22.30.0", false),
            (">=9, <14", "9.0.0", true),
            (">=9, <14", "14.0.6", false),
            ("<=22", "22.9", true),
            (">22", "22.9", false),
            (">= 535.104.5", "535.104.05", true),
            ("=26.1", "26.1.0-devel (git-1a2b)", true),
            (">=3.1.1", "3.1+debian", false),
            ("<23", "unknown", false),
        ] {
            assert_eq!(parsed(range).contains(version), inside, "{range} {version}");
        }
    }

    fn parsed(text: &str) -> VersionRange {
        VersionRange(text.split('|').map(|text| bounds(text).unwrap()).collect())
    }

    #[test]
    fn a_range_knows_whether_it_is_empty_and_whether_it_is_yet_to_come() {
        for (range, is_empty) in
            [(">=30,<10", true), (">22,<23", true), (">22.1,<23", false), ("<1", false), ("<0|7", false)]
        {
            assert_eq!(parsed(range).is_empty(), is_empty, "{range}");
        }
        for (range, is_above) in [(">=24.1,<25", false), (">=26", true), ("26", true), (">25", true), ("22|26", false)]
        {
            assert_eq!(parsed(range).is_above("25.0.7"), is_above, "{range}");
        }
    }

    #[test]
    fn other_spellings_are_refused() {
        for range in ["", "9-13", "^1", "1.x", ">=1 <2", "1,"] {
            assert!(bounds(range).is_err(), "{range}");
        }
    }
}
