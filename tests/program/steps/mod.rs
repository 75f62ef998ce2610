//! Steps, images, constants and draws in `scenario.toml`. The folders beside this file are its scenarios.

use crate::support::{Ran, Results, Scratch, repository};

const VALIDATE: &str = if cfg!(lacks = "vulkan-validationlayers") { "0" } else { "1" };
const TARGETS: &str = "lavapipe-26,pocl-7,llvm-22+emulator";

fn run(args: &[&str], code: i32) -> Results {
    let (scratch, suite) = (Scratch::new(), repository("tests/program/steps"));
    let mut command = scratch.command(&["run", "--suite", &suite, "--output", "run", "--jobs", "1"]);
    Ran::from(command.args(args).env("GAUNTLET_VALIDATE", VALIDATE)).exits(code);
    scratch.results("run")
}

fn passes(results: &Results) -> usize {
    results.0.iter().filter(|result| result["outcome"] == "pass").count()
}

#[test]
fn steps_share_buffers_on_every_api_and_can_fail() {
    assert_eq!(passes(&run(&["kernels", "--target", TARGETS, "--mutate"], 0)), 12);
}

#[test]
fn images_constants_and_draws_pass_and_can_fail() {
    let results = run(&["images", "shaders", "draws", "--target", TARGETS, "--mutate"], 0);
    assert_eq!(passes(results.has("volume.cl.sm_90", "skip")), 14);
}

#[test]
fn what_does_not_fit_a_parameter_is_an_error() {
    let results = run(&["misfits", "--target", TARGETS], 1);
    let float = "takes f32, but the case gives u32";
    for (test, message) in [
        ("integer-for-float.comp", float),
        ("integer-for-float.cl@pocl", float),
        ("integer-for-float.cl.gfx1100", float),
        ("integer-for-float.hip.sm_90", float),
        ("vector-for-float", "takes 4 bytes, but the case gives 8"),
        ("unset-size", "local_size_x from specialisation constant 0, which is unset"),
        ("two-sizes", "sets to 2, while `threads` gives 1"),
        ("fraction", "takes u32, but the case gives 1.5"),
        ("absent-constant", "with the id 9"),
        ("flat-for-volume.comp", "takes a 3D image"),
        ("flat-for-volume.cl@pocl", "takes image3d_t"),
        ("other-format", "takes an image of R32G32B32A32_SINT"),
        ("integer-attribute", "takes f32 at location 0"),
        ("float-output", "gives f32 at location 0, but the picture's format is R32_UINT"),
        ("one-source", "no output with `index = 1`"),
        ("unwritten-input", "takes f32 at location 0, but the stage before it gives nothing"),
        ("other-input", "takes i32 at location 0, but the stage before it gives f32"),
        ("sizeless-points", "does not write gl_PointSize"),
        ("other-primitive", "takes triangles, but `topology` is point_list"),
        ("no-compare", "as a shadow sampler, but it has no `compare`"),
        ("no-shadow", "as a plain sampler, but it has `compare`"),
        ("texels-of-volume", "three dimensions"),
        ("structure-for-buffer", "but an acceleration structure is bound there"),
        ("buffer-for-structure", "uses an acceleration structure at binding 0"),
    ] {
        let result = results.has(test, "error").of(test);
        assert!(result.to_string().contains(message), "{result:#}");
    }
}

fn two_pixels() -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&[255, 0, 0, 255, 0, 85, 255, 255]).unwrap();
    file
}

#[test]
fn a_png_file_gives_an_image_its_colours_and_a_wrong_image_is_drawn() {
    let scratch = Scratch::new();
    let formats = ["B8G8R8A8_UNORM", "A2B10G10R10_UNORM_PACK32", "R16G16B16A16_UNORM", "B10G11R11_UFLOAT_PACK32"];
    let case = |name: &str, format: &str, expect: &str| {
        format!(
            "[[case]]\nname = '{name}'\nsource = 'copy.comp'\narg = [\
             {{ format = '{format}', size = [2, 1], input.file = 'a.png', sampler = {{}} }},\
             {{ format = 'B8G8R8A8_UNORM', size = [2, 1], expect = {expect}, absolute = 1 }}]\n"
        )
    };
    let cases = formats.map(|format| case(format, format, "{ file = 'a.png' }")).concat();
    scratch.write("s/a/scenario.toml", format!("title = 't'\n{cases}{}", case("other", formats[0], "0")));
    scratch.write("s/a/a.png", two_pixels());
    scratch.write(
        "s/a/copy.comp",
        "#version 450\nlayout(binding = 0) uniform sampler2D from;\nlayout(binding = 1) writeonly uniform image2D to;\n\
         void main() { imageStore(to, ivec2(0), vec4(1, 0, 0, 1));\n\
         imageStore(to, ivec2(1, 0), texelFetch(from, ivec2(1, 0), 0)); }",
    );
    scratch.gauntlet(&["run", "--suite", "s", "--target", "lavapipe-26", "--output", "run", "--jobs", "1"]).exits(1);
    let results = scratch.results("run");
    assert_eq!(passes(&results), formats.len());
    assert!(results.has("other", "wrong").of("other")["files"]["difference"].is_string());
}

