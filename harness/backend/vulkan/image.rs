//! Images in device memory.

use ash::vk::{self, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};

use super::device::Scope;
use super::error::{Call, offers};
use super::memory::{self, Staging};
use super::plan::Plan;
use super::queue::Queue;
use crate::job::pipeline::{ClearValue, Descriptor, Image, Numeric};
use crate::job::{Stop, allocate};

/// Every image stays in the one layout that allows every use.
pub(super) const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub(super) struct DeviceImage<'a> {
    handle: vk::Image,
    pub source: &'a Image,
}

/// What the job's pipelines do with an image.
pub(super) fn usage(plan: &Plan, index: usize) -> Usage {
    let format = plan.work.images[index].format;
    let attachment =
        if format.has('D') || format.has('S') { Usage::DEPTH_STENCIL_ATTACHMENT } else { Usage::COLOR_ATTACHMENT };
    let mut usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let states = plan.pipelines.iter().flat_map(|pipeline| &pipeline.graphics);
    if states.flat_map(|state| state.framebuffer.attachments()).any(|level| level.image == index) {
        usage |= attachment;
    }
    for descriptor in plan.descriptors() {
        usage |= match *descriptor {
            Descriptor::StorageImage(level) if level.image == index => Usage::STORAGE,
            Descriptor::SampledImage(level) | Descriptor::CombinedImage { image: level, .. }
                if level.image == index =>
            {
                Usage::SAMPLED
            }
            _ => Usage::empty(),
        };
    }
    usage
}

impl<'a> DeviceImage<'a> {
    /// An image whose contents are not yet defined.
    pub fn new(scope: &Scope, source: &'a Image, usage: Usage) -> Result<Self, Stop> {
        let [width, height, depth] = source.extent(0);
        if source.size.contains(&0) || !(1..=1 + width.max(height).max(depth).ilog2()).contains(&source.levels) {
            return Err(Stop::Error(format!("{} cannot have {} mip levels at its size", source.name, source.levels)));
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::from_raw(source.size.len().clamp(1, 3) as i32 - 1))
            .format(source.format.vk())
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(source.levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::from_raw(source.samples))
            .usage(usage);
        let adapter = &scope.adapter;
        // SAFETY: it only reads.
        let most = unsafe {
            adapter.instance.raw.get_physical_device_image_format_properties(
                adapter.physical,
                info.format,
                info.image_type,
                info.tiling,
                usage,
                info.flags,
            )
        };
        let most = match most {
            Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => None,
            other => Some(other.call("vkGetPhysicalDeviceImageFormatProperties")?),
        };
        let possible = most.is_some_and(
            |vk::ImageFormatProperties { max_extent: most, max_mip_levels, sample_counts, .. }| {
                width <= most.width
                    && height <= most.height
                    && depth <= most.depth
                    && source.levels <= max_mip_levels
                    && sample_counts.contains(info.samples)
            },
        );
        let Image { format, samples, .. } = source;
        offers(
            possible,
            format_args!("{format} images of {width}x{height}x{depth} and {samples} samples for {usage:?}"),
        )?;
        // SAFETY: the device can make such an image, which is bound once, to memory that meets its own requirements.
        unsafe {
            let handle =
                scope.own(scope.raw.create_image(&info, None).call("vkCreateImage")?, ash::Device::destroy_image);
            let choices = [vk::MemoryPropertyFlags::DEVICE_LOCAL, vk::MemoryPropertyFlags::empty()];
            let memory = memory::allocate(scope, scope.raw.get_image_memory_requirements(handle), &choices, false)?;
            scope.raw.bind_image_memory(handle, memory, 0).call("vkBindImageMemory")?;
            Ok(Self { handle, source })
        }
    }

    /// Gives it its layout and its first contents.
    pub fn initialise(&self, staging: &Staging) -> Result<(), Stop> {
        let all = self.range(0, self.source.levels)?;
        let barrier = vk::ImageMemoryBarrier::default()
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .new_layout(LAYOUT)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(self.handle)
            .subresource_range(all);
        staging.queue.submit(|device, commands| {
            let (before, after) = (vk::PipelineStageFlags::TOP_OF_PIPE, vk::PipelineStageFlags::TRANSFER);
            // SAFETY: the image is new, so its layout is undefined.
            unsafe {
                device.cmd_pipeline_barrier(commands, before, after, vk::DependencyFlags::empty(), &[], &[], &[barrier])
            };
            self.record_clear(device, commands, all, &ClearValue::default());
        })?;
        let mut rest = if self.source.samples == 1 { self.source.bytes.as_slice() } else { &[] };
        for level in 0..self.source.levels {
            let (bytes, later) = rest.split_at(rest.len().min(self.source.level_bytes(level)));
            self.write(staging, level, bytes)?;
            rest = later;
        }
        Ok(())
    }

    pub fn clear(&self, queue: &Queue, level: u32, value: &ClearValue) -> Result<(), Stop> {
        let range = self.range(level, 1)?;
        queue.submit(|device, commands| self.record_clear(device, commands, range, value)).map(drop)
    }

    /// Overwrites the start of a level.
    pub fn write(&self, staging: &Staging, level: u32, bytes: &[u8]) -> Result<(), Stop> {
        if bytes.is_empty() {
            return Ok(());
        }
        let mut padded = Vec::new();
        if bytes.len() < self.source.level_bytes(level) {
            padded = self.read(staging, level)?;
            padded[..bytes.len()].copy_from_slice(bytes);
        }
        let mut rest = if padded.is_empty() { bytes } else { &padded };
        for (region, length) in self.pieces(level, staging.size)? {
            // SAFETY: the staging buffer holds the whole region.
            staging.send(&rest[..length], |device, commands, from| unsafe {
                device.cmd_copy_buffer_to_image(commands, from, self.handle, LAYOUT, &[region]);
            })?;
            rest = &rest[length..];
        }
        Ok(())
    }

