//! Runs the program in a scratch folder and reads what it left.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_gauntlet");

/// A path in this repository.
pub fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The flag for the Mesa that `ci/install-packages mesa` unpacks.
pub fn trixie() -> String {
    format!("--mesa=trixie={}", repository("target/mesa-trixie"))
}

/// A temporary folder, which is the program's working folder.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Writes an executable shell script.
    pub fn script(&self, name: &str, body: &str) -> &Self {
        // A child of another test's thread may inherit a file that this process has open for
        // writing, and running it then fails with ETXTBSY. So another process writes it.
        self.write(&format!("{name}.text"), format!("#!/bin/sh\n{body}\n"));
        assert!(
            Command::new("cp").arg(self.path(&format!("{name}.text"))).arg(self.path(name)).status().unwrap().success()
        );
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.program(PROGRAM, args)
    }

    /// Any program, started in this folder, for which `gauntlet` is the one under test.
    pub fn program(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.0.path());
        let folder = Path::new(PROGRAM).parent().unwrap().display();
        command.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap_or_default()));
        for name in ["GAUNTLET_TARGETS", "GAUNTLET_REQUIRE", "GAUNTLET_CONFIG", "GAUNTLET_REFERENCE", "GAUNTLET_MESA"] {
            command.env_remove(name);
        }
        command
    }

    pub fn shell(&self, script: &str) -> Command {
        self.program("bash", &["-c", script])
    }

    pub fn gauntlet(&self, args: &[&str]) -> Ran {
        Ran::from(&mut self.command(args))
    }

    /// The results of the run in the folder `name`.
    pub fn results(&self, name: &str) -> Results {
        Results::read(&self.path(name))
    }
}

/// A finished call.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{}: {error}", command.get_program().display()));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }
}

/// The lines of `results.jsonl`.
pub struct Results(pub Vec<Value>);

impl Results {
    pub fn read(run: &Path) -> Self {
        let text = fs::read_to_string(run.join("results.jsonl")).unwrap();
        Self(text.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    /// The one result whose test's name holds `part`.
    #[track_caller]
    pub fn of(&self, part: &str) -> &Value {
        let found: Vec<_> = self.0.iter().filter(|result| result["test"].as_str().unwrap().contains(part)).collect();
        assert_eq!(found.len(), 1, "results for {part:?}: {found:#?}");
        found[0]
    }

    /// Asserts the outcome of the one test whose name holds `part`.
    #[track_caller]
    pub fn has(&self, part: &str, outcome: &str) -> &Self {
        assert_eq!(self.of(part)["outcome"], outcome, "{:#}", self.of(part));
        self
    }
}
