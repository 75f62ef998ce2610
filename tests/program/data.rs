//! Data and references from files or from another target, and what a failure leaves to read.

use crate::support::{Ran, Results, Scratch};

/// Element `i` is `i + 1`, and `OFF` more at element 4.
const KERNEL: &str =
    "kernel void k(global float *out) { int i = get_global_id(0); out[i] = i + 1 + (i == 4) * (OFF); }";
/// Alpha varies, and red is `off` too high at (2, 1).
const SHADER: &str = "#version 450
layout(push_constant) uniform Values { float off; };
layout(location = 0) out vec4 colour;
void main() { colour = vec4(gl_FragCoord.xy / 7, 0.3, gl_FragCoord.x / 5) + vec4(ivec2(gl_FragCoord) == ivec2(2, 1) ? off : 0, 0, 0, 0); }";
const ON_EMULATOR: [&str; 4] = ["--target", "llvm-22+emulator", "--arch", "gfx1100"];

fn kernel(name: &str, off: &str, keys: &str) -> String {
    format!(
        "[[case]]\nname = '{name}'\nsource = 'k.cl'\ndefine.OFF = '{off}'\nthreads = 6\narg = [{{ type = 'f32', {keys} }}]\n"
    )
}

fn draw(name: &str, off: &str, format: &str, keys: &str) -> String {
    format!(
        "[[case]]\nname = '{name}'\nsource = 's.frag'\narg = [{{ type = 'f32', value = '{off}' }}]\n\
         draw = {{ size = [4, 3], format = '{format}', {keys} }}\n"
    )
}

fn write(scratch: &Scratch, cases: &[String]) {
    scratch.write("suite/a/scenario.toml", format!("title = 'a'\n{}", cases.concat()));
    scratch.write("suite/a/k.cl", KERNEL).write("suite/a/s.frag", SHADER);
}

fn run(scratch: &Scratch, args: &[&str]) -> Ran {
    scratch.gauntlet(&[&["run", "--suite", "suite", "--output", "run", "--jobs", "1"], args].concat())
}

/// Copies a file of a result beside the scenario.
fn keep(scratch: &Scratch, results: &Results, test: &str, role: &str, name: &str) {
    let saved = scratch.path("run").join(results.of(test)["files"][role].as_str().unwrap());
    scratch.write(&format!("suite/a/{name}"), std::fs::read(saved).unwrap());
}

#[test]
fn a_wrong_buffer_is_saved_with_its_shape_and_serves_as_a_reference() {
    let scratch = Scratch::new();
    write(&scratch, &[kernel("first", "100", "shape = [2, 3], expect = 'i + 1.5'")]);
    run(&scratch, &ON_EMULATOR).exits(1).says("largest error: absolute 99.5 at [1, 1]").says(".actual.npy");
    let results = scratch.results("run");
    assert_eq!(results.of("first")["mismatches"][0]["at"], "[1, 1]");
    keep(&scratch, &results, "first", "actual-npy", "out.npy");

    let with = |name, off, keys: &str| kernel(name, off, &format!("expect = {{ file = 'out.npy' }}{keys}"));
    let cases = [
        (with("same", "100", ""), "pass"),
        (with("formula-wide", "101", ", absolute = 'expected / 105'"), "pass"),
        (with("formula-tight", "101", ", absolute = 'expected / 106'"), "wrong"),
        (with("list-elsewhere", "101", ", absolute = [1, 1, 1, 1, 0, 1]"), "wrong"),
        (with("list-infinite", "100", ", absolute = [1, 1, 1, 1, inf, 1]"), "error"),
        (with("from-file", "205", ", absolute = { file = 'out.npy' }"), "pass"),
        (with("nmse-wide", "101", ", nmse = 1e-4"), "pass"),
        (with("nmse-tight", "101", ", nmse = 8e-5"), "wrong"),
        (with("transposed", "100", ", shape = [3, 2]"), "error"),
        (with("other-type", "100", "").replace("f32", "u32"), "error"),
    ];
    write(&scratch, &cases.clone().map(|(case, _)| case));
    run(&scratch, &[&ON_EMULATOR[..], &["--overwrite"]].concat()).exits(1).says("at [1, 1]: expected 105.0");
    let results = scratch.results("run");
    for (case, outcome) in &cases {
        results.has(case.split('\'').nth(1).unwrap(), outcome);
    }
    let logs = std::fs::read_dir(scratch.path("run/logs")).unwrap();
    assert!(
        logs.flatten().all(|file| !file.file_name().to_string_lossy().contains("first")),
        "--overwrite left a file"
    );
}

