//! The `draw` table of a case: the picture that is drawn off screen, and the state of each draw into it.

use ash::vk;

use super::array::DataFiles;
use super::formula::Scope;
use super::node::{Fault, Node, Unlowered};
use super::parameter::{self, Parameter};
use super::picture;
use super::rules::{choice, each, named, vulkan_name};
use crate::job::pipeline::{
    Blend, ClearValue, Depth, Draw, Equation, Format, Framebuffer, Graphics, Image, Level, Numeric, Pipeline,
    PixelCheck, Raster, Shader, Topology,
};
use crate::job::{Check, Command, Job, Scalar, Stage, Work, shader_interface};

/// Every device can draw this wide and high.
const MAX_SIDE: u32 = 4096;
const MAX_PIXELS: u32 = 1 << 20;
const MAX_VERTICES: u32 = 1 << 20;
const DEFAULT_SIDE: u32 = 32;
/// It holds what a shader writes without rounding, so pixels can be compared exactly.
const DEFAULT_FORMAT: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
const DEFAULT_DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
/// The keys that say which vertices a vertex shader is run for.
const VERTEX_KEYS: [&str; 5] = ["vertices", "first", "instances", "topology", "patch"];

/// What all draws of a case draw into.
pub struct Picture {
    colour: Level,
    framebuffer: Framebuffer,
}

impl Picture {
    /// Adds the images to `work`, and the commands that clear them.
    pub fn clear(table: &Node, scope: &mut Scope, work: &mut Work) -> Result<Self, Fault> {
        let [width, height] = each(table, "size", DEFAULT_SIDE, |node| scope.whole(node, 1..=MAX_SIDE))?;
        if width * height > MAX_PIXELS {
            return Err(table.fault(format!("{width}x{height} is more than the limit of {MAX_PIXELS} pixels")));
        }
        let mut attach = |name, format, value| {
            let image = Level { image: work.images.len(), level: 0 };
            work.images.push(Image::new(name, format, &[width, height]));
            work.commands.push(Command::Clear { image, value });
            image
        };
        let format = named(table, "format", scope, |format: &Format| format.has('R'))?.unwrap_or(DEFAULT_FORMAT.into());
        let colour = each(table, "clear", 0.0, |node| scope.float(node))?;
        let colour = attach("the picture", format, ClearValue { colour, ..ClearValue::default() });
        let mut framebuffer = Framebuffer { width, height, colours: vec![Some(colour)], ..Framebuffer::default() };
        if let Some(table) = table.get("depth") {
            let format = named(table, "format", scope, |format: &Format| format.has('D'))?;
            let [depth] = each(table, "clear", 1.0, |node| match scope.float(node)? {
                depth @ 0.0..=1.0 => Ok(depth as f32),
                _ => Err(node.fault("a depth is from 0 to 1")),
            })?;
            let value = ClearValue { depth, ..ClearValue::default() };
            framebuffer.depth_stencil =
                Some(attach("the depths", format.unwrap_or(DEFAULT_DEPTH_FORMAT.into()), value));
        }
        Ok(Self { colour, framebuffer })
    }

    /// Adds the first readback of `job`, and its check.
    pub fn check(&self, table: &Node, scope: &mut Scope, files: &DataFiles, job: &mut Job) -> Result<(), Unlowered> {
        let (Framebuffer { width, height, .. }, format) =
            (self.framebuffer.clone(), job.work.images[self.colour.image].format);
        job.work.commands.push(Command::ReadImage(self.colour));
        let rule = picture::rule(table, format, [width, height], scope, files)?;
        job.checks.push(Check::Pixels(PixelCheck {
            label: "the picture".into(),
            readback: 0,
            format,
            width,
            height,
            rule,
        }));
        Ok(())
    }

