//! The offline compilers: real ones, and fakes for the faults that no real one makes on demand.

use std::fs;

use crate::fetch::folder_of;
use crate::support::{Ran, Results, Scratch};

/// A fake llc that misbehaves as its input says, and notes the id of each process that it starts.
const FAKE_LLC: &str = r#"
[ "$1" != --version ] || { echo "LLVM version 99.1.0"; exit; }
pids=$(dirname "$0")/../../pids
linger() { "$@" sleep 600 & echo $! >>"$pids"; }
echo $$ >>"$pids"
case $(cat) in
    *segfault*) linger; kill -SEGV $$ ;;
    *sleep*) echo "last words" >&2; linger setsid; wait ;;
    *children*) linger; linger setsid ;;
    *chatter*) echo first >&2; yes chatter | head -c 20M >&2; echo last >&2 ;;
    *endless-log*) exec yes chatter >&2 ;;
    *endless-code*) exec yes s_nop ;;
    *silent*) exit 0 ;;
    *mute*) exit 1 ;;
    *refuse*) echo "llc: error: <stdin>:1:1: no good" >&2; exit 1 ;;
    *hungry*) { head -c 200M /dev/zero; sleep 600; } | tail -n 1 & echo $! >>"$pids"; wait ;;
    *unrelated*) echo "'gfx900' is not a recognized processor for this target" >&2; kill -SEGV $$ ;;
    *random*) echo "s_mov_b32 s0, $$" ;;
esac
echo s_endpgm"#;

/// Writes a scenario with a case for each name, source and further keys.
fn scenario(scratch: &Scratch, cases: &[(&str, &str, &str)]) {
    let mut text = "title = 'Test'\n".to_owned();
    for (file, source, keys) in cases {
        scratch.write(&format!("suite/s/{file}"), source);
        text += &format!("[[case]]\nname = '{}'\nsource = '{file}'\n{keys}\n", file.split('.').next().unwrap());
    }
    scratch.write("suite/s/scenario.toml", text);
}

fn run(scratch: &Scratch, args: &[&str]) -> (Ran, Results) {
    let mut command = scratch.command(&["run", "--suite", "suite", "--output", "run", "--overwrite", "--jobs", "1"]);
    (Ran::from(command.args(args)), scratch.results("run"))
}

/// Runs the fake on a case for each fault and its keys, and then on a sound one. No process may be left.
fn with_faults(faults: &[(&str, &str)], memory: &str) -> (Scratch, Results) {
    let scratch = Scratch::new();
    scratch.script("llvm/bin/llc", FAKE_LLC);
    let files: Vec<_> = faults.iter().map(|(fault, _)| format!("{fault}.ll")).collect();
    let mut cases: Vec<_> =
        files.iter().zip(faults).map(|(file, (fault, keys))| (file.as_str(), *fault, *keys)).collect();
    cases.push(("z-sound.ll", "; sound", ""));
    scenario(&scratch, &cases);
    let mut command = scratch.command(&["run", "--suite", "suite", "--output", "run", "--toolchain", "own=llvm"]);
    Ran::from(command.args(["--jobs", "1"]).env("GAUNTLET_COMPILER_MEMORY", memory)).exits(1).says("99.1.0");
    for pid in scratch.read("pids").lines() {
        let state = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        assert!(state.is_empty() || state.contains(") Z "), "a process was left: {state}");
    }
    let results = scratch.results("run");
    results.has("z-sound", "pass");
    (scratch, results)
}

fn log(scratch: &Scratch, results: &Results, test: &str) -> String {
    scratch.read(&format!("run/{}", results.of(test)["files"]["log"].as_str().unwrap()))
}

#[track_caller]
fn ends(results: &Results, test: &str, outcome: &str, signature: &str) {
    assert_eq!(results.has(test, outcome).of(test)["signature"], signature);
}

#[test]
fn a_compiler_that_dies_or_lies_gets_the_right_outcome() {
    let rejected = "expect = 'rejected'";
    let faults = [
        ("segfault", rejected),
        ("mute", rejected),
        ("refuse", ""),
        ("silent", ""),
        ("children", ""),
        ("random", "repeat = 2"),
        ("unrelated", ""),
    ];
    let (_, results) = with_faults(&faults, "");
    ends(&results, "segfault", "crash", "SIGSEGV");
    ends(&results, "unrelated", "crash", "SIGSEGV");
    ends(&results, "mute", "crash", "exit status 1");
    ends(&results, "refuse", "rejected", "no good");
    ends(&results, "silent", "invalid", "llc reported success but wrote no output");
    ends(&results, "random", "wrong", "repeated compiles gave different output");
    results.has("children", "pass");
}

