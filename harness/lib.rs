//! A conformance suite for GPU compilers and drivers, made of bugs that really happened.
//!
//! Most people use the program, `gauntlet`. The library has one purpose: [`Tests`] puts a folder of
//! scenarios under `cargo test` and `cargo nextest run`.

mod accept;
mod backend;
mod cli;
mod discover;
mod emulator;
mod expectation;
mod fuzz;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod generator;
mod input;
mod job;
mod journal;
mod oracle;
mod pins;
mod plan;
mod process;
mod report;
mod run;
mod scenario;
mod targets;
mod triage;
mod worker;

pub use cli::libtest::Tests;
#[doc(hidden)]
pub use cli::main as program;
