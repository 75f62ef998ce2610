//! What only happens with hardware, shown on test doubles: sharing a card, and losing it.

use std::process::Stdio;

use crate::doubles::Machine;
use crate::support::Ran;

const KERNEL: &str = "__global__ void mark(int *out, int traps) {
    if (traps) __builtin_trap();
    *out = 1;
}";

/// With more jobs, tests compile side by side, and either may be the first to reach the card.
const IN_ORDER: &str = "--jobs=1";

/// A machine with a suite of one case for each name. Those named `trap` lose the card.
pub fn machine(cards: &'static str, cases: &[&str]) -> Machine {
    let machine = Machine::with(cards);
    let cases = cases.iter().map(|name| {
        let traps = u8::from(name.contains("trap"));
        format!(
            "[[case]]\nname = '{name}'\nsource = 'mark.hip'
            arg = [{{ type = 'i32', expect = [1] }}, {{ type = 'i32', value = {traps} }}]\n"
        )
    });
    let scenario = format!("title = 'a'\n{}", cases.collect::<String>());
    machine.scratch.write("suite/a/mark.hip", KERNEL).write("suite/a/scenario.toml", scenario);
    machine.scratch.write("twins", KERNEL);
    machine
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn hip_uses_the_card_that_was_picked() {
    let machine = machine("gfx90a@0000:03:00.0 gfx1030@0000:04:00.0 gfx1030@0000:05:00.0", &["one"]);
    machine.run("run", &["--target", "hip-gfx1030", "--device", "0000:05:00.0"]).exits(0);
    assert_eq!(machine.scratch.read("state/launches"), "0000:05:00.0\n".repeat(2));
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn processes_take_turns_on_a_card_whatever_their_api_and_temporary_folder() {
    let cases = ["a", "b", "c", "d", "e", "f"];
    let machine = machine("sm_90@fffe:03:00.0 gfx90a@fffe:03:00.0", &cases);
    let runs = [("one", "cuda-sm_90"), ("two", "cuda-sm_90"), ("three", "hip-gfx90a")].map(|(output, target)| {
        let mut run = machine.run_command(output, &["--target", target]);
        let temporary = format!("temporary-{output}");
        machine.scratch.write(&format!("{temporary}/.keep"), "");
        run.env("TMPDIR", machine.scratch.path(&temporary)).env_remove("GAUNTLET_LOCK_DIR");
        run.env("DOUBLE_LAUNCH_MS", "100").stdout(Stdio::null()).spawn().unwrap()
    });
    assert!(runs.map(|mut run| run.wait().unwrap().success()) == [true; 3]);
    assert_eq!(machine.scratch.read("state/launches"), "fffe:03:00.0\n".repeat(3 * (1 + cases.len())));
}

#[test]
#[cfg_attr(any(lacks = "doubles", lacks = "two-cores"), ignore = "needs g++, libamdhip64-dev and two cores")]
fn the_next_test_compiles_while_the_card_executes() {
    let machine = machine("sm_90@0000:03:00.0", &["a"]);
    // The flag makes each a program of its own.
    let cases =
        machine.scratch.read("suite/a/scenario.toml") + "matrix.N = [1, 2, 3, 4, 5, 6]\nflags = '-DCOPY=${N}'\n";
    machine.scratch.write("suite/a/scenario.toml", cases);
    let mut run = machine.run_command("run", &["--target", "cuda-sm_90"]);
    Ran::from(run.env("DOUBLE_LAUNCH_MS", "600").env("DOUBLE_COMPILE_MS", "200")).exits(0);
    let compiles = machine.scratch.read("state/compiles");
    assert_eq!(compiles.lines().count(), 1 + 6, "the canary and each test compile once");
    assert!(compiles.matches("busy").count() >= 2, "{compiles}");
    assert_eq!(machine.scratch.read("state/launches"), "0000:03:00.0\n".repeat(1 + 6));
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_compiler_that_crashes_once_beside_the_card_is_a_flake() {
    let machine = machine("sm_90@0000:03:00.0", &["a"]);
    machine.scratch.write("state/crash", "");
    machine.run("run", &["--target", "cuda-sm_90"]).exits(1);
    assert_eq!(machine.scratch.results("run").has("/a.hip", "crash").of("/a.hip")["verdict"], "flaky");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn jobs_lets_tests_share_a_card() {
    let machine = machine("sm_90@0000:03:00.0", &["a", "b"]);
    let mut run = machine.run_command("run", &["--target", "cuda-sm_90", "--jobs", "2"]);
    Ran::from(run.env("DOUBLE_LAUNCH_MS", "1500").env("GAUNTLET_LOCK_DIR", machine.scratch.path("state"))).exits(0);
    assert!(machine.scratch.read("state/launches").contains("overlap"));
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_lost_card_costs_one_test_which_gets_the_kernels_log() {
    for (cards, target, error) in [
        ("gfx90a@0000:03:00.0", "hip-gfx90a", "hipDeviceSynchronize failed with hipErrorLaunchFailure"),
        ("sm_90@0000:03:00.0", "cuda-sm_90", "cuCtxSynchronize failed with CUDA_ERROR_LAUNCH_FAILED"),
    ] {
        let machine = machine(cards, &["a-trap", "b-next"]);
        machine.scratch.write("kernel.log", "amdgpu 0000:03:00.0: GPU reset from before the run\n");
        machine.run("run", &["--target", target, IN_ORDER]).exits(1).says(error);
        let results = machine.scratch.results("run");
        let lost = results.has("b-next", "pass").has("a-trap", "device-lost").of("a-trap");
        assert_eq!(lost["kernel_log"][0], "amdgpu 0000:03:00.0: amdgpu: GPU reset begin!");
        assert!(results.of("b-next")["kernel_log"].is_null());
    }
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn tests_are_missing_while_the_canary_fails_after_a_loss() {
    let machine = machine("sm_90@0000:03:00.0", &["a-trap", "b-next"]);
    machine
        .scratch
        .write("known/cuda-sm_90.toml", "[[known]]\ntest = '*trap*'\noutcome = 'device-lost'\nreason = 'it traps'");
    Ran::from(machine.run_command("run", &["--target", "cuda-sm_90", IN_ORDER]).env("DOUBLE_WEDGES", "1")).exits(4);
    let results = machine.scratch.results("run");
    assert_eq!(results.of("a-trap")["verdict"], "known");
    assert_eq!(results.of("b-next")["verdict"], "missing");
}

#[test]
#[cfg_attr(any(lacks = "doubles", lacks = "two-cores"), ignore = "needs g++, libamdhip64-dev and two cores")]
fn a_test_that_was_compiled_ahead_is_missing_if_the_card_is_lost_meanwhile() {
    let machine = machine("sm_90@0000:03:00.0", &["a-trap", "b-trap"]);
    let mut run = machine.run_command("run", &["--target", "cuda-sm_90"]);
    Ran::from(run.env("DOUBLE_WEDGES", "1").env("DOUBLE_COMPILE_MS", "200")).says("1 test regressed");
    let results = machine.scratch.results("run").0;
    let mut verdicts: Vec<_> = results.iter().map(|result| result["verdict"].as_str().unwrap()).collect();
    verdicts.sort();
    assert_eq!(verdicts, ["missing", "regressed"]);
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn the_reset_command_brings_a_wedged_card_back() {
    let machine = machine("sm_90@0000:03:00.0", &["a-trap", "b-next"]);
    machine.scratch.script("reset", "echo \"$GAUNTLET_DEVICE\" >resets; rm state/wedged");
    machine.scratch.write("own.toml", "[[reset]]\ntarget = 'cuda-*'\ncommand = ['./reset']");
    let mut run = machine.run_command("run", &["--target", "cuda-sm_90", "--config", "own.toml", IN_ORDER]);
    Ran::from(run.env("DOUBLE_WEDGES", "1")).exits(1);
    machine.scratch.results("run").has("a-trap", "device-lost").has("b-next", "pass");
    assert_eq!(machine.scratch.read("resets"), "0000:03:00.0\n");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_card_that_cannot_be_locked_is_not_used() {
    let machine = machine("sm_90@0000:03:00.0", &["one"]);
    let mut run = machine.run_command("run", &["--target", "cuda-sm_90"]);
    Ran::from(run.env("GAUNTLET_LOCK_DIR", machine.scratch.path("absent"))).exits(4).says("cannot be locked");
    assert_eq!(machine.scratch.read("state/launches"), "");
}

/// A machine with one scenario for each name, whose kernel runs that host code and then stores the right value.
pub fn machine_running(cards: &'static str, kernels: &[(&str, &str)]) -> Machine {
    let machine = Machine::with(cards);
    for (name, code) in kernels {
        let headers =
            ["stdio.h", "stdlib.h", "signal.h", "unistd.h"].map(|name| format!("#include <{name}>\n")).concat();
        let scenario = "title = 't'\n[[case]]\nname = 'c'\nsource = 'k.hip'\nthreads = [1]\narg = [{ type = 'u32', expect = [7] }]";
        machine.scratch.write(&format!("suite/{name}/scenario.toml"), scenario).write(
            &format!("suite/{name}/k.hip"),
            format!("{headers}extern \"C\" __global__ void k(unsigned *out) {{ {code} *out = 7; }}\n"),
        );
    }
    machine
}

/// Adds a line to the file `workers`, with the number of workers that the run has at this moment.
const COUNT_WORKERS: &str = r#"char line[99];
    sprintf(line, "cat /proc/%d/task/*/children | wc -w >>workers", getppid()); system(line);"#;

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn idle_workers_leave_a_card_before_a_new_one_starts() {
    let wrong = format!("{COUNT_WORKERS} return;");
    let machine = machine_running("sm_90@0000:03:00.0", &[("wrong", &wrong)]);
    // With one job, no worker compiles beside the card.
    machine.run("run", &["--target", "cuda-sm_90", "--jobs", "1"]).exits(1);
    // The failure is repeated in a new worker, while the first is sound and idle.
    assert_eq!(machine.scratch.read("workers"), "1\n1\n");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_card_has_at_most_six_workers() {
    let slow = format!("usleep(300000); {COUNT_WORKERS}");
    let names: Vec<_> = (0..10).map(|number| format!("slow-{number}")).collect();
    let kernels: Vec<_> = names.iter().map(|name| (name.as_str(), slow.as_str())).collect();
    let machine = machine_running("sm_90@0000:03:00.0", &kernels);
    machine.run("run", &["--target", "cuda-sm_90", "--jobs", "10"]).exits(0);
    let most = machine.scratch.read("workers").lines().map(|count| count.parse::<u32>().unwrap()).max();
    assert!((2..=6).contains(&most.unwrap()), "{most:?}");
}
