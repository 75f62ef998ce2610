//! A fault of the card fails the test that caused it. A shortage on the machine fails no test.

use std::fs;

use crate::cards::machine_running;
use crate::fake_llc::{LAB, PASS, WAIT, lab, once, signal};
use crate::support::{Ran, Scratch};

const CARD: &str = "sm_90@0000:03:00.0";
const RESET: &str =
    "[[reset]]\ntarget = 'cuda-*'\ncommand = ['sh', '-c', 'echo reset >>state/launches; rm -f state/wedged']";

/// Host code that adds a line to the kernel's log.
fn logs(line: &str) -> String {
    format!(r#"FILE *log = fopen(getenv("GAUNTLET_KERNEL_LOG"), "a"); fputs("{line}\n", log); fclose(log);"#)
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_fault_in_the_kernels_log_fails_a_test_whose_values_are_right() {
    let hangs = logs("amdgpu 0000:03:00.0: amdgpu: ring gfx_0.0.0 timeout, but soft recovered");
    let chatters = logs("amdgpu 0000:03:00.0: amdgpu: change to the default profile");
    let machine = machine_running(CARD, &[("a-hangs", &hangs), ("b-chatters", &chatters)]);
    machine.scratch.write("lab.toml", RESET);
    machine.run("run", &["--target", "cuda-sm_90", "--config", "lab.toml", "--jobs", "1"]).exits(1);
    let results = machine.scratch.results("run");
    let hung = results.has("b-chatters", "pass").has("a-hangs", "device-lost").of("a-hangs");
    assert_eq!(hung["signature"], "the kernel reported a hang");
    // The canary comes first, and again after each reset.
    let order = machine.scratch.read("state/launches").replace("0000:03:00.0\n", "L").replace("reset\n", "R");
    assert_eq!(order, "LLRLLRLL");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_test_that_shared_a_faulting_card_runs_again_alone() {
    let faults = format!("usleep(200000); {}", logs("NVRM: Xid (PCI:0000:03:00): 31, pid=7"));
    let machine = machine_running(CARD, &[("faults", &faults), ("innocent", "sleep(1);")]);
    machine.run("run", &["--target", "cuda-sm_90", "--jobs", "2"]).exits(1);
    assert!(!machine.scratch.read("run/run.json").contains("none did it again"));
    let results = machine.scratch.results("run");
    assert_eq!(results.has("faults", "device-lost").of("faults")["verdict"], "regressed");
    assert_eq!(results.of("innocent")["verdict"], "ok");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_fault_that_no_test_repeats_alone_still_fails_the_run() {
    let line = logs("amdgpu 0000:03:00.0: amdgpu: GPU reset begin!");
    let once = format!(r#"if (fopen("done", "wx")) {{ {line} }}"#);
    let machine = machine_running(CARD, &[("once", &once)]);
    machine.run("run", &["--target", "cuda-sm_90", "--jobs", "2"]).exits(1).says("none did it again alone");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_line_that_names_no_card_fails_only_the_test_that_repeats_it() {
    let line = logs("[drm:amdgpu_job_timedout] *ERROR* ring gfx timeout, but soft recovered");
    let kernel = format!(r#"if (getenv("FAULTY")) {{ usleep(200000); {line} }} else sleep(1);"#);
    let machine = machine_running("sm_90@0000:03:00.0 sm_70@0000:04:00.0", &[("k", &kernel)]);
    machine.scratch.write("lab.toml", "[[target]]\nname = 'faulty'\napi = 'cuda'\ndevice = 'sm_70'\nenv.FAULTY = '1'");
    machine.run("run", &["--config", "lab.toml", "--target", "cuda-sm_90,faulty"]).exits(1);
    let results = machine.scratch.results("run");
    assert_eq!(results.has("@faulty", "device-lost").of("@cuda-sm_90")["verdict"], "ok");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn an_abort_on_a_card_is_followed_by_a_reset_and_a_canary() {
    let aborts = r#"fopen("state/wedged", "w"); fputs("Memory access fault by GPU node-1\n", stderr); abort();"#;
    let machine = machine_running(CARD, &[("a-aborts", aborts), ("b-next", "")]);
    machine.scratch.write("lab.toml", RESET);
    // Without `--jobs 1` the next test is compiled meanwhile, and may take the card at any turn.
    for (output, jobs) in [("queued", &[][..]), ("in-order", &["--jobs", "1"])] {
        machine.scratch.write("state/launches", "");
        machine.run(output, &[&["--target", "cuda-sm_90", "--config", "lab.toml"], jobs].concat()).exits(1);
        assert_eq!(machine.scratch.results(output).has("a-aborts", "crash").of("b-next")["verdict"], "ok");
    }
    let order = machine.scratch.read("state/launches").replace("0000:03:00.0\n", "L").replace("reset\n", "R");
    assert_eq!(order, "LLRLLRLL");
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_test_does_not_pass_while_another_thread_writes_the_backtrace_of_its_crash() {
    // A full pipe takes the place of the backtrace's file, so the crashed thread is still there when the kernel ends.
    let crashes = r#"int ends[2]; pipe(ends); static char full[1 << 20]; write(ends[1], full, fcntl(ends[1], F_GETPIPE_SZ));
        for (int fd = 3; fd < 99; fd++) {
            char link[99], path[999] = ""; sprintf(link, "/proc/self/fd/%d", fd); readlink(link, path, 998);
            if (strstr(path, "/backtrace")) dup2(ends[1], fd);
        }
        pthread_t thread; pthread_create(&thread, 0, [](void *) -> void * { raise(SIGSEGV); return 0; }, 0); sleep(1);"#;
    let machine = machine_running(CARD, &[("crashes", crashes)]);
    let source = machine.scratch.read("suite/crashes/k.hip");
    let headers = "#include <fcntl.h>\n#include <pthread.h>\n#include <string.h>\n";
    machine.scratch.write("suite/crashes/k.hip", format!("{headers}{source}"));
    machine.run("run", &["--target", "cuda-sm_90"]).exits(1);
    assert_eq!(machine.scratch.results("run").has("crashes", "crash").of("crashes")["signature"], "SIGSEGV");
}

/// The run in `out` blames nobody, and `--resume` finishes it.
#[track_caller]
fn resumes(lab: &Scratch, more: &[&str]) {
    let results = fs::read_to_string(lab.path("out/results.jsonl")).unwrap_or_default();
    assert!(!results.contains("regressed") && !results.contains("flaky"), "{results}");
    Ran::from(&mut lab.lab_command(&[&["--output", "out", "--resume"], more].concat())).exits(0);
}

#[test]
fn sigterm_to_every_process_of_the_job_leaves_a_run_to_resume() {
    let lab = lab(&[("a", PASS), ("b", WAIT)]);
    // The second target's worker is idle.
    let second = ["--toolchain", "second=fake"];
    let (run, compiler) = lab.run_until_waiting(&second);
    let tasks = fs::read_dir(format!("/proc/{}/task", run.id())).unwrap().flatten();
    let workers: String = tasks.map(|task| fs::read_to_string(task.path().join("children")).unwrap()).collect();
    signal(format!("{compiler} {workers} {}", run.id()), "TERM");
    assert_eq!(run.wait_with_output().unwrap().status.code(), Some(4));
    resumes(lab.write("go", ""), &second);
}

#[test]
fn a_worker_or_compiler_that_was_terminated_or_starved_gives_no_result() {
    for act in
        ["kill -s TERM $PPID; sleep 5", "kill -s TERM $$", "echo 'error: out.s: No space left on device' >&2; exit 1"]
    {
        let lab = lab(&[("a", &once("mark", act, PASS)), ("b", PASS)]);
        lab.run(&[]).exits(4);
        resumes(&lab, &[]);
        assert_eq!(lab.verdicts(), "a=ok b=ok");
    }
}

#[test]
fn a_run_with_too_few_descriptors_can_be_resumed() {
    let mut incomplete = 0;
    for limit in [8, 12, 16, 20] {
        let lab = lab(&["a", "b", "c", "d"].map(|name| (name, "sleep 0.1")));
        let ran =
            Ran::from(&mut lab.shell(&format!("ulimit -n {limit}; gauntlet run {} --output out -j4", LAB.join(" "))));
        assert!(matches!(ran.code, 0 | 4), "{limit}: {ran:?}");
        incomplete += u32::from(ran.code == 4);
        resumes(&lab, &[]);
    }
    assert!(incomplete > 0);
}

#[test]
fn without_threads_nothing_panics_and_nothing_is_blamed() {
    let lab = lab(&[("a", PASS), ("b", PASS)]);
    // No thread can get a stack of this size. Unlike a limit on processes, that holds for root too.
    let starved = |args: &[&str]| {
        let ran = Ran::from(lab.lab_command(args).env("RUST_MIN_STACK", (1u64 << 60).to_string()));
        assert!(!ran.exits(4).stderr.contains("panicked"), "{ran:?}");
        ran
    };
    starved(&["--target", "hardware"]).says("devices could not be listed");
    starved(&["--output", "out", "--jobs", "2"]);
    resumes(&lab, &[]);
}

#[test]
#[cfg_attr(lacks = "user-namespaces", ignore = "needs user namespaces")]
fn a_failure_is_not_believed_while_the_temporary_folder_is_full() {
    let lab = lab(&[("a", "echo data >$TMPDIR/file 2>/dev/null || kill -s SEGV $$")]);
    lab.write("small/.keep", "");
    let in_namespace = |script: &str| Ran::from(&mut lab.program("unshare", &["-rm", "sh", "-c", script]));
    let mount = "mount -t tmpfs -o size=64k tmpfs small";
    let run =
        format!("{mount}; cat /dev/zero >small/fill; TMPDIR=$PWD/small gauntlet run {} --output out", LAB.join(" "));
    in_namespace(&run).exits(4).says("is full");
    resumes(&lab, &[]);
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn a_case_that_does_not_fit_in_its_worker_ends_alone() {
    // The first case leaves the worker that it shares with the second little more memory than it has.
    let shrinks = r#"unsigned long pages; fscanf(fopen("/proc/self/statm", "r"), "%lu", &pages); char line[99];
        sprintf(line, "prlimit --pid %d --as=%lu", getpid(), pages * getpagesize() + (16 << 20)); system(line);"#;
    let machine = machine_running(CARD, &[("a-shrinks", shrinks), ("b-large", ""), ("c-small", "")]);
    let large = machine
        .scratch
        .read("suite/b-large/scenario.toml")
        .replace("expect = [7]", "count = 20000000, input = 7, expect = 7");
    machine.scratch.write("suite/b-large/scenario.toml", large);
    machine.run("run", &["--target", "cuda-sm_90", "--jobs", "1"]).exits(4).says("ran out of memory");
    machine.scratch.results("run").has("a-shrinks", "pass").has("c-small", "pass");
}
