//! A failure in one stable line: no addresses, process ids, paths or timings.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::input::digest;
use crate::job::{Phase, Stop};

/// The longest signature, in characters.
const LONGEST: usize = 200;
/// How many of a compiler's errors go into a signature.
const MOST_ERRORS: usize = 100;

/// What marks the line that says why a program died, the most telling first.
const CRASH_MARKERS: &[&str] = &[
    "Assertion `",
    "Assertion '",
    "LLVM ERROR: ",
    "error in backend: ",
    "UNREACHABLE executed",
    "ACO ERROR",
    "Unhandled ALU op",
    "Failed to find amdgpu GPU named",
    "FD_GPU_ID unrecognized",
    "AddressSanitizer: ",
    "panicked at ",
    "what():  ",
    "terminate called ",
    // ROCm's and Intel's runtimes end the process when the GPU faults.
    "Memory access fault",
    "HW Exception",
    "aborting with error",
    "Segmentation fault from GPU",
    "stack smashing detected",
];

/// What varies between runs, machines or edits of a source, and what stands in its place. They apply in order.
const VARYING: &[(&str, &str)] = &[
    (r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f]", ""),
    // Places that have a space in them: in a macro, and in inline assembly.
    (r" <Spelling=[^>]*>", ""),
    (r"<inline asm>:", "asm:"),
    // A file in a folder, and a place in a file.
    (r#"(^|[\s'"`(=])(?:\.{0,2}/[^\s/'"`:]+)*/([^\s/'"`:]+)"#, "$1$2"),
    (r"(?:\S*[\w>]:\d+(?::\d+)*|\bline \d+|^\d+: \d+): ?", ""),
    (r"(\.\w{1,4}):\d+(?::\d+)?", "$1"),
    // Temporary files, such as `tempfile_Ab3dE9.cl`, `.tmpAb3dE9` and `input-1a2b3c.o`.
    (r"(tempfile[_-]|\.tmp|comgr-(?:\d+-\d+-)?|gauntlet-)[A-Za-z0-9]{6}\b", "${1}_"),
    (r"-[0-9a-f]{6}(\.\w{1,4})\b", "-_$1"),
    // The nodes of a selection DAG are heap addresses, or numbered in a build with assertions. The heap of a program
    // that is not position independent has addresses of as few as six digits.
    (r"\b(?:0x[0-9a-fA-F]{6,16}|t\d+): ", ""),
    (r"\b(?:0x[0-9a-fA-F]{6,16}|t\d+)(?::\d+)?\b", "_"),
    // Which of several identical cards it was.
    (r"(?i)\b(?:[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}(?:\.\d)?|GPU-[0-9a-f-]{16,})\b", "_"),
    (r"(?i)\b(node|ctx_id|pasid|vmid|seq|Ch)[- =:]+[0-9a-f]*\d[0-9a-f]*\b", "$1 _"),
    (r"\bon address \(nil\)", "on address _"),
    // The ids of SPIR-V and the virtual registers of LLVM.
    (r"'\d+\[(%[^\]]*)\]'", "$1"),
    (r"%\d+\b", "%_"),
    (r"(OpEntryPoint operand|Entry Point id) \d+", "$1 _"),
    (r"==\d+==|\[\d{3,}\]:", ""),
    (r"(?i)\b(pid|process|thread|tid)[ =:]+\d+", "$1"),
    (r"\b\d+(?:\.\d+)? ?(?:ns|us|ms|s|seconds)\b", "_"),
    (r"\s+", " "),
];

/// The numbers of metadata and the names of IR values, which differ between versions of LLVM. They are apart from
/// [`VARYING`] because a stored signature may have them, and the digest of its errors too.
static IR_NAMES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(!)\d+\b|(%ir(?:-block)?\.)(?:"[^"]*"|[\w.$-]+)"#).expect("the pattern is valid"));

/// Stands between the checks that failed.
const AND: &str = "; ";
/// How many failed checks a signature names. The rest are counted and hashed.
pub(super) const NAMED_CHECKS: usize = 8;

/// The extent of a failure: what [`super::tally::Tally`] writes, a compiler's errors, or the matches of an ISA rule.
static COUNTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" \[(\d+) (?:(?:of \d+|errors), #[0-9a-f]{8}|found)\]").expect("the pattern is valid")
});

/// The signature of several failed checks together.
pub(super) fn of_checks(mut checks: Vec<&str>) -> String {
    let rest = checks.split_off(checks.len().min(NAMED_CHECKS));
    if rest.is_empty() {
        return checks.join(AND);
    }
    let all = rest.join(AND);
    let wrong = wrong_elements(&all).max(rest.len());
    format!("{}{AND}more checks fail [{wrong} of {wrong}, #{}]", checks.join(AND), &digest(all)[..8])
}

