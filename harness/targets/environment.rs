//! The environment variables that steer drivers.

use std::collections::BTreeMap;
use std::path::Path;

use super::Api;

const PREFIXES: &[&str] = &[
    "ACO_",
    "AMDGPU_",
    "AMDVLK_",
    "AMD_",
    "ANV_",
    "CLOVER_",
    "CUDA_",
    "DRI_",
    "DRM_SHIM_",
    "GALLIUM_",
    "GALLIVM_",
    "GAUNTLET_RADV_",
    "GPU_",
    "HIPRTC_",
    "HIP_",
    "HSA_",
    "IGC_",
    "INTEL_",
    "LIBGL_",
    "LP_",
    "LVP_",
    "MESA_",
    "NEO_",
    "NIR_",
    "NOUVEAU_",
    "NVK_",
    "OCLGRIND_",
    "OCL_ICD_",
    "OPENCL_",
    "POCL_",
    "R600_",
    "RADEON_",
    "RADV_",
    "ROCM_",
    "ROCR_",
    "RUSTICL_",
    "SWIFTSHADER_",
    "VK_",
    "__GL_",
    "__NV_",
    "__VK_",
];

/// Whether an environment variable steers a GPU driver or its loader. Such variables are recorded
/// for targets that inherit the environment, and cleared for the others.
pub fn is_driver_variable(name: &str) -> bool {
    matches!(name, "LD_PRELOAD" | "LD_LIBRARY_PATH") || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a variable is known to steer a driver or the harness, so that its value may be written down.
pub fn is_recorded(name: &str) -> bool {
    is_driver_variable(name) || matches!(name, "GAUNTLET_VALIDATE" | "GAUNTLET_COMPILER_MEMORY")
}

/// Whether a variable only says which cards a job may use, so that it differs between the jobs of one run.
pub fn picks_cards(name: &str) -> bool {
    name.ends_with("_VISIBLE_DEVICES")
}

/// The variables of this process that are [`is_recorded`]. A command that repeats a test needs them.
pub fn user_variables() -> BTreeMap<String, String> {
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    std::env::vars_os().map(|(name, value)| (text(name), text(value))).filter(|(name, _)| is_recorded(name)).collect()
}

/// Turns off the disk caches of an API's drivers, which would hide the compiler under test.
pub(super) fn without_disk_caches(api: Api) -> BTreeMap<String, String> {
    const MESA: (&str, &str) = ("MESA_SHADER_CACHE_DISABLE", "true");
    const CUDA: (&str, &str) = ("CUDA_CACHE_DISABLE", "1");
    const ROCM: (&str, &str) = ("AMD_COMGR_CACHE", "0");
    variables(match api {
        Api::Toolchain => &[],
        Api::Vulkan => &[MESA, ("__GL_SHADER_DISK_CACHE", "0"), ("AMD_VK_USE_PIPELINE_CACHE", "0")],
        Api::Opencl => &[MESA, CUDA, ROCM, ("POCL_KERNEL_CACHE", "0"), ("NEO_CACHE_PERSISTENT", "0")],
        Api::Hip => &[ROCM],
        Api::Cuda => &[CUDA],
    })
}

/// Makes an API's loader offer one driver alone.
pub(super) fn only_driver(api: Api, icd: &Path) -> BTreeMap<String, String> {
    let path = &*icd.to_string_lossy();
    match api {
        // Loaders before 1.3.207 know only the second name.
        Api::Vulkan => variables(&[("VK_DRIVER_FILES", path), ("VK_ICD_FILENAMES", path)]),
        // ocl-icd takes a folder, a manifest or a library here. Khronos's loader takes a library by its own variable.
        _ if path.contains(".so") => variables(&[("OCL_ICD_VENDORS", path), ("OCL_ICD_FILENAMES", path)]),
        _ => variables(&[("OCL_ICD_VENDORS", path)]),
    }
}

pub(super) fn variables(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
}
