//! A script to a job: reads back what checks need, and keeps the buffer and the image of a resource alike.

use std::collections::{HashMap, HashSet};

use super::fault::{Fault, Parsed, refuse};
use super::resource::Resource;
use super::script::{Script, Step};
use super::shader;
use crate::input::Problem;
use crate::job::pipeline::{Binding, Descriptor, Level, PixelRule, Place};
use crate::job::{Buffer, Check, Command, Job, Requirement, SpirvEnv, Standard, shader_interface};

pub fn job(script: &mut Script) -> Result<Job, Vec<Problem>> {
    let mut job = outline(script)?;
    let shortage = |resource: &Resource, error| {
        let message = format!("cannot allocate memory for `{}`: {error}", resource.name);
        vec![Problem { is_shortage: true, ..Problem::at_line(script.file, resource.line, message) }]
    };
    for (buffer, &resource) in job.work.buffers.iter_mut().zip(&script.buffers) {
        let resource = &script.resources[resource];
        buffer.bytes = resource.fill().map_err(|error| shortage(resource, error))?;
    }
    for (image, &resource) in job.work.images.iter_mut().zip(&script.images) {
        let resource = &script.resources[resource];
        image.bytes = resource.fill_levels(image).map_err(|error| shortage(resource, error))?;
    }
    Ok(job)
}

/// The job without the contents of its buffers and images. This finds all that is wrong with it.
pub fn outline(script: &mut Script) -> Result<Job, Vec<Problem>> {
    let steps = std::mem::take(&mut script.steps);
    if steps.is_empty() && script.programs.is_empty() {
        script.note(1, Err(Fault::Wrong("the script runs no command, and has no pipeline to compile".into())));
    }
    let mut lowering =
        Lowering { script, job: Job::default(), readbacks: HashMap::new(), read: 0, written: HashSet::new() };
    for (line, step) in steps {
        let result = lowering.step(step);
        if !lowering.script.note(line, result) && lowering.script.stopped() {
            return Err(std::mem::take(&mut lowering.script.problems));
        }
    }
    let Lowering { script, mut job, written, .. } = lowering;
    // Robust access may use any byte of a buffer's memory in place of one outside it, and so would reach the guards.
    let guarded = !script.is_robust();
    job.work.buffers = (script.buffers.iter().enumerate())
        .map(|(buffer, &resource)| {
            let name = script.resources[resource].name.clone();
            Buffer { name, bytes: Vec::new(), guarded, read_only: !written.contains(&buffer) }
        })
        .collect();
    for index in script.buffers.clone() {
        let result = allocate(script, index, 1);
        script.note(script.resources[index].line, result);
    }
    for index in script.images.clone() {
        let result = script.resources[index].as_image().and_then(|image| {
            let copies = image.samples as usize * image.levels.min(2) as usize;
            job.work.images.push(image);
            allocate(script, index, copies)
        });
        script.note(script.resources[index].line, result);
    }
    if !script.problems.is_empty() {
        return Err(std::mem::take(&mut script.problems));
    }
    job.work.programs = std::mem::take(&mut script.programs);
    for program in job.work.programs.iter_mut().filter(|program| program.standard.is_none()) {
        let least = shader::least_environment(program, &script.requires);
        let named = script.vulkan.map(SpirvEnv::Vulkan).filter(|named| named.spirv() >= least.spirv());
        program.standard = Some(Standard::Spirv(named.unwrap_or(least)));
    }
    job.work.requires = script.requires.drain(..).map(Requirement::Feature).collect();
    job.work.requires.extend(script.matrices.drain(..).map(Requirement::Matrices));
    if job.checks.is_empty() && !job.work.commands.is_empty() {
        job.checks.push(Check::Completes);
    }
    job.work.samplers = std::mem::take(&mut script.samplers);
    job.work.pipelines = std::mem::take(&mut script.pipelines);
    Ok(job)
}

/// Counts the device memory of a resource against the limit.
fn allocate(script: &mut Script, resource: usize, copies: usize) -> Parsed {
    let resource = &script.resources[resource];
    match resource.bytes() {
        _ if script.stopped() => Ok(()),
        0 => refuse!("`{}` is used, but has no size", resource.name),
        bytes => script.spend(bytes.saturating_mul(copies)),
    }
}

struct Lowering<'s, 'a> {
    script: &'s mut Script<'a>,
    job: Job,
    /// The readback of each resource that has been read since the last command.
    readbacks: HashMap<usize, usize>,
    /// How many readbacks there are.
    read: usize,
    /// The buffers that some command may change.
    written: HashSet<usize>,
}

