//! The process boundary. A worker is this executable started again; all driver code runs there,
//! and the parent owns the deadlines.

mod interrupt;
mod protocol;
mod serve;

pub use interrupt::{catch_signals, interrupted};
pub use serve::serve_if_worker;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, mem, thread};

use crate::backend::toolchain::memory_limit;
use crate::job::{Observation, Part, Phase, Stop, Work};
use crate::process::{self, Log};
use crate::targets::catalog::is_driver_variable;
use crate::targets::{Identity, Listing, Target};
use protocol::{MARKER, Reply, Request};

/// How often a wait looks for an interruption, and for a worker that died with its socket left open.
const TICK: Duration = Duration::from_millis(100);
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

/// The driver variables that a target's workers have.
pub fn environment(target: &Target) -> BTreeMap<String, String> {
    let inherited = env::vars_os()
        .filter(|_| target.inherits_environment())
        .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()))
        .filter(|(name, _)| is_driver_variable(name));
    inherited.chain(target.env.clone()).collect()
}

/// The parent's handle on a worker. Dropping it kills the worker and all that it started.
pub struct Worker {
    /// `None` once it has been killed.
    child: Option<Child>,
    socket: UnixStream,
    received: Vec<u8>,
    /// `None` once every writer has closed it.
    output: Option<PipeReader>,
    log: Log,
    scratch: tempfile::TempDir,
}

