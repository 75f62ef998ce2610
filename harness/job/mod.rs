//! The one model of work. Every file format lowers to a [`Job`]; a back end performs its [`Work`]
//! and returns an [`Observation`]; the oracle holds that against its [`Check`]s.

mod data;
mod element_set;
mod expected;
mod isa;
mod kernel;
mod matrix;
mod measure;
mod observation;
mod outcome;
pub mod pipeline;
mod program;
pub mod registry;
mod requirement;
mod standard;
pub mod statistics;

pub use data::*;
pub use element_set::*;
pub use expected::*;
pub use isa::*;
pub use kernel::*;
pub use matrix::*;
pub use measure::*;
pub use observation::*;
pub use outcome::*;
pub use program::*;
pub use requirement::*;
pub use standard::*;

use serde::{Deserialize, Serialize};

use pipeline::{AccelerationStructure, ClearValue, Constants, Draw, Image, Level, Pipeline, Place, Sampler};

/// What to do, and what must be true afterwards.
#[derive(Clone, Debug, Default)]
pub struct Job {
    pub work: Work,
    /// Judged in order; the first that fails gives the outcome.
    pub checks: Vec<Check>,
    /// How to turn this job into a rate, if it is a throughput test.
    pub measure: Option<Measure>,
    /// What its result must say of how its file was read.
    pub notes: Vec<String>,
}

/// The part of a job that goes to a worker. It holds no expected value.
///
/// A back end compiles every program, then performs the commands in order. One that cannot execute
/// stops after compiling, with every pipeline that the commands use created.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    /// What the device must offer; one that it lacks ends the job in a skip that names it.
    pub requires: Vec<Requirement>,
    /// The processor that an offline compiler compiles for. `None` takes its default.
    pub arch: Option<String>,
    pub programs: Vec<Program>,
    pub buffers: Vec<Buffer>,
    pub images: Vec<Image>,
    pub samplers: Vec<Sampler>,
    pub structures: Vec<AccelerationStructure>,
    /// What the draws use.
    pub pipelines: Vec<Pipeline>,
    pub commands: Vec<Command>,
    /// Whether [`Observation::artifacts`] must hold the compiled code, where the driver gives it.
    pub wants_code: bool,
    /// Ends the work before the executor gets it, with the SPIR-V in [`Observation::modules`].
    pub wants_modules: bool,
    /// A folder through which another worker of the run takes the compiled code, or has left it.
    pub handover: Option<std::path::PathBuf>,
    /// A canary shows that an executor works, so the compiler under test has no part in it.
    pub is_canary: bool,
    /// Whether attributes, images and work-group sizes must be given as the shaders declare them. Amber asks less.
    pub is_strict: bool,
}

impl Work {
    /// The features, extensions and versions among [`Self::requires`].
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.requires.iter().filter_map(Requirement::feature)
    }
}

/// One step of a job. Each sees the results of all before it. A back end refuses those that its API lacks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    /// Runs a kernel or compute shader and waits for it.
    Launch(Launch),
    /// Draws with one of [`Work::pipelines`].
    Draw { pipeline: usize, constants: Constants, draw: Draw },
    /// Fills a level with the part of `value` that its format has.
    Clear { image: Level, value: ClearValue },
    /// Copies a buffer's initial contents to the device again.
    Write { buffer: usize },
    /// Overwrites a part of a buffer.
    Update {
        buffer: usize,
        offset: usize,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    /// Copies as many bytes as both hold.
    Copy { from: Place, to: Place },
    /// Copies a buffer to the host, as the next of [`Observation::readbacks`].
    Read { buffer: usize },
    /// As `Read`, but by mapping the buffer, where the API can.
    Map { buffer: usize },
    /// As `Read`, for a level of an image.
    ReadImage(Level),
}

/// One thing that must hold of an observation.
#[derive(Clone, Debug)]
pub enum Check {
    /// The compiler refuses the input, with a message that matches this regular expression.
    Rejected { diagnostic: Option<String> },
    /// Elements of a readback have the right values. Not judged on a target that only compiles.
    Values(ValueCheck),
    /// A readback shows the right picture. Not judged on a target that only compiles.
    Pixels(pipeline::PixelCheck),
    /// The commands run to their end. It lets a script that expects no value pass, as its own runner does.
    Completes,
    /// The compiled code obeys a rule.
    Isa(IsaCheck),
    /// Every [`Program::compiles`] of a program gave the same output.
    Deterministic,
    /// The normalised code equals the stored snapshot.
    Snapshot,
}
