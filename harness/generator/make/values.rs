//! Expressions that are defined for any operands.

use super::{Maker, Role};
use crate::generator::model::*;

/// The widths at which a back end changes to another instruction, and their neighbours.
const WIDTHS: [u64; 18] = [1, 4, 7, 8, 8, 9, 12, 15, 16, 16, 17, 23, 24, 24, 25, 31, 32, 33];

impl Maker {
    pub(super) fn expression(&mut self, ty: Type, depth: usize, is_uniform: bool) -> Expression {
        self.scoped(is_uniform, |maker| maker.integer(ty, depth))
    }

    pub(super) fn scoped(&mut self, is_uniform: bool, make: impl FnOnce(&mut Self) -> Expression) -> Expression {
        let outer = std::mem::replace(&mut self.is_uniform, is_uniform);
        let made = make(self);
        self.is_uniform = outer;
        made
    }

    pub(super) fn integer(&mut self, ty: Type, depth: usize) -> Expression {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.random.below(20) {
            0..10 => {
                let idiom = self.random.pick(&self.idioms);
                self.idiom(idiom, ty, depth)
            }
            10..14 => {
                let op = self.random.pick(&[Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor]);
                self.integer(ty, depth).op(op, self.operand(ty, depth))
            }
            14..16 => {
                let op = self.random.pick(&[Op::Shl, Op::Shr(false), Op::Shr(true)]);
                self.integer(ty, depth).op(op, self.count(ty))
            }
            16 => {
                let from = self.ty();
                self.integer(from, depth + usize::from(from != ty)).to(ty, self.sign())
            }
            17 => self.condition(depth).select(self.operand(ty, depth), self.operand(ty, 0)),
            _ => self.call(depth).map(|call| call.to(ty, false)).unwrap_or_else(|| self.integer(ty, depth)),
        }
    }

