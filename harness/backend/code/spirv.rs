//! SPIR-V's environments, and spirv-val, spirv-opt and spirv-dis.

use super::Code;
use crate::backend::tool::{self, Stdout, args};
use crate::backend::{CompilerPart, Recorder};
use crate::job::{CodeKind, Language, Phase, Program, Stop, Work};

/// The pin that validates all SPIR-V, and that makes it for a Vulkan device.
pub const SPIRV_TOOLS: &str = "spirv-tools";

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
pub struct Environment {
    pub name: &'static str,
    pub vulkan: u8,
    pub spirv: u8,
}

impl Environment {
    pub fn named(name: &str) -> Result<Self, Stop> {
        ENVIRONMENTS.iter().copied().find(|known| known.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Stop::Error(format!("{name:?} is not a SPIR-V environment; name one such as vulkan1.2 or spv1.4"))
        })
    }
}

/// The rules that a device's feature lifts: the feature and its extension, and spirv-val's flag.
const RELAXATIONS: &[([&str; 2], &str)] = &[
    (["scalarBlockLayout", "VK_EXT_scalar_block_layout"], "--scalar-block-layout"),
    (["uniformBufferStandardLayout", "VK_KHR_uniform_buffer_standard_layout"], "--uniform-buffer-standard-layout"),
    (["workgroupMemoryExplicitLayoutScalarBlockLayout"; 2], "--workgroup-scalar-block-layout"),
    (["VK_KHR_relaxed_block_layout"; 2], "--relax-block-layout"),
    (["maintenance4", "VK_KHR_maintenance4"], "--allow-localsizeid"),
    (["maintenance8", "VK_KHR_maintenance8"], "--allow-offset-texture-operand"),
    (["maintenance9", "VK_KHR_maintenance9"], "--allow-vulkan-32-bit-bitwise"),
];

/// The command line that validates a module, which it reads from standard input.
pub(super) fn validator(compiler: &CompilerPart, work: &Work, environment: &str) -> Vec<String> {
    let mut argv = args![compiler.validator(SPIRV_TOOLS, "spirv-val").display(), "--target-env", environment];
    let required = |name: &&str| work.requires.iter().any(|feature| feature == name);
    argv.extend(RELAXATIONS.iter().filter(|(names, _)| names.iter().any(required)).map(|(_, flag)| (*flag).to_owned()));
    argv.push("-".into());
    argv
}

/// Validates a module, before and after the passes of its program.
pub(super) fn validate(
    code: &mut Code,
    compiler: &CompilerPart,
    work: &Work,
    program: &Program,
    recorder: &mut Recorder,
) -> Result<(), Stop> {
    let check = |code: &Code, recorder: &mut Recorder| {
        recorder.enter(Phase::Validate);
        let ended = tool::run(&validator(compiler, work, code.environment), &code.image, Stdout::Messages)?;
        tool::judge(&ended, &[]).map_err(|stop| match stop {
            Stop::Rejected(message) => Stop::Invalid(message),
            Stop::Crashed { how, .. } => Stop::Invalid(format!("spirv-val ended by {how} on the output")),
            other => other,
        })
    };
    match check(code, recorder) {
        // Assembly is its own module, so it is the input that was refused.
        Err(Stop::Invalid(message)) if program.language == Language::SpirvAsm => return Err(Stop::Rejected(message)),
        other => other?,
    }
    if program.passes.is_empty() {
        return Ok(());
    }
    recorder.enter(Phase::Compile);
    let optimiser = compiler.program("spirv-opt").unwrap_or_else(|| compiler.validator(SPIRV_TOOLS, "spirv-opt"));
    let mut argv = args![optimiser.display(), "--skip-validation", format!("--target-env={}", code.environment)];
    argv.extend(program.passes.iter().cloned().chain(args!["-", "-o", "-"]));
    let ended = tool::run(&argv, &code.image, Stdout::Output)?;
    tool::judge(&ended, &[]).map_err(|stop| match stop {
        Stop::Rejected(message) if message.contains("Unknown flag") => {
            Stop::Error(format!("spirv-opt failed: {message}"))
        }
        other => other,
    })?;
    *code = Code { environment: code.environment, ..Code::of_kind(CodeKind::Spirv, ended.output) };
    check(code, recorder)
}

/// The text of a valid module.
pub fn disassemble(compiler: &CompilerPart, module: &[u8]) -> Result<String, Stop> {
    let argv = args![compiler.validator(SPIRV_TOOLS, "spirv-dis").display(), "--no-color", "--no-indent", "-"];
    let ended = tool::run(&argv, module, Stdout::Output)?;
    if !ended.status.success() {
        return Err(Stop::Error(format!("spirv-dis failed: {}", ended.messages)));
    }
    Ok(String::from_utf8_lossy(&ended.output).into_owned())
}
