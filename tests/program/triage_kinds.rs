//! `bisect`, `reduce` and `repro` on each kind of case, and on the emulator.

use crate::support::{Ran, Scratch};

/// LLVM 18 to 22 drop the sign bytes on AMD: https://github.com/llvm/llvm-project/pull/198708
fn sign_bytes() -> Scratch {
    let scratch = Scratch::new();
    let kernel = "extern \"C\" __global__ void k(const int *a, const unsigned *b, unsigned *out, unsigned *right) {
  unsigned n;
  n = threadIdx.x;
  right[n] = n * 3;
  out[n] = (unsigned)(a[n] >> 24) | (b[n] << 8);
}
";
    let arguments = "arg = [{ type = 'i32', input = [-16777216, 0] }, { type = 'u32', input = [0, 1] },
        { type = 'u32', expect = [0xffffffff, 256] }, { type = 'u32', expect = [0, 3] }]";
    let case = format!("title = 't'\n[[case]]\nname = 'k'\nsource = 'k.hip'\nthreads = [2]\n{arguments}\n");
    scratch.write("s/k.hip", kernel).write("s/scenario.toml", case);
    scratch
}

#[test]
fn a_failure_on_the_emulator_is_bisected_on_a_processor_that_old_versions_know() {
    let targets = "llvm-15+emulator,llvm-22+emulator";
    sign_bytes()
        .gauntlet(&["bisect", "s/k.hip.gfx1100@llvm-22+emulator", "--suite", "s", "--target", targets])
        .exits(0)
        .says("Fails on llvm-22+emulator\nPasses on llvm-15+emulator")
        .says("The emulator ran it as gfx900");
}

#[test]
fn bisect_tries_the_other_vendor_when_one_shows_nothing() {
    let scratch = Scratch::new();
    let kernel = "kernel void k(global uint *o) {\n#ifndef __NVPTX__\n  *o = 1;\n#endif\n}\n";
    let case = "title = 't'\n[[case]]\nname = 'k'\nsource = 'k.cl'\narg = { type = 'u32', expect = [1] }\n";
    scratch.write("s/k.cl", kernel).write("s/scenario.toml", case);
    scratch
        .gauntlet(&["bisect", "s", "--target", "llvm-22+emulator"])
        .exits(0)
        .says("Fails on llvm-22+emulator")
        .says("The emulator ran it as sm_70")
        .says("It fails without any optional pass");
}

#[test]
fn a_reduction_on_the_emulator_drops_a_right_output_and_stays_defined() {
    let scratch = sign_bytes();
    scratch
        .gauntlet(&[
            "reduce",
            "s",
            "--target",
            "llvm-22+emulator",
            "--good",
            "llvm-15+emulator",
            "--arch",
            "gfx900",
            "--output",
            "small",
        ])
        .exits(0)
        .says("Undefined behaviour is looked for with llvm-22+emulator at -O0");
    let reduced = scratch.read("small/reduced.hip");
    assert!(reduced.contains("n = threadIdx.x") && !reduced.contains("right[n]"), "{reduced}");
    assert!(scratch.read("small/scenario.toml").contains("[0xffffffff, \"any\"]"));
    scratch
        .gauntlet(&["run", "--suite", "small", "--target", "llvm-22+emulator"])
        .exits(1)
        .says("argument 2 has wrong");
}

#[test]
fn an_amber_script_is_reduced_in_place() {
    let scratch = Scratch::new();
    // https://github.com/KhronosGroup/SPIRV-Tools/issues/5822
    let script = "#!amber\nSHADER compute k GLSL\n#version 450\nlayout(binding = 0) buffer B { uint wrong, right; };
void main() {\n  right = 5;\n  wrong = -(wrong / 3u);\n}\nEND\nBUFFER b DATA_TYPE uint32 DATA 3 0 END
PIPELINE compute p\nATTACH k\nSHADER_OPTIMIZATION k\n-O\nEND\nBIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\nEND
RUN p 1 1 1\nEXPECT b IDX 4 EQ 5\nEXPECT b IDX 0 EQ 4294967295\n";
    scratch.write("a.amber", script);
    scratch
        .gauntlet(&["reduce", "a.amber", "--target", "glslang-13+lavapipe-26", "--output", "small"])
        .exits(0)
        .says("It must still pass on spirv-tools+lavapipe-26.");
    let reduced = scratch.read("small/a.amber");
    assert!(!reduced.contains("right = 5") && !reduced.contains("IDX 4") && reduced.contains("/ 3u"), "{reduced}");
}