#[test]
fn a_compiler_that_sleeps_is_a_hang_with_its_log() {
    let (scratch, results) = with_faults(&[("sleep", "timeout = 2")], "");
    assert_eq!(results.has("sleep", "hang").of("sleep")["phase"], "compile");
    assert!(log(&scratch, &results, "sleep").contains("last words"));
}

#[test]
fn a_flood_is_capped() {
    let (scratch, results) = with_faults(&[("chatter", ""), ("endless-log", "timeout = 1"), ("endless-code", "")], "");
    results.has("chatter", "pass").has("endless-log", "hang");
    ends(&results, "endless-code", "invalid", "the output is larger than the limit of 64 MiB");
    assert!(log(&scratch, &results, "endless-log").len() < 1 << 20);
}

#[test]
fn a_compiler_whose_child_eats_memory_is_stopped() {
    let (scratch, results) = with_faults(&[("hungry", "")], "100");
    ends(&results, "hungry", "crash", "stopped at the memory limit");
    assert!(log(&scratch, &results, "hungry").contains("more than 100 MiB; GAUNTLET_COMPILER_MEMORY"));
}

const KERNEL: &str = "define amdgpu_kernel void @k(i32 addrspace(1)* %to, i32 %at) {
  %slots = alloca [16 x i32], addrspace(5)
  %slot = getelementptr [16 x i32], [16 x i32] addrspace(5)* %slots, i32 0, i32 %at
  %value = load volatile i32, i32 addrspace(5)* %slot
  store i32 %value, i32 addrspace(1)* %to
  ret void
}";

#[test]
fn what_a_version_lacks_is_a_skip_and_not_a_pass_or_a_crash() {
    let scratch = Scratch::new();
    scenario(
        &scratch,
        &[
            ("processor.ll", KERNEL, "arch = 'gfx942'"),
            ("unread.ll", "nonsense", "arch = 'gfx942'\nexpect = 'rejected'"),
            ("opaque.ll", "declare void @f(ptr)", ""),
            ("feature.ll", "define void @f() { ret void }", "arch = 'sm_70'\nflags = '-mattr=+ptx78'"),
            ("newer.ll", KERNEL, "min-llvm = 21"),
            ("chip.cl", "kernel void k() {}", "arch = 'gfx942'"),
            ("half.cl", "kernel void k() {}", "arch = 'cypress'\nrequires = 'f16'"),
        ],
    );
    let (ran, results) = run(&scratch, &["--target", "llvm-9,llvm-22"]);
    ran.exits(0);
    for case in
        ["processor.ll.gfx942", "unread.ll.gfx942", "opaque.ll", "feature.ll.sm_70", "newer.ll", "chip.cl.gfx942"]
    {
        results.has(&format!("{case}@llvm-9"), "skip").has(&format!("{case}@llvm-22"), "pass");
    }
    ends(&results, "half.cl.cypress@llvm-22", "skip", "the processor lacks cl_khr_fp16");
    let stats = &results.of("processor.ll.gfx942@llvm-22")["stats"];
    assert!(stats["scratch-bytes"].as_u64().unwrap() >= 64 && stats["vgprs"].as_u64().unwrap() > 0, "{stats}");
}

#[test]
fn an_unknown_flag_or_standard_is_neither_a_skip_nor_a_clean_refusal() {
    let scratch = Scratch::new();
    let flagged = "expect = 'rejected'\nflags = '--no-such-flag'";
    let cases = [
        ("llc.ll", "nonsense", flagged),
        ("clang.cl", "nonsense", flagged),
        ("glslang.comp", "nonsense", flagged),
        ("assembler.spvasm", "nonsense", flagged),
        ("standard.cl", "kernel void k() {}", "standard = 'CL3.0'"),
    ];
    scenario(&scratch, &cases);
    let args = ["--target", "llvm-9,spirv-tools", "--expectations", "known"];
    fs::create_dir(scratch.path("known")).unwrap();
    let (ran, results) = run(&scratch, &args);
    ran.exits(1);
    for (case, ..) in cases {
        let signature = results.has(case, "rejected").of(case)["signature"].as_str().unwrap();
        assert!(signature.contains("does not accept its command line") && !signature.contains('/'), "{signature}");
    }
    scratch.gauntlet(&["accept", "run", "--expectations", "known", "--reason", "too old"]).exits(0);
    run(&scratch, &args).0.exits(0);
}

