//! What a script means in VkRunner's dialect.

use crate::job::pipeline::SubgroupSize;
use crate::job::{Check, Command, Comparison, Job, Scalar, Source};
use crate::scenario::Suite;
use crate::scenario::tests::{jobs, load, parts};

pub const SCRIPTS: [&str; 3] = [
    include_str!("../../../../tests/vkrunner/layouts.vk_shader_test"),
    include_str!("../../../../tests/vkrunner/linked.vk_shader_test"),
    include_str!("../../../../tests/vkrunner/state.vk_shader_test"),
];

fn suite(text: &str) -> Suite {
    load(&[("t.vk_shader_test", text)])
}

#[track_caller]
fn job(text: &str) -> Job {
    jobs(&suite(text)).remove(0).1
}

/// What these commands write last, as elements of `scalar`.
#[track_caller]
fn written(commands: &str, scalar: Scalar) -> Vec<u64> {
    let job = job(&format!("[test]\n{commands}\n"));
    let Some(Command::Update { bytes, .. }) = job.work.commands.last() else { panic!("{job:?}") };
    (0..bytes.len() / scalar.size()).map(|index| scalar.element(bytes, index)).collect()
}

#[test]
fn numbers_are_read_as_in_c_and_hexadecimal_gives_a_float_s_bits() {
    assert_eq!(written("ssbo 0 subdata int8_t 0 010 -0x10 +9 0", Scalar::U8), [8, 0xf0, 9, 0]);
    assert_eq!(
        written("ssbo 0 subdata float 0 0x7f800001 010 -inf", Scalar::U32),
        [0x7f80_0001, 0x4120_0000, 0xff80_0000]
    );
    // By way of a double, this would be a tie and round down.
    assert_eq!(written("ssbo 0 subdata float 0 1.00000005960464477540", Scalar::U32), [0x3f80_0001]);
    assert_eq!(written("ssbo 0 subdata float16_t 0 1.0009 1e-7 1e5 0x7e01", Scalar::U16), [0x3c00, 1, 0x7c00, 0x7e01]);
    assert_eq!(written("ssbo 0 subdata double 0 0x1 2", Scalar::U64), [1, 2f64.to_bits()]);
}

#[test]
fn a_layout_holds_until_the_next_and_nothing_is_written_after_the_last_value() {
    let words = |commands| written(commands, Scalar::U32);
    assert_eq!(words("ubo 0 subdata ivec2 0 1 2 3 4"), [1, 2, 0, 0, 3, 4]);
    assert_eq!(words("ubo layout std430\nubo 0 subdata ivec2 0 1 2 3 4"), [1, 2, 3, 4]);
    assert_eq!(words("ssbo layout std140\nssbo 0 subdata int 0 1 2"), [1, 0, 0, 0, 2]);
    let matrix = "ssbo 0 subdata mat2x3 0 0x1 0x2 0x3 0x4 0x5 0x6";
    let [by_rows, reset] = ["", "ssbo layout std430\n"].map(|then| format!("ssbo layout row_major\n{then}{matrix}"));
    assert_eq!(words(&by_rows), [1, 4, 2, 5, 3, 6]);
    assert_eq!(words(&reset), [1, 2, 3, 0, 4, 5, 6]);
}

#[test]
fn only_a_fuzzy_probe_of_floats_has_a_tolerance() {
    let job = job("[test]\nssbo 0 16\nprobe ssbo double 0 0 == 0\nprobe ssbo float 0 0 ~= 0\nprobe ssbo int 0 0 ~= 0
tolerance 1% 2% 3% 4%\nprobe ssbo vec2 0 0 ~= 0 0\n");
    let comparison = |check: &Check| if let Check::Values(check) = check { Some(check.comparison) } else { None };
    let (exact, usual) = (Comparison::Absolute(0.0), Comparison::Absolute(0.01));
    let expected = [exact, usual, Comparison::Exact, Comparison::Relative(0.01), Comparison::Relative(0.02)];
    assert_eq!(job.checks.iter().filter_map(comparison).collect::<Vec<_>>(), expected);
}

#[test]
fn requirements_reach_the_device_and_the_compiler() {
    let rest = "[compute shader]\nvoid main() {}\n[test]\ncompute 1 1 1\n";
    let job = job(&format!("[require]\ncooperative_matrix c=float m=8\nvulkan 1.2.131\nsubgroup_size 16\n{rest}"));
    assert_eq!(job.work.requires.last().unwrap().to_string(), "cooperative matrices with m=8 c=float");
    assert!(job.work.features().eq(["cooperativeMatrix", "vulkan1.2", "vulkan1.1"]));
    assert_eq!(job.work.programs[0].standard.unwrap().to_string(), "vulkan1.2");
    assert_eq!(parts(&job).0.subgroups.size, Some(SubgroupSize::Exactly(16)));
    assert!(suite(&format!("[require]\nvulkan 1.4\n{rest}")).scenarios[0].cases[0].needs.skip.is_some());
}

#[test]
fn a_shader_may_be_words_of_hexadecimal() {
    let job = job("[compute shader binary]\n7230203 10000 # the version\n[test]\ncompute 1 1 1\n");
    assert_eq!(job.work.programs[0].source, Source::Spirv(vec![3, 2, 0x23, 7, 0, 0, 1, 0]));
}

#[test]
fn each_fault_names_its_line() {
    for (script, expected) in [
        ("[require]\nvulkan 1.x", "2: expected a version"),
        ("[require]\ncooperative_matrix q=8", "2: unknown item `q`"),
        ("[require]\ncooperative_matrix a=flaot", "2: unknown component type `flaot`; did you mean `float`?"),
        ("[require]\ncooperative_matrix m", "2: expected an item like `m=16`"),
        ("[indices]\n1\n65536", "3: the index 65536 does not fit in 16 bits"),
        ("[test]\nssbo 0 \\\n 4\nssbo layout std410", "4: unknown layout `std410`"),
        ("[test]\nssbo 0 subdata uint8_t 0 272", "2: 272 does not fit in 8 bits"),
        ("[test]\nssbo 0 subdata int 0 09", "2: `09` starts with 0, but is not an octal number"),
        ("[test]\nssbo 0 subdata vec2 0 1 2 3", "2: 3 values do not make whole elements"),
        ("[test]\nssbo 0 4\nprobe ssbo int 0 4 == 0", "3: the values end at byte 8, but `ssbo 0:0` has 4 bytes"),
        ("[test]\nssbo 0 4000000000\nprobe ssbo int 0 0 == 0", "3: buffers, shaders and checks together take more"),
        ("[test]\ntolerance 1 2", "2: `tolerance` takes one value or four"),
        ("[test]\ntolerance 1 2 3% 4", "2: `tolerance` takes one value or four"),
        ("[test]\ndepthCompareOp 8", "2: 8 is no value of VK_COMPARE_OP_*"),
        ("[compute shader]\nint a;\n[compute shader spirv]\nOpNop", "3: there is already a shader for this stage"),
    ] {
        let problems = suite(script).problems;
        let found: Vec<_> = problems.iter().map(|one| format!("{}: {}", one.line.unwrap(), one.message)).collect();
        assert!(found.len() == 1 && found[0].starts_with(expected), "{script}\n{found:?}");
    }
}
