//! Which processors and drivers a release of NVRTC can compile for.

use std::ffi::c_int;
use std::fmt;

/// That of the other offline compilers. A release that has dropped it takes the next.
const DEFAULT_ARCH: c_int = 70;

pub(super) struct Release {
    /// Major and minor.
    pub version: [c_int; 2],
    /// The processors that it compiles for, by number, in rising order.
    pub processors: Vec<c_int>,
}

impl Release {
    /// Fails if its code cannot run on such a card. A driver runs the machine code of any release of its own major
    /// version or an earlier one ("CUDA Compatibility", on minor versions).
    pub(super) fn serves(&self, arch: &str, driver_major: c_int) -> Result<(), String> {
        if self.version[0] > driver_major {
            return Err(format!("NVRTC {self} is too new for a driver of CUDA {driver_major}"));
        }
        self.architecture(Some(arch), true).map(drop)
    }

    /// The value of `--gpu-architecture`. Machine code is preferred: a driver refuses the PTX of a newer NVRTC.
    pub(super) fn architecture(&self, arch: Option<&str>, has_card: bool) -> Result<String, String> {
        let Some(arch) = arch else {
            let default = self.processors.iter().find(|&&number| number >= DEFAULT_ARCH).or(self.processors.last());
            return Ok(format!("sm_{}", default.unwrap_or(&DEFAULT_ARCH)));
        };
        let unknown = || format!("NVRTC {self} does not know {arch}");
        let number = arch.strip_prefix("sm_").and_then(|number| number.trim_end_matches(['a', 'f']).parse().ok());
        let number: c_int = number.ok_or_else(unknown)?;
        if self.processors.contains(&number) {
            return Ok(arch.to_owned());
        }
        // Numbers are not in order of release: sm_103 came after sm_120. The PTX of a generation's first member runs on
        // every higher number.
        let base = self.processors.iter().rfind(|&&known| has_card && known < number && known % 10 == 0);
        base.map(|base| format!("compute_{base}")).ok_or_else(unknown)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.version[0], self.version[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_that_the_release_lacks_gets_ptx_for_an_earlier_one() {
        let release = Release { version: [12, 8], processors: vec![70, 90, 100, 101, 120] };
        for (arch, has_card, expected) in [
            ("sm_90a", false, Some("sm_90a")),
            ("sm_70", true, Some("sm_70")),
            ("sm_103", true, Some("compute_100")),
            ("sm_130", true, Some("compute_120")),
            ("sm_103", false, None),
            ("gfx942", false, None),
            ("sm_35", true, None),
        ] {
            let expected = expected.map(String::from).ok_or(format!("NVRTC 12.8 does not know {arch}"));
            assert_eq!(release.architecture(Some(arch), has_card), expected);
        }
    }
}
