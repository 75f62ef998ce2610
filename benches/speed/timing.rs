//! Times commands, and prints what they cost.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use super::{Bench, Result};

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Of the command and all the processes that it waited for.
    pub cpu_seconds: f64,
    /// The peak of the largest of those.
    pub megabytes: f64,
}

/// One side of a comparison.
pub struct Side {
    name: String,
    command: Command,
    /// The highest exit status that still means a whole run.
    worst_status: i32,
}

impl Side {
    pub fn new(name: impl Into<String>, command: Command) -> Self {
        Self { name: name.into(), command, worst_status: 0 }
    }

    /// For tests of which some may fail.
    pub fn may_fail(self, worst_status: i32) -> Self {
        Self { worst_status, ..self }
    }

    pub fn time(&mut self, bench: &Bench) -> Result<Cost> {
        let log = File::create(bench.path("output.txt"))?;
        self.command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let start = Instant::now();
        let child = self.command.spawn().map_err(|error| format!("{} cannot start: {error}", self.name))?;
        // SAFETY: `rusage` holds only integers, for which zero is valid.
        let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
        // SAFETY: both pointers are valid for writing, and nothing else waits for this child.
        if unsafe { libc::wait4(child.id().cast_signed(), &raw mut status, 0, &raw mut usage) } < 0 {
            return Err(std::io::Error::last_os_error().into());
        }
        let seconds = start.elapsed().as_secs_f64();
        if !libc::WIFEXITED(status) || libc::WEXITSTATUS(status) > self.worst_status {
            let output = fs::read_to_string(bench.path("output.txt"))?;
            let lines: Vec<_> = output.lines().collect();
            return Err(format!("{} failed:\n{}", self.name, lines[lines.len().saturating_sub(20)..].join("\n")).into());
        }
        let cpu_seconds =
            [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum();
        Ok(Cost { seconds, cpu_seconds, megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6 })
    }
}

/// Runs the sides in turn, once in each round, and prints and returns the best round of each.
pub fn compare<const N: usize>(bench: &Bench, title: &str, mut sides: [Side; N]) -> Result<[Cost; N]> {
    println!("\n{title}");
    let mut best = [Cost { seconds: f64::INFINITY, cpu_seconds: 0.0, megabytes: 0.0 }; N];
    for _ in 0..bench.options.rounds {
        for (side, best) in sides.iter_mut().zip(&mut best) {
            let cost = side.time(bench)?;
            if cost.seconds < best.seconds {
                *best = cost;
            }
        }
    }
    for (side, Cost { seconds, cpu_seconds, megabytes }) in sides.iter().zip(best) {
        println!("  {:<26}{seconds:>8.2} s{cpu_seconds:>9.2} s of CPU{megabytes:>6.0} MB", side.name);
    }
    Ok(best)
}

pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
    None,
}

/// Prints a figure with its `unit`, and whether it meets its goal.
pub fn verdict(figure: f64, unit: &str, goal: Goal) {
    let word = |holds| if holds { "holds" } else { "MISSED" };
    match goal {
        Goal::AtLeast(least) => {
            println!("  => {figure:.2} {unit}; the goal of at least {least}: {}", word(figure >= least))
        }
        Goal::AtMost(most) => println!("  => {figure:.2} {unit}; the goal of at most {most}: {}", word(figure <= most)),
        Goal::None => println!("  => {figure:.2} {unit}"),
    }
}
