//! A functional emulator of NVIDIA's PTX and AMD's code objects: load code, allocate, copy, launch.
//!
//! It has no timing model and no graphics, and knows nothing of scenarios, targets or workers. It never guesses: an
//! instruction, operand or modifier that it does not implement is an error. A launch gives the same result every time.

pub mod amd;
mod float;
mod memory;
pub mod ptx;

pub use memory::{Memory, POISON};

use std::fmt;

const NEVER_REACHED: &str = "some threads never reach a barrier";

/// Loaded code, whose variables lie in the [`Memory`] that it was loaded into.
pub trait Module {
    /// Runs a kernel to its end, one group after another.
    fn launch(&self, launch: &Launch, memory: &mut Memory) -> Result<(), Error>;
}

pub struct Launch<'a> {
    /// The kernel's symbol.
    pub kernel: &'a str,
    pub groups: [u32; 3],
    /// The threads of one group.
    pub threads: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// The bytes of each explicit argument.
    pub arguments: &'a [&'a [u8]],
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// No card would load this code, or launch it in this way.
    #[error("{0}")]
    Malformed(String),
    /// A gap in the emulator, with the instruction.
    #[error("the emulator does not implement {0}")]
    Unimplemented(String),
    /// What the emulator leaves out on purpose: matrix instructions and images.
    #[error("the emulator does not model {0}")]
    Unsupported(String),
    /// The code did what is undefined on a card.
    #[error("{0}")]
    Fault(Box<Fault>),
    /// No thread can make progress.
    #[error("the kernel never ends: {0}")]
    Endless(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// The kind of fault, with nothing in it that varies, such as "a store of 4 bytes is out of bounds".
    pub what: String,
    pub group: [u32; 3],
    pub thread: [u32; 3],
    /// The instruction, with its line or its offset.
    pub instruction: String,
    pub address: Option<u64>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { what, group, thread, instruction, address } = self;
        write!(f, "{what}\nthread {thread:?} of group {group:?}, in {instruction}")?;
        address.map_or(Ok(()), |address| write!(f, ", at address {address:#x}"))
    }
}
