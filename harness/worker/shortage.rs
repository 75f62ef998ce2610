//! Tells a failure that the machine or the scheduler caused from one that the compiler or driver caused.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::input::Problem;
use crate::job::Stop;

/// What `strerror` says for ENOSPC, EDQUOT, EMFILE and EAGAIN, what dash says when it gets no process, and what CUDA
/// says when another process has the one context of a card in exclusive-process mode.
const SHORTAGES: &[&str] = &[
    "No space left on device",
    "Disk quota exceeded",
    "Too many open files",
    "Resource temporarily unavailable",
    "Cannot fork",
    "CUDA_ERROR_DEVICE_UNAVAILABLE",
];
/// What libc, the dynamic loader, C++, LLVM and Rust say when an allocation fails.
const FAILED_ALLOCATIONS: &[&str] = &[
    "Cannot allocate memory",
    "failed to map segment",
    "std::bad_alloc",
    "LLVM ERROR: out of memory",
    "memory allocation of ",
];
/// What a sound driver may take for one test besides the buffers, in bytes.
const DRIVER_MEMORY: u64 = 512 << 20;
/// A temporary folder that cannot take this many bytes counts as full. A driver may have deleted its partial files.
const ROOM: u64 = 1 << 20;

/// Why a test gets no result: its target cannot be used, or the machine ran out of something. A retry may succeed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Incomplete(pub String);

impl From<Problem> for Incomplete {
    fn from(problem: Problem) -> Self {
        Self(problem.to_string())
    }
}

impl From<Incomplete> for Stop {
    fn from(Incomplete(why): Incomplete) -> Self {
        Self::Incomplete(why)
    }
}

/// What is known about memory when a worker has failed.
#[derive(Clone, Copy, Default)]
pub struct Memory {
    /// The size of the case's buffers and images.
    pub case_bytes: u64,
    /// How much the worker and its children grew during the case.
    pub growth: u64,
    /// Whether a resource limit makes allocations fail, as `ulimit -v` does.
    pub is_limited: bool,
    /// Whether the kernel's OOM killer has ended any process since the worker started.
    pub oom_killer_ran: bool,
}

/// Why `stop` says nothing about the test, if that is so. `log` is what the worker printed.
pub fn cause(stop: &Stop, log: &str, memory: Memory) -> Option<String> {
    let (signal, said) = match stop {
        Stop::Crashed { how, output } => (how.as_str(), [output.as_str(), log]),
        Stop::Error(text) | Stop::Rejected(text) | Stop::UnknownFlag(text) | Stop::Invalid(text) => {
            ("", [text.as_str(), log])
        }
        Stop::Unsupported(text) => ("", [text.as_str(), ""]),
        Stop::Hung | Stop::DeviceLost(_) | Stop::Incomplete(_) => return None,
    };
    if matches!(signal, "SIGTERM" | "SIGINT" | "SIGHUP") {
        return Some(format!("the worker or its compiler was ended from outside, by {signal}"));
    }
    let line_with = |phrases: &[&str]| {
        said.iter().flat_map(|text| text.lines()).find(|line| phrases.iter().any(|phrase| line.contains(phrase)))
    };
    if let Some(line) = line_with(SHORTAGES) {
        return Some(format!("the machine or the card ran out of a resource: {}", line.trim()));
    }
    // A driver that takes far more than the case explains has a bug, whatever ends it.
    if memory.growth > 4 * memory.case_bytes + DRIVER_MEMORY {
        return None;
    }
    if signal == "SIGKILL" && memory.oom_killer_ran {
        return Some("the machine ran out of memory, and the kernel killed the worker or its compiler".into());
    }
    let line = line_with(FAILED_ALLOCATIONS)?;
    let requested = line.split_once("allocation of ").and_then(|(_, rest)| rest.split(' ').next()?.parse::<u64>().ok());
    // With no limit, Linux refuses only an absurd size, which is a bug too.
    let is_plausible = requested.map_or(memory.is_limited, |bytes| bytes <= 2 * memory.case_bytes + DRIVER_MEMORY);
    is_plausible.then(|| format!("the machine ran out of memory: {}", line.trim()))
}

/// Whether `folder` is full. Only a write shows every cause: blocks, inodes and quotas.
pub fn is_full(folder: &Path) -> bool {
    let written = tempfile::tempfile_in(folder).and_then(|mut file| io::copy(&mut io::repeat(1).take(ROOM), &mut file));
    written.is_err_and(|error| matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortage_is_told_from_a_crash_and_from_a_runaway() {
        let large = Memory { case_bytes: 1 << 30, growth: 3 << 30, ..Memory::default() };
        let runaway = Memory { case_bytes: 4096, ..large };
        let killed = |memory| Memory { oom_killer_ran: true, ..memory };
        let limited = |memory| Memory { is_limited: true, ..memory };
        for (how, output, memory, is_shortage) in [
            ("SIGTERM", "", runaway, true),
            ("SIGSEGV", "", killed(limited(large)), false),
            ("SIGKILL", "", large, false),
            ("SIGKILL", "", killed(large), true),
            ("SIGKILL", "", killed(runaway), false),
            ("SIGABRT", "  what():  std::bad_alloc", limited(large), true),
            ("SIGABRT", "  what():  std::bad_alloc", large, false),
            ("SIGABRT", "  what():  std::bad_alloc", limited(runaway), false),
            ("SIGABRT", "memory allocation of 1073741824 bytes failed", large, true),
            ("SIGABRT", "memory allocation of 140737488355328 bytes failed", limited(large), false),
            ("SIGABRT", "LLVM ERROR: pthread_create failed: Resource temporarily unavailable", large, true),
        ] {
            let stop = Stop::Crashed { how: how.into(), output: output.into() };
            assert_eq!(cause(&stop, "", memory).is_some(), is_shortage, "{how}: {output}");
        }
    }
}
