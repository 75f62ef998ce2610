//! Vulkan's feature structures. Each is a header and a row of booleans, so its members' names describe it fully.

use ash::vk::StructureType as S;

pub struct Group {
    pub kind: S,
    /// The extension that has it, if one does.
    pub extension: &'static str,
    /// The version, 1.N, whose core has it. Such a group is always turned on, and any other only for a job that needs it.
    pub core: Option<u32>,
    /// In the order of the structure, parted by spaces.
    members: &'static str,
}

impl Group {
    pub fn members(&self) -> impl Iterator<Item = &'static str> {
        self.members.split(' ')
    }
}

const fn core(kind: S, minor: u32, extension: &'static str, members: &'static str) -> Group {
    Group { kind, extension, core: Some(minor), members }
}

const fn extra(kind: S, extension: &'static str, members: &'static str) -> Group {
    Group { kind, extension, core: None, members }
}

macro_rules! descriptor_indexing {
    () => {
        "shaderInputAttachmentArrayDynamicIndexing shaderUniformTexelBufferArrayDynamicIndexing \
         shaderStorageTexelBufferArrayDynamicIndexing shaderUniformBufferArrayNonUniformIndexing \
         shaderSampledImageArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing \
         shaderStorageImageArrayNonUniformIndexing shaderInputAttachmentArrayNonUniformIndexing \
         shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing \
         descriptorBindingUniformBufferUpdateAfterBind descriptorBindingSampledImageUpdateAfterBind \
         descriptorBindingStorageImageUpdateAfterBind descriptorBindingStorageBufferUpdateAfterBind \
         descriptorBindingUniformTexelBufferUpdateAfterBind descriptorBindingStorageTexelBufferUpdateAfterBind \
         descriptorBindingUpdateUnusedWhilePending descriptorBindingPartiallyBound \
         descriptorBindingVariableDescriptorCount runtimeDescriptorArray"
    };
}

/// From Vulkan 1.2 on, this stands for all other groups of that version: the two may not be chained together.
#[rustfmt::skip]
pub const VULKAN_1_2: Group = core(S::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, 2, "", concat!(
    "samplerMirrorClampToEdge drawIndirectCount storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess \
     storagePushConstant8 shaderBufferInt64Atomics shaderSharedInt64Atomics shaderFloat16 shaderInt8 descriptorIndexing ",
    descriptor_indexing!(),
    " samplerFilterMinmax scalarBlockLayout imagelessFramebuffer uniformBufferStandardLayout shaderSubgroupExtendedTypes \
     separateDepthStencilLayouts hostQueryReset timelineSemaphore bufferDeviceAddress bufferDeviceAddressCaptureReplay \
     bufferDeviceAddressMultiDevice vulkanMemoryModel vulkanMemoryModelDeviceScope \
     vulkanMemoryModelAvailabilityVisibilityChains shaderOutputViewportIndex shaderOutputLayer subgroupBroadcastDynamicId"));

