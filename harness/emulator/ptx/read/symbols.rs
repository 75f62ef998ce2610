//! What each name stands for, in nested scopes.

use crate::emulator::ptx::program::Slot;
use crate::emulator::ptx::spaces::Space;
use crate::emulator::ptx::types::Type;
use std::collections::HashMap;

#[derive(Clone, Copy)]
pub enum Symbol {
    Register(Register),
    /// A variable whose address is known when the module loads.
    Variable {
        space: Space,
        address: u64,
    },
    /// A local variable or a function's parameter, with the register that holds its address.
    Stack {
        pointer: Slot,
    },
    /// An argument or a result of a call. All those of a function share one variable on the stack.
    Argument {
        pointer: Slot,
        offset: u64,
        size: usize,
    },
    Function(usize),
    /// An `.extern` variable that nothing defines.
    Undefined,
    /// A texture, a sampler or a surface.
    Image,
}

#[derive(Clone, Copy)]
pub struct Register {
    pub row: usize,
    pub ty: Type,
    pub elements: usize,
}

impl Register {
    /// Each element has a row, and `.b128` has two.
    pub fn rows(self) -> usize {
        self.elements * self.ty.bytes().div_ceil(8)
    }

    pub fn slots(self) -> Vec<Slot> {
        (self.row..self.row + self.rows()).map(Slot::register).collect()
    }
}

#[derive(Default)]
struct Scope<'a> {
    names: HashMap<&'a str, Symbol>,
    /// Declarations such as `%r<9>`. Their registers get rows when they are first used.
    ranges: HashMap<&'a str, (Register, u64)>,
}

#[derive(Default)]
pub struct Symbols<'a> {
    scopes: Vec<Scope<'a>>,
    /// The rows of the function that is being read.
    pub rows: usize,
}

impl<'a> Symbols<'a> {
    pub fn open(&mut self) {
        self.scopes.push(Scope::default());
    }

    pub fn close(&mut self) {
        self.scopes.pop();
    }

    /// Declares a name in the innermost scope, and returns what it stood for there.
    pub fn declare(&mut self, name: &'a str, symbol: Symbol) -> Option<Symbol> {
        self.scopes.last_mut()?.names.insert(name, symbol)
    }

    pub fn declare_range(&mut self, prefix: &'a str, ty: Type, elements: usize, count: u64) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.ranges.insert(prefix, (Register { row: 0, ty, elements }, count));
        }
    }

    pub fn new_register(&mut self, ty: Type, elements: usize) -> Register {
        let register = Register { row: self.rows, ty, elements };
        self.rows += register.rows();
        register
    }

    pub fn new_slot(&mut self) -> Slot {
        self.rows += 1;
        Slot::register(self.rows - 1)
    }

    pub fn find(&mut self, name: &'a str) -> Option<Symbol> {
        for scope in self.scopes.iter_mut().rev() {
            if let Some(symbol) = scope.names.get(name) {
                return Some(*symbol);
            }
            let digits = name.bytes().rev().take(10).take_while(u8::is_ascii_digit).count();
            for (prefix, number) in (name.len() - digits..name.len()).map(|at| name.split_at(at)) {
                if let Some(&(register, count)) = scope.ranges.get(prefix)
                    && number.parse().is_ok_and(|number: u64| number < count)
                {
                    let symbol = Symbol::Register(Register { row: self.rows, ..register });
                    self.rows += register.rows();
                    scope.names.insert(name, symbol);
                    return Some(symbol);
                }
            }
        }
        None
    }
}
