//! Buffers in device memory, and the staging buffer through which the host reaches them.

use std::slice;

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Property};

use super::adapter::offers;
use super::device::{Call, Scope};
use super::plan::Plan;
use super::queue::Queue;
use crate::backend::guard::Fenced;
use crate::job::pipeline::Descriptor;
use crate::job::{Buffer, Stop};

/// The most that Vulkan lets a device ask of a buffer's offset.
const ALIGNMENT: usize = 256;

pub(super) struct DeviceBuffer {
    pub handle: vk::Buffer,
    /// Where the contents lie. Descriptors show nothing else, so only a driver that does not bound
    /// accesses lets a stray write reach the fences.
    pub fenced: Fenced,
}

impl DeviceBuffer {
    pub fn layout(buffer: &Buffer) -> Fenced {
        Fenced::new(buffer, ALIGNMENT)
    }

    pub fn new(staging: &mut Staging, plan: &Plan, index: usize) -> Result<Self, Stop> {
        let buffer = &plan.work.buffers[index];
        let mut usage = Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER;
        // The format of a view must suit every texel usage that its buffer has.
        for descriptor in plan.descriptors() {
            usage |= match *descriptor {
                Descriptor::UniformTexels { buffer, .. } if buffer == index => Usage::UNIFORM_TEXEL_BUFFER,
                Descriptor::StorageTexels { buffer, .. } if buffer == index => Usage::STORAGE_TEXEL_BUFFER,
                _ => Usage::empty(),
            };
        }
        let fenced = Self::layout(buffer);
        let (handle, _) =
            create(staging.queue.scope, fenced.size(), usage, &[Property::DEVICE_LOCAL, Property::empty()])?;
        let made = Self { handle, fenced };
        made.upload(staging, 0, &fenced.wrap(&buffer.bytes))?;
        Ok(made)
    }

    /// Overwrites the contents from `offset` on, as far as they reach.
    pub fn write(&self, staging: &mut Staging, offset: usize, bytes: &[u8]) -> Result<(), Stop> {
        let room = self.fenced.length.saturating_sub(offset);
        self.upload(staging, self.fenced.offset + offset, &bytes[..bytes.len().min(room)])
    }

    pub fn read<'s>(&self, staging: &'s mut Staging) -> Result<&'s [u8], Stop> {
        self.download(staging, &[(self.fenced.offset, self.fenced.length)])
    }

    pub fn fences_are_whole(&self, staging: &mut Staging) -> Result<bool, Stop> {
        self.download(staging, &self.fenced.fences()).map(Fenced::untouched)
    }

    fn upload(&self, staging: &mut Staging, at: usize, bytes: &[u8]) -> Result<(), Stop> {
        let region = vk::BufferCopy { src_offset: 0, dst_offset: at as u64, size: bytes.len() as u64 };
        // SAFETY: the region lies within both buffers.
        staging.send(bytes, |device, commands, from| unsafe {
            device.cmd_copy_buffer(commands, from, self.handle, &[region])
        })
    }

    /// The parts at some offsets and of some lengths, one after another.
    fn download<'s>(&self, staging: &'s mut Staging, parts: &[(usize, usize)]) -> Result<&'s [u8], Stop> {
        let (mut regions, mut total) = (Vec::new(), 0);
        for &(offset, length) in parts.iter().filter(|part| part.1 > 0) {
            regions.push(vk::BufferCopy { src_offset: offset as u64, dst_offset: total as u64, size: length as u64 });
            total += length;
        }
        // SAFETY: the regions lie within both buffers.
        staging.receive(total, |device, commands, to| unsafe {
            device.cmd_copy_buffer(commands, self.handle, to, &regions)
        })
    }
}

/// Host memory that the device can copy to and from.
pub(super) struct Staging<'a> {
    pub queue: &'a Queue<'a>,
    handle: vk::Buffer,
    mapped: *mut u8,
    size: usize,
}

