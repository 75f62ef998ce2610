//! Draws: of a script's own vertices, and of rectangles.

use ash::vk::PrimitiveTopology;

use super::fault::{Parsed, refuse};
use super::layout::Layout;
use super::number::Dialect;
use super::resource::Resource;
use super::script::{Script, Step};
use crate::job::Command;
use crate::job::pipeline::{Attribute, Constants, Draw, Graphics, Indices, Pipeline, Topology};
use crate::job::{Scalar, Stage};

/// A rectangle in clip space: x, y, width and height.
#[derive(Clone, Copy)]
pub struct Area(pub [f32; 4]);

impl Area {
    pub fn from_pixels([x, y, width, height]: [f32; 4], graphics: &Graphics) -> Self {
        let (across, down) = (graphics.framebuffer.width as f32, graphics.framebuffer.height as f32);
        Self([x / across * 2.0 - 1.0, y / down * 2.0 - 1.0, width / across * 2.0, height / down * 2.0])
    }

    /// A strip of two triangles. Scripts rely on their runner's order of corners, for winding and flat inputs.
    pub fn strip(self, dialect: Dialect) -> Vec<[f32; 2]> {
        let [x, y, width, height] = self.0;
        match dialect {
            Dialect::Amber => vec![[x, y + height], [x, y], [x + width, y + height], [x + width, y]],
            Dialect::VkRunner => vec![[x, y], [x + width, y], [x, y + height], [x + width, y + height]],
        }
    }

    /// A list of two triangles for each cell.
    pub fn grid(self, [columns, rows]: [u32; 2]) -> Vec<[f32; 2]> {
        let [x, y, width, height] = self.0;
        let at =
            |column: u32, row: u32| [x + width / columns as f32 * column as f32, y + height / rows as f32 * row as f32];
        let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
        let corners = [(1, 1), (0, 1), (0, 0), (1, 1), (0, 0), (1, 0)];
        cells.flat_map(|(column, row)| corners.map(|(right, down)| at(column + right, row + down))).collect()
    }
}

/// A graphics pipeline, as it stands when a script draws with it.
pub struct Drawing<'p> {
    pub line: usize,
    pub pipeline: &'p Pipeline,
    pub graphics: Graphics,
    pub constants: Constants,
    pub topology: Topology,
}

impl Drawing<'_> {
    /// Draws `positions`, as input 0, in place of the pipeline's vertex data.
    pub fn positions(mut self, script: &mut Script, positions: &[[f32; 2]]) -> Parsed {
        let layout = Layout::vector(Scalar::F32, 2);
        let resource = script
            .corners
            .unwrap_or_else(|| script.add(Resource::new("the corners of a rectangle", self.line, layout)));
        script.corners = Some(resource);
        script.update(
            self.line,
            resource,
            0,
            positions.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect(),
        )?;
        self.graphics.attributes = vec![attribute(script, resource, 0)?];
        self.vertices(script, Draw::vertices(positions.len() as u32))
    }

    pub fn vertices(mut self, script: &mut Script, mut draw: Draw) -> Parsed {
        let has = |stage| self.pipeline.shaders.iter().any(|shader| shader.stage == stage);
        if !has(Stage::Vertex) {
            refuse!("drawing needs a vertex shader");
        }
        let patches = self.topology.vk() == PrimitiveTopology::PATCH_LIST;
        if has(Stage::TessellationControl) != patches || has(Stage::TessellationEvaluation) != patches {
            refuse!("patches and the two tessellation shaders go together: a draw needs all three or none");
        }
        let (first, count) = (draw.first as usize, draw.count as usize);
        if let Some(indices) = &mut draw.indices {
            // As in Amber, the start is added to each index, and reading begins at the first index.
            let held = script.resources[script.buffers[indices.buffer]].bytes() / indices.size;
            let (Ok(offset), true) = (i32::try_from(first), count <= held) else {
                refuse!("the draw takes {count} indices and starts at {first}, but there are {held} indices")
            };
            (indices.vertex_offset, draw.first) = (offset, 0);
        } else if let Some(held) = vertices_held(script, &self.graphics)
            && first + count > held
            && !script.is_robust()
        {
            refuse!("the draw takes {count} vertices and starts at {first}, but there are {held} vertices");
        }
        self.graphics.topology = self.topology;
        let pipeline = script.pipeline(Pipeline { graphics: Some(self.graphics), ..self.pipeline.clone() })?;
        script.step(self.line, Step::Command(Command::Draw { pipeline, constants: self.constants, draw }))
    }
}

/// How many vertices the attributes have data for, if there are attributes.
pub fn vertices_held(script: &Script, graphics: &Graphics) -> Option<usize> {
    let held = |attribute: &Attribute| {
        let bytes = script.resources[script.buffers[attribute.buffer]].bytes();
        let spare = bytes.checked_sub(attribute.offset as usize + attribute.format.size());
        spare.map_or(0, |spare| spare / attribute.stride as usize + 1)
    };
    graphics.attributes.iter().filter(|attribute| !attribute.per_instance).map(held).min()
}

/// One element of a resource for each vertex.
pub fn attribute(script: &mut Script, resource: usize, location: u32) -> Parsed<Attribute> {
    let found = &script.resources[resource];
    let (format, stride) = (found.format()?, found.layout.stride as u32);
    Ok(Attribute { location, buffer: script.buffer(resource), format, offset: 0, stride, per_instance: false })
}

pub fn indices(script: &mut Script, resource: usize) -> Parsed<Indices> {
    let found = &script.resources[resource];
    let size = found.layout.slots[0].scalar.size();
    if size > 4 || found.layout.slots.iter().any(|slot| slot.scalar.is_float() || slot.scalar.size() != size) {
        refuse!("`{}` cannot hold indices, which are integers of 8, 16 or 32 bits", found.name);
    }
    Ok(Indices { buffer: script.buffer(resource), size, vertex_offset: 0 })
}
