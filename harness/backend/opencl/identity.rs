//! Names an OpenCL device and lists what it offers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use opencl3::Result;
use opencl3::device::{CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, CL_FP_DENORM, Device};
use opencl3::platform::Platform;
use regex::Regex;

use crate::backend::{Api, Identity};
use crate::job::Requirement;

/// A part of a platform's name, and the word for its driver. The first that fits counts.
const PLATFORMS: &[(&str, &str)] = &[
    ("Portable Computing Language", "pocl"),
    ("Clover", "clover"),
    ("rusticl", "rusticl"),
    ("Oclgrind", "oclgrind"),
    ("NVIDIA", "nvidia"),
    ("AMD Accelerated Parallel Processing", "rocm"),
    ("FPGA Emulation", "intel-fpga-emulator"),
    ("Intel Gen OCL", "beignet"),
    ("Intel", "intel"),
    ("ARM Platform", "mali"),
    ("QUALCOMM", "adreno"),
    ("PowerVR", "powervr"),
    ("clvk", "clvk"),
];

/// Mesa's names for chips, with LLVM's, as in `r600_get_llvm_processor_name` and `ac_get_llvm_processor_name`.
/// Those from `vega10` on are given by number, which is how scenarios name them.
const MESA_CHIPS: &[(&str, &str)] = &[
    ("cedar", "cedar"),
    ("palm", "cedar"),
    ("redwood", "redwood"),
    ("juniper", "juniper"),
    ("cypress", "cypress"),
    ("hemlock", "cypress"),
    ("sumo", "sumo"),
    ("sumo2", "sumo"),
    ("barts", "barts"),
    ("turks", "turks"),
    ("caicos", "caicos"),
    ("cayman", "cayman"),
    ("aruba", "cayman"),
    ("tahiti", "tahiti"),
    ("pitcairn", "pitcairn"),
    ("verde", "verde"),
    ("oland", "oland"),
    ("hainan", "hainan"),
    ("bonaire", "bonaire"),
    ("kabini", "kabini"),
    ("kaveri", "kaveri"),
    ("hawaii", "hawaii"),
    ("tonga", "tonga"),
    ("iceland", "iceland"),
    ("carrizo", "carrizo"),
    ("fiji", "fiji"),
    ("stoney", "stoney"),
    ("polaris10", "polaris10"),
    ("polaris11", "polaris11"),
    ("polaris12", "polaris11"),
    ("vegam", "polaris11"),
    ("vega10", "gfx900"),
    ("raven", "gfx902"),
    ("vega12", "gfx904"),
    ("vega20", "gfx906"),
    ("navi10", "gfx1010"),
    ("navi12", "gfx1011"),
    ("navi14", "gfx1012"),
    ("navi21", "gfx1030"),
    ("navi22", "gfx1031"),
    ("navi23", "gfx1032"),
    ("navi24", "gfx1034"),
    ("navi31", "gfx1100"),
    ("navi32", "gfx1101"),
    ("navi33", "gfx1102"),
];

