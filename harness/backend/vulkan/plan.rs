//! A job as the back end performs it. Each launch has a pipeline, and whatever the job
//! left to its shaders to say has been read from them.

use std::collections::BTreeMap;

use ash::vk::{self, DescriptorType};
use rspirv::spirv::StorageClass;

use super::convert::descriptor_type;
use super::cover;
use super::spirv::{Module, Resource};
use crate::job::pipeline::{
    AccelerationStructure, Attribute, Binding, Constants, Descriptor, Format, Framebuffer, Graphics, Level, Pipeline,
    Range, Shader, SubgroupSize,
};
use crate::job::{Arg, Command, Launch, Scalar, Stage, Stop, Work, shader_interface};

pub(super) struct Plan<'a> {
    pub work: &'a Work,
    /// One for each program, and then the back end's own.
    pub modules: Vec<Module>,
    /// The job's own, and then the back end's. Every shader has its entry point, and every descriptor its kind.
    pub pipelines: Vec<Pipeline>,
    /// The pipeline and the push constants of each launch and draw, by its index among the commands.
    pub runs: BTreeMap<usize, (usize, Constants)>,
}

impl<'a> Plan<'a> {
    pub fn new(work: &'a Work, modules: Vec<Module>) -> Result<Self, Stop> {
        let mut plan = Self { work, modules, pipelines: work.pipelines.clone(), runs: BTreeMap::new() };
        for (index, command) in work.commands.iter().enumerate() {
            let run = match command {
                Command::Launch(launch) => plan.compute_pipeline(launch)?,
                Command::Draw { pipeline, constants, .. } => (*pipeline, constants.clone()),
                _ => continue,
            };
            plan.runs.insert(index, run);
        }
        if plan.pipelines.is_empty() && work.commands.is_empty() {
            plan.pipelines.extend(plan.to_compile_alone()?);
        }
        let mut pipelines = std::mem::take(&mut plan.pipelines);
        pipelines.iter_mut().try_for_each(|pipeline| plan.complete(pipeline))?;
        plan.pipelines = pipelines;
        plan.pipelines.iter().try_for_each(|pipeline| plan.check_stages(pipeline))?;
        plan.pipelines
            .iter()
            .filter(|_| !plan.runs.is_empty())
            .try_for_each(|pipeline| plan.check_bindings(pipeline).and_then(|()| plan.check_types(pipeline)))?;
        Ok(plan)
    }

    /// What the shaders of a pipeline declare.
    pub fn resources(&self, pipeline: &Pipeline) -> impl Iterator<Item = Resource> {
        pipeline.shaders.iter().flat_map(|shader| self.modules[shader.program].resources())
    }

    /// All that any pipeline binds.
    pub fn descriptors(&self) -> impl Iterator<Item = &Descriptor> {
        self.pipelines.iter().flat_map(|pipeline| &pipeline.bindings).flat_map(|binding| &binding.descriptors)
    }

    /// The acceleration structures among those, by their index in the job.
    pub fn structures(&self) -> BTreeMap<usize, &AccelerationStructure> {
        let bound = self.descriptors().filter_map(|descriptor| match *descriptor {
            Descriptor::AccelerationStructure(index) => Some((index, &self.work.structures[index])),
            _ => None,
        });
        bound.collect()
    }

    /// The id of a shader's entry point in its module.
    pub fn entry_id(&self, shader: &Shader) -> Option<u32> {
        let mut entries = self.modules[shader.program].entries().into_iter();
        let entry =
            entries.find(|entry| entry.stage == Some(shader.stage) && Some(&entry.name) == shader.entry.as_ref());
        entry.map(|entry| entry.id)
    }

    /// The size of a shader's work-groups in each axis, with the constant that can change it.
    pub fn group_size(&self, shader: &Shader) -> Vec<(u32, Option<u32>)> {
        self.entry_id(shader).map_or_else(Vec::new, |entry| self.modules[shader.program].group_size(entry))
    }

    /// The size of a shader's work-groups in each axis, after its constants are applied.
    pub fn specialised_group_size(&self, shader: &Shader) -> Vec<u32> {
        let size = |(default, id): (u32, Option<u32>)| id.and_then(|id| shader.constant(id)).unwrap_or(default);
        self.group_size(shader).into_iter().map(size).collect()
    }

    fn compute_pipeline(&mut self, launch: &Launch) -> Result<(usize, Constants), Stop> {
        let (program, entry, subgroups) = (launch.program, launch.entry.clone(), launch.subgroups);
        let mut shader = Shader { program, entry, subgroups, numbers: launch.numbers.clone(), ..Shader::default() };
        for arg in &launch.args {
            match arg {
                Arg::Specialisation(id, bytes) => shader.constants.push((*id, bytes.clone())),
                Arg::Image(_) | Arg::Sampler(_) => {
                    return Err(Stop::Error("Vulkan takes an image only as a descriptor".into()));
                }
                _ => {}
            }
        }
        self.name_entry(&mut shader)?;
        self.specialise(&mut shader)?;
        self.set_group_size(&mut shader, &launch.threads)?;
        if launch.offset.iter().any(|&offset| offset != 0) {
            return Err(Stop::Error("Vulkan has no global offset".into()));
        }
        let (bindings, constants) = shader_interface(&launch.args);
        let wanted = Pipeline { shaders: vec![shader], bindings, graphics: None };
        let pipeline = self.pipelines.iter().position(|pipeline| *pipeline == wanted).unwrap_or_else(|| {
            self.pipelines.push(wanted);
            self.pipelines.len() - 1
        });
        Ok((pipeline, constants))
    }

