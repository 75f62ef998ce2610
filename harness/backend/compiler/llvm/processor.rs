//! Which triple and processor a program is compiled for.

use crate::job::{CodeKind, Language, Program};

/// LLVM's names for the TeraScale chips.
const R600: &[&str] = &[
    "barts", "caicos", "cayman", "cedar", "cypress", "juniper", "r600", "r630", "redwood", "rs880", "rv670", "rv710",
    "rv730", "rv770", "sumo", "turks",
];

#[derive(Debug, PartialEq)]
pub(super) struct Processor {
    pub kind: CodeKind,
    pub triple: String,
    /// `None` for a triple that is no GPU's, or has no processors.
    pub name: Option<String>,
}

impl Processor {
    /// The triple comes from the flags, the file, or else the processor; and each triple has a default processor.
    pub fn of(arch: Option<&str>, program: &Program) -> Self {
        let arch = flag_value(program, "-mcpu=").or(arch).map(str::to_lowercase);
        let given = flag_value(program, "-mtriple=").or_else(|| triple_in(program));
        let kind = match (given, arch.as_deref()) {
            (Some(triple), _) => kind_of_triple(triple),
            (None, Some(arch)) if arch.starts_with("sm_") => CodeKind::Ptx,
            (None, Some(arch)) if R600.contains(&arch) => CodeKind::R600,
            (None, None) if program.language == Language::Cuda => CodeKind::Ptx,
            (None, _) => CodeKind::Amdgcn,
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
        Self { kind, triple: given.unwrap_or(triple).to_owned(), name: arch.or(default.map(String::from)) }
    }
}

fn flag_value<'a>(program: &'a Program, flag: &str) -> Option<&'a str> {
    program.flags.iter().rev().find_map(|given| given.strip_prefix(flag))
}

fn ir_lines(program: &Program) -> impl Iterator<Item = &str> {
    program.text().lines().take_while(|_| program.language == Language::LlvmIr).map(str::trim_start)
}

fn triple_in(program: &Program) -> Option<&str> {
    let declares =
        |line: &&str| line.strip_prefix("target").is_some_and(|rest| rest.trim_start().starts_with("triple"));
    ir_lines(program).find(declares)?.split('"').nth(1).filter(|triple| !triple.is_empty())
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
