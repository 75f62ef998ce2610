//! Descriptions of the parts of a target. Making one only looks at files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::compiler::Source;
use super::{Api, CompilerKind, DeviceChoice, Identity, code, emulated};
use crate::job::{CodeKind, Language, Part, Program};
use crate::pins::{Cache, Pin};

/// A compiler, an executor, or one of each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    /// The compiler under test. There are several only where one folder of the user's holds several.
    pub compilers: Vec<CompilerPart>,
    pub executor: Option<ExecutorPart>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompilerPart {
    pub name: String,
    pub kind: CompilerKind,
    /// The folder that holds `bin/`, or the library of a run-time compiler. `None` takes the system's.
    pub path: Option<PathBuf>,
    /// The version of a pin. Any other compiler is asked.
    pub version: Option<String>,
    /// The languages whose cases are its tests.
    pub languages: Vec<Language>,
    /// The one processor that it compiles for, if it has only one.
    pub arch: Option<String>,
    /// The user's arguments, for every program.
    pub flags: Vec<String>,
    /// The folder of each pin that validates or links its code. A tool with no folder here is the system's.
    pub validators: BTreeMap<String, PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExecutorPart {
    pub name: String,
    pub api: Api,
    /// The version of a pin.
    pub version: Option<String>,
    /// The API's loader or runtime, or the emulator's disassembler, by absolute path. `None` takes the system's.
    pub library: Option<PathBuf>,
    /// Which of the driver's devices it is.
    pub device: DeviceChoice,
    /// The processor, in LLVM's words, where it is known before the driver is asked.
    pub arch: Option<String>,
    /// For the emulator, the processors of a case that names none.
    pub default_processors: Vec<String>,
    /// Whether it must never be given work to execute, as under a drm-shim.
    pub compile_only: bool,
    /// If it is given, the device is not opened, and only the compilers start, for the card with this identity.
    pub compiles_for: Option<Identity>,
    /// Whether its claim to be a card is not believed, since a wrapper may fake one.
    pub is_wrapped: bool,
    /// The shader compiler that the driver must report, such as `aco`.
    pub shader_compiler: Option<String>,
    /// The user's arguments for the driver's own compiler.
    pub flags: Vec<String>,
    /// Compiles the programs that no compiler under test takes.
    pub front_end: Option<CompilerPart>,
}

impl CompilerPart {
    /// It has no language if `source` holds no compiler of this kind.
    pub fn new(name: &str, kind: CompilerKind, source: Source, cache: &Cache) -> Self {
        let entry = kind.entry();
        let languages = (entry.languages)(source);
        let path = match source {
            Source::Pin(pin) => {
                Some(entry.library.into_iter().fold(cache.prefix(pin), |prefix, file| prefix.join(file)))
            }
            Source::Path(path) => Some(path.to_owned()),
            Source::System => None,
        };
        let kinds = languages.iter().flat_map(|&language| (entry.makes)(language));
        // A run-time compiler gives code that is ready to load.
        let pins = kinds.filter(|_| entry.invocation.is_some()).flat_map(|&kind| code::validator_pins(kind));
        let pins = pins.filter_map(|name| Pin::named(name)).filter(|pin| pin.declined_by().is_none());
        let validators = pins.filter(|_| cache.has_pins).map(|pin| (pin.name.clone(), cache.prefix(pin))).collect();
        let version = source.pin().map(|pin| pin.version.clone());
        Self { name: name.into(), kind, path, version, languages, arch: None, flags: Vec::new(), validators }
    }

    /// The major version of an LLVM, where it is known without running it.
    pub fn llvm_version(&self) -> Option<u32> {
        major(self.version.as_ref().filter(|_| self.kind == CompilerKind::Llvm)?)
    }

    /// One of its own programs, if it has it.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        match &self.path {
            Some(folder) => Some(folder.join("bin").join(name)).filter(|program| program.exists()),
            None => which::which(name).ok(),
        }
    }

    /// A program of one of its validators.
    pub fn validator(&self, pin: &str, name: &str) -> PathBuf {
        self.validators.get(pin).map_or_else(|| name.into(), |folder| folder.join("bin").join(name))
    }

    /// The same, for a check that is left out on a host with no pins and no such program.
    pub fn installed_validator(&self, pin: &str, name: &str) -> Option<PathBuf> {
        match self.validators.contains_key(pin) {
            true => Some(self.validator(pin, name)),
            false => self.program(name).or_else(|| which::which(name).ok()),
        }
    }

    /// What a pin would say of itself.
    pub fn pinned_identity(&self) -> Option<Identity> {
        let entry = self.kind.entry();
        let (api, driver, version) = (entry.api, entry.driver.into(), self.version.clone()?);
        Some(Identity { api, driver, version, llvm_version: self.llvm_version(), ..Identity::default() })
    }

    fn pins(&self) -> impl Iterator<Item = &String> {
        self.version.iter().map(|_| &self.name).chain(self.validators.keys())
    }
}

pub(super) fn major(version: &str) -> Option<u32> {
    version.split_once('.')?.0.parse().ok()
}

impl Parts {
    pub fn api(&self) -> Api {
        let of_compiler = || self.compilers.first().map(|compiler| compiler.kind.entry().api);
        self.executor.as_ref().map(|executor| executor.api).or_else(of_compiler).unwrap_or_default()
    }

    pub fn is_composed(&self) -> bool {
        self.executor.is_some() && !self.compilers.is_empty()
    }

    pub fn is_emulated(&self) -> bool {
        self.api() == Api::Emulator
    }

