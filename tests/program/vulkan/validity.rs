//! What a device does not declare never reaches its driver.

use super::{HAS_LAYERS, ends, fill, on_lavapipe, run, suite};
use crate::support::Scratch;

/// A script that runs one compute shader, after some `declarations` and with some lines in its `pipeline`.
pub fn script(shader: &str, declarations: &str, pipeline: &str) -> String {
    format!(
        "#!amber\nSHADER compute k GLSL\n#version 450\n{shader}\nEND\nBUFFER out DATA_TYPE float DATA 0 END\n{declarations}
        PIPELINE compute p\nATTACH k\nBIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 0\n{pipeline}\nEND
        RUN p 1 1 1\nEXPECT out IDX 0 EQ 1\n"
    )
}

const OUT: &str = "layout(binding = 0) buffer Out { float o; };";

#[test]
fn full_subgroups_need_a_width_that_they_divide() {
    let scratch = Scratch::new();
    for (name, width, more) in [("fits", 64, ""), ("partial", 119, ""), ("never", 12, "REQUIRED_SIZE 8")] {
        let shader = format!("layout(local_size_x = {width}) in;\n{OUT}\nvoid main() {{ o = 1; }}");
        let subgroups = format!("SUBGROUP k\nFULLY_POPULATED on\n{more}\nEND");
        scratch.write(&format!("suite/{name}.amber"), script(&shader, "", &subgroups));
    }
    let results = on_lavapipe(&scratch, HAS_LAYERS, 1);
    ends(results.has("fits", "pass"), "partial", "skip", "full subgroups for a work-group width of 119");
    ends(&results, "never", "error", "cannot be filled with full subgroups of 8");
}

#[test]
fn a_format_must_allow_what_the_shader_does_with_it() {
    let separate =
        "BIND BUFFER image AS sampled_image DESCRIPTOR_SET 0 BINDING 1\nBIND SAMPLER s DESCRIPTOR_SET 0 BINDING 2";
    let texture = "layout(binding = 1) uniform utexture2D t;\nlayout(binding = 2) uniform sampler s;
        uint look(utexture2D t, sampler s) { return textureLod(usampler2D(t, s), vec2(0), 0).r; }
        void main() { o = look(t, s); }";
    let combined = "BIND BUFFER image AS combined_image_sampler SAMPLER s DESCRIPTOR_SET 0 BINDING 1";
    let shadow = "layout(binding = 1) uniform sampler2DShadow t;\nvoid main() { o = textureLod(t, vec3(0), 0); }";
    let storage = "BIND BUFFER image AS storage_image DESCRIPTOR_SET 0 BINDING 1";
    let atomic = "layout(binding = 1, r32ui) uniform uimage2D t;\nvoid main() { o = imageAtomicAdd(t, ivec2(0), 1); }";
    let scratch = Scratch::new();
    for (name, shader, format, sampler, bindings) in [
        ("nearest", texture, "R32_UINT", "", separate),
        ("linear", texture, "R32_UINT", "MAG_FILTER linear", separate),
        ("depth", shadow, "D32_SFLOAT", "COMPARE on COMPARE_OP less", combined),
        ("colour", shadow, "R8G8B8A8_UINT", "COMPARE on COMPARE_OP less", combined),
        ("wide", atomic, "R32_UINT", "", storage),
        ("narrow", atomic, "R8_UINT", "", storage),
    ] {
        let ones = if format.ends_with("SFLOAT") { "DATA 1.0 END" } else { "FILL 1" };
        let declarations = format!("IMAGE image FORMAT {format} DIM_2D WIDTH 1 HEIGHT 1 {ones}\nSAMPLER s {sampler}");
        scratch.write(&format!("suite/{name}.amber"), script(&format!("{OUT}\n{shader}"), &declarations, bindings));
    }
    let results = on_lavapipe(&scratch, HAS_LAYERS, 0);
    ends(results.has("nearest", "pass"), "linear", "skip", "SAMPLED_IMAGE_FILTER_LINEAR for R32_UINT");
    ends(results.has("depth", "pass"), "colour", "skip", "SAMPLED_IMAGE_DEPTH_COMPARISON for R8G8B8A8_UINT");
    ends(results.has("wide", "pass"), "narrow", "skip", "STORAGE_IMAGE_ATOMIC for R8_UINT");
}

