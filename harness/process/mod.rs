//! The system calls that watch and end processes, and start threads.

mod log;
mod threads;

pub use log::Log;
pub use threads::{in_parallel, on_threads};

use std::fs;
use std::os::fd::RawFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

/// Waits until one of the descriptors has one of its events, and returns the events of each.
/// A negative descriptor is left out. A signal ends the wait early.
pub fn poll<const N: usize>(watched: [(RawFd, i16); N], limit: Option<Duration>) -> [i16; N] {
    let mut entries = watched.map(|(fd, events)| libc::pollfd { fd, events, revents: 0 });
    let milliseconds = limit.map_or(-1, |limit| i32::try_from(limit.as_micros().div_ceil(1000)).unwrap_or(i32::MAX));
    // SAFETY: the pointer and the count describe `entries`.
    unsafe { libc::poll(entries.as_mut_ptr(), N as libc::nfds_t, milliseconds) };
    entries.map(|entry| entry.revents)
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
        // SAFETY: `kill` touches no memory.
        unsafe { libc::kill(child.cast_signed(), libc::SIGKILL) };
    }
}

/// Kills a worker, which leads its process group, and all that it started. It must not have been
/// reaped yet, or its id could be another process's by now.
pub fn kill_family(leader: u32) {
    kill_descendants(leader);
    // SAFETY: `killpg` touches no memory.
    unsafe { libc::killpg(leader.cast_signed(), libc::SIGKILL) };
}

/// Whether a child has ended. It is left unreaped.
pub fn has_ended(child: u32) -> bool {
    // SAFETY: all zeroes are a valid `siginfo_t`, and `waitid` writes only to it.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_PID, child, &raw mut info, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT) != 0
            || info.si_pid() != 0
    }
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
    [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().any(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `getrlimit` writes only to `limit`.
        unsafe { libc::getrlimit(resource, &raw mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY }
    })
}
