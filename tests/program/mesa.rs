//! `--mesa`, with Debian 13's Mesa unpacked, and with the system's laid out as a build folder and as a prefix.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;

use crate::support::{Ran, Scratch, repository, trixie};

const KILL_LOOP: &str = "kill-loop/drawn-switch-kill";

/// Puts one of the system's libraries into a folder.
fn place(scratch: &Scratch, folder: &str, library: &str) {
    std::fs::create_dir_all(scratch.path(folder)).unwrap();
    let system = format!("/usr/lib/{}-linux-gnu/{library}", std::env::consts::ARCH);
    std::fs::copy(system, scratch.path(folder).join(library)).unwrap();
}

#[test]
#[cfg_attr(lacks = "mesa-trixie", ignore = "needs `ci/install-packages mesa`")]
fn each_driver_of_an_unpacked_distribution_runs_a_sample() {
    let scratch = Scratch::new();
    let sample =
        [KILL_LOOP, "demote/is-helper-variable", "packed-words/pack-64-of-16", "barriers/live-values/buffer-fence.cl"];
    let ran = scratch.gauntlet(&[&["run", &trixie(), "--output", "out"], &sample[..]].concat());
    ran.exits(0).says("no drm-shim in the folder: trixie-anv").says("unknown to it: trixie-nvk-ad102");
    let results = scratch.results("out");
    let targets: BTreeSet<_> = results.0.iter().map(|result| result["target"].as_str().unwrap()).collect();
    for name in ["lavapipe", "rusticl-llvmpipe", "rusticl-navi31", "radv-pitcairn", "radv-gfx1150", "nvk-ga102"] {
        assert!(targets.contains(&*format!("trixie-{name}")), "{targets:?}");
    }
    // That release knows neither chip, and there is no card.
    assert!(["radv-gfx1201", "nvk-ad102", "radv"].iter().all(|name| !targets.contains(&*format!("trixie-{name}"))));
    for result in &results.0 {
        let is_software = result["target"].as_str().unwrap().ends_with("pipe");
        assert_eq!(result["depth"] == "executed", is_software && result["outcome"] != "skip", "{result}");
    }
    for target in ["radv-navi21", "nvk-tu102"] {
        let result = results.of(&format!("{KILL_LOOP}.frag@trixie-{target}"));
        assert!(result["outcome"] == "pass" && result["stats"]["code-bytes"].as_u64().unwrap() > 0, "{result}");
        assert!(scratch.read(&format!("out/{}", result["files"]["code"].as_str().unwrap())).lines().count() > 10);
    }
    assert!(scratch.read("out/run.json").contains("validateir,validatera"));
    // The oldest chips have no half floats, which fails the run only for a chip that was asked for.
    let halves = |target: &str| scratch.gauntlet(&["run", "preserved-f16.comp", &trixie(), "--target", target]);
    halves("trixie").exits(0);
    halves("trixie-radv-bonaire,trixie-radv-navi21").exits(1).says("nothing ran on trixie-radv-bonaire");
    halves("trixie-radv-gfx1201").says("Failed to find amdgpu GPU named");
    scratch.gauntlet(&["list", &trixie(), "--target", "software"]).exits(0).says("@trixie-lavapipe");
    scratch.gauntlet(&["run", &trixie(), "--require", "hardware"]).exits(2).says("no driver of `trixie` lists a card");
}

#[test]
#[cfg_attr(any(lacks = "radv-shim", lacks = "mesa-vulkan-drivers"), ignore = "needs RADV, lavapipe and drm-shim")]
fn a_build_folder_and_a_prefix_run_their_own_libraries() {
    let scratch = Scratch::new();
    place(&scratch, "my build/src/amd/vulkan", "libvulkan_radeon.so");
    place(&scratch, "my build/src/amd/drm-shim", "libamdgpu_noop_drm_shim.so");
    place(&scratch, "prefix/lib64", "libvulkan_lvp.so");
    // A manifest that was installed under DESTDIR names the system's driver.
    let manifest =
        r#"{"file_format_version": "1.0.0", "ICD": {"api_version": "1.3.0", "library_path": "libvulkan_lvp.so"}}"#;
    scratch.write("prefix/share/vulkan/icd.d/lvp_icd.x86_64.json", manifest);
    let builds = ["--mesa", "mr=my build", "--mesa", "inst=prefix"];
    let run = [&["run", KILL_LOOP, "--target", "mr,inst", "--output", "out"], &builds[..]].concat();
    // The name stands for the chip, whatever the environment says.
    Ran::from(scratch.command(&run).env("RADV_FORCE_FAMILY", "polaris10")).exits(0);
    scratch.results("out").has("frag@mr-radv-navi21", "pass").has("frag@inst-lavapipe", "pass");
    let manifest = scratch.read("out/run.json");
    for expected in ["src/amd/vulkan/libvulkan_radeon.so", "prefix/lib64/libvulkan_lvp.so", "RADV NAVI21"] {
        assert!(manifest.contains(expected), "no {expected} in {manifest}");
    }
}

