//! Executes AMD's code objects, by the ISA manuals of GFX9 and RDNA and LLVM's "User Guide for AMDGPU Backend".
//!
//! The instructions come from a disassembler's listing of the code object, so what runs is what was encoded. Each is
//! decoded once (`decode`) to a form without text (`instruction`) that points into one table of meanings (`meaning`).
//! A launch (`dispatch`) sets up waves as the kernel's descriptor asks (`object`), and they take turns (`execute`).

mod code;
mod decode;
mod dispatch;
mod execute;
mod instruction;
mod meaning;
mod object;
#[cfg(test)]
mod tests;

use super::{Error, Launch, Memory, Module};

/// The processors whose code it runs.
pub const PROCESSORS: &[&str] =
    &["gfx900", "gfx906", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1101", "gfx1201"];

#[derive(Clone, Copy)]
struct Processor {
    name: &'static str,
    /// 9 for GFX9 and CDNA, and 10 to 12 for RDNA.
    generation: u32,
}

impl Processor {
    /// The processor that `EF_AMDGPU_MACH` names.
    fn of_machine(machine: u32) -> Option<Self> {
        let (name, generation) = match machine {
            0x2c => ("gfx900", 9),
            0x2f => ("gfx906", 9),
            0x3f => ("gfx90a", 9),
            0x4c => ("gfx942", 9),
            0x4f => ("gfx950", 9),
            0x36 => ("gfx1030", 10),
            0x41 => ("gfx1100", 11),
            0x46 => ("gfx1101", 11),
            0x4e => ("gfx1201", 12),
            _ => return None,
        };
        Some(Self { name, generation })
    }

    /// Whether one allocation holds a wave's VGPRs and then its AGPRs.
    fn has_accumulators(self) -> bool {
        matches!(self.name, "gfx90a" | "gfx942" | "gfx950")
    }

    /// Whether `v0` starts with all three of a thread's ids.
    fn packs_ids(self) -> bool {
        self.generation >= 11 || self.has_accumulators()
    }

    /// Whether the hardware sets FLAT_SCRATCH.
    fn architects_scratch(self) -> bool {
        self.generation >= 11 || matches!(self.name, "gfx942" | "gfx950")
    }

    fn most_shared_bytes(self) -> u64 {
        if self.name == "gfx950" { 160 << 10 } else { 64 << 10 }
    }
}

/// The arguments with which `llvm-objdump` gives the listing that [`load`] reads, but for the file.
pub fn disassembler_arguments(image: &[u8]) -> Result<Vec<String>, Error> {
    let processor = object::Object::parse(image)?.processor;
    let mut arguments =
        vec!["--disassemble".into(), "--disassemble-zeroes".into(), format!("--mcpu={}", processor.name)];
    if processor.generation >= 11 {
        // Without this, the upper half of `v0` is printed as `v128`.
        arguments.push("--mattr=+real-true16".into());
    }
    Ok(arguments)
}

/// Places a linked code object in `memory`.
pub fn load(image: &[u8], listing: &str, memory: &mut Memory) -> Result<Box<dyn Module>, Error> {
    let object = object::Object::parse(image)?;
    let base = object.place(memory)?;
    let code = code::Code::read(listing, base, object.processor)?;
    let kernels = object.kernels(memory.rest(base).unwrap_or_default())?;
    Ok(Box::new(Loaded { code, kernels }))
}

struct Loaded {
    code: code::Code,
    kernels: Vec<object::Kernel>,
}

impl Module for Loaded {
    fn launch(&self, launch: &Launch, memory: &mut Memory) -> Result<(), Error> {
        let kernel = self.kernels.iter().find(|kernel| kernel.metadata.name == launch.kernel);
        let kernel = kernel.ok_or_else(|| malformed(format!("the code object has no kernel {}", launch.kernel)))?;
        dispatch::run(&self.code, kernel, launch, memory)
    }
}

fn malformed(message: impl Into<String>) -> Error {
    Error::Malformed(message.into())
}
