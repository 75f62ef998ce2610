mod numbers;
mod vkrunner;

use proptest::prelude::*;

use super::shader::{from_hex, least_environment};
use crate::input::Files;
use crate::job::pipeline::{PixelRule, Tolerance};
use crate::job::{Check, Command, Comparison, Job, Language, Program};
use crate::scenario::tests::{jobs, load, seeded};

const SCRIPTS: [&str; 6] = [
    include_str!("../../../tests/amber/layouts.amber"),
    include_str!("../../../tests/amber/descriptors.amber"),
    include_str!("../../../tests/amber/blend-stencil.amber"),
    include_str!("../../../tests/amber/vertices.amber"),
    include_str!("../../../tests/amber/state.vkscript"),
    include_str!("../../../tests/amber/memory.vkscript"),
];

/// Six lines that most cases below start with.
const START: &str = "#!amber\nSHADER compute c GLSL\nvoid main() {}\nEND\nSHADER vertex v PASSTHROUGH\n\
                     BUFFER b DATA_TYPE uint8 SIZE 4 FILL 0\n";

#[track_caller]
fn job(text: &str) -> Job {
    jobs(&load(&[("t.amber", text)])).remove(0).1
}

/// Each problem of a script, as `line: message`.
fn problems(text: &str) -> Vec<String> {
    let problems = load(&[("t.amber", text)]).problems;
    problems.iter().map(|problem| format!("{}: {}", problem.line.unwrap(), problem.message)).collect()
}

#[test]
fn each_fault_is_one_problem_on_its_own_line() {
    let graphics = "PIPELINE graphics p\nATTACH v\nEND\n";
    let table = [
        ("EXPCET b IDX 0 EQ 1", "7: unknown command `EXPCET`; did you mean `EXPECT`?"),
        ("EXPECT b IDX 0 EQ 2.5", "7: 2.5 is not an integer"),
        ("EXPECT b IDX 0 EQ 1,5", "7: expected a number, not `,`"),
        ("EXPECT b IDX 3 EQ 1 2", "7: the values end at byte 5, but `b` has 4 bytes"),
        ("EXPECT b IDX 0 TOLERANCE 1 LT 2", "7: TOLERANCE goes only with EQ"),
        ("EXPECT b IDX 0 \\\n EQ", "8: a value is missing"),
        (
            "DEVICE_FEATURE shaderFlaot64",
            "7: unknown feature or extension `shaderFlaot64`; did you mean `shaderFloat64`?",
        ),
        ("DEVICE_PROPERTY FloatControlsProperties.shaderDenormPreserve", "7: unknown feature or extension"),
        ("DEVICE_EXTENSION VK_KHR_16bit_storge", "did you mean `VK_KHR_16bit_storage`?"),
        ("SAMPLER s UNNORMALIZED_COORDS MAG_FILTER linear", "7: a sampler with UNNORMALIZED_COORDS"),
        ("PIPELINE graphics p\nATTACH v\nSUBGROUP v\nFULLY_POPULATED on\nEND\nEND", "11: only a compute shader"),
        (
            "PIPELINE compute p\nATTACH c\nSUBGROUP c\nVARYING_SIZE on\nREQUIRED_SIZE MAX\nEND\nEND",
            "12: a subgroup cannot",
        ),
        ("COPY b TO b", "7: a buffer cannot be copied to itself"),
        ("BUFFER b DATA_TYPE float DATA 1 END", "7: there is already a buffer called `b`"),
        ("BUFFER d DATA_TYPE vec2<float> DATA\n1 2\nx 4\nEND\nEXPECT d IDX 0 EQ 1", "9: expected a number, not `x`"),
        ("BUFFER d DATA_TYPE vec2<float> DATA 1 2 3 END", "7: 3 values do not make whole elements"),
        ("BUFFER d DATA_TYPE int32 SIZE 2 DATA 1 END", "7: DATA lists 1 elements, but `d` has 2"),
        ("BUFFER d DATA_TYPE int32 SIZE 2 FILL 0 1", "7: unexpected `1`"),
        ("BUFFER d FORMAT R8G8B8A8_UNROM", "7: unknown format `R8G8B8A8_UNROM`; did you mean `R8G8B8A8_UNORM`?"),
        ("BUFFER d DATA_TYPE int32 SIZE 2 FILE TEXT absent.txt", "absent.txt: cannot be read"),
        ("BUFFER d DATA_TYPE int32 SIZE 4 FILL 0\nEXPECT d IDX 1 EQ 0", "8: IDX counts bytes"),
        ("BUFFER d DATA_TYPE int32 SIZE 1 FILL 0\nEXPECT d EQ_BUFFER b", "8: `d` and `b` have different types"),
        ("SHADER compute d GLSL\nvoid main() {}", "7: SHADER has no END"),
        ("SHADER compute d SPIRV-HEX\n1 2 3 4\nEND", "9: the shader is not SPIR-V"),
        ("PIPELINE compute p\nATTACH c\nRUN p 1 1 1", "8: PIPELINE has no END"),
        ("PIPELINE compute p\nATTACH c\nBLUR 3\nEND\nRUN p 1 1 1", "9: unknown command `BLUR`"),
        (
            "PIPELINE compute p\nATTACH c\nSHADER_OPTIMIZATION c\n-o /x\nEND\nEND",
            "10: `-o` is not an optimisation pass",
        ),
        ("PIPELINE compute p\nATTACH c\nEND\nCLEAR p", "10: this command needs a graphics pipeline"),
        (&format!("{graphics}RUN p DRAW_ARRAY AS PATCH_LIST COUNT 3"), "10: patches and the two tessellation shaders"),
        (
            &format!("{graphics}EXPECT framebuffer IDX 1 0 SIZE 250 1 EQ_RGB 0 0 0"),
            "10: 250 by 1 pixels at 1, 0 are not",
        ),
        (
            &format!("IMAGE framebuffer FORMAT R8_UNORM SAMPLES 4 WIDTH 250 HEIGHT 250 FILL 1\n{graphics}CLEAR p"),
            "7: `framebuffer` has several samples",
        ),
        (
            "PIPELINE graphics p\nATTACH v\nVERTEX_DATA b LOCATION 0\nVERTEX_DATA b LOCATION 1\nEND\nRUN p DRAW_RECT",
            "12: DRAW_RECT gives only positions",
        ),
        ("", "1: the script runs no command"),
    ];
    for (lines, expected) in table {
        let found = problems(&format!("{START}{lines}\n"));
        assert!(found.len() == 1 && found[0].contains(expected), "{lines}\n{found:?}");
    }
}

