//! `gauntlet pack`.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use indicatif::DecimalBytes;

use super::fetch::show_progress;
use super::select::{ExpectationFlags, SuiteFlags};
use super::{Error, Exit};
use crate::discover::pins_of;
use crate::input::{Files, Problem, draft_of};
use crate::pins::{BUNDLED, Cache};
use crate::process::shell_quote;
use crate::targets::catalog::Catalog;

/// The one folder in the archive.
const TOP: &str = "gauntlet-pack";

/// Put the program, the suite, the expectations and pinned toolchains in one archive, for a machine with no network
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  gauntlet pack --output gauntlet.tar                     what a run without --target can need
  gauntlet pack --output gauntlet.tar --target hardware   enough for the cards of a lab
  gauntlet pack --output gauntlet.tar --target llvm-21 --suite my-suite --expectations my-expectations

Then, on the other machine:
  tar xf gauntlet.tar && gauntlet-pack/run --target llvm-21")]
pub struct Args {
    /// The archive: a .tar or .tar.gz file
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// A target whose packages go in, or one of the sets `hardware`, `software`, `history` and `all`
    #[arg(long, value_name = "TARGET", value_delimiter = ',')]
    target: Vec<String>,
    /// A folder or file of scenarios, in place of the built-in suite, which `builtin` names
    #[arg(long, value_name = "PATH")]
    suite: Vec<PathBuf>,
    #[command(flatten)]
    expectations: ExpectationFlags,
    /// Download nothing
    #[arg(long)]
    offline: bool,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let gzip = is_gzip(&args.output)?;
    if args.output.symlink_metadata().is_ok() && !is_pack(&args.output, gzip) {
        return Err(Problem::in_file(&args.output, "is there already, and is not a pack; choose another name").into());
    }
    let catalog = Catalog::new(Cache::locate()?, Default::default())?;
    let pins = pins_of(&catalog, &args.target)?;
    let stage = tempfile::tempdir()?;
    stage_files(&args, stage.path())?;
    let archives = catalog.cache.archives(&pins, args.offline, &mut show_progress())?;

    // Unlike the program's path, this still names it after it has been replaced.
    let mut members = vec![(PathBuf::from("/proc/self/exe"), PathBuf::from("gauntlet"))];
    let staged = Files::Disk.walk(stage.path())?.into_iter();
    members.extend(staged.filter_map(|file| Some((file.clone(), file.strip_prefix(stage.path()).ok()?.to_owned()))));
    members.extend(archives.iter().filter_map(|file| Some((file.clone(), Path::new(BUNDLED).join(file.file_name()?)))));
    let size = write_archive(&args.output, gzip, &members)
        .map_err(|error| Error::incomplete(Problem::unwritable(&args.output, &error)))?;

    let pins = if pins.is_empty() { "no pin".to_owned() } else { pins.join(", ") };
    writeln!(io::stdout(), "Wrote {} ({}) with {pins}", args.output.display(), DecimalBytes(size))?;
    writeln!(io::stdout(), "Unpack it anywhere, and start {TOP}/run as you would `gauntlet run`")?;
    Ok(Exit::Pass)
}

fn is_gzip(output: &Path) -> Result<bool, Error> {
    match output.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
        _ if output.is_dir() => Err(Error::usage(format!("{} is a folder; name a .tar file", output.display()))),
        Some("gz" | "tgz") => Ok(true),
        Some("zip" | "zst" | "xz" | "bz2") => Err(Error::usage("a pack is a .tar or a .tar.gz file")),
        _ => Ok(false),
    }
}

/// Whether this command wrote `file`. A tar archive starts with the name of its first member.
fn is_pack(file: &Path, gzip: bool) -> bool {
    let first_member = format!("{TOP}/gauntlet\0");
    let mut start = vec![0; first_member.len()];
    let read =
        |mut file: File| if gzip { GzDecoder::new(file).read_exact(&mut start) } else { file.read_exact(&mut start) };
    file.is_file() && File::open(file).and_then(read).is_ok() && start == first_member.as_bytes()
}

