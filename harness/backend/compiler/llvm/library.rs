//! Compiles a program again with the device libraries, if its first compile calls them.
//!
//! The vendor's library is ROCm's or libdevice. OpenCL's built-in functions that it lacks come from `library/`. A file
//! there is a list of sections, each headed by `//:` and a pattern. A section is compiled for each function that the
//! program calls and whose whole name matches, with `$0` for that name and `$1` to `$4` for the pattern's groups.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::processor::Processor;
use super::{Llvm, clang, invocation, ptx_version, standalone};
use crate::backend::code::{demangled, is_from_library};
use crate::backend::compiler::{Linking, Request};
use crate::backend::tool::{Invocation, args, unusable_folder};
use crate::job::{CodeKind, Language, Program, Stop};

/// The LLVM that wrote the bitcode of ROCm's libraries, and the first with all the builtins that ours uses.
const FIRST_WITH_LIBRARIES: u32 = 19;

const FILES: [&str; 5] = [
    include_str!("library/common.cl"),
    include_str!("library/convert.cl"),
    include_str!("library/integer.cl"),
    include_str!("library/math.cl"),
    include_str!("library/memory.cl"),
];

static SECTIONS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let sections = FILES.iter().flat_map(|file| file.split("\n//: ").skip(1));
    let headed = sections.filter_map(|section| section.split_once('\n'));
    headed.map(|(names, text)| (Regex::new(&format!("^(?:{names})$")).expect("a valid pattern"), text)).collect()
});

/// The flags that declare what our library adds to OpenCL C on NVPTX. clang alone declares only what needs no library.
pub(super) fn extensions(llvm: &Llvm, processor: &Processor) -> Vec<String> {
    let added = "-cl-ext=+cl_khr_fp16,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,\
        +__opencl_c_atomic_order_acq_rel,+__opencl_c_atomic_order_seq_cst,+__opencl_c_atomic_scope_device";
    let has_library = processor.kind == CodeKind::Ptx && llvm.version >= FIRST_WITH_LIBRARIES;
    if has_library { args!["-Xclang", added] } else { Vec::new() }
}

/// Runs both compiles. Returns the linked assembly, or `None` if clang refuses the libraries.
pub(super) fn link(Linking { library, program }: &Linking, bitcode: &Path) -> Result<Option<String>, Stop> {
    let run = || {
        if let Some(library) = library {
            std::fs::write(bitcode, library.run()?).map_err(unusable_folder)?;
        }
        program.run()
    };
    match run() {
        Ok(assembly) => Ok(Some(String::from_utf8_lossy(&assembly).into())),
        // It took the same source without them. But an illegal instruction is one that the back end chose itself.
        Err(Stop::Rejected(message)) if !message.contains("Illegal instruction detected") => Ok(None),
        Err(stop) => Err(stop),
    }
}

/// How to repeat the compile with the libraries that define `undefined`, where ours is written to the file `bitcode`.
/// Reading them takes longer than most compiles, so this is `None` for a program that calls none of them.
pub(super) fn plan(llvm: &Llvm, request: &Request, undefined: &[String], bitcode: &Path) -> Option<Linking> {
    let program = request.program;
    let called: Vec<_> = undefined.iter().filter(|symbol| is_from_library(symbol, program)).collect();
    let has_library = matches!(program.language, Language::OpenclC | Language::Hip | Language::Cuda);
    if called.is_empty() || llvm.version < FIRST_WITH_LIBRARIES || !has_library {
        return None;
    }
    let (compile, processor) = (invocation(llvm, request).ok()?, &Processor::of(request.arch, program));
    let is_amd = processor.kind == CodeKind::Amdgcn;
    let names = called.iter().filter_map(|symbol| match demangled(symbol) {
        Some((name, parameters)) => (!is_amd || has_generic_pointer(parameters)).then_some(name),
        None => (!is_amd).then_some(symbol.as_str()),
    });
    let sections = sections(names.collect());
    let mut linked = compile.clone();
    let mut library = (!sections.is_empty()).then(|| library(llvm, processor, program, &sections));
    linked.args.extend(library.iter().flat_map(|_| builtin(bitcode)));
    if is_amd {
        // clang chooses the libraries' control constants from the language, the processor and the flags. It links
        // them before ours, which so needs its own copy of what it calls.
        let folder = rocm(llvm, processor)?;
        let flag = format!("--rocm-device-lib-path={}", folder.display());
        for caller in library.iter_mut().filter(|_| sections.contains("VENDOR")).chain([&mut linked]) {
            *caller = caller.replacing("-nocudalib", &[&flag]);
            // From version 23 clang leaves this constant out. A correctly rounded root is right under every flag.
            if llvm.version >= 23 {
                caller.args.extend(builtin(&folder.join("oclc_correctly_rounded_sqrt_on.bc")));
            }
        }
    } else if sections.contains("VENDOR") || called.iter().any(|symbol| symbol.starts_with("__nv_")) {
        linked.args.extend(llvm.libdevice.iter().flat_map(|file| builtin(file)));
    }
    (linked.args != compile.args).then_some(Linking { library, program: linked })
}

