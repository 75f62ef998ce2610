//! What both languages are read into.

use std::path::Path;
use std::time::Duration;

use super::fault::{Fault, Parsed, refuse};
use super::layout::Layout;
use super::resource::Resource;
use crate::input::{Files, Problem, digest};
use crate::job::pipeline::{ClearValue, Constants, Descriptor, Format, Framebuffer, Level, Numeric, Pipeline, Sampler};
use crate::job::{Arg, Check, Command, Launch, MatrixProduct, Program, Stage, vulkan_feature};

/// The most bytes that a script's buffers, shaders and checks take together.
const MAX_BYTES: usize = crate::scenario::MAX_BUFFER_BYTES;
const MAX_STEPS: usize = 100_000;
/// The most of any one kind of thing: buffers, shaders, pipelines and so on.
pub const MAX_OBJECTS: usize = 4096;
/// Reading stops after this many problems.
const MAX_PROBLEMS: usize = 50;
/// The width and height of a framebuffer, unless a script sets them.
pub const DEFAULT_FRAMEBUFFER: [u32; 2] = [250, 250];

pub enum Step {
    Command(Command),
    /// From one resource to another.
    Copy {
        from: usize,
        to: usize,
    },
    /// Where the check will name a readback, it names a resource.
    Check(Check),
}

pub struct Script<'a> {
    files: Files,
    pub file: &'a Path,
    pub problems: Vec<Problem>,
    /// The hash of each other file that it reads.
    pub inputs: Vec<String>,
    /// Why it is a skip everywhere, if it is.
    pub unsupported: Option<String>,
    pub requires: Vec<String>,
    pub matrices: Vec<MatrixProduct>,
    /// The minor version of Vulkan that its shaders are compiled for, if it names one for all of them.
    pub vulkan: Option<u8>,
    pub fence_timeout: Option<Duration>,
    pub programs: Vec<Program>,
    pub resources: Vec<Resource>,
    /// The resource behind each of the job's buffers.
    pub buffers: Vec<usize>,
    /// The resource behind each of the job's images.
    pub images: Vec<usize>,
    pub samplers: Vec<Sampler>,
    pub pipelines: Vec<Pipeline>,
    /// Each with its line.
    pub steps: Vec<(usize, Step)>,
    /// The resource that holds the corners of whichever rectangle is being drawn.
    pub corners: Option<usize>,
    spent: usize,
}

impl<'a> Script<'a> {
    pub fn new(files: Files, file: &'a Path) -> Self {
        Self {
            files,
            file,
            problems: Vec::new(),
            inputs: Vec::new(),
            unsupported: None,
            requires: Vec::new(),
            matrices: Vec::new(),
            vulkan: None,
            fence_timeout: None,
            programs: Vec::new(),
            resources: Vec::new(),
            buffers: Vec::new(),
            images: Vec::new(),
            samplers: Vec::new(),
            pipelines: Vec::new(),
            steps: Vec::new(),
            corners: None,
            spent: 0,
        }
    }

    /// Notes what went wrong at `line`, if anything did, and says whether all was well.
    pub fn note(&mut self, line: usize, result: Parsed) -> bool {
        match result {
            Ok(()) => return true,
            Err(Fault::Wrong(message)) => self.problems.push(Problem::at_line(self.file, line, message)),
            Err(Fault::Unsupported(what)) => self.unsupported = Some(format!("{what} is not supported")),
            Err(Fault::Follows) => {}
        }
        false
    }

    /// Whether there is no point in reading on.
    pub fn stopped(&self) -> bool {
        self.unsupported.is_some()
            || self.problems.len() >= MAX_PROBLEMS
            || self.spent > MAX_BYTES
            || self.steps.len() > MAX_STEPS
    }

    /// Counts bytes against the limit.
    pub fn spend(&mut self, bytes: usize) -> Parsed {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > MAX_BYTES {
            refuse!("buffers, shaders and checks together take more than the limit of {} GiB", MAX_BYTES >> 30);
        }
        Ok(())
    }

    /// Reads a file whose `name` is relative to the script, with a method of [`Files`].
    pub fn read<T: AsRef<[u8]>>(&mut self, name: &str, how: fn(Files, &Path) -> Result<T, Problem>) -> Parsed<T> {
        let contents =
            how(self.files, &self.file.with_file_name(name)).map_err(|problem| Fault::Wrong(problem.to_string()))?;
        self.spend(contents.as_ref().len())?;
        self.inputs.push(digest(&contents));
        Ok(contents)
    }

    /// Notes a feature or an extension that the device must have.
    pub fn require(&mut self, name: &str) -> Parsed {
        let name = vulkan_feature(name).map_err(|error| Fault::Wrong(error.to_string()))?;
        // Amber then runs every shader as a shader object, so a pass with pipelines would prove nothing.
        if matches!(name.as_str(), "VK_EXT_shader_object" | "shaderObject") {
            return Err(Fault::Unsupported("VK_EXT_shader_object"));
        }
        intern(&mut self.requires, name, "requirements").map(drop)
    }

    pub fn require_matrices(&mut self, product: MatrixProduct) -> Parsed {
        self.require("cooperativeMatrix")?;
        intern(&mut self.matrices, product, "requirements").map(drop)
    }

    /// Whether an access outside a buffer is defined.
    pub fn is_robust(&self) -> bool {
        self.requires("robustBufferAccess") || self.requires("robustBufferAccess2")
    }

