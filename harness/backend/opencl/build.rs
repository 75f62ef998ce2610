//! Builds programs, and keeps those of the last job.

use std::ffi::CString;
use std::ptr;
use std::rc::Rc;

use opencl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS, CL_INVALID_COMPILER_OPTIONS};
use opencl3::program::{Program as ClProgram, build_program};

use super::error::Call;
use super::{Session, clover, language};
use crate::backend::Identity;
use crate::backend::code::stats;
use crate::backend::{Recorder, messages};
use crate::input::digest;
use crate::job::{Artifact, CodeKind, Command, Language, Program, Stop, Work};

pub(super) struct Built {
    source: Program,
    pub(super) program: ClProgram,
    /// What Clover wrote while building it.
    assembly: String,
}

pub(super) struct Builder {
    /// Cases that share a source, such as piglit's subtests, come one after another.
    last: Vec<Rc<Built>>,
    dumps: Option<clover::Dumps>,
}

impl Builder {
    pub(super) fn new(identity: &Identity) -> Result<Self, Stop> {
        let native = identity.driver == "clover" && identity.arch.is_some();
        Ok(Self { last: Vec::new(), dumps: native.then(clover::Dumps::enable).transpose().map_err(no_dump)? })
    }

    /// Builds each program of `work`, and records an artifact for each build.
    pub(super) fn build_all(
        &mut self,
        session: &Session,
        work: &Work,
        recorder: &mut Recorder,
    ) -> Result<Vec<Rc<Built>>, Stop> {
        let last = std::mem::take(&mut self.last);
        for (index, source) in work.programs.iter().enumerate() {
            let launched =
                work.commands.iter().any(|c| matches!(c, Command::Launch(launch) if launch.program == index));
            // PoCL generates code only for a launch or when asked for its binary, which doubles the
            // cost of a program that is launched too.
            let wants_binary = work.wants_code || source.compiles > 1 || !launched;
            let mut note = |built: &Built| {
                recorder.seen.artifacts.push(artifact(&session.identity, index, built, wants_binary)?);
                Ok::<_, Stop>(())
            };
            for _ in 1..source.compiles {
                note(&self.build(session, source)?)?;
            }
            let built = match last.iter().find(|built| built.source.serves_for(source)) {
                Some(built) => Rc::clone(built),
                None => Rc::new(self.build(session, source)?),
            };
            note(&built)?;
            self.last.push(built);
        }
        Ok(self.last.clone())
    }

    fn build(&self, session: &Session, source: &Program) -> Result<Built, Stop> {
        if source.language != Language::OpenclC {
            return Err(Stop::Error(format!("{} is not OpenCL C", source.name)));
        }
        let options = CString::new(language::options(source, &session.identity.features)?)
            .map_err(|_| Stop::Error("a compiler flag holds a NUL character".into()))?;
        // A length of zero would make the driver look for a terminator.
        let text = if source.text().is_empty() { "\n" } else { source.text() };
        let program = ClProgram::create_from_source(&session.context, text).call("clCreateProgramWithSource")?;
        // `Program::build` goes on to a query that OpenCL 1.1 lacks.
        let status = build_program(program.get(), &[session.device.id()], &options, None, ptr::null_mut());
        let log = program.get_build_log(session.device.id()).unwrap_or_default().trim().to_owned();
        if !log.is_empty() {
            eprintln!("{log}");
        }
        let assembly = self.dumps.as_ref().map(clover::Dumps::take).transpose().map_err(no_dump)?.unwrap_or_default();
        status.or_else(|code| failed_build(code, log, source))?;
        Ok(Built { source: source.clone(), program, assembly })
    }
}

fn failed_build(code: i32, log: String, source: &Program) -> Result<(), Stop> {
    if let Some(shortage) = messages::shortage(&log, source.text().as_bytes()) {
        return Err(shortage);
    }
    match code {
        CL_BUILD_PROGRAM_FAILURE if !log.is_empty() => Err(Stop::Rejected(log)),
        // The specification says to refuse invalid options, and piglit tests that. ROCm gives the second code.
        CL_INVALID_BUILD_OPTIONS | CL_INVALID_COMPILER_OPTIONS => Err(match source.flags.is_empty() {
            true => messages::unknown_flag(&log),
            false => Stop::Rejected(format!("invalid build options\n{log}")),
        }),
        _ => Err(code).call("clBuildProgram"),
    }
}

fn artifact(identity: &Identity, index: usize, built: &Built, wants_binary: bool) -> Result<Artifact, Stop> {
    let mut artifact = Artifact { program: index, ..Default::default() };
    if !built.assembly.is_empty() {
        artifact.kind = if built.assembly.contains("s_endpgm") { CodeKind::Amdgcn } else { CodeKind::R600 };
        artifact.stats = stats::of(artifact.kind, built.assembly.as_bytes());
        artifact.text = built.assembly.clone();
    }
    if wants_binary {
        let binary = built.program.get_binaries().call("clGetProgramInfo")?.concat();
        artifact.digest = digest(&binary);
        if identity.driver == "nvidia" {
            artifact.kind = CodeKind::Ptx;
            artifact.text = String::from_utf8_lossy(&binary).trim_end_matches('\0').to_owned();
        }
    }
    Ok(artifact)
}

fn no_dump(error: std::io::Error) -> Stop {
    Stop::from_io("cannot keep Clover's assembly", &error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_refusal_of_the_source_or_of_its_own_flags_is_a_rejection() {
        let (plain, flagged) = (Program::default(), Program { flags: vec!["-x".into()], ..Program::default() });
        for code in [CL_INVALID_BUILD_OPTIONS, CL_INVALID_COMPILER_OPTIONS] {
            assert!(matches!(failed_build(code, String::new(), &flagged), Err(Stop::Rejected(_))));
            assert!(matches!(failed_build(code, String::new(), &plain), Err(Stop::UnknownFlag(_))));
        }
        let failed = |log: &str| failed_build(CL_BUILD_PROGRAM_FAILURE, log.into(), &plain);
        assert!(matches!(failed("error: expected ';'"), Err(Stop::Rejected(_))));
        assert!(matches!(failed("error: cannot write a.bc: No space left on device"), Err(Stop::Incomplete(_))));
    }
}
