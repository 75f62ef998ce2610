//! Makes the relocatable object of AMDGPU assembly, with the device libraries in it where it calls them.

use std::path::Path;

use super::Llvm;
use super::processor::Processor;
use crate::backend::code::{Code, amdgpu, is_from_library};
use crate::backend::tool::{Invocation, args};
use crate::job::{Language, Program, Stop};

/// The LLVM that wrote the bitcode of the pinned device libraries. No older one reads it.
const FIRST_WITH_DEVICE_LIBS: u32 = 19;
/// The first clang that stops at a relocatable object for HIP.
const FIRST_WITH_HIP_OBJECTS: u32 = 17;

/// Gives `code` its object, or the reason why it has none. `compile` is what made its assembly.
pub(super) fn add(
    code: &mut Code,
    llvm: &Llvm,
    compile: &Invocation,
    processor: &Processor,
    program: &Program,
) -> Result<(), Stop> {
    let object_of = |compile: &Invocation, assembly: String| object(llvm, compile, assembly, program);
    let Some(object) = object_of(compile, code.artifact.text.clone())? else {
        code.unchecked = Some("the toolchain has neither llvm-mc nor clang to assemble it".into());
        return Ok(());
    };
    let undefined = amdgpu::undefined(&amdgpu::parse(&object).map_err(Stop::Invalid)?);
    code.object = object;
    // Reading the libraries takes several times as long as most compiles, so only a program that calls them does.
    let calls_library = undefined.iter().any(|symbol| is_from_library(symbol, program));
    let Some(folder) = device_libs(llvm, processor, program).filter(|_| calls_library) else { return Ok(()) };
    // clang chooses the libraries' control constants from the language, the processor and the flags.
    let compile = replacing(compile, "-nocudalib", &[&format!("--rocm-device-lib-path={}", folder.display())]);
    match compile.run() {
        Ok(assembly) => {
            code.object = object_of(&compile, String::from_utf8_lossy(&assembly).into())?.unwrap_or_default()
        }
        // It took the same source without them.
        Err(Stop::Rejected(_)) => code.unchecked = Some("this clang refuses the pinned device libraries".into()),
        Err(stop) => return Err(stop),
    }
    Ok(())
}

/// The folder of the device libraries, if this compiler can link them into this program.
fn device_libs<'a>(llvm: &'a Llvm, processor: &Processor, program: &Program) -> Option<&'a Path> {
    let folder = llvm.device_libs.as_deref()?;
    let version = processor.name.as_deref()?.split(':').next()?.strip_prefix("gfx")?;
    let knows_processor = folder.join(format!("oclc_isa_version_{version}.bc")).exists();
    (llvm.version >= FIRST_WITH_DEVICE_LIBS && program.language != Language::LlvmIr && knows_processor)
        .then_some(folder)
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
        (Some(assembler), directly) => match (Invocation { input: assembly, ..assembler }.run(), directly) {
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
        Language::LlvmIr if llvm.llc.is_some() => {
            Some(Invocation { args: [compile.args.clone(), args!["-filetype=obj"]].concat(), ..compile.clone() })
        }
        Language::LlvmIr | Language::OpenclC => Some(replacing(compile, "-S", &["-c"])),
        _ => (llvm.version >= FIRST_WITH_HIP_OBJECTS)
            .then(|| replacing(compile, "-S", &["-c", "-fhip-emit-relocatable", "--no-gpu-bundle-output"])),
    }
}

fn replacing(compile: &Invocation, old: &str, new: &[&str]) -> Invocation {
    let args = compile.args.iter().flat_map(|arg| if arg == old { new.to_vec() } else { vec![arg.as_str()] });
    Invocation { args: args.map(String::from).collect(), ..compile.clone() }
}
