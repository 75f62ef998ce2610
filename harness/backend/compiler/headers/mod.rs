//! The prelude that stands in for the headers of HIP, CUDA, HLSL, C and C++, so that no host's headers play a part.
//!
//! `hip.h` and `hlsl.h` come before every source. Each other file is a list of sections, headed by `//:` and names. A
//! section is added only if the source, or a section that is added, uses one of its names.

mod lack;
mod sections;

pub use self::lack::lack;
use self::sections::{needed, words};
use crate::input::included;
use crate::job::{Language, Program};

/// What a compiler calls the prelude in its messages.
const PRELUDE: &str = "<prelude>";

/// The headers whose contents NVRTC has built in.
const RUNTIME: &str = "hip/hip_runtime.h cuda_runtime.h device_launch_parameters.h";
const VENDOR: &str = "
    hip/hip_runtime_api.h hip/hip_fp16.h hip/hip_bf16.h hip/hip_bfloat16.h hip/hip_vector_types.h hip/hip_common.h
    hip/device_functions.h hip/math_functions.h cuda.h cuda_runtime_api.h cuda_fp16.h cuda_bf16.h device_functions.h
    vector_types.h vector_functions.h";
const STANDARD: &str = "
    assert.h float.h inttypes.h limits.h math.h stddef.h stdint.h stdio.h stdlib.h string.h time.h cassert cfloat
    cinttypes climits cmath cstddef cstdint cstdio cstdlib cstring ctime algorithm array chrono functional
    initializer_list iomanip iostream limits memory numeric random stdexcept string type_traits utility vector";

/// What hiprtc has built in.
const DEVICE: [&str; 3] = [include_str!("device.h"), include_str!("half.h"), include_str!("vector.h")];
const MACROS: &str = include_str!("macros.h");
const HOST: &str = include_str!("host.h");
const LIBRARY: [&str; 2] = [include_str!("c.h"), include_str!("std.h")];

fn holds(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// The text without the includes of these headers, and those that it had. Lines keep their numbers.
fn without<'a>(text: &'a str, lists: &[&str]) -> (String, Vec<&'a str>) {
    let (mut rest, mut headers) = (String::new(), Vec::new());
    for line in text.split_inclusive('\n') {
        match included(line).map(|(header, _)| header).filter(|header| lists.iter().any(|list| holds(list, header))) {
            Some(header) => {
                headers.push(header);
                rest.push('\n');
            }
            None => rest += line,
        }
    }
    (rest, headers)
}

/// The sections of `device` and of the host's headers that a program needs, and its text.
fn additions(program: &Program, device: &[&str]) -> (String, String) {
    let (text, headers) = without(program.text(), &[RUNTIME, VENDOR, STANDARD]);
    // The runtime's header brings in much of the standard library, and nvcc includes it in every source.
    let is_whole = !headers.is_empty() || program.language == Language::Cuda;
    let library = if is_whole { &LIBRARY[..] } else { &[] };
    let used = words(&text).chain(program.flags.iter().flat_map(|flag| words(flag))).chain(headers);
    let used = used.chain(text.contains("<<<").then_some("<<<")).chain(is_whole.then_some("<whole>"));
    (in_language(&needed(&[&[MACROS], device, &[HOST], library].concat(), used), program), text)
}

fn in_language(sections: &str, program: &Program) -> String {
    sections.replace("$IS_CUDA", if program.language == Language::Cuda { "1" } else { "0" })
}

fn joined(prelude: &str, file: &str, text: &str) -> String {
    format!("#line 1 \"{PRELUDE}\"\n{prelude}#line 1 \"{file}\"\n{text}")
}

/// The input of a clang that has neither ROCm nor the CUDA toolkit.
pub fn for_clang(program: &Program, wave_size: u32) -> String {
    let (additions, text) = additions(program, &DEVICE);
    let additions = additions.replace("$WAVE_SIZE", &wave_size.to_string());
    joined(&[include_str!("hip.h"), &additions].concat(), "<stdin>", &text)
}

pub fn for_hiprtc(program: &Program) -> String {
    let (additions, text) = additions(program, &[]);
    let whole = if additions.is_empty() { text } else { joined(&additions, "kernel.hip", &text) };
    whole + "\n"
}

/// NVRTC refuses every host function, so it gets no declarations of them.
pub fn for_nvrtc(program: &Program) -> String {
    let text = without(program.text(), &[RUNTIME]).0;
    let macros = in_language(&needed(&[MACROS], words(&text)), program);
    if macros.is_empty() { text } else { joined(&macros, &program.name, &text) }
}

pub fn hlsl(program: &Program) -> String {
    let mut additions = needed(&[include_str!("hlsl-more.h")], words(program.text()));
    // As macros, the names fail where `matrix` itself does.
    let matrices = words(program.text()).filter_map(|word| Some((word, matrix(word)?)));
    for (name, spelled) in matrices.collect::<std::collections::BTreeMap<_, _>>() {
        additions += &format!("#define {name} {spelled}\n");
    }
    let own = include_str!("hlsl.h");
    let prelude = format!("#if __has_include(<hlsl.h>)\n#include <hlsl.h>\n#else\n{own}{additions}#endif\n");
    joined(&prelude, "<stdin>", program.text())
}

/// What a name such as `float4x2` stands for.
fn matrix(name: &str) -> Option<String> {
    let [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] = *name.as_bytes() else { return None };
    let element = &name[..name.len() - 3];
    let elements = "bool int uint half float double int16_t uint16_t int64_t uint64_t";
    holds(elements, element).then(|| format!("matrix<{element}, {}, {}>", char::from(rows), char::from(columns)))
}
