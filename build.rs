//! Builds the suite and its expectations into the program, so that it needs no checkout.
//! Also finds out which tests lack a package.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

#[path = "tests/program/needs.rs"]
mod needs;

fn main() -> io::Result<()> {
    println!("cargo::rustc-check-cfg=cfg(fuzzing)");
    // A crate that depends on this one builds none of its tests, and should not be rebuilt after each install.
    if option_env!("CARGO_PRIMARY_PACKAGE").is_some() {
        needs::declare();
    }
    let mut files = Vec::new();
    for folder in ["suite", "expectations"] {
        println!("cargo::rerun-if-changed={folder}");
        collect(Path::new(folder), &mut files)?;
    }
    files.sort();
    let mut table = String::from("&[\n");
    for file in files.iter().map(|file| file.to_string_lossy()) {
        let _ = writeln!(table, r#"({file:?}, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?}))),"#);
    }
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    fs::write(Path::new(&out).join("embedded.rs"), table + "]")
}

/// Leaves out hidden files, as reading from disk does, and snapshots that await review.
fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || name.ends_with(".snap.new") {
            continue;
        }
        if path.is_dir() { collect(&path, files)? } else { files.push(path) }
    }
    Ok(())
}
