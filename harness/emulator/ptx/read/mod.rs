//! Reads a module's directives and the heads of its functions.

mod body;
mod distance;
pub mod symbols;
pub mod tokens;
mod variables;

use super::Result;
use super::program::{Function, Kernel, Passed, Program, Slot};
use super::spaces::{Segments, Space};
use crate::emulator::Memory;
use std::collections::HashMap;
use symbols::{Symbol, Symbols};
use tokens::{Cursor, Literal};

pub struct Reader<'a> {
    pub tokens: Cursor<'a>,
    pub symbols: Symbols<'a>,
    pub frame: Frame<'a>,
    program: Program,
    memory: &'a mut Memory,
    immediates: HashMap<u64, Slot>,
    /// The bytes of the module's variables so far.
    allocated: usize,
    /// The targets of its branches so far.
    targets: usize,
}

/// What is known of the function that is being read.
#[derive(Default)]
pub struct Frame<'a> {
    pub is_kernel: bool,
    /// The carry flag.
    pub carry: Option<Slot>,
    /// Registers that hold a value within one instruction.
    pub temporaries: Vec<Slot>,
    /// The mask of a `used_bytes_mask` pragma, which is for the next load.
    pub used_bytes: Option<u32>,
    /// The labels of each `.branchtargets`.
    pub tables: HashMap<&'a str, Vec<&'a str>>,
    variables: Vec<(Slot, usize)>,
    /// The stack variable that holds the arguments of its calls.
    arguments: Option<(Slot, usize)>,
}

pub fn module(text: &str, memory: &mut Memory) -> Result<Program> {
    let tokens = tokens::split(text)?;
    let mut reader = Reader {
        tokens: Cursor { rest: &tokens, line: 1 },
        symbols: Symbols::default(),
        frame: Frame::default(),
        program: Program { text: text.into(), ..Program::default() },
        memory,
        immediates: HashMap::new(),
        allocated: 0,
        targets: 0,
    };
    reader.symbols.open();
    reader.header()?;
    while !reader.tokens.rest.is_empty() {
        reader.directive()?;
    }
    Ok(reader.program)
}

impl<'a> Reader<'a> {
    pub fn immediate(&mut self, value: u64) -> Slot {
        *self.immediates.entry(value).or_insert_with(|| {
            self.program.immediates.push(value);
            Slot::immediate(self.program.immediates.len() - 1)
        })
    }

    fn header(&mut self) -> Result<()> {
        self.tokens.expect(".version")?;
        self.tokens.literal()?;
        self.tokens.expect(".target")?;
        self.tokens.name()?;
        while self.tokens.eat(",") {
            let option = self.tokens.name()?;
            if !matches!(option, "debug" | "texmode_unified" | "texmode_independent") {
                return Err(self.tokens.unimplemented(format!("the target option `{option}`")));
            }
        }
        if !self.tokens.eat(".address_size") || self.tokens.integer()? != 64 {
            return Err(self.tokens.unimplemented("PTX without `.address_size 64`"));
        }
        Ok(())
    }

