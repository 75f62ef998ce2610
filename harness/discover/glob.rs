//! The targets that a glob names.

use globset::Glob;

use super::Finder;
use crate::backend::Api;
use crate::targets::{Origin, Target, TargetName};

impl Finder<'_> {
    /// Those that this machine can have, which are never none. Each part of a composed name is a glob of its own.
    pub(super) fn matching(&mut self, pattern: &str) -> Result<Vec<Target>, String> {
        let name = TargetName::from(pattern);
        let mut targets = self.part_matching(name.last_part())?;
        if let Some(compiler) = name.compiler() {
            let compilers = self.part_matching(compiler)?;
            let pairs = compilers.iter().flat_map(|compiler| targets.iter().map(|device| compiler.compose(device)));
            targets = pairs.flatten().collect();
        }
        if targets.is_empty() {
            return Err(format!("`{pattern}` matches no target that is present; `gauntlet targets` lists them"));
        }
        Ok(targets)
    }

    fn part_matching(&mut self, pattern: &str) -> Result<Vec<Target>, String> {
        if !TargetName::is_glob(pattern) {
            return self.named(pattern);
        }
        let (catalog, glob) = (self.catalog, Glob::new(pattern).map_err(|error| error.to_string())?.compile_matcher());
        let present = catalog.entries.iter().filter(|entry| entry.missing.is_none()).map(|entry| &entry.target);
        let named = present.filter(|target| target.origin != Origin::Mesa && glob.is_match(target.name.as_str()));
        let mut targets = self.each_on_its_cards(named);
        for build in catalog.builds() {
            targets.extend(self.members_of(build, |member| glob.is_match(member.name.as_str())));
        }
        // An API is asked only if the names of its devices can match.
        let start = pattern.split(['*', '?', '[']).next().unwrap_or_default();
        let may_match = |api: &Api| api.word().starts_with(start) || start.starts_with(&format!("{api}-"));
        let apis: Vec<_> = Api::EXECUTORS.iter().copied().filter(may_match).collect();
        let devices = self.chosen(&apis).into_iter().map(|device| device.target);
        targets.extend(devices.filter(|device| glob.is_match(device.name.model())));
        Ok(targets)
    }
}
