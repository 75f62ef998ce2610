//! Scripts get the verdicts that Amber and VkRunner give them.

use std::fs;

use crate::support::{Ran, Scratch, repository};

const TARGET: &str = "lavapipe-26";

/// A pipeline whose shaders both take inputs.
const PIPELINE: &str = "#!amber\nSHADER vertex v GLSL\n#version 450\nlayout(location = 0) in vec4 place;
layout(location = 1) in uvec2 pair;\nlayout(location = 0) out vec4 shade;
void main() { gl_Position = place; shade = vec4(pair, 0, 1); }\nEND
SHADER fragment f GLSL\n#version 450\nlayout(location = 0) in vec4 shade;\nlayout(location = 0) out vec4 colour;
void main() { colour = shade; }\nEND\nPIPELINE graphics p\nATTACH v\nATTACH f\nEND\n";

fn run(scratch: &Scratch, suite: &str) -> Ran {
    let mut command = scratch.command(&["run", "--suite", suite, "--target", TARGET, "--output", "run"]);
    Ran::from(if cfg!(lacks = "vulkan-validationlayers") {
        &mut command
    } else {
        command.env("GAUNTLET_VALIDATE", "1")
    })
}

/// Each test's name without its target, and its outcome.
fn outcomes(scratch: &Scratch) -> Vec<String> {
    let line = |result: &serde_json::Value| {
        format!(
            "{} {}",
            result["test"].as_str().unwrap().split('@').next().unwrap(),
            result["outcome"].as_str().unwrap()
        )
    };
    let mut lines: Vec<_> = scratch.results("run").0.iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn a_script_is_named_by_its_language_whether_or_not_it_loads() {
    let scratch = Scratch::new();
    let clear = "[test]\nclear color 1 0 0 1\nclear\nprobe all rgb 1 0 0\n";
    scratch.write("s/a.amber", format!("{PIPELINE}CLEAR p\nEXPECT framebuffer IDX 0 EQ 0\n"));
    scratch.write("s/a.vkscript", clear).write("s/a.vk_shader_test", clear);
    scratch.write("s/b.amber", "#!amber\nWIPE\n").write("s/b.VKSCRIPT", b"\xff\0\xff");
    run(&scratch, "s").exits(1);
    let expected = [
        "a/script.amber pass",
        "a/script.vk_shader_test pass",
        "a/script.vkscript pass",
        "b/script.amber error",
        "b/script.vkscript error",
    ];
    assert_eq!(outcomes(&scratch), expected);
}

#[test]
fn a_script_need_not_draw_or_expect_anything() {
    let scratch = Scratch::new();
    let clear = format!("{PIPELINE}CLEAR_COLOR p 0 255 0 255\nCLEAR p\n");
    scratch.write("s/cleared.amber", format!("{clear}EXPECT framebuffer IDX 0 0 SIZE 9 9 EQ_RGB 0 255 0\n"));
    scratch.write("s/other-colour.amber", format!("{clear}EXPECT framebuffer IDX 0 0 SIZE 9 9 EQ_RGB 9 255 0\n"));
    scratch.write("s/unchecked.amber", clear).write("s/declared.amber", PIPELINE);
    scratch.write("s/misspelt.amber", PIPELINE.replace("= shade", "= shadow"));
    scratch.write(
        "s/shaders.vk_shader_test",
        "[vertex shader passthrough]\n[compute shader]\n#version 450\nvoid main() {}\n",
    );
    run(&scratch, "s").exits(1).says("Values checked: 2 tests.").says("Executed with no value to check: 1 test.");
    let results = scratch.results("run");
    results.has("cleared", "pass").has("other-colour", "wrong").has("unchecked", "pass").has("misspelt", "rejected");
    for name in ["declared", "shaders"] {
        assert_eq!(results.has(name, "pass").of(name)["depth"], "compiled");
    }
}

#[test]
fn a_percentage_on_a_colour_is_of_the_actual_value_only_in_amber() {
    let scratch = Scratch::new();
    for (name, actual, expected) in [("above", 1.0, 0.6), ("below", 0.6, 1.0)] {
        let script =
            format!("[test]\nclear color {actual} 0 0 0\nclear\ntolerance 50%\nprobe all rgb {expected} 0 0\n");
        scratch.write(&format!("s/{name}.vkscript"), &script).write(&format!("s/{name}.vk_shader_test"), &script);
    }
    run(&scratch, "s").exits(1);
    let expected = [
        "above/script.vk_shader_test wrong",
        "above/script.vkscript pass",
        "below/script.vk_shader_test pass",
        "below/script.vkscript wrong",
    ];
    assert_eq!(outcomes(&scratch), expected);
}

#[test]
fn vkrunner_s_scripts_pass_only_by_vkrunner_s_rules() {
    let (scratch, mut expected) = (Scratch::new(), Vec::new());
    for (name, in_amber) in [("layouts", "error"), ("linked", "error"), ("srgb", "wrong"), ("state", "wrong")] {
        let script = fs::read(repository(&format!("tests/vkrunner/{name}.vk_shader_test"))).unwrap();
        scratch.write(&format!("s/{name}.vk_shader_test"), &script).write(&format!("s/{name}.vkscript"), &script);
        expected.extend([format!("{name}/script.vk_shader_test pass"), format!("{name}/script.vkscript {in_amber}")]);
    }
    // Read by Amber's rules, one of them is invalid Vulkan, so the layers stay out.
    scratch.gauntlet(&["run", "--suite", "s", "--target", TARGET, "--output", "run"]).exits(1);
    assert_eq!(outcomes(&scratch), expected);
    run(&Scratch::new(), &repository("tests/vkrunner")).exits(0).says("Values checked: 4 tests.");
}

#[test]
fn a_product_of_matrices_that_the_device_does_not_list_is_a_skip() {
    let scratch = Scratch::new();
    let listed = "m=8 k=8 a=float16_t saturating_accumulation=false scope=subgroup";
    for (name, items) in [("listed", listed), ("size", "m=8 n=24"), ("type", "b=bfloat16"), ("scope", "scope=device")] {
        let script = format!("[require]\ncooperative_matrix {items}\n[test]\nclear\nprobe all rgb 0 0 0\n");
        scratch.write(&format!("s/{name}.vk_shader_test"), script);
    }
    scratch.gauntlet(&["run", "--suite", "s", "--target", TARGET, "--output", "run"]).exits(0);
    let results = scratch.results("run");
    results.has("listed", "pass").has("size", "skip").has("type", "skip").has("scope", "skip");
    assert!(results.of("size")["signature"].as_str().unwrap().contains("cooperative matrices with m=8 n=24"));
}

#[test]
#[cfg_attr(lacks = "piglit", ignore = "needs piglit")]
fn piglit_s_vulkan_tests_pass() {
    let scratch = Scratch::new();
    let suite = format!("{}/tests/vulkan", crate::piglit::piglit());
    scratch.gauntlet(&["run", "--suite", &suite, "--target", TARGET, "--output", "run"]).exits(0);
    let outcomes = outcomes(&scratch);
    assert!(outcomes.len() >= 7 && outcomes.iter().all(|line| line.ends_with(" pass")), "{outcomes:#?}");
}

#[test]
#[cfg_attr(lacks = "amber-cases", ignore = "needs Amber's own tests in ../shared/amber-cases")]
fn amber_s_own_cases_get_the_verdicts_that_their_names_promise() {
    let scratch = Scratch::new();
    let suite = repository("../shared/amber-cases");
    scratch.gauntlet(&["run", "--suite", &suite, "--target", TARGET, "--output", "run"]).exits(1);
    let outcomes = outcomes(&scratch);
    assert_eq!(outcomes.len(), 188);
    for (test, outcome) in outcomes.iter().map(|line| line.split_once(' ').unwrap()) {
        let promised = match test {
            _ if test.starts_with("opencl_") => "skip",
            // These ask for something impossible, which is the script's fault and not the driver's.
            _ if test.contains("too_large_rect.expect_fail") || test.contains("attached.expect_fail") => "error",
            _ if test.contains(".expect_fail") => "wrong",
            _ => "pass",
        };
        assert_eq!(outcome, promised, "{test}");
    }
}
