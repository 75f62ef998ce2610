//! Gives each instruction its meaning. A decoder takes the modifiers that it understands, and then the operands. An
//! instruction with anything left over is not implemented.

mod bits;
mod compare;
mod control;
mod convert;
pub mod floating;
mod integer;
mod memory;
mod moves;
mod operands;
mod video;

use super::Result;
use super::program::{Compute, Effect, Slot, Step};
use super::read::Reader;
use super::read::tokens::is_dotted;
use super::types::{PRED, Type};
use crate::emulator::Error;

/// The reader puts the instruction into it.
const UNKNOWN: Error = Error::Unimplemented(String::new());

fn require(condition: bool) -> Result<()> {
    if condition { Ok(()) } else { Err(UNKNOWN) }
}

struct Decoder<'a, 'r> {
    reader: &'r mut Reader<'a>,
    /// Those that have not been taken.
    modifiers: Vec<&'a str>,
    computes: Vec<Compute>,
    effect: Effect,
    labels: Vec<&'a str>,
    temporaries: usize,
    /// The temporary register that stands for `_`.
    sink: Option<Slot>,
    /// Whether a comma must come before the next operand.
    after_operand: bool,
}

/// Decodes the reader's tokens into `step`, and returns the labels of a branch.
pub fn instruction<'a>(reader: &mut Reader<'a>, step: &mut Step) -> Result<Vec<&'a str>> {
    let mut decoder = Decoder {
        reader,
        modifiers: Vec::new(),
        computes: Vec::new(),
        effect: Effect::None,
        labels: Vec::new(),
        temporaries: 0,
        sink: None,
        after_operand: false,
    };
    if decoder.reader.tokens.eat("@") {
        let wanted = !decoder.reader.tokens.eat("!");
        step.guard = Some((decoder.register(PRED)?, wanted));
    }
    let opcode = decoder.reader.tokens.name()?;
    while is_dotted(decoder.reader.tokens.peek()) {
        decoder.modifiers.push(decoder.reader.tokens.take());
    }
    match decoder.dispatch(opcode) {
        // An unknown modifier may be why the operands make no sense.
        Ok(()) | Err(Error::Malformed(_)) if !decoder.modifiers.is_empty() => return Err(UNKNOWN),
        result => result?,
    }
    require(decoder.reader.tokens.rest.is_empty())?;
    (step.computes, step.effect) = (decoder.computes.into(), decoder.effect);
    Ok(decoder.labels)
}

impl Decoder<'_, '_> {
    fn dispatch(&mut self, opcode: &str) -> Result<()> {
        let is_float = self.modifiers.last().and_then(|last| Type::named(last)?.format()).is_some();
        match opcode {
            "mov" => self.mov(),
            "ld" | "ldu" => self.load(),
            "st" => self.store(),
            "add" | "sub" | "mul" | "fma" | "mad" if is_float => self.float_arithmetic(opcode),
            "div" | "rcp" | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" if is_float => {
                self.float_function(opcode)
            }
            "min" | "max" if is_float => self.float_extreme(opcode == "max"),
            "abs" | "neg" | "copysign" if is_float => self.float_sign(opcode),
            "add" | "sub" | "addc" | "subc" => self.add(opcode),
            "mul" | "mad" | "madc" | "mul24" | "mad24" => self.multiply(opcode),
            "div" | "rem" | "abs" | "neg" | "min" | "max" | "sad" => self.integer(opcode),
            "dp4a" | "dp2a" => self.dot(opcode == "dp4a"),
            "and" | "or" | "xor" | "not" | "cnot" | "shl" | "shr" => self.logic(opcode),
            "popc" | "clz" | "brev" | "bfind" | "fns" => self.scan(opcode),
            "bfe" | "bfi" | "bmsk" | "szext" | "shf" => self.field(opcode),
            "lop3" => self.truth_table(),
            "prmt" => self.permute(),
            "setp" | "set" => self.compare(opcode == "set"),
            "selp" | "slct" => self.select(opcode == "slct"),
            "testp" => self.classify(),
            "cvt" => self.convert(),
            "cvta" => self.convert_address(),
            "isspacep" => self.is_space(),
            "atom" | "red" => self.atomic(opcode == "atom"),
            "cp" => self.copy(),
            "alloca" | "stacksave" | "stackrestore" => self.stack(opcode),
            "membar" | "fence" | "prefetch" | "prefetchu" | "nanosleep" | "pmevent" | "griddepcontrol" => {
                self.hint(opcode)
            }
            "bra" | "brx" | "ret" | "exit" | "trap" | "brkpt" => self.jump(opcode),
            "call" => self.call(),
            "bar" | "barrier" if !self.modifiers.contains(&".warp") => self.barrier(opcode == "bar"),
            "bar" | "shfl" | "vote" | "match" | "redux" | "activemask" | "elect" => self.collective(opcode),
            "mma" | "wmma" | "wgmma" | "ldmatrix" | "stmatrix" | "movmatrix" | "tcgen05" => {
                Err(Error::Unsupported(format!("the matrix instruction `{opcode}`")))
            }
            "tex" | "tld4" | "txq" | "suld" | "sust" | "sured" | "suq" | "istypep" => {
                Err(Error::Unsupported(format!("the image instruction `{opcode}`")))
            }
            _ => self.video(opcode),
        }
    }

    /// Takes the first modifier that `meaning` knows.
    fn take<T>(&mut self, meaning: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (index, found) =
            self.modifiers.iter().enumerate().find_map(|(index, name)| Some((index, meaning(name)?)))?;
        self.modifiers.remove(index);
        Some(found)
    }

    fn flag(&mut self, name: &str) -> bool {
        self.one_of(&[name]).is_some()
    }

    fn one_of<'n>(&mut self, names: &[&'n str]) -> Option<&'n str> {
        let index = self.modifiers.iter().position(|modifier| names.contains(modifier))?;
        let found = self.modifiers.remove(index);
        names.iter().copied().find(|name| *name == found)
    }

    fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        self.take(|modifier| choices.iter().find(|(name, _)| *name == modifier).map(|(_, choice)| *choice))
    }

    /// Takes the next type, which must fit one register and be one that `allowed` accepts.
    fn ty(&mut self, allowed: fn(Type) -> bool) -> Result<Type> {
        self.take(Type::named).filter(|ty| ty.bits <= 64 && allowed(*ty)).ok_or(UNKNOWN)
    }

    fn temporary(&mut self) -> Slot {
        if self.temporaries == self.reader.frame.temporaries.len() {
            let slot = self.reader.symbols.new_slot();
            self.reader.frame.temporaries.push(slot);
        }
        self.temporaries += 1;
        self.reader.frame.temporaries[self.temporaries - 1]
    }

    fn emit(&mut self, to: Slot, from: &[Slot], function: impl Fn([u64; 4]) -> u64 + 'static) {
        self.computes.push(Compute::new(to, from, function));
    }

    /// Computes a value into a temporary register.
    fn derive(&mut self, from: &[Slot], function: impl Fn([u64; 4]) -> u64 + 'static) -> Slot {
        let to = self.temporary();
        self.emit(to, from, function);
        to
    }

    fn assign(&mut self, to: Slot, from: Slot) {
        self.emit(to, &[from], |[a, ..]| a);
    }

    /// Reads a destination and sources of these types, and makes the one a function of the others.
    fn map(&mut self, to: Type, from: &[Type], function: impl Fn([u64; 4]) -> u64 + 'static) -> Result<()> {
        let (to, from) = (self.destination(to)?, self.sources(from)?);
        self.emit(to, &from, function);
        Ok(())
    }
}
