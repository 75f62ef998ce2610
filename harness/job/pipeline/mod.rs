//! Pipelines with explicit state, and the images that they work on.
//!
//! Each object is named by its index in [`super::Work`]. The device features that a format, a state or a shader
//! implies need not be listed in [`super::Work::requires`]: the back end finds them, and skips a job that needs more.

mod check;
mod format;
mod graphics;
mod names;
mod rays;
mod units;

pub use check::*;
pub use format::*;
pub use graphics::*;
pub use names::*;
pub use rays::*;

use serde::{Deserialize, Serialize};

use super::{Arg, Number, Stage};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    /// For messages.
    pub name: String,
    pub format: Format,
    pub swizzle: Swizzle,
    /// Its width, height and depth. Their number, 1 to 3, is its dimensionality.
    pub size: Vec<u32>,
    pub levels: u32,
    pub samples: u32,
    /// The first contents: one mip level after another, each laid out as [`Format::planes`] says.
    /// What they do not cover starts as zero, as does all of a multisampled image.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

/// Which channels a kernel sees the components of a format in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Swizzle {
    Identity,
    /// The last component is alpha.
    Alpha,
    /// The first of four components is alpha.
    AlphaFirst,
    /// The only component is in all four channels.
    Intensity,
    /// The only component is red, green and blue.
    Luminance,
    /// As `Identity`, but the border colour is transparent although the format has no alpha.
    Padded,
}

impl Image {
    /// An image of one level and one sample that starts as zero.
    pub fn new(name: &str, format: Format, size: &[u32]) -> Self {
        let (name, size) = (name.to_owned(), size.to_vec());
        Self { name, format, swizzle: Swizzle::Identity, size, levels: 1, samples: 1, bytes: Vec::new() }
    }

    /// The width, height and depth of a mip level.
    pub fn extent(&self, level: u32) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.size.get(axis).and_then(|size| size.checked_shr(level)).unwrap_or(1).max(1))
    }

    /// The bytes that a mip level takes on the host.
    pub fn level_bytes(&self, level: u32) -> usize {
        self.extent(level).iter().fold(self.format.size(), |bytes, &size| bytes.saturating_mul(size as usize))
    }
}

/// A mip level of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Level {
    pub image: usize,
    pub level: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampler {
    pub mag_filter: Filter,
    pub min_filter: Filter,
    /// Between mip levels.
    pub mip_filter: Filter,
    /// For u, v and w.
    pub address: [AddressMode; 3],
    /// Promises that no coordinate lies outside the image, so that the driver may ignore `address`.
    pub in_bounds: bool,
    pub border: BorderColour,
    pub min_lod: f32,
    pub max_lod: f32,
    /// Without it, the levels of detail are 0, and an address mode that repeats clamps to the edge.
    pub normalized: bool,
    pub compare: Option<CompareOp>,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            mag_filter: Filter::default(),
            min_filter: Filter::default(),
            mip_filter: Filter::default(),
            address: Default::default(),
            in_bounds: false,
            border: BorderColour::default(),
            min_lod: 0.0,
            max_lod: 1.0,
            normalized: true,
            compare: None,
        }
    }
}

/// Shaders, with all the state and the resources that running them takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    pub shaders: Vec<Shader>,
    pub bindings: Vec<Binding>,
    /// `None` in a compute pipeline. A graphics pipeline without a vertex or mesh shader gets one whose
    /// first three vertices cover the viewport.
    pub graphics: Option<Graphics>,
}

impl Pipeline {
    /// Sets the descriptors of a binding, in place of any that it had.
    pub fn bind(&mut self, (set, binding): (u32, u32), descriptors: Vec<Descriptor>) {
        self.bindings.retain(|old| (old.set, old.binding) != (set, binding));
        self.bindings.push(Binding { set, binding, descriptors });
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shader {
    pub program: usize,
    /// One module may serve several stages.
    pub stage: Stage,
    /// `None` takes the module's only entry point of this stage, or else `main`.
    pub entry: Option<String>,
    /// Specialisation constants: each one's id and bytes.
    pub constants: Vec<(u32, Vec<u8>)>,
    /// More of them, each of which takes the type that the shader declares.
    pub numbers: Vec<(u32, Number)>,
    pub subgroups: Subgroups,
}

impl Shader {
    /// The value that it gives to a specialisation constant of 32 bits.
    pub fn constant(&self, id: u32) -> Option<u32> {
        let (_, bytes) = self.constants.iter().rfind(|(given, _)| *given == id)?;
        bytes.first_chunk().copied().map(u32::from_le_bytes)
    }
}

/// What `VK_EXT_subgroup_size_control` lets a shader ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Subgroups {
    pub full: bool,
    pub varying: bool,
    pub size: Option<SubgroupSize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SubgroupSize {
    Min,
    Max,
    Exactly(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    /// One or more, all of one kind. Several make an array.
    pub descriptors: Vec<Descriptor>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Descriptor {
    /// A whole buffer, as the kind of buffer that the shader declares there.
    Declared {
        buffer: usize,
    },
    /// A storage image or a sampled one, as the shader declares there.
    DeclaredImage(Level),
    Uniform(Range),
    Storage(Range),
    UniformTexels {
        buffer: usize,
        format: Format,
    },
    StorageTexels {
        buffer: usize,
        format: Format,
    },
    StorageImage(Level),
    /// That level and all smaller ones.
    SampledImage(Level),
    CombinedImage {
        image: Level,
        sampler: usize,
    },
    Sampler(usize),
    AccelerationStructure(usize),
}

/// The part of a buffer that a descriptor shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub buffer: usize,
    pub offset: u64,
    /// `None` reaches from both offsets to the end.
    pub length: Option<u64>,
    /// Makes the descriptor a dynamic one, bound with this further offset.
    pub dynamic_offset: Option<u32>,
}

/// The push constants of one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Constants {
    Bytes(Vec<u8>),
    /// Whatever a buffer holds by then.
    Buffer(usize),
    /// A value or an address for each member of the shader's push constant block, in order.
    Members(Vec<Arg>),
}

impl Default for Constants {
    fn default() -> Self {
        Self::Bytes(Vec::new())
    }
}

/// Something whose bytes can be copied.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    Buffer(usize),
    Image(Level),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClearValue {
    /// Red, green, blue and alpha, as a shader would write them: an integer format takes whole numbers.
    pub colour: [f64; 4],
    pub depth: f32,
    pub stencil: u32,
}
