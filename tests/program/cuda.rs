//! CUDA, against a test double of the driver and of NVRTC.

use std::fs;

use crate::doubles::{LIBRARIES, Machine, build};
use crate::support::Ran;

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn the_launch_path_works_on_the_double() {
    let machine = Machine::with("sm_90@0000:3b:00.0");
    machine.check_launches("cuda-sm_90");
    let run: serde_json::Value = serde_json::from_str(&machine.scratch.read("run/run.json")).unwrap();
    let identity = &run["targets"][0]["identity"];
    assert_eq!(identity["location"], "0000:3b:00.0");
    assert_eq!(identity["version"], "12.4");
    assert_eq!(identity["details"]["nvrtc"], "12.6");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_named_driver_is_never_replaced_by_the_one_on_the_search_path() {
    let machine = Machine::with("sm_90@0000:3b:00.0");
    fs::copy(LIBRARIES.join("libcuda.so"), machine.scratch.path("other.so")).unwrap();
    for (library, code, words) in
        [(LIBRARIES.join("libcuda.so"), 0, "own"), (machine.scratch.path("other.so"), 1, "LD_LIBRARY_PATH")]
    {
        machine.scratch.write("own.toml", format!("[[target]]\nname = 'own'\napi = 'cuda'\nlibrary = {library:?}"));
        let args = ["run", "clpeak/launch-latency", "--config", "own.toml", "--target", "own"];
        Ran::from(&mut machine.command(&args)).exits(code).says(words);
    }
}

const ONE_TEST: [&str; 6] = ["run", "clpeak/launch-latency", "--target", "cuda-sm_90", "--output", "run"];

fn identity(machine: &Machine) -> serde_json::Value {
    let run: serde_json::Value = serde_json::from_str(&machine.scratch.read("run/run.json")).unwrap();
    run["targets"][0]["identity"].clone()
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_card_that_another_process_holds_leaves_the_run_incomplete() {
    let machine = Machine::with("sm_90@0000:3b:00.0");
    Ran::from(machine.command(&ONE_TEST).env("DOUBLE_BUSY", "1")).exits(4).says("the card is busy");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn an_nvrtc_that_is_too_new_for_the_driver_is_passed_over_or_named() {
    let machine = Machine::with("sm_90@0000:3b:00.0");
    let path = |name| machine.scratch.path(name);
    build("cuda.cpp", &path("lib/libnvrtc.so.13"), &LIBRARIES, &["-DNVRTC_MAJOR=13"]);
    fs::copy(LIBRARIES.join("libcuda.so"), path("lib/libcuda.so.1")).unwrap();
    let run = || Ran::from(machine.command(&ONE_TEST).env("LD_LIBRARY_PATH", path("lib")));
    assert_ne!(run().says("NVRTC 13.6 is too new for a driver of CUDA 12").code, 0);
    fs::copy(LIBRARIES.join("libcuda.so"), path("lib/libnvrtc.so.12")).unwrap();
    run().exits(0);
    assert_eq!(identity(&machine)["details"]["nvrtc"], "12.6");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn cards_of_one_model_differ_only_in_location_and_other_models_differ_in_more() {
    let [first, same_model, other_model] =
        ["sm_90@0000:3b:00.0=H100", "sm_90@0001:3c:00.0=H100", "sm_90@0000:3b:00.0=H200"].map(|cards| {
            let machine = Machine::with(cards);
            Ran::from(&mut machine.command(&ONE_TEST)).exits(0);
            let mut identity = identity(&machine);
            identity["location"].take();
            identity
        });
    assert_eq!(first, same_model);
    assert_ne!(first, other_model);
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_runtime_that_does_not_load_is_named_and_one_with_no_card_is_not() {
    let machine = Machine::with("");
    let fine = Ran::from(&mut machine.command(&["targets"]));
    assert!(!fine.exits(0).stderr.contains("does not load"), "{}", fine.stderr);
    machine.scratch.write("lib/libcuda.so.1", "text").write("lib/libamdhip64.so", "text");
    let ran = Ran::from(machine.command(&["targets"]).env("LD_LIBRARY_PATH", machine.scratch.path("lib")));
    ran.says("lib/libcuda.so.1: file too short").says("lib/libamdhip64.so: file too short");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn the_double_is_launched_with_the_ptx_of_an_offline_compiler_or_of_a_file() {
    let machine = Machine::with("sm_90@0000:3b:00.0");
    machine.check_launches("llvm-22+cuda-sm_90");
    let results = machine.run_languages("size_t", &["--target", "llvm-22+cuda-sm_90,cuda-sm_90"]);
    results.has("scale.cl", "pass").has("nvptx", "pass").has("one-local", "pass").has("two-locals", "pass");
    results.has("scale.ptx@cuda-sm_90", "pass").has("amdgpu", "skip").has("built-in", "pass");

    // The harness changes PTX that has `__local` parameters, and the double does not read it.
    machine.scratch.write("state/loaded", "");
    machine.run_languages("size_t", &["two-locals", "--target", "llvm-22+cuda-sm_90"]);
    assert_eq!(machine.scratch.read("state/loaded").matches("start, __local_arguments;").count(), 3);
    let pins = machine.scratch.gauntlet(&["fetch", "llvm-22"]);
    let ptxas = pins.stdout.lines().find(|line| line.starts_with("ptxas")).unwrap();
    let ptxas = format!("{}/bin/ptxas", &ptxas[ptxas.find('/').unwrap()..]);
    Ran::from(&mut machine.scratch.program(&ptxas, &["-arch=sm_90", "state/loaded"])).exits(0);
}
