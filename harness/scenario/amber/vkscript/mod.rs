//! VkScript, as `docs/vk_script.md` of the Amber project defines it, with the additions of VkRunner, which piglit uses.

mod commands;
mod memory;
mod sections;
mod state;

use std::collections::BTreeMap;
use std::time::Duration;

use self::sections::{Kind, Section};
use super::fault::{Fault, Parsed, refuse};
use super::layout::Layout;
use super::resource::{Contents, Resource};
use super::script::{DEFAULT_FRAMEBUFFER, Script};
use super::words::{Words, named};
use super::{draw, number, shader};
use crate::job::pipeline::{ClearValue, Format, Indices, Pipeline, Shader, SubgroupSize, Tolerance};
use crate::job::{Language, Program, Scalar, Stage};

pub fn read(text: &str, script: &mut Script) {
    let mut sections = sections::split(text, script);
    let mut parser = Parser {
        colour: script.add_framebuffer(1),
        script,
        depth: None,
        size: DEFAULT_FRAMEBUFFER,
        compute: Pipeline::default(),
        drawing: Pipeline::default(),
        subgroup_size: None,
        state: state::State::default(),
        indices: None,
        clear: ClearValue { depth: 1.0, ..ClearValue::default() },
        tolerances: Vec::new(),
        constants: Vec::new(),
        memory: BTreeMap::new(),
    };
    // Commands need all the rest, wherever it stands.
    sections.sort_by_key(|section| section.kind == Kind::Test);
    for section in sections {
        if parser.script.stopped() || (section.kind == Kind::Test && !parser.script.problems.is_empty()) {
            return;
        }
        let mut words = Words::new(section.text, section.line + 1);
        let result = parser.section(&section, &mut words);
        let line = if matches!(section.kind, Kind::Shader(..)) { section.line } else { words.line };
        parser.script.note(line, result);
    }
    parser.bind_memory();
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

    fn requirement(&mut self, word: &str, words: &mut Words) -> Parsed {
        match word {
            "framebuffer" | "depthstencil" => {
                let format: Format = words.named("format")?;
                if (format.has('D') || format.has('S')) != (word == "depthstencil") {
                    refuse!("{format} is not a format for the {word}");
                }
                let resource = Resource::new(word, words.line, Layout::of_format(format));
                match (word, self.depth) {
                    ("framebuffer", _) => self.script.resources[self.colour] = resource,
                    (_, None) => self.depth = Some(self.script.add(resource)),
                    (_, Some(_)) => refuse!("there is already a depthstencil"),
                }
            }
            "fbsize" => self.size = words.several(|words| words.positive(word))?,
            "fence_timeout" => {
                self.script.fence_timeout = Some(Duration::from_millis(words.whole::<u32>(word)?.into()))
            }
            "vulkan" => {
                let version: Vec<_> = words.word("the version")?.split('.').take(2).collect();
                self.script.require(&format!("vulkan{}", version.join(".")))?;
            }
            // The shapes and types that follow are also in the shader, where the back end checks them.
            "cooperative_matrix" => {
                while words.next().is_some() {}
                self.script.require("cooperativeMatrix")?;
            }
            "subgroup_size" => match words.whole::<u32>(word)? {
                size if size.is_power_of_two() => self.subgroup_size = Some(SubgroupSize::Exactly(size)),
                size => refuse!("the size of a subgroup is a power of two, and {size} is none"),
            },
            _ => self.script.require(word)?,
        }
        Ok(())
    }

    fn shader(&mut self, section: &Section, stage: Stage, form: sections::Form) -> Parsed {
        let name = format!("the shader at line {}", section.line);
        let source = |language, source| Program { name: name.clone(), language, stage, source, ..Program::default() };
        let program = match form {
            sections::Form::Passthrough => {
                if let Some(word) = Words::new(section.text, 0).further() {
                    refuse!("a passthrough shader has no text, but this one has `{word:.80}`");
                }
                shader::passthrough(&name)
            }
            _ if section.text.trim().is_empty() => refuse!("the shader is empty"),
            sections::Form::Glsl => source(Language::Glsl, section.text.into()),
            sections::Form::Assembly => source(Language::SpirvAsm, section.text.into()),
            sections::Form::Hex => source(Language::SpirvAsm, shader::from_hex(section.text)?),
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
        while let Some(word) = words.further() {
            bytes.extend(Words::new(word, 0).whole::<u32>("an index")?.to_le_bytes());
        }
        if !bytes.is_empty() {
            let resource = self.add_data("indices", line, Layout::vector(Scalar::U32, 1), bytes);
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
                    number::encode(number::parse(word)?, slot.scalar, bytes)?;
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
