//! Executes PTX, by NVIDIA's "Parallel Thread Execution ISA".
//!
//! [`read`] and [`decode`] turn the text into a [`program::Program`] in one pass, and [`run`] executes that a warp at
//! a time. An instruction that the emulator does not implement is an error when a thread reaches it.

mod decode;
mod program;
mod read;
mod run;
mod spaces;
#[cfg(test)]
mod tests;
mod types;

use super::{Error, Launch, Memory, Module};

type Result<T> = std::result::Result<T, Error>;

/// Reads a module, and places its variables in `memory`.
pub fn load(text: &str, memory: &mut Memory) -> Result<Box<dyn Module>> {
    Ok(Box::new(read::module(text, memory)?))
}

impl Module for program::Program {
    fn launch(&self, launch: &Launch, memory: &mut Memory) -> Result<()> {
        run::launch(self, launch, memory)
    }
}
