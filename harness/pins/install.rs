//! Unpacks a pin's archives and links them into its folder.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::Arc;

use rattler::install::{InstallOptions, link_package_sync};
use rattler_conda_types::prefix::Prefix;

use super::{Cache, FetchError, Pin, Progress, marker};

impl Cache {
    /// A conda package writes its folder's path into its files, so it is installed in place, under a lock.
    pub(super) fn install_pin(
        &self,
        pin: &'static Pin,
        offline: bool,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<(), FetchError> {
        let folder = self.prefix(pin);
        let _lock = self.lock(&pin.folder(), &mut || progress(Progress::Waiting(pin.name.clone())))?;
        if marker::is_sound(&folder) {
            return Ok(());
        }
        let archives = self.checked_archives(pin, offline, progress)?;
        progress(Progress::Installing(pin.name.clone()));

        let unwritable = FetchError::writing(&folder);
        absent_is_fine(fs::remove_file(folder.join(marker::NAME))).map_err(&unwritable)?;
        absent_is_fine(fs::remove_dir_all(&folder)).map_err(&unwritable)?;
        let prefix = Prefix::create(&folder).map_err(&unwritable)?;
        let unpacked = folder.join("unpacked");
        let clobbered = Arc::default();
        for archive in archives {
            let failed = |error: &dyn std::error::Error| FetchError::Install {
                file: archive.display().to_string(),
                cause: with_causes(error),
            };
            rattler_package_streaming::fs::extract(&archive, &unpacked).map_err(|error| failed(&error))?;
            // rattler would use rayon's global pool, which panics if the machine has no threads left.
            let pool = rayon::ThreadPoolBuilder::new().build().map_err(|error| failed(&error))?;
            pool.install(|| link_package_sync(&unpacked, &prefix, Arc::clone(&clobbered), InstallOptions::default()))
                .map_err(|error| failed(&error))?;
            fs::remove_dir_all(&unpacked).map_err(&unwritable)?;
        }
        marker::write(&folder).map_err(&unwritable)
    }

    /// Takes a lock that lasts until the file is dropped or the process dies. Calls `waiting` if it is held.
    pub(super) fn lock(&self, name: &str, waiting: &mut dyn FnMut()) -> Result<File, FetchError> {
        let path = self.root.join("locks").join(name);
        let take = |waiting: &mut dyn FnMut()| {
            create_parent(&path)?;
            let file = File::options().create(true).append(true).open(&path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    waiting();
                    file.lock()?;
                }
                Err(TryLockError::Error(error)) => return Err(error),
            }
            Ok(file)
        };
        take(waiting).map_err(FetchError::writing(&path))
    }
}

pub(super) fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn absent_is_fine(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn with_causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