#[test]
fn a_drivers_own_picture_serves_as_its_golden_image() {
    let scratch = Scratch::new();
    let formats = [
        ("R8G8B8A8_UNORM", "png"),
        ("B8G8R8A8_SRGB", "png"),
        ("R5G6B5_UNORM_PACK16", "png"),
        ("A2B10G10R10_UNORM_PACK32", "npy"),
        ("R16G16_SFLOAT", "npy"),
        ("R32G32B32A32_SFLOAT", "npy"),
    ];
    write(&scratch, &formats.map(|(format, _)| draw(format, "0", format, "expect = 0")));
    run(&scratch, &["--target", "lavapipe-26"])
        .exits(1)
        .says("of 255 in")
        .says("in the pictures, colours go from 0 to 1");
    let (results, mut cases) = (scratch.results("run"), Vec::new());
    for (format, kind) in formats {
        keep(
            &scratch,
            &results,
            format,
            if kind == "png" { "actual" } else { "actual-npy" },
            &format!("{format}.{kind}"),
        );
        cases.push(draw(format, "0", format, &format!("expect = {{ file = '{format}.{kind}' }}")));
    }
    let tolerances = [
        ("steps-wide", "absolute = '2.0 / 255'", "pass"),
        ("steps-tight", "absolute = '1.0 / 255'", "wrong"),
        ("that-pixel", "absolute = 'x == 2 && y == 1 ? expected / 10 : 0'", "pass"),
        ("other-pixel", "absolute = 'x == 1 && y == 2 ? expected / 10 : 0'", "wrong"),
        ("rmse-wide", "rmse = 0.0012", "pass"),
        ("rmse-tight", "rmse = 0.0011", "wrong"),
    ];
    for (name, keys, _) in tolerances {
        cases.push(draw(
            name,
            "2.0 / 255",
            formats[0].0,
            &format!("expect = {{ file = 'R8G8B8A8_UNORM.png' }}, {keys}"),
        ));
    }
    write(&scratch, &cases);
    run(&scratch, &["--target", "lavapipe-26", "--overwrite", "--mutate"]).exits(1).says("2 of 255 in red at (2, 1)");
    let results = scratch.results("run");
    formats.iter().for_each(|(format, _)| _ = results.has(format, "pass"));
    tolerances.iter().for_each(|(name, _, outcome)| _ = results.has(name, outcome));
}

#[test]
fn an_amber_script_compares_two_buffers_within_a_tolerance() {
    let scratch = Scratch::new();
    for limit in [1, 2] {
        let buffers =
            "BUFFER a FORMAT R8G8B8A8_UNORM DATA 1 2 3 4 END\nBUFFER b FORMAT R8G8B8A8_UNORM DATA 1 2 3 6 END";
        scratch.write(
            &format!("suite/by-{limit}.amber"),
            format!("#!amber\n{buffers}\nEXPECT a EQ_BUFFER b TOLERANCE {limit}\n"),
        );
    }
    run(&scratch, &["--target", "lavapipe-26"]).exits(1).says("2 of 255 in alpha");
    scratch.results("run").has("by-1", "wrong").has("by-2", "pass");
}

/// As `off`, where the compiler targets an AMD chip, and as `elsewhere` on any other target.
fn by_target(name: &str, off: &str, elsewhere: &str, keys: &str) -> String {
    kernel(name, "0", &format!("count = 6, expect = 'reference'{keys}"))
        .replace("'k.cl'", &format!("'two.cl'\ndefine.AMD = '{off}'\ndefine.OTHER = '{elsewhere}'"))
}

#[test]
fn a_reference_target_gives_the_values_and_is_blamed_for_its_own_failures() {
    let scratch = Scratch::new();
    let choice = "#undef OFF\n#ifdef __AMDGCN__\n#define OFF AMD\n#else\n#define OFF OTHER\n#endif\n";
    scratch.write("suite/a/two.cl", format!("{choice}{KERNEL}"));
    let cases = [
        by_target("agrees", "7", "7", ""),
        by_target("differs", "6", "5", ", absolute = 'expected / 11'"),
        by_target("near", "6", "5", ", absolute = 'expected / 10'"),
        by_target("partly", "1000", "0", ", nmse = 1e-7").replace("count = 6", "count = 7"),
        by_target("one-left", "6", "5", ", absolute = 'expected / 10'").replace("count = 6", "count = 7"),
        by_target("broken", "0", "undeclared", ""),
    ];
    write(&scratch, &cases);
    let with = |more: &[&str]| run(&scratch, &[&ON_EMULATOR[..], more].concat());
    with(&[]).exits(4).says("MISSING 6 tests").says("name a target with --reference");
    with(&["--resume", "--reference", "pocl-7"]).exits(2).says("--reference differs");
    with(&["--overwrite", "--reference", "llvm-22"]).exits(2).says("llvm-22 only compiles");

    let ran = with(&["--overwrite", "--reference", "pocl-7"]);
    ran.says("reference: pocl-7").says("--reference pocl-7").says("the reference pocl-7 gave no values: rejected");
    let results = scratch.results("run");
    results.has("agrees", "pass").has("near", "pass").has("differs", "wrong");
    results.has("/partly.", "wrong").has("one-left", "pass");
    assert_eq!(results.of("broken")["verdict"], "missing");
    assert_eq!(results.of("agrees")["reference"], "pocl-7");

    let repro = [&["repro", "differs", "--suite", "suite", "--output", "bug"], &ON_EMULATOR[..]].concat();
    scratch.gauntlet(&[&repro[..], &["--reference", "pocl-7"]].concat()).exits(0);
    assert!(scratch.path("bug/actual.npy").exists());
}

#[test]
#[cfg_attr(lacks = "mesa-vulkan-drivers", ignore = "needs mesa-vulkan-drivers")]
fn a_picture_is_compared_with_the_first_reference_that_can_draw_it_and_never_with_itself() {
    let scratch = Scratch::new();
    write(&scratch, &[draw("same", "0", "R8G8B8A8_UNORM", "expect = 'reference', absolute = '1.0 / 255'")]);
    let mut command = scratch.command(&["run", "--suite", "suite", "--output", "run", "--jobs", "1", "--mutate"]);
    command.args(["--target", "lavapipe-26,lavapipe-system"]).env("GAUNTLET_REFERENCE", "pocl-7,lavapipe-26");
    let ran = Ran::from(&mut command);
    scratch.results("run").has("@lavapipe-system", "pass").has("@lavapipe-26", "skip");
    ran.exits(0);
}