#[test]
fn a_cooperative_matrix_must_be_one_that_the_device_lists() {
    let scratch = Scratch::new();
    for (name, side, sum) in [("listed", 8, "float"), ("shape", 24, "float"), ("product", 8, "int")] {
        let matrix = |element, role| format!("coopmat<{element}, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUse{role}>");
        let (a, b, c) = (matrix("float16_t", "A"), matrix("float16_t", "B"), matrix(sum, "Accumulator"));
        let shader = format!(
            "#extension GL_KHR_cooperative_matrix : require\n#extension GL_KHR_memory_scope_semantics : require
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            layout(local_size_x = 64) in;\nlayout(constant_id = 0) const int SIDE = 8;\n{OUT}
            void main() {{ {c} sum = coopMatMulAdd({a}(0), {b}(0), {c}(1)); o = sum[0]; }}"
        );
        let text = script(&shader, "", "").replace("ATTACH k", &format!("ATTACH k SPECIALIZE 0 AS int32 {side}"));
        scratch.write(&format!("suite/{name}.amber"), text);
    }
    let results = on_lavapipe(&scratch, false, 0);
    ends(results.has("listed", "pass"), "shape", "skip", "a cooperative matrix of 24x24");
    ends(&results, "product", "skip", "product 8x8 FLOAT16 * 8x8 FLOAT16 + 8x8 ");
}

#[test]
#[cfg_attr(lacks = "radv-shim", ignore = "needs RADV and drm-shim")]
fn descriptors_stay_within_their_arrays_and_limits() {
    let scratch = Scratch::new();
    let array = format!("{OUT}\nlayout(binding = 1) buffer In {{ float v; }} ins[2];\nvoid main() {{ o = ins[1].v; }}");
    let one = "BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 1";
    scratch.write("suite/short.amber", script(&array, "", one));
    let dynamic =
        (1..=20).map(|at| format!("BIND BUFFER out AS storage_dynamic DESCRIPTOR_SET 0 BINDING {at} OFFSET 0\n"));
    let shader = format!("{OUT}\nvoid main() {{ o = 1; }}");
    scratch.write("suite/dynamic.amber", script(&shader, "", &dynamic.collect::<String>()));
    let results = run(&scratch, &["--suite", "suite", "--target", "radv-aco-navi21"], false, 1);
    ends(&results, "dynamic", "skip", "maxDescriptorSetStorageBuffersDynamic");
    ends(&results, "short", "error", "an array of 2 descriptors at binding 1 of set 0, but 1 are bound");
}

#[test]
#[cfg_attr(lacks = "vulkan-validationlayers", ignore = "needs vulkan-validationlayers")]
fn a_required_extension_or_feature_is_enabled_in_full() {
    let case = |name, word| format!("{}requires = '{word}'\n", fill(name, 8, "i + 5"));
    let cases = [case("feature", "maintenance8"), case("dependent", "VK_KHR_ray_query")];
    on_lavapipe(&suite(&[&cases.concat()], &[]), false, 0).has("feature", "pass").has("dependent", "pass");
    on_lavapipe(&suite(&[&cases[1]], &[]), true, 0).has("dependent", "pass");
}

#[test]
fn a_requirement_that_no_device_can_meet_is_an_error_at_its_line() {
    for (key, message) in [
        ("requires = ['f64', 'subgroup']", "did you mean `subgroups`?"),
        ("requires = { cl = 'cl_khr_subgroup' }", "did you mean `cl_khr_subgroups`?"),
        ("min-llvm = { hlsl = 200 }", "there is no LLVM 200"),
    ] {
        let scratch = suite(&[&format!("[[case]]\nname = 'a'\nsource = 'fill.comp'\n{key}\n")], &[]);
        scratch.gauntlet(&["check", "--suite", "suite"]).exits(2).says("scenario.toml:5:").says(message);
    }
}
