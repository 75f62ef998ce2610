//! Buffers in device memory, and the staging buffer through which the host reaches them.

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Property};

use super::device::Scope;
use super::error::{Call, offers, within};
use super::plan::Plan;
use super::queue::Queue;
use super::rays;
use crate::backend::guard::GuardedBuffer;
use crate::job::pipeline::Descriptor;
use crate::job::{Buffer, Command, Launch, Observation, Stop};

/// The most that Vulkan lets a device ask of a buffer's offset.
const ALIGNMENT: usize = 256;
/// The largest staging buffer. Larger transfers go in pieces. It holds a row of any image.
const MAX_STAGING: usize = 8 << 20;

pub(super) struct DeviceBuffer {
    pub handle: vk::Buffer,
    /// Where the contents lie. Descriptors show nothing else, so only a driver that does not bound
    /// accesses lets a stray write reach the guard bytes.
    pub guarded: GuardedBuffer,
    /// The device address of the contents, if a shader or a build is given it.
    pub address: u64,
}

impl DeviceBuffer {
    pub fn layout(buffer: &Buffer) -> GuardedBuffer {
        GuardedBuffer::new(buffer, ALIGNMENT)
    }

    pub fn new(staging: &Staging, plan: &Plan, index: usize) -> Result<Self, Stop> {
        let mut usage = Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER;
        // The format of a view must suit every texel usage that its buffer has.
        for descriptor in plan.descriptors() {
            usage |= match *descriptor {
                Descriptor::UniformTexels { buffer, .. } if buffer == index => Usage::UNIFORM_TEXEL_BUFFER,
                Descriptor::StorageTexels { buffer, .. } if buffer == index => Usage::STORAGE_TEXEL_BUFFER,
                _ => Usage::empty(),
            };
        }
        let is_indirect =
            |command| matches!(command, &Command::Launch(Launch { indirect: Some(own), .. }) if own == index);
        if plan.work.commands.iter().any(is_indirect) {
            usage |= Usage::INDIRECT_BUFFER;
        }
        if plan.addressed().any(|buffer| buffer == index) {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        let instances = plan.structures().into_values().flat_map(|structure| &structure.instances);
        if instances.flat_map(|instance| &instance.geometries.buffers).any(|&(buffer, _)| buffer == index) {
            usage |= rays::INPUT;
        }
        Self::with_usage(staging, &plan.work.buffers[index], usage)
    }

    pub fn with_usage(staging: &Staging, buffer: &Buffer, usage: Usage) -> Result<Self, Stop> {
        let (guarded, is_addressed) = (Self::layout(buffer), usage.contains(Usage::SHADER_DEVICE_ADDRESS));
        let handle = on_device(staging.queue.scope, guarded.size(), usage)?;
        let address = if is_addressed { address(staging.queue.scope, handle) + guarded.offset as u64 } else { 0 };
        let made = Self { handle, guarded, address };
        guarded.fill(&buffer.bytes, |at, bytes| made.upload(staging, at, bytes))?;
        Ok(made)
    }

    /// Overwrites the contents from `offset` on, as far as they reach.
    pub fn write(&self, staging: &Staging, offset: usize, bytes: &[u8]) -> Result<(), Stop> {
        let room = self.guarded.length.saturating_sub(offset);
        self.upload(staging, self.guarded.offset + offset, &bytes[..bytes.len().min(room)])
    }

    pub fn read(&self, staging: &Staging) -> Result<Vec<u8>, Stop> {
        let mut bytes = self.guarded.readback()?;
        self.download(staging, self.guarded.offset, &mut bytes)?;
        Ok(bytes)
    }

    pub fn read_start(&self, staging: &Staging, into: &mut [u8]) -> Result<(), Stop> {
        self.download(staging, self.guarded.offset, into)
    }

    /// Records stray writes around buffer `index` of the job, and into it if it is read-only.
    pub fn inspect(
        &self,
        staging: &Staging,
        index: usize,
        buffer: &Buffer,
        seen: &mut Observation,
    ) -> Result<(), Stop> {
        self.guarded.inspect(index, buffer, seen, |at, into| self.download(staging, at, into))
    }

    fn upload(&self, staging: &Staging, at: usize, bytes: &[u8]) -> Result<(), Stop> {
        for (piece, at) in bytes.chunks(staging.size).zip((at..).step_by(staging.size)) {
            let region = vk::BufferCopy { src_offset: 0, dst_offset: at as u64, size: piece.len() as u64 };
            // SAFETY: the region lies within both buffers.
            staging.send(piece, |device, commands, from| unsafe {
                device.cmd_copy_buffer(commands, from, self.handle, &[region])
            })?;
        }
        Ok(())
    }

    fn download(&self, staging: &Staging, at: usize, into: &mut [u8]) -> Result<(), Stop> {
        for (piece, at) in into.chunks_mut(staging.size).zip((at..).step_by(staging.size)) {
            let region = vk::BufferCopy { src_offset: at as u64, dst_offset: 0, size: piece.len() as u64 };
            // SAFETY: the region lies within both buffers.
            staging.receive(piece, |device, commands, to| unsafe {
                device.cmd_copy_buffer(commands, self.handle, to, &[region])
            })?;
        }
        Ok(())
    }
}

/// Host memory that the device can copy to and from.
pub(super) struct Staging<'a> {
    pub queue: &'a Queue<'a>,
    handle: vk::Buffer,
    mapped: *mut u8,
    /// The most bytes of one transfer.
    pub size: usize,
}

