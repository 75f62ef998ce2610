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
}
