//! Tells a refusal that comes from what the prelude lacks from one that is the compiler's own.

use super::{PRELUDE, STANDARD, holds};
use crate::input::included;
use crate::job::{Language, Program, Stop};

/// How clang and NVRTC say that a name is not declared. The name follows in quotes.
const UNDECLARED: &[&str] =
    &["undeclared identifier ", "unknown type name ", "no template named ", "no type named ", "error: identifier "];

/// How the names start that HIP's and CUDA's headers declare.
const VENDOR_STARTS: &str = "
    __ hip HIP cuda CUDA CU nv_ atomic unsafeAtomic safeAtomic make_ tex1D tex2D tex3D texture surf cooperative_groups
    nvcuda std clock wall_clock norm rnorm cyl_ half h2";

/// Their other functions that the prelude lacks. Most have a twin that ends in `f`.
const VENDOR_NAMES: &str = "
    j0 j1 jn y0 y1 yn frexp modf remquo ilogb nan scalbln sincospi fdivide powi labs llabs umin umax llmin llmax ullmin
    ullmax abort alloca malloc free memcpy memset";

/// How clang refuses what HIP's vector types have, and the prelude's do not.
const VECTOR_ERRORS: &[&str] = &["invalid operands", "to unary expression", "named 'data'", "subscript operator"];

/// The names of HLSL's library, and how the others start.
const HLSL_NAMES: &str = "
    abort and clip cross distance dot2add dst errorf f16tof32 f32tof16 faceforward fma fmod frexp fwidth determinant
    isfinite isinf isnan ldexp length lit modf msad4 mul noise or printf reflect refract sincos smoothstep transpose
    asfloat16 asint16 asuint16 dword AddUint64 CheckAccessFullyMapped D3DCOLORtoUBYTE4 DispatchMesh IgnoreHit
    NonUniformResourceIndex ReportHit SetMeshOutputCounts TraceRay CallShader AcceptHitAndEndSearch RayDesc";
const HLSL_STARTS: &str = "
    Wave Quad Interlocked AllMemory DeviceMemory GroupMemory EvaluateAttribute DispatchRays WorldRay ObjectRay RayT ddx
    ddy pack_ unpack_ min1 float16_t float32_t float64_t int32_t uint32_t";

/// The skip for a compile of `program` that failed with these messages, if the first error is not the compiler's fault.
pub fn lack(messages: &str, program: &Program) -> Option<Stop> {
    if !matches!(program.language, Language::Hip | Language::Cuda | Language::Hlsl | Language::C) {
        return None;
    }
    let is_error = |line: &str| !line.starts_with(' ') && line.contains("error: ");
    let mut lines = messages.lines().skip_while(|line| !is_error(line));
    let first = lines.next()?;
    let error = first.split_once("error: ")?.1;
    let quoted = error.split(['\'', '"']).nth(1).unwrap_or_default();
    if error.ends_with("file not found") || error.contains("open source file") {
        return Some(Stop::Unsupported(format!("the harness has no header {quoted}; give its folder with -I")));
    }
    if error.contains("not allowed in JIT mode") {
        return Some(Stop::Unsupported("NVRTC compiles no host code".into()));
    }
    // What hiprtc has built in is only for the device.
    let is_ours = |line: &str| {
        line.starts_with(PRELUDE) || line.contains("hiprtc_runtime.h") && line.contains("from __host__ function")
    };
    // clang lists the operators of vectors as candidates for every other type too.
    let is_idle = |line: &str| line.contains("candidate template ignored") && line.contains("__Vector<");
    let mut notes = lines.take_while(|line| !is_error(line)).filter(|line| is_ours(line) && !is_idle(line));
    let has_standard = || program.text().lines().filter_map(included).any(|(header, _)| holds(STANDARD, header));
    let starts = |starts: &str| starts.split_whitespace().any(|start| quoted.starts_with(start));
    let is_undeclared = UNDECLARED.iter().any(|words| first.contains(words)) && !quoted.starts_with("__builtin");
    let lacks = match program.language {
        Language::C => false,
        _ if is_ours(first)
            || notes.any(|note| note.contains("note: candidate") || note.contains("note: previous")) =>
        {
            true
        }
        Language::Hlsl => is_undeclared && (holds(HLSL_NAMES, quoted) || starts(HLSL_STARTS)),
        _ if error.starts_with("reference to __") => messages.contains(PRELUDE),
        _ if is_undeclared => {
            let is_listed =
                holds(VENDOR_NAMES, quoted) || holds(VENDOR_NAMES, quoted.strip_suffix('f').unwrap_or(quoted));
            is_listed || starts(VENDOR_STARTS) || is_vector(quoted) || has_standard()
        }
        // These are about a type of the prelude, such as a member or an operator that it does not have.
        _ => {
            ["std'", "std::", "'__half", "bfloat16", "__Device", "'dim3"].iter().any(|name| error.contains(name)) || {
                VECTOR_ERRORS.iter().any(|words| error.contains(words)) && error.split('\'').any(is_vector)
            }
        }
    };
    lacks.then(|| Stop::Unsupported(format!("the harness's prelude lacks what the source needs: {error}")))
}

/// Whether a type is one such as `float4`.
fn is_vector(name: &str) -> bool {
    let element = name.trim_start_matches("const ").trim_start_matches('u').strip_suffix(['1', '2', '3', '4']);
    element.is_some_and(|element| holds("char short int long longlong float double", element))
}
