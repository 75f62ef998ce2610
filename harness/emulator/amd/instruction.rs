//! The decoded form of an instruction, which holds no text.

use super::meaning::{Meaning, Type};
use crate::emulator::float::Format;

/// Scalar registers have the numbers of their encoding, but for those whose encoding differs by generation.
pub const VCC: u16 = 106;
pub const TTMP: u16 = 108;
pub const M0: u16 = 124;
pub const EXEC: u16 = 126;
pub const FLAT_SCRATCH: u16 = 128;
pub const XNACK_MASK: u16 = 130;
/// Where a write to `null` goes.
pub const DISCARD: u16 = 132;
pub const SCALAR_REGISTERS: usize = 160;
/// The number of `a0` among the vector registers.
pub const ACCUMULATORS: u16 = 256;

/// Where flat addresses of LDS and of scratch start. Each aperture has 4 GiB.
pub const SHARED_APERTURE: u64 = 1 << 48;
pub const PRIVATE_APERTURE: u64 = 2 << 48;

pub struct Instruction {
    pub operation: Operation,
    /// The registers that it reads or writes.
    pub uses: Vec<Use>,
    /// How many VGPRs and AGPRs a wave must have to run it.
    pub vgprs: u16,
    pub agprs: u16,
}

/// Registers in units of 16 bits, first the scalar ones and then the vector ones.
#[derive(Clone, Copy, PartialEq)]
pub struct Use {
    pub start: u16,
    pub end: u16,
    /// The instruction loads them, and this counter says when.
    pub loaded: Option<Counter>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Counter {
    /// `vmcnt`, or `loadcnt` on GFX12.
    Memory,
    /// The LDS's share of `lgkmcnt`, or `dscnt`.
    Shared,
    /// The scalar cache's share of `lgkmcnt`, or `kmcnt`. These loads return in any order.
    Scalar,
}

pub enum Operation {
    Nothing,
    Scalar(Box<Part>),
    /// Computes EXEC. The destination gets the old one, or else the new one.
    SetExec {
        part: Box<Part>,
        saves: bool,
    },
    /// `s_movrels` or `s_movreld`: M0 is added to the number of the source or of the destination.
    ScalarIndexed {
        from: Source,
        to: u16,
        indexes_source: bool,
    },
    /// Sets the index and the operands of `s_set_gpr_idx_on` in M0, and turns indexing on or off.
    SetIndexing {
        index: Option<Source>,
        operands: Option<u32>,
        on: Option<bool>,
    },
    GetRegister {
        to: u16,
        field: Field,
    },
    SetRegister {
        from: Source,
        field: Field,
    },
    Vector(Vector),
    Lanes(Box<Lanes>),
    ScalarLoad(Box<ScalarLoad>),
    Memory(Box<Access>),
    /// A cache instruction, which only takes its place among the loads.
    Cache,
    /// How many operations may still be outstanding, by [`Counter`].
    Wait([Option<u32>; 3]),
    /// `target` is the offset in the code object until it is resolved to an instruction's index.
    Branch {
        condition: Condition,
        target: usize,
    },
    /// Saves the next instruction's address, jumps, or both.
    Call {
        save: Option<u16>,
        target: Option<Source>,
    },
    Barrier {
        signals: bool,
        waits: bool,
    },
    Sleep,
    End,
    Fault(&'static str),
    Unimplemented,
    Unsupported,
}

#[derive(Clone, Copy)]
pub enum Condition {
    Always,
    Scc(bool),
    /// Whether the lane mask in this register is zero.
    Zero(u16, bool),
}

/// Bits of a hardware register.
#[derive(Clone, Copy)]
pub struct Field {
    pub register: HardwareRegister,
    pub offset: u32,
    pub bits: u32,
}

#[derive(Clone, Copy)]
pub enum HardwareRegister {
    Mode,
    Apertures,
    /// A half of FLAT_SCRATCH.
    Scalar(u16),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Scalar(u16),
    Vector(u16),
    Constant(u64),
    Scc,
    /// Whether the lane mask in this register is zero.
    Zero(u16),
}

/// A source, with its selection and modifiers folded into masks.
#[derive(Clone, Copy)]
pub struct Source {
    pub place: Place,
    pub wide: bool,
    /// It is the register as it is.
    pub plain: bool,
    /// The value is `(register >> shift & field)`, extended from the bit `sign`, then `& keep ^ flip`.
    pub shift: u32,
    pub field: u64,
    pub sign: u64,
    pub keep: u64,
    pub flip: u64,
    /// The shifts that give the two halves of a pair, if they are not its own.
    pub halves: Option<[u32; 2]>,
    /// The format whose denormals MODE may flush.
    pub format: Option<Format>,
    /// It is a half that the instruction takes as a single.
    pub widens: bool,
}

/// Where a result goes: `register & keep | (result & field) << shift`.
#[derive(Clone, Copy)]
pub struct Destination {
    pub register: u16,
    pub wide: bool,
    pub shift: u32,
    pub field: u64,
    pub keep: u64,
    /// The bits above the field get its sign.
    pub extends: bool,
}

/// One computation of an ALU instruction.
#[derive(Clone)]
pub struct Part {
    pub meaning: Meaning,
    pub sources: Vec<Source>,
    pub destination: Option<Destination>,
    /// The lane masks that give and take the flag.
    pub flag_in: Option<Source>,
    pub flag_out: Option<u16>,
    pub sets_exec: bool,
    pub clamp: bool,
    /// The output modifier.
    pub factor: Option<f64>,
}

/// A packed or a dual instruction has two parts, which both read before either writes.
pub struct Vector {
    pub parts: Vec<Part>,
    pub dpp: Option<Box<Dpp>>,
    /// M0 is added to these operands' numbers: bits 0 to 2 for the sources and bit 3 for the destination.
    pub indexed: u32,
}

/// Which lane the first source comes from.
pub struct Dpp {
    pub from: [Option<u8>; 64],
    /// The lanes that the row and bank masks enable.
    pub enabled: u64,
    /// A lane with no source reads zero. Otherwise it is not written.
    pub reads_zero: bool,
    pub reads_inactive: bool,
}

/// An instruction that moves values between lanes.
pub struct Lanes {
    pub kind: Exchange,
    pub to: u16,
    /// The value that moves, and then what selects the lane.
    pub sources: Vec<Source>,
    pub loaded: Option<Use>,
}

#[derive(Clone, Copy)]
pub enum Exchange {
    Read,
    ReadFirst,
    Write,
    /// `v_permlane16` and its kin, with selectors in two scalars or in one vector.
    Rows {
        crosses: bool,
        reads_inactive: bool,
        reads_zero: bool,
    },
    Halves,
    /// The upper lanes of each such span in `to` change places with the lower ones in `other`.
    Swap {
        span: usize,
        other: u16,
    },
    Swizzle(u32),
    Gather {
        offset: u64,
        reads_inactive: bool,
    },
    Scatter {
        offset: u64,
    },
}

pub struct ScalarLoad {
    pub to: u16,
    pub bytes: usize,
    pub signed: bool,
    /// The first register of an address, or of a buffer's descriptor.
    pub base: u16,
    pub buffer: bool,
    pub register_offset: Option<Source>,
    pub offset: i64,
    pub loaded: Option<Use>,
}

/// A vector memory instruction. Its address is the sum of `vector`, `scalar` and a transfer's offset.
pub struct Access {
    pub space: Space,
    pub vector: Option<Source>,
    pub scalar: Option<Source>,
    /// There are two for the LDS instructions with two addresses.
    pub transfers: Vec<(i64, Transfer)>,
    pub loaded: Option<Use>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Shared,
    Global,
    Scratch,
    Flat,
    Buffer { descriptor: u16, index: Option<u16> },
}

pub enum Transfer {
    /// A `d16` load has the shift of the half that it writes.
    Load {
        to: u16,
        bytes: usize,
        signed: bool,
        half: Option<u32>,
    },
    Store {
        from: u16,
        bytes: usize,
        shift: u32,
    },
    Atomic {
        meaning: Meaning,
        data: [u16; 2],
        to: Option<u16>,
    },
}

impl Source {
    /// Takes a whole value of a type.
    pub fn new(place: Place, kind: Type) -> Self {
        Self::select(place, kind, 0, kind.bits(), false)
    }