    /// The command for one draw with the state of `table`. Its pipeline is added to `work`.
    pub fn draw(
        &self,
        table: &Node,
        shaders: Vec<Shader>,
        groups: &[u32],
        parameters: &[Parameter],
        scope: &mut Scope,
        work: &mut Work,
    ) -> Result<Command, Fault> {
        let has = |stage| shaders.iter().any(|shader| shader.stage == stage);
        let mut graphics = self.state(table, &shaders, scope, work)?;
        let draw = if has(Stage::Vertex) {
            vertices(table, parameters, &mut graphics, scope, work)?
        } else if let Some(node) = VERTEX_KEYS.iter().find_map(|key| table.get(key)) {
            return Err(node.fault("needs a `.vert` in `source`"));
        } else {
            let groups = has(Stage::Mesh).then(|| [0, 1, 2].map(|axis| groups.get(axis).copied().unwrap_or(1)));
            Draw { groups, ..Draw::vertices(3) }
        };
        let (bindings, constants) = shader_interface(&parameter::for_shaders(parameters, true)?);
        let wanted = Pipeline { shaders, bindings, graphics: Some(graphics) };
        let found = work.pipelines.iter().position(|pipeline| *pipeline == wanted);
        work.pipelines.extend(found.is_none().then_some(wanted));
        Ok(Command::Draw { pipeline: found.unwrap_or(work.pipelines.len() - 1), constants, draw })
    }

    fn state(&self, table: &Node, shaders: &[Shader], scope: &mut Scope, work: &Work) -> Result<Graphics, Fault> {
        let faces = [("none", (false, false)), ("front", (true, false)), ("back", (false, true))];
        let (cull_front, cull_back) = table.get("cull").map_or(Ok(faces[0].1), |node| choice(node, scope, &faces))?;
        let mut graphics = Graphics {
            framebuffer: self.framebuffer.clone(),
            topology: named(table, "topology", scope, |_| true)?.unwrap_or(usual_topology(shaders)),
            patch_points: table.get("patch").map(|node| scope.whole(node, 1..=MAX_VERTICES)).transpose()?,
            raster: Raster { cull_front, cull_back, ..Raster::default() },
            ..Graphics::default()
        };
        if let Some(table) = table.get("depth") {
            if self.framebuffer.depth_stencil.is_none() {
                return Err(table.fault("the case's own `draw` needs `depth` too, so that the picture has depths"));
            }
            let compare = named(table, "compare", scope, |_| true)?.unwrap_or(vk::CompareOp::LESS.into());
            let write = table.get("write").map_or(Ok(true), |node| scope.truth(node))?;
            graphics.depth = Depth { test: true, write, compare, ..Depth::default() };
        }
        if let Some(table) = table.get("blend") {
            let numeric = work.images[self.colour.image].format.components()[0].numeric;
            if matches!(numeric, Numeric::Uint | Numeric::Sint) {
                return Err(table.fault("a format of integers cannot be blended"));
            }
            graphics.blend = blend(table, scope)?;
        }
        Ok(graphics)
    }
}

/// Sorts the stages of a pipeline as data flows through them.
pub fn order(stage: Stage) -> impl Ord {
    (stage == Stage::Fragment, stage)
}

/// Refuses `stages`, which are in their [`order`], unless they make a pipeline.
pub fn check_stages(node: &Node, stages: &[Stage]) -> Result<(), Fault> {
    use Stage::{Fragment, Geometry, Mesh, Task, TessellationControl, TessellationEvaluation, Vertex};
    match stages {
        [Fragment] | [Mesh, Fragment] | [Task, Mesh, Fragment] => Ok(()),
        [Vertex, TessellationControl, TessellationEvaluation, rest @ ..] | [Vertex, rest @ ..]
            if matches!(rest, [Fragment] | [Geometry, Fragment]) =>
        {
            Ok(())
        }
        _ => Err(node.fault(
            "a draw takes a `.frag` source, and at most one `.vert` or `.mesh`. `.tesc` with `.tese`, and `.geom`, \
             need a `.vert`; `.task` needs a `.mesh`",
        )),
    }
}

