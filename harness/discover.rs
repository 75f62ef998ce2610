//! Turns the names that a user gives into targets, asking workers which devices the machine has.

use std::collections::BTreeMap;
use std::thread;

use crate::input::nearest;
use crate::job::{Phase, Stop};
use crate::oracle;
use crate::targets::catalog::{Catalog, SETS};
use crate::targets::pins::Pin;
use crate::targets::{Api, COMPOSED_LLVM, Identity, Listing, Origin, Target};
use crate::worker::{Deadlines, Worker};

const DEVICE_APIS: [Api; 4] = [Api::Vulkan, Api::Opencl, Api::Hip, Api::Cuda];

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
    /// Whether pinned software drivers stand in for absent hardware.
    pub stand_in: bool,
    /// Drivers that crashed or hung while listing their devices.
    pub faults: Vec<String>,
    /// Drivers and cards that are there but cannot be used.
    pub unusable: Vec<String>,
    /// APIs whose devices could not be listed because the machine ran out of something. The run is incomplete.
    pub shortages: Vec<String>,
    listed: Vec<Device>,
}

impl Selection {
    /// Who a target is, where its driver's list or the lock file says so.
    pub fn identity(&self, target: &Target) -> Option<Identity> {
        let listed =
            self.listed.iter().find(|device| device.target.device == target.device && device.target.api == target.api);
        listed.map(|device| device.identity.clone()).or_else(|| pinned_identity(target))
    }
}

/// Why the named targets cannot be had.
#[derive(Debug)]
pub struct Absent {
    pub message: String,
    /// Whether a driver failed, so that the call may have been right.
    pub is_fault: bool,
}

/// Finds targets. Each API is asked at most once, and only if a name calls for it.
pub struct Finder<'a> {
    catalog: &'a Catalog,
    /// `--device`: a location, or a position among identical cards.
    choice: Option<&'a str>,
    deadlines: Deadlines,
    listed: BTreeMap<Api, Vec<Device>>,
    pub faults: Vec<String>,
    pub unusable: Vec<String>,
    pub shortages: Vec<String>,
}

impl<'a> Finder<'a> {
    pub fn new(catalog: &'a Catalog, choice: Option<&'a str>, deadlines: Deadlines) -> Self {
        let (listed, faults, unusable, shortages) = Default::default();
        Self { catalog, choice, deadlines, listed, faults, unusable, shortages }
    }

    /// The targets that `names` stand for; with none, the default. `allow_stand_in` is whether software
    /// may then replace absent hardware.
    pub fn select(mut self, names: &[String], allow_stand_in: bool) -> Result<Selection, Absent> {
        self.selected(names, allow_stand_in).map_err(|message| Absent {
            is_fault: !self.faults.is_empty(),
            message: [vec![message], self.faults, self.unusable].concat().join("\n"),
        })
    }

    fn selected(&mut self, names: &[String], allow_stand_in: bool) -> Result<Selection, String> {
        let mut targets = Vec::new();
        let mut stand_in = false;
        if names.is_empty() {
            let devices = self.chosen(&DEVICE_APIS);
            stand_in = allow_stand_in && !devices.iter().any(|device| device.identity.hardware);
            let wanted = devices.into_iter().filter(|device| allow_stand_in || device.identity.hardware);
            targets.extend(wanted.map(|device| device.target));
            if stand_in && self.choice.is_none() {
                targets.extend(self.each_named(&self.catalog.stand_ins())?);
            }
            let own =
                self.catalog.entries.iter().map(|entry| &entry.target).filter(|target| target.origin == Origin::Own);
            targets.extend(own.cloned());
            targets = self.with_default_toolchain(targets)?;
        }
        for name in names {
            targets.extend(self.expand(name)?);
        }
        if let Some(choice) = self.choice
            && self.chosen(&DEVICE_APIS).is_empty()
        {
            return Err(format!("--device {choice} fits no device; `gauntlet targets` shows where each one is"));
        }
        targets.sort_by(|a, b| a.name.cmp(&b.name));
        targets.dedup_by(|a, b| a.name == b.name);
        let listed = self.listed.values().flatten().cloned().collect();
        Ok(Selection {
            targets,
            stand_in,
            listed,
            faults: self.faults.clone(),
            unusable: self.unusable.clone(),
            shortages: self.shortages.clone(),
        })
    }

    /// Every device of every API, identical cards included.
    pub fn all_devices(&mut self) -> Vec<Device> {
        self.devices(&DEVICE_APIS)
    }

    fn expand(&mut self, name: &str) -> Result<Vec<Target>, String> {
        let catalog = self.catalog;
        let present = catalog.entries.iter().filter(|entry| entry.missing.is_none()).map(|entry| entry.target.clone());
        match name {
            "history" => self.each_named(&catalog.history()),
            "hardware" => {
                let cards = self.chosen(&DEVICE_APIS).into_iter().filter(|device| device.identity.hardware);
                let cards: Vec<_> = cards.map(|device| device.target).collect();
                if cards.is_empty() && self.faults.is_empty() {
                    return Err("target `hardware` is absent: no driver lists a card".into());
                }
                self.with_composed(cards)
            }
            "software" => {
                let mut drivers = self.each_named(&catalog.stand_ins())?;
                drivers.extend(present.filter(|target| target.origin == Origin::System && !target.compile_only));
                self.with_composed(drivers)
            }
            "all" => {
                let devices = self.chosen(&DEVICE_APIS).into_iter().map(|device| device.target);
                let mut targets = self.with_composed(present.chain(devices).collect())?;
                targets.extend(self.each_named(&catalog.history())?);
                Ok(targets)
            }
            name => Ok(vec![self.named(name)?]),
        }
    }

