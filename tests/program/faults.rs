//! Faults around the harness. None loses a finished result, and none ends in a green gate.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use crate::fake_llc::{LAB, PASS, WAIT, crash, eventually, is_running, lab, signal, status};
use crate::support::{Ran, Scratch};

#[test]
fn an_earlier_run_is_never_overwritten_unasked() {
    let lab = lab(&[("a", PASS)]);
    lab.run(&[]).exits(0);
    lab.write("out/notes.txt", "mine").cases(&[("b", PASS)]);
    Ran::from(&mut lab.lab_command(&["--output", "out"])).exits(2).says("holds an earlier run");
    assert_eq!(lab.verdicts(), "a=ok");
    lab.run(&[]).exits(0);
    assert_eq!((lab.verdicts(), lab.read("out/notes.txt")), ("b=ok".into(), "mine".into()));
}

#[test]
fn a_second_run_is_kept_out_of_a_folder_in_use() {
    let lab = lab(&[("a", PASS), ("b", WAIT)]);
    let (mut first, _) = lab.run_until_waiting(&[]);
    lab.run(&[]).exits(2).says("in use by another run");
    signal(first.id(), "INT");
    first.wait().unwrap();
    assert_eq!(lab.verdicts(), "a=ok");
}

#[test]
fn an_unwritable_output_is_refused_before_any_test() {
    let lab = lab(&[("a", ": >ran")]);
    // Permissions would not stop root.
    Ran::from(&mut lab.write("file", "").lab_command(&["--output", "file/out"]))
        .exits(2)
        .says("file/out: cannot be written");
    assert!(!lab.path("ran").exists());
}

#[test]
fn a_full_disk_stops_the_run_and_it_can_be_resumed() {
    let names: Vec<_> = (0..100).map(|number| format!("case{number}")).collect();
    let lab = lab(&names.iter().map(|name| (name.as_str(), "echo >>tries")).collect::<Vec<_>>());
    // Past this limit on a file's size, a write is cut short and then fails, as on a full disk.
    let limited = format!("trap '' XFSZ; ulimit -f 8; gauntlet run {} --output out --jobs 1", LAB.join(" "));
    Ran::from(&mut lab.shell(&limited)).exits(4).says("results.jsonl: cannot be written");
    assert!((10..90).contains(&lab.read("tries").len()));
    Ran::from(&mut lab.lab_command(&["--output", "out", "--resume"])).exits(0);
    assert_eq!(lab.results("out").0.len(), 100);
    assert!(lab.read("tries").len() <= 101, "only the result that could not be written is repeated");
}

#[test]
fn a_closed_pipe_costs_no_result() {
    let lab = lab(&[("a", PASS), ("b", PASS)]);
    let closed = || std::io::pipe().unwrap().1;
    let ended = lab.lab_command(&["--output", "out"]).stdout(closed()).stderr(closed()).status().unwrap();
    assert_eq!((ended.code(), lab.verdicts().as_str()), (Some(4), "a=ok b=ok"));
    Ran::from(lab.command(&[&["list"], &LAB[..]].concat()).stdout(closed())).exits(0);
}

#[test]
fn a_worker_killed_in_a_test_costs_only_that_attempt() {
    let lab = lab(&[("a", WAIT), ("b", PASS)]);
    let (run, compiler) = lab.run_until_waiting(&[]);
    lab.write("go", "");
    signal(status(compiler, "PPid").unwrap(), "KILL");
    assert_eq!(run.wait_with_output().unwrap().status.code(), Some(1));
    assert_eq!(lab.verdicts(), "a=flaky b=ok");
    assert!(lab.results("out").of("s/a")["signature"].as_str().unwrap().contains("SIGKILL"));
    eventually("its compiler is gone", || !is_running(compiler));
}

#[test]
fn a_worker_killed_between_tests_is_blamed_on_no_test() {
    let kill_the_last =
        "if [ -e worker ]; then read -r pid <worker; kill -s KILL $pid; sleep 0.2; else echo $PPID >worker; fi";
    let lab = lab(&[("a", kill_the_last)]);
    lab.run(&["--toolchain", "second=fake", "--jobs", "1"]).exits(1).says("a worker died between tests, after s/a.ll@");
    assert_eq!(lab.verdicts(), "a=ok a=ok");
}

