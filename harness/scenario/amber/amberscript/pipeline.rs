//! `PIPELINE` and `DERIVE_PIPELINE`, and the shaders in them.

use std::collections::BTreeMap;

use super::shader::{Source, stage};
use super::state::{self, switch};
use super::{Parser, RAY_TRACING, all_statements, types};
use crate::job::pipeline::{ClearValue, Constants, Graphics, Indices, Level, Pipeline, Shader, SubgroupSize};
use crate::job::{Language, Program, Stage};
use crate::scenario::amber::fault::{Fault, Parsed, refuse};
use crate::scenario::amber::script::DEFAULT_FRAMEBUFFER;
use crate::scenario::amber::words::unknown;

/// The statements of a pipeline that take one line.
const LINES: &[&str] = &[
    "ATTACH",
    "BIND",
    "FRAMEBUFFER_SIZE",
    "INDEX_DATA",
    "PATCH_CONTROL_POINTS",
    "POLYGON_MODE",
    "VERTEX_DATA",
    "VIEWPORT",
];
/// Those that take an `END`.
const BLOCKS: &[&str] = &["BLEND", "COMPILE_OPTIONS", "DEPTH", "SHADER_OPTIMIZATION", "STENCIL", "SUBGROUP"];

#[derive(Clone)]
struct Attached<'t> {
    name: &'t str,
    source: Source,
    shader: Shader,
    passes: Vec<String>,
}

/// A pipeline as the script declares it. Each draw makes one of the job's from it.
#[derive(Clone)]
pub struct Draft<'t> {
    pub is_compute: bool,
    attached: Vec<Attached<'t>>,
    /// Its shaders and bindings.
    pub pipeline: Pipeline,
    pub graphics: Graphics,
    pub constants: Constants,
    pub indices: Option<Indices>,
    /// Its colour attachment, if it binds none. A derived pipeline does not inherit it.
    pub default_colour: Option<Level>,
    pub clear: ClearValue,
    /// About how many bytes a copy of it takes, judged by its text.
    pub weight: usize,
}

impl<'t> Parser<'t, '_, '_> {
    pub(super) fn pipeline(&mut self) -> Parsed {
        if self.words.eat("ray_tracing") {
            return Err(RAY_TRACING);
        }
        let is_compute = self.words.choice("pipeline type", &[("compute", true), ("graphics", false)]);
        let name = self.pipelines.declare(&mut self.words);
        let mut draft = Draft {
            is_compute: is_compute?,
            attached: Vec::new(),
            pipeline: Pipeline::default(),
            graphics: Graphics::default(),
            constants: Constants::default(),
            indices: None,
            default_colour: None,
            clear: ClearValue::default(),
            weight: 0,
        };
        [draft.graphics.framebuffer.width, draft.graphics.framebuffer.height] = DEFAULT_FRAMEBUFFER;
        self.pipeline_body(name?, draft)
    }

    pub(super) fn derived_pipeline(&mut self) -> Parsed {
        let name = self.pipelines.declare(&mut self.words)?;
        self.words.keyword("FROM")?;
        let parent = self.drafts[*self.pipelines.find(&mut self.words)?].clone();
        self.pipeline_body(name, Draft { default_colour: None, ..parent })
    }

    fn pipeline_body(&mut self, name: &'t str, mut draft: Draft<'t>) -> Parsed {
        self.words.finish()?;
        let (mut sound, left) = (true, self.words.left());
        loop {
            let before = self.words;
            let Some(word) = self.words.in_block("PIPELINE")? else { break };
            if all_statements().any(|statement| statement == word) && word != "SET" {
                self.words = before;
                refuse!("PIPELINE has no END");
            }
            let result = self.pipeline_statement(word, &mut draft).and_then(|()| self.words.finish());
            if !self.script.note(self.words.line, result) {
                if !LINES.contains(&word) || self.script.stopped() {
                    return Err(Fault::Follows);
                }
                self.words.skip_line();
                sound = false;
            }
        }
        if !sound {
            return Err(Fault::Follows);
        }
        draft.weight += 4 * (left - self.words.left());
        self.script.spend(draft.weight)?;
        self.link(&mut draft)?;
        self.size_attachments(&mut draft)?;
        draft.clear = ClearValue { depth: 1.0, ..ClearValue::default() };
        self.pipelines.define(name, self.drafts.len());
        self.drafts.push(draft);
        Ok(())
    }

