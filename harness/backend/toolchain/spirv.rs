//! SPIR-V's environments, and the command lines of glslang and spirv-as.

use super::invocation::{Invocation, args, tool};
use crate::job::{CodeKind, Language, Program, Stage, Stop};
use crate::targets::Target;

/// Each environment by the name that SPIRV-Tools gives it, with the minor versions of Vulkan and of SPIR-V.
const ENVIRONMENTS: &[Environment] = &[
    Environment { name: "vulkan1.0", vulkan: 0, spirv: 0 },
    Environment { name: "vulkan1.1", vulkan: 1, spirv: 3 },
    Environment { name: "vulkan1.1spv1.4", vulkan: 1, spirv: 4 },
    Environment { name: "vulkan1.2", vulkan: 2, spirv: 5 },
    Environment { name: "vulkan1.3", vulkan: 3, spirv: 6 },
    Environment { name: "vulkan1.4", vulkan: 4, spirv: 6 },
    Environment { name: "spv1.0", vulkan: 0, spirv: 0 },
    Environment { name: "spv1.1", vulkan: 1, spirv: 1 },
    Environment { name: "spv1.2", vulkan: 1, spirv: 2 },
    Environment { name: "spv1.3", vulkan: 1, spirv: 3 },
    Environment { name: "spv1.4", vulkan: 1, spirv: 4 },
    Environment { name: "spv1.5", vulkan: 2, spirv: 5 },
    Environment { name: "spv1.6", vulkan: 3, spirv: 6 },
];

#[derive(Clone, Copy)]
pub(super) struct Environment {
    pub name: &'static str,
    vulkan: u8,
    spirv: u8,
}

impl Environment {
    fn named(name: &str) -> Result<Self, Stop> {
        ENVIRONMENTS.iter().copied().find(|known| known.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Stop::Error(format!("{name:?} is not a SPIR-V environment; name one such as vulkan1.2 or spv1.4"))
        })
    }

    /// The one that a shader is compiled for.
    pub fn of(target: &Target, program: &Program) -> Result<Self, Stop> {
        match program.language {
            Language::Hlsl if target.llvm.is_some() => Self::for_clang(program),
            // Its triple may be OpenCL's as well as Vulkan's.
            Language::LlvmIr => Self::named(program.standard.as_deref().unwrap_or("spv1.6")),
            _ => Self::named(program.standard.as_deref().unwrap_or("vulkan1.1")),
        }
    }

    /// clang has no environment before Vulkan 1.2.
    pub fn for_clang(program: &Program) -> Result<Self, Stop> {
        let wanted = Self::named(program.standard.as_deref().unwrap_or("vulkan1.3"))?;
        Self::named(&format!("vulkan1.{}", wanted.vulkan.max(2)))
    }

    pub fn vulkan(self) -> String {
        format!("vulkan1.{}", self.vulkan)
    }
}

pub(super) fn glslang(target: &Target, program: &Program) -> Result<Invocation, Stop> {
    let environment = Environment::of(target, program)?;
    let stage = match program.stage {
        Stage::Compute => "comp",
        Stage::Vertex => "vert",
        Stage::TessellationControl => "tesc",
        Stage::TessellationEvaluation => "tese",
        Stage::Geometry => "geom",
        Stage::Fragment => "frag",
    };
    let mut args = args!["-V", "--quiet", "--target-env", environment.vulkan()];
    args.extend(args!["--target-env", format!("spirv1.{}", environment.spirv), "--stdin", "-S", stage]);
    match (program.language, program.entry.as_deref()) {
        (Language::Hlsl, entry) => args.extend(args!["-D", "-e", entry.unwrap_or("main")]),
        (_, None | Some("main")) => {}
        (_, Some(entry)) => args.extend(args!["-e", entry, "--source-entrypoint", "main"]),
    }
    // The one level of optimisation that every version has.
    args.extend(program.opt.filter(|&level| level > 0).map(|_| "-Os".into()));
    let folder = target.glslang.as_deref().or(target.spirv_tools.as_deref());
    Ok(Invocation { tool: tool(folder, "glslangValidator")?, ..with_flags(args, program) })
}

pub(super) fn assembler(target: &Target, program: &Program) -> Result<Invocation, Stop> {
    let args = args!["--target-env", Environment::of(target, program)?.name, "-"];
    Ok(Invocation { tool: tool(target.spirv_tools.as_deref(), "spirv-as")?, ..with_flags(args, program) })
}

fn with_flags(mut args: Vec<String>, program: &Program) -> Invocation {
    args.extend(program.flags.iter().cloned());
    Invocation { args, output_flag: "-o", input: program.text.clone(), makes: CodeKind::Spirv, ..Invocation::default() }
}

/// The module of a program that lists its words, and so needs no assembler.
pub(super) fn finished_module(program: &Program) -> Option<Vec<u8>> {
    let text = Some(&program.text).filter(|text| program.language == Language::SpirvAsm && text.starts_with("0x"))?;
    let words = text.lines().map(|word| u32::from_str_radix(word.strip_prefix("0x")?, 16).ok().map(u32::to_le_bytes));
    Some(words.collect::<Option<Vec<_>>>()?.concat())
}
