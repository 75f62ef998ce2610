//! `gauntlet schema`.

use std::io::{self, Write};

use super::{Error, Exit};

/// Print the JSON Schema of scenario.toml, for completion in an editor
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet schema > scenario.schema.json

Then start a scenario.toml with the line `#:schema path/to/scenario.schema.json`.")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Exit, Error> {
    writeln!(io::stdout(), "{:#}", crate::scenario::schema())?;
    Ok(Exit::Pass)
}
