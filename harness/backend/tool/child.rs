//! Runs a tool within limits on its output and its memory. The deadline is the parent's.

use std::fs::File;
use std::io::{self, PipeReader, Read, Seek, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, iter};

use rustix::event::PollFlags;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use super::ending;
use crate::job::Stop;
use crate::process::{self, Log};

/// The most that a compiler may produce, in bytes.
pub const MAX_OUTPUT: usize = 64 << 20;
/// The memory that a compiler and its children may hold, in MiB, unless [`MEMORY_VARIABLE`] says otherwise.
const MAX_MEMORY: u64 = 4096;
const MEMORY_VARIABLE: &str = "GAUNTLET_COMPILER_MEMORY";
/// How often memory is looked at. Most compiles end before the first look.
pub const TICK: Duration = Duration::from_millis(100);

/// What a tool's standard output carries.
#[derive(Clone, Copy, PartialEq)]
pub enum Stdout {
    Output,
    Messages,
}

pub struct Ended {
    pub status: ExitStatus,
    pub output: Vec<u8>,
    /// The start and the end of what it printed.
    pub messages: String,
}

/// Runs `argv` on `input`. The command line and the messages go to the log as they come, so a hang has them too.
/// A tool that the machine failed, or that was killed from outside, gives [`Stop::Incomplete`].
pub fn run(argv: &[String], input: &[u8], stdout: Stdout) -> Result<Ended, Stop> {
    log_command("$", argv);
    let limit = memory_limit()?;
    let mut running = Running::start(argv, input, stdout, Box::new(io::stderr()))
        .map_err(|error| Stop::from_io(&format!("cannot start {}", argv[0]), &error))?;
    let ended = running.finish(|running| {
        if resident_bytes(running.child.id()) >> 20 < limit {
            return Ok(());
        }
        let _ = writeln!(io::stderr(), "stopped: it held more than {limit} MiB; {MEMORY_VARIABLE} sets that limit");
        Err(Stop::Crashed { how: "stopped at the memory limit".into(), output: running.messages.text() })
    })?;
    ending::interruption(&ended, input).map_or(Ok(ended), Err)
}

pub fn log_command(prompt: &str, argv: &[String]) {
    let quoted = shlex::try_join(argv.iter().map(String::as_str)).unwrap_or_default();
    let _ = io::stderr().write_all(format!("{prompt} {quoted}\n").as_bytes());
}

/// What a tool prints when it is asked a question, if it answers in time. The only error is [`Stop::Incomplete`].
pub(super) fn answer(argv: &[String], patience: Duration) -> Result<Option<String>, Stop> {
    let start = Instant::now();
    let ended = Running::start(argv, &[], Stdout::Messages, Box::new(io::sink()))
        .map_err(|error| Stop::from_io(&format!("cannot start {}", argv[0]), &error))
        .and_then(|mut tool| tool.finish(|_| if start.elapsed() < patience { Ok(()) } else { Err(Stop::Hung) }))
        .and_then(|ended| ending::interruption(&ended, &[]).map_or(Ok(ended), Err));
    match ended {
        Err(stop @ Stop::Incomplete(_)) => Err(stop),
        ended => Ok(ended.ok().filter(|ended| ended.status.success()).map(|ended| ended.messages)),
    }
}

pub(super) fn too_much_output() -> Stop {
    Stop::Invalid(format!("the output is larger than the limit of {} MiB", MAX_OUTPUT >> 20))
}

/// In MiB.
pub fn memory_limit() -> Result<u64, Stop> {
    let Some(value) = env::var_os(MEMORY_VARIABLE).filter(|value| !value.is_empty()) else { return Ok(MAX_MEMORY) };
    let mebibytes = value.to_str().and_then(|value| value.parse().ok()).filter(|&limit| limit > 0);
    mebibytes.ok_or_else(|| Stop::Error(format!("{MEMORY_VARIABLE} must be a number of MiB, not {}", value.display())))
}

