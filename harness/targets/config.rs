//! The user's own builds: `--toolchain NAME=DIR`, `--mesa NAME=DIR`, and the config file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};
use serde::Deserialize;
use toml::Spanned;

use super::catalog::{Entry, Set};
use super::environment::{only_driver, opencl_library};
use super::{Origin, Target, TargetName, mesa};
use crate::backend::{Api, CompilerKind, CompilerPart, DeviceChoice, ExecutorPart, Source};
use crate::input::{Files, Problem, parse_toml};
use crate::pins::Cache;

/// The `arch` of a run-time compiler that is used as an offline compiler.
const ANY_ARCH: &str = "any";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    target: Vec<Spanned<Own>>,
    #[serde(default)]
    reset: Vec<Spanned<Reset>>,
}

/// A `[[target]]` table.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Own {
    name: String,
    api: Api,
    /// A toolchain's folder, which holds `bin/`.
    dir: Option<PathBuf>,
    /// A Vulkan or OpenCL driver's manifest, or an OpenCL driver's library.
    icd: Option<PathBuf>,
    /// The API's loader or runtime.
    library: Option<PathBuf>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    driver: Option<String>,
    device: Option<String>,
    location: Option<String>,
    arch: Option<String>,
    #[serde(default)]
    compile_only: bool,
    #[serde(default)]
    reset: Vec<String>,
    /// Arguments for its compiler.
    #[serde(default)]
    flags: Vec<String>,
    /// The command that starts its workers.
    #[serde(default)]
    wrapper: Vec<String>,
    /// Whether the card that it sees through its wrapper is real.
    #[serde(default)]
    hardware: bool,
}

/// A `[[reset]]` table, for targets that the file does not define.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Reset {
    target: String,
    command: Vec<String>,
}

/// What the user names on the command line. A build is a name and a folder.
#[derive(Clone, Copy, Debug, Default)]
pub struct OwnBuilds<'a> {
    pub toolchains: &'a [(String, PathBuf)],
    pub mesa: &'a [(String, PathBuf)],
    pub config: Option<&'a Path>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Config {
    pub targets: Vec<Target>,
    pub builds: Vec<mesa::Build>,
    resets: Vec<(GlobMatcher, Vec<String>)>,
}

impl Config {
    /// `known` are the targets whose names are taken.
    pub fn read(
        cache: &Cache,
        OwnBuilds { toolchains, mesa, config: file }: OwnBuilds,
        known: &[Entry],
    ) -> Result<Self, Vec<Problem>> {
        let mut config = Self::default();
        let mut problems = Vec::new();
        for (name, dir) in toolchains {
            let own = Own { name: name.clone(), dir: Some(dir.clone()), ..Own::default() };
            let added = config.add_target(own, Path::new(""), cache, known);
            problems
                .extend(added.err().map(|cause| Problem::in_file(Path::new(&format!("--toolchain {name}")), cause)));
        }
        for (name, dir) in mesa {
            let added = config.add_mesa(name, dir, cache, known);
            problems.extend(added.err().map(|cause| Problem::in_file(Path::new(&format!("--mesa {name}")), cause)));
        }
        if let Some(path) = file {
            let text = Files::Disk.text(path).map_err(|problem| vec![problem])?;
            let file: File = parse_toml(path, &text).map_err(|problem| vec![problem])?;
            let folder = path.parent().unwrap_or(Path::new(""));
            let mut note = |offset, added: Result<(), String>| {
                problems.extend(added.err().map(|cause| Problem::at_offset(path, &text, offset, cause)));
            };
            for own in file.target {
                note(own.span().start, config.add_target(own.into_inner(), folder, cache, known));
            }
            for reset in file.reset {
                note(reset.span().start, config.add_reset_rule(reset.into_inner(), folder, known));
            }
        }
        if problems.is_empty() { Ok(config) } else { Err(problems) }
    }

    /// Gives a target with no reset command the first that fits its name.
    pub fn add_reset(&self, target: &mut Target) {
        let names = [target.name.as_str(), target.name.model()];
        if let Some((_, command)) = self.resets.iter().find(|(glob, _)| names.iter().any(|name| glob.is_match(name)))
            && target.reset.is_empty()
        {
            target.reset.clone_from(command);
        }
    }

