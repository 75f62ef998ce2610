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