pub fn usual_topology(shaders: &[Shader]) -> Topology {
    let tessellates = shaders.iter().any(|shader| shader.stage == Stage::TessellationControl);
    if tessellates { vk::PrimitiveTopology::PATCH_LIST } else { vk::PrimitiveTopology::TRIANGLE_LIST }.into()
}

fn blend(table: &Node, scope: &mut Scope) -> Result<Blend, Fault> {
    let Equation { source, destination, op } = Blend::default().colour;
    let sources: [_; 2] = each(table, "source", source, |node| vulkan_name(node, scope, |_| true))?;
    let destinations: [_; 2] = each(table, "destination", destination, |node| vulkan_name(node, scope, |_| true))?;
    let ops: [_; 2] = each(table, "op", op, |node| vulkan_name(node, scope, |_| true))?;
    if ops[0] != ops[1] && ops.iter().any(|op| op.vk() > vk::BlendOp::MAX) {
        return Err(table.fault("an advanced `op` is for colour and alpha together"));
    }
    let [colour, alpha] = [0, 1].map(|at| Equation { source: sources[at], destination: destinations[at], op: ops[at] });
    Ok(Blend { enable: true, colour, alpha, ..Blend::default() })
}

/// Which vertices are drawn. It gives `graphics` their attributes, and refuses a draw that reads beyond one.
fn vertices(
    table: &Node,
    parameters: &[Parameter],
    graphics: &mut Graphics,
    scope: &mut Scope,
    work: &Work,
) -> Result<Draw, Fault> {
    let mut number = |key, least| table.get(key).map(|node| scope.whole(node, least..=MAX_VERTICES)).transpose();
    let (first, count, instances) = (number("first", 0)?.unwrap_or(0), number("vertices", 1)?, number("instances", 1)?);
    let length = |buffer: usize, each: usize| (work.buffers[buffer].bytes.len() / each) as u32;
    let attributes = || parameters.iter().filter_map(|it| Some((&it.node, it.attribute?)));
    let mut indexing = parameters.iter().filter_map(|it| Some((&it.node, it.indices?)));
    let indices = indexing.next();
    if let Some((second, _)) = indexing.next() {
        return Err(second.fault("a draw takes one argument with `indices`"));
    }
    let per_vertex = attributes().map(|(_, it)| it).find(|it| !it.per_instance);
    let listed = indices
        .map(|(_, it)| length(it.buffer, it.size))
        .or(per_vertex.map(|it| length(it.buffer, it.stride as usize)));
    let count = count.or(listed.map(|listed| listed.saturating_sub(first).max(1))).unwrap_or(3);
    let draw =
        Draw { indices: indices.map(|(_, it)| it), first, instances: instances.unwrap_or(1), ..Draw::vertices(count) };

    let within = |node: &Node, needed: u64, has: u32, what| match needed <= has.into() {
        true => Ok(()),
        false => Err(node.fault(format!("the draw reads {needed} {what}, but this argument has {has}"))),
    };
    let mut needed = u64::from(first + count);
    if let Some((node, indices)) = indices {
        within(node, needed, length(indices.buffer, indices.size), "indices")?;
        // An earlier step may compute them.
        let (buffer, scalar) =
            (&work.buffers[indices.buffer], [Scalar::U8, Scalar::U16, Scalar::U32][indices.size / 2]);
        let known = (first..first + count).filter(|_| buffer.read_only);
        needed = known.map(|at| scalar.element(&buffer.bytes, at as usize) + 1).max().unwrap_or(0);
    }
    for (node, attribute) in attributes() {
        let (needed, what) =
            if attribute.per_instance { (draw.instances.into(), "instances") } else { (needed, "vertices") };
        within(node, needed, length(attribute.buffer, attribute.stride as usize), what)?;
        if graphics.attributes.iter().any(|other| other.location == attribute.location) {
            return Err(node.fault(format!("two arguments have the location {}", attribute.location)));
        }
        graphics.attributes.push(attribute);
    }
    Ok(draw)
}
