//! Binding a job's resources to a pipeline.

use std::collections::BTreeMap;

use ash::vk::{self, FormatFeatureFlags as Feature};

use super::convert::descriptor_type;
use super::device::Scope;
use super::error::{Call, offers, within};
use super::image::{DeviceImage, LAYOUT};
use super::memory::DeviceBuffer;
use crate::job::pipeline::{Binding, Descriptor, Format, Level, Range, Sampler};
use crate::job::{Stop, Work};

/// The buffers, images and acceleration structures of a job, on the device.
pub(super) struct Resources<'a> {
    pub work: &'a Work,
    pub buffers: Vec<DeviceBuffer>,
    pub images: Vec<DeviceImage<'a>>,
    pub structures: BTreeMap<usize, vk::AccelerationStructureKHR>,
}

/// What is bound before a pipeline runs.
#[derive(Default)]
pub(super) struct Sets {
    pub handles: Vec<vk::DescriptorSet>,
    pub dynamic_offsets: Vec<u32>,
}

impl Resources<'_> {
    /// `bindings` are sorted, which is the order that dynamic offsets go by.
    pub fn bind(
        &self,
        scope: &Scope,
        bindings: &[Binding],
        layouts: &[vk::DescriptorSetLayout],
        sizes: &[vk::DescriptorPoolSize],
    ) -> Result<Sets, Stop> {
        if sizes.is_empty() {
            return Ok(Sets::default());
        }
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(sizes);
        // SAFETY: the pool has room for exactly these sets, and frees them.
        let handles = unsafe {
            let pool = scope.raw.create_descriptor_pool(&pool, None).call("vkCreateDescriptorPool")?;
            let pool = scope.own(pool, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(layouts);
            scope.raw.allocate_descriptor_sets(&info).call("vkAllocateDescriptorSets")?
        };
        let mut dynamic_offsets = Vec::new();
        for binding in bindings {
            for (element, descriptor) in (0..).zip(&binding.descriptors) {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(handles[binding.set as usize])
                    .dst_binding(binding.binding)
                    .dst_array_element(element)
                    .descriptor_type(descriptor_type(descriptor));
                self.write(scope, write, descriptor)?;
                if let Descriptor::Uniform(range) | Descriptor::Storage(range) = descriptor {
                    dynamic_offsets.extend(range.dynamic_offset);
                }
            }
        }
        Ok(Sets { handles, dynamic_offsets })
    }

    fn write(&self, scope: &Scope, write: vk::WriteDescriptorSet, descriptor: &Descriptor) -> Result<(), Stop> {
        let limits = scope.adapter.limits();
        let uniform = ("Uniform", limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_range);
        let storage = ("Storage", limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_range);
        let (buffer, texels, image, mut structure);
        let write = match *descriptor {
            Descriptor::Declared { buffer } => {
                return self.write(scope, write, &Descriptor::Storage(Range { buffer, ..Range::default() }));
            }
            Descriptor::Uniform(range) | Descriptor::Storage(range) => {
                buffer =
                    [self
                        .range(range, if matches!(descriptor, Descriptor::Uniform(_)) { uniform } else { storage })?];
                write.buffer_info(&buffer)
            }
            Descriptor::UniformTexels { buffer, format } | Descriptor::StorageTexels { buffer, format } => {
                let read_only = matches!(descriptor, Descriptor::UniformTexels { .. });
                let feature = if read_only { Feature::UNIFORM_TEXEL_BUFFER } else { Feature::STORAGE_TEXEL_BUFFER };
                texels = [self.texels(scope, buffer, format, feature)?];
                write.texel_buffer_view(&texels)
            }
            Descriptor::StorageImage(level) | Descriptor::SampledImage(level) | Descriptor::DeclaredImage(level) => {
                image = [self.texture(scope, Some(level), None)?];
                write.image_info(&image)
            }
            Descriptor::CombinedImage { image: level, sampler } => {
                image = [self.texture(scope, Some(level), Some(sampler))?];
                write.image_info(&image)
            }
            Descriptor::Sampler(sampler) => {
                image = [self.texture(scope, None, Some(sampler))?];
                write.image_info(&image)
            }
            Descriptor::AccelerationStructure(index) => {
                structure = vk::WriteDescriptorSetAccelerationStructureKHR::default()
                    .acceleration_structures(std::slice::from_ref(&self.structures[&index]));
                write.descriptor_count(1).push_next(&mut structure)
            }
        };
        // SAFETY: the set's layout was made from this very binding, and the set is not in use.
        unsafe { scope.raw.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }

    fn range(
        &self,
        range: Range,
        (kind, alignment, longest): (&str, u64, u32),
    ) -> Result<vk::DescriptorBufferInfo, Stop> {
        let DeviceBuffer { handle, guarded, .. } = &self.buffers[range.buffer];
        let dynamic = u64::from(range.dynamic_offset.unwrap_or(0));
        let room = (guarded.length as u64).saturating_sub(range.offset).saturating_sub(dynamic);
        let length = range.length.unwrap_or(room);
        if length == 0 || length > room {
            let name = &self.work.buffers[range.buffer].name;
            return Err(Stop::Error(format!(
                "a descriptor shows {length} bytes of {name}, which has {room} from that offset"
            )));
        }
        for offset in [range.offset, dynamic] {
            let aligned = offset.is_multiple_of(alignment.max(1));
            offers(aligned, format_args!("a min{kind}BufferOffsetAlignment that divides {offset}"))?;
        }
        within(&format!("max{kind}BufferRange"), length, longest)?;
        Ok(vk::DescriptorBufferInfo { buffer: *handle, offset: guarded.offset as u64 + range.offset, range: length })
    }

    fn texels(&self, scope: &Scope, buffer: usize, format: Format, feature: Feature) -> Result<vk::BufferView, Stop> {
        let DeviceBuffer { handle, guarded, .. } = &self.buffers[buffer];
        let count = guarded.length / format.size();
        if count == 0 {
            return Err(Stop::Error(format!("{} holds no whole texel", self.work.buffers[buffer].name)));
        }
        offers(
            scope.adapter.format(format.vk()).buffer_features.contains(feature),
            format_args!("{feature:?} for {format}"),
        )?;
        within("maxTexelBufferElements", count, scope.adapter.limits().max_texel_buffer_elements)?;
        let info = vk::BufferViewCreateInfo::default()
            .buffer(*handle)
            .format(format.vk())
            .offset(guarded.offset as u64)
            .range((count * format.size()) as u64);
        // SAFETY: the view lies within the buffer, at an offset that suits every device.
        let view = unsafe { scope.raw.create_buffer_view(&info, None) }.call("vkCreateBufferView")?;
        Ok(scope.own(view, ash::Device::destroy_buffer_view))
    }

    fn texture(
        &self,
        scope: &Scope,
        level: Option<Level>,
        sampler: Option<usize>,
    ) -> Result<vk::DescriptorImageInfo, Stop> {
        let sampler = sampler.map(|index| &self.work.samplers[index]);
        let mut info = vk::DescriptorImageInfo::default().image_layout(LAYOUT);
        if let Some(Level { image, level }) = level {
            info.image_view = self.images[image].texture(scope, level)?;
        }
        if let Some(sampler) = sampler {
            // SAFETY: the device has the features that the address modes need.
            let made = unsafe { scope.raw.create_sampler(&sampler_info(sampler), None) }.call("vkCreateSampler")?;
            info.sampler = scope.own(made, ash::Device::destroy_sampler);
        }
        Ok(info)
    }
}

fn sampler_info(sampler: &Sampler) -> vk::SamplerCreateInfo<'static> {
    use vk::SamplerAddressMode as Mode;
    let [u, v, w] = sampler.address.map(|mode| match mode.vk() {
        mode if sampler.normalized || mode == Mode::CLAMP_TO_BORDER => mode,
        _ => Mode::CLAMP_TO_EDGE,
    });
    let [min_lod, max_lod] = if sampler.normalized { [sampler.min_lod, sampler.max_lod] } else { [0.0; 2] };
    vk::SamplerCreateInfo::default()
        .mag_filter(sampler.mag_filter.vk())
        .min_filter(sampler.min_filter.vk())
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(sampler.mip_filter.vk().as_raw()))
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .border_color(sampler.border.vk())
        .min_lod(min_lod)
        .max_lod(max_lod)
        .unnormalized_coordinates(!sampler.normalized)
        .compare_enable(sampler.compare.is_some())
        .compare_op(sampler.compare.unwrap_or_default().vk())
}
