//! `gauntlet merge`, and the job templates in `ci/`.

use std::fs;

use crate::support::{Ran, Scratch, repository};

/// Twelve tests, of which llvm-20 refuses one.
fn lab() -> Scratch {
    let scratch = Scratch::new();
    let scenario = r#"
        title = "Stores"
        case = [
            { name = "store", source = "store.ll", matrix.N = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11] },
            { name = "typo", source = "typo.ll" },
        ]"#;
    let store =
        "define amdgpu_kernel void @k(ptr addrspace(1) %p) {\n  store i32 ${N}, ptr addrspace(1) %p\n  ret void\n}\n";
    scratch
        .write("suite/s/scenario.toml", scenario)
        .write("suite/s/store.ll", store)
        .write("suite/s/typo.ll", "defne\n");
    scratch
}

const PLAN: &str = "--suite suite --target llvm-20 --jobs 1";

fn shell(scratch: &Scratch, script: &str) -> Ran {
    Ran::from(&mut scratch.shell(script))
}

/// A run's results but for their times, with the contents of each file in place of its name.
fn facts(scratch: &Scratch, run: &str) -> Vec<String> {
    let facts = scratch.results(run).0.into_iter().map(|result| {
        let files = result["files"].as_object().into_iter().flatten();
        let files = files.map(|(role, name)| (role, scratch.read(&format!("{run}/{}", name.as_str().unwrap()))));
        let files: Vec<_> = files.map(|(role, text)| if role == "log" { role.clone() } else { text }).collect();
        let fields =
            ["test", "outcome", "phase", "depth", "signature", "verdict", "code_digest"].map(|field| &result[field]);
        format!("{fields:?} {files:?}")
    });
    let mut facts: Vec<_> = facts.collect();
    facts.sort();
    facts
}

#[test]
#[cfg_attr(any(lacks = "sbatch", lacks = "root"), ignore = "needs sbatch and root")]
fn four_shards_on_slurm_equal_one_whole_run() {
    let scratch = lab();
    let isolated = |arguments: &[&str]| {
        let mut command = scratch.program("unshare", &["--net", "--pid", "--fork", "--kill-child", "--mount-proc"]);
        Ran::from(command.args(arguments))
    };
    shell(&scratch, &format!("gauntlet run {PLAN} --output whole")).exits(1);
    let [cluster, template] = ["tests/program/one-node-slurm", "ci/slurm"].map(repository);
    let submit = [&[&*cluster, &template, "4", "the lab"], &PLAN.split(' ').collect::<Vec<_>>()[..]].concat();
    isolated(&submit).says("from 4 shards").exits(1);
    assert_eq!(facts(&scratch, "the lab/merged"), facts(&scratch, "whole"));
    assert!(facts(&scratch, "whole").len() >= 12);
    assert_eq!(scratch.read("the lab/merged/failures.csv"), "s/typo.ll@llvm-20,Fail\n");
    Ran::from(&mut scratch.program(&template, &["4", "the lab"])).exits(2).says("name a new folder");
}

