//! The `draw` table of a case: a fragment shader drawn off screen, and probes of its pixels.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::job::{Arg, Job};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Draw {}

impl Draw {
    /// Adds the pipeline, the draw and the pixel checks to `job`, which already holds the case's
    /// shaders and the buffers of `args`. The caller adds the reads and checks of those buffers afterwards.
    pub(super) fn lower(&self, _job: &mut Job, _args: &[Arg]) -> Result<(), String> {
        Err("draws cannot be lowered".into())
    }
}
