//! Launching a kernel or a compute shader.

use serde::{Deserialize, Serialize};

use super::pipeline::{Binding, Constants, Descriptor, Subgroups};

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
    pub subgroups: Subgroups,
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
    /// An index into [`super::Work::images`].
    Image(usize),
    /// An index into [`super::Work::samplers`].
    Sampler(usize),
    /// Descriptors at a set and binding of their own, whatever the argument's position.
    Binding(Binding),
    /// The whole push constant block.
    PushConstants(Constants),
    /// The id and the bytes of a specialisation constant.
    Specialisation(u32, Vec<u8>),
}

/// The descriptors and push constants that arguments are to a shader. A shader declares its own work-group memory,
/// and a null pointer leaves its binding empty.
pub fn shader_interface(args: &[Arg]) -> (Vec<Binding>, Constants) {
    let (mut bindings, mut members, mut block) = (Vec::new(), Vec::new(), None);
    for (binding, arg) in (0..).zip(args) {
        let by_position = |descriptor| Binding { set: 0, binding, descriptors: vec![descriptor] };
        match arg {
            &Arg::Buffer(buffer) => bindings.push(by_position(Descriptor::Declared { buffer })),
            Arg::Binding(binding) => bindings.push(binding.clone()),
            Arg::Value(bytes) => members.push(bytes.clone()),
            Arg::PushConstants(constants) => block = Some(constants.clone()),
            Arg::Local(_) | Arg::Null | Arg::Image(_) | Arg::Sampler(_) | Arg::Specialisation(..) => {}
        }
    }
    (bindings, block.unwrap_or(Constants::Members(members)))
}