    /// Whether it is the emulator, has this processor, and gets code for it from a program in this language.
    pub fn emulates(&self, processor: &str, language: Language) -> bool {
        let kind = emulated::processors().find(|(name, _)| self.is_emulated() && *name == processor);
        kind.is_some_and(|(_, kind)| match self.compilers.iter().find(|part| part.languages.contains(&language)) {
            Some(compiler) => (compiler.kind.entry().makes)(language).contains(&kind),
            None => kind == CodeKind::Ptx && self.takes(language),
        })
    }

    /// Whether it may be given work to execute.
    pub fn executes(&self) -> bool {
        self.executor.as_ref().is_some_and(|executor| !executor.compile_only)
    }

    /// Whether it is a compiler for any processor, rather than for one device.
    pub fn is_offline(&self) -> bool {
        self.executor.is_none() && self.arch().is_none()
    }

    /// The processor, where it has only one.
    pub fn arch(&self) -> Option<&str> {
        let of_compiler = || self.compilers.first()?.arch.as_deref();
        self.executor.as_ref().and_then(|executor| executor.arch.as_deref()).or_else(of_compiler)
    }

    /// Whether the cases in this language are its tests.
    pub fn takes(&self, language: Language) -> bool {
        match self.executor.as_ref().and_then(|executor| executor.api.entry()) {
            Some(executor) if self.compilers.is_empty() => executor.languages.contains(&language),
            _ => self.compilers.iter().any(|compiler| compiler.languages.contains(&language)),
        }
    }

    pub fn compiler(&self, kind: CompilerKind) -> Option<&CompilerPart> {
        self.compilers.iter().find(|compiler| compiler.kind == kind)
    }

    pub fn front_end(&self) -> Option<&CompilerPart> {
        self.executor.as_ref()?.front_end.as_ref()
    }

    /// The major version of a pinned LLVM under test.
    pub fn llvm_version(&self) -> Option<u32> {
        self.compilers.iter().find_map(CompilerPart::llvm_version)
    }

    /// The compiler that gets a program. `None` leaves it to the executor.
    pub fn compiler_for(&self, program: &Program) -> Option<(Part, &CompilerPart)> {
        let under_test = self.compilers.iter().find(|compiler| compiler.languages.contains(&program.language));
        // With no executor, a compiler gets all programs of its cases, as glslang does the HLSL of an Amber script.
        let under_test = under_test.or(self.compilers.last().filter(|_| self.executor.is_none()));
        under_test.map(|compiler| (Part::Compiler, compiler)).or_else(|| Some((Part::FrontEnd, self.front_end()?)))
    }

    /// Whether a program is compiled before its device sees it.
    pub fn compiles_apart(&self, program: &Program) -> bool {
        self.compiler_for(program).is_some() || self.api().entry().is_some_and(|entry| entry.open_compiler.is_some())
    }

    /// The code is all that a target which only compiles has to show, and where a wrong value on the emulator comes from.
    pub fn keeps_code(&self) -> bool {
        !self.executes() || self.is_emulated()
    }

    /// The name of one of its parts.
    pub fn name_of(&self, part: Part) -> Option<&str> {
        let compiler = self.compilers.first().map(|compiler| compiler.name.as_str());
        match part {
            Part::Executor => self.executor.as_ref().map(|executor| executor.name.as_str()).or(compiler),
            Part::Compiler => compiler,
            Part::FrontEnd => self.front_end().map(|front_end| front_end.name.as_str()),
        }
    }

    /// The pins that must be installed before it starts.
    pub fn pins(&self) -> Vec<String> {
        let executor = match &self.executor {
            Some(ExecutorPart { api: Api::Emulator, library: Some(_), .. }) if self.is_composed() => {
                Pin::named(emulated::DISASSEMBLER_PIN)
            }
            Some(ExecutorPart { name, version: Some(_), .. }) => Pin::named(name),
            _ => None,
        };
        let mut pins = Vec::new();
        let compilers = self.compilers.iter().chain(self.front_end()).flat_map(CompilerPart::pins);
        for pin in executor.map(|pin| &pin.name).into_iter().chain(compilers) {
            if !pins.contains(pin) {
                pins.push(pin.clone());
            }
        }
        pins
    }

    /// What it would say of itself, if the lock file tells.
    pub fn pinned_identity(&self) -> Option<Identity> {
        let identity = match &self.executor {
            Some(ExecutorPart { api, device, version, .. }) => Identity {
                api: *api,
                driver: device.driver.clone()?,
                device: device.device.clone().unwrap_or_else(|| "cpu".into()),
                version: version.clone()?,
                ..Identity::default()
            },
            None => self.compilers.first()?.pinned_identity()?,
        };
        Some(self.with_compilers(identity, |compiler| compiler.pinned_identity()))
    }

    /// Adds to an executor's identity those of the compilers that feed it.
    pub fn with_compilers(
        &self,
        mut identity: Identity,
        identify: impl Fn(&CompilerPart) -> Option<Identity>,
    ) -> Identity {
        let under_test = self.compilers.iter().filter(|_| self.executor.is_some()).map(|compiler| (compiler, false));
        for (compiler, is_front_end) in under_test.chain(self.front_end().map(|compiler| (compiler, true))) {
            let Some(own) = identify(compiler) else { continue };
            if !is_front_end && compiler.kind != CompilerKind::Glslang {
                identity.llvm_version = own.llvm_version;
            }
            if compiler.kind == CompilerKind::Llvm {
                identity.details.insert(super::COMPOSED_LLVM.into(), own.version.clone());
            }
            identity.compilers.push(super::NamedCompiler { name: compiler.name.clone(), is_front_end, identity: own });
        }
        identity
    }
}
