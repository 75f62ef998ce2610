//! A conformance suite for GPU compilers and drivers.

mod backend;
mod cli;
mod expectation;
mod input;
mod job;
mod journal;
mod oracle;
mod process;
mod report;
mod run;
mod scenario;
mod targets;

#[doc(hidden)]
pub use cli::main as program;
