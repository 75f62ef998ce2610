//! Keeps what the pinned glslang and spirv-as made for a device. A compiler under test never comes here.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::Invocation;
use crate::input::digest;
use crate::job::{Program, Stop};
use crate::targets::pins::Cache;

/// The validated module that `build` gives, from the cache if it was built before. A tool's path holds
/// the hash of its pin. A cache that is damaged or cannot be written only costs the time.
pub(super) fn remembered(
    compiler: &Invocation,
    validator: &[String],
    program: &Program,
    build: impl FnOnce() -> Result<Vec<u8>, Stop>,
) -> Result<Vec<u8>, Stop> {
    // A flag may bring in a file that the key does not cover.
    let Some(cache) = Cache::locate().ok().filter(|_| program.flags.is_empty()) else { return build() };
    let key = digest(format!("{:?}{validator:?}{:?}{}", compiler.argv(""), program.passes, compiler.input));
    let path = cache.root.join("spirv").join(key);
    if let Some(module) = load(&path) {
        return Ok(module);
    }
    build().inspect(|module| drop(store(&path, module)))
}

/// A file is the module's hash in hexadecimal, and then the module.
fn load(path: &Path) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    let (hash, module) = bytes.split_at_checked(64)?;
    (hash == digest(module).as_bytes()).then(|| module.to_vec())
}

fn store(path: &Path, module: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&[digest(module).as_bytes(), module].concat())?;
    draft.persist(path)?;
    Ok(())
}
