//! Reads the operands of an instruction.

use super::{Decoder, UNKNOWN, require};
use crate::emulator::Error;
use crate::emulator::ptx::Result;
use crate::emulator::ptx::program::{Address, Slot, special};
use crate::emulator::ptx::read::symbols::{Register, Symbol};
use crate::emulator::ptx::read::tokens::is_dotted;
use crate::emulator::ptx::spaces::{FUNCTIONS, Segments, Space};
use crate::emulator::ptx::types::{B32, PRED, Type, ones};

impl<'a> Decoder<'a, '_> {
    /// Takes the comma before an operand.
    pub(super) fn next_operand(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.after_operand, true) {
            return Ok(());
        }
        // An operator would continue a constant expression.
        require(!matches!(self.reader.tokens.peek(), "+" | "-" | "*" | "/" | "<" | ">" | "&" | "|" | "^" | "?"))?;
        self.reader.tokens.expect(",")
    }

    pub(super) fn has_operand(&self) -> bool {
        self.reader.tokens.peek() == ","
    }

    pub(super) fn symbol(&mut self) -> Result<(&'a str, Symbol)> {
        let name = self.reader.tokens.name()?;
        match self.reader.symbols.find(name) {
            Some(Symbol::Undefined) => Err(self.reader.tokens.error(format!("nothing defines `{name}`"))),
            Some(Symbol::Image) => Err(Error::Unsupported(format!("the image `{name}`"))),
            Some(symbol) => Ok((name, symbol)),
            None => Err(self.reader.tokens.error(format!("`{name}` is not declared"))),
        }
    }

    fn whole_register(&mut self) -> Result<Register> {
        match self.symbol()? {
            (_, Symbol::Register(register)) => Ok(register),
            (name, _) => Err(self.reader.tokens.error(format!("`{name}` is not a register"))),
        }
    }

    /// A scalar register, or an element of a vector.
    pub(super) fn register(&mut self, ty: Type) -> Result<Slot> {
        let register = self.whole_register()?;
        self.scalar(register, ty)
    }

    fn scalar(&mut self, register: Register, ty: Type) -> Result<Slot> {
        let mut element = 0;
        if register.elements > 1 {
            element = match self.reader.tokens.take() {
                ".x" | ".r" => 0,
                ".y" | ".g" => 1,
                ".z" | ".b" if register.elements > 2 => 2,
                ".w" | ".a" if register.elements > 2 => 3,
                _ => return Err(UNKNOWN),
            };
        }
        self.check(register, ty)?;
        Ok(Slot::register(register.row + element))
    }

    fn check(&self, register: Register, ty: Type) -> Result<()> {
        if register.ty.width() < ty.width() || (register.ty == PRED) != (ty == PRED) {
            return Err(self.reader.tokens.error("a register does not fit the type of its instruction"));
        }
        require((register.ty.bits == 128) == (ty.bits == 128))
    }

    fn register_or_sink(&mut self, ty: Type) -> Result<Slot> {
        if !self.reader.tokens.eat("_") {
            return self.register(ty);
        }
        let sink = self.sink.unwrap_or_else(|| self.temporary());
        Ok(*self.sink.insert(sink))
    }

    pub(super) fn destination(&mut self, ty: Type) -> Result<Slot> {
        self.next_operand()?;
        self.register_or_sink(ty)
    }

    /// The `p` of `d|p`.
    pub(super) fn second_destination(&mut self) -> Result<Option<Slot>> {
        self.reader.tokens.eat("|").then(|| self.register_or_sink(PRED)).transpose()
    }

    pub(super) fn source(&mut self, ty: Type) -> Result<Slot> {
        self.next_operand()?;
        self.value(ty)
    }

    pub(super) fn sources(&mut self, types: &[Type]) -> Result<Vec<Slot>> {
        types.iter().map(|ty| self.source(*ty)).collect()
    }

    pub(super) fn integer_operand(&mut self) -> Result<u64> {
        self.next_operand()?;
        self.reader.tokens.integer()
    }

    fn value(&mut self, ty: Type) -> Result<Slot> {
        if self.reader.tokens.at_literal() {
            let bits = self.reader.tokens.literal()?.bits(ty).ok_or(UNKNOWN)?;
            return Ok(self.reader.immediate(bits));
        }
        if ty == PRED && self.reader.tokens.eat("!") {
            let predicate = self.register(PRED)?;
            return Ok(self.derive(&[predicate], |[a, ..]| !a));
        }
        let name = self.reader.tokens.peek();
        require(name != "(")?;
        let symbol = match self.reader.symbols.find(name) {
            Some(Symbol::Register(register)) => {
                self.reader.tokens.take();
                return self.scalar(register, ty);
            }
            None if name.starts_with('%') => return self.special(),
            _ => self.symbol()?.1,
        };
        let offset = self.reader.tokens.offset()?;
        match symbol {
            Symbol::Variable { address, .. } => Ok(self.reader.immediate(address.wrapping_add(offset))),
            Symbol::Function(index) if offset == 0 => Ok(self.reader.immediate(FUNCTIONS + index as u64)),
            Symbol::Stack { pointer } => Ok(self.derive(&[pointer], move |[a, ..]| a.wrapping_add(offset))),
            _ => Err(UNKNOWN),
        }
    }

    /// A special register. Each group is a cluster of its own, on a card with one multiprocessor.
    fn special(&mut self) -> Result<Slot> {
        let name = self.reader.tokens.take();
        let axis = if is_dotted(self.reader.tokens.peek()) { self.reader.tokens.take() } else { "" };
        let lanes = |mask: fn(u64) -> u64| move |[lane, ..]: [u64; 4]| mask(1 << lane);
        Ok(match (name, [".x", ".y", ".z"].iter().position(|known| *known == axis)) {
            ("%tid", Some(axis)) => special::THREAD[axis],
            ("%ntid", Some(axis)) => special::THREADS[axis],
            ("%ctaid" | "%clusterid", Some(axis)) => special::GROUP[axis],
            ("%nctaid" | "%nclusterid", Some(axis)) => special::GROUPS[axis],
            ("%cluster_ctaid", Some(_)) => special::ZERO,
            ("%cluster_nctaid", Some(_)) => self.reader.immediate(1),
            _ if !axis.is_empty() => return Err(UNKNOWN),
            ("%laneid", _) => special::LANE,
            ("%warpid", _) => special::WARP,
            ("%nwarpid", _) => self.reader.immediate(32),
            ("%smid" | "%cluster_ctarank" | "%is_explicit_cluster", _) => special::ZERO,
            ("%nsmid" | "%gridid" | "%cluster_nctarank", _) => self.reader.immediate(1),
            ("%dynamic_smem_size", _) => special::DYNAMIC_SHARED,
            ("%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo", _) => special::CLOCK,
            ("%clock_hi" | "%globaltimer_hi", _) => self.derive(&[special::CLOCK], |[clock, ..]| clock >> 32),
            ("%lanemask_eq", _) => self.derive(&[special::LANE], lanes(|own| own)),
            ("%lanemask_lt", _) => self.derive(&[special::LANE], lanes(|own| own - 1)),
            ("%lanemask_le", _) => self.derive(&[special::LANE], lanes(|own| 2 * own - 1)),
            ("%lanemask_ge", _) => self.derive(&[special::LANE], lanes(|own| !(own - 1))),
            ("%lanemask_gt", _) => self.derive(&[special::LANE], lanes(|own| !(2 * own - 1))),
            _ if ["%envreg", "%pm", "%reserved_smem", "%total_smem", "%aggr_smem", "%current_graph"]
                .iter()
                .any(|prefix| name.starts_with(prefix)) =>
            {
                return Err(UNKNOWN);
            }
            _ => return Err(self.reader.tokens.error(format!("`{name}` is not declared"))),
        })
    }

    /// How many elements the next operand has.
    pub(super) fn upcoming_elements(&mut self) -> usize {
        let mut tokens = self.reader.tokens;
        tokens.eat(",");
        match tokens.take() {
            "{" => tokens.until("}").map_or(0, |list| 1 + list.rest.iter().filter(|token| token.text == ",").count()),
            name => match self.reader.symbols.find(name) {
                Some(Symbol::Register(register)) if !is_dotted(tokens.peek()) => register.elements,
                _ => 1,
            },
        }
    }

    /// An operand of `count` elements, as a list in braces or as one register. A `.b128` gives its two halves.
    pub(super) fn vector(&mut self, ty: Type, count: usize, is_written: bool) -> Result<Vec<Slot>> {
        self.next_operand()?;
        let is_list = self.reader.tokens.eat("{");
        if ty.bits == 128 || count > 1 && !is_list {
            let register = self.whole_register()?;
            self.check(register, ty)?;
            require(register.elements == count && !is_list)?;
            return Ok(register.slots());
        }
        let mut slots = Vec::new();
        for index in 0..count {
            if index > 0 {
                self.reader.tokens.expect(",")?;
            }
            let is_register = is_written || self.reader.tokens.peek() == "_";
            slots.push(if is_register { self.register_or_sink(ty)? } else { self.value(ty)? });
        }
        if is_list {
            self.reader.tokens.expect("}")?;
        }
        Ok(slots)
    }

    /// An address in brackets, for an access of `length` bytes to a space.
    pub(super) fn address(&mut self, space: Space, length: usize) -> Result<Address> {
        self.next_operand()?;
        self.reader.tokens.expect("[")?;
        let mut address = Address { space, base: special::ZERO, offset: 0, mask: u64::MAX };
        if self.reader.tokens.at_literal() {
            address.offset = self.reader.tokens.integer()?;
            return self.reader.tokens.expect("]").map(|()| address);
        }
        let (name, symbol) = self.symbol()?;
        address.offset = self.reader.tokens.offset()?;
        self.reader.tokens.expect("]")?;
        let on_stack = matches!(space, Space::Generic | Space::Local | Space::Parameter);
        match symbol {
            Symbol::Register(register) => {
                address.base = self.scalar(register, Type { bits: 16, ..B32 })?;
                address.mask = ones(register.ty.width());
            }
            Symbol::Variable { space: own, address: start } if space == own || space == Space::Generic => {
                (address.space, address.offset) = (own, start.wrapping_add(address.offset));
            }
            Symbol::Stack { pointer } if on_stack => (address.space, address.base) = (Space::Local, pointer),
            Symbol::Argument { pointer, offset, size } if on_stack => {
                address.space = Space::Local;
                if address.offset.saturating_add(length as u64) <= size as u64 {
                    (address.base, address.offset) = (pointer, offset + address.offset);
                } else {
                    // The first segment is empty, so the access faults, with its offset as its address.
                    address.mask = Segments::LARGEST as u64 - 1;
                }
            }
            _ => return Err(self.reader.tokens.error(format!("`{name}` is not in the instruction's state space"))),
        }
        Ok(address)
    }
}
