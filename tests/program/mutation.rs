//! `--mutate`. A slow test in `suite.rs` applies it to the whole suite.

use crate::support::Scratch;

#[test]
fn a_case_that_cannot_fail_is_an_error() {
    let scratch = Scratch::new();
    let case = |name: &str, argument: &str| {
        format!("[[case]]\nname = '{name}'\nsource = 'k.comp'\narg = [{{ type = 'f32', {argument} }}]\n")
    };
    let cases = [case("sound", "expect = [1.0], ulp = 2"), case("idle", "input = [1.0], expect = [1.0]")];
    scratch.write("suite/s/scenario.toml", format!("title = 't'\n{}", cases.concat()));
    scratch.write(
        "suite/s/k.comp",
        "#version 450\nlayout(binding = 0) buffer B { float x; };\nvoid main() { x = 1.0; }\n",
    );
    let run =
        |more: &[&str]| scratch.gauntlet(&[&["run", "--suite", "suite", "--target", "lavapipe-26"], more].concat());
    run(&[]).exits(0);
    run(&["--mutate", "--output", "out"]).exits(1).says("it cannot fail: with nothing run, it ends in pass");
    scratch.results("out").has("sound", "pass").has("idle", "error");
}

#[test]
fn a_tolerance_that_is_far_too_wide_is_an_error() {
    let scratch = Scratch::new();
    let tolerances = [
        ("ulp = 8192", "pass"),
        ("ulp = 1000000", "error"),
        ("absolute = 0.001", "pass"),
        ("absolute = 5", "error"),
        ("relative = 0.25", "error"),
        ("nmse = 5e-4", "pass"),
        ("nmse = 0.1", "error"),
        ("rmse = 20", "error"),
    ];
    let mut cases = String::from("title = 't'\n");
    for (number, (tolerance, _)) in tolerances.iter().enumerate() {
        let argument = format!("{{ type = 'f32', count = 64, expect = 'i + 1', {tolerance} }}");
        cases += &format!("[[case]]\nname = 'v{number}'\nsource = 'k.comp'\ngroups = 64\narg = [{argument}]\n");
    }
    for (name, most) in [("near", "2.0 / 255"), ("far", "0.3")] {
        let draw = format!("{{ format = 'R8G8B8A8_UNORM', expect = [0.4, 0.4, 0.4, 0.4], absolute = '{most}' }}");
        cases += &format!("[[case]]\nname = '{name}'\nsource = 'k.frag'\ndraw = {draw}\n");
    }
    let kernel =
        "layout(binding = 0) buffer B { float x[]; };\nvoid main() { x[gl_WorkGroupID.x] = gl_WorkGroupID.x + 1; }";
    scratch.write("suite/s/scenario.toml", cases).write("suite/s/k.comp", format!("#version 450\n{kernel}"));
    scratch.write("suite/s/k.frag", "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(0.4); }");
    let run = ["run", "--suite", "suite", "--target", "lavapipe-26", "--mutate", "--output", "out"];
    scratch.gauntlet(&run).exits(1).says("it cannot fail: the tolerance of");
    let results = scratch.results("out");
    results.has("near", "pass").has("far", "error");
    for (number, (_, outcome)) in tolerances.iter().enumerate() {
        results.has(&format!("v{number}"), outcome);
    }
}
