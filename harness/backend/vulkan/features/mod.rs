//! What a device offers, as one set of names: features, extensions, versions, and properties that are true.

mod table;

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::ptr;

use ash::vk;

pub(super) use self::table::EXECUTABLES;
use self::table::{DEPENDENCIES, ON_REQUEST, PORTABLE, PROMOTED, SUPERSEDED, VULKAN_1_2};
use super::error::offers;
use super::instance::Instance;
use crate::job::registry::{FeatureStructure, VULKAN};
use crate::job::{FLOAT_CONTROLS, SUBGROUP_OPERATIONS, SUBGROUP_STAGES, Stop, VULKAN_MINOR};

/// The members of the longest feature structure, `VkPhysicalDeviceFeatures`.
const MOST_MEMBERS: usize = 55;

pub(super) struct Offer {
    /// The version in use, 1.N.
    pub minor: u32,
    pub names: BTreeSet<String>,
    /// The extensions that the device lists. `names` also has those that its version took into the core.
    listed: BTreeSet<String>,
    /// Each feature that it has, with the type of its structure. Two vendors' structures can use the same name.
    features: BTreeSet<(i32, &'static str)>,
}

/// Feature structures, linked. The first is a `VkPhysicalDeviceFeatures2`.
pub(super) struct Chain(Vec<Link>);

/// Begins as every feature structure does, and is as long as the longest.
#[repr(C)]
struct Link {
    kind: vk::StructureType,
    next: *mut c_void,
    flags: [vk::Bool32; MOST_MEMBERS],
}

impl Chain {
    fn new(structures: &[&FeatureStructure], on: impl Fn(i32, &'static str) -> bool) -> Self {
        let link = |structure: &&FeatureStructure| {
            let mut flags = [vk::FALSE; MOST_MEMBERS];
            flags.iter_mut().zip(&structure.members).for_each(|(flag, name)| *flag = on(structure.kind, name).into());
            Link { kind: vk::StructureType::from_raw(structure.kind), next: ptr::null_mut(), flags }
        };
        Self(structures.iter().map(link).collect())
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
        let mut offer = Self::new(minor, listed);
        offer.names.extend(instance.extensions.iter().cloned());
        if minor > 0 {
            let structures = offer.structures(|_| true);
            let mut chain = Chain::new(&structures, |_, _| false);
            // SAFETY: the device knows each structure of the chain, and each link has room for its structure.
            unsafe { (instance.raw.fp_v1_1().get_physical_device_features2)(physical, chain.head().cast()) };
            for (structure, link) in structures.iter().zip(&chain.0) {
                for (name, _) in structure.members.iter().zip(link.flags).filter(|&(_, flag)| flag != vk::FALSE) {
                    offer.add_feature(structure.kind, name);
                }
            }
        }
        offer
    }

    fn new(minor: u32, listed: BTreeSet<String>) -> Self {
        let (minor, mut names) = (minor.min(VULKAN_MINOR), listed.clone());
        names.extend((0..=minor).map(|minor| format!("vulkan1.{minor}")));
        names.extend(PROMOTED.iter().filter(|&&(_, core)| core <= minor).map(|&(name, _)| name.to_owned()));
        Self { minor, names, listed, features: BTreeSet::new() }
    }

    fn add_feature(&mut self, kind: i32, name: &'static str) {
        self.features.insert((kind, name));
        self.names.insert(name.to_owned());
    }

    pub fn add_properties(
        &mut self,
        subgroups: &vk::PhysicalDeviceSubgroupProperties,
        f: &vk::PhysicalDeviceFloatControlsProperties,
    ) {
        self.names.extend(subgroup_stages(subgroups.supported_stages));
        self.names.extend(bits(SUBGROUP_OPERATIONS, subgroups.supported_operations.as_raw()));
        #[rustfmt::skip]
        let controls = [
            [f.shader_signed_zero_inf_nan_preserve_float16, f.shader_signed_zero_inf_nan_preserve_float32,
                f.shader_signed_zero_inf_nan_preserve_float64],
            [f.shader_denorm_preserve_float16, f.shader_denorm_preserve_float32, f.shader_denorm_preserve_float64],
            [f.shader_denorm_flush_to_zero_float16, f.shader_denorm_flush_to_zero_float32,
                f.shader_denorm_flush_to_zero_float64],
            [f.shader_rounding_mode_rte_float16, f.shader_rounding_mode_rte_float32, f.shader_rounding_mode_rte_float64],
            [f.shader_rounding_mode_rtz_float16, f.shader_rounding_mode_rtz_float32, f.shader_rounding_mode_rtz_float64],
        ];
        for (control, flags) in FLOAT_CONTROLS.into_iter().zip(controls) {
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
    /// alternatives, separated by `|`; if the device has none, the skip names the first.
    pub fn extras_for<'a>(&self, needs: impl IntoIterator<Item = &'a str>) -> Result<BTreeSet<String>, Stop> {
        let mut extras = BTreeSet::new();
        for need in needs {
            let found = need.split('|').find(|&name| self.names.contains(name));
            offers(found.is_some(), need.split('|').next().unwrap_or(need))?;
            found.into_iter().for_each(|name| self.add_extras(name, &mut extras));
        }
        Ok(extras)
    }

    /// Adds what it takes to use one thing that the device offers, with all that this depends on.
    fn add_extras(&self, name: &str, extras: &mut BTreeSet<String>) {
        let is_extension = self.listed.contains(name)
            && !is_always_on(name)
            && !SUPERSEDED.contains(&name)
            && !VULKAN.instance_extensions.contains(&name);
        if is_extension || ON_REQUEST.contains(&name) {
            extras.insert(name.to_owned());
        }
        let has_it = |structure: &&FeatureStructure| {
            self.names.contains(structure.owner) && self.features.contains(&(structure.kind, name))
        };
        let owner = VULKAN.structures.iter().find(has_it).map(|structure| structure.owner);
        let extensions = VULKAN.extensions.get(name).filter(|_| is_extension).into_iter().flatten().copied();
        let features = DEPENDENCIES.iter().filter(|pair| pair.0 == name).map(|pair| pair.1);
        owner.into_iter().chain(extensions).chain(features).for_each(|name| self.add_extras(name, extras));
    }

    /// The extensions and features to create a device with.
    pub fn enable(&self, extras: &BTreeSet<String>) -> (Vec<&str>, Chain) {
        let wanted = |name: &str| {
            let not_yet_core = PROMOTED.iter().any(|&(promoted, core)| promoted == name && core > self.minor);
            not_yet_core || name == EXECUTABLES || extras.contains(name)
        };
        let structures = self.structures(|owner| is_always_on(owner) || wanted(owner));
        let on = |kind, name: &'static str| {
            self.features.contains(&(kind, name)) && (!ON_REQUEST.contains(&name) || extras.contains(name))
        };
        (self.listed.iter().map(String::as_str).filter(|name| wanted(name)).collect(), Chain::new(&structures, on))
    }

    /// Of the structures that the device knows, those whose extension or version is `wanted`, each once.
    fn structures(&self, wanted: impl Fn(&str) -> bool) -> Vec<&'static FeatureStructure> {
        let known =
            VULKAN.structures.iter().filter(|it| self.names.contains(it.owner) && !SUPERSEDED.contains(&it.owner));
        let whole = known.clone().find(|structure| structure.owner == VULKAN_1_2);
        let is_part = |it: &FeatureStructure| {
            it.owner != VULKAN_1_2
                && whole.is_some_and(|whole| it.members.iter().all(|name| whole.members.contains(name)))
        };
        let mut kinds = BTreeSet::new();
        known.filter(|it| wanted(it.owner) && !is_part(it) && kinds.insert(it.kind)).collect()
    }
}

fn is_always_on(owner: &str) -> bool {
    owner == VULKAN_1_2 || PROMOTED.iter().any(|&(promoted, _)| promoted == owner)
}

/// Whether this is a member of `VkPhysicalDeviceFeatures`.
pub(super) fn is_basic(name: &str) -> bool {
    VULKAN.structures[0].members.contains(&name)
}

/// The names that say that subgroup operations work in these stages.
pub(super) fn subgroup_stages(stages: vk::ShaderStageFlags) -> impl Iterator<Item = String> {
    bits(SUBGROUP_STAGES, stages.as_raw())
}

fn bits((prefix, names): (&'static str, &'static str), mask: u32) -> impl Iterator<Item = String> {
    names
        .split(' ')
        .enumerate()
        .filter(move |(bit, _)| mask >> bit & 1 == 1)
        .map(move |(_, name)| format!("{prefix}.{name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A device with every feature of its version and its extensions.
    fn offer(minor: u32, listed: &[&str]) -> Offer {
        let mut offer = Offer::new(minor, listed.iter().map(ToString::to_string).collect());
        for structure in offer.structures(|_| true) {
            structure.members.iter().for_each(|name| offer.add_feature(structure.kind, name));
        }
        offer
    }

    /// `ash` prints a structure's members in their order, so the two tables are independent.
    #[test]
    fn the_registry_gives_structures_the_members_that_ash_gives_them() {
        use vk::StructureType as Kind;
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        let table = [
            (Kind::PHYSICAL_DEVICE_FEATURES_2, format!("{:?}", vk::PhysicalDeviceFeatures::default())),
            (Kind::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, format!("{:?}", vk::PhysicalDeviceVulkan12Features::default())),
            (
                Kind::PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR,
                format!("{:?}", vk::PhysicalDeviceShaderClockFeaturesKHR::default()),
            ),
        ];
        for (kind, printed) in table {
            let structure = VULKAN.structures.iter().find(|structure| structure.kind == kind.as_raw()).unwrap();
            let members =
                printed.split(['{', ',']).filter_map(|field| field.trim_end_matches([' ', '}']).strip_suffix(": 0"));
            assert_eq!(
                members.map(|name| plain(name.trim())).collect::<Vec<_>>(),
                structure.members.iter().map(|name| plain(name)).collect::<Vec<_>>()
            );
        }
        assert!(VULKAN.structures.iter().all(|structure| structure.members.len() <= MOST_MEMBERS));
    }

    #[test]
    fn every_portable_feature_is_translated() {
        assert_eq!(PORTABLE.iter().map(|pair| pair.0).collect::<Vec<_>>(), crate::job::PORTABLE_FEATURES);
    }

    #[test]
    fn only_what_changes_a_device_is_an_extra() {
        let offer =
            offer(1, &["VK_EXT_robustness2", "VK_KHR_8bit_storage", "VK_EXT_index_type_uint8", "VK_KHR_swapchain"]);
        let extras = |need| offer.extras_for([need]).map(|extras| Vec::from_iter(extras).join(" "));
        assert_eq!(extras("shaderInt64").unwrap(), "");
        assert_eq!(extras("absent|VK_KHR_8bit_storage").unwrap(), "");
        assert_eq!(extras("VK_KHR_swapchain").unwrap(), "");
        assert_eq!(extras("indexTypeUint8").unwrap(), "VK_EXT_index_type_uint8");
        assert_eq!(extras("robustBufferAccess2").unwrap(), "VK_EXT_robustness2 robustBufferAccess robustBufferAccess2");
        assert_eq!(extras("vulkan1.2"), Err(Stop::Unsupported("the device lacks vulkan1.2".into())));
        assert_eq!(offer.enable(&BTreeSet::new()).0, ["VK_KHR_8bit_storage"]);
    }

    #[test]
    fn an_extension_is_enabled_with_its_features_and_all_that_it_depends_on() {
        use vk::StructureType as Kind;
        let needed = ["VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations", "VK_KHR_ray_query"];
        let offer = offer(3, &[&needed[..], &["VK_KHR_maintenance8", "VK_KHR_buffer_device_address"]].concat());
        for need in ["VK_KHR_ray_query", "rayQuery"] {
            let (extensions, chain) = offer.enable(&offer.extras_for([need]).unwrap());
            assert_eq!(extensions, needed);
            let is_on = |kind| chain.0.iter().any(|link| link.kind == kind && link.flags[0] == vk::TRUE);
            assert!(is_on(Kind::PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR));
            assert!(is_on(Kind::PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR));
            // The structure of Vulkan 1.2 has this feature, and the two may not be chained together.
            assert!(!is_on(Kind::PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES));
        }
    }
}
