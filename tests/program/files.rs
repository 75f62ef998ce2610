//! No command overwrites or deletes a file that it did not write, and none loses work to a kill or to another command.

use std::fs::{self, File};

use crate::fake_llc::{LAB, PASS, crash, lab};
use crate::support::{Ran, Scratch};

const REPORTS: [&str; 5] = ["junit.xml", "results.csv", "failures.csv", "summary.md", "report/index.html"];

fn listing(scratch: &Scratch, folder: &str) -> Vec<String> {
    let find = format!("cd {folder} && find . -type f | sort");
    Ran::from(&mut scratch.shell(&find)).exits(0).stdout.lines().map(|line| line[2..].to_owned()).collect()
}

#[test]
fn report_replaces_its_own_files_and_no_others() {
    let lab = lab(&[("a", &crash("boom")), ("b", PASS)]);
    lab.run(&[]).exits(1);
    let report = |output: &str| lab.gauntlet(&["report", "out", "--output", output]);
    for output in ["copy", "copy", "out"] {
        report(output).says("index.html");
    }
    let others = [
        "<?xml version=\"1.0\"?>\n<testsuites name=\"mine\"/>\n",
        "dEQP-VK.api.smoke.triangle,Pass,0.1\n",
        "dEQP-VK.api.smoke.triangle,Fail\n",
        "## My notes\n",
        "<!doctype html><title>Mine</title>\n",
    ];
    for ((name, text), number) in REPORTS.into_iter().zip(others).zip(0..) {
        let folder = format!("mine{number}");
        lab.write(&format!("{folder}/{name}"), text);
        report(&folder).exits(2).says(name).says("was not written by gauntlet");
        assert_eq!((listing(&lab, &folder), lab.read(&format!("{folder}/{name}"))), (vec![name.into()], text.into()));
    }
}

#[test]
fn overwrite_removes_the_old_run_and_keeps_the_users_files() {
    let lab = lab(&[("a", &crash("boom")), ("b", "echo old code")]);
    lab.run(&[]).exits(1);
    let old: Vec<_> = listing(&lab, "out")
        .into_iter()
        .filter(|name| name.starts_with("logs/") || name.starts_with("code/"))
        .collect();
    assert!(old.len() >= 3, "{old:?}");
    let mine = ["notes.txt", "logs/build.20260101.log", "logs/kept/x.log", "code/patch.txt", "report/mine.html"];
    mine.iter().for_each(|name| _ = lab.write(&format!("out/{name}"), "mine"));

    lab.cases(&[("c", PASS)]).run(&[]).exits(0);
    assert!(mine.iter().all(|name| lab.read(&format!("out/{name}")) == "mine"));
    assert!(listing(&lab, "out").iter().all(|name| !old.contains(name)));

    lab.write("out/summary.md", "My summary").run(&[]).exits(2).says("summary.md");
    assert_eq!((lab.read("out/summary.md").as_str(), lab.verdicts().as_str()), ("My summary", "c=ok"));
}

#[test]
fn another_programs_run_json_or_results_make_no_run() {
    for (name, text) in [("run.json", "{\"format\": 1, \"job\": 7}"), ("results.jsonl", "{\"loss\": 0.5}\n")] {
        let lab = lab(&[("a", PASS)]);
        lab.write(&format!("out/{name}"), text).write("out/logs/train.log", "mine").run(&[]).exits(2).says(name);
        assert_eq!(
            (lab.read(&format!("out/{name}")).as_str(), lab.read("out/logs/train.log").as_str()),
            (text, "mine")
        );
    }
}

