//! The toolchain back end.

use super::Driver;
use crate::job::Stop;

pub(super) const DRIVER: Driver =
    Driver { enumerate: |_| Ok(Vec::new()), open: |_| Err(Stop::Error("no toolchain back end".into())) };

/// Compiles `work.programs[index]` to validated SPIR-V: with the target's clang if it is HLSL and the
/// target has one, and else with glslang or spirv-as. Records the phases and the artifacts.
pub(super) fn to_spirv(
    _target: &crate::targets::Target,
    _work: &crate::job::Work,
    _index: usize,
    _recorder: &mut super::Recorder,
) -> Result<Vec<u32>, Stop> {
    todo!()
}
