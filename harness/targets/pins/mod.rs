//! Pinned toolchains and software drivers: the lock file, and the cache that they are installed in.

use std::path::PathBuf;

/// The folder that holds checked archives, installed pins and lock files.
#[derive(Clone, Debug)]
pub struct Cache {
    pub root: PathBuf,
}

/// How an installation is getting on.
#[derive(Clone, Debug)]
pub enum Progress {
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
    #[error("{0}")]
    Failed(String),
}

impl Cache {
    /// `GAUNTLET_CACHE`, or else the user's cache folder. Nothing is created yet.
    pub fn locate() -> Result<Self, FetchError> {
        todo!()
    }

    pub fn is_installed(&self, _pin: &str) -> bool {
        todo!()
    }

    /// The bytes that [`Self::install`] would download.
    pub fn download_size(&self, _pins: &[String]) -> u64 {
        todo!()
    }

    /// Installs those of `pins` that are not installed. With `offline`, only from archives already in the cache.
    pub fn install(
        &self,
        _pins: &[String],
        _offline: bool,
        _progress: &mut dyn FnMut(Progress),
    ) -> Result<(), FetchError> {
        todo!()
    }
}
