//! `gauntlet new`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Error, Exit};
use crate::input::{Problem, write_new};

/// `scenario.toml` is the last, so that a folder that is cut short is not yet a scenario.
const FILES: [(&str, &str); 4] = [
    ("kernel.cl", include_str!("starter/kernel.cl")),
    ("kernel.comp", include_str!("starter/kernel.comp")),
    ("kernel.hip", include_str!("starter/kernel.hip")),
    ("scenario.toml", include_str!("starter/scenario.toml")),
];

/// Make a scenario that runs at once, to start your own from
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet new my-suite/first
  gauntlet run --suite my-suite")]
pub struct Args {
    /// The scenario's folder
    name: PathBuf,
}

pub fn run(Args { name }: Args) -> Result<Exit, Error> {
    // The sources that a call which was cut short has written are kept.
    let is_done = |file: &str, text: &str| {
        let path = name.join(file);
        file != "scenario.toml" && path.is_file() && fs::read(path).is_ok_and(|old| old == text.as_bytes())
    };
    let left: Vec<_> =
        FILES.iter().filter(|(file, text)| !is_done(file, text)).map(|(file, text)| (name.join(file), text)).collect();
    if let Some((taken, _)) = left.iter().rfind(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Problem::in_file(taken, "is there already; choose another name").into());
    }
    left.iter().try_for_each(|(path, text)| write_new(path, text))?;
    let folder = if name.to_string_lossy().starts_with('-') { Path::new(".").join(&name) } else { name };
    let folder = folder.to_string_lossy();
    let quoted = crate::process::shell_quote(&folder);
    writeln!(io::stdout(), "Made a scenario in {folder}. To run it:\n  gauntlet run --suite {quoted}")?;
    Ok(Exit::Pass)
}
