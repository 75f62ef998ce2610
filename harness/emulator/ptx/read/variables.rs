//! Reads the declarations of registers and variables, with their initialisers.

use super::Reader;
use super::symbols::Symbol;
use super::tokens::{Literal, is_dotted};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::spaces::{FUNCTIONS, Segments, Space};
use crate::emulator::ptx::types::{B64, Type};

/// The most bytes in the variables of one module.
const MOST_BYTES: usize = 1 << 28;

/// What a declaration says before its names.
#[derive(Clone, Copy)]
pub struct Element {
    pub ty: Type,
    /// The length of a vector, or 1.
    pub count: usize,
    pub alignment: usize,
    pub is_image: bool,
}

pub struct Shape {
    /// It is `None` for `name[]`.
    pub size: Option<usize>,
    /// The bytes of one item at each depth of an initialiser's braces.
    strides: Vec<usize>,
}

impl<'a> Reader<'a> {
    pub(super) fn declare(&mut self, name: &'a str, symbol: Symbol) -> Result<()> {
        match self.symbols.declare(name, symbol) {
            None | Some(Symbol::Undefined) => Ok(()),
            Some(_) => Err(self.tokens.error(format!("`{name}` is declared twice"))),
        }
    }

    pub(super) fn element(&mut self) -> Result<Element> {
        let (mut ty, mut count, mut alignment, mut is_image, mut is_pointer) = (None, 1, 1, false, false);
        while is_dotted(self.tokens.peek()) {
            match self.tokens.take() {
                ".align" => match self.tokens.integer()? {
                    bytes if !bytes.is_power_of_two() => {
                        return Err(self.tokens.error("an alignment is a power of two"));
                    }
                    // After `.ptr` it is the alignment of what the parameter points to.
                    _ if is_pointer => {}
                    bytes if bytes <= Segments::LARGEST as u64 => alignment = bytes as usize,
                    bytes => return Err(self.tokens.unimplemented(format!("an alignment of {bytes} bytes"))),
                },
                ".v2" => count = 2,
                ".v4" => count = 4,
                ".v8" => count = 8,
                ".ptr" => is_pointer = true,
                ".global" | ".shared" | ".const" | ".local" if is_pointer => {}
                ".texref" | ".samplerref" | ".surfref" => (ty, is_image) = (Some(B64), true),
                ".attribute" => ["(", ".managed", ")"].into_iter().try_for_each(|text| self.tokens.expect(text))?,
                word => match Type::named(word) {
                    Some(named) if ty.is_none() => ty = Some(named),
                    _ => return Err(self.tokens.unimplemented(format!("`{word}` in a declaration"))),
                },
            }
        }
        let ty = ty.ok_or_else(|| self.tokens.expected("a type"))?;
        Ok(Element { ty, count, alignment: alignment.max(ty.bytes() * count), is_image })
    }

    /// Reads a name and its dimensions.
    pub(super) fn declarator(&mut self, element: Element) -> Result<(&'a str, Shape)> {
        let name = self.tokens.name()?;
        let mut lengths = Vec::new();
        while self.tokens.eat("[") {
            lengths.push(if lengths.is_empty() && self.tokens.peek() == "]" {
                None
            } else {
                Some(self.tokens.integer()?)
            });
            self.tokens.expect("]")?;
        }
        if element.count > 1 {
            lengths.push(Some(element.count as u64));
        }
        let mut shape = Shape { size: Some(element.ty.bytes()), strides: Vec::new() };
        for length in lengths.into_iter().rev() {
            let stride = shape.size.unwrap_or(0);
            shape.strides.push(stride);
            shape.size = length.map(|length| stride.saturating_mul(length as usize));
            if shape.size > Some(MOST_BYTES) {
                return Err(self.too_large(name));
            }
        }
        shape.strides.reverse();
        Ok((name, shape))
    }

    fn too_large(&self, name: &str) -> crate::emulator::Error {
        self.tokens.error(format!("there is no room for `{name}` in its state space"))
    }

    /// Reads a declaration that starts with its state space.
    pub(super) fn variables(&mut self, is_extern: bool) -> Result<()> {
        let space = self.tokens.take();
        let element = self.element()?;
        loop {
            if space == ".reg" {
                self.register(element)?;
            } else {
                self.variable(space, element, is_extern)?;
            }
            if !self.tokens.eat(",") {
                return self.tokens.expect(";");
            }
        }
    }

    fn register(&mut self, element: Element) -> Result<()> {
        let name = self.tokens.name()?;
        if self.tokens.eat("<") {
            let count = self.tokens.integer()?;
            self.symbols.declare_range(name, element.ty, element.count, count);
            return self.tokens.expect(">");
        }
        let register = self.symbols.new_register(element.ty, element.count);
        self.declare(name, Symbol::Register(register))
    }

