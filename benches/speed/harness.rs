//! The rows that compare the harness with itself.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::peers::files_below;
use super::timing::{Goal, Side, compare, verdict};
use super::{Bench, Result};

/// The cost of one more test that asks next to nothing of its driver, which bounds the harness's share.
pub fn overhead(bench: &Bench) -> Result {
    let (few, more) = (10, bench.size(3000));
    let side = |count: usize| -> Result<Side> {
        for index in 0..count {
            let script =
                format!("#!amber\nBUFFER data DATA_TYPE uint32 SIZE 64 FILL {index}\nEXPECT data IDX 0 EQ {index}\n");
            bench.write(&format!("suite-{count}/{index}.amber"), script)?;
        }
        let arguments = [
            "run",
            "--overwrite",
            "--output",
            "run",
            "--jobs",
            "1",
            "--target",
            "lavapipe-26",
            "--suite",
            &format!("suite-{count}"),
        ];
        Ok(Side::new(format!("{count} tests"), bench.gauntlet(&arguments)))
    };
    side(few)?.time(bench)?;
    let title = "overhead: tests that only fill a buffer and read it, one at a time, on lavapipe-26";
    let [small, large] = compare(bench, title, [side(few)?, side(few + more)?])?;
    bench.passed("run", few + more)?;
    verdict((large.seconds - small.seconds) * 1e3 / more as f64, "ms for each test", Goal::AtMost(1.0));
    Ok(())
}

pub fn cargo_test(bench: &Bench) -> Result {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let scenarios = files_below(&package.join("suite"), |path| path.ends_with("scenario.toml"))?;
    let sample = bench.sample(&scenarios, 12);
    for folder in ["suite", "expectations"] {
        fs::create_dir(bench.path(folder))?;
        for file in files_below(&package.join(folder), |path| {
            !path.ends_with("scenario.toml") || sample.iter().any(|one| one == path)
        })? {
            bench.write(&file.strip_prefix(package)?.to_string_lossy(), fs::read(&file)?)?;
        }
    }
    // Cargo starts a test in the package, where the whole suite is. So its own share is timed apart.
    let cargo = || {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.args(["test", "--test", "suite", "--no-run", "--message-format", "json"]).current_dir(package);
        cargo.args((!cfg!(debug_assertions)).then_some("--profile=bench"));
        cargo
    };
    let built = String::from_utf8(cargo().stderr(Stdio::inherit()).output()?.stdout)?;
    let mut messages = built.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let entry =
        messages.find(|message| message["target"]["name"] == "suite").ok_or("cargo built no test called suite")?;
    let entry = entry["executable"].as_str().unwrap_or_default();

    let run = || {
        Side::new("gauntlet run", bench.run("run", &["--suite", "suite", "--expectations", "expectations"])).may_fail(3)
    };
    run().time(bench)?;
    let tests = bench.command(entry, &["--test-threads", &bench.options.jobs.to_string()]);
    let sides =
        [Side::new("cargo, finding it built", cargo()), Side::new("the test executable", tests).may_fail(101), run()];
    let title = format!("cargo test: {} of {} scenarios on the default targets", sample.len(), scenarios.len());
    let [cargo, tests, run] = compare(bench, &title, sides)?;
    println!("  {} tests passed", bench.passed("run", 1)?);
    verdict((cargo.seconds + tests.seconds) / run.seconds, "times the time of gauntlet run", Goal::AtMost(1.2));
    Ok(())
}

/// Tests come in scenarios of this many.
const CASES: usize = 100;

pub fn scale(bench: &Bench) -> Result {
    let large = bench.size(100_000).next_multiple_of(10 * CASES);
    let kernel = "define amdgpu_kernel void @kernel() {\n  ret void\n}\n";
    let case = |index| format!("[[case]]\nname = \"case-{index}\"\nsource = \"kernel.ll\"\n");
    let scenario = format!("title = \"Many cases\"\n{}", (0..CASES).map(case).collect::<String>());
    let counts = [large / 10, large];
    for count in counts {
        for index in 0..count / CASES {
            bench.write(&format!("suite-{count}/family/{index}/kernel.ll"), kernel)?;
            bench.write(&format!("suite-{count}/family/{index}/scenario.toml"), &scenario)?;
        }
    }
    let suites = counts.map(|count| format!("suite-{count}"));
    let one = ["family/0/case-0.ll", "--suite", &suites[0], "--target", "llvm-22"];
    Side::new("gauntlet run", bench.run("one", &one)).time(bench)?;
    counts.into_iter().try_for_each(|count| multiply_run(bench, count))?;

    for command in ["list", "report"] {
        let sides = counts.map(|count| {
            let command = match command {
                "list" => bench.gauntlet(&["list", "--suite", &format!("suite-{count}"), "--target", "llvm-22"]),
                _ => bench.gauntlet(&["report", &format!("run-{count}"), "--output", &format!("report-{count}")]),
            };
            Side::new(format!("{count} tests"), command)
        });
        let [small, large] = compare(bench, &format!("scale: gauntlet {command}"), sides)?;
        verdict(large.seconds / small.seconds, "times the time", Goal::AtMost(11.0));
        verdict(large.megabytes, "MB", Goal::AtMost(300.0));
    }
    Ok(())
}

/// Makes the folder of a run of `count` tests from a real run of one. One test in twenty fails.
fn multiply_run(bench: &Bench, count: usize) -> Result {
    let read = |name| -> Result<Value> { Ok(serde_json::from_slice(&fs::read(bench.path("one").join(name))?)?) };
    let (mut manifest, mut passed) = (read("run.json")?, read("results.jsonl")?);
    passed["files"] = json!({});
    let mut failed = passed.clone();
    for (key, value) in
        [("outcome", "crash"), ("verdict", "regressed"), ("signature", "Cannot select: i64 = FrameIndex<0>")]
    {
        failed[key] = value.into();
    }
    let name = |index| format!("family/{}/case-{}.ll@llvm-22", index / CASES, index % CASES);
    manifest["plan"]["tests"] = (0..count).map(name).collect();
    manifest["plan"]["total"] = count.into();
    manifest["scenarios"] =
        (0..count / CASES).map(|index| (format!("family/{index}"), json!({ "title": "Many cases" }))).collect();
    bench.write(&format!("run-{count}/run.json"), manifest.to_string())?;
    let mut results = BufWriter::new(File::create(bench.path(&format!("run-{count}/results.jsonl")))?);
    for index in 0..count {
        let result = if index % 20 == 0 { &mut failed } else { &mut passed };
        result["test"] = name(index).into();
        writeln!(results, "{result}")?;
    }
    Ok(results.flush()?)
}
