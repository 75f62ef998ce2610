//! Targets that are made of a compiler and an executor.

use crate::support::{Ran, Scratch};

/// spirv-opt 2023.2 folds `-(x / 3u)` to `x / -3u`: <https://github.com/KhronosGroup/SPIRV-Tools/issues/5822>.
pub const NEGATED_QUOTIENT: &str = "#!amber
SHADER compute s GLSL
#version 450
layout(binding = 0) buffer B { uint x; };
void main() { x = -(x / 3u); }
END
BUFFER b DATA_TYPE uint32 DATA 6 END
PIPELINE compute p
  ATTACH s
  SHADER_OPTIMIZATION s
    -O
  END
  BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN p 1 1 1
EXPECT b IDX 0 EQ 4294967294
";

#[test]
fn a_glslang_brings_its_own_optimiser_to_a_device() {
    let scratch = Scratch::new();
    scratch.write("s/negate.amber", NEGATED_QUOTIENT);
    let targets = "glslang-13+lavapipe-26,lavapipe-26";
    scratch.gauntlet(&["run", "--suite", "s", "--target", targets, "--output", "out"]).exits(1);
    let results = scratch.results("out");
    results.has("@glslang-13+lavapipe-26", "wrong").has("@lavapipe-26", "pass");
    // Either part can make a value wrong.
    assert!(results.of("@glslang-13+lavapipe-26")["component"].is_null());
}

#[test]
fn a_targets_flags_reach_its_compiler_and_its_wrapper_starts_its_workers() {
    let scratch = Scratch::new();
    scratch.script("wrap", "echo started >>\"$(dirname \"$0\")/calls\"\nexec \"$@\"");
    scratch.script("own/bin/llc", "echo \"$*\" >>\"$(dirname \"$0\")/../../calls\"\necho s_endpgm");
    scratch.write("s/k.ll", "define void @f() {\n  ret void\n}\n").write(
        "config.toml",
        "[[target]]\nname = 'mine'\napi = 'toolchain'\ndir = 'own'\nwrapper = ['./wrap']\n\
         flags = ['-DONLY_FOR_CLANG', '-mllvm', '-global-isel']\n",
    );
    scratch.gauntlet(&["run", "--suite", "s/k.ll", "--config", "config.toml", "--target", "mine"]);
    let calls = scratch.read("calls");
    assert!(calls.starts_with("started\n") && calls.contains(" -global-isel"), "{calls}");
    assert!(!calls.contains("CLANG") && !calls.contains("-mllvm"), "{calls}");
}

#[test]
fn a_key_that_cannot_apply_is_refused_with_its_line() {
    for (keys, why) in [("hardware = true", "`hardware` needs `wrapper`"), ("flags = ['-x']", "`flags` does not apply")]
    {
        let scratch = Scratch::new();
        scratch.write("config.toml", format!("[[target]]\nname = 'mine'\napi = 'vulkan'\n{keys}\n"));
        scratch.gauntlet(&["targets", "--config", "config.toml"]).exits(2).says("config.toml:1").says(why);
    }
}

#[test]
#[cfg_attr(lacks = "mesa-vulkan-drivers", ignore = "needs Debian's lavapipe")]
fn on_a_host_with_no_pins_the_systems_glslang_serves() {
    let scratch = Scratch::new();
    scratch.write("s/negate.amber", NEGATED_QUOTIENT);
    let pin = scratch.gauntlet(&["fetch", "spirv-tools"]);
    let folder = pin.exits(0).stdout.split_whitespace().nth(2).unwrap();
    let run = |path: String, args: &[&str]| {
        let mut command = scratch.command(&["run", "--suite", "s"]);
        command.args(args).env("GAUNTLET_NO_PINS", "1").env("GAUNTLET_CACHE", scratch.path("cache"));
        Ran::from(command.env("PATH", path))
    };
    run(format!("{folder}/bin"), &["--target", "lavapipe-system", "--output", "out"]).exits(0);
    assert_eq!(scratch.results("out").of("negate")["depth"], "executed");
    assert!(scratch.read("out/run.json").contains("glslang 16."));
    run(format!("{folder}/bin"), &[]).exits(0).says("vulkan-llvmpipe-cpu");
    assert!(!scratch.path("cache").exists());
    run("/nowhere".into(), &["--target", "lavapipe-system"]).exits(1).says("glslang-system has no glslangValidator");
    run("/nowhere".into(), &["--target", "llvm-22"]).exits(2).says("pins do not run on this host");
}

#[test]
fn code_that_met_no_validator_is_never_a_good_version() {
    let scratch = Scratch::new();
    scratch.write("asm.cu", "__global__ void k() { asm volatile(\"bogus;\"); }\n");
    let run = |args: &[&str]| {
        let mut command = scratch.command(&["run", "--suite", "asm.cu", "--target", "llvm-22"]);
        Ran::from(command.args(args).env("GAUNTLET_NO_PTXAS", "1"))
    };
    run(&[]).exits(0).says("Not known to load, for want of a validator or a device library: 1 test.");
    run(&["--git-bisect=bogus"]).exits(125);
}

#[test]
fn what_no_card_would_load_is_invalid() {
    let scratch = Scratch::new();
    let shared =
        "__global__ void k(int *p) { __shared__ int s[100000]; s[p[0]] = 1; __syncthreads(); p[1] = s[p[2]]; }";
    let overload = "__attribute__((overloadable)) int helper(int);\nkernel void k(global int *p) { *p = helper(*p); }";
    let prefix = "int printf_helper(int);\nkernel void k(global int *p) { *p = printf_helper(*p); }";
    for (name, text, why) in [
        ("big.cu", shared, "too much shared"),
        ("over.cl", overload, "undefined symbol"),
        ("pre.cl", prefix, "undefined symbol"),
    ] {
        scratch
            .write(name, text)
            .gauntlet(&["run", "--suite", name, "--target", "llvm-22"])
            .exits(1)
            .says("invalid")
            .says(why);
    }
}
