//! VkScript, as `docs/vk_script.md` of the Amber project defines it, and the dialect of VkRunner, which piglit uses.
//! Each takes the other's commands too, so the dialect decides only what they mean.

mod commands;
mod link;
mod memory;
mod require;
mod sections;
mod state;

use std::collections::BTreeMap;

pub use self::sections::join_lines;
use self::sections::{Form, Kind, Section};
use super::fault::{Fault, Parsed, refuse};
use super::layout::Layout;
use super::number::{self, Dialect};
use super::resource::{Contents, Resource};
use super::script::{DEFAULT_FRAMEBUFFER, Script, Step};
use super::words::{Words, named};
use super::{draw, shader};
use crate::job::pipeline::{ClearValue, Graphics, Indices, Pipeline, Shader, SubgroupSize, Tolerance};
use crate::job::{Command, Language, Program, Scalar, Stage};

/// VkRunner's tolerance, unless a script sets one.
const VKRUNNER_TOLERANCE: Tolerance = Tolerance::Absolute(0.01);

pub fn read(text: &str, dialect: Dialect, script: &mut Script) {
    let mut sections = sections::split(text, script);
    let linked = if dialect == Dialect::VkRunner { link::stages(&mut sections) } else { Vec::new() };
    for (index, text) in &linked {
        sections[*index].text = text;
    }
    let mut parser = Parser {
        colour: script.add_framebuffer(1),
        script,
        depth: None,
        size: DEFAULT_FRAMEBUFFER,
        compute: Pipeline::default(),
        drawing: Pipeline::default(),
        subgroup_size: None,
        state: state::State::new(dialect),
        indices: None,
        clear: ClearValue { depth: 1.0, ..ClearValue::default() },
        tolerances: Vec::from_iter((dialect == Dialect::VkRunner).then_some(VKRUNNER_TOLERANCE)),
        layouts: memory::Layouts::default(),
        constants: Vec::new(),
        memory: BTreeMap::new(),
    };
    // Commands need all the rest, wherever it stands.
    sections.sort_by_key(|section| section.kind == Kind::Test);
    for section in sections {
        if parser.script.stopped() || (section.kind == Kind::Test && !parser.script.problems.is_empty()) {
            return;
        }
        let mut words = Words::new(section.text, section.line + 1).in_dialect(dialect);
        let result = parser.section(&section, &mut words);
        let line = if matches!(section.kind, Kind::Shader(..)) { section.line } else { words.line };
        parser.script.note(line, result);
    }
    if parser.script.steps.is_empty() {
        let result = parser.compile_only();
        parser.script.note(1, result);
    }
    if dialect == Dialect::VkRunner {
        write_buffers_first(parser.script);
    }
    parser.bind_memory();
}

/// VkRunner writes to a buffer at once, but submits its other commands only at the next probe.
fn write_buffers_first(script: &mut Script) {
    let corners = script.corners.and_then(|resource| script.resources[resource].buffer);
    let is_write =
        |step: &Step| matches!(step, Step::Command(Command::Update { buffer, .. }) if Some(*buffer) != corners);
    for batch in script.steps.split_mut(|(_, step)| matches!(step, Step::Check(_))) {
        batch.sort_by_key(|(_, step)| !is_write(step));
    }
}

struct Parser<'s, 'a> {
    script: &'s mut Script<'a>,
    /// The resources of the framebuffer, and its size.
    colour: usize,
    depth: Option<usize>,
    size: [u32; 2],
    /// The shaders that `compute` runs, and those that `draw` runs.
    compute: Pipeline,
    drawing: Pipeline,
    subgroup_size: Option<SubgroupSize>,
    state: state::State,
    indices: Option<Indices>,
    clear: ClearValue,
    tolerances: Vec<Tolerance>,
    layouts: memory::Layouts,
    constants: Vec<u8>,
    /// By set and binding.
    memory: BTreeMap<(u32, u32), memory::Bound>,
}

