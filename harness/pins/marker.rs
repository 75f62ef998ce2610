//! The file that says an installation was finished, and by which later damage shows.
//!
//! Its first line is the folder's own path, which is written into libraries, so a moved cache is not
//! installed. Each further line is the size and path of a program, library or driver manifest.

use std::fs;
use std::path::Path;

pub(super) const NAME: &str = "installed";

pub(super) fn is_sound(prefix: &Path) -> bool {
    let Ok(text) = fs::read_to_string(prefix.join(NAME)) else { return false };
    let whole = |line: &str| {
        line.split_once(' ').is_some_and(|(size, path)| {
            fs::metadata(prefix.join(path)).is_ok_and(|file| size.parse() == Ok(file.len()))
        })
    };
    // Two jobs may reach one cache by different links. Neither must delete the pin that the other is using.
    let is_here = |written: &str| fs::canonicalize(written).ok() == prefix.canonicalize().ok();
    text.split_once('\n').is_some_and(|(written, files)| is_here(written) && files.lines().all(whole))
}

#[cfg(feature = "fetch")]
pub(super) fn write(prefix: &Path) -> std::io::Result<()> {
    let mut text = format!("{}\n", prefix.display());
    for folder in ["bin", "lib", "lib/pocl", "etc/OpenCL/vendors", "share/vulkan/icd.d"] {
        for entry in fs::read_dir(prefix.join(folder)).into_iter().flatten() {
            let entry = entry?;
            if let Some(file) = fs::metadata(entry.path()).ok().filter(fs::Metadata::is_file) {
                text += &format!("{} {folder}/{}\n", file.len(), entry.file_name().display());
            }
        }
    }
    let draft = prefix.join(NAME).with_extension("part");
    fs::write(&draft, text)?;
    // After a power loss the marker must not be on disk without the files that it vouches for.
    rustix::fs::syncfs(fs::File::open(prefix)?)?;
    fs::rename(draft, prefix.join(NAME))
}
