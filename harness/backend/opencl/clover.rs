//! The assembly that Clover writes for AMD chips when asked. The API has no query for it.

use std::{fs, io};

use tempfile::TempDir;

use super::set_variable;

pub(super) struct Dumps {
    folder: TempDir,
}

impl Dumps {
    /// Must come before the first build, when Clover reads `CLOVER_DEBUG` once and for all.
    pub(super) fn enable() -> io::Result<Self> {
        let folder = tempfile::tempdir()?;
        set_variable("CLOVER_DEBUG", "native");
        set_variable("CLOVER_DEBUG_FILE", folder.path().join("dump"));
        Ok(Self { folder })
    }

    /// The assembly written since the last call.
    pub(super) fn take(&self) -> io::Result<String> {
        let mut text = String::new();
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            text += &String::from_utf8_lossy(&fs::read(&path)?);
            fs::remove_file(path)?;
        }
        Ok(text)
    }
}
