//! A job as AmberScript, in only the forms that Amber's own parser takes.

mod expect;
mod features;

use ash::vk::DescriptorType;
use serde_bytes::ByteBuf;

use self::expect::{Storage, inexpressible, number};
use crate::backend::Explicit;
use crate::job::pipeline::{self, ClearValue, Constants, Descriptor, Graphics, Level, Range, Shader};
use crate::job::{Check, Command, Job, Language, Phase, Scalar, Stage, ValueCheck, Work};
use crate::oracle;
use crate::run::Runner;
use crate::scenario::Inexpressible;
use crate::targets::Target;
use crate::triage::Subject;

/// Every device has this many bytes of push constants.
const SPARE_BYTES: usize = 128;

/// The Vulkan back end's own vertex shader, whose one triangle covers the viewport.
const COVER: &str = "#version 450
void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0, 0.0, 1.0); }";

/// A script that needs no other file is its own.
pub fn script(runner: &Runner, target: &Target, subject: &Subject) -> Result<String, Inexpressible> {
    // Amber has a glslang of its own, so the code of a compiler under test is given as SPIR-V.
    let keeps_glsl = target.parts.compilers.is_empty();
    if keeps_glsl
        && [".amber", ".vkscript"].iter().any(|extension| subject.case.name.ends_with(extension))
        && let Ok(own) = subject.root.files.source(&subject.scenario.file)
        && !own.split_whitespace().any(|word| word.eq_ignore_ascii_case("FILE"))
    {
        return Ok(own);
    }
    let job = &subject.job;
    let no_pipeline = |why: String| Inexpressible(format!("its shaders give no pipeline: {why}"));
    let asked = Job { work: Work { wants_modules: true, commands: Vec::new(), ..job.work.clone() }, ..Job::default() };
    let compiled = runner.try_job(target, &asked).map_err(|why| no_pipeline(why.to_string()))?;
    let modules = &compiled.seen.modules[..];
    if modules.len() < job.work.programs.len() {
        return Err(no_pipeline(compiled.finding.signature));
    }
    let explicit = Explicit::of(&job.work, modules.iter().map(|(binary, _)| &binary[..]))
        .map_err(|stop| no_pipeline(oracle::stopped(&stop, Phase::Compile).signature))?;
    let mut writer = Writer { job, modules, explicit: &explicit, lines: vec!["#!amber".into()], pipelines: 0 };
    if job.checks.iter().any(|check| !matches!(check, Check::Values(_) | Check::Pixels(_) | Check::Completes)) {
        writer.lines.push("# The test also checks the compiled code, which Amber cannot see.".into());
    }
    writer.lines.extend(features::lines(&explicit.needs));
    let mut shaders: Vec<_> = explicit.pipelines.iter().flat_map(|pipeline| &pipeline.shaders).collect();
    shaders.sort_by_key(|shader| (shader.program, shader.stage));
    shaders.dedup_by_key(|shader| (shader.program, shader.stage));
    shaders.into_iter().for_each(|shader| writer.shader(shader, keeps_glsl));
    if job.work.commands.is_empty() {
        (0..explicit.pipelines.len()).try_for_each(|index| writer.only_create(index))?;
    } else {
        writer.commands()?;
    }
    Ok(writer.lines.join("\n") + "\n")
}

fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Compute => "compute",
        Stage::Vertex => "vertex",
        Stage::TessellationControl => "tessellation_control",
        Stage::TessellationEvaluation => "tessellation_evaluation",
        Stage::Geometry => "geometry",
        Stage::Fragment => "fragment",
        Stage::Task => "task",
        Stage::Mesh => "mesh",
        Stage::RayGeneration => "ray_generation",
        Stage::Intersection => "intersection",
        Stage::AnyHit => "any_hit",
        Stage::ClosestHit => "closest_hit",
        Stage::Miss => "miss",
        Stage::Callable => "callable",
    }
}

/// Amber ends a shader at these letters, wherever they stand.
fn without_end(text: &str) -> String {
    text.replace("END", "End")
}

struct Writer<'a> {
    job: &'a Job,
    modules: &'a [(ByteBuf, String)],
    explicit: &'a Explicit,
    lines: Vec<String>,
    /// How many have been written.
    pipelines: usize,
}

