//! Mesa's RADV, on chips that are not there.

use serde_json::Value;

use crate::support::{Ran, Results, Scratch};

const REPORTED: &str = "kill-loop/drawn-switch-kill";

fn run(scratch: &Scratch, args: &[&str], code: i32) -> Results {
    scratch.gauntlet(&[&["run", "--output", "run", "--overwrite", "--jobs", "1"], args].concat()).exits(code);
    scratch.results("run")
}

fn code(scratch: &Scratch, result: &Value) -> String {
    scratch.read(&format!("run/{}", result["files"]["code"].as_str().unwrap()))
}

/// How the export rule judges `assembly`, which a fake llc hands back as its own.
fn export_rule(assembly: &str) -> Value {
    let scratch = Scratch::new();
    scratch.script(
        "llvm/bin/llc",
        "[ \"$1\" != --version ] || { echo LLVM version 99.1.0; exit; }\ncat \"$(dirname \"$0\")/code\"",
    );
    scratch.write("llvm/bin/code", assembly).write("suite/a/a.ll", "; The fake reads no input.");
    scratch.write(
        "suite/a/scenario.toml",
        "title = 'a'\n[[case]]\nname = 'a'\nsource = 'a.ll'\nisa = { rule = 'final-export' }",
    );
    scratch.gauntlet(&["run", "--suite", "suite", "--output", "run", "--toolchain", "own=llvm"]);
    scratch.results("run").of("a.ll")["outcome"].clone()
}

#[test]
#[cfg_attr(lacks = "radv-shim", ignore = "needs RADV and drm-shim")]
fn kill_loop_obeys_the_export_rule_on_both_back_ends_and_breaks_it_without_its_export() {
    for target in ["radv-aco-navi21", "radv-llvm-vega10"] {
        let scratch = Scratch::new();
        let results = run(&scratch, &["*/kill-loop/drawn-*-kill.*", "--target", target], 0);
        assert!(results.0.iter().all(|result| result["outcome"] == "pass" && result["depth"] == "compiled"));

        let assembly = code(&scratch, results.of(REPORTED));
        assert_eq!(export_rule(&assembly), "pass");
        // Only a wave whose pixels all die takes the empty export.
        for export in ["exp null", "exp mrt0"] {
            let cut: Vec<_> = assembly.lines().filter(|line| !line.contains(export)).collect();
            assert_eq!(export_rule(&cut.join("\n")), "wrong", "without `{export}` in\n{assembly}");
        }
    }
}

#[test]
#[cfg_attr(lacks = "radv-shim", ignore = "needs RADV and drm-shim")]
fn each_generation_is_compiled_for_by_the_back_end_that_the_name_says() {
    // An instruction that only this generation's code has.
    let chips =
        [("bonaire", "v_add_i32"), ("polaris10", "v_add_u32"), ("navi10", "v_add_nc_u32"), ("navi31", "v_add_nc_u32")];
    for ((chip, instruction), compiler) in chips.into_iter().zip(["llvm", "aco", "aco", "llvm"]) {
        let (scratch, target) = (Scratch::new(), format!("radv-{compiler}-{chip}"));
        let results = run(&scratch, &[REPORTED, "--target", &target], 0);
        let assembly = code(&scratch, results.has(REPORTED, "pass").of(REPORTED));
        assert!(assembly.contains(instruction), "{assembly}");
        // The two name their blocks in different ways.
        assert_eq!(assembly.contains("BB0_0"), compiler == "llvm", "{assembly}");
        assert!(scratch.read("run/run.json").contains(&format!("\"compiler\": \"{compiler}\"")));
    }
}

#[test]
#[cfg_attr(lacks = "radv-shim", ignore = "needs RADV and drm-shim")]
fn registers_and_scratch_are_recorded_and_nothing_executes() {
    let shader = "#version 450\nlayout(local_size_x = 64) in;\nlayout(binding = 0) buffer Data { uint data[]; };
        void main() {
          uint room[SIZE];
          for (uint k = 0; k < SIZE; k++) room[(k + data[0]) % SIZE] = k;
          data[gl_LocalInvocationIndex] = room[data[gl_LocalInvocationIndex] % SIZE];
        }";
    let scratch = Scratch::new();
    // No device would give this answer.
    let case = "name = 'size'\nsource = 'a.comp'\nmatrix.SIZE = [1, 4096]\narg = [{ type = 'u32', count = 64, input = 0, expect = 7 }]";
    scratch.write("suite/a/a.comp", shader).write("suite/a/scenario.toml", format!("title = 'a'\n[[case]]\n{case}"));
    let results = run(&scratch, &["--suite", "suite", "--target", "radv-aco-vega10"], 0);
    let stat = |test, name: &str| results.has(test, "pass").of(test)["stats"][name].as_u64().unwrap();
    assert!(stat("size-1.", "vgprs") > 0 && stat("size-1.", "scratch-bytes") == 0);
    assert!(stat("size-4096", "scratch-bytes") >= 4 * 4096);
    assert!(results.0.iter().all(|result| result["depth"] == "compiled"));
    for requirement in ["executed", "hardware"] {
        run(&scratch, &["--suite", "suite", "--target", "radv-aco-vega10", "--require", requirement], 1);
    }
}

/// The user's own environment may make RADV pretend. It then lists a card like any other.
#[test]
#[cfg_attr(lacks = "radv-shim", ignore = "needs RADV and drm-shim")]
fn a_null_device_or_a_shim_that_is_discovered_never_counts_as_executing() {
    let shim = format!("/usr/lib/{}-linux-gnu/libamdgpu_noop_drm_shim.so", std::env::consts::ARCH);
    let radv = format!("/usr/share/vulkan/icd.d/radeon_icd.{}.json", std::env::consts::ARCH);
    let null = [("RADV_FORCE_FAMILY", "navi21")];
    let shimmed = [("LD_PRELOAD", shim.as_str()), ("AMDGPU_GPU_ID", "navi21")];
    for (target, pretence) in [("vulkan-radv-73a0", &null[..]), ("vulkan-radv-73bf", &shimmed)] {
        let scratch = Scratch::new();
        let run = |more: &[&str]| {
            let mut command = scratch.command(&["run", REPORTED, "--output", "run", "--overwrite", "--target", target]);
            Ran::from(command.args(more).env("VK_ICD_FILENAMES", &radv).envs(pretence.iter().copied()))
        };
        run(&[]);
        assert_eq!(scratch.results("run").of(REPORTED)["depth"], "compiled");
        run(&["--require", "executed"]).exits(1);
        run(&["--require", "hardware"]).exits(1);
    }
}

#[test]
#[cfg_attr(lacks = "radv-shim", ignore = "needs RADV and drm-shim")]
fn a_radv_of_the_users_own_on_a_shim_reports_its_processor() {
    let scratch = Scratch::new();
    scratch.write(
        "own.toml",
        "[[target]]\nname = 'own'\napi = 'vulkan'\nicd = '/usr/share/vulkan/icd.d/radeon_icd.x86_64.json'\ncompile-only = true
        env = { AMDGPU_GPU_ID = 'navi21', LD_PRELOAD = '/usr/lib/x86_64-linux-gnu/libamdgpu_noop_drm_shim.so' }",
    );
    run(&scratch, &[REPORTED, "--config", "own.toml", "--target", "own"], 0).has(REPORTED, "pass");
    assert!(scratch.read("run/run.json").contains("\"gfx1030\""));
}