    /// Takes `bits` bits from `shift` on as a value of a type. If they are too few, `extends` says how they grow.
    pub fn select(place: Place, kind: Type, shift: u32, bits: u32, extends: bool) -> Self {
        let signed = matches!(kind, Type::Signed(_));
        let extends = if bits < kind.bits() { extends } else { signed };
        let bits = bits.min(kind.bits());
        Self {
            place,
            wide: bits == 64,
            plain: shift == 0 && (bits == 64 || bits == 32 && !extends) && !matches!(place, Place::Constant(_)),
            shift,
            field: super::meaning::ones(bits),
            sign: if extends { 1 << (bits - 1) } else { 0 },
            keep: if signed { u64::MAX } else { super::meaning::ones(kind.bits()) },
            flip: 0,
            halves: None,
            format: if let Type::Float(format) = kind { Some(format) } else { None },
            widens: false,
        }
    }

    /// Flips these bits.
    pub fn negate(&mut self, signs: u64) {
        self.flip ^= signs;
        self.plain &= signs == 0;
    }
}

impl Use {
    pub fn scalar(first: u16, count: u16) -> Self {
        Self { start: 2 * first, end: 2 * (first + count), loaded: None }
    }

    pub fn vector(first: u16, count: u16) -> Self {
        Self::scalar(SCALAR_REGISTERS as u16 + first, count)
    }

    /// Narrows one register to the half that has these bits, if one half has them all.
    pub fn bits(self, shift: u32, bits: u32) -> Self {
        match shift {
            _ if self.end != self.start + 2 => self,
            16.. => Self { start: self.start + 1, ..self },
            _ if shift + bits <= 16 => Self { end: self.end - 1, ..self },
            _ => self,
        }
    }
}
