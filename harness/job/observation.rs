//! What a back end saw. These are facts; the oracle says what they mean.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Phase, Stage};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    /// The last phase entered.
    pub phase: Phase,
    /// The part of the target that was at work in that phase.
    pub part: Part,
    /// Why the work did not reach its end, if it did not.
    pub stop: Option<Stop>,
    pub artifacts: Vec<Artifact>,
    /// The SPIR-V of each program and its disassembly, if [`super::Work::wants_modules`].
    pub modules: Vec<(ByteBuf, String)>,
    /// Why it was not checked that a device would load the code, if it was not.
    pub load_unchecked: Option<String>,
    /// The symbols for which a program was compiled again with the device libraries.
    pub linked_symbols: Vec<String>,
    /// The processor that a compiler was given because nothing named one.
    pub assumed_processor: Option<String>,
    /// The flags of a `-cc1` command that were left out because this clang does not know them.
    pub unknown_flags: Vec<String>,
    /// Whether a shader was to go through passes of spirv-opt.
    pub is_optimised: bool,
    /// Whether the commands were given to a device. False on a target that only compiles.
    pub submitted: bool,
    /// What each reading command returned, in order, without guard bytes.
    pub readbacks: Vec<ByteBuf>,
    /// The buffers whose guard bytes were overwritten.
    pub overruns: Vec<StrayWrite>,
    /// The buffers that are [`super::Buffer::read_only`] and no longer hold their first contents.
    pub modified: Vec<StrayWrite>,
    /// For each command, the seconds from submitting it until it had finished, by the host's clock.
    pub seconds: Vec<f64>,
}

/// The extent of a write to memory that had to stay unchanged, in words of four bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StrayWrite {
    /// An index into [`super::Work::buffers`].
    pub buffer: usize,
    pub changed: usize,
    pub checked: usize,
    /// The first word that changed, among those that were checked.
    pub first: usize,
}

/// One of the parts of a target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    /// The driver or the emulator, with any compiler of its own.
    #[default]
    Executor,
    /// The compiler under test.
    Compiler,
    /// glslang and SPIRV-Tools, where they only make a device's shaders.
    FrontEnd,
}

/// Why work ended early. Each text is raw; the oracle makes the signature from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stop {
    /// The target says that it lacks an optional feature, a limit, a processor or a back end that the job needs.
    Unsupported(String),
    /// A compiler or driver refused the input cleanly, with this diagnostic.
    Rejected(String),
    /// A compiler refused a flag or a language standard, and so never read the input.
    UnknownFlag(String),
    /// Compiled output failed its validator, or there was none.
    Invalid(String),
    /// A compiler or driver died. `how` is the signal or exit status; `output` is what it printed.
    Crashed {
        how: String,
        output: String,
    },
    /// The phase passed its deadline.
    Hung,
    DeviceLost(String),
    /// A driver's own checker, such as the validation layers, or the harness, found the job at fault.
    Error(String),
    /// The machine or the card ran out of something, or the worker was ended from outside. That says nothing
    /// of the test, which gets no result and is run again by `--resume`.
    Incomplete(String),
}

impl Stop {
    /// A failed system call, after `what` was tried.
    pub fn from_io(what: &str, error: &std::io::Error) -> Self {
        let message = format!("{what}: {error}");
        if crate::input::is_shortage(error) { Self::Incomplete(message) } else { Self::Error(message) }
    }
}

/// The output of one compile.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Artifact {
    /// An index into [`super::Work::programs`].
    pub program: usize,
    pub stage: Stage,
    pub kind: CodeKind,
    /// Assembly or disassembly. Empty where the driver gives none.
    pub text: String,
    /// The assembly of a second compile with the device libraries, if the program calls them. No check reads it.
    pub linked: String,
    /// A hash of the compiler's raw output, for telling whether two compiles agree.
    pub digest: String,
    /// Resource use: `vgprs`, `sgprs`, `scratch-bytes`, `code-bytes` and the like.
    pub stats: BTreeMap<String, u64>,
}

/// The instruction set of an [`Artifact`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CodeKind {
    Amdgcn,
    R600,
    Ptx,
    Spirv,
    #[default]
    Other,
}

/// LLVM's names for the TeraScale chips.
const R600: &[&str] = &[
    "barts", "caicos", "cayman", "cedar", "cypress", "juniper", "r600", "r630", "redwood", "rs880", "rv670", "rv710",
    "rv730", "rv770", "sumo", "turks",
];

impl CodeKind {
    /// The code of a processor, where its name tells.
    pub fn of_processor(name: &str) -> Option<Self> {
        match name {
            _ if name.starts_with("gfx") => Some(Self::Amdgcn),
            _ if name.starts_with("sm_") => Some(Self::Ptx),
            _ => R600.contains(&name).then_some(Self::R600),
        }
    }
}