    fn add_target(&mut self, own: Own, folder: &Path, cache: &Cache, known: &[Entry]) -> Result<(), String> {
        self.check_name(&own.name, known)?;
        self.targets.push(own.into_target(folder, cache)?);
        Ok(())
    }

    fn add_mesa(&mut self, name: &str, folder: &Path, cache: &Cache, known: &[Entry]) -> Result<(), String> {
        self.check_name(name, known)?;
        let (build, targets) = mesa::read(name, folder, cache)?;
        targets.iter().try_for_each(|target| self.check_name(&target.name, known))?;
        self.targets.extend(targets);
        self.builds.push(build);
        Ok(())
    }

    fn check_name(&self, name: &str, known: &[Entry]) -> Result<(), String> {
        if !name.starts_with(|first: char| first.is_ascii_alphanumeric()) || !name.chars().all(TargetName::is_letter) {
            return Err(format!("the name {name:?} must start with a letter or digit, and hold only those and `._-`"));
        }
        let mut targets = known.iter().map(|entry| &entry.target).chain(&self.targets);
        let is_set = Set::named(name).is_some() || self.builds.iter().any(|build| build.name == name);
        if is_set || targets.any(|target| target.name == name) {
            return Err(format!("the name {name} is taken; choose another"));
        }
        Ok(())
    }

    fn add_reset_rule(&mut self, reset: Reset, folder: &Path, known: &[Entry]) -> Result<(), String> {
        if reset.command.is_empty() {
            return Err("`command` is empty; list a program and its arguments".into());
        }
        let names = Glob::new(&reset.target).map_err(|error| error.to_string())?.compile_matcher();
        // A card's name is not known until its driver is asked, but it starts with its API.
        let literal = reset.target.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
        let may_fit_card = (Api::EXECUTORS.iter().map(|api| format!("{api}-")))
            .any(|api| literal.starts_with(&api) || literal != reset.target && api.starts_with(literal));
        let mut devices =
            known.iter().map(|entry| &entry.target).chain(&self.targets).filter(|target| target.parts.executes());
        let fits =
            |target: &Target| names.is_match(target.name.as_str()) || target.name == TargetName::from(literal).model();
        if !may_fit_card && !devices.any(fits) {
            return Err(format!(
                "`target = {:?}` can fit no device that executes; `gauntlet targets` lists their names",
                reset.target
            ));
        }
        self.resets.push((names, command(reset.command, folder)?));
        Ok(())
    }
}

impl Own {
    /// Relative paths start at `folder`.
    fn into_target(self, folder: &Path, cache: &Cache) -> Result<Target, String> {
        self.check_keys()?;
        self.check_arch()?;
        let library = self.library.map(|library| existing(folder, &library)).transpose()?;
        let arch = self.arch.map(|arch| arch.to_lowercase()).filter(|arch| arch != ANY_ARCH);
        let compiler = |kind, source: Source| CompilerPart {
            arch: arch.clone(),
            flags: self.flags.clone(),
            ..CompilerPart::new(&self.name, kind, source, cache)
        };
        let mut target = match self.api.entry().map(|entry| entry.runtime_compiler.filter(|_| self.compile_only)) {
            None => {
                let dir =
                    existing(folder, &self.dir.ok_or("a toolchain needs `dir`, the folder that holds its bin/")?)?;
                let kinds = CompilerKind::ALL.iter().filter(|kind| !kind.entry().programs.is_empty());
                let found = kinds.map(|&kind| compiler(kind, Source::Path(&dir)));
                let found: Vec<_> = found.filter(|part| !part.languages.is_empty()).collect();
                if found.is_empty() {
                    return Err(format!("{} holds none of bin/llc, bin/clang and bin/glslangValidator", dir.display()));
                }
                Target::of_compilers(&self.name, Origin::Own, found)
            }
            Some(Some(kind)) => {
                let part = compiler(kind, library.as_deref().map_or(Source::System, Source::Path));
                Target::of_compilers(&self.name, Origin::Own, vec![part])
            }
            Some(None) => {
                let location = self.location.map(|at| at.to_lowercase());
                let part = ExecutorPart {
                    api: self.api,
                    library,
                    device: DeviceChoice { driver: self.driver, device: self.device, location },
                    arch,
                    compile_only: self.compile_only,
                    is_wrapped: !self.wrapper.is_empty() && !self.hardware,
                    flags: self.flags,
                    ..ExecutorPart::default()
                };
                Target::of_executor(&self.name, Origin::Own, part, cache)
            }
        };
        if let Some(icd) = self.icd {
            if self.api == Api::Vulkan && icd.extension().is_none_or(|extension| extension != "json") {
                return Err("`icd` must be a Vulkan driver's manifest, a .json file that names its library".into());
            }
            let mut icd = existing(folder, &icd)?;
            if icd.is_file() && icd.extension().is_some_and(|extension| extension == "icd") {
                icd = opencl_library(&icd).map_err(|problem| problem.to_string())?;
            }
            target.env.extend(only_driver(self.api, &icd));
        }
        target.env.extend(self.env);
        Ok(Target { wrapper: command(self.wrapper, folder)?, reset: command(self.reset, folder)?, ..target })
    }