impl Worker {
    /// Starts a process in the target's environment. No driver is loaded yet.
    pub fn spawn(target: &Target) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_nonblocking(true)?;
        let (output, printed) = io::pipe()?;
        let scratch = tempfile::Builder::new().prefix("gauntlet-").tempdir()?;
        // Unlike the executable's path, this still names the same program after it has been rebuilt.
        let mut command = Command::new("/proc/self/exe");
        command.arg0(env::args_os().next().unwrap_or_default()).arg(MARKER).arg(scratch.path());
        if !target.inherits_environment() {
            for (name, _) in env::vars_os().filter(|(name, _)| is_driver_variable(&name.to_string_lossy())) {
                command.env_remove(name);
            }
        }
        command.env("TMPDIR", scratch.path()).envs(&target.env).process_group(0);
        let child = command.stdin(OwnedFd::from(theirs)).stdout(printed.try_clone()?).stderr(printed).spawn()?;
        Ok(Self {
            child: Some(child),
            socket,
            received: Vec::new(),
            output: Some(output),
            log: Log::default(),
            scratch,
        })
    }

    /// Lists the devices of the target's driver.
    pub fn enumerate(&mut self, target: &Target, deadlines: Deadlines) -> Result<Listing, Stop> {
        self.devices(&Request::Enumerate(Cow::Borrowed(target)), deadlines)
    }

    /// Starts the target's compiler or driver.
    pub fn open(&mut self, target: &Target, deadlines: Deadlines) -> Result<Identity, Stop> {
        self.devices(&Request::Open(Cow::Borrowed(target)), deadlines)?.devices.pop().ok_or_else(out_of_turn)
    }

    fn devices(&mut self, request: &Request, deadlines: Deadlines) -> Result<Listing, Stop> {
        match self.exchange(request, &mut (Phase::Init, Part::Target), deadlines)? {
            Reply::Devices(devices) => devices,
            _ => Err(out_of_turn()),
        }
    }

    /// Performs `work` on the open target. A worker that dies or passes a deadline is an observation too.
    pub fn perform(&mut self, work: &Work, deadlines: Deadlines) -> Observation {
        let mut reached = (Phase::Compile, Part::Target);
        let stop = match self.exchange(&Request::Perform(Cow::Borrowed(work)), &mut reached, deadlines) {
            Ok(Reply::Performed(seen)) => return seen,
            Ok(_) => out_of_turn(),
            Err(stop) => stop,
        };
        let (phase, part) = reached;
        Observation { phase, part, stop: Some(stop), submitted: phase == Phase::Execute, ..Observation::default() }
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
            std::path::Path::new(path).starts_with(self.scratch.path())
                || !(name.starts_with("lib") || name.contains('_'))
        };
        libraries.retain(|path| !built(path) && !path.contains("/kcache/"));
        libraries
    }

    /// Sends a request and waits for its answer. On any failure the worker is killed.
    fn exchange(
        &mut self,
        request: &Request,
        (phase, part): &mut (Phase, Part),
        deadlines: Deadlines,
    ) -> Result<Reply, Stop> {
        let frame = protocol::encode(request).map_err(|error| Stop::Error(error.to_string()))?;
        let mut unsent = frame.as_slice();
        let mut spent = Duration::ZERO;
        let mut held = None;
        let mut connected = true;
        loop {
            match protocol::decode(&mut self.received) {
                Ok(Some(Reply::Entered(next, by))) => (*phase, *part, spent, held) = (next, by, Duration::ZERO, None),
                Ok(Some(reply)) => {
                    self.read_log();
                    return Ok(reply);
                }
                Ok(None) if connected => {
                    let left = deadlines.of(*phase).saturating_sub(spent);
                    if left.is_zero() || interrupted() {
                        self.kill();
                        return Err(Stop::Hung);
                    }
                    if *phase == Phase::Compile && spent >= TICK && self.outgrows(&mut held) {
                        self.kill();
                        return Err(Stop::Crashed {
                            how: "stopped at the memory limit".into(),
                            output: self.log.text(),
                        });
                    }
                    let start = Instant::now();
                    connected = self.transfer(&mut unsent, left.min(TICK));
                    // A wait that took much longer means that the job was suspended, which is not the test's doing.
                    spent += start.elapsed().min(3 * TICK);
                }
                Ok(None) | Err(_) => return Err(self.crashed()),
            }
        }
    }

    /// Whether a driver's compiler, which lives in the worker, has taken more than a compiler may since the first look.
    fn outgrows(&self, first: &mut Option<u64>) -> bool {
        let now = self.child.as_ref().and_then(|child| process::resident_bytes(child.id()));
        now.is_some_and(|now| {
            memory_limit().is_ok_and(|limit| now.saturating_sub(*first.get_or_insert(now)) >> 20 >= limit)
        })
    }

    /// Waits at most `limit` to send, receive or log something. Returns whether the worker is still there.
    fn transfer(&mut self, unsent: &mut &[u8], limit: Duration) -> bool {
        let wanted = if unsent.is_empty() { libc::POLLIN } else { libc::POLLIN | libc::POLLOUT };
        let output = self.output.as_ref().map_or(-1, AsRawFd::as_raw_fd);
        let [socket, output] = process::poll([(self.socket.as_raw_fd(), wanted), (output, libc::POLLIN)], Some(limit));
        if output != 0 {
            self.read_log();
        }
        if socket == 0 && self.is_alive() {
            return true;
        }
        if socket & libc::POLLOUT != 0 {
            *unsent = &unsent[self.socket.write(unsent).unwrap_or(0)..];
        }
        let drained = self.socket.read_to_end(&mut self.received);
        socket != 0 && drained.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    /// Reads what has been printed, up to one full pipe, so that a flood cannot hold off a deadline.
    fn read_log(&mut self) {
        let Some(output) = &mut self.output else { return };
        if process::poll([(output.as_raw_fd(), libc::POLLIN)], Some(Duration::ZERO)) == [0] {
            return;
        }
        let mut chunk = [0; 64 << 10];
        match output.read(&mut chunk) {
            Ok(0) => self.output = None,
            Ok(length) => self.log.push(&chunk[..length]),
            Err(_) => {}
        }
    }

    /// Says how a worker ended that no longer answers.
    pub fn crashed(&mut self) -> Stop {
        // Its socket closes a moment before its exit status is there to be read.
        wait_until(REAPING, || !self.is_alive());
        let running = self.is_alive();
        let status = self.kill().filter(|_| !running);
        let how = status.map_or_else(|| "the worker stopped answering".to_owned(), process::describe);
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
        thread::spawn(move || child.wait());
        None
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.kill();
    }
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
