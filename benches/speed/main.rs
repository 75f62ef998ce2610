//! Runs `gauntlet` side by side with its peers, and prints ratios. `docs/speed.md` gives the method.

mod emulator;
mod fuzz;
mod harness;
mod peers;
mod timing;

use std::path::PathBuf;
use std::process::{Command, ExitCode};

use clap::{Parser, ValueEnum};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Row {
    /// piglit's OpenCL tests on PoCL, against piglit-runner [size: 30 files]
    Piglit,
    /// Amber scripts on lavapipe, against a process for each, and against Amber if it is given [size: all files]
    Amber,
    /// Small compiles with llc, against xargs and lit [size: 500 files]
    Llc,
    /// An OpenCL kernel on the emulator, against Oclgrind [size: 200 rounds]
    Emulator,
    /// The share of the fuzzer's time in compilers and executors [size: 200 programs]
    Fuzz,
    /// The time that a test spends in the harness [size: 3000 tests]
    Overhead,
    /// `cargo test`, against `gauntlet run` [size: 12 scenarios]
    CargoTest,
    /// Listing and reporting many tests, against a tenth of them [size: 100000 tests]
    Scale,
}

#[derive(Parser)]
#[command(
    name = "cargo bench --bench speed --",
    about = "Runs gauntlet side by side with its peers, and prints ratios"
)]
struct Options {
    /// What to measure [default: everything]
    rows: Vec<Row>,
    /// How many files or tests to take, evenly from all that there are
    #[arg(long)]
    size: Option<std::num::NonZeroUsize>,
    /// How often to run each side; the best time counts
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// How many tests each side runs at a time
    #[arg(long, default_value_t = std::thread::available_parallelism().map_or(1, usize::from))]
    jobs: usize,
    /// The program to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_gauntlet"))]
    program: PathBuf,
    /// A folder of Amber scripts
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/amber"))]
    amber: PathBuf,
    /// The program `amber`, as a peer
    #[arg(long)]
    amber_program: Option<PathBuf>,
    /// Where piglit is installed
    #[arg(long, default_value = "/usr/lib/x86_64-linux-gnu/piglit")]
    piglit: PathBuf,
    /// Cargo passes this under `cargo bench`. Without it, as under `cargo test --all-targets`, nothing runs.
    #[arg(long, hide = true)]
    bench: bool,
}

/// One row's options, and its scratch folder.
struct Bench<'a> {
    options: &'a Options,
    folder: tempfile::TempDir,
}

impl Bench<'_> {
    fn size(&self, usual: usize) -> usize {
        self.options.size.map_or(usual, usize::from)
    }

    /// So many of `all`, evenly spaced.
    fn sample<T: Clone>(&self, all: &[T], usual: usize) -> Vec<T> {
        let size = self.size(usual).min(all.len());
        (0..size).map(|index| all[(2 * index + 1) * all.len() / (2 * size)].clone()).collect()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(std::fs::write(path, contents)?)
    }

    /// A command that runs in the scratch folder.
    fn command(&self, program: impl AsRef<std::ffi::OsStr>, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.folder.path());
        command
    }

    fn gauntlet(&self, args: &[&str]) -> Command {
        self.command(&self.options.program, args)
    }

    /// `gauntlet run`, into the folder `output`.
    fn run(&self, output: &str, args: &[&str]) -> Command {
        let mut command =
            self.gauntlet(&["run", "--overwrite", "--output", output, "--jobs", &self.options.jobs.to_string()]);
        command.args(args);
        command
    }

    /// The outcome of each test of a run, by its name.
    fn outcomes(&self, output: &str) -> Result<std::collections::BTreeMap<String, String>> {
        let text = std::fs::read_to_string(self.path(output).join("results.jsonl"))?;
        let outcome = |line| {
            let result: serde_json::Value = serde_json::from_str(line)?;
            let [test, outcome] = ["test", "outcome"].map(|key| result[key].as_str().unwrap_or_default().to_owned());
            Ok((test, outcome))
        };
        text.lines().map(outcome).collect()
    }

    /// Refuses a run in which fewer than `least` tests passed, whose time would mean nothing.
    fn passed(&self, output: &str, least: usize) -> Result<usize> {
        let passed = self.outcomes(output)?.values().filter(|outcome| *outcome == "pass").count();
        if passed < least {
            Err(format!("only {passed} tests passed, and {least} should have").into())
        } else {
            Ok(passed)
        }
    }
}

fn measure(row: Row, options: &Options) -> Result {
    let bench = Bench { options, folder: tempfile::tempdir()? };
    match row {
        Row::Piglit => peers::piglit(&bench),
        Row::Amber => peers::amber(&bench),
        Row::Llc => peers::llc(&bench),
        Row::Emulator => emulator::against_oclgrind(&bench),
        Row::Fuzz => fuzz::share(&bench),
        Row::Overhead => harness::overhead(&bench),
        Row::CargoTest => harness::cargo_test(&bench),
        Row::Scale => harness::scale(&bench),
    }
}

fn main() -> ExitCode {
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let mut options = Options::parse();
    for path in
        [&mut options.program, &mut options.amber, &mut options.piglit].into_iter().chain(&mut options.amber_program)
    {
        *path = std::path::absolute(&path).unwrap_or_default();
    }
    println!("{}, {} jobs, best of {}", options.program.display(), options.jobs, options.rounds);
    let mut code = ExitCode::SUCCESS;
    for &row in if options.rows.is_empty() { Row::value_variants() } else { &options.rows } {
        if let Err(error) = measure(row, &options) {
            eprintln!("\n{row:?} was not measured: {error}");
            code = ExitCode::FAILURE;
        }
    }
    code
}
