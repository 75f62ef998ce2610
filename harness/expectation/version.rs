//! Ranges of driver and compiler versions, such as `>=22.3, <24`.
//!
//! These are not semantic versions: drivers use four parts, leading zeroes and suffixes.

use std::cmp::Ordering;

use serde::Deserialize;

/// Bounds that must all hold. A bound compares only as many parts as it has, so `22` is every 22.x.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct VersionRange(Vec<(&'static [Ordering], Vec<u64>)>);

const OPERATORS: [(&str, &[Ordering]); 6] = [
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
    ("=", &[Ordering::Equal]),
    ("", &[Ordering::Equal]),
];

impl TryFrom<String> for VersionRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let bound = |bound: &str| {
            let (allowed, version) = OPERATORS
                .iter()
                .find_map(|(operator, allowed)| Some((*allowed, bound.trim().strip_prefix(operator)?)))?;
            let parts: Option<_> = version.trim().split('.').map(|part| part.parse().ok()).collect();
            Some((allowed, parts?))
        };
        let bounds: Option<_> = text.split(',').map(bound).collect();
        bounds.map(Self).ok_or_else(|| format!("`{text}` is not a version range such as \"22.3\" or \">=15, <21\""))
    }
}

impl VersionRange {
    /// Whether the dotted numbers that `version` starts with are in the range. An unknown version is in none.
    pub fn contains(&self, version: &str) -> bool {
        let numbers = version.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
        let parts: Vec<u64> = numbers.split('.').map_while(|part| part.parse().ok()).collect();
        !parts.is_empty()
            && self.0.iter().all(|(allowed, bound)| {
                let padded = parts.iter().chain(std::iter::repeat(&0)).take(bound.len());
                allowed.contains(&padded.cmp(bound))
            })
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
            assert_eq!(
                VersionRange::try_from(range.to_owned()).unwrap().contains(version),
                inside,
                "{range} {version}"
            );
        }
    }

    #[test]
    fn other_spellings_are_refused() {
        for range in ["", "9-13", "^1", "1.x", ">=1 <2", "1,"] {
            assert!(VersionRange::try_from(range.to_owned()).is_err(), "{range}");
        }
    }
}