#[test]
fn all_faults_of_a_file_are_reported_at_once() {
    let lines = |text: &str| {
        problems(text).iter().map(|problem| problem.split(':').next().unwrap().parse().unwrap()).collect::<Vec<u32>>()
    };
    assert_eq!(
        lines(&format!("{START}RUN\nPIPELINE compute p\nATTACH x\nBIND BUFFER y\nEND\nRUN p 1 1 1\nWAIT\n")),
        [7, 9, 10, 13]
    );
    assert_eq!(lines("[test]\nssbo 0 4\nsbo 0 4\nprobe all rgb 1 1\ncompute 1 1 1\nblendEnable maybe\n"), [3, 4, 5, 6]);
    assert_eq!(lines("BUFFER b\n[tests]\nclear\n[vertex data]\n0/R8G8_UNORM\n1 2 3\n"), [1, 2, 6]);
}

#[test]
fn a_script_past_a_limit_is_refused_before_it_costs_anything() {
    let doubling: String = (0..40).map(|n| format!("STRUCT s{}\ns{n} a\ns{n} b\nEND\n", n + 1)).collect();
    let table = [
        "BUFFER d DATA_TYPE mat4x4<double> SIZE 4000000000 FILL 0\nEXPECT d IDX 0 EQ 0",
        "IMAGE d FORMAT R8_UNORM DIM_3D WIDTH 65536 HEIGHT 65536 DEPTH 65536\nEXPECT d IDX 0 EQ 0",
        "PIPELINE graphics p\nATTACH v\nFRAMEBUFFER_SIZE 4000000000 4000000000\nEND",
        "PIPELINE graphics p\nATTACH v\nEND\nRUN p DRAW_GRID POS 0 0 SIZE 1 1 CELLS 100000 100000",
        "REPEAT 4000000000\nEXPECT b IDX 0 EQ 0\nEND",
        "VIRTUAL_FILE a\n#include \"a\"\nEND\nSHADER compute d HLSL VIRTUAL_FILE a",
        &format!("STRUCT s0\nfloat a\nEND\n{doubling}"),
    ];
    for lines in table {
        let found = problems(&format!("{START}{lines}\n"));
        assert!(found.len() == 1 && found[0].contains("limit"), "{lines}\n{found:?}");
    }
    assert!(problems("[test]\nssbo 0 4000000000\nprobe ssbo dmat4 0 0 == 0\n")[0].contains("limit"));
}

#[test]
fn what_cannot_be_run_is_a_skip_that_says_so() {
    let skip = |name, text: &str| {
        let suite = load(&[(name, text)]);
        suite.scenarios[0].cases[0].needs.skip.clone().filter(|_| suite.problems.is_empty()).unwrap_or_default()
    };
    assert!(skip("t.amber", "#!amber\nSHADER miss m GLSL\nEND\n").contains("ray tracing"));
    assert!(skip("t.amber", "#!amber\nSHADER compute k OPENCL-C\nEND\n").contains("clspv"));
    assert_eq!(skip("t.amber", "#!amber\n{shaders}\n"), "");
}

