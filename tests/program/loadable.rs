//! Compiled means that a card would load it: AMD code is assembled and linked, and PTX goes through ptxas.

use serde_json::json;

use crate::fetch::folder_of;
use crate::support::{Ran, Results, Scratch};

const REFUSED_ASSEMBLY: &str = r#"kernel void k(global int *p) { __asm__ volatile("no_such_instruction"); }"#;
const UNDEFINED: &str = "int absent(int); kernel void k(global int *p) { *p = absent(*p); }";
const BUILT_IN: &str = "kernel void k(global float *p) { *p = tgamma(*p); }";

/// A scenario with a case for each source, on an AMD and an NVIDIA processor.
fn suite(sources: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    let mut scenario = String::from("title = 'Loading'\ndefaults.arch = ['gfx900', 'sm_70']\n");
    for (file, text) in sources {
        scratch.write(&format!("suite/s/{file}"), text);
        scenario += &format!("[[case]]\nname = '{}'\nsource = '{file}'\n", file.split('.').next().unwrap());
    }
    scratch.write("suite/s/scenario.toml", scenario);
    scratch
}

const RUN: [&str; 6] = ["run", "--suite", "suite", "--output", "out", "--overwrite"];

fn run(scratch: &Scratch, args: &[&str], status: i32) -> Results {
    scratch.gauntlet(&[&RUN, args].concat()).exits(status);
    scratch.results("out")
}

#[track_caller]
fn assert_says(results: &Results, test: &str, outcome: &str, field: &str, words: &str) {
    let result = results.has(test, outcome).of(test);
    assert!(result[field].as_str().is_some_and(|text| text.contains(words)), "{result:#}");
}

#[track_caller]
fn assert_unchecked(results: &Results, test: &str, why: &str) {
    assert_says(results, test, "pass", "detail", why);
    assert_eq!(results.of(test)["unchecked"], json!(["load"]));
}

#[test]
fn refused_assembly_and_undefined_symbols_are_invalid() {
    let hip = r#"__global__ void k() { asm volatile("no_such_instruction"); }"#;
    let scratch = suite(&[("asm.cl", REFUSED_ASSEMBLY), ("asm-in.hip", hip), ("undefined.cl", UNDEFINED)]);
    let results = run(&scratch, &["--target", "llvm-15,llvm-23"], 1);
    for target in ["llvm-15", "llvm-23"] {
        for (test, words) in [
            ("asm.cl.gfx900", "invalid instruction"),
            ("asm-in.hip.gfx900", "invalid instruction"),
            ("asm.cl.sm_70", "Not a name of any known instruction"),
            ("undefined.cl.gfx900", "undefined symbol: absent"),
            ("undefined.cl.sm_70", "undefined symbol: absent"),
        ] {
            assert_says(&results, &format!("{test}@{target}"), "invalid", "signature", words);
        }
    }
}

#[test]
fn built_ins_are_linked_where_a_device_library_fits_the_compiler() {
    let scratch = suite(&[("gamma.cl", BUILT_IN), ("sine.hip", "__global__ void k(float *p) { *p = sinf(*p); }")]);
    let results = run(&scratch, &["--target", "llvm-15,llvm-22"], 0);
    for source in ["gamma.cl", "sine.hip"] {
        for processor in ["gfx900", "sm_70"] {
            let linked = format!("{source}.{processor}@llvm-22");
            assert!(results.has(&linked, "pass").of(&linked)["unchecked"].is_null());
            assert_unchecked(&results, &format!("{source}.{processor}@llvm-15"), "no device library");
        }
    }
}

#[test]
fn an_llc_alone_writes_its_own_object_and_newer_ptx_is_not_its_fault() {
    let call = "define void @f() {\n  call void asm sideeffect \"no_such_instruction\", \"\"()\n  ret void\n}";
    let scratch = suite(&[("asm.ll", call)]);
    let pin = folder_of(scratch.gauntlet(&["fetch", "llvm-22"]).exits(0));
    let from_the_future =
        "case $* in *nvptx*) \"$llc\" \"$@\" | sed 's/^.version .*/.version 99.0/' ;; *) exec \"$llc\" \"$@\" ;; esac";
    scratch.script("own/bin/llc", &format!("llc='{}/bin/llc'\n{from_the_future}", pin.display()));
    let results = run(&scratch, &["--toolchain", "own=own"], 1);
    assert_says(&results, "gfx900", "invalid", "signature", "invalid instruction");
    assert_unchecked(&results, "sm_70", "ptxas is older or newer than the code");
}

#[test]
fn without_ptxas_its_check_is_left_out_and_its_known_failure_is_not_fixed() {
    let scratch = suite(&[("asm.cl", REFUSED_ASSEMBLY)]);
    scratch.write("known/llvm-22.toml", "[[known]]\ntest = 's/*'\noutcome = 'invalid'\nreason = 'On purpose'");
    let without = |args: &[&str]| Ran::from(scratch.command(args).env("GAUNTLET_NO_PTXAS", "1"));
    without(&[&RUN[..], &["--target", "llvm-22", "--expectations", "known"]].concat()).exits(0);
    let results = scratch.results("out");
    assert_unchecked(results.has("gfx900", "invalid"), "sm_70", "GAUNTLET_NO_PTXAS");
    assert_eq!(results.of("sm_70")["verdict"], "skipped");
    let fetched = without(&["fetch", "llvm-22"]).exits(0).stdout.clone();
    assert!(!fetched.contains("ptxas") && !fetched.contains("libdevice"), "{fetched}");
}

#[test]
fn a_licence_that_is_not_open_is_named_before_the_download() {
    let scratch = Scratch::new();
    let mirror = format!("file://{}", scratch.path("empty").display());
    let mut fetch = scratch.command(&["fetch", "llvm-8"]);
    fetch.env("GAUNTLET_CACHE", scratch.path("cache")).env("CONDA_CHANNEL_ALIAS", mirror);
    Ran::from(&mut fetch).exits(4).says("NVIDIA's CUDA Toolkit End User License").says("GAUNTLET_NO_PTXAS=1");
    assert!(!Ran::from(fetch.env("GAUNTLET_NO_PTXAS", "1")).exits(4).stderr.contains("NVIDIA"));
}
