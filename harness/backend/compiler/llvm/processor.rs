//! Which triple and processor a program is compiled for.

use super::bitcode::{self, Declared};
use crate::input::target_triple;
use crate::job::{CodeKind, Language, Program, Source};

#[derive(Debug, PartialEq)]
pub(super) struct Processor {
    pub kind: CodeKind,
    pub triple: String,
    /// `None` for a triple that is no GPU's, or has no processors.
    pub name: Option<String>,
    /// Whether the name is only the default.
    pub is_assumed: bool,
}

impl Processor {
    /// The triple comes from the flags, the file, or else the processor; and each triple has a default processor.
    /// An empty `-mcpu=`, or a `-cc1` command that names none, leaves the processor to the compiler.
    pub fn of(arch: Option<&str>, program: &Program) -> Self {
        let declared = declared(program);
        let given = flag_value(program, "-mtriple=").or(declared.triple.as_deref());
        let flag = flag_value(program, "-mcpu=");
        let arch = flag.filter(|name| !name.is_empty()).or(arch);
        let is_open = flag.is_none() && !program.is_cc1();
        let arch = arch.or(declared.processor.as_deref().filter(|_| is_open)).map(str::to_lowercase);
        let kind = match (given, arch.as_deref()) {
            (Some(triple), _) => kind_of_triple(triple),
            // LLVM has other names too for AMD's older chips, such as `fiji`.
            (None, Some(arch)) => CodeKind::of_processor(arch).unwrap_or(CodeKind::Amdgcn),
            (None, None) if program.language == Language::Cuda => CodeKind::Ptx,
            (None, None) => CodeKind::Amdgcn,
        };
        let (triple, default) = match kind {
            CodeKind::Amdgcn => ("amdgcn-amd-amdhsa", Some("gfx900")),
            CodeKind::R600 => ("r600--", Some("cypress")),
            CodeKind::Ptx if program.language == Language::OpenclC => ("nvptx64-nvidia-nvcl", Some("sm_70")),
            CodeKind::Ptx => ("nvptx64-nvidia-cuda", Some("sm_70")),
            CodeKind::Spirv | CodeKind::Other => ("", None),
        };
        // HSA has no graphics shaders.
        let triple = if kind == CodeKind::Amdgcn && defines_shader(program) { "amdgcn--" } else { triple };
        let default = default.filter(|_| is_open && arch.is_none()).map(String::from);
        Self { kind, triple: given.unwrap_or(triple).to_owned(), is_assumed: default.is_some(), name: arch.or(default) }
    }

    /// The threads of a warp. From GFX10 it has 32, unless a flag asks for 64.
    pub fn wave_size(&self, program: &Program) -> u32 {
        let name = self.name.as_deref().unwrap_or_default().split(':').next().unwrap_or_default();
        let is_wide = |flag: &String| flag == "-mwavefrontsize64" || flag.contains("+wavefrontsize64");
        let is_narrow = name.starts_with("gfx1") && !program.flags.iter().any(is_wide);
        if self.kind == CodeKind::Ptx || is_narrow { 32 } else { 64 }
    }
}

fn flag_value<'a>(program: &'a Program, flag: &str) -> Option<&'a str> {
    program.flags.iter().rev().find_map(|given| given.strip_prefix(flag))
}

/// MIR may start with a module of IR.
fn ir_lines(program: &Program) -> impl Iterator<Item = &str> {
    let is_ir = matches!(program.language, Language::LlvmIr | Language::Mir);
    program.text().lines().take_while(move |_| is_ir).map(str::trim_start)
}

fn declared(program: &Program) -> Declared {
    if let Source::Bitcode(module) = &program.source {
        return bitcode::declared(module);
    }
    let quoted = |text: &str| text.split('"').nth(1).filter(|name| !name.is_empty()).map(String::from);
    let attribute = |line: &str| quoted(line.split(';').next()?.split_once("\"target-cpu\"=")?.1);
    Declared {
        triple: ir_lines(program).find_map(target_triple).map(String::from),
        processor: ir_lines(program).find_map(attribute),
    }
}

fn defines_shader(program: &Program) -> bool {
    let conventions = ["amdgpu_ps", "amdgpu_vs", "amdgpu_gs", "amdgpu_hs", "amdgpu_es", "amdgpu_ls", "amdgpu_cs"];
    let mut words = ir_lines(program).filter(|line| line.starts_with("define")).flat_map(str::split_whitespace);
    words.any(|word| conventions.contains(&word))
}

fn kind_of_triple(triple: &str) -> CodeKind {
    let kinds =
        [("amdg", CodeKind::Amdgcn), ("r600", CodeKind::R600), ("nvptx", CodeKind::Ptx), ("spirv", CodeKind::Spirv)];
    kinds.into_iter().find(|(start, _)| triple.starts_with(start)).map_or(CodeKind::Other, |(_, kind)| kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_gives_the_triple_or_else_the_processor_does() {
        use Language::{Cuda, Hip, LlvmIr, OpenclC};
        for (language, text, arch, triple, name) in [
            (OpenclC, "", None, "amdgcn-amd-amdhsa", "gfx900"),
            (Cuda, "", None, "nvptx64-nvidia-cuda", "sm_70"),
            (Hip, "", Some("sm_80"), "nvptx64-nvidia-cuda", "sm_80"),
            (OpenclC, "", Some("Cayman"), "r600--", "cayman"),
            (LlvmIr, "", Some("fiji"), "amdgcn-amd-amdhsa", "fiji"),
            (LlvmIr, "define amdgpu_ps void @f()", None, "amdgcn--", "gfx900"),
            (LlvmIr, "; target triple = \"r600\"\n\ttarget triple=\"nvptx64\"", None, "nvptx64", "sm_70"),
        ] {
            let found = Processor::of(arch, &Program { language, source: text.into(), ..Program::default() });
            assert_eq!((found.triple.as_str(), found.name.as_deref()), (triple, Some(name)));
        }
    }
}
