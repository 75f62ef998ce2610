//! What is enabled when. The registry has the extensions, their features and their dependencies.

/// The extension through which a driver shows its compiled code.
pub const EXECUTABLES: &str = "VK_KHR_pipeline_executable_properties";

/// From Vulkan 1.2 on, the structure of this version stands for those that it took in. They may not be chained together.
pub const VULKAN_1_2: &str = "vulkan1.2";

/// Extensions that every job gets, with their features, and the version whose core has each.
pub const PROMOTED: &[(&str, u32)] = &[
    ("VK_KHR_16bit_storage", 1),
    ("VK_KHR_device_group", 1),
    ("VK_KHR_get_physical_device_properties2", 1),
    ("VK_KHR_maintenance1", 1),
    ("VK_KHR_maintenance2", 1),
    ("VK_KHR_maintenance3", 1),
    ("VK_KHR_multiview", 1),
    ("VK_KHR_relaxed_block_layout", 1),
    ("VK_KHR_shader_draw_parameters", 1),
    ("VK_KHR_storage_buffer_storage_class", 1),
    ("VK_KHR_variable_pointers", 1),
    ("VK_EXT_descriptor_indexing", 2),
    ("VK_EXT_scalar_block_layout", 2),
    ("VK_KHR_8bit_storage", 2),
    ("VK_KHR_buffer_device_address", 2),
    ("VK_KHR_driver_properties", 2),
    ("VK_KHR_shader_atomic_int64", 2),
    ("VK_KHR_shader_float16_int8", 2),
    ("VK_KHR_shader_float_controls", 2),
    ("VK_KHR_shader_subgroup_extended_types", 2),
    ("VK_KHR_spirv_1_4", 2),
    ("VK_KHR_uniform_buffer_standard_layout", 2),
    ("VK_KHR_vulkan_memory_model", 2),
    ("VK_EXT_image_robustness", 3),
    ("VK_EXT_shader_demote_to_helper_invocation", 3),
    ("VK_EXT_subgroup_size_control", 3),
    ("VK_KHR_maintenance4", 3),
    ("VK_KHR_shader_integer_dot_product", 3),
    ("VK_KHR_shader_non_semantic_info", 3),
    ("VK_KHR_shader_terminate_invocation", 3),
    ("VK_KHR_zero_initialize_workgroup_memory", 3),
];

/// Extensions that may not be enabled beside their successors, which every job gets.
pub const SUPERSEDED: &[&str] = &["VK_AMD_negative_viewport_height", "VK_EXT_buffer_device_address"];

/// Features that change the code that a driver makes, or cost time. Only a job that names one gets it.
pub const ON_REQUEST: &[&str] = &[
    "bufferDeviceAddressCaptureReplay",
    "bufferDeviceAddressMultiDevice",
    "cooperativeMatrixRobustBufferAccess",
    "nullDescriptor",
    "primitiveFragmentShadingRateMeshShader",
    "robustBufferAccess",
    "robustBufferAccess2",
    "robustImageAccess",
    "robustImageAccess2",
];

/// The first feature of each pair cannot be enabled without the second.
pub const DEPENDENCIES: &[(&str, &str)] = &[
    ("robustBufferAccess2", "robustBufferAccess"),
    ("primitiveFragmentShadingRateMeshShader", "primitiveFragmentShadingRate"),
];

/// What each of [`crate::job::PORTABLE_FEATURES`] means here.
pub const PORTABLE: &[(&str, &str)] = &[
    ("f16", "shaderFloat16"),
    ("f64", "shaderFloat64"),
    ("i8", "shaderInt8"),
    ("i16", "shaderInt16"),
    ("i64", "shaderInt64"),
    ("atomic-i64", "shaderBufferInt64Atomics"),
    ("subgroups", "SubgroupSupportedOperations.basic"),
];
