//! The emulator as a target.

use std::fmt::Write;

use crate::support::Scratch;

const TARGET: &str = "llvm-22+emulator";

/// A scenario `s` with a case for each OpenCL kernel body. `out` has 64 words, which must end as 0 to 63.
fn kernels(bodies: &[(&str, &str)]) -> Scratch {
    let (scratch, mut scenario) = (Scratch::new(), String::from("title = 't'\n"));
    for (name, body) in bodies {
        let source = format!("kernel void k(global uint *out) {{ uint i = get_local_id(0); {body} }}");
        scratch.write(&format!("suite/s/{name}.cl"), source);
        let arguments = "arg = [{ type = 'u32', count = 64, expect = 'i' }]";
        writeln!(scenario, "[[case]]\nname = '{name}'\nsource = '{name}.cl'\nthreads = [64]\n{arguments}").unwrap();
    }
    scratch.write("suite/s/scenario.toml", scenario);
    scratch
}

#[test]
fn a_test_is_named_after_its_processor_and_never_counts_as_hardware() {
    let scratch = kernels(&[("right", "out[i] = i;")]);
    let list = |more: &[&str]| scratch.gauntlet(&[&["list", "--suite", "suite", "--target", TARGET], more].concat());
    assert_eq!(list(&[]).exits(0).stdout, format!("s/right.cl.gfx1100@{TARGET}\ns/right.cl.sm_90@{TARGET}\n"));
    assert_eq!(list(&["--arch", "gfx942"]).exits(0).stdout, format!("s/right.cl.gfx942@{TARGET}\n"));
    scratch.gauntlet(&["list", "--target", TARGET, "--arch", "fiji"]).exits(2).says("the emulator has no fiji");
    let run = |more: &[&str]| scratch.gauntlet(&[&["run", "--suite", "suite", "--target", TARGET], more].concat());
    run(&["--require", "executed"]).exits(0).says("emulated").says("Values checked: 2 tests");
    run(&["--require", "hardware"]).exits(1);
    run(&["--arch", "gfx1100,gfx1102", "--output", "out"]).exits(0);
    scratch.results("out").has("right.cl.gfx1100", "pass").has("right.cl.gfx1102", "skip");
}

#[test]
fn what_a_card_shows_only_sometimes_is_a_failure_with_its_place() {
    let scratch = kernels(&[
        ("beyond", "out[i + 1] = i;"),
        ("unwritten", "volatile local uint tile[64]; out[i] = i + tile[i];"),
        ("barrier", "if (i == 40) return; barrier(CLK_GLOBAL_MEM_FENCE); out[i] = i;"),
        ("endless", "while (((volatile global uint *)out)[i] != i) {}"),
    ]);
    scratch.gauntlet(&["run", "--suite", "suite", "--target", TARGET, "--timeout", "5", "--output", "out"]).exits(1);
    let results = scratch.results("out");
    for processor in ["gfx1100", "sm_90"] {
        let name = |case: &str| format!("{case}.cl.{processor}");
        results.has(&name("beyond"), "device-lost").has(&name("unwritten"), "wrong").has(&name("endless"), "hang");
        assert_eq!(results.of(&name("barrier"))["signature"], "some threads never reach a barrier");
        assert!(results.of(&name("barrier"))["detail"].as_str().unwrap().contains("thread [40, 0, 0]"));
        let fault = results.of(&name("beyond"));
        assert!(fault["signature"].as_str().unwrap().contains("out of bounds"), "{fault}");
        let detail = fault["detail"].as_str().unwrap();
        assert!(detail.contains("thread [63, 0, 0]") && detail.contains("at address 0x"), "{detail}");
    }
}

#[test]
fn a_program_is_compiled_once_for_a_compiler_and_its_emulator() {
    let scratch = kernels(&[("right", "out[i] = i;")]);
    scratch.write("suite/s/scenario.toml", scratch.read("suite/s/scenario.toml") + "arch = 'sm_80'\n");
    let targets = format!("llvm-22,{TARGET}");
    scratch.gauntlet(&["run", "--suite", "suite", "--target", &targets, "--jobs", "1", "--output", "out"]).exits(0);
    let results = scratch.results("out").0;
    let logs = results.iter().map(|result| scratch.read(&format!("out/{}", result["files"]["log"].as_str().unwrap())));
    assert_eq!((results.len(), logs.filter(|log| log.contains("bin/clang")).count()), (2, 1));
}

