//! What a job's shaders and state take for granted, in the words of [`super::features::Offer`].
//! The rules are those of the Vulkan specification's appendix on SPIR-V, and of each structure's valid usage.

use std::collections::BTreeSet;

use ash::vk;
use rspirv::spirv::{Capability, ExecutionMode, Op, StorageClass};

use super::adapter::GRAPHICS;
use super::features::{self, subgroup_stages};
use super::pipeline::stage_flag;
use super::plan::Plan;
use super::spirv::{self, Module};
use crate::job::pipeline::{Command as PipelineCommand, Draw, Graphics, Indices, Shader};
use crate::job::{Command, Scalar, Stage};

/// SPIR-V extensions whose Vulkan extension does not have the same name, with or without `shader_`.
const EXTENSIONS: &[(&str, &str)] = &[
    ("SPV_EXT_physical_storage_buffer", "VK_KHR_buffer_device_address"),
    ("SPV_EXT_shader_atomic_float16_add", "VK_EXT_shader_atomic_float2"),
    ("SPV_EXT_shader_atomic_float_add", "VK_EXT_shader_atomic_float"),
    ("SPV_EXT_shader_atomic_float_min_max", "VK_EXT_shader_atomic_float2"),
    ("SPV_EXT_shader_image_int64", "VK_EXT_shader_image_atomic_int64"),
    ("SPV_KHR_no_integer_wrap_decoration", "VK_KHR_spirv_1_4"),
    ("SPV_KHR_physical_storage_buffer", "VK_KHR_buffer_device_address"),
    ("SPV_KHR_post_depth_coverage", "VK_EXT_post_depth_coverage"),
    ("SPV_KHR_shader_ballot", "VK_EXT_shader_subgroup_ballot"),
    ("SPV_KHR_subgroup_vote", "VK_EXT_shader_subgroup_vote"),
];
const UNRESTRICTED_DEPTH: &str = "VK_EXT_depth_range_unrestricted";

pub(super) fn of(plan: &Plan) -> BTreeSet<String> {
    let mut needs = BTreeSet::new();
    for module in &plan.modules {
        needs.extend(
            ["VK_KHR_spirv_1_4", "vulkan1.2", "vulkan1.3"]
                .get(module.minor().wrapping_sub(4) as usize)
                .map(|&need| need.into()),
        );
        needs.extend(module.instructions().filter_map(|(op, operands)| of_instruction(module, op, operands)));
    }
    for pipeline in &plan.pipelines {
        needs.extend(pipeline.shaders.iter().flat_map(|shader| of_shader(shader, &plan.modules[shader.program])));
        needs.extend(pipeline.graphics.iter().flat_map(of_state).map(String::from));
    }
    let mirror = vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE.into();
    if plan.work.objects.samplers.iter().any(|sampler| sampler.address.contains(&mirror)) {
        needs.insert("samplerMirrorClampToEdge|VK_KHR_sampler_mirror_clamp_to_edge".into());
    }
    needs.extend(plan.commands.iter().filter_map(of_command).map(String::from));
    needs
}

fn of_instruction(module: &Module, op: Op, operands: &[u32]) -> Option<String> {
    match (op, operands) {
        (Op::Capability, &[capability]) => of_capability(Capability::from_u32(capability)?),
        (Op::Extension, name) => {
            let name = spirv::string(name);
            let (vendor, rest) = name.strip_prefix("SPV_")?.split_once('_')?;
            let guesses = [format!("VK_{vendor}_{rest}"), format!("VK_{vendor}_shader_{rest}")];
            let renamed = EXTENSIONS.iter().find(|pair| pair.0 == name).map(|pair| pair.1);
            let known = renamed.or_else(|| guesses.iter().map(String::as_str).find(|guess| features::has_group(guess)));
            // A skip must not name a guess, which may not exist.
            Some(known.map_or_else(|| format!("{name}|{}", guesses.join("|")), str::to_owned))
        }
        (Op::ExecutionMode | Op::ExecutionModeId, &[_, mode, width, ..]) => {
            use ExecutionMode::*;
            match ExecutionMode::from_u32(mode)? {
                LocalSizeId => Some("maintenance4".into()),
                mode @ (DenormPreserve
                | DenormFlushToZero
                | SignedZeroInfNanPreserve
                | RoundingModeRTE
                | RoundingModeRTZ) => Some(format!("shader{mode:?}Float{width}")),
                _ => None,
            }
        }
        (Op::Variable, &[_, _, class, _]) if class == StorageClass::Workgroup as u32 => {
            Some("shaderZeroInitializeWorkgroupMemory".into())
        }
        (Op::AtomicStore, &[pointer, ..]) => of_atomic(module, pointer, "Atomics"),
        (Op::AtomicFAddEXT, &[_, _, pointer, ..]) => of_atomic(module, pointer, "AtomicAdd"),
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, &[_, _, pointer, ..]) => of_atomic(module, pointer, "AtomicMinMax"),
        (_, &[_, _, pointer, ..]) if (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32)) => {
            of_atomic(module, pointer, "Atomics")
        }
        _ => None,
    }
}

