//! The `draw` table of a case: a fragment shader drawn off screen, and the picture that it must give.

use super::array::DataFiles;
use super::formula::Scope;
use super::node::{Fault, Node, Unlowered};
use super::picture;
use crate::job::pipeline::{
    ClearValue, Draw, Format, Framebuffer, Graphics, Image, Level, Named, Pipeline, PixelCheck, Shader,
};
use crate::job::{Arg, Check, Command, Job, Stage, shader_interface};
use crate::scenario::unknown;

/// Every device can draw this wide and high.
const MAX_SIDE: u32 = 4096;
const MAX_PIXELS: u32 = 1 << 20;
const DEFAULT_SIDE: u32 = 32;
/// It holds what a shader writes without rounding, so pixels can be compared exactly.
const DEFAULT_FORMAT: ash::vk::Format = ash::vk::Format::R32G32B32A32_SFLOAT;

/// Adds the pipeline, the draw and the pixel check to `job`, which already holds the case's shaders
/// and the buffers of `args`. The caller adds the reads and checks of those buffers afterwards.
pub(super) fn lower(
    table: &Node,
    scope: &mut Scope,
    files: &DataFiles,
    args: &[Arg],
    job: &mut Job,
) -> Result<(), Unlowered> {
    let stages: Vec<_> = job.work.programs.iter().map(|program| program.stage).collect();
    if !matches!(stages[..], [Stage::Fragment] | [Stage::Vertex, Stage::Fragment]) {
        return Err(table.fault("a draw takes a `.frag` source, and at most one `.vert`").into());
    }
    if let Some(node) = table.get("vertices").or(table.get("topology")).filter(|_| stages.len() == 1) {
        return Err(node.fault("needs a `.vert` in `source`").into());
    }
    let [width, height] = each(table, "size", DEFAULT_SIDE, |node| scope.whole(node, 1..=MAX_SIDE))?;
    if width * height > MAX_PIXELS {
        return Err(table.fault(format!("{width}x{height} is more than the limit of {MAX_PIXELS} pixels")).into());
    }
    let is_colour = |format: &Format| format.has('R');
    let format = named(table, "format", scope, is_colour)?.unwrap_or(DEFAULT_FORMAT.into());
    let topology =
        named(table, "topology", scope, |_| true)?.unwrap_or(ash::vk::PrimitiveTopology::TRIANGLE_LIST.into());
    let vertices = table.get("vertices").map_or(Ok(3), |node| scope.whole(node, 1..=MAX_PIXELS))?;
    let value = ClearValue { colour: each(table, "clear", 0.0, |node| scope.float(node))?, ..ClearValue::default() };

    let work = &mut job.work;
    let image = Level { image: work.images.len(), level: 0 };
    work.images.push(Image::new("the picture", format, &[width, height]));
    let (bindings, constants) = shader_interface(args);
    let shaders = stages.into_iter().enumerate().map(|(program, stage)| Shader { program, stage, ..Shader::default() });
    let framebuffer = Framebuffer { width, height, colours: vec![Some(image)], ..Framebuffer::default() };
    let graphics = Some(Graphics { framebuffer, topology, ..Graphics::default() });
    let pipeline = work.pipelines.len();
    work.pipelines.push(Pipeline { shaders: shaders.collect(), bindings, graphics });
    let draw = Command::Draw { pipeline, constants, draw: Draw::vertices(vertices) };
    work.commands.extend([Command::Clear { image, value }, draw, Command::ReadImage(image)]);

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

/// A key with a value for each of `N` things, or one value for all of them.
fn each<'a, T: Copy, const N: usize>(
    table: &'a Node,
    key: &str,
    default: T,
    read: impl FnMut(&'a Node) -> Result<T, Fault>,
) -> Result<[T; N], Fault> {
    let Some(node) = table.get(key) else { return Ok([default; N]) };
    match node.items().iter().map(read).collect::<Result<Vec<_>, _>>()?[..] {
        [all] => Ok([all; N]),
        ref items => items.try_into().map_err(|_| node.fault(format!("takes 1 or {N} values, not {}", items.len()))),
    }
}

/// A key whose value is one of Vulkan's names.
fn named<T: Named>(table: &Node, key: &str, scope: &mut Scope, allowed: fn(&T) -> bool) -> Result<Option<T>, Fault> {
    let Some(node) = table.get(key) else { return Ok(None) };
    let word = scope.text(node)?;
    T::named(&word).filter(allowed).map(Some).ok_or_else(|| {
        let known: Vec<_> = T::all().filter(allowed).map(|value| value.to_string()).collect();
        node.fault(unknown(key, &word, known.iter().map(String::as_str)))
    })
}