impl<'t> Parser<'_, '_> {
    fn section(&mut self, section: &Section, words: &mut Words<'t>) -> Parsed {
        match section.kind {
            Kind::Comment => Ok(()),
            Kind::Require => self.lines(words, Self::requirement),
            Kind::Test => self.lines(words, Self::command),
            Kind::Indices => self.index_data(words),
            Kind::VertexData => self.vertex_data(words),
            Kind::Shader(stage, form) => self.shader(section, stage, form),
        }
    }

    /// Reads each line by itself, so that one fault does not hide the next.
    fn lines(&mut self, words: &mut Words<'t>, read: fn(&mut Self, &'t str, &mut Words<'t>) -> Parsed) -> Parsed {
        while !self.script.stopped()
            && let Some(word) = words.further()
        {
            let result = read(self, word, words).and_then(|()| words.finish());
            self.script.note(words.line, result);
            words.skip_line();
        }
        Ok(())
    }

    /// In a script with no command, the shaders are what is tested.
    fn compile_only(&mut self) -> Parsed {
        if self.drawing.shaders.iter().all(|shader| shader.stage != Stage::Vertex) {
            return Ok(());
        }
        let graphics = Some(Graphics { framebuffer: self.framebuffer()?, ..self.state.graphics() });
        let pipelines = [Pipeline { graphics, ..self.drawing.clone() }, self.compute.clone()];
        self.script.compile_only(pipelines.into_iter().filter(|pipeline| !pipeline.shaders.is_empty()).collect())
    }

    fn shader(&mut self, section: &Section, stage: Stage, form: Form) -> Parsed {
        let name = format!("the shader at line {}", section.line);
        let source = |language, source| Program { name: name.clone(), language, stage, source, ..Program::default() };
        let program = match form {
            Form::Passthrough => {
                if let Some(word) = Words::new(section.text, 0).further() {
                    refuse!("a passthrough shader has no text, but this one has `{word:.80}`");
                }
                shader::passthrough(&name)
            }
            _ if section.text.trim().is_empty() => refuse!("the shader is empty"),
            Form::Glsl => source(Language::Glsl, section.text.into()),
            Form::Assembly => source(Language::SpirvAsm, section.text.into()),
            Form::Hex => source(Language::SpirvAsm, shader::from_hex(section.text)?),
        };
        let shaders = if stage == Stage::Compute { &mut self.compute.shaders } else { &mut self.drawing.shaders };
        if shaders.iter().any(|shader| shader.stage == stage) {
            refuse!("there is already a shader for this stage");
        }
        shaders.push(Shader { program: self.script.program(program)?, stage, ..Shader::default() });
        Ok(())
    }

    fn add_data(&mut self, name: &str, line: usize, layout: Layout, elements: Vec<u8>) -> usize {
        let count = elements.len() / layout.used();
        self.script.add(Resource { count, contents: Contents::Elements(elements), ..Resource::new(name, line, layout) })
    }

    fn index_data(&mut self, words: &mut Words) -> Parsed {
        let (line, mut bytes) = (words.line, Vec::new());
        if self.indices.is_some() {
            refuse!("there are already indices");
        }
        // The width decides which index restarts a primitive.
        let scalar = if words.dialect == Dialect::VkRunner { Scalar::U16 } else { Scalar::U32 };
        while let Some(word) = words.further() {
            let index = Words::new(word, 0).in_dialect(words.dialect).whole::<u32>("an index")?;
            if scalar == Scalar::U16 && index > u16::MAX.into() {
                refuse!("the index {index} does not fit in 16 bits");
            }
            number::append(index.into(), scalar, &mut bytes);
        }
        if !bytes.is_empty() {
            let resource = self.add_data("indices", line, Layout::vector(scalar, 1), bytes);
            self.indices = Some(draw::indices(self.script, resource)?);
        }
        Ok(())
    }

    fn vertex_data(&mut self, words: &mut Words) -> Parsed {
        let (mut columns, mut heading) = (Vec::<(u32, Layout, Vec<u8>)>::new(), words.further());
        let line = words.line;
        while let Some((location, layout)) = heading.map(column).transpose()? {
            let taken = self.state.graphics.attributes.iter().map(|attribute| attribute.location);
            if taken.chain(columns.iter().map(|&(location, ..)| location)).any(|known| known == location) {
                refuse!("there is already a column for location {location}");
            }
            columns.push((location, layout, Vec::new()));
            heading = words.next();
        }
        while let Some(first) = words.further() {
            let mut cell = Some(first);
            for (_, layout, bytes) in &mut columns {
                for slot in layout.slots.iter() {
                    let Some(word) = cell else { refuse!("the row has too few values") };
                    words.dialect.encode(word, slot.scalar, bytes)?;
                    cell = words.next();
                }
            }
            if cell.is_some() {
                refuse!("the row has too many values");
            }
        }
        for (location, layout, bytes) in columns {
            let resource = self.add_data("vertex data", line, layout, bytes);
            self.state.graphics.attributes.push(draw::attribute(self.script, resource, location)?);
        }
        Ok(())
    }
}

/// The heading of a column: `location/format`, or `location/gl_type/glsl_type`.
fn column(heading: &str) -> Parsed<(u32, Layout)> {
    const GL_TYPES: &[(&str, Scalar)] = &[
        ("byte", Scalar::I8),
        ("ubyte", Scalar::U8),
        ("short", Scalar::I16),
        ("ushort", Scalar::U16),
        ("int", Scalar::I32),
        ("uint", Scalar::U32),
        ("half", Scalar::F16),
        ("float", Scalar::F32),
        ("double", Scalar::F64),
    ];
    let wrong =
        || Fault::Wrong(format!("expected a heading like `0/R32G32_SFLOAT` or `0/float/vec2`, not `{heading:.80}`"));
    let (location, kind) = heading.split_once('/').ok_or_else(wrong)?;
    let layout = match kind.split_once('/') {
        None => Layout::of_format(named("format", kind)?),
        Some((stored, seen)) => match memory::shape(seen)? {
            (_, 1, lanes) => Layout::vector(Words::new(stored, 0).choice("GL type", GL_TYPES)?, lanes),
            _ => return Err(wrong()),
        },
    };
    Ok((location.parse::<u8>().map_err(|_| wrong())?.into(), layout))
}
