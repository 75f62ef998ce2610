//! The part of `repro.sh` that finds the tools on the reader's machine, and says how to get those that are missing.

use std::path::Path;

use super::private::Private;
use crate::backend::Parts;
use crate::pins::{Cache, Pin};

pub const GET_AMBER: &str = "To get Amber: git clone https://github.com/google/amber && cd amber && \
    ./tools/git-sync-deps && cmake -B out && cmake --build out, and set AMBER to the full path of out/amber.";
pub const GET_PIGLIT: &str = "To get cl-program-tester: apt install piglit, or set CL_PROGRAM_TESTER to your own.";
pub const GET_GAUNTLET: &str = "To get gauntlet: cargo install --locked --path . in a checkout of gpu-gauntlet.";

const FIND_PACKAGES: &str = r#"# Prints the folder of some conda packages: the one here, or else the one that was used.
packages() {
  [ -d "$1" ] && echo "$PWD/$1" && return
  [ -d "$2" ] || echo "To get $1, run in $PWD: micromamba create --prefix ./$1 --channel conda-forge $3" >&2
  echo "$2"
}"#;

pub struct Tools<'a> {
    pub private: &'a Private,
    /// The target's pins, each with its folder.
    pins: Vec<(&'static Pin, String)>,
    pub lines: Vec<String>,
}

fn variable(name: &str) -> String {
    name.to_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

impl<'a> Tools<'a> {
    pub fn new(parts: &Parts, cache: &Cache, private: &'a Private) -> Self {
        let pins = parts.pins().into_iter().filter_map(|pin| Pin::named(&pin));
        Self {
            private,
            pins: pins.map(|pin| (pin, cache.prefix(pin).display().to_string())).collect(),
            lines: Vec::new(),
        }
    }

    pub fn add(&mut self, line: String) {
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }

    /// One word for the shell. The folder of a pin in it becomes a variable, which finds the reader's own copy.
    pub fn word(&mut self, word: &str) -> String {
        let found =
            self.pins.iter().find_map(|(pin, folder)| Some((*pin, folder.clone(), word.split_once(&**folder)?)));
        let Some((pin, folder, (before, after))) = found else { return self.private.quote(word) };
        let (name, folder) = (format!("{}_PREFIX", variable(&pin.name)), self.private.quote(&folder));
        self.add(FIND_PACKAGES.into());
        self.add(format!("{name}=$(packages {} {folder} '{}')", pin.name, specifications(pin)));
        let [before, after] = [before, after].map(|text| if text.is_empty() { String::new() } else { self.word(text) });
        format!("{before}\"${name}\"{after}")
    }

    /// Sets a variable to a tool: the user's choice, or else the one that was used, or else the one on the search path.
    pub fn tool(&mut self, path: &str) -> String {
        let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        let (variable, used) = (variable(&name), self.word(path));
        self.add(format!("[ -n \"${variable}\" ] || {variable}=$(command -v {used} || echo {name})"));
        format!("\"${variable}\"")
    }
}

/// The conda packages that hold a pin's tools.
fn specifications(pin: &'static Pin) -> String {
    const WANTED: &str = "llvm-tools clang glslang spirv-tools mesa-lavapipe pocl-cpu hip-runtime-amd lld \
        rocm-device-libs cuda-nvcc-tools cuda-nvvm-tools cuda-nvrtc intel-opencl-rt";
    let specification = |file: &str| {
        let mut parts = file.rsplitn(3, '-').skip(1);
        let (version, name) = (parts.next()?, parts.next()?);
        WANTED.split(' ').any(|wanted| wanted == name).then(|| format!("{name}={version}"))
    };
    pin.packages().filter_map(|package| specification(package.file_name())).collect::<Vec<_>>().join(" ")
}
