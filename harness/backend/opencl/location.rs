//! Finds a card's PCI address, which must be the one that every other API gives for it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use opencl3::device::Device;

pub(super) const SYSFS: &str = "/sys/bus/pci/devices";

/// What a driver says about where a card is.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Reported {
    /// A PCI address, or else a UUID.
    Whole(String),
    /// The vendor's id, and an address such as `03:00.0`. ROCm and old NVIDIA drivers give no domain.
    WithoutDomain(u32, String),
}

pub(super) fn reported(device: &Device, features: &BTreeSet<String>) -> Option<Reported> {
    /// `CL_DEVICE_PCI_DOMAIN_ID_NV`.
    const NV_DOMAIN: u32 = 0x400a;
    let (domain, bus, slot, function) = if features.contains("cl_khr_pci_bus_info") {
        let pci = device.pcibusinfokhr_intel().ok()?;
        (Some(pci.pci_domain), pci.pci_bus, pci.pci_device, pci.pci_function)
    } else if features.contains("cl_nv_device_attribute_query") {
        let domain = device.get_data(NV_DOMAIN).ok().and_then(|bytes| bytes.try_into().ok());
        let slot = device.pci_slot_id_nv().ok()?;
        (domain.map(u32::from_ne_bytes), device.pci_bus_id_nv().ok()?, slot >> 3, slot & 7)
    } else if features.contains("cl_amd_device_attribute_query") {
        let pci = device.topology_amd().ok()?;
        (None, pci.bus.into(), pci.device.into(), pci.function.into())
    } else if features.contains("cl_khr_device_uuid") {
        return Some(Reported::Whole(device.uuid_khr().ok()?.iter().map(|byte| format!("{byte:02x}")).collect()));
    } else {
        return None;
    };
    let address = format!("{bus:02x}:{slot:02x}.{function:x}");
    Some(match domain {
        Some(domain) => Reported::Whole(format!("{domain:04x}:{address}")),
        None => Reported::WithoutDomain(device.vendor_id().ok()?, address),
    })
}

/// The location of device `index` of a platform that lists `all`. The kernel's list in `sysfs` supplies the domain.
pub(super) fn resolve(all: &[Option<Reported>], index: usize, sysfs: &Path) -> Result<Option<String>, String> {
    let (vendor, address) = match &all[index] {
        None => return Ok(None),
        Some(Reported::Whole(location)) => return Ok(Some(location.clone())),
        Some(Reported::WithoutDomain(vendor, address)) => (format!("{vendor:#06x}"), address),
    };
    let of_vendor =
        |name: &String| fs::read_to_string(sysfs.join(name).join("vendor")).is_ok_and(|id| id.trim() == vendor);
    let names = fs::read_dir(sysfs).into_iter().flatten().flatten().filter_map(|e| e.file_name().into_string().ok());
    let mut cards: Vec<_> = names.filter(|name| name.ends_with(address)).filter(of_vendor).collect();
    cards.sort();
    let alike = |devices: &[Option<Reported>]| devices.iter().filter(|other| **other == all[index]).count();
    match cards.len() {
        0 => Ok(Some(format!("0000:{address}"))),
        1 => Ok(cards.pop()),
        // Virtual machines give each card a domain of its own. Drivers list cards in the order of their addresses.
        count if count == alike(all) => Ok(Some(cards.swap_remove(alike(&all[..index])))),
        _ => Err(format!("it gives no PCI domain for its card at {address}, which may be any of {}", cards.join(", "))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_supplies_a_missing_domain_and_an_ambiguous_one_is_not_guessed() {
        let sysfs = tempfile::tempdir().unwrap();
        for (name, vendor) in
            [("0000:03:00.0", "8086"), ("0002:03:00.0", "1002"), ("0007:00:00.0", "1002"), ("0008:00:00.0", "1002")]
        {
            fs::create_dir(sysfs.path().join(name)).unwrap();
            fs::write(sysfs.path().join(name).join("vendor"), format!("0x{vendor}\n")).unwrap();
        }
        let all =
            ["03:00.0", "00:00.0", "00:00.0", "09:00.0"].map(|at| Some(Reported::WithoutDomain(0x1002, at.into())));
        let found = [0, 1, 2, 3].map(|index| resolve(&all, index, sysfs.path()).unwrap().unwrap());
        assert_eq!(found, ["0002:03:00.0", "0007:00:00.0", "0008:00:00.0", "0000:09:00.0"]);
        assert!(resolve(&all[..2], 1, sysfs.path()).unwrap_err().contains("0007:00:00.0, 0008:00:00.0"));
    }
}
