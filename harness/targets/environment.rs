//! The environment of a target's workers: the user's variables, with the target's own on top.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::variables::{has_driver_prefix, is_list, is_recorded, names_drivers, replaces_driver};
use super::{Origin, Target};
use crate::backend::Api;
use crate::input::{Files, Problem};

fn process_variables() -> impl Iterator<Item = (String, String)> {
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    std::env::vars_os().map(move |(name, value)| (text(name), text(value)))
}

/// The variables of this process that are [`is_recorded`]. A command that repeats a test needs them.
pub fn user_variables() -> BTreeMap<String, String> {
    process_variables().filter(|(name, _)| is_recorded(name)).collect()
}

impl Target {
    /// Whether the project chose its driver and chip, which its name then stands for.
    fn is_built_in(&self) -> bool {
        matches!(self.origin, Origin::Pinned | Origin::System | Origin::Mesa)
    }

    /// Whether its workers get this variable from the user's environment.
    pub fn inherits(&self, name: &str) -> bool {
        let has_own_driver = || self.env.keys().any(|own| names_drivers(own));
        !(self.is_built_in() && replaces_driver(name) || names_drivers(name) && has_own_driver())
    }

    /// What is set in its workers, on top of what they inherit. A list has the user's items too.
    pub fn own_variables(&self) -> BTreeMap<String, String> {
        let mut variables = self.env.clone();
        for (name, value) in variables.iter_mut().filter(|(name, _)| is_list(name)) {
            *value = joined(value, &std::env::var(name).unwrap_or_default(), ",");
        }
        variables
    }

    /// Those variables of its workers that may be written down.
    pub fn recorded_variables(&self) -> BTreeMap<String, String> {
        let inherited = process_variables().filter(|(name, _)| self.inherits(name));
        inherited.chain(self.own_variables()).filter(|(name, _)| is_recorded(name)).collect()
    }

    /// The names of the variables of its workers that may steer its driver, but may not be written down.
    pub fn unrecorded_variables(&self) -> impl Iterator<Item = String> {
        let inherited = process_variables().map(|(name, _)| name).filter(|name| has_driver_prefix(name));
        inherited.chain(self.env.keys().cloned()).filter(|name| !is_recorded(name))
    }

    /// Whether it sets this variable itself to choose its driver or chip, so that `--env` cannot.
    pub fn fixes(&self, name: &str) -> bool {
        self.is_built_in() && name != "LD_PRELOAD" && replaces_driver(name) && self.env.contains_key(name)
    }

    /// Applies `--env`.
    pub(super) fn add_variables(&mut self, variables: &[(String, String)]) {
        let fixed: Vec<_> = variables.iter().map(|(name, _)| self.fixes(name)).collect();
        for ((name, value), _) in variables.iter().zip(fixed).filter(|(_, is_fixed)| !is_fixed) {
            let own = self.env.entry(name.clone()).or_default();
            *own = match name.as_str() {
                // A shim must stay loaded.
                "LD_PRELOAD" => joined(own, value, ":"),
                name if is_list(name) => joined(own, value, ","),
                _ => value.clone(),
            };
        }
    }
}

/// The items of `first`, and then those of `second` that it lacks.
fn joined(first: &str, second: &str, separator: &str) -> String {
    let mut items = Vec::new();
    for item in first.split(separator).chain(second.split(separator)) {
        if !item.is_empty() && !items.contains(&item) {
            items.push(item);
        }
    }
    items.join(separator)
}

/// Turns off the disk caches of an API's drivers, which would hide the compiler under test.
pub(super) fn without_disk_caches(api: Api) -> BTreeMap<String, String> {
    variables(api.entry().map_or(&[], |entry| entry.no_disk_cache))
}

/// The library that an OpenCL `.icd` file names. ocl-icd could be given the file itself, but Khronos's loader could not.
pub(super) fn opencl_library(manifest: &Path) -> Result<PathBuf, Problem> {
    let text = Files::Disk.text(manifest)?;
    let library = text.lines().next().map(str::trim).filter(|line| !line.is_empty());
    library.map(PathBuf::from).ok_or_else(|| Problem::in_file(manifest, "names no library"))
}

/// Makes an API's loader offer one driver alone. `icd` is a Vulkan manifest, or an OpenCL library or folder of manifests.
pub(super) fn only_driver(api: Api, icd: &Path) -> BTreeMap<String, String> {
    let path = &*icd.to_string_lossy();
    // A manifest may give a bare name, which the dynamic loader looks up.
    let is_library = icd.is_file() || icd.is_relative() || icd.extension().is_some_and(|last| last == "so");
    match api {
        // A loader before 1.3.207 knows only the second name, and without it would test the system's driver instead.
        Api::Vulkan => variables(&[("VK_DRIVER_FILES", path), ("VK_ICD_FILENAMES", path)]),
        // ocl-icd takes a library in the first variable. Khronos's loader finds no folder there, and reads the second.
        _ if is_library => variables(&[("OCL_ICD_VENDORS", path), ("OCL_ICD_FILENAMES", path)]),
        _ => variables(&[("OCL_ICD_VENDORS", path)]),
    }
}

pub(super) fn variables(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
}
