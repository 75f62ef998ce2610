//! `--measure`. How large a rate is depends on the machine, and is left to `benches/clpeak`.

use crate::doubles::Machine;
use crate::support::{Ran, Results, Scratch};

#[track_caller]
fn has_rate(results: &Results, test: &str, unit: &str) {
    let rate = &results.has(test, "pass").of(test)["rate"];
    assert_eq!(rate["unit"], unit, "{rate}");
    assert!(rate["median"].as_f64().unwrap() > 0.0 && rate["spread"].as_f64().unwrap() >= 0.0, "{rate}");
    assert!(rate["samples"].as_u64().unwrap() >= 9, "{rate}");
}

#[test]
fn opencl_and_vulkan_give_rates_only_when_asked() {
    let scratch = Scratch::new();
    let run = ["run", "clpeak/float-1.", "clpeak/launch-latency", "--target", "lavapipe-26", "--output"];
    scratch.gauntlet(&[&run[..], &["plain"]].concat()).exits(0);
    assert!(scratch.results("plain").0.iter().all(|result| result["outcome"] == "pass" && result["rate"].is_null()));
    scratch.gauntlet(&[&run[..], &["measured", "--measure", "--target", "pocl-7"]].concat()).exits(0).says("GFLOPS");
    let results = scratch.results("measured");
    for source in ["cl@pocl-7", "comp@lavapipe-26"] {
        has_rate(&results, &format!("float-1.{source}"), "GFLOPS");
        has_rate(&results, &format!("launch-latency.{source}"), "us");
    }
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn hip_and_cuda_give_rates_on_the_doubles() {
    let machine = Machine::with("gfx90a@0000:03:00.0 sm_90@0000:04:00.0");
    let run =
        ["run", "clpeak/int-4.", "--measure", "--target", "hip-gfx90a", "--target", "cuda-sm_90", "--output", "run"];
    Ran::from(&mut machine.command(&run)).exits(0);
    for target in ["@hip-gfx90a", "@cuda-sm_90"] {
        has_rate(&machine.scratch.results("run"), target, "GIOPS");
    }
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn output_that_is_wrong_only_on_a_large_launch_has_no_rate() {
    let machine = Machine::with("sm_90@0000:04:00.0");
    machine.scratch.write("suite/a/few.hip", "__global__ void few(int *out) { out[blockIdx.x] = blockIdx.x < 1; }").write(
        "suite/a/scenario.toml",
        "title = 'a'\n[[case]]\nname = 'few'\nsource = 'few.hip'\nmeasure.iops = 1\narg = [{ type = 'i32', expect = [1] }]",
    );
    machine.run("plain", &["--target", "cuda-sm_90"]).exits(0);
    machine.run("measured", &["--target", "cuda-sm_90", "--measure"]).exits(1);
    assert!(machine.scratch.results("measured").has("few", "wrong").of("few")["rate"].is_null());
}
