//! Launching a kernel with positional arguments, the form that every API shares.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    /// An index into [`super::Work::programs`].
    pub program: usize,
    /// The kernel, where it is not the program's own entry.
    pub entry: Option<String>,
    pub args: Vec<Arg>,
    /// Work-groups in each of 1 to 3 dimensions.
    pub groups: Vec<u32>,
    /// Threads of a group in each dimension. Empty where the source fixes it; if it does not,
    /// `groups` counts threads, and the driver groups them.
    pub threads: Vec<u32>,
    /// OpenCL's global offset, or empty.
    pub offset: Vec<u32>,
}

/// Argument N of a kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Arg {
    /// An index into [`super::Work::buffers`]. In Vulkan it is binding N of set 0, a storage or a
    /// uniform buffer as the shader declares it.
    Buffer(usize),
    /// Passed by value. In Vulkan these are the members of the push constant block, in order.
    Value(Vec<u8>),
    /// This many bytes of work-group memory: a `__local` pointer in OpenCL, and dynamic shared
    /// memory, which takes no parameter, in HIP and CUDA.
    Local(usize),
    /// A null pointer.
    Null,
    /// An OpenCL image. No other API takes it.
    Image(ImageArg),
    /// An OpenCL sampler. No other API takes it.
    Sampler(SamplerArg),
}

/// A two-dimensional image whose texels, tightly packed, are a buffer's contents. What the kernel
/// writes to the image is in the buffer afterwards.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ImageArg {
    /// An index into [`super::Work::buffers`].
    pub buffer: usize,
    pub width: usize,
    pub height: usize,
    /// The value of a `cl_channel_order`, such as `CL_RGBA`.
    pub channel_order: u32,
    /// The value of a `cl_channel_type`, such as `CL_FLOAT`.
    pub channel_type: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SamplerArg {
    pub normalized: bool,
    /// The value of a `cl_addressing_mode`, such as `CL_ADDRESS_CLAMP`.
    pub addressing: u32,
    /// The value of a `cl_filter_mode`, such as `CL_FILTER_LINEAR`.
    pub filter: u32,
}
