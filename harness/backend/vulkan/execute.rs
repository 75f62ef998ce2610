//! Performs the commands of a job.

use std::time::Instant;

use ash::vk;

use super::descriptors::{Resources, Sets};
use super::device::Scope;
use super::error::{Call, within};
use super::graphics::area;
use super::image::{self, DeviceImage};
use super::memory::{DeviceBuffer, Staging};
use super::pipeline::Built;
use super::plan::Plan;
use super::queue::Queue;
use super::{formats, limits, rays};
use crate::job::pipeline::{Constants, Draw, Framebuffer, Level, Place};
use crate::job::{Command, Launch, Observation, Stop};

struct Engine<'a> {
    plan: &'a Plan<'a>,
    built: &'a [Built],
    staging: Staging<'a>,
    resources: Resources<'a>,
    /// For each pipeline, once it has run.
    bound: Vec<Option<(Sets, vk::Framebuffer)>>,
}

pub(super) fn run(scope: &Scope, plan: &Plan, built: &[Built], seen: &mut Observation) -> Result<(), Stop> {
    let work = plan.work;
    let images =
        work.images.iter().enumerate().map(|(index, image)| DeviceImage::new(scope, image, image::usage(plan, index)));
    let images = images.collect::<Result<Vec<_>, _>>()?;
    plan.pipelines.iter().try_for_each(|pipeline| formats::check(&scope.adapter, plan, pipeline))?;
    let sizes = work.buffers.iter().map(|buffer| DeviceBuffer::layout(buffer).size());
    let largest = sizes.chain(work.images.iter().map(|image| image.level_bytes(0))).max();
    let queue = Queue::new(scope)?;
    let staging = Staging::new(&queue, largest.unwrap_or(0))?;
    if !scope.adapter.has_executed.get() {
        staging.confirm_device()?;
    }
    images.iter().try_for_each(|image| image.initialise(&staging))?;
    let buffers: Vec<_> =
        (0..work.buffers.len()).map(|index| DeviceBuffer::new(&staging, plan, index)).collect::<Result<_, _>>()?;
    // A build runs the driver's own shaders, which can fail as any other can.
    seen.submitted = true;
    let structures = rays::build_all(&staging, plan, &buffers)?;
    let resources = Resources { work, buffers, images, structures };
    let mut engine = Engine { plan, built, staging, resources, bound: built.iter().map(|_| None).collect() };

    for (index, command) in work.commands.iter().enumerate() {
        let start = Instant::now();
        let on_device = engine.perform(index, command, seen)?;
        seen.seconds.push(on_device.unwrap_or_else(|| start.elapsed().as_secs_f64()));
    }
    for (index, buffer) in engine.resources.buffers.iter().enumerate() {
        buffer.inspect(&engine.staging, index, &work.buffers[index], seen)?;
    }
    engine.staging.confirm_device()
}

