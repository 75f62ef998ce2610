//! A loaded module, in which every name is resolved.
//!
//! A warp's register file is one array of `u64`. The special registers come first, then the module's constants, then a
//! frame for each call. A register is a row of 32 values. The bits above a value's width mean nothing: whoever reads
//! a register cuts it to the type of the instruction.

use super::spaces::{Segments, Space};
use super::types::Type;
use crate::emulator::{Error, POISON};
use std::ops::Range;

pub const LANES: usize = 32;
pub const POISON_WORD: u64 = u64::from_ne_bytes([POISON; 8]);

/// Runs `$body` for each lane in a mask. It is a macro, because an iterator costs calls in an unoptimised build.
macro_rules! for_lanes {
    ($lane:ident in $mask:expr => $body:expr) => {{
        let mut rest: u32 = $mask;
        while rest != 0 {
            let $lane = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            $body;
        }
    }};
}
pub(super) use for_lanes;

#[derive(Default)]
pub struct Program {
    pub text: String,
    /// The instructions of all functions.
    pub steps: Vec<Step>,
    pub functions: Vec<Function>,
    pub kernels: Vec<Kernel>,
    /// The immediate operands, which follow the special registers.
    pub immediates: Vec<u64>,
    pub constant: Segments,
    /// The size of each shared variable, or `None` for the dynamic shared memory.
    pub shared: Vec<Option<usize>>,
}

impl Program {
    /// An instruction with its line, for a message.
    pub fn describe(&self, step: &Step) -> String {
        let words: Vec<_> = self.text[step.span.clone()].split_whitespace().collect();
        format!("`{}` at line {}", words.join(" "), step.line)
    }
}

#[derive(Default)]
pub struct Kernel {
    pub name: String,
    pub function: usize,
    /// The offset that a card gives each parameter, and its size.
    pub parameters: Vec<(usize, usize)>,
    pub most_threads: Option<u64>,
    pub required_threads: Option<[u64; 3]>,
    pub has_clusters: bool,
}

impl Kernel {
    /// How far a parameter is from an aligned address, so that it is as misaligned here as on a card.
    pub const fn skew(offset: usize) -> usize {
        offset % 32
    }
}

#[derive(Clone, Default)]
pub struct Function {
    pub name: String,
    /// Its first step, if the module defines it.
    pub entry: Option<usize>,
    pub rows: usize,
    /// What a call puts on the stack: the register that gets the address, and the size.
    pub variables: Vec<(Slot, usize)>,
    pub parameters: Vec<Passed>,
    pub results: Vec<Passed>,
}

/// Where an argument or a result is.
#[derive(Clone)]
pub enum Passed {
    Registers {
        slots: Vec<Slot>,
        bytes_each: usize,
    },
    /// An integer, which takes the size of its parameter.
    Immediate(u64),
    Stack {
        pointer: Slot,
        offset: u64,
        size: usize,
    },
    /// The variable arguments, which the call puts on the stack.
    Unsized {
        pointer: Slot,
    },
}

impl Passed {
    pub fn size(&self) -> Option<usize> {
        match self {
            Self::Registers { slots, bytes_each } => Some(slots.len() * bytes_each),
            Self::Stack { size, .. } => Some(*size),
            Self::Immediate(_) | Self::Unsized { .. } => None,
        }
    }
}

/// A place in the register file.
#[derive(Clone, Copy, PartialEq)]
pub struct Slot {
    offset: usize,
    /// All ones if it lies in the frame.
    frame: usize,
    /// All ones if each lane has its own value.
    lanes: usize,
}

impl Slot {
    /// The register in which each frame keeps the top of its caller's stack.
    pub const CALLER_STACK: Self = Self::register(0);

    pub const fn register(row: usize) -> Self {
        Self { offset: row * LANES, frame: !0, lanes: !0 }
    }

    const fn special_row(row: usize) -> Self {
        Self { offset: row * LANES, frame: 0, lanes: !0 }
    }

    const fn uniform(index: usize) -> Self {
        Self { offset: special::ROWS * LANES + index, frame: 0, lanes: 0 }
    }

    pub const fn immediate(index: usize) -> Self {
        Self::uniform(special::UNIFORMS + index)
    }

    /// Its index for a lane, in the frame at `base`.
    #[inline(always)]
    pub const fn at(self, base: usize, lane: usize) -> usize {
        self.offset + (base & self.frame) + (lane & self.lanes)
    }
}

/// The special registers that are not constants.
pub mod special {
    use super::Slot;

    pub const THREAD: [Slot; 3] = [Slot::special_row(0), Slot::special_row(1), Slot::special_row(2)];
    pub const LANE: Slot = Slot::special_row(3);
    pub(super) const ROWS: usize = 4;
    pub const THREADS: [Slot; 3] = [Slot::uniform(0), Slot::uniform(1), Slot::uniform(2)];
    pub const GROUP: [Slot; 3] = [Slot::uniform(3), Slot::uniform(4), Slot::uniform(5)];
    pub const GROUPS: [Slot; 3] = [Slot::uniform(6), Slot::uniform(7), Slot::uniform(8)];
    pub const WARP: Slot = Slot::uniform(9);
    pub const DYNAMIC_SHARED: Slot = Slot::uniform(10);
    /// Every clock counts the instructions of the warp.
    pub const CLOCK: Slot = Slot::uniform(11);
    pub const ZERO: Slot = Slot::uniform(12);
    pub(super) const UNIFORMS: usize = 13;
}

