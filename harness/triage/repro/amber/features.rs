//! Features by the names that Amber knows them by.

use std::collections::BTreeSet;

use crate::job::PORTABLE_FEATURES;

/// Amber's name for a structure, the extension that brings it, and its members.
const STRUCTURES: &[(&str, &str, &str)] = &[
    ("Float16Int8Features", "VK_KHR_shader_float16_int8", "shaderFloat16 shaderInt8"),
    (
        "Storage8BitFeatures",
        "VK_KHR_8bit_storage",
        "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8",
    ),
    (
        "Storage16BitFeatures",
        "VK_KHR_16bit_storage",
        "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 storageInputOutput16",
    ),
    ("VariablePointerFeatures", "VK_KHR_variable_pointers", "variablePointers variablePointersStorageBuffer"),
    ("VulkanMemoryModelFeatures", "VK_KHR_vulkan_memory_model", "vulkanMemoryModel vulkanMemoryModelDeviceScope"),
    (
        "ZeroInitializeWorkgroupMemoryFeatures",
        "VK_KHR_zero_initialize_workgroup_memory",
        "shaderZeroInitializeWorkgroupMemory",
    ),
    ("SubgroupSizeControl", "VK_EXT_subgroup_size_control", "subgroupSizeControl computeFullSubgroups"),
];

/// Features that Amber has no name for, and the extension of each, which it can ask for.
const EXTENSIONS: &[(&str, &str)] = &[
    ("scalarBlockLayout", "VK_EXT_scalar_block_layout"),
    ("uniformBufferStandardLayout", "VK_KHR_uniform_buffer_standard_layout"),
    ("maintenance4", "VK_KHR_maintenance4"),
];

pub fn lines(needs: &BTreeSet<(String, bool)>) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    // The shaders themselves say what a portable feature stands for, and any device that Amber takes can draw.
    for (name, is_basic) in
        needs.iter().filter(|(name, _)| !PORTABLE_FEATURES.contains(&&**name) && !name.ends_with("_BIT"))
    {
        if let Some((structure, extension, _)) =
            STRUCTURES.iter().find(|(.., members)| members.split(' ').any(|member| member == name))
        {
            lines.extend([format!("DEVICE_EXTENSION {extension}"), format!("DEVICE_FEATURE {structure}.{name}")]);
        } else if *is_basic || name.starts_with("SubgroupSupported") {
            lines.insert(format!("DEVICE_FEATURE {name}"));
        } else if name.starts_with("VK_") {
            lines.insert(format!("DEVICE_EXTENSION {name}"));
        } else {
            lines.insert(format!("# It needs {}, which this script cannot ask Amber for.", name.escape_debug()));
            lines.extend(
                EXTENSIONS
                    .iter()
                    .filter(|(feature, _)| feature == name)
                    .map(|(_, extension)| format!("DEVICE_EXTENSION {extension}")),
            );
        }
    }
    lines
}