    pub fn read(&self, staging: &Staging, level: u32) -> Result<Vec<u8>, Stop> {
        let mut bytes = allocate(self.source.level_bytes(level), 0)
            .map_err(|error| Stop::from_io("cannot allocate memory to read an image", &error))?;
        let mut at = 0;
        for (region, length) in self.pieces(level, staging.size)? {
            // SAFETY: the staging buffer has room for the whole region.
            staging.receive(&mut bytes[at..][..length], |device, commands, to| unsafe {
                device.cmd_copy_image_to_buffer(commands, self.handle, LAYOUT, to, &[region]);
            })?;
            at += length;
        }
        Ok(bytes)
    }

    /// A view for drawing into a level.
    pub fn attachment(&self, scope: &Scope, level: u32) -> Result<vk::ImageView, Stop> {
        self.view(scope, self.range(level, 1)?)
    }

    /// A view for a shader, of a level and all smaller ones. Of depth and stencil, it shows depth.
    pub fn texture(&self, scope: &Scope, level: u32) -> Result<vk::ImageView, Stop> {
        let range = self.range(level, self.source.levels.saturating_sub(level))?;
        self.view(scope, range.aspect_mask(self.aspects()[0]))
    }

    fn view(&self, scope: &Scope, range: vk::ImageSubresourceRange) -> Result<vk::ImageView, Stop> {
        let kind = vk::ImageViewType::from_raw(self.source.size.len().clamp(1, 3) as i32 - 1);
        let info = vk::ImageViewCreateInfo::default()
            .image(self.handle)
            .view_type(kind)
            .format(self.source.format.vk())
            .subresource_range(range);
        // SAFETY: the view has the image's own type and format, and levels that it has.
        let view = unsafe { scope.raw.create_image_view(&info, None) }.call("vkCreateImageView")?;
        Ok(scope.own(view, ash::Device::destroy_image_view))
    }

    /// One for each plane.
    fn aspects(&self) -> &'static [Aspect] {
        match (self.source.format.has('D'), self.source.format.has('S')) {
            (true, true) => &[Aspect::DEPTH, Aspect::STENCIL],
            (true, false) => &[Aspect::DEPTH],
            (false, true) => &[Aspect::STENCIL],
            (false, false) => &[Aspect::COLOR],
        }
    }

    fn range(&self, level: u32, level_count: u32) -> Result<vk::ImageSubresourceRange, Stop> {
        if level >= self.source.levels {
            return Err(Stop::Error(format!("{} has no mip level {level}", self.source.name)));
        }
        let aspect_mask = self.aspects().iter().fold(Aspect::empty(), |mask, &aspect| mask | aspect);
        Ok(vk::ImageSubresourceRange {
            aspect_mask,
            base_mip_level: level,
            level_count,
            base_array_layer: 0,
            layer_count: 1,
        })
    }

    /// The regions that make up a level, in the order of its bytes, each with its length of at most `most`.
    fn pieces(&self, level: u32, most: usize) -> Result<Vec<(vk::BufferImageCopy, usize)>, Stop> {
        if self.source.samples > 1 {
            return Err(Stop::Error(format!(
                "{} is multisampled, so it cannot be copied; resolve it",
                self.source.name
            )));
        }
        let mip_level = self.range(level, 1)?.base_mip_level;
        let [width, height, depth] = self.source.extent(level);
        let mut pieces = Vec::new();
        for (&aspect_mask, texel) in self.aspects().iter().zip(self.source.format.planes()) {
            let layers = vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer: 0, layer_count: 1 };
            // A piece is either some rows of one slice, or some whole slices.
            let row = width as usize * texel;
            let rows = (most / row).max(1) as u32;
            let (rows, slices) = (rows.min(height), (rows / height).max(1));
            for z in (0..depth).step_by(slices as usize) {
                for y in (0..height).step_by(rows as usize) {
                    let extent = vk::Extent3D { width, height: rows.min(height - y), depth: slices.min(depth - z) };
                    let region = vk::BufferImageCopy::default()
                        .image_subresource(layers)
                        .image_offset(vk::Offset3D { x: 0, y: y as i32, z: z as i32 })
                        .image_extent(extent);
                    pieces.push((region, row * extent.height as usize * extent.depth as usize));
                }
            }
        }
        Ok(pieces)
    }

    fn record_clear(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        range: vk::ImageSubresourceRange,
        value: &ClearValue,
    ) {
        let colour = match self.source.format.components().first().map(|component| component.numeric) {
            Some(Numeric::Uint) => vk::ClearColorValue { uint32: value.colour.map(|channel| channel as u32) },
            Some(Numeric::Sint) => vk::ClearColorValue { int32: value.colour.map(|channel| channel as i32) },
            _ => vk::ClearColorValue { float32: value.colour.map(|channel| channel as f32) },
        };
        let depth_stencil = vk::ClearDepthStencilValue { depth: value.depth, stencil: value.stencil };
        // SAFETY: the range is the image's own, and its aspects say which command fits.
        unsafe {
            if range.aspect_mask == Aspect::COLOR {
                device.cmd_clear_color_image(commands, self.handle, LAYOUT, &colour, &[range]);
            } else {
                device.cmd_clear_depth_stencil_image(commands, self.handle, LAYOUT, &depth_stencil, &[range]);
            }
        }
    }
}
