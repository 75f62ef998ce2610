//! How much of the fuzzer's time goes to the compilers and executors that it tests.

use super::timing::{Goal, Side, compare, verdict};
use super::{Bench, Result};

pub fn share(bench: &Bench) -> Result {
    let (count, jobs) = (bench.size(200).to_string(), bench.options.jobs.to_string());
    for target in ["llvm-22+emulator", "lavapipe-26"] {
        let command = bench.gauntlet(&[
            "fuzz", "--seed", "1", "--count", &count, "--jobs", &jobs, "--target", target, "--output", target,
        ]);
        // It exits with 1 or 4 if it finds something.
        compare(
            bench,
            &format!("fuzz: {count} programs on {target}"),
            [Side::new("gauntlet fuzz", command).may_fail(4)],
        )?;
        let printed = std::fs::read_to_string(bench.path("output.txt"))?;
        let share = printed.lines().find_map(|line| line.split_once("% of the time")).ok_or("it gave no share")?;
        verdict(share.0.parse()?, "percent of the time in compilers and executors", Goal::AtLeast(90.0));
    }
    Ok(())
}
