//! What a device is called, in words that do not change with its driver's version.

use std::collections::BTreeMap;

use ash::vk;

use super::adapter::Adapter;
use super::instance::text;
use crate::backend::{Api, ExecutorPart, Identity};
use crate::input::hex;
use crate::job::Stop;

/// The word for each `VkDriverId`, from 1 on.
const DRIVERS: &str = "amdgpu-pro amdvlk radv nvidia intel-windows anv powervr qualcomm mali swiftshader ggp broadcom \
    llvmpipe moltenvk coreavi juice verisilicon turnip v3dv panvk samsung venus dozen nvk pvr honeykrisp";
const NVIDIA: u32 = 0x10de;
/// RADV's name for each chip, and LLVM's. Newer chips have LLVM's name in both.
const RADV_CHIPS: &str = "tahiti=gfx600 pitcairn=gfx601 verde=gfx601 oland=gfx602 hainan=gfx602 kaveri=gfx700 \
    hawaii=gfx701 kabini=gfx703 bonaire=gfx704 carrizo=gfx801 iceland=gfx802 tonga=gfx802 fiji=gfx803 polaris10=gfx803 \
    polaris11=gfx803 polaris12=gfx803 vegam=gfx803 stoney=gfx810 vega10=gfx900 raven=gfx902 vega12=gfx904 vega20=gfx906 \
    raven2=gfx909 renoir=gfx90c navi10=gfx1010 navi12=gfx1011 navi14=gfx1012 navi21=gfx1030 navi22=gfx1031 \
    navi23=gfx1032 vangogh=gfx1033 navi24=gfx1034 rembrandt=gfx1035 raphael_mendocino=gfx1036 navi31=gfx1100 \
    navi32=gfx1101 navi33=gfx1102 phoenix=gfx1103 phoenix2=gfx1103 strix1=gfx1150 strix_halo=gfx1151 krackan1=gfx1152";
pub(super) fn of(adapter: &Adapter, part: &ExecutorPart) -> Identity {
    let properties = &adapter.properties;
    let (description, info) = (text(properties.device_name_as_c_str()), text(adapter.driver.driver_info_as_c_str()));
    let driver = driver(adapter.driver.driver_id, properties.vendor_id);
    let cpu = properties.device_type == vk::PhysicalDeviceType::CPU;
    let llvm = llvm_version(&info).or_else(|| llvm_version(&description));

    let mut details = BTreeMap::from([
        ("api-version".to_owned(), dotted(properties.api_version)),
        ("driver-info".to_owned(), info.clone()),
        ("vendor-id".to_owned(), format!("{:04x}", properties.vendor_id)),
    ]);
    if driver == "radv" {
        details.insert("compiler".to_owned(), if llvm.is_some() { "llvm" } else { "aco" }.to_owned());
    }
    let pci = adapter
        .pci
        .map(|at| format!("{:04x}:{:02x}:{:02x}.{:x}", at.pci_domain, at.pci_bus, at.pci_device, at.pci_function));
    let arch = part.arch.clone().or_else(|| chip(&driver, &description).filter(|_| part.compile_only));
    Identity {
        api: Api::Vulkan,
        driver,
        device: if cpu { "cpu".into() } else { format!("{:04x}", properties.device_id) },
        version: version(&info, properties.vendor_id, properties.driver_version),
        description,
        hardware: !cpu && !part.compile_only && adapter.memory.memory_type_count > 0,
        location: pci.or_else(|| (!cpu).then(|| hex(&adapter.uuid))),
        arch,
        llvm_version: llvm,
        features: adapter.offer.names.clone(),
        details,
        compilers: Vec::new(),
    }
}

/// A RADV that was built without LLVM ignores the request for it, and compiles with ACO.
pub(super) fn confirm_compiler(identity: &Identity, part: &ExecutorPart) -> Result<(), Stop> {
    match (&part.shader_compiler, identity.details.get("compiler")) {
        (Some(wanted), Some(found)) if wanted != found => {
            Err(Stop::Error(format!("{} must compile with {wanted}, but this RADV uses {found}", part.name)))
        }
        _ => Ok(()),
    }
}

