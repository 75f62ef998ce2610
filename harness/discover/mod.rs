//! Turns the names that a user gives into targets, asking workers which devices the machine has.

mod cards;
mod glob;
mod mesa;
mod pins;
mod visibility;

pub use pins::pins_of;

use std::collections::BTreeMap;

use crate::backend::{Api, Identity};
use crate::input::nearest;
use crate::targets::catalog::{Catalog, Set};
use crate::targets::mesa::{Device as Kind, Member};
use crate::targets::{Origin, Target, TargetName};
use crate::worker::Deadlines;

/// A device that a driver on this machine lists.
#[derive(Clone, Debug)]
pub struct Device {
    pub target: Target,
    pub identity: Identity,
}

/// The targets of a run.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Sorted by name.
    pub targets: Vec<Target>,
    /// Whether pinned software drivers run in place of absent hardware.
    pub software_fallback: bool,
    /// Drivers that crashed or hung while listing their devices.
    pub faults: Vec<String>,
    /// Drivers and cards that are there but cannot be used.
    pub unusable: Vec<String>,
    /// Drivers whose devices could not be listed because the machine ran out of something.
    pub shortages: Vec<String>,
    /// The members of a build of Mesa that have no device.
    pub left_out: Vec<String>,
    found: Vec<Device>,
}

impl Selection {
    /// Who a target is, where its driver's list or the lock file says so.
    pub fn identity(&self, target: &Target) -> Option<Identity> {
        let is_it =
            |found: &&Device| found.target.name == target.name.last_part() && found.target.device() == target.device();
        let listed = self.found.iter().find(is_it).map(|found| found.identity.clone());
        let listed = listed.map(|identity| target.parts.with_compilers(identity, |part| part.pinned_identity()));
        listed.or_else(|| target.parts.pinned_identity())
    }
}

/// Why the named targets cannot be had.
#[derive(Debug)]
pub struct Absent {
    pub message: String,
    pub cause: Cause,
}

#[derive(Debug)]
pub enum Cause {
    Usage,
    /// A driver failed, so the names may have been right.
    Driver,
    /// The machine ran out of something.
    Shortage,
}

/// Finds targets. Each API is asked at most once, and only if a name calls for it.
pub struct Finder<'a> {
    catalog: &'a Catalog,
    /// `--device`: a location, or a position among identical cards.
    choice: Option<&'a str>,
    deadlines: Deadlines,
    listed: BTreeMap<Api, Vec<Identity>>,
    /// Every device that has been given a name.
    found: Vec<Device>,
    pub faults: Vec<String>,
    pub unusable: Vec<String>,
    pub shortages: Vec<String>,
    pub left_out: Vec<String>,
}

impl<'a> Finder<'a> {
    pub fn new(catalog: &'a Catalog, choice: Option<&'a str>, deadlines: Deadlines) -> Self {
        let (listed, found, faults, unusable, shortages, left_out) = Default::default();
        Self { catalog, choice, deadlines, listed, found, faults, unusable, shortages, left_out }
    }

    /// The targets that `names` stand for; with none, the default. `allow_software` is whether software
    /// may then replace absent hardware.
    pub fn select(mut self, names: &[String], allow_software: bool) -> Result<Selection, Absent> {
        self.selected(names, allow_software).map_err(|message| Absent {
            cause: match () {
                () if !self.shortages.is_empty() => Cause::Shortage,
                () if !self.faults.is_empty() => Cause::Driver,
                () => Cause::Usage,
            },
            message: [vec![message], self.shortages, self.faults, self.unusable].concat().join("\n"),
        })
    }

