//! Runs compilers and validators that are programs. Each call is one process.

mod child;
mod ending;
mod version;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use self::child::memory_limit;
pub(super) use self::child::{MAX_OUTPUT, Stdout, TICK, log_command, run};
pub(super) use self::ending::{FROM_OUTSIDE, LACKS, ignored, judge};
pub(super) use self::version::identify;
use crate::job::{CodeKind, SpirvEnv, Stop};

/// A compiler, its arguments and its standard input. No name or path of a scenario is among the arguments.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub tool: PathBuf,
    /// All but the output file. More may be pushed.
    pub args: Vec<String>,
    /// The flag before the output file.
    pub output_flag: &'static str,
    /// The prelude, if the language has one, and the source.
    pub input: Vec<u8>,
    /// SPIR-V is binary, and the others are assembly.
    pub makes: CodeKind,
    /// The environment that SPIR-V is for.
    pub environment: SpirvEnv,
    /// The processor and the `+features` that were asked for.
    pub asked: Vec<String>,
    /// The command that assembles AMDGPU's output from standard input, but for `-o`. Empty where there is none.
    pub assembler: Vec<String>,
}

impl Invocation {
    /// The whole command line, writing to the file `output`. Assembly may go to `-`.
    pub fn argv(&self, output: &str) -> Vec<String> {
        let mut argv = vec![self.tool.display().to_string()];
        argv.extend(self.args.iter().cloned());
        argv.extend([self.output_flag, output].map(String::from));
        argv
    }

    /// The tool's file name, such as `llc`.
    pub fn name(&self) -> String {
        self.tool.file_name().unwrap_or_default().display().to_string()
    }

    /// The same, with `new` for each argument that is `old`.
    pub(super) fn replacing(&self, old: &str, new: &[&str]) -> Self {
        let args = self.args.iter().flat_map(|arg| if arg == old { new.to_vec() } else { vec![arg.as_str()] });
        Self { args: args.map(String::from).collect(), ..self.clone() }
    }

    /// The same, with a file in place of standard input.
    pub fn reading(&self, file: &str) -> Self {
        let mut reading = self.replacing("-", &[]).replacing("--stdin", &[]);
        reading.args.push(file.into());
        reading
    }

    /// Runs it only for what it prints.
    pub(super) fn messages(&self) -> Result<String, Stop> {
        Ok(child::run(&self.argv("-"), &self.input, child::Stdout::Output)?.messages)
    }

    /// Runs it, and returns its output.
    pub(super) fn run(&self) -> Result<Vec<u8>, Stop> {
        if self.makes != CodeKind::Spirv {
            let ended = child::run(&self.argv("-"), &self.input, child::Stdout::Output)?;
            return ending::judge(&ended, &self.asked).map(|()| ended.output);
        }
        // glslang prints its messages on standard output, so SPIR-V goes to a file.
        let folder = tempfile::tempdir().map_err(unusable_folder)?;
        let file = folder.path().join("output.spv");
        let ended = child::run(&self.argv(&file.to_string_lossy()), &self.input, child::Stdout::Messages)?;
        // On a full disk glslang and spirv-as leave a short file, and may not say why.
        fs::write(folder.path().join("probe"), [0]).map_err(unusable_folder)?;
        ending::judge(&ended, &self.asked)?;
        match read_within_limit(&file).map_err(unusable_folder)? {
            code if code.len() > MAX_OUTPUT => Err(child::too_much_output()),
            code => Ok(code),
        }
    }
}

pub(super) fn unusable_folder(error: io::Error) -> Stop {
    Stop::from_io("cannot use the temporary folder", &error)
}

fn read_within_limit(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path.is_file() {
        File::open(path)?.take(MAX_OUTPUT as u64 + 1).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// A list of arguments, from anything that can be printed.
macro_rules! args {
    ($($arg:expr),* $(,)?) => { vec![$($arg.to_string()),*] };
}
pub(super) use args;
