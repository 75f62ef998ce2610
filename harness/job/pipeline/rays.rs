//! What rays are traced against.

use serde::{Deserialize, Serialize};

/// A top-level acceleration structure. It is built from the first contents of its buffers, before any command.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AccelerationStructure {
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instance {
    /// Instances with equal ones share them.
    pub geometries: Geometries,
    /// From object space to world space: three rows of four. It is invertible.
    pub transform: [f32; 12],
    pub mask: u8,
    /// This and the offset into the shader binding table have 24 bits.
    pub custom_index: u32,
    pub record_offset: u32,
    /// `VkGeometryInstanceFlagsKHR`.
    pub flags: u8,
}

/// A bottom-level acceleration structure.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Geometries {
    pub primitive: Primitive,
    /// Each geometry's index in [`crate::job::Work::buffers`], and whether it is opaque.
    pub buffers: Vec<(usize, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Primitive {
    /// Three vertices.
    Triangle,
    /// The lowest corner, and then the highest.
    Box,
}

impl Primitive {
    /// The bytes of a point: its x, y and z.
    pub const POINT: usize = size_of::<[f32; 3]>();

    /// The bytes that one takes in a buffer.
    pub fn size(self) -> usize {
        match self {
            Self::Triangle => 3 * Self::POINT,
            Self::Box => 2 * Self::POINT,
        }
    }
}