#[test]
fn mistakes_are_reported_at_their_line() {
    let out = "{ name = 'out', type = 'u32', expect = [1] }";
    let (kernel, draw) = ("source = 'k.comp'", "source = ['k.vert', 'k.frag']\ndraw.expect = 0");
    let with = |arg: &str| format!("arg = [{out}, {arg}]");
    let step = |keys: &str| format!("step = [{{ {keys} }}]\narg = [{out}]");
    let frag = "source = 'k.frag'";
    let limited = |limit: &str| format!("draw = {{ format = 'R8G8B8A8_UNORM', expect = 0.25, {limit} }}");
    let points = |list: &str| format!("{{ name = 'p', type = 'f32', input = {list} }}");
    let instance = |keys: &str| with(&format!("{}, {{ instance = {{ {keys} }} }}", points("[0, 0, 0, 1, 1, 1]")));
    let table = [
        (kernel, instance("mask = 1"), "needs either `triangles` or `boxes`"),
        (kernel, instance("boxes = 'q'"), "unknown argument `q`"),
        (kernel, instance("boxes = []"), "names no buffer"),
        (kernel, instance("boxes = 'out'"), "must name a buffer of f32"),
        (kernel, instance("triangles = 'p'"), "each takes 9 floats, but argument 1 (p) has 6"),
        (kernel, instance("boxes = 'p', opaque = [true, false]"), "one for each buffer of `boxes`"),
        (kernel, instance("boxes = 'p', mask = 256"), "0 to 255"),
        (kernel, instance("boxes = 'p', custom-index = 0x1000000"), "0 to 16777215"),
        (kernel, instance("boxes = 'p', transform = [1, 2]"), "takes 12 values"),
        (kernel, instance("boxes = 'p', transform = [1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0]"), "invertible"),
        (kernel, instance("boxes = 'p', flags = ['force_opaque', 'force_no_opaque']"), "exclude each other"),
        (kernel, with(&(points("[0, 2, 0, 1, 1, 1]") + ", { instance.boxes = 'p' }")), "its lowest corner first"),
        (kernel, with("{ instance = [], type = 'f32' }"), "no meaning together with `instance`"),
        ("source = 'k.cl'", instance("boxes = 'p'"), "only a Vulkan shader takes an acceleration structure"),
        (kernel, step("pass = 'our'"), "did you mean `out`?"),
        (kernel, step("source = 'k.cl'"), "not in the language of a .comp test"),
        (kernel, step("source = 'k.frag'"), "a fragment shader needs `draw`"),
        (kernel, step("indirect = 'out'"), "at least three u32"),
        (kernel, step("values.out = 1"), "has no `value`"),
        (kernel, step("subgroup-size = 24"), "not a power of two"),
        (kernel, step("specialize.ROWS = 1"), "a constant's id is needed"),
        (kernel, step("times = 9000") + "\ntimes = 9000", "limit of 10000 launches"),
        (kernel, with("{ type = 'u8', count = 1, binding = 0 }"), "both at binding 0 of set 0"),
        (kernel, with("{ size = 4 }"), "needs a `format`"),
        (kernel, with("{ size = 4, format = 'R8_UNORM', levels = 4 }"), "outside the limits, 1 to 3"),
        (kernel, with("{ size = [65536, 65536, 65536], format = 'R8_UNORM' }"), "limit of 1024 MiB"),
        (kernel, with("{ size = 4, format = 'R8_UINT', sampler.filter = 'linear' }"), "no linear filter"),
        (kernel, with("{ size = 4, format = 'R8_UNORM', type = 'u8' }"), "no meaning together with `format`"),
        (
            draw,
            with("{ type = 'f32', location = 0, input = [0] }, { type = 'u8', indices = true, input = [1] }"),
            "reads 2 vertices",
        ),
        (draw, step("source = 'k.mesh'"), "at most one `.vert` or `.mesh`"),
        (draw, step("draw.depth.write = false"), "needs `depth` too"),
        (
            kernel,
            with("{ size = [1, 2], format = 'R8_UNORM', input.file = 'a.png' }"),
            "is 2x1, but the picture is 1x2",
        ),
        (
            kernel,
            with("{ type = 'u8', shape = [4, 2], expect = 0, absolute.file = 'a.png' }"),
            "its shape is [1, 2, 4]",
        ),
        (frag, limited("absolute = 2"), "two steps are \"2.0 / 255\""),
        (frag, limited("absolute = [0, 0, 0, 0.75]"), "allows every alpha"),
        (frag, limited("rmse = 1"), "allows every picture"),
    ];
    let scratch = Scratch::new();
    for (index, (source, keys, _)) in table.iter().enumerate() {
        scratch.write(
            &format!("s/{index}/scenario.toml"),
            format!("title = 't'\n[[case]]\nname = 'c'\n{keys}\n{source}\n"),
        );
        for extension in ["comp", "cl", "vert", "frag", "mesh"] {
            scratch.write(&format!("s/{index}/k.{extension}"), "");
        }
        scratch.write(&format!("s/{index}/a.png"), two_pixels());
    }
    let ran = scratch.gauntlet(&["check", "--suite", "s"]);
    let output = format!("{}{}", ran.stdout, ran.stderr);
    for (index, (.., message)) in table.iter().enumerate() {
        let place = format!("s/{index}/scenario.toml:4: ");
        assert!(output.lines().any(|line| line.contains(&place) && line.contains(message)), "{message}\n{output}");
    }
}

