//! Which members of a build of Mesa have a device. Only the build itself can tell.

use super::Finder;
use super::cards::enumerate;
use crate::job::Stop;
use crate::process::in_parallel;
use crate::targets::Target;
use crate::targets::mesa::{Build, Device, Member};

/// How many members are asked at once.
const JOBS: usize = 4;

impl Finder<'_> {
    /// The members of `build`, without the chips that it does not know and the cards that are not here. A member that
    /// fails in any other way stays, so that starting it reports the failure.
    pub fn members_of(&mut self, build: &Build) -> Vec<Target> {
        let (catalog, deadlines) = (self.catalog, self.deadlines);
        let members: Vec<_> = build.members.iter().filter_map(|it| Some((it, catalog.get(&it.name)?))).collect();
        let is_absent =
            in_parallel(&members, JOBS, |(member, target)| match (member.device, enumerate(target, deadlines)) {
                (Device::Card, Ok(listing)) => {
                    listing.broken.is_empty() && listing.devices.iter().all(|it| !it.hardware)
                }
                (Device::Shim { refusal: None }, Ok(listing)) => {
                    listing.broken.is_empty() && listing.devices.is_empty()
                }
                (Device::Shim { refusal: Some(refusal) }, Err(Stop::Crashed { output, .. })) => {
                    output.contains(refusal)
                }
                _ => false,
            });
        let found = || members.iter().zip(&is_absent);
        let on_shim = |member: &Member| matches!(member.device, Device::Shim { .. });
        // A driver that lists no chip at all is broken, and not just old.
        let has_a_chip = |driver: &str| {
            found().any(|((member, _), is_absent)| member.driver == driver && on_shim(member) && !is_absent)
        };
        let kept =
            found().filter(|((member, _), is_absent)| !**is_absent || on_shim(member) && !has_a_chip(&member.driver));
        self.each_on_its_cards(kept.map(|((_, target), _)| target))
    }
}
