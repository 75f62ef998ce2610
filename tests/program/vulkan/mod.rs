//! The Vulkan engine, on real software drivers.

mod debug;
mod faults;
mod memory;
mod validity;

pub use faults::with_faulty_loader;

use crate::support::{Ran, Results, Scratch, repository};

/// Writes `i + base` to the first `count` elements.
const FILL: &str = "#version 450
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Out { int answer[]; };
layout(push_constant) uniform Values { int count, base; };
void main() {
  int i = int(gl_GlobalInvocationID.x);
  if (i < count) answer[i] = i + base;
}";

const SPIN: &str = "#version 450
layout(binding = 0) coherent buffer Flag { int flag; };
void main() { while (atomicAdd(flag, 0) == 0) {} }";

fn fill(name: &str, count: u32, expect: &str) -> String {
    let values = format!("{{ type = 'i32', value = {count} }}, {{ type = 'i32', value = 5 }}");
    let args = format!("[{{ name = 'out', type = 'i32', count = 8, expect = '{expect}' }}, {values}]");
    format!("[[case]]\nname = '{name}'\nsource = 'fill.comp'\ngroups = 2\nthreads = 4\narg = {args}\n")
}

/// A folder whose suite has one scenario, of these cases and sources.
fn suite(cases: &[&str], sources: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("suite/a/scenario.toml", format!("title = 'a'\n{}", cases.concat()));
    for (name, text) in [("fill.comp", FILL)].iter().chain(sources) {
        scratch.write(&format!("suite/a/{name}"), text);
    }
    scratch
}

/// Runs the tests one at a time, under the validation layers if they are to `validate`.
fn run(scratch: &Scratch, args: &[&str], validate: bool, code: i32) -> Results {
    let mut command = scratch.command(&["run", "--output", "run", "--overwrite", "--jobs", "1"]);
    Ran::from(command.args(args).env("GAUNTLET_VALIDATE", if validate { "1" } else { "0" })).exits(code);
    scratch.results("run")
}

fn on_lavapipe(scratch: &Scratch, validate: bool, code: i32) -> Results {
    run(scratch, &["--suite", "suite", "--target", "lavapipe-26"], validate, code)
}

/// For tests that check something else, and use the validation layers too where they are installed.
const HAS_LAYERS: bool = !cfg!(lacks = "vulkan-validationlayers");

#[track_caller]
fn ends(results: &Results, test: &str, outcome: &str, signature: &str) {
    let result = results.has(test, outcome).of(test);
    assert!(result["signature"].as_str().unwrap().contains(signature), "{result:#}");
}

#[test]
fn a_shader_that_spins_is_a_hang_on_time_and_the_next_test_passes() {
    let spin = |name, flag, more| {
        format!(
            "[[case]]\nname = '{name}'\nsource = 'spin.comp'\narg = [{{ type = 'i32', input = [{flag}], expect = 1 }}]\n{more}\n"
        )
    };
    let cases = [spin("a-ends", 1, ""), spin("b-spins", 0, "timeout = 1"), fill("c-next", 8, "i + 5")];
    let results = on_lavapipe(&suite(&[&cases.concat()], &[("spin.comp", SPIN)]), false, 1);
    let hung = results.has("a-ends", "pass").has("c-next", "pass").has("b-spins", "hang").of("b-spins");
    assert_eq!(hung["phase"], "execute");
    // The case before it compiled the shader, so all of this time is the wait.
    assert!((1.0..2.0).contains(&hung["seconds"].as_f64().unwrap()), "{hung:#}");
}

#[test]
fn wrong_unwritten_and_stray_writes_are_wrong() {
    let cases = [fill("a-right", 8, "i + 5"), fill("b-other", 8, "i + 5 + (i == 6)"), fill("c-unwritten", 0, "i + 5")];
    let stray = "[[case]]\nname = 'd-stray'\nsource = 'stray.comp'\narg = [{ type = 'i32', expect = [1] }]";
    let shader = "#version 450\nlayout(binding = 0) buffer Out { int o[]; };\nvoid main() { o[0] = 1; o[1] = 2; }";
    let results = on_lavapipe(&suite(&[&cases.concat(), stray], &[("stray.comp", shader)]), false, 1);
    ends(&results, "d-stray", "wrong", "write outside argument 0");
    assert_eq!(results.has("a-right", "pass").of("a-right")["depth"], "executed");
    ends(&results, "b-other", "wrong", "(out) has wrong values");
    assert_eq!(results.of("b-other")["mismatches"][0]["at"], "6");
    ends(&results, "c-unwritten", "wrong", "(out) was never written");
}