#[test]
fn a_failure_that_no_target_passes_is_not_reduced() {
    let scratch = Scratch::new();
    let case = "title = 't'\n[[case]]\nname = 'k'\nsource = 'k.comp'\narg = { type = 'u32', expect = [2] }\n";
    let shader = "#version 450\nlayout(binding = 0) buffer B { uint x; };\nvoid main() { x = 1; }\n";
    scratch.write("s/scenario.toml", case).write("s/k.comp", shader);
    let reduce = |good: &[&str]| {
        scratch.gauntlet(&[&["reduce", "s", "--target", "lavapipe-26", "--output", "small"], good].concat())
    };
    reduce(&[]).exits(2).says("only against a target that executes the test and passes it");
    reduce(&["--good", "spirv-tools+lavapipe-26"]).exits(2).says("is no good target: there it ends in wrong");
}

#[test]
fn a_report_holds_the_headers_that_flags_find_and_says_how_to_get_its_compiler() {
    let scratch = Scratch::new();
    scratch.write("k.cl", "#include HEADER\nkernel void k() { f(); }\n").write("lib/unused.h", "");
    scratch.write("lib/sub/a.h", "#include \"b.h\"\n").write("lib/sub/b.h", "void f() { nonsense; }\n");
    let flags = ["--", "-I", "lib", "-DHEADER=<sub/a.h>"];
    scratch.gauntlet(&[&["repro", "k.cl", "--target", "llvm-22", "--output", "bug"][..], &flags].concat()).exits(0);
    let found = Ran::from(&mut scratch.shell("rm -r lib && cd bug && find . -name '*.h' | sort"));
    assert_eq!(found.stdout, "./include/sub/a.h\n./include/sub/b.h\n");
    Ran::from(&mut scratch.program("bug/repro.sh", &[])).exits(1).says("undeclared identifier 'nonsense'");

    // On another machine, the script finds the packages where it says to install them.
    let elsewhere = "sed -i 's,/pins/,/absent/,' bug/repro.sh; CLANG=false bug/repro.sh";
    Ran::from(&mut scratch.shell(elsewhere))
        .says("micromamba create --prefix ./llvm-22 --channel conda-forge clang=22");
    scratch.script("bug/llvm-22/bin/clang", "echo the reader has installed it");
    Ran::from(&mut scratch.program("bug/repro.sh", &[])).says("the reader has installed it");
}

#[test]
fn a_report_leaves_out_a_long_header_and_says_how_to_get_amber() {
    let scratch = Scratch::new();
    let header: String = (0..30).map(|n| format!("#define NAME_{n} ${{{n} + 1}}\n#define OTHER_{n}\n")).collect();
    let shader =
        "#version 450\n#include \"names.h\"\nlayout(binding = 0) buffer B { uint x; };\nvoid main() { x = 1; }\n";
    let case = "title = 't'\n[[case]]\nname = 'k'\nsource = 'k.comp'\narg = { type = 'u32', expect = [2] }\n";
    scratch.write("s/scenario.toml", case).write("s/k.comp", shader).write("s/names.h", header);
    scratch.gauntlet(&["repro", "s", "--target", "lavapipe-26", "--output", "bug"]).exits(0);
    let report = scratch.read("bug/report.md");
    assert!(report.contains("#include \"names.h\"\nlayout") && !report.contains("OTHER_"), "{report}");
    Ran::from(scratch.program("bug/repro.sh", &[]).env("AMBER", "absent").env("PATH", "/usr/bin:/bin"))
        .exits(127)
        .says("To get Amber: git clone")
        .says("To get gauntlet");
}

#[test]
fn a_reference_target_gives_the_values_for_all_three_commands() {
    let scratch = Scratch::new();
    let kernel = "kernel void k(global uint *o) {\n  int unused;\n  *o = __clang_major__;\n}\n";
    let case =
        "title = 't'\n[[case]]\nname = 'k'\nsource = 'k.cl'\narg = { type = 'u32', count = 1, expect = 'reference' }\n";
    scratch.write("s/k.cl", kernel).write("s/scenario.toml", case);
    let triage = |call: &[&str]| scratch.gauntlet(&[call, &["--reference", "llvm-22+emulator"]].concat());
    triage(&["bisect", "s", "--target", "llvm-21+emulator,llvm-22+emulator"])
        .exits(0)
        .says("Fails on llvm-21+emulator\nPasses on llvm-22+emulator");
    triage(&["reduce", "s", "--target", "llvm-21+emulator", "--output", "small"])
        .exits(0)
        .says("Reduced 4 lines to 3: small/reduced.cl, whose test passes on llvm-22+emulator.");
    triage(&["repro", "small", "--target", "llvm-21+emulator", "--output", "bug"]).exits(0);
    Ran::from(&mut scratch.program("bug/repro.sh", &[])).exits(1).says("expected 22");
}
