//! The state of a wave.

use super::counters::Counters;
use crate::emulator::POISON;
use crate::emulator::amd::instruction::{ACCUMULATORS, EXEC, Place, SCALAR_REGISTERS};
use crate::emulator::amd::meaning::Denormals;
use crate::emulator::float::{Format, Round};

pub const POISON_WORD: u32 = u32::from_le_bytes([POISON; 4]);

/// A value for each lane. A vector register is one too, with 32 bits in each, so that most sources are a plain copy.
pub type Row = [u64; 64];

#[derive(Clone)]
pub struct Wave {
    pub lanes: usize,
    /// The lanes that have a thread.
    pub launched: u64,
    /// The index of the next instruction.
    pub next: usize,
    pub scalars: [u32; SCALAR_REGISTERS],
    pub vectors: Vec<Row>,
    pub vgprs: u16,
    pub agprs: u16,
    pub scc: bool,
    pub mode: Mode,
    /// Whether `s_set_gpr_idx_on` is in force.
    pub indexing: bool,
    pub counters: Counters,
    /// Each lane's scratch, which grows up to `scratch_bytes` as it is used.
    pub scratch: Vec<Vec<u8>>,
    pub scratch_bytes: usize,
    /// What FLAT_SCRATCH or a buffer's base must be to reach the start of it.
    pub scratch_address: u64,
    pub state: State,
    /// It has signalled the barrier, and others have not yet.
    pub arrived: Option<Arrival>,
    /// All have signalled the barrier, and it has not yet waited for that.
    pub released: bool,
}

#[derive(Clone, Copy)]
pub struct Arrival {
    pub instruction: usize,
    /// The lanes that were active.
    pub lanes: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Running,
    AtBarrier,
    Ended,
}

impl Wave {
    pub fn new(lanes: usize, vgprs: u16, agprs: u16) -> Self {
        let rows = if agprs == 0 { vgprs } else { ACCUMULATORS + agprs };
        Self {
            lanes,
            launched: 0,
            next: 0,
            scalars: [POISON_WORD; SCALAR_REGISTERS],
            vectors: vec![[POISON_WORD.into(); 64]; rows.into()],
            vgprs,
            agprs,
            scc: true,
            mode: Mode::default(),
            indexing: false,
            counters: Counters::default(),
            scratch: vec![Vec::new(); lanes],
            scratch_bytes: 0,
            scratch_address: 0,
            state: State::Running,
            arrived: None,
            released: false,
        }
    }

    pub fn pair(&self, first: u16) -> u64 {
        (self.scalars[first as usize + 1] as u64) << 32 | self.scalars[first as usize] as u64
    }

    pub fn set_pair(&mut self, first: u16, value: u64) {
        self.scalars[first as usize] = value as u32;
        self.scalars[first as usize + 1] = (value >> 32) as u32;
    }

    pub fn set_scalar(&mut self, first: u16, wide: bool, value: u64) {
        if wide { self.set_pair(first, value) } else { self.scalars[first as usize] = value as u32 }
    }

    /// The lane mask that starts at a register.
    pub fn mask(&self, first: u16) -> u64 {
        if self.lanes == 64 { self.pair(first) } else { self.scalars[first as usize] as u64 }
    }

    pub fn set_mask(&mut self, first: u16, mask: u64) {
        self.set_scalar(first, self.lanes == 64, mask);
    }

    pub fn exec(&self) -> u64 {
        self.mask(EXEC)
    }

    /// The first active lane, or lane 0 if none is.
    pub fn first_lane(&self) -> usize {
        self.exec().trailing_zeros() as usize % 64
    }

    /// The bits of one or two registers, in one lane.
    pub fn raw(&self, place: Place, wide: bool, lane: usize) -> u64 {
        match place {
            Place::Scalar(first) if wide => self.pair(first),
            Place::Scalar(register) => self.scalars[register as usize] as u64,
            Place::Vector(first) if wide => {
                self.vectors[first as usize + 1][lane] << 32 | self.vectors[first as usize][lane]
            }
            Place::Vector(register) => self.vectors[register as usize][lane],
            Place::Constant(value) => value,
            Place::Scc => self.scc as u64,
            Place::Zero(first) => (self.mask(first) == 0) as u64,
        }
    }
}

/// The MODE register.
#[derive(Clone, Copy, Default)]
pub struct Mode(pub u32);

impl Mode {
    const DX10_CLAMP: u32 = 1 << 8;
    const IEEE: u32 = 1 << 9;
    /// FP16_OVFL, GPR_IDX_EN and VSKIP, which no compiler writes.
    pub const UNIMPLEMENTED: u32 = 1 << 23 | 1 << 27 | 1 << 28;

    pub fn of_descriptor(rsrc1: u32, generation: u32) -> Option<Self> {
        // GFX12 has neither bit.
        let flags = if generation >= 12 { 0 } else { (rsrc1 >> 21 & 1) << 8 | (rsrc1 >> 23 & 1) << 9 };
        (rsrc1 >> 26 & 1 == 0).then_some(Self(rsrc1 >> 12 & 0xff | flags))
    }

    pub fn ieee(self) -> bool {
        self.0 & Self::IEEE != 0
    }

    pub fn clamps_nan(self, generation: u32) -> bool {
        self.0 & Self::DX10_CLAMP != 0 || generation >= 12
    }

    /// One field is for singles, and the other for halves and doubles.
    pub fn round(self, as_double: bool) -> Round {
        match (if as_double { self.0 >> 2 } else { self.0 }) & 3 {
            0 => Round::NearestTiesToEven,
            1 => Round::TowardPositive,
            2 => Round::TowardNegative,
            _ => Round::TowardZero,
        }
    }

    pub fn flushes_source(self, format: Format, denormals: Denormals) -> bool {
        !matches!(denormals, Denormals::KeptInSources) && self.flushes(format, denormals, 1)
    }

    pub fn flushes_result(self, format: Format, denormals: Denormals) -> bool {
        self.flushes(format, denormals, 2)
    }

    fn flushes(self, format: Format, denormals: Denormals, allowing_bit: u32) -> bool {
        match (denormals, format) {
            (Denormals::Flushed, _) => true,
            (Denormals::Kept, _) | (_, Format::Bfloat) => false,
            (_, Format::Single) => self.0 >> 4 & allowing_bit == 0,
            _ => self.0 >> 6 & allowing_bit == 0,
        }
    }
}
