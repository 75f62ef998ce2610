//! Holds the stages of a graphics pipeline against each other and against its state. What they draw is undefined if
//! they do not fit, and the driver would be blamed for it.

use std::collections::BTreeMap;

use ash::vk::{BlendFactor, PrimitiveTopology as Topology};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};

use super::interface::is_read_as;
use super::plan::Plan;
use super::spirv::Module;
use crate::job::pipeline::{Graphics, Pipeline, Shader};
use crate::job::{Scalar, Stage, Stop};

/// More than any device has.
const MAX_LOCATIONS: u32 = 1024;

/// The type at each location and component.
type Slots = BTreeMap<(u32, u32), Scalar>;

/// Each input of a geometry shader, with the topologies that give it (VUID 00738).
const PRIMITIVES: [(ExecutionMode, &str, &[Topology]); 5] = [
    (ExecutionMode::InputPoints, "points", &[Topology::POINT_LIST]),
    (ExecutionMode::InputLines, "lines", &[Topology::LINE_LIST, Topology::LINE_STRIP]),
    (
        ExecutionMode::InputLinesAdjacency,
        "lines with adjacency",
        &[Topology::LINE_LIST_WITH_ADJACENCY, Topology::LINE_STRIP_WITH_ADJACENCY],
    ),
    (
        ExecutionMode::Triangles,
        "triangles",
        &[Topology::TRIANGLE_LIST, Topology::TRIANGLE_STRIP, Topology::TRIANGLE_FAN],
    ),
    (
        ExecutionMode::InputTrianglesAdjacency,
        "triangles with adjacency",
        &[Topology::TRIANGLE_LIST_WITH_ADJACENCY, Topology::TRIANGLE_STRIP_WITH_ADJACENCY],
    ),
];

fn stage(pipeline: &Pipeline, stage: Stage) -> Option<&Shader> {
    pipeline.shaders.iter().find(|shader| shader.stage == stage)
}

impl Plan<'_> {
    fn has_mode(&self, shader: &Shader, mode: ExecutionMode) -> bool {
        let Some(entry) = self.entry_id(shader) else { return false };
        self.modules[shader.program].all(Op::ExecutionMode).any(|operands| operands.starts_with(&[entry, mode as u32]))
    }

    /// What a geometry shader takes, in words and as topologies.
    fn primitives(&self, shader: &Shader) -> Option<(&'static str, &'static [Topology])> {
        PRIMITIVES.into_iter().find(|(mode, ..)| self.has_mode(shader, *mode)).map(|(_, name, all)| (name, all))
    }

    /// Gives a pipeline that is only compiled the topology that its geometry shader takes.
    pub fn fit_topology(&self, pipeline: &mut Pipeline) {
        let takes = stage(pipeline, Stage::Geometry).and_then(|shader| self.primitives(shader));
        if let Some((graphics, (_, topologies))) = pipeline.graphics.as_mut().zip(takes)
            && self.work.is_strict
            && graphics.topology.vk() != Topology::PATCH_LIST
        {
            graphics.topology = topologies[0].into();
        }
    }

    pub fn check_stages(&self, pipeline: &Pipeline) -> Result<(), Stop> {
        let Some(graphics) = pipeline.graphics.as_ref().filter(|_| self.work.is_strict) else { return Ok(()) };
        // In a module of several entry points, a variable may be another's.
        if pipeline.shaders.iter().any(|shader| self.modules[shader.program].entries().len() > 1) {
            return Ok(());
        }
        let mut shaders: Vec<_> = pipeline.shaders.iter().collect();
        shaders.sort_by_key(|shader| (shader.stage == Stage::Fragment, shader.stage));
        let fault = shaders
            .windows(2)
            .find_map(|pair| self.unmatched_input(pair[0], pair[1]))
            .or_else(|| self.unfit_topology(pipeline, graphics))
            .or_else(|| self.unfit_output(stage(pipeline, Stage::Fragment)?, graphics));
        fault.map_or(Ok(()), |fault| Err(Stop::Error(fault)))
    }

    /// By "Interface Matching" in the Vulkan specification.
    fn unmatched_input(&self, earlier: &Shader, later: &Shader) -> Option<String> {
        let written = slots(&self.modules[earlier.program], earlier, StorageClass::Output)?;
        let read = slots(&self.modules[later.program], later, StorageClass::Input)?;
        let (place, scalar) = read.iter().find(|&(place, scalar)| written.get(place) != Some(scalar))?;
        let (name, takes, (location, component)) = (self.name(later), scalar.name(), *place);
        let gives = written.get(place).map_or("nothing", |other| other.name());
        let component = if component > 0 { format!("component {component} of ") } else { String::new() };
        Some(format!("{name} takes {takes} at {component}location {location}, but the stage before it gives {gives}"))
    }

    fn unfit_topology(&self, pipeline: &Pipeline, graphics: &Graphics) -> Option<String> {
        let tessellator = [Stage::TessellationControl, Stage::TessellationEvaluation].map(|it| stage(pipeline, it));
        let has_mode = |mode| tessellator.iter().flatten().any(|shader| self.has_mode(shader, mode));
        let (topology, giver) = match (tessellator[1], graphics.topology.vk()) {
            // Patches without tessellation are refused with the limits of the device.
            (None, Topology::PATCH_LIST) => return None,
            (None, topology) => (topology, format!("`topology` is {}", graphics.topology.to_string().to_lowercase())),
            _ if has_mode(ExecutionMode::PointMode) => (Topology::POINT_LIST, "tessellation gives points".into()),
            _ if has_mode(ExecutionMode::Isolines) => (Topology::LINE_LIST, "tessellation gives lines".into()),
            _ => (Topology::TRIANGLE_LIST, "tessellation gives triangles".into()),
        };
        if let Some(shader) = stage(pipeline, Stage::Geometry) {
            let (takes, topologies) = self.primitives(shader)?;
            return (!topologies.contains(&topology))
                .then(|| format!("{} takes {takes}, but {giver}", self.name(shader)));
        }
        // VUID 08773.
        let shader = stage(pipeline, Stage::Vertex).filter(|_| tessellator[1].is_none())?;
        (topology == Topology::POINT_LIST && !writes_point_size(&self.modules[shader.program]))
            .then(|| format!("{} does not write gl_PointSize, but {giver}", self.name(shader)))
    }

    /// By "Fragment Output Interface" and "Dual-Source Blending" in the Vulkan specification.
    fn unfit_output(&self, shader: &Shader, Graphics { framebuffer, blend, .. }: &Graphics) -> Option<String> {
        let (name, module) = (self.name(shader), &self.modules[shader.program]);
        for ((location, _), scalar) in slots(module, shader, StorageClass::Output)? {
            let Some(Some(level)) = framebuffer.colours.get(location as usize) else { continue };
            let format = self.work.images[level.image].format;
            if !is_read_as(format, scalar) {
                let gives = scalar.name();
                return Some(format!(
                    "{name} gives {gives} at location {location}, but the picture's format is {format}"
                ));
            }
        }
        let mut factors = [blend.colour, blend.alpha].into_iter().flat_map(|it| [it.source, it.destination]);
        let factor = factors.find(|factor| blend.enable && factor.vk() >= BlendFactor::SRC1_COLOR)?;
        let has_second = module.variables().any(|(id, ..)| module.decoration(id, Decoration::Index) == Some(1));
        let factor = factor.to_string().to_lowercase();
        (!has_second).then(|| format!("{name} has no output with `index = 1`, which the blend factor {factor} reads"))
    }
}

