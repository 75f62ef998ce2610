//! What a device offers, as one set of names: features, extensions, versions, and properties that are true.

mod table;

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::ptr;

use ash::vk;

pub(super) use self::table::EXECUTABLES;
use self::table::{DEPENDENCIES, GROUPS, Group, ON_REQUEST, PORTABLE, PROMOTED, VULKAN_1_2};
use super::adapter::offers;
use super::instance::{Instance, MINOR_VERSION};
use crate::job::Stop;

/// AmberScript's names for the bits of `VkShaderStageFlags` and `VkSubgroupFeatureFlags`, from the lowest.
const STAGES: &str = "vertex tessellationControl tessellationEvaluation geometry fragment compute";
const OPERATIONS: &str = "basic vote arithmetic ballot shuffle shuffleRelative clustered quad";

pub(super) struct Offer {
    /// The version in use, 1.N.
    pub minor: u32,
    pub names: BTreeSet<String>,
    /// The extensions that the device lists. `names` also has those that its version took into the core.
    listed: BTreeSet<String>,
}

/// Feature structures, linked. The first is a `VkPhysicalDeviceFeatures2`.
pub(super) struct Chain(Vec<Link>);

/// Begins as every feature structure does, and is as long as the longest.
#[repr(C)]
struct Link {
    kind: vk::StructureType,
    next: *mut c_void,
    flags: [vk::Bool32; 55],
}

impl Chain {
    fn new(groups: &[&Group], on: impl Fn(&str) -> bool) -> Self {
        let link = |group: &&Group| {
            let mut flags = [vk::FALSE; 55];
            flags.iter_mut().zip(group.members()).for_each(|(flag, name)| *flag = on(name).into());
            Link { kind: group.kind, next: ptr::null_mut(), flags }
        };
        Self(groups.iter().map(link).collect())
    }

    /// Valid until the chain is next touched.
    pub fn head(&mut self) -> *mut c_void {
        let first = self.0.as_mut_ptr();
        for index in 1..self.0.len() {
            // SAFETY: both indices lie within the vector.
            unsafe { (*first.add(index - 1)).next = first.add(index).cast() };
        }
        first.cast()
    }
}

impl Offer {
    pub fn query(instance: &Instance, physical: vk::PhysicalDevice, minor: u32, listed: BTreeSet<String>) -> Self {
        let mut offer = Self { minor: minor.min(MINOR_VERSION), names: &listed | &instance.extensions, listed };
        offer.names.extend((0..=offer.minor).map(|minor| format!("vulkan1.{minor}")));
        offer.names.extend(promoted().filter(|&(_, core)| core <= offer.minor).map(|(name, _)| name.to_owned()));
        if minor > 0 {
            let groups = offer.groups(|_| true);
            let mut chain = Chain::new(&groups, |_| false);
            // SAFETY: the device knows each structure of the chain, and each link has room for its structure.
            unsafe { (instance.raw.fp_v1_1().get_physical_device_features2)(physical, chain.head().cast()) };
            let flags = groups.iter().zip(&chain.0).flat_map(|(group, link)| group.members().zip(link.flags));
            offer.names.extend(flags.filter(|&(_, flag)| flag != vk::FALSE).map(|(name, _)| name.to_owned()));
        }
        offer
    }

    pub fn add_properties(
        &mut self,
        subgroups: &vk::PhysicalDeviceSubgroupProperties,
        f: &vk::PhysicalDeviceFloatControlsProperties,
    ) {
        self.names.extend(subgroup_stages(subgroups.supported_stages));
        self.names.extend(bits("SubgroupSupportedOperations", OPERATIONS, subgroups.supported_operations.as_raw()));
        #[rustfmt::skip]
        let controls = [
            ("SignedZeroInfNanPreserve", [f.shader_signed_zero_inf_nan_preserve_float16,
                f.shader_signed_zero_inf_nan_preserve_float32, f.shader_signed_zero_inf_nan_preserve_float64]),
            ("DenormPreserve", [f.shader_denorm_preserve_float16,
                f.shader_denorm_preserve_float32, f.shader_denorm_preserve_float64]),
            ("DenormFlushToZero", [f.shader_denorm_flush_to_zero_float16,
                f.shader_denorm_flush_to_zero_float32, f.shader_denorm_flush_to_zero_float64]),
            ("RoundingModeRTE", [f.shader_rounding_mode_rte_float16,
                f.shader_rounding_mode_rte_float32, f.shader_rounding_mode_rte_float64]),
            ("RoundingModeRTZ", [f.shader_rounding_mode_rtz_float16,
                f.shader_rounding_mode_rtz_float32, f.shader_rounding_mode_rtz_float64]),
        ];
        for (control, flags) in controls {
            let widths = [16, 32, 64].into_iter().zip(flags).filter(|&(_, flag)| flag != vk::FALSE);
            self.names.extend(widths.map(|(width, _)| format!("shader{control}Float{width}")));
        }
        for &(portable, own) in PORTABLE {
            if self.names.contains(own) {
                self.names.insert(portable.to_owned());
            }
        }
    }

