//! A kernel's parameters as its compiler laid them out.

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Signature {
    /// Mangled, unless the kernel is `extern "C"`.
    pub symbol: String,
    pub parameters: Vec<Parameter>,
    /// The size of a group, where the source fixes it.
    pub group_size: Option<[u32; 3]>,
    /// The value of a `__local` parameter that points to the first byte of dynamic shared memory.
    pub dynamic_shared_start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Parameter {
    pub offset: usize,
    pub size: usize,
    /// For one of OpenCL's `__local` pointers, the alignment of what it points to.
    pub local_alignment: Option<usize>,
    /// `None` where the code does not tell.
    pub takes: Option<crate::job::Takes>,
}
