//! Writes a file whole or not at all.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::Problem;

/// Replaces a file in one step and waits for the disk, so that a failure leaves the old contents whole.
pub fn write_whole(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Problem> {
    let write = || {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let draft = draft_of(&path, contents.as_ref())?;
        if let Ok(old) = fs::metadata(&path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        fs::File::open(path.parent().unwrap_or(&path))?.sync_all()
    };
    write().map_err(|error| Problem::unwritable(path, &error))
}

/// As [`write_whole`], for a file that can be made again, so that it does not wait for the disk.
pub fn write_unsynced(path: &Path, contents: &[u8]) -> Result<(), Problem> {
    let written = draft_of(path, contents).and_then(|draft| Ok(draft.persist(path)?));
    written.map(drop).map_err(|error| Problem::unwritable(path, &error))
}

/// Creates a file in one step. It fails if anything has that name, even if that appeared only just now.
pub fn write_new(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Problem> {
    let write = || -> std::io::Result<()> {
        let draft = draft_of(path, contents.as_ref())?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(path)?;
        Ok(())
    };
    write().map_err(|error| Problem::unwritable(path, &error))
}

/// A hidden file beside `path` that holds `contents`. It is deleted unless it is renamed.
pub fn draft_of(path: &Path, contents: &[u8]) -> std::io::Result<tempfile::NamedTempFile> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let draft = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
    draft.as_file().write_all(contents)?;
    Ok(draft)
}
