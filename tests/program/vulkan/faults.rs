//! Drivers that do not load, run out of memory or lose their device.

use super::{ends, fill, run, suite};
use crate::support::{PROGRAM, Ran, Scratch, repository};

const LAVAPIPE: &str = "/usr/share/vulkan/icd.d/lvp_icd.x86_64.json";
pub const ON_FAULTY: [&str; 6] = ["--suite", "suite", "--config", "faulty.toml", "--target", "faulty"];

/// A suite of `cases`, with the target `faulty`: the system's lavapipe behind `faulty_loader.cpp`.
pub fn with_faulty_loader(cases: &[&str]) -> Scratch {
    let (scratch, source) = (suite(cases, &[]), repository("tests/program/vulkan/faulty_loader.cpp"));
    Ran::from(&mut scratch.program("g++", &["-shared", "-fPIC", "-Wl,-Bsymbolic", &source, "-o", "faulty.so"]))
        .exits(0);
    let target = format!("[[target]]\nname = 'faulty'\napi = 'vulkan'\nicd = '{LAVAPIPE}'\nlibrary = './faulty.so'\n");
    scratch.write("faulty.toml", target);
    scratch
}

#[test]
#[cfg_attr(any(lacks = "g++", lacks = "mesa-vulkan-drivers"), ignore = "needs g++ and mesa-vulkan-drivers")]
fn a_device_that_is_lost_while_every_call_succeeds_is_no_wrong_value() {
    let lost = fill("a-lost", 8, "i + 5").replace("groups = 2", "groups = 77");
    let scratch = with_faulty_loader(&[&lost, &fill("b-next", 8, "i + 5")]);
    let results = run(&scratch, &ON_FAULTY, false, 1);
    ends(results.has("b-next", "pass"), "a-lost", "device-lost", "no longer executes");
}

#[test]
#[cfg_attr(any(lacks = "g++", lacks = "mesa-vulkan-drivers"), ignore = "needs g++ and mesa-vulkan-drivers")]
fn a_full_device_leaves_the_run_incomplete() {
    let large = fill("b-large", 8, "i < 8 ? i + 5 : any").replace("count = 8,", "count = 262144,");
    let scratch = with_faulty_loader(&[&fill("a-small", 8, "i + 5"), &large]);
    let results = run(&scratch, &ON_FAULTY, false, 4);
    assert_eq!(results.has("a-small", "pass").of("b-large")["verdict"], "missing");
}

#[test]
#[cfg_attr(lacks = "mesa-vulkan-drivers", ignore = "needs mesa-vulkan-drivers")]
fn a_driver_that_does_not_load_is_named_but_not_one_for_another_processor_or_card() {
    let scratch = Scratch::new();
    let mut header = vec![0; 4096];
    std::io::Read::read_exact(&mut std::fs::File::open(PROGRAM).unwrap(), &mut header).unwrap();
    let changed = |at: usize, byte| [&header[..at], &[byte], &header[at + 1..]].concat();
    // The class and the machine of an ELF header: 32 bits, and s390.
    scratch.write("libnarrow.so", changed(4, 1)).write("libforeign.so", changed(18, 22)).write("libjunk.so", "junk");
    for name in ["narrow", "foreign", "junk", "removed"] {
        let library = scratch.path(&format!("lib{name}.so"));
        let driver = serde_json::json!({ "library_path": library, "api_version": "1.3.0" });
        let manifest = serde_json::json!({ "file_format_version": "1.0.0", "ICD": driver });
        scratch.write(&format!("drivers/{name}.json"), manifest.to_string());
    }
    // Debian's folder has drivers for cards that this machine does not have.
    let drivers = format!("{}:/usr/share/vulkan/icd.d", scratch.path("drivers").display());
    let ran = Ran::from(scratch.command(&["targets"]).env("VK_DRIVER_FILES", drivers));
    ran.says("libjunk.so: file too short").says("libremoved.so: cannot open shared object file");
    for sound in ["libnarrow", "libforeign", "libvulkan_radeon", "libvulkan_intel"] {
        assert!(!ran.stdout.contains(sound) && !ran.stderr.contains(sound), "{ran:#?}");
    }
}
