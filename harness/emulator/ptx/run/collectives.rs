//! Shuffles, votes, matches and reductions.
//!
//! A thread waits until each thread of its member mask has exited, or has reached an instruction of the same kind with
//! the same mask. A shuffle from any other lane gives poison.

use super::warp::{Place, State, Warp};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::decode::floating::extreme;
use crate::emulator::ptx::program::{
    Collective, Control, Effect, Exchange, LANES, POISON_WORD, Reduction, Shuffle, for_lanes,
};
use crate::emulator::ptx::types::Type;

/// A thread that waits.
#[derive(Clone, Copy)]
struct Member<'a> {
    instruction: &'a Collective,
    at: Place,
    mask: u32,
}

impl Warp<'_> {
    /// Completes each exchange whose threads are all there.
    pub fn exchange(&mut self) -> Result<()> {
        let (mut members, mut values, mut waiting) = ([None; LANES], [POISON_WORD; LANES], 0);
        for path in self.paths.iter().filter(|path| path.state == State::AtCollective) {
            let at = path.at;
            let Effect::Control(Control::Collective(instruction)) = &self.program.steps[at.step].effect else {
                unreachable!("a path waits only at a collective")
            };
            waiting |= path.lanes;
            for_lanes!(lane in path.lanes => {
                let mask = instruction.members.map_or(path.lanes, |mask| self.get(mask, at, lane) as u32);
                if mask >> lane & 1 == 0 {
                    return Err(self.fault(at, lane, "a thread is not in its own member mask", None));
                }
                (members[lane], values[lane]) = (Some(Member { instruction, at, mask }), self.get(instruction.from[0], at, lane));
            });
        }
        let mut done = 0;
        while let Some(&Some(first)) = members.get(waiting.trailing_zeros() as usize) {
            let mut team = 0;
            for_lanes!(lane in waiting => if let Some(Member { instruction, mask, .. }) = members[lane] {
                team |= u32::from(mask == first.mask && instruction.kind == first.instruction.kind) << lane;
            });
            waiting &= !team;
            if team == first.mask & self.live {
                done |= team;
                self.complete(first.instruction.kind, team, &members, &values);
            }
        }
        for index in 0..self.paths.len() {
            let lanes = self.paths[index].lanes;
            if lanes & done != 0 {
                if lanes & !done != 0 {
                    let others = self.paths[index].split(lanes & !done);
                    self.paths.push(others);
                }
                self.paths[index].resume();
            }
        }
        Ok(())
    }

    fn complete(&mut self, kind: Exchange, team: u32, members: &[Option<Member>; LANES], values: &[u64; LANES]) {
        let leader = team.trailing_zeros() as usize;
        let those = |test: &dyn Fn(u64) -> bool| {
            let mut lanes = 0;
            for_lanes!(lane in team => lanes |= u32::from(test(values[lane])) << lane);
            lanes
        };
        let equal = |ty: Type, lane: usize| those(&|value| ty.extend(value ^ values[lane]) == 0);
        let ballot = those(&|value| value & 1 == 1);
        let common = match kind {
            Exchange::All => (ballot == team).into(),
            Exchange::Any => (ballot != 0).into(),
            Exchange::Uniform => (ballot == 0 || ballot == team).into(),
            Exchange::Ballot => ballot.into(),
            Exchange::MatchAll(ty) if equal(ty, leader) == team => team.into(),
            Exchange::Reduce(reduction, ty) => {
                let others = (leader + 1..LANES).filter(|lane| team >> lane & 1 == 1);
                others.fold(values[leader], |sum, lane| reduce(reduction, ty, sum, values[lane]))
            }
            Exchange::Elect => leader as u64,
            _ => 0,
        };
        for_lanes!(lane in team => if let Some(Member { instruction, at, .. }) = members[lane] {
            let (value, predicate) = match kind {
                Exchange::Shuffle(mode) => {
                    let [_, b, c] = instruction.from;
                    let source = source_lane(mode, lane, self.get(b, at, lane), self.get(c, at, lane));
                    let read = source.unwrap_or(lane);
                    (if team >> read & 1 == 1 { values[read] } else { POISON_WORD }, source.is_some())
                }
                Exchange::MatchAny(ty) => (equal(ty, lane).into(), false),
                Exchange::Elect => (common, lane == leader),
                _ => (common, common != 0),
            };
            self.set(instruction.predicate, at, lane, predicate.into());
            self.set(instruction.to, at, lane, value);
        });
    }
}

fn reduce(reduction: Reduction, ty: Type, a: u64, b: u64) -> u64 {
    match (reduction, ty.format()) {
        (Reduction::Add, _) => a.wrapping_add(b),
        (Reduction::And, _) => a & b,
        (Reduction::Or, _) => a | b,
        (Reduction::Xor, _) => a ^ b,
        (Reduction::Extreme { greatest, keeps_nan }, Some(format)) => extreme(format, a, b, greatest, keeps_nan),
        (Reduction::Extreme { greatest, .. }, None) if (ty.value(a) > ty.value(b)) == greatest => a,
        (Reduction::Extreme { .. }, None) => b,
    }
}

/// The lane that a shuffle reads, if it is in range. `c` holds the clamp, and the mask of the segment in its second byte.
fn source_lane(mode: Shuffle, lane: usize, b: u64, c: u64) -> Option<usize> {
    let (b, clamp, segment) = (b as usize & 31, c as usize & 31, (c >> 8) as usize & 31);
    let bound = lane & segment | clamp & !segment;
    let source = match mode {
        Shuffle::Up => return lane.checked_sub(b).filter(|source| *source >= bound),
        Shuffle::Down => lane + b,
        Shuffle::Butterfly => lane ^ b,
        Shuffle::Index => lane & segment | b & !segment,
    };
    (source <= bound).then_some(source)
}
