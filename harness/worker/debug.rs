//! A worker in the foreground, for `gauntlet debug`. It reads its requests from a file and writes its replies to one,
//! so a debugger keeps the terminal, and can start it any number of times.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::protocol::{self, MARKER, REPLIES, REQUESTS, Reply, Request};
use super::{backtrace, set_environment};
use crate::job::{Observation, Part, Phase, Stop, Work};
use crate::process::{self, Log, message};
use crate::targets::Target;

const PAUSE: Duration = Duration::from_millis(20);

/// Performs `work` with no deadline, in a worker that `wrapper` starts. Also returns what it printed as errors, unless
/// there is a wrapper, which has the terminal to itself.
pub fn perform_in_foreground(target: &Target, work: &Work, wrapper: &[String]) -> io::Result<(Observation, String)> {
    let scratch = tempfile::Builder::new().prefix("gauntlet-").tempdir()?;
    let mut requests = File::create(scratch.path().join(REQUESTS))?;
    message::send(&mut requests, &Request::Open(Cow::Borrowed(&target.parts)))?;
    message::send(&mut requests, &Request::Perform(Cow::Borrowed(work)))?;
    let worker = [std::env::current_exe()?, MARKER.into(), scratch.path().into()];
    let worker = worker.map(|word| word.to_string_lossy().into_owned());
    let (status, log) = run_in_foreground(target, wrapper, &worker, scratch.path())?;
    let backtrace = backtrace::read(scratch.path());
    io::stderr().write_all(backtrace.as_bytes())?;

    let mut reached = (Phase::Init, Part::Executor);
    let mut replies = File::open(scratch.path().join(REPLIES)).map(BufReader::new).ok();
    let stop = loop {
        let answer = |replies| protocol::receive_answer(replies, |_, phase, part| reached = (phase, part)).ok();
        match replies.as_mut().and_then(answer) {
            Some(Reply::Performed(seen)) if status.success() || seen.stop.is_some() => return Ok((*seen, log)),
            // That is how valgrind reports errors, and a driver may crash while it shuts down.
            Some(Reply::Performed(_)) => {
                let how = format!("{} after the test's work was done", process::describe(status));
                break Stop::Crashed { how, output: log.clone() };
            }
            Some(Reply::Devices(Ok(_))) => reached.0 = Phase::Compile,
            Some(Reply::Devices(Err(stop))) => break stop,
            _ if status.signal().map_or(wrapper.is_empty(), |signal| ![SIGINT, SIGTERM, SIGHUP].contains(&signal)) => {
                break Stop::Crashed { how: process::describe(status), output: log.clone() };
            }
            _ if !backtrace.is_empty() => break Stop::Crashed { how: "a signal".into(), output: log.clone() },
            _ if replies.is_none() => break Stop::Incomplete("the command did not start the worker".into()),
            _ => break Stop::Incomplete(format!("the worker ended in the {} phase, with no result", reached.0)),
        }
    };
    let (phase, part) = reached;
    Ok((
        Observation { phase, part, stop: Some(stop), submitted: phase == Phase::Execute, ..Observation::default() },
        log,
    ))
}

/// Runs `program` under `wrapper`, as one of the target's processes, and waits for it.
pub fn run_in_foreground(
    target: &Target,
    wrapper: &[String],
    program: &[String],
    scratch: &Path,
) -> io::Result<(ExitStatus, String)> {
    let argv = [wrapper, &target.wrapper, program].concat();
    let mut command = Command::new(&argv[0]);
    set_environment(command.args(&argv[1..]), target, scratch);
    if wrapper.is_empty() {
        command.stderr(Stdio::piped());
    } else if target.env.contains_key("VK_LOADER_LAYERS_DISABLE") {
        // RenderDoc and tools like it are implicit layers. Mesa's own would reorder the devices.
        command.env_remove("VK_LOADER_LAYERS_DISABLE").env("NODEVICE_SELECT", "1");
    }
    // Ctrl-C is meant for the debugger, which shares the terminal.
    let ended = Arc::new(AtomicBool::new(false));
    for (signal, flag) in [(SIGINT, Arc::default()), (SIGTERM, ended.clone()), (SIGHUP, ended.clone())] {
        signal_hook::flag::register(signal, flag)?;
    }
    let unstarted = |error: io::Error| io::Error::new(error.kind(), format!("cannot start {}: {error}", argv[0]));
    let mut child = command.spawn().map_err(unstarted)?;
    let (mut errors, mut log, mut chunk) = (child.stderr.take(), Log::default(), vec![0; 64 << 10]);
    loop {
        let status = child.try_wait()?;
        match errors.as_mut().map(|pipe| process::is_readable(&*pipe, PAUSE).then(|| pipe.read(&mut chunk))) {
            Some(Some(Ok(length @ 1..))) => {
                log.push(&chunk[..length]);
                io::stderr().write_all(&chunk[..length])?;
            }
            Some(Some(_)) => errors = None,
            Some(None) => {}
            None => std::thread::sleep(PAUSE),
        }
        if let Some(status) = status {
            return Ok((status, log.text()));
        }
        if ended.load(Ordering::Relaxed) {
            process::kill_descendants(child.id());
            child.kill()?;
            child.wait()?;
            return Err(io::Error::other("it was ended from outside"));
        }
    }
}
