//! The pinned glslang and SPIRV-Tools as libraries, which must do just what their programs do.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::doubles::build;
use crate::fetch::folder_of;
use crate::support::{Ran, Scratch};

fn log_of(scratch: &Scratch, run: &str, result: &Value) -> String {
    scratch.read(&format!("{run}/{}", result["files"]["log"].as_str().unwrap()))
}

#[test]
fn the_libraries_make_the_code_that_the_programs_make() {
    let scratch = Scratch::new();
    let programs = folder_of(scratch.gauntlet(&["fetch", "spirv-tools"]).exits(0)).join("bin");
    scratch.write("none/README", "");
    scratch.gauntlet(&["run", "--tag=quick", "--expectations=none", "--output=libraries", "--target=spirv-tools"]);
    let libraries = scratch.results("libraries").0;
    let cases =
        libraries.iter().map(|result| result["test"].as_str().unwrap().replace("@spirv-tools", "@glslang-system"));
    let mut system = scratch.command(&["run", "--expectations", "none", "--output", "programs"]);
    Ran::from(
        system.args(["--target", "glslang-system"]).args(cases).env("GAUNTLET_NO_PINS", "1").env("PATH", programs),
    )
    .says("glslang-system");
    let programs = scratch.results("programs");

    let mut by_library = 0;
    for ours in &libraries {
        let theirs = programs.of(&ours["test"].as_str().unwrap().replace("@spirv-tools", "@"));
        if ours["outcome"] != "skip" {
            assert!(!log_of(&scratch, "programs", theirs).contains("by its library"));
            by_library += usize::from(!log_of(&scratch, "libraries", ours).contains("$ "));
            assert_eq!(
                [&ours["outcome"], &ours["code_digest"]],
                [&theirs["outcome"], &theirs["code_digest"]],
                "{ours}"
            );
        }
    }
    assert!(by_library >= 20, "{by_library}");
}

#[test]
#[cfg_attr(lacks = "g++", ignore = "needs g++")]
fn a_library_that_crashes_or_hangs_fails_only_its_test() {
    let scratch = Scratch::new();
    let archives = folder_of(scratch.gauntlet(&["fetch", "spirv-tools"]).exits(0)).join("../../archives");
    fs::create_dir(scratch.path("cache")).unwrap();
    std::os::unix::fs::symlink(archives, scratch.path("cache/archives")).unwrap();
    let own_cache = |mut command: Command| Ran::from(command.env("GAUNTLET_CACHE", scratch.path("cache")));
    let pin = folder_of(own_cache(scratch.command(&["fetch", "spirv-tools"])).exits(0));

    // The program loads this library by another name. The size must stay, or the pin would be installed again.
    let limits = pin.join("lib/libglslang-default-resource-limits.so");
    let size = fs::metadata(&limits).unwrap().len();
    fs::remove_file(&limits).unwrap();
    build("faulty-glslang.cpp", &limits, &pin, &[]);
    fs::File::options().write(true).open(&limits).unwrap().set_len(size).unwrap();

    let shader = "#version 450\nvoid main() {}\n";
    scratch.write("s/a.comp", shader).write("s/b.comp", shader);
    scratch.write(
        "s/scenario.toml",
        "title = 't'\n[[case]]\nname = 'a'\nsource = 'a.comp'\n[[case]]\nname = 'b'\nsource = 'b.comp'\n",
    );
    let run = |fault: &str| {
        let mut run = scratch.command(&["run", "--suite", "s", "--target", "spirv-tools", "--jobs", "1"]);
        run.args(["--output", fault, "--timeout", if fault == "hang" { "1" } else { "60" }]).env("FAULT", fault);
        own_cache(run)
    };
    run("crash").exits(1);
    for result in &scratch.results("crash").has("/a.comp", "crash").has("/b.comp", "crash").0 {
        let log = log_of(&scratch, "crash", result);
        assert!(log.contains("the fake aborts") && log.contains("\n$ "), "{log}");
    }
    run("hang").exits(1);
    scratch.results("hang").has("/a.comp", "hang").has("/b.comp", "hang");
}