/// Each failed check that the signature of a wrong result names. The pattern of a rule is not split.
pub fn checks(signature: &str) -> Vec<&str> {
    let (mut checks, mut start) = (Vec::new(), 0);
    for (at, _) in signature.match_indices(AND) {
        if signature[start..at].matches('`').count().is_multiple_of(2) {
            checks.push(&signature[start..at]);
            start = at + AND.len();
        }
    }
    checks.push(&signature[start..]);
    checks
}

fn without_ir_names(text: &str) -> String {
    IR_NAMES.replace_all(text, "${1}${2}_").into_owned()
}

/// Whether `stored` is all of `signature`.
pub fn is_whole(stored: &str, signature: &str) -> bool {
    // With its names, it was cut sooner.
    let start = stored.split_once("...").filter(|(start, _)| IR_NAMES.is_match(start) && start.len() >= LONGEST);
    let is_start =
        |(start, counts): (&str, &str)| signature.starts_with(&without_ir_names(start)) && signature.ends_with(counts);
    stored == signature || without_ir_names(stored) == signature || start.is_some_and(is_start)
}

/// Whether `stored` is a part of `signature`.
pub fn is_part(stored: &str, signature: &str) -> bool {
    signature.contains(stored) || signature.contains(&without_ir_names(stored)) || is_whole(stored, signature)
}

/// A signature that says which checks failed, but not in which elements.
pub fn without_counts(signature: &str) -> String {
    COUNTS.replace_all(signature, "").into_owned()
}

/// The number of wrong elements in all the checks that a signature names.
pub fn wrong_elements(signature: &str) -> usize {
    COUNTS.captures_iter(signature).filter_map(|found| found[1].parse().ok()).fold(0, usize::saturating_add)
}

/// Whether a part of a signature is of a failure that shows only when a test is executed.
pub fn is_about_values(part: &str) -> bool {
    ["wrong", "never written", "write outside", "write into", "argument ", "execute phase"]
        .iter()
        .any(|words| part.contains(words))
}

/// Whether a part of a signature can only be of a compiler's crash or hang, so that it shows without a validator.
pub fn is_about_compiling(part: &str) -> bool {
    ["Cannot select", "Assertion", "SIG", "exit status", "compile phase"].iter().any(|words| part.contains(words))
}

/// Whether a part of the signature of a wrong result is about compiled code, so that it shows without executing.
pub fn is_about_code(part: &str) -> bool {
    ["the code ", "final export", "repeated compiles", "`"].iter().any(|words| part.contains(words))
}

/// Whether a part of a signature is a message that some feature is not there yet.
pub fn says_unsupported(part: &str) -> bool {
    let words = ["unsupported", "not supported", "not support", "not implemented", "not yet", "unimplemented"];
    words.iter().any(|words| part.to_lowercase().contains(words))
}

pub(super) fn of(stop: &Stop, phase: Phase) -> String {
    let signature = match stop {
        Stop::Unsupported(reason) | Stop::Incomplete(reason) => reason.clone(),
        Stop::Rejected(text) | Stop::Invalid(text) => without_ir_names(&stable(diagnostic(text))),
        Stop::UnknownFlag(text) => {
            format!("the compiler does not accept its command line: {}", stable(diagnostic(text)))
        }
        Stop::Crashed { how, output } => match (crash_message(output), running_pass(output)) {
            (Some(words), _) => without_ir_names(&stable(words)),
            (None, Some(pass)) => format!("{how} in {pass}"),
            (None, None) => how.clone(),
        },
        Stop::Hung => format!("the {phase} phase passed its deadline"),
        Stop::DeviceLost(text) => stable(first_line(text)),
        // Nothing is expected to fail so, and whoever fixes it needs the path.
        Stop::Error(text) => first_line(text).to_owned(),
    };
    let signature = match signature.char_indices().nth(LONGEST) {
        _ if signature.is_empty() => "no message".into(),
        Some((end, _)) if !matches!(stop, Stop::Error(_)) => format!("{}...", &signature[..end]),
        _ => signature,
    };
    match stop {
        Stop::Rejected(text) | Stop::Invalid(text) => signature + &other_errors(text),
        _ => signature,
    }
}

/// Counts and hashes the different errors, if there are several, so that a known first one cannot hide a new one.
fn other_errors(text: &str) -> String {
    let errors: BTreeSet<_> = errors(text).take(MOST_ERRORS).map(stable).collect();
    match errors.len() {
        0 | 1 => String::new(),
        count => format!(" [{count} errors, #{}]", &digest(Vec::from_iter(errors).join("\n"))[..8]),
    }
}

