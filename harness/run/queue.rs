//! Which test each job slot takes next.
//!
//! A slot stays with one target, whose worker is already running, and takes a whole scenario at a time, whose
//! cases may share a program. The slowest targets start first.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::mem;

use crate::backend::Api;
use crate::plan::Test;
use crate::targets::Target;

type Batch<'a> = &'a [&'a Test<'a>];

pub struct Queue<'a> {
    lanes: Vec<Lane<'a>>,
    slots: Vec<Slot<'a>>,
}

/// The waiting tests of one target.
struct Lane<'a> {
    batches: VecDeque<Batch<'a>>,
    /// The card that it needs to itself.
    card: Option<String>,
    api: Api,
    /// A guess at the time of all its tests, in any unit.
    cost: usize,
}

#[derive(Clone, Default)]
struct Slot<'a> {
    lane: Option<usize>,
    batch: Batch<'a>,
}

impl<'a> Queue<'a> {
    pub fn new(tests: Batch<'a>, slots: usize, card: impl Fn(&Target) -> Option<String>) -> Self {
        let lane = |tests: Batch<'a>| Lane {
            batches: tests.chunk_by(|a, b| std::ptr::eq(a.scenario, b.scenario)).collect(),
            card: card(tests[0].target),
            api: tests[0].target.parts.api(),
            cost: tests.len() * if matches!(tests[0].target.parts.api(), Api::Toolchain | Api::Vulkan) { 1 } else { 4 },
        };
        let lanes = tests.chunk_by(|a, b| a.target.name == b.target.name).map(lane).collect();
        Self { lanes, slots: vec![Slot::default(); slots] }
    }

    /// `None` once all that is left is another slot's to do.
    pub fn next(&mut self, slot: usize) -> Option<&'a Test<'a>> {
        let Slot { lane, batch } = mem::take(&mut self.slots[slot]);
        let mut taken =
            if batch.is_empty() { self.fresh_batch(lane).or_else(|| self.steal())? } else { Slot { lane, batch } };
        let test = taken.batch.split_off_first().copied();
        self.slots[slot] = taken;
        test
    }

    fn fresh_batch(&mut self, last: Option<usize>) -> Option<Slot<'a>> {
        let busy = || self.slots.iter().filter_map(|slot| slot.lane);
        let is_free = |lane: &Lane| lane.card.is_none() || busy().all(|other| self.lanes[other].card != lane.card);
        let open = self.lanes.iter().enumerate().filter(|(_, lane)| !lane.batches.is_empty() && is_free(lane));
        let (lane, _) = open.min_by_key(|&(index, lane)| {
            (
                Some(index) != last,
                // Two devices that went through the suite side by side would both miss the front end's cache.
                lane.card.is_none() && busy().any(|other| other != index && self.lanes[other].api == lane.api),
                busy().filter(|&other| other == index).count(),
                lane.card.is_none(),
                Reverse(lane.cost),
            )
        })?;
        Some(Slot { lane: Some(lane), batch: self.lanes[lane].batches.pop_front()? })
    }

    /// Takes the later half of the largest batch in hand.
    fn steal(&mut self) -> Option<Slot<'a>> {
        let shared = |slot: &&mut Slot| slot.lane.is_some_and(|lane| self.lanes[lane].card.is_none());
        let victim = self.slots.iter_mut().filter(shared).max_by_key(|slot| slot.batch.len())?;
        let (kept, batch) = victim.batch.split_at(victim.batch.len() / 2);
        victim.batch = kept;
        (!batch.is_empty()).then_some(Slot { lane: victim.lane, batch })
    }
}
