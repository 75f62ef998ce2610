//! Tells two builds of a compiler or driver apart, whatever their version strings say.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use object::{Object, ObjectSegment, ReadCache};
use sha2::{Digest, Sha256};

use super::{Origin, Target};
use crate::input::{digest, hex, is_shortage};

/// Libraries that a worker loads and that are no part of a driver: the language runtimes, the loaders, and what
/// drivers use for compression, parsing and windows. They differ between machines that have the same driver.
const SYSTEM_LIBRARIES: &str = "
    libc libm libmvec libdl libpthread librt libresolv libutil libgcc_s libstdc++ libc++ libc++abi libunwind libatomic
    libgomp libvulkan libOpenCL libz libzstd liblzma liblz4 libbz2 libxml2 libexpat libiconv libcharset libtinfo libtinfow
    libncurses libncursesw libedit libbsd libmd libffi libz3 libelf libltdl libnuma libhwloc libsensors libpciaccess
    libudev libsystemd libcap libgcrypt libgpg-error libselinux libpcre2-8 libdbus-1 libdisplay-info libxshmfence";
const SYSTEM_PREFIXES: &[&str] =
    &["ld-", "libc-2", "libm-2", "libelf-", "libnss_", "libicu", "libX", "libxcb", "libwayland-", "libVkLayer_"];

const TOOL_LIBRARIES: [&str; 4] = ["libLLVM", "libclang", "libglslang", "libSPIRV"];

impl Target {
    /// A hash of the builds of its own files, which does not depend on where or when they were installed.
    /// `loaded` are the libraries of its worker. It is empty for a pin, whose version says it all.
    pub fn build(&self, loaded: &[String]) -> io::Result<String> {
        let mut files = Vec::new();
        if self.origin != Origin::Pinned {
            files.extend(loaded.iter().map(PathBuf::from).filter(|path| !is_system_library(path)));
            files.extend(self.parts.executor.iter().filter_map(|executor| executor.library.clone()));
        }
        let compilers = self.parts.compilers.iter().chain(self.parts.front_end());
        for compiler in compilers.filter(|compiler| compiler.version.is_none()) {
            files.extend(compiler.kind.entry().programs.iter().filter_map(|name| compiler.program(name)));
            let Some(folder) = &compiler.path else { continue };
            files.extend(folder.is_file().then(|| folder.clone()));
            for libraries in ["lib", "lib64"] {
                let entries = unless_absent(fs::read_dir(folder.join(libraries)))?.into_iter().flatten().flatten();
                files.extend(entries.map(|entry| entry.path()).filter(|path| is_tool_library(path)));
            }
        }
        let files: BTreeSet<_> = files.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let mut builds = BTreeSet::new();
        for path in files {
            builds.extend(unless_absent(build_of(&path))?);
        }
        Ok(if builds.is_empty() { String::new() } else { digest(Vec::from_iter(builds).join(" "))[..16].to_owned() })
    }
}

/// Only a shortage is an error, since it would change the hash from one run to the next.
fn unless_absent<T>(read: io::Result<T>) -> io::Result<Option<T>> {
    read.map(Some).or_else(|error| if is_shortage(&error) { Err(error) } else { Ok(None) })
}

fn is_system_library(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.split(".so").next().unwrap_or_default();
    SYSTEM_LIBRARIES.split_whitespace().any(|known| known == stem)
        || SYSTEM_PREFIXES.iter().any(|prefix| stem.starts_with(prefix))
}

fn is_tool_library(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.contains(".so") && TOOL_LIBRARIES.iter().any(|prefix| name.starts_with(prefix))
}

/// A file's GNU build id. Without one, a hash of the segments that are loaded, or of all of a script.
fn build_of(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let cache = ReadCache::new(&file);
    let ranges: Vec<_> = match object::File::parse(&cache) {
        Ok(elf) => match elf.build_id() {
            Ok(Some(id)) => return Ok(hex(id)),
            _ => elf.segments().map(|segment| segment.file_range()).collect(),
        },
        Err(_) => vec![(0, u64::MAX)],
    };
    let (mut hash, mut chunk) = (Sha256::new(), vec![0; 256 << 10]);
    for (offset, length) in ranges {
        file.seek(SeekFrom::Start(offset))?;
        let mut range = (&file).take(length);
        while let length @ 1.. = range.read(&mut chunk)? {
            hash.update(&chunk[..length]);
        }
    }
    Ok(hex(&hash.finalize()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_drivers_libraries_are_not_taken_for_the_systems() {
        let is_system = |name| super::is_system_library(name);
        for name in ["/lib/libc.so.6", "/lib/libstdc++.so.6.0.30", "/lib/ld-linux-x86-64.so.2", "/lib/libvulkan.so.1.3"]
        {
            assert!(is_system(name.as_ref()), "{name}");
        }
        for name in ["libvulkan_radeon.so", "libcuda.so.550.54", "libLLVM-15.so.1", "libclang-cpp.so.15", "libmine.so"]
        {
            assert!(!is_system(name.as_ref()), "{name}");
        }
    }
}
