//! The variables by which a scheduler gives a job its cards. CUDA and HIP obey them, but Vulkan ignores them.

use std::collections::BTreeSet;
use std::fs;

use crate::backend::{Api, Identity};

pub struct Vendor {
    pci_id: &'static str,
    opencl_driver: &'static str,
    /// The runtime that obeys `variables`.
    pub api: Api,
    /// Each counts within the cards that those before it leave.
    pub variables: &'static [&'static str],
    /// The runtime obeys these too, but without it they say nothing about this vendor's cards.
    pub aliases: &'static [&'static str],
}

pub const VENDORS: [Vendor; 2] = [
    Vendor {
        pci_id: "10de",
        opencl_driver: "nvidia",
        api: Api::Cuda,
        variables: &["CUDA_VISIBLE_DEVICES"],
        aliases: &[],
    },
    Vendor {
        pci_id: "1002",
        opencl_driver: "rocm",
        api: Api::Hip,
        variables: &["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"],
        aliases: &["CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"],
    },
];

impl Vendor {
    pub fn made(&self, card: &Identity) -> bool {
        let in_sysfs = || fs::read_to_string(format!("/sys/bus/pci/devices/{}/vendor", card.location.as_ref()?)).ok();
        let id = card.details.get("vendor-id").cloned().or_else(in_sysfs);
        card.hardware && id.is_some_and(|id| id.trim().trim_start_matches("0x") == self.pci_id)
    }

    /// Whether the driver of `card` leaves out hidden cards itself, so that the numbers do not count what it lists.
    pub fn is_obeyed_by(&self, card: &Identity) -> bool {
        card.api == Api::Opencl && card.driver == self.opencl_driver
    }
}

/// The locations that the variables' `values` leave, where the runtime is not there to say. Numbers then count the
/// cards in PCI order, and anything else ends the list, as it does in CUDA.
pub fn by_number<'a>(cards: BTreeSet<&'a str>, values: &[String]) -> Vec<&'a str> {
    values.iter().fold(cards.into_iter().collect(), |cards: Vec<_>, value| {
        value.split(',').map_while(|number| cards.get(number.trim().parse::<usize>().ok()?).copied()).collect()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_count_cards_in_pci_order() {
        for (values, left) in [
            (&["2,0"][..], "c a"),
            (&["0,-1,1"], "a"),
            (&[""], ""),
            (&["NoDevFiles"], ""),
            (&["3"], ""),
            (&["1,2", "1"], "c"),
        ] {
            let values: Vec<_> = values.iter().map(|&value| value.to_owned()).collect();
            assert_eq!(super::by_number(["b", "c", "a"].into(), &values).join(" "), left, "{values:?}");
        }
    }
}
