//! The process boundary. A worker is this executable started again; all driver code runs there,
//! and the parent owns the deadlines.

mod backtrace;
mod debug;
mod interrupt;
mod link;
mod protocol;
mod serve;
mod shortage;

pub use debug::{perform_in_foreground, run_in_foreground};
pub use interrupt::{catch_signals, interrupted};
pub use serve::serve_if_worker;
pub use shortage::Incomplete;

use std::borrow::Cow;
use std::io::{self, BufReader, PipeReader, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, mem, thread};

use crate::backend::{Identity, Listing};
use crate::input::is_shortage;
use crate::job::{Observation, Part, Phase, Stop, Work};
use crate::process::{self, Log, message};
use crate::targets::Target;
use link::{Cutoff, Link, Progress};
use protocol::{MARKER, Reply, Request};

/// How long a killed worker may take to go. One that is stuck in the kernel is left behind.
const REAPING: Duration = Duration::from_millis(700);

/// How long each phase may take.
#[derive(Clone, Copy, Debug)]
pub struct Deadlines {
    pub init: Duration,
    /// Compiling, and executing, each time that either begins.
    pub work: Duration,
}

impl Default for Deadlines {
    fn default() -> Self {
        Self { init: Duration::from_secs(60), work: Duration::from_secs(60) }
    }
}

impl Deadlines {
    pub fn of(self, phase: Phase) -> Duration {
        match phase {
            Phase::Compile | Phase::Execute => self.work,
            Phase::Init | Phase::Validate | Phase::Check => self.init,
        }
    }
}

/// The parent's handle on a worker. Dropping it kills the worker and all that it started.
pub struct Worker {
    /// `None` once it has been killed.
    child: Option<Child>,
    socket: UnixStream,
    /// `None` once every writer has closed it.
    output: Option<PipeReader>,
    log: Log,
    scratch: tempfile::TempDir,
    /// [`process::oom_kills`] when it started.
    oom_kills: Option<u64>,
}

impl Worker {
    /// Starts a process in the target's environment. No driver is loaded yet, so a failure is not the target's.
    pub fn spawn(target: &Target) -> Result<Self, Stop> {
        Self::try_spawn(target).map_err(|error| match target.wrapper.first() {
            Some(wrapper) => Stop::from_io(&format!("cannot start the wrapper {wrapper}"), &error),
            None => Stop::Incomplete(format!("cannot start a worker: {error}")),
        })
    }