const VERSIONS: &[&str] = &["1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "3.0", "3.1"];

/// All but the location, which depends on the other devices of the platform.
pub(super) fn of(platform: &Platform, device: &Device) -> Result<Identity> {
    let (platform_name, platform_version, name) = (platform.name()?, platform.version()?, device.name()?);
    let driver = driver_word(&platform_name);
    let mut features = features(device)?;
    features.extend(platform.extensions()?.split_whitespace().map(String::from));
    let kind = device.dev_type()?;
    // Oclgrind claims every type at once, and a layer over Vulkan may call a software device a GPU.
    let hardware = kind & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR) != 0
        && kind & CL_DEVICE_TYPE_CPU == 0
        && !["llvmpipe", "SwiftShader", "Emulation"].iter().any(|word| name.contains(word));
    let (chip, arch) = if hardware { chip(device, &name, &features)? } else { ("cpu".into(), None) };
    let driver_version = device.driver_version()?;
    static LLVM: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"LLVM (\d+)\.").expect("a valid pattern"));
    let llvm_version = [&name, &platform_version].into_iter().find_map(|text| LLVM.captures(text)?[1].parse().ok());
    let mut details = BTreeMap::from([
        ("platform".into(), platform_name),
        ("platform-version".into(), platform_version),
        ("api-version".into(), device.version()?),
        ("language-version".into(), device.opencl_c_version()?),
        ("vendor".into(), device.vendor()?),
        ("compute-units".into(), device.max_compute_units()?.to_string()),
    ]);
    // ROCm names a device by its processor, which several models share.
    if features.contains("cl_amd_device_attribute_query") {
        details.extend(device.board_name_amd().map(|board| ("board".into(), board)));
    }
    Ok(Identity {
        compilers: Vec::new(),
        api: Api::Opencl,
        driver,
        device: chip,
        version: driver_version.trim_start_matches(|c: char| !c.is_ascii_digit()).trim_end().into(),
        description: name.trim().into(),
        hardware,
        location: None,
        arch,
        llvm_version,
        features,
        details,
    })
}

fn driver_word(platform: &str) -> String {
    let known = PLATFORMS.iter().find(|(part, _)| platform.contains(part)).map(|(_, word)| (*word).to_owned());
    known.or_else(|| words(platform).next()).unwrap_or_else(|| "unknown".into())
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_ascii_lowercase)
}

/// The chip's word, and its processor where LLVM has one.
fn chip(device: &Device, name: &str, features: &BTreeSet<String>) -> Result<(String, Option<String>)> {
    if features.contains("cl_nv_device_attribute_query") {
        let arch = format!("sm_{}{}", device.compute_capability_major_nv()?, device.compute_capability_minor_nv()?);
        return Ok((arch.clone(), Some(arch)));
    }
    if let Some((chip, arch)) = amd_chip(name) {
        return Ok((chip, Some(arch)));
    }
    if features.contains("cl_intel_device_attribute_query") {
        return Ok((format!("{:04x}", device.device_id_intel()?), None));
    }
    Ok((plain_name(name), None))
}

/// Finds the chip in a name such as `gfx90a:sramecc+:xnack-` or `AMD CAYMAN (DRM 2.50.0, LLVM 15.0.6)`.
fn amd_chip(name: &str) -> Option<(String, String)> {
    words(name).find_map(|word| {
        let arch = match MESA_CHIPS.iter().find(|(chip, _)| *chip == word) {
            Some((_, arch)) => (*arch).to_owned(),
            None => word.strip_prefix("gfx").filter(|number| number.len() >= 3).map(|_| word.clone())?,
        };
        Some((word, arch))
    })
}

/// The last resort: the device's name without its brackets, which is where drivers put versions.
fn plain_name(name: &str) -> String {
    let outside = name.split('(').map(|part| part.rsplit(')').next().unwrap_or(part));
    outside.flat_map(words).collect::<Vec<_>>().join("-")
}

/// Whether a device meets one of a job's requirements.
pub(super) fn offers(identity: &Identity, required: &Requirement) -> bool {
    let matches = |pattern: &str, name: &str| Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(name));
    match required {
        Requirement::Feature(name) => identity.features.contains(name),
        Requirement::Matrices(_) => false,
        Requirement::DeviceName(pattern) => matches(pattern, &identity.description),
        Requirement::PlatformName(pattern) => {
            identity.details.get("platform").is_some_and(|name| matches(pattern, name))
        }
    }
}

/// The known versions up to the one in a text such as `OpenCL C 1.2 PoCL`.
fn versions_up_to(text: &str) -> impl Iterator<Item = &'static str> {
    let newest = text.split(' ').find(|word| word.starts_with(|c: char| c.is_ascii_digit())).unwrap_or_default();
    VERSIONS.iter().copied().filter(move |version| *version <= newest)
}

