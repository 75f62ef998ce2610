//! LLVM: llc and clang.

mod bitcode;
mod cc1;
mod hlsl;
mod library;
mod object;
mod processor;
mod skip;

use std::fmt::Write;
use std::path::PathBuf;

use self::processor::Processor;
use super::{Compiler, CompilerEntry, Request, Source, headers};
use crate::backend::code::{Code, amdgpu, ptxas};
use crate::backend::part::major;
use crate::backend::tool::{self, Invocation, LACKS, args};
use crate::backend::{Api, CompilerPart, Identity, Recorder};
use crate::job::{CodeKind, Command, Language, Phase, Program, SpirvEnv, Standard, Stop, Work};

/// The first clang that compiles HLSL resources to SPIR-V.
const FIRST_WITH_HLSL: u32 = 20;
/// The first clang that compiles HIP to assembly with no ROCm beside it.
const FIRST_WITH_HIP: u32 = 13;

pub const ENTRY: CompilerEntry = CompilerEntry {
    api: Api::Toolchain,
    driver: "llvm",
    pins: &["llvm-"],
    programs: &["llc", "clang"],
    library: None,
    languages,
    makes: |language| if language == Language::Hlsl { &[CodeKind::Spirv] } else { &[CodeKind::Amdgcn, CodeKind::Ptx] },
    flags_for,
    invocation: Some(|part, request| invocation(&Llvm::of(part, part.llvm_version()), request)),
    linking: |part, request, undefined, bitcode| {
        library::plan(&Llvm::of(part, part.llvm_version()), request, undefined, bitcode)
    },
    open: |part| {
        let identity = tool::identify(part, "LLVM")?;
        Ok(Box::new(Started { llvm: Llvm::of(part, identity.llvm_version), identity }))
    },
};

fn languages(source: Source) -> Vec<Language> {
    let has_clang = source.has("clang", "clang");
    let has_hlsl = source.pin().and_then(|pin| major(&pin.version)).is_none_or(|major| major >= FIRST_WITH_HLSL);
    let mut languages = Vec::from_iter((has_clang || source.has("llc", "llvm-tools")).then_some(Language::LlvmIr));
    languages.extend(source.has("llc", "llvm-tools").then_some(Language::Mir));
    if has_clang {
        languages.extend([Language::OpenclC, Language::Hip, Language::Cuda, Language::C]);
        languages.extend(has_hlsl.then_some(Language::Hlsl));
    }
    languages
}

/// The user writes flags as clang takes them. IR meets only the back end, which gets those that are for it.
fn flags_for(flags: &[String], language: Language) -> Vec<String> {
    let is_for_back_end = |(at, flag): &(usize, &String)| {
        at.checked_sub(1).is_some_and(|before| flags[before] == "-mllvm")
            || flag.starts_with("-O")
            || flag.starts_with("-mattr=")
    };
    let is_ir = matches!(language, Language::LlvmIr | Language::Mir);
    let flags = flags.iter().enumerate().filter(|flag| !is_ir || is_for_back_end(flag));
    flags.map(|(_, flag)| flag.clone()).collect()
}

struct Started {
    llvm: Llvm,
    identity: Identity,
}

impl Compiler for Started {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn compile(&self, request: &Request, recorder: &mut Recorder) -> Result<Code, Stop> {
        let (processor, mut program) = (Processor::of(request.arch, request.program), request.program.clone());
        if program.is_cc1() {
            recorder.seen.unknown_flags = cc1::unknown_flags(&self.llvm, &processor, &program)?;
            program.remove_flags(&recorder.seen.unknown_flags);
        } else if processor.is_assumed && program.language != Language::Hlsl {
            recorder.seen.assumed_processor = processor.name;
        }
        let request = &Request { program: &program, ..*request };
        let invocation = invocation(&self.llvm, request)?;
        let output = invocation.run().map_err(|stop| skip::reclassify(&self.llvm, &invocation, &program, stop))?;
        let mut code = Code::of(&invocation, output, recorder)?;
        if !matches!(invocation.makes, CodeKind::Amdgcn | CodeKind::Ptx) {
            return Ok(code);
        }
        recorder.enter(Phase::Validate);
        let assemble = |code: &mut Code, compile: &Invocation| match compile.makes {
            CodeKind::Amdgcn => object::add(code, &self.llvm, compile, request.program),
            _ => Ok(()),
        };
        assemble(&mut code, &invocation)?;
        let undefined = code.undefined()?;
        if undefined.is_empty() {
            return Ok(code);
        }
        let bitcode = tempfile::NamedTempFile::with_suffix(".bc").map_err(tool::unusable_folder)?;
        let Some(linking) = library::plan(&self.llvm, request, &undefined, bitcode.path()) else { return Ok(code) };
        recorder.seen.linked_symbols.extend(undefined);
        match library::link(&linking, bitcode.path())? {
            Some(assembly) => {
                code.artifact.linked = assembly;
                assemble(&mut code, &linking.program)?;
            }
            None => code.unchecked = Some("this clang refuses the device libraries".into()),
        }
        Ok(code)
    }
}