    fn selected(&mut self, names: &[String], allow_software: bool) -> Result<Selection, String> {
        let mut targets = Vec::new();
        let mut software_fallback = false;
        if names.is_empty() {
            let devices = self.chosen(Api::EXECUTORS);
            software_fallback = allow_software && !devices.iter().any(|device| device.identity.hardware);
            let wanted = devices.into_iter().filter(|device| allow_software || device.identity.hardware);
            targets.extend(wanted.map(|device| device.target));
            if software_fallback && self.choice.is_none() {
                targets.extend(self.each_named(&self.catalog.software_fallbacks())?);
            }
            let own =
                self.catalog.entries.iter().map(|entry| &entry.target).filter(|target| target.origin == Origin::Own);
            targets.extend(self.each_on_its_cards(own));
            targets = self.with_default_toolchain(targets)?;
        }
        for name in names {
            targets.extend(self.expand(name, allow_software)?);
        }
        if let Some(choice) = self.choice
            && self.found.is_empty()
            && self.chosen(Api::EXECUTORS).is_empty()
        {
            return Err(format!("--device {choice} fits no device; `gauntlet targets` shows where each one is"));
        }
        targets.sort_by(|a, b| a.name.cmp(&b.name));
        targets.dedup_by(|a, b| a.name == b.name);
        let Self { found, faults, unusable, shortages, .. } = self;
        let (faults, unusable, shortages) = (faults.clone(), unusable.clone(), shortages.clone());
        let (found, left_out) = (found.clone(), self.left_out.clone());
        Ok(Selection { targets, software_fallback, faults, unusable, shortages, left_out, found })
    }

    /// Every device of every API that the job may use.
    pub fn all_devices(&mut self) -> Vec<Device> {
        self.chosen(Api::EXECUTORS)
    }

    fn expand(&mut self, name: &str, allow_software: bool) -> Result<Vec<Target>, String> {
        let catalog = self.catalog;
        let present = catalog.entries.iter().filter(|entry| entry.missing.is_none()).map(|entry| &entry.target);
        match Set::named(name) {
            Some(Set::History) => self.history(),
            Some(Set::Hardware) => {
                let cards = self.chosen(Api::EXECUTORS).into_iter().filter(|device| device.identity.hardware);
                let cards: Vec<_> = cards.map(|device| device.target).chain(self.members_on(Kind::Card)).collect();
                if cards.is_empty() && self.faults.is_empty() {
                    return Err("target `hardware` is absent: no driver lists a card".into());
                }
                self.with_composed(cards)
            }
            Some(Set::Software) => {
                let drivers = [self.each_named(&catalog.members(Set::Software))?, self.members_on(Kind::Cpu)].concat();
                self.with_composed(drivers)
            }
            Some(Set::All) => {
                let devices = self.chosen(Api::EXECUTORS).into_iter().map(|device| device.target);
                let mut drivers = self.each_on_its_cards(present.filter(|target| target.origin != Origin::Mesa));
                drivers
                    .extend(catalog.builds().iter().flat_map(|build| self.members_of(build, |_| true)).chain(devices));
                let mut targets = self.with_composed(drivers)?;
                targets.extend(self.history()?);
                Ok(targets)
            }
            None if TargetName::is_glob(name) => self.matching(name),
            None => match catalog
                .build(name)
                .map(|build| self.members_of(build, |it| allow_software || it.device == Kind::Card))
            {
                Some(members) if members.is_empty() && !allow_software => {
                    Err(format!("no driver of `{name}` lists a card"))
                }
                Some(members) if members.is_empty() => Err(format!(
                    "no driver of `{name}` has a device: there is no card for them here, and no drm-shim in their \
                     folder; configure Mesa with -Dtools=drm-shim"
                )),
                Some(members) => Ok(members),
                None => self.named(name),
            },
        }
    }

    /// Old compilers are there to show the bugs that cases were written for, and such a case names its processor.
    fn history(&mut self) -> Result<Vec<Target>, String> {
        let mut targets = self.each_named(&self.catalog.history())?;
        targets.iter_mut().for_each(|target| target.emulate(&[]));
        Ok(targets)
    }

    fn with_default_toolchain(&mut self, devices: Vec<Target>) -> Result<Vec<Target>, String> {
        let mut targets = self.with_composed(devices)?;
        if self.catalog.cache.has_pins {
            targets.extend(self.named(&self.catalog.default_toolchain())?);
        }
        Ok(targets)
    }

    /// Adds the default toolchain on each executor that loads its code, and the user's toolchains among `targets` on
    /// each such card.
    fn with_composed(&mut self, mut targets: Vec<Target>) -> Result<Vec<Target>, String> {
        let default =
            self.catalog.get(&self.catalog.default_toolchain().into()).filter(|_| self.catalog.cache.has_pins);
        let is_own = |target: &&Target| target.origin == Origin::Own && target.parts.api() == Api::Toolchain;
        let mut composed = Vec::new();
        for device in targets.iter().filter(|target| target.parts.executes()) {
            let is_card = self.found.iter().any(|found| found.target.name == device.name && found.identity.hardware);
            let compilers = default.iter().chain(targets.iter().filter(|target| is_card && is_own(target)));
            composed.extend(compilers.filter_map(|compiler| compiler.compose(device).ok()));
        }
        targets.extend(composed);
        Ok(targets)
    }