/// From clang 20 a generic pointer is mangled with no address space, and ROCm's libraries have no such names.
fn has_generic_pointer(parameters: &str) -> bool {
    parameters.split('P').skip(1).any(|pointee| !pointee.starts_with("U3AS"))
}

/// The text that defines those of these functions that our library has.
fn sections(names: BTreeSet<&str>) -> String {
    let matches = names.iter().flat_map(|name| SECTIONS.iter().map(|(names, text)| (names.captures(name), text)));
    let filled = matches.filter_map(|(groups, text)| {
        let groups = groups?;
        let fill =
            |text: String, at| text.replace(&format!("${at}"), groups.get(at).map_or("", |group| group.as_str()));
        Some((0..groups.len()).fold(format!("{text}\n"), fill))
    });
    filled.collect()
}

/// Compiles the sections to bitcode, which is optimised with the program. Only the flags that choose the machine
/// apply, so that the program's macros and its floating-point options cannot change what they mean.
fn library(llvm: &Llvm, processor: &Processor, program: &Program, sections: &str) -> Invocation {
    let is_passed_on = |flag: &String| flag == "-mllvm" || flag.starts_with("-X");
    let is_own = |at: usize| !program.flags[at.saturating_sub(1)..=at].iter().any(is_passed_on);
    let flags = program.flags.iter().enumerate().filter(|&(at, flag)| flag.starts_with("-m") && is_own(at));
    let flags = flags.map(|(_, flag)| flag.clone()).collect();
    let own = args![
        "-cl-std=CL2.0",
        "-cl-no-stdinc",
        "-cl-fp32-correctly-rounded-divide-sqrt",
        "-Xclang",
        "-disable-llvm-passes",
        "-emit-llvm",
        // Each section defines its macros anew.
        "-w",
    ];
    let args = [standalone("cl", processor), ptx_version(llvm, processor), extensions(llvm, processor), own].concat();
    let start =
        concat!("#include <opencl-c-base.h>\n", include_str!("../headers/opencl.h"), include_str!("library/shared.h"));
    let compile = Invocation {
        tool: llvm.clang.clone(),
        args: clang(args, processor, &Program { language: Language::OpenclC, flags, ..Program::default() }),
        output_flag: "-o",
        input: format!("{start}\n{sections}").into(),
        makes: CodeKind::Other,
        ..Invocation::default()
    };
    compile.replacing("-S", &["-c"])
}

/// Links only the functions that are called, and gives them the program's attributes.
fn builtin(bitcode: &Path) -> Vec<String> {
    args!["-Xclang", "-mlink-builtin-bitcode", "-Xclang", bitcode.display()]
}

/// The folder of ROCm's libraries, if they know the processor.
fn rocm<'a>(llvm: &'a Llvm, processor: &Processor) -> Option<&'a Path> {
    let folder = llvm.device_libs.as_deref()?;
    let version = processor.name.as_deref()?.split(':').next()?.strip_prefix("gfx")?;
    folder.join(format!("oclc_isa_version_{version}.bc")).exists().then_some(folder)
}
