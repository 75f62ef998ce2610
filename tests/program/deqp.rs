//! Mesa CI's files, against the real deqp-runner.

use crate::made_up::every_verdict;
use crate::support::{Ran, Scratch};

/// deqp-runner's own mock of dEQP passes a test with `.p.` in its name, fails `.f.` and crashes in `.c.`.
const CASES: [&str; 8] =
    ["a.p.good", "a.p.fixed", "a.p.flaky", "a.p.slow", "a.f.known", "a.f.new", "a.c.known", "a.c.was-fail"];

/// A suite, and a fake llc that ends each test as that mock does.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    let cases = CASES.map(|case| format!("[[case]]\nname = \"{case}\"\nsource = \"k.ll\"\ndefine.CASE = \"{case}\"\n"));
    scratch.write("suite/s/scenario.toml", format!("title = \"t\"\n{}", cases.concat()));
    scratch.write("suite/s/k.ll", "; ${CASE}\ndefine amdgpu_kernel void @k() {\n  ret void\n}\n");
    // By the first name deqp-runner decides how to ask for the renderer, and the mock answers only for GLES2.
    scratch
        .write("caselist", format!("dEQP-GLES2.p.first\n{}", CASES.map(|case| format!("s/{case}.ll@own\n")).concat()));
    let fetched = scratch.gauntlet(&["fetch", "llvm-20"]).exits(0).stdout.clone();
    let llvm = fetched.lines().find(|line| line.starts_with("llvm-20")).unwrap();
    let fake_llc = format!(
        r#"input=$(cat)
        case $input in
            *a.c.*) kill -SEGV $$ ;;
            *a.f.*) echo "error: refused" >&2 && exit 1 ;;
        esac
        printf '%s\n' "$input" | '{}/bin/llc' "$@""#,
        &llvm[llvm.find('/').unwrap()..]
    );
    scratch.script("own/bin/llc", &fake_llc);
    scratch
}

fn shell(scratch: &Scratch, script: &str) -> Ran {
    Ran::from(&mut scratch.shell(script))
}

fn import(scratch: &Scratch, lists: &str) -> Ran {
    shell(scratch, &format!("gauntlet import --suite suite --target own --expectations known {lists}"))
}

/// `results.csv` without the times.
fn statuses(scratch: &Scratch, folder: &str) -> Vec<String> {
    scratch
        .read(&format!("{folder}/results.csv"))
        .lines()
        .map(|line| line.rsplit_once(',').unwrap().0.to_owned())
        .collect()
}

#[test]
#[cfg_attr(lacks = "deqp-runner", ignore = "needs deqp-runner")]
fn both_runners_judge_alike_by_imported_and_by_exported_lists() {
    let scratch = scratch();
    let fails = "s/a.f.known.ll@own,Fail\n# https://bugs.example/7\ns/a.c.known.ll@own,Crash\n\n\
        s/a.c.was-fail.ll@own,Fail\ns/a.p.fixed.ll@own,Timeout\ndEQP-VK.api.smoke,Fail\n";
    scratch
        .write("fails.txt", fails)
        .write("flakes.txt", "# From notes.txt \nflaky\n")
        .write("skips.txt", "slow.ll@own$\n# A dot is only a dot\ns.a\n");
    let deqp_runner = |lists: &str, output: &str| {
        let lists = format!("--baseline {lists}fails.txt --flakes {lists}flakes.txt --skips {lists}skips.txt");
        let run = format!("deqp-runner run --deqp \"$(command -v deqp-runner)\" --caselist caselist --jobs 1 {lists}");
        shell(&scratch, &format!("{run} --output {output} -- mock-deqp")).exits(1).says("Unexpected results");
        statuses(&scratch, output).split_off(1)
    };
    let theirs = deqp_runner("", "theirs");
    for status in ["Pass", "Skip", "Fail", "Crash", "ExpectedFail", "UnexpectedImprovement(Pass)"] {
        assert!(theirs.iter().any(|line| line.ends_with(&format!(",{status}"))), "no {status} in {theirs:?}");
    }

    import(&scratch, "--fails fails.txt --flakes flakes.txt --skips skips.txt")
        .exits(0)
        .says("fails.txt:7: `dEQP-VK.api.smoke` matches no test");
    shell(
        &scratch,
        "gauntlet run s/ --suite suite --toolchain own=own --target own --expectations known --output ours",
    )
    .exits(1);
    assert_eq!(statuses(&scratch, "ours"), theirs);
    assert_eq!(scratch.read("ours/failures.csv"), scratch.read("theirs/failures.csv"));
    assert_eq!(scratch.results("ours").of("a.c.known")["expectation"]["bug"], "https://bugs.example/7");

    let export = || scratch.gauntlet(&["export", "ours", "--expectations", "known", "--output", "lists"]);
    export().exits(0);
    assert_eq!(deqp_runner("lists/own-", "again"), theirs);
    assert!(scratch.read("lists/own-fails.txt").contains("\n# https://bugs.example/7\ns/a.c.known.ll@own,Crash\n"));
    assert!(scratch.read("lists/own-flakes.txt").ends_with("\nflaky\n"));
    let before = scratch.read("known/own.toml");
    import(&scratch, "--fails lists/own-fails.txt --flakes lists/own-flakes.txt --skips lists/own-skips.txt").exits(0);
    assert_eq!(scratch.read("known/own.toml"), before);

    export().exits(0);
    scratch.write("lists/own-skips.txt", "kept by hand\n");
    export().exits(2).says("own-skips.txt");
    assert_eq!(scratch.read("lists/own-skips.txt"), "kept by hand\n");
}

