//! Source programs and how they are compiled.

use serde::{Deserialize, Serialize};

use super::{SpirvEnv, Standard, Stop};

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
    /// Also the language of a binary module.
    SpirvAsm,
    /// Also the language of bitcode.
    LlvmIr,
    Ptx,
    /// LLVM's machine IR.
    Mir,
    /// What clang compiles with no prelude: C, or any language that the flags of a `-cc1` command name.
    C,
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
    Task,
    Mesh,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

/// Each source file extension, with the language and stage that it stands for.
pub const EXTENSIONS: &[(&str, Language, Stage)] = &[
    ("cl", Language::OpenclC, Stage::Compute),
    ("hip", Language::Hip, Stage::Compute),
    ("cu", Language::Cuda, Stage::Compute),
    ("comp", Language::Glsl, Stage::Compute),
    ("vert", Language::Glsl, Stage::Vertex),
    ("tesc", Language::Glsl, Stage::TessellationControl),
    ("tese", Language::Glsl, Stage::TessellationEvaluation),
    ("geom", Language::Glsl, Stage::Geometry),
    ("task", Language::Glsl, Stage::Task),
    ("mesh", Language::Glsl, Stage::Mesh),
    ("frag", Language::Glsl, Stage::Fragment),
    ("rgen", Language::Glsl, Stage::RayGeneration),
    ("rint", Language::Glsl, Stage::Intersection),
    ("rahit", Language::Glsl, Stage::AnyHit),
    ("rchit", Language::Glsl, Stage::ClosestHit),
    ("rmiss", Language::Glsl, Stage::Miss),
    ("rcall", Language::Glsl, Stage::Callable),
    ("hlsl", Language::Hlsl, Stage::Compute),
    ("spvasm", Language::SpirvAsm, Stage::Compute),
    ("spv", Language::SpirvAsm, Stage::Compute),
    ("ll", Language::LlvmIr, Stage::Compute),
    ("bc", Language::LlvmIr, Stage::Compute),
    ("mir", Language::Mir, Stage::Compute),
    ("c", Language::C, Stage::Compute),
    ("ptx", Language::Ptx, Stage::Compute),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    /// The scenario's own includes and matrix values are already in it.
    Text(String),
    /// A binary SPIR-V module, which needs no assembler.
    Spirv(#[serde(with = "serde_bytes")] Vec<u8>),
    Bitcode(#[serde(with = "serde_bytes")] Vec<u8>),
}

impl Default for Source {
    fn default() -> Self {
        "".into()
    }
}

impl<T: Into<String>> From<T> for Source {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Source {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Spirv(module) | Self::Bitcode(module) => module,
        }
    }
}

/// One translation unit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program {
    /// The file name, for messages. It is never used as a path.
    pub name: String,
    pub language: Language,
    pub stage: Stage,
    pub source: Source,
    /// `None` means the only kernel, or `main` in a shader.
    pub entry: Option<String>,
    /// Optimisation level, 0 to 3. `None` takes the compiler's usual one.
    pub opt: Option<u8>,
    pub standard: Option<Standard>,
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
        let Self { language, opt, standard, flags, source, .. } = self;
        wanted.compiles <= 1
            && (language, opt, standard, flags, source)
                == (&wanted.language, &wanted.opt, &wanted.standard, &wanted.flags, &wanted.source)
    }

    /// Its source text. A binary module has none.
    pub fn text(&self) -> &str {
        if let Source::Text(text) = &self.source { text } else { "" }
    }

    /// Its standard, in a language that compiles to SPIR-V.
    pub fn spirv_env(&self, default: SpirvEnv) -> Result<SpirvEnv, Stop> {
        match self.standard {
            None => Ok(default),
            Some(Standard::Spirv(environment)) => Ok(environment),
            Some(other) => {
                Err(Stop::Error(format!("{other} is not a SPIR-V environment; name one such as vulkan1.2 or spv1.4")))
            }
        }
    }

    /// The file extension for its language and stage.
    pub fn extension(&self) -> Option<&'static str> {
        // In other languages than GLSL, the source tells its stage.
        let fits = |kind: &&(_, _, _)| kind.1 == self.language && (kind.2 == self.stage || kind.1 != Language::Glsl);
        match self.source {
            Source::Text(_) => EXTENSIONS.iter().find(fits).map(|kind| kind.0),
            Source::Spirv(_) => Some("spv"),
            Source::Bitcode(_) => Some("bc"),
        }
    }

    /// Whether its flags are a whole command for clang's front end.
    pub fn is_cc1(&self) -> bool {
        self.flags.first().is_some_and(|flag| flag == "-cc1")
    }

    /// Removes flags of such a command, each with the words after it that are its values.
    pub fn remove_flags(&mut self, names: &[String]) {
        for name in names {
            while let Some(at) = self.flags.iter().position(|flag| flag == name) {
                let values = self.flags[at + 1..].iter().take_while(|word| !word.starts_with('-')).count();
                let start = at - usize::from(at > 0 && self.flags[at - 1] == "-mllvm");
                self.flags.drain(start..=at + values);
            }
        }
    }
}
