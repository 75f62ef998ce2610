//! A warp, whose threads run together until they branch apart, and again from where their ways join.
//!
//! Threads that keep looping give way to the other threads of their warp and to the other warps. So a thread that waits
//! for another one of its group makes progress, as it does from sm_70 on.

use super::access::{Copies, Spaces};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::program::{Control, Effect, LANES, Program, Slot, Step, for_lanes, special};
use crate::emulator::ptx::spaces::Segments;
use crate::emulator::{Error, Fault, Launch};

/// The backward branches after which threads give way.
const PATIENCE: u32 = 1 << 20;
/// An atomic or volatile read counts as this many of them.
pub const POLL: u32 = PATIENCE / 64;

/// An instruction in one call of a function.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub step: usize,
    pub function: usize,
    /// Where the frame starts in the register file.
    pub base: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Ready,
    /// It runs again in the warp's next turn.
    GaveWay,
    /// It waits for the rest of its warp at a barrier.
    AtBarrier,
    /// Its warp has arrived at the barrier, and waits for other warps.
    Arrived,
    AtCollective,
}

/// Threads that are at the same place.
#[derive(Clone)]
pub struct Path {
    pub lanes: u32,
    pub at: Place,
    pub callers: Vec<Place>,
    pub state: State,
}

impl Path {
    /// Moves some of its threads to a path of their own.
    pub fn split(&mut self, lanes: u32) -> Self {
        self.lanes &= !lanes;
        Self { lanes, ..self.clone() }
    }

    pub fn first_lane(&self) -> usize {
        self.lanes.trailing_zeros() as usize
    }

    /// Lets it go on after the instruction at which it is.
    pub fn resume(&mut self) {
        self.at.step += 1;
        self.state = State::Ready;
    }
}

pub struct Warp<'a> {
    pub program: &'a Program,
    pub file: Vec<u64>,
    pub paths: Vec<Path>,
    /// The lanes that have a thread, and those whose thread has not exited.
    pub launched: u32,
    pub live: u32,
    pub stacks: [Segments; LANES],
    pub copies: [Copies; LANES],
    pub patience: u32,
}

impl<'a> Warp<'a> {
    pub fn new(program: &'a Program, launch: &Launch, index: usize) -> Self {
        let mut file = vec![0; Slot::immediate(0).at(0, 0)];
        file.extend(&program.immediates);
        let [width, height, depth] = launch.threads.map(|size| size as usize);
        let mut launched = 0;
        for (lane, thread) in (index * LANES..width * height * depth).take(LANES).enumerate() {
            launched |= 1 << lane;
            file[special::LANE.at(0, lane)] = lane as u64;
            for (slot, id) in
                special::THREAD.iter().zip([thread % width, thread / width % height, thread / width / height])
            {
                file[slot.at(0, lane)] = id as u64;
            }
        }
        for axis in 0..3 {
            file[special::THREADS[axis].at(0, 0)] = launch.threads[axis].into();
            file[special::GROUPS[axis].at(0, 0)] = launch.groups[axis].into();
        }
        file[special::WARP.at(0, 0)] = index as u64;
        file[special::DYNAMIC_SHARED.at(0, 0)] = launch.dynamic_shared_bytes.into();
        let (stacks, copies) = Default::default();
        Self { program, file, paths: Vec::new(), launched, live: 0, stacks, copies, patience: 0 }
    }

    /// Puts its threads at the start of a kernel, as a part of a group.
    pub fn start(&mut self, kernel: usize, group: [u32; 3]) -> Result<()> {
        for (slot, id) in special::GROUP.iter().zip(group) {
            self.file[slot.at(0, 0)] = id.into();
        }
        self.stacks.iter_mut().for_each(|stack| stack.pop_to(0));
        self.live = self.launched;
        let step = self.program.functions[kernel].entry.expect("a kernel has a body");
        let at = Place { step, function: kernel, base: Slot::immediate(self.program.immediates.len()).at(0, 0) };
        self.open_frame(at, self.live, at)?;
        self.paths.push(Path { lanes: self.live, at, callers: Vec::new(), state: State::Ready });
        Ok(())
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot, at: Place, lane: usize) -> u64 {
        self.file.as_slice()[slot.at(at.base, lane)]
    }

    #[inline(always)]
    pub fn set(&mut self, slot: Slot, at: Place, lane: usize, value: u64) {
        self.file.as_mut_slice()[slot.at(at.base, lane)] = value;
    }

    /// Those of `lanes` in which a predicate is true.
    pub fn ballot(&self, predicate: Slot, at: Place, lanes: u32) -> u32 {
        let (values, mut result) = (self.file.as_slice(), 0);
        for_lanes!(lane in lanes => result |= (values[predicate.at(at.base, lane)] as u32 & 1) << lane);
        result
    }

    pub fn fault(&self, at: Place, lane: usize, what: impl Into<String>, address: Option<u64>) -> Error {
        let ids = |slots: [Slot; 3]| slots.map(|slot| self.get(slot, at, lane) as u32);
        let instruction = self.program.describe(&self.program.steps[at.step]);
        let (group, thread) = (ids(special::GROUP), ids(special::THREAD));
        Error::Fault(Box::new(Fault { what: what.into(), group, thread, instruction, address }))
    }

    pub fn can_run(&self) -> bool {
        self.paths.iter().any(|path| matches!(path.state, State::Ready | State::GaveWay))
    }

    /// Reports a thread that still waits, when no thread of the group can run.
    pub fn check_finished(&self) -> Result<()> {
        let Some(path) = self.paths.iter().min_by_key(|path| path.first_lane()) else { return Ok(()) };
        let what = match path.state {
            State::AtCollective => "some threads of a member mask never reach the instruction",
            _ => crate::emulator::NEVER_REACHED,
        };
        Err(self.fault(path.at, path.first_lane(), what, None))
    }

