//! Pinned toolchains and software drivers: the lock file, and the cache that they are installed in.

#![cfg_attr(not(feature = "fetch"), allow(dead_code, reason = "errors and progress that only a download gives"))]

#[cfg(feature = "fetch")]
mod download;
#[cfg(feature = "fetch")]
mod install;
mod lock;
mod marker;
#[cfg(feature = "fetch")]
mod mirror;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

pub use lock::{LOCK, Package, Pin, Restriction};

use crate::input::Problem;

/// The folder beside the program in which `gauntlet pack` puts archives.
pub const BUNDLED: &str = "packages";

/// The folder that holds checked archives, installed pins and lock files.
#[derive(Clone, Debug)]
pub struct Cache {
    pub root: PathBuf,
    /// Whether pins run on this host. Where they do not, the system's tools serve.
    pub has_pins: bool,
}

/// How an installation is getting on.
#[derive(Clone, Debug)]
pub enum Progress {
    /// About to download a pin whose licence is not open.
    Restricted(String, &'static Restriction),
    /// About to download this many bytes for these pins.
    Planned {
        pins: Vec<String>,
        bytes: u64,
    },
    /// This many more bytes have arrived.
    Received(u64),
    /// Another process is installing this pin.
    Waiting(String),
    Installing(String),
    Done,
}

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("there is no home folder to keep toolchains in; set GAUNTLET_CACHE to a folder")]
    NoCache,
    #[error("there is no pin named {0}")]
    UnknownPin(String),
    #[error(
        "pins need x86-64 Linux, and GAUNTLET_NO_PINS unset; name a toolchain of this machine with --toolchain NAME=DIR"
    )]
    Platform,
    #[error("{0} is not in the cache, and --offline forbids fetching it; run `gauntlet fetch {0}` with a network")]
    Offline(String),
    #[cfg(not(feature = "fetch"))]
    #[error("{0} is not installed, and this program was built without the feature `fetch`")]
    NotBuilt(String),
    #[error("cannot write {}: {cause}; GAUNTLET_CACHE moves the cache", path.display())]
    Cache { path: PathBuf, cause: io::Error },
    #[error("cannot download {file}: {cause}")]
    Download { file: String, cause: String },
    #[error("cannot install {file}: {cause}")]
    Install { file: String, cause: String },
    #[error("cannot use the conda settings: {0}")]
    Settings(Problem),
}

impl FetchError {
    fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Cache { path: path.to_owned(), cause }
    }
}

impl Cache {
    /// `GAUNTLET_CACHE`, or else the user's cache folder. Nothing is created yet.
    pub fn locate() -> Result<Self, FetchError> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let root = variable("GAUNTLET_CACHE")
            .or_else(|| Some(variable("XDG_CACHE_HOME").filter(|path| path.is_absolute())?.join("gpu-gauntlet")))
            .or_else(|| Some(env::home_dir()?.join(".cache/gpu-gauntlet")))
            .ok_or(FetchError::NoCache)?;
        let has_pins = cfg!(all(target_os = "linux", target_arch = "x86_64")) && variable("GAUNTLET_NO_PINS").is_none();
        Ok(Self { root: std::path::absolute(&root).map_err(FetchError::writing(&root))?, has_pins })
    }

    /// The folder that a pin is, or will be, installed in.
    pub fn prefix(&self, pin: &'static Pin) -> PathBuf {
        self.root.join("pins").join(pin.folder())
    }

    pub fn is_installed(&self, pin: &str) -> bool {
        Pin::named(pin).is_some_and(|pin| marker::is_sound(&self.prefix(pin)))
    }

    /// The bytes that [`Self::install`] would download.
    pub fn download_size(&self, pins: &[String]) -> u64 {
        let absent = pins.iter().filter(|pin| !self.is_installed(pin)).filter_map(|pin| Pin::named(pin));
        self.bytes_to_fetch(absent)
    }

    fn bytes_to_fetch(&self, pins: impl Iterator<Item = &'static Pin>) -> u64 {
        let packages: BTreeSet<_> = pins.flat_map(Pin::packages).collect();
        packages.into_iter().filter(|&package| self.copies(package).next().is_none()).map(|package| package.size).sum()
    }

    fn archive(&self, package: Package) -> PathBuf {
        self.root.join("archives").join(package.file_name())
    }

    /// The files on this machine that have a package's name and size. Their contents are not checked.
    fn copies(&self, package: Package) -> impl Iterator<Item = PathBuf> {
        let bundled = env::current_exe().ok().map(|program| program.with_file_name(BUNDLED).join(package.file_name()));
        let places = bundled.into_iter().chain([self.archive(package)]);
        places.filter(move |path| fs::metadata(path).is_ok_and(|file| file.len() == package.size))
    }

    /// Installs those of `pins` that are not installed. With `offline`, only from archives already in the cache.
    pub fn install(
        &self,
        pins: &[String],
        offline: bool,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<(), FetchError> {
        let mut absent = named(pins)?;
        absent.retain(|pin| !self.is_installed(&pin.name));
        self.each(&absent, offline, progress, Self::install_pin)
    }

    /// The checked archives of `pins`, downloaded where they are not on this machine.
    pub fn archives(
        &self,
        pins: &[String],
        offline: bool,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<BTreeSet<PathBuf>, FetchError> {
        let mut archives = BTreeSet::new();
        self.each(&named(pins)?, offline, progress, |cache, pin, offline, progress| {
            archives.extend(cache.checked_archives(pin, offline, progress)?);
            Ok(())
        })?;
        Ok(archives)
    }

    /// Announces what `pins` need, then applies `action` to each.
    fn each(
        &self,
        pins: &[&'static Pin],
        offline: bool,
        progress: &mut dyn FnMut(Progress),
        mut action: impl FnMut(&Self, &'static Pin, bool, &mut dyn FnMut(Progress)) -> Result<(), FetchError>,
    ) -> Result<(), FetchError> {
        if pins.is_empty() {
            return Ok(());
        }
        if !self.has_pins {
            return Err(FetchError::Platform);
        }
        if !offline {
            for &pin in pins.iter().filter(|&&pin| self.bytes_to_fetch([pin].into_iter()) > 0) {
                pin.restriction().into_iter().for_each(|terms| progress(Progress::Restricted(pin.name.clone(), terms)));
            }
            let names = pins.iter().map(|pin| pin.name.clone()).collect();
            progress(Progress::Planned { pins: names, bytes: self.bytes_to_fetch(pins.iter().copied()) });
        }
        let result = pins.iter().try_for_each(|pin| action(self, pin, offline, progress));
        progress(Progress::Done);
        result
    }
}

#[cfg(not(feature = "fetch"))]
impl Cache {
    fn install_pin(&self, pin: &'static Pin, _: bool, _: &mut dyn FnMut(Progress)) -> Result<(), FetchError> {
        Err(FetchError::NotBuilt(pin.name.clone()))
    }

    fn checked_archives(&self, pin: &Pin, _: bool, _: &mut dyn FnMut(Progress)) -> Result<Vec<PathBuf>, FetchError> {
        Err(FetchError::NotBuilt(pin.name.clone()))
    }
}

/// The pins of these names, each once.
fn named(names: &[String]) -> Result<Vec<&'static Pin>, FetchError> {
    let firsts = names.iter().enumerate().filter(|(at, name)| !names[..*at].contains(name));
    firsts.map(|(_, name)| Pin::named(name).ok_or_else(|| FetchError::UnknownPin(name.clone()))).collect()
}
