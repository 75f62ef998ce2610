//! spirv-val, spirv-opt and spirv-dis.

use super::child::{self, Stdout};
use super::invocation::{args, tool};
use super::spirv::Environment;
use crate::job::{Language, Program, Stop, Work};
use crate::targets::Target;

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

/// The command line that validates a program's SPIR-V, which it reads from standard input.
pub fn validator(target: &Target, work: &Work, program: &Program) -> Result<Vec<String>, Stop> {
    let validator = tool(target.spirv_tools.as_deref(), "spirv-val")?;
    let mut argv = args![validator.display(), "--target-env", Environment::of(target, program)?.name];
    let required = |name: &&str| work.requires.iter().any(|feature| feature == name);
    argv.extend(RELAXATIONS.iter().filter(|(names, _)| names.iter().any(required)).map(|(_, flag)| (*flag).to_owned()));
    argv.push("-".into());
    Ok(argv)
}

pub(super) fn validate(target: &Target, work: &Work, program: &Program, module: &[u8]) -> Result<(), Stop> {
    let ended = child::run(&validator(target, work, program)?, module, Stdout::Messages)?;
    match super::ending::judge(&ended, &[]) {
        // Assembly is its own module, so it is the input that was refused.
        Err(Stop::Rejected(message)) if program.language != Language::SpirvAsm => Err(Stop::Invalid(message)),
        Err(Stop::Crashed { how, .. }) => Err(Stop::Invalid(format!("spirv-val ended by {how} on the output"))),
        other => other,
    }
}

/// The text of a valid module.
pub fn disassemble(target: &Target, module: &[u8]) -> Result<String, Stop> {
    let argv = args![tool(target.spirv_tools.as_deref(), "spirv-dis")?.display(), "--no-color", "--no-indent", "-"];
    let ended = child::run(&argv, module, Stdout::Output)?;
    if !ended.status.success() {
        return Err(Stop::Error(format!("spirv-dis failed: {}", ended.messages)));
    }
    Ok(String::from_utf8_lossy(&ended.output).into_owned())
}

/// A valid module after the passes of its program.
pub(super) fn optimise(target: &Target, program: &Program, module: &[u8]) -> Result<Vec<u8>, Stop> {
    let mut argv = args![tool(target.spirv_tools.as_deref(), "spirv-opt")?.display(), "--skip-validation"];
    argv.push(format!("--target-env={}", Environment::of(target, program)?.name));
    argv.extend(program.passes.iter().cloned().chain(args!["-", "-o", "-"]));
    let ended = child::run(&argv, module, Stdout::Output)?;
    if !ended.status.success() || ended.output.is_empty() {
        return Err(Stop::Error(format!("spirv-opt failed: {}", ended.messages)));
    }
    Ok(ended.output)
}
