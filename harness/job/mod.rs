//! The one model of work. Every file format lowers to a [`Job`]; a back end performs its [`Work`]
//! and returns an [`Observation`]; the oracle holds that against its [`Check`]s.

mod data;
mod element_set;
mod isa;
mod kernel;
mod measure;
mod observation;
mod outcome;
pub mod pipeline;
mod program;
pub mod registry;
mod requirement;

pub use data::*;
pub use element_set::*;
pub use isa::*;
pub use kernel::*;
pub use measure::*;
pub use observation::*;
pub use outcome::*;
pub use program::*;
pub use requirement::*;

use serde::{Deserialize, Serialize};

/// What to do, and what must be true afterwards.
#[derive(Clone, Debug, Default)]
pub struct Job {
    pub work: Work,
    /// Judged in order; the first that fails gives the outcome.
    pub checks: Vec<Check>,
    /// How to turn this job into a rate, if it is a throughput test.
    pub measure: Option<Measure>,
}

/// The part of a job that goes to a worker. It holds no expected value.
///
/// A back end compiles every program, then performs the commands in order. One that cannot execute
/// stops after compiling, with every pipeline that the commands use created.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    /// What the device must offer; one that it lacks ends the job in a skip that names it.
    /// Either one of [`PORTABLE_FEATURES`], or a feature, extension or version in the API's own words,
    /// spelled as [`requirement()`] gives it.
    pub requires: Vec<String>,
    /// The processor that an offline compiler compiles for. `None` takes its default.
    pub arch: Option<String>,
    pub programs: Vec<Program>,
    pub buffers: Vec<Buffer>,
    /// Images, samplers and pipelines with explicit state. Only Vulkan takes them.
    pub objects: pipeline::Objects,
    pub commands: Vec<Command>,
    /// Whether [`Observation::artifacts`] must hold the compiled code, where the driver gives it.
    pub wants_code: bool,
    /// A canary shows that an executor works, so the compiler under test has no part in it.
    pub is_canary: bool,
}

/// One step of a job. Each sees the results of all before it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    /// Runs a kernel or compute shader and waits for it.
    Launch(Launch),
    /// Copies a buffer's initial contents to the device again.
    Write { buffer: usize },
    /// Copies a buffer to the host, as the next of [`Observation::readbacks`].
    Read { buffer: usize },
    /// As `Read`, but by mapping the buffer, where the API can.
    Map { buffer: usize },
    /// Works on [`Work::objects`].
    Pipeline(pipeline::Command),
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
    /// The compiled code obeys a rule.
    Isa(IsaCheck),
    /// Every [`Program::compiles`] of a program gave the same output.
    Deterministic,
    /// The normalised code equals the stored snapshot.
    Snapshot,
}