fn writes_point_size(module: &Module) -> bool {
    let (used, wanted) = (module.used_pointers(), BuiltIn::PointSize as u32);
    module.variables().filter(|(id, class, _)| *class == StorageClass::Output && used.contains(id)).any(
        |(id, _, block)| {
            let member =
                module.members(block, Decoration::BuiltIn).into_iter().find(|&(_, built_in)| built_in == wanted);
            let Some((member, _)) = member else { return module.decoration(id, Decoration::BuiltIn) == Some(wanted) };
            module.instructions().any(|instruction| match instruction {
                (Op::AccessChain | Op::InBoundsAccessChain, &[_, _, base, index]) => {
                    base == id && module.constant(index) == Some(member)
                }
                (Op::Store, &[pointer, ..]) => pointer == id,
                _ => false,
            })
        },
    )
}

/// The outputs that a shader declares, or the inputs that it uses. `None` if some type is not understood.
fn slots(module: &Module, shader: &Shader, of: StorageClass) -> Option<Slots> {
    let (used, is_input, mut slots) = (module.used_pointers(), of == StorageClass::Input, Slots::new());
    for (id, _, mut of_type) in module.variables().filter(|it| it.1 == of && (!is_input || used.contains(&it.0))) {
        if let Some((Op::TypeArray, &[_, element, _])) = module.definition(of_type) {
            let is_patch = module.decoration(id, Decoration::Patch).is_some()
                || !module.members(element, Decoration::Patch).is_empty();
            let is_for_each_vertex = match shader.stage {
                Stage::TessellationControl => !is_patch,
                Stage::TessellationEvaluation | Stage::Geometry => is_input && !is_patch,
                Stage::Mesh => true,
                _ => module.decoration(id, Decoration::PerVertexKHR).is_some(),
            };
            of_type = if is_for_each_vertex { element } else { of_type };
        }
        let location = module.decoration(id, Decoration::Location);
        if location.is_some() || !module.members(of_type, Decoration::Location).is_empty() {
            let component = module.decoration(id, Decoration::Component).unwrap_or(0);
            place(module, shader, of_type, (location.unwrap_or(0), component), &mut slots)?;
        }
    }
    Some(slots)
}

/// Adds a value to `slots` by "Location and Component Assignment", and gives the next location.
fn place(module: &Module, shader: &Shader, of_type: u32, at: (u32, u32), slots: &mut Slots) -> Option<u32> {
    let (location, component) = Some(at).filter(|at| at.0 < MAX_LOCATIONS && at.1 < 4)?;
    match module.definition(of_type)? {
        (op @ (Op::TypeArray | Op::TypeMatrix), &[_, element, length]) => {
            let length = if op == Op::TypeArray { module.specialised(length, shader)? } else { length };
            (0..length.min(MAX_LOCATIONS))
                .try_fold(location, |next, _| place(module, shader, element, (next, component), slots))
        }
        (Op::TypeStruct, [_, members @ ..]) => {
            let [locations, components] =
                [Decoration::Location, Decoration::Component].map(|it| module.members(of_type, it));
            (0u32..).zip(members).try_fold(location, |next, (index, &member)| {
                let at = (locations.get(&index).copied().unwrap_or(next), components.get(&index).copied().unwrap_or(0));
                place(module, shader, member, at, slots)
            })
        }
        _ => {
            let scalar = module.scalar(of_type)?;
            let lanes = module.bytes(of_type) as usize / scalar.size();
            let end = component + (lanes * scalar.size().div_ceil(4)) as u32;
            slots.extend((component..end).map(|index| ((location + index / 4, index % 4), scalar)));
            Some(location + end.div_ceil(4))
        }
    }
}