#[test]
fn a_compiler_that_is_killed_or_starved_leaves_a_run_that_resumes() {
    let full = "echo 'LLVM ERROR: IO failure on output stream: No space left on device' >&2; kill -ABRT $$";
    let no_files = "echo 'llc: error: cannot open a file: Too many open files' >&2; exit 1";
    for (fault, cause) in [("kill -TERM $$", "SIGTERM"), (full, "No space left"), (no_files, "Too many open files")] {
        let scratch = Scratch::new();
        let fails = format!("if grep -q sound && [ -e '{}' ]; then {fault}; fi", scratch.path("failing").display());
        scratch.write("failing", "").script("llvm/bin/llc", &format!("{fails}\necho s_endpgm"));
        scenario(&scratch, &[("sound.ll", "; sound", "")]);
        let args = ["run", "--suite", "suite", "--toolchain", "own=llvm", "--output", "run", "--resume"];
        scratch.gauntlet(&args).exits(4).says(cause);
        fs::remove_file(scratch.path("failing")).unwrap();
        scratch.gauntlet(&args).exits(0);
        scratch.results("run").has("sound", "pass");
    }
}

#[test]
#[cfg_attr(lacks = "root", ignore = "needs root")]
fn glslang_is_not_blamed_for_a_full_temporary_folder() {
    let scratch = Scratch::new();
    scenario(&scratch, &[("empty.comp", "#version 450\nvoid main() {}", "")]);
    scratch.gauntlet(&["fetch", "glslang-13"]).exits(0);
    let on_full_disk = |command: &str| {
        let script = format!("mkdir -p full && mount -t tmpfs -o size=4k tmpfs full && echo >full/fill && {command}");
        Ran::from(&mut scratch.program("unshare", &["--mount", "sh", "-c", &script]))
    };
    let run = "TMPDIR=$PWD/full gauntlet run --suite suite --target glslang-13 --output run";
    on_full_disk(run).exits(4).says("No space left on device");
}

#[test]
fn every_language_compiles_and_is_refused_cleanly() {
    let scratch = Scratch::new();
    let hip = "__global__ void k(int *to) { to[threadIdx.x] = blockIdx.x; __syncthreads(); }";
    let opencl = "kernel void k(global int *to) { to[get_global_id(0)] = 1; }";
    let refused = |line: u32| format!("expect = 'rejected'\ndiagnostic = ':{line}:'");
    let assembly = "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n";
    let body = "OpExecutionMode %main LocalSize 1 1 1\n%void = OpTypeVoid\n%type = OpTypeFunction %void\n\
                %main = OpFunction %void None %type\n%start = OpLabel\nOpReturn\nOpFunctionEnd";
    scenario(
        &scratch,
        &[
            ("amd.hip", hip, "isa = [{ has = 's_barrier|global_store' }]"),
            ("nvidia.cu", hip, r"isa = [{ has = '%ctaid\.x' }]"),
            ("any.cl", opencl, "arch = ['gfx1100', 'cayman', 'sm_90']\nisa = [{ lacks = 'get_global_id' }]"),
            (
                "sound.hlsl",
                "RWStructuredBuffer<uint2> to : register(u0);\n[numthreads(1, 1, 1)] void main() { to[0] = 1; }",
                "",
            ),
            (
                "sound-glsl.frag",
                "#version 450\nvoid main() { discard; }",
                "standard = 'spv1.4'\nisa = [{ has = 'OpKill' }]",
            ),
            ("sound-assembly.spvasm", &format!("{assembly}{body}"), ""),
            ("bad-opencl.cl", "\nnonsense", &refused(2)),
            ("bad-hip.hip", "\n\nnonsense", &refused(3)),
            ("bad-glsl.comp", "#version 450\nnonsense;", &refused(2)),
            ("bad-assembly.spvasm", assembly, "expect = 'rejected'\ndiagnostic = 'not been defined'"),
        ],
    );
    let (ran, results) = run(&scratch, &["--target", "llvm-22,spirv-tools"]);
    ran.exits(0);
    let passed = results
        .0
        .iter()
        .filter(|result| result["outcome"] == "pass" && result["test"].as_str().unwrap().starts_with("s/"));
    assert_eq!(passed.count(), 12, "{}", ran.stdout);
}

#[test]
fn clang_is_used_where_there_is_no_llc() {
    let scratch = Scratch::new();
    let prefix = folder_of(scratch.gauntlet(&["fetch", "llvm-22"]).exits(0));
    scratch.script("only-clang/bin/clang", &format!("exec '{}/bin/clang' \"$@\"", prefix.display()));
    let function = "define i32 @f() {\n  %slot = alloca i32\n  store i32 7, ptr %slot\n  %v = load volatile i32, ptr %slot\n  ret i32 %v\n}";
    let broken = "define void @f() { nonsense }";
    scenario(
        &scratch,
        &[
            ("feature.ll", function, "arch = 'sm_70'\nflags = '-mattr=+ptx78'\nisa = [{ has = 'version 7.8' }]"),
            ("broken.ll", broken, "expect = 'rejected'\ndiagnostic = 'expected instruction'"),
        ],
    );
    let (ran, results) = run(&scratch, &["--toolchain", "own=only-clang"]);
    ran.exits(0).says("22.1.0");
    results.has("feature", "pass").has("broken", "pass");
}