    fn each_named(&mut self, names: &[String]) -> Result<Vec<Target>, String> {
        Ok(names.iter().map(|name| self.named(name)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The catalog's targets, each of the user's own drivers once for each of its cards.
    pub fn each_on_its_cards<'t>(&mut self, targets: impl IntoIterator<Item = &'t Target>) -> Vec<Target> {
        let on_cards = |target: &Target| {
            if target.origin.is_own() { self.on_its_cards(target) } else { vec![target.clone()] }
        };
        targets.into_iter().flat_map(on_cards).collect()
    }

    /// The targets of one name, which are never none: all the cards of that name, or with `NAME:N` the Nth from 0.
    fn named(&mut self, name: &str) -> Result<Vec<Target>, String> {
        let name = TargetName::from(name);
        if let Some(compiler) = name.compiler() {
            let (compilers, devices) = (self.named(compiler)?, self.named(name.last_part())?);
            return devices.iter().map(|device| compilers[0].compose(device).map_err(|why| why.to_string())).collect();
        }
        let cards = self.of_kind(name.model())?;
        let Some(number) = name.card() else { return Ok(cards) };
        let card = number.parse().ok().and_then(|number: usize| cards.get(number));
        card.map(|card| vec![card.clone()]).ok_or_else(|| {
            let names: Vec<_> = cards.iter().map(|card| card.name.as_str()).collect();
            format!("target `{name}` is absent; this job has only {}", names.join(", "))
        })
    }

    fn of_kind(&mut self, name: &str) -> Result<Vec<Target>, String> {
        let catalog = self.catalog;
        if let Some(entry) = catalog.entries.iter().find(|entry| entry.target.name == name) {
            if let Some(missing) = &entry.missing {
                return Err(format!("target `{name}` is absent: {}; run `{}`", missing.why, missing.install));
            }
            let targets = self.each_on_its_cards([&entry.target]);
            return match (self.choice, &entry.target.device().location) {
                _ if !targets.is_empty() => Ok(targets),
                (Some(choice), Some(at)) => {
                    Err(format!("--device {choice} conflicts with location = \"{at}\" of `{name}`"))
                }
                (Some(choice), None) => Err(format!("--device {choice} fits no card of `{name}`")),
                (None, _) => Err(format!("target `{name}` is absent: the *_VISIBLE_DEVICES variables hide its card")),
            };
        }
        let devices: Vec<_> = self.chosen(api_of(name).as_slice()).into_iter().map(|device| device.target).collect();
        let cards: Vec<_> = devices.iter().filter(|card| card.name.model() == name).cloned().collect();
        if !cards.is_empty() {
            return Ok(cards);
        }
        Err(not_found(catalog, name, &devices))
    }
}

/// The API that the name of a discovered device starts with.
fn api_of(name: &str) -> Option<Api> {
    Api::EXECUTORS.iter().copied().find(|api| name.strip_prefix(api.word()).is_some_and(|rest| rest.starts_with('-')))
}

fn not_found(catalog: &Catalog, name: &str, devices: &[Target]) -> String {
    let lacks_shim = |member: &&Member| {
        let chip_of = |name: &str| name.strip_prefix(member.name.as_str()).is_some_and(|rest| rest.starts_with('-'));
        member.device == Kind::Card && chip_of(name) && !catalog.entries.iter().any(|it| chip_of(&it.target.name))
    };
    if let Some(member) = catalog.builds().iter().flat_map(|build| &build.members).find(lacks_shim) {
        return format!(
            "target `{name}` is absent: {} has no drm-shim; configure Mesa with -Dtools=drm-shim",
            member.name
        );
    }
    let known = catalog.entries.iter().map(|entry| &entry.target).chain(devices);
    let hint = nearest(name, known.map(|target| target.name.as_str()).chain(Set::EACH.map(Set::word)));
    let hint = hint.map_or_else(String::new, |hint| format!("did you mean `{hint}`? "));
    format!("target `{name}` is absent; {hint}`gauntlet targets` lists them")
}
