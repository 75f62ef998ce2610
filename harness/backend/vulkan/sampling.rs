//! Holds each sampler against its image and the instructions that use it, by "Texel Input Validation Operations" in
//! the Vulkan specification. The texels are undefined if they do not fit.

use std::collections::HashMap;

use rspirv::spirv::{Decoration, Op};

use super::plan::Plan;
use super::spirv::Module;
use crate::job::Stop;
use crate::job::pipeline::{Descriptor, Filter, Image, Numeric, Pipeline, Sampler};

/// The descriptors that an instruction may use, with their set and binding.
#[derive(Clone, Copy)]
struct Bound<'a>(u32, u32, &'a [Descriptor]);

impl Plan<'_> {
    /// A sampler that reaches its instruction through a function's parameter is left unchecked.
    pub fn check_sampling(&self, pipeline: &Pipeline) -> Result<(), Stop> {
        for shader in pipeline.shaders.iter().filter(|it| self.modules[it.program].entries().len() == 1) {
            let module = &self.modules[shader.program];
            // Where the image and the sampler of each value come from.
            let mut values = HashMap::<u32, [Bound; 2]>::new();
            for (op, operands) in module.instructions() {
                let fault = match (op, operands) {
                    (Op::Load, &[_, id, pointer, ..]) => {
                        values.extend(bound(module, pipeline, pointer).map(|bound| (id, [bound; 2])));
                        None
                    }
                    (Op::SampledImage, &[_, id, image, sampler]) => {
                        let both = values.get(&image).zip(values.get(&sampler)).map(|(one, other)| [one[0], other[1]]);
                        values.extend(both.map(|both| (id, both)));
                        None
                    }
                    (_, &[_, _, sampled, ..]) if samples(op) => {
                        values.get(&sampled).and_then(|&it| self.misuse(op, it))
                    }
                    _ => None,
                };
                if let Some(fault) = fault {
                    return Err(Stop::Error(format!("{} {fault}", self.name(shader))));
                }
            }
        }
        Ok(())
    }

    /// An index that is not constant may choose any element of an array, so it is a fault only if none fits.
    fn misuse(&self, op: Op, [Bound(.., images), Bound(set, binding, samplers)]: [Bound; 2]) -> Option<String> {
        let mut fault = None;
        for image in images {
            for sampler in samplers {
                let (
                    Descriptor::SampledImage(level) | Descriptor::CombinedImage { image: level, .. },
                    Descriptor::Sampler(sampler) | Descriptor::CombinedImage { sampler, .. },
                ) = (image, sampler)
                else {
                    return None;
                };
                fault = Some(misfit(op, &self.work.images[level.image], &self.work.samplers[*sampler])?);
            }
        }
        Some(format!("uses the sampler at binding {binding} of set {set} {}", fault?))
    }
}

fn samples(op: Op) -> bool {
    (Op::ImageSampleImplicitLod as u32..=Op::ImageSampleProjDrefExplicitLod as u32).contains(&(op as u32))
        || matches!(op, Op::ImageGather | Op::ImageDrefGather)
}

fn bound<'a>(module: &Module, pipeline: &'a Pipeline, pointer: u32) -> Option<Bound<'a>> {
    let (variable, index) = match module.definition(pointer)? {
        (Op::AccessChain | Op::InBoundsAccessChain, &[_, _, base, index]) => {
            (base, module.constant(index).filter(|_| module.decoration(index, Decoration::SpecId).is_none()))
        }
        _ => (pointer, Some(0)),
    };
    let set = module.decoration(variable, Decoration::DescriptorSet)?;
    let binding = module.decoration(variable, Decoration::Binding)?;
    let all = &pipeline.bindings.iter().find(|bound| (bound.set, bound.binding) == (set, binding))?.descriptors;
    Some(Bound(set, binding, index.map_or(Some(&all[..]), |index| all.get(index as usize..=index as usize))?))
}

fn misfit(op: Op, image: &Image, sampler: &Sampler) -> Option<&'static str> {
    let compares = matches!(
        op,
        Op::ImageSampleDrefImplicitLod
            | Op::ImageSampleDrefExplicitLod
            | Op::ImageSampleProjDrefImplicitLod
            | Op::ImageSampleProjDrefExplicitLod
            | Op::ImageDrefGather
    );
    let is_integer = matches!(image.format.components()[0].numeric, Numeric::Uint | Numeric::Sint);
    let is_linear = [sampler.mag_filter, sampler.min_filter, sampler.mip_filter] != [Filter::default(); 3];
    let faults = [
        (compares && sampler.compare.is_none(), "as a shadow sampler, but it has no `compare`"),
        (!compares && sampler.compare.is_some(), "as a plain sampler, but it has `compare`"),
        (compares && !image.format.has('D'), "as a shadow sampler, but the image has no depth format"),
        (is_integer && is_linear, "on an image of integers, which has no linear filter"),
        // VUIDs 08609 and 08610.
        (
            !sampler.normalized && (image.size.len() > 2 || image.levels > 1),
            "on an image with three dimensions or several levels, which `normalized = false` forbids",
        ),
        (
            !sampler.normalized && !matches!(op, Op::ImageSampleExplicitLod | Op::ImageGather),
            "with an implicit level or a projection, which `normalized = false` forbids; use textureLod",
        ),
    ];
    faults.into_iter().find_map(|(holds, fault)| holds.then_some(fault))
}