struct Llvm {
    llc: Option<PathBuf>,
    clang: PathBuf,
    llvm_mc: Option<PathBuf>,
    /// The folder of AMD's device libraries.
    device_libs: Option<PathBuf>,
    /// NVIDIA's device library.
    libdevice: Option<PathBuf>,
    version: u32,
}

impl Llvm {
    /// One of unknown version is taken for the newest.
    fn of(part: &CompilerPart, version: Option<u32>) -> Self {
        let clang = part.program("clang").unwrap_or_else(|| part.path.clone().unwrap_or_default().join("bin/clang"));
        let device_libs = part.validators.get(amdgpu::DEVICE_LIBS).map(|pin| pin.join("lib/amdgcn/bitcode"));
        Self {
            llc: part.program("llc"),
            clang,
            llvm_mc: part.program("llvm-mc"),
            device_libs,
            libdevice: part.validators.get(ptxas::LIBDEVICE).map(|pin| pin.join("nvvm/libdevice/libdevice.10.bc")),
            version: version.unwrap_or(u32::MAX),
        }
    }

    fn at_least(&self, version: u32, task: &str) -> Result<(), Stop> {
        if self.version < version {
            Err(Stop::Unsupported(format!("{task} takes clang {version} or later")))
        } else {
            Ok(())
        }
    }
}

fn invocation(llvm: &Llvm, &Request { work, program, arch }: &Request) -> Result<Invocation, Stop> {
    if program.language == Language::Hlsl {
        return hlsl::invocation(llvm, program);
    }
    let processor = Processor::of(arch, program);
    if program.is_cc1() {
        return Ok(cc1::invocation(llvm, &processor, program));
    }
    let features =
        program.flags.iter().filter_map(|flag| flag.strip_prefix("-mattr=")).flat_map(|list| list.split(','));
    let source = || program.source.bytes().to_vec();
    let (tool, args, input) = match (program.language, &llvm.llc) {
        (Language::LlvmIr | Language::Mir, Some(llc)) => (llc, for_llc(&processor, program), source()),
        (Language::LlvmIr, None) => (&llvm.clang, clang(as_llc(&processor), &processor, program), source()),
        (Language::Mir, None) => return Err(Stop::Unsupported("only llc reads MIR".into())),
        (Language::C, _) => (&llvm.clang, clang(standalone("c", &processor), &processor, program), source()),
        (Language::OpenclC, _) => {
            let args =
                [opencl(&processor, program), ptx_version(llvm, &processor), library::extensions(llvm, &processor)]
                    .concat();
            let input = format!("{}#line 1\n{}", opencl_prelude(llvm, work, program)?, program.text());
            (&llvm.clang, clang(args, &processor, program), input.into())
        }
        _ => {
            let args = [offload(llvm, &processor)?, ptx_version(llvm, &processor)].concat();
            let input = headers::for_clang(program, processor.wave_size(program));
            (&llvm.clang, clang(args, &processor, program), input.into())
        }
    };
    // With these flags llc writes MIR.
    let stops_early =
        |flag: &String| ["run-pass", "passes", "stop-"].iter().any(|name| flag_name(flag).starts_with(name));
    Ok(Invocation {
        tool: tool.clone(),
        args,
        output_flag: "-o",
        input,
        makes: if program.flags.iter().any(stops_early) { CodeKind::Other } else { processor.kind },
        // The triple may be OpenCL's as well as Vulkan's.
        environment: match processor.kind {
            CodeKind::Spirv if program.language == Language::LlvmIr => program.spirv_env(SpirvEnv::Spirv(6))?,
            _ => SpirvEnv::Spirv(6),
        },
        assembler: if processor.kind == CodeKind::Amdgcn { object::assembler(llvm, &processor) } else { Vec::new() },
        asked: processor.name.into_iter().chain(features.map(String::from)).collect(),
    })
}

