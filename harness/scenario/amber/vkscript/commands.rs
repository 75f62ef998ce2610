//! The commands of `[test]` that run something or look at pixels.

use ash::vk::PrimitiveTopology;

use super::sections::STAGES;
use super::{Parser, state};
use crate::job::pipeline::{Constants, Draw, Framebuffer, Graphics, Rect, Tolerance, Topology};
use crate::job::{Scalar, Stage};
use crate::scenario::amber::check::{Expectation, tolerances};
use crate::scenario::amber::draw::{Area, Drawing};
use crate::scenario::amber::fault::{Parsed, refuse};
use crate::scenario::amber::number::Dialect;
use crate::scenario::amber::words::{Words, named, unknown};

const COMMANDS: [&str; 11] =
    ["clear", "compute", "draw", "patch", "probe", "push", "relative", "ssbo", "tolerance", "ubo", "uniform"];

impl Parser<'_, '_> {
    pub(super) fn command(&mut self, word: &str, words: &mut Words) -> Parsed {
        match word {
            "compute" if words.peek() != Some("entrypoint") => {
                let groups = words.several(|words| words.whole("the number of work-groups"))?;
                if self.compute.shaders.is_empty() {
                    refuse!("`compute` needs a compute shader");
                }
                self.compute.shaders[0].subgroups.size = self.subgroup_size;
                let constants = self.constants()?;
                self.script.launch(words.line, &self.compute, constants, groups)?;
            }
            "compute" | "vertex" | "tessellation" | "geometry" | "fragment" => self.entry_point(word, words)?,
            "draw" => self.draw(words)?,
            "clear" if words.eat("color") => {
                self.clear.colour = words.several(|words| words.float("the colour", Scalar::F32))?
            }
            "clear" if words.eat("depth") => self.clear.depth = words.real("the depth")?,
            "clear" if words.eat("stencil") => self.clear.stencil = words.whole("the stencil value")?,
            "clear" => {
                let framebuffer = self.framebuffer()?;
                self.script.clear(words.line, &framebuffer, self.clear)?;
            }
            "patch" => {
                words.keyword("parameter")?;
                words.keyword("vertices")?;
                self.state.graphics.patch_points = Some(words.positive("the count")?);
            }
            "ssbo" | "ubo" | "push" if words.eat("layout") => self.layouts.set(word, words)?,
            "ssbo" | "ubo" => self.buffer(words, word == "ssbo")?,
            "uniform" if words.eat("ubo") => self.uniform_ubo(words)?,
            "uniform" | "push" => self.push(words)?,
            "tolerance" => self.tolerance(words)?,
            "probe" if words.eat("ssbo") => self.probe_ssbo(words)?,
            "probe" => self.probe(words, false)?,
            "relative" => words.keyword("probe").and_then(|()| self.probe(words, true))?,
            _ if self.state.set(word, words)? => {}
            _ => {
                return Err(unknown("command", word, COMMANDS.into_iter().chain(state::PROPERTIES.split_whitespace())));
            }
        }
        Ok(())
    }

    fn tolerance(&mut self, words: &mut Words) -> Parsed {
        self.tolerances = tolerances(words)?;
        let percentages = self.tolerances.iter().filter(|one| matches!(one, Tolerance::Relative(_))).count();
        if words.dialect == Dialect::VkRunner && !matches!((self.tolerances.len(), percentages), (1, _) | (4, 0 | 4)) {
            refuse!("`tolerance` takes one value or four, and either all of them are percentages or none");
        }
        Ok(())
    }

    fn constants(&mut self) -> Parsed<Constants> {
        self.script.spend(self.constants.len())?;
        Ok(Constants::Bytes(self.constants.clone()))
    }

    fn entry_point(&mut self, word: &str, words: &mut Words) -> Parsed {
        let name = if word == "tessellation" {
            format!("{word} {}", words.word("control or evaluation")?)
        } else {
            word.to_owned()
        };
        let stage = STAGES.iter().find(|(known, _)| *known == name).map(|&(_, stage)| stage);
        words.keyword("entrypoint")?;
        let pipeline = if stage == Some(Stage::Compute) { &mut self.compute } else { &mut self.drawing };
        let Some(shader) = pipeline.shaders.iter_mut().find(|shader| Some(shader.stage) == stage) else {
            refuse!("there is no {name:.80} shader")
        };
        shader.entry = Some(words.word("the entry point")?.into());
        Ok(())
    }

    pub(super) fn framebuffer(&mut self) -> Parsed<Framebuffer> {
        let [width, height] = self.size;
        let mut attach = |resource| {
            let level = self.script.level(resource, 0)?;
            self.script.resources[resource].fit(self.size, 0).map(|()| level)
        };
        let (colours, depth_stencil) = (vec![Some(attach(self.colour)?)], self.depth.map(&mut attach).transpose()?);
        Ok(Framebuffer { width, height, colours, depth_stencil, resolves: Vec::new() })
    }