#[test]
#[cfg_attr(lacks = "radv-shim", ignore = "needs RADV and drm-shim")]
fn a_folder_with_nothing_to_run_or_a_broken_driver_is_never_green() {
    let scratch = Scratch::new();
    scratch.write("source/meson.build", "");
    let run = |build: &str| scratch.gauntlet(&["run", KILL_LOOP, "--mesa", build]);
    run("a=source").exits(2).says("holds no Mesa driver").says("libvulkan_*.so").says("src, lib/");
    run("a=absent").exits(2).says("--mesa a").says("absent");
    place(&scratch, "shimless/lib", "libvulkan_radeon.so");
    run("all=shimless").exits(2).says("the name all is taken");
    run("a=shimless").exits(2).says("-Dtools=drm-shim");
    scratch.gauntlet(&["list", "--mesa=a=shimless", "--target=a-radv-navi21"]).exits(2).says("a-radv has no drm-shim");
    place(&scratch, "broken/lib", "libamdgpu_noop_drm_shim.so");
    scratch.write("broken/lib/libvulkan_radeon.so", "The link was interrupted.");
    let broken = run("a=broken");
    assert!(broken.code != 0, "{broken:?}");
    broken.says("libvulkan_radeon.so");
}

#[test]
#[cfg_attr(any(lacks = "mesa-trixie", lacks = "debian-12"), ignore = "needs `ci/install-packages mesa` and Debian 12")]
fn bisect_compares_one_driver_across_builds_and_the_report_repeats_the_failure() {
    let scratch = Scratch::new();
    std::fs::create_dir_all(scratch.path("old/lib")).unwrap();
    symlink("/usr/lib/x86_64-linux-gnu/libvulkan_lvp.so", scratch.path("old/lib/libvulkan_lvp.so")).unwrap();
    let test = "control-flow/loop-values/uniform-counter.comp@old-lavapipe";
    let bisect = scratch.gauntlet(&["bisect", test, "--mesa=old=old", &trixie()]);
    bisect.exits(0).says("Fails on old-lavapipe").says("Passes on trixie-lavapipe");
    scratch.gauntlet(&["bisect", &test.replace("@old", "@odd"), "--mesa=old=old"]).exits(2).says("is absent");

    let test = "math/special-values/preserved-f32.comp@trixie-lavapipe";
    Ran::from(scratch.command(&["repro", test, &trixie(), "--output", "bug"]).env("LP_NUM_THREADS", "1")).exits(0);
    assert!(scratch.read("bug/repro.sh").contains("export LP_NUM_THREADS=1"));
    Ran::from(&mut scratch.program("bug/repro.sh", &[])).exits(1).says("wrong values");
    assert!(scratch.path("bug/repro.amber").exists());
}

#[test]
#[cfg_attr(any(lacks = "radv-shim", lacks = "g++"), ignore = "needs RADV, drm-shim and g++")]
fn what_a_drivers_validator_prints_is_a_failure() {
    // No release is known to fail its validator. So a fake complains when RADV opens a stream for the shader's code.
    let fake = r#"#include <dlfcn.h>
        #include <stdio.h>
        extern "C" FILE *open_memstream(char **text, size_t *size) {
          fputs("ACO ERROR:\n    In file aco_validate.cpp:85\n    Wrong Operand type: v1: %4 = v_add_f32\n", stderr);
          return ((FILE *(*)(char **, size_t *))dlsym(RTLD_NEXT, "open_memstream"))(text, size);
        }"#;
    let scratch = Scratch::new();
    scratch.write("fake.cc", fake);
    Ran::from(&mut scratch.shell("g++ -w -shared -fPIC fake.cc -o fake.so")).exits(0);
    let preload = format!("LD_PRELOAD={}", scratch.path("fake.so").display());
    let settings = ["--env", &preload, "--output", "out"];
    scratch.gauntlet(&[&["run", KILL_LOOP, "--target", "radv-aco-navi21"], &settings[..]].concat()).exits(1);
    let results = scratch.results("out");
    let result = results.has(KILL_LOOP, "invalid").of(KILL_LOOP);
    assert!(
        result["signature"] == "ACO ERROR: Wrong Operand type" && result["component"] == "radv-aco-navi21",
        "{result}"
    );

    // Another failure of the same test must not hide it.
    let case = "name = 'a'\nsource = 'a.comp'\ndriver = true\nisa = { has = 'absent' }";
    scratch.write("suite/a/scenario.toml", format!("title = 'a'\n[[case]]\n{case}"));
    scratch.write("suite/a/a.comp", "#version 450\nvoid main() {}");
    scratch
        .gauntlet(&["run", "--suite=suite", "--target=radv-aco-navi21", "--env", &preload, "--output=both"])
        .exits(1);
    assert!(
        scratch.results("both").has("a.comp", "invalid").of("a.comp")["detail"].as_str().unwrap().contains("absent")
    );
}

#[test]
fn the_script_leaves_a_folder_that_holds_something_alone() {
    let scratch = Scratch::new();
    scratch.write("mine/notes", "kept");
    let unpack = |args: &[&str]| Ran::from(&mut scratch.program(&repository("ci/unpack-mesa"), args));
    unpack(&["trixie", "mine"]).exits(2).says("is not an empty folder");
    unpack(&["jammy", "new"]).exits(2).says("trixie|forky|sid");
    assert!(scratch.read("mine/notes") == "kept" && !scratch.path("new").exists());
}

#[test]
fn the_vendors_pins_execute_and_can_be_declined() {
    let scratch = Scratch::new();
    let targets = "nvrtc-12+emulator,nvrtc-13+emulator,intel-opencl-cpu";
    let run = ["run", "integer/arithmetic/scalar-i32.", "--target", targets, "--output", "out"];
    scratch.gauntlet(&run).exits(0).says("Values checked: 3 tests");
    assert!(
        ["12.0", "13.4"]
            .iter()
            .all(|version| scratch.read("out/run.json").contains(&format!("\"version\": \"{version}")))
    );
    let declined = Ran::from(scratch.command(&["list", "--target", "nvrtc-12"]).env("GAUNTLET_NO_NVRTC", "1"));
    declined.exits(2).says("GAUNTLET_NO_NVRTC declines its licence");
}
