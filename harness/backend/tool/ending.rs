//! Tells a compiler's crash from its refusal, and both from its not being up to the job.
//! The exit status is not enough: llc before 11 and clang from 15 to 22 exit with 1 either way.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::child::Ended;
use crate::backend::messages::{self, own_lines};
use crate::job::Stop;
use crate::process;

/// The start of the `#error` with which a prelude reports a missing feature.
pub const LACKS: &str = "the processor lacks";

/// How lines begin that only a dying LLVM prints.
const CRASH_MARKERS: &[&str] =
    &["LLVM ERROR:", "Stack dump:", "fatal error: error in backend:", "UNREACHABLE executed"];
/// The clang driver's report on the compiler that it ran.
const CHILD_FAILED: &str = "command failed with exit code ";
/// The same report, where the driver names a signal as `strsignal` does.
const SIGNALS: &[(&str, i32)] = &[
    ("Segmentation fault", libc::SIGSEGV),
    ("Aborted", libc::SIGABRT),
    ("Illegal instruction", libc::SIGILL),
    ("Bus error", libc::SIGBUS),
    ("Floating point exception", libc::SIGFPE),
    ("Killed", libc::SIGKILL),
    ("Terminated", libc::SIGTERM),
    ("Interrupt", libc::SIGINT),
    ("Hangup", libc::SIGHUP),
];
/// How clang refuses a processor.
const UNKNOWN_PROCESSOR: &[&str] =
    &["error: unknown target cpu", "error: invalid target id", "cuda gpu architecture", "hip gpu architecture"];
/// How llc and clang say that they were built without a back end.
const NO_BACK_END: &[&str] = &["unable to get target for", "no available targets are compatible"];
/// The signals that come from a user, a scheduler, the OOM killer or a limit on file size, and never from a bug.
pub const FROM_OUTSIDE: [i32; 5] = [libc::SIGTERM, libc::SIGINT, libc::SIGHUP, libc::SIGKILL, libc::SIGXFSZ];

/// Why a tool's failure says nothing about `input` or the tool, if it does not.
pub(super) fn interruption(ended: &Ended, input: &[u8]) -> Option<Stop> {
    let status = compiler_status(ended);
    if ended.status.success() {
        None
    } else if status.signal().is_some_and(|signal| FROM_OUTSIDE.contains(&signal)) {
        Some(Stop::Incomplete(format!("the compiler was killed from outside by {}", process::describe(status))))
    } else {
        messages::shortage(&ended.messages, input)
    }
}

/// `asked` are the processor and the features that the command line named.
pub fn judge(ended: &Ended, asked: &[String]) -> Result<(), Stop> {
    let Ended { status, messages, .. } = ended;
    if !status.success()
        && let Some(how) = death(ended)
    {
        return Err(Stop::Crashed { how, output: messages.clone() });
    }
    if let Some(name) = ignored(messages, asked) {
        return Err(unknown(name));
    }
    match status.code() {
        Some(0) => Ok(()),
        Some(126 | 127) => Err(Stop::Error(format!("the compiler cannot start: {}", messages.trim()))),
        _ => Err(lack(messages, asked).unwrap_or_else(|| messages::refusal(messages))),
    }
}

/// The processor or feature that LLVM says it does not know, and goes on without.
pub fn ignored<'a>(messages: &str, asked: &'a [String]) -> Option<&'a String> {
    asked.iter().find(|name| own_lines(messages).any(|line| line.contains(&format!("'{name}' is not a recognized "))))
}

fn unknown(name: &str) -> Stop {
    Stop::Unsupported(format!("the compiler does not know {name}"))
}

/// How the compiler itself ended, where a shell or the clang driver ran it.
fn compiler_status(Ended { status, messages, .. }: &Ended) -> ExitStatus {
    let reported =
        own_lines(messages).find_map(|line| line.split_once(CHILD_FAILED)?.1.split(' ').next()?.parse().ok());
    let named =
        SIGNALS.iter().find(|(name, _)| messages.contains(&format!("error: unable to execute command: {name}")));
    match reported.filter(|&code| code != 1).or(named.map(|(_, signal)| 128 + signal)).or(status.code()) {
        Some(code @ 129..=159) => ExitStatus::from_raw(code - 128),
        Some(code) => ExitStatus::from_raw(code << 8),
        None => *status,
    }
}

