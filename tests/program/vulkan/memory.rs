//! Stray writes, and transfers that are larger than the staging buffer.

use super::validity::script;
use super::{HAS_LAYERS, ends, on_lavapipe, suite};
use crate::support::Scratch;

#[test]
fn a_write_into_an_input_is_wrong_in_a_launch_and_in_a_draw() {
    let input = "#version 450\nlayout(binding = 0) buffer In { int given[]; };\n";
    let kernel = format!("{input}layout(binding = 1) buffer Out {{ int o; }};\nvoid main() {{ o = 7; given[1] = V; }}");
    let fragment = format!("{input}layout(location = 0) out vec4 c;\nvoid main() {{ c = vec4(1); given[1] = V; }}");
    let given = "{ name = 'given', type = 'i32', input = [1, 2] }";
    let cases = format!(
        "[[case]]\nname = 'launch'\nsource = 'a.comp'\nmatrix.V = [2, 3]\narg = [{given}, {{ type = 'i32', expect = [7] }}]
        [[case]]\nname = 'draw'\nsource = 'a.frag'\nmatrix.V = [2, 3]\narg = [{given}]\ndraw.expect = 1\n"
    );
    let results = on_lavapipe(&suite(&[&cases], &[("a.comp", &kernel), ("a.frag", &fragment)]), false, 1);
    ends(results.has("launch-2", "pass"), "launch-3", "wrong", "(given)");
    ends(results.has("draw-2", "pass"), "draw-3", "wrong", "(given)");
}

#[test]
fn a_write_past_the_end_of_a_scripts_buffer_is_wrong_unless_access_is_robust() {
    let shader = "layout(binding = 0) buffer Out { float o[]; };\nvoid main() { o[0] = 1; o[1] = 9; }";
    let scratch = Scratch::new();
    scratch.write("suite/stray.amber", script(shader, "", ""));
    scratch.write("suite/robust.amber", script(shader, "DEVICE_FEATURE robustBufferAccess", ""));
    let commands = "ssbo 0 subdata float 0 0\ncompute 1 1 1\nprobe ssbo float 0 0 == 1";
    scratch.write("suite/older.vkscript", format!("[compute shader]\n#version 450\n{shader}\n[test]\n{commands}\n"));
    let results = on_lavapipe(&scratch, false, 1);
    ends(results.has("robust", "pass"), "stray", "wrong", "write outside out");
    ends(&results, "older", "wrong", "write outside ssbo 0:0");
}

#[test]
fn buffers_and_images_that_are_larger_than_the_staging_buffer_arrive_whole() {
    // The staging buffer holds 2097152 of these elements. The shader reads on the device what the checks read back.
    let count = 1500 * 1500;
    let text = format!(
        "#!amber\nSHADER compute k GLSL\n#version 450
        layout(binding = 0) buffer Out {{ uint o[]; }};\nlayout(binding = 1) buffer Row {{ uint row[]; }};
        layout(binding = 2, r32ui) uniform uimage2D flat_;\nlayout(binding = 3, r32ui) uniform uimage3D deep;
        void main() {{
          o[0] = row[{last}], o[1] = imageLoad(flat_, ivec2(1499)).r, o[2] = imageLoad(deep, ivec3(149, 149, 99)).r;
        }}\nEND
        BUFFER out DATA_TYPE uint32 SIZE 3 FILL 0
        BUFFER row DATA_TYPE uint32 SIZE {count} SERIES_FROM 0 INC_BY 1
        IMAGE flat DATA_TYPE uint32 DIM_2D WIDTH 1500 HEIGHT 1500 SERIES_FROM 0 INC_BY 1
        IMAGE deep DATA_TYPE uint32 DIM_3D WIDTH 150 HEIGHT 150 DEPTH 100 SERIES_FROM 0 INC_BY 1
        PIPELINE compute p\nATTACH k
        BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 0\nBIND BUFFER row AS storage DESCRIPTOR_SET 0 BINDING 1
        BIND BUFFER flat AS storage_image DESCRIPTOR_SET 0 BINDING 2
        BIND BUFFER deep AS storage_image DESCRIPTOR_SET 0 BINDING 3\nEND\nRUN p 1 1 1
        EXPECT out IDX 0 EQ {last} {last} {last}\nEXPECT row IDX 8388604 EQ 2097151 2097152
        EXPECT flat EQ_BUFFER row\nEXPECT deep EQ_BUFFER row\n",
        last = count - 1
    );
    on_lavapipe(Scratch::new().write("suite/large.amber", text), HAS_LAYERS, 0).has("large", "pass");
}
