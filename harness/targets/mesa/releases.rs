//! The releases of Mesa that the shipped expectations cover.

use super::driver_name;
use super::shims::{AMDGPU, RUSTICL_CHIPS, SHIMS};
use crate::backend::{Api, ExecutorPart, Identity, Parts};
use crate::targets::{Origin, Target};

/// Debian 12's, which the system targets are there.
const BOOKWORM: &str = "22.3.6";
const TRIXIE: &str = "25.0.7";
const SID: &str = "26.2.6";

/// One driver of a release, for one chip.
pub struct Released {
    /// It is named as in `--mesa trixie=DIR`, and describes a target without being able to start it.
    pub target: Target,
    pub identity: Identity,
    /// Whether Debian will keep this version, so that CI can run it.
    pub is_stable: bool,
}

/// The software drivers of the stable releases, oldest first, and then every driver of the newest.
pub fn releases() -> Vec<Released> {
    let mut all = vec![
        released("lavapipe-system", Api::Vulkan, "llvmpipe", BOOKWORM, None),
        released("rusticl-llvmpipe", Api::Opencl, "rusticl", BOOKWORM, None),
    ];
    for (suite, version) in [("trixie", TRIXIE), ("sid", SID)] {
        all.push(released(&format!("{suite}-lavapipe"), Api::Vulkan, "llvmpipe", version, None));
        all.push(released(&format!("{suite}-rusticl-llvmpipe"), Api::Opencl, "rusticl", version, None));
    }
    // Debian has no shim for Intel's driver.
    for shim in SHIMS.iter().filter(|shim| shim.kernel_driver != "intel") {
        let driver = driver_name(shim.vulkan_driver);
        for chip in shim.chips.iter().filter(|chip| chip.name != "gfx1150") {
            all.push(released(&format!("sid-{driver}-{}", chip.name), Api::Vulkan, driver, SID, Some(chip.arch)));
        }
    }
    for chip in AMDGPU.chips.iter().filter(|chip| RUSTICL_CHIPS.contains(&chip.name)) {
        all.push(released(&format!("sid-rusticl-{}", chip.name), Api::Opencl, "rusticl", SID, Some(chip.arch)));
    }
    all
}

/// `shim` is the processor of a driver on drm-shim.
fn released(name: &str, api: Api, driver: &str, version: &str, shim: Option<&str>) -> Released {
    let arch = shim.map(String::from);
    let part = ExecutorPart { api, arch: arch.clone(), compile_only: shim.is_some(), ..ExecutorPart::default() };
    let parts = Parts { compilers: Vec::new(), executor: Some(part) };
    let device = shim.unwrap_or("cpu").into();
    Released {
        target: Target { name: name.into(), origin: Origin::Mesa, parts, ..Target::default() },
        identity: Identity { api, driver: driver.into(), device, version: version.into(), arch, ..Identity::default() },
        is_stable: version != SID,
    }
}
