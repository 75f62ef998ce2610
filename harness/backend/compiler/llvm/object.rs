//! Makes the relocatable object of AMDGPU assembly.

use super::Llvm;
use super::processor::Processor;
use crate::backend::code::Code;
use crate::backend::tool::{Invocation, args};
use crate::job::{Language, Program, Stop};

/// The first clang that stops at a relocatable object for HIP.
const FIRST_WITH_HIP_OBJECTS: u32 = 17;

/// Gives `code` its object, or the reason why it has none. `compile` is what made its assembly.
pub(super) fn add(code: &mut Code, llvm: &Llvm, compile: &Invocation, program: &Program) -> Result<(), Stop> {
    match object(llvm, compile, code.assembly().into(), program)? {
        Some(object) => code.object = object,
        None => code.unchecked = Some("the toolchain has neither llvm-mc nor clang to assemble it".into()),
    }
    Ok(())
}

/// Assembling is much faster than compiling again. But a driver has the compiler write its object, and LLVM's
/// assembler refuses some of what LLVM prints. So where the assembler fails, the compiler has the last word.
fn object(llvm: &Llvm, compile: &Invocation, assembly: String, program: &Program) -> Result<Option<Vec<u8>>, Stop> {
    let assembler = compile.assembler.split_first().map(|(tool, args)| Invocation {
        tool: tool.into(),
        args: args.to_vec(),
        output_flag: "-o",
        ..Invocation::default()
    });
    let made = match (assembler, directly(llvm, compile, program)) {
        // A flag may change the object in a way that the assembly does not state. Up to LLVM 9 the assembler
        // counts too many user SGPRs for the kernel's descriptor.
        (Some(_), Some(directly)) if !program.flags.is_empty() || llvm.version <= 9 => directly.run(),
        (Some(assembler), directly) => match (Invocation { input: assembly.into(), ..assembler }.run(), directly) {
            (Err(Stop::Rejected(_) | Stop::Crashed { .. } | Stop::Unsupported(_)), Some(directly)) => directly.run(),
            (assembled, _) => assembled,
        },
        // Output with no directive is no module.
        (None, Some(directly)) if assembly.contains("\t.") => directly.run(),
        (None, _) => return Ok(None),
    };
    made.map(Some).map_err(|stop| if let Stop::Rejected(message) = stop { Stop::Invalid(message) } else { stop })
}

/// The toolchain's own assembler. That of another version has another syntax and other defaults.
pub(super) fn assembler(llvm: &Llvm, processor: &Processor) -> Vec<String> {
    let Processor { triple, name, .. } = processor;
    let mut argv = match &llvm.llvm_mc {
        Some(llvm_mc) => args![llvm_mc.display(), "-filetype=obj", format!("-triple={triple}")],
        None if llvm.clang.exists() => {
            args![llvm.clang.display(), "-c", "-x", "assembler", format!("--target={triple}")]
        }
        None => return Vec::new(),
    };
    argv.extend(name.iter().map(|name| format!("-mcpu={name}")).chain(args!["-"]));
    argv
}

/// The same compile, to an object.
fn directly(llvm: &Llvm, compile: &Invocation, program: &Program) -> Option<Invocation> {
    match program.language {
        _ if program.is_cc1() => Some(compile.replacing("-S", &["-emit-obj"])),
        Language::LlvmIr | Language::Mir if llvm.llc.is_some() => {
            Some(Invocation { args: [compile.args.clone(), args!["-filetype=obj"]].concat(), ..compile.clone() })
        }
        Language::LlvmIr | Language::OpenclC | Language::C => Some(compile.replacing("-S", &["-c"])),
        _ => (llvm.version >= FIRST_WITH_HIP_OBJECTS)
            .then(|| compile.replacing("-S", &["-c", "-fhip-emit-relocatable", "--no-gpu-bundle-output"])),
    }
}
