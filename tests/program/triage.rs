//! `repro`, `bisect` and `reduce`. The manual's walk through the Cayman crash is a test too.

use std::fs;

use serde_json::Value;

use crate::stand_in::{PASS, crash, lab};
use crate::support::{Ran, Scratch, have_target};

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
fn a_wrong_value_is_reduced_only_against_a_reference() {
    if !have_target("oclgrind") || !have_target("clover-llvmpipe") {
        return;
    }
    let scratch = Scratch::new();
    // Mesa 22 ends every loop after 65,535 rounds.
    let kernel = "kernel void k(global uint *out, uint n) {\n  uint unused = n * 3;\n  uint x = 0;\n  for (uint i = 0; i < n; i++) x = x * 3 + 1;\n  *out = x;\n}\n";
    let expected = (0..70_000).fold(0u32, |x, _| x.wrapping_mul(3).wrapping_add(1));
    let arguments = format!("arg = [{{ type = 'u32', expect = [{expected}] }}, {{ type = 'u32', value = 70000 }}]");
    scratch.write("s/k.cl", kernel).write(
        "s/scenario.toml",
        format!("title = 't'\n[[case]]\nname = 'k'\nsource = 'k.cl'\nthreads = [1]\n{arguments}\n"),
    );
    let reduce = |more: &[&str]| {
        scratch.gauntlet(&[&["reduce", "s", "--target", "clover-llvmpipe", "--output", "small"], more].concat())
    };
    reduce(&[]).exits(2).says("undefined behaviour; add --good oclgrind");
    reduce(&["--good", "oclgrind"]).exits(0);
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
    scratch.write("flat.ll", format!("; ModuleID = '{}/flat.c' /scratch/quillon/x\n{FLAT}", home.display()));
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

/// The expectations were recorded by `run`, so this holds `bisect` to an answer that it did not make.
#[test]
#[ignore = "bisects every proven scenario"]
fn bisect_agrees_with_the_expectations_of_every_proven_scenario() {
    let scratch = Scratch::new();
    for scenario in objects(&scratch.gauntlet(&["list", "--scenarios", "--json"]))
        .iter()
        .filter(|scenario| scenario["status"] == "proven")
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
            "--json",
        ]));
        assert_eq!(column(&versions, "status"), ["bad", "good"], "{test}: {versions:?}");
        assert!(column(&versions, "signature")[0].contains(proof("signature")), "{test}: {versions:?}");
    }
}