    pub fn requires(&self, name: &str) -> bool {
        self.requires.iter().any(|required| required == name)
    }

    pub fn add(&mut self, resource: Resource) -> usize {
        self.resources.push(resource);
        self.resources.len() - 1
    }

    /// Adds the colour buffer that a script gets without asking.
    pub fn add_framebuffer(&mut self, line: usize) -> usize {
        self.add(Resource::new("framebuffer", line, Layout::of_format(Format::default())))
    }

    /// The job's buffer for a resource.
    pub fn buffer(&mut self, resource: usize) -> usize {
        *self.resources[resource].buffer.get_or_insert_with(|| {
            self.buffers.push(resource);
            self.buffers.len() - 1
        })
    }

    /// A level of the job's image for a resource.
    pub fn level(&mut self, resource: usize, level: u32) -> Parsed<Level> {
        let found = &mut self.resources[resource];
        found.texels()?;
        if level >= found.levels {
            refuse!("`{}` has no mip level {level}", found.name);
        }
        let image = *found.image.get_or_insert_with(|| {
            self.images.push(resource);
            self.images.len() - 1
        });
        Ok(Level { image, level })
    }

    pub fn program(&mut self, program: Program) -> Parsed<usize> {
        self.spend(program.source.bytes().len())?;
        intern(&mut self.programs, program, "shaders")
    }

    pub fn pipeline(&mut self, pipeline: Pipeline) -> Parsed<usize> {
        intern(&mut self.pipelines, pipeline, "pipelines")
    }

    /// Has the driver compile `pipelines`, which nothing runs. Only a draw tells what primitives the further stages get.
    pub fn compile_only(&mut self, pipelines: Vec<Pipeline>) -> Parsed {
        let mut stages = pipelines.iter().flat_map(|pipeline| &pipeline.shaders).map(|shader| shader.stage);
        if !stages.all(|stage| matches!(stage, Stage::Compute | Stage::Vertex | Stage::Fragment)) {
            return Ok(());
        }
        pipelines.into_iter().try_for_each(|pipeline| self.pipeline(pipeline).map(drop))
    }

    /// Runs the compute shader of `pipeline`.
    pub fn launch(&mut self, line: usize, pipeline: &Pipeline, constants: Constants, groups: [u32; 3]) -> Parsed {
        let [shader] = &pipeline.shaders[..] else { refuse!("a compute pipeline takes one shader") };
        let descriptors = pipeline.bindings.iter().map(|binding| binding.descriptors.len()).sum::<usize>();
        self.spend((descriptors + shader.constants.len()) * (size_of::<Descriptor>() + size_of::<Arg>()))?;
        let mut args: Vec<_> = pipeline.bindings.iter().cloned().map(Arg::Binding).collect();
        args.extend(shader.constants.iter().map(|(id, bytes)| Arg::Specialisation(*id, bytes.clone())));
        args.push(Arg::PushConstants(constants));
        let (program, entry, subgroups) = (shader.program, shader.entry.clone(), shader.subgroups);
        let launch = Launch { program, entry, args, groups: groups.into(), subgroups, ..Launch::default() };
        self.step(line, Step::Command(Command::Launch(launch)))
    }

    pub fn launches(&mut self) -> impl Iterator<Item = &mut Launch> {
        self.steps.iter_mut().filter_map(|(_, step)| match step {
            Step::Command(Command::Launch(launch)) => Some(launch),
            _ => None,
        })
    }

    pub fn step(&mut self, line: usize, step: Step) -> Parsed {
        self.steps.push((line, step));
        if self.steps.len() > MAX_STEPS {
            refuse!("the script runs more than the limit of {MAX_STEPS} commands");
        }
        Ok(())
    }

    /// Overwrites a part of a resource, which grows to hold it.
    pub fn update(&mut self, line: usize, resource: usize, offset: usize, bytes: Vec<u8>) -> Parsed {
        self.spend(bytes.len())?;
        let found = &mut self.resources[resource];
        found.count = found.count.max((offset + bytes.len()).div_ceil(found.layout.stride));
        let buffer = self.buffer(resource);
        self.step(line, Step::Command(Command::Update { buffer, offset, bytes }))
    }

    pub fn clear(&mut self, line: usize, framebuffer: &Framebuffer, value: ClearValue) -> Parsed {
        for &image in framebuffer.attachments() {
            // Amber gives Vulkan floats for every format, so an integer attachment gets their bits.
            let format = self.resources[self.images[image.image]].format()?;
            let colour = value.colour.map(|channel| match format.components().first().map(|first| first.numeric) {
                Some(Numeric::Uint) => (channel as f32).to_bits().into(),
                Some(Numeric::Sint) => (channel as f32).to_bits().cast_signed().into(),
                _ => channel,
            });
            self.step(line, Step::Command(Command::Clear { image, value: ClearValue { colour, ..value } }))?;
        }
        Ok(())
    }
}

/// The index of `item` in `list`, to which it is added if it is new.
fn intern<T: PartialEq>(list: &mut Vec<T>, item: T, what: &str) -> Parsed<usize> {
    if let Some(index) = list.iter().rposition(|known| *known == item) {
        return Ok(index);
    }
    if list.len() >= MAX_OBJECTS {
        refuse!("the script has more than the limit of {MAX_OBJECTS} {what}");
    }
    list.push(item);
    Ok(list.len() - 1)
}
