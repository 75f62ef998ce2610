//! The lock file, which is built into the program.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::input::digest;

pub static LOCK: LazyLock<Lock> =
    LazyLock::new(|| toml::from_str(include_str!("lock.toml")).expect("a test checks the lock file"));

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Lock {
    pub channel: String,
    pub default_toolchain: String,
    pub software_fallbacks: Vec<String>,
    pub history: Vec<String>,
    /// By the name of the pin.
    restricted: BTreeMap<String, Restriction>,
    #[serde(rename = "pin")]
    pub pins: Vec<Pin>,
    /// By path within the channel, such as `linux-64/glslang-16.6.0-h1_0.conda`.
    #[serde(rename = "package")]
    packages: BTreeMap<String, Checksum>,
}

/// Packages that are installed together in one folder.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub name: String,
    pub version: String,
    packages: Vec<String>,
}

/// The terms of a pin whose licence is not open.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Restriction {
    pub licence: String,
    /// The variable with which a user does without the pin.
    pub variable: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Checksum {
    sha256: String,
    size: u64,
}

/// One archive of the channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Package {
    /// Its path within the channel.
    pub path: &'static str,
    pub sha256: &'static str,
    pub size: u64,
}

impl Package {
    pub fn file_name(self) -> &'static str {
        self.path.rsplit('/').next().unwrap_or(self.path)
    }
}

impl Pin {
    pub fn named(name: &str) -> Option<&'static Self> {
        LOCK.pins.iter().find(|pin| pin.name == name)
    }

    pub fn packages(&'static self) -> impl Iterator<Item = Package> {
        self.packages.iter().map(|path| {
            let checksum = &LOCK.packages[path];
            Package { path, sha256: &checksum.sha256, size: checksum.size }
        })
    }

    pub fn restriction(&self) -> Option<&'static Restriction> {
        LOCK.restricted.get(&self.name)
    }

    /// The variable with which the user has declined its licence, if it is set.
    pub fn declined_by(&self) -> Option<&'static str> {
        let variable = self.restriction()?.variable.as_str();
        std::env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0").then_some(variable)
    }

    /// Whether it holds the package of this name.
    pub fn has(&'static self, name: &str) -> bool {
        // A file is named `<name>-<version>-<build>`, and only the name may hold a dash.
        self.packages().any(|package| package.file_name().rsplitn(3, '-').last() == Some(name))
    }

    /// The name of its folder. That changes with its contents, so programs with different locks can share a cache.
    pub(super) fn folder(&'static self) -> String {
        let contents: String = self.packages().map(|package| package.sha256).collect();
        format!("{}-{}", self.name, &digest(contents)[..8])
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_package_is_listed_once_and_used() {
        let used: BTreeSet<_> = LOCK.pins.iter().flat_map(Pin::packages).collect();
        assert_eq!(used.len(), LOCK.packages.len());
        assert!(used.iter().all(|package| package.sha256.len() == 64 && package.size > 0));
    }

    #[test]
    fn a_package_is_known_by_its_whole_name() {
        let llvm = Pin::named("llvm-23").unwrap();
        assert!(llvm.has("clang") && llvm.has("clang-23"));
        assert!(!llvm.has("llvm-tools") && !llvm.has("libclang"));
    }
}
