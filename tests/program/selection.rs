//! The flags of daily work: which tests run, how often, and when a run stops.

use crate::fake_llc::{LAB, PASS, SKIP, WAIT, crash, lab, once, signal};
use crate::support::{Ran, Scratch};

fn listed(scratch: &Scratch, flags: &[&str]) -> Vec<String> {
    scratch.gauntlet(&[&["list"], flags].concat()).exits(0).stdout.lines().map(str::to_owned).collect()
}

#[test]
fn run_and_list_take_the_same_tests() {
    let lab = lab(&[("a", PASS), ("b", PASS), ("c", PASS)]);
    lab.write("list.txt", "\u{feff}# Two of them\r\n\r\n  s/a.ll  \r\n\"s/c.ll@fake\",Fail\r\n");
    lab.write("elsewhere.csv", "s/b.ll@llvm-20,Crash\n");
    for (flags, verdicts) in [
        (&["--exclude", "b.ll", "--repeat", "2", "--max-failures", "1", "--label", "x"][..], "a=ok c=ok"),
        (&["s/*", "--exclude", "s/[ab]*"], "c=ok"),
        (&["--test-list", "list.txt"], "a=ok c=ok"),
        (&["--test-list", "list.txt", "--exclude", "a.ll"], "c=ok"),
        (&["--test-list", "elsewhere.csv"], "b=ok"),
        (&["--target", "fa?e"], "a=ok b=ok c=ok"),
    ] {
        lab.run(flags).exits(0);
        assert_eq!(lab.verdicts(), verdicts, "{flags:?}");
        let names: Vec<_> = verdicts.split(' ').map(|it| format!("s/{}.ll@fake", &it[..1])).collect();
        assert_eq!(listed(&lab, &[&LAB[..], flags].concat()), names);
    }
    lab.write("empty.txt", "# nothing\n").run(&["--test-list", "empty.txt"]).exits(1).says("names no test");
    lab.write("mixed.txt", "s/a.ll@llvm-20\ns/b.ll\n");
    lab.gauntlet(&["run", "--suite", "suite", "--test-list", "mixed.txt"])
        .exits(2)
        .says("mixed.txt:2: `s/b.ll` has no @");
    lab.write("typo.txt", "s/a.ll\ns/d.ll\n").run(&["--test-list", "typo.txt"]).exits(1).says("typo.txt:2: `s/d.ll`");
    lab.run(&["--test-list", "absent.txt"]).exits(2);
    lab.run(&["--exclude", ""]).exits(2);
    lab.run(&["--exclude", "zzz"]).exits(0).says("--exclude zzz matches no test");
    lab.run(&["--target", "nothing-*"]).exits(2).says("matches no target");
    lab.run(&["--tag", "fast"]).exits(1).says("no scenario has the tag `fast`");
    lab.write("suite/t/scenario.toml", "title = 't'\ntags = ['fast']\n[[case]]\nname = 'd'\nsource = '../s/a.ll'\n");
    assert_eq!(listed(&lab, &[&LAB[..], &["--tag", "fast"]].concat()), ["t/d.ll@fake"]);
}

#[test]
fn a_fraction_is_the_same_on_every_target_and_a_glob_names_several() {
    let scratch = Scratch::new();
    let cases = |target: &str, fraction| -> Vec<_> {
        let names = listed(&scratch, &["*.ll.*", "--target", target, "--fraction", fraction]);
        names.iter().map(|name| name.split('@').next().unwrap().to_owned()).collect()
    };
    let (part, whole) = (cases("llvm-20", "6"), cases("llvm-20", "1"));
    assert_eq!(part, cases("llvm-21", "6"));
    assert!((whole.len() / 8..whole.len() / 4).contains(&part.len()), "{} of {}", part.len(), whole.len());
    let on_emulator = listed(&scratch, &["mul24-high-half", "--target", "llvm-2[01]+emulator"]);
    let mut targets: Vec<_> = on_emulator.iter().map(|name| name.split_once('@').unwrap().1).collect();
    targets.dedup();
    assert_eq!(targets, ["llvm-20+emulator", "llvm-21+emulator"]);
}

#[test]
fn the_failures_of_a_run_are_run_again_and_a_part_neither_loses_nor_hides_a_baseline() {
    let lab = lab(&[("a", PASS), ("b", &crash("boom")), ("c", PASS)]);
    Ran::from(&mut lab.lab_command(&["--output", "first"])).exits(1);
    lab.run(&["--failed-in", "first"]).exits(1);
    assert_eq!(lab.verdicts(), "b=regressed");

    lab.gauntlet(&["accept", "first", "--expectations", "known", "--reason", "r"]).exits(0);
    lab.cases(&[("a", PASS), ("b", &crash("boom"))]).run(&["--exclude", "c.ll"]).exits(0);
    lab.run(&["--exclude", "a.ll"]).exits(1).says("the test is gone");
    assert_eq!(lab.verdicts(), "b=known c=regressed");
}

#[test]
fn repeat_gives_the_failure_rate() {
    let every_fourth = format!("echo >>count; if [ $(($(wc -l <count) % 4)) = 0 ]; then {}; fi", crash("boom"));
    let lab = lab(&[("always", &crash("x")), ("flake", &every_fourth), ("never", PASS), ("skip", SKIP)]);
    let ran = lab.run(&["--repeat", "12"]);
    ran.exits(1).says("3 of 12 (25.0%)  flaky      s/flake.ll@fake").says("1 test passed all 12 times");
    assert_eq!(lab.verdicts(), "always=regressed flake=flaky never=ok skip=skipped");
    assert_eq!(lab.read("count").len(), 12);
    let failures = |case| lab.results("out").of(case)["repeats"]["failures"].as_u64();
    assert_eq!(["always", "flake", "never", "skip"].map(failures), [Some(12), Some(3), Some(0), None]);
    assert!(ran.stdout.contains("--repeat 12") && !ran.stdout.contains("only after other tests"), "{ran:#?}");
}

#[test]
fn an_interrupted_repeat_keeps_the_failures_that_it_saw() {
    let lab = lab(&[("a", &once("mark", &crash("boom"), WAIT))]);
    let (mut run, _) = lab.run_until_waiting(&["--repeat", "1000"]);
    signal(run.id(), "INT");
    assert_eq!(run.wait().unwrap().code(), Some(1));
    assert_eq!(lab.results("out").of("s/a")["repeats"], serde_json::json!({ "runs": 1, "failures": 1 }));
}

#[test]
fn max_failures_stops_a_run_that_can_be_resumed() {
    let lab = lab(&[("a", PASS), ("b", &crash("x")), ("c", &crash("y")), ("d", PASS)]);
    lab.run(&["--jobs", "1", "--max-failures", "1"]).exits(1).says("2 tests gave no result").says("--max-failures");
    assert_eq!(lab.verdicts(), "a=ok b=regressed");
    Ran::from(&mut lab.lab_command(&["--output", "out", "--resume"])).exits(1);
    assert_eq!(lab.verdicts(), "a=ok b=regressed c=regressed d=ok");
}

#[test]
fn the_repeat_command_works_in_any_folder() {
    let lab = lab(&[("a", &crash("boom"))]);
    let ran = lab.run(&["--repeat", "2"]);
    let repeat = ran.stdout.split_once("repeat: ").unwrap().1.lines().next().unwrap();
    Ran::from(&mut Scratch::new().shell(repeat)).exits(1).says("crash: boom");
    Ran::from(&mut Scratch::new().shell(&repeat.replacen(" run ", " debug ", 1))).exits(1).says("crash: boom");
}