/// Stands in for a process that is stuck in the kernel: its parent cannot reap one that another process traces.
const TRACER: &str = "#include <stdlib.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <unistd.h>
int main(int argc, char **argv) {
    puts(ptrace(PTRACE_SEIZE, atoi(argv[1]), 0, 0) ? \"no\" : \"yes\");
    fclose(stdout);
    return getchar() != EOF;
}";

#[test]
fn a_worker_that_cannot_be_reaped_is_left_behind() {
    let lab = lab(&[("a", WAIT), ("b", PASS)]);
    Ran::from(&mut lab.write("tracer.c", TRACER).program("cc", &["tracer.c", "-o", "tracer"])).exits(0);
    let (run, compiler) = lab.run_until_waiting(&["--timeout", "3"]);
    let worker = status(compiler, "PPid").unwrap();
    let mut tracer = lab.program("./tracer", &[&worker]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let is_traced = std::io::read_to_string(tracer.stdout.take().unwrap()).unwrap() == "yes\n";
    assert_eq!(run.wait_with_output().unwrap().status.code(), Some(1));
    tracer.wait().unwrap();
    let results = lab.results("out");
    let log = results.has("s/a", "hang").has("s/b", "pass").of("s/a")["files"]["log"].as_str().unwrap();
    // Some systems let only root trace a process that is not its child.
    assert_eq!(lab.read(&format!("out/{log}")).contains("was left behind"), is_traced);
}

/// A fake Vulkan loader that does something when it is loaded.
fn run_with_loader(body: &str) -> Ran {
    let scratch = Scratch::new();
    let includes = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n";
    scratch.write("loader.c", format!("{includes}__attribute__((constructor)) static void loaded(void) {{ {body} }}"));
    Ran::from(&mut scratch.program("cc", &["-shared", "-fPIC", "loader.c", "-o", "libvulkan.so.1"])).exits(0);
    Ran::from(scratch.command(&["run", "--target", "vulkan-any-card"]).env("LD_LIBRARY_PATH", scratch.path("")))
}

#[test]
fn a_driver_that_fails_while_it_lists_devices_fails_the_run() {
    for body in ["abort();", "exit(0);", "for (int fd = 0; fd < 256; fd++) close(fd); sleep(5);"] {
        run_with_loader(body).exits(1).says("a driver failed while listing its vulkan devices: crash");
    }
}

/// Makes a worker's driver chatter on standard output, and close descriptors when it is asked to build `closes`.
const MEDDLER: &str = r#"#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <dlfcn.h>
void *dlsym(void *library, const char *name);
static void *(*create)(void *, unsigned, const char **, const size_t *, int *);
static void *meddle(void *context, unsigned count, const char **sources, const size_t *lengths, int *error) {
    printf("{\"chatter\": 1}\n");
    if (memmem(sources[0], lengths ? lengths[0] : strlen(sources[0]), "closes", 6))
        for (int fd = 0; fd < 256; fd++) close(fd);
    return create(context, count, sources, lengths, error);
}
void *dlsym(void *library, const char *name) {
    void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    void *found = real(library, name);
    if (!found || strcmp(name, "clCreateProgramWithSource")) return found;
    create = found;
    return meddle;
}"#;

#[test]
#[cfg_attr(any(lacks = "g++", lacks = "oclgrind"), ignore = "needs g++ and oclgrind")]
fn a_driver_that_prints_or_closes_descriptors_costs_only_its_own_test() {
    let scratch = Scratch::new();
    Ran::from(
        &mut scratch.write("meddler.c", MEDDLER).program("cc", &["-shared", "-fPIC", "meddler.c", "-o", "meddler.so"]),
    )
    .exits(0);
    let icd = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
    let preload = scratch.path("meddler.so");
    scratch.write(
        "config.toml",
        format!("[[target]]\nname = 'odd'\napi = 'opencl'\nicd = '{icd}'\nenv.LD_PRELOAD = {preload:?}\n"),
    );
    let mut scenario = String::from("title = 't'\n");
    for name in ["closes", "prints"] {
        scenario += &format!(
            "[[case]]\nname = '{name}'\nsource = '{name}.cl'\nthreads = [1]\narg = [{{ type = 'u32', expect = [7] }}]\n"
        );
        scratch.write(&format!("suite/s/{name}.cl"), format!("kernel void {name}(global uint *out) {{ *out = 7; }}"));
    }
    scratch.write("suite/s/scenario.toml", scenario);
    let ran = scratch.gauntlet(&[
        "run",
        "--config",
        "config.toml",
        "--target",
        "odd",
        "--suite",
        "suite",
        "--output",
        "out",
        "-j",
        "1",
    ]);
    assert!(!ran.exits(1).stdout.contains("chatter"));
    let results = scratch.results("out");
    let log = results.has("closes", "crash").has("prints", "pass").of("prints")["files"]["log"].as_str().unwrap();
    assert!(scratch.read(&format!("out/{log}")).contains("chatter"));
}

/// Of each 100 tests, 3 crash their compiler, 1 kills its worker and 1 hangs. `GAUNTLET_SOAK` sets their number.
#[test]
fn a_soak_blames_no_innocent_test_and_leaks_nothing() {
    let tests: usize = std::env::var("GAUNTLET_SOAK").map_or(1000, |tests| tests.parse().unwrap());
    let acts =
        format!("case ${{N % 100}} in 7|41|77) {};; 23) kill -s SEGV $PPID;; 59) exec sleep 600;; esac", crash("boom"));
    let lab = lab(&[("n", &acts)]);
    let numbers: Vec<_> = (0..tests).collect();
    lab.write("suite/s/scenario.toml", format!("{}matrix.N = {numbers:?}\n", lab.read("suite/s/scenario.toml")));
    let mut command = lab.lab_command(&["--output", "out", "--timeout", "2", "--jobs", "8"]);
    let mut run = command
        .env("TMPDIR", lab.write("temporary/.keep", "").path("temporary"))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();

    let entries = |folder: String| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let (pid, mut descriptors, mut workers, mut memory) = (run.id(), 0, 0, BTreeMap::new());
    while run.try_wait().unwrap().is_none() {
        descriptors = descriptors.max(entries(format!("/proc/{pid}/fd")).count());
        let children =
            entries(format!("/proc/{pid}/task")).filter_map(|task| fs::read_to_string(task.join("children")).ok());
        workers = workers.max(children.map(|children| children.split_whitespace().count()).sum());
        let done =
            fs::read(lab.path("out/results.jsonl")).unwrap_or_default().iter().filter(|&&byte| byte == b'\n').count();
        if let Some(resident) = status(pid, "VmRSS").filter(|_| (tests / 4..tests).contains(&done)) {
            memory.insert(done, resident.parse::<usize>().unwrap());
        }
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    eprintln!(
        "at most {descriptors} descriptors and {workers} workers; kB by tests done: {:?} to {:?}",
        memory.first_key_value(),
        memory.last_key_value()
    );
    assert!(descriptors < 100 && workers <= 24);
    if let (Some(early), Some(late)) = (memory.first_key_value(), memory.last_key_value()) {
        // Each result is kept for the report, at about a kilobyte.
        assert!(late.1.saturating_sub(*early.1) < 8000 + 2 * (late.0 - early.0));
    }
    assert_eq!(entries(lab.path("temporary").display().to_string()).count(), 1);

    let results = lab.results("out").0;
    assert_eq!(results.len(), tests);
    for result in results {
        let number: usize = result["test"].as_str().unwrap().split(['-', '.']).nth(1).unwrap().parse().unwrap();
        let outcome = match number % 100 {
            7 | 23 | 41 | 77 => "crash",
            59 => "hang",
            _ => "pass",
        };
        assert_eq!(result["outcome"], outcome, "{result}");
    }
}

#[test]
fn files_that_are_no_runs_are_never_written_over() {
    let lab = lab(&[("a", PASS)]);
    lab.write("out/code/main.c", "mine").run(&[]).exits(2).says("holds `code`");
    assert_eq!(lab.read("out/code/main.c"), "mine");
}

#[test]
fn time_in_which_the_run_was_suspended_is_not_the_tests() {
    let lab = lab(&[("a", "echo $$ >pid; mv pid waiting; until [ -e go ]; do sleep 0.05; done")]);
    let (run, _) = lab.run_until_waiting(&["--timeout", "3"]);
    signal(run.id(), "STOP");
    std::thread::sleep(std::time::Duration::from_secs(4));
    signal(run.id(), "CONT");
    std::thread::sleep(std::time::Duration::from_millis(200));
    lab.write("go", "");
    assert!(run.wait_with_output().unwrap().status.success());
}

#[test]
fn a_driver_that_eats_memory_while_it_compiles_is_stopped() {
    let scratch = Scratch::new();
    // Each level doubles what the preprocessor makes of the last.
    let macros: String = (1..=40).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)).collect();
    scratch.write("big.cl", format!("#define M0 *out += 1;\n{macros}kernel void k(global int *out) {{ M40 }}\n"));
    let mut run = scratch.command(&["run", "--suite", "big.cl", "--target", "pocl-7"]);
    Ran::from(run.env("GAUNTLET_COMPILER_MEMORY", "400")).exits(1).says("crash: stopped at the memory limit");
}

#[test]
fn a_known_hang_starts_before_the_short_tests() {
    let lab = lab(&[("a", PASS)]);
    let scenario = lab.read("suite/s/scenario.toml");
    for name in ["t", "u", "v", "z"] {
        let line =
            if name == "z" { "; : >hanging; exec sleep 600\n" } else { "; sleep 0.5; [ -e hanging ] || : >early\n" };
        lab.write(&format!("suite/{name}/scenario.toml"), &scenario).write(&format!("suite/{name}/a.ll"), line);
    }
    lab.write("known/fake.toml", "[[known]]\ntest = 'z/a.ll'\noutcome = 'hang'\nreason = 'r'\n");
    lab.run(&["--jobs", "2", "--timeout", "3"]).exits(0);
    assert!(lab.path("hanging").exists() && !lab.path("early").exists());
}
