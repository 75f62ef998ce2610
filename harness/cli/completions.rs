//! `gauntlet completions`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::{Cli, Error, Exit};
use crate::input::{Files, Problem, write_whole};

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
        write_pages(&folder)?;
    }
    if let Some(shell) = args.shell {
        // `generate` panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Cli::command(), "gauntlet", &mut script);
        io::stdout().write_all(&script)?;
    }
    Ok(Exit::Pass)
}

/// Replaces pages that this command wrote, and writes nothing if another file has the name of one.
fn write_pages(folder: &Path) -> Result<(), Error> {
    let stage = tempfile::tempdir()?;
    clap_mangen::generate_to(Cli::command(), stage.path())?;
    let mut pages = Vec::new();
    for staged in Files::Disk.walk(stage.path())? {
        let (path, page) = (folder.join(staged.file_name().unwrap_or_default()), Files::Disk.text(&staged)?);
        // The generator's preamble and the page's title are the same in every version.
        let title = format!(".TH {} ", staged.file_stem().unwrap_or_default().display());
        let heading = page.split_inclusive(&title).next().unwrap_or_default();
        if path.symlink_metadata().is_ok() && !Files::Disk.text(&path).is_ok_and(|old| old.starts_with(heading)) {
            return Err(Problem::in_file(&path, "was not written by gauntlet; choose another folder").into());
        }
        pages.push((path, page));
    }
    Ok(pages.iter().try_for_each(|(path, page)| write_whole(path, page))?)
}
