//! Creating a pipeline, which is when a driver compiles.

use std::collections::BTreeMap;
use std::ffi::CString;

use ash::vk;

use super::convert::{descriptor_type, stage_flag};
use super::device::Scope;
use super::error::{Call, within};
use super::features::EXECUTABLES;
use super::plan::Plan;
use super::{code, graphics, limits};
use crate::job::pipeline::{Pipeline, Shader};
use crate::job::{Artifact, Stop};

pub(super) struct Built {
    pub handle: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    /// One for each set up to the last that is used.
    pub sets: Vec<vk::DescriptorSetLayout>,
    /// The descriptors that those sets hold.
    pub pool: Vec<vk::DescriptorPoolSize>,
    /// The stages that have push constants. Their range is all that the device allows.
    pub pushed: vk::ShaderStageFlags,
    /// Null in a compute pipeline.
    pub pass: vk::RenderPass,
}

/// Creates `pipeline` as often as its programs ask. What the driver shows of each compile joins
/// `artifacts` if the job wants code, or if that is `all_there_is` to see.
pub(super) fn build(
    scope: &Scope,
    plan: &Plan,
    pipeline: &Pipeline,
    all_there_is: bool,
    artifacts: &mut Vec<Artifact>,
) -> Result<Built, Stop> {
    let pushing = pipeline.shaders.iter().filter(|shader| plan.modules[shader.program].push_members().is_some());
    let pushed = stage_flags(pushing);
    let slots = slots(plan, pipeline);
    let sets = set_layouts(scope, &slots, stage_flags(pipeline.shaders.iter()))?;
    let pool = slots.values().map(|&(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count }).collect();
    let ranges = [vk::PushConstantRange {
        stage_flags: pushed,
        offset: 0,
        size: scope.adapter.limits().max_push_constants_size,
    }];
    let info = vk::PipelineLayoutCreateInfo::default()
        .set_layouts(&sets)
        .push_constant_ranges(&ranges[..usize::from(!pushed.is_empty())]);
    // SAFETY: the set layouts are live, and within the device's limits.
    let layout = unsafe { scope.raw.create_pipeline_layout(&info, None) }.call("vkCreatePipelineLayout")?;
    let layout = scope.own(layout, ash::Device::destroy_pipeline_layout);
    let pass =
        pipeline.graphics.as_ref().map(|state| graphics::render_pass(scope, plan, pipeline, state)).transpose()?;
    let mut built = Built { handle: vk::Pipeline::null(), layout, sets, pool, pushed, pass: pass.unwrap_or_default() };

    let mut parts =
        pipeline.shaders.iter().map(|shader| Part::new(scope, plan, shader)).collect::<Result<Vec<_>, _>>()?;
    let mut specializations = vec![vk::SpecializationInfo::default(); parts.len()];
    let stages: Vec<_> = parts.iter_mut().zip(&mut specializations).map(|(part, room)| part.info(room)).collect();

    let programs = pipeline.shaders.iter().filter_map(|shader| plan.work.programs.get(shader.program));
    let compiles = programs.map(|program| program.compiles).max().unwrap_or(0).max(1);
    let with_text = plan.work.wants_code || compiles > 1;
    let shows = (with_text || all_there_is) && scope.adapter.offer.names.contains(EXECUTABLES);
    let mut flags = vk::PipelineCreateFlags::empty();
    if shows {
        flags |= vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
    }
    if shows && with_text {
        flags |= vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
    }
    for _ in 0..if shows { compiles } else { 1 } {
        let handle = match (&pipeline.graphics, stages.as_slice()) {
            (Some(state), _) => graphics::create(scope, plan, pipeline, state, (layout, built.pass), &stages, flags)?,
            (None, &[stage]) => {
                let info = vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(layout);
                // SAFETY: the module is valid, the layout has all that it uses, and the device has all that it needs.
                let made = unsafe { scope.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
                made.map_err(|(_, error)| error).call("vkCreateComputePipelines")?[0]
            }
            (None, _) => return Err(Stop::Error("a compute pipeline takes exactly one shader".into())),
        };
        built.handle = scope.own(handle, ash::Device::destroy_pipeline);
        if shows {
            artifacts.extend(code::of(scope, plan, pipeline, handle, with_text)?);
        }
    }
    Ok(built)
}

fn stage_flags<'a>(shaders: impl Iterator<Item = &'a Shader>) -> vk::ShaderStageFlags {
    shaders.fold(vk::ShaderStageFlags::empty(), |flags, shader| flags | stage_flag(shader.stage))
}

/// The type and number of the descriptors at each set and binding.
type Slots = BTreeMap<(u32, u32), (vk::DescriptorType, u32)>;

/// What the pipeline binds, and whatever else its shaders declare.
fn slots(plan: &Plan, pipeline: &Pipeline) -> Slots {
    let declared = plan.resources(pipeline).filter(|resource| resource.used || pipeline.bindings.is_empty());
    let mut slots: BTreeMap<_, _> =
        declared.map(|resource| ((resource.set, resource.binding), (resource.kind, resource.count))).collect();
    for bound in &pipeline.bindings {
        let slot = bound.descriptors.first().map(|first| (descriptor_type(first), bound.descriptors.len() as u32));
        slots.extend(slot.map(|slot| ((bound.set, bound.binding), slot)));
    }
    slots
}

