//! Tells a compiler's crash from its refusal, and both from its not being up to the job.
//! The exit status is not enough: llc before 11 and clang from 15 to 22 exit with 1 either way.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::child::Ended;
use crate::job::Stop;
use crate::process;

/// The start of the `#error` with which a prelude reports a missing feature.
pub(super) const LACKS: &str = "the processor lacks";

/// How lines begin that only a dying LLVM prints.
const LAST_WORDS: &[&str] = &["LLVM ERROR:", "Stack dump:", "fatal error: error in backend:", "UNREACHABLE executed"];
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
];
/// How clang refuses a processor.
const UNKNOWN_PROCESSOR: &[&str] =
    &["error: unknown target cpu", "error: invalid target id", "cuda gpu architecture", "hip gpu architecture"];
/// How the tools refuse a flag, a language version or a triple that their version or build lacks.
const UNKNOWN_FLAG: &[&str] = &[
    ": unknown command line argument",
    "error: unknown argument",
    "' in '-cl-std=",
    "' in '-fspv-",
    "error: --target-env expected one of",
    "unable to get target for",
    "no available targets are compatible",
];

/// `asked` are the processor and the features that the command line named.
pub(super) fn judge(ended: &Ended, asked: &[String]) -> Result<(), Stop> {
    let Ended { status, messages, .. } = ended;
    // llc goes on without them, to a false pass or a false crash.
    let ignored = |name: &&String| messages.contains(&format!("'{name}' is not a recognized "));
    if let Some(name) = asked.iter().find(ignored) {
        return Err(unknown(name));
    }
    if status.success() {
        return Ok(());
    }
    if let Some(how) = death(*status, messages) {
        return Err(Stop::Crashed { how, output: messages.clone() });
    }
    if matches!(status.code(), Some(126 | 127)) {
        return Err(Stop::Error(format!("the compiler cannot start: {}", messages.trim())));
    }
    Err(lack(messages, asked).unwrap_or_else(|| Stop::Rejected(messages.trim().to_owned())))
}

fn unknown(name: &str) -> Stop {
    Stop::Unsupported(format!("the compiler does not know {name}"))
}

/// The signal or status by which the compiler died, if it did. A failure with no message is no clean refusal.
fn death(status: ExitStatus, messages: &str) -> Option<String> {
    let reported =
        own_lines(messages).find_map(|line| line.split_once(CHILD_FAILED)?.1.split(' ').next()?.parse().ok());
    let named =
        SIGNALS.iter().find(|(name, _)| messages.contains(&format!("error: unable to execute command: {name}")));
    let status = match reported.filter(|&code| code != 1).or(named.map(|(_, signal)| 128 + signal)).or(status.code()) {
        // A shell or the clang driver reports its child's signal so.
        Some(code @ 129..=159) => ExitStatus::from_raw(code - 128),
        Some(code) => ExitStatus::from_raw(code << 8),
        None => status,
    };
    let dying =
        |line: &str| LAST_WORDS.iter().any(|words| line.starts_with(words)) || line.contains("failed due to signal");
    (status.signal().is_some()
        || status.code() == Some(70)
        || messages.trim().is_empty()
        || messages.lines().any(dying))
    .then(|| process::describe(status))
}

/// The skip for a refusal that says nothing about the input.
fn lack(messages: &str, asked: &[String]) -> Option<Stop> {
    own_lines(messages).find_map(|line| {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| line.to_lowercase().contains(phrase));
        let message = line.rsplit_once("error: ").map_or(line, |(_, message)| message);
        if let Some(processor) = asked.first().filter(|_| says(UNKNOWN_PROCESSOR)) {
            Some(unknown(processor))
        } else if says(UNKNOWN_FLAG) {
            let message = message.rsplit_once("llc: ").map_or(message, |(_, message)| message);
            let message = message.split("  Try:").next().unwrap_or(message);
            Some(Stop::Unsupported(format!("the compiler lacks what the case asks for: {message}")))
        } else if message.starts_with(LACKS) {
            Some(Stop::Unsupported(message.to_owned()))
        } else {
            // TeraScale cannot call, and a mangled name is one of OpenCL's built-ins.
            let built_in = message.contains("unsupported call to function _Z");
            built_in.then(|| Stop::Unsupported("clang has no library of OpenCL's built-in functions".into()))
        }
    })
}

/// The lines that are not quoted source, which the tools indent.
fn own_lines(messages: &str) -> impl Iterator<Item = &str> {
    messages.lines().filter(|line| !line.starts_with([' ', '\t']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(status: i32, messages: &str) -> String {
        let ended = Ended { status: ExitStatus::from_raw(status), output: Vec::new(), messages: messages.into() };
        match judge(&ended, &["gfx942".into(), "+ptx73".into()]) {
            Ok(()) => "ok".into(),
            Err(Stop::Crashed { how, .. }) => how,
            Err(Stop::Unsupported(why)) => why,
            Err(Stop::Rejected(_)) => "refused".into(),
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
            (libc::SIGSEGV, "'gfx942' is not a recognized processor", "the compiler does not know gfx942"),
            (exit(0), "'+ptx73' is not a recognized feature", "the compiler does not know +ptx73"),
            (exit(0), "'+from-the-file' is not a recognized feature", "ok"),
            (exit(1), "clang: error: unsupported HIP gpu architecture: gfx942", "the compiler does not know gfx942"),
            (exit(1), "<stdin>:2:2: error: the processor lacks cl_khr_fp16", "the processor lacks cl_khr_fp16"),
        ] {
            assert_eq!(judged(status, messages), expected, "{messages}");
        }
    }
}
