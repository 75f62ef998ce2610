//! Backtraces, `gauntlet debug`, and failures that need earlier tests.

use super::faults::{ON_FAULTY, with_faulty_loader};
use super::{fill, suite};
use crate::support::{Ran, Scratch};

const DEBUG: [&str; 3] = ["debug", "--suite", "suite"];

fn with_groups(name: &str, groups: u32) -> String {
    fill(name, 8, "i + 5").replace("groups = 2", &format!("groups = {groups}"))
}

#[test]
#[cfg_attr(any(lacks = "g++", lacks = "mesa-vulkan-drivers"), ignore = "needs g++ and mesa-vulkan-drivers")]
fn a_crash_that_needs_two_earlier_tests_has_a_backtrace_and_bisect_finds_them() {
    // The first of the two is further back than a short history would reach.
    let groups = |number| [(1, 11), (20, 12), (24, 13)].iter().find(|it| it.0 == number).map_or(2, |it| it.1);
    let cases: String = (0..25).map(|number| with_groups(&format!("t{number:02}"), groups(number))).collect();
    let scratch = with_faulty_loader(&[&cases]);
    let ran = scratch.gauntlet(&[&["run", "--jobs", "1", "--output", "run"], &ON_FAULTY[..]].concat());
    let result = scratch.results("run").of("t24").clone();
    assert_eq!((&result["verdict"], &result["signature"]), (&"flaky".into(), &"SIGSEGV".into()));
    let log = scratch.read(&format!("run/{}", result["files"]["log"].as_str().unwrap()));
    let top = log.split_once("Backtrace:\n").unwrap().1.lines().next().unwrap();
    assert!(top.contains("faulty::stale_state(int*)+0x") && top.ends_with("faulty.so"), "{log}");

    let bisect = ran.exits(1).stdout.split_once("bisect: ").unwrap().1.lines().next().unwrap();
    Ran::from(&mut scratch.shell(bisect)).exits(0).says("before it:\n  a/t01.comp@faulty\n  a/t20.comp@faulty\n");
    scratch.gauntlet(&["bisect", "t20", "--failed-in", "run"]).exits(2).says("no test that failed only after others");
}

#[test]
#[cfg_attr(any(lacks = "g++", lacks = "mesa-vulkan-drivers"), ignore = "needs g++ and mesa-vulkan-drivers")]
fn debug_shows_a_crash_with_its_backtrace() {
    let steps = "step = [{ groups = 11 }, { groups = 12 }, { groups = 13 }]\n";
    let scratch = with_faulty_loader(&[&(fill("k", 8, "i + 5") + steps)]);
    let ran = scratch.gauntlet(&[&["debug", "k.comp"], &ON_FAULTY[..]].concat());
    ran.exits(1).says("faulty::stale_state").says("a/k.comp@faulty: crash: SIGSEGV (phase execute)");
}

#[test]
fn debug_judges_one_attempt_and_gives_no_pass_without_one() {
    let scratch = suite(&[&fill("right", 8, "i + 5"), &fill("wrong", 8, "i + 6")], &[]);
    let debug = |more: &[&str]| scratch.gauntlet(&[&DEBUG, more].concat());
    debug(&["right.comp@lavapipe-26", "--", "env"]).exits(0).says("pass (executed)");
    debug(&["wrong.comp@lavapipe-26"]).exits(1).says("at 0: expected 6");
    debug(&["right.comp@lavapipe-26", "--", "true"]).exits(4).says("did not start the worker");
    debug(&["right.comp@lavapipe-26", "--", "no-such-debugger"]).exits(2).says("no program `no-such-debugger`");
    debug(&["right.comp@lavapipe-26", "--", "sh", "-c", "\"$@\"; exit 99", "sh"]).exits(1).says("exit status 99");
    let on_emulator = Scratch::new().gauntlet(&["debug", "uniform-counter.cl.sm_90@llvm-22+emulator"]);
    on_emulator.exits(0).says("/uniform-counter.cl.sm_90@llvm-22+emulator: pass (executed)");
    debug(&["right.comp@llvm-22"]).exits(1).says("does not take this language");
}

#[test]
#[cfg_attr(lacks = "gdb", ignore = "needs gdb")]
fn gdb_stops_in_the_driver_in_every_run_and_in_a_compiler() {
    let scratch = suite(&[&fill("k", 8, "i + 5")], &[]);
    let gdb = |commands: &[&'static str]| -> Vec<&'static str> {
        let commands = commands.iter().flat_map(|command| ["-ex", command]);
        ["--", "gdb", "-batch", "-ex", "set breakpoint pending on"]
            .into_iter()
            .chain(commands)
            .chain(["--args"])
            .collect()
    };
    let in_driver = gdb(&["break vk_icdGetInstanceProcAddr", "run", "run", "bt 1", "delete", "continue"]);
    let ran = Ran::from(scratch.command(&DEBUG).arg("k.comp@lavapipe-26").args(in_driver));
    ran.exits(0).says("libvulkan_lvp.so").says("pass (executed)");
    assert_eq!(ran.stdout.matches("Breakpoint 1, ").count(), 2, "{ran:#?}");

    let mut in_llc = Scratch::new().command(&["debug", "flat-alloca.ll.gfx942@llvm-20"]);
    let ran = Ran::from(in_llc.current_dir(scratch.path("")).args(gdb(&["run", "bt"])));
    ran.exits(4).says("received signal SIGABRT").says("llvm::report_fatal_error");
}

#[test]
#[cfg_attr(
    any(lacks = "renderdoccmd", lacks = "mesa-vulkan-drivers"),
    ignore = "needs renderdoccmd and mesa-vulkan-drivers"
)]
fn renderdoc_captures_the_dispatch() {
    let scratch = suite(&[&fill("k", 8, "i + 5")], &[]);
    let capture = ["k.comp@lavapipe-system", "--", "renderdoccmd", "capture", "-w", "-d", ".", "-c", "frame"];
    scratch.gauntlet(&[&DEBUG[..], &capture].concat()).exits(0);
    let convert = "renderdoccmd convert -f frame_capture.rdc -o frame.xml -c xml && cat frame.xml";
    Ran::from(&mut scratch.shell(convert)).exits(0).says("vkCmdDispatch");
}
