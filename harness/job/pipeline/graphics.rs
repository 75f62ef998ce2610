//! The fixed state of a graphics pipeline. Each default is what AmberScript and VkScript start from.

use serde::{Deserialize, Serialize};

use super::{BlendFactor, BlendOp, CompareOp, Format, FrontFace, Level, LogicOp, PolygonMode, StencilOp, Topology};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graphics {
    pub framebuffer: Framebuffer,
    pub attributes: Vec<Attribute>,
    pub topology: Topology,
    pub primitive_restart: bool,
    /// The control points of a patch. `None` means 3.
    pub patch_points: Option<u32>,
    /// `None` covers the framebuffer, with depths from 0 to 1.
    pub viewport: Option<Viewport>,
    pub raster: Raster,
    pub depth: Depth,
    pub stencil: Stencil,
    /// The same for every colour attachment.
    pub blend: Blend,
}

/// What is drawn into. A draw starts from what the images hold, and leaves its result in them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Framebuffer {
    pub width: u32,
    pub height: u32,
    /// By location. `None` leaves a location unused.
    pub colours: Vec<Option<Level>>,
    pub depth_stencil: Option<Level>,
    /// Where the multisampled colour attachments are resolved to, in their order.
    pub resolves: Vec<Level>,
}

impl Framebuffer {
    /// In the order in which a render pass numbers them.
    pub fn attachments(&self) -> impl Iterator<Item = &Level> {
        self.colours.iter().flatten().chain(&self.depth_stencil).chain(&self.resolves)
    }
}

/// An input of the vertex shader.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub location: u32,
    pub buffer: usize,
    pub format: Format,
    pub offset: u32,
    pub stride: u32,
    pub per_instance: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewport {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
    pub min_depth: f32,
    pub max_depth: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Raster {
    pub discard: bool,
    pub polygon_mode: PolygonMode,
    pub cull_front: bool,
    pub cull_back: bool,
    pub front_face: FrontFace,
    /// `None` means 1.
    pub line_width: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Depth {
    pub test: bool,
    pub write: bool,
    pub compare: CompareOp,
    pub clamp: bool,
    /// Turns on the bounds test, with its least and greatest depth.
    pub bounds: Option<[f32; 2]>,
    pub bias: Option<DepthBias>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DepthBias {
    pub constant: f32,
    pub clamp: f32,
    pub slope: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stencil {
    pub test: bool,
    pub front: StencilFace,
    pub back: StencilFace,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StencilFace {
    pub fail: StencilOp,
    pub pass: StencilOp,
    pub depth_fail: StencilOp,
    pub compare: CompareOp,
    pub compare_mask: u32,
    pub write_mask: u32,
    pub reference: u32,
}

impl Default for StencilFace {
    fn default() -> Self {
        let (keep, compare) = (StencilOp::default(), CompareOp::default());
        Self { fail: keep, pass: keep, depth_fail: keep, compare, compare_mask: !0, write_mask: !0, reference: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blend {
    pub enable: bool,
    pub colour: Equation,
    pub alpha: Equation,
    pub logic_op: Option<LogicOp>,
    /// The channels that are written: red is bit 0, and alpha bit 3.
    pub write_mask: u32,
}

impl Default for Blend {
    fn default() -> Self {
        let source = ash::vk::BlendFactor::ONE.into();
        let replace = Equation { source, destination: BlendFactor::default(), op: BlendOp::default() };
        Self { enable: false, colour: replace, alpha: replace, logic_op: None, write_mask: 0b1111 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Equation {
    pub source: BlendFactor,
    pub destination: BlendFactor,
    pub op: BlendOp,
}

/// Which vertices are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draw {
    /// With indices, `first` and `count` count those.
    pub indices: Option<Indices>,
    pub first: u32,
    pub count: u32,
    pub first_instance: u32,
    pub instances: u32,
    /// The work-groups of a task or mesh shader, which take the place of all the above.
    pub groups: Option<[u32; 3]>,
}

impl Draw {
    /// One instance of the first `count` vertices.
    pub fn vertices(count: u32) -> Self {
        Self { indices: None, first: 0, count, first_instance: 0, instances: 1, groups: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Indices {
    pub buffer: usize,
    /// The bytes of one index: 1, 2 or 4.
    pub size: usize,
    /// Added to each index.
    pub vertex_offset: i32,
}