#[test]
fn members_lie_where_a_struct_says() {
    let job = job(
        "#!amber\nSTRUCT s STRIDE 32\nuint8 a OFFSET 2\nuint16[] b ARRAY_STRIDE 6\nmat2x2<uint8> c OFFSET 12 MATRIX_STRIDE 8\nEND\n\
         BUFFER b DATA_TYPE s DATA 1 -2 3 4 5 6 END\nEXPECT b IDX 0 EQ 1\n",
    );
    let mut expected = [0; 32];
    for (offset, byte) in [(2, 1), (4, 0xfe), (5, 0xff), (12, 3), (13, 4), (20, 5), (21, 6)] {
        expected[offset] = byte;
    }
    assert_eq!(job.work.buffers[0].bytes, expected);
}

#[test]
fn a_png_gives_an_image_its_size_and_pixels() {
    let mut file = Vec::new();
    png::Encoder::new(&mut file, 2, 1).write_header().unwrap().write_image_data(&[10, 20]).unwrap();
    let script =
        "#!amber\nBUFFER b FORMAT R8G8B8A8_UNORM FILE PNG grey.png\nEXPECT b IDX 1 0 SIZE 1 1 EQ_RGB 20 20 20\n";
    let folder = tempfile::tempdir().unwrap();
    let with = |picture: &[u8]| {
        std::fs::write(folder.path().join("grey.png"), picture).unwrap();
        super::load(Files::Disk, &folder.path().join("t.amber"), script, &mut Default::default())
    };
    let job = (with(&file).unwrap()[0].lower)().unwrap();
    assert_eq!(job.work.buffers[0].bytes, [10, 10, 10, 255, 20, 20, 20, 255]);
    assert!(with(&file[..40]).is_err_and(|problems| problems[0].message.contains("grey.png: it cannot be read")));
}

#[test]
fn tolerances_keep_their_meaning() {
    let job = job(&format!(
        "{START}EXPECT b IDX 0 TOLERANCE 2 % EQ 0\nEXPECT b IDX 0 0 SIZE 1 1 EQ_RGBA 0 0 0 0 TOLERANCE 1 0.5 10% 0.002\n"
    ));
    let [Check::Values(values), Check::Pixels(pixels)] = &job.checks[..] else { panic!("{job:?}") };
    assert_eq!(values.comparison, Comparison::Relative(0.02));
    let PixelRule::Colours { tolerance, .. } = pixels.rule else { panic!("{pixels:?}") };
    let [step, half, usual] = [1.5 / 255.0, 0.5, 0.002].map(Tolerance::Absolute);
    assert_eq!(tolerance, [step, half, Tolerance::OfActual(0.1), usual]);
}

#[test]
fn the_first_tolerance_holds_for_a_whole_colour_unless_there_are_four() {
    let job = job(&format!("{START}EXPECT b IDX 0 0 SIZE 1 1 EQ_RGBA 0 0 0 0 TOLERANCE 0.5 10%\n"));
    let [Check::Pixels(pixels)] = &job.checks[..] else { panic!("{job:?}") };
    assert!(matches!(pixels.rule, PixelRule::Colours { tolerance, .. } if tolerance == [Tolerance::Absolute(0.5); 4]));
}

#[test]
fn every_mip_level_starts_with_the_same_data() {
    let job = job(&format!(
        "{START}IMAGE i FORMAT R8_UINT MIP_LEVELS 3 DIM_1D WIDTH 4 DATA 1 2 3 4 END\nPIPELINE compute p\nATTACH c
        BIND BUFFER i AS sampled_image DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1\nEXPECT b IDX 0 EQ 0\n"
    ));
    assert_eq!(job.work.images[0].bytes, [1, 2, 3, 4, 1, 2, 1]);
}

#[test]
fn an_integer_attachment_is_cleared_with_the_bits_of_floats() {
    let job = job(&format!(
        "{START}BUFFER f FORMAT R32_UINT\nPIPELINE graphics p\nATTACH v\nBIND BUFFER f AS color LOCATION 0\nEND
        CLEAR_COLOR p 255 0 0 0\nCLEAR p\nEXPECT f IDX 0 EQ 0x3f800000\n"
    ));
    let Command::Clear { value, .. } = &job.work.commands[0] else { panic!("{job:?}") };
    assert_eq!(value.colour[0], f64::from(0x3f80_0000));
}

