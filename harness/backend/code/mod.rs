//! Compiled code, and the validator of each kind of it.

pub(super) mod amdgpu;
mod ptx;
pub(super) mod ptxas;
mod signature;
pub(super) mod spirv;
pub(super) mod stats;
mod symbols;

pub(super) use self::ptx::kernels as ptx_kernels;
pub use self::signature::{Parameter, Signature};
pub(super) use self::symbols::{demangled, is_from_library};
use super::tool::Invocation;
use super::{CompilerPart, Recorder};
use crate::input::digest;
use crate::job::{Artifact, CodeKind, Phase, Program, SpirvEnv, Stop, Work};

/// What a compiler made of one program. It is empty where the executor takes the source itself.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Code {
    /// Its kind, its assembly and its statistics.
    pub artifact: Artifact,
    /// AMDGPU's relocatable object, until it is linked.
    pub object: Vec<u8>,
    /// Why it is not known that a device would load it, if a tool or a library for that is missing.
    pub unchecked: Option<String>,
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

    pub(super) fn of_ptx_source(program: &Program) -> Self {
        let mut code = Self::of_kind(CodeKind::Ptx, program.text().as_bytes().into());
        code.prepare_ptx();
        code
    }

    /// What a device loads, or the skip that says why there is no such thing.
    pub(super) fn loadable(&self) -> Result<&[u8], Stop> {
        let why = self.unchecked.as_deref().unwrap_or("the compiler's output is nothing that a card loads");
        if self.image.is_empty() { Err(Stop::Unsupported(why.into())) } else { Ok(&self.image) }
    }

    /// The assembly that a device gets, which has the device libraries in it if it calls them.
    pub(super) fn assembly(&self) -> &str {
        if self.artifact.linked.is_empty() { &self.artifact.text } else { &self.artifact.linked }
    }

    /// The symbols that its PTX or its object uses and does not define.
    pub(super) fn undefined(&self) -> Result<Vec<String>, Stop> {
        match self.artifact.kind {
            CodeKind::Ptx => Ok(ptx::undefined(self.assembly())),
            _ if self.object.is_empty() => Ok(Vec::new()),
            _ => Ok(amdgpu::undefined(&amdgpu::parse(&self.object).map_err(Stop::Invalid)?)),
        }
    }

    pub(super) fn ptx_to_load(&self) -> String {
        ptx::to_load(self.assembly())
    }

    /// Makes of its PTX what a card loads, unless a kernel takes what no launch can pass.
    fn prepare_ptx(&mut self) {
        match ptx::kernels(self.assembly()) {
            Ok(kernels) => (self.kernels, self.image) = (kernels, (self.ptx_to_load() + "\0").into_bytes()),
            Err(why) => self.unchecked = Some(why),
        }
    }
}

/// The pins that validate or link a kind of code.
pub(super) fn validator_pins(kind: CodeKind) -> &'static [&'static str] {
    match kind {
        CodeKind::Spirv => &[spirv::SPIRV_TOOLS],
        CodeKind::Amdgcn => &[amdgpu::LLD, amdgpu::DEVICE_LIBS],
        CodeKind::Ptx => &[ptxas::PTXAS, ptxas::LIBDEVICE],
        CodeKind::R600 | CodeKind::Other => &[],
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
    let unchecked = match code.artifact.kind {
        CodeKind::Spirv => return spirv::validate(code, compiler, work, program, recorder),
        CodeKind::Amdgcn if !code.object.is_empty() => {
            recorder.enter(Phase::Validate);
            amdgpu::link(code, compiler, program)?
        }
        CodeKind::Ptx if code.image.is_empty() => {
            recorder.enter(Phase::Validate);
            let text = code.assembly();
            let unassembled = ptxas::validate(text, compiler)?;
            let unlinked = symbols::check(&ptx::undefined(text), ptx::has_kernel(text), program)?;
            if unlinked.is_none() {
                code.prepare_ptx();
            }
            unlinked.or(unassembled)
        }
        CodeKind::Amdgcn | CodeKind::Ptx | CodeKind::R600 | CodeKind::Other => None,
    };
    code.unchecked = code.unchecked.take().or(unchecked);
    recorder.seen.load_unchecked = recorder.seen.load_unchecked.take().or_else(|| code.unchecked.clone());
    Ok(())
}

/// The commands that validate an invocation's output, which they read from standard input.
pub(super) fn validator_commands(invocation: &Invocation, compiler: &CompilerPart, work: &Work) -> Vec<Vec<String>> {
    match invocation.makes {
        CodeKind::Spirv => vec![spirv::validator(compiler, work, invocation.environment)],
        CodeKind::Amdgcn if !invocation.assembler.is_empty() => {
            let linker = amdgpu::linker(&compiler.validator(amdgpu::LLD, "ld.lld"), "output.o", "output.hsaco");
            vec![[invocation.assembler.as_slice(), &["-o".into(), "output.o".into()]].concat(), linker]
        }
        CodeKind::Ptx => {
            let ptxas = compiler.validator(ptxas::PTXAS, "ptxas");
            let both = |processor: &String| [false, true].map(|is_whole| ptxas::command(&ptxas, processor, is_whole));
            invocation.asked.first().into_iter().flat_map(both).collect()
        }
        CodeKind::Amdgcn | CodeKind::R600 | CodeKind::Other => Vec::new(),
    }
}

/// The assembly or disassembly of validated code.
pub(super) fn listing(code: &Code, compiler: &CompilerPart) -> Result<String, Stop> {
    match code.artifact.kind {
        CodeKind::Spirv => spirv::disassemble(compiler, &code.image),
        _ => Ok(code.artifact.text.clone()),
    }
}
