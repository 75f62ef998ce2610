//! Drivers from the system's packages: software drivers, Mesa's AMD drivers under a drm-shim, and glslang.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};

use super::catalog::{Entry, Missing};
use super::environment::{opencl_library, variables};
use super::{Origin, Target};
use crate::backend::{Api, CompilerKind, CompilerPart, DeviceChoice, ExecutorPart, Source};
use crate::pins::Cache;

/// The system's glslang and SPIRV-Tools, which serve on a host with no pins.
pub(super) const GLSLANG: &str = "glslang-system";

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
    let entry = |name: &str, api, driver: &str, icd: &Found, env: &[(&str, &str)]| {
        let device = DeviceChoice { driver: Some(String::from(driver)), ..DeviceChoice::default() };
        let part = ExecutorPart { api, device, ..ExecutorPart::default() };
        let mut target = Target::of_executor(name, Origin::System, part, cache);
        target = target.with_driver(icd.as_deref().unwrap_or(Path::new("")));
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
            let env = [("AMDGPU_GPU_ID", chip), ("RADV_DEBUG", debug)];
            let mut radv = entry(&format!("radv-{compiler}-{chip}"), Api::Vulkan, "radv", &radv, &env);
            executor(&mut radv).shader_compiler = Some(compiler.into());
            entries.push(under_shim(radv, arch, &amdgpu));
        }
    }
    for (chips, driver, variable, shim) in [
        (CLOVER_R600_CHIPS, "r600", "RADEON_GPU_ID", &radeon),
        (CLOVER_GCN_CHIPS, "radeonsi", "AMDGPU_GPU_ID", &amdgpu),
    ] {
        for &(chip, arch) in chips {
            let env = [("MESA_LOADER_DRIVER_OVERRIDE", driver), (variable, &chip.to_uppercase())];
            let clover = entry(&format!("clover-{chip}"), Api::Opencl, "clover", &clover, &env);
            entries.push(under_shim(clover, arch, shim));
        }
    }
    if !cache.has_pins {
        let glslang = CompilerPart::new(GLSLANG, CompilerKind::Glslang, Source::System, cache);
        let missing = glslang.languages.is_empty().then(|| Missing {
            why: "glslangValidator is not installed".into(),
            install: apt("glslang-tools spirv-tools"),
        });
        entries.push(Entry { target: Target::of_compilers(GLSLANG, Origin::System, vec![glslang]), missing });
    }
    entries
}

fn executor(entry: &mut Entry) -> &mut ExecutorPart {
    entry.target.parts.executor.as_mut().expect("a system driver is an executor")
}

/// Keeps a driver that also serves cards from picking one.
fn on_cpu(mut entry: Entry) -> Entry {
    executor(&mut entry).device.device = Some("cpu".into());
    entry
}

/// Puts a shim in the kernel driver's place. Under it nothing executes, yet every call reports success.
fn under_shim(mut entry: Entry, arch: &str, shim: &Found) -> Entry {
    entry.target.env.extend(shim.iter().map(|shim| ("LD_PRELOAD".to_owned(), shim.display().to_string())));
    let part = executor(&mut entry);
    (part.arch, part.compile_only) = (Some(arch.to_owned()), true);
    Entry { missing: entry.missing.or(shim.clone().err()), ..entry }
}

fn vulkan_manifest(driver: &str) -> Found {
    let places =
        [format!(".{ARCH}"), String::new()].map(|arch| format!("/usr/share/vulkan/icd.d/{driver}_icd{arch}.json"));
    find(&places, &apt("mesa-vulkan-drivers"))
}

fn opencl_driver(driver: &str, package: &str) -> Found {
    let manifest = find(&[format!("/etc/OpenCL/vendors/{driver}.icd")], &apt(package))?;
    opencl_library(&manifest).map_err(|why| Missing { why: why.to_string(), install: apt(package) })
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