impl Lowering<'_, '_> {
    fn step(&mut self, step: Step) -> Parsed {
        match step {
            Step::Command(command) => self.command(command),
            Step::Copy { from, to } => {
                let command = Command::Copy { from: self.place(from)?, to: self.place(to)? };
                self.command(command);
            }
            Step::Check(mut check) => {
                if let Check::Values(values) = &mut check {
                    let (resource, end) =
                        (&self.script.resources[values.readback], values.offset + values.expected.len());
                    if end > resource.bytes() {
                        refuse!("the values end at byte {end}, but `{}` has {} bytes", resource.name, resource.bytes());
                    }
                    values.readback = self.readback(values.readback)?;
                }
                if let Check::Pixels(pixels) = &mut check {
                    pixels.readback = self.readback(pixels.readback)?;
                    if let PixelRule::Same { other }
                    | PixelRule::Near { other, .. }
                    | PixelRule::Rmse { other, .. }
                    | PixelRule::HistogramEmd { other, .. } = &mut pixels.rule
                    {
                        *other = self.readback(*other)?;
                    }
                }
                self.job.checks.push(check);
            }
        }
        Ok(())
    }

    /// Adds a command, and passes on what it wrote to the other form of each resource that has two.
    fn command(&mut self, command: Command) {
        let written = match &command {
            Command::Launch(launch) => written_through(&shader_interface(&launch.args).0).collect(),
            Command::Draw { pipeline, .. } => {
                let pipeline = &self.script.pipelines[*pipeline];
                let attachments = pipeline.graphics.iter().flat_map(|graphics| graphics.framebuffer.attachments());
                attachments.copied().map(Place::Image).chain(written_through(&pipeline.bindings)).collect()
            }
            Command::Clear { image, .. } => vec![Place::Image(*image)],
            Command::Update { buffer, .. } | Command::Write { buffer } => vec![Place::Buffer(*buffer)],
            Command::Copy { to, .. } => vec![*to],
            Command::Read { .. } | Command::Map { .. } | Command::ReadImage(_) => Vec::new(),
        };
        self.readbacks.clear();
        self.job.work.commands.push(command);
        for from in written {
            let Script { resources, buffers, images, .. } = &self.script;
            let to = match from {
                Place::Buffer(buffer) => {
                    resources[buffers[buffer]].image.map(|image| Place::Image(Level { image, level: 0 }))
                }
                Place::Image(Level { image, level: 0 }) => resources[images[image]].buffer.map(Place::Buffer),
                Place::Image(_) => None,
            };
            for place in [Some(from), to] {
                if let Some(Place::Buffer(buffer)) = place {
                    self.written.insert(buffer);
                }
            }
            self.job.work.commands.extend(to.map(|to| Command::Copy { from, to }));
        }
    }

    /// Where the bytes of a resource are.
    fn place(&mut self, index: usize) -> Parsed<Place> {
        let resource = &self.script.resources[index];
        if resource.samples > 1 {
            refuse!("`{}` has several samples, so it cannot be read or copied; bind a resolve target", resource.name);
        }
        Ok(match resource.image {
            Some(image) => Place::Image(Level { image, level: 0 }),
            None => Place::Buffer(self.script.buffer(index)),
        })
    }

    fn readback(&mut self, resource: usize) -> Parsed<usize> {
        if let Some(&known) = self.readbacks.get(&resource) {
            return Ok(known);
        }
        self.script.spend(self.script.resources[resource].bytes())?;
        let command = match self.place(resource)? {
            Place::Buffer(buffer) => Command::Read { buffer },
            Place::Image(level) => Command::ReadImage(level),
        };
        self.job.work.commands.push(command);
        self.readbacks.insert(resource, self.read);
        self.read += 1;
        Ok(self.read - 1)
    }
}

/// All that a shader may change through these bindings.
fn written_through(bindings: &[Binding]) -> impl Iterator<Item = Place> {
    bindings.iter().flat_map(|binding| &binding.descriptors).filter_map(|descriptor| match *descriptor {
        Descriptor::Storage(range) => Some(Place::Buffer(range.buffer)),
        Descriptor::StorageTexels { buffer, .. } => Some(Place::Buffer(buffer)),
        Descriptor::StorageImage(level) => Some(Place::Image(level)),
        _ => None,
    })
}