#[test]
fn a_repro_of_steps_with_several_sources_runs_as_a_scenario() {
    let scratch = Scratch::new();
    let suite = repository("tests/program/steps");
    let wrong = "s/expect = 0.5/expect = 0.75/";
    Ran::from(&mut scratch.shell(&format!("cp -r '{suite}' s && sed -i '{wrong}' s/draws/scenario.toml"))).exits(0);
    scratch.gauntlet(&["repro", "draws/computed.frag@lavapipe-26", "--suite", "s", "--output", "bug"]).exits(0);
    scratch.gauntlet(&["run", "--suite", "bug/scenario", "--target", "lavapipe-26", "--output", "run"]).exits(1);
    scratch.results("run").has("computed", "wrong");
}

#[test]
fn acceleration_structures_are_bound_in_arrays_and_in_draws() {
    assert_eq!(passes(&run(&["rays", "--target", "lavapipe-26", "--mutate"], 0)), 3);
}

#[test]
fn a_stored_pointer_is_followed_by_a_later_launch_and_its_guards_are_checked() {
    let results = run(&["addresses", "--target", "pocl-7,llvm-22+emulator"], 1);
    results.has("inside.cl@pocl", "pass").has("inside.cl.sm_90", "pass").has("inside.cl.gfx1100", "pass");
    results.has("outside.cl@pocl", "wrong");
}

#[test]
fn a_repro_keeps_acceleration_structures_and_pointers() {
    for (test, case) in [("rays/array.comp@lavapipe-26", "array"), ("addresses/inside.cl@pocl-7", "inside")] {
        let (scratch, suite) = (Scratch::new(), repository("tests/program/steps"));
        let wrong = "s/expect = .1, /expect = [2, /";
        let copy = format!("cp -r '{suite}' s && sed -i '{wrong}' s/rays/scenario.toml s/addresses/scenario.toml");
        Ran::from(&mut scratch.shell(&copy)).exits(0);
        scratch.gauntlet(&["repro", test, "--suite", "s", "--output", "bug"]).exits(0);
        let target = test.rsplit('@').next().unwrap();
        scratch.gauntlet(&["run", "--suite", "bug/scenario", "--target", target, "--output", "run"]).exits(1);
        scratch.results("run").has(case, "wrong");
    }
}

#[test]
fn new_refuses_the_name_of_a_file() {
    let scratch = Scratch::new();
    scratch.gauntlet(&["new", "x/t.amber"]).exits(2).says("is the name of a file");
    assert!(!scratch.path("x").exists());
}