/// The chip that a Mesa driver puts in its device's name: in LLVM's words for AMD, and otherwise in the driver's.
fn chip(driver: &str, description: &str) -> Option<String> {
    let description = description.to_lowercase();
    let after = |marker| Some(description.split_once(marker)?.1.split([' ', ')']).next()?.to_owned());
    match driver {
        "radv" => {
            let name = after("radv ")?;
            let known = RADV_CHIPS.split(' ').find_map(|pair| pair.strip_prefix(&name)?.strip_prefix('='));
            // A revision follows the name, as in `gfx1103_r1`.
            known.or(name.split('_').next()).map(str::to_owned)
        }
        "nvk" => after("nvk "),
        "turnip" => after("adreno (tm) ").map(|model| format!("a{model}")),
        "honeykrisp" => after("apple "),
        _ => None,
    }
}

fn driver(id: vk::DriverId, vendor: u32) -> String {
    match usize::try_from(id.as_raw() - 1) {
        Ok(index) => DRIVERS.split(' ').nth(index).map_or_else(|| format!("driver{}", id.as_raw()), str::to_owned),
        Err(_) => format!("vendor{vendor:04x}"),
    }
}

/// The driver's own text is the better source: each vendor packs the number in its own way, and lavapipe 22 says 0.0.1.
fn version(info: &str, vendor: u32, packed: u32) -> String {
    let written = info.split(' ').find(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.'));
    written.map_or_else(
        || match vendor {
            NVIDIA => format!("{}.{}.{}", packed >> 22, packed >> 14 & 0xff, packed >> 6 & 0xff),
            _ => dotted(packed),
        },
        str::to_owned,
    )
}

fn dotted(packed: u32) -> String {
    format!("{}.{}.{}", packed >> 22, vk::api_version_minor(packed), vk::api_version_patch(packed))
}

fn llvm_version(text: &str) -> Option<u32> {
    text.split_once("(LLVM ")?.1.split('.').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drivers_are_named_by_their_id() {
        use vk::DriverId as Id;
        let table = [
            (Id::MESA_RADV, "radv"),
            (Id::NVIDIA_PROPRIETARY, "nvidia"),
            (Id::INTEL_OPEN_SOURCE_MESA, "anv"),
            (Id::GOOGLE_SWIFTSHADER, "swiftshader"),
            (Id::MESA_LLVMPIPE, "llvmpipe"),
            (Id::MESA_TURNIP, "turnip"),
            (Id::MESA_NVK, "nvk"),
            (Id::MESA_AGXV, "honeykrisp"),
            (Id::from_raw(99), "driver99"),
            (Id::from_raw(0), "vendor13b5"),
        ];
        for (id, word) in table {
            assert_eq!(driver(id, 0x13b5), word);
        }
    }

    #[test]
    fn the_chip_is_read_from_the_name_of_the_device() {
        for (driver, description, expected) in [
            ("radv", "AMD Radeon RX 6800 (RADV NAVI21)", Some("gfx1030")),
            ("radv", "AMD Unknown (RADV POLARIS10 (LLVM 15.0.6))", Some("gfx803")),
            ("radv", "AMD Radeon Graphics (RADV GFX1103_R1)", Some("gfx1103")),
            ("nvk", "NVIDIA GeForce RTX 4090 (NVK AD102)", Some("ad102")),
            ("turnip", "Turnip Adreno (TM) 750", Some("a750")),
            ("honeykrisp", "Apple M1 (G13G B1)", Some("m1")),
            ("llvmpipe", "llvmpipe (LLVM 15.0.6, 256 bits)", None),
        ] {
            assert_eq!(chip(driver, description).as_deref(), expected);
        }
    }

    #[test]
    fn versions_start_with_dotted_numbers() {
        assert_eq!(version("Mesa 22.3.6 (LLVM 15.0.6)", 0x10005, 1), "22.3.6");
        assert_eq!(version("", NVIDIA, 550 << 22 | 54 << 14 | 14 << 6), "550.54.14");
        assert_eq!(version("", 0x1ae0, 5 << 22), "5.0.0");
    }
}