/// The innermost pass that LLVM's stack dump names.
pub fn running_pass(output: &str) -> Option<&str> {
    let dump = &output[output.rfind("Stack dump:")?..];
    let (_, quoted) = dump.rsplit_once("Running pass ")?;
    // The old pass manager quotes with one mark, and the new with the other.
    let quote = quoted.chars().next().filter(|quote| matches!(quote, '\'' | '"'))?;
    quoted.split(quote).nth(1)
}

fn first_line(text: &str) -> &str {
    text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default()
}

/// The first error of a compiler's messages.
fn diagnostic(text: &str) -> &str {
    // llc prints what its verifier found first, and then that there was something.
    let general = |error: &&str| error.ends_with("cannot be verified") || error.ends_with("module is broken!");
    errors(text).next().filter(|error| !general(error)).unwrap_or_else(|| first_line(text))
}

fn errors(text: &str) -> impl Iterator<Item = &str> {
    let errors = text.lines().filter(|line| !line.starts_with([' ', '\t'])).filter_map(|line| {
        let start = ["error: ", "ERROR: "].iter().filter_map(|mark| Some(line.rfind(mark)? + mark.len())).max()?;
        Some(&line[start..])
    });
    // glslang ends with two lines that only say that there were errors.
    errors.filter(|error| !error.contains("compilation terminated") && !error.contains("No code generated"))
}

fn crash_message(output: &str) -> Option<&str> {
    let lines: Vec<&str> =
        output.lines().filter(|line| !line.starts_with("$ ") && !line.contains("Program arguments:")).collect();
    CRASH_MARKERS.iter().find_map(|mark| {
        let index = lines.iter().position(|line| line.contains(mark))?;
        let (_, after) = lines[index].split_once(mark)?;
        Some(match *mark {
            // llc and clang word one fault differently.
            "LLVM ERROR: " | "error in backend: " => after,
            // Its message stands on the line before.
            "UNREACHABLE executed" if index > 0 && !lines[index - 1].trim().is_empty() => lines[index - 1],
            "panicked at " if after.ends_with(':') => lines.get(index + 1).unwrap_or(&after),
            _ => &lines[index][lines[index].len() - after.len() - mark.len()..],
        })
    })
}

