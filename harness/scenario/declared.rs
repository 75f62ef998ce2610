//! What a shader says of itself: its stage, its entry point and its version of SPIR-V.

use std::sync::LazyLock;

use regex::Regex;
use rspirv::spirv::{ExecutionModel, Op};

use crate::job::{Language, Program, Source, SpirvEnv, Stage, Standard};

/// Each stage by its execution model, without a vendor's suffix, and by its name in HLSL's `shader` attribute.
const STAGES: &[(Stage, &str, &str)] = &[
    (Stage::Compute, "GLCompute", "compute"),
    (Stage::Vertex, "Vertex", "vertex"),
    (Stage::TessellationControl, "TessellationControl", "hull"),
    (Stage::TessellationEvaluation, "TessellationEvaluation", "domain"),
    (Stage::Geometry, "Geometry", "geometry"),
    (Stage::Fragment, "Fragment", "pixel"),
    (Stage::Task, "Task", "amplification"),
    (Stage::Mesh, "Mesh", "mesh"),
    (Stage::RayGeneration, "RayGeneration", "raygeneration"),
    (Stage::Intersection, "Intersection", "intersection"),
    (Stage::AnyHit, "AnyHit", "anyhit"),
    (Stage::ClosestHit, "ClosestHit", "closesthit"),
    (Stage::Miss, "Miss", "miss"),
    (Stage::Callable, "Callable", "callable"),
];

/// What gives an HLSL function's stage away in its head, in lower case. The first that is there counts.
const HLSL_MARKS: &[(&str, Stage)] = &[
    ("outputtopology", Stage::Mesh),
    ("patchconstantfunc", Stage::TessellationControl),
    ("sv_domainlocation", Stage::TessellationEvaluation),
    ("maxvertexcount", Stage::Geometry),
    ("numthreads", Stage::Compute),
    ("sv_target", Stage::Fragment),
    ("sv_depth", Stage::Fragment),
    ("sv_vertexid", Stage::Vertex),
];

/// Fills in what `program`'s source declares.
pub fn complete(program: Program) -> Program {
    match program.language {
        Language::SpirvAsm => spirv(program),
        Language::Hlsl => match hlsl_entry(program.text()) {
            Some((name, stage)) => Program { entry: Some(name).filter(|name| name != "main"), stage, ..program },
            None => program,
        },
        _ => program,
    }
}

fn spirv(program: Program) -> Program {
    let (minor, model) = match &program.source {
        Source::Spirv(module) => (module.get(5).copied(), first_model(module)),
        _ => {
            let header =
                program.text().lines().map(str::trim).take_while(|line| line.starts_with(';') || line.is_empty());
            let minor = header.filter_map(|line| line.strip_prefix("; Version: 1.")?.trim().parse().ok()).next();
            let model = program.text().lines().find_map(|line| line.trim_start().strip_prefix("OpEntryPoint "));
            (minor, model.and_then(|rest| rest.split_whitespace().next()).map(str::to_owned))
        }
    };
    let model = model.unwrap_or_default();
    let environment = match minor {
        // OpenCL's modules do not follow Vulkan's rules.
        _ if model == "Kernel" => Some(SpirvEnv::Spirv(minor.unwrap_or(6).min(6))),
        Some(4) => Some(SpirvEnv::Vulkan11Spirv14),
        Some(5) => Some(SpirvEnv::Vulkan(2)),
        Some(6..) => Some(SpirvEnv::Vulkan(3)),
        _ => None,
    };
    let stage = STAGES.iter().find(|(_, name, _)| model.starts_with(name)).map_or(program.stage, |row| row.0);
    Program { stage, standard: environment.map(Standard::Spirv), ..program }
}

/// The execution model of a binary module's first entry point. The validator reports a damaged module.
fn first_model(module: &[u8]) -> Option<String> {
    let word = |at: usize| Some(u32::from_le_bytes(*module.get(4 * at..)?.first_chunk()?));
    let mut at = 5;
    while word(at)? & 0xffff != Op::EntryPoint as u32 {
        at += (word(at)? as usize >> 16).max(1);
    }
    ExecutionModel::from_u32(word(at + 1)?).map(|model| format!("{model:?}"))
}

/// The function called `main`, or else the first that has the marks of a stage.
fn hlsl_entry(text: &str) -> Option<(String, Stage)> {
    static IGNORED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)//.*|/\*(?s:.)*?\*/|^[ \t]*#.*"));
    static FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\w+)\s+(\w+)\s*\(([^{};]*)\)([^{};()]*)$"));
    // Most shaders end here, before any pattern is compiled.
    if text.contains("void main(") && text.contains("[numthreads") && !text.contains("Mesh") {
        return None;
    }
    let text = IGNORED.replace_all(text, "");
    let members = |name: &str| {
        let after = text.split("struct ").skip(1).find_map(|rest| rest.strip_prefix(name)?.trim().strip_prefix('{'));
        after.and_then(|rest| rest.split('}').next()).unwrap_or_default()
    };
    let heads = text.split('{').filter_map(|before| before.rsplit([';', '}']).next());
    let entries = heads.filter_map(|head| {
        let function = FUNCTION.captures(head)?;
        let output = format!("{}{}", members(&function[1]), &function[4]).to_lowercase();
        let whole = head.to_lowercase().replace(' ', "") + &output;
        let named = STAGES.iter().find(|(.., name)| whole.contains(&format!("[shader(\"{name}\")"))).map(|row| row.0);
        let marked = || HLSL_MARKS.iter().find(|(mark, _)| whole.contains(mark)).map(|(_, stage)| *stage);
        let stage = match named.or_else(marked) {
            Some(Stage::Compute) if named.is_none() && text.contains("DispatchMesh") => Stage::Task,
            Some(stage) => stage,
            None if output.contains("sv_position") => Stage::Vertex,
            None => return None,
        };
        Some((function[2].to_owned(), stage))
    });
    entries.min_by_key(|(name, _)| name != "main")
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_hlsl_entry_point_is_found_by_its_attributes_and_semantics() {
        for (text, name, stage) in [
            ("float4 main(float4 at : SV_Position) : SV_TARGET0 { return at; }", "main", Stage::Fragment),
            ("struct Out { float4 at : SV_Position; };\nOut place(float4 at : A) {}", "place", Stage::Vertex),
            (
                "// SV_Target\nint f(int x) {}\n[numthreads(8, 1, 1)]\nvoid sum(uint i : SV_GroupIndex) {}",
                "sum",
                Stage::Compute,
            ),
            ("[shader(\"miss\")] void sky(inout P p) {}", "sky", Stage::Miss),
            ("float4 v() : SV_Position {}\nfloat4 main() : SV_Target {}", "main", Stage::Fragment),
        ] {
            assert_eq!(hlsl_entry(text), Some((name.into(), stage)), "{text}");
        }
    }
}