/// Each type, memory and kind of atomic operation has a feature of its own.
fn of_atomic(module: &Module, pointer: u32, kind: &str) -> Option<String> {
    let (class, scalar) = module.pointer(pointer)?;
    let memory = match class {
        StorageClass::Workgroup => "Shared",
        StorageClass::Image => "Image",
        _ => "Buffer",
    };
    match scalar {
        Scalar::I64 | Scalar::U64 => Some(format!("shader{memory}Int64Atomics")),
        Scalar::F16 | Scalar::F32 | Scalar::F64 => Some(format!("shader{memory}Float{}{kind}", 8 * scalar.size())),
        _ => None,
    }
}

/// A capability that is not here needs nothing, or only the extension that brings it.
fn of_capability(capability: Capability) -> Option<String> {
    use Capability::*;
    let name = format!("{capability:?}");
    let lowered = |name: &str| name[..1].to_lowercase() + &name[1..];
    let feature = match capability {
        Float16
        | Float64
        | Int8
        | Int16
        | Int64
        | ClipDistance
        | CullDistance
        | ImageGatherExtended
        | DrawParameters
        | StorageImageMultisample
        | DemoteToHelperInvocation
        | UniformBufferArrayDynamicIndexing
        | SampledImageArrayDynamicIndexing
        | StorageBufferArrayDynamicIndexing
        | StorageImageArrayDynamicIndexing
        | UniformTexelBufferArrayDynamicIndexing
        | StorageTexelBufferArrayDynamicIndexing
        | UniformBufferArrayNonUniformIndexing
        | SampledImageArrayNonUniformIndexing
        | StorageBufferArrayNonUniformIndexing
        | StorageImageArrayNonUniformIndexing
        | UniformTexelBufferArrayNonUniformIndexing
        | StorageTexelBufferArrayNonUniformIndexing => &format!("shader{name}"),
        // From Vulkan 1.3 on, each format says whether it allows these.
        StorageImageReadWithoutFormat | StorageImageWriteWithoutFormat => &format!("shader{name}|vulkan1.3"),
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16
        | StorageBuffer8BitAccess
        | UniformAndStorageBuffer8BitAccess
        | StoragePushConstant8
        | VariablePointers
        | VariablePointersStorageBuffer
        | VulkanMemoryModel
        | VulkanMemoryModelDeviceScope
        | RuntimeDescriptorArray
        | ImageCubeArray
        | SampleRateShading
        | WorkgroupMemoryExplicitLayoutKHR
        | WorkgroupMemoryExplicitLayout8BitAccessKHR
        | WorkgroupMemoryExplicitLayout16BitAccessKHR
        | FragmentShaderSampleInterlockEXT
        | FragmentShaderPixelInterlockEXT
        | ComputeDerivativeGroupQuadsKHR
        | ComputeDerivativeGroupLinearKHR => &lowered(name.trim_end_matches("KHR").trim_end_matches("EXT")),
        GroupNonUniform => "SubgroupSupportedOperations.basic",
        GroupNonUniformVote
        | GroupNonUniformArithmetic
        | GroupNonUniformBallot
        | GroupNonUniformShuffle
        | GroupNonUniformShuffleRelative
        | GroupNonUniformClustered
        | GroupNonUniformQuad => {
            &format!("SubgroupSupportedOperations.{}", lowered(name.trim_start_matches("GroupNonUniform")))
        }
        Geometry => "geometryShader",
        Tessellation => "tessellationShader",
        GeometryPointSize | TessellationPointSize => "shaderTessellationAndGeometryPointSize",
        SampledCubeArray => "imageCubeArray",
        InterpolationFunction => "sampleRateShading",
        SparseResidency => "shaderResourceResidency",
        MinLod => "shaderResourceMinLod",
        MultiViewport => "multiViewport",
        MultiView => "multiview",
        ShaderLayer => "shaderOutputLayer",
        ShaderViewportIndex => "shaderOutputViewportIndex",
        PhysicalStorageBufferAddresses => "bufferDeviceAddress",
        DotProduct => "shaderIntegerDotProduct",
        _ => return None,
    };
    Some(feature.to_owned())
}

