//! Which part of a target a failure belongs to.

use crate::backend::Parts;
use crate::job::{Observation, Outcome, Part, Phase};
use crate::oracle::Finding;
use crate::oracle::signature::{checks, is_about_code};

/// The name of the part at fault, where that is known. When a compiler's code goes wrong on an executor, it is not.
pub fn component<'a>(parts: &'a Parts, finding: &Finding, seen: &Observation) -> Option<&'a str> {
    let is_about_code = || checks(&finding.signature).into_iter().all(is_about_code);
    // The pinned glslang is trusted, since the suite tests it. The system's is not, and neither is an optimiser.
    let is_suspect = parts.front_end().is_some_and(|front_end| front_end.version.is_none() || seen.is_optimised);
    let part = match finding.outcome {
        Outcome::Pass | Outcome::Skip | Outcome::Error => return None,
        Outcome::Accepted if !parts.compilers.is_empty() => Part::Compiler,
        Outcome::Accepted if parts.front_end().is_some() => Part::FrontEnd,
        // The device refused the compiler's code.
        Outcome::Invalid if parts.is_composed() && seen.part == Part::Executor => return None,
        _ if seen.stop.is_some() && seen.phase != Phase::Execute => seen.part,
        _ if !parts.is_composed() && is_suspect && parts.executes() => return None,
        _ if !parts.is_composed() => Part::Executor,
        // A driver that only compiles shows code of its own.
        Outcome::Changed | Outcome::Wrong if parts.executes() && is_about_code() => Part::Compiler,
        _ => return None,
    };
    parts.name_of(part)
}