#[test]
fn code_is_not_handed_to_a_launch_of_other_dimensions() {
    let scratch = Scratch::new();
    scratch.write("suite/s/k.cl", "kernel void k(global uint *out) { *out = get_work_dim(); }");
    let case = |sizes: &str, dimensions: u32| {
        format!(
            "[[case]]\nname = 'in-{dimensions}'\nsource = 'k.cl'\narch = 'sm_80'\ngroups = {sizes}\nthreads = {sizes}\n\
             arg = [{{ type = 'u32', expect = [{dimensions}] }}]\n"
        )
    };
    scratch.write("suite/s/scenario.toml", format!("title = 't'\n{}{}", case("[1]", 1), case("[1, 1]", 2)));
    let targets = format!("llvm-22,{TARGET}");
    let run = scratch.gauntlet(&["run", "--suite", "suite", "--target", &targets, "--jobs", "1"]);
    run.exits(0).says("Values checked: 2 tests");
}

#[test]
fn a_wave_of_64_permutes_across_its_halves_only_where_the_card_does() {
    let scratch = Scratch::new();
    let body = "uint i = get_local_id(0); out[i] = __builtin_amdgcn_ds_bpermute(4 * (63 - i), i);";
    scratch.write("suite/s/k.cl", format!("kernel void k(global uint *out) {{ {body} }}"));
    let case = |arch: &str, expect: &str| {
        format!(
            "[[case]]\nname = 'on-{arch}'\nsource = 'k.cl'\narch = '{arch}'\nflags = ['-mwavefrontsize64']\n\
             threads = [64]\narg = [{{ type = 'u32', count = 64, expect = '{expect}' }}]\n"
        )
    };
    let cases = [case("gfx900", "63 - i"), case("gfx1100", "i ^ 31"), case("gfx1201", "63 - i")];
    scratch.write("suite/s/scenario.toml", format!("title = 't'\n{}", cases.concat()));
    scratch.gauntlet(&["run", "--suite", "suite", "--target", TARGET]).exits(0).says("Values checked: 3 tests");
}

#[test]
fn a_plain_bisect_finds_a_wrong_value_and_its_report_repeats_it() {
    let scratch = kernels(&[("wrong", "out[i] = i + (i == 7);")]);
    let test = format!("s/wrong.cl.gfx942@{TARGET}");
    scratch.gauntlet(&["repro", &test, "--suite", "suite", "--output", "bug"]).exits(0);
    crate::support::Ran::from(&mut scratch.program("bug/repro.sh", &[])).exits(1).says("gfx942").says("wrong values");
    let report = scratch.read("bug/report.md");
    assert!(report.contains("emulator, not on a card") && !report.contains("driver"), "{report}");
    let bisect = scratch.gauntlet(&["bisect", "sign-bytes-in-or/arithmetic-shift.cl.gfx900"]);
    bisect.exits(0).says("Fails on llvm-18+emulator to llvm-22+emulator");
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}

