//! CUDA, against a test double of the driver and of NVRTC.

use std::fs;

use crate::doubles::{LIBRARIES, Machine};
use crate::support::Ran;

#[test]
fn the_launch_path_works_on_the_double() {
    let Some(machine) = Machine::with("sm_90@0000:3b:00.0") else { return };
    machine.check_launches("cuda-sm_90");
    let run: serde_json::Value = serde_json::from_str(&machine.scratch.read("run/run.json")).unwrap();
    let identity = &run["targets"][0]["identity"];
    assert_eq!(identity["location"], "0000:3b:00.0");
    assert_eq!(identity["version"], "12.4");
    assert_eq!(identity["details"]["nvrtc"], "12.6");
}

#[test]
fn a_named_driver_is_never_replaced_by_the_one_on_the_search_path() {
    let Some(machine) = Machine::with("sm_90@0000:3b:00.0") else { return };
    fs::copy(LIBRARIES.join("libcuda.so"), machine.scratch.path("other.so")).unwrap();
    for (library, code, words) in
        [(LIBRARIES.join("libcuda.so"), 0, "own"), (machine.scratch.path("other.so"), 1, "LD_LIBRARY_PATH")]
    {
        machine.scratch.write("own.toml", format!("[[target]]\nname = 'own'\napi = 'cuda'\nlibrary = {library:?}"));
        let args = ["run", "clpeak/launch-latency", "--config", "own.toml", "--target", "own"];
        Ran::from(&mut machine.command(&args)).exits(code).says(words);
    }
}