    fn try_spawn(target: &Target) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_nonblocking(true)?;
        let (output, printed) = io::pipe()?;
        let scratch = tempfile::Builder::new().prefix("gauntlet-").tempdir()?;
        // Unlike the executable's path, this still names the same program after it has been rebuilt.
        let program = format!("/proc/{}/exe", std::process::id());
        let mut command = Command::new(target.wrapper.first().map_or("/proc/self/exe", String::as_str));
        match target.wrapper.split_first() {
            Some((_, arguments)) => command.args(arguments).arg(&program),
            None => command.arg0(env::args_os().next().unwrap_or_default()),
        };
        command.arg(MARKER).arg(scratch.path()).arg(program);
        set_environment(&mut command, target, scratch.path());
        command.process_group(0);
        let oom_kills = process::oom_kills();
        let child = command.stdin(OwnedFd::from(theirs)).stdout(printed.try_clone()?).stderr(printed).spawn()?;
        Ok(Self { child: Some(child), socket, output: Some(output), log: Log::default(), scratch, oom_kills })
    }

    /// Lists the devices of the target's driver.
    pub fn enumerate(&mut self, target: &Target, deadlines: Deadlines) -> Result<Listing, Stop> {
        let Some(executor) = &target.parts.executor else { return Ok(Listing::default()) };
        let listing = self.devices(&Request::Enumerate(Cow::Borrowed(executor)), deadlines)?;
        // A driver that cannot write its files may list nothing, and report no error.
        self.check_room()?;
        Ok(listing)
    }

    /// Starts the target's compiler or driver.
    pub fn open(&mut self, target: &Target, deadlines: Deadlines) -> Result<Identity, Stop> {
        self.devices(&Request::Open(Cow::Borrowed(&target.parts)), deadlines)?.devices.pop().ok_or_else(out_of_turn)
    }

    fn devices(&mut self, request: &Request, deadlines: Deadlines) -> Result<Listing, Stop> {
        let mut progress = Progress::default();
        let stop = match self.exchange(request, &mut progress, deadlines) {
            Ok(Reply::Devices(Ok(listing))) => return Ok(listing),
            Ok(Reply::Devices(Err(stop))) | Err(stop) => stop,
            Ok(_) => out_of_turn(),
        };
        self.check_room()?;
        Err(self.blame(stop, 0, progress.growth))
    }

    /// Performs `work` on the open target. A worker that dies or passes a deadline is an observation too.
    pub fn perform(&mut self, work: &Work, deadlines: Deadlines) -> Observation {
        let mut progress = Progress::default();
        progress.enter(Phase::Compile, Part::Executor);
        let mut seen = match self.exchange(&Request::Perform(Cow::Borrowed(work)), &mut progress, deadlines) {
            Ok(Reply::Performed(seen)) => *seen,
            other => {
                let (phase, part, stop) =
                    (progress.phase, progress.part, Some(other.err().unwrap_or_else(out_of_turn)));
                Observation { phase, part, stop, submitted: phase == Phase::Execute, ..Observation::default() }
            }
        };
        let images = work.images.iter().map(|image| image.bytes.len());
        let case_bytes = work.buffers.iter().map(|buffer| buffer.bytes.len()).chain(images).sum::<usize>();
        seen.is_optimised = work.programs.iter().any(|program| !program.passes.is_empty());
        seen.stop = seen.stop.map(|stop| self.blame(stop, case_bytes as u64, progress.growth));
        seen
    }

    /// Turns a failure that the machine or the scheduler caused into [`Stop::Incomplete`].
    fn blame(&mut self, stop: Stop, case_bytes: u64, growth: u64) -> Stop {
        let oom_killer_ran = matches!(stop, Stop::Crashed { .. }) && process::oom_kills() > self.oom_kills;
        let memory = shortage::Memory { case_bytes, growth, is_limited: process::has_memory_limit(), oom_killer_ran };
        shortage::cause(&stop, &self.log.text(), memory).map_or(stop, Stop::Incomplete)
    }

    /// Fails if its temporary folder is full. Drivers then fail in every way, so no failure can be believed.
    pub fn check_room(&self) -> Result<(), Incomplete> {
        if shortage::is_full(self.scratch.path()) {
            return Err(Incomplete(format!(
                "the temporary folder {} is full; TMPDIR names another",
                env::temp_dir().display()
            )));
        }
        Ok(())
    }

    /// What it has printed since this was last called.
    pub fn take_log(&mut self) -> String {
        mem::take(&mut self.log).text()
    }

    pub fn is_alive(&self) -> bool {
        self.child.as_ref().is_some_and(|child| !process::has_ended(child.id()))
    }

    /// The shared libraries that it has loaded, without kernels that a driver built as libraries.
    pub fn libraries(&self) -> Vec<String> {
        let mut libraries = self.child.as_ref().map(|child| process::libraries(child.id())).unwrap_or_default();
        let built = |path: &String| {
            let name = path.rsplit('/').next().unwrap_or_default();
            Path::new(path).starts_with(self.scratch.path()) || !(name.starts_with("lib") || name.contains('_'))
        };
        libraries.retain(|path| !built(path) && !path.contains("/kcache/"));
        libraries
    }

    /// Sends a request and waits for its answer. On any failure the worker is killed.
    fn exchange(&mut self, request: &Request, progress: &mut Progress, deadlines: Deadlines) -> Result<Reply, Stop> {
        let answer = converse(Link { worker: self, progress, deadlines }, request);
        let stop = match (answer, progress.cutoff) {
            (Ok(Reply::Shortage(why)), _) => Stop::Incomplete(why),
            (Ok(reply), _) => {
                self.read_log();
                return Ok(reply);
            }
            (Err(_), Some(Cutoff::Interrupted)) => Stop::Incomplete("the run was interrupted".into()),
            (Err(_), Some(Cutoff::Deadline)) => Stop::Hung,
            (Err(_), Some(Cutoff::MemoryLimit)) => {
                self.kill();
                Stop::Crashed { how: "stopped at the memory limit".into(), output: self.log.text() }
            }
            (Err(error), None) if is_shortage(&error) => Stop::from_io("cannot receive the results", &error),
            (Err(_), None) => self.crashed(),
        };
        self.kill();
        Err(stop)
    }

    /// Reads what has been printed, up to one full pipe, so that a flood cannot hold off a deadline.
    fn read_log(&mut self) {
        let Some(output) = &mut self.output else { return };
        if !process::is_readable(&*output, Duration::ZERO) {
            return;
        }
        let mut chunk = [0; 64 << 10];
        match output.read(&mut chunk) {
            Ok(0) => self.output = None,
            Ok(length) => self.log.push(&chunk[..length]),
            Err(_) => {}
        }
    }

    /// Says how a worker ended that had no request.
    pub fn died_idle(&mut self) -> Stop {
        let stop = self.crashed();
        self.blame(stop, 0, 0)
    }

    /// Says how a worker ended that no longer answers.
    fn crashed(&mut self) -> Stop {
        // Its socket closes a moment before its exit status is there to be read.
        wait_until(REAPING, || !self.is_alive());
        let running = self.is_alive();
        let status = self.kill().filter(|_| !running);
        let how = status.map_or_else(|| "the worker stopped answering".to_owned(), process::describe);
        self.log.push(backtrace::read(self.scratch.path()).as_bytes());
        Stop::Crashed { how, output: self.log.text() }
    }

    /// Kills the worker without asking its driver to clean up, which blocks after a hang.
    fn kill(&mut self) -> Option<ExitStatus> {
        let mut child = self.child.take()?;
        process::kill_family(child.id());
        let ended = wait_until(REAPING, || process::has_ended(child.id()));
        self.read_log();
        if ended {
            return child.wait().ok();
        }
        self.log.push(b"\nthe worker did not end when it was killed, and was left behind\n");
        let _ = thread::Builder::new().spawn(move || child.wait());
        None
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Sends a request, and follows the worker's progress until it answers.
fn converse(mut link: Link, request: &Request) -> io::Result<Reply> {
    // A worker that could not take the request may have said why before it ended. Any other failure shows again below.
    let _ = message::send(&mut link, request);
    protocol::receive_answer(&mut BufReader::new(link), |link, phase, part| link.get_mut().progress.enter(phase, part))
}

fn set_environment(command: &mut Command, target: &Target, scratch: &Path) {
    for (name, _) in env::vars_os().filter(|(name, _)| !target.inherits(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command.env("TMPDIR", scratch).envs(target.own_variables());
}

fn out_of_turn() -> Stop {
    Stop::Error("the worker answered out of turn".into())
}

/// Whether `condition` came to hold within `limit`.
fn wait_until(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > limit {
            return false;
        }
        thread::sleep(Duration::from_micros(200).max(start.elapsed() / 4));
    }
    true
}
