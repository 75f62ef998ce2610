//! Which of LLVM's failures say nothing about the compiler.

use super::Llvm;
use crate::backend::compiler::headers;
use crate::backend::tool::{self, Invocation};
use crate::job::{CodeKind, Language, Program, Stop};

/// The first LLVM that reads `ptr` by default.
const FIRST_WITH_OPAQUE_POINTERS: u32 = 15;

/// Turns a failure into a skip where the compiler declares that it lacks what the case needs.
pub(super) fn reclassify(llvm: &Llvm, compiler: &Invocation, program: &Program, stop: Stop) -> Stop {
    let is_llc = compiler.name() == "llc";
    let is_old = llvm.version < FIRST_WITH_OPAQUE_POINTERS;
    let may_lack_processor = match &stop {
        Stop::Rejected(message) if is_llc && is_old && stops_at_ptr(message) => {
            return Stop::Unsupported(format!("reading `ptr` takes LLVM {FIRST_WITH_OPAQUE_POINTERS} or later"));
        }
        Stop::Rejected(message) if let Some(writer) = writer_of(message).filter(|writer| *writer > llvm.version) => {
            return Stop::Unsupported(format!("reading this bitcode takes LLVM {writer} or later"));
        }
        Stop::Rejected(message) if let Some(skip) = headers::lack(message, program) => return skip,
        Stop::UnknownFlag(message) if !is_llc && program.language == Language::LlvmIr => {
            return Stop::Unsupported(format!(
                "the toolchain has no llc, and clang takes only some of its flags: {message}"
            ));
        }
        // TeraScale cannot call, and a mangled name that is left undefined is one of OpenCL's built-ins.
        Stop::Rejected(message)
            if !is_llc && compiler.makes == CodeKind::R600 && message.contains("unsupported call to function _Z") =>
        {
            return Stop::Unsupported("clang has no library of OpenCL's built-in functions".into());
        }
        // llc reads its input before it looks at the processor.
        Stop::Rejected(_) => is_llc,
        // It goes on without a processor that it does not know, and often crashes for that reason alone.
        Stop::Crashed { output, .. } => tool::ignored(output, &compiler.asked).is_some(),
        _ => false,
    };
    // The failure stands unless the compiler declares the lack on an empty module, and survives that.
    match may_lack_processor.then(|| Invocation { input: Vec::new(), ..compiler.clone() }.run()) {
        Some(Err(cause @ (Stop::Unsupported(_) | Stop::Incomplete(_)))) => cause,
        _ => stop,
    }
}

/// Whether the IR parser stopped at the type `ptr`.
fn stops_at_ptr(message: &str) -> bool {
    let mut words = message.split(|c: char| !c.is_ascii_alphanumeric() && !"%@._".contains(c));
    (message.contains("expected type") || message.contains("opaque-pointers")) && words.any(|word| word == "ptr")
}

/// The major version of the LLVM that wrote bitcode which cannot be read.
fn writer_of(message: &str) -> Option<u32> {
    message.split_once("Producer: 'LLVM")?.1.split('.').next()?.parse().ok()
}