impl<'a> Staging<'a> {
    /// `largest` is the size of the largest buffer or image.
    pub fn new(queue: &'a Queue<'a>, largest: usize) -> Result<Self, Stop> {
        let size = largest.clamp(size_of::<u32>(), MAX_STAGING);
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
        &self,
        bytes: &[u8],
        copy: impl FnOnce(&ash::Device, vk::CommandBuffer, vk::Buffer),
    ) -> Result<(), Stop> {
        assert!(bytes.len() <= self.size);
        // SAFETY: the mapping is this large and lasts as long as the scope, and the device is idle between submissions.
        unsafe { self.mapped.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.queue.submit(|device, commands| copy(device, commands, self.handle)).map(drop)
    }

    /// Submits a `copy` to the start of the staging buffer, and fills `into` from there.
    pub fn receive(
        &self,
        into: &mut [u8],
        copy: impl FnOnce(&ash::Device, vk::CommandBuffer, vk::Buffer),
    ) -> Result<(), Stop> {
        assert!(into.len() <= self.size);
        self.queue.submit(|device, commands| copy(device, commands, self.handle))?;
        // SAFETY: as in `send`.
        unsafe { self.mapped.copy_to_nonoverlapping(into.as_mut_ptr(), into.len()) };
        Ok(())
    }

    /// Fails if the device has been lost. Every wait may succeed on a lost device, so it has to write a word.
    pub fn confirm_device(&self) -> Result<(), Stop> {
        const WORD: u32 = 0x600d_f00d;
        let mut found = [0; size_of::<u32>()];
        // SAFETY: as in `send`, and the staging buffer holds at least one word.
        unsafe { self.mapped.write_bytes(0, found.len()) };
        // SAFETY: the word lies within the buffer.
        self.receive(&mut found, |device, commands, to| unsafe {
            device.cmd_fill_buffer(commands, to, 0, size_of::<u32>() as u64, WORD)
        })?;
        // A device that has never executed anything was not lost: it is a shim, which the canary exposes.
        let has_executed = &self.queue.scope.adapter.has_executed;
        match u32::from_le_bytes(found) {
            WORD => has_executed.set(true),
            _ if has_executed.get() => {
                return Err(Stop::DeviceLost("the device reports success, but no longer executes commands".into()));
            }
            _ => {}
        }
        Ok(())
    }
}

/// A buffer that the host need not reach.
pub(super) fn on_device(scope: &Scope, size: usize, usage: Usage) -> Result<vk::Buffer, Stop> {
    create(scope, size, usage, &[Property::DEVICE_LOCAL, Property::empty()]).map(|(buffer, _)| buffer)
}

pub(super) fn address(scope: &Scope, buffer: vk::Buffer) -> u64 {
    let info = vk::BufferDeviceAddressInfo::default().buffer(buffer);
    // SAFETY: the device has the feature, and the buffer and its memory were made for this use.
    unsafe {
        match scope.adapter.offer.minor {
            2.. => scope.raw.get_buffer_device_address(&info),
            _ => ash::khr::buffer_device_address::Device::new(&scope.adapter.instance.raw, &scope.raw)
                .get_buffer_device_address(&info),
        }
    }
}

fn create(
    scope: &Scope,
    size: usize,
    usage: Usage,
    choices: &[Property],
) -> Result<(vk::Buffer, vk::DeviceMemory), Stop> {
    within("maxBufferSize", size, scope.adapter.largest_buffer.unwrap_or(u64::MAX))?;
    let info = vk::BufferCreateInfo::default()
        .size(size.max(1) as u64)
        .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
    // SAFETY: the buffer is bound once, to memory that meets its own requirements.
    unsafe {
        let buffer =
            scope.own(scope.raw.create_buffer(&info, None).call("vkCreateBuffer")?, ash::Device::destroy_buffer);
        let is_addressed = usage.contains(Usage::SHADER_DEVICE_ADDRESS);
        let memory = allocate(scope, scope.raw.get_buffer_memory_requirements(buffer), choices, is_addressed)?;
        scope.raw.bind_buffer_memory(buffer, memory, 0).call("vkBindBufferMemory")?;
        Ok((buffer, memory))
    }
}

/// Memory with the first of `choices` that the resource allows.
pub(super) fn allocate(
    scope: &Scope,
    needs: vk::MemoryRequirements,
    choices: &[Property],
    is_addressed: bool,
) -> Result<vk::DeviceMemory, Stop> {
    let (adapter, mut allocations) = (&scope.adapter, scope.allocations.borrow_mut());
    within("maxMemoryAllocationSize", needs.size, adapter.largest_allocation)?;
    within("maxMemoryAllocationCount", allocations.len() + 1, adapter.limits().max_memory_allocation_count)?;
    // A job that does not fit the heaps even when they are empty could never finish.
    let mut left = adapter.memory;
    allocations.iter().for_each(|&(heap, size)| left.memory_heaps[heap as usize].size -= size);
    let total = allocations.iter().map(|&(_, size)| size).sum::<u64>() + needs.size;
    let index = memory_type(&left, needs, choices);
    offers(index.is_some(), format_args!("memory heaps for {total} bytes"))?;
    let index = index.unwrap_or(0);
    allocations.push((left.memory_types[index as usize].heap_index, needs.size));
    let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
    let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
    let info = if is_addressed { info.push_next(&mut flags) } else { info };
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
