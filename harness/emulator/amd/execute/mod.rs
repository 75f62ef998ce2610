//! Runs the waves of a group.
//!
//! The loops over lanes are `while` loops, since an iterator costs several calls a step in an unoptimised build.

mod alu;
mod counters;
mod lanes;
mod memory;
mod wave;

pub use memory::SCRATCH_BASE;
pub use wave::{Mode, POISON_WORD, Wave};

use self::wave::{Arrival, Row, State};
use super::code::Code;
use super::instruction::{
    Condition, Counter, Field, HardwareRegister, Instruction, M0, Operation, PRIVATE_APERTURE, Place, SHARED_APERTURE,
    Source, VCC,
};
use super::meaning::ones;
use crate::emulator::{Error, Fault, Memory, NEVER_REACHED};

/// The instructions that a wave runs before the next one has its turn.
const TURN: u32 = 2000;

/// Why a wave cannot go on.
enum Stop {
    /// Without a lane, the first active one is reported.
    Fault {
        what: String,
        lane: Option<usize>,
        address: Option<u64>,
    },
    Unimplemented,
    Unsupported,
    Endless,
}

impl Stop {
    fn fault(what: &str) -> Self {
        Self::Fault { what: what.into(), lane: None, address: None }
    }
}

/// A [`Stop`], with the instruction's index and the thread's number in its group.
pub struct Stopped {
    stop: Stop,
    instruction: usize,
    thread: u32,
}

impl Stopped {
    fn new(stop: Stop, instruction: usize, wave: &Wave, index: usize) -> Self {
        let lane = if let Stop::Fault { lane: Some(lane), .. } = stop { lane } else { wave.first_lane() };
        Self { stop, instruction, thread: (index * wave.lanes + lane) as u32 }
    }

    pub fn error(self, code: &Code, group: [u32; 3], thread_id: impl Fn(u32) -> [u32; 3]) -> Error {
        let (text, instruction) = (code.text(self.instruction), code.describe(self.instruction));
        match self.stop {
            Stop::Fault { what, address, .. } => {
                Error::Fault(Box::new(Fault { what, group, thread: thread_id(self.thread), instruction, address }))
            }
            Stop::Unimplemented => Error::Unimplemented(format!("`{text}`")),
            Stop::Unsupported => Error::Unsupported(text.split(' ').next().unwrap_or(text).into()),
            Stop::Endless => Error::Endless(format!("{instruction} branches to itself")),
        }
    }
}

/// What the waves of a group share.
struct Unit<'a> {
    code: &'a Code,
    shared: &'a mut [u8],
    memory: &'a mut Memory,
    /// Room for an instruction's sources and results.
    sources: [Row; 3],
    results: [Row; 2],
}

/// Runs waves in turn until all have ended.
pub fn group(code: &Code, waves: &mut [Wave], shared: &mut [u8], memory: &mut Memory) -> Result<(), Stopped> {
    let mut unit = Unit { code, shared, memory, sources: [[0; 64]; 3], results: [[0; 64]; 2] };
    let alone = waves.len() == 1;
    loop {
        let mut ran = false;
        for (index, wave) in waves.iter_mut().enumerate() {
            if wave.state == State::AtBarrier && (wave.released || alone) {
                (wave.state, wave.released) = (State::Running, false);
            }
            if wave.state == State::Running {
                ran = true;
                unit.turn(wave).map_err(|(stop, instruction)| Stopped::new(stop, instruction, wave, index))?;
            }
        }
        let Some(first) = waves.iter().position(|wave| wave.state != State::Ended) else { return Ok(()) };
        if waves.iter().all(|wave| wave.arrived.is_some() || wave.state == State::Ended) {
            release(waves)?;
        } else if !ran {
            let stop = Stop::fault("a wave waits at a barrier that some never signal");
            return Err(Stopped::new(stop, waves[first].next - 1, &waves[first], first));
        }
    }
}

/// The hardware counts waves, and not those that have ended. OpenCL C and HIP ask for every thread, so a missing one is
/// a fault. A barrier that no thread reaches is none: a compiler may run a short block with no lane active.
fn release(waves: &mut [Wave]) -> Result<(), Stopped> {
    if let Some(reached) = waves.iter().find_map(|wave| wave.arrived.filter(|arrival| arrival.lanes != 0)) {
        for (index, wave) in waves.iter().enumerate() {
            let missing = wave.launched & !wave.arrived.map_or(0, |arrival| arrival.lanes);
            if missing != 0 {
                let lane = Some(missing.trailing_zeros() as usize);
                let stop = Stop::Fault { what: NEVER_REACHED.into(), lane, address: None };
                return Err(Stopped::new(stop, reached.instruction, wave, index));
            }
        }
    }
    waves.iter_mut().for_each(|wave| (wave.arrived, wave.released) = (None, true));
    Ok(())
}

