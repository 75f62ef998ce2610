//! The started parts of a target, and the way of a job through them.

use super::code::{self, Code};
use super::compiler::{Compiler, Linking, Request};
use super::executor::Executor;
use super::{CompilerPart, ExecutorEntry, ExecutorPart, Identity, Listing, Parts, Recorder, handover};
use crate::job::pipeline::Shader;
use crate::job::{Artifact, Part, Phase, Stop, Work};

pub struct Session {
    parts: Parts,
    /// Those under test, and then the front end.
    compilers: Vec<(CompilerPart, Box<dyn Compiler>)>,
    executor: Option<Box<dyn Executor>>,
    /// The executor's own compiler, where it was started in the executor's place.
    card_compiler: Option<Box<dyn Compiler>>,
    pub identity: Identity,
}

/// The devices of an executor's driver.
pub fn enumerate(executor: &ExecutorPart) -> Result<Listing, Stop> {
    let mut listing = (entry(executor).enumerate)(executor)?;
    listing.devices.iter_mut().for_each(|device| device.hardware &= !executor.is_wrapped);
    Ok(listing)
}

fn entry(executor: &ExecutorPart) -> &'static ExecutorEntry {
    executor.api.entry().expect("only an executor's API makes an executor")
}

impl Session {
    pub fn open(parts: &Parts) -> Result<Self, Stop> {
        let card = parts.executor.as_ref().and_then(|part| Some((part, part.compiles_for.as_ref()?)));
        let card_compiler = card.and_then(|(part, card)| Some((entry(part).open_compiler?)(part, card))).transpose()?;
        let executor = parts.executor.as_ref().filter(|_| card.is_none());
        let executor = executor.map(|part| (entry(part).open)(part)).transpose()?;
        let open = |part: &CompilerPart| Ok((part.clone(), (part.kind.entry().open)(part)?));
        let compilers = parts.compilers.iter().chain(parts.front_end()).map(open).collect::<Result<_, Stop>>()?;
        let mut session =
            Self { parts: parts.clone(), compilers, executor, card_compiler, identity: Identity::default() };
        if let Some((_, card)) = card {
            session.identity.arch.clone_from(&card.arch);
            return Ok(session);
        }
        let mut identity = match (&session.executor, session.compilers.first()) {
            (Some(executor), _) => executor.identity(),
            (None, first) => first.map(|(_, compiler)| compiler.identity()).unwrap_or_default(),
        };
        // A driver under a drm-shim believes that it has a card.
        identity.hardware &= parts.executor.as_ref().is_some_and(|part| !part.compile_only && !part.is_wrapped);
        session.identity = parts.with_compilers(identity, |part| Some(session.started(part).identity()));
        Ok(session)
    }

    /// Whether all of its work is done in child processes.
    pub fn runs_only_tools(&self) -> bool {
        self.parts.api().entry().is_none()
    }

    /// Performs `work`, noting what it sees as it goes.
    pub fn perform(&mut self, mut work: Work, recorder: &mut Recorder) -> Result<(), Stop> {
        self.executor.iter().try_for_each(|executor| executor.check(&work))?;
        let codes = self.compile_all(&mut work, recorder)?;
        if work.wants_modules {
            for (code, program) in codes.iter().zip(&work.programs) {
                let Some((_, part)) = self.parts.compiler_for(program) else { continue };
                recorder.seen.modules.push((code.image.clone().into(), code::listing(code, part)?));
            }
            return Ok(());
        }
        let Some(executor) = &mut self.executor else { return Ok(()) };
        recorder.seen.part = Part::Executor;
        recorder.enter(Phase::Compile);
        executor.execute(codes, &work, recorder)
    }

    /// The validated code of each program. It gives each program the user's flags for its compiler.
    fn compile_all(&self, work: &mut Work, recorder: &mut Recorder) -> Result<Vec<Code>, Stop> {
        let parts = if work.is_canary && self.executor.is_some() {
            &Parts { compilers: Vec::new(), ..self.parts.clone() }
        } else {
            &self.parts
        };
        parts.add_flags(work);
        let codes = (0..work.programs.len()).map(|index| self.compile(parts, work, index, recorder));
        let codes = codes.collect::<Result<_, _>>()?;
        for pipeline in
            work.pipelines.iter().filter(|it| work.is_strict && work.commands.is_empty() && it.graphics.is_some())
        {
            let request = |shader: &Shader| Request { work, program: &work.programs[shader.program], arch: None };
            let stages: Vec<_> = pipeline.shaders.iter().map(request).collect();
            // A front end only serves the driver, which links the stages itself.
            if let Some((_, part)) = parts.compiler_for(stages[0].program).filter(|(part, _)| *part != Part::FrontEnd) {
                recorder.enter(Phase::Compile);
                self.started(part).link(&stages)?;
            }
        }
        Ok(codes)
    }

