//! The command line. Each command has a file, with its `Args` and its `run`.

mod accept;
mod bisect;
mod check;
mod choose;
mod compare;
mod completions;
mod debug;
mod downloads;
mod error;
mod export;
mod fetch;
mod fuzz;
mod import;
pub mod libtest;
mod list;
mod merge;
mod new;
mod pack;
mod reduce;
mod report;
mod repro;
mod run;
mod schema;
mod select;
mod setup;
mod subject;
mod targets;

use std::process::ExitCode;

use clap::Parser;

use crate::journal::Exit;
use error::Error;

/// A conformance suite for GPU compilers and drivers, made of bugs that really happened.
#[derive(Debug, Parser)]
#[command(
    name = "gauntlet",
    version,
    after_help = "Examples:
  gauntlet run                       run the suite on every device of this machine
  gauntlet run --require hardware    the same as a release gate, which needs a card
  gauntlet targets                   what it can run on, and how to get what is missing
  gauntlet run --target history      watch old compilers fail the tests

Exit status:
  0  the gate passes
  1  the gate fails: a regression, a broken scenario, nothing ran, or a requirement is unmet
  2  usage error, or `check` found an error
  3  no regression, and known failures now pass
  4  no regression, but incomplete, so worth a retry"
)]
enum Cli {
    Targets(targets::Args),
    List(list::Args),
    Run(run::Args),
    Check(check::Args),
    Accept(accept::Args),
    Compare(compare::Args),
    Merge(merge::Args),
    Report(report::Args),
    Debug(debug::Args),
    Repro(repro::Args),
    Bisect(bisect::Args),
    Reduce(reduce::Args),
    Fuzz(fuzz::Args),
    Fetch(fetch::Args),
    Pack(pack::Args),
    New(new::Args),
    Schema(schema::Args),
    Import(import::Args),
    Export(export::Args),
    Completions(completions::Args),
}

pub fn main() -> ExitCode {
    crate::worker::serve_if_worker();
    let result = match Cli::parse() {
        Cli::Targets(args) => targets::run(args),
        Cli::List(args) => list::run(args),
        Cli::Run(args) if args.git_bisect.is_some() => return run::for_git_bisect(args),
        Cli::Run(args) => run::run(args),
        Cli::Check(args) => check::run(args),
        Cli::Accept(args) => accept::run(args),
        Cli::Compare(args) => compare::run(args),
        Cli::Merge(args) => merge::run(args),
        Cli::Report(args) => report::run(args),
        Cli::Debug(args) => debug::run(args),
        Cli::Repro(args) => repro::run(args),
        Cli::Bisect(args) => bisect::run(args),
        Cli::Reduce(args) => reduce::run(args),
        Cli::Fuzz(args) => fuzz::run(args),
        Cli::Fetch(args) => fetch::run(args),
        Cli::Pack(args) => pack::run(args),
        Cli::New(args) => new::run(args),
        Cli::Schema(args) => schema::run(args),
        Cli::Import(args) => import::run(args),
        Cli::Export(args) => export::run(args),
        Cli::Completions(args) => completions::run(args),
    };
    ExitCode::from(result.unwrap_or_else(Error::report).code())
}
