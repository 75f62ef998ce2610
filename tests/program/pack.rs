//! `gauntlet pack`.

use crate::support::{Ran, Scratch};

const SCENARIO: &str =
    "title = 'T'\n[[case]]\nname = 'sound'\nsource = 'a.comp'\n[[case]]\nname = 'broken'\nsource = 'b.comp'";

fn with_suite() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("lab's suite/include/version.h", "#version 450\n").write("lab's suite/s/scenario.toml", SCENARIO);
    scratch.write("lab's suite/s/a.comp", "#include \"../include/version.h\"\nvoid main() {}");
    scratch.write("lab's suite/s/b.comp", "#version 450\nnonsense");
    scratch.write("known/spirv-tools.toml", "[[known]]\ntest = 's/broken.*'\noutcome = 'rejected'\nreason = 'a test'");
    scratch
}

#[test]
#[cfg_attr(lacks = "user-namespaces", ignore = "needs user namespaces")]
fn a_pack_runs_from_any_folder_with_no_network_rust_or_root() {
    let (home, lab) = (with_suite(), Scratch::new());
    let archive = lab.path("pack.tar.gz").display().to_string();
    let own = ["--suite", "lab's suite", "--suite", "builtin", "--expectations", "builtin", "--expectations", "known"];
    Ran::from(home.command(&["pack", "--output", &archive, "--target", "spirv-tools"]).args(own))
        .exits(0)
        .says("spirv-tools");
    drop(home);
    // The inner namespace has no capability, and its user is not root.
    let script = r#"mkdir -p "a b" && tar -xzf pack.tar.gz -C "a b" && exec unshare -rn unshare --map-user=1000 --map-group=1000 \
        env -i HOME="$PWD/home" PATH=/usr/bin:/bin "a b/gauntlet-pack/run" stack-array/nested "$@""#;
    let run = |args: &[&str]| Ran::from(lab.program("sh", &["-c", script, "sh"]).args(args));
    run(&["s/sound", "s/broken", "--target", "spirv-tools", "--output", "run"]).exits(0);
    let results = lab.results("run");
    results.has("s/sound", "pass").has("memory/stack-array/nested-3x5.comp", "pass");
    assert_eq!(results.of("s/broken")["verdict"], "known");
    run(&["--target", "llvm-22", "--output", "other"]).exits(4).says("llvm-22 is not in the cache");
}

#[test]
fn a_pack_that_could_not_work_is_refused_and_leaves_no_file() {
    let scratch = with_suite();
    let pack = |args: &[&str]| Ran::from(scratch.command(&["pack", "--target", "spirv-tools"]).args(args));
    pack(&["--output", "out/p.tar", "--suite", "lab's suite/s"]).exits(2).says("outside its folder").says("version.h");
    pack(&["--output", "out/p.tar", "--target", "lvm-21"]).exits(2).says("did you mean `llvm-21`?");
    pack(&["--output", "out/p.zip"]).exits(2).says(".tar");
    pack(&["--output", "known/spirv-tools.toml/p.tar"]).exits(4).says("cannot be written");
    assert!(!scratch.path("out").exists());
}
