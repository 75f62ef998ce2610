//! Files as people attach them to bug reports.

use std::path::PathBuf;

use crate::fetch::folder_of;
use crate::support::{Ran, Results, Scratch, repository};

const MESH: &str = "#version 450
#extension GL_EXT_mesh_shader : require
layout(local_size_x = 1) in;
layout(points, max_vertices = 1, max_primitives = 1) out;
void main() { SetMeshOutputsEXT(1, 1); gl_PrimitivePointIndicesEXT[0] = 0; }";

/// NVPTX cannot order these, and AMDGPU has no need to.
const CYCLE: &str = "@x = addrspace(1) global ptr addrspace(1) @y\n@y = addrspace(1) global ptr addrspace(1) @x\n";

fn run(scratch: &Scratch, file: &str, targets: &str, more: &[&str]) -> Results {
    let output = tempfile::tempdir().unwrap();
    let start = ["run", "--suite", file, "--target", targets, "--output", output.path().to_str().unwrap()];
    let ran = scratch.gauntlet(&[&start, more].concat());
    assert!(output.path().join("results.jsonl").exists(), "{ran:?}");
    Results::read(output.path())
}

#[track_caller]
fn says(results: &Results, test: &str, outcome: &str, words: &str) {
    let result = results.has(test, outcome).of(test);
    assert!(format!("{}{}", result["signature"], result["detail"]).contains(words), "{result:#}");
}

fn tool(scratch: &Scratch, pin: &str, name: &str) -> PathBuf {
    folder_of(scratch.gauntlet(&["fetch", pin]).exits(0)).join("bin").join(name)
}

fn make(scratch: &Scratch, pin: &str, name: &str, args: &[&str]) {
    Ran::from(&mut scratch.program(tool(scratch, pin, name).to_str().unwrap(), args)).exits(0);
}

/// Asserts that the script of `repro`, and the scenario beside it, both fail with `words`.
#[track_caller]
fn repeats(scratch: &Scratch, file: &str, target: &str, words: &str) {
    let folder = format!("{file}-{target}");
    scratch.gauntlet(&["repro", file, "--target", target, "--output", &folder]).exits(0);
    assert_ne!(Ran::from(&mut scratch.shell(&format!("{folder}/repro.sh"))).says(words).code, 0);
    scratch.gauntlet(&["run", "--suite", &format!("{folder}/scenario"), "--target", target]).exits(1).says(words);
}

#[test]
fn a_shader_gives_its_own_stage_and_version_under_any_name() {
    let scratch = Scratch::new();
    let miss = "#version 460\n#extension GL_EXT_ray_tracing : require\nlayout(location = 0) rayPayloadInEXT float t;";
    scratch
        .write("dot.mesh", MESH)
        .write("dot.glsl", MESH)
        .write("sky.rmiss.glsl", format!("{miss}\nvoid main() {{}}"));
    make(&scratch, "spirv-tools", "glslangValidator", &["--target-env", "vulkan1.3", "dot.mesh", "-o", "dot.bin"]);
    make(&scratch, "spirv-tools", "spirv-dis", &["dot.bin", "-o", "dot.mesh.txt"]);
    scratch.write("quoted.txt", format!("\n{}", scratch.read("dot.mesh.txt")).replace('\n', "\n    "));
    for (file, test) in [
        ("quoted.txt", ".spvasm@"),
        ("dot.glsl", ".mesh@"),
        ("sky.rmiss.glsl", ".rmiss@"),
        ("dot.bin", ".spv@"),
        ("dot.mesh.txt", ".spvasm@"),
    ] {
        run(&scratch, file, "spirv-tools", &[]).has(test, "pass");
    }
    says(&run(&scratch, "dot.bin", "spirv-tools", &["--", "--target-env", "vulkan1.1"]), "spv", "rejected", "1.6");

    scratch.write("bad.spvasm", scratch.read("dot.mesh.txt").replace("OutputPrimitivesEXT 1", "OutputPrimitivesEXT 2"));
    make(&scratch, "spirv-tools", "spirv-as", &["bad.spvasm", "-o", "bad.spv"]);
    repeats(&scratch, "bad.spv", "spirv-tools", "VUID-PrimitivePointIndicesEXT");

    scratch.write("plain", "#version 450\nvoid main() {}");
    says(&run(&scratch, "plain", "spirv-tools", &[]), "plain", "error", "give --as");
    run(&scratch, "plain", "spirv-tools", &["--as", "frag"]).has(".frag@", "pass");
    scratch.write("short.spv", [3, 2, 0x23, 7, 0]).write("other.bc", [0; 8]);
    says(&run(&scratch, "short.spv", "spirv-tools", &[]), "short", "error", "cut short");
    says(&run(&scratch, "other.bc", "spirv-tools", &[]), "other", "error", "magic number");
}

