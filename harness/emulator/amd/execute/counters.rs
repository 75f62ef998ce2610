//! Tracks the loads that a wave has not waited for.
//!
//! A load has its effect at once, but its registers count as in flight until a wait proves that it has returned. Vector
//! memory and the LDS each return in order, so a wait for N proves that of all but the last N. Scalar loads return in
//! any order, and only a wait for 0 proves anything.

use crate::emulator::amd::instruction::{Counter, Use};

#[derive(Clone, Default)]
pub struct Counters {
    issued: [u64; 3],
    pub in_flight: Vec<Load>,
}

#[derive(Clone)]
pub struct Load {
    registers: Use,
    counter: Counter,
    /// How many operations its counter had counted with it.
    number: u64,
}

impl Counters {
    /// Counts an operation, which may load registers.
    pub fn issue(&mut self, counter: Counter, loaded: Option<Use>) {
        self.issued[counter as usize] += 1;
        if let Some(registers) = loaded {
            self.in_flight.retain(|load| {
                load.registers.start != registers.start
                    || load.registers.end != registers.end
                    || load.counter != counter
            });
            self.in_flight.push(Load { registers, counter, number: self.issued[counter as usize] });
        }
    }

    pub fn wait(&mut self, counts: &[Option<u32>; 3]) {
        self.in_flight.retain(|load| match (counts[load.counter as usize], load.counter) {
            (None, _) => true,
            (Some(count), Counter::Scalar) => count != 0,
            (Some(count), counter) => self.issued[counter as usize] - load.number < count as u64,
        });
    }

    /// Whether one of these registers is in flight. A load may overwrite what an earlier one in its own order loads.
    pub fn conflicts(&self, uses: &[Use]) -> bool {
        for load in &self.in_flight {
            let mut index = 0;
            while index < uses.len() {
                let used = &uses[index];
                let overlaps = used.start < load.registers.end && load.registers.start < used.end;
                if overlaps && (used.loaded != Some(load.counter) || load.counter == Counter::Scalar) {
                    return true;
                }
                index += 1;
            }
        }
        false
    }
}
