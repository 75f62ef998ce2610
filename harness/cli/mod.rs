//! The command line. Each command has a file, with its `Args` and its `run`.

mod accept;
mod bisect;
mod check;
mod compare;
mod completions;
mod error;
mod export;
mod fetch;
mod import;
mod list;
mod merge;
mod new;
mod pack;
mod reduce;
mod report;
mod repro;
mod run;
mod schema;
mod targets;

use std::process::ExitCode;

use clap::Parser;

use crate::journal::Exit;
use error::Error;

/// A conformance suite for GPU compilers and drivers, made of bugs that really happened.
#[derive(Debug, Parser)]
#[command(name = "gauntlet", version)]
enum Cli {
    Targets(targets::Args),
    List(list::Args),
    Run(run::Args),
    Check(check::Args),
    Accept(accept::Args),
    Compare(compare::Args),
    Merge(merge::Args),
    Report(report::Args),
    Repro(repro::Args),
    Bisect(bisect::Args),
    Reduce(reduce::Args),
    Fetch(fetch::Args),
    Pack(pack::Args),
    New(new::Args),
    Schema(schema::Args),
    Import(import::Args),
    Export(export::Args),
    Completions(completions::Args),
}

pub fn main() -> ExitCode {
    let result = match Cli::parse() {
        Cli::Targets(args) => targets::run(args),
        Cli::List(args) => list::run(args),
        Cli::Run(args) => run::run(args),
        Cli::Check(args) => check::run(args),
        Cli::Accept(args) => accept::run(args),
        Cli::Compare(args) => compare::run(args),
        Cli::Merge(args) => merge::run(args),
        Cli::Report(args) => report::run(args),
        Cli::Repro(args) => repro::run(args),
        Cli::Bisect(args) => bisect::run(args),
        Cli::Reduce(args) => reduce::run(args),
        Cli::Fetch(args) => fetch::run(args),
        Cli::Pack(args) => pack::run(args),
        Cli::New(args) => new::run(args),
        Cli::Schema(args) => schema::run(args),
        Cli::Import(args) => import::run(args),
        Cli::Export(args) => export::run(args),
        Cli::Completions(args) => completions::run(args),
    };
    ExitCode::from(
        result
            .unwrap_or_else(|error| {
                eprintln!("error: {}", error.message);
                error.exit
            })
            .code(),
    )
}
