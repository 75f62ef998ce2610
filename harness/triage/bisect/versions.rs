//! Which targets `bisect` tries when the user names none.

use crate::backend::{CompilerKind, emulated};
use crate::pins::Pin;
use crate::targets::catalog::Catalog;
use crate::targets::mesa::{Build, Member};
use crate::targets::{Origin, Target};
use crate::triage::Subject;

/// The packaged versions of the case's compiler, all on one executor, and then those of its driver, each oldest first.
/// `named` is the target in the test's name.
pub fn packaged_versions(catalog: &Catalog, subject: &Subject, named: Option<&Target>) -> Vec<String> {
    let language = subject.case.needs.language.unwrap_or_default();
    let mut present: Vec<_> =
        catalog.entries.iter().filter(|entry| entry.missing.is_none()).map(|entry| &entry.target).collect();
    present.sort_by_key(|target| {
        Pin::named(&target.name).and_then(|pin| pin.version.split('.').next()?.parse::<u32>().ok())
    });
    let takers = || present.iter().copied().filter(|target| target.parts.takes(language));

    let of_kind = |kind: CompilerKind| -> Vec<_> {
        takers().filter(|target| target.origin == Origin::Pinned && target.parts.compiler(kind).is_some()).collect()
    };
    let is_composed = named.is_some_and(|named| named.parts.is_composed());
    let own_family = named.iter().flat_map(|named| &named.parts.compilers).map(|compiler| of_kind(compiler.kind));
    let mut families = own_family
        .filter(|family| is_composed || family.len() > 1)
        .chain(CompilerKind::ALL.iter().copied().map(of_kind));
    let compilers = families.find(|family| !family.is_empty()).unwrap_or_default();
    let compilers_on = |executor: &Target| -> Vec<_> {
        let composed = compilers.iter().filter_map(|compiler| compiler.compose(executor).ok());
        composed.filter(|target| target.parts.takes(language)).map(|target| target.name.to_string()).collect()
    };
    let drivers_like = |device: &Target| -> Vec<_> {
        let is_like = |target: &&Target| {
            target.parts.api() == device.parts.api() && target.device().driver == device.device().driver
        };
        takers()
            .filter(|target| target.parts.executes())
            .filter(is_like)
            .map(|target| target.name.to_string())
            .collect()
    };

    let mut names = match named {
        Some(named) if is_composed => {
            let mut executor = Target { name: named.name.last_part().into(), ..named.clone() };
            executor.parts.compilers.clear();
            compilers_on(&executor)
        }
        Some(named) if named.parts.executes() => [compilers_on(named), drivers_like(named)].concat(),
        Some(named) if named.parts.executor.is_some() => drivers_like(named),
        Some(_) => Vec::new(),
        None => {
            let work = &subject.job.work;
            let needs_device = subject.case.needs.driver || !work.commands.is_empty();
            // Any executor of the catalog serves. Those of a default run come first.
            let defaults = catalog.software_fallbacks();
            let mut executors = present.clone();
            executors.retain(|target| target.parts.executes() && !target.origin.is_own());
            let cannot_run = |target: &Target| {
                let is_emulated = |arch: &str| emulated::processors().any(|(name, _)| name == arch);
                target.parts.is_emulated() && !(work.arch.as_deref().is_none_or(is_emulated) && work.images.is_empty())
            };
            executors.retain(|target| !cannot_run(target));
            executors.sort_by_key(|target| !defaults.iter().any(|name| target.name == *name));
            let mut composed = executors.iter().filter(|_| needs_device).map(|executor| compilers_on(executor));
            let driver =
                executors.iter().find(|executor| needs_device && work.arch.is_none() && executor.parts.takes(language));
            let drivers = driver.map(|driver| drivers_like(driver)).unwrap_or_default();
            [composed.find(|names| !names.is_empty()).unwrap_or_default(), drivers].concat()
        }
    };
    if names.is_empty() {
        names.extend(compilers.iter().map(|compiler| compiler.name.to_string()));
    }
    names.extend(named.map(|named| named.name.to_string()));
    names
}

/// The members of `build` that have the driver and the chip of `named`, by any name. Without one, all of them.
pub fn counterparts(catalog: &Catalog, build: &Build, named: Option<&Target>) -> impl Fn(&Member) -> bool + use<> {
    let arch = |member: &Member| catalog.get(&member.name)?.parts.arch().map(str::to_owned);
    let mut members = catalog.builds().iter().flat_map(|build| &build.members);
    let named = members.find(|member| named.is_some_and(|named| named.name.model() == member.name.as_str()));
    let is_like = |member: &&Member| {
        named.is_none_or(|it| (&it.driver, it.device, arch(it)) == (&member.driver, member.device, arch(member)))
    };
    let names: Vec<_> = build.members.iter().filter(is_like).map(|member| member.name.clone()).collect();
    move |member| names.contains(&member.name)
}