    fn draw(&mut self, words: &mut Words) -> Parsed {
        let is_rect = words.choice("kind of draw", &[("rect", true), ("arrays", false)])?;
        let modifiers = if is_rect { ["ortho", "patch"] } else { ["indexed", "instanced"] };
        let mut given = [false; 2];
        while let Some(index) = modifiers.iter().position(|modifier| words.eat(modifier)) {
            given[index] = true;
        }
        let graphics = Graphics { framebuffer: self.framebuffer()?, ..self.state.graphics() };
        let (constants, topology) = (self.constants()?, PrimitiveTopology::TRIANGLE_STRIP.into());
        let mut drawing = Drawing { line: words.line, pipeline: &self.drawing, graphics, constants, topology };
        if is_rect {
            if words.dialect == Dialect::Amber && drawing.graphics.attributes.len() > 1 {
                refuse!("`draw rect` gives only positions, so it cannot stand in for several columns of vertex data");
            }
            let ([ortho, patch], place) = (given, words.several(|words| words.real("a side of the rectangle"))?);
            let area = if ortho { Area::from_pixels(place, &drawing.graphics) } else { Area(place) };
            if patch {
                (drawing.topology, drawing.graphics.patch_points) = (PrimitiveTopology::PATCH_LIST.into(), Some(4));
            }
            return drawing.positions(self.script, &area.strip(words.dialect));
        }
        let [indexed, instanced] = given;
        drawing.topology = topology_named(words.word("the topology")?)?;
        let mut draw =
            Draw { first: words.whole("the first vertex")?, ..Draw::vertices(words.whole("the number of vertices")?) };
        if instanced && words.at_number() {
            draw.instances = words.whole("the number of instances")?;
        }
        if indexed && self.indices.is_none() {
            refuse!("an indexed draw needs [indices]");
        }
        drawing.vertices(self.script, Draw { indices: self.indices.filter(|_| indexed), ..draw })
    }

    fn probe(&mut self, words: &mut Words, relative: bool) -> Parsed {
        let Framebuffer { width, height, .. } = self.framebuffer()?;
        let (all, is_rect) = (words.eat("all"), words.eat("rect"));
        let channels = words.choice("probe", &[("rgb", 3), ("rgba", 4)])?;
        let mut place = [0, 0, 1, 1];
        if all {
            place = [0, 0, width, height];
        } else {
            let coordinate = |words: &mut Words| match words.dialect {
                Dialect::VkRunner if !relative => words.whole::<u32>("a coordinate").map(f64::from),
                _ => words.real("a coordinate").map(f64::from),
            };
            for (index, value) in tuple(words, if is_rect { 4 } else { 2 }, coordinate)?.into_iter().enumerate() {
                if value < 0.0 {
                    refuse!("a probe cannot reach to {value}");
                }
                place[index] =
                    if relative { (value as f32 * self.size[index % 2] as f32) as u32 } else { value as u32 };
            }
        }
        let scalar = if words.dialect == Dialect::VkRunner { Scalar::F64 } else { Scalar::F32 };
        let ([x, y, width, height], given) = (place, tuple(words, channels, |words| words.float("a channel", scalar))?);
        let colour = [0, 1, 2, 3].map(|channel| given.get(channel).copied());
        let expectation = Expectation { script: self.script, line: words.line, resource: self.colour };
        expectation.colour(Rect { x, y, width, height }, colour, &self.tolerances, words.dialect)
    }
}

/// `count` numbers, with or without brackets and commas.
fn tuple(words: &mut Words, count: usize, read: impl Fn(&mut Words) -> Parsed<f64>) -> Parsed<Vec<f64>> {
    let (bracket, mut values) = (words.eat("("), Vec::new());
    for _ in 0..count {
        values.push(read(words)?);
        words.eat(",");
    }
    if bracket {
        words.keyword(")")?;
    }
    Ok(values)
}

/// A topology by its name in Vulkan or in OpenGL.
fn topology_named(name: &str) -> Parsed<Topology> {
    let Some(name) = name.strip_prefix("GL_") else { return named("topology", name) };
    let (name, adjacency) = name.strip_suffix("_ADJACENCY").map_or((name, ""), |name| (name, "_WITH_ADJACENCY"));
    let name = match name {
        "POINTS" => "POINT_LIST",
        "LINES" => "LINE_LIST",
        "TRIANGLES" => "TRIANGLE_LIST",
        "PATCHES" => "PATCH_LIST",
        name => name,
    };
    named("topology", &format!("{name}{adjacency}"))
}
