//! What HIP and CUDA share: a run-time compiler, and a card that loads modules and launches their kernels.

mod card;
mod launch;
mod signature;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::CString;

pub(super) use self::card::{Card, Function, Handle, Limits, Shape, failure};
pub(super) use self::launch::within;
pub(super) use self::signature::{Packed, kernel_of};
use super::code::Code;
use super::compiler::{Compiler, Request, headers};
use super::executor::Executor;
use super::{Identity, Recorder, messages};
use crate::job::{Command, Language, PORTABLE_FEATURES, Program, Stop, Work};

/// hiprtc or NVRTC.
pub(super) trait Rtc {
    /// `arch` is the processor, or `None` for the compiler's default.
    fn compile(&self, source: &Program, arch: Option<&str>, recorder: &mut Recorder) -> Result<Code, Stop>;
}

pub(super) struct RuntimeCompiler {
    identity: Identity,
    rtc: Box<dyn Rtc>,
    /// A card's processor as the compiler is told it, which may have options after its name.
    target_id: Option<String>,
    /// The last compile. Cases that share a source come one after another.
    last: RefCell<Option<Compiled>>,
}

/// A program, the processor that was named for it, the one that was assumed, and its code.
type Compiled = (Program, Option<String>, Option<String>, Code);

impl RuntimeCompiler {
    pub(super) fn new(identity: Identity, rtc: impl Rtc + 'static, target_id: Option<String>) -> Self {
        Self { identity, rtc: Box::new(rtc), target_id, last: RefCell::default() }
    }
}

impl Compiler for RuntimeCompiler {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn compile(&self, &Request { work, program, arch }: &Request, recorder: &mut Recorder) -> Result<Code, Stop> {
        if program.language == Language::Ptx {
            return Ok(Code::of_ptx_source(program));
        }
        check_features(&self.identity, work)?;
        let arch = self.target_id.as_deref().or(arch);
        let kept =
            self.last.take().filter(|(built, built_for, ..)| built.serves_for(program) && built_for.as_deref() == arch);
        let code = match kept {
            Some((.., assumed, code)) => {
                recorder.seen.assumed_processor = assumed;
                code
            }
            None => self.rtc.compile(program, arch, recorder)?,
        };
        let assumed = recorder.seen.assumed_processor.clone();
        self.last.replace(Some((program.clone(), arch.map(str::to_owned), assumed, code.clone())));
        for command in &work.commands {
            if let Command::Launch(launch) = command
                && work.programs[launch.program] == *program
            {
                signature::kernel_of(work, launch, &code)?;
            }
        }
        Ok(code)
    }
}

/// A card, with the run-time compiler that serves it.
pub(super) struct CardExecutor {
    pub identity: Identity,
    pub compiler: RuntimeCompiler,
    pub card: Box<dyn Card>,
}

impl Executor for CardExecutor {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn check(&self, work: &Work) -> Result<(), Stop> {
        check_features(&self.identity, work)
    }

    fn compiler(&self) -> Option<&dyn Compiler> {
        Some(&self.compiler)
    }

    fn execute(&mut self, codes: Vec<Code>, work: &Work, recorder: &mut Recorder) -> Result<(), Stop> {
        codes.iter().try_for_each(|code| code.loadable().map(drop))?;
        launch::perform(self.card.as_ref(), work, &codes, recorder)?;
        // The card has loaded the code, whichever validator was left out.
        recorder.seen.load_unchecked = None;
        Ok(())
    }
}

pub(super) fn check_features(identity: &Identity, work: &Work) -> Result<(), Stop> {
    if work.commands.iter().any(|command| matches!(command, Command::Launch(launch) if launch.takes_images())) {
        return Err(Stop::Unsupported("only OpenCL takes images".into()));
    }
    // clang knows its versions of OpenCL C, and which extensions a processor has. Its prelude tests those.
    let is_opencl = |name: &str| {
        work.programs.iter().all(|program| program.language == Language::OpenclC)
            && ["CL", "cl_", "__opencl_c_"].iter().any(|prefix| name.starts_with(prefix))
    };
    match work
        .requires
        .iter()
        .find(|required| !required.feature().is_some_and(|name| is_opencl(name) || identity.features.contains(name)))
    {
        Some(feature) => Err(Stop::Unsupported(format!("the device lacks {feature}"))),
        None => Ok(()),
    }
}

/// What both compilers offer. A card takes out what it lacks.
/// Neither compiler flushes denormals unless it is told to.
pub(super) fn features() -> BTreeSet<String> {
    PORTABLE_FEATURES
        .iter()
        .chain(&["denormals-f16", "denormals-f32", "full-profile"])
        .map(|&name| name.to_owned())
        .collect()
}

/// Why hiprtc or NVRTC did not compile `source`, given its status and its log. They number these statuses alike.
pub(super) fn compile_failure(status: u32, log: &str, source: &Program) -> Option<Stop> {
    match status {
        0 => None,
        1 => Some(Stop::Incomplete("the compiler ran out of memory".into())),
        _ if let shortage @ Some(_) = messages::shortage(log, source.text().as_bytes()) => shortage,
        5 => Some(messages::unknown_flag(log)),
        6 if let skip @ Some(_) = headers::lack(log, source) => skip,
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
