//! `gauntlet new`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Error, Exit};
use crate::input::{Problem, write_new};
use crate::job::EXTENSIONS;

/// The files of a starter. `scenario.toml` is the last, so that a folder that is cut short is not yet a scenario.
macro_rules! starter {
    ($folder:literal: $($file:literal),*) => {
        &[$(($file, include_str!(concat!("starter/", $folder, "/", $file))),)*]
    };
}

/// The extensions of tests, besides those of sources.
const TEST_EXTENSIONS: [&str; 5] = ["amber", "vkscript", "shader_test", "program_test", "toml"];

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Kind {
    /// A kernel over buffers, in OpenCL C, GLSL and HIP
    Kernel,
    /// A blended draw with a vertex attribute, in GLSL
    Draw,
    /// A filtered texture and a storage image, in OpenCL C and GLSL
    Texture,
}

impl Kind {
    fn files(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Kernel => starter!("kernel": "kernel.cl", "kernel.comp", "kernel.hip", "scenario.toml"),
            Self::Draw => starter!("draw": "shader.vert", "shader.frag", "scenario.toml"),
            Self::Texture => starter!("texture": "kernel.cl", "kernel.comp", "scenario.toml"),
        }
    }
}

/// Make a scenario that runs at once, to start your own from
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet new my-suite/first
  gauntlet new my-suite/blend --kind draw
  gauntlet run --suite my-suite")]
pub struct Args {
    /// The scenario's folder
    name: PathBuf,
    /// What the scenario tests
    #[arg(long, value_enum, default_value = "kernel")]
    kind: Kind,
}

pub fn run(Args { name, kind }: Args) -> Result<Exit, Error> {
    let mut extensions = EXTENSIONS.iter().map(|(extension, ..)| *extension).chain(TEST_EXTENSIONS);
    if name.extension().is_some_and(|own| extensions.any(|known| own.eq_ignore_ascii_case(known))) {
        let why = "is the name of a file, but `new` makes a folder with a scenario.toml and its sources; \
            leave out the extension, and choose an example with --kind";
        return Err(Problem::in_file(&name, why).into());
    }
    // The sources that a call which was cut short has written are kept.
    let is_done = |file: &str, text: &str| {
        let path = name.join(file);
        file != "scenario.toml" && path.is_file() && fs::read(path).is_ok_and(|old| old == text.as_bytes())
    };
    let left: Vec<_> = kind
        .files()
        .iter()
        .filter(|(file, text)| !is_done(file, text))
        .map(|(file, text)| (name.join(file), text))
        .collect();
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
