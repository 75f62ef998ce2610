//! Which of the machine's devices a job may use, and what each is called.

use std::collections::BTreeMap;

use super::visibility::{VENDORS, by_number};
use super::{Device, Finder};
use crate::backend::{Api, DeviceChoice, Identity, Listing};
use crate::job::{Phase, Stop};
use crate::oracle;
use crate::process::in_parallel;
use crate::targets::{Target, TargetName};
use crate::worker::{Deadlines, Worker};

impl Finder<'_> {
    /// The devices of these APIs that the job may use. Each has a name of its own.
    pub(super) fn chosen(&mut self, apis: &[Api]) -> Vec<Device> {
        self.list(apis);
        let mut by_name: BTreeMap<TargetName, Vec<Device>> = BTreeMap::new();
        for &api in apis {
            for identity in self.visible(self.listed[&api].clone()) {
                let target = self.catalog.discovered(&identity);
                by_name.entry(target.name.clone()).or_default().push(Device { target, identity });
            }
        }
        by_name.into_values().flat_map(|identical| self.numbered(identical)).collect()
    }

    /// A driver of the user's own on each card that it may use: the first that fits it, and those identical to that.
    /// There is none if the job was given other cards.
    pub(super) fn on_its_cards(&mut self, own: &Target) -> Vec<Target> {
        if !own.parts.executes() {
            return vec![own.clone()];
        }
        let listed = enumerate(own, self.deadlines).unwrap_or_else(|stop| {
            if let Stop::Incomplete(why) = stop {
                self.shortages.push(format!("the devices of {} could not be listed: {why}", own.name));
            }
            Listing::default()
        });
        let fitting = || listed.devices.iter().filter(|identity| own.device().fits(identity));
        if fitting().next().is_none() {
            // Starting it will say what is wrong, and must open no other card.
            let location = own.device().location.clone().or_else(|| self.choice.map(str::to_lowercase));
            return vec![own.on(DeviceChoice { location, ..own.device().clone() })];
        }
        if fitting().all(|identity| !identity.hardware) {
            return vec![own.clone()];
        }
        let visible = self.visible(listed.devices.clone());
        let kinds = visible.iter().filter(|identity| own.device().fits(identity));
        let kinds: Vec<_> = kinds.map(|first| DeviceChoice { location: None, ..DeviceChoice::of(first) }).collect();
        for kind in kinds {
            let device =
                |identity: &Identity| Device { target: own.on(DeviceChoice::of(identity)), identity: identity.clone() };
            let mut cards = self.numbered(visible.iter().filter(|identity| kind.fits(identity)).map(device).collect());
            if own.device().location.is_some() {
                cards.retain(|card| own.device().fits(&card.identity));
                cards.iter_mut().for_each(|card| card.target.rename(own.name.clone()));
            }
            if !cards.is_empty() {
                return cards.into_iter().map(|card| card.target).collect();
            }
        }
        Vec::new()
    }

    /// Keeps those of some identical cards that `--device` allows, and tells them apart by name.
    fn numbered(&mut self, mut cards: Vec<Device>) -> Vec<Device> {
        cards.sort_by(|a, b| a.identity.location.cmp(&b.identity.location));
        let unlocated = cards.iter().filter(|card| card.identity.hardware && card.identity.location.is_none()).count();
        if unlocated > 1 {
            let name = &cards[0].target.name;
            self.note_unusable(format!(
                "only the first of {unlocated} cards named {name} can be used: their driver gives no address"
            ));
        }
        // A driver that is installed twice lists each card twice.
        cards.dedup_by(|a, b| a.identity.location == b.identity.location);
        let is_chosen = |(position, card): &(usize, Device)| {
            self.choice.is_none_or(|choice| {
                choice.parse() == Ok(*position)
                    || card.identity.location.as_ref().is_some_and(|at| at.eq_ignore_ascii_case(choice))
            })
        };
        let mut cards: Vec<_> = cards.into_iter().enumerate().filter(is_chosen).map(|(_, card)| card).collect();
        cards.iter_mut().enumerate().for_each(|(number, card)| self.catalog.number(&mut card.target, number));
        self.found.extend(cards.iter().cloned());
        cards
    }

    /// Leaves out the cards that the visibility variables hide from their vendor's runtime.
    fn visible(&mut self, mut devices: Vec<Identity>) -> Vec<Identity> {
        for vendor in &VENDORS {
            let variables = self.catalog.probe(vendor.api).recorded_variables();
            let values: Vec<_> = vendor.variables.iter().filter_map(|name| variables.get(*name).cloned()).collect();
            let is_limited = !values.is_empty() || vendor.aliases.iter().any(|name| variables.contains_key(*name));
            let is_affected = |card: &Identity| card.api != vendor.api && vendor.made(card);
            if !is_limited || !devices.iter().any(is_affected) {
                continue;
            }
            self.list(&[vendor.api]);
            let is_among =
                |card: &Identity, given: &[String]| card.location.as_ref().is_some_and(|at| given.contains(at));
            let given: Vec<_> = self.listed[&vendor.api].iter().filter_map(|card| card.location.clone()).collect();
            if !given.is_empty() {
                devices.retain(|card| !is_affected(card) || is_among(card, &given));
                continue;
            }
            let is_unfiltered = |card: &Identity| is_affected(card) && !vendor.is_obeyed_by(card);
            let cards = devices.iter().filter(|card| is_unfiltered(card)).filter_map(|card| card.location.as_deref());
            let given: Vec<_> = by_number(cards.collect(), &values).into_iter().map(str::to_owned).collect();
            if values.iter().any(|value| value.contains("GPU-")) {
                let (api, names) = (vendor.api, vendor.variables.join(" or "));
                self.note_unusable(format!(
                    "the UUIDs in {names} cannot be matched with cards, since {api} lists none"
                ));
            }
            devices.retain(|card| values.is_empty() || !is_unfiltered(card) || is_among(card, &given));
        }
        devices
    }

    fn note_unusable(&mut self, why: String) {
        if !self.unusable.contains(&why) {
            self.unusable.push(why);
        }
    }

    /// Asks each API that has not been asked yet for its devices.
    fn list(&mut self, apis: &[Api]) {
        let (catalog, deadlines) = (self.catalog, self.deadlines);
        let unasked: Vec<_> = apis.iter().copied().filter(|api| !self.listed.contains_key(api)).collect();
        let answers = in_parallel(&unasked, unasked.len(), |&api| enumerate(&catalog.probe(api), deadlines));
        for (api, answer) in unasked.into_iter().zip(answers) {
            let Listing { devices, broken } = answer.unwrap_or_else(|stop| {
                match stop {
                    Stop::Unsupported(why) => self.unusable.push(format!("{api} cannot be used: {why}")),
                    Stop::Incomplete(why) => {
                        self.shortages.push(format!("the {api} devices could not be listed: {why}"))
                    }
                    stop => {
                        let failure = oracle::stopped(&stop, Phase::Init);
                        self.faults.push(format!("a driver failed while listing its {api} devices: {failure}"));
                    }
                }
                Listing::default()
            });
            self.unusable.extend(broken.iter().map(|why| format!("a {api} driver does not load: {why}")));
            self.listed.insert(api, devices);
        }
    }
}

pub(super) fn enumerate(target: &Target, deadlines: Deadlines) -> Result<Listing, Stop> {
    if target.parts.is_emulated() {
        return Ok(Listing::default());
    }
    Worker::spawn(target)?.enumerate(target, deadlines)
}