impl Unit<'_> {
    fn turn(&mut self, wave: &mut Wave) -> Result<(), (Stop, usize)> {
        let instructions = self.code.instructions.as_slice();
        let mut left = TURN;
        while left > 0 {
            let index = wave.next;
            wave.next += 1;
            match self.step(wave, &instructions[index]) {
                Ok(true) => left -= 1,
                Ok(false) => break,
                Err(stop) => return Err((stop, index)),
            }
        }
        Ok(())
    }

    /// Returns whether the wave's turn goes on.
    fn step(&mut self, wave: &mut Wave, instruction: &Instruction) -> Result<bool, Stop> {
        if instruction.vgprs > wave.vgprs || instruction.agprs > wave.agprs {
            return Err(Stop::fault("a register is beyond those that the kernel's descriptor asks for"));
        } else if !wave.counters.in_flight.is_empty() && wave.counters.conflicts(&instruction.uses) {
            return Err(Stop::fault("a register is used before its load was waited for"));
        }
        match &instruction.operation {
            Operation::Nothing => {}
            Operation::Scalar(part) => self.scalar(wave, part),
            Operation::SetExec { part, saves } => self.set_exec(wave, part, *saves),
            Operation::ScalarIndexed { from, to, indexes_source } => move_indexed(wave, *from, *to, *indexes_source),
            Operation::SetIndexing { index, operands, on } => {
                let m0 = wave.scalars[M0 as usize];
                let m0 = index.map_or(m0, |index| m0 & !0xff | wave.read(&index, 0) as u32 & 0xff);
                wave.scalars[M0 as usize] = operands.map_or(m0, |operands| m0 & !0xf000 | operands << 12);
                wave.indexing = on.unwrap_or(wave.indexing);
            }
            Operation::GetRegister { to, field } => {
                wave.scalars[*to as usize] = hardware_register(wave, field) >> field.offset & ones(field.bits) as u32;
            }
            Operation::SetRegister { from, field } => set_hardware_register(wave, field, wave.read(from, 0) as u32)?,
            Operation::Vector(vector) => self.vector(wave, vector),
            Operation::Lanes(lanes) => self.exchange(wave, lanes)?,
            Operation::ScalarLoad(load) => self.scalar_load(wave, load)?,
            Operation::Memory(access) => self.access(wave, access)?,
            Operation::Cache => wave.counters.issue(Counter::Memory, None),
            Operation::Wait(counts) => wave.counters.wait(counts),
            Operation::Branch { condition, target } => {
                let taken = match *condition {
                    Condition::Always => true,
                    Condition::Scc(wanted) => wave.scc == wanted,
                    Condition::Zero(register, wanted) => (wave.mask(register) == 0) == wanted,
                };
                if taken && *target + 1 == wave.next {
                    return Err(Stop::Endless);
                } else if taken {
                    wave.next = *target;
                }
            }
            Operation::Call { save, target } => self.call(wave, *save, target.as_ref())?,
            Operation::Barrier { signals, waits } => {
                if *signals {
                    wave.arrived = Some(Arrival { instruction: wave.next - 1, lanes: wave.exec() });
                }
                wave.state = if *waits { State::AtBarrier } else { State::Running };
                return Ok(false);
            }
            Operation::Sleep => return Ok(false),
            Operation::End => {
                wave.state = State::Ended;
                return Ok(false);
            }
            Operation::Fault(what) => return Err(Stop::fault(what)),
            Operation::Unimplemented => return Err(Stop::Unimplemented),
            Operation::Unsupported => return Err(Stop::Unsupported),
        }
        Ok(true)
    }

    fn call(&self, wave: &mut Wave, save: Option<u16>, target: Option<&Source>) -> Result<(), Stop> {
        let address = target.map(|target| wave.read(target, 0));
        if let Some(save) = save {
            wave.set_pair(save, self.code.address(wave.next));
        }
        if let Some(target) = address {
            let nowhere = || Stop::Fault { what: "a jump leads to no instruction".into(), lane: None, address };
            wave.next = self.code.index(target.wrapping_sub(self.code.base)).ok_or_else(nowhere)?;
        }
        Ok(())
    }
}

/// An index out of range is no fault, since LLVM makes only the result poison.
fn move_indexed(wave: &mut Wave, from: Source, to: u16, indexes_source: bool) {
    let shifted = |register: u16| {
        let register = u64::from(register) + u64::from(wave.scalars[M0 as usize]);
        (register + u64::from(from.wide) < VCC.into()).then_some(register as u16)
    };
    let (value, to) = match from.place {
        Place::Scalar(first) if indexes_source => {
            let read = |first| wave.raw(Place::Scalar(first), from.wide, 0);
            (shifted(first).map_or(u64::from(POISON_WORD) * 0x1_0000_0001, read), Some(to))
        }
        _ => (wave.read(&from, 0), shifted(to)),
    };
    if let Some(to) = to {
        wave.set_scalar(to, from.wide, value);
    }
}

fn hardware_register(wave: &Wave, field: &Field) -> u32 {
    match field.register {
        HardwareRegister::Mode => wave.mode.0,
        HardwareRegister::Apertures => (SHARED_APERTURE >> 32 | PRIVATE_APERTURE >> 48) as u32,
        HardwareRegister::Scalar(register) => wave.scalars[register as usize],
    }
}

fn set_hardware_register(wave: &mut Wave, field: &Field, value: u32) -> Result<(), Stop> {
    let mask = (ones(field.bits) << field.offset) as u32;
    let value = hardware_register(wave, field) & !mask | value << field.offset & mask;
    match field.register {
        HardwareRegister::Mode if value & Mode::UNIMPLEMENTED == 0 => wave.mode = Mode(value),
        HardwareRegister::Scalar(register) => wave.scalars[register as usize] = value,
        _ => return Err(Stop::Unimplemented),
    }
    Ok(())
}