    pub(super) fn sign(&mut self) -> bool {
        self.random.chance(50)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Expression {
        Expression::constant(ty, self.random.value(ty))
    }

    /// Often a constant.
    pub(super) fn operand(&mut self, ty: Type, depth: usize) -> Expression {
        let depth = self.random.below(depth + 1);
        if self.random.chance(30) { self.constant(ty) } else { self.integer(ty, depth) }
    }

    /// A count below the width.
    pub(super) fn count(&mut self, ty: Type) -> Expression {
        match self.random.below(3) {
            0 => self.leaf(ty).by(Op::And, ty.bits() - 1),
            1 => Expression::constant(ty, self.random.pick(&WIDTHS) % ty.bits()),
            _ => Expression::constant(ty, self.random.bits() % ty.bits()),
        }
    }

    /// A number below `end`.
    pub(super) fn index(&mut self, end: usize) -> Expression {
        let (any, end) = (self.scalar(Type::I32), end as u64);
        if end.is_power_of_two() { any.by(Op::And, end - 1) } else { any.by(Op::Rem(false), end) }
    }

    /// One of the usual widths, up to `most`.
    pub(super) fn width(&mut self, most: u64) -> u64 {
        self.random.pick(&WIDTHS).min(most)
    }

    /// A value that a compiler can see to fit `bits` bits.
    pub(super) fn narrow(&mut self, ty: Type, bits: u64, signed: bool, depth: usize) -> Expression {
        let spare = ty.bits().saturating_sub(bits);
        let own_type =
            Type::integer(bits).filter(|own| self.types.contains(own) && spare > 0 && self.random.chance(60));
        match own_type {
            Some(own) => self.integer(own, depth).to(ty, signed),
            None if spare == 0 => self.integer(ty, depth),
            None if self.random.chance(40) => self.integer(ty, depth).by(Op::Shr(signed), spare),
            None if signed => self.integer(ty, depth).by(Op::Shl, spare).by(Op::Shr(true), spare),
            None => self.integer(ty, depth).by(Op::And, ty.mask() >> spare),
        }
    }

    pub(super) fn relation(&mut self) -> Relation {
        let signed = self.sign();
        self.random.pick(&[
            Relation::Equal,
            Relation::Unequal,
            Relation::Less(signed),
            Relation::Less(signed),
            Relation::AtMost(signed),
        ])
    }

    pub(super) fn condition(&mut self, depth: usize) -> Expression {
        let ty = self.ty();
        match self.random.below(6) {
            0 if depth > 0 => {
                self.condition(depth - 1).op(self.random.pick(&[Op::And, Op::Or, Op::Xor]), self.condition(0))
            }
            1 | 2 => {
                let bit = self.leaf(ty).by(Op::And, 1 << self.random.pick(&[0, 0, 1, 2, ty.bits() - 1]));
                let zero = bit.like(0);
                bit.is(self.random.pick(&[Relation::Equal, Relation::Unequal]), zero)
            }
            _ => self.integer(ty, depth.min(1)).is(self.relation(), self.operand(ty, 0)),
        }
    }

    fn call(&mut self, depth: usize) -> Option<Expression> {
        let count = self.program.functions.len();
        let place = (count > 0 && !self.is_uniform).then(|| self.random.below(count))?;
        let function = self.program.functions[place].clone();
        let argument = |parameter: &Variable| match parameter.form {
            Form::Structure => {
                let fits = |own: &Variable| own.form == Form::Structure && own.types == parameter.types;
                Some(Expression::leaf(Type::Bool, Kind::Whole(self.function.variables.iter().position(fits)?)))
            }
            _ => Some(self.operand(parameter.types[0], depth.min(1))),
        };
        let operands = function.variables[..function.parameters()].iter().map(argument).collect::<Option<_>>()?;
        Some(Expression { operands, ..Expression::leaf(function.result?.ty, Kind::Call(place)) })
    }

    /// A variable, or its element or member at `place`, or else at any.
    pub(super) fn element(&mut self, variable: usize, place: Option<usize>) -> Expression {
        let Variable { form, types, .. } = self.function.variables[variable].clone();
        let fixed = place.unwrap_or_else(|| self.random.below(types.len()));
        let index = match form {
            Form::Scalar => None,
            Form::Array if place.is_none() && self.random.chance(75) => Some(self.index(types.len())),
            _ => Some(Expression::constant(Type::I32, fixed as u64)),
        };
        Expression { operands: Vec::from_iter(index), ..Expression::leaf(types[fixed], Kind::Variable(variable)) }
    }

    /// Something that is read, and not computed.
    pub(super) fn leaf(&mut self, ty: Type) -> Expression {
        let aggregates: Vec<_> =
            (0..self.roles.len()).filter(|&it| self.function.variables[it].form != Form::Scalar).collect();
        if self.is_uniform || aggregates.is_empty() || self.random.chance(80) {
            return self.scalar(ty);
        }
        let variable = self.random.pick(&aggregates);
        self.element(variable, None).to(ty, self.sign())
    }

    /// The same, but no part of an array or structure.
    fn scalar(&mut self, ty: Type) -> Expression {
        let is_usable = |&place: &usize| {
            let is_uniform = matches!(self.roles[place], Role::Uniform | Role::Counter(true));
            self.function.variables[place].form == Form::Scalar && (is_uniform || !self.is_uniform)
        };
        let variables = (0..self.roles.len()).filter(is_usable);
        let mut leaves: Vec<_> =
            variables.map(|it| Expression::leaf(self.function.variables[it].types[0], Kind::Variable(it))).collect();
        let is_uniform = self.is_uniform || self.random.chance(12);
        let columns = self.inputs.iter().chain(self.cells.iter().filter(|_| !is_uniform));
        let kind = if is_uniform { Kind::Uniform } else { Kind::Load };
        leaves.extend(columns.map(|&column| Expression::leaf(self.program.columns[column].ty, kind(column))));
        if self.is_kernel && self.random.chance(30) {
            let id = if is_uniform { Id::Group } else { self.random.pick(&[Id::Local, Id::Global]) };
            leaves.push(Expression::leaf(Type::I32, Kind::Id(id)));
        }
        if leaves.iter().any(|leaf| leaf.ty == ty) && self.random.chance(85) {
            leaves.retain(|leaf| leaf.ty == ty);
        }
        if leaves.is_empty() { self.constant(ty) } else { self.random.pick(&leaves).to(ty, self.sign()) }
    }
}