#[test]
fn only_a_buffer_that_no_command_can_write_must_stay_unchanged() {
    let job = job(&format!(
        "{START}BUFFER u DATA_TYPE float DATA 1 END\nBUFFER t DATA_TYPE uint8 SIZE 4 FILL 1\nPIPELINE compute p\nATTACH c
        BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\nBIND BUFFER u AS uniform DESCRIPTOR_SET 0 BINDING 1\nEND
        RUN p 1 1 1\nCOPY b TO t\nEXPECT t IDX 0 EQ 0\n"
    ));
    let buffers: Vec<_> = job.work.buffers.iter().map(|buffer| (buffer.name.as_str(), buffer.read_only)).collect();
    assert_eq!(buffers, [("b", false), ("u", true), ("t", false)]);
}

#[test]
fn a_script_that_would_prove_nothing_here_is_a_skip() {
    let skip = |file, line| {
        let text = format!("{START}{line}\nEXPECT b IDX 0 EQ 0\n");
        super::load(Files::Disk, std::path::Path::new(file), &text, &mut Default::default()).unwrap()[0]
            .needs
            .skip
            .clone()
    };
    assert!(skip("t.amber", "DEVICE_EXTENSION VK_EXT_shader_object").unwrap().contains("VK_EXT_shader_object"));
    assert!(skip("subgroup_uniform_control_flow/large/t.amber", "").unwrap().contains("computeFullSubgroups"));
    assert_eq!(skip("subgroup_uniform_control_flow/large_control/t.amber", ""), None);
}

#[test]
fn a_shader_gets_the_oldest_version_that_it_can_have() {
    let buffer = "%b = OpVariable %p StorageBuffer\n";
    let table = [
        (Language::Glsl, "#version 450\n// GL_KHR_shader_subgroup_vote", "spv1.0"),
        (Language::Glsl, "#extension GL_KHR_shader_subgroup_vote: require", "spv1.3"),
        (Language::SpirvAsm, buffer, "spv1.3"),
        (Language::SpirvAsm, &format!("OpExtension \"SPV_KHR_storage_buffer_storage_class\"\n{buffer}"), "spv1.0"),
        (Language::SpirvAsm, &format!("OpEntryPoint GLCompute %m \"main\" %b\n{buffer}"), "spv1.4"),
        (Language::SpirvAsm, "%c = OpCopyLogical %t %a ; OpTerminateInvocation", "spv1.4"),
        (Language::SpirvAsm, "OpTerminateInvocation", "spv1.6"),
    ];
    for (language, text, expected) in table {
        let program = Program { language, source: text.into(), ..Program::default() };
        assert_eq!(least_environment(&program, &[]).to_string(), expected, "{text}");
    }
    let binary = Program { source: from_hex("0x07230203 0x00010500").unwrap(), ..Program::default() };
    assert_eq!(least_environment(&binary, &[]).to_string(), "spv1.5");
}

#[test]
fn a_script_means_the_same_however_it_was_saved() {
    let meaning = |text: &str| {
        let mut job = job(text);
        job.work
            .programs
            .iter_mut()
            .for_each(|program| program.source = program.text().replace(char::is_whitespace, "").into());
        format!("{job:?}")
    };
    for script in SCRIPTS {
        let saved = [
            format!("\u{feff}{}", script.replace('\n', "\r\n")),
            script.replace('\n', " \t\n"),
            script.replace(' ', "\t"),
            format!("{} # Größe 大", script.trim_end()),
            script
                .replace("_TYPE float", "_TYPE FLOAT")
                .replace("R8G8B8A8_UNORM", "r8g8b8a8_unorm")
                .replace("ssbo uint", "ssbo UINT"),
        ];
        let clean = meaning(script);
        for (index, text) in saved.iter().enumerate() {
            assert!(meaning(text) == clean, "variant {index} of\n{script}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    /// What loads also lowers, and nothing panics.
    #[test]
    fn a_damaged_script_is_a_job_or_a_problem(
        script in prop::sample::select([&SCRIPTS[..], &vkrunner::SCRIPTS[..]].concat()),
        name in prop::sample::select(&["t.amber", "t.vk_shader_test"][..]),
        edits in prop::collection::vec(
            (any::<prop::sample::Index>(), any::<prop::sample::Index>(), prop::option::of("|0|-1|3|4294967295|nan|\"|\\\\|END|\\PC")),
            1..3,
        ),
    ) {
        let mut words: Vec<_> = script.split_inclusive([' ', '\n']).map(str::to_owned).collect();
        for (place, source, text) in edits {
            let (place, other) = (place.index(words.len()), source.get(&words).clone());
            words[place] = text.map_or(other, |text| text + " ");
        }
        let suite = load(&[(name, words.concat())]);
        prop_assert_eq!((suite.scenarios[0].cases[0].lower)().is_ok(), suite.problems.is_empty());
    }
}
