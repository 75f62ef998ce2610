//! What the targets in `fuzz/` call. Each gives bytes to our parsers, which must not panic.
//!
//! Where a target serves several formats, the input's first line is the name of the file that the rest is saved as.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::backend::Identity;
use crate::emulator;
use crate::expectation::deqp::import::Import;
use crate::expectation::{Expectations, Kind};
use crate::input::Files;
use crate::job::{Artifact, Check, CodeKind, IsaCheck, Job, Observation, Stage};
use crate::oracle::{examine, snapshot::Stored};
use crate::pins::Cache;
use crate::scenario::{LoneSource, Root, Suite, with_program};
use crate::targets::catalog::Catalog;

/// How many cases of one input are lowered.
const CASES: usize = 4;

/// Saves an input in a new folder, if its first line is one of `names`.
fn save(input: &[u8], names: &[&str]) -> Option<(TempDir, PathBuf)> {
    let (name, contents) =
        names.iter().find_map(|name| Some((name, input.strip_prefix(name.as_bytes())?.strip_prefix(b"\n")?)))?;
    let folder = tempfile::tempdir().ok()?;
    let path = folder.path().join(name);
    fs::write(&path, contents).ok().map(|()| (folder, path))
}

/// The first jobs of a file.
fn jobs(path: &Path) -> Vec<Job> {
    let suite = Suite::load(&[Root { files: Files::Disk, path: path.into() }], &LoneSource::default(), &|_| true)
        .unwrap_or_default();
    suite
        .scenarios
        .iter()
        .flat_map(|scenario| &scenario.cases)
        .take(CASES)
        .filter_map(|case| {
            let job = (case.lower)().ok()?;
            let _ = with_program(case, &job, "", &[]);
            Some(job)
        })
        .collect()
}

/// `scenario.toml`, a `formula` alone, or a file of elements. Each function returns whether its input was accepted.
pub fn scenario(input: &[u8]) -> bool {
    let Some((folder, mut path)) = save(input, &["scenario.toml", "formula", "a.npy", "a.png"]) else { return false };
    if let Some(name) = ["a.npy", "a.png"].into_iter().find(|name| path.ends_with(name)) {
        let argument = format!("{{ type = 'f32', lanes = 4, expect = {{ file = '{name}', convert = 'values' }} }}");
        path.set_file_name("scenario.toml");
        let _ = fs::write(&path, format!("title = ''\ncase = {{ name = 'a', source = 'k.cl', arg = {argument} }}"));
    }
    if path.ends_with("formula") {
        let formula = toml::Value::from(fs::read_to_string(&path).unwrap_or_default());
        let arguments = format!(
            "[{{ name = 'a', type = 'f16', input = [1, nan] }}, {{ type = 'i64', count = 2, expect = {formula} }}]"
        );
        path.set_file_name("scenario.toml");
        let _ = fs::write(
            &path,
            format!("title = ''\ncase = {{ name = 'a', source = 'k.cl', define.T = 'u8', arg = {arguments} }}"),
        );
    }
    for name in ["k.cl", "k.comp", "k.frag", "k.ll"] {
        let _ = fs::write(folder.path().join(name), "#version 450\n${ext}\n");
    }
    !jobs(&path).is_empty()
}

/// piglit's tests, AmberScript and VkScript.
pub fn script(input: &[u8]) -> bool {
    save(input, &["t.cl", "t.program_test", "t.amber", "t.vkscript", "t.vk_shader_test"])
        .is_some_and(|(_folder, path)| !jobs(&path).is_empty())
}

/// Expectations, config files and deqp-runner's lists.
pub fn list(input: &[u8]) -> bool {
    let Some((_folder, path)) = save(input, &["llvm-20.toml", "config.toml", "fails.txt", "skips.txt"]) else {
        return false;
    };
    if path.ends_with("config.toml") {
        return Cache::locate().is_ok_and(|cache| {
            Catalog::new(cache, crate::targets::OwnBuilds { config: Some(&path), ..Default::default() }).is_ok()
        });
    }
    if path.ends_with("llvm-20.toml") {
        let identity = Identity { version: "20.1.8".into(), ..Identity::default() };
        let loaded = Expectations::load(&[Root { files: Files::Disk, path }]);
        return loaded
            .is_ok_and(|loaded| loaded.about(&"llvm-20".into(), &identity).expected("a/b.cl").conflict().is_none());
    }
    let kind = if path.ends_with("fails.txt") { Kind::Known } else { Kind::Skip };
    Import::new(&Suite::default(), "llvm-20").read(kind, &path).is_ok()
}

/// The assembly of an AMD pixel shader, for the walk of the export rule and for normalising.
pub fn isa(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input).into_owned();
    let code = Artifact { stage: Stage::Fragment, kind: CodeKind::Amdgcn, text, ..Artifact::default() };
    let job = Job { checks: vec![Check::Isa(IsaCheck::FinalExport), Check::Snapshot], ..Job::default() };
    let seen = Observation { artifacts: vec![code], ..Observation::default() };
    examine(&job, &seen, false, Stored::File("")).outcome != crate::job::Outcome::Wrong
}

/// PTX, for the emulator's reader.
pub fn ptx(input: &[u8]) -> bool {
    emulator::ptx::load(&String::from_utf8_lossy(input), &mut emulator::Memory::default()).is_ok()
}

/// The listing of an AMD code object, and then that code object, for the emulator's readers of both.
pub fn amd(input: &[u8]) -> bool {
    let Some(start) = input.windows(4).position(|bytes| bytes == b"\x7fELF") else { return false };
    let (listing, image) = input.split_at(start);
    emulator::amd::load(image, &String::from_utf8_lossy(listing), &mut emulator::Memory::default()).is_ok()
}

#[test]
fn every_seed_is_accepted() {
    let targets = [
        ("scenario", scenario as fn(&[u8]) -> bool),
        ("script", script),
        ("list", list),
        ("isa", isa),
        ("ptx", ptx),
        ("amd", amd),
    ];
    for (name, target) in targets {
        // The published crate leaves `fuzz/` out.
        let seeds =
            Files::Disk.walk(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name)).unwrap_or_default();
        for seed in seeds {
            assert!(target(&fs::read(&seed).unwrap()), "{}", seed.display());
        }
    }
}

#[test]
fn the_emulators_readers_survive_damaged_seeds() {
    for (seed, target) in [("ptx/store", ptx as fn(&[u8]) -> bool), ("amd/store", amd)] {
        let Ok(seed) = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(seed)) else { continue };
        let damaged = (0..seed.len()).flat_map(|at| [0x01, 0xff].map(|bits| (at, bits))).map(|(at, bits)| {
            let mut input = seed.clone();
            input[at] ^= bits;
            input
        });
        assert!(damaged.filter(|input| !target(input)).count() > 0);
    }
}
