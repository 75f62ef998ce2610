//! Branches, calls, barriers, and the instructions in which a warp's threads exchange values.

use super::integer::is_word;
use super::{Decoder, UNKNOWN, require};
use crate::emulator::float::Format;
use crate::emulator::ptx::Result;
use crate::emulator::ptx::program::{
    Barrier, BarrierKind, Collective, Control, Effect, Exchange, Passed, Reduction, Shuffle, special,
};
use crate::emulator::ptx::read::symbols::Symbol;
use crate::emulator::ptx::read::tokens::Literal;
use crate::emulator::ptx::types::{B32, B64, F32, PRED, U32};

impl Decoder<'_, '_> {
    pub(super) fn jump(&mut self, opcode: &str) -> Result<()> {
        if matches!(opcode, "bra" | "brx" | "ret") {
            self.flag(".uni");
        }
        self.effect = Effect::Control(match opcode {
            "bra" => {
                self.labels.push(self.reader.tokens.name()?);
                Control::Branch { index: special::ZERO, targets: vec![0] }
            }
            "brx" => {
                require(self.flag(".idx"))?;
                let index = self.source(U32)?;
                self.next_operand()?;
                let name = self.reader.tokens.name()?;
                let table = self.reader.frame.tables.get(name).cloned();
                self.labels =
                    table.ok_or_else(|| self.reader.tokens.error(format!("`{name}` is no `.branchtargets`")))?;
                Control::Branch { index, targets: vec![0; self.labels.len()] }
            }
            "ret" => Control::Return,
            "exit" => Control::Exit,
            _ => Control::Trap,
        });
        Ok(())
    }

    pub(super) fn call(&mut self) -> Result<()> {
        self.flag(".uni");
        let results = if self.reader.tokens.peek() == "(" { self.passed(true)? } else { Vec::new() };
        let function = self.source(B64)?;
        let arguments = if self.reader.tokens.peek_second() == "(" { self.passed(false)? } else { Vec::new() };
        if self.has_operand() {
            // The prototype, or the list of possible targets.
            self.next_operand()?;
            self.reader.tokens.name()?;
        }
        self.effect = Effect::Control(Control::Call { function, arguments, results });
        Ok(())
    }

    fn passed(&mut self, are_results: bool) -> Result<Vec<Passed>> {
        self.next_operand()?;
        self.reader.list(|reader| {
            if !are_results && reader.tokens.at_literal() {
                return match reader.tokens.literal()? {
                    Literal::Integer(value) => Ok(Passed::Immediate(value)),
                    Literal::Float(format, bits) => Ok(Passed::Registers {
                        slots: vec![reader.immediate(bits)],
                        bytes_each: format.bits() as usize / 8,
                    }),
                };
            }
            let name = reader.tokens.name()?;
            match reader.symbols.find(name) {
                Some(Symbol::Register(register)) => {
                    Ok(Passed::Registers { slots: register.slots(), bytes_each: register.ty.bytes().min(8) })
                }
                Some(Symbol::Argument { pointer, offset, size }) => Ok(Passed::Stack { pointer, offset, size }),
                Some(_) => Err(UNKNOWN),
                None => Err(reader.tokens.error(format!("`{name}` is not declared"))),
            }
        })
    }

    pub(super) fn barrier(&mut self, is_bar: bool) -> Result<()> {
        self.flag(".cta");
        let aligned = is_bar || self.flag(".aligned");
        let (kind, result) = match self.one_of(&[".sync", ".arrive", ".red"]).ok_or(UNKNOWN)? {
            ".sync" => (BarrierKind::Sync, None),
            ".arrive" => (BarrierKind::Arrive, None),
            _ => {
                let kinds = [(".popc", BarrierKind::Count), (".and", BarrierKind::All), (".or", BarrierKind::Any)];
                let (kind, ty) = (self.choose(&kinds).ok_or(UNKNOWN)?, self.ty(|_| true)?);
                require(ty == if kind == BarrierKind::Count { U32 } else { PRED })?;
                (kind, Some(self.destination(ty)?))
            }
        };
        let name = self.source(U32)?;
        let operands = self.reader.tokens.rest.iter().filter(|token| token.text == ",").count();
        let has_count = operands > usize::from(result.is_some()) || kind == BarrierKind::Arrive;
        let threads = has_count.then(|| self.source(U32)).transpose()?;
        let reduction = result.map(|to| self.source(PRED).map(|predicate| (to, predicate))).transpose()?;
        self.effect = Effect::Control(Control::Barrier(Barrier { kind, aligned, name, threads, reduction }));
        Ok(())
    }

