//! HIP: the real hiprtc, and the launch path against a test double.

use crate::doubles::Machine;
use crate::fetch::folder_of;
use crate::support::{Ran, Scratch};

const SCRATCH_USER: &str = "__global__ void pick(int *data) {
    int table[400];
    for (int k = 0; k < 400; k++) table[k] = data[k] * 3;
    data[threadIdx.x] = table[data[0]];
}";

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn the_launch_path_works_on_the_double() {
    let machine = Machine::with("gfx90a:xnack-@0000:03:00.0");
    let results = machine.check_launches("hip-gfx90a");
    assert!(results.of("refused")["signature"].as_str().unwrap().contains("undeclared"));
    let run: serde_json::Value = serde_json::from_str(&machine.scratch.read("run/run.json")).unwrap();
    let identity = &run["targets"][0]["identity"];
    assert_eq!(identity["description"], "HIP test double");
    assert_eq!(identity["details"]["compute-units"], "7");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn hiprtc_gives_code_and_scratch_use_without_a_card() {
    let scratch = Scratch::new();
    scratch.write("own.toml", "[[target]]\nname = 'rtc'\napi = 'hip'\narch = 'any'\ncompile-only = true\n");
    scratch.write("suite/a/pick.hip", SCRATCH_USER).write(
        "suite/a/scenario.toml",
        "title = 'a'
        [[case]]
        name = 'pick'
        source = 'pick.hip'
        arch = ['gfx1030', 'gfx9999', 'sm_70']
        repeat = 2
        isa = [{ has = 's_endpgm' }]",
    );
    scratch
        .gauntlet(&["run", "--config", "own.toml", "--target", "rtc", "--suite", "suite", "--output", "run"])
        .exits(0);
    let results = scratch.results("run");
    let compiled = results.has("gfx9999", "skip").has("sm_70", "skip").has("gfx1030", "pass").of("gfx1030");
    assert_eq!(compiled["depth"], "compiled");
    assert!(compiled["stats"]["scratch-bytes"].as_u64().unwrap() >= 1600, "{compiled:#}");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_code_object_for_another_processor_is_invalid() {
    let machine = Machine::with("");
    machine.scratch.write("own.toml", "[[target]]\nname = 'rtc'\napi = 'hip'\narch = 'gfx1030'\ncompile-only = true\n");
    machine.scratch.write("suite/a/pick.hip", SCRATCH_USER);
    machine.scratch.write("suite/a/scenario.toml", "title = 'a'\n[[case]]\nname = 'pick'\nsource = 'pick.hip'");
    let mut run = machine.run_command("run", &["--config", "own.toml", "--target", "rtc"]);
    Ran::from(run.env("DOUBLE_WRONG_ARCH", "1")).exits(1).says("the code object is for gfx900, not gfx1030");
    machine.scratch.results("run").has("pick", "invalid");
}

#[test]
fn a_library_that_is_no_hip_runtime_is_named_as_the_cause() {
    let scratch = Scratch::new();
    scratch
        .write("libamdhip64.so", "text")
        .write("own.toml", "[[target]]\nname = 'own'\napi = 'hip'\nlibrary = 'libamdhip64.so'");
    let ran = scratch.gauntlet(&["run", "clpeak/float-1.", "--config", "own.toml", "--target", "own"]);
    ran.exits(1).says("cannot use the HIP runtime").says("libamdhip64.so");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_feature_that_the_card_does_not_report_is_a_skip() {
    let machine = Machine::with("gfx90a@0000:03:00.0");
    let tests = ["run", "clpeak/double-1.", "clpeak/int-1.", "--target", "hip-gfx90a", "--output"];
    Ran::from(machine.command(&tests).arg("with")).exits(0);
    machine.scratch.results("with").has("double", "pass");
    Ran::from(machine.command(&tests).arg("without").env("DOUBLE_NO_DOUBLES", "1")).exits(0);
    machine.scratch.results("without").has("double", "skip").has("int-1", "pass");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn the_double_is_launched_with_the_code_object_of_an_offline_compiler() {
    let machine = Machine::with("gfx90a:xnack-@0000:03:00.0");
    machine.check_launches("llvm-22+hip-gfx90a");
    let mine = format!("mine={}", folder_of(machine.scratch.gauntlet(&["fetch", "llvm-23"]).exits(0)).display());
    let results = machine.run_languages("unsigned", &["--toolchain", &mine, "--target", "mine+hip-gfx90a"]);
    results.has("scale.cl", "pass").has("amdgpu", "pass").has("one-local", "pass").has("built-in", "pass");
    results.has("nvptx", "skip").has("two-locals", "skip");
}
