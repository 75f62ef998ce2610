//! What only happens with hardware, shown on test doubles: choosing a card, sharing it, and losing it.

use std::process::Stdio;

use crate::doubles::Machine;
use crate::support::Ran;

const KERNEL: &str = "__global__ void mark(int *out, int traps) {
    if (traps) __builtin_trap();
    *out = 1;
}";

/// A machine with a suite of one case for each name. Those named `trap` lose the card.
fn machine(cards: &'static str, cases: &[&str]) -> Option<Machine> {
    let machine = Machine::with(cards)?;
    let cases = cases.iter().map(|name| {
        let traps = u8::from(name.contains("trap"));
        format!(
            "[[case]]\nname = '{name}'\nsource = 'mark.hip'
            arg = [{{ type = 'i32', expect = [1] }}, {{ type = 'i32', value = {traps} }}]\n"
        )
    });
    let scenario = format!("title = 'a'\n{}", cases.collect::<String>());
    machine.scratch.write("suite/a/mark.hip", KERNEL).write("suite/a/scenario.toml", scenario);
    Some(machine)
}

#[test]
fn identical_cards_share_a_name_and_device_picks_one() {
    let Some(machine) = machine("sm_90@0000:0b:00.0 sm_70@0000:05:00.0 sm_90@0000:03:00.0", &["one"]) else { return };
    let listed = Ran::from(&mut machine.command(&["targets"]));
    listed.exits(0).says("cuda-sm_70").says("cuda-sm_90").says("0000:0b:00.0").says("0000:03:00.0");
    for (choice, location) in [
        (&[][..], "0000:03:00.0"),
        (&["--device", "1"], "0000:0b:00.0"),
        (&["--device", "0000:0B:00.0"], "0000:0b:00.0"),
    ] {
        machine.scratch.write("state/launches", "");
        machine.run("run", &[&["--target", "cuda-sm_90", "--overwrite"], choice].concat()).exits(0);
        // The canary, and the case.
        assert_eq!(machine.scratch.read("state/launches"), format!("{location}\n").repeat(2));
    }
    machine.run("none", &["--target", "cuda-sm_90", "--device", "0000:05:00.0"]).exits(2);
}

#[test]
fn hip_uses_the_card_that_was_picked() {
    let Some(machine) = machine("gfx90a@0000:03:00.0 gfx1030@0000:04:00.0 gfx1030@0000:05:00.0", &["one"]) else {
        return;
    };
    machine.run("run", &["--target", "hip-gfx1030", "--device", "0000:05:00.0"]).exits(0);
    assert_eq!(machine.scratch.read("state/launches"), "0000:05:00.0\n".repeat(2));
}

#[test]
fn processes_take_turns_on_a_card_whatever_their_api() {
    let cases = ["a", "b", "c", "d", "e", "f"];
    let Some(machine) = machine("sm_90@0000:03:00.0 gfx90a@0000:03:00.0", &cases) else { return };
    let runs = [("one", "cuda-sm_90"), ("two", "cuda-sm_90"), ("three", "hip-gfx90a")].map(|(output, target)| {
        let mut run = machine.run_command(output, &["--target", target]);
        run.env("DOUBLE_LAUNCH_MS", "100").stdout(Stdio::null()).spawn().unwrap()
    });
    assert!(runs.map(|mut run| run.wait().unwrap().success()) == [true; 3]);
    assert_eq!(machine.scratch.read("state/launches"), "0000:03:00.0\n".repeat(3 * (1 + cases.len())));
}

#[test]
fn jobs_lets_tests_share_a_card() {
    let Some(machine) = machine("sm_90@0000:03:00.0", &["a", "b"]) else { return };
    Ran::from(machine.run_command("run", &["--target", "cuda-sm_90", "--jobs", "2"]).env("DOUBLE_LAUNCH_MS", "1500"))
        .exits(0);
    assert!(machine.scratch.read("state/launches").contains("overlap"));
}

#[test]
fn a_lost_card_costs_one_test_which_gets_the_kernels_log() {
    for (cards, target, error) in [
        ("gfx90a@0000:03:00.0", "hip-gfx90a", "hipDeviceSynchronize failed with hipErrorLaunchFailure"),
        ("sm_90@0000:03:00.0", "cuda-sm_90", "cuCtxSynchronize failed with CUDA_ERROR_LAUNCH_FAILED"),
    ] {
        let Some(machine) = machine(cards, &["a-trap", "b-next"]) else { return };
        machine.scratch.write("kernel.log", "amdgpu 0000:03:00.0: GPU reset from before the run\n");
        machine.run("run", &["--target", target]).exits(1).says(error);
        let results = machine.scratch.results("run");
        let lost = results.has("b-next", "pass").has("a-trap", "device-lost").of("a-trap");
        assert_eq!(lost["kernel_log"][0], "amdgpu 0000:03:00.0: amdgpu: GPU reset begin!");
        assert!(results.of("b-next")["kernel_log"].is_null());
    }
}

#[test]
fn tests_are_missing_while_the_canary_fails_after_a_loss() {
    let Some(machine) = machine("sm_90@0000:03:00.0", &["a-trap", "b-next"]) else { return };
    machine
        .scratch
        .write("known/cuda-sm_90.toml", "[[known]]\ntest = '*trap*'\noutcome = 'device-lost'\nreason = 'it traps'");
    Ran::from(machine.run_command("run", &["--target", "cuda-sm_90"]).env("DOUBLE_WEDGES", "1")).exits(4);
    let results = machine.scratch.results("run");
    assert_eq!(results.of("a-trap")["verdict"], "known");
    assert_eq!(results.of("b-next")["verdict"], "missing");
}

#[test]
fn the_reset_command_brings_a_wedged_card_back() {
    let Some(machine) = machine("sm_90@0000:03:00.0", &["a-trap", "b-next"]) else { return };
    machine.scratch.script("reset", "echo \"$GAUNTLET_DEVICE\" >resets; rm state/wedged");
    machine.scratch.write("own.toml", "[[reset]]\ntarget = 'cuda-*'\ncommand = ['./reset']");
    let mut run = machine.run_command("run", &["--target", "cuda-sm_90", "--config", "own.toml"]);
    Ran::from(run.env("DOUBLE_WEDGES", "1")).exits(1);
    machine.scratch.results("run").has("a-trap", "device-lost").has("b-next", "pass");
    assert_eq!(machine.scratch.read("resets"), "0000:03:00.0\n");
}
