//! Finds the installed drivers that do not load. The ICD loader leaves them out without a word.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::backend::library;

/// The `.icd` files and libraries that the loader is told to use, by libOpenCL(7).
pub(super) fn installed() -> Vec<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let folder = PathBuf::from(variable("OPENCL_VENDOR_PATH").unwrap_or_else(|| "/etc/OpenCL/vendors".into()));
    let mut drivers = match variable("OCL_ICD_VENDORS").map(PathBuf::from) {
        None => manifests_in(&folder),
        Some(folder) if folder.is_dir() => manifests_in(&folder),
        Some(name) if is_manifest(&name) && folder.join(&name).is_file() => vec![folder.join(name)],
        Some(file) if is_manifest(&file) || file.to_string_lossy().contains(".so") => vec![file],
        // A folder that does not exist is a common way to turn every driver off.
        Some(_) => Vec::new(),
    };
    drivers.extend(variable("OCL_ICD_FILENAMES").iter().flat_map(env::split_paths));
    drivers.dedup();
    drivers
}

/// The name of a driver from [`installed`] and the cause, if it does not load.
pub(super) fn failure(driver: &Path) -> Option<String> {
    load(driver).err().map(|why| format!("{}: {why}", driver.display()))
}

fn load(driver: &Path) -> Result<(), String> {
    let mut name = driver.to_owned();
    if is_manifest(driver) {
        let text = fs::read_to_string(driver).map_err(|error| error.to_string())?;
        // The loader takes the line as it is, so a carriage return is part of the name.
        name = text.split('\n').next().filter(|line| !line.is_empty()).ok_or("it names no library")?.into();
    }
    // SAFETY: the symbol is only looked up.
    let entry = unsafe { library::open(&name)?.get::<*const ()>("clGetExtensionFunctionAddress") };
    entry.map(drop).map_err(|_| format!("{} is not an OpenCL driver", name.display()))
}

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}

fn manifests_in(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut manifests: Vec<_> = files.filter(|path| is_manifest(path)).collect();
    manifests.sort();
    manifests
}
