//! Source programs and how they are compiled.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    #[default]
    OpenclC,
    /// HIP, which CUDA compiles too.
    Hip,
    Cuda,
    Glsl,
    Hlsl,
    /// Or a finished module: its words in hexadecimal, one a line.
    SpirvAsm,
    LlvmIr,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    #[default]
    Compute,
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
}

/// Each source file extension, with the language and stage that it stands for.
pub const EXTENSIONS: &[(&str, Language, Stage)] = &[
    ("cl", Language::OpenclC, Stage::Compute),
    ("hip", Language::Hip, Stage::Compute),
    ("cu", Language::Cuda, Stage::Compute),
    ("comp", Language::Glsl, Stage::Compute),
    ("vert", Language::Glsl, Stage::Vertex),
    ("frag", Language::Glsl, Stage::Fragment),
    ("hlsl", Language::Hlsl, Stage::Compute),
    ("spvasm", Language::SpirvAsm, Stage::Compute),
    ("ll", Language::LlvmIr, Stage::Compute),
];

/// As a [`Program::standard`], the newest version 1.x of OpenCL C that the target has.
pub const NEWEST_OPENCL_C_1: &str = "CL1";

/// One translation unit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program {
    /// The file name, for messages. It is never used as a path.
    pub name: String,
    pub language: Language,
    pub stage: Stage,
    /// The whole source: the scenario's own includes and matrix values are already in it.
    pub text: String,
    /// `None` means the only kernel, or `main` in a shader.
    pub entry: Option<String>,
    /// Optimisation level, 0 to 3. `None` takes the compiler's usual one.
    pub opt: Option<u8>,
    /// The OpenCL C version, such as `CL2.0`, or the SPIR-V environment, such as `vulkan1.1` or `spv1.4`.
    pub standard: Option<String>,
    /// Further arguments for the compiler.
    pub flags: Vec<String>,
    /// Flags of spirv-opt, each a pass that the SPIR-V goes through before a device gets it.
    pub passes: Vec<String>,
    /// How many times to compile it, each giving an artifact. 0 and 1 both mean once.
    pub compiles: u32,
}

impl Program {
    /// Whether a kernel compiler's output for this program serves for `wanted`. The name and the entry play no part in it.
    pub fn serves_for(&self, wanted: &Self) -> bool {
        let Self { language, opt, standard, flags, text, .. } = self;
        wanted.compiles <= 1
            && (language, opt, standard, flags, text)
                == (&wanted.language, &wanted.opt, &wanted.standard, &wanted.flags, &wanted.text)
    }
}
