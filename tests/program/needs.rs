//! Part of the build script: sets `cfg(lacks = "NAME")` for each thing that a test needs and this machine lacks.
//!
//! libtest cannot ignore a test once it runs, so this has to be known when the tests are compiled.

use std::env::{self, consts::ARCH};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Other people's files, which no package installs. After adding them, run `touch build.rs`.
const KHRONOS_SAMPLE: &str = "../shared/amber";
const AMBER_CASES: &str = "../shared/amber-cases";

/// Each name, and whether this machine has it.
fn probe() -> Vec<(&'static str, bool)> {
    let file = |path: &str| Path::new(path).exists();
    let library = |name: &str| {
        ["lib", &format!("lib/{ARCH}-linux-gnu"), "lib64", "local/lib"]
            .iter()
            .any(|lib| file(&format!("/usr/{lib}/{name}")))
    };
    let program = |name: &str| search_path().iter().any(|folder| folder.join(name).is_file());
    let vulkan = |name: &str| {
        [&format!(".{ARCH}"), ""].iter().any(|arch| file(&format!("/usr/share/vulkan/icd.d/{name}_icd{arch}.json")))
    };
    let opencl = |name: &str| file(&format!("/etc/OpenCL/vendors/{name}.icd"));
    let unshare =
        |flags: &str| Command::new("unshare").args([flags, "true"]).output().is_ok_and(|ran| ran.status.success());
    let shims = library("libamdgpu_noop_drm_shim.so") && library("libradeon_noop_drm_shim.so");
    let mut found = vec![
        ("chromium", program("chromium") && library("chromium/vk_swiftshader_icd.json")),
        ("debian-12", std::fs::read_to_string("/etc/debian_version").is_ok_and(|version| version.starts_with("12."))),
        ("doubles", program("g++") && file("/usr/include/hip/hiprtc.h")),
        ("mesa-drm-shim", shims),
        ("mesa-opencl-icd", opencl("mesa") && opencl("rusticl")),
        ("mesa-trixie", file("target/mesa-trixie")),
        ("mesa-vulkan-drivers", vulkan("lvp")),
        ("oclgrind", library("oclgrind/liboclgrind-rt-icd.so")),
        ("piglit", file(&format!("/usr/lib/{ARCH}-linux-gnu/piglit"))),
        ("pocl-opencl-icd", opencl("pocl")),
        ("radv-shim", vulkan("radeon") && shims),
        ("root", unshare("-mnpf")),
        ("two-cores", std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)),
        ("user-namespaces", unshare("-rmn")),
        ("vulkan-validationlayers", file("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json")),
    ];
    found.extend(
        ["actionlint", "deqp-runner", "g++", "gdb", "renderdoccmd", "sbatch", "script", "xmllint"]
            .map(|name| (name, program(name))),
    );
    found
}

pub fn declare() {
    let found = probe();
    let names: String = found.iter().map(|(name, _)| format!("{name:?}, ")).collect();
    println!(r#"cargo::rustc-check-cfg=cfg(lacks, values({names}"khronos-sample", "amber-cases"))"#);
    for (name, folder) in [("khronos-sample", KHRONOS_SAMPLE), ("amber-cases", AMBER_CASES)] {
        if Path::new(folder).is_dir() {
            println!("cargo::rerun-if-changed={folder}");
        } else {
            println!("cargo::rustc-cfg=lacks={name:?}");
        }
    }
    let missing: Vec<_> = found.iter().filter(|(_, present)| !present).map(|(name, _)| name).collect();
    if missing.is_empty() {
        return;
    }
    // In CI no test is ignored for a missing package, so it runs and fails.
    println!("cargo::rerun-if-env-changed=CI");
    if env::var_os("CI").is_some() {
        return;
    }
    for name in missing {
        println!("cargo::rustc-cfg=lacks={name:?}");
    }
    // An install changes one of these. A path that does not exist would make Cargo rebuild every time.
    let databases = ["/var/lib/dpkg/status", "/var/lib/rpm", "/var/lib/pacman/local"].map(PathBuf::from);
    let programs = search_path().into_iter().filter(|folder| folder.ends_with("bin"));
    for path in programs.chain(databases).filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}
