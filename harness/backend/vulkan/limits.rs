//! Checks a shader against the limits and properties of a device, before the driver gets it.

use std::collections::BTreeSet;

use ash::vk::{self, ShaderFloatControlsIndependence as Independence};
use rspirv::spirv::{ExecutionMode, Op};

use super::adapter::Adapter;
use super::convert::stage_flag;
use super::device::Device;
use super::error::{offers, within};
use super::matrices;
use super::plan::Plan;
use crate::job::pipeline::{Shader, SubgroupSize};
use crate::job::{Stage, Stop};

pub(super) fn check(device: &Device, plan: &Plan, shader: &Shader) -> Result<(), Stop> {
    let (adapter, module) = (&device.adapter, &plan.modules[shader.program]);
    if let Some(size) = required_subgroup_size(adapter, shader) {
        let sizes = &adapter.subgroup_sizes;
        let possible = sizes.required_subgroup_size_stages.contains(stage_flag(shader.stage))
            && (sizes.min_subgroup_size..=sizes.max_subgroup_size).contains(&size);
        offers(possible, format_args!("a required subgroup size of {size} in the {:?} stage", shader.stage))?;
    }
    if shader.stage == Stage::Compute {
        check_group(adapter, plan, shader)?;
    }
    if matches!(shader.stage, Stage::Task | Stage::Mesh) {
        check_mesh(&adapter.meshes, plan, shader)?;
    }
    check_float_modes(&adapter.floats, plan, shader)?;
    if module.instructions().any(|(op, _)| op == Op::TypeCooperativeMatrixKHR) {
        offers(
            adapter.matrix_stages.contains(stage_flag(shader.stage)),
            format_args!("cooperative matrices in the {:?} stage", shader.stage),
        )?;
        // That extension allows shapes that are not listed.
        if !device.extras.contains("VK_NV_cooperative_matrix2") {
            matrices::check(&adapter.matrices, module, shader)?;
        }
    }
    Ok(())
}

pub(super) fn required_subgroup_size(adapter: &Adapter, shader: &Shader) -> Option<u32> {
    shader.subgroups.size.map(|size| match size {
        SubgroupSize::Min => adapter.subgroup_sizes.min_subgroup_size,
        SubgroupSize::Max => adapter.subgroup_sizes.max_subgroup_size,
        SubgroupSize::Exactly(size) => size,
    })
}

/// Skips a compute shader whose work-group the device cannot hold, or cannot divide as the shader asks.
fn check_group(adapter: &Adapter, plan: &Plan, shader: &Shader) -> Result<(), Stop> {
    let (limits, sizes) = (adapter.limits(), plan.specialised_group_size(shader));
    for (&size, limit) in sizes.iter().zip(limits.max_compute_work_group_size) {
        within("maxComputeWorkGroupSize", size, limit)?;
    }
    let threads = sizes.iter().fold(1u64, |threads, &size| threads.saturating_mul(size.into()));
    within("maxComputeWorkGroupInvocations", threads, limits.max_compute_work_group_invocations)?;
    let required = required_subgroup_size(adapter, shader);
    if let Some(size) = required {
        let most = adapter.subgroup_sizes.max_compute_workgroup_subgroups;
        within("maxComputeWorkgroupSubgroups", threads.div_ceil(size.max(1).into()), most)?;
    }
    // VUIDs 02757 to 02759.
    if let Some(width) = sizes.first().filter(|_| shader.subgroups.full) {
        let usual =
            if shader.subgroups.varying { adapter.subgroup_sizes.max_subgroup_size } else { adapter.subgroup_size };
        let size = required.unwrap_or(usual);
        offers(
            width.is_multiple_of(size),
            format_args!("full subgroups for a work-group width of {width}, which is no multiple of {size}"),
        )?;
    }
    let shared = plan.modules[shader.program].shared_bytes();
    within("maxComputeSharedMemorySize", shared, limits.max_compute_shared_memory_size)
}