fn stable(line: &str) -> String {
    static PATTERNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        let compile = |pattern| Regex::new(pattern).expect("the pattern is valid");
        VARYING.iter().map(|&(pattern, replacement)| (compile(pattern), replacement)).collect()
    });
    let start: String = line.chars().take(20 * LONGEST).collect();
    let plain = PATTERNS.iter().fold(start, |line, (pattern, with)| pattern.replace_all(&line, *with).into_owned());
    plain.trim().trim_start_matches("llc: ").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const DUMP: &str = "Stack dump:\n0.\tProgram arguments: /opt/llc\n1.\tRunning pass 'Function Pass Manager' on module \
                        '<stdin>'.\n2.\tRunning pass 'R600 DAG->DAG Pattern Instruction Selection' on function '@f'\n";

    #[test]
    fn a_crash_is_signed_by_its_last_words_or_else_its_signal_and_pass() {
        for (output, expected) in [
            ("", "SIGSEGV"),
            (DUMP, "SIGSEGV in R600 DAG->DAG Pattern Instruction Selection"),
            ("Stack dump:\n3.\tRunning pass \"sroa<modify-cfg>\" on function \"f\"", "SIGSEGV in sroa<modify-cfg>"),
            (
                "LLVM ERROR: Cannot select: 0x562a60b500e0: i64 = FrameIndex<0>\nIn function: f",
                "Cannot select: i64 = FrameIndex<0>",
            ),
            (
                "fatal error: error in backend: Cannot select: t7: i64 = FrameIndex<0>",
                "Cannot select: i64 = FrameIndex<0>",
            ),
            (
                "LLVM ERROR: Cannot select: 0x55827de998d0: v2i32 = BUILD_VECTOR 0x55827de9a7d8:1, t4",
                "Cannot select: v2i32 = BUILD_VECTOR _, _",
            ),
            (
                "llc: /src/Emit.cpp:12: void f(): Assertion `I != End && \"late\"' failed.",
                "Assertion `I != End && \"late\"' failed.",
            ),
            ("LLVM ERROR: Cannot select: 0xb34d808: i32 = bitcast 0xccc05c8", "Cannot select: i32 = bitcast _"),
            (
                "HW Exception by GPU node-1 (Agent handle: 0x55d0c0ffee00) reason :GPU Hang",
                "HW Exception by GPU node _ (Agent handle: _) reason :GPU Hang",
            ),
            (
                "Segmentation fault from GPU at 0xff00fffffffe0000, ctx_id: 12 (CCS) type: 0",
                "Segmentation fault from GPU at _, ctx_id _ (CCS) type: 0",
            ),
            ("LLVM ERROR: no /tmp/x/tempfile_Ab3dE9.cl on 0000:0a:00.0", "no tempfile__.cl on _"),
            ("Bad node\nUNREACHABLE executed at /src/a.cpp:9!", "Bad node"),
            ("thread 'x' (71) panicked at src/a.rs:1:2:\nno kernel", "no kernel"),
            ("LLVM ERROR: cannot open /tmp/a1/b.o in pid 4242 after 1.5 s", "cannot open b.o in pid after _"),
        ] {
            assert_eq!(of(&Stop::Crashed { how: "SIGSEGV".into(), output: output.into() }, Phase::Compile), expected);
        }
    }

    #[test]
    fn a_refusal_is_signed_by_its_first_error_without_its_place() {
        for (text, expected) in [
            (
                "<stdin>:1:2: warning: w\n<stdin>:3:5: error: unknown type name 'x'\n<stdin>:9:1: error: more",
                "unknown type name 'x'",
            ),
            ("/a/llc: error: /a/llc: <stdin>:6:39: error: expected type", "expected type"),
            (
                "alloca must be in addrspace(5)\n  %a = alloca\nllc: error: '<stdin>': input module cannot be verified",
                "alloca must be in addrspace(5)",
            ),
            ("ERROR: stdin:1: '' :  syntax error, unexpected IDENTIFIER", "'' : syntax error, unexpected IDENTIFIER"),
            (
                "error: line 54: Result type '12[%uchar]' of <id> '40[%40]' is wrong",
                "Result type %uchar of <id> %_ is wrong",
            ),
            (
                "error: <unknown>:0:0: in function f void (): unsupported dynamic alloca",
                "in function f void (): unsupported dynamic alloca",
            ),
            ("error: 1: 1: Expected <opcode>", "Expected <opcode>"),
            ("error: /tmp/a.cl:15:12 <Spelling=/a/b.h:12:21>: no name", "no name"),
            ("<inline asm>:1:2: bad operands", "bad operands"),
            ("error: OpEntryPoint operand 8 of Entry Point id 11.", "OpEntryPoint operand _ of Entry Point id _."),
            ("\n", "no message"),
        ] {
            assert_eq!(without_counts(&of(&Stop::Rejected(text.into()), Phase::Compile)), expected);
        }
        let refusal = |text: &str| of(&Stop::Rejected(text.into()), Phase::Compile);
        assert_eq!(refusal("a:1: error: x\na:2: error: x"), "x");
        assert!(refusal("error: x\nerror: y").starts_with("x [2 errors, #"));
        assert_ne!(refusal("error: x\nerror: y"), refusal("error: x\nerror: z"));
    }

    #[test]
    fn the_checks_of_a_signature_come_apart_again() {
        let parts = vec!["a has wrong values [3 of 9, #0000abcd]", "the code has `x; y`", "b [4 of 4, #00000001]"];
        let signature = of_checks(parts.clone());
        assert_eq!((checks(&signature), wrong_elements(&signature)), (parts.clone(), 7));
        let many = |last| of_checks([vec![parts[0]; 50], vec![last]].concat());
        assert_eq!((checks(&many(parts[2])).len(), wrong_elements(&many(parts[2]))), (NAMED_CHECKS + 1, 154));
        assert_ne!(many(parts[2]), many("c [4 of 4, #00000001]"));
    }

    #[test]
    fn names_of_ir_are_left_out_and_a_stored_signature_that_has_them_still_fits() {
        let crash = |words: &str| {
            of(&Stop::Crashed { how: "SIGABRT".into(), output: format!("LLVM ERROR: {words}") }, Phase::Compile)
        };
        let short = "load<(load (s32) from %ir.to.addr, !tbaa !13)>";
        assert_eq!(crash(short), "load<(load (s32) from %ir._, !tbaa !_)>");
        assert!(is_whole(short, &crash(short)) && is_part("!tbaa !13", &crash(short)));
        assert!(!is_whole(short, &crash(&short.replace("s32", "s64"))));
        let long = short.repeat(9);
        assert!(is_whole(&format!("{}...", &long[..LONGEST]), &crash(&long)));
    }

    #[test]
    fn a_flood_on_one_line_is_cut() {
        assert_eq!(of(&Stop::Invalid("é".repeat(100_000)), Phase::Validate).chars().count(), LONGEST + 3);
    }
}