    fn pipeline_statement(&mut self, word: &str, draft: &mut Draft<'t>) -> Parsed {
        let (words, graphics) = (&mut self.words, &mut draft.graphics);
        match word {
            "ATTACH" => self.attach(draft)?,
            "SHADER_OPTIMIZATION" => self.optimization(draft)?,
            "SUBGROUP" => self.subgroup(draft)?,
            "BIND" => self.bind(draft)?,
            "VERTEX_DATA" => self.vertex_data(draft)?,
            "INDEX_DATA" => self.index_data(draft)?,
            "FRAMEBUFFER_SIZE" => {
                [graphics.framebuffer.width, graphics.framebuffer.height] =
                    words.several(|words| words.positive(word))?
            }
            "PATCH_CONTROL_POINTS" => graphics.patch_points = Some(words.positive(word)?),
            "POLYGON_MODE" => graphics.raster.polygon_mode = words.named("polygon mode")?,
            "VIEWPORT" => graphics.viewport = Some(state::viewport(words)?),
            "DEPTH" => state::depth(words, &mut graphics.depth)?,
            "STENCIL" => state::stencil(words, &mut graphics.stencil)?,
            "BLEND" => state::blend(words, &mut graphics.blend)?,
            "COMPILE_OPTIONS" | "SET" => refuse!("{word} is only for OPENCL-C shaders"),
            _ => return Err(unknown("command", word, LINES.iter().chain(BLOCKS).copied())),
        }
        Ok(())
    }

    fn attach(&mut self, draft: &mut Draft<'t>) -> Parsed {
        let words = &mut self.words;
        let name = words.word("the name of a shader")?;
        let source = self.shaders.get(name)?.clone();
        let stage = match (source.stage, words.eat("TYPE").then(|| stage(words)).transpose()?.flatten()) {
            (Some(own), Some(given)) if own != given => refuse!("`{name}` is a shader of another type"),
            (Some(stage), _) | (None, Some(stage)) => stage,
            (None, None) => refuse!("the multi shader `{name}` needs a TYPE"),
        };
        if (stage == Stage::Compute) != draft.is_compute {
            refuse!("a compute pipeline takes a compute shader, and a graphics pipeline takes the others");
        }
        let mut shader = Shader { stage, ..Shader::default() };
        if words.eat("ENTRY_POINT") {
            shader.entry = Some(words.word("the entry point")?.into());
        }
        while words.eat("SPECIALIZE") {
            let (id, mut bytes) = (words.whole("the id of a constant")?, Vec::new());
            words.keyword("AS")?;
            let scalar = types::scalar(words.word("the type")?)?;
            words.dialect.encode(words.word("the value")?, scalar, &mut bytes)?;
            shader.constants.push((id, bytes));
        }
        // A derived pipeline may replace a shader, or attach the same one again to change its constants.
        let mut attached = Attached { name, source, shader, passes: Vec::new() };
        if let Some(index) = draft.attached.iter().position(|old| old.shader.stage == stage) {
            let old = draft.attached.remove(index);
            if old.name == name {
                attached.shader.constants.splice(0..0, old.shader.constants);
                attached.shader.entry = attached.shader.entry.or(old.shader.entry);
                (attached.shader.subgroups, attached.passes) = (old.shader.subgroups, old.passes);
            }
        }
        // The last value of each constant counts.
        attached.shader.constants = BTreeMap::from_iter(attached.shader.constants).into_iter().collect();
        draft.attached.push(attached);
        Ok(())
    }