impl Engine<'_> {
    /// For a command that runs a pipeline, returns its seconds without those of preparing it.
    fn perform(&mut self, index: usize, command: &Command, seen: &mut Observation) -> Result<Option<f64>, Stop> {
        let Resources { work, buffers, images, .. } = &self.resources;
        match command {
            &Command::Write { buffer } => buffers[buffer].write(&self.staging, 0, &work.buffers[buffer].bytes)?,
            // Device memory may be out of the host's reach, so both go through the mapped staging buffer.
            &(Command::Read { buffer } | Command::Map { buffer }) => {
                seen.readbacks.push(self.read(Place::Buffer(buffer))?.into())
            }
            Command::ReadImage(level) => seen.readbacks.push(self.read(Place::Image(*level))?.into()),
            Command::Launch(launch) => {
                let (pipeline, constants) = &self.plan.runs[&index];
                // The device reads the numbers itself. They are read here to keep it within its limits.
                let launch = launch.direct(|buffer, into| buffers[buffer].read_start(&self.staging, into))?;
                return launch.map(|launch| self.dispatch(*pipeline, constants, &launch)).transpose();
            }
            Command::Draw { pipeline, constants, draw } => return self.draw(*pipeline, constants, draw).map(Some),
            Command::Clear { image, value } => images[image.image].clear(self.staging.queue, image.level, value)?,
            Command::Update { buffer, offset, bytes } => buffers[*buffer].write(&self.staging, *offset, bytes)?,
            Command::Copy { from, to } => match (self.read(*from)?, *to) {
                (bytes, Place::Buffer(buffer)) => buffers[buffer].write(&self.staging, 0, &bytes)?,
                (bytes, Place::Image(Level { image, level })) => images[image].write(&self.staging, level, &bytes)?,
            },
        }
        Ok(None)
    }

    fn read(&self, place: Place) -> Result<Vec<u8>, Stop> {
        match place {
            Place::Buffer(buffer) => self.resources.buffers[buffer].read(&self.staging),
            Place::Image(Level { image, level }) => self.resources.images[image].read(&self.staging, level),
        }
    }

    fn dispatch(&mut self, index: usize, constants: &Constants, launch: &Launch) -> Result<f64, Stop> {
        let [x, y, z] = [0, 1, 2].map(|axis| launch.groups.get(axis).copied().unwrap_or(1));
        let indirect = launch.indirect.map(|buffer| &self.resources.buffers[buffer]);
        let indirect = indirect.map(|buffer| (buffer.handle, buffer.guarded.offset as u64));
        let most = self.staging.queue.scope.adapter.limits().max_compute_work_group_count;
        [x, y, z]
            .into_iter()
            .zip(most)
            .try_for_each(|(groups, most)| within("maxComputeWorkGroupCount", groups, most))?;
        // SAFETY: a compute pipeline is bound, with all that it uses.
        self.submit(index, constants, vk::PipelineBindPoint::COMPUTE, |device, commands, _| unsafe {
            match indirect {
                Some((buffer, offset)) => device.cmd_dispatch_indirect(commands, buffer, offset),
                None => device.cmd_dispatch(commands, x, y, z),
            }
        })
    }

    fn draw(&mut self, index: usize, constants: &Constants, draw: &Draw) -> Result<f64, Stop> {
        let state = self.plan.pipelines[index]
            .graphics
            .as_ref()
            .ok_or_else(|| Stop::Error("a compute pipeline cannot draw".into()))?;
        let start = |buffer: usize| {
            (self.resources.buffers[buffer].handle, self.resources.buffers[buffer].guarded.offset as u64)
        };
        let (vertices, offsets): (Vec<_>, Vec<_>) = (state.attributes.iter())
            .map(|attribute| (start(attribute.buffer).0, start(attribute.buffer).1 + u64::from(attribute.offset)))
            .unzip();
        let indices = draw.indices.map(|indices| match indices.size {
            1 => (start(indices.buffer), vk::IndexType::UINT8_EXT),
            2 => (start(indices.buffer), vk::IndexType::UINT16),
            _ => (start(indices.buffer), vk::IndexType::UINT32),
        });
        let vertex_offset = draw.indices.map_or(0, |indices| indices.vertex_offset);
        let scope = self.staging.queue.scope;
        let meshes = draw.groups.map(|groups| {
            limits::check_mesh_groups(&scope.adapter, &self.plan.pipelines[index].shaders, groups)?;
            Ok::<_, Stop>((ash::ext::mesh_shader::Device::new(&scope.adapter.instance.raw, &scope.raw), groups))
        });
        let meshes = meshes.transpose()?;
        let pass = vk::RenderPassBeginInfo::default()
            .render_pass(self.built[index].pass)
            .render_area(area(&state.framebuffer));
        // SAFETY: a graphics pipeline is bound, with all that it uses, and the framebuffer was made for its pass.
        self.submit(index, constants, vk::PipelineBindPoint::GRAPHICS, |device, commands, framebuffer| unsafe {
            device.cmd_begin_render_pass(commands, &pass.framebuffer(framebuffer), vk::SubpassContents::INLINE);
            if !vertices.is_empty() {
                device.cmd_bind_vertex_buffers(commands, 0, &vertices, &offsets);
            }
            if let Some((api, [x, y, z])) = meshes {
                api.cmd_draw_mesh_tasks(commands, x, y, z);
            } else if let Some(((buffer, offset), kind)) = indices {
                device.cmd_bind_index_buffer(commands, buffer, offset, kind);
                device.cmd_draw_indexed(
                    commands,
                    draw.count,
                    draw.instances,
                    draw.first,
                    vertex_offset,
                    draw.first_instance,
                );
            } else {
                device.cmd_draw(commands, draw.count, draw.instances, draw.first, draw.first_instance);
            }
            device.cmd_end_render_pass(commands);
        })
    }

    /// Binds a pipeline with its resources and constants, and submits what `run` then records.
    fn submit(
        &mut self,
        index: usize,
        constants: &Constants,
        point: vk::PipelineBindPoint,
        run: impl FnOnce(&ash::Device, vk::CommandBuffer, vk::Framebuffer),
    ) -> Result<f64, Stop> {
        let (queue, built, pipeline) = (self.staging.queue, &self.built[index], &self.plan.pipelines[index]);
        let constants = self.push_constants(index, constants)?;
        let (sets, framebuffer) = match &mut self.bound[index] {
            Some(bound) => bound,
            empty => {
                let sets = self.resources.bind(queue.scope, &pipeline.bindings, &built.sets, &built.pool)?;
                let framebuffer = pipeline
                    .graphics
                    .as_ref()
                    .map(|state| framebuffer(queue.scope, &self.resources, &state.framebuffer, built.pass));
                empty.insert((sets, framebuffer.transpose()?.unwrap_or_default()))
            }
        };
        queue.submit(|device, commands| {
            // SAFETY: the sets and the range of constants are those of the pipeline's own layout.
            unsafe {
                device.cmd_bind_pipeline(commands, point, built.handle);
                if !sets.handles.is_empty() {
                    device.cmd_bind_descriptor_sets(
                        commands,
                        point,
                        built.layout,
                        0,
                        &sets.handles,
                        &sets.dynamic_offsets,
                    );
                }
                if !built.pushed.is_empty() {
                    device.cmd_push_constants(commands, built.layout, built.pushed, 0, &constants);
                }
            }
            run(device, commands, *framebuffer);
        })
    }

    /// The whole range, which is zero where the job gives nothing.
    fn push_constants(&self, index: usize, constants: &Constants) -> Result<Vec<u8>, Stop> {
        let mut bytes = match constants {
            Constants::Bytes(bytes) => bytes.clone(),
            Constants::Buffer(buffer) => self.read(Place::Buffer(*buffer))?,
            Constants::Members(values) => self
                .plan
                .lay_out(&self.plan.pipelines[index], values, |buffer| self.resources.buffers[buffer].address)?,
        };
        let size = self.staging.queue.scope.adapter.limits().max_push_constants_size;
        within("maxPushConstantsSize", bytes.len(), size)?;
        bytes.resize(size as usize, 0);
        Ok(bytes)
    }
}

fn framebuffer(
    scope: &Scope,
    resources: &Resources,
    wanted: &Framebuffer,
    pass: vk::RenderPass,
) -> Result<vk::Framebuffer, Stop> {
    let views = wanted.attachments().map(|&Level { image, level }| resources.images[image].attachment(scope, level));
    let views = views.collect::<Result<Vec<_>, _>>()?;
    let info = vk::FramebufferCreateInfo::default()
        .render_pass(pass)
        .attachments(&views)
        .width(wanted.width)
        .height(wanted.height)
        .layers(1);
    // SAFETY: the views are those that the pass describes, and each was found large enough.
    let framebuffer = unsafe { scope.raw.create_framebuffer(&info, None) }.call("vkCreateFramebuffer")?;
    Ok(scope.own(framebuffer, ash::Device::destroy_framebuffer))
}
