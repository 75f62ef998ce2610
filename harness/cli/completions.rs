//! `gauntlet completions`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::CommandFactory;

use super::{Cli, Error, Exit};
use crate::input::Problem;

/// Print completions for a shell, or write the manual pages
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet completions bash > ~/.local/share/bash-completion/completions/gauntlet
  gauntlet completions --man ~/.local/share/man/man1")]
pub struct Args {
    /// The shell to print completions for
    #[arg(required_unless_present = "man")]
    shell: Option<clap_complete::Shell>,
    /// Write gauntlet.1, and a page for each command, into this folder
    #[arg(long, value_name = "DIR")]
    man: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    if let Some(folder) = args.man {
        let written = std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
        written.map_err(|error| Problem::unwritable(&folder, &error))?;
    }
    if let Some(shell) = args.shell {
        // `generate` panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Cli::command(), "gauntlet", &mut script);
        io::stdout().write_all(&script)?;
    }
    Ok(Exit::Pass)
}
