//! Compiled code, and the validator of each kind of it.

mod ptx;
mod signature;
pub(super) mod spirv;
pub(super) mod stats;

pub(super) use self::ptx::kernels as ptx_kernels;
pub use self::signature::{Parameter, Signature};
use super::tool::Invocation;
use super::{CompilerPart, Recorder};
use crate::input::digest;
use crate::job::{Artifact, CodeKind, Phase, Program, SpirvEnv, Stop, Work};

/// What a compiler made of one program. It is empty where the executor takes the source itself.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// Its kind, its assembly and its statistics.
    pub artifact: Artifact,
    /// What a device loads, once there is such a thing.
    pub image: Vec<u8>,
    /// Its kernels, for an API that does not check arguments.
    pub kernels: Vec<Signature>,
    /// The environment that SPIR-V is for.
    pub environment: SpirvEnv,
}

impl Code {
    /// The output of an offline compiler: binary SPIR-V, or else assembly.
    pub(super) fn of(invocation: &Invocation, output: Vec<u8>, recorder: &mut Recorder) -> Result<Self, Stop> {
        if output.trim_ascii().is_empty() {
            recorder.enter(Phase::Validate);
            return Err(Stop::Invalid(format!("{} reported success but wrote no output", invocation.name())));
        }
        Ok(Self { environment: invocation.environment, ..Self::of_kind(invocation.makes, output) })
    }

    pub(super) fn of_kind(kind: CodeKind, output: Vec<u8>) -> Self {
        let artifact =
            Artifact { kind, digest: digest(&output), stats: stats::of(kind, &output), ..Artifact::default() };
        match kind {
            CodeKind::Spirv => Self { artifact, image: output, ..Self::default() },
            _ => {
                let text = String::from_utf8_lossy(&output).into_owned();
                Self { artifact: Artifact { text, ..artifact }, ..Self::default() }
            }
        }
    }
}

/// The pins that validate a kind of code.
pub(super) fn validator_pins(kind: CodeKind) -> &'static [&'static str] {
    match kind {
        CodeKind::Spirv => &[spirv::SPIRV_TOOLS],
        CodeKind::Amdgcn | CodeKind::Ptx | CodeKind::R600 | CodeKind::Other => &[],
    }
}

/// Checks that a device would load the code, and makes what it would load.
pub(super) fn validate(
    code: &mut Code,
    compiler: &CompilerPart,
    work: &Work,
    program: &Program,
    recorder: &mut Recorder,
) -> Result<(), Stop> {
    match code.artifact.kind {
        CodeKind::Spirv => spirv::validate(code, compiler, work, program, recorder),
        CodeKind::Ptx if code.image.is_empty() => {
            code.kernels = ptx::kernels(&code.artifact.text).unwrap_or_default();
            code.image = [code.artifact.text.as_bytes(), b"\0"].concat();
            Ok(())
        }
        CodeKind::Amdgcn | CodeKind::Ptx | CodeKind::R600 | CodeKind::Other => Ok(()),
    }
}

/// The commands that validate an invocation's output, which they read from standard input.
pub(super) fn validator_commands(invocation: &Invocation, compiler: &CompilerPart, work: &Work) -> Vec<Vec<String>> {
    match invocation.makes {
        CodeKind::Spirv => vec![spirv::validator(compiler, work, invocation.environment)],
        CodeKind::Amdgcn | CodeKind::Ptx | CodeKind::R600 | CodeKind::Other => Vec::new(),
    }
}

/// The assembly or disassembly of validated code.
pub(super) fn listing(code: &Code, compiler: &CompilerPart) -> Result<String, Stop> {
    match code.artifact.kind {
        CodeKind::Spirv => spirv::disassemble(compiler, &code.image),
        _ => Ok(code.artifact.text.clone()),
    }
}
