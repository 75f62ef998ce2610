//! The system calls that watch and end processes, and start threads, and the messages between processes.

mod log;
pub mod message;
mod threads;

pub use log::Log;
pub use threads::{in_parallel, locked, on_threads};

use std::fs;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::process::{
    Pid, Resource, Signal, WaitId, WaitIdOptions, getrlimit, kill_process, kill_process_group, waitid,
};

/// Waits until one of the descriptors has one of its events, and says which have. A signal ends the wait early.
pub fn poll<const N: usize>(watched: [(Option<BorrowedFd>, PollFlags); N], limit: Option<Duration>) -> [bool; N] {
    let present = watched.iter().filter_map(|&(fd, events)| Some(PollFd::from_borrowed_fd(fd?, events)));
    let mut entries: Vec<_> = present.collect();
    let _ = rustix::event::poll(&mut entries, limit.and_then(|limit| limit.try_into().ok()).as_ref());
    let mut ready = entries.iter().map(|entry| !entry.revents().is_empty());
    watched.map(|(fd, _)| fd.is_some() && ready.next() == Some(true))
}

/// Waits at most `limit` until a read would not block.
pub fn is_readable(source: impl AsFd, limit: Duration) -> bool {
    poll([(Some(source.as_fd()), PollFlags::IN)], Some(limit)) == [true]
}

fn pid_of(id: u32) -> Pid {
    Pid::from_raw(id.cast_signed()).expect("a process id is positive")
}

/// Every process below `pid`, including those that left its process group.
pub fn descendants(pid: u32) -> Vec<u32> {
    let mut found = vec![pid];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        for thread in fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            found.extend(children.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
        }
        next += 1;
    }
    found.split_off(1)
}

pub fn kill_descendants(pid: u32) {
    for child in descendants(pid) {
        let _ = kill_process(pid_of(child), Signal::KILL);
    }
}

/// Returns whether it was a child of this process.
pub fn kill_and_reap(child: u32) -> bool {
    let _ = kill_process(pid_of(child), Signal::KILL);
    waitid(WaitId::Pid(pid_of(child)), WaitIdOptions::EXITED).is_ok()
}

/// Kills a worker, which leads its process group, and all that it started. It must not have been
/// reaped yet, or its id could be another process's by now.
pub fn kill_family(leader: u32) {
    kill_descendants(leader);
    let _ = kill_process_group(pid_of(leader), Signal::KILL);
}

/// Whether a child has ended. It is left unreaped.
pub fn has_ended(child: u32) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    !matches!(waitid(WaitId::Pid(pid_of(child)), options), Ok(None))
}

/// `word` as one argument of a shell command.
pub fn shell_quote(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).expect("only a NUL is refused").into_owned()
}

/// `SIGSEGV`, or `exit status 3`.
pub fn describe(status: ExitStatus) -> String {
    match (status.signal(), status.code()) {
        (Some(signal), _) => {
            signal_hook::low_level::signal_name(signal).map_or_else(|| format!("signal {signal}"), str::to_owned)
        }
        (None, code) => format!("exit status {}", code.unwrap_or_default()),
    }
}

/// The shared libraries that a process has mapped, sorted.
pub fn libraries(pid: u32) -> Vec<String> {
    let maps = fs::read_to_string(format!("/proc/{pid}/maps")).unwrap_or_default();
    let paths = maps.lines().filter_map(|line| line.find('/').map(|start| &line[start..]));
    let mut libraries: Vec<_> =
        paths.filter(|path| path.ends_with(".so") || path.contains(".so.")).map(str::to_owned).collect();
    libraries.sort();
    libraries.dedup();
    libraries
}

/// The memory that one process holds.
pub fn resident_bytes(pid: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}

/// How many processes the kernel's OOM killer has ended since boot, those in a cgroup with a limit included.
pub fn oom_kills() -> Option<u64> {
    fs::read_to_string("/proc/vmstat").ok()?.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

/// Whether a resource limit caps the memory of this process and of those that it starts.
pub fn has_memory_limit() -> bool {
    [Resource::As, Resource::Data].into_iter().any(|resource| getrlimit(resource).current.is_some())
}