    /// Runs until each thread has exited, waits, or has given way.
    pub fn take_turn(&mut self, spaces: &mut Spaces) -> Result<()> {
        self.patience = PATIENCE;
        self.paths.iter_mut().filter(|path| path.state == State::GaveWay).for_each(|path| path.state = State::Ready);
        while let Some(path) = self.next_path() {
            self.advance(path, spaces)?;
        }
        Ok(())
    }

    /// Takes the ready threads that have farthest to go.
    fn next_path(&mut self) -> Option<Path> {
        if let [Path { state: State::Ready, .. }] = self.paths.as_slice() {
            return self.paths.pop();
        }
        fn distances<'p>(steps: &'p [Step], path: &'p Path) -> impl Iterator<Item = u32> + 'p {
            path.callers.iter().chain([&path.at]).map(|place| steps[place.step].distance)
        }
        let steps = &self.program.steps;
        let ready = self.paths.iter().enumerate().filter(|(_, path)| path.state == State::Ready);
        let (index, _) = ready.max_by(|(_, a), (_, b)| distances(steps, a).cmp(distances(steps, b)))?;
        let mut path = self.paths.swap_remove(index);
        self.paths.retain(|other| {
            let joins = other.state == State::Ready && other.at == path.at && other.callers == path.callers;
            path.lanes |= if joins { other.lanes } else { 0 };
            !joins
        });
        Some(path)
    }

    /// Runs a path to its next change of control, or to where another may join it.
    fn advance(&mut self, mut path: Path, spaces: &mut Spaces) -> Result<()> {
        let (steps, is_alone) = (self.program.steps.as_slice(), self.paths.is_empty());
        loop {
            let step = &steps[path.at.step];
            let lanes = match step.guard {
                None => path.lanes,
                Some((predicate, true)) => self.ballot(predicate, path.at, path.lanes),
                Some((predicate, false)) => path.lanes & !self.ballot(predicate, path.at, path.lanes),
            };
            let file = self.file.as_mut_slice();
            file[special::CLOCK.at(0, 0)] += 1;
            if lanes != 0 {
                let mut computes = &*step.computes;
                while let [compute, rest @ ..] = computes {
                    compute.0(file, path.at.base, lanes);
                    computes = rest;
                }
                match &step.effect {
                    Effect::None => {}
                    Effect::Access(access) => self.access(access, path.at, lanes, spaces)?,
                    Effect::Refuse(error) => return Err(error.clone()),
                    Effect::Control(control) => {
                        if lanes != path.lanes {
                            let mut others = path.split(path.lanes & !lanes);
                            others.resume();
                            self.paths.push(others);
                        }
                        return self.control(control, path, spaces);
                    }
                }
            }
            path.at.step += 1;
            if !is_alone && (steps[path.at.step].is_target || matches!(step.effect, Effect::Control(_))) {
                self.paths.push(path);
                return Ok(());
            }
        }
    }

    fn control(&mut self, control: &Control, mut path: Path, spaces: &mut Spaces) -> Result<()> {
        match control {
            Control::Branch { index, targets } => self.branch(path, *index, targets)?,
            Control::Call { function, arguments, .. } => self.call(path, *function, arguments)?,
            Control::Return if !path.callers.is_empty() => self.return_from_call(path)?,
            Control::Return | Control::Exit => {
                for_lanes!(lane in path.lanes => self.copies[lane].finish(0, &mut spaces.shared));
                self.live &= !path.lanes;
                self.exchange()?;
            }
            Control::Trap => return Err(self.fault(path.at, path.first_lane(), "the kernel traps", None)),
            Control::Barrier(_) => {
                path.state = State::AtBarrier;
                self.paths.push(path);
            }
            Control::Collective(_) => {
                path.state = State::AtCollective;
                self.paths.push(path);
                self.exchange()?;
            }
        }
        Ok(())
    }

    /// Takes the threads of a path that agree with its first one on the bits of `mask` in a register.
    pub fn take_agreeing(&self, path: &mut Path, slot: Slot, mask: u64) -> (Path, u64) {
        let (value, mut lanes) = (self.get(slot, path.at, path.first_lane()) & mask, 0);
        for_lanes!(lane in path.lanes => lanes |= u32::from(self.get(slot, path.at, lane) & mask == value) << lane);
        (path.split(lanes), value)
    }

    fn branch(&mut self, mut path: Path, index: Slot, targets: &[usize]) -> Result<()> {
        if index == special::ZERO {
            return self.jump(path, targets[0]);
        }
        while path.lanes != 0 {
            let (taken, index) = self.take_agreeing(&mut path, index, u32::MAX.into());
            let outside = || self.fault(taken.at, taken.first_lane(), "a branch's index is outside its table", None);
            let target = *targets.get(index as usize).ok_or_else(outside)?;
            self.jump(taken, target)?;
        }
        Ok(())
    }

    fn jump(&mut self, mut path: Path, target: usize) -> Result<()> {
        if target <= path.at.step {
            self.patience = self.patience.saturating_sub(1);
            if self.program.steps[target].distance == Step::ENDLESS {
                let branch = self.program.describe(&self.program.steps[path.at.step]);
                return Err(Error::Endless(format!("{branch} closes a loop that has no way out")));
            }
            if self.patience == 0 {
                (self.patience, path.state) = (PATIENCE, State::GaveWay);
            }
        }
        path.at.step = target;
        self.paths.push(path);
        Ok(())
    }
}