fn set_layouts(
    scope: &Scope,
    slots: &Slots,
    stages: vk::ShaderStageFlags,
) -> Result<Vec<vk::DescriptorSetLayout>, Stop> {
    let limits = scope.adapter.limits();
    let count = slots.keys().last().map_or(0, |&(set, _)| u64::from(set) + 1);
    within("maxBoundDescriptorSets", count, limits.max_bound_descriptor_sets)?;
    use vk::DescriptorType as T;
    let budgets: [(_, &[T], _); 8] = [
        (
            "maxDescriptorSetUniformBuffersDynamic",
            &[T::UNIFORM_BUFFER_DYNAMIC],
            limits.max_descriptor_set_uniform_buffers_dynamic,
        ),
        (
            "maxDescriptorSetStorageBuffersDynamic",
            &[T::STORAGE_BUFFER_DYNAMIC],
            limits.max_descriptor_set_storage_buffers_dynamic,
        ),
        (
            "maxPerStageDescriptorUniformBuffers",
            &[T::UNIFORM_BUFFER, T::UNIFORM_BUFFER_DYNAMIC],
            limits.max_per_stage_descriptor_uniform_buffers,
        ),
        (
            "maxPerStageDescriptorStorageBuffers",
            &[T::STORAGE_BUFFER, T::STORAGE_BUFFER_DYNAMIC],
            limits.max_per_stage_descriptor_storage_buffers,
        ),
        (
            "maxPerStageDescriptorSamplers",
            &[T::SAMPLER, T::COMBINED_IMAGE_SAMPLER],
            limits.max_per_stage_descriptor_samplers,
        ),
        (
            "maxPerStageDescriptorSampledImages",
            &[T::SAMPLED_IMAGE, T::COMBINED_IMAGE_SAMPLER, T::UNIFORM_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_sampled_images,
        ),
        (
            "maxPerStageDescriptorStorageImages",
            &[T::STORAGE_IMAGE, T::STORAGE_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_storage_images,
        ),
        (
            "maxPerStageDescriptorAccelerationStructures",
            &[T::ACCELERATION_STRUCTURE_KHR],
            scope.adapter.rays.max_per_stage_descriptor_acceleration_structures,
        ),
    ];
    for (name, kinds, limit) in budgets {
        let wanted: u64 =
            slots.values().filter(|(kind, _)| kinds.contains(kind)).map(|&(_, count)| u64::from(count)).sum();
        within(name, wanted, limit)?;
    }
    let resources = slots.values().filter(|(kind, _)| !matches!(*kind, T::SAMPLER | T::ACCELERATION_STRUCTURE_KHR));
    let resources = resources.map(|&(_, count)| u64::from(count));
    within("maxPerStageResources", resources.sum::<u64>(), limits.max_per_stage_resources)?;
    let layout = |set: u32| {
        let bindings = slots.range((set, 0)..=(set, u32::MAX)).map(|(&(_, binding), &(kind, count))| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(kind)
                .descriptor_count(count)
                .stage_flags(stages)
        });
        let bindings: Vec<_> = bindings.collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: each binding occurs once.
        let layout =
            unsafe { scope.raw.create_descriptor_set_layout(&info, None) }.call("vkCreateDescriptorSetLayout")?;
        Ok(scope.own(layout, ash::Device::destroy_descriptor_set_layout))
    };
    (0..count as u32).map(layout).collect()
}

/// All that the description of one stage points at.
struct Part {
    stage: vk::ShaderStageFlags,
    flags: vk::PipelineShaderStageCreateFlags,
    module: vk::ShaderModule,
    entry: CString,
    constants: Vec<vk::SpecializationMapEntry>,
    data: Vec<u8>,
    subgroup_size: Option<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo<'static>>,
}

impl Part {
    fn new(scope: &Scope, plan: &Plan, shader: &Shader) -> Result<Self, Stop> {
        limits::check(scope, plan, shader)?;
        let info = vk::ShaderModuleCreateInfo::default().code(&plan.modules[shader.program].words);
        // SAFETY: the words have passed the validator.
        let module = unsafe { scope.raw.create_shader_module(&info, None) }.call("vkCreateShaderModule")?;
        let mut part = Self {
            stage: stage_flag(shader.stage),
            flags: vk::PipelineShaderStageCreateFlags::empty(),
            module: scope.own(module, ash::Device::destroy_shader_module),
            entry: CString::new(shader.entry.clone().unwrap_or_default()).unwrap_or_default(),
            constants: Vec::new(),
            data: Vec::new(),
            subgroup_size: limits::required_subgroup_size(&scope.adapter, shader).map(|size| {
                vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default().required_subgroup_size(size)
            }),
        };
        // Each id may occur only once, and the last value counts.
        for (constant_id, bytes) in shader.constants.iter().map(|(id, bytes)| (*id, bytes)).collect::<BTreeMap<_, _>>()
        {
            part.constants.push(vk::SpecializationMapEntry {
                constant_id,
                offset: part.data.len() as u32,
                size: bytes.len(),
            });
            part.data.extend(bytes);
        }
        if shader.subgroups.full {
            part.flags |= vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
        }
        if shader.subgroups.varying {
            part.flags |= vk::PipelineShaderStageCreateFlags::ALLOW_VARYING_SUBGROUP_SIZE;
        }
        Ok(part)
    }

    fn info<'a>(
        &'a mut self,
        specialization: &'a mut vk::SpecializationInfo<'a>,
    ) -> vk::PipelineShaderStageCreateInfo<'a> {
        let mut info = vk::PipelineShaderStageCreateInfo::default()
            .flags(self.flags)
            .stage(self.stage)
            .module(self.module)
            .name(&self.entry);
        if !self.constants.is_empty() {
            *specialization = specialization.map_entries(&self.constants).data(&self.data);
            info = info.specialization_info(specialization);
        }
        self.subgroup_size.as_mut().map_or(info, |size| info.push_next(size))
    }
}
