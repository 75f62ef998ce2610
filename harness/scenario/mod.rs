//! Files to jobs. Every format gives a [`Scenario`], whose cases lower to [`Job`]s on demand.

mod amber;
mod declared;
mod extract;
mod fingerprint;
mod kind;
mod load;
mod lone;
mod name;
mod native;
mod number;
mod piglit;
mod png;
mod record;
mod source;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use globset::GlobSet;

use crate::input::{Files, Problem};
use crate::job::{Job, Language, words};
pub use extract::{as_piglit, extract, with_program};
use fingerprint::Fingerprint;
pub use lone::LoneSource;
pub use name::name_from;
use name::{is_plain, processor, unknown};
pub use native::schema;
pub use number::{MIX_STEP, mix};
pub use record::{Inexpressible, TestFiles};

/// The most bytes that the buffers of one case may take together. A fuzzer needs every input to be quick.
const MAX_BUFFER_BYTES: usize = if cfg!(fuzzing) { 1 << 20 } else { 1 << 30 };

/// The cases of one `scenario.toml`, one script or one lone source.
#[derive(Clone, Default)]
pub struct Scenario {
    /// The first part of its tests' names, such as `memory/stack-array`.
    pub name: String,
    pub file: PathBuf,
    pub title: String,
    pub bugs: Vec<String>,
    pub tags: Vec<String>,
    /// How the bug that the title names shows. Without it, the scenario is a guard.
    pub symptom: Option<Symptom>,
    /// The cases that are written to show that bug. With none, every case is.
    pub triggers: GlobSet,
    pub cases: Vec<Case>,
}

words! {
    /// How a bug shows.
    Symptom {
        WrongValue = "wrong-value",
        Hang = "hang",
        Crash = "crash",
        InvalidCode = "invalid-code",
        IsaRule = "isa-rule",
    }
}

impl Symptom {
    pub const EACH: [Self; 5] = [Self::WrongValue, Self::Hang, Self::Crash, Self::InvalidCode, Self::IsaRule];
}

/// One job in one language for one processor. With a target it makes a test.
#[derive(Clone)]
pub struct Case {
    /// The part of a test's name between the scenario and the target: `<case>.<ext>[.<arch>]`.
    pub name: String,
    pub needs: Needs,
    /// Replaces the deadlines of compiling and executing.
    pub timeout: Option<Duration>,
    /// Whether it is a throughput test, which runs alone on hardware and when it is measured.
    pub throughput: bool,
    /// Whether it is a source with no scenario, whose job already has what [`LoneSource`] says.
    pub is_lone: bool,
    /// Builds the job. Buffers are filled only now, so that a plan of any size stays small.
    pub lower: Arc<dyn Fn() -> Result<Job, Problem> + Send + Sync>,
    /// What the loader read. An Amber script has none, since its file is its only case.
    record: Option<Arc<dyn record::Record>>,
}

/// What decides the targets on which a case is a test.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// `None` for a file that could not be loaded, which is an `error` on every target.
    pub language: Option<Language>,
    pub arch: Option<String>,
    /// Whether it makes sense only on a driver, so that offline compilers leave it out.
    pub driver: bool,
    /// Whether it launches a kernel. The emulator takes no other case.
    pub launches: bool,
    /// An older LLVM skips it.
    pub min_llvm: Option<u32>,
    /// Why it is a skip on every target, if it is.
    pub skip: Option<String>,
}

impl Case {
    pub fn new(name: String, needs: Needs, lower: impl Fn() -> Result<Job, Problem> + Send + Sync + 'static) -> Self {
        Self { name, needs, timeout: None, throughput: false, is_lone: false, lower: Arc::new(lower), record: None }
    }
}

/// A folder or file of scenarios.
#[derive(Clone, Debug)]
pub struct Root {
    pub files: Files,
    pub path: PathBuf,
}

/// All that was loaded from some roots.
#[derive(Clone, Default)]
pub struct Suite {
    /// Sorted by name. A file that could not be loaded is here too, with one case that cannot be lowered.
    pub scenarios: Vec<Scenario>,
    /// All that is wrong in the files.
    pub problems: Vec<Problem>,
    /// A hash of everything that defines the scenarios, wherever they lie.
    pub digest: String,
}
