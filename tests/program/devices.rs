//! Which cards a run uses, which variables reach its drivers, and what it records about both.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::cards::{machine, machine_running};
use crate::doubles::Machine;
use crate::fake_llc::{PASS, lab};
use crate::support::{Ran, Scratch};

const THREE_CARDS: &str = "sm_90@0000:0b:00.0 sm_70@0000:05:00.0 sm_90@0000:03:00.0";

/// The targets that have a result, and the buses of the cards that got a launch, each sorted.
fn used(machine: &Machine, args: &[&str]) -> String {
    machine.scratch.write("state/launches", "");
    machine.run("run", &[args, &["--overwrite"]].concat()).exits(0);
    let results = machine.scratch.results("run").0;
    let targets: BTreeSet<_> = results.iter().map(|result| result["target"].as_str().unwrap()).collect();
    let launches = machine.scratch.read("state/launches");
    let buses: BTreeSet<_> = launches.lines().map(|line| &line[5..7]).collect();
    format!("{} on {}", Vec::from_iter(targets).join(" "), Vec::from_iter(buses).join(" "))
}

fn first_target(scratch: &Scratch, run: &str) -> Value {
    serde_json::from_str::<Value>(&scratch.read(&format!("{run}/run.json"))).unwrap()["targets"][0].clone()
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn every_card_runs_and_identical_ones_are_numbered() {
    let machine = machine(THREE_CARDS, &["one"]);
    Ran::from(&mut machine.command(&["targets", "cuda"])).exits(0).says("cuda-sm_90:1").says("0000:0b:00.0");
    for (args, expected) in [
        (
            &["--target", "hardware"][..],
            "cuda-sm_70 cuda-sm_90 cuda-sm_90:1 llvm-22+cuda-sm_70 llvm-22+cuda-sm_90 llvm-22+cuda-sm_90:1 on 03 05 0b",
        ),
        (&["--target", "cuda-sm_90"], "cuda-sm_90 cuda-sm_90:1 on 03 0b"),
        (&["--target", "cuda-sm_90:0"], "cuda-sm_90 on 03"),
        (&["--target", "cuda-sm_90:1"], "cuda-sm_90:1 on 0b"),
        (&["--target", "cuda-sm_90", "--device", "1"], "cuda-sm_90 on 0b"),
        (&["--target", "hardware", "--device", "0000:0B:00.0"], "cuda-sm_90 llvm-22+cuda-sm_90 on 0b"),
    ] {
        assert_eq!(used(&machine, args), expected, "{args:?}");
    }
    machine.run("none", &["--target", "cuda-sm_90", "--device", "0000:05:00.0"]).exits(2);
    machine.run("none", &["--target", "cuda-sm_90:2"]).exits(2).says("only cuda-sm_90, cuda-sm_90:1");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_driver_of_the_users_own_runs_on_the_cards_that_the_job_was_given() {
    let machine = machine(THREE_CARDS, &["one"]);
    let config =
        "[[target]]\nname = 'own'\napi = 'cuda'\n[[target]]\nname = 'fixed'\napi = 'cuda'\nlocation = '0000:0B:00.0'";
    machine.scratch.write("lab.toml", config);
    for (args, expected) in [
        (&["own"][..], "own own:1 on 03 0b"),
        (&["own", "--device", "0000:05:00.0"], "own on 05"),
        (&["own", "--device", "1"], "own on 0b"),
        (&["fixed"], "fixed on 0b"),
        (&["fixed", "--device", "0000:0b:00.0"], "fixed on 0b"),
    ] {
        assert_eq!(used(&machine, &[&["--config", "lab.toml", "--target"], args].concat()), expected, "{args:?}");
    }
    Ran::from(&mut machine.command(&["targets", "own", "--config", "lab.toml"])).exits(0).says("own:1");
    let conflict = ["--config", "lab.toml", "--target", "fixed", "--device", "0000:03:00.0"];
    machine.run("none", &conflict).exits(2).says("conflicts with location");
}

/// RADV on its shim stands in for an AMD card's Vulkan driver, and the test double for ROCm.
#[test]
#[cfg_attr(any(lacks = "doubles", lacks = "radv-shim"), ignore = "needs g++, libamdhip64-dev, RADV and drm-shim")]
fn a_card_that_is_hidden_from_hip_is_hidden_from_vulkan() {
    let machine = Machine::with("");
    let arch = std::env::consts::ARCH;
    let vulkan_card = |hip_cards: &str, visible: Option<&str>| {
        let mut command = machine.command(&["targets", "vulkan-radv", "--json"]);
        let radv = format!("/usr/share/vulkan/icd.d/radeon_icd.{arch}.json");
        command.env("VK_DRIVER_FILES", &radv).env("VK_ICD_FILENAMES", &radv).env("AMDGPU_GPU_ID", "navi21");
        command.env("LD_PRELOAD", format!("/usr/lib/{arch}-linux-gnu/libamdgpu_noop_drm_shim.so"));
        command.env("DOUBLE_CARDS", hip_cards).envs(visible.map(|cards| ("ROCR_VISIBLE_DEVICES", cards)));
        let rows: Value = serde_json::from_str(&Ran::from(&mut command).exits(0).stdout).unwrap();
        rows[0]["identity"]["location"].as_str().map(str::to_owned)
    };
    let location = vulkan_card("gfx1030@0000:77:00.0", None).unwrap();
    assert!(vulkan_card("gfx1030@0000:77:00.0", Some("0")).is_none());
    assert!(vulkan_card(&format!("gfx1030@{location}"), Some("1")).is_some());
    // Without ROCm, the numbers count the cards that Vulkan lists.
    assert!(vulkan_card("", Some("0")).is_some());
    assert!(vulkan_card("", Some("1")).is_none());
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_reset_rule_covers_each_identical_card_and_must_be_able_to_fit() {
    let machine = machine(THREE_CARDS, &["trap"]);
    let rule = |target| format!("[[reset]]\ntarget = '{target}'\ncommand = ['./reset']");
    machine.scratch.script("reset", "echo \"$GAUNTLET_DEVICE\" >>resets").write("lab.toml", rule("cuda-sm_90"));
    machine.run("run", &["--config", "lab.toml", "--target", "cuda-sm_90:1"]).exits(1);
    assert!(machine.scratch.read("resets").starts_with("0000:0b:00.0\n"));
    for target in ["radv-*", "cuda", "llvm-22+vulkan-*", "vulcan-*"] {
        machine.scratch.write("lab.toml", rule(target));
        machine.run("none", &["--config", "lab.toml"]).exits(2).says("lab.toml:1").says("can fit no device");
    }
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn only_variables_known_to_steer_a_driver_have_their_values_written_down() {
    let wrong =
        r#"if (getenv("AMD_API_TOKEN") && getenv("LICENCE") && getenv("FARM_KEY")) *out = 8; else *out = 7; return;"#;
    let machine = machine_running("sm_90@0000:03:00.0", &[("wrong", wrong)]);
    machine.scratch.write("lab.toml", "[[target]]\nname = 'own'\napi = 'cuda'\nenv.LICENCE = 'secret-1'");
    let flags =
        ["--config", "lab.toml", "--target", "own", "--env", "FARM_KEY=secret-2", "--env", "CUDA_FORCE_PTX_JIT=0"];
    let mut run = machine.run_command("run", &flags);
    let ran = Ran::from(run.env("AMD_API_TOKEN", "secret-3").env("CUDA_LAUNCH_BLOCKING", "1"));
    ran.exits(1).says("--env FARM_KEY --env 'CUDA_FORCE_PTX_JIT=0'");
    let recorded = &first_target(&machine.scratch, "run")["environment"];
    assert_eq!((&recorded["CUDA_LAUNCH_BLOCKING"], &recorded["CUDA_FORCE_PTX_JIT"]), (&"1".into(), &"0".into()));
    machine.scratch.write("run/terminal", ran.stdout + &ran.stderr);
    assert_eq!(Ran::from(&mut machine.scratch.shell("grep -rl 'secret-[123]' run")).exits(1).stdout, "");
    machine.run("none", &["--env", "FARM_KEY"]).exits(2).says("not set in the environment");
}

#[test]
#[cfg_attr(lacks = "radv-shim", ignore = "needs RADV and drm-shim")]
fn the_users_variables_reach_a_built_in_target_but_do_not_replace_its_driver() {
    let scratch = Scratch::new();
    scratch.write("k.comp", "#version 450\nvoid main() {}\n");
    let run = |more: &[&str]| {
        let mut run = scratch.command(&["run", "--suite", "k.comp", "--output", "run", "--overwrite"]);
        run.envs([("RADV_DEBUG", "preoptir"), ("AMDGPU_GPU_ID", "vega10"), ("RADV_FORCE_FAMILY", "vega10")]);
        Ran::from(run.env("VK_ICD_FILENAMES", "absent.json").args(["--target", "radv-llvm-navi21"]).args(more))
    };
    run(&["--env", "RADV_DEBUG=nocache"]).exits(0);
    let target = first_target(&scratch, "run");
    assert_eq!(target["environment"]["RADV_DEBUG"], "llvm,nocache,preoptir");
    assert_eq!(
        (&target["identity"]["device"], &target["environment"]["RADV_FORCE_FAMILY"]),
        (&"73bf".into(), &Value::Null)
    );
    run(&["--env", "AMDGPU_GPU_ID=vega10"]).exits(2).says("would replace the driver or chip of radv-llvm-navi21");

    let mut pinned = scratch.command(&["targets", "lavapipe-system"]);
    Ran::from(pinned.env("LP_NATIVE_VECTOR_WIDTH", "128")).exits(0).says("128 bits");
}

#[test]
#[cfg_attr(lacks = "pocl-opencl-icd", ignore = "needs pocl-opencl-icd")]
fn an_icd_file_is_given_to_the_loader_as_its_library() {
    let scratch = Scratch::new();
    let library = std::fs::read_to_string("/etc/OpenCL/vendors/pocl.icd").unwrap().trim().to_owned();
    scratch.write("own.icd", format!("{library}\r\n")).write("k.cl", "kernel void k() {}");
    scratch.write("lab.toml", "[[target]]\nname = 'own'\napi = 'opencl'\nicd = 'own.icd'");
    let run = ["run", "--suite", "k.cl", "--config", "lab.toml", "--target", "own", "--output", "run"];
    scratch.gauntlet(&run).exits(0);
    // Khronos's loader takes only a folder in OCL_ICD_VENDORS.
    assert_eq!(first_target(&scratch, "run")["environment"]["OCL_ICD_FILENAMES"], library);
    scratch.write("own.icd", "\n").gauntlet(&run).exits(2).says("names no library");
}

#[test]
#[cfg_attr(lacks = "g++", ignore = "needs g++")]
fn a_compilers_build_follows_its_contents_and_not_its_folder_or_time() {
    let build = |value: u32, id: &str| {
        let lab = lab(&[("a", PASS)]);
        lab.script("fake/bin/llc", "case $1 in --version) echo 'LLVM version 20.1.0';; *) echo s_endpgm;; esac");
        lab.write("fake/lib/llvm.c", format!("int value = {value};"));
        let compile = format!("cd fake/lib && cc -shared llvm.c -Wl,--build-id={id} -o libLLVM.so.20");
        Ran::from(&mut lab.shell(&compile)).exits(0);
        lab.run(&[]).exits(0);
        first_target(&lab, "out")["build"].as_str().unwrap().to_owned()
    };
    for id in ["sha1", "none"] {
        let first = build(1, id);
        assert_eq!(first, build(1, id));
        assert_ne!(first, build(2, id));
    }
}

#[test]
fn a_driver_that_only_compiles_is_no_offline_compiler() {
    let scratch = Scratch::new();
    scratch.write("suite/s/k.comp", "#version 450\nvoid main() {}\n").write("suite/s/k.hip", "").write("icd.json", "");
    let case = |name, source, more| format!("[[case]]\nname = '{name}'\nsource = '{source}'\n{more}\n");
    let cases = [
        ("driver", "k.comp", "driver = true"),
        ("driver", "k.hip", "driver = true"),
        ("chip", "k.hip", "arch = 'sm_70'"),
    ];
    scratch.write("suite/s/scenario.toml", format!("title = 't'\n{}", cases.map(|(a, b, c)| case(a, b, c)).concat()));
    let list = |keys: &str| {
        scratch.write("lab.toml", format!("[[target]]\nname = 'own'\ncompile-only = true\n{keys}"));
        scratch.gauntlet(&["list", "--suite", "suite", "--config", "lab.toml", "--target", "own"])
    };
    assert_eq!(list("api = 'vulkan'\nicd = 'icd.json'").exits(0).stdout, "s/driver.comp@own\n");
    assert_eq!(list("api = 'cuda'\narch = 'sm_90'").exits(0).stdout, "s/driver.hip@own\n");
    assert!(list("api = 'cuda'\narch = 'any'").exits(0).stdout.starts_with("s/chip.hip"));
    list("api = 'cuda'").exits(2).says("lab.toml:1").says("arch = \"any\"");
    list("api = 'vulkan'\narch = 'any'").exits(2);
}
