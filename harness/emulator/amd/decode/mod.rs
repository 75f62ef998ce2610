//! Turns a line of the disassembler's listing into an [`Instruction`].
//!
//! A decoder takes each operand and modifier that it understands. If it returns `None` or leaves anything, the
//! instruction is unimplemented, which is an error once a wave reaches it.

mod lanes;
mod memory;
mod scalar;
mod syntax;
mod vector;

use std::collections::VecDeque;

use self::syntax::{Operand, Value};
use super::Processor;
use super::instruction::{
    ACCUMULATORS, DISCARD, Destination, Instruction, Operation, Part, Place, SCALAR_REGISTERS, Source, Use,
};
use super::meaning::{Meaning, Type, U32, U64, ones};
use crate::emulator::float::{Format, Round};

/// Decodes the instruction at `offset`, whose encoding starts with `word`.
pub fn instruction(text: &str, word: u32, offset: u64, processor: Processor) -> Instruction {
    const LEFT_OUT: [&str; 5] = ["image_", "v_mfma", "v_smfmac", "v_wmma", "v_swmmac"];
    let mut decoder =
        Decoder { processor, word, offset, operands: VecDeque::new(), modifiers: Vec::new(), uses: Vec::new() };
    let Some(operation) = decoder.operation(text).filter(|_| decoder.is_done()) else {
        let left_out = LEFT_OUT.iter().any(|prefix| text.starts_with(prefix));
        return Instruction::bare(if left_out { Operation::Unsupported } else { Operation::Unimplemented });
    };
    let ends = || decoder.uses.iter().filter_map(|used| used.end.div_ceil(2).checked_sub(SCALAR_REGISTERS as u16));
    let vgprs = ends().filter(|&end| end <= ACCUMULATORS).max().unwrap_or(0);
    let agprs = ends().filter_map(|end| end.checked_sub(ACCUMULATORS)).max().unwrap_or(0);
    Instruction { operation, uses: decoder.uses, vgprs, agprs }
}

impl Instruction {
    pub fn bare(operation: Operation) -> Self {
        Self { operation, uses: Vec::new(), vgprs: 0, agprs: 0 }
    }
}

struct Decoder<'a> {
    processor: Processor,
    word: u32,
    offset: u64,
    /// What is not yet taken.
    operands: VecDeque<Operand>,
    modifiers: Vec<&'a str>,
    uses: Vec<Use>,
}

impl<'a> Decoder<'a> {
    fn operation(&mut self, text: &'a str) -> Option<Operation> {
        if let Some((first, second)) = text.split_once(" :: ") {
            return self.dual([first, second]);
        }
        match self.read(text)?.split_once('_')? {
            ("s", name) => self.scalar(name),
            ("v", name) => self.vector(name),
            ("ds", name) => self.shared(name),
            (unit @ ("flat" | "global" | "scratch" | "buffer"), name) => self.memory(unit, name),
            _ => None,
        }
    }