fn flag_name(flag: &str) -> &str {
    flag.trim_start_matches('-').split('=').next().unwrap_or_default()
}

/// The flags that [`Processor::of`] has not taken.
fn other_flags(program: &Program) -> impl Iterator<Item = &String> {
    program.flags.iter().filter(|flag| !flag.starts_with("-mcpu=") && !flag.starts_with("-mtriple="))
}

/// An old llc refuses a second `-O`, so one among the flags stands alone.
fn level(program: &Program) -> Option<String> {
    (!program.flags.iter().any(|flag| flag.starts_with("-O"))).then(|| format!("-O{}", program.opt.unwrap_or(2)))
}

fn for_llc(processor: &Processor, program: &Program) -> Vec<String> {
    let mut args = args![format!("-mtriple={}", processor.triple)];
    args.extend(processor.name.iter().map(|name| format!("-mcpu={name}")));
    args.extend((processor.kind == CodeKind::Spirv).then(|| "-filetype=obj".into()));
    args.extend((program.language == Language::Mir).then(|| "-x=mir".into()));
    args.extend(level(program));
    // An old llc refuses a flag that comes twice, as it does where the user repeats one of a `RUN` line.
    let flags: Vec<_> = other_flags(program).collect();
    let replaces = |later: &str, flag: &str| match flag_name(flag) {
        _ if flag.starts_with("-O") => later.starts_with("-O"),
        "mattr" | "run-pass" => later == flag,
        name => flag.starts_with('-') && flag_name(later) == name,
    };
    let is_last = |at: usize| !flags[at + 1..].iter().any(|later| replaces(later, flags[at]));
    args.extend((0..flags.len()).filter(|&at| is_last(at)).map(|at| flags[at].clone()));
    args
}

/// Completes the arguments of a clang that reads standard input. llc's flags are given to it in its own words.
fn clang(mut args: Vec<String>, processor: &Processor, program: &Program) -> Vec<String> {
    // Every version takes this older name of `-nogpulib`.
    args.extend(args!["-nocudalib", "-Qunused-arguments", if processor.kind == CodeKind::Spirv { "-c" } else { "-S" }]);
    // Neither the host's headers nor its CUDA toolkit, whose version would change the PTX, may play a part.
    args.push("-nostdlibinc".into());
    args.extend((processor.kind == CodeKind::Ptx).then(|| "--cuda-path=/nonexistent".into()));
    args.extend(level(program));
    for flag in other_flags(program) {
        match flag.strip_prefix("-mattr=") {
            Some(features) => args.extend(features.split(',').flat_map(feature)),
            None if program.language == Language::LlvmIr && !flag.starts_with("-O") => {
                args.extend(args!["-mllvm", flag])
            }
            None => args.push(flag.clone()),
        }
    }
    args.push("-".into());
    args
}

fn feature(name: &str) -> Vec<String> {
    args!["-Xclang", "-target-feature", "-Xclang", name]
}

fn standalone(language: &str, processor: &Processor) -> Vec<String> {
    let flag = if processor.kind == CodeKind::Ptx { "-march" } else { "-mcpu" };
    let mut args = args!["-x", language, format!("--target={}", processor.triple)];
    args.extend(processor.name.iter().map(|name| format!("{flag}={name}")));
    args
}

/// With its IR optimiser off, clang runs the passes that llc does.
fn as_llc(processor: &Processor) -> Vec<String> {
    [standalone("ir", processor), args!["-Xclang", "-disable-llvm-passes", "-Wno-override-module"]].concat()
}

