//! Which members of a build of Mesa have a device. Only the build itself can tell.

use std::collections::BTreeSet;

use super::Finder;
use super::cards::enumerate;
use crate::job::Stop;
use crate::process::in_parallel;
use crate::targets::Target;
use crate::targets::mesa::{Build, Device, Member};
use crate::worker::Deadlines;

/// How many members are asked at once.
const JOBS: usize = 4;

impl Finder<'_> {
    /// The members of `build` on the wanted devices, without the chips that it does not know and the cards that are not
    /// here. A member that fails in any other way stays, so that starting it reports the failure.
    pub fn members_of(&mut self, build: &Build, is_wanted: impl Fn(&Member) -> bool) -> Vec<Target> {
        let (catalog, deadlines) = (self.catalog, self.deadlines);
        let members = build.members.iter().filter(|member| is_wanted(member));
        let members: Vec<_> = members.filter_map(|member| Some((member, catalog.get(&member.name)?))).collect();
        let absent = in_parallel(&members, JOBS, |(member, target)| is_absent(member.device, target, deadlines));
        let on_shim = |member: &Member| matches!(member.device, Device::Shim { .. });
        let present = || members.iter().zip(&absent).filter(|(_, is_absent)| !**is_absent).map(|(member, _)| member);
        // A driver that lists no chip at all is broken, and not just old.
        let has_a_chip = |driver: &str| present().any(|(member, _)| member.driver == driver && on_shim(member));
        let (kept, left): (Vec<_>, Vec<_>) = (members.iter().zip(&absent))
            .partition(|((member, _), is_absent)| !**is_absent || on_shim(member) && !has_a_chip(&member.driver));

        // A chip may be here under another name, and a driver with no card may be on a shim.
        let lost = left.iter().filter(|((member, target), _)| {
            let mut same = kept.iter().filter(|((other, _), _)| other.driver == member.driver);
            !same.any(|((_, other), _)| !on_shim(member) || other.parts.arch() == target.parts.arch())
        });
        let (chips, drivers): (Vec<_>, Vec<_>) = lost.map(|((member, _), _)| *member).partition(|it| on_shim(it));
        for (members, why) in
            [(drivers, "have no card here and no drm-shim in the folder"), (chips, "are unknown to it")]
        {
            let names: BTreeSet<_> = members.iter().map(|member| member.name.as_str()).collect();
            let note = format!("{} leaves out targets that {why}: {}", build.name, Vec::from_iter(names).join(", "));
            self.left_out.extend((!members.is_empty()).then_some(note));
        }
        self.each_on_its_cards(kept.iter().map(|((_, target), _)| target))
    }

    /// The members of every build that run on one kind of device.
    pub(super) fn members_on(&mut self, device: Device) -> Vec<Target> {
        let builds = self.catalog.builds().iter();
        builds.flat_map(|build| self.members_of(build, |member| member.device == device)).collect()
    }
}

fn is_absent(device: Device, target: &Target, deadlines: Deadlines) -> bool {
    if device == Device::Cpu {
        return false;
    }
    match (enumerate(target, deadlines), device) {
        (Ok(listing), Device::Card) => listing.broken.is_empty() && listing.devices.iter().all(|it| !it.hardware),
        (Ok(listing), _) => listing.broken.is_empty() && listing.devices.is_empty(),
        (Err(Stop::Crashed { output, .. }), Device::Shim { refusal: Some(refusal) }) => output.contains(refusal),
        (Err(_), _) => false,
    }
}