fn features(device: &Device) -> Result<BTreeSet<String>> {
    let mut features: BTreeSet<String> = device.extensions()?.split_whitespace().map(String::from).collect();
    features.extend(versions_up_to(&device.version()?).map(|version| format!("opencl-{version}")));
    // OpenCL 2.1 and 2.2 brought no version of the language.
    let languages = device.opencl_c_version()?;
    features.extend(versions_up_to(&languages).filter(|v| !matches!(*v, "2.1" | "2.2")).map(|v| format!("CL{v}")));
    if features.contains("opencl-3.0") {
        // A `cl_version` has 10 bits of major, 10 of minor and 12 of patch.
        let languages = device.opencl_c_all_versions()?.into_iter().map(|language| language.version);
        features.extend(languages.map(|version| format!("CL{}.{}", version >> 22, (version >> 12) & 0x3ff)));
        for feature in device.opencl_c_features()? {
            let name = feature.name.split(|&byte| byte == 0).next().unwrap_or_default();
            features.insert(String::from_utf8_lossy(name).into_owned());
        }
    } else if features.contains("CL2.0") {
        features.extend(super::language::CORE_IN_2_0.iter().map(|(feature, _)| (*feature).to_owned()));
    }
    let has = |name: &str| features.contains(name);
    let narrow_stores = has("CL1.1") || has("cl_khr_byte_addressable_store");
    let derived = [
        ("f16", has("cl_khr_fp16")),
        ("f64", has("cl_khr_fp64")),
        ("i8", narrow_stores),
        ("i16", narrow_stores),
        ("i64", device.profile()? == "FULL_PROFILE" || has("cles_khr_int64") || has("__opencl_c_int64")),
        ("atomic-i64", has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics")),
        ("subgroups", has("cl_khr_subgroups") || has("__opencl_c_subgroups")),
        ("full-profile", device.profile()? == "FULL_PROFILE"),
        ("images", device.image_support()?),
        ("denormals-f32", device.single_fp_config()? & CL_FP_DENORM != 0),
        ("denormals-f16", has("cl_khr_fp16") && device.half_fp_config().is_ok_and(|half| half & CL_FP_DENORM != 0)),
    ];
    features.extend(derived.into_iter().filter(|(_, offered)| *offered).map(|(name, _)| name.to_owned()));
    Ok(features)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn platforms_have_fixed_words() {
        for (platform, word) in [
            ("NVIDIA CUDA", "nvidia"),
            ("Intel(R) OpenCL Graphics", "intel"),
            ("Intel(R) FPGA Emulation Platform for OpenCL(TM)", "intel-fpga-emulator"),
            ("Acme/Compute 2.1", "acme"),
            ("", "unknown"),
        ] {
            assert_eq!(driver_word(platform), word);
        }
    }

    #[test]
    fn chips_are_named_without_versions() {
        for (name, chip, arch) in [
            ("gfx90a:sramecc+:xnack-", "gfx90a", "gfx90a"),
            ("AMD PALM (DRM 2.50.0 / 6.1.0, LLVM 15.0.6)", "palm", "cedar"),
            ("AMD Radeon RX 6800 (radeonsi, navi21, LLVM 19.1.7, DRM 3.57)", "navi21", "gfx1030"),
        ] {
            assert_eq!(amd_chip(name), Some((chip.into(), arch.into())));
        }
        assert_eq!(amd_chip("Mali-G610 r0p0"), None);
        assert_eq!(plain_name("Mesa Intel(R) UHD Graphics 620 (KBL GT2)"), "mesa-intel-uhd-graphics-620");
    }

    #[test]
    fn a_version_brings_those_before_it() {
        assert_eq!(versions_up_to("OpenCL C 1.2 PoCL").collect::<Vec<_>>(), ["1.0", "1.1", "1.2"]);
        assert_eq!(versions_up_to("OpenCL").count(), 0);
    }
}