/// Skips a task or mesh shader whose work-group or output the device cannot hold.
fn check_mesh(most: &vk::PhysicalDeviceMeshShaderPropertiesEXT, plan: &Plan, shader: &Shader) -> Result<(), Stop> {
    let (stage, sizes) = (shader.stage, plan.specialised_group_size(shader));
    let (each, all) = match stage {
        Stage::Task => (most.max_task_work_group_size, most.max_task_work_group_invocations),
        _ => (most.max_mesh_work_group_size, most.max_mesh_work_group_invocations),
    };
    within_box(&format!("max{stage:?}WorkGroupSize"), &sizes, each, &format!("max{stage:?}WorkGroupInvocations"), all)?;
    for instruction in plan.modules[shader.program].instructions() {
        let (Op::ExecutionMode, &[_, mode, count]) = instruction else { continue };
        match ExecutionMode::from_u32(mode) {
            Some(ExecutionMode::OutputVertices) => {
                within("maxMeshOutputVertices", count, most.max_mesh_output_vertices)
            }
            Some(ExecutionMode::OutputPrimitivesEXT) => {
                within("maxMeshOutputPrimitives", count, most.max_mesh_output_primitives)
            }
            _ => Ok(()),
        }?;
    }
    Ok(())
}

/// Skips a draw of more task or mesh groups than the device can start.
pub(super) fn check_mesh_groups(adapter: &Adapter, shaders: &[Shader], groups: [u32; 3]) -> Result<(), Stop> {
    let most = &adapter.meshes;
    let (stage, each, all) = match shaders.iter().any(|shader| shader.stage == Stage::Task) {
        true => ("Task", most.max_task_work_group_count, most.max_task_work_group_total_count),
        false => ("Mesh", most.max_mesh_work_group_count, most.max_mesh_work_group_total_count),
    };
    within_box(&format!("max{stage}WorkGroupCount"), &groups, each, &format!("max{stage}WorkGroupTotalCount"), all)
}

/// Holds three sizes against a limit for each, and their product against another.
fn within_box(name: &str, sizes: &[u32], each: [u32; 3], name_of_all: &str, all: u32) -> Result<(), Stop> {
    sizes.iter().zip(each).try_for_each(|(&size, most)| within(name, size, most))?;
    within(name_of_all, sizes.iter().fold(1u64, |product, &size| product.saturating_mul(size.into())), all)
}

/// A device may need floats of different widths to share their denormal or rounding mode (VUIDs 06289 to 06292).
fn check_float_modes(
    floats: &vk::PhysicalDeviceFloatControlsProperties,
    plan: &Plan,
    shader: &Shader,
) -> Result<(), Stop> {
    use ExecutionMode::{DenormFlushToZero, DenormPreserve, RoundingModeRTE, RoundingModeRTZ};
    let entry = plan.entry_id(shader);
    let modes = plan.modules[shader.program].instructions().filter_map(|instruction| match instruction {
        (Op::ExecutionMode, &[id, mode, width]) if Some(id) == entry => Some((ExecutionMode::from_u32(mode)?, width)),
        _ => None,
    });
    let modes: Vec<_> = modes.collect();
    for (name, independence, kind) in [
        ("denormBehaviorIndependence", floats.denorm_behavior_independence, [DenormPreserve, DenormFlushToZero]),
        ("roundingModeIndependence", floats.rounding_mode_independence, [RoundingModeRTE, RoundingModeRTZ]),
    ] {
        offers(
            are_independent_enough(independence, modes.iter().copied().filter(|(mode, _)| kind.contains(mode))),
            format_args!("the {name} for both {:?} and {:?} in one shader", kind[0], kind[1]),
        )?;
    }
    Ok(())
}

/// Whether a device can give each width its mode.
fn are_independent_enough(independence: Independence, modes: impl Iterator<Item = (ExecutionMode, u32)>) -> bool {
    let is_tied = |width| independence == Independence::NONE || (independence != Independence::ALL && width != 32);
    modes.filter(|&(_, width)| is_tied(width)).map(|(mode, _)| mode).collect::<BTreeSet<_>>().len() <= 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widths_get_different_modes_only_where_the_device_separates_them() {
        let allowed = |kept, flushed| {
            let modes = [(ExecutionMode::DenormPreserve, kept), (ExecutionMode::DenormFlushToZero, flushed)];
            [Independence::ALL, Independence::TYPE_32_ONLY, Independence::NONE]
                .map(|independence| are_independent_enough(independence, modes.into_iter()))
        };
        assert_eq!(allowed(16, 32), [true, true, false]);
        assert_eq!(allowed(16, 64), [true, false, false]);
        let same = [16, 32, 64].map(|width| (ExecutionMode::DenormPreserve, width));
        assert!(are_independent_enough(Independence::NONE, same.into_iter()));
    }
}
