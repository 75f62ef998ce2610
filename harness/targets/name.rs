//! The name of a target: `[COMPILER+]NAME[:CARD]`.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::job::Part;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TargetName(String);

impl TargetName {
    pub fn composed(compiler: &Self, executor: &Self) -> Self {
        format!("{compiler}+{executor}").into()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The compiler of a composed target.
    pub fn compiler(&self) -> Option<&str> {
        self.0.split_once('+').map(|(compiler, _)| compiler)
    }

    /// The executor of a composed target, or all of any other name.
    pub fn last_part(&self) -> &str {
        self.0.split_once('+').map_or(self, |(_, last)| last)
    }

    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.compiler().into_iter().chain([self.last_part()])
    }

    /// Which part has this name. A front end is the one part that a target's name leaves out.
    pub fn part_named(&self, component: &str) -> Part {
        match self.compiler() {
            Some(compiler) if compiler == component => Part::Compiler,
            _ if Self::from(component).model() == Self::from(self.last_part()).model() => Part::Executor,
            _ => Part::FrontEnd,
        }
    }

    /// The name of the identical card with this number, counted from 0.
    pub fn of_card(model: &str, number: usize) -> Self {
        if number == 0 { model.into() } else { format!("{model}:{number}").into() }
    }

    /// The name without the `:1`, `:2`, ... that tells identical cards apart. Expectations go by this name.
    pub fn model(&self) -> &str {
        self.0.split_once(':').map_or(self, |(model, _)| model)
    }

    /// What follows the colon.
    pub fn card(&self) -> Option<&str> {
        self.0.get(self.model().len() + 1..)
    }

    /// Whether a name that a user gives stands for every target that it matches.
    pub fn is_glob(name: &str) -> bool {
        name.contains(['*', '?', '['])
    }

    /// `+`, `:` and `@` join names, and `/` would make a folder.
    pub(super) fn is_letter(letter: char) -> bool {
        letter.is_ascii_alphanumeric() || "._-".contains(letter)
    }
}

impl From<String> for TargetName {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for TargetName {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Deref for TargetName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for TargetName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for TargetName {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl PartialEq<String> for TargetName {
    fn eq(&self, other: &String) -> bool {
        self.0 == *other
    }
}

impl fmt::Display for TargetName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_comes_apart() {
        let name = TargetName::from("llvm-22+cuda-sm_90:1");
        assert_eq!((name.compiler(), name.last_part()), (Some("llvm-22"), "cuda-sm_90:1"));
        assert_eq!((name.model(), name.card()), ("llvm-22+cuda-sm_90", Some("1")));
        let plain = TargetName::from("pocl-7");
        assert_eq!(
            (plain.compiler(), plain.last_part(), plain.model(), plain.card()),
            (None, "pocl-7", "pocl-7", None)
        );
    }
}
