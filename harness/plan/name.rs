//! The name of a test: `<scenario>/<case>.<ext>[.<arch>]@<target>`.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::scenario::{Case, Scenario};
use crate::targets::TargetName;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TestName(String);

/// The name of a case's tests, without `@target`.
pub fn case_name(scenario: &Scenario, case: &Case) -> String {
    format!("{}/{}", scenario.name, case.name)
}

/// The scenario in the name of a case. A canary is its own.
pub fn scenario_of(case: &str) -> &str {
    case.rsplit_once('/').map_or(case, |(scenario, _)| scenario)
}

impl TestName {
    pub fn new(case: &str, target: &str) -> Self {
        Self(format!("{case}@{target}"))
    }

    /// The name without `@target`.
    pub fn case(&self) -> &str {
        self.0.rsplit_once('@').map_or(self, |(case, _)| case)
    }

    /// It is empty where a user has left it out.
    pub fn target(&self) -> TargetName {
        self.0.get(self.case().len() + 1..).unwrap_or_default().into()
    }
}

impl From<&str> for TestName {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl Deref for TestName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TestName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}