#[test]
#[cfg_attr(lacks = "g++", ignore = "needs g++")]
fn an_overwrite_that_is_killed_at_any_deletion_can_be_repeated_or_resumed() {
    let lab = lab(&[("a", "echo note >&2"), ("b", PASS)]);
    // This simulates a kill: the process ends at its Nth deletion in the output folder.
    let killer = r#"#include <signal.h>
        #include <stdlib.h>
        #include <string.h>
        #include <fcntl.h>
        #include <unistd.h>
        int unlink(const char *path) {
            static int count;
            if (!strncmp(path, "out/", 4) && ++count == atoi(getenv("KILL_AT"))) raise(SIGKILL);
            return unlinkat(AT_FDCWD, path, 0);
        }"#;
    Ran::from(&mut lab.write("killer.c", killer).shell("cc -shared -fPIC killer.c -o killer.so")).exits(0);
    lab.run(&[]).exits(0);
    for deletion in 1..=9 {
        let mut killed = lab.lab_command(&["--output", "out", "--overwrite"]);
        Ran::from(killed.env("LD_PRELOAD", lab.path("killer.so")).env("KILL_AT", deletion.to_string())).exits(-1);
        let again = if deletion % 2 == 0 { "--resume" } else { "--overwrite" };
        Ran::from(&mut lab.lab_command(&["--output", "out", again])).exits(0);
        assert_eq!(lab.verdicts(), "a=ok b=ok");
    }
}

#[test]
fn a_folder_that_another_command_holds_is_left_alone() {
    let lab = lab(&[("a", &crash("boom"))]);
    lab.run(&[]).exits(1);
    fs::create_dir(lab.path("held")).unwrap();
    let held = File::open(lab.path("held")).unwrap();
    held.lock().unwrap();
    for call in [&["report", "out"][..], &["repro", "suite/s", LAB[0], LAB[1]], &["reduce", "suite/s", LAB[0], LAB[1]]]
    {
        lab.gauntlet(&[call, &["--output", "held"]].concat()).exits(2).says("is in use");
    }
    assert!(listing(&lab, "held").is_empty());
}

#[test]
fn pack_and_the_manual_pages_replace_only_their_own() {
    let scratch = Scratch::new();
    let pack = |output| scratch.gauntlet(&["pack", "--target", "spirv-tools", "--output", output]);
    Ran::from(&mut scratch.write("thesis", "mine").shell("tar czf mine.tar.gz thesis")).exits(0);
    for name in ["thesis", "mine.tar.gz"] {
        let before = fs::read(scratch.path(name)).unwrap();
        pack(name).exits(2).says("is not a pack");
        assert_eq!(fs::read(scratch.path(name)).unwrap(), before);
    }
    for name in ["p.tar", "p.tar", "p.tgz", "p.tgz"] {
        pack(name).exits(0);
    }

    let man = || scratch.gauntlet(&["completions", "--man", "man"]);
    man().exits(0);
    man().exits(0);
    scratch.write("man/gauntlet-run.1", ".TH gauntlet-run 1\nAnother program's page\n");
    man().exits(2).says("gauntlet-run.1: was not written by gauntlet");
    assert!(scratch.read("man/gauntlet-run.1").contains("Another program"));
}

#[test]
fn new_finishes_a_folder_that_was_cut_short_and_keeps_an_edited_source() {
    let scratch = Scratch::new();
    scratch.gauntlet(&["new", "s"]).exits(0);
    fs::remove_file(scratch.path("s/scenario.toml")).unwrap();
    scratch.gauntlet(&["new", "s"]).exits(0);
    fs::remove_file(scratch.path("s/scenario.toml")).unwrap();
    scratch.write("s/kernel.cl", "mine").gauntlet(&["new", "s"]).exits(2).says("kernel.cl: is there already");
    assert_eq!(scratch.read("s/kernel.cl"), "mine");
}

#[test]
#[cfg_attr(lacks = "user-namespaces", ignore = "needs user namespaces")]
fn a_full_disk_is_an_incomplete_result_for_every_command() {
    let lab = lab(&[("a", &crash("boom"))]);
    lab.run(&[]).exits(1);
    let run = format!("run {} --output full/x", LAB.join(" "));
    for call in [
        &run,
        "report out --output full/x",
        "merge out --output full/x",
        "repro suite/s --toolchain fake=fake --output full/x",
        "reduce suite/s --toolchain fake=fake --output full/x",
        "new full/x",
        "completions --man full/x",
        "pack --target spirv-tools --output full/x.tar",
    ] {
        let script =
            format!("mkdir -p full && mount -t tmpfs -o size=4k tmpfs full && echo >full/fill && gauntlet {call}");
        Ran::from(&mut lab.program("unshare", &["-rm", "sh", "-c", &script])).exits(4).says("No space left");
    }
}
