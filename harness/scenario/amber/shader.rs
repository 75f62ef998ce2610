//! Shader sources, and the SPIR-V version that one needs.

use std::collections::HashSet;

use super::fault::{Parsed, refuse};
use super::script::MAX_OBJECTS;
use super::words::Words;
use crate::job::{Language, Program, Source, SpirvEnv, Stage, Standard};

const MAGIC: u32 = 0x0723_0203;

/// Hands input 0 on as the position.
pub fn passthrough(name: &str) -> Program {
    let text = "#version 450\nlayout(location = 0) in vec4 position;\nvoid main() { gl_Position = position; }\n";
    let (language, standard) = (Language::Glsl, Some(Standard::Spirv(SpirvEnv::Spirv(0))));
    Program { name: name.into(), language, stage: Stage::Vertex, source: text.into(), standard, ..Program::default() }
}

/// A module that is written in hexadecimal, as bytes or as words.
pub fn from_hex(text: &str) -> Parsed<Source> {
    let (mut words, mut numbers) = (Words::new(text, 1), Vec::new());
    while let Some(word) = words.further() {
        let Ok(number) = u32::from_str_radix(word.trim_start_matches("0x"), 16) else {
            refuse!("`{word:.80}` is not hexadecimal")
        };
        numbers.push(number);
    }
    match numbers.iter().map(|&number| u8::try_from(number)).collect::<Result<Vec<_>, _>>() {
        Ok(bytes) => from_binary(&bytes),
        Err(_) => from_binary(&numbers.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>()),
    }
}

pub fn from_binary(bytes: &[u8]) -> Parsed<Source> {
    let (words, rest) = bytes.as_chunks();
    if !rest.is_empty() || words.first() != Some(&MAGIC.to_le_bytes()) {
        refuse!("the shader is not SPIR-V, which is whole words of 4 bytes that start with {MAGIC:#010x}");
    }
    Ok(Source::Spirv(bytes.to_vec()))
}

pub fn environment(name: &str) -> Parsed<Standard> {
    match name.parse() {
        Ok(standard @ Standard::Spirv(_)) => Ok(standard),
        _ => refuse!("unknown target environment `{name:.80}`; use spv1.0 to spv1.6, or vulkan1.0 to vulkan1.4"),
    }
}

/// How a word of a shader starts, the minor version of SPIR-V that it needs, and an extension that brings it to
/// earlier versions.
const NEEDS: &[(&str, u8, Option<&str>)] = &[
    ("OpModuleProcessed", 1, None),
    ("OpExecutionModeId", 2, None),
    ("OpDecorateId", 2, Some("SPV_GOOGLE_hlsl_functionality1")),
    ("GroupNonUniform", 3, None),
    ("SPV_KHR_vulkan_memory_model", 3, None),
    ("SPV_KHR_subgroup_uniform_control_flow", 3, None),
    ("SPV_EXT_long_vector", 3, None),
    ("VariablePointers", 3, Some("SPV_KHR_variable_pointers")),
    ("StorageBuffer16BitAccess", 3, Some("SPV_KHR_16bit_storage")),
    ("UniformAndStorageBuffer16BitAccess", 3, Some("SPV_KHR_16bit_storage")),
    ("DrawParameters", 3, Some("SPV_KHR_shader_draw_parameters")),
    ("MultiView", 3, Some("SPV_KHR_multiview")),
    ("GL_KHR_shader_subgroup", 3, None),
    ("GL_EXT_shader_subgroup", 3, None),
    ("GL_KHR_memory_scope_semantics", 3, None),
    ("GL_KHR_cooperative_matrix", 3, None),
    ("use_vulkan_memory_model", 3, None),
    ("OpCopyLogical", 4, None),
    ("OpPtrEqual", 4, None),
    ("OpPtrNotEqual", 4, None),
    ("OpPtrDiff", 4, None),
    ("SPV_KHR_workgroup_memory_explicit_layout", 4, None),
    ("GL_EXT_shared_memory_block", 4, None),
    ("GL_EXT_ray_query", 4, None),
    ("VulkanMemoryModel", 5, Some("SPV_KHR_vulkan_memory_model")),
    ("ShaderNonUniform", 5, Some("SPV_EXT_descriptor_indexing")),
    ("StorageBuffer8BitAccess", 5, Some("SPV_KHR_8bit_storage")),
    ("UniformAndStorageBuffer8BitAccess", 5, Some("SPV_KHR_8bit_storage")),
    ("OpTerminateInvocation", 6, Some("SPV_KHR_terminate_invocation")),
    ("DemoteToHelperInvocation", 6, Some("SPV_EXT_demote_to_helper_invocation")),
];

/// The oldest environment that a program can be built for. Amber takes it from its command line, and the
/// Khronos suite from its C++ code, so many scripts do not name one.
pub fn least_environment(program: &Program, requires: &[String]) -> SpirvEnv {
    if let Source::Spirv(module) = &program.source {
        // The second word holds the version, with the minor number in its second byte.
        return SpirvEnv::Spirv(module.get(5).map_or(0, |&minor| minor.min(6)));
    }
    let assembly = program.language == Language::SpirvAsm;
    let lines = program.text().lines().filter_map(|line| match assembly {
        true => line.split(';').next(),
        false => line.trim_start().strip_prefix('#'),
    });
    let (mut words, mut interface, mut globals) = (HashSet::new(), HashSet::new(), Vec::new());
    for line in lines {
        match line.split_ascii_whitespace().take(MAX_OBJECTS).collect::<Vec<_>>()[..] {
            ["OpEntryPoint", ref rest @ ..] => interface.extend(rest.iter().copied()),
            ["OpCapability" | "OpExtension" | "extension" | "pragma", name, ..] => {
                words.extend([name.trim_matches('"')])
            }
            [id, "=", "OpVariable", _, class, ..] if !matches!(class, "Input" | "Output") => globals.push((id, class)),
            [_, "=", operation, ..] | [operation, ..] => words.extend([operation]),
            [] => {}
        }
    }
    let needs = NEEDS.iter().filter(|(start, _, unless)| {
        words.iter().any(|word| word.starts_with(start)) && !unless.is_some_and(|extension| words.contains(extension))
    });
    let mut minor = needs.map(|&(_, minor, _)| minor).max().unwrap_or(0);
    if globals.iter().any(|&(_, class)| class == "StorageBuffer")
        && !words.contains("SPV_KHR_storage_buffer_storage_class")
        && !words.contains("SPV_KHR_variable_pointers")
    {
        minor = minor.max(3);
    }
    // Only from 1.4 on does an entry point list more than its inputs and outputs.
    if globals.iter().any(|(id, _)| interface.contains(id)) || requires.iter().any(|name| name == "VK_KHR_spirv_1_4") {
        minor = minor.max(4);
    }
    SpirvEnv::Spirv(minor)
}
