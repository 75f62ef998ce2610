//! Finds the compiler errors that are not about the input: the machine ran out of something, or a flag is unknown.

use crate::job::Stop;

/// `strerror` for ENOSPC, EDQUOT, EMFILE and ENFILE, EAGAIN and ENOMEM; then a shell's and ld.so's words for the last two.
const SHORTAGES: &[&str] = &[
    "no space left on device",
    "disk quota exceeded",
    "too many open files",
    "resource temporarily unavailable",
    "cannot allocate memory",
    "cannot fork",
    "failed to map segment from shared object",
];

/// How llc, clang, glslang and SPIRV-Tools refuse a flag, or a flag's value such as a language standard.
const UNKNOWN_FLAG: &[&str] = &[
    ": unknown command line argument",
    " option: cannot find option named",
    "error: unknown argument",
    "error: unsupported option",
    "error: unsupported argument",
    "' in '-",
    "invalid optimization level",
    "unrecognized command-line option",
    "error: --target-env expected one of",
    "unknown flag -",
];

/// The lines that are not quoted source, which compilers indent.
pub(super) fn own_lines(messages: &str) -> impl Iterator<Item = &str> {
    messages.lines().filter(|line| !line.starts_with([' ', '\t']))
}

/// Whether a compiler that failed on `source` says that the machine ran out of something.
pub(super) fn shortage(messages: &str, source: &[u8]) -> Option<Stop> {
    // Old compilers quote source without indenting it, and `#error` repeats any text.
    let in_source = |phrase: &str| source.windows(phrase.len()).any(|at| at.eq_ignore_ascii_case(phrase.as_bytes()));
    let line = own_lines(messages).find(|line| {
        let line = line.to_lowercase();
        SHORTAGES.iter().any(|phrase| line.contains(phrase) && !in_source(phrase))
    });
    line.map(|line| Stop::Incomplete(format!("the compiler ran out of a system resource: {}", line.trim())))
}

/// Why a compiler exited with these errors. One that does not know a flag never read the input, so it has not rejected it.
pub(super) fn refusal(messages: &str) -> Stop {
    let about_a_flag = |line: &&str| {
        let line = line.to_lowercase();
        !line.starts_with("<stdin>:")
            && !line.contains("warning: ")
            && UNKNOWN_FLAG.iter().any(|phrase| line.contains(phrase))
    };
    let Some(line) = own_lines(messages).find(about_a_flag) else { return Stop::Rejected(messages.trim().to_owned()) };
    // The tool's path and its hints are left out, so that the signature is the same on every machine.
    let message = ["error: ", "Error: ", "llc: "]
        .iter()
        .fold(line, |line, prefix| line.rsplit_once(prefix).map_or(line, |(_, message)| message));
    unknown_flag(message.split("  Try:").next().unwrap_or(message))
}

pub(super) fn unknown_flag(message: &str) -> Stop {
    Stop::UnknownFlag(message.lines().next().unwrap_or_default().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortage_is_one_only_if_the_source_did_not_supply_the_words() {
        for messages in [
            "LLVM ERROR: IO failure on output stream: No space left on device",
            "clang: error: unable to execute command: posix_spawn failed: Resource temporarily unavailable",
            "<stdin>:1:10: fatal error: cannot open file 'a.h': Too many open files",
            "llc: 3: Cannot fork",
        ] {
            assert!(matches!(shortage(messages, b"kernel"), Some(Stop::Incomplete(_))), "{messages}");
        }
        assert_eq!(shortage("<stdin>:1:2: error: Cannot fork", b"#error Cannot fork"), None);
        assert_eq!(shortage("<stdin>:1:2: error: expected type", b""), None);
    }

    #[test]
    fn an_unknown_flag_or_standard_is_not_a_rejection() {
        for (messages, cause) in [
            (
                "/a/llc: Unknown command line argument '-x'.  Try: '/a/llc --help'",
                "Unknown command line argument '-x'.",
            ),
            ("clang-9: error: unknown argument: '-fx'", "unknown argument: '-fx'"),
            ("error: invalid value 'CL3.0' in '-cl-std=CL3.0'", "invalid value 'CL3.0' in '-cl-std=CL3.0'"),
        ] {
            assert_eq!(refusal(messages), unknown_flag(cause));
        }
        let about_input = "<stdin>:1:1: error: x\n    1 | error: unknown argument";
        assert_eq!(refusal(about_input), Stop::Rejected(about_input.into()));
    }
}
