//! The flags that say which scenarios, targets and expectations a command is about.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Error;
use crate::backend::emulated;
use crate::discover::{Finder, Selection};
use crate::expectation::Expectations;
use crate::input::{Files, SEARCH, include_folders};
use crate::journal::Requirement;
use crate::pins::Cache;
use crate::scenario::{LoneSource, Root, Suite};
use crate::targets::catalog::Catalog;
use crate::targets::{OwnBuilds, Target, is_recorded};
use crate::worker::Deadlines;

/// The folders that `paths` name. `builtin`, or no path at all, is the shipped `folder`.
pub fn roots(paths: &[PathBuf], folder: &str) -> Vec<Root> {
    let builtin = || Root { files: Files::BUILTIN, path: folder.into() };
    let root = |path: &PathBuf| {
        if path.as_os_str() == "builtin" { builtin() } else { Root { files: Files::Disk, path: path.clone() } }
    };
    if paths.is_empty() { vec![builtin()] } else { paths.iter().map(root).collect() }
}

/// `flag value` for each value, for a command that repeats a test.
pub fn spelled(flag: &str, values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    let spell = |value: String| {
        if value.starts_with('-') { vec![format!("{flag}={value}")] } else { vec![flag.to_owned(), value] }
    };
    values.into_iter().flat_map(|value| spell(value.to_string())).collect()
}

/// A path as a command spells it that must work in any folder.
fn anywhere(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).display().to_string()
}

