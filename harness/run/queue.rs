//! Which test each job slot takes next.
//!
//! A slot stays with one target, whose worker is already running, and takes a whole scenario at a time, whose
//! cases may share a program. The slowest targets and scenarios start first, so that none is left to run alone at
//! the end. A slot with nothing else to do joins a card's target, and compiles while the card executes another test.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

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
    /// A guess at the time of all its tests.
    cost: Duration,
}

#[derive(Clone, Default)]
struct Slot<'a> {
    lane: Option<usize>,
    batch: Batch<'a>,
}

impl<'a> Queue<'a> {
    pub fn new(
        tests: Batch<'a>,
        slots: usize,
        card: impl Fn(&Target) -> Option<String>,
        guess: impl Fn(&Test) -> Duration,
    ) -> Self {
        let with_cost = |batch: Batch<'a>| (batch.iter().map(|test| guess(test)).sum::<Duration>(), batch);
        let lane = |tests: Batch<'a>| {
            let mut batches: Vec<_> =
                tests.chunk_by(|a, b| std::ptr::eq(a.scenario, b.scenario)).map(with_cost).collect();
            let card = card(tests[0].target);
            // A card takes one test at a time in any order, and may not come back from a hang.
            if slots > 1 && card.is_none() {
                batches.sort_by_key(|&(cost, _)| Reverse(cost));
            }
            let cost = batches.iter().map(|&(cost, _)| cost).sum();
            Lane { batches: batches.into_iter().map(|(_, batch)| batch).collect(), card, cost }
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
        let has_waiting = |lane: usize| {
            !self.lanes[lane].batches.is_empty()
                || self.slots.iter().any(|slot| slot.lane == Some(lane) && !slot.batch.is_empty())
        };
        // Two targets that took turns on a card would each end the other's worker.
        let is_free = |index: usize, lane: &Lane| {
            let is_rival = |other: usize| other != index && self.lanes[other].card == lane.card && has_waiting(other);
            lane.card.is_none() || !busy().any(is_rival)
        };
        let open = self.lanes.iter().enumerate();
        let open = open.filter(|&(index, lane)| !lane.batches.is_empty() && is_free(index, lane));
        let (lane, _) = open.min_by_key(|&(index, lane)| {
            let slots = busy().filter(|&other| other == index).count();
            (lane.card.is_some() && slots > 0, Some(index) != last, slots, lane.card.is_none(), Reverse(lane.cost))
        })?;
        Some(Slot { lane: Some(lane), batch: self.lanes[lane].batches.pop_front()? })
    }

    /// Takes the later half of the largest batch in hand.
    fn steal(&mut self) -> Option<Slot<'a>> {
        let victim = self.slots.iter_mut().max_by_key(|slot| slot.batch.len())?;
        let (kept, batch) = victim.batch.split_at(victim.batch.len() / 2);
        victim.batch = kept;
        (!batch.is_empty()).then_some(Slot { lane: victim.lane, batch })
    }
}