/// The first heads every chain. A structure that is newer than `ash` stands here by its number.
#[rustfmt::skip]
pub const GROUPS: &[Group] = &[
    core(S::PHYSICAL_DEVICE_FEATURES_2, 1, "VK_KHR_get_physical_device_properties2",
        "robustBufferAccess fullDrawIndexUint32 imageCubeArray independentBlend geometryShader tessellationShader \
         sampleRateShading dualSrcBlend logicOp multiDrawIndirect drawIndirectFirstInstance depthClamp depthBiasClamp \
         fillModeNonSolid depthBounds wideLines largePoints alphaToOne multiViewport samplerAnisotropy \
         textureCompressionETC2 textureCompressionASTC_LDR textureCompressionBC occlusionQueryPrecise \
         pipelineStatisticsQuery vertexPipelineStoresAndAtomics fragmentStoresAndAtomics \
         shaderTessellationAndGeometryPointSize shaderImageGatherExtended shaderStorageImageExtendedFormats \
         shaderStorageImageMultisample shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat \
         shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing \
         shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing shaderClipDistance \
         shaderCullDistance shaderFloat64 shaderInt64 shaderInt16 shaderResourceResidency shaderResourceMinLod \
         sparseBinding sparseResidencyBuffer sparseResidencyImage2D sparseResidencyImage3D sparseResidency2Samples \
         sparseResidency4Samples sparseResidency8Samples sparseResidency16Samples sparseResidencyAliased \
         variableMultisampleRate inheritedQueries"),
    core(S::PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, 1, "VK_KHR_16bit_storage",
        "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 storageInputOutput16"),
    core(S::PHYSICAL_DEVICE_MULTIVIEW_FEATURES, 1, "VK_KHR_multiview",
        "multiview multiviewGeometryShader multiviewTessellationShader"),
    core(S::PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES, 1, "VK_KHR_variable_pointers",
        "variablePointersStorageBuffer variablePointers"),
    core(S::PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES, 1, "VK_KHR_shader_draw_parameters", "shaderDrawParameters"),

    core(S::PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, 2, "VK_KHR_8bit_storage",
        "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"),
    core(S::PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES, 2, "VK_KHR_shader_atomic_int64",
        "shaderBufferInt64Atomics shaderSharedInt64Atomics"),
    core(S::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES, 2, "VK_KHR_shader_float16_int8", "shaderFloat16 shaderInt8"),
    core(S::PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES, 2, "VK_EXT_descriptor_indexing", descriptor_indexing!()),
    core(S::PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES, 2, "VK_EXT_scalar_block_layout", "scalarBlockLayout"),
    core(S::PHYSICAL_DEVICE_UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, 2, "VK_KHR_uniform_buffer_standard_layout",
        "uniformBufferStandardLayout"),
    core(S::PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, 2, "VK_KHR_shader_subgroup_extended_types",
        "shaderSubgroupExtendedTypes"),
    core(S::PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, 2, "VK_KHR_buffer_device_address",
        "bufferDeviceAddress bufferDeviceAddressCaptureReplay bufferDeviceAddressMultiDevice"),
    core(S::PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, 2, "VK_KHR_vulkan_memory_model",
        "vulkanMemoryModel vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains"),

    core(S::PHYSICAL_DEVICE_IMAGE_ROBUSTNESS_FEATURES, 3, "VK_EXT_image_robustness", "robustImageAccess"),
    core(S::PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES, 3, "VK_KHR_maintenance4", "maintenance4"),
    core(S::PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES, 3, "VK_EXT_shader_demote_to_helper_invocation",
        "shaderDemoteToHelperInvocation"),
    core(S::PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES, 3, "VK_KHR_shader_integer_dot_product",
        "shaderIntegerDotProduct"),
    core(S::PHYSICAL_DEVICE_SHADER_TERMINATE_INVOCATION_FEATURES, 3, "VK_KHR_shader_terminate_invocation",
        "shaderTerminateInvocation"),
    core(S::PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES, 3, "VK_EXT_subgroup_size_control",
        "subgroupSizeControl computeFullSubgroups"),
    core(S::PHYSICAL_DEVICE_ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES, 3, "VK_KHR_zero_initialize_workgroup_memory",
        "shaderZeroInitializeWorkgroupMemory"),

    extra(S::PHYSICAL_DEVICE_SHADER_EARLY_AND_LATE_FRAGMENT_TESTS_FEATURES_AMD,
        "VK_AMD_shader_early_and_late_fragment_tests", "shaderEarlyAndLateFragmentTests"),
    extra(S::PHYSICAL_DEVICE_BLEND_OPERATION_ADVANCED_FEATURES_EXT, "VK_EXT_blend_operation_advanced",
        "advancedBlendCoherentOperations"),
    extra(S::PHYSICAL_DEVICE_DEPTH_CLAMP_ZERO_ONE_FEATURES_EXT, "VK_EXT_depth_clamp_zero_one", "depthClampZeroOne"),
    extra(S::PHYSICAL_DEVICE_FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT, "VK_EXT_fragment_shader_interlock",
        "fragmentShaderSampleInterlock fragmentShaderPixelInterlock fragmentShaderShadingRateInterlock"),
    extra(S::PHYSICAL_DEVICE_INDEX_TYPE_UINT8_FEATURES_EXT, "VK_EXT_index_type_uint8", "indexTypeUint8"),
    extra(S::PHYSICAL_DEVICE_PRIMITIVE_TOPOLOGY_LIST_RESTART_FEATURES_EXT, "VK_EXT_primitive_topology_list_restart",
        "primitiveTopologyListRestart primitiveTopologyPatchListRestart"),
    extra(S::PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, "VK_EXT_robustness2",
        "robustBufferAccess2 robustImageAccess2 nullDescriptor"),
    extra(S::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT, "VK_EXT_shader_atomic_float",
        "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics shaderBufferFloat64AtomicAdd \
         shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd \
         shaderImageFloat32Atomics shaderImageFloat32AtomicAdd sparseImageFloat32Atomics sparseImageFloat32AtomicAdd"),
    extra(S::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, "VK_EXT_shader_atomic_float2",
        "shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax \
         shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax shaderSharedFloat16Atomics \
         shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax shaderSharedFloat32AtomicMinMax \
         shaderSharedFloat64AtomicMinMax shaderImageFloat32AtomicMinMax sparseImageFloat32AtomicMinMax"),
    extra(S::PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT, "VK_EXT_shader_image_atomic_int64",
        "shaderImageInt64Atomics sparseImageInt64Atomics"),
    extra(S::from_raw(1_000_635_000), "VK_EXT_shader_long_vector", "longVector"),
    extra(S::from_raw(1_000_564_000), "VK_EXT_shader_replicated_composites", "shaderReplicatedComposites"),
    extra(S::PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_FEATURES_NV, "VK_KHR_compute_shader_derivatives",
        "computeDerivativeGroupQuads computeDerivativeGroupLinear"),
    extra(S::PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, "VK_KHR_cooperative_matrix",
        "cooperativeMatrix cooperativeMatrixRobustBufferAccess"),
    extra(S::PHYSICAL_DEVICE_FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR, "VK_KHR_fragment_shader_barycentric",
        "fragmentShaderBarycentric"),
    extra(S::PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, EXECUTABLES, "pipelineExecutableInfo"),
    extra(S::from_raw(1_000_141_000), "VK_KHR_shader_bfloat16",
        "shaderBFloat16Type shaderBFloat16DotProduct shaderBFloat16CooperativeMatrix"),
    extra(S::PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR, "VK_KHR_shader_clock", "shaderSubgroupClock shaderDeviceClock"),
    extra(S::PHYSICAL_DEVICE_SHADER_EXPECT_ASSUME_FEATURES_KHR, "VK_KHR_shader_expect_assume", "shaderExpectAssume"),
    extra(S::PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES_KHR, "VK_KHR_shader_float_controls2", "shaderFloatControls2"),
    extra(S::from_raw(1_000_579_000), "VK_KHR_shader_fma", "shaderFmaFloat16 shaderFmaFloat32 shaderFmaFloat64"),
    extra(S::PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR, "VK_KHR_shader_maximal_reconvergence",
        "shaderMaximalReconvergence"),
    extra(S::PHYSICAL_DEVICE_SHADER_QUAD_CONTROL_FEATURES_KHR, "VK_KHR_shader_quad_control", "shaderQuadControl"),
    extra(S::from_raw(1_000_558_000), "VK_KHR_shader_relaxed_extended_instruction", "shaderRelaxedExtendedInstruction"),
    extra(S::PHYSICAL_DEVICE_SHADER_SUBGROUP_ROTATE_FEATURES_KHR, "VK_KHR_shader_subgroup_rotate",
        "shaderSubgroupRotate shaderSubgroupRotateClustered"),
    extra(S::PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
        "VK_KHR_shader_subgroup_uniform_control_flow", "shaderSubgroupUniformControlFlow"),
    extra(S::from_raw(1_000_387_000), "VK_KHR_shader_untyped_pointers", "shaderUntypedPointers"),
    extra(S::PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, "VK_KHR_workgroup_memory_explicit_layout",
        "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout \
         workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess"),
];