    fn variable(&mut self, space: &str, element: Element, is_extern: bool) -> Result<()> {
        let (name, shape) = self.declarator(element)?;
        if element.is_image {
            if self.tokens.eat("=") {
                self.tokens.until("}")?;
            }
            return self.declare(name, Symbol::Image);
        }
        if is_extern && space != ".shared" {
            return if self.symbols.find(name).is_some() { Ok(()) } else { self.declare(name, Symbol::Undefined) };
        }
        let has_values = matches!(space, ".global" | ".const") && self.tokens.eat("=");
        let size = match shape.size {
            Some(size) => size,
            None if has_values => self.outer_length()?.saturating_mul(shape.strides[0]),
            None if is_extern => 0,
            None => return Err(self.tokens.error(format!("`{name}` has no size"))),
        };
        self.allocated = self.allocated.saturating_add(size);
        if self.allocated > MOST_BYTES || space != ".global" && size > Segments::LARGEST {
            return Err(self.too_large(name));
        }
        let symbol = match space {
            ".global" => {
                self.memory.allocate(size).ok().map(|address| Symbol::Variable { space: Space::Global, address })
            }
            ".const" => {
                self.program.constant.push(size, 0).map(|address| Symbol::Variable { space: Space::Constant, address })
            }
            ".shared" => {
                // All `.extern` arrays are the one dynamic shared memory.
                let (shared, size) = (&mut self.program.shared, Some(size).filter(|_| !is_extern));
                let index = shared.iter().position(|other| is_extern && other.is_none()).unwrap_or_else(|| {
                    shared.push(size);
                    shared.len() - 1
                });
                Some(Symbol::Variable { space: Space::Shared, address: Segments::address(index) })
            }
            ".local" => {
                let pointer = self.symbols.new_slot();
                self.frame.variables.push((pointer, size));
                Some(Symbol::Stack { pointer })
            }
            _ => {
                let (pointer, end) = self.frame.arguments.get_or_insert_with(|| (self.symbols.new_slot(), 0));
                let offset = end.next_multiple_of(16);
                *end = offset + size;
                Some(Symbol::Argument { pointer: *pointer, offset: offset as u64, size })
            }
        };
        let symbol = symbol.ok_or_else(|| self.too_large(name))?;
        self.declare(name, symbol)?;
        if let Symbol::Variable { space: space @ (Space::Global | Space::Constant), address } = symbol {
            let mut bytes = vec![0; size];
            if has_values {
                self.initialiser(element.ty, &shape.strides, &mut bytes)?;
            }
            let place = match space {
                Space::Global => self.memory.bytes_mut(address, size).ok(),
                _ => self.program.constant.bytes_mut(address, size),
            };
            place.expect("the variable was just allocated").copy_from_slice(&bytes);
        }
        Ok(())
    }

    /// Counts the items in the outer braces of the initialiser that is next.
    fn outer_length(&self) -> Result<usize> {
        let (mut depth, mut length) = (0, 1);
        for token in { self.tokens }.until(";")?.rest {
            match token.text {
                "{" => depth += 1,
                "}" if depth == 1 => break,
                "}" => depth -= 1,
                "," if depth == 1 => length += 1,
                _ => {}
            }
        }
        Ok(length)
    }

    fn initialiser(&mut self, ty: Type, strides: &[usize], bytes: &mut [u8]) -> Result<()> {
        // Where the next item goes, and where each open list ends.
        let (mut at, mut ends) = (0, Vec::new());
        loop {
            while ends.len() < strides.len() && self.tokens.eat("{") {
                ends.push(ends.last().map_or(bytes.len(), |&end: &usize| end.min(at + strides[ends.len() - 1])));
            }
            let value = u128::from(self.initial_value(ty)?).to_le_bytes();
            if at + ty.bytes() > ends.last().copied().unwrap_or(bytes.len()) {
                return Err(self.tokens.error("an initialiser has too many values"));
            }
            bytes[at..][..ty.bytes()].copy_from_slice(&value[..ty.bytes()]);
            at += ty.bytes();
            while let Some(end) = ends.pop_if(|_| self.tokens.eat("}")) {
                at = end;
            }
            if ends.is_empty() {
                return Ok(());
            }
            self.tokens.expect(",")?;
        }
    }

    fn initial_value(&mut self, ty: Type) -> Result<u64> {
        if !self.tokens.at_literal() {
            return self.initial_address();
        }
        match self.tokens.literal()? {
            // `0xFF00(name)` is one byte of an address.
            Literal::Integer(mask @ 1..) if self.tokens.eat("(") => {
                let value = if self.tokens.at_literal() { self.tokens.integer()? } else { self.initial_address()? };
                self.tokens.expect(")")?;
                Ok((value & mask) >> mask.trailing_zeros())
            }
            Literal::Integer(0) => Ok(0),
            literal => literal.bits(ty).ok_or_else(|| self.tokens.unimplemented("an initial value of another type")),
        }
    }

    fn initial_address(&mut self) -> Result<u64> {
        let is_generic = self.tokens.peek_second() == "(" && self.tokens.eat("generic") && self.tokens.eat("(");
        let name = self.tokens.name()?;
        if is_generic {
            self.tokens.expect(")")?;
        }
        let address = match self.symbols.find(name) {
            Some(Symbol::Variable { space, address }) => address + if is_generic { space.window() } else { 0 },
            Some(Symbol::Function(index)) => FUNCTIONS + index as u64,
            _ => return Err(self.tokens.error(format!("`{name}` is no variable or function of this module"))),
        };
        Ok(address.wrapping_add(self.tokens.offset()?))
    }
}
