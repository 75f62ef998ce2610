//! The targets that may keep a reduction valid. Nothing is downloaded on a guess, and no card is used on one.

use crate::backend::{Api, CompilerKind, emulated};
use crate::targets::catalog::Catalog;
use crate::targets::{Origin, Target, TargetName};
use crate::triage::Subject;
use crate::triage::bisect::packaged_versions;

/// With these, every variable lies in memory, where the emulator poisons it and checks each access.
const UNOPTIMISED: [&str; 3] = ["-O0", "-Werror=uninitialized", "-Werror=return-type"];

pub struct Guards {
    /// The good target that the user named.
    pub(super) named: Option<Target>,
    /// The pinned compilers, which also lend their tools.
    pub(super) compilers: Vec<Target>,
    /// Those that execute the test, the most like the failing target first.
    pub(super) executors: Vec<Target>,
    /// Those that notice undefined behaviour. Each list has variants of one, the strictest first.
    pub(super) checkers: [Vec<Target>; 2],
}

impl Guards {
    /// For a subject that fails on `target`. `named` is that of `--good`, and `references` are those of `--reference`.
    pub fn at_hand(
        catalog: &Catalog,
        subject: &Subject,
        target: &Target,
        named: Option<Target>,
        references: Vec<Target>,
    ) -> Self {
        let (language, default) = (subject.case.needs.language.unwrap_or_default(), catalog.default_toolchain());
        // Whoever tests an LLVM gets the default one too.
        let is_fetched = |pin: &String| {
            catalog.cache.is_installed(pin)
                || target.parts.pins().contains(pin)
                || *pin == default && target.parts.compiler(CompilerKind::Llvm).is_some()
        };
        let is_at_hand = |other: &Target| !other.origin.is_own() && other.parts.pins().iter().all(is_fetched);
        let present = catalog.entries.iter().filter(|entry| entry.missing.is_none());
        let present: Vec<_> = present.map(|entry| entry.target.clone()).filter(is_at_hand).collect();
        let is_pinned_compiler =
            |other: &&Target| other.parts.api() == Api::Toolchain && other.origin == Origin::Pinned;
        let executes = |other: &Target| is_at_hand(other) && other.parts.executes() && other.parts.takes(language);

        let emulator = catalog.get(&TargetName::composed(&default.as_str().into(), &emulated::NAME.into()));
        let emulator = emulator.filter(executes);
        let oclgrind = present.iter().find(|other| other.name == "oclgrind").filter(|other| executes(other));
        let versions = packaged_versions(catalog, subject, Some(target));
        let versions = versions.into_iter().rev().filter_map(|name| catalog.get(&name.into()));
        let mut executors = references;
        for other in versions.chain(oclgrind.cloned()).chain(present.clone()).chain(emulator.clone()).filter(executes) {
            if other.name != target.name && executors.iter().all(|known| known.name != other.name) {
                executors.push(other);
            }
        }
        // PTX has bounds for each variable, but the source may be for one processor only.
        let emulators =
            emulator.iter().flat_map(|emulator| [Some("sm_70"), None].map(|chip| unoptimised(emulator, chip)));
        let oclgrinds = oclgrind.into_iter().flat_map(|plain| [checking_uninitialised(plain), plain.clone()]);
        let compilers = present.iter().filter(is_pinned_compiler).cloned().collect();
        Self { named, compilers, executors, checkers: [oclgrinds.collect(), emulators.collect()] }
    }

    pub fn all(&self) -> Vec<&Target> {
        self.named.iter().chain(&self.compilers).chain(&self.executors).chain(self.checkers.iter().flatten()).collect()
    }
}

/// Oclgrind with its check for uninitialised values, which misjudges built-ins that write through a pointer.
fn checking_uninitialised(oclgrind: &Target) -> Target {
    let mut stricter = Target { name: format!("{} --uninitialized", oclgrind.name).into(), ..oclgrind.clone() };
    stricter.env.insert("OCLGRIND_UNINITIALIZED".into(), "1".into());
    stricter
}

fn unoptimised(emulator: &Target, processor: Option<&str>) -> Target {
    let suffix = processor.map(|processor| format!(" for {processor}")).unwrap_or_default();
    let mut target = Target { name: format!("{} at -O0{suffix}", emulator.name).into(), ..emulator.clone() };
    for compiler in &mut target.parts.compilers {
        compiler.flags.extend(UNOPTIMISED.map(String::from));
        compiler.arch = processor.map(String::from);
    }
    target
}