#[test]
fn a_scenario_launches_a_binary_module() {
    let scratch = Scratch::new();
    scratch.write("k.comp", "#version 450\nlayout(binding = 0) buffer B { uint x; };\nvoid main() { x += 4; }");
    make(&scratch, "spirv-tools", "glslangValidator", &["--target-env", "vulkan1.2", "k.comp", "-o", "k.spv"]);
    let case = "name = 'k'\nsource = 'k.spv'\narg = [{ type = 'u32', input = [3], expect = [7] }]";
    scratch.write("scenario.toml", format!("title = 't'\n[[case]]\n{case}"));
    assert_eq!(
        run(&scratch, "scenario.toml", "lavapipe-26", &[]).has("k.spv", "pass").of("k.spv")["depth"],
        "executed"
    );
}

#[test]
fn bitcode_gives_its_triple_and_processor_and_an_assumed_one_is_named() {
    let scratch = Scratch::new();
    let wide = "define amdgpu_kernel void @k() \"target-cpu\"=\"gfx1100\" { ret void }";
    scratch.write("cycle.ll.txt", format!("target triple = \"nvptx64-nvidia-cuda\"\n{CYCLE}")).write("wide.ll", wide);
    make(&scratch, "llvm-22", "llvm-as", &["cycle.ll.txt", "-o", "cycle.bc"]);
    make(&scratch, "llvm-22", "llvm-as", &["wide.ll", "-o", "wide.bc"]);
    says(&run(&scratch, "cycle.ll.txt", "llvm-22", &[]), "cycle", "crash", "sm_70 was assumed");
    let results = run(&scratch, "cycle.bc", "llvm-9,llvm-23", &[]);
    says(&results, "llvm-9", "skip", "takes LLVM 22");
    says(&results, "llvm-23", "crash", "Circular dependency");
    repeats(&scratch, "cycle.bc", "llvm-22", "Circular dependency");
    scratch.gauntlet(&["reduce", "cycle.bc", "--target", "llvm-22", "--output", "small"]).exits(0);
    assert!(scratch.read("small/reduced.ll").contains("global ptr"));
    scratch.gauntlet(&["run", "--suite", "wide.bc", "--target", "llvm-22", "--output", "out"]).exits(0);
    assert!(!scratch.read("out/results.jsonl").contains("assumed"));
    Ran::from(&mut scratch.shell("grep -rq -e -mcpu=gfx1100 -e amdhsa.*gfx1100 out")).exits(0);
}

#[test]
fn each_run_line_is_a_test_and_no_shell_sees_it() {
    let scratch = Scratch::new();
    let lines = "; RUN: llc -march=nvptx64 -mcpu=sm_80 <%s | FileCheck %s\n\
        ; RUN: llc -mtriple=amdgcn -mcpu=gfx942 %s -o made && touch made\n; RUN: opt -S %s\n";
    scratch.write("cycle.ll", format!("{lines}{CYCLE}"));
    let results = run(&scratch, "cycle.ll", "llvm-22", &[]);
    says(&results, "line-1.ll.sm_80", "crash", "Circular dependency");
    says(&results, "line-2.ll.gfx942", "pass", "line 3 is not used");
    assert!(!scratch.path("made").exists());
    scratch.gauntlet(&["bisect", "cycle.ll", "--arch", "sm_80", "--target", "llvm-22"]).says("Fails on llvm-22");

    let line = "# RUN: not --crash llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=none -verify-machineinstrs %s";
    let mir =
        |body: &str| format!("{line}\n---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    {body}\n...\n");
    scratch.write("good.mir", mir("S_ENDPGM 0")).write("bad.mir", mir("$vgpr0 = COPY $vgpr1"));
    run(&scratch, "good.mir", "llvm-15", &["--", "-verify-machineinstrs"]).has("compile.mir.gfx900", "pass");
    repeats(&scratch, "bad.mir", "llvm-22", "machine code errors");
    scratch.write("new.mir", mir("S_ENDPGM 0").replace("-run-pass=none", "-passes=si-fold-operands"));
    run(&scratch, "new.mir", "llvm-22", &[]).has("compile.mir.gfx900", "pass");
    scratch.write("narrow.ll", "; RUN: llc -mtriple=nvptx -mcpu=sm_70 %s\ndefine void @f() { ret void }");
    run(&scratch, "narrow.ll", "llvm-22", &[]).has("narrow", "pass");
    scratch.write("parts.ll", "; RUN: split-file %s %t");
    says(&run(&scratch, "parts.ll", "llvm-22", &[]), "parts", "error", "split-file");
    scratch.write("open.ll", "\n; RUN: llc '%s");
    says(&run(&scratch, "open.ll", "llvm-22", &[]), "open", "error", "quotation mark");
}