/// The extension through which a driver shows its compiled code.
pub const EXECUTABLES: &str = "VK_KHR_pipeline_executable_properties";

/// Extensions without a group, and the version whose core has each.
pub const PROMOTED: &[(&str, u32)] = &[
    ("VK_KHR_device_group", 1),
    ("VK_KHR_maintenance1", 1),
    ("VK_KHR_maintenance2", 1),
    ("VK_KHR_maintenance3", 1),
    ("VK_KHR_relaxed_block_layout", 1),
    ("VK_KHR_storage_buffer_storage_class", 1),
    ("VK_KHR_driver_properties", 2),
    ("VK_KHR_shader_float_controls", 2),
    ("VK_KHR_spirv_1_4", 2),
    ("VK_KHR_shader_non_semantic_info", 3),
];

/// Features that change the code that a driver makes, or cost time. Only a job that names one gets it.
pub const ON_REQUEST: &[&str] = &[
    "bufferDeviceAddressCaptureReplay",
    "bufferDeviceAddressMultiDevice",
    "cooperativeMatrixRobustBufferAccess",
    "nullDescriptor",
    "robustBufferAccess",
    "robustBufferAccess2",
    "robustImageAccess",
    "robustImageAccess2",
];

/// The first of each pair cannot be turned on without the second.
pub const DEPENDENCIES: &[(&str, &str)] = &[
    ("robustBufferAccess2", "robustBufferAccess"),
    ("VK_EXT_shader_atomic_float2", "VK_EXT_shader_atomic_float"),
    ("VK_KHR_shader_quad_control", "VK_KHR_shader_maximal_reconvergence"),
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