    /// Reads the name of an attached shader, and gives each use of it.
    fn attached<'d>(&mut self, draft: &'d mut Draft<'t>) -> Parsed<Vec<&'d mut Attached<'t>>> {
        let name = self.words.word("the name of a shader")?;
        self.shaders.get(name)?;
        let uses: Vec<_> = draft.attached.iter_mut().filter(|attached| attached.name == name).collect();
        if uses.is_empty() {
            refuse!("`{name}` is not attached to this pipeline");
        }
        Ok(uses)
    }

    fn optimization(&mut self, draft: &mut Draft<'t>) -> Parsed {
        let (uses, mut passes) = (self.attached(draft)?, Vec::new());
        while let Some(word) = self.words.in_block("SHADER_OPTIMIZATION")? {
            // The optimiser's other arguments name files, which a script must not choose.
            let name = word.trim_start_matches('-');
            let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '='));
            match word {
                "-O" | "-Os" => passes.push(word.to_owned()),
                _ if plain && name.len() > 2 && name.starts_with(|c: char| c.is_ascii_lowercase()) => {
                    passes.push(format!("--{name}"))
                }
                _ => refuse!("`{word:.80}` is not an optimisation pass"),
            }
        }
        uses.into_iter().for_each(|attached| attached.passes.clone_from(&passes));
        Ok(())
    }

    fn subgroup(&mut self, draft: &mut Draft<'t>) -> Parsed {
        let uses = self.attached(draft)?;
        let (mut subgroups, words) = (uses[0].shader.subgroups, &mut self.words);
        while let Some(option) = words.in_block("SUBGROUP")? {
            match option {
                "FULLY_POPULATED" => subgroups.full = switch(words)?,
                "VARYING_SIZE" => subgroups.varying = switch(words)?,
                "REQUIRED_SIZE" if words.at_number() => match words.whole::<u32>(option)? {
                    size if size.is_power_of_two() => subgroups.size = Some(SubgroupSize::Exactly(size)),
                    size => refuse!("the size of a subgroup is a power of two, and {size} is none"),
                },
                "REQUIRED_SIZE" => {
                    subgroups.size =
                        Some(words.choice("size", &[("MIN", SubgroupSize::Min), ("MAX", SubgroupSize::Max)])?)
                }
                _ => return Err(unknown("option", option, ["FULLY_POPULATED", "VARYING_SIZE", "REQUIRED_SIZE"])),
            }
        }
        if subgroups.varying && subgroups.size.is_some() {
            refuse!("a subgroup cannot have both a VARYING_SIZE and a REQUIRED_SIZE");
        }
        if subgroups.full && uses.iter().any(|attached| attached.shader.stage != Stage::Compute) {
            refuse!("only a compute shader can have FULLY_POPULATED subgroups");
        }
        uses.into_iter().for_each(|attached| attached.shader.subgroups = subgroups);
        Ok(())
    }

    /// Makes a program of each attached shader.
    fn link(&mut self, draft: &mut Draft) -> Parsed {
        let needed = if draft.is_compute { Stage::Compute } else { Stage::Vertex };
        if !draft.attached.iter().any(|attached| attached.shader.stage == needed) {
            refuse!("the pipeline needs a {} shader", if draft.is_compute { "compute" } else { "vertex" });
        }
        // Amber reads the bounds, but never turns their test on. Only a script that asks for the feature means it.
        draft.graphics.depth.bounds.take_if(|_| !self.script.requires("depthBounds"));
        draft.pipeline.shaders.clear();
        for Attached { source, shader, passes, .. } in &draft.attached {
            let entry = shader.entry.clone().filter(|_| source.program.language == Language::Hlsl);
            let program =
                Program { stage: shader.stage, entry, passes: passes.clone(), ..Program::clone(&source.program) };
            draft.pipeline.shaders.push(Shader { program: self.script.program(program)?, ..shader.clone() });
        }
        Ok(())
    }
}