    /// Reads the operands and modifiers, and returns the mnemonic.
    fn read(&mut self, text: &'a str) -> Option<&'a str> {
        let mut words = syntax::words(text);
        let mnemonic = words.next()?;
        for word in words {
            match Operand::parse(word) {
                Some(operand) => self.operands.push_back(operand),
                None => self.modifiers.push(word),
            }
        }
        Some(mnemonic)
    }

    fn is_done(&self) -> bool {
        self.operands.is_empty() && self.modifiers.is_empty()
    }

    /// Takes all that is printed, for an instruction that has no effect or is read from its encoding.
    fn skip_rest(&mut self) {
        self.operands.clear();
        self.modifiers.clear();
    }

    fn take<T>(&mut self, parse: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, value) = self.modifiers.iter().enumerate().find_map(|(index, word)| Some((index, parse(word)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    fn flag(&mut self, name: &str) -> bool {
        self.take(|word| (word == name).then_some(())).is_some()
    }

    /// Takes `name:VALUE`, if `parse` understands the value.
    fn setting<T>(&mut self, name: &str, parse: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        self.take(|word| parse(word.strip_prefix(name)?.strip_prefix(':')?))
    }

    fn number(&mut self, name: &str) -> Option<i64> {
        self.setting(name, |text| syntax::number(text).filter(|&number| i32::try_from(number).is_ok()))
    }

    fn list(&mut self, name: &str) -> Option<Vec<u8>> {
        self.setting(name, |text| {
            text.strip_prefix('[')?.strip_suffix(']')?.split(',').map(|item| item.parse().ok()).collect()
        })
    }

    /// Takes a list of zeros and ones as a mask.
    fn mask(&mut self, name: &str) -> Option<u32> {
        Some(self.list(name)?.iter().rev().fold(0, |mask, &bit| mask << 1 | u32::from(bit != 0)))
    }

    fn operand(&mut self) -> Option<Operand> {
        self.operands.pop_front()
    }

    /// Takes an operand that has no modifier.
    fn value(&mut self) -> Option<Value> {
        self.operand().filter(|operand| *operand == Operand::plain(operand.value)).map(|operand| operand.value)
    }

    fn scalar_registers(&mut self, count: u16) -> Option<u16> {
        match self.value()? {
            Value::Null => Some(DISCARD),
            Value::Scalar(first, found) if found == count => {
                self.uses.push(Use::scalar(first, count));
                Some(first)
            }
            _ => None,
        }
    }

    fn vector_registers(&mut self, count: u16) -> Option<u16> {
        let Value::Vector(first, found) = self.value()? else { return None };
        self.uses.push(Use::vector(first, count));
        (found == count).then_some(first)
    }

    /// Takes a lane mask. The listing may show one register of it, since only the kernel knows the size of a wave.
    fn mask_operand(&mut self) -> Option<Place> {
        match self.value()? {
            Value::Null => Some(Place::Constant(0)),
            Value::Integer(constant) => Some(Place::Constant(constant as u64)),
            Value::Scalar(first, count @ (1 | 2)) => {
                self.uses.push(Use::scalar(first, count));
                Some(Place::Scalar(first))
            }
            _ => None,
        }
    }

    /// Takes a source as a whole.
    fn source(&mut self, kind: Type) -> Option<Source> {
        let operand = self.operand()?;
        self.select(operand, kind, operand.half.map(|shift| (shift, 16)))
    }

    /// Takes a source that is the same in every lane.
    fn uniform(&mut self, kind: Type) -> Option<Source> {
        self.source(kind).filter(|source| !matches!(source.place, Place::Vector(_)))
    }

    /// Makes a source of an operand, or of the `(shift, bits)` that are selected from it.
    fn select(&mut self, operand: Operand, kind: Type, selection: Option<(u32, u32)>) -> Option<Source> {
        let (shift, bits) = selection.unwrap_or((0, kind.bits()));
        let place = match operand.value {
            Value::Scalar(first, count) if count == kind.registers() => {
                self.uses.push(Use::scalar(first, count));
                Place::Scalar(first)
            }
            Value::Vector(first, count) if count == kind.registers() => {
                self.uses.push(Use::vector(first, count).bits(shift, bits.min(kind.bits())));
                Place::Vector(first)
            }
            Value::Scc => Place::Scc,
            Value::Zero(register) => Place::Zero(register),
            value => Place::Constant(constant(value, kind)?),
        };
        let mut source = Source::select(place, kind, shift, bits, operand.sext);
        if operand.abs || operand.neg {
            let (Type::Float(_) | Type::Unsigned(_)) = kind else { return None };
            let sign = 1 << (kind.bits() - 1);
            source.keep &= if operand.abs { !sign } else { u64::MAX };
            source.negate(if operand.neg { sign } else { 0 });
            source.plain = false;
        }
        Some(source)
    }

    /// Takes `clamp` and the output modifier, and leaves them if the result's type has none.
    fn part(&mut self, meaning: Meaning, sources: Vec<Source>, destination: Option<Destination>) -> Part {
        let float = destination.is_some() && matches!(meaning.result, Type::Float(_));
        let integer = destination.is_some() && matches!(meaning.result, Type::Signed(..=32) | Type::Unsigned(..=32));
        let clamp = (float || integer) && self.flag("clamp");
        let factors = [("mul:2", 2.0), ("mul:4", 4.0), ("div:2", 0.5)];
        let factor = factors.into_iter().find(|(name, _)| float && self.flag(name)).map(|(_, factor)| factor);
        Part { meaning, sources, destination, flag_in: None, flag_out: None, sets_exec: false, clamp, factor }
    }
}

impl Destination {
    /// Writes whole registers, with zeros above a narrow result.
    fn whole(register: u16, kind: Type) -> Self {
        Self { register, wide: kind.bits() == 64, shift: 0, field: ones(kind.bits()), keep: 0, extends: false }
    }

    /// Writes some bits of a register, and keeps the others.
    fn within(register: u16, shift: u32, bits: u32) -> Self {
        Self { shift, field: ones(bits), keep: ones(32) & !(ones(bits) << shift), ..Self::whole(register, U32) }
    }
}

/// The bits that a constant has as an operand of a type.
fn constant(value: Value, kind: Type) -> Option<u64> {
    let width = ones(32 * u32::from(kind.registers()));
    Some(match (value, kind) {
        (Value::Null, _) => 0,
        (Value::Aperture(address), _) => address & width,
        (Value::Integer(integer), _) => integer as u64 & width,
        (Value::Float(float), Type::Float(format) | Type::Pair(format)) => match format {
            // The bfloat of 1/(2π) is cut off, and the other constants are exact.
            Format::Bfloat => format.round(float, Round::TowardZero),
            _ => format.round(float, Round::NearestTiesToEven),
        },
        (Value::Float(float), U64 | Type::Signed(64)) => float.to_bits(),
        (Value::Float(float), _) => (float as f32).to_bits().into(),
        // A literal has 32 bits, which are the upper half of a double. The listing may show all 64.
        (Value::Literal(bits), Type::Float(Format::Double)) if bits >> 32 == 0 => (bits as u64) << 32,
        (Value::Literal(bits), Type::Float(Format::Double)) => bits as u64,
        (Value::Literal(bits), Type::Signed(64)) => bits as i32 as u64,
        (Value::Literal(bits), _) => u64::from(bits as u32),
        _ => return None,
    })
}
