//! spirv-val, spirv-opt and spirv-dis.

use super::Code;
use crate::backend::resident::{self, Task};
use crate::backend::tool::{self, Stdout, args};
use crate::backend::{CompilerPart, Recorder};
use crate::job::{CodeKind, Language, Phase, Program, SpirvEnv, Stop, Work};

/// The pin that validates all SPIR-V, and that makes it for a Vulkan device.
pub const SPIRV_TOOLS: &str = "spirv-tools";

/// A rule that a device's feature lifts: the feature and its extension, spirv-val's flag, and its library's option.
type Relaxation = ([&'static str; 2], &'static str, &'static str);

const RELAXATIONS: &[Relaxation] = &[
    (["scalarBlockLayout", "VK_EXT_scalar_block_layout"], "--scalar-block-layout", "ScalarBlockLayout"),
    (
        ["uniformBufferStandardLayout", "VK_KHR_uniform_buffer_standard_layout"],
        "--uniform-buffer-standard-layout",
        "UniformBufferStandardLayout",
    ),
    (
        ["workgroupMemoryExplicitLayoutScalarBlockLayout"; 2],
        "--workgroup-scalar-block-layout",
        "WorkgroupScalarBlockLayout",
    ),
    (["VK_KHR_relaxed_block_layout"; 2], "--relax-block-layout", "RelaxBlockLayout"),
    (["maintenance4", "VK_KHR_maintenance4"], "--allow-localsizeid", "AllowLocalSizeId"),
    (["maintenance8", "VK_KHR_maintenance8"], "--allow-offset-texture-operand", "AllowOffsetTextureOperand"),
    (["maintenance9", "VK_KHR_maintenance9"], "--allow-vulkan-32-bit-bitwise", "AllowVulkan32BitBitwise"),
];

fn relaxations(work: &Work) -> impl Iterator<Item = &'static Relaxation> {
    RELAXATIONS.iter().filter(|(names, ..)| work.features().any(|feature| names.contains(&feature)))
}

/// The command line that validates a module, which it reads from standard input.
pub(super) fn validator(compiler: &CompilerPart, work: &Work, environment: SpirvEnv) -> Vec<String> {
    let mut argv = args![compiler.validator(SPIRV_TOOLS, "spirv-val").display(), "--target-env", environment];
    argv.extend(relaxations(work).map(|&(_, flag, _)| flag.to_owned()));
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
        let argv = validator(compiler, work, code.environment);
        let options = relaxations(work).map(|(.., option)| format!("spvValidatorOptionsSet{option}")).collect();
        let task = Task::Validate(code.image.clone().into(), code.environment, options);
        if resident::perform(compiler, &task, &argv).is_ok() {
            return Ok(());
        }
        let ended = tool::run(&argv, &code.image, Stdout::Messages)?;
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
pub(super) fn disassemble(compiler: &CompilerPart, module: &[u8]) -> Result<String, Stop> {
    let argv = args![compiler.validator(SPIRV_TOOLS, "spirv-dis").display(), "--no-color", "--no-indent", "-"];
    if let Ok(text) = resident::perform(compiler, &Task::Disassemble(module.to_vec().into()), &argv) {
        return Ok(String::from_utf8_lossy(&text).into_owned());
    }
    let ended = tool::run(&argv, module, Stdout::Output)?;
    if !ended.status.success() {
        return Err(Stop::Error(format!("spirv-dis failed: {}", ended.messages)));
    }
    Ok(String::from_utf8_lossy(&ended.output).into_owned())
}