#[test]
fn arguments_are_bound_and_laid_out_as_the_shader_declares_them() {
    let shader = "#version 450
        layout(binding = 0) uniform Given { ivec4 given; };
        layout(binding = 2) uniform isamplerBuffer texels;
        layout(binding = 5) buffer Out { int answer[]; };
        layout(push_constant) uniform Values { int first; ivec3 vector; int last; };
        void main() {
          answer[0] = given.w, answer[1] = texelFetch(texels, 1).r, answer[2] = first, answer[3] = vector.z, answer[4] = last;
        }";
    let case = "[[case]]\nname = 'kinds'\nsource = 'kinds.comp'\narg = [
        { type = 'i32', input = [1, 2, 3, 4] }, { type = 'i32', value = 5 }, { type = 'i32', input = [6, 7] },
        { type = 'i32', lanes = 3, value = [8, 9, 10] }, { type = 'i32', value = 11 }, { type = 'i32', expect = [4, 7, 5, 10, 11] }]";
    on_lavapipe(&suite(&[case], &[("kinds.comp", shader)]), HAS_LAYERS, 0).has("kinds", "pass");
}

#[test]
fn what_the_device_lacks_is_a_skip_and_what_the_test_lacks_an_error() {
    let cases = [
        fill("feature", 8, "i + 5") + "requires = 'sparseResidency16Samples'\n",
        fill("threads", 8, "i + 5").replace("threads = 4", "threads = 100000"),
        fill("groups", 8, "i + 5").replace("groups = 2", "groups = [1, 4000000000]"),
        fill("entry", 8, "i + 5").replace("fill.comp", "named.spvasm") + "entry = 'absent'\n",
        fill("unbound", 8, "i + 5").replace("fill.comp", "elsewhere.comp"),
        fill("members", 8, "i + 5").replace(", { type = 'i32', value = 5 }", ""),
        "[[case]]\nname = 'capability'\nsource = 'vendors.comp'\n".into(),
        "[[case]]\nname = 'shared'\nsource = 'shared.comp'\n".into(),
    ];
    let named = "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %f \"f\"\nOpExecutionMode %f LocalSize 1 1 1
        %void = OpTypeVoid\n%type = OpTypeFunction %void\n%f = OpFunction %void None %type\n%start = OpLabel\nOpReturn\nOpFunctionEnd";
    let vendors =
        "#version 450\n#extension GL_NV_shader_sm_builtins : require\nshared uint id;\nvoid main() { id = gl_SMIDNV; }";
    let sources = [
        ("named.spvasm", named),
        ("elsewhere.comp", &FILL.replace("binding = 0", "binding = 3")),
        ("vendors.comp", vendors),
        (
            "shared.comp",
            "#version 450\nshared vec4 room[1 << 20];\nvoid main() { room[gl_LocalInvocationIndex] = vec4(1); }",
        ),
    ];
    let results = on_lavapipe(&suite(&[&cases.concat()], &sources), false, 1);
    ends(&results, "feature", "skip", "the device lacks sparseResidency16Samples");
    ends(&results, "capability", "skip", "the device lacks VK_NV_shader_sm_builtins");
    ends(&results, "threads", "skip", "maxComputeWorkGroupSize");
    ends(&results, "groups", "skip", "maxComputeWorkGroupCount");
    ends(&results, "shared", "skip", "maxComputeSharedMemorySize");
    ends(&results, "entry", "error", "no Compute entry point `absent`");
    ends(&results, "unbound", "error", "binding 3 of set 0, but nothing is bound there");
    ends(&results, "members", "error", "has 2 members, but 1 values");
}

#[test]
fn a_wrong_picture_says_where_and_is_saved() {
    let shader = "#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(ivec2(gl_FragCoord.xy), 0, 1); }";
    let case = |name, green| {
        format!(
            "[[case]]\nname = '{name}'\nsource = 'at.frag'\ndraw = {{ size = [5, 3], expect = ['x', '{green}', 0, 1] }}\n"
        )
    };
    let scratch = suite(&[&case("right", "y"), &case("other", "y + (x == 4 && y == 1)")], &[("at.frag", shader)]);
    let results = on_lavapipe(&scratch, false, 1);
    let wrong = results.has("right", "pass").has("other", "wrong").of("other");
    assert_eq!(
        wrong["mismatches"],
        serde_json::json!([{ "at": "(4, 1)", "expected": "4 2 0 1", "actual": "4 1 0 1" }])
    );
    for name in ["expected", "actual", "difference"] {
        let file = std::fs::read(scratch.path("run").join(wrong["files"][name].as_str().unwrap())).unwrap();
        assert!(file.starts_with(b"\x89PNG"));
    }
}

