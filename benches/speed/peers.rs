//! The rows that have another runner as their peer.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

use super::timing::{Goal, Side, compare, verdict};
use super::{Bench, Result};

const LAVAPIPE: &str = "lavapipe-26";

pub fn piglit(bench: &Bench) -> Result {
    let root = &bench.options.piglit;
    let profile = File::open(root.join("tests/cl.xml.gz"))
        .map_err(|error| format!("no piglit in {}: {error}", root.display()))?;
    let profile = std::io::read_to_string(flate2::read::GzDecoder::new(profile))?;
    let test = Regex::new(r#"<Test type="cl_prog" [^>]*><option name="filename" value="'([^']*)'" /></Test>"#)?;
    // A file that is named by itself gives its tests the name of its stem, so stems must differ.
    let by_stem: BTreeMap<_, _> = test
        .captures_iter(&profile)
        .map(|found| found.extract())
        .map(|(element, [file])| (Path::new(file).file_stem(), (file, element)))
        .collect();
    let mut all: Vec<_> = by_stem.into_values().collect();
    all.sort_unstable();
    let (files, elements): (Vec<_>, String) = bench.sample(&all, 30).into_iter().unzip();

    bench.write(
        "piglit/tests/sample.xml",
        format!("<PiglitTestList count=\"{}\" name=\"sample\">{elements}</PiglitTestList>", files.len()),
    )?;
    for part in ["bin", "generated_tests", "tests/cl"] {
        symlink(root.join(part), bench.path("piglit").join(part))?;
    }
    Side::new("gauntlet fetch", bench.gauntlet(&["fetch", "pocl-7"])).time(bench)?;
    let pinned = pinned_tools("pocl-7")?.with_file_name("etc/OpenCL/vendors");
    let files: Vec<_> = files.iter().map(|file| root.join(file)).collect();
    piglit_on(bench, &files, "pocl-7", &pinned)?;
    piglit_on(bench, &files, "pocl-system", Path::new("pocl.icd"))
}

/// `vendors` is what makes piglit use the driver of `target`.
fn piglit_on(bench: &Bench, files: &[PathBuf], target: &str, vendors: &Path) -> Result {
    let mut theirs =
        bench.command("piglit-runner", &["run", "--profile", "sample", "--output", "theirs", "--timeout", "600"]);
    theirs.args(["--jobs", &bench.options.jobs.to_string(), "--piglit-folder"]).arg(bench.path("piglit"));
    theirs.env("OCL_ICD_VENDORS", vendors).env("POCL_KERNEL_CACHE", "0").env("POCL_CACHE_DIR", bench.path("pocl"));
    let mut ours = bench.run("ours", &["--target", target]);
    for file in files {
        ours.arg("--suite").arg(file);
    }
    let title = format!("piglit: {} files on {target}, with its kernel cache off", files.len());
    let [ours, theirs] = compare(
        bench,
        &title,
        [Side::new("gauntlet run", ours).may_fail(1), Side::new("piglit-runner", theirs).may_fail(1)],
    )?;
    let their_passes =
        fs::read_to_string(bench.path("theirs/results.csv"))?.lines().filter(|line| line.contains(",Pass,")).count();
    println!(
        "  {} tests passed; piglit-runner lists {their_passes} passes, of files and subtests",
        bench.passed("ours", 1)?
    );
    if their_passes == 0 {
        return Err("nothing passed under piglit-runner".into());
    }
    verdict(theirs.seconds / ours.seconds, "times as fast", Goal::AtLeast(3.0));
    Ok(())
}

pub fn amber(bench: &Bench) -> Result {
    let root = &bench.options.amber;
    let all = files_below(root, |path| path.extension().is_some_and(|extension| extension == "amber"))?;
    let files = bench.sample(&all, all.len());
    for file in &files {
        bench.write(&format!("suite/{}", file.strip_prefix(root)?.display()), fs::read(file)?)?;
    }
    Side::new("gauntlet fetch", bench.gauntlet(&["fetch", LAVAPIPE])).time(bench)?;
    let side = |name, output, more: &[&str]| {
        Side::new(name, bench.run(output, &[&["--suite", "suite", "--target", LAVAPIPE], more].concat())).may_fail(1)
    };
    let title = format!("amber: {} of {} files on {LAVAPIPE}, with no cache of shaders", files.len(), all.len());
    let [ours, isolated] = compare(
        bench,
        &title,
        [side("gauntlet run", "ours", &[]), side("gauntlet run --isolate", "isolated", &["--isolate"])],
    )?;
    if bench.outcomes("ours")? != bench.outcomes("isolated")? {
        return Err("the outcomes differ".into());
    }
    println!("  {} tests passed, and all outcomes are the same", bench.passed("ours", 1)?);
    verdict(isolated.seconds / ours.seconds, "times as fast as a process for each", Goal::AtLeast(3.0));
    bench.options.amber_program.as_deref().map_or(Ok(()), |program| against_amber(bench, program, &files))
}

/// Only the files that pass on both sides are timed, since a refusal takes no time.
fn against_amber(bench: &Bench, program: &Path, files: &[PathBuf]) -> Result {
    let drivers = pinned_tools(LAVAPIPE)?.with_file_name("share/vulkan/icd.d");
    let manifest = files_below(&drivers, |path| path.to_string_lossy().contains("lvp_icd"))?.remove(0);
    let on_lavapipe = |mut command: Command| {
        command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, &manifest)));
        command.env("MESA_SHADER_CACHE_DISABLE", "true");
        command
    };
    // `-d` leaves out the validation layers, as `gauntlet run` does.
    let flags = ["-q", "-d"];
    let (outcomes, mut names) = (bench.outcomes("ours")?, String::new());
    for file in files {
        let name = file.strip_prefix(&bench.options.amber)?;
        let test = format!("{}/script.amber@{LAVAPIPE}", name.with_extension("").display());
        if outcomes.get(&test).is_some_and(|outcome| outcome == "pass")
            && on_lavapipe(bench.command(program, &flags)).arg(file).output()?.status.success()
        {
            bench.write(&format!("both/{}", name.display()), fs::read(file)?)?;
            write!(names, "both/{}\0", name.display())?;
        }
    }
    let count = names.matches('\0').count();
    if count == 0 {
        return Err(format!("no file passes both here and under {}", program.display()).into());
    }
    bench.write("names", names)?;
    let mut theirs = bench.command("xargs", &["-0", "-a", "names", "-n", "1", "-P", &bench.options.jobs.to_string()]);
    theirs.arg(program).args(flags);
    let ours = bench.run("ours", &["--suite", "both", "--target", LAVAPIPE]);
    let sides = [Side::new("gauntlet run", ours), Side::new("amber under xargs -P", on_lavapipe(theirs))];
    let [ours, theirs] = compare(bench, &format!("amber: the {count} files that Amber passes too"), sides)?;
    bench.passed("ours", count)?;
    verdict(theirs.seconds / ours.seconds, "times as fast as Amber", Goal::AtLeast(4.0));
    Ok(())
}