fn of_shader(shader: &Shader, module: &Module) -> Vec<String> {
    // In a module of several entry points, what it declares may belong to another.
    let alone = module.entries().len() == 1;
    let groups = Capability::GroupNonUniform as u32..=Capability::GroupNonUniformQuad as u32;
    let subgroups = module
        .instructions()
        .any(|(op, operands)| op == Op::Capability && operands.iter().any(|id| groups.contains(id)));
    let stores = module.resources().iter().any(|resource| {
        use vk::DescriptorType as Type;
        resource.used
            && !resource.read_only
            && matches!(resource.kind, Type::STORAGE_BUFFER | Type::STORAGE_IMAGE | Type::STORAGE_TEXEL_BUFFER)
    });
    let control = shader.subgroups;
    let mut needs: Vec<_> = holding([
        (alone && stores && shader.stage == Stage::Fragment, "fragmentStoresAndAtomics"),
        (
            alone && stores && !matches!(shader.stage, Stage::Fragment | Stage::Compute),
            "vertexPipelineStoresAndAtomics",
        ),
        (control.full, "computeFullSubgroups"),
        (control.varying || control.size.is_some(), "subgroupSizeControl"),
    ])
    .map(String::from)
    .collect();
    needs.extend(subgroup_stages(stage_flag(shader.stage)).filter(|_| alone && subgroups));
    needs
}

fn of_state(state: &Graphics) -> impl Iterator<Item = &'static str> {
    use vk::PrimitiveTopology as T;
    let (topology, restart) = (state.topology.vk(), state.primitive_restart);
    let list = matches!(
        topology,
        T::POINT_LIST | T::LINE_LIST | T::TRIANGLE_LIST | T::LINE_LIST_WITH_ADJACENCY | T::TRIANGLE_LIST_WITH_ADJACENCY
    );
    let adjacency = (T::LINE_LIST_WITH_ADJACENCY..=T::TRIANGLE_STRIP_WITH_ADJACENCY).contains(&topology);
    let equations = [state.blend.colour, state.blend.alpha];
    let second_source =
        equations.iter().any(|it| it.source.vk().max(it.destination.vk()) >= vk::BlendFactor::SRC1_COLOR);
    let depths =
        state.viewport.map(|viewport| [viewport.min_depth, viewport.max_depth]).into_iter().chain(state.depth.bounds);
    holding([
        (true, GRAPHICS),
        (restart && list, "primitiveTopologyListRestart"),
        (restart && topology == T::PATCH_LIST, "primitiveTopologyPatchListRestart"),
        (adjacency, "geometryShader"),
        (state.raster.polygon_mode.vk() != vk::PolygonMode::FILL, "fillModeNonSolid"),
        (state.raster.line_width.is_some_and(|width| width != 1.0), "wideLines"),
        (state.depth.clamp, "depthClamp"),
        (state.depth.bounds.is_some(), "depthBounds"),
        (state.depth.bias.is_some_and(|bias| bias.clamp != 0.0), "depthBiasClamp"),
        (depths.flatten().any(|depth| !(0.0..=1.0).contains(&depth)), UNRESTRICTED_DEPTH),
        (state.blend.logic_op.is_some(), "logicOp"),
        (second_source, "dualSrcBlend"),
        (equations.iter().any(|it| it.op.vk() > vk::BlendOp::MAX), "VK_EXT_blend_operation_advanced"),
    ])
}

fn of_command(command: &Command) -> Option<&'static str> {
    match command {
        Command::Pipeline(PipelineCommand::Draw {
            draw: Draw { indices: Some(Indices { size: 1, .. }), .. }, ..
        }) => Some("indexTypeUint8"),
        Command::Pipeline(PipelineCommand::Clear { value, .. }) if !(0.0..=1.0).contains(&value.depth) => {
            Some(UNRESTRICTED_DEPTH)
        }
        _ => None,
    }
}

fn holding<const N: usize>(rules: [(bool, &'static str); N]) -> impl Iterator<Item = &'static str> {
    rules.into_iter().filter_map(|(holds, need)| holds.then_some(need))
}
