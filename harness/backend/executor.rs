//! What an executor is: a driver, a card or an emulator.

use super::code::Code;
use super::compiler::{self, Compiler};
use super::{CompilerKind, ExecutorPart, Identity, Listing, Recorder};
use crate::job::{CodeKind, Language, Stop, Work};

/// A started executor, which performs many jobs in turn.
pub trait Executor {
    fn identity(&self) -> Identity;

    /// Refuses work that needs a feature which the device lacks. It is asked before anything is compiled.
    fn check(&self, work: &Work) -> Result<(), Stop>;

    /// The run-time compiler that came with it, for the programs that no other compiler takes.
    fn compiler(&self) -> Option<&dyn Compiler> {
        None
    }

    /// Loads the code of each program, and performs the steps. It waits without a deadline: the parent owns those.
    fn execute(&mut self, codes: Vec<Code>, work: &Work, recorder: &mut Recorder) -> Result<(), Stop>;
}

pub type Opened = Result<Box<dyn Executor>, Stop>;

/// All that the harness knows of a family of executors.
pub struct ExecutorEntry {
    /// The kinds of code that it takes from a compiler.
    pub loads: &'static [CodeKind],
    /// The languages that it takes with no compiler under test. The canary is written in the first.
    pub languages: &'static [Language],
    /// The compiler that makes those into code, where the driver has none.
    pub front_end: Option<CompilerKind>,
    /// Its run-time compiler, which a config's `compile-only` uses with no device.
    pub runtime_compiler: Option<CompilerKind>,
    /// Starts [`Executor::compiler`] for the device with this identity, without opening the device.
    pub open_compiler: Option<fn(&ExecutorPart, &Identity) -> compiler::Opened>,
    /// The variables that turn off its drivers' disk caches, which would hide the compiler under test.
    pub no_disk_cache: &'static [(&'static str, &'static str)],
    /// Lists the devices that the part's library and the environment offer. No driver installed is an empty list.
    pub enumerate: fn(&ExecutorPart) -> Result<Listing, Stop>,
    /// Starts the first device that fits the part.
    pub open: fn(&ExecutorPart) -> Opened,
}
