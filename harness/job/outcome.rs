//! The words for how a test ended.

use serde::{Deserialize, Serialize};

/// Defines an enum whose variants are spelled the same in files, flags and messages.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($(#[$doc])* #[serde(rename = $word)] $variant,)* }

        impl $name {
            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.word())
            }
        }
    };
}
pub(crate) use words;

words! {
    /// What a file that goes with a result holds.
    Role {
        Log = "log",
        Source = "source",
        Code = "code",
        /// The code with the device libraries in it, which is what a device gets.
        Linked = "linked",
        /// The stored code that `code` differs from.
        Snapshot = "snapshot",
        /// This and the next three are PNG files.
        Expected = "expected",
        Actual = "actual",
        Difference = "difference",
        /// The expected and the actual colours without alpha, and then their alpha alone.
        Channels = "channels",
        ExpectedArray = "expected-npy",
        ActualArray = "actual-npy",
    }
}

impl Role {
    pub const PICTURES: [Self; 4] = [Self::Expected, Self::Actual, Self::Difference, Self::Channels];
    pub const ARRAYS: [Self; 2] = [Self::ExpectedArray, Self::ActualArray];

    /// How the name of a picture or an array ends.
    pub fn file_name(self) -> String {
        self.word().strip_suffix("-npy").map_or_else(|| format!("{self}.png"), |stem| format!("{stem}.npy"))
    }
}

words! {
    /// What happened in a test.
    Outcome {
        Pass = "pass",
        /// Values, pixels or an ISA rule.
        Wrong = "wrong",
        /// The code differs from its snapshot.
        Changed = "changed",
        /// The output fails its validator.
        Invalid = "invalid",
        /// Valid input was refused.
        Rejected = "rejected",
        /// Invalid input was compiled.
        Accepted = "accepted",
        Crash = "crash",
        Hang = "hang",
        DeviceLost = "device-lost",
        Skip = "skip",
        /// The test or the harness is at fault.
        Error = "error",
    }
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Pass | Self::Skip)
    }
}

words! {
    /// A stretch of a test with its own deadline.
    #[derive(Default)]
    Phase {
        #[default]
        Init = "init",
        Compile = "compile",
        Validate = "validate",
        Execute = "execute",
        Check = "check",
    }
}

words! {
    /// How far a test went on its target.
    Depth {
        Compiled = "compiled",
        Executed = "executed",
    }
}

words! {
    /// A kind of check that a test left out.
    Unchecked {
        /// Values and pixels: the test was only compiled, or it expects none.
        Values = "values",
        /// A rule for the code: the target shows none, or the rule is for another instruction set.
        Isa = "isa",
        /// That repeated compiles agree: the target does not give their output.
        Repeat = "repeat",
        /// The snapshot: none is stored, or the target shows no code.
        Snapshot = "snapshot",
        /// That a device would load the code: a validator or a device library is missing, or does not fit the compiler.
        Load = "load",
    }
}

/// One checked element that has the wrong value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mismatch {
    /// An element's index or coordinates, or a pixel's column and row.
    pub at: String,
    pub expected: String,
    pub actual: String,
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "at {}: expected {}, got {}", self.at, self.expected, self.actual)
    }
}