    /// A pipeline for each entry point of a job that only compiles, since a driver compiles nothing less.
    fn to_compile_alone(&self) -> Result<Vec<Pipeline>, Stop> {
        let mut pipelines = Vec::new();
        for (program, module) in self.modules.iter().enumerate() {
            for entry in module.entries() {
                let alone = |stage| stage == Stage::Compute || module.locations(StorageClass::Input).is_empty();
                let stage = entry.stage.filter(|&stage| {
                    matches!(stage, Stage::Compute | Stage::Vertex | Stage::Mesh | Stage::Fragment) && alone(stage)
                });
                let name = &self.work.programs[program].name;
                let stage = stage.ok_or_else(|| {
                    Stop::Unsupported(format!("{name} takes inputs, so only a draw or `link = true` can compile it"))
                })?;
                let mut graphics = Graphics {
                    framebuffer: Framebuffer { width: 1, height: 1, ..Default::default() },
                    ..Default::default()
                };
                graphics.raster.discard = stage != Stage::Fragment;
                let shaders = vec![Shader { program, stage, entry: Some(entry.name), ..Shader::default() }];
                pipelines.push(Pipeline {
                    shaders,
                    bindings: Vec::new(),
                    graphics: (stage != Stage::Compute).then_some(graphics),
                });
            }
        }
        Ok(pipelines)
    }

    fn complete(&mut self, pipeline: &mut Pipeline) -> Result<(), Stop> {
        let makes_vertices = |shader: &Shader| matches!(shader.stage, Stage::Vertex | Stage::Mesh);
        if pipeline.graphics.is_some() && !pipeline.shaders.iter().any(makes_vertices) {
            let program = self.work.programs.len();
            if self.modules.len() == program {
                self.modules.push(Module::new(cover::module().map_err(|error| Stop::Error(error.to_string()))?));
            }
            pipeline.shaders.push(Shader { program, stage: Stage::Vertex, ..Shader::default() });
        }
        pipeline
            .shaders
            .iter_mut()
            .try_for_each(|shader| self.name_entry(shader).and_then(|()| self.specialise(shader)))?;
        if self.runs.is_empty() {
            self.add_attributes(pipeline);
            self.fit_topology(pipeline);
        }
        pipeline.shaders.iter().try_for_each(|shader| self.check_group(shader))?;
        if self.work.commands.is_empty() {
            self.feed_inputs(pipeline)?;
        }
        pipeline.bindings.sort_by_key(|binding| (binding.set, binding.binding));
        let resources: Vec<_> = self.resources(pipeline).collect();
        for Binding { set, binding, descriptors } in &mut pipeline.bindings {
            let declared = resources.iter().find(|resource| (resource.set, resource.binding) == (*set, *binding));
            for descriptor in descriptors {
                if let Descriptor::DeclaredImage(level) = *descriptor {
                    let stores = declared.is_some_and(|resource| resource.kind == DescriptorType::STORAGE_IMAGE);
                    *descriptor =
                        if stores { Descriptor::StorageImage(level) } else { Descriptor::SampledImage(level) };
                }
                let Descriptor::Declared { buffer } = *descriptor else { continue };
                let whole = Range { buffer, ..Range::default() };
                *descriptor = match declared.map(|resource| (resource.kind, resource.format)) {
                    Some((DescriptorType::UNIFORM_BUFFER, _)) => Descriptor::Uniform(whole),
                    Some((DescriptorType::UNIFORM_TEXEL_BUFFER, Some(format))) => {
                        Descriptor::UniformTexels { buffer, format }
                    }
                    Some((DescriptorType::STORAGE_TEXEL_BUFFER, Some(format))) => {
                        Descriptor::StorageTexels { buffer, format }
                    }
                    _ => Descriptor::Storage(whole),
                };
            }
        }
        Ok(())
    }

    /// A pipeline that is only compiled still needs an attribute for each input of its vertex shader (VUID 07904).
    fn feed_inputs(&self, pipeline: &mut Pipeline) -> Result<(), Stop> {
        let vertex = pipeline.shaders.iter().find(|shader| shader.stage == Stage::Vertex);
        let (Some(shader), Some(graphics)) = (vertex, &mut pipeline.graphics) else { return Ok(()) };
        for (location, scalar) in self.modules[shader.program].locations(StorageClass::Input) {
            if graphics.attributes.iter().all(|attribute| attribute.location != location) {
                let format = scalar.filter(|scalar| scalar.size() == 4).and_then(|scalar| Format::of(scalar, 4));
                let format = format.ok_or_else(|| Stop::Unsupported(format!("input {location} needs vertex data")))?;
                let stride = format.size() as u32;
                graphics.attributes.push(Attribute {
                    location,
                    buffer: 0,
                    format,
                    offset: 0,
                    stride,
                    per_instance: false,
                });
            }
        }
        Ok(())
    }

