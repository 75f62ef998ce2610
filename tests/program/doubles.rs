//! A machine whose only cards are the test doubles in `tests/doubles`. They simulate hardware and are not real drivers.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Ran, Results, Scratch, repository};

pub struct Machine {
    pub scratch: Scratch,
    cards: &'static str,
}

impl Machine {
    /// `cards` are such as `gfx90a@0000:03:00.0 sm_90@0000:04:00.0`.
    pub fn with(cards: &'static str) -> Self {
        let scratch = Scratch::new();
        scratch.write("state/launches", "").write("kernel.log", "").write("known/.keep", "");
        Self { scratch, cards }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.scratch.command(args);
        let path = |name| self.scratch.path(name);
        command.env("LD_LIBRARY_PATH", &*LIBRARIES).env("DOUBLE_CARDS", self.cards).env("DOUBLE_STATE", path("state"));
        // Other tests have cards at the same addresses, so each has locks of its own.
        command.env("GAUNTLET_KERNEL_LOG", path("kernel.log")).env("GAUNTLET_LOCK_DIR", path("state"));
        if cfg!(feature = "hip-linked") {
            // This build is linked to the real runtime, so the double must come before it.
            command.env("LD_PRELOAD", LIBRARIES.join("libamdhip64.so"));
        }
        command.envs(fs::read_to_string(path("twins")).map(|source| ("DOUBLE_TWINS", source)));
        command.env("TMPDIR", path("state"));
        command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "OCL_ICD_VENDORS"].map(|name| (name, path("known"))));
        command
    }

    /// A run of the scratch folder's `suite`, with nothing known.
    pub fn run_command(&self, output: &str, args: &[&str]) -> Command {
        self.command(&[&["run", "--suite", "suite", "--expectations", "known", "--output", output], args].concat())
    }

    pub fn run(&self, output: &str, args: &[&str]) -> Ran {
        Ran::from(&mut self.run_command(output, args))
    }

    /// Holds the whole launch path of `target` to what each case of `tests/doubles/launches` must give.
    pub fn check_launches(&self, target: &str) -> Results {
        std::os::unix::fs::symlink(repository("tests/doubles/launches"), self.scratch.path("suite")).unwrap();
        self.scratch.write("twins", self.scratch.read("suite/kernels.hip"));
        self.run("run", &["--target", target, "--require", "hardware"]).exits(1);
        let results = self.scratch.results("run");
        for (case, outcome, signature) in [
            ("mixed", "pass", ""),
            ("grid", "pass", ""),
            ("/shared", "pass", ""),
            ("span-whole", "pass", ""),
            ("span-unwritten", "wrong", "out"),
            ("span-before", "wrong", "write outside"),
            ("span-after", "wrong", "write outside"),
            ("too-many-threads", "skip", "2048 threads in a group"),
            ("too-much-shared", "skip", "80000 bytes of shared memory"),
            ("too-few-arguments", "error", "takes 3 arguments, but the case gives 1"),
            ("too-wide-argument", "error", "argument 1 takes i32, but the case gives i64"),
            ("refused", "rejected", ""),
        ] {
            let result = results.has(case, outcome).of(case);
            assert!(result["signature"].as_str().unwrap().contains(signature), "{result:#}");
        }
        assert_eq!(results.of("mixed")["depth"], "executed");
        self.check_limits(target);
        results
    }

    /// Runs `tests/doubles/languages`. `local` is the type in which the card takes a `__local` pointer.
    pub fn run_languages(&self, local: &str, args: &[&str]) -> Results {
        let folder = repository("tests/doubles/languages");
        let twins = fs::read_to_string(format!("{folder}/twins.h")).unwrap();
        self.scratch.write("twins", format!("typedef {local} LOCAL;\n{twins}"));
        let run = ["run", "--suite", &folder, "--output", "languages", "--overwrite"];
        Ran::from(self.command(&run).args(args)).exits(0);
        let results = self.scratch.results("languages");
        assert!(results.0.iter().all(|result| result["outcome"] == "skip" || result["depth"] == "executed"));
        results
    }

    /// Static shared memory counts against the limit, and a card that another job has filled is no test's fault.
    fn check_limits(&self, target: &str) {
        let mut crowded = self.run_command("static", &["/shared", "mixed", "--target", target]);
        Ran::from(crowded.env("DOUBLE_STATIC_SHARED", "49100")).exits(0);
        let results = self.scratch.results("static");
        let skipped = results.has("mixed", "pass").has("/shared", "skip").of("/shared");
        assert!(skipped["signature"].as_str().unwrap().contains("49164 bytes of shared memory"), "{skipped:#}");

        let mut full = self.run_command("full", &["/grid", "--target", target]);
        Ran::from(full.env("DOUBLE_FREE_BYTES", "2048")).exits(4).says("the card is out of memory");
        self.run("full", &["/grid", "--target", target, "--resume"]).exits(0);
        self.scratch.results("full").has("/grid", "pass");
    }
}

/// Builds one file of `tests/doubles` as a library. `folder` keeps the kernels that it compiles.
pub fn build(source: &str, library: &Path, folder: &Path, flags: &[&str]) {
    let sources = repository("tests/doubles");
    fs::create_dir_all(library.parent().unwrap()).unwrap();
    let mut compiler = Command::new("g++");
    compiler.current_dir(&sources).args(["-std=c++17", "-fPIC", "-shared", source, "-o"]).arg(library).args(flags);
    Ran::from(compiler.arg(format!("-DSOURCE_FOLDER={sources:?}")).arg(format!("-DBUILD_FOLDER={folder:?}"))).exits(0);
}

/// The folder of the built doubles, which is kept for as long as their sources stay the same.
pub static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let sources = repository("tests/doubles");
    let mut hasher = DefaultHasher::new();
    for name in ["card.h", "compile-kernel", "cuda.cpp", "hip.cpp", "kernel.h"] {
        (&sources, fs::read(format!("{sources}/{name}")).unwrap()).hash(&mut hasher);
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("doubles-{:x}", hasher.finish()));
    fs::create_dir_all(&folder).unwrap();
    // Under nextest each test is a process.
    let lock = fs::File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    if !folder.join("libnvrtc.so").exists() {
        let hiprtc = ["-Wl,--no-as-needed", "-l:libamdhip64.so.5"];
        for (source, library, links) in [("hip.cpp", "libamdhip64.so", &hiprtc[..]), ("cuda.cpp", "libcuda.so", &[])] {
            build(source, &folder.join(library), &folder, links);
        }
        std::os::unix::fs::symlink("libcuda.so", folder.join("libnvrtc.so")).unwrap();
    }
    folder
});
