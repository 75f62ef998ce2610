//! glslang, with spirv-as for SPIR-V assembly.

use super::{Compiler, CompilerEntry, Request, Source};
use crate::backend::code::Code;
use crate::backend::code::spirv::Environment;
pub use crate::backend::code::spirv::SPIRV_TOOLS;
use crate::backend::tool::{self, Invocation, args};
use crate::backend::{Api, CompilerPart, Identity, Recorder};
use crate::job::{CodeKind, Language, Program, Stage, Stop};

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

impl Compiler for Glslang {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn compile(&self, request: &Request, recorder: &mut Recorder) -> Result<Code, Stop> {
        let invocation = invocation(&self.part, request)?;
        let module = finished_module(request.program).map_or_else(|| invocation.run(), Ok)?;
        Code::of(&invocation, module, recorder)
    }
}

fn invocation(part: &CompilerPart, &Request { program, .. }: &Request) -> Result<Invocation, Stop> {
    let environment = Environment::named(program.standard.as_deref().unwrap_or("vulkan1.1"))?;
    let (tool, mut args) = match program.language {
        Language::SpirvAsm => (part.validator(SPIRV_TOOLS, "spirv-as"), args!["--target-env", environment.name, "-"]),
        _ => (
            part.path.as_ref().map_or(PROGRAM.into(), |folder| folder.join("bin").join(PROGRAM)),
            arguments(program, environment),
        ),
    };
    args.extend(program.flags.iter().cloned());
    let (input, environment) = (program.text.clone(), environment.name);
    Ok(Invocation { tool, args, output_flag: "-o", input, makes: CodeKind::Spirv, environment, asked: Vec::new() })
}

fn arguments(program: &Program, environment: Environment) -> Vec<String> {
    let stage = match program.stage {
        Stage::Compute => "comp",
        Stage::Vertex => "vert",
        Stage::TessellationControl => "tesc",
        Stage::TessellationEvaluation => "tese",
        Stage::Geometry => "geom",
        Stage::Fragment => "frag",
    };
    let mut args = args!["-V", "--quiet", "--target-env", format!("vulkan1.{}", environment.vulkan)];
    args.extend(args!["--target-env", format!("spirv1.{}", environment.spirv), "--stdin", "-S", stage]);
    match (program.language, program.entry.as_deref()) {
        (Language::Hlsl, entry) => args.extend(args!["-D", "-e", entry.unwrap_or("main")]),
        (_, None | Some("main")) => {}
        (_, Some(entry)) => args.extend(args!["-e", entry, "--source-entrypoint", "main"]),
    }
    // The one level of optimisation that every version has.
    args.extend(program.opt.filter(|&level| level > 0).map(|_| "-Os".into()));
    args
}

/// The module of a program that lists its words, and so needs no assembler.
fn finished_module(program: &Program) -> Option<Vec<u8>> {
    let text = Some(&program.text).filter(|text| program.language == Language::SpirvAsm && text.starts_with("0x"))?;
    let words = text.lines().map(|word| u32::from_str_radix(word.strip_prefix("0x")?, 16).ok().map(u32::to_le_bytes));
    Some(words.collect::<Option<Vec<_>>>()?.concat())
}
