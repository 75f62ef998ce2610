//! A fake llc, for the faults that no real compiler makes on demand. It runs the first line
//! of its input as a shell command, in the scratch folder.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Ran, Scratch};

pub const PASS: &str = "true";
/// Its processor is unknown to the compiler.
pub const SKIP: &str = "echo \"'gfx900' is not a recognized processor\" >&2";

/// Crashes with this signature.
pub fn crash(signature: &str) -> String {
    format!("echo 'LLVM ERROR: {signature}' >&2; exit 1")
}

/// Does `first` once, and `later` from then on.
pub fn once(mark: &str, first: &str, later: &str) -> String {
    format!("if [ -e {mark} ]; then {later}; else : >{mark}; {first}; fi")
}

/// Waits, until the file `go` exists, as a process whose id is in the file `waiting`.
pub const WAIT: &str = "if [ ! -e go ]; then echo $$ >pid; mv pid waiting; exec sleep 600; fi";

/// A scratch folder with the target `fake`, and a scenario `s` with these cases.
pub fn lab(cases: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.compiler("20.1.0").cases(cases).write("known/README", "");
    scratch
}

/// The flags that select them, and the empty folder of expectations `known`.
pub const LAB: [&str; 6] = ["--toolchain", "fake=fake", "--suite", "suite", "--expectations", "known"];

impl Scratch {
    pub fn compiler(&self, version: &str) -> &Self {
        let body = format!(
            "[ \"$1\" = --version ] && exec echo 'LLVM version {version}'\ncd '{}'\nread -r _ line\neval \"$line\"\necho s_endpgm",
            self.path("").display()
        );
        self.script("fake/bin/llc", &body)
    }

    pub fn cases(&self, cases: &[(&str, &str)]) -> &Self {
        let mut scenario = String::from("title = 'Fake'\n");
        for (name, command) in cases {
            scenario += &format!("[[case]]\nname = '{name}'\nsource = '{name}.ll'\n");
            self.write(&format!("suite/s/{name}.ll"), format!("; {command}\n"));
        }
        self.write("suite/s/scenario.toml", scenario)
    }

    pub fn lab_command(&self, more: &[&str]) -> Command {
        self.command(&[&["run"], &LAB[..], more].concat())
    }

    /// Runs the lab into the folder `out`, replacing what is there.
    pub fn run(&self, more: &[&str]) -> Ran {
        Ran::from(&mut self.lab_command(&[&["--output", "out", "--overwrite"], more].concat()))
    }

    /// Starts a run into `out`, one test at a time, and returns when a case is in [`WAIT`], with that case's process.
    pub fn run_until_waiting(&self, more: &[&str]) -> (Child, i32) {
        let _ = std::fs::remove_file(self.path("waiting"));
        let mut command = self.lab_command(&[&["--output", "out", "--jobs", "1"], more].concat());
        let child = command.stdout(Stdio::piped()).spawn().unwrap();
        eventually("a case waits", || self.path("waiting").exists());
        (child, self.read("waiting").trim().parse().unwrap())
    }

    /// Each test's case and verdict in `out`, sorted, as `a=ok b=known`.
    pub fn verdicts(&self) -> String {
        let verdict = |result: &serde_json::Value| {
            let case = result["test"].as_str().unwrap().split(['/', '.']).nth(1).unwrap().to_owned();
            format!("{case}={}", result["verdict"].as_str().unwrap())
        };
        let mut verdicts: Vec<_> = self.results("out").0.iter().map(verdict).collect();
        verdicts.sort();
        verdicts.join(" ")
    }
}

/// Waits for a condition. The limit only keeps a broken test from waiting for ever.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came about that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn signal(pid: impl ToString, name: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -s {name} {}", pid.to_string())]).status().unwrap().success()
    );
}

/// A field of `/proc/PID/status`.
pub fn status(pid: impl ToString, field: &str) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", pid.to_string())).ok()?;
    Some(status.split_once(&format!("\n{field}:"))?.1.split_whitespace().next()?.to_owned())
}

pub fn is_running(pid: impl ToString) -> bool {
    status(pid, "State").is_some_and(|state| state != "Z")
}
