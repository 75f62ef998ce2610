//! What shaders do with images and texel buffers. Each format says for itself which of those uses it allows.

use std::collections::{BTreeSet, HashMap};

use ash::vk::{self, FormatFeatureFlags2 as Feature};
use rspirv::spirv::Op;

use super::adapter::Adapter;
use super::error::offers;
use super::plan::Plan;
use super::spirv::{Module, Resource};
use crate::job::Stop;
use crate::job::pipeline::{Descriptor, Format, Pipeline};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    Read,
    Write,
    Atomic,
    Sample,
    Compare,
}

/// Skips a pipeline whose shaders use a view in a way that its format does not allow.
pub(super) fn check(adapter: &Adapter, plan: &Plan, pipeline: &Pipeline) -> Result<(), Stop> {
    for shader in &pipeline.shaders {
        let module = &plan.modules[shader.program];
        let resources = module.resources();
        for (access, variables) in accesses(module) {
            let used = resources.iter().filter(|resource| variables.contains(&resource.id));
            let bound: Vec<_> = used.flat_map(|it| descriptors(pipeline, it).map(move |bound| (it, bound))).collect();
            let linear = bound.iter().any(|&(_, descriptor)| match *descriptor {
                Descriptor::Sampler(sampler) | Descriptor::CombinedImage { sampler, .. } => {
                    let sampler = &plan.work.samplers[sampler];
                    [sampler.mag_filter, sampler.min_filter, sampler.mip_filter].contains(&vk::Filter::LINEAR.into())
                }
                _ => false,
            });
            for (resource, descriptor) in bound {
                let (format, is_buffer) = match *descriptor {
                    Descriptor::StorageTexels { format, .. } => (format, true),
                    Descriptor::StorageImage(image)
                    | Descriptor::SampledImage(image)
                    | Descriptor::CombinedImage { image, .. } => (plan.work.images[image.image].format, false),
                    _ => continue,
                };
                let needed = match access {
                    Access::Read if resource.formatless => Feature::STORAGE_READ_WITHOUT_FORMAT,
                    Access::Write if resource.formatless => Feature::STORAGE_WRITE_WITHOUT_FORMAT,
                    Access::Atomic if is_buffer => Feature::STORAGE_TEXEL_BUFFER_ATOMIC,
                    Access::Atomic => Feature::STORAGE_IMAGE_ATOMIC,
                    Access::Sample if linear => Feature::SAMPLED_IMAGE_FILTER_LINEAR,
                    Access::Compare => Feature::SAMPLED_IMAGE_DEPTH_COMPARISON,
                    _ => continue,
                };
                offers(features(adapter, format, is_buffer).contains(needed), format_args!("{needed:?} for {format}"))?;
            }
        }
    }
    Ok(())
}

fn descriptors<'a>(pipeline: &'a Pipeline, resource: &Resource) -> impl Iterator<Item = &'a Descriptor> {
    let bound = pipeline.bindings.iter().find(|bound| (bound.set, bound.binding) == (resource.set, resource.binding));
    bound.into_iter().flat_map(|bound| &bound.descriptors)
}

fn features(adapter: &Adapter, format: Format, is_buffer: bool) -> Feature {
    if adapter.offer.minor >= 3 || adapter.offer.names.contains("VK_KHR_format_feature_flags2") {
        let mut all = vk::FormatProperties3::default();
        let mut head = vk::FormatProperties2::default().push_next(&mut all);
        // SAFETY: it only reads, and the device knows the chained structure.
        unsafe {
            adapter.instance.raw.get_physical_device_format_properties2(adapter.physical, format.vk(), &mut head)
        };
        return if is_buffer { all.buffer_features } else { all.optimal_tiling_features };
    }
    // On an older device, the shader's capabilities have needed the features for access without a format.
    let mut implied = Feature::STORAGE_READ_WITHOUT_FORMAT | Feature::STORAGE_WRITE_WITHOUT_FORMAT;
    if format.has('D') {
        implied |= Feature::SAMPLED_IMAGE_DEPTH_COMPARISON;
    }
    let all = adapter.format(format.vk());
    implied
        | Feature::from_raw(if is_buffer { all.buffer_features } else { all.optimal_tiling_features }.as_raw().into())
}

/// Each kind of access in a module, with the variables that its image and its sampler can come from.
fn accesses(module: &Module) -> BTreeSet<(Access, BTreeSet<u32>)> {
    // For each id, the ids that it is made from.
    let mut sources = HashMap::<u32, Vec<u32>>::new();
    let (mut function, mut parameters) = (0, HashMap::<u32, Vec<u32>>::new());
    let (mut calls, mut found) = (Vec::new(), Vec::new());
    for (op, operands) in module.instructions() {
        use Op::*;
        match (op, operands) {
            (Load | AccessChain | InBoundsAccessChain | CopyObject | Image, &[_, id, from, ..]) => {
                sources.insert(id, vec![from]);
            }
            (SampledImage, &[_, id, image, sampler]) => _ = sources.insert(id, vec![image, sampler]),
            (Function, &[_, id, ..]) => function = id,
            (FunctionParameter, &[_, id]) => parameters.entry(function).or_default().push(id),
            (FunctionCall, &[_, _, callee, ref arguments @ ..]) => calls.push((callee, arguments)),
            (ImageWrite, &[image, ..]) => found.push((Access::Write, image)),
            (_, &[_, _, image, ..]) => found.extend(access(op).map(|access| (access, image))),
            _ => {}
        }
    }
    for (callee, arguments) in calls {
        for (&parameter, &argument) in parameters.get(&callee).into_iter().flatten().zip(arguments) {
            sources.entry(parameter).or_default().push(argument);
        }
    }
    let variables = |image: u32| {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![image]);
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                pending.extend(sources.get(&id).into_iter().flatten());
            }
        }
        reached.retain(|id| !sources.contains_key(id));
        reached
    };
    found.into_iter().map(|(access, image)| (access, variables(image))).collect()
}

/// For an instruction with a result, whose first operand is an image.
fn access(op: Op) -> Option<Access> {
    use Op::*;
    match op {
        ImageRead | ImageSparseRead => Some(Access::Read),
        ImageTexelPointer => Some(Access::Atomic),
        ImageSampleImplicitLod
        | ImageSampleExplicitLod
        | ImageSampleProjImplicitLod
        | ImageSampleProjExplicitLod
        | ImageSparseSampleImplicitLod
        | ImageSparseSampleExplicitLod => Some(Access::Sample),
        ImageSampleDrefImplicitLod
        | ImageSampleDrefExplicitLod
        | ImageSampleProjDrefImplicitLod
        | ImageSampleProjDrefExplicitLod
        | ImageDrefGather
        | ImageSparseSampleDrefImplicitLod
        | ImageSparseSampleDrefExplicitLod
        | ImageSparseDrefGather => Some(Access::Compare),
        _ => None,
    }
}