type Operation = (&'static str, fn(u64, u64) -> u64);

/// Expressions of OpenCL C that are defined for every `A` and `B`, each with its value on the host.
const OPERATIONS: &[Operation] = &[
    ("A + B", u64::wrapping_add),
    ("A - B", u64::wrapping_sub),
    ("A * B", u64::wrapping_mul),
    ("A & ~B | A >> 7 ^ B", |a, b| a & !b | (a >> 7 ^ b)),
    ("A << B", |a, b| a << (b % 64)),
    ("(long)A >> B", |a, b| (a as i64 >> (b % 64)) as u64),
    ("A / (B >> 20 | 1)", |a, b| a / (b >> 20 | 1)),
    ("(uint)A % ((ushort)B + 1u)", |a, b| u64::from(a as u32 % (u32::from(b as u16) + 1))),
    ("(int)A / ((uchar)B + 1)", |a, b| (a as i32 / (i32::from(b as u8) + 1)) as u64),
    ("(long)(int)A * (int)B", |a, b| (i64::from(a as i32) * i64::from(b as i32)) as u64),
    ("(short)A * (char)(B >> 8)", |a, b| (i32::from(a as i16) * i32::from((b >> 8) as i8)) as u64),
    ("(ushort)((ushort)A + (ushort)(B >> 16))", |a, b| (a as u16).wrapping_add((b >> 16) as u16).into()),
    ("(uint)A << 8 | (uchar)(B >> 24)", |a, b| u64::from((a as u32) << 8 | u32::from((b >> 24) as u8))),
    ("(long)A < (long)B ? A : B + 1", |a, b| if (a as i64) < b as i64 { a } else { b.wrapping_add(1) }),
    ("__builtin_popcountl(A) + __builtin_clzl(B | 1)", |a, b| (a.count_ones() + (b | 1).leading_zeros()).into()),
    ("as_uint((float)(int)A * (float)(ushort)B)", |a, b| (a as i32 as f32 * f32::from(b as u16)).to_bits().into()),
    ("as_uint((float)A + (float)(long)B)", |a, b| (a as f32 + b as i64 as f32).to_bits().into()),
    ("as_ulong((double)A / (double)(B | 1))", |a, b| (a as f64 / (b | 1) as f64).to_bits()),
    ("(long)((double)(int)A * 0.37) ^ B", |a, b| (f64::from(a as i32) * 0.37) as i64 as u64 ^ b),
];

/// Writes a scenario whose kernel changes four variables at random, some steps under a divergent branch or in a loop.
fn random_kernel(scratch: &Scratch, seed: u64) {
    const THREADS: usize = 70;
    let mut random = Random(seed);
    let mut values: Vec<[u64; 4]> =
        (0..THREADS).map(|_| [(); 4].map(|()| random.next() >> (random.next() % 3 * 30))).collect();
    let bytes =
        |values: &[[u64; 4]]| -> Vec<_> { values.iter().flatten().flat_map(|value| value.to_le_bytes()).collect() };
    scratch.write(&format!("suite/{seed}/in.bin"), bytes(&values));
    let mut body = String::new();
    for _ in 0..30 {
        let (text, operation) = OPERATIONS[random.next() as usize % OPERATIONS.len()];
        let [to, a, b, guard] = [(); 4].map(|()| random.next() as usize % 4);
        let mask = [0, 0, 1, 3][random.next() as usize % 4];
        let text = text.replace('A', &format!("v[{a}]")).replace('B', &format!("v[{b}]"));
        let rounds = if mask == 0 { "1".into() } else { format!("v[{guard}] & {mask}") };
        writeln!(body, "for (uint n = {rounds}; n > 0; n--) v[{to}] += ({text}) + 1ul;").unwrap();
        for v in &mut values {
            for _ in 0..if mask == 0 { 1 } else { v[guard] & mask } {
                v[to] = v[to].wrapping_add(operation(v[a], v[b])).wrapping_add(1);
            }
        }
    }
    let each = "for (int j = 0; j < 4; j++)";
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL FP_CONTRACT OFF\n\
         kernel void k(global const ulong *in, global ulong *out) {{\nulong v[4];\n\
         {each} v[j] = in[get_local_id(0) * 4 + j];\n{body}{each} out[get_local_id(0) * 4 + j] = v[j];\n}}\n"
    );
    let scenario = format!(
        "title = 't'\n[[case]]\nname = 'k'\nsource = 'k.cl'\nopt = [0, 2]\nthreads = [{THREADS}]\n\
         arg = [{{ type = 'u64', input = {{ file = 'in.bin' }} }}, {{ type = 'u64', expect = {{ file = 'out.bin' }} }}]\n"
    );
    for (name, contents) in [("out.bin", bytes(&values)), ("k.cl", source.into()), ("scenario.toml", scenario.into())] {
        scratch.write(&format!("suite/{seed}/{name}"), contents);
    }
}

/// `GAUNTLET_RANDOM_KERNELS=100` tries more.
#[test]
fn random_kernels_give_the_hosts_values_on_every_processor() {
    const PROCESSORS: &str = "gfx900,gfx906,gfx90a,gfx942,gfx950,gfx1030,gfx1100,gfx1101,gfx1201,sm_50,sm_90,sm_120";
    let scratch = Scratch::new();
    let count = std::env::var("GAUNTLET_RANDOM_KERNELS").map_or(1, |count| count.parse().unwrap());
    (0..count).for_each(|seed| random_kernel(&scratch, seed));
    let run = scratch.gauntlet(&["run", "--suite", "suite", "--target", "llvm-23+emulator", "--arch", PROCESSORS]);
    run.exits(0).says(&format!("Values checked: {} tests", count * 24));
}

#[test]
fn without_ptxas_a_known_invalid_module_is_neither_fixed_nor_an_error() {
    let scratch = Scratch::new();
    let tests = ["narrow-kernel-argument/integer-4.ll.sm_70", "odd-width-integer/forward-i96.ll.sm_70"];
    let mut run = scratch.command(&[&["run", "--target", TARGET, "--output", "out"], &tests[..]].concat());
    let _ = crate::support::Ran::from(run.env("GAUNTLET_NO_PTXAS", "1"));
    let results = scratch.results("out");
    assert_eq!(tests.map(|test| results.of(test)["verdict"].clone()), ["skipped"; 2]);
}
