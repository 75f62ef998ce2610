//! The worker's side of the process boundary.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{env, fs, process, thread};

use rustix::event::PollFlags;
use rustix::process::{Resource, Rlimit, getpid, set_child_subreaper, setrlimit};

use super::backtrace;
use super::protocol::{MARKER, REPLIES, REQUESTS, Reply, Request};
use crate::backend::{self, Recorder, Session, resident};
use crate::input::is_shortage;
use crate::job::{Observation, Stop, Work};
use crate::process::{descendants, kill_and_reap, kill_descendants, kill_family, message, poll};

/// If this process was started as a worker, serves the parent and never returns.
pub fn serve_if_worker() {
    resident::serve_if_resident();
    if env::args_os().nth(1).is_some_and(|argument| argument == MARKER) {
        let scratch = PathBuf::from(env::args_os().nth(2).unwrap_or_default());
        backtrace::write_on_crash(&scratch);
        if let Ok(requests) = File::open(scratch.join(REQUESTS)) {
            serve_files(requests, &scratch);
        }
        env::args_os().nth(3).into_iter().for_each(|program| resident::allow(program.into()));
        let socket = take_socket();
        let Err(error) = socket.as_ref().map_err(|error| io::Error::other(error.to_string())).and_then(serve);
        if let Some(mut socket) = socket.as_ref().ok().filter(|_| is_shortage(&error)) {
            let why = format!("the worker ran out of memory or threads: {error}");
            let _ = message::send(&mut socket, &Reply::Shortage(why));
        }
        if error.kind() == io::ErrorKind::UnexpectedEof {
            abandon();
        }
        let _ = writeln!(io::stderr(), "the worker lost its connection: {error}");
        // SAFETY: `_exit` takes no pointer. Unlike `exit` it runs no driver's teardown, which may block.
        unsafe { libc::_exit(70) }
    }
}

fn serve(socket: &UnixStream) -> io::Result<Infallible> {
    let watched = socket.try_clone()?;
    thread::Builder::new().spawn(move || watch_parent(&watched))?;
    // As a subreaper the worker adopts the orphans of its children, so that they can be found and killed.
    let _ = set_child_subreaper(Some(getpid()));
    // Crashes are routine here, and a core file takes seconds to write.
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    answer(socket, socket)
}

/// Ends as any program does, so that a tool which wraps it sees the driver shut down.
fn serve_files(requests: File, scratch: &Path) -> ! {
    let Err(error) = File::create(scratch.join(REPLIES)).and_then(|replies| answer(requests, &replies));
    if error.kind() != io::ErrorKind::UnexpectedEof {
        let _ = writeln!(io::stderr(), "the worker cannot go on: {error}");
    }
    process::exit(0)
}

fn answer(requests: impl Read, replies: impl Write + Copy) -> io::Result<Infallible> {
    let send = |reply: &Reply| message::send(&mut { replies }, reply);
    let mut requests = BufReader::new(requests);
    let mut opened = None;
    loop {
        let reply = match message::receive(&mut requests)? {
            Request::Enumerate(executor) => Reply::Devices(guarded(|| backend::enumerate(&executor))),
            Request::Open(parts) => Reply::Devices(guarded(|| {
                Ok([opened.insert(Session::open(&parts)?).identity.clone()].into_iter().collect())
            })),
            Request::Perform(work) => {
                let session = opened.as_mut().ok_or_else(|| io::Error::other("no target is open"))?;
                let mut seen = perform(session, work.into_owned(), &send);
                // A driver may keep a helper process, but a compiler that has ended may not.
                if session.runs_only_tools() {
                    remove_strays();
                }
                for bytes in std::mem::take(&mut seen.readbacks) {
                    send(&Reply::Readback(bytes.len()))?;
                    Write::write_all(&mut { replies }, &bytes)?;
                }
                Reply::Performed(Box::new(seen))
            }
        };
        let _ = io::stdout().flush();
        // SAFETY: a null stream means every stream. What a driver printed belongs in this test's log.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        backtrace::wait_if_crashed();
        send(&reply)?;
    }
}

fn perform(session: &mut Session, work: Work, send: &dyn Fn(&Reply) -> io::Result<()>) -> Observation {
    // A lost connection shows again when the answer is sent.
    let mut on_phase = |phase, part| {
        backtrace::take_back_abort();
        drop(send(&Reply::Entered(phase, part)));
    };
    let mut recorder = Recorder::new(&mut on_phase);
    recorder.seen.stop = guarded(|| session.perform(work, &mut recorder)).err();
    recorder.seen
}

/// A panic is the harness's fault, and must not pass for a driver's crash.
fn guarded<T>(call: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Stop::Error(format!("the harness panicked: {}", message.unwrap_or("no message"))))
    })
}

/// Moves the socket off standard input, so that no compiler inherits it.
fn take_socket() -> io::Result<UnixStream> {
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(socket.into())
}

/// Ends the worker when the parent's end of the socket closes, even while a driver holds the main
/// thread. `PR_SET_PDEATHSIG` would not do: it follows the thread that spawned the worker.
fn watch_parent(socket: &UnixStream) {
    while poll([(Some(socket.as_fd()), PollFlags::RDHUP)], None) == [false] {}
    abandon();
}

/// The parent is gone, so the worker clears up after itself.
fn abandon() {
    kill_descendants(process::id());
    if let Some(scratch) = env::args_os().nth(2) {
        let _ = fs::remove_dir_all(scratch);
    }
    kill_family(process::id());
}

fn remove_strays() {
    while let Some(stray) = descendants(process::id()).into_iter().find(|&id| Some(id) != resident::process_id()) {
        kill_descendants(stray);
        if !kill_and_reap(stray) {
            return;
        }
    }
}
