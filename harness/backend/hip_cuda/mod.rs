//! What HIP and CUDA share: a source is compiled at run time to a module, which a card loads and launches.

mod card;
mod launch;
mod signature;

use std::collections::BTreeSet;
use std::ffi::{CStr, CString};
use std::rc::Rc;

pub(super) use self::card::{Card, Function, Handle, Limits, Shape, failure};
pub(super) use self::signature::{Packed, Parameter, Signature};
use super::{Backend, Recorder, can_reuse, messages};
use crate::job::{Artifact, Command, PORTABLE_FEATURES, Phase, Program, Stop, Work};
use crate::targets::Identity;

/// Both compilers have this header's contents built in, and may not find the file. They are given an empty one.
pub(super) const RUNTIME_HEADER: &CStr = c"hip/hip_runtime.h";

/// A compiled program.
pub(super) struct Code {
    /// What a card loads.
    pub image: Vec<u8>,
    pub kernels: Vec<Signature>,
    pub artifact: Artifact,
}

/// hiprtc or NVRTC.
pub(super) trait Compiler {
    /// `arch` is the processor, or `None` for the compiler's default.
    fn compile(&self, source: &Program, arch: Option<&str>, recorder: &mut Recorder) -> Result<Code, Stop>;
}

pub(super) struct Engine {
    identity: Identity,
    compiler: Box<dyn Compiler>,
    /// The card's processor as the compiler is told it, which may have options after its name.
    arch: Option<String>,
    /// `None` on a target that only compiles.
    card: Option<Box<dyn Card>>,
    /// The last job's programs, with their processor. Cases that share a source come one after another.
    last: Vec<(Program, Option<String>, Rc<Code>)>,
}

impl Engine {
    pub(super) fn start(
        identity: Identity,
        compiler: Box<dyn Compiler>,
        arch: Option<String>,
        card: Option<Box<dyn Card>>,
    ) -> Box<dyn Backend> {
        Box::new(Self { identity, compiler, arch, card, last: Vec::new() })
    }

    /// Compiles each program of `work`, and records an artifact for each compile.
    fn compile_all(&mut self, work: &Work, recorder: &mut Recorder) -> Result<Vec<Rc<Code>>, Stop> {
        let arch = self.arch.clone().or_else(|| work.arch.clone());
        let last = std::mem::take(&mut self.last);
        for (index, source) in work.programs.iter().enumerate() {
            let kept = last.iter().find(|(built, built_for, _)| can_reuse(built, source) && *built_for == arch);
            let mut compile = || {
                recorder.enter(Phase::Compile);
                let code = match kept {
                    Some((.., code)) => Rc::clone(code),
                    None => Rc::new(self.compiler.compile(source, arch.as_deref(), recorder)?),
                };
                recorder.seen.artifacts.push(Artifact { program: index, ..code.artifact.clone() });
                Ok::<_, Stop>(code)
            };
            for _ in 1..source.compiles {
                compile()?;
            }
            let code = compile()?;
            self.last.push((source.clone(), arch.clone(), code));
        }
        Ok(self.last.iter().map(|(.., code)| Rc::clone(code)).collect())
    }
}

impl Backend for Engine {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn perform(&mut self, work: &Work, recorder: &mut Recorder) -> Result<(), Stop> {
        if let Some(feature) = work.requires.iter().find(|name| !self.identity.features.contains(*name)) {
            return Err(Stop::Unsupported(format!("the device lacks {feature}")));
        }
        let codes = self.compile_all(work, recorder)?;
        for command in &work.commands {
            if let Command::Launch(launch) = command {
                signature::of_launch(work, launch, &codes)?;
            }
        }
        self.card.as_deref().map_or(Ok(()), |card| launch::perform(card, work, &codes, recorder))
    }
}

/// What both compilers offer. A card takes out what it lacks.
/// Neither compiler flushes denormals unless it is told to.
pub(super) fn features() -> BTreeSet<String> {
    PORTABLE_FEATURES.iter().chain(&["denormals-f16", "denormals-f32"]).map(|&name| name.to_owned()).collect()
}

/// Why hiprtc or NVRTC did not compile `source`, given its status and its log. They number these statuses alike.
pub(super) fn compile_failure(status: u32, log: &str, source: &Program) -> Option<Stop> {
    match status {
        0 => None,
        1 => Some(Stop::Incomplete("the compiler ran out of memory".into())),
        _ if let shortage @ Some(_) = messages::shortage(log, source.text.as_bytes()) => shortage,
        5 => Some(messages::unknown_flag(log)),
        6 if !log.is_empty() => Some(messages::refusal(log)),
        6 => Some(Stop::Crashed { how: "the compiler failed with no message".into(), output: String::new() }),
        _ => None,
    }
}

/// A source, name or flag for a C function.
pub(super) fn c_string(text: &str) -> Result<CString, Stop> {
    CString::new(text).map_err(|_| Stop::Error("a source, name or flag holds a NUL character".into()))
}

/// The text that a C function left in a buffer.
pub(super) fn text_of(buffer: &[u8]) -> String {
    String::from_utf8_lossy(buffer.split(|&byte| byte == 0).next().unwrap_or_default()).trim().to_owned()
}
