//! Where the libraries lie in a folder of Mesa.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// How far below `src/` a meson build keeps its drivers, as in `gallium/targets/lavapipe/libvulkan_lvp.so`.
const BUILD_DEPTH: usize = 5;

/// The shared libraries of a build folder, an install prefix or an unpacked distribution.
pub struct Layout {
    /// By the name of the file.
    libraries: BTreeMap<String, PathBuf>,
    /// The folders that were searched.
    pub searched: Vec<PathBuf>,
}

impl Layout {
    pub fn of(root: &Path) -> Self {
        let installed = [format!("lib/{ARCH}-linux-gnu"), "lib64".into(), "lib".into()];
        let prefixes = ["", "usr", "usr/local"].map(|prefix| root.join(prefix));
        let installed = prefixes.iter().flat_map(|prefix| installed.iter().map(|folder| (prefix.join(folder), 1)));
        let places: Vec<_> = [(root.join("src"), BUILD_DEPTH)].into_iter().chain(installed).collect();
        let mut libraries = BTreeMap::new();
        for (folder, depth) in &places {
            // meson keeps each target's objects in a folder that ends in `.p`.
            let walk = WalkDir::new(folder).max_depth(*depth).sort_by_file_name().into_iter();
            for entry in walk.filter_entry(|entry| entry.path().extension().is_none_or(|last| last != "p")).flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                if name.contains(".so") && entry.path().is_file() {
                    libraries.entry(name).or_insert_with(|| entry.into_path());
                }
            }
        }
        Self { libraries, searched: places.into_iter().map(|(folder, _)| folder).collect() }
    }

    pub fn library(&self, name: &str) -> Option<&Path> {
        self.libraries.get(name).map(PathBuf::as_path)
    }

    /// Each Vulkan driver, by the word that follows `libvulkan_`.
    pub fn vulkan_drivers(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.libraries
            .iter()
            .filter_map(|(name, path)| Some((name.strip_prefix("libvulkan_")?.strip_suffix(".so")?, path.as_path())))
    }

    /// The dynamic linker of a distribution that brings its own C library.
    pub fn linker(&self) -> Option<&Path> {
        let is_linker = |name: &str| name.starts_with("ld-linux") && self.libraries.contains_key("libc.so.6");
        self.libraries.iter().find(|(name, _)| is_linker(name)).map(|(_, path)| path.as_path())
    }
}