    pub(super) fn collective(&mut self, opcode: &str) -> Result<()> {
        let has_members = opcode != "activemask" && self.flag(".sync");
        require(has_members || matches!(opcode, "shfl" | "vote" | "activemask"))?;
        let mut clears_sign = false;
        let (kind, result, operands) = match opcode {
            "bar" if self.flag(".warp") => (Exchange::Sync, None, vec![]),
            "activemask" => (Exchange::Ballot, Some(self.ty(|ty| ty == B32)?), vec![]),
            "elect" => (Exchange::Elect, Some(B32), vec![]),
            "shfl" => {
                let modes = [
                    (".up", Shuffle::Up),
                    (".down", Shuffle::Down),
                    (".bfly", Shuffle::Butterfly),
                    (".idx", Shuffle::Index),
                ];
                (Exchange::Shuffle(self.choose(&modes).ok_or(UNKNOWN)?), Some(self.ty(|ty| ty == B32)?), vec![B32; 3])
            }
            "vote" if self.flag(".ballot") => (Exchange::Ballot, Some(self.ty(|ty| ty == B32)?), vec![PRED]),
            "vote" => {
                let modes = [(".all", Exchange::All), (".any", Exchange::Any), (".uni", Exchange::Uniform)];
                (self.choose(&modes).ok_or(UNKNOWN)?, Some(self.ty(|ty| ty == PRED)?), vec![PRED])
            }
            "match" => {
                let ty = self.ty(|ty| ty == B32 || ty == B64)?;
                let modes = [(".any", Exchange::MatchAny(ty)), (".all", Exchange::MatchAll(ty))];
                (self.choose(&modes).ok_or(UNKNOWN)?, Some(B32), vec![ty])
            }
            "redux" => {
                let ty = self.ty(|ty| ty.width() == 32 && !ty.packed)?;
                let keeps_nan = ty == F32 && self.flag(".NaN");
                clears_sign = ty == F32 && self.flag(".abs");
                let reduction = match self.one_of(&[".add", ".min", ".max", ".and", ".or", ".xor"]).ok_or(UNKNOWN)? {
                    ".add" if is_word(ty) => Reduction::Add,
                    ".and" if ty == B32 => Reduction::And,
                    ".or" if ty == B32 => Reduction::Or,
                    ".xor" if ty == B32 => Reduction::Xor,
                    name @ (".min" | ".max") if ty != B32 => Reduction::Extreme { greatest: name == ".max", keeps_nan },
                    _ => return Err(UNKNOWN),
                };
                (Exchange::Reduce(reduction, ty), Some(ty), vec![ty])
            }
            _ => return Err(UNKNOWN),
        };
        let unused = self.temporary();
        let to = result.map_or(Ok(unused), |ty| self.destination(ty))?;
        let predicate = self.second_destination()?;
        require(predicate.is_none() || matches!(kind, Exchange::Shuffle(_) | Exchange::MatchAll(_) | Exchange::Elect))?;
        // `activemask` is a ballot in which every thread votes true.
        let mut from = [self.reader.immediate(1); 3];
        from[..operands.len()].copy_from_slice(&self.sources(&operands)?);
        if clears_sign {
            from[0] = self.derive(&from, |[a, ..]| Format::Single.abs(a));
        }
        let members = has_members.then(|| self.source(B32)).transpose()?;
        let collective = Collective { kind, members, from, to, predicate: predicate.unwrap_or(unused) };
        self.effect = Effect::Control(Control::Collective(collective));
        Ok(())
    }
}
