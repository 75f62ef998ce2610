//! What a compiler is, and the offline ones. hiprtc and NVRTC lie beside their runtimes.

pub(super) mod glslang;
pub(super) mod headers;
pub(super) mod llvm;

use std::path::Path;

use super::code::Code;
use super::tool::Invocation;
use super::{Api, CompilerPart, Identity, Recorder};
use crate::job::{CodeKind, Language, Program, Stop, Work};
use crate::pins::Pin;

/// A started compiler.
pub trait Compiler {
    fn identity(&self) -> Identity;

    /// Compiles one program. The validator of the code's kind sees the result next.
    fn compile(&self, request: &Request, recorder: &mut Recorder) -> Result<Code, Stop>;

    /// Links the stages of a pipeline, each of which has compiled. Most compilers leave that to the driver.
    fn link(&self, _stages: &[Request]) -> Result<(), Stop> {
        Ok(())
    }
}

pub struct Request<'a> {
    pub work: &'a Work,
    pub program: &'a Program,
    /// The processor. `None` takes the compiler's default.
    pub arch: Option<&'a str>,
}

/// The compiles that link a program with the device libraries.
pub struct Linking {
    /// Makes the bitcode of the harness's own library, if the program calls that.
    pub library: Option<Invocation>,
    pub program: Invocation,
}

pub type Opened = Result<Box<dyn Compiler>, Stop>;
type Invoke = fn(&CompilerPart, &Request) -> Result<Invocation, Stop>;

/// All that the harness knows of a family of compilers.
pub struct CompilerEntry {
    /// The API and the driver by which expectations match it.
    pub api: Api,
    pub driver: &'static str,
    /// How the names of its pins start.
    pub pins: &'static [&'static str],
    /// Its programs, the main one first. A compiler that is a library has none.
    pub programs: &'static [&'static str],
    /// The path of that library within a pin.
    pub library: Option<&'static str>,
    /// The languages that a copy of it takes. There are none if the source does not hold it.
    pub languages: fn(Source) -> Vec<Language>,
    /// The kinds of code that it makes of a language for an executor.
    pub makes: fn(Language) -> &'static [CodeKind],
    /// The user's flags, as the tool for a language takes them.
    pub flags_for: fn(&[String], Language) -> Vec<String>,
    /// The command line of a compiler that is a program.
    pub invocation: Option<Invoke>,
    /// How it links a program that leaves these symbols undefined, given the file for [`Linking::library`]'s output.
    pub linking: fn(&CompilerPart, &Request, &[String], &Path) -> Option<Linking>,
    pub open: fn(&CompilerPart) -> Opened,
}

/// Where a compiler comes from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Pin(&'static Pin),
    /// The user's folder or library.
    Path(&'a Path),
    System,
}

impl Source<'_> {
    pub fn pin(self) -> Option<&'static Pin> {
        if let Self::Pin(pin) = self { Some(pin) } else { None }
    }

    /// Whether it has a program, which a pin gets from `package`.
    fn has(self, program: &str, package: &str) -> bool {
        match self {
            Self::Pin(pin) => pin.has(package),
            Self::Path(folder) => folder.join("bin").join(program).is_file(),
            Self::System => which::which(program).is_ok(),
        }
    }
}