    fn compile(&self, parts: &Parts, work: &Work, index: usize, recorder: &mut Recorder) -> Result<Code, Stop> {
        let arch = self.identity.arch.as_deref().or(parts.arch()).or(work.arch.as_deref());
        let request = Request { work, program: &work.programs[index], arch };
        let chosen = parts.compiler_for(request.program);
        recorder.seen.part = chosen.map_or(Part::Executor, |(part, _)| part);
        let own = self.executor.as_ref().and_then(|executor| executor.compiler()).or(self.card_compiler.as_deref());
        let Some(compiler) = chosen.map(|(_, part)| self.started(part)).or(own) else { return Ok(Code::default()) };
        let build = |recorder: &mut Recorder| {
            recorder.enter(Phase::Compile);
            let mut code = compiler.compile(&request, recorder)?;
            if let Some((_, part)) = chosen {
                code::validate(&mut code, part, work, request.program, recorder)?;
            }
            Ok(code)
        };
        let obtain = |recorder: &mut Recorder| match &work.handover {
            Some(folder) if request.program.compiles <= 1 => {
                let name = parts.name_of(recorder.seen.part).unwrap_or_default();
                handover::once(folder, name, &request, recorder, build)
            }
            _ => build(recorder),
        };
        if let Some((Part::FrontEnd, _)) = chosen {
            return obtain(recorder);
        }
        let mut code = Code::default();
        for _ in 0..request.program.compiles.max(1) {
            code = obtain(recorder)?;
            let text = match chosen {
                Some((_, part)) if work.wants_code => code::listing(&code, part)?,
                Some(_) => String::new(),
                None => code.artifact.text.clone(),
            };
            let stage = request.program.stage;
            let linked = if work.wants_code { code.artifact.linked.clone() } else { String::new() };
            recorder.seen.artifacts.push(Artifact { program: index, stage, text, linked, ..code.artifact.clone() });
        }
        match parts.executor.as_ref().filter(|executor| !entry(executor).loads.contains(&code.artifact.kind)) {
            Some(executor) => Err(Stop::Unsupported(format!("the program is not for a {} device", executor.api))),
            None => Ok(code),
        }
    }

    fn started(&self, part: &CompilerPart) -> &dyn Compiler {
        let found = self.compilers.iter().find(|(own, _)| own == part);
        found.expect("each compiler of the target was started").1.as_ref()
    }
}

impl Parts {
    /// Gives each program the user's flags for the compiler that gets it.
    pub fn add_flags(&self, work: &mut Work) {
        for program in &mut work.programs {
            let flags = match self.compiler_for(program) {
                Some((_, compiler)) => (compiler.kind.entry().flags_for)(&compiler.flags, program.language),
                None => self.executor.iter().flat_map(|executor| executor.flags.clone()).collect(),
            };
            program.flags.extend(flags);
        }
    }
}

impl CompilerPart {
    /// The command that compiles a program, and the commands that validate its output, which they read from standard
    /// input. It starts nothing. `None` for a compiler that is a library.
    pub fn commands(
        &self,
        work: &Work,
        index: usize,
        arch: Option<&str>,
    ) -> Option<(super::Invocation, Vec<Vec<String>>)> {
        let program = &work.programs[index];
        let invocation = (self.kind.entry().invocation?)(self, &Request { work, program, arch }).ok()?;
        let validators = code::validator_commands(&invocation, self, work);
        Some((invocation, validators))
    }

    /// The commands that then link it, if it leaves these symbols undefined. The first writes the file `bitcode`.
    pub fn linking(
        &self,
        work: &Work,
        index: usize,
        arch: Option<&str>,
        undefined: &[String],
        bitcode: &str,
    ) -> Option<Linking> {
        let request = Request { work, program: &work.programs[index], arch };
        (self.kind.entry().linking)(self, &request, undefined, bitcode.as_ref())
    }
}
