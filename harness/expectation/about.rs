//! The `[match]` table, which says what targets a file is about.

use globset::Glob;
use serde::{Deserialize, Deserializer};

use super::file::strings;
use super::index::is_glob;
use super::version::VersionRange;
use crate::backend::{Api, Identity};

/// A compiler, a device or a composed target that a file may be about.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    pub name: String,
    pub api: Api,
    pub driver: String,
    pub device: String,
    pub version: String,
}

impl Candidate {
    pub(super) fn new(name: &str, Identity { api, driver, device, version, .. }: &Identity) -> Self {
        Self { name: name.into(), api: *api, driver: driver.clone(), device: device.clone(), version: version.clone() }
    }
}

/// Every key that is given must fit.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Match {
    #[serde(default, deserialize_with = "globs")]
    target: Vec<Glob>,
    api: Option<Api>,
    #[serde(default, deserialize_with = "globs")]
    driver: Vec<Glob>,
    #[serde(default, deserialize_with = "globs")]
    device: Vec<Glob>,
    pub(super) version: Option<VersionRange>,
}

impl Match {
    /// About the one target of that name.
    pub(super) fn named(target: &str) -> Self {
        let name = globset::escape(&target.to_lowercase()).replace('\\', "?");
        Self { target: vec![Glob::new(&name).expect("an escaped name is a glob")], ..Self::default() }
    }

    pub fn fits(&self, candidate: &Candidate) -> bool {
        self.fits_any_version(candidate) && self.version.as_ref().is_none_or(|range| range.contains(&candidate.version))
    }

    /// Whether it fits this version or an earlier one.
    pub(super) fn fits_or_did(&self, candidate: &Candidate) -> bool {
        self.fits_any_version(candidate)
            && self.version.as_ref().is_none_or(|range| !range.is_above(&candidate.version))
    }

    fn fits_any_version(&self, candidate: &Candidate) -> bool {
        let any = |globs: &[Glob], word: &str| {
            let word = word.to_lowercase();
            let fits =
                |glob: &Glob| glob.glob() == word || is_glob(glob.glob()) && glob.compile_matcher().is_match(&word);
            globs.is_empty() || globs.iter().any(fits)
        };
        self.api.is_none_or(|api| api == candidate.api)
            && any(&self.driver, &candidate.driver)
            && any(&self.device, &candidate.device)
            && any(&self.target, &candidate.name)
    }

    /// Orders files from family to device: the greater is the more specific.
    pub fn specificity(&self) -> [bool; 7] {
        let (target, device) = (!self.target.is_empty(), !self.device.is_empty());
        [
            is_one(&self.target),
            is_one(&self.device),
            device,
            self.version.is_some(),
            target,
            !self.driver.is_empty(),
            self.api.is_some(),
        ]
    }

    pub fn names_target(&self) -> bool {
        !self.target.is_empty()
    }

    /// Whether it is about one target or one device, so that what is seen there may rewrite it.
    pub fn is_single(&self) -> bool {
        is_one(&self.target) || (is_one(&self.device) && is_one(&self.driver))
    }

    /// Says so if a `driver` is one letter away from one of `drivers`. Anyone may write a driver, so an unknown
    /// word alone is no mistake.
    pub(super) fn misspelt_driver(&self, drivers: &[&str]) -> Option<String> {
        let words = self.driver.iter().map(Glob::glob).filter(|word| !is_glob(word) && !drivers.contains(word));
        words.into_iter().find_map(|word| {
            let meant = drivers.iter().find(|driver| strsim::osa_distance(word, driver) == 1)?;
            Some(format!("no driver is called `{word}`; did you mean `{meant}`?"))
        })
    }
}

fn is_one(globs: &[Glob]) -> bool {
    matches!(globs, [glob] if !is_glob(glob.glob()))
}

fn globs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Glob>, D::Error> {
    strings(deserializer)?
        .iter()
        .map(|text| Glob::new(&text.to_lowercase()).map_err(serde::de::Error::custom))
        .collect()
}