/// The same for `--suite` and `--expectations`.
fn spelled_roots(flag: &str, paths: &[PathBuf]) -> Vec<String> {
    spelled(
        flag,
        paths.iter().map(|path| if path.as_os_str() == "builtin" { "builtin".into() } else { anywhere(path) }),
    )
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct SuiteFlags {
    /// A folder or file of scenarios, Amber or piglit tests, or a lone source. It replaces the built-in suite, which `builtin` names
    #[arg(long, value_name = "PATH", help_heading = "Scenarios")]
    pub suite: Vec<PathBuf>,
    #[command(flatten)]
    pub lone: LoneFlags,
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct LoneFlags {
    /// The processor for a lone source, and on the emulator for a case that names none, such as gfx942, cayman or sm_70
    #[arg(long, value_name = "PROCESSOR", value_delimiter = ',', help_heading = "Scenarios")]
    pub arch: Vec<String>,
    /// The language of a lone source whose name does not tell it, as an extension such as ll, hip or frag
    #[arg(long = "as", value_name = "EXTENSION", help_heading = "Scenarios")]
    pub extension: Option<String>,
    /// Further compiler flags for a lone source
    #[arg(last = true, value_name = "COMPILER-FLAG", help_heading = "Scenarios")]
    pub flags: Vec<String>,
}

impl SuiteFlags {
    pub fn load(&self) -> Result<Suite, Error> {
        self.load_only(&|_| true)
    }

    /// Loads the scenarios whose names `wanted` accepts.
    pub fn load_only(&self, wanted: &dyn Fn(&str) -> bool) -> Result<Suite, Error> {
        let LoneFlags { arch, extension, flags } = self.lone.clone();
        let lone = LoneSource { arch, flags, extension };
        if self.suite.is_empty() && lone.extension.is_some() {
            return Err(Error::usage("--as is for a lone source; name one with --suite"));
        }
        if self.suite.is_empty() && !lone.flags.is_empty() {
            return Err(Error::usage("compiler flags are for a lone source; name one with --suite"));
        }
        Ok(Suite::load(&roots(&self.suite, "suite"), &lone, wanted)?)
    }

    /// Gives the emulator the processors of `--arch`.
    pub fn apply_arch(&self, targets: &mut [Target]) -> Result<(), Error> {
        let arch = &self.lone.arch;
        if arch.is_empty() {
            return Ok(());
        }
        targets.iter_mut().for_each(|target| target.emulate(arch));
        let unknown = arch.iter().find(|arch| emulated::processors().all(|(name, _)| !name.eq_ignore_ascii_case(arch)));
        match unknown {
            // The built-in suite has no lone source, so only the emulator can be meant.
            _ if !self.suite.is_empty() => Ok(()),
            _ if !targets.iter().any(|target| target.parts.is_emulated()) => {
                Err(Error::usage("--arch is for the emulator or for a lone source; name one with --suite"))
            }
            Some(unknown) => {
                let known: Vec<_> = emulated::processors().map(|(name, _)| name).collect();
                Err(Error::usage(format!("the emulator has no {unknown}; it has {}", known.join(", "))))
            }
            None => Ok(()),
        }
    }

    /// These must come last in a command.
    pub fn spelled(&self) -> Vec<String> {
        let dashes = (!self.lone.flags.is_empty()).then(|| "--".to_owned()).into_iter().collect();
        let (suite, extension) = (spelled_roots("--suite", &self.suite), spelled("--as", &self.lone.extension));
        let (folders, _) = include_folders(&self.lone.flags);
        let flags = self.lone.flags.iter().map(|flag| {
            let with_folder = |folder: &PathBuf| {
                let start = flag.strip_suffix(folder.to_str()?)?;
                (start.is_empty() || SEARCH.contains(&start)).then(|| format!("{start}{}", anywhere(folder)))
            };
            folders.iter().find_map(with_folder).unwrap_or_else(|| flag.clone())
        });
        [suite, spelled("--arch", &self.lone.arch), extension, dashes, flags.collect()].concat()
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct ExpectationFlags {
    /// A folder of expectations, later over earlier. It replaces the shipped set, which `builtin` names
    #[arg(long, value_name = "DIR")]
    pub expectations: Vec<PathBuf>,
}

impl ExpectationFlags {
    pub fn load(&self) -> Result<Expectations, Error> {
        Ok(Expectations::load(&roots(&self.expectations, "expectations"))?)
    }

    pub fn spelled(&self) -> Vec<String> {
        spelled_roots("--expectations", &self.expectations)
    }
}

/// The user's own builds.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct CatalogFlags {
    /// Your own LLVM build, with DIR/bin/llc or DIR/bin/clang, as the target NAME
    #[arg(long, value_name = "NAME=DIR", value_parser = named_folder, help_heading = "Targets")]
    pub toolchain: Vec<(String, PathBuf)>,
    /// Your own Mesa, as the set NAME: a build folder, an install prefix or an unpacked distribution
    #[arg(long, value_name = "NAME=DIR", value_parser = named_folder, help_heading = "Targets")]
    pub mesa: Vec<(String, PathBuf)>,
    /// A file that names your own drivers as targets
    #[arg(long, value_name = "FILE", env = "GAUNTLET_CONFIG", help_heading = "Targets")]
    pub config: Option<PathBuf>,
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some(("", _)) => Err("write NAME=VALUE"),
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None => match std::env::var(text) {
            Ok(value) => Ok((text.to_owned(), value)),
            Err(_) => Err("it is not set in the environment; set it, or write NAME=VALUE"),
        },
    }
}

pub fn named_folder(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once('=').map(|(name, folder)| (name.to_owned(), folder.into())).ok_or("write NAME=DIR")
}

impl CatalogFlags {
    pub fn load(&self) -> Result<Catalog, Error> {
        let own = OwnBuilds { toolchains: &self.toolchain, mesa: &self.mesa, config: self.config.as_deref() };
        Ok(Catalog::new(Cache::locate()?, own)?)
    }

    /// Each build of `--toolchain` and `--mesa`: its flag, its name and its folder.
    pub fn builds(&self) -> impl Iterator<Item = (&'static str, &String, &PathBuf)> {
        let toolchains = self.toolchain.iter().map(|(name, folder)| ("--toolchain", name, folder));
        toolchains.chain(self.mesa.iter().map(|(name, folder)| ("--mesa", name, folder)))
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct TargetFlags {
    /// A target, a glob of targets, or one of the sets `hardware`, `software`, `history` and `all` [default: those of --toolchain and --mesa, or of GAUNTLET_TARGETS, or every device and the default toolchain]
    #[arg(long, value_name = "TARGET", value_parser = not_blank, value_delimiter = ',', help_heading = "Targets")]
    pub target: Vec<String>,
    #[command(flatten)]
    pub own: CatalogFlags,
    /// Use only this card: its PCI address, or its place among identical cards, from 0 [default: every card]
    #[arg(long, value_name = "CARD", env = "GAUNTLET_DEVICE", help_heading = "Targets")]
    pub device: Option<String>,
    /// A variable for the driver or compiler of every target. With NAME alone, the value is that of your environment
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable, help_heading = "Targets")]
    pub env: Vec<(String, String)>,
    /// The target whose results are right where a case expects "reference". Of several, the first that can run the case
    #[arg(long, value_name = "TARGET", env = "GAUNTLET_REFERENCE", value_delimiter = ',', help_heading = "Targets")]
    pub reference: Vec<String>,
}

impl TargetFlags {
    /// The targets and sets that were asked for: those of `--target`, of `--toolchain` and `--mesa`, or of `GAUNTLET_TARGETS`.
    pub fn names(&self) -> Vec<String> {
        let mut names = self.target.clone();
        if names.is_empty() {
            names.extend(self.own.builds().map(|(_, name, _)| name.clone()));
        }
        if names.is_empty() {
            let listed = std::env::var("GAUNTLET_TARGETS").unwrap_or_default();
            names.extend(listed.split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_owned));
        }
        names
    }

    /// With no [`Self::names`], the targets are the default ones.
    pub fn select(&self, catalog: &Catalog, require: &[Requirement]) -> Result<Selection, Error> {
        let catalog = catalog.clone().with_variables(&self.env);
        let finder = Finder::new(&catalog, self.device.as_deref(), Deadlines::default());
        let selection = finder.select(&self.names(), !require.contains(&Requirement::Hardware))?;
        // A run that began without some of its devices would have another plan, and could not be resumed.
        if !selection.shortages.is_empty() {
            return Err(Error::incomplete(selection.shortages.join("\n")));
        }
        for (name, value) in &self.env {
            let conflicts = |target: &&Target| target.fixes(name) && target.env[name] != *value;
            if let Some(Target { name: target, .. }) = selection.targets.iter().find(conflicts) {
                return Err(Error::usage(format!(
                    "--env {name} would replace the driver or chip of {target}; name other targets, or use --config"
                )));
            }
        }
        Ok(selection)
    }

    /// The targets of `--reference`, in order.
    pub fn references(&self, catalog: &Catalog) -> Result<Vec<Target>, Error> {
        let resolve = |name: &String| {
            let found = Self { target: vec![name.clone()], ..self.clone() }.select(catalog, &[])?.targets;
            // One of identical cards is enough.
            match found.into_iter().next().filter(|_| !catalog.is_set(name)) {
                Some(target) if target.parts.executes() => Ok(target),
                Some(_) => Err(Error::usage(format!("--reference: {name} only compiles, so it gives no values"))),
                None => Err(Error::usage(format!("--reference takes the name of a target, which `{name}` is not"))),
            }
        };
        self.reference.iter().filter(|name| !name.is_empty()).map(resolve).collect()
    }

    /// All but `--target`.
    pub fn spelled(&self) -> Vec<String> {
        let builds =
            self.own.builds().flat_map(|(flag, name, folder)| spelled(flag, [format!("{name}={}", anywhere(folder))]));
        let config = self.own.config.as_deref().map(anywhere);
        // Any other value may be a secret, so whoever repeats the command must set it.
        let variable =
            |(name, value): &(String, String)| if is_recorded(name) { format!("{name}={value}") } else { name.clone() };
        let variables = spelled("--env", self.env.iter().map(variable));
        let choices = [spelled("--device", &self.device), spelled("--reference", &self.reference)].concat();
        [builds.collect(), spelled("--config", config), variables, choices].concat()
    }
}

/// How targets are started and how long they are waited for.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct WorkFlags {
    /// The deadline of each compile and each execution [default: the case's own, or 60]
    #[arg(long, value_name = "SECONDS", env = "GAUNTLET_TIMEOUT", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Download nothing
    #[arg(long, env = "GAUNTLET_OFFLINE", value_parser = clap::builder::FalseyValueParser::new())]
    pub offline: bool,
}

pub fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it must say something") } else { Ok(text.to_owned()) }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("write a number of seconds above 0")
}

impl WorkFlags {
    pub fn spelled(&self) -> Vec<String> {
        spelled("--timeout", self.timeout.map(|timeout| timeout.as_secs_f64()))
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct RequireFlags {
    /// Fail unless a device is selected and every selected device is a card, or executes
    #[arg(long, value_name = "WHAT", env = "GAUNTLET_REQUIRE", value_delimiter = ',', help_heading = "Targets")]
    pub require: Vec<Requirement>,
}
