//! Collects what a worker sees.

use crate::job::{Observation, Part, Phase};

/// Collects an [`Observation`], and tells the parent of each phase as it begins.
pub struct Recorder<'a> {
    pub seen: Observation,
    on_phase: &'a mut dyn FnMut(Phase, Part),
}

impl<'a> Recorder<'a> {
    pub fn new(on_phase: &'a mut dyn FnMut(Phase, Part)) -> Self {
        Self { seen: Observation::default(), on_phase }
    }

    /// Begins a phase, which starts its deadline afresh.
    pub fn enter(&mut self, phase: Phase) {
        self.seen.phase = phase;
        (self.on_phase)(phase, self.seen.part);
    }
}
