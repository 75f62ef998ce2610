//! Keeps the pinned glslang and SPIRV-Tools loaded, because starting glslang costs many times a compile.
//!
//! The libraries live in a child of the worker, apart from the driver, which may link other versions of them. That
//! child gives only what succeeds. After an error, a crash or too much memory the caller runs the program, whose
//! messages the expectations know. A hang is not tried again.

mod glslang;
mod spirv_tools;

use std::cell::RefCell;
use std::io::{self, BufReader};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub(super) use self::glslang::Shader;
use super::tool::{self, FROM_OUTSIDE, MAX_OUTPUT, TICK};
use super::{CompilerPart, SPIRV_TOOLS};
use crate::job::SpirvEnv;
use crate::process::{self, message};

/// The first argument of a process that is to hold the libraries. The second is their folder.
const MARKER: &str = "--gauntlet-spirv-tools";

/// What `glslangValidator`, `spirv-as`, `spirv-val` and `spirv-dis` do.
#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    Compile(Shader),
    Assemble(String, SpirvEnv),
    /// The module, its environment, and the functions that switch on the validator's options.
    Validate(ByteBuf, SpirvEnv, Vec<String>),
    Disassemble(ByteBuf),
}

/// This executable, by a path that holds under a target's wrapper.
static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

thread_local! {
    static RESIDENT: RefCell<Option<Resident>> = const { RefCell::new(None) };
}

/// Lets this worker start `program` to hold the libraries.
pub fn allow(program: PathBuf) {
    PROGRAM.get_or_init(|| program);
}

/// The process that holds the libraries, once there is one.
pub fn process_id() -> Option<u32> {
    RESIDENT.with_borrow(|resident| Some(resident.as_ref()?.child.id()))
}

/// Why the libraries gave no result.
pub(super) enum Declined {
    /// The program will do the task, or say what is wrong.
    Refused,
    /// By this signal.
    Crashed(String),
}

/// The output of `task`. Without one, the caller runs the command `argv`, which does the same.
pub(super) fn perform(compiler: &CompilerPart, task: &Task, argv: &[String]) -> Result<Vec<u8>, Declined> {
    let start = || Resident::start(PROGRAM.get()?, &compiler.validators.get(SPIRV_TOOLS)?.join("lib")).ok();
    let memory_limit = tool::memory_limit().map_err(|_| Declined::Refused)?;
    let mut resident = RESIDENT.take().or_else(start).ok_or(Declined::Refused)?;
    tool::log_command("# by its library:", argv);
    let Ok(output) = resident.ask(task, memory_limit) else { return Err(resident.end()) };
    RESIDENT.set(Some(resident));
    output.map(ByteBuf::into_vec).filter(|output| output.len() <= MAX_OUTPUT).ok_or(Declined::Refused)
}

/// Dropping it ends the process.
struct Resident {
    child: Child,
    socket: UnixStream,
}

impl Resident {
    fn start(program: &Path, libraries: &Path) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        Ok(Self {
            child: Command::new(program).arg(MARKER).arg(libraries).stdin(OwnedFd::from(theirs)).spawn()?,
            socket,
        })
    }

    /// The deadline is the main process's, which kills this child with its worker.
    fn ask(&mut self, task: &Task, most_mebibytes: u64) -> io::Result<Option<ByteBuf>> {
        message::send(&mut self.socket, task)?;
        while !process::is_readable(&self.socket, TICK) {
            if process::resident_bytes(self.child.id()).is_some_and(|bytes| bytes >> 20 >= most_mebibytes) {
                return Err(io::ErrorKind::OutOfMemory.into());
            }
        }
        message::receive(&mut BufReader::new(&self.socket))
    }

    fn end(mut self) -> Declined {
        let _ = self.child.kill();
        let is_crash = |signal| !FROM_OUTSIDE.contains(&signal);
        let crash = self.child.wait().ok().filter(|status| status.signal().is_some_and(is_crash));
        crash.map_or(Declined::Refused, |status| Declined::Crashed(process::describe(status)))
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// If this process was started to hold the libraries, serves its worker and never returns.
pub fn serve_if_resident() {
    let mut arguments = std::env::args_os().skip(1);
    if let (Some(marker), Some(folder)) = (arguments.next(), arguments.next())
        && marker == MARKER
    {
        // It ends when its worker closes the socket.
        let _ = serve(folder.as_ref());
        std::process::exit(0);
    }
}

fn serve(folder: &Path) -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (glslang, tools) = (glslang::Glslang::load(folder), spirv_tools::SpirvTools::load(folder));
    let mut tasks = BufReader::new(&socket);
    loop {
        let output = match message::receive(&mut tasks)? {
            Task::Compile(shader) => glslang.as_ref().and_then(|glslang| glslang.compile(&shader)),
            Task::Assemble(text, environment) => tools.as_ref().and_then(|tools| tools.assemble(&text, environment)),
            Task::Validate(module, environment, options) => {
                tools.as_ref().and_then(|tools| tools.validate(&module, environment, &options)).map(|()| Vec::new())
            }
            Task::Disassemble(module) => tools.as_ref().and_then(|tools| tools.disassemble(&module)),
        };
        message::send(&mut &socket, &output.map(ByteBuf::from))?;
    }
}

/// What a library has made, and its function that frees it.
struct Owned<T>(*mut T, unsafe extern "C" fn(*mut T));

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: this is the only owner, and the function is the library's own for this type.
            unsafe { self.1(self.0) }
        }
    }
}

/// # Safety
/// `words` must point at `count` words.
unsafe fn bytes_of(words: *const u32, count: usize) -> Vec<u8> {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(words.cast(), count * size_of::<u32>()) }.to_vec()
}
