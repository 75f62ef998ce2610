//! What each language calls a type, and what a device needs for it.

use super::value::{Evaluated, Value};
use crate::job::{EXTENSIONS, Language};
use crate::scenario::number::{BF16, F16, F32, F64, Type};

/// A type, then its name in OpenCL C, in HIP alone and in a vector, in GLSL alone and in a vector, and in HLSL.
const NAMES: [[&str; 7]; 12] = [
    ["i8", "char", "signed char", "char", "int8_t", "i8vec", ""],
    ["u8", "uchar", "unsigned char", "uchar", "uint8_t", "u8vec", ""],
    ["i16", "short", "short", "short", "int16_t", "i16vec", "int16_t"],
    ["u16", "ushort", "unsigned short", "ushort", "uint16_t", "u16vec", "uint16_t"],
    ["i32", "int", "int", "int", "int", "ivec", "int"],
    ["u32", "uint", "unsigned int", "uint", "uint", "uvec", "uint"],
    ["i64", "long", "long long", "longlong", "int64_t", "i64vec", "int64_t"],
    ["u64", "ulong", "unsigned long long", "ulonglong", "uint64_t", "u64vec", "uint64_t"],
    ["f16", "half", "_Float16", "", "float16_t", "f16vec", "half"],
    ["bf16", "", "__bf16", "", "bfloat16_t", "bf16vec", ""],
    ["f32", "float", "float", "float", "float", "vec", "float"],
    ["f64", "double", "double", "double", "double", "dvec", "double"],
];

pub fn spell(of: Type, lanes: i128, extension: &str) -> Evaluated {
    let language = EXTENSIONS.iter().find(|(known, ..)| *known == extension).map(|(_, language, _)| *language);
    let name = of.to_string();
    let column =
        |column: usize| NAMES.iter().find(|row| row[0] == name).map(|row| row[column]).filter(|name| !name.is_empty());
    let spelled = match (language, lanes) {
        (Some(Language::OpenclC), 1) => column(1).map(str::to_owned),
        (Some(Language::OpenclC), 2 | 3 | 4 | 8 | 16) => column(1).map(|name| format!("{name}{lanes}")),
        (Some(Language::Hip | Language::Cuda), 1) => column(2).map(str::to_owned),
        (Some(Language::Hip | Language::Cuda), 2..=4) => column(3).map(|name| format!("{name}{lanes}")),
        (Some(Language::Glsl), 1) => column(4).map(str::to_owned),
        (Some(Language::Glsl), 2..=4) => column(5).map(|name| format!("{name}{lanes}")),
        (Some(Language::Hlsl), 1) => column(6).map(str::to_owned),
        (Some(Language::Hlsl), 2..) => column(6).map(|name| format!("vector<{name}, {lanes}>")),
        (Some(Language::LlvmIr), 1) => Some(in_llvm(of)),
        (Some(Language::LlvmIr), 2..) => Some(format!("<{lanes} x {}>", in_llvm(of))),
        _ => None,
    };
    let missing = || {
        format!("a .{extension} source has no name for {lanes} lanes of {of}; leave the combination out with `when`")
    };
    spelled.map(|spelled| Value::text(&spelled)).ok_or_else(missing)
}

fn in_llvm(of: Type) -> String {
    match of {
        Type::Int { width, .. } => format!("i{width}"),
        Type::Float(F16) => "half".into(),
        Type::Float(BF16) => "bfloat".into(),
        Type::Float(F32) => "float".into(),
        Type::Float(_) => "double".into(),
    }
}

pub fn feature(of: Type) -> &'static str {
    match of {
        Type::Int { width: 8, .. } => "i8",
        Type::Int { width: 16, .. } => "i16",
        Type::Int { width: 64, .. } => "i64",
        Type::Float(F16) => "f16",
        Type::Float(F64) => "f64",
        _ => "",
    }
}