#[test]
#[cfg_attr(lacks = "deqp-runner", ignore = "needs deqp-runner")]
fn deqp_runner_reads_every_status_that_is_written() {
    let scratch = Scratch::new();
    every_verdict().save(&scratch, "run");
    scratch.gauntlet(&["report", "run", "--output", "run"]).exits(0);
    let words: Vec<_> =
        statuses(&scratch, "run").iter().map(|line| line.replace("s/", "").replace("@card", "")).collect();
    assert_eq!(
        words.join(" "),
        "crash,Crash fixed,UnexpectedImprovement(Pass) flaky,Flake hang,Timeout known,ExpectedFail \
         listed-flake,KnownFlake missing,Missing ok,Pass skipped,Skip wrong,Fail"
    );
    for (file, cases) in [("results", 10), ("failures", 6)] {
        shell(&scratch, &format!("deqp-runner junit --results run/{file}.csv --output out.xml --testsuite s")).exits(0);
        assert_eq!(scratch.read("out.xml").matches("<testcase ").count(), cases);
    }
}

#[test]
fn import_keeps_what_the_file_says_and_reads_lists_as_people_save_them() {
    let scratch = scratch();
    let own = "# Ours\n[[known]]\ntest = \"s/a.c.known.ll\"\noutcome = \"crash\"\nsignature = \"SIGSEGV\"\nreason = \"exact\"\n";
    let imported = |list: &str| {
        scratch.write("known/own.toml", own).write("-a list.TXT", list);
        import(&scratch, "--fails='-a list.TXT'").exits(0);
        scratch.read("known/own.toml")
    };
    let clean = imported("s/a.c.known.ll,Crash\n# Größe\ns/a.p.slow.ll,Timeout\ns/a.p.good.ll,Pass,0.1\n");
    assert_eq!(clean, format!("{own}\n[[known]]\ntest = \"s/a.p.slow.ll\"\noutcome = \"hang\"\nreason = \"Größe\"\n"));
    assert_eq!(imported("\u{feff}s/a.c.known.ll, CRASH \r\n \r\n\t#\tGröße\r\ns/a.p.slow.ll@own,Timeout"), clean);
}

#[test]
fn a_bad_list_changes_nothing_and_every_fault_is_named() {
    let scratch = scratch();
    scratch.write("fails", "s/a.f.new.ll,Fail\ns/a.f.new.ll,Crash\ns/a.p.good.ll\ns/a.p.slow.ll,Slow\n");
    scratch.write("skips", "(slow\ns/a.f.new.ll,Fail\nall-skips.txt\n");
    import(&scratch, "--fails fails --skips skips --flakes absent")
        .exits(2)
        .says("fails:2: `s/a.f.new.ll` is on line 1 too")
        .says("fails:3: `s/a.p.good.ll` is not `name,Status`")
        .says("fails:4: `Slow` is not a status")
        .says("skips:1: `(slow` is not a regular expression")
        .says("skips:2: `s/a.f.new.ll,Fail` ends in a status")
        .says("skips:3: `all-skips.txt` includes another list")
        .says("absent: cannot be read");
    scratch.write("fails", "s/a.f.new.ll@other,Fail\n");
    import(&scratch, "--fails fails").exits(2).says("nothing was imported");
    shell(&scratch, "gauntlet import --target ../own --expectations known --fails fails").exits(2).says("target");
    assert!(!scratch.path("known").exists());
}
