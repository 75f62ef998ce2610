//! glslang, with spirv-as for SPIR-V assembly.

use super::{Compiler, CompilerEntry, Request, Source};
use crate::backend::code::Code;
pub use crate::backend::code::spirv::SPIRV_TOOLS;
use crate::backend::resident::{self, Declined, Shader, Task};
use crate::backend::tool::{self, Invocation, args};
use crate::backend::{Api, CompilerPart, Identity, Recorder};
use crate::job::{
    CodeKind, EXTENSIONS, Language, Part, Program, Source as ProgramSource, SpirvEnv, Stage, Standard, Stop,
};

const PROGRAM: &str = "glslangValidator";

pub const ENTRY: CompilerEntry = CompilerEntry {
    api: Api::Toolchain,
    driver: "glslang",
    pins: &["glslang-", SPIRV_TOOLS],
    programs: &[PROGRAM, "glslang", "spirv-opt"],
    library: None,
    languages,
    makes: |_| &[CodeKind::Spirv],
    flags_for: |flags, language| if language == Language::SpirvAsm { Vec::new() } else { flags.to_vec() },
    invocation: Some(invocation),
    linking: |_, _, _, _| None,
    open: |part| Ok(Box::new(Glslang { identity: tool::identify(part, "glslang")?, part: part.clone() })),
};

fn languages(source: Source) -> Vec<Language> {
    match source {
        _ if !source.has(PROGRAM, "glslang") => Vec::new(),
        // The assembler is tested only where it is the one that devices get their code from.
        Source::Pin(pin) if pin.name == SPIRV_TOOLS => vec![Language::Glsl, Language::SpirvAsm],
        Source::System => vec![Language::Glsl, Language::SpirvAsm],
        Source::Pin(_) | Source::Path(_) => vec![Language::Glsl],
    }
}

struct Glslang {
    part: CompilerPart,
    identity: Identity,
}

impl Glslang {
    /// The compile as the resident libraries take it, if they are this very build and the program needs no more.
    fn task(&self, program: &Program) -> Option<Task> {
        self.part.validators.get(SPIRV_TOOLS).filter(|&pin| self.part.path.as_ref() == Some(pin))?;
        let (environment, _) = environment(program).ok().filter(|(_, flags)| flags.is_empty())?;
        let (text, is_optimised) = (program.text().to_owned(), program.opt.is_some_and(|level| level > 0));
        match program.language {
            // Compiles that are compared need a process each, and the program has its own word for an empty source.
            _ if program.compiles > 1 || text.is_empty() => None,
            Language::SpirvAsm => Some(Task::Assemble(text, environment)),
            // The C interface gives a source no name, and `__FILE__` would show that.
            Language::Glsl if matches!(program.entry.as_deref(), None | Some("main")) && !text.contains("__FILE__") => {
                Some(Task::Compile(Shader { text, stage: program.stage, environment, is_optimised }))
            }
            _ => None,
        }
    }
}

impl Compiler for Glslang {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn compile(&self, request: &Request, recorder: &mut Recorder) -> Result<Code, Stop> {
        let invocation = invocation(&self.part, request)?;
        let module = match &request.program.source {
            ProgramSource::Spirv(module) => module.clone(),
            _ => match self
                .task(request.program)
                .map(|task| resident::perform(&self.part, &task, &invocation.argv("output.spv")))
            {
                Some(Ok(module)) => module,
                // A crash of the build under test counts, even if its program then succeeds.
                Some(Err(Declined::Crashed(how))) if recorder.seen.part == Part::Compiler => {
                    invocation.run()?;
                    return Err(Stop::Crashed { how, output: String::new() });
                }
                _ => invocation.run()?,
            },
        };
        Code::of(&invocation, module, recorder)
    }

    fn link(&self, stages: &[Request]) -> Result<(), Stop> {
        let Some(last) = stages.last().filter(|_| stages.iter().all(|it| it.program.language == Language::Glsl)) else {
            return Ok(());
        };
        let (folder, mut linking) =
            (tempfile::tempdir().map_err(tool::unusable_folder)?, invocation(&self.part, last)?);
        let mut files = args!["-l"];
        for Request { program, .. } in stages {
            let file = folder.path().join("stage").with_extension(program.extension().unwrap_or_default());
            std::fs::write(&file, program.text()).map_err(tool::unusable_folder)?;
            files.push(file.display().to_string());
        }
        // Files take the place of standard input, and of the stage that follows it.
        let at = linking.args.iter().position(|arg| arg == "--stdin").expect("GLSL is read from standard input");
        linking.args.splice(at..at + 3, files);
        linking.run().map(drop)
    }
}

fn invocation(part: &CompilerPart, &Request { program, .. }: &Request) -> Result<Invocation, Stop> {
    let (environment, flags) = environment(program)?;
    let (tool, mut args) = match program.language {
        Language::SpirvAsm => (part.validator(SPIRV_TOOLS, "spirv-as"), args!["--target-env", environment, "-"]),
        _ => (
            part.path.as_ref().map_or(PROGRAM.into(), |folder| folder.join("bin").join(PROGRAM)),
            arguments(program, environment),
        ),
    };
    args.extend(flags);
    let input = program.text().into();
    Ok(Invocation {
        tool,
        args,
        output_flag: "-o",
        input,
        makes: CodeKind::Spirv,
        environment,
        ..Invocation::default()
    })
}

/// The environment, which `--target-env` among the flags overrides, and the other flags.
fn environment(program: &Program) -> Result<(SpirvEnv, Vec<String>), Stop> {
    // Mesh shaders and ray tracing need SPIR-V 1.4.
    let default = if program.stage >= Stage::Task { SpirvEnv::Vulkan(2) } else { SpirvEnv::default() };
    let (mut environment, mut flags) = (program.spirv_env(default)?, program.flags.clone());
    if let [at] = (0..flags.len()).filter(|&at| flags[at].starts_with("--target-env")).collect::<Vec<_>>()[..] {
        let joined = flags[at].strip_prefix("--target-env=");
        let last = at + usize::from(joined.is_none());
        if let Some(Ok(Standard::Spirv(named))) = joined.or(flags.get(last).map(String::as_str)).map(str::parse) {
            environment = named;
            flags.drain(at..=last);
        }
    }
    Ok((environment, flags))
}

fn arguments(program: &Program, environment: SpirvEnv) -> Vec<String> {
    // glslang calls a stage by its extension.
    let stage = EXTENSIONS.iter().find(|kind| (kind.1, kind.2) == (Language::Glsl, program.stage));
    let stage = stage.expect("GLSL has every stage").0;
    let mut args = args!["-V", "--quiet", "--target-env", format!("vulkan1.{}", environment.vulkan())];
    args.extend(args!["--target-env", format!("spirv1.{}", environment.spirv()), "--stdin", "-S", stage]);
    match (program.language, program.entry.as_deref()) {
        (Language::Hlsl, entry) => args.extend(args!["-D", "-e", entry.unwrap_or("main")]),
        (_, None | Some("main")) => {}
        (_, Some(entry)) => args.extend(args!["-e", entry, "--source-entrypoint", "main"]),
    }
    // The one level of optimisation that every version has.
    args.extend(program.opt.filter(|&level| level > 0).map(|_| "-Os".into()));
    args
}
