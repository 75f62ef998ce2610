//! `repro`, `bisect` and `reduce`. The manual's walk through the Cayman crash is a test too.

use std::fs;

use serde_json::Value;

use crate::fake_llc::{PASS, crash, lab};
use crate::support::{Ran, Scratch};

const FLAT: &str = "define amdgpu_kernel void @flat(ptr addrspace(1) %out, i32 %i) {
  %array = alloca [16 x i32]
  %at = getelementptr [16 x i32], ptr %array, i32 0, i32 %i
  store volatile i32 %i, ptr %at
  %v = load volatile i32, ptr %array
  store i32 %v, ptr addrspace(1) %out
  ret void
}
";

fn objects(ran: &Ran) -> Vec<Value> {
    ran.exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn column(objects: &[Value], key: &str) -> Vec<String> {
    objects.iter().map(|object| object[key].as_str().unwrap_or("-").to_owned()).collect()
}

#[test]
fn bisect_maps_own_builds_in_order_and_keeps_other_failures_apart() {
    let scratch = Scratch::new();
    let boom = crash("boom");
    let builds = [
        ("z", "echo 'error: new syntax' >&2; exit 1"),
        ("y", PASS),
        ("x", &boom),
        ("w", PASS),
        ("v", &crash("else")),
        ("u", &boom),
    ];
    let mut arguments = vec!["bisect".to_owned(), "a.ll".to_owned()];
    for (name, command) in builds {
        scratch.script(
            &format!("{name}/bin/llc"),
            &format!("[ \"$1\" = --version ] && exec echo 'LLVM version 20.1.0'\n{command}\necho s_endpgm"),
        );
        arguments.push(format!("--toolchain={name}={name}"));
    }
    scratch.write("a.ll", FLAT);
    let bisect = |more: &[&str]| Ran::from(scratch.command(&[]).args(&arguments).args(more));
    let versions = objects(&bisect(&["--json"]));
    assert_eq!(column(&versions, "target"), ["z", "y", "x", "w", "v", "u"]);
    assert_eq!(column(&versions, "status"), ["other", "good", "bad", "good", "other", "bad"]);
    bisect(&["--signature", "else"]).exits(0).says("Fails on v\nPasses on y, w\nFails in another way on z, x, u");
}

#[test]
fn bisect_names_the_pass_of_a_crash_and_of_wrong_code() {
    let scratch = Scratch::new();
    scratch.write("flat.ll", FLAT);
    let versions = objects(&scratch.gauntlet(&[
        "bisect",
        "flat.ll",
        "--arch",
        "gfx942",
        "--target",
        "llvm-9,llvm-20,llvm-21",
        "--json",
    ]));
    assert_eq!(column(&versions, "status"), ["untestable", "bad", "other"]);
    assert!(column(&versions, "pass")[1].contains("Instruction Selection"));

    // The rule forbids what exactly one optional pass makes: two loads merged into one.
    scratch.write(
        "s/scenario.toml",
        "title = 't'\n[[case]]\nname = 'a'\nsource = 'a.ll'\nisa = [{ lacks = 'ds_read2' }]\n",
    );
    let loads = "%a = load float, ptr addrspace(3) %p\n%q = getelementptr float, ptr addrspace(3) %p, i32 9\n%b = load float, ptr addrspace(3) %q";
    scratch.write(
        "s/a.ll",
        format!("define float @f(ptr addrspace(3) %p) {{\n{loads}\n%c = fadd float %a, %b\nret float %c\n}}\n"),
    );
    scratch.gauntlet(&["bisect", "s", "--target", "llvm-22"]).exits(0).says("Pass at fault: si-load-store-opt");
}

#[test]
fn one_flat_alloca_is_found_in_500_lines() {
    let scratch = Scratch::new();
    let filler = |n| {
        FLAT.replace("@flat", &format!("@k{n}"))
            .replace("x i32]\n", "x i32], addrspace(5)\n")
            .replace("ptr %", "ptr addrspace(5) %")
    };
    let module: String = (0..63).map(|n| if n == 40 { FLAT.to_owned() } else { filler(n) }).collect();
    assert!(module.lines().count() > 500);
    scratch.write("big.ll", module);
    scratch
        .gauntlet(&["reduce", "big.ll", "--arch", "gfx942", "--target", "llvm-20", "--output", "small"])
        .exits(0)
        .says("must still refuse it cleanly");
    let reduced = scratch.read("small/reduced.ll");
    assert!(reduced.lines().count() <= 15 && reduced.contains("alloca"), "{reduced}");
    scratch
        .gauntlet(&["run", "--suite", "small", "--target", "llvm-20,llvm-21", "--output", "out"])
        .exits(1)
        .says("FrameIndex");
    scratch.results("out").has("@llvm-20", "crash").has("@llvm-21", "pass");
}

#[test]
fn a_reduction_that_is_stopped_keeps_its_input_and_overwrites_nothing() {
    let lab = lab(&[("a", &crash("boom"))]);
    let reduce = || {
        lab.gauntlet(&["reduce", "suite/s", "--toolchain", "fake=fake", "--budget", "0.000001", "--output", "small"])
    };
    reduce().exits(0).says("best so far");
    assert_eq!(lab.read("small/reduced.ll"), lab.read("suite/s/a.ll"));
    reduce().exits(2).says("is not empty");
}

#[test]
#[cfg_attr(any(lacks = "oclgrind", lacks = "mesa-opencl-icd"), ignore = "needs oclgrind and mesa-opencl-icd")]
fn a_wrong_value_is_reduced_only_against_a_reference() {
    let scratch = Scratch::new();
    // Mesa 22 ends every loop after 65,535 rounds.
    let kernel = "kernel void k(global uint *out, uint n) {\n  uint unused = n * 3;\n  uint x = 0;\n  for (uint i = 0; i < n; i++) x = x * 3 + 1;\n  *out = x;\n}\n";
    let expected = (0..70_000).fold(0u32, |x, _| x.wrapping_mul(3).wrapping_add(1));
    let arguments = format!("arg = [{{ type = 'u32', expect = [{expected}] }}, {{ type = 'u32', value = 70000 }}]");
    scratch.write("s/k.cl", kernel).write(
        "s/scenario.toml",
        format!("title = 't'\n[[case]]\nname = 'k'\nsource = 'k.cl'\nthreads = [1]\n{arguments}\n"),
    );
    scratch
        .gauntlet(&["reduce", "s", "--target", "clover-llvmpipe", "--output", "small"])
        .exits(0)
        .says("It must still pass on oclgrind.");
    assert_eq!(scratch.read("small/reduced.cl"), kernel.replace("  uint unused = n * 3;\n", ""));
}

#[test]
fn a_report_repeats_the_crash_with_the_compiler_alone_and_names_nobody() {
    let scratch = Scratch::new();
    let home = scratch.path("homes/quillon");
    let llc = scratch
        .gauntlet(&["fetch", "llvm-20"])
        .exits(0)
        .stdout
        .lines()
        .next()
        .unwrap()
        .split_whitespace()
        .last()
        .unwrap()
        .to_owned()
        + "/bin/llc";
    scratch.script("homes/quillon/build/bin/llc", &format!("exec {llc} \"$@\""));
    scratch.write("flat.ll", FLAT);
    let toolchain = format!("--toolchain=mine={}/build", home.display());
    let mut repro = scratch.command(&["repro", "flat.ll", "--arch", "gfx942", &toolchain, "--output", "report"]);
    Ran::from(repro.env("HOME", &home).env("USER", "quillon")).exits(0);
    for file in walkdir::WalkDir::new(scratch.path("report"))
        .into_iter()
        .map(|file| file.unwrap().into_path())
        .filter(|path| path.is_file())
    {
        assert!(!fs::read_to_string(&file).unwrap().contains("quillon"), "{}", file.display());
    }
    assert!(
        scratch.read("report/report.md").contains("FrameIndex")
            && scratch.read("report/identity.json").contains("20.1")
    );

    let elsewhere = || scratch.program("env", &["-i", "PATH=/usr/bin:/bin"]);
    Ran::from(elsewhere().arg(format!("LLC={llc}")).arg("report/repro.sh")).says("FrameIndex");
    Ran::from(elsewhere().arg(format!("HOME={}", home.display())).arg("report/repro.sh")).says("FrameIndex");
    scratch.gauntlet(&["run", "--suite", "report/scenario", "--target", "llvm-20"]).exits(1).says("FrameIndex");
}

#[test]
fn a_report_of_invalid_spirv_runs_the_validator() {
    let scratch = Scratch::new();
    let repro = |target| {
        scratch.gauntlet(&["repro", "hlsl/add-uint64/reported-carry.hlsl", "--target", target, "--output", "report"])
    };
    repro("llvm-22").exits(1).says("ends in pass on llvm-22");
    repro("llvm-21").exits(0).says("invalid: ");
    Ran::from(&mut scratch.program("report/repro.sh", &[])).exits(1).says("spirv-val").says("error: ");
    scratch.gauntlet(&["repro", "add-uint64", "--output", "other"]).exits(2).says("name one of them");
}

#[test]
fn an_execution_failure_comes_as_a_scenario_and_as_amber_or_piglit() {
    let scratch = Scratch::new();
    scratch.write("s/k.cl", "kernel void k(global uint *out) { *out = 1; }\n");
    scratch.write("s/k.comp", "#version 450\nlayout(binding = 0) buffer B { uint x; };\nvoid main() { x = 1; }\n");
    scratch.write("s/scenario.toml", "title = 't'\n[[case]]\nname = 'k'\nsource = ['k.cl', 'k.comp']\nthreads = [1]\narg = [{ type = 'u32', expect = ['1 + 1'] }]\n");
    for (test, target, foreign) in [("k.comp", "lavapipe-26", "repro.amber"), ("k.cl", "pocl-7", "repro.cl")] {
        scratch.gauntlet(&["repro", &format!("s/{test}@{target}"), "--suite", "s", "--output", test]).exits(0);
        let suites = [format!("--suite={test}/scenario"), format!("--suite={test}/{foreign}")];
        scratch
            .gauntlet(&["run", &suites[0], &suites[1], "--target", target])
            .exits(1)
            .says("2 tests regressed")
            .says("expected 2");
    }
}

#[test]
fn a_report_never_rewrites_a_source() {
    let lab = lab(&[("a", "echo 'at /root/llvm/x.cpp: y = x/root;' >&2; kill -SEGV $$")]);
    let source = lab.read("suite/s/a.ll");
    let mut repro = lab.command(&["repro", "suite/s", "--toolchain", "fake=fake", "--output", "bug"]);
    Ran::from(repro.env("HOME", "/root")).exits(0).says("bug/input.ll holds your home folder");
    assert_eq!([lab.read("bug/input.ll"), lab.read("bug/scenario/a.ll")], [source.clone(), source.clone()]);
    assert!(lab.read("bug/report.md").contains(&source));
    assert!(lab.read("bug/log.txt").contains("at ~/llvm/x.cpp: y = x/root;"));
}

#[test]
fn a_report_copies_only_the_files_that_the_case_reads() {
    let scratch = Scratch::new();
    scratch.write("notes.txt", "customer").write("s/notes.txt", "customer").write("s/other.frag", "// customer");
    scratch.write("data/values.txt", "0\n").write("include/colour.h", "#define COLOUR vec4(LEVEL)\n");
    let script = "#!amber\n# See ../../notes.txt\nSHADER compute k GLSL\n#version 450\nvoid main() {}\nEND\n\
                  BUFFER o DATA_TYPE uint32 SIZE 1 FILE TEXT ../../data/values.txt\nPIPELINE compute p\nATTACH k\n\
                  BIND BUFFER o AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1\nRUN p 2 1 1\nEXPECT o IDX 0 EQ 7\n";
    scratch.write("a/b/x.amber", script);
    let shader = "#version 450\n#include \"../include/colour.h\"\nlayout(location = 0) out vec4 o;\nvoid main() { o = COLOUR; }\n";
    let cases = "title = 't'\n# See notes.txt, which is customer\n[[case]]\nname = 'customer'\nsource = 'other.frag'\n\
                 draw.expect = 'want'\nlet.want = 0x1\n\
                 [[case]]\nname = 'd'\nlike = 'customer'\nsource = 'k.frag'\nmatrix.LEVEL = [1, 0.5]\n";
    scratch.write("s/k.frag", shader).write("s/scenario.toml", cases);

    for (subject, output, copied) in [
        (&["a/b/x.amber"][..], "script", "./a/b/x.amber\n./data/values.txt\n"),
        (&["d-0.5", "--suite", "s"], "draw", "./include/colour.h\n./s/k.frag\n./s/scenario.toml\n"),
    ] {
        scratch.gauntlet(&[&["repro", "--target", "lavapipe-26", "--output", output], subject].concat()).exits(0);
        let find = format!("! grep -r customer {output} && cd {output}/scenario && find . -type f | sort");
        assert_eq!(Ran::from(&mut scratch.shell(&find)).exits(0).stdout, copied);
        let mut repeat = scratch.program(&format!("{output}/repro.sh"), &[]);
        Ran::from(repeat.env("AMBER", "no-such-program")).exits(1).says("1 test regressed");
    }
    assert_eq!(scratch.read("draw/scenario/s/k.frag"), shader);
}

/// A scenario `s` whose HLSL kernel stores 7, and which expects this.
fn storing_seven(expected: u32) -> Scratch {
    let scratch = Scratch::new();
    let case = format!("name = 'c'\nsource = 'k.hlsl'\narg = {{ type = 'u32', expect = [{expected}] }}");
    scratch.write("s/scenario.toml", format!("title = 't'\n[[case]]\n{case}\n"));
    scratch.write(
        "s/k.hlsl",
        "RWStructuredBuffer<uint> o : register(u0);\n[numthreads(1, 1, 1)] void main() { o[0] = 7; }\n",
    );
    scratch
}

#[test]
fn a_report_on_a_composed_target_runs_the_part_that_failed() {
    // The driver's worker is killed in a loop that is long enough, so nothing that clang made comes back.
    let scratch = storing_seven(7);
    let source = scratch.read("s/k.hlsl");
    let repro = |output: &str| {
        let call = ["repro", "s", "--target", "llvm-22+lavapipe-26", "--timeout", "8", "--output", output];
        scratch.gauntlet(&call).exits(0);
        scratch.read(&format!("{output}/repro.sh"))
    };
    let loops = "for (uint i = 0; i < o[0]; i++) for (uint j = 0; j < o[0]; j++) for (uint k = 0; k < o[0]; k++) o[0] = o[0] * 3 | 1u << 31;";
    scratch.write("s/k.hlsl", source.replace("o[0] = 7;", &format!("for (uint n = 0; n < o[0]; n++) {loops}")));
    let driver = repro("driver");
    assert!(
        driver.contains("repro.amber") && driver.contains("gauntlet run") && !driver.contains("$CLANG"),
        "{driver}"
    );
    scratch.write("s/k.hlsl", source.replace("o[0] = 7;", "nonsense"));
    let compiler = repro("compiler");
    assert!(compiler.contains("$CLANG") && !compiler.contains("amber"), "{compiler}");
}

#[test]
fn a_failure_of_glslang_is_reported_against_glslang_and_not_the_driver() {
    let scratch = Scratch::new();
    scratch.write("k.comp", "#version 450\nvoid main() { nonsense; }\n");
    scratch
        .gauntlet(&["repro", "k.comp", "--target", "lavapipe-26", "--output", "bug"])
        .exits(0)
        .says("component: spirv-tools");
    let report = scratch.read("bug/report.md");
    assert!(report.contains("- Version: `glslang ") && !report.contains("llvmpipe"), "{report}");
    assert!(!scratch.read("bug/repro.sh").contains("lavapipe"));
    Ran::from(&mut scratch.program("bug/repro.sh", &[])).says("'nonsense' : undeclared identifier");
}

#[test]
#[cfg_attr(lacks = "oclgrind", ignore = "needs oclgrind")]
fn a_reduced_scenario_keeps_its_formulas_and_data_and_can_be_reported() {
    let scratch = Scratch::new();
    let kernel = "kernel void k(global uint *o) {\n  int unused = ${N};\n#ifdef POCL_DEVICE_ADDRESS_BITS\n  *o += N;\n#endif\n}\n";
    let case = "name = 'c'\nsource = 'k.cl'\nthreads.cl = 1\nmatrix.N = [3]\n\
                arg = { type = 'u32', input = { file = '../in.bin' }, expect = 'N - 2' }";
    scratch.write("s/k.cl", kernel).write("in.bin", [1, 0, 0, 0]);
    scratch.write("s/scenario.toml", format!("title = 't'\n[[case]]\n{case}\n"));
    // Oclgrind passes the kernel that adds nothing, and PoCL does not.
    scratch.gauntlet(&["reduce", "s", "--target", "pocl-7", "--good", "oclgrind", "--output", "small"]).exits(0);
    assert!(
        !scratch.read("small/reduced.cl").contains("unused") && scratch.read("small/scenario.toml").contains("N - 2")
    );
    scratch.gauntlet(&["repro", "small", "--target", "pocl-7", "--output", "bug"]).exits(0).says("component: pocl-7");
    scratch.gauntlet(&["run", "--suite", "bug/scenario", "--target", "pocl-7,oclgrind", "--output", "out"]).exits(1);
    scratch.results("out").has("@pocl-7", "wrong").has("@oclgrind", "pass");
}

#[test]
fn bisect_calls_no_version_good_for_a_value_that_it_did_not_execute() {
    let scratch = storing_seven(8);
    let bisect =
        |targets: &str, more: &[&str]| scratch.gauntlet(&[&["bisect", "s", "--target", targets], more].concat());
    let versions = objects(&bisect("llvm-22,llvm-22+lavapipe-26", &["--json"]));
    assert_eq!(column(&versions, "status"), ["untestable", "bad"]);
    assert_eq!(column(&versions, "depth"), ["compiled", "executed"]);
    bisect("llvm-22", &[]).exits(1).says("No version could be tried.\nNo value was checked on llvm-22");
    let right = storing_seven(7).gauntlet(&["bisect", "s", "--target", "llvm-22,llvm-22+lavapipe-26", "--json"]);
    assert_eq!(column(&objects(&right), "status"), ["untestable", "good"]);
}

#[test]
fn bisect_calls_no_version_good_for_a_rule_that_it_did_not_check() {
    let scratch = Scratch::new();
    let case = "name = 'c'\nsource = 'k.cl'\nisa = { lacks = 's_endpgm', code = 'amdgcn' }";
    scratch
        .write("s/scenario.toml", format!("title = 't'\n[[case]]\n{case}\n"))
        .write("s/k.cl", "kernel void k() {}\n");
    let versions = objects(&scratch.gauntlet(&["bisect", "s", "--target", "llvm-22,pocl-7", "--json"]));
    assert_eq!(column(&versions, "status"), ["bad", "untestable"], "{versions:?}");
}

#[test]
#[cfg_attr(lacks = "oclgrind", ignore = "needs oclgrind")]
fn bisect_sees_one_bug_where_versions_spoil_other_elements() {
    let scratch = Scratch::new();
    // The macro is PoCL's own.
    let kernel = "kernel void k(global uint *o) {\n  o[0] = 1;\n#ifdef POCL_DEVICE_ADDRESS_BITS\n  o[1] = 1;\n#else\n  o[1] = 0;\n#endif\n}\n";
    let case = "name = 'c'\nsource = 'k.cl'\narg = { type = 'u32', expect = [0, 0] }";
    scratch.write("s/scenario.toml", format!("title = 't'\n[[case]]\n{case}\n")).write("s/k.cl", kernel);
    let versions = objects(&scratch.gauntlet(&["bisect", "s", "--target", "oclgrind,pocl-7", "--json"]));
    let signatures = column(&versions, "signature");
    assert!(signatures[0].contains("[1 of 2") && signatures[1].contains("[2 of 2"), "{signatures:?}");
    assert_eq!(column(&versions, "status"), ["bad", "bad"]);
}

#[test]
fn a_version_that_runs_out_of_something_is_neither_good_nor_bad() {
    const FULL: &str = "echo 'LLVM ERROR: IO failure on output stream: No space left on device' >&2; exit 1";
    let lab = lab(&[("a", FULL)]);
    let triage = |call: &[&str]| lab.gauntlet(&[call, &["suite/s", "--toolchain", "fake=fake"]].concat());
    triage(&["bisect"]).exits(4).says("untestable");
    triage(&["repro", "--output", "bug"]).exits(4);

    // The disk fills up while the first candidate is tried.
    lab.cases(&[("a", &format!("[ -e small/reduced.ll ] && {{ {FULL}; }}; {}\n; more\nx", crash("boom")))]);
    triage(&["reduce", "--output", "small"]).exits(4).says("holds the best so far");
    assert_eq!(lab.read("small/reduced.ll"), lab.read("suite/s/a.ll"));
}

#[test]
#[cfg_attr(any(lacks = "oclgrind", lacks = "mesa-opencl-icd"), ignore = "needs oclgrind and mesa-opencl-icd")]
fn a_reduction_keeps_the_line_that_initialises_a_value() {
    let scratch = Scratch::new();
    // Without its third line the kernel still gives the same wrong value on the driver, and the right one on Oclgrind.
    let kernel = "kernel void k(global uint *out, uint n) {\n  uint x = 0, mask;\n  mask = 0;\n  \
                  for (uint i = 0; i < n; i++) x = x * 3 + 1;\n  if (mask == n) out[1] = 0; *out = x;\n}\n";
    let expected = (0..70_000).fold(0u32, |x, _| x.wrapping_mul(3).wrapping_add(1));
    let arguments =
        format!("arg = [{{ type = 'u32', expect = [{expected}, 'any'] }}, {{ type = 'u32', value = 70000 }}]");
    let case = format!("title = 't'\n[[case]]\nname = 'k'\nsource = 'k.cl'\nthreads = [1]\n{arguments}\n");
    scratch.write("s/k.cl", kernel).write("s/scenario.toml", case);
    let reduce =
        |good| scratch.gauntlet(&["reduce", "s", "--target", "clover-llvmpipe", "--good", good, "--output", "small"]);
    reduce("llvm-22").exits(2).says("llvm-22 is no good target: only compiled");
    reduce("oclgrind").exits(0).says("It must still pass on oclgrind.");
    let reduced = scratch.read("small/reduced.cl");
    assert!(reduced.contains("mask = 0") || !reduced.contains("if (mask"), "{reduced}");
}

/// The expectations were recorded by `run`, so this holds `bisect` to an answer that it did not make.
#[test]
#[ignore = "slow: bisects one in six of the proven scenarios"]
fn bisect_agrees_with_the_expectations_of_proven_scenarios() {
    let (scratch, mut disagreements) = (Scratch::new(), Vec::new());
    for scenario in objects(&scratch.gauntlet(&["list", "--scenarios", "--json"]))
        .iter()
        .filter(|scenario| scenario["status"] == "proven")
        .step_by(6)
    {
        let proof = |key: &str| scenario["proof"][key].as_str().unwrap();
        let test = format!("{}/{}@{}", scenario["scenario"].as_str().unwrap(), proof("case"), proof("fails"));
        let versions = objects(&scratch.gauntlet(&[
            "bisect",
            &test,
            "--target",
            proof("fails"),
            "--target",
            proof("passes"),
            &crate::support::trixie(),
            "--json",
        ]));
        let (found, listed) =
            (column(&versions, "signature").remove(0), scenario["proof"]["signatures"].as_array().unwrap());
        let is_listed = listed.is_empty() || listed.iter().any(|part| found.contains(part.as_str().unwrap()));
        if column(&versions, "status") != ["bad", "good"] || !is_listed {
            disagreements.push(format!("{test}: {versions:?}"));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