/// One instruction.
pub struct Step {
    /// The predicate, and the value for which the instruction runs.
    pub guard: Option<(Slot, bool)>,
    /// These run in order, before the effect.
    pub computes: Box<[Compute]>,
    pub effect: Effect,
    /// The fewest steps from here to the end of the function. The threads that have farthest to go run first, so the
    /// others wait for them wherever their ways must join.
    pub distance: u32,
    /// Whether a branch leads here.
    pub is_target: bool,
    pub line: u32,
    pub span: Range<usize>,
}

impl Step {
    /// The distance of a step in a loop with no way out.
    pub const ENDLESS: u32 = u32::MAX;

    pub fn new(effect: Effect, line: u32, span: Range<usize>) -> Self {
        Self { guard: None, computes: Box::default(), effect, distance: Self::ENDLESS, is_target: false, line, span }
    }
}

type Lanewise = dyn Fn(&mut [u64], usize, u32);

/// A function of up to four values into a register. It takes the register file, the frame and the active lanes.
pub struct Compute(pub Box<Lanewise>);

impl Compute {
    pub fn new(to: Slot, from: &[Slot], function: impl Fn([u64; 4]) -> u64 + 'static) -> Self {
        let [a, b, c, d] = Self::pad(from);
        Self(Box::new(move |file, base, mask| {
            let (to, i, j, k, l) = (to.at(base, 0), a.at(base, 0), b.at(base, 0), c.at(base, 0), d.at(base, 0));
            for_lanes!(lane in mask => file[to + lane] = function([
                file[i + (lane & a.lanes)],
                file[j + (lane & b.lanes)],
                file[k + (lane & c.lanes)],
                file[l + (lane & d.lanes)],
            ]));
        }))
    }

    fn pad(from: &[Slot]) -> [Slot; 4] {
        let mut slots = [special::ZERO; 4];
        slots[..from.len()].copy_from_slice(from);
        slots
    }
}

pub enum Effect {
    None,
    Access(Access),
    Control(Control),
    /// An instruction that the emulator cannot execute.
    Refuse(Error),
}

#[derive(Clone, Copy)]
pub struct Address {
    pub space: Space,
    pub base: Slot,
    pub offset: u64,
    /// The bits that the sum keeps.
    pub mask: u64,
}

/// The new value of an element, from the old one, the operand, and whether it is in global memory.
pub type Update = Box<dyn Fn(u64, u64, bool) -> u64>;

pub enum Access {
    /// `polls` is set where another thread may be what changes the value.
    Load {
        address: Address,
        element: Type,
        to: Vec<Slot>,
        polls: bool,
        /// The mask of the bytes that it reads. The others give poison, and may be out of bounds.
        used: u32,
    },
    Store {
        address: Address,
        bytes_each: usize,
        from: Vec<Slot>,
        /// The mask of the bytes that it writes.
        used: u32,
    },
    /// It changes nothing unless memory holds `expected`, which is empty except in a compare-and-swap.
    Atomic {
        address: Address,
        bytes_each: usize,
        to: Vec<Slot>,
        expected: Vec<Slot>,
        from: Vec<Slot>,
        update: Update,
    },
    /// Copies `read` bytes, and fills the rest of `size` with zeros.
    Copy {
        to: Address,
        from: Address,
        size: usize,
        read: Slot,
    },
    CommitCopies,
    /// Finishes all copies but those of the last so many groups, after it commits the open group if `commit` is set.
    AwaitCopies {
        commit: bool,
        pending: u64,
    },
    Allocate {
        to: Slot,
        size: Slot,
        mask: u64,
    },
    SaveStack(Slot),
    RestoreStack(Slot),
}

pub enum Control {
    /// Goes to the target that `index` selects.
    Branch {
        index: Slot,
        targets: Vec<usize>,
    },
    Call {
        function: Slot,
        arguments: Vec<Passed>,
        results: Vec<Passed>,
    },
    Return,
    Exit,
    Trap,
    Barrier(Barrier),
    Collective(Collective),
}

#[derive(Clone, Copy)]
pub struct Barrier {
    pub kind: BarrierKind,
    pub aligned: bool,
    pub name: Slot,
    pub threads: Option<Slot>,
    /// The result of a reduction, and its predicate.
    pub reduction: Option<(Slot, Slot)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BarrierKind {
    Sync,
    Arrive,
    Count,
    All,
    Any,
}

/// An instruction in which the threads of a warp exchange values.
#[derive(Clone, Copy)]
pub struct Collective {
    pub kind: Exchange,
    /// The member mask. The forms without `.sync` take the threads that are active.
    pub members: Option<Slot>,
    pub from: [Slot; 3],
    pub to: Slot,
    pub predicate: Slot,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exchange {
    Sync,
    Shuffle(Shuffle),
    All,
    Any,
    Uniform,
    Ballot,
    MatchAny(Type),
    MatchAll(Type),
    Reduce(Reduction, Type),
    Elect,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reduction {
    Add,
    And,
    Or,
    Xor,
    Extreme { greatest: bool, keeps_nan: bool },
}