    fn with_default_toolchain(&mut self, devices: Vec<Target>) -> Result<Vec<Target>, String> {
        let mut targets = self.with_composed(devices)?;
        targets.push(self.named(&self.catalog.default_toolchain())?);
        Ok(targets)
    }

    /// Adds the default toolchain composed with each Vulkan device that executes.
    fn with_composed(&mut self, mut targets: Vec<Target>) -> Result<Vec<Target>, String> {
        let toolchain = self.named(&self.catalog.default_toolchain())?;
        let devices = targets.iter().filter(|target| target.api == Api::Vulkan && !target.compile_only);
        let composed: Result<Vec<_>, _> = devices.map(|device| self.catalog.compose(&toolchain, device)).collect();
        targets.extend(composed?);
        Ok(targets)
    }

    fn each_named(&mut self, names: &[String]) -> Result<Vec<Target>, String> {
        names.iter().map(|name| self.named(name)).collect()
    }

    fn named(&mut self, name: &str) -> Result<Target, String> {
        if let Some(entry) = self.catalog.entries.iter().find(|entry| entry.target.name == name) {
            return match &entry.missing {
                None => Ok(entry.target.clone()),
                Some(missing) => Err(format!("target `{name}` is absent: {}; run `{}`", missing.why, missing.install)),
            };
        }
        if let Some((toolchain, device)) = name.split_once('+') {
            let (toolchain, device) = (self.named(toolchain)?, self.named(device)?);
            return self.catalog.compose(&toolchain, &device);
        }
        let api =
            DEVICE_APIS.into_iter().find(|api| name.strip_prefix(api.word()).is_some_and(|rest| rest.starts_with('-')));
        let devices = self.chosen(api.as_slice());
        if let Some(device) = devices.iter().find(|device| device.target.name == name) {
            return Ok(device.target.clone());
        }
        let known =
            self.catalog.entries.iter().map(|entry| &entry.target).chain(devices.iter().map(|device| &device.target));
        let hint = nearest(name, known.map(|target| target.name.as_str()).chain(SETS));
        let hint = hint.map_or_else(String::new, |hint| format!("did you mean `{hint}`? "));
        Err(format!("target `{name}` is absent; {hint}`gauntlet targets` lists them"))
    }

    /// One device for each name: the one that `--device` picks, or else the first.
    fn chosen(&mut self, apis: &[Api]) -> Vec<Device> {
        let mut by_name: BTreeMap<String, Vec<Device>> = BTreeMap::new();
        for device in self.devices(apis) {
            by_name.entry(device.target.name.clone()).or_default().push(device);
        }
        let fits = |position: usize, device: &Device| {
            self.choice.is_none_or(|choice| {
                choice.parse() == Ok(position)
                    || device.identity.location.as_ref().is_some_and(|at| at.eq_ignore_ascii_case(choice))
            })
        };
        let pick = |identical: Vec<Device>| {
            identical.into_iter().enumerate().find(|(position, device)| fits(*position, device))
        };
        by_name.into_values().filter_map(pick).map(|(_, device)| device).collect()
    }

    fn devices(&mut self, apis: &[Api]) -> Vec<Device> {
        let (catalog, deadlines) = (self.catalog, self.deadlines);
        let answers: Vec<_> = thread::scope(|scope| {
            let unasked = apis.iter().filter(|api| !self.listed.contains_key(api));
            let asked: Vec<_> =
                unasked.map(|&api| scope.spawn(move || (api, enumerate(&catalog.probe(api), deadlines)))).collect();
            asked.into_iter().map(|thread| thread.join().expect("listing devices does not panic")).collect()
        });
        for (api, answer) in answers {
            let Listing { devices: mut identities, broken } = answer.unwrap_or_else(|stop| {
                if let Stop::Unsupported(why) = stop {
                    self.unusable.push(format!("{api} cannot be used: {why}"));
                } else if let Stop::Incomplete(why) = stop {
                    self.shortages.push(format!("the {api} devices could not be listed: {why}"));
                } else {
                    let failure = oracle::stopped(&stop, Phase::Init);
                    self.faults.push(format!("a driver failed while listing its {api} devices: {failure}"));
                }
                Listing::default()
            });
            self.unusable.extend(broken.iter().map(|why| format!("a {api} driver does not load: {why}")));
            identities.sort_by(|a, b| a.location.cmp(&b.location));
            let devices =
                identities.into_iter().map(|identity| Device { target: catalog.discovered(&identity), identity });
            self.listed.insert(api, devices.collect());
        }
        apis.iter().flat_map(|api| self.listed[api].clone()).collect()
    }
}

fn enumerate(probe: &Target, deadlines: Deadlines) -> Result<Listing, Stop> {
    let mut worker = Worker::spawn(probe).map_err(|error| Stop::Error(format!("cannot start a worker: {error}")))?;
    worker.enumerate(probe, deadlines)
}

/// What a pinned target would say of itself, without fetching it.
pub fn pinned_identity(target: &Target) -> Option<Identity> {
    let (toolchain, name) = target.name.split_once('+').unwrap_or(("", &target.name));
    let family = match target.api {
        Api::Toolchain if target.llvm.is_none() => "glslang",
        _ => name.split('-').next()?,
    };
    Some(Identity {
        api: target.api,
        driver: target.device.driver.as_deref().unwrap_or(family).to_owned(),
        device: if target.api == Api::Toolchain || target.compile_only { "" } else { "cpu" }.to_owned(),
        version: Pin::named(name)?.version.clone(),
        details: Pin::named(toolchain).map(|pin| (COMPOSED_LLVM.to_owned(), pin.version.clone())).into_iter().collect(),
        ..Identity::default()
    })
}