#[test]
fn the_pair_that_clang_writes_on_a_crash_runs_on_other_versions() {
    let scratch = Scratch::new();
    scratch.write("copy.c", "void copy(int *to, int *from) { *to = *from; }");
    let mut clang = scratch.program(tool(&scratch, "llvm-21", "clang").to_str().unwrap(), &["-c", "-O2", "copy.c"]);
    Ran::from(clang.args(["-target", "amdgcn", "-nogpulib", "-fcrash-diagnostics-dir=."])).says("Cannot select");
    let script = Ran::from(&mut scratch.shell("printf %s copy-*.sh")).stdout;
    let results = run(&scratch, &script, "llvm-9,llvm-21", &[]);
    says(&results, "llvm-21", "crash", "Cannot select");
    says(&results, "llvm-9", "crash", "does not know these flags");
    run(&scratch, &script.replace(".sh", ".c"), "llvm-21", &["--arch", "gfx900"]).has("gfx900", "pass");
    repeats(&scratch, &script, "llvm-13", "Cannot select");
    Ran::from(&mut scratch.shell("for file in copy-*.c copy-*.sh; do mv $file $file.txt; done")).exits(0);
    says(&run(&scratch, &script.replace(".sh", ".c.txt"), "llvm-21", &[]), "llvm-21", "crash", "Cannot select");
}

#[test]
fn whole_programs_compile_with_their_headers_and_host_code() {
    let (scratch, folder) = (Scratch::new(), repository("tests/program/attached/whole"));
    let flags = ["--", "-I", &format!("{folder}/include"), "-DFACTOR=2"];
    let hip = run(&scratch, &format!("{folder}/norm.hip"), "llvm-13,llvm-23,hiprtc-6", &flags);
    hip.has("llvm-13", "pass").has("llvm-23", "pass").has("hiprtc-6", "pass");
    assert!(hip.0.iter().all(|result| result["stats"]["vgprs"].as_u64() > Some(0)), "no kernel: {:#?}", hip.0);
    run(&scratch, &format!("{folder}/add.cu"), "llvm-9,llvm-22", &[]).has("llvm-9", "pass").has("llvm-22", "pass");
}

#[test]
fn warp_functions_vectors_and_short_floats_give_the_right_values() {
    let suite = repository("tests/program/attached/lanes");
    let ran = Scratch::new().gauntlet(&["run", "--suite", &suite, "--target", "llvm-22+emulator"]);
    ran.exits(0).says("Values checked: 9 tests");
}

#[test]
fn what_the_prelude_lacks_is_a_skip_and_a_mistake_is_not() {
    let scratch = Scratch::new();
    let shader = |body: &str| format!("RWBuffer<float2> b;\n[numthreads(1, 1, 1)] void tint() {{ {body}; }}");
    for (file, text, outcome, words) in [
        // This machine's headers have no say.
        ("unix.hip", "#include <unistd.h>".into(), "skip", "no header unistd.h"),
        ("match.cu", "__global__ void k() { __match_any_sync(1, 1); }".into(), "skip", "__match_any_sync"),
        ("list.hip", "#include <vector>\nint f(std::vector<int> v) { v.swap(v); }".into(), "skip", "swap"),
        ("bessel.hip", "__global__ void k(float *p) { *p = j0f(*p); }".into(), "skip", "j0f"),
        ("data.hip", "__global__ void k(float4 *p) { p->data[0] = 1; }".into(), "skip", "'data'"),
        ("sum.hip", "struct S { float4 v; };\n__global__ void k(S *p) { *p += *p; }".into(), "rejected", "+="),
        (
            "own.hip",
            "__device__ int2 operator-(int2 a) { return a; }\n__global__ void k(int2 *p) { *p = -*p; }".into(),
            "pass",
            "",
        ),
        (
            "new.hip",
            "#if HIP_VERSION >= 50700000 && !defined(CUDA_VERSION)\n#error kept\n#endif".into(),
            "rejected",
            "kept",
        ),
        (
            "new.cu",
            "#if CUDART_VERSION >= 11000 && !defined(HIP_VERSION)\n#error kept\n#endif".into(),
            "rejected",
            "kept",
        ),
        ("typo.hip", "__global__ void k() { mistake(); }".into(), "rejected", "mistake"),
        ("lit.hlsl", shader("lit(1, 1, 1)"), "skip", "'lit'"),
        ("typo.hlsl", shader("mistake()"), "rejected", "mistake"),
        ("turn.hlsl", shader("float2x2 m = b[1].x; b[0] = mul(m, b[0]) * length(b[1])"), "pass", ""),
        ("pixel.hlsl", "float4 shade(float4 at : SV_Position) : SV_Target { return at; }".into(), "pass", ""),
    ] {
        says(&run(scratch.write(file, text), file, "llvm-23", &[]), "compile", outcome, words);
    }
}