/// The signal or status by which the compiler died, if it did. A failure with no message is no clean refusal.
fn death(ended: &Ended) -> Option<String> {
    let (status, messages) = (compiler_status(ended), &ended.messages);
    let dying =
        |line: &str| CRASH_MARKERS.iter().any(|words| line.starts_with(words)) || line.contains("failed due to signal");
    (status.signal().is_some()
        || status.code() == Some(70)
        || messages.trim().is_empty()
        || messages.lines().any(dying))
    .then(|| process::describe(status))
}

/// The skip for a processor, a back end or a feature that the compiler says it lacks.
fn lack(messages: &str, asked: &[String]) -> Option<Stop> {
    own_lines(messages).find_map(|line| {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| line.to_lowercase().contains(phrase));
        let message = line.rsplit_once("error: ").map_or(line, |(_, message)| message);
        if let Some(processor) = asked.first().filter(|_| says(UNKNOWN_PROCESSOR)) {
            Some(unknown(processor))
        } else if says(NO_BACK_END) {
            let message = message.rsplit_once("llc: ").map_or(message, |(_, message)| message);
            Some(Stop::Unsupported(format!("the compiler lacks the back end: {message}")))
        } else {
            message.starts_with(LACKS).then(|| Stop::Unsupported(message.to_owned()))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(status: i32, messages: &str) -> String {
        let ended = Ended { status: ExitStatus::from_raw(status), output: Vec::new(), messages: messages.into() };
        match interruption(&ended, &[]).map_or_else(|| judge(&ended, &["gfx942".into(), "+ptx73".into()]), Err) {
            Ok(()) => "ok".into(),
            Err(Stop::Crashed { how, .. }) => how,
            Err(Stop::Unsupported(why) | Stop::UnknownFlag(why)) => why,
            Err(Stop::Rejected(_)) => "refused".into(),
            Err(Stop::Incomplete(_)) => "incomplete".into(),
            Err(_) => "error".into(),
        }
    }

    #[test]
    fn each_version_dies_and_refuses_in_its_own_way() {
        let exit = |code: i32| code << 8;
        for (status, messages, expected) in [
            (exit(0), "warning: unused", "ok"),
            (exit(1), "LLVM ERROR: Cannot select: t1", "exit status 1"),
            (libc::SIGABRT, "Stack dump:", "SIGABRT"),
            (exit(70), "fatal error: error in backend: x", "exit status 70"),
            (exit(254), "clang-9: error: clang frontend command failed due to signal", "exit status 254"),
            (exit(1), "clang: error: clang frontend command failed with exit code 139 (use -v)", "SIGSEGV"),
            (exit(254), "clang-9: error: unable to execute command: Segmentation fault (core dumped)", "SIGSEGV"),
            (exit(139), "Segmentation fault", "SIGSEGV"),
            (exit(1), "", "exit status 1"),
            (exit(1), "<stdin>:1:1: error: x\n    1 | LLVM ERROR: error: unknown target CPU", "refused"),
            (exit(251), "error: 1: 1: Expected <opcode>", "refused"),
            (exit(127), "llc: error while loading shared libraries", "error"),
            (exit(0), "'gfx942' is not a recognized processor", "the compiler does not know gfx942"),
            (libc::SIGSEGV, "'gfx942' is not a recognized processor", "SIGSEGV"),
            (exit(1), "llc: Unknown command line argument '-x'.", "Unknown command line argument '-x'."),
            (
                exit(1),
                "llc: error: unable to get target for 'r600'",
                "the compiler lacks the back end: unable to get target for 'r600'",
            ),
            (libc::SIGTERM, "", "incomplete"),
            (exit(130), "", "incomplete"),
            (exit(254), "clang-9: error: unable to execute command: Hangup", "incomplete"),
            (libc::SIGABRT, "LLVM ERROR: pthread_create failed: Resource temporarily unavailable", "incomplete"),
            (exit(0), "warning: No space left on device", "ok"),
            (exit(0), "'+ptx73' is not a recognized feature", "the compiler does not know +ptx73"),
            (exit(0), "'+from-the-file' is not a recognized feature", "ok"),
            (exit(1), "clang: error: unsupported HIP gpu architecture: gfx942", "the compiler does not know gfx942"),
            (exit(1), "<stdin>:2:2: error: the processor lacks cl_khr_fp16", "the processor lacks cl_khr_fp16"),
        ] {
            assert_eq!(judged(status, messages), expected, "{messages}");
        }
    }
}
