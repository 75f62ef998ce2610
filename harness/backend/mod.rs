//! Work to observation. All driver code is called from here, and only ever inside a worker.
//!
//! Whatever a back end, its driver or its child processes print is the test's log.

mod cuda;
mod guard;
mod hip;
mod hip_cuda;
mod library;
mod messages;
mod opencl;
pub mod toolchain;
mod vulkan;

pub use vulkan::Explicit;

use crate::job::{Observation, Part, Phase, Program, Stop, Work};
use crate::targets::{Api, Identity, Listing, Target};

/// A started compiler or driver, which performs many jobs in turn.
pub trait Backend {
    fn identity(&self) -> Identity;

    /// Performs `work`, noting what it sees as it goes. It waits without a deadline: the parent owns those.
    fn perform(&mut self, work: &Work, recorder: &mut Recorder) -> Result<(), Stop>;
}

/// Collects an [`Observation`], and tells the parent of each phase as it begins.
pub struct Recorder<'a> {
    pub seen: Observation,
    on_phase: &'a mut dyn FnMut(Phase, Part),
}

impl<'a> Recorder<'a> {
    pub fn new(on_phase: &'a mut dyn FnMut(Phase, Part)) -> Self {
        Self { seen: Observation::default(), on_phase }
    }

    /// Begins a phase, which starts its deadline afresh.
    pub fn enter(&mut self, phase: Phase) {
        self.seen.phase = phase;
        (self.on_phase)(phase, self.seen.part);
    }
}

/// The two entry points of an API.
pub struct Driver {
    /// Lists the devices that a target's library and environment offer. No driver installed is an empty list.
    pub enumerate: fn(&Target) -> Result<Listing, Stop>,
    /// Starts the first device that fits the target.
    pub open: fn(&Target) -> Result<Box<dyn Backend>, Stop>,
}

/// Whether a kernel compiler's output for `built` serves for `wanted`. The name and the entry play no part in it.
fn can_reuse(built: &Program, wanted: &Program) -> bool {
    let Program { language, opt, standard, flags, text, .. } = built;
    wanted.compiles <= 1
        && (language, opt, standard, flags, text)
            == (&wanted.language, &wanted.opt, &wanted.standard, &wanted.flags, &wanted.text)
}

/// Why a library did not load, in the system's words.
fn loader_message(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}

pub fn driver(api: Api) -> Driver {
    match api {
        Api::Toolchain => toolchain::DRIVER,
        Api::Vulkan => vulkan::DRIVER,
        Api::Opencl => opencl::DRIVER,
        Api::Hip => hip::DRIVER,
        Api::Cuda => cuda::DRIVER,
    }
}
