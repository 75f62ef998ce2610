//! What a job's shaders and state take for granted, in the words of [`super::features::Offer`].
//! The rules are those of the Vulkan specification's appendix on SPIR-V, and of each structure's valid usage.

use std::collections::BTreeSet;

use ash::vk;
use rspirv::spirv::{Capability, ExecutionMode, Op, Scope, StorageClass};

use super::convert::stage_flag;
use super::features::subgroup_stages;
use super::plan::Plan;
use super::spirv::{self, Module};
use crate::job::pipeline::{Draw, Graphics, Indices, Shader};
use crate::job::registry::VULKAN;
use crate::job::{Command, GRAPHICS_QUEUE, Scalar, Stage};

/// SPIR-V extensions that the registry leaves out, or gives to a Vulkan extension that has been replaced.
const EXTENSIONS: &[(&str, &str)] = &[
    ("SPV_EXT_physical_storage_buffer", "VK_KHR_buffer_device_address"),
    ("SPV_KHR_no_integer_wrap_decoration", "VK_KHR_spirv_1_4"),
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
    if plan.work.samplers.iter().any(|sampler| sampler.address.contains(&mirror)) {
        needs.insert("samplerMirrorClampToEdge|VK_KHR_sampler_mirror_clamp_to_edge".into());
    }
    // Only a queue that draws can clear depth and stencil, or copy to them.
    if plan.work.images.iter().any(|image| image.format.has('D') || image.format.has('S')) {
        needs.insert(GRAPHICS_QUEUE.into());
    }
    needs.extend(plan.addressed().next().map(|_| "bufferDeviceAddress".into()));
    if !plan.structures().is_empty() {
        needs.extend(["accelerationStructure", "bufferDeviceAddress"].map(String::from));
    }
    needs.extend(plan.work.commands.iter().filter_map(of_command).map(String::from));
    needs
}

fn of_instruction(module: &Module, op: Op, operands: &[u32]) -> Option<String> {
    match (op, operands) {
        (Op::Capability, &[capability]) => {
            VULKAN.spirv.get(format!("{:?}", Capability::from_u32(capability)?).as_str()).map(|&need| need.into())
        }
        (Op::Extension, name) => of_extension(&spirv::string(name)),
        (Op::ReadClockKHR, &[_, _, scope]) => match Scope::from_u32(module.constant(scope)?)? {
            Scope::Device => Some("shaderDeviceClock".into()),
            _ => Some("shaderSubgroupClock".into()),
        },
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

fn of_extension(name: &str) -> Option<String> {
    let special = EXTENSIONS.iter().find(|pair| pair.0 == name).map(|pair| pair.1);
    if let Some(need) = special.or(VULKAN.spirv.get(name).copied()) {
        return Some(need.into());
    }
    // It is newer than the registry. The skip names it and not a guess, which may not exist.
    let (vendor, rest) = name.strip_prefix("SPV_")?.split_once('_')?;
    Some(format!("{name}|VK_{vendor}_{rest}|VK_{vendor}_shader_{rest}"))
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
        (shader.stage == Stage::Task, "taskShader"),
        (shader.stage == Stage::Mesh, "meshShader"),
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
        (true, GRAPHICS_QUEUE),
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
        Command::Draw { draw: Draw { indices: Some(Indices { size: 1, .. }), .. }, .. } => Some("indexTypeUint8"),
        Command::Clear { value, .. } if !(0.0..=1.0).contains(&value.depth) => Some(UNRESTRICTED_DEPTH),
        _ => None,
    }
}

fn holding<const N: usize>(rules: [(bool, &'static str); N]) -> impl Iterator<Item = &'static str> {
    rules.into_iter().filter_map(|(holds, need)| holds.then_some(need))
}

#[cfg(test)]
mod tests {
    use rspirv::binary::Assemble;

    use super::*;
    use crate::job::Work;
    use crate::job::pipeline::Image;

    #[test]
    fn each_scope_of_a_clock_has_its_own_feature() {
        for (scope, feature) in [(Scope::Device, "shaderDeviceClock"), (Scope::Subgroup, "shaderSubgroupClock")] {
            let mut builder = rspirv::dr::Builder::new();
            let int = builder.type_int(32, 0);
            let scope = builder.constant_bit32(int, scope as u32);
            let module = Module::new(builder.module().assemble());
            assert_eq!(of_instruction(&module, Op::ReadClockKHR, &[0, 0, scope]).as_deref(), Some(feature));
        }
    }

    #[test]
    fn a_depth_texture_needs_a_queue_that_draws() {
        for (format, needed) in [(vk::Format::D32_SFLOAT, true), (vk::Format::R32_SFLOAT, false)] {
            let mut work = Work::default();
            work.images.push(Image::new("texture", format.into(), &[1, 1]));
            assert_eq!(of(&Plan::new(&work, Vec::new()).unwrap()).contains(GRAPHICS_QUEUE), needed);
        }
    }
}
