//! Launching a kernel or a compute shader.

use std::borrow::Cow;
use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::pipeline::{Binding, Constants, Descriptor, Subgroups};
use super::{Number, POISON, Scalar, Stop};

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
    /// A buffer whose first three words replace `groups`, as they are when the launch starts.
    pub indirect: Option<usize>,
    /// Specialisation constants by id, each of which takes the type that the shader declares.
    pub numbers: Vec<(u32, Number)>,
}

impl Launch {
    pub fn takes_images(&self) -> bool {
        self.args.iter().any(|arg| matches!(arg, Arg::Image(_) | Arg::Sampler(_)))
    }

    /// This launch with the groups that it has now, or `None` if it has none. `read` gives the start of a buffer.
    pub fn direct(
        &self,
        read: impl FnOnce(usize, &mut [u8]) -> Result<(), Stop>,
    ) -> Result<Option<Cow<'_, Self>>, Stop> {
        let Some(buffer) = self.indirect else { return Ok(Some(Cow::Borrowed(self))) };
        let mut words = [[0; 4]; 3];
        read(buffer, words.as_flattened_mut())?;
        let groups = words.map(u32::from_le_bytes);
        // The checks then find that its outputs are unwritten too.
        if groups.contains(&(POISON as u32)) {
            eprintln!("an indirect launch is left out, because nothing has written its numbers of groups");
            return Ok(None);
        }
        Ok(Some(Cow::Owned(Self { groups: groups.into(), ..self.clone() })))
    }
}

/// What a parameter takes, as far as its compiler tells.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Takes {
    Pointer,
    /// One or more numbers of this type.
    Numbers(Scalar),
}

impl Takes {
    /// The type that OpenCL C calls `name`, if that is a scalar or a vector.
    pub fn in_opencl(name: &str) -> Option<Self> {
        use Scalar::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        let names = "char short int long uchar ushort uint ulong half float double".split(' ');
        let element = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let mut types = names.zip([I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64]);
        types.find(|(known, _)| *known == element).map(|(_, scalar)| Self::Numbers(scalar))
    }

    /// Refuses a value whose bits `parameter` would misread. Signedness may differ, and so may the types of 16 bits,
    /// since a language without such floats takes them as integers.
    pub fn check(self, given: Scalar, parameter: impl Display) -> Result<(), Stop> {
        let takes = match self {
            Self::Pointer if given.size() == 8 && !given.is_float() => return Ok(()),
            Self::Pointer => "a pointer",
            Self::Numbers(own) if own == given => return Ok(()),
            Self::Numbers(own)
                if own.size() == given.size() && !own.is_float() && (!given.is_float() || own.size() == 2) =>
            {
                return Ok(());
            }
            Self::Numbers(own) => own.name(),
        };
        Err(Stop::Error(format!("{parameter} takes {takes}, but the case gives {}", given.name())))
    }
}

/// Argument N of a kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Arg {
    /// An index into [`super::Work::buffers`]. In Vulkan it is binding N of set 0, a storage or a
    /// uniform buffer as the shader declares it.
    Buffer(usize),
    /// Passed by value, with the type of its elements if the parameter must have that type. In Vulkan these are the
    /// members of the push constant block, in order.
    Value(Vec<u8>, Option<Scalar>),
    /// The device address of a buffer, which stays valid for the whole job. In Vulkan it is the next member of the
    /// push constant block, and in OpenCL the buffer lies in shared virtual memory.
    Address(usize),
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
            Arg::Value(..) | Arg::Address(_) => members.push(arg.clone()),
            Arg::PushConstants(constants) => block = Some(constants.clone()),
            Arg::Local(_) | Arg::Null | Arg::Image(_) | Arg::Sampler(_) | Arg::Specialisation(..) => {}
        }
    }
    (bindings, block.unwrap_or(Constants::Members(members)))
}