pub fn llc(bench: &Bench) -> Result {
    const TARGET: &str = "llvm-22";
    const FLAGS: &str = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2";
    let (count, jobs) = (bench.size(500), bench.options.jobs.to_string());
    let (mut scenario, mut names) = (String::from("title = \"Small kernels\"\n"), String::new());
    for index in 0..count {
        let kernel = format!(
            "; RUN: STEPS\n\
             define amdgpu_kernel void @kernel(ptr addrspace(1) %data) {{\n\
               %x = load i32, ptr addrspace(1) %data\n\
               %y = udiv i32 %x, {}\n\
               store i32 %y, ptr addrspace(1) %data\n\
               ret void\n\
             }}\n",
            index + 3
        );
        bench.write(&format!("kernels/{index}.ll"), kernel)?;
        writeln!(scenario, "[[case]]\nname = \"k{index}\"\nsource = \"{index}.ll\"\narch = \"gfx900\"")?;
        writeln!(names, "kernels/{index}.ll")?;
    }
    bench.write("kernels/scenario.toml", scenario)?;
    bench.write("names.txt", names)?;

    // This fetches the toolchain, and brings llc into memory.
    Side::new("gauntlet run", bench.run("ours", &["/k0.ll", "--suite", "kernels", "--target", TARGET])).time(bench)?;
    let tools = pinned_tools(TARGET)?;
    // The peers do what `gauntlet run` does: they compile, assemble and link.
    let path = format!("{}:{}", tools.display(), pinned_tools("lld")?.display());
    let steps = |file: &str, stem: &str| {
        format!(
            "llc {FLAGS} {file} -o {stem}.s && llvm-mc -filetype=obj -triple=amdgcn-amd-amdhsa -mcpu=gfx900 {stem}.s \
             -o {stem}.o && ld.lld -shared --no-undefined --threads=1 {stem}.o -o {stem}.hsaco"
        )
    };
    let mut xargs = bench.command("xargs", &["-a", "names.txt", "-n", "1", "-P", &jobs, "sh", "-c"]);
    xargs.arg(format!("PATH='{path}'; {}", steps("$0", "$0")));
    bench.write(
        "kernels/lit.cfg",
        format!(
            "import lit.formats\nconfig.name = 'kernels'\nconfig.suffixes = ['.ll']\n\
             config.test_format = lit.formats.ShTest()\nconfig.environment['PATH'] = '{path}'\n\
             config.substitutions.append(('STEPS', '{}'))\n",
            steps("%s", "%t")
        ),
    )?;
    let lit = lit().ok_or("lit is missing; install Debian's llvm-15-tools")?;
    let sides = [
        Side::new("gauntlet run", bench.run("ours", &["--suite", "kernels", "--target", TARGET])),
        Side::new("xargs -P", xargs),
        Side::new("lit", bench.command("python3", &[&lit.to_string_lossy(), "--quiet", "-j", &jobs, "kernels"])),
    ];
    let [ours, xargs, lit] = compare(bench, &format!("llc: {count} small kernels on {TARGET}"), sides)?;
    bench.passed("ours", count)?;
    verdict(ours.seconds / xargs.seconds, "times the time of xargs", Goal::AtMost(1.1));
    verdict(ours.seconds / lit.seconds, "times the time of lit", Goal::None);
    Ok(())
}

/// The `bin` folder of the newest installation of a pin.
fn pinned_tools(pin: &str) -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let caches = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let cache = variable("GAUNTLET_CACHE").or_else(|| Some(caches?.join("gpu-gauntlet"))).ok_or("there is no cache")?;
    let installed = fs::read_dir(cache.join("pins"))?.flatten().filter(|entry| {
        entry.file_name().to_string_lossy().starts_with(&format!("{pin}-")) && entry.path().join("bin").is_dir()
    });
    let newest = installed.max_by_key(|entry| entry.metadata().and_then(|metadata| metadata.modified()).ok());
    Ok(newest.ok_or_else(|| format!("{pin} is not in {}", cache.display()))?.path().join("bin"))
}

/// The newest lit of the system's LLVM packages.
fn lit() -> Option<PathBuf> {
    (10..40)
        .rev()
        .map(|version| PathBuf::from(format!("/usr/lib/llvm-{version}/build/utils/lit/lit.py")))
        .find(|path| path.is_file())
}

pub fn files_below(root: &Path, wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let entries =
        walkdir::WalkDir::new(root).sort_by_file_name().into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
    Ok(entries.into_iter().map(walkdir::DirEntry::into_path).filter(|path| path.is_file() && wanted(path)).collect())
}