/// Resident memory counts, and not address space: a build with a sanitizer reserves terabytes.
fn resident_bytes(pid: u32) -> u64 {
    iter::once(pid).chain(process::descendants(pid)).filter_map(process::resident_bytes).sum()
}

struct Running {
    child: Child,
    /// Readable once the child has ended. A container's seccomp filter may refuse it.
    exit: Option<OwnedFd>,
    /// Its output and its messages, each until it is closed.
    pipes: [Option<PipeReader>; 2],
    output: Vec<u8>,
    messages: Log,
    echo: Box<dyn Write>,
}

impl Running {
    fn start(argv: &[String], input: &[u8], stdout: Stdout, echo: Box<dyn Write>) -> io::Result<Self> {
        let (messages, stderr) = io::pipe()?;
        let (output, stdout) = match stdout {
            Stdout::Output => io::pipe().map(|(reader, writer)| (Some(reader), writer))?,
            Stdout::Messages => (None, stderr.try_clone()?),
        };
        let mut command = Command::new(&argv[0]);
        // Symbolising a stack dump takes seconds.
        command.args(&argv[1..]).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let child = command.stdin(in_memory(input)?).stdout(stdout).stderr(stderr).spawn()?;
        let exit = pidfd_open(Pid::from_child(&child), PidfdFlags::empty()).ok();
        Ok(Self { child, exit, pipes: [output, Some(messages)], output: Vec::new(), messages: Log::default(), echo })
    }

    /// Waits for the tool itself, and not for its pipes, which its children may hold open.
    /// `inspect` is called every [`TICK`], and may stop it.
    fn finish(&mut self, mut inspect: impl FnMut(&mut Self) -> Result<(), Stop>) -> Result<Ended, Stop> {
        let mut inspected = Instant::now();
        let status = loop {
            match self.child.try_wait() {
                Ok(Some(status)) => break status,
                Ok(None) => self.read(if self.exit.is_some() { TICK } else { Duration::from_millis(1) })?,
                Err(error) => return Err(Stop::from_io("cannot wait for the compiler", &error)),
            }
            if inspected.elapsed() >= TICK {
                inspect(self)?;
                inspected = Instant::now();
            }
        };
        // What it wrote last fits in the pipes.
        self.read(Duration::ZERO)?;
        Ok(Ended { status, output: std::mem::take(&mut self.output), messages: self.messages.text() })
    }

    /// Waits at most `limit` for output, and empties each pipe once.
    fn read(&mut self, limit: Duration) -> Result<(), Stop> {
        let [output, messages] = self.pipes.each_ref().map(|pipe| pipe.as_ref().map(AsFd::as_fd));
        let exit = self.exit.as_ref().map(AsFd::as_fd);
        let events = process::poll([output, messages, exit].map(|fd| (fd, PollFlags::IN)), Some(limit));
        for (index, pipe) in self.pipes.iter_mut().enumerate().filter(|(index, _)| events[*index]) {
            // A pipe holds 16 pages.
            let mut chunk = vec![0; 16 * rustix::param::page_size()];
            match pipe.as_mut().map(|pipe| pipe.read(&mut chunk)) {
                Some(Ok(0)) => *pipe = None,
                Some(Ok(length)) if index == 0 => self.output.extend_from_slice(&chunk[..length]),
                Some(Ok(length)) => {
                    self.messages.push(&chunk[..length]);
                    let _ = self.echo.write_all(&chunk[..length]);
                }
                Some(Err(_)) | None => {}
            }
        }
        if self.output.len() > MAX_OUTPUT { Err(too_much_output()) } else { Ok(()) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            process::kill_descendants(self.child.id());
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

/// A file with these contents that is on no disk. Unlike a pipe, it needs no one to feed it.
fn in_memory(contents: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create(c"input", MemfdFlags::CLOEXEC)?);
    file.write_all(contents)?;
    file.rewind()?;
    Ok(file)
}