impl<'a> Staging<'a> {
    /// `size` is that of the largest copy.
    pub fn new(queue: &'a Queue<'a>, size: usize) -> Result<Self, Stop> {
        // Every device has a coherent type. Reading one that is not cached is very slow.
        let coherent = Property::HOST_VISIBLE | Property::HOST_COHERENT;
        let (handle, memory) =
            create(queue.scope, size, Usage::empty(), &[coherent | Property::HOST_CACHED, coherent])?;
        // SAFETY: the memory is visible to the host and not yet mapped. Freeing it unmaps it.
        let mapped = unsafe { queue.scope.raw.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()) };
        Ok(Self { queue, handle, mapped: mapped.call("vkMapMemory")?.cast(), size })
    }

    /// Puts `bytes` at the start of the staging buffer, and submits a `copy` from there.
    pub fn send(
        &mut self,
        bytes: &[u8],
        copy: impl FnOnce(&ash::Device, vk::CommandBuffer, vk::Buffer),
    ) -> Result<(), Stop> {
        if !bytes.is_empty() {
            self.bytes()[..bytes.len()].copy_from_slice(bytes);
            self.queue.submit(|device, commands| copy(device, commands, self.handle))?;
        }
        Ok(())
    }

    /// Submits a `copy` of `length` bytes to the start of the staging buffer, and returns them.
    pub fn receive(
        &mut self,
        length: usize,
        copy: impl FnOnce(&ash::Device, vk::CommandBuffer, vk::Buffer),
    ) -> Result<&[u8], Stop> {
        if length > 0 {
            self.queue.submit(|device, commands| copy(device, commands, self.handle))?;
        }
        Ok(&self.bytes()[..length])
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the mapping has this size and lasts as long as the scope, and the device is idle between submissions.
        unsafe { slice::from_raw_parts_mut(self.mapped, self.size) }
    }
}

fn create(
    scope: &Scope,
    size: usize,
    usage: Usage,
    choices: &[Property],
) -> Result<(vk::Buffer, vk::DeviceMemory), Stop> {
    let info = vk::BufferCreateInfo::default()
        .size(size.max(1) as u64)
        .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
    // SAFETY: the buffer is bound once, to memory that meets its own requirements.
    unsafe {
        let buffer =
            scope.own(scope.raw.create_buffer(&info, None).call("vkCreateBuffer")?, ash::Device::destroy_buffer);
        let memory = allocate(scope, scope.raw.get_buffer_memory_requirements(buffer), choices)?;
        scope.raw.bind_buffer_memory(buffer, memory, 0).call("vkBindBufferMemory")?;
        Ok((buffer, memory))
    }
}

/// Memory with the first of `choices` that the resource allows.
pub(super) fn allocate(
    scope: &Scope,
    needs: vk::MemoryRequirements,
    choices: &[Property],
) -> Result<vk::DeviceMemory, Stop> {
    let index = memory_type(&scope.adapter.memory, needs, choices);
    offers(index.is_some(), format_args!("a memory heap of {} bytes", needs.size))?;
    let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index.unwrap_or(0));
    // SAFETY: the type exists, and its heap is large enough.
    let memory = unsafe { scope.raw.allocate_memory(&info, None) }.call("vkAllocateMemory")?;
    Ok(scope.own(memory, ash::Device::free_memory))
}

/// Vulkan orders memory types so that the first that fits is the best.
fn memory_type(
    memory: &vk::PhysicalDeviceMemoryProperties,
    needs: vk::MemoryRequirements,
    choices: &[Property],
) -> Option<u32> {
    let special = Property::PROTECTED | Property::LAZILY_ALLOCATED | Property::DEVICE_COHERENT_AMD;
    choices.iter().find_map(|&wanted| {
        let mut types = (0..).zip(memory.memory_types_as_slice());
        let found = types.find(|(index, kind)| {
            let heap = memory.memory_heaps.get(kind.heap_index as usize);
            let allowed = needs.memory_type_bits >> index & 1 == 1 && heap.is_some_and(|heap| heap.size >= needs.size);
            allowed && kind.property_flags.contains(wanted) && !kind.property_flags.intersects(special)
        });
        found.map(|(index, _)| index)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_discrete_card_keeps_resources_in_its_own_memory_and_stages_through_the_hosts() {
        let coherent = Property::HOST_VISIBLE | Property::HOST_COHERENT;
        let (local, cached) = (Property::DEVICE_LOCAL, coherent | Property::HOST_CACHED);
        let types = [(Property::empty(), 1), (local | Property::PROTECTED, 0), (local, 0), (coherent, 1), (cached, 1)];
        let card = vk::PhysicalDeviceMemoryProperties::default()
            .memory_types(&types.map(|(property_flags, heap_index)| vk::MemoryType { property_flags, heap_index }))
            .memory_heaps(&[1000, 8000].map(|size| vk::MemoryHeap { size, ..Default::default() }));
        let choose = |size, memory_type_bits, choices: &[Property]| {
            memory_type(&card, vk::MemoryRequirements { size, alignment: 1, memory_type_bits }, choices)
        };
        assert_eq!(choose(100, !0, &[local, Property::empty()]), Some(2));
        assert_eq!(choose(2000, !0, &[local, Property::empty()]), Some(0));
        assert_eq!(choose(100, !0, &[cached, coherent]), Some(4));
        assert_eq!(choose(100, 0b01111, &[cached, coherent]), Some(3));
        assert_eq!(choose(9000, !0, &[Property::empty()]), None);
    }
}
