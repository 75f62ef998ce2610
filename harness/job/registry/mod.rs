//! The extensions and features that Khronos has registered.
//!
//! `update.py` writes `vulkan.txt`. Its rows are:
//!
//! - `extension NAME DEPENDENCY...` for a device extension;
//! - `instance NAME` for an instance extension, or a device extension that depends on one;
//! - `features OWNER TYPE MEMBER...` for a feature structure, with the number of its `VkStructureType`;
//! - `spirv NAME ALTERNATIVES` for what a device needs for a SPIR-V extension or capability.

use std::collections::HashMap;
use std::sync::LazyLock;

pub static VULKAN: LazyLock<Vulkan> = LazyLock::new(|| Vulkan::parse(include_str!("vulkan.txt")));

/// OpenCL's extensions and OpenCL C's optional features, separated by white space.
pub(super) const OPENCL: &str = include_str!("opencl.txt");

#[derive(Default)]
pub struct Vulkan {
    /// Each device extension, with those that must be enabled with it.
    pub extensions: HashMap<&'static str, Vec<&'static str>>,
    /// Instance extensions, and the device extensions that depend on one. None of them affects a shader.
    pub instance_extensions: Vec<&'static str>,
    /// `VkPhysicalDeviceFeatures2` is the first, and Khronos's extensions come before the vendors'.
    pub structures: Vec<FeatureStructure>,
    /// For a SPIR-V extension or capability, the alternatives that allow it, separated by `|`.
    pub spirv: HashMap<&'static str, &'static str>,
}

/// A structure of features. Each is a header and a row of booleans, so its members' names describe it fully.
pub struct FeatureStructure {
    /// The extension or version that has it.
    pub owner: &'static str,
    /// Its `VkStructureType`. An extension and its successor share one.
    pub kind: i32,
    pub members: Vec<&'static str>,
}

impl Vulkan {
    fn parse(text: &'static str) -> Self {
        let mut registry = Self::default();
        for row in text.lines().filter(|row| !row.starts_with('#')) {
            match row.split(' ').collect::<Vec<_>>()[..] {
                ["extension", name, ref dependencies @ ..] => _ = registry.extensions.insert(name, dependencies.into()),
                ["instance", name] => registry.instance_extensions.push(name),
                ["features", owner, kind, ref members @ ..] => {
                    let kind = kind.parse().expect("update.py writes a number");
                    registry.structures.push(FeatureStructure { owner, kind, members: members.into() });
                }
                ["spirv", name, alternatives] => _ = registry.spirv.insert(name, alternatives),
                _ => unreachable!("update.py writes no such row: {row}"),
            }
        }
        registry
    }
}
