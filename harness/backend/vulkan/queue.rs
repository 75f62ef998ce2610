//! Giving commands to the device, one submission at a time.

use std::slice::from_ref;
use std::time::Instant;

use ash::vk;

use super::device::Scope;
use super::error::Call;
use crate::job::Stop;

pub(super) struct Queue<'a> {
    pub scope: &'a Scope,
    queue: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
}

impl<'a> Queue<'a> {
    pub fn new(scope: &'a Scope) -> Result<Self, Stop> {
        let (device, family) = (&scope.raw, scope.adapter.family);
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(family);
        // SAFETY: the device was created with one queue of this family. The pool frees its command buffer.
        unsafe {
            let pool = scope.own(
                device.create_command_pool(&pool, None).call("vkCreateCommandPool")?,
                ash::Device::destroy_command_pool,
            );
            let one = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&one).call("vkAllocateCommandBuffers")?[0];
            let fence = device.create_fence(&vk::FenceCreateInfo::default(), None).call("vkCreateFence")?;
            Ok(Self {
                scope,
                queue: device.get_device_queue(family, 0),
                pool,
                commands,
                fence: scope.own(fence, ash::Device::destroy_fence),
            })
        }
    }

    /// Submits what `record` records, and returns the seconds until it had finished. All that it wrote is
    /// then visible to later submissions and to the host.
    pub fn submit(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<f64, Stop> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let device = &self.scope.raw;
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let everything = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let submission = vk::SubmitInfo::default().command_buffers(from_ref(&self.commands));
        // SAFETY: the last submission has finished, so neither the command buffer nor the fence is in use.
        unsafe {
            device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty()).call("vkResetCommandPool")?;
            device.reset_fences(&[self.fence]).call("vkResetFences")?;
            device.begin_command_buffer(self.commands, &once).call("vkBeginCommandBuffer")?;
            record(device, self.commands);
            let (before, after) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
            device.cmd_pipeline_barrier(
                self.commands,
                before,
                after,
                vk::DependencyFlags::empty(),
                &[everything],
                &[],
                &[],
            );
            device.end_command_buffer(self.commands).call("vkEndCommandBuffer")?;
            let start = Instant::now();
            device.queue_submit(self.queue, &[submission], self.fence).call("vkQueueSubmit")?;
            device.wait_for_fences(&[self.fence], true, u64::MAX).call("vkWaitForFences")?;
            Ok(start.elapsed().as_secs_f64())
        }
    }
}
