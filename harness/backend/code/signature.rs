//! A kernel's parameters as its compiler laid them out.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    /// Mangled, unless the kernel is `extern "C"`.
    pub symbol: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    pub offset: usize,
    pub size: usize,
}