#[test]
fn a_draw_that_is_written_wrongly_is_refused_with_its_line() {
    let table = [
        ("fill.comp", "expect = 1", "a draw takes a `.frag` source"),
        ("a.frag", "size = 4", "`expect` is missing"),
        ("a.frag", "expect = 'any'", "no pixel is checked"),
        ("a.frag", "expect = [1, 2]", "takes 1 or 4 values, not 2"),
        ("a.frag", "expect = '1 / (x - 3)'", "at (3, 0): an integer is divided by zero"),
        ("a.frag", "expect = 1, size = 0", "0 is outside the limits"),
        ("a.frag", "expect = 1, size = 4096", "more than the limit"),
        ("a.frag", "expect = 1, format = 'R8G8B8A8_UNROM'", "did you mean `R8G8B8A8_UNORM`?"),
        ("a.frag", "expect = 1, absolute = nan", "a tolerance is finite and not negative"),
        ("a.frag", "expect = 1, vertices = 6", "needs a `.vert`"),
    ];
    for (source, keys, message) in table {
        let scratch =
            suite(&[&format!("[[case]]\nname = 'a'\nsource = '{source}'\ndraw = {{ {keys} }}\n")], &[("a.frag", "")]);
        scratch.gauntlet(&["check", "--suite", "suite"]).exits(2).says("scenario.toml:5:").says(message);
    }
}

#[test]
#[cfg_attr(lacks = "vulkan-validationlayers", ignore = "needs vulkan-validationlayers")]
fn every_kind_of_state_and_resource_works_and_is_clean_under_the_validation_layers() {
    let args = ["--suite", &repository("tests/program/vulkan"), "--target", "lavapipe-26"];
    let results = run(&Scratch::new(), &args, HAS_LAYERS, 0);
    for script in ["buffers", "images", "state"] {
        results.has(script, "pass");
    }
}

#[test]
#[cfg_attr(lacks = "vulkan-validationlayers", ignore = "needs vulkan-validationlayers")]
fn the_validation_layers_turn_a_fault_of_the_test_into_an_error() {
    // No vertex shader writes this input. The driver does not mind, and neither does Amber.
    let script = "#!amber\nSHADER vertex v PASSTHROUGH\nSHADER fragment f GLSL\n#version 450
        layout(location = 3) in vec4 absent;\nlayout(location = 0) out vec4 colour;
        void main() { colour = vec4(1, 0, 0, absent.w); }\nEND
        BUFFER frame FORMAT B8G8R8A8_UNORM\nPIPELINE graphics p\nATTACH v\nATTACH f\nFRAMEBUFFER_SIZE 4 4
        BIND BUFFER frame AS color LOCATION 0\nEND
        RUN p DRAW_RECT POS 0 0 SIZE 4 4\nEXPECT frame IDX 0 0 SIZE 4 4 EQ_RGB 255 0 0\n";
    let scratch = suite(&[&fill("b-next", 8, "i + 5")], &[]);
    scratch.write("suite/0-fault.amber", script);
    on_lavapipe(&scratch, false, 0);
    let results = on_lavapipe(&scratch, true, 1);
    ends(results.has("b-next", "pass"), "0-fault", "error", "the validation layers object");
}

#[test]
fn lavapipe_executes_but_is_no_hardware() {
    let scratch = suite(&[&fill("fill", 8, "i + 5")], &[]);
    for (requirement, code) in [("executed", 0), ("hardware", 1)] {
        run(&scratch, &["--suite", "suite", "--target", "lavapipe-26", "--require", requirement], false, code);
    }
}

#[test]
#[cfg_attr(any(lacks = "mesa-vulkan-drivers", lacks = "chromium"), ignore = "needs mesa-vulkan-drivers and chromium")]
fn the_systems_software_drivers_compute_and_draw() {
    for target in ["lavapipe-system", "swiftshader"] {
        let tests = ["kill-loop/drawn-switch-kill", "helper-lanes/writes-store"];
        let results = run(&Scratch::new(), &[tests[0], tests[1], "--target", target], HAS_LAYERS, 0);
        for test in tests {
            assert_eq!(results.has(test, "pass").of(test)["depth"], "executed");
        }
        run(&suite(&[&fill("fill", 8, "i + 5")], &[]), &["--suite", "suite", "--target", target], false, 0)
            .has("fill", "pass");
    }
}