    /// Reads a pragma or debug information, if that is next.
    fn annotation(&mut self) -> Result<bool> {
        if self.tokens.eat(".pragma") {
            let text = self.tokens.until(";")?.peek().trim_matches('"');
            if let Some(mask) = text.strip_prefix("used_bytes_mask") {
                let Some(Literal::Integer(mask)) = Literal::parse(mask.trim()) else {
                    return Err(self.tokens.error("`used_bytes_mask` takes an integer"));
                };
                self.frame.used_bytes = Some(mask as u32);
            }
        } else if self.tokens.eat(".file") || self.tokens.eat(".loc") {
            self.tokens.skip_line();
        } else if self.tokens.eat(".section") {
            self.tokens.until("}")?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn directive(&mut self) -> Result<()> {
        if self.annotation()? {
            return Ok(());
        }
        let is_extern = self.tokens.eat(".extern");
        if matches!(self.tokens.peek(), ".visible" | ".weak" | ".common") {
            self.tokens.take();
        }
        match self.tokens.peek() {
            ".entry" | ".func" => self.function(),
            ".global" | ".const" | ".shared" => self.variables(is_extern),
            ".alias" => self.alias(),
            _ => Err(self.tokens.expected("a function or a variable")),
        }
    }

    fn alias(&mut self) -> Result<()> {
        self.tokens.take();
        let alias = self.tokens.name()?;
        self.tokens.expect(",")?;
        let aliasee = self.tokens.name()?;
        self.tokens.expect(";")?;
        let (Some(Symbol::Function(to)), Some(Symbol::Function(from))) =
            (self.symbols.find(alias), self.symbols.find(aliasee))
        else {
            return Err(self.tokens.error("`.alias` takes two functions"));
        };
        self.program.functions[to] = self.program.functions[from].clone();
        Ok(())
    }

    fn function(&mut self) -> Result<()> {
        let is_kernel = self.tokens.take() == ".entry";
        if self.tokens.eat(".attribute") {
            return Err(self.tokens.unimplemented("a function's `.attribute`"));
        }
        // The function's name belongs to the outer scope, and comes after its results.
        let mut head = self.tokens;
        if head.eat("(") {
            head.until(")")?;
        }
        let name = head.name()?;
        let index = match self.symbols.find(name) {
            Some(Symbol::Function(index)) => index,
            Some(_) => return Err(head.error(format!("`{name}` is declared twice"))),
            None => {
                self.program.functions.push(Function { name: name.into(), ..Function::default() });
                self.program.functions.len() - 1
            }
        };
        self.symbols.declare(name, Symbol::Function(index));
        self.symbols.open();
        // The first row is `Slot::CALLER_STACK`.
        self.symbols.rows = 1;
        self.frame = Frame { is_kernel, ..Frame::default() };
        let mut kernel = Kernel { name: name.into(), function: index, ..Kernel::default() };
        let results = self.list(Self::function_parameter)?;
        self.tokens.name()?;
        let mut parameters = Vec::new();
        if is_kernel {
            self.list(|reader| reader.kernel_parameter(&mut kernel))?;
        } else {
            parameters = self.list(Self::function_parameter)?;
        }
        self.tuning(&mut kernel)?;
        if self.tokens.peek() != "{" {
            self.tokens.expect(";")?;
        } else if self.program.functions[index].entry.is_some() {
            return Err(head.error(format!("`{name}` is defined twice")));
        } else {
            let entry = Some(self.program.steps.len());
            self.body()?;
            let mut variables = std::mem::take(&mut self.frame.variables);
            variables.extend(self.frame.arguments);
            let (name, rows) = (name.into(), self.symbols.rows);
            self.program.functions[index] = Function { name, entry, rows, variables, parameters, results };
            if is_kernel {
                self.program.kernels.push(kernel);
            }
        }
        self.symbols.close();
        Ok(())
    }

    /// Reads a list in parentheses, if one is next.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        if self.tokens.eat("(") {
            while !self.tokens.eat(")") {
                if !items.is_empty() {
                    self.tokens.expect(",")?;
                }
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    fn kernel_parameter(&mut self, kernel: &mut Kernel) -> Result<()> {
        self.tokens.expect(".param")?;
        let element = self.element()?;
        let (name, shape) = self.declarator(element)?;
        let size = shape.size.filter(|size| *size <= 1 << 15);
        let size = size.ok_or_else(|| self.tokens.error(format!("`{name}` is too large for a kernel's parameter")))?;
        let end = kernel.parameters.last().map_or(0, |(offset, size)| offset + size);
        let offset = end.next_multiple_of(element.alignment);
        let address = Segments::address(kernel.parameters.len()) + Kernel::skew(offset) as u64;
        kernel.parameters.push((offset, size));
        self.declare(
            name,
            if element.is_image { Symbol::Image } else { Symbol::Variable { space: Space::Parameter, address } },
        )
    }

    fn function_parameter(&mut self) -> Result<Passed> {
        let in_register = self.tokens.eat(".reg");
        if !in_register {
            self.tokens.expect(".param")?;
        }
        let element = self.element()?;
        if in_register {
            let (name, register) = (self.tokens.name()?, self.symbols.new_register(element.ty, element.count));
            self.declare(name, Symbol::Register(register))?;
            return Ok(Passed::Registers { slots: register.slots(), bytes_each: element.ty.bytes().min(8) });
        }
        let (name, shape) = self.declarator(element)?;
        let pointer = self.symbols.new_slot();
        self.declare(name, Symbol::Stack { pointer })?;
        let Some(size) = shape.size else { return Ok(Passed::Unsized { pointer }) };
        self.frame.variables.push((pointer, size));
        Ok(Passed::Stack { pointer, offset: 0, size })
    }

    /// Reads the directives between a function's parameters and its body.
    fn tuning(&mut self, kernel: &mut Kernel) -> Result<()> {
        while tokens::is_dotted(self.tokens.peek()) {
            if self.annotation()? {
                continue;
            }
            let directive = self.tokens.take();
            let mut numbers = [1; 3];
            for (index, number) in numbers.iter_mut().enumerate() {
                if if index == 0 { self.tokens.at_literal() } else { self.tokens.eat(",") } {
                    *number = self.tokens.integer()?;
                }
            }
            match directive {
                ".maxntid" => kernel.most_threads = Some(numbers.into_iter().fold(1, u64::saturating_mul)),
                ".reqntid" => kernel.required_threads = Some(numbers),
                ".reqnctapercluster" => kernel.has_clusters |= numbers != [1; 3],
                ".blocksareclusters" => kernel.has_clusters = true,
                ".minnctapersm" | ".maxnctapersm" | ".maxnreg" | ".maxclusterrank" | ".explicitcluster" => {}
                ".noreturn" | ".abi_preserve" | ".abi_preserve_control" => {}
                _ => return Err(self.tokens.unimplemented(format!("the directive `{directive}`"))),
            }
        }
        Ok(())
    }
}
