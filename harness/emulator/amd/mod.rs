//! Executes AMD's code objects, by the ISA manuals of GFX9 and RDNA and LLVM's "User Guide for AMDGPU Backend".

use super::{Error, Memory, Module};

/// The processors whose code it runs.
pub const PROCESSORS: &[&str] =
    &["gfx900", "gfx906", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1101", "gfx1201"];

/// The arguments with which `llvm-objdump` gives the listing that [`load`] reads, but for the file.
pub fn disassembler_arguments(_image: &[u8]) -> Result<Vec<String>, Error> {
    Err(Error::Unimplemented("AMDGCN".into()))
}

/// Places a linked code object in `memory`.
pub fn load(_image: &[u8], _listing: &str, _memory: &mut Memory) -> Result<Box<dyn Module>, Error> {
    Err(Error::Unimplemented("AMDGCN".into()))
}
