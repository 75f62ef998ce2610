//! Drivers from the system's packages: software drivers, and Mesa's AMD drivers on chips that are not there.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};

use super::catalog::{Entry, Missing};
use super::environment::{opencl_library, variables};
use super::pins::Cache;
use super::{Api, Origin, Target};

/// Each chip of the amdgpu shim that RADV is tested on, with its processor: one for each generation.
const RADV_CHIPS: &[(&str, &str)] = &[
    ("bonaire", "gfx704"),
    ("polaris10", "gfx803"),
    ("vega10", "gfx900"),
    ("navi10", "gfx1010"),
    ("navi21", "gfx1030"),
    ("navi31", "gfx1100"),
];
const CLOVER_GCN_CHIPS: &[(&str, &str)] =
    &[("pitcairn", "gfx601"), ("bonaire", "gfx704"), ("polaris10", "gfx803"), ("vega10", "gfx900")];
const CLOVER_R600_CHIPS: &[(&str, &str)] =
    &[("cayman", "cayman"), ("cypress", "cypress"), ("juniper", "juniper"), ("turks", "turks"), ("palm", "cedar")];

/// A file that a package installs.
type Found = Result<PathBuf, Missing>;

pub(super) fn entries(cache: &Cache) -> Vec<Entry> {
    let entry = |name: &str, api, driver, icd: &Found, env: &[(&str, &str)]| {
        let mut target = Target::of_api(name, api, Origin::System, cache);
        target = target.with_driver(driver, icd.as_deref().unwrap_or(Path::new("")));
        target.env.extend(variables(env));
        Entry { target, missing: icd.clone().err() }
    };
    let (lavapipe, radv) = (vulkan_manifest("lvp"), vulkan_manifest("radeon"));
    let (clover, rusticl) = (opencl_driver("mesa", "mesa-opencl-icd"), opencl_driver("rusticl", "mesa-opencl-icd"));
    let swiftshader = library("chromium/vk_swiftshader_icd.json", &apt("chromium-common"));
    let oclgrind = library("oclgrind/liboclgrind-rt-icd.so", &apt("oclgrind"));
    let mut entries = vec![
        entry("lavapipe-system", Api::Vulkan, "llvmpipe", &lavapipe, &[]),
        entry("swiftshader", Api::Vulkan, "swiftshader", &swiftshader, &[]),
        entry("pocl-system", Api::Opencl, "pocl", &opencl_driver("pocl", "pocl-opencl-icd"), &[]),
        entry("oclgrind", Api::Opencl, "oclgrind", &oclgrind, &[]),
        on_cpu(entry("clover-llvmpipe", Api::Opencl, "clover", &clover, &[("LP_CL", "1")])),
        on_cpu(entry("rusticl-llvmpipe", Api::Opencl, "rusticl", &rusticl, &[("RUSTICL_ENABLE", "llvmpipe")])),
    ];

    let (amdgpu, radeon) = (shim("amdgpu"), shim("radeon"));
    for (compiler, debug) in [("aco", ""), ("llvm", "llvm")] {
        for &(chip, arch) in RADV_CHIPS {
            let env = [("AMDGPU_GPU_ID", chip), ("RADV_DEBUG", debug), ("GAUNTLET_RADV_COMPILER", compiler)];
            let radv = entry(&format!("radv-{compiler}-{chip}"), Api::Vulkan, "radv", &radv, &env);
            entries.push(on_drm_shim(radv, arch, &amdgpu));
        }
    }
    for (chips, driver, variable, shim) in [
        (CLOVER_R600_CHIPS, "r600", "RADEON_GPU_ID", &radeon),
        (CLOVER_GCN_CHIPS, "radeonsi", "AMDGPU_GPU_ID", &amdgpu),
    ] {
        for &(chip, arch) in chips {
            let env = [("MESA_LOADER_DRIVER_OVERRIDE", driver), (variable, &chip.to_uppercase())];
            let clover = entry(&format!("clover-{chip}"), Api::Opencl, "clover", &clover, &env);
            entries.push(on_drm_shim(clover, arch, shim));
        }
    }
    entries
}

/// Keeps a driver that also serves cards from picking one.
fn on_cpu(mut entry: Entry) -> Entry {
    entry.target.device.device = Some("cpu".into());
    entry
}

/// Puts a shim in the kernel driver's place. Under it nothing executes, yet every call reports success.
fn on_drm_shim(Entry { mut target, missing }: Entry, arch: &str, shim: &Found) -> Entry {
    target.env.extend(shim.iter().map(|shim| ("LD_PRELOAD".to_owned(), shim.display().to_string())));
    Entry {
        target: Target { arch: Some(arch.to_owned()), compile_only: true, ..target },
        missing: missing.or(shim.clone().err()),
    }
}

fn vulkan_manifest(driver: &str) -> Found {
    let places =
        [format!(".{ARCH}"), String::new()].map(|arch| format!("/usr/share/vulkan/icd.d/{driver}_icd{arch}.json"));
    find(&places, &apt("mesa-vulkan-drivers"))
}

fn opencl_driver(driver: &str, package: &str) -> Found {
    let manifest = find(&[format!("/etc/OpenCL/vendors/{driver}.icd")], &apt(package))?;
    opencl_library(&manifest).map_err(|why| Missing { why, install: apt(package) })
}

fn shim(kernel_driver: &str) -> Found {
    library(&format!("lib{kernel_driver}_noop_drm_shim.so"), "ci/install-packages shims")
}

fn library(name: &str, install: &str) -> Found {
    let folders = ["/usr/lib", &format!("/usr/lib/{ARCH}-linux-gnu"), "/usr/lib64", "/usr/local/lib"];
    find(&folders.map(|folder| format!("{folder}/{name}")), install)
}

fn find(places: &[String], install: &str) -> Found {
    let found = places.iter().map(PathBuf::from).find(|path| path.is_file());
    found.ok_or_else(|| Missing { why: format!("{} is not installed", places[0]), install: install.to_owned() })
}

fn apt(package: &str) -> String {
    format!("sudo apt-get install {package}")
}
