//! The lock that keeps the jobs of one host from using a card at the same time.

use std::fs::{File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use crate::worker::Incomplete;
use crate::worker::interrupted;

const PAUSE: Duration = Duration::from_millis(5);
const VARIABLE: &str = "GAUNTLET_LOCK_DIR";

/// Waits for the card at `location`, which is locked until the file is closed.
pub fn take(location: &str, alone: bool) -> Result<File, Incomplete> {
    let path = path(location);
    let lock = || {
        let file = open(&path)?;
        loop {
            match if alone { file.try_lock() } else { file.try_lock_shared() } {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) if interrupted() => return Err(ErrorKind::Interrupted.into()),
                Err(TryLockError::WouldBlock) => thread::sleep(PAUSE),
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    };
    lock().map_err(|error: io::Error| {
        Incomplete(format!(
            "the card at {location} cannot be locked: {}: {error}; {VARIABLE} names another folder",
            path.display()
        ))
    })
}

/// Schedulers give each job its own `/tmp` and `/dev/shm`, but every user and job sees the card's folder in sysfs.
fn path(location: &str) -> PathBuf {
    let name = format!("gauntlet-card-{}.lock", location.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    let node = Path::new("/sys/bus/pci/devices").join(location);
    match env::var_os(VARIABLE).filter(|folder| !folder.is_empty()) {
        Some(folder) => Path::new(&folder).join(name),
        None if node.is_dir() => node,
        None => Path::new("/dev/shm").join(name),
    }
}

/// Reading is enough to lock a file, so it does not matter which user made it.
fn open(path: &Path) -> io::Result<File> {
    // Anyone can write to the folder, and opening a pipe would wait for ever.
    let open = || File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path);
    match open() {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        opened => return opened,
    }
    // It must be readable from the moment that it has its name, whatever the umask.
    let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.as_file().set_permissions(Permissions::from_mode(0o444))?;
    match draft.persist_noclobber(path) {
        Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
        _ => open(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_device_in_sysfs_can_be_locked() {
        let Some(Ok(device)) = std::fs::read_dir("/sys/bus/pci/devices").into_iter().flatten().next() else {
            return eprintln!("skipped: this machine has no PCI device");
        };
        let [first, second] = [(); 2].map(|()| super::open(&device.path()).unwrap());
        first.lock_shared().unwrap();
        assert!(second.try_lock().is_err());
    }
}