/// Copies the user's suites and expectations to `stage`, and writes the script that names them.
fn stage_files(args: &Args, stage: &Path) -> Result<(), Error> {
    let (suites, expectations) = (&args.suite, &args.expectations.expectations);
    check_suite(suites.clone())?;
    args.expectations.load()?;
    let suites = copy_roots(suites, stage, "suite")?;
    let expectations = copy_roots(expectations, stage, "expectations")?;
    if suites.iter().any(Option::is_some) {
        check_suite(suites.iter().flatten().map(|copy| stage.join(copy)).collect()).map_err(|error| {
            Error::usage(format!(
                "the suite uses a file outside its folder; name a folder that holds all of it\n{}",
                error.message
            ))
        })?;
    }

    let mut script = "#!/bin/sh\n# `gauntlet run`, with no network and on what was packed.\n\
                      here=$(dirname -- \"$(readlink -f -- \"$0\")\")\nexec \"$here/gauntlet\" run --offline"
        .to_owned();
    for (flag, copies) in [("--suite", suites), ("--expectations", expectations)] {
        for copy in copies {
            let quoted = |copy: PathBuf| format!("\"$here\"/{}", shell_quote(&copy.to_string_lossy()));
            script.extend([" ", flag, " ", &copy.map_or_else(|| "builtin".to_owned(), quoted)]);
        }
    }
    fs::write(stage.join("run"), script + " \"$@\"\n")?;
    Ok(fs::set_permissions(stage.join("run"), Permissions::from_mode(0o755))?)
}

/// A broken scenario is better found here than on a machine with no editor.
fn check_suite(mut suite: Vec<PathBuf>) -> Result<(), Error> {
    suite.retain(|path| path.as_os_str() != "builtin");
    if suite.is_empty() {
        return Ok(());
    }
    let problems = SuiteFlags { suite, ..SuiteFlags::default() }.load()?.problems;
    if problems.is_empty() { Ok(()) } else { Err(problems.into()) }
}

/// Copies each root to `<kind>/<number>/<its own name>`, since tests may be named after it. Returns those
/// paths, and `None` for `builtin`.
fn copy_roots(roots: &[PathBuf], stage: &Path, kind: &str) -> Result<Vec<Option<PathBuf>>, Error> {
    let copy = |(number, root): (usize, &PathBuf)| {
        if root.as_os_str() == "builtin" {
            return Ok(None);
        }
        let whole = root.canonicalize()?;
        // The sources of a scenario.toml lie beside it.
        let root = whole.parent().filter(|_| whole.ends_with("scenario.toml")).unwrap_or(&whole);
        let place = Path::new(kind).join(number.to_string());
        let parent = root.parent().unwrap_or(root);
        let name = |path: &Path| place.join(path.strip_prefix(parent).unwrap_or(path));
        let mut files = Files::Disk.walk(root)?;
        // A link to nothing, a socket or a pipe. Loading has shown that no test needs it.
        files.retain(|file| file.is_file());
        // An archive holds only files, and an empty folder of expectations still means that none are known.
        let placeholder = files.is_empty().then(|| (name(root).join("empty"), Ok(Vec::new())));
        for (copy, bytes) in files.iter().map(|file| (name(file), Files::Disk.bytes(file))).chain(placeholder) {
            let copy = stage.join(copy);
            copy.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(copy, bytes?)?;
        }
        Ok(Some(name(&whole)))
    };
    (1..).zip(roots).map(copy).collect()
}

/// Writes each member's file under its name, and returns the archive's size. A failure leaves no archive.
fn write_archive(output: &Path, gzip: bool, members: &[(PathBuf, PathBuf)]) -> io::Result<u64> {
    let draft = draft_of(output, &[])?;
    let mut file = BufWriter::with_capacity(1 << 20, draft.as_file());
    if gzip {
        // Nearly all of it is packages, which are compressed already.
        write_tar(GzEncoder::new(&mut file, Compression::none()), members)?.finish()?;
    } else {
        write_tar(&mut file, members)?;
    }
    file.into_inner()?.sync_all()?;
    // Another program may have taken the name during the downloads.
    let archive = if is_pack(output, gzip) { draft.persist(output)? } else { draft.persist_noclobber(output)? };
    Ok(archive.metadata()?.len())
}

fn write_tar<W: Write>(sink: W, members: &[(PathBuf, PathBuf)]) -> io::Result<W> {
    let mut archive = tar::Builder::new(sink);
    // No owner and no time, and modes that let any user read it.
    archive.mode(tar::HeaderMode::Deterministic);
    archive.sparse(false);
    for (file, name) in members {
        archive.append_file(Path::new(TOP).join(name), &mut File::open(file)?)?;
    }
    archive.into_inner()
}