impl Writer<'_> {
    fn shader(&mut self, shader: &Shader, keeps_glsl: bool) {
        let (format, minor, text) =
            match self.job.work.programs.get(shader.program).zip(self.modules.get(shader.program)) {
                None => ("GLSL", 0, COVER.to_owned()),
                Some((program, (binary, assembly))) => {
                    let as_it_is =
                        program.flags.is_empty() && program.passes.is_empty() && program.opt.unwrap_or(0) == 0;
                    let main = program.entry.as_deref().is_none_or(|entry| entry == "main");
                    // The second word of a module holds its version.
                    if keeps_glsl
                        && program.language == Language::Glsl
                        && as_it_is
                        && main
                        && !program.text().contains("END")
                    {
                        ("GLSL", binary[5], program.text().to_owned())
                    } else {
                        ("SPIRV-ASM", binary[5], without_end(assembly))
                    }
                }
            };
        let (stage, program, text) = (stage_name(shader.stage), shader.program, text.trim_end());
        self.lines.push(format!("\nSHADER {stage} {stage}_{program} {format} TARGET_ENV spv1.{minor}\n{text}\nEND"));
    }

    /// Declares a pipeline with the further statements `more`, and gives its name.
    fn pipeline(&mut self, index: usize, constants: &[u8], mut more: Vec<String>) -> Result<String, Inexpressible> {
        let (pipeline, name) = (&self.explicit.pipelines[index], format!("pipeline_{}", self.pipelines));
        self.pipelines += 1;
        self.lines.push(String::new());
        if !constants.is_empty() {
            let mut bytes = constants.to_vec();
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            self.lines.push(Storage::Bits(Scalar::U32).declare(&format!("{name}_constants"), &bytes));
            more.push(format!("BIND BUFFER {name}_constants AS push_constant"));
        }
        self.lines
            .push(format!("PIPELINE {} {name}", if pipeline.graphics.is_some() { "graphics" } else { "compute" }));
        for shader in &pipeline.shaders {
            let entry = without_end(shader.entry.as_deref().unwrap_or("main"));
            let mut line = format!("  ATTACH {}_{} ENTRY_POINT {entry}", stage_name(shader.stage), shader.program);
            for (id, bytes) in &shader.constants {
                let Ok(bytes) = bytes[..].try_into() else { return inexpressible("a constant that has not 32 bits") };
                line += &format!(" SPECIALIZE {id} AS uint32 {}", u32::from_le_bytes(bytes));
            }
            if shader.subgroups != pipeline::Subgroups::default() {
                return inexpressible("its control of subgroups");
            }
            self.lines.push(line);
        }
        for binding in &pipeline.bindings {
            let is_whole = |range: Range| range == Range { buffer: range.buffer, ..Range::default() };
            let (buffer, kind) = match binding.descriptors[..] {
                [Descriptor::Storage(range)] if is_whole(range) => (range.buffer, "storage"),
                [Descriptor::Uniform(range)] if is_whole(range) => (range.buffer, "uniform"),
                _ => return inexpressible("a descriptor that is not one whole buffer"),
            };
            more.push(format!(
                "BIND BUFFER buffer_{buffer} AS {kind} DESCRIPTOR_SET {} BINDING {}",
                binding.set, binding.binding
            ));
        }
        self.lines.extend(more.iter().map(|line| format!("  {line}")).chain(["END".into()]));
        Ok(name)
    }

    /// Amber creates a pipeline only to run it, so it is run on nothing.
    fn only_create(&mut self, index: usize) -> Result<(), Inexpressible> {
        let mut bindings = Vec::new();
        for &(set, binding, kind) in &self.explicit.declared[index] {
            let kind = match kind {
                DescriptorType::STORAGE_BUFFER => "storage",
                DescriptorType::UNIFORM_BUFFER => "uniform",
                _ => return inexpressible("a descriptor that is not a buffer"),
            };
            let name = format!("unused_{index}_{}", bindings.len());
            self.lines.push(Storage::Bits(Scalar::U32).declare(&name, &[0; SPARE_BYTES]));
            bindings.push(format!("BIND BUFFER {name} AS {kind} DESCRIPTOR_SET {set} BINDING {binding}"));
        }
        let name = self.pipeline(index, &[0; SPARE_BYTES], bindings)?;
        let nothing =
            if self.explicit.pipelines[index].graphics.is_some() { "DRAW_RECT POS 0 0 SIZE 0 0" } else { "0 0 0" };
        self.lines.push(format!("RUN {name} {nothing}"));
        Ok(())
    }

    fn commands(&mut self) -> Result<(), Inexpressible> {
        let (job, commands) = (self.job, &self.job.work.commands);
        let read: Vec<_> = commands.iter().filter(|command| is_read(command)).collect();
        let mut storages = Vec::new();
        for (index, buffer) in job.work.buffers.iter().enumerate() {
            let checks = job.checks.iter().filter_map(|check| match check {
                Check::Values(check) => matches!(read[check.readback], Command::Read { buffer } | Command::Map { buffer } if *buffer == index).then_some(check),
                _ => None,
            });
            let storage = Storage::suiting(&checks.collect::<Vec<_>>(), buffer.bytes.len())?;
            self.lines.push(format!(
                "\n# {}\n{}",
                buffer.name.escape_debug(),
                storage.declare(&format!("buffer_{index}"), &buffer.bytes)
            ));
            if commands.iter().any(|command| matches!(command, Command::Write { buffer } if *buffer == index)) {
                self.lines.push(storage.declare(&format!("buffer_{index}_at_first"), &buffer.bytes));
            }
            storages.push(storage);
        }
        let (mut readback, mut pictures) = (0, Vec::new());
        for (index, command) in commands.iter().enumerate() {
            match (command, self.explicit.runs.get(&index)) {
                (Command::Write { buffer }, _) => {
                    self.lines.push(format!("COPY buffer_{buffer}_at_first TO buffer_{buffer}"))
                }
                (Command::Launch(launch), Some((pipeline, Constants::Bytes(bytes)))) if launch.indirect.is_none() => {
                    let name = self.pipeline(*pipeline, bytes, Vec::new())?;
                    let [x, y, z] = [0, 1, 2].map(|axis| launch.groups.get(axis).unwrap_or(&1));
                    self.lines.push(format!("RUN {name} {x} {y} {z}"));
                }
                (Command::Clear { image, value }, _) if !pictures.contains(image) => {
                    pictures.push(*image);
                    self.picture(*image, value)?;
                }
                (Command::Draw { draw, .. }, Some((pipeline, Constants::Bytes(bytes))))
                    if *draw == pipeline::Draw::vertices(draw.count) =>
                {
                    self.draw(*pipeline, bytes, draw.count, &pictures)?;
                }
                _ if is_read(command) => {}
                _ => return inexpressible("one of its commands"),
            }
            for check in job.checks.iter().filter(|_| is_read(command)) {
                self.lines.extend(match (check, command) {
                    (Check::Values(check), Command::Read { buffer } | Command::Map { buffer })
                        if check.readback == readback =>
                    {
                        expect::values(&format!("buffer_{buffer}"), storages[*buffer], check)?
                    }
                    (Check::Pixels(check), Command::ReadImage(level))
                        if check.readback == readback && pictures.contains(level) =>
                    {
                        expect::pixels(&format!("picture_{}", level.image), check)?
                    }
                    (
                        Check::Values(ValueCheck { readback: own, .. })
                        | Check::Pixels(pipeline::PixelCheck { readback: own, .. }),
                        _,
                    ) if *own == readback => {
                        return inexpressible("one of its checks");
                    }
                    _ => Vec::new(),
                });
            }
            readback += usize::from(is_read(command));
        }
        Ok(())
    }

    /// Amber clears only to steps of 1/255, so the colour is given as the image's first contents.
    fn picture(&mut self, level: Level, clear: &ClearValue) -> Result<(), Inexpressible> {
        let image = &self.job.work.images[level.image];
        let (&[width, height], 1, 1) = (&image.size[..], image.levels, image.samples) else {
            return inexpressible("its image");
        };
        let texel: Vec<_> = expect::channels(image.format)?
            .iter()
            .map(|channel| number(channel.stored(clear.colour[channel.slot])))
            .collect();
        let contents = if texel.iter().all(|value| *value == texel[0]) && image.format.components()[0].bits != 16 {
            format!("FILL {}", texel[0])
        } else {
            format!("DATA\n{}END", (vec![texel.join(" "); width as usize].join("  ") + "\n").repeat(height as usize))
        };
        self.lines.push(format!(
            "\nIMAGE picture_{} FORMAT {} DIM_2D WIDTH {width} HEIGHT {height} {contents}",
            level.image, image.format
        ));
        Ok(())
    }

    fn draw(&mut self, index: usize, constants: &[u8], count: u32, pictures: &[Level]) -> Result<(), Inexpressible> {
        let graphics = self.explicit.pipelines[index].graphics.clone().unwrap_or_default();
        let Graphics { framebuffer, topology, .. } = graphics.clone();
        let ([Some(colour)], 1) = (&framebuffer.colours[..], framebuffer.attachments().count()) else {
            return inexpressible("its framebuffer");
        };
        if graphics != (Graphics { framebuffer: framebuffer.clone(), topology, ..Graphics::default() })
            || !pictures.contains(colour)
        {
            return inexpressible("the state of its draw");
        }
        let vertices = format!("vertices_{}", self.pipelines);
        self.lines.push(format!("# Amber draws only with vertex data, which this shader ignores.\nBUFFER {vertices} DATA_TYPE float SIZE {count} FILL 0.0"));
        let more = vec![
            format!("FRAMEBUFFER_SIZE {} {}", framebuffer.width, framebuffer.height),
            format!("BIND BUFFER picture_{} AS color LOCATION 0", colour.image),
            format!("VERTEX_DATA {vertices} LOCATION 0"),
        ];
        let name = self.pipeline(index, constants, more)?;
        self.lines.push(format!("RUN {name} DRAW_ARRAY AS {topology} START_IDX 0 COUNT {count}"));
        Ok(())
    }
}

fn is_read(command: &Command) -> bool {
    matches!(command, Command::Read { .. } | Command::Map { .. } | Command::ReadImage(_))
}