#[test]
fn merge_passes_only_every_shard_of_one_plan() {
    let scratch = lab();
    let run = |filter: &str, shard: &str, output: &str| {
        shell(&scratch, &format!("gauntlet run {filter} {PLAN} --shard {shard} --output {output}")).exits(0);
    };
    let merge = |runs: &str, output: &str| shell(&scratch, &format!("gauntlet merge {runs} --output {output}"));
    run("store-1", "1/2", "one");
    run("store-1", "2/2", "two");
    merge("two one", "all").exits(0).says("from 2 shards");
    merge("two one", "all").exits(2).says("not empty");

    merge("one", "half").exits(4).says("2/2");
    assert!(scratch.read("half/summary.md").contains("incomplete"));
    scratch.gauntlet(&["compare", "one", "half"]).exits(4).says("2/2");
    merge("half", "half-again").exits(4).says("2/2");
    merge("one never-ran", "died").exits(4).says("never-ran holds no run");
    merge("never-ran", "none").exits(4).says("every shard is missing");
    merge("one one", "twice").exits(2).says("give each shard once");
    scratch.gauntlet(&["report", "one", "two", "--output", "report"]).exits(2).says("gauntlet merge");

    run("store-2", "2/2", "other-filter");
    merge("one other-filter", "mixed").exits(2).says("select other tests");
    run("store-1", "2/3", "other-count");
    merge("one other-count", "mixed").exits(2).says("another number of shards");
    scratch.write("known/llvm-20.toml", "");
    for (name, before, after, why) in [
        ("timeout", "", "--timeout 50", "--timeout differs"),
        ("expectations", "", "--expectations known", "its expectations differ"),
        ("variable", "GAUNTLET_COMPILER_MEMORY=900", "", "GAUNTLET_COMPILER_MEMORY differs"),
    ] {
        shell(&scratch, &format!("{before} gauntlet run store-1 {PLAN} --shard 2/2 --output {name} {after}")).exits(0);
        merge(&format!("one {name}"), "mixed").exits(2).says(why);
    }
    let manifest = scratch.read("two/run.json");
    scratch.write("two/run.json", manifest.replace("\"20.", "\"20.9"));
    merge("one two", "mixed").exits(2).says("run all on one build");
    scratch.write("suite/s/store.ll", scratch.read("suite/s/store.ll") + "; edited\n");
    run("store-1", "2/2", "other-suite");
    merge("one other-suite", "mixed").exits(2).says("the suite has changed");
    assert!(!scratch.path("mixed").exists());
}

#[test]
#[cfg_attr(lacks = "doubles", ignore = "needs g++ and libamdhip64-dev")]
fn merge_takes_any_card_of_one_kind_but_no_other_kind_or_build() {
    let machine = crate::cards::machine("", &["a", "b", "c", "d", "e", "f"]);
    let scratch = &machine.scratch;
    scratch.write("lab.toml", "[[target]]\nname = 'own'\napi = 'cuda'\n");
    let shard = |shard: &str, cards: &str, output: &str| {
        let mut run = machine.run_command(output, &["--config", "lab.toml", "--target", "own", "--shard", shard]);
        Ran::from(run.env("DOUBLE_CARDS", cards)).exits(0);
    };
    shard("1/2", "sm_90@0000:04:00.0", "one");
    shard("2/2", "sm_90@0000:07:00.0", "same");
    shard("2/2", "sm_70@0000:04:00.0", "other");
    scratch.gauntlet(&["merge", "one", "same", "--output", "merged"]).exits(0);
    scratch.gauntlet(&["merge", "one", "other", "--output", "mixed"]).exits(2).says("own ran on");
    scratch.write("same/run.json", scratch.read("same/run.json").replace("\"build\": \"", "\"build\": \"0"));
    scratch.gauntlet(&["merge", "one", "same", "--output", "mixed"]).exits(2).says("though its version has not");
}

#[test]
#[cfg_attr(lacks = "actionlint", ignore = "needs actionlint")]
fn the_github_template_passes_actionlint() {
    Ran::from(&mut Scratch::new().program("actionlint", &[&repository("ci/github-actions.yml")])).exits(0);
}

/// No GitHub or GitLab runs here, so their jobs' commands are run with the variables that each would set.
#[test]
fn the_commands_of_the_github_and_gitlab_templates_gate_a_plan() {
    for (template, index, count) in
        [("github-actions", "SHARD", "SHARDS"), ("gitlab-ci", "CI_NODE_INDEX", "CI_NODE_TOTAL")]
    {
        let text = fs::read_to_string(repository(&format!("ci/{template}.yml"))).unwrap();
        let command = |start: &str, lines| text[text.find(start).unwrap()..].lines().take(lines).collect::<String>();
        let scratch = lab();
        fs::create_dir(scratch.path("expectations")).unwrap();
        let run = command("gauntlet run", 2).replace("--require hardware", &format!("store-1 {PLAN}"));
        shell(&scratch, &format!("{count}=2; for {index} in 1 2; do {run} || exit; done")).exits(0);
        shell(&scratch, &command("gauntlet merge", 1)).exits(0).says("from 2 shards");
        for path in text.split([' ', '\n']).filter(|word| word.starts_with("merged/")) {
            assert!(scratch.path(path).exists(), "{template} names {path}");
        }
    }
}
