//! Executes PTX, by NVIDIA's "Parallel Thread Execution ISA".

use super::{Error, Memory, Module};

/// Reads a module, and places its variables in `memory`.
pub fn load(_text: &str, _memory: &mut Memory) -> Result<Box<dyn Module>, Error> {
    Err(Error::Unimplemented("PTX".into()))
}
