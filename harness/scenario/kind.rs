//! Which language a source is in, by its first bytes, its name or its text.

use std::path::Path;

use crate::job::{EXTENSIONS, Language, Source, Stage};

/// Words of which a source has all, and the extension that they give away. The first row that fits counts.
const TELLTALES: &[(&[&str], &str)] = &[
    (&["\nname:", "\nbody:"], "mir"),
    (&["OpCapability ", "OpMemoryModel "], "spvasm"),
    (&["\ndefine "], "ll"),
    (&["\ntarget triple"], "ll"),
    (&["\n.version ", "\n.target "], "ptx"),
    (&["__global__", "<cuda"], "cu"),
    (&["__global__"], "hip"),
    (&["kernel void"], "cl"),
    (&["#version", "SetMeshOutputsEXT"], "mesh"),
    (&["#version", "EmitMeshTasksEXT"], "task"),
    (&["#version", "local_size_x"], "comp"),
    (&["#version", "EmitVertex"], "geom"),
    (&["#version", "gl_TessCoord"], "tese"),
    (&["#version", "gl_TessLevel"], "tesc"),
    (&["#version", "gl_Position"], "vert"),
    (&["#version", "gl_Frag"], "frag"),
    (&["[numthreads"], "hlsl"),
    (&["SV_"], "hlsl"),
];

/// The stages of `#pragma shader_stage`, which glslc defines.
const PRAGMAS: &[(&str, &str)] = &[
    ("vertex", "vert"),
    ("fragment", "frag"),
    ("tesscontrol", "tesc"),
    ("tesseval", "tese"),
    ("geometry", "geom"),
    ("compute", "comp"),
];

/// What an extension stands for.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub extension: &'static str,
    pub language: Language,
    pub stage: Stage,
}

impl Kind {
    pub const OPENCL_C: Self = Self { extension: "cl", language: Language::OpenclC, stage: Stage::Compute };
    pub const C: Self = Self { extension: "c", language: Language::C, stage: Stage::Compute };

    pub fn named(extension: &str) -> Option<Self> {
        let found = EXTENSIONS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(extension));
        found.map(|&(extension, language, stage)| Self { extension, language, stage })
    }

    pub fn is_binary(self) -> bool {
        matches!(self.extension, "spv" | "bc")
    }

    /// That of the last extension which is known, so that `a.ll.txt` is IR and `a.comp.glsl` a compute shader.
    pub fn of_name(file: &Path) -> Option<Self> {
        file.file_name()?.to_string_lossy().split('.').skip(1).filter_map(Self::named).last()
    }

    /// That of a file which came without a scenario. A module or a disassembly is one under any name.
    pub fn of_file(file: &Path, source: &Source) -> Option<Self> {
        let text = match source {
            Source::Spirv(_) => return Self::named("spv"),
            Source::Bitcode(_) => return Self::named("bc"),
            Source::Text(text) if text.trim_start().starts_with("; SPIR-V") => return Self::named("spvasm"),
            Source::Text(text) => format!("\n{text}"),
        };
        let by_pragma = || {
            let stage = text.split_once("#pragma shader_stage(")?.1.split_once(')')?.0.trim();
            Self::named(PRAGMAS.iter().find(|(name, _)| *name == stage).map_or(stage, |(_, extension)| extension))
        };
        let by_words = || {
            let fits = |(words, _): &&(&[&str], &str)| words.iter().all(|word| text.contains(word));
            Self::named(TELLTALES.iter().find(fits)?.1)
        };
        let by_name = Self::of_name(file);
        let of_text = by_name.filter(|kind| !kind.is_binary());
        of_text.or_else(by_pragma).or_else(by_words).or(by_name)
    }
}
