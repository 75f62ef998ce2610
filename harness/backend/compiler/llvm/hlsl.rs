//! clang in the mode in which it stands in for dxc.

use super::{FIRST_WITH_HLSL, Llvm};
use crate::backend::compiler::headers;
use crate::backend::tool::{Invocation, args};
use crate::job::{CodeKind, Program, SpirvEnv, Stage, Stop};

pub(super) fn invocation(llvm: &Llvm, program: &Program) -> Result<Invocation, Stop> {
    llvm.at_least(FIRST_WITH_HLSL, "compiling HLSL to SPIR-V")?;
    let profile = match program.stage {
        Stage::Compute => "cs",
        Stage::Vertex => "vs",
        Stage::TessellationControl => "hs",
        Stage::TessellationEvaluation => "ds",
        Stage::Geometry => "gs",
        Stage::Fragment => "ps",
        Stage::Task => "as",
        Stage::Mesh => "ms",
        // The stages of ray tracing have no profile of their own.
        _ => "lib",
    };
    // clang has no environment before Vulkan 1.2.
    let environment = SpirvEnv::Vulkan(program.spirv_env(SpirvEnv::Vulkan(3))?.vulkan().max(2));
    let mut args = args![
        "--driver-mode=dxc",
        "--no-default-config",
        "-hlsl-no-stdinc",
        "-spirv",
        // Leaves validation to the pinned spirv-val, whatever is on the search path.
        "-Vd",
        "-Qunused-arguments",
        format!("-fspv-target-env={environment}"),
        format!("-T{profile}_6_5"),
    ];
    let entry = program.entry.as_deref().filter(|entry| !entry.is_empty()).unwrap_or("main");
    args.extend((profile != "lib").then(|| format!("-E{entry}")));
    // Without a list, clang uses SPIR-V extensions that Vulkan or its drivers do not have. Clang 21 does not know the
    // list called DXC, and gets one harmless extension instead.
    let extensions = if llvm.version >= 22 { "DXC" } else { "SPV_KHR_non_semantic_info" };
    args.extend((llvm.version >= 21).then(|| format!("-fspv-extension={extensions}")));
    args.extend(program.opt.map(|level| format!("-O{level}")));
    args.extend(program.flags.iter().cloned());
    args.push("-".into());
    Ok(Invocation {
        tool: llvm.clang.clone(),
        args,
        output_flag: "-Fo",
        input: headers::hlsl(program).into(),
        makes: CodeKind::Spirv,
        environment,
        ..Invocation::default()
    })
}