    fn name_entry(&self, shader: &mut Shader) -> Result<(), Stop> {
        let program = self.work.programs.get(shader.program);
        let entries =
            self.modules[shader.program].entries().into_iter().filter(|entry| entry.stage == Some(shader.stage));
        let mut names: Vec<_> = entries.map(|entry| entry.name).collect();
        let wanted = shader.entry.as_deref().or(program.and_then(|program| program.entry.as_deref()));
        if wanted.is_some() || names.len() > 1 {
            names.retain(|name| name == wanted.unwrap_or("main"));
        }
        let absent = || {
            let (file, entry) = (program.map_or("", |program| &program.name), wanted.unwrap_or("main"));
            Stop::Error(format!("{file} has no {:?} entry point `{entry}`", shader.stage))
        };
        shader.entry = Some(names.pop().ok_or_else(absent)?);
        Ok(())
    }

    /// Refuses a work-group that no device may be given.
    fn check_group(&self, shader: &Shader) -> Result<(), Stop> {
        let sizes = if shader.stage == Stage::Compute { self.specialised_group_size(shader) } else { Vec::new() };
        let fault = match (sizes.first(), shader.subgroups.size) {
            _ if sizes.contains(&0) => "has a work-group size of 0".to_owned(),
            (Some(width), Some(SubgroupSize::Exactly(size)))
                if shader.subgroups.full && !width.is_multiple_of(size) =>
            {
                format!("has a work-group width of {width}, which cannot be filled with full subgroups of {size}")
            }
            _ => return Ok(()),
        };
        Err(Stop::Error(format!("{} {fault}", self.work.programs[shader.program].name)))
    }

    /// A driver may crash on a descriptor that is absent or of the wrong type, and would be blamed for it.
    fn check_bindings(&self, pipeline: &Pipeline) -> Result<(), Stop> {
        // In a module of several entry points, a use may be another's.
        let shaders = pipeline.shaders.iter().filter(|shader| self.modules[shader.program].entries().len() == 1);
        for shader in shaders {
            for Resource { set, binding, kind, count, .. } in
                self.modules[shader.program].resources().into_iter().filter(|resource| resource.used)
            {
                let bound = pipeline.bindings.iter().find(|bound| (bound.set, bound.binding) == (set, binding));
                let given = bound.map_or(0, |bound| bound.descriptors.len());
                let bound = bound.and_then(|bound| bound.descriptors.first()).map(descriptor_type);
                let fits = bound.is_some_and(|bound| match bound {
                    DescriptorType::UNIFORM_BUFFER_DYNAMIC => kind == DescriptorType::UNIFORM_BUFFER,
                    DescriptorType::STORAGE_BUFFER_DYNAMIC => kind == DescriptorType::STORAGE_BUFFER,
                    DescriptorType::COMBINED_IMAGE_SAMPLER => kind <= DescriptorType::SAMPLED_IMAGE,
                    bound => bound == kind,
                });
                let name = &self.work.programs[shader.program].name;
                if !fits {
                    let named = |kind| match kind {
                        DescriptorType::ACCELERATION_STRUCTURE_KHR => "an acceleration structure".into(),
                        _ => format!("a {kind:?}"),
                    };
                    let (kind, bound) = (named(kind), bound.map_or_else(|| "nothing".into(), named));
                    return Err(Stop::Error(format!(
                        "{name} uses {kind} at binding {binding} of set {set}, but {bound} is bound there"
                    )));
                }
                // A specialisation constant may have changed the length of the array.
                if given < count as usize && shader.constants.is_empty() {
                    return Err(Stop::Error(format!(
                        "{name} has an array of {count} descriptors at binding {binding} of set {set}, but {given} are bound"
                    )));
                }
            }
        }
        Ok(())
    }

    /// The format and samples of each colour attachment. A pipeline that is only compiled gets one for each
    /// output, or its driver would drop the code that computes them.
    pub fn colour_formats(&self, pipeline: &Pipeline, framebuffer: &Framebuffer) -> Vec<Option<(vk::Format, u32)>> {
        let images = &self.work.images;
        let describe = |level: Level| (images[level.image].format.vk(), images[level.image].samples);
        let mut formats: Vec<_> = framebuffer.colours.iter().map(|colour| colour.map(describe)).collect();
        let fragment = pipeline.shaders.iter().find(|shader| shader.stage == Stage::Fragment);
        if let Some(shader) = fragment.filter(|_| self.runs.is_empty()) {
            for (location, scalar) in self.modules[shader.program].locations(StorageClass::Output) {
                let format = Format::of(scalar.unwrap_or(Scalar::F32), 4).unwrap_or_default();
                let slot = location.min(u8::MAX.into()) as usize;
                formats.resize(formats.len().max(slot + 1), None);
                formats[slot] = Some((format.vk(), 1));
            }
        }
        formats
    }
}
