//! The offline compilers: llc, clang, glslang and spirv-as. Each compile is one process.

mod child;
mod ending;
mod identity;
mod invocation;
mod llvm;
mod memo;
mod processor;
mod spirv;
pub(super) mod stats;
mod validator;

pub use child::memory_limit;
pub use invocation::Invocation;
pub use validator::{disassemble, validator};

use super::{Backend, Driver, Recorder};
use crate::input::digest;
use crate::job::{Artifact, CodeKind, Language, Part, Phase, Program, Stop, Work};
use crate::targets::{Identity, Listing, Target};

pub(super) const DRIVER: Driver = Driver {
    enumerate: |target| Ok(Listing::from_iter([identity::of(target)?])),
    open: |target| {
        let identity = identity::of(target)?;
        Ok(Box::new(Toolchain { target: Target { llvm_version: identity.llvm_version, ..target.clone() }, identity }))
    },
};

struct Toolchain {
    target: Target,
    identity: Identity,
}

impl Backend for Toolchain {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn perform(&mut self, work: &Work, recorder: &mut Recorder) -> Result<(), Stop> {
        (0..work.programs.len()).try_for_each(|index| compile(&self.target, work, index, recorder).map(drop))
    }
}

/// Compiles `work.programs[index]` to validated SPIR-V: with the target's clang if it is HLSL and the
/// target has one, and else with glslang or spirv-as. Records the phases. Only that clang is under
/// test, so only its output is an artifact; the others' is remembered between runs.
pub(super) fn to_spirv(target: &Target, work: &Work, index: usize, recorder: &mut Recorder) -> Result<Vec<u32>, Stop> {
    let program = &work.programs[index];
    let module = if program.language == Language::Hlsl && target.llvm.is_some() {
        let target = Target { llvm_version: identity::llvm_version(target)?, ..target.clone() };
        recorder.seen.part = Part::Compiler;
        compile(&target, work, index, recorder)?
    } else {
        recorder.seen.part = Part::FrontEnd;
        let compiler = Invocation::of(target, work, program)?;
        let validator = validator(target, work, program)?;
        memo::remembered(&compiler, &validator, program, || build(target, work, program, &compiler, recorder))?
    };
    recorder.seen.part = Part::Target;
    recorder.enter(Phase::Compile);
    Ok(module.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

/// Compiles a program as often as it asks, records each output, and returns the last.
fn compile(target: &Target, work: &Work, index: usize, recorder: &mut Recorder) -> Result<Vec<u8>, Stop> {
    let program = &work.programs[index];
    let compiler = Invocation::of(target, work, program)?;
    let mut code = Vec::new();
    for _ in 0..program.compiles.max(1) {
        code = build(target, work, program, &compiler, recorder)?;
        let text = match compiler.makes {
            _ if !work.wants_code => String::new(),
            CodeKind::Spirv => validator::disassemble(target, &code)?,
            _ => String::from_utf8_lossy(&code).into_owned(),
        };
        recorder.seen.artifacts.push(Artifact {
            program: index,
            stage: program.stage,
            kind: compiler.makes,
            text,
            digest: digest(&code),
            stats: stats::of(compiler.makes, &code),
        });
    }
    Ok(code)
}

/// One compile, and the validation of its output.
fn build(
    target: &Target,
    work: &Work,
    program: &Program,
    compiler: &Invocation,
    recorder: &mut Recorder,
) -> Result<Vec<u8>, Stop> {
    recorder.enter(Phase::Compile);
    let mut code = match spirv::finished_module(program) {
        Some(module) => module,
        None => compiler.run().map_err(|stop| llvm::reclassify_as_skip(target, compiler, stop))?,
    };
    if code.trim_ascii().is_empty() {
        recorder.enter(Phase::Validate);
        return Err(Stop::Invalid(format!("{} reported success but wrote no output", compiler.name())));
    }
    if compiler.makes == CodeKind::Spirv {
        recorder.enter(Phase::Validate);
        validator::validate(target, work, program, &code)?;
    }
    if !program.passes.is_empty() {
        code = validator::optimise(target, program, &code)?;
        validator::validate(target, work, program, &code)?;
    }
    Ok(code)
}
