//! The sixteen barriers of a group.
//!
//! A warp arrives when all its threads that have not exited do. PTX asks that every thread of the group executes the same
//! `.aligned` barrier, as `bar.sync` is. So with no thread count it is a fault if one exits or waits at another
//! instruction. A barrier that is not aligned does not wait for threads that have exited.

use super::warp::{Place, State, Warp};
use crate::emulator::NEVER_REACHED;
use crate::emulator::ptx::Result;
use crate::emulator::ptx::program::{Barrier, BarrierKind, Control, Effect, LANES, for_lanes};

#[derive(Default)]
pub struct Barriers([Option<Meeting>; 16]);

/// A barrier at which some warps have arrived.
struct Meeting {
    first: Arrival,
    warps: u32,
    /// The mask of the warps that wait.
    waiting: u32,
    voters: u32,
    votes: u32,
}

#[derive(Clone, Copy)]
struct Arrival {
    at: Place,
    barrier: Barrier,
    name: u32,
    threads: Option<u32>,
}

impl Arrival {
    /// Why two threads cannot meet at their instructions, if they cannot.
    fn conflict(&self, other: &Self, in_one_warp: bool) -> Option<&'static str> {
        let must_be_same = (self.barrier.aligned || other.barrier.aligned) && (in_one_warp || self.threads.is_none());
        let reduces = self.barrier.reduction.is_some() || other.barrier.reduction.is_some();
        if self.name != other.name || must_be_same && self.at.step != other.at.step {
            Some(NEVER_REACHED)
        } else if self.threads != other.threads || reduces && self.barrier.kind != other.barrier.kind {
            Some("the threads at a barrier disagree on its count or its operation")
        } else {
            None
        }
    }
}

fn barrier_at(warp: &Warp, at: Place) -> Barrier {
    match warp.program.steps[at.step].effect {
        Effect::Control(Control::Barrier(barrier)) => barrier,
        _ => unreachable!("a path waits only at a barrier"),
    }
}

impl Barriers {
    /// Takes note of where a warp's turn ended, and releases the barriers that are complete.
    pub fn update(&mut self, warps: &mut [Warp], index: usize) -> Result<()> {
        let warp = &mut warps[index];
        if warp.live != 0 && warp.paths.iter().all(|path| path.state == State::AtBarrier) {
            self.arrive(warp, index)?;
        }
        for entry in &mut self.0 {
            let is_complete = |meeting: &mut Meeting| match meeting.first.threads {
                Some(threads) => meeting.warps * LANES as u32 == threads,
                None => meeting.warps as usize == warps.iter().filter(|warp| warp.live != 0).count(),
            };
            if let Some(meeting) = entry.take_if(is_complete) {
                meeting.release(warps)?;
            }
        }
        Ok(())
    }

    fn arrive(&mut self, warp: &mut Warp, index: usize) -> Result<()> {
        warp.paths.sort_by_key(|path| path.first_lane());
        let mut paths = std::mem::take(&mut warp.paths);
        let mut first_of_warp = None;
        for path in &mut paths {
            let (at, lane, barrier) = (path.at, path.first_lane(), barrier_at(warp, path.at));
            let operand = |slot| warp.get(slot, at, lane) as u32;
            let arrival = Arrival { at, barrier, name: operand(barrier.name), threads: barrier.threads.map(operand) };
            let fault = |what| warp.fault(at, lane, what, None);
            if arrival.threads.is_some_and(|threads| threads == 0 || !threads.is_multiple_of(LANES as u32)) {
                return Err(fault("a barrier's thread count is not a multiple of 32"));
            }
            let entry = self.0.get_mut(arrival.name as usize).ok_or_else(|| fault("a barrier's number is above 15"))?;
            let meeting = entry.get_or_insert(Meeting { first: arrival, warps: 0, waiting: 0, voters: 0, votes: 0 });
            meeting.warps += u32::from(first_of_warp.is_none());
            let in_warp = arrival.conflict(first_of_warp.get_or_insert(arrival), true);
            if let Some(what) = in_warp.or(arrival.conflict(&meeting.first, false)) {
                return Err(fault(what));
            }
            meeting.voters += path.lanes.count_ones();
            meeting.votes += barrier.reduction.map_or(0, |(_, vote)| warp.ballot(vote, at, path.lanes).count_ones());
            if barrier.kind == BarrierKind::Arrive {
                path.resume();
            } else {
                path.state = State::Arrived;
                meeting.waiting |= 1 << index;
            }
        }
        warp.paths = paths;
        Ok(())
    }
}

impl Meeting {
    fn release(self, warps: &mut [Warp]) -> Result<()> {
        let Arrival { at, barrier, threads, .. } = self.first;
        let needs_all = barrier.aligned && threads.is_none();
        if let Some(warp) = warps.iter().find(|warp| needs_all && warp.live != warp.launched) {
            let exited = (warp.launched & !warp.live).trailing_zeros();
            return Err(warp.fault(at, exited as usize, NEVER_REACHED, None));
        }
        let result = match barrier.kind {
            BarrierKind::All => (self.votes == self.voters).into(),
            BarrierKind::Any => (self.votes != 0).into(),
            _ => self.votes.into(),
        };
        for (_, warp) in warps.iter_mut().enumerate().filter(|(index, _)| self.waiting >> index & 1 == 1) {
            let mut paths = std::mem::take(&mut warp.paths);
            for path in paths.iter_mut().filter(|path| path.state == State::Arrived) {
                if let Some((to, _)) = barrier_at(warp, path.at).reduction {
                    for_lanes!(lane in path.lanes => warp.set(to, path.at, lane, result));
                }
                path.resume();
            }
            warp.paths = paths;
        }
        Ok(())
    }
}