    /// The extensions and features that `needs` take beyond those that are always on. A need may give
    /// alternatives, parted by `|`; if the device has none, the skip names the first.
    pub fn extras_for<'a>(&self, needs: impl IntoIterator<Item = &'a str>) -> Result<BTreeSet<String>, Stop> {
        let mut extras = BTreeSet::new();
        for need in needs {
            let found = need.split('|').find(|&name| self.names.contains(name));
            offers(found.is_some(), need.split('|').next().unwrap_or(need))?;
            let group =
                GROUPS.iter().find(|group| group.core.is_none() && group.members().any(|name| Some(name) == found));
            for name in found.into_iter().chain(group.map(|group| group.extension)) {
                let extension = self.listed.contains(name) && promoted().all(|(promoted, _)| promoted != name);
                if extension || ON_REQUEST.contains(&name) {
                    extras.insert(name.to_owned());
                    extras.extend(DEPENDENCIES.iter().filter(|pair| pair.0 == name).map(|pair| pair.1.to_owned()));
                }
            }
        }
        Ok(extras)
    }

    /// The extensions and features to create a device with.
    pub fn enable(&self, extras: &BTreeSet<String>) -> (Vec<&str>, Chain) {
        let wanted = |name: &str| {
            let not_yet_core = promoted().any(|(promoted, core)| promoted == name && core > self.minor);
            not_yet_core || name == EXECUTABLES || extras.contains(name)
        };
        let groups = self.groups(|group| group.core.is_some() || wanted(group.extension));
        let on = |name: &str| self.names.contains(name) && (!ON_REQUEST.contains(&name) || extras.contains(name));
        (self.listed.iter().map(String::as_str).filter(|name| wanted(name)).collect(), Chain::new(&groups, on))
    }

    /// Of the groups that the device knows, those that are `wanted`.
    fn groups(&self, wanted: impl Fn(&Group) -> bool) -> Vec<&'static Group> {
        let whole_1_2 = self.minor >= 2;
        let apart =
            GROUPS.iter().filter(|group| self.names.contains(group.extension) && !(whole_1_2 && group.core == Some(2)));
        apart.chain(whole_1_2.then_some(&VULKAN_1_2)).filter(|group| wanted(group)).collect()
    }
}

/// AmberScript writes a feature after the name of its structure, which says nothing more.
pub(super) fn plain(name: &str) -> &str {
    match name.split_once('.') {
        Some((structure, member))
            if structure.contains(char::is_uppercase) && !structure.starts_with("SubgroupSupported") =>
        {
            member
        }
        _ => name,
    }
}

/// Whether this is a member of `VkPhysicalDeviceFeatures`.
pub(super) fn is_basic(name: &str) -> bool {
    GROUPS[0].members().any(|member| member == name)
}

/// Whether this is an extension with features of its own.
pub(super) fn has_group(extension: &str) -> bool {
    GROUPS.iter().any(|group| group.extension == extension)
}

/// The names that say that subgroup operations work in these stages.
pub(super) fn subgroup_stages(stages: vk::ShaderStageFlags) -> impl Iterator<Item = String> {
    bits("SubgroupSupportedStages", STAGES, stages.as_raw())
}

fn bits(prefix: &'static str, names: &'static str, mask: u32) -> impl Iterator<Item = String> {
    names
        .split(' ')
        .enumerate()
        .filter(move |(bit, _)| mask >> bit & 1 == 1)
        .map(move |(_, name)| format!("{prefix}.{name}"))
}

/// Each extension that a version took into the core, with that version.
fn promoted() -> impl Iterator<Item = (&'static str, u32)> {
    GROUPS.iter().filter_map(|group| Some((group.extension, group.core?))).chain(PROMOTED.iter().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offer(minor: u32, listed: &[&str], features: &[&str]) -> Offer {
        let set = |names: &[&str]| names.iter().map(ToString::to_string).collect::<BTreeSet<_>>();
        Offer { minor, names: &set(listed) | &set(features), listed: set(listed) }
    }

    /// `ash` prints a structure's members in their order, so the two tables are independent.
    #[test]
    fn the_long_structures_have_the_members_that_ash_gives_them() {
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        let table = [
            (&GROUPS[0], format!("{:?}", vk::PhysicalDeviceFeatures::default())),
            (&VULKAN_1_2, format!("{:?}", vk::PhysicalDeviceVulkan12Features::default())),
        ];
        for (group, printed) in table {
            let members =
                printed.split(['{', ',']).filter_map(|field| field.trim_end_matches([' ', '}']).strip_suffix(": 0"));
            assert_eq!(
                members.map(|name| plain(name.trim())).collect::<Vec<_>>(),
                group.members().map(plain).collect::<Vec<_>>()
            );
        }
    }

    #[test]
    fn every_portable_feature_is_translated() {
        assert_eq!(PORTABLE.iter().map(|pair| pair.0).collect::<Vec<_>>(), crate::job::PORTABLE_FEATURES);
    }

    #[test]
    fn only_what_changes_a_device_is_an_extra() {
        let listed = ["VK_EXT_robustness2", "VK_KHR_8bit_storage", "VK_EXT_index_type_uint8"];
        let offer = offer(1, &listed, &["robustBufferAccess2", "shaderInt64", "indexTypeUint8"]);
        let extras = |need| offer.extras_for([plain(need)]).map(|extras| Vec::from_iter(extras).join(" "));
        assert_eq!(extras("shaderInt64").unwrap(), "");
        assert_eq!(extras("absent|VK_KHR_8bit_storage").unwrap(), "");
        assert_eq!(extras("IndexTypeUint8Features.indexTypeUint8").unwrap(), "VK_EXT_index_type_uint8");
        assert_eq!(extras("robustBufferAccess2").unwrap(), "VK_EXT_robustness2 robustBufferAccess robustBufferAccess2");
        assert_eq!(extras("vulkan1.2"), Err(Stop::Unsupported("the device lacks vulkan1.2".into())));
        assert_eq!(offer.enable(&BTreeSet::new()).0, ["VK_KHR_8bit_storage"]);
    }
}