#[test]
fn no_name_of_a_scenario_reaches_a_command_line() {
    let scratch = Scratch::new();
    scratch.script("llvm/bin/llc", "echo \"$@\" >>\"$(dirname \"$0\")/arguments\"; echo s_endpgm");
    let file = "-o $(touch owned) @secret.ll";
    scratch.write(&format!("-suite dir/s/{file}"), KERNEL);
    scratch.write("-suite dir/s/scenario.toml", format!("title = 'T'\n[[case]]\nname = 'odd'\nsource = '{file}'"));
    scratch.gauntlet(&["run", "--suite=-suite dir", "--toolchain", "own=llvm", "--output", "run"]).exits(0);
    scratch.results("run").has("odd", "pass");
    for line in scratch.read("llvm/bin/arguments").lines().filter(|line| *line != "--version") {
        assert_eq!(line, "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 -o -");
    }
    assert!(!scratch.path("owned").exists());
}

#[test]
fn a_snapshot_is_changed_until_it_is_accepted_and_when_the_code_differs() {
    let scratch = Scratch::new();
    let args = ["--target", "llvm-22", "--expectations", "known"];
    fs::create_dir(scratch.path("known")).unwrap();
    scenario(&scratch, &[("kernel.ll", KERNEL, "snapshot = true")]);
    ends(&run(&scratch, &args).1, "kernel", "changed", "there is no snapshot yet");
    scratch.gauntlet(&["accept", "run", "--expectations", "known", "--reason", "read"]).exits(0);
    assert!(scratch.read("known/snapshots/llvm-22/s__kernel.ll.snap").contains("\n  s_endpgm\n"));
    run(&scratch, &args).0.exits(0);
    scenario(&scratch, &[("kernel.ll", &KERNEL.replace("i32 %value,", "i32 7,"), "snapshot = true")]);
    ends(&run(&scratch, &args).1, "kernel", "changed", "the code differs from its snapshot");
}

#[test]
fn a_config_file_names_a_vendors_driver_by_its_paths() {
    let scratch = Scratch::new();
    let prefix = folder_of(scratch.gauntlet(&["fetch", "pocl-7"]).exits(0));
    fs::create_dir(scratch.path("lab files")).unwrap();
    std::os::unix::fs::symlink(prefix, scratch.path("lab files/build")).unwrap();
    let config = "\u{feff}[[target]]\r\nname = 'nightly'\r\napi = 'opencl'\r\nicd = 'build/etc/OpenCL/vendors'\r\n\
                  library = 'build/lib/libOpenCL.so.1'\r\nenv = { POCL_EXTRA_BUILD_FLAGS = '-DANSWER=42' }";
    scratch.write("lab files/targets.toml", config);
    let keys = "threads = [1]\narg = [{ type = 'i32', expect = [42] }]";
    scenario(&scratch, &[("answer.cl", "kernel void k(global int *to) { *to = ANSWER; }", keys)]);
    let (ran, results) = run(&scratch, &["--config", "lab files/targets.toml", "--target", "nightly"]);
    ran.exits(0);
    assert_eq!(results.has("answer.cl@nightly", "pass").of("answer")["depth"], "executed");
}

#[test]
fn every_mistake_in_a_config_file_is_reported_with_its_line() {
    let scratch = Scratch::new();
    let config = "[[target]]\nname = 'llvm-22'\napi = 'hip'\n\n[[target]]\nname = 'a'\napi = 'vulkan'\nicd = 'absent.json'\n\n\
                  [[target]]\nname = 'b'\napi = 'cuda'\ndir = '.'\n";
    let ran = scratch.write("targets.toml", config).gauntlet(&["list", "--config", "targets.toml"]);
    ran.exits(2).says("targets.toml:1: the name llvm-22 is taken").says("targets.toml:5: absent.json: No such file");
    ran.says("targets.toml:10: `dir` does not apply");
    scratch.write("targets.toml", "[[target]]\nname = 'a'\napi = 'hip'\nlibary = '.'");
    scratch
        .gauntlet(&["list", "--config", "targets.toml"])
        .exits(2)
        .says(":4: unknown key `libary`; did you mean `library`?");
}