fn opencl(processor: &Processor, program: &Program) -> Vec<String> {
    let standard = format!(
        "-cl-std={}",
        program.standard.filter(|standard| *standard != Standard::NewestOpenclC1).unwrap_or(Standard::OpenclC(12))
    );
    [standalone("cl", processor), args![standard, "-Xclang", "-finclude-default-header"]].concat()
}

/// The prelude, after a test of each required extension: clang knows which of them a processor has.
fn opencl_prelude(llvm: &Llvm, work: &Work, program: &Program) -> Result<String, Stop> {
    let mut prelude = String::new();
    if program.text().contains("get_work_dim") {
        let launches = work
            .commands
            .iter()
            .filter_map(|step| if let Command::Launch(launch) = step { Some(launch) } else { None });
        let mut dimensions = launches.map(|launch| launch.groups.len());
        let first = dimensions.next().unwrap_or(1);
        if dimensions.any(|other| other != first) {
            return Err(Stop::Unsupported(
                "only OpenCL tells `get_work_dim` a number that differs between launches".into(),
            ));
        }
        let _ = writeln!(prelude, "#define __WORK_DIM {first}");
    }
    for required in work.features() {
        if let Some(&(_, first)) = [("CL3.0", 12), ("CL3.1", 23)].iter().find(|(version, _)| *version == required) {
            llvm.at_least(first, required)?;
        }
        let extension = match required {
            "f16" => "cl_khr_fp16",
            "f64" => "cl_khr_fp64",
            "atomic-i64" => "cl_khr_int64_base_atomics",
            "subgroups" => "cl_khr_subgroups",
            name if !name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric()) => continue,
            name if name.starts_with("cl_") || name.starts_with("__opencl_c_") => name,
            _ => continue,
        };
        // Only OpenCL C 3.0 has a macro for each feature.
        let applies = if extension.starts_with("cl_") { "1" } else { "__OPENCL_C_VERSION__ >= 300" };
        let _ = writeln!(prelude, "#if {applies} && !defined({extension})\n#error {LACKS} {extension}\n#endif");
    }
    Ok(prelude + include_str!("../headers/opencl.h"))
}

/// HIP and CUDA are one language here: the processor decides which clang is told.
fn offload(llvm: &Llvm, processor: &Processor) -> Result<Vec<String>, Stop> {
    let language = match processor.kind {
        CodeKind::Ptx => "cuda",
        CodeKind::Amdgcn => llvm.at_least(FIRST_WITH_HIP, "compiling HIP without ROCm").map(|()| "hip")?,
        _ => return Err(Stop::Unsupported(format!("HIP and CUDA have no {} target", processor.triple))),
    };
    let mut args = args!["-x", language, "-std=c++17", "--cuda-device-only", "-nocudainc"];
    args.extend(processor.name.iter().map(|name| format!("--cuda-gpu-arch={name}")));
    // The id is a hash of paths, which would make the code differ between machines.
    args.extend((llvm.version >= FIRST_WITH_HIP).then(|| "-fuse-cuid=none".into()));
    Ok(args)
}

/// With no CUDA toolkit clang asks for PTX 4.2. That lacks most built-ins, and LLVM 22 no longer
/// raises it to what the processor needs. A driver refuses a version that is newer than itself, so none is too high.
fn ptx_version(llvm: &Llvm, processor: &Processor) -> Vec<String> {
    let digits = processor.name.as_deref().unwrap_or_default().trim_matches(|c: char| !c.is_ascii_digit());
    match (processor.kind, llvm.version, digits.parse()) {
        (CodeKind::Ptx, 22.., Ok(0..=90u32)) => feature("+ptx80"),
        (CodeKind::Ptx, 22.., Ok(110)) => feature("+ptx90"),
        (CodeKind::Ptx, 22.., _) => feature("+ptx88"),
        (CodeKind::Ptx, _, Ok(80)) => feature("+ptx70"),
        (CodeKind::Ptx, _, Ok(86)) => feature("+ptx71"),
        (CodeKind::Ptx, _, Ok(87)) => feature("+ptx74"),
        (CodeKind::Ptx, _, Ok(89 | 90)) => feature("+ptx78"),
        (CodeKind::Ptx, _, Ok(100..)) => feature("+ptx87"),
        (CodeKind::Ptx, ..) => feature("+ptx63"),
        _ => Vec::new(),
    }
}