    /// With `compile-only`, HIP and CUDA open no device, so only `arch` can say what they compile for.
    fn check_arch(&self) -> Result<(), String> {
        let is_compiler = self.compile_only && matches!(self.api, Api::Hip | Api::Cuda);
        let example = if self.api == Api::Hip { "gfx942" } else { "sm_90" };
        match &self.arch {
            None if is_compiler => Err(format!(
                "`compile-only` with api = \"{}\" needs `arch`: write arch = \"{example}\" to compile as for one card, \
                 or arch = \"{ANY_ARCH}\" for an offline compiler that takes each case's own processor",
                self.api
            )),
            Some(arch) if arch.eq_ignore_ascii_case(ANY_ARCH) && !is_compiler && self.api != Api::Toolchain => {
                Err(format!("arch = \"{ANY_ARCH}\" is only for a HIP or CUDA target with `compile-only = true`"))
            }
            _ => Ok(()),
        }
    }

    fn check_keys(&self) -> Result<(), String> {
        let driver = self.api != Api::Toolchain;
        let keys = [
            ("dir", self.dir.is_some(), !driver),
            ("icd", self.icd.is_some(), matches!(self.api, Api::Vulkan | Api::Opencl)),
            ("library", self.library.is_some(), driver),
            ("driver", self.driver.is_some(), driver),
            ("device", self.device.is_some(), driver),
            ("location", self.location.is_some(), driver),
            ("reset", !self.reset.is_empty(), driver),
            ("hardware", self.hardware, driver),
            ("flags", !self.flags.is_empty(), self.api.entry().is_none_or(|entry| entry.front_end.is_none())),
        ];
        if self.hardware && self.wrapper.is_empty() {
            return Err("`hardware` needs `wrapper`: without one, the driver says whether it has a card".into());
        }
        if let Some((key, ..)) = keys.iter().find(|(_, given, applies)| *given && !applies) {
            return Err(format!("`{key}` does not apply to api = \"{}\"", self.api));
        }
        match self
            .env
            .iter()
            .find(|(name, value)| name.is_empty() || name.contains(['=', '\0']) || value.contains('\0'))
        {
            Some((name, _)) => Err(format!("{name:?} cannot be set as an environment variable")),
            None => Ok(()),
        }
    }
}

fn existing(folder: &Path, path: &Path) -> Result<PathBuf, String> {
    let path = folder.join(path);
    path.metadata().and_then(|_| std::path::absolute(&path)).map_err(|error| format!("{}: {error}", path.display()))
}

/// A program named by a path is found from `folder`; a bare name is left to the search path.
fn command(mut words: Vec<String>, folder: &Path) -> Result<Vec<String>, String> {
    if let Some(program) = words.first_mut().filter(|program| program.contains('/')) {
        *program = existing(folder, Path::new(program))?.display().to_string();
    }
    Ok(words)
}
