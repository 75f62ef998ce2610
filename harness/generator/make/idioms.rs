//! The shapes that back ends turn into one instruction, and shapes that just miss being those.

use super::Maker;
use crate::generator::expand::shifted;
use crate::generator::model::*;

#[derive(Clone, Copy)]
pub(super) enum Idiom {
    Bytes,
    Fields,
    Funnels,
    Logic,
    NarrowProducts,
    HighProducts,
    Quotients,
    Dots,
    Saturation,
    Extremes,
    Counts,
    Carries,
    Choices,
    Vectors,
    Floats,
}

impl Idiom {
    pub const ALL: [Self; 15] = {
        use Idiom::*;
        [
            Bytes,
            Fields,
            Funnels,
            Logic,
            NarrowProducts,
            HighProducts,
            Quotients,
            Dots,
            Saturation,
            Extremes,
            Counts,
            Carries,
            Choices,
            Vectors,
            Floats,
        ]
    };
}

/// The significant bits that a float expression may need. Any order of its operations is then exact in an `f32`.
const FLOAT_BITS: u64 = 20;

impl Maker {
    pub(super) fn idiom(&mut self, idiom: Idiom, ty: Type, depth: usize) -> Expression {
        let (signed, bits) = (self.sign(), ty.bits());
        match idiom {
            Idiom::Bytes => self.bytes(ty, depth),
            Idiom::Fields => self.field(ty, depth),
            Idiom::Funnels if self.sign() => {
                let by = 1 + self.random.bits() % (bits - 1);
                self.integer(ty, depth)
                    .by(Op::Shl, by)
                    .op(Op::Or, self.leaf(ty).by(Op::Shr(self.random.chance(15)), bits - by))
            }
            Idiom::Funnels if signed => self.operation(Op::Rotate, 2, ty, depth),
            Idiom::Funnels => self.operation(Op::Funnel, 3, ty, depth),
            Idiom::Logic => {
                let inputs = [self.leaf(ty), self.leaf(ty), self.operand(ty, 0)];
                let depth = 2 + self.random.below(2);
                self.logic(&inputs, depth)
            }
            Idiom::NarrowProducts => {
                let width = self.random.pick(&[8, 16, 23, 24, 24, 24, 25, 32]);
                let other_sign = signed != self.random.chance(20);
                let is_24 = ty == Type::I32 && width <= 24 && other_sign == signed && self.sign();
                let op = if is_24 { Op::Mul24(signed) } else { Op::Mul };
                let product = self.narrow(ty, width, signed, depth).op(op, self.narrow(ty, width, other_sign, 0));
                match self.random.below(3) {
                    0 => product.op(Op::Add, self.operand(ty, 0)),
                    1 => product.by(Op::Shr(self.sign()), bits / 2),
                    _ => product,
                }
            }
            Idiom::HighProducts => self.operation(Op::MulHigh(signed), 2, ty, depth),
            Idiom::Quotients => self.quotient(ty, signed, depth),
            Idiom::Dots => self.dot(signed).to(ty, signed),
            Idiom::Saturation => {
                let op = self.random.pick(&[Op::AddSat(signed), Op::SubSat(signed)]);
                self.operation(op, 2, ty, depth)
            }
            Idiom::Extremes => self.extreme(ty, signed, depth),
            Idiom::Counts => match self.random.below(3) {
                0 => self.operation(Op::Popcount, 1, ty, depth),
                1 => self.operation(Op::LeadingZeros, 1, ty, depth),
                _ => {
                    let value = self.leaf(ty);
                    value.clone().not().op(Op::And, value.by(Op::Sub, 1)).apply(Op::Popcount, [])
                }
            },
            Idiom::Carries => {
                let (a, b, op) = (self.leaf(ty), self.operand(ty, 0), self.random.pick(&[Op::Add, Op::Sub]));
                let result = a.clone().op(op, b.clone());
                let carries = if op == Op::Add {
                    result.clone().is(Relation::Less(false), a)
                } else {
                    a.is(Relation::Less(false), b)
                };
                let carry = carries.select(result.like(self.random.pick(&[1, 1, u64::MAX])), result.like(0));
                let rest = if signed { result } else { self.integer(ty, depth).op(op, self.operand(ty, 0)) };
                rest.op(self.random.pick(&[Op::Add, Op::Sub]), carry)
            }
            Idiom::Choices => self.choice(ty, depth),
            Idiom::Vectors => {
                let (element, lanes) = (self.ty(), self.random.pick(&[2, 2, 3, 4, 4]));
                let vector = self.vector(element, lanes, 1 + depth.min(1));
                let packed = self.packed(element, lanes).filter(|_| self.random.chance(75));
                match packed {
                    Some(word) => vector.wrapped(word, 1, Kind::Pack).to(ty, signed),
                    None => vector.lane(self.random.below(lanes)).to(ty, signed),
                }
            }
            Idiom::Floats => {
                let float = self.random.pick(&[Type::F32, Type::F32, Type::F64]);
                let value = self.float(float, FLOAT_BITS, 2);
                match self.random.below(4) {
                    0 => value.is(self.relation(), self.float(float, 8, 0)).select(self.leaf(ty), self.operand(ty, 0)),
                    1 => value.apply(Op::Abs, []).to(ty.max(Type::I32), false).to(ty, false),
                    _ => value.to(ty.max(Type::I32), true).to(ty, false),
                }
            }
        }
    }

    /// An operation that is defined for any operands, often written out in simpler ones.
    fn operation(&mut self, op: Op, arity: usize, ty: Type, depth: usize) -> Expression {
        let first = match self.random.below(3) {
            0 => self.leaf(ty),
            1 => self.integer(ty, depth.min(1)),
            _ => {
                let (width, signed) = (self.width(ty.bits()), self.sign());
                self.narrow(ty, width, signed, 0)
            }
        };
        let made = first.apply(op, Vec::from_iter((1..arity).map(|_| self.operand(ty, 0))));
        made.expanded().filter(|_| self.random.chance(40)).unwrap_or(made)
    }

    /// A word made of bytes or halves of two others.
    fn bytes(&mut self, ty: Type, depth: usize) -> Expression {
        let (sources, bytes) = ([self.integer(ty, depth.min(1)), self.leaf(ty)], ty.bits() / 8);
        let parts = 2 + self.random.below(3);
        let mut part = |_| {
            let (from, to) = (8 * (self.random.bits() % bytes), 8 * (self.random.bits() % bytes));
            let (source, mask) = (self.random.pick(&sources), self.random.pick(&[0xff, 0xff, 0xffff]));
            let down = Op::Shr(self.random.chance(30));
            match self.random.below(5) {
                0 => shifted(source, down, from),
                1 => shifted(source, Op::Shl, to),
                2 => shifted(source, down, from).by(Op::And, mask << to),
                _ => shifted(shifted(source, down, from).by(Op::And, mask), Op::Shl, to),
            }
        };
        let first = part(0);
        (1..parts).map(part).fold(first, |word, part| word.op(Op::Or, part))
    }

    fn field(&mut self, ty: Type, depth: usize) -> Expression {
        let (value, bits, signed) = (self.integer(ty, depth), ty.bits(), self.sign());
        let length = self.width(bits - 1);
        let (offset, mask) = (self.random.bits() % (bits - length + 1), ty.mask() >> (bits - length));
        match self.random.below(6) {
            0 => value.apply(Op::Field(signed), [offset, length].map(|it| Expression::constant(ty, it))),
            1 => {
                let [offset, length] = [(); 2].map(|()| self.scalar_below(ty, bits / 2));
                value.apply(Op::Field(signed), [offset, length.by(Op::Add, 1)])
            }
            2 => value.op(Op::Shr(signed), self.count(ty)).by(Op::And, mask),
            3 => value.op(Op::Shl, self.count(ty)).op(Op::Shr(signed), self.count(ty)),
            4 => value.op(Op::And, Expression::constant(ty, 1).op(Op::Shl, self.count(ty)).by(Op::Sub, 1)),
            _ => value
                .by(Op::And, !(mask << offset))
                .op(Op::Or, shifted(self.leaf(ty).by(Op::And, mask), Op::Shl, offset)),
        }
    }

    /// `end` is a power of two.
    fn scalar_below(&mut self, ty: Type, end: u64) -> Expression {
        self.leaf(ty).by(Op::And, end - 1)
    }

    fn logic(&mut self, inputs: &[Expression], depth: usize) -> Expression {
        let value = match depth.checked_sub(1).filter(|_| self.random.chance(85)) {
            Some(depth) => {
                self.logic(inputs, depth).op(self.random.pick(&[Op::And, Op::Or, Op::Xor]), self.logic(inputs, depth))
            }
            None => self.random.pick(inputs),
        };
        if self.random.chance(25) { value.not() } else { value }
    }

    fn quotient(&mut self, ty: Type, signed: bool, depth: usize) -> Expression {
        let [first, second] = [(); 2].map(|()| if self.random.chance(30) { ty.bits() } else { self.width(ty.bits()) });
        let second = if self.sign() { first } else { second };
        let extension = signed != self.random.chance(20);
        let dividend = self.narrow(ty, first, extension, depth.min(1));
        let divisor = match self.random.below(3) {
            0 => Expression::constant(ty, self.random.value(ty).clamp(2, ty.mask() - 1)),
            _ => self.narrow(ty, second, extension, 0).by(Op::Or, 1 << self.random.below(2)),
        };
        // The least value has no quotient by -1.
        let may_overflow = signed && first == ty.bits() && !matches!(divisor.kind, Kind::Constant(_));
        let dividend = if may_overflow { dividend.by(Op::Or, 1) } else { dividend };
        dividend.op(self.random.pick(&[Op::Div(signed), Op::Rem(signed)]), divisor)
    }

    /// A sum of products of the bytes or halves of two words. A term may differ from the others.
    fn dot(&mut self, signed: bool) -> Expression {
        let (words, width) = ([(); 2].map(|()| self.leaf(Type::I32)), self.random.pick(&[8, 8, 8, 16]));
        let mut terms = Vec::new();
        for lane in 0..32 / width {
            let [a, b] = words.clone().map(|word| {
                let lane = if self.random.chance(6) { self.random.bits() % (32 / width) } else { lane };
                match signed != self.random.chance(6) {
                    true => shifted(word, Op::Shl, 32 - width * (lane + 1)).by(Op::Shr(true), 32 - width),
                    false => shifted(word, Op::Shr(false), width * lane).by(Op::And, (1 << width) - 1),
                }
            });
            let term = a.op(Op::Mul, b);
            terms.push(if self.random.chance(8) {
                term.op(self.random.pick(&[Op::And, Op::Xor]), self.operand(Type::I32, 0))
            } else {
                term
            });
        }
        terms.into_iter().fold(self.operand(Type::I32, 0), |sum, term| sum.op(Op::Add, term))
    }

    fn extreme(&mut self, ty: Type, signed: bool, depth: usize) -> Expression {
        let other = signed != self.random.chance(15);
        match self.random.below(5) {
            0 => self.narrow(ty, ty.bits() - 1, true, depth).apply(Op::Abs, []),
            1 => self.operation(Op::Max(signed), 2, ty, depth).op(Op::Min(other), self.operand(ty, 0)),
            2 => {
                // A clamp to the range of a narrower type.
                let most = ty.mask() >> (ty.bits() - self.width(ty.bits() - 1));
                self.integer(ty, depth).by(Op::Max(true), if signed { !most } else { 0 }).by(Op::Min(true), most)
            }
            3 => {
                let (a, b) = (self.leaf(ty), self.leaf(ty));
                let [least, most] = [Op::Min(signed), Op::Max(other)].map(|op| a.clone().op(op, b.clone()));
                match self.sign() {
                    true => most.op(Op::Sub, least).op(Op::Add, self.operand(ty, 0)),
                    false => least.op(Op::Max(signed), most.op(Op::Min(signed), self.leaf(ty))),
                }
            }
            _ => {
                let op = self.random.pick(&[Op::Min(signed), Op::Max(signed)]);
                self.operation(op, 2, ty, depth)
            }
        }
    }

    fn choice(&mut self, ty: Type, depth: usize) -> Expression {
        let value = self.integer(ty, depth);
        match self.random.below(3) {
            0 => {
                // A shift whose count is tested in its own type, which may be wider.
                let wide = self.ty();
                let count = if self.sign() { self.leaf(wide) } else { self.scalar_below(wide, 128) };
                let (op, limit) = (self.random.pick(&[Op::Shl, Op::Shr(false), Op::Shr(true)]), count.like(ty.bits()));
                let otherwise = value.like(self.random.pick(&[0, 0, u64::MAX]));
                count.clone().is(Relation::Less(false), limit).select(value.op(op, count.to(ty, false)), otherwise)
            }
            1 => {
                let [yes, no] =
                    self.random.pick(&[[1, 0], [0, 1], [u64::MAX, 0], [0, u64::MAX]]).map(|it| value.like(it));
                let op = self.random.pick(&[Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor, Op::Mul]);
                value.op(op, self.condition(1).select(yes, no))
            }
            _ => {
                let (a, b) = (self.leaf(ty), self.operand(ty, 0));
                let arms =
                    [a.clone(), b.clone(), a.clone().op(Op::Sub, b.clone()), a.like(0).op(Op::Sub, a.clone()), value];
                a.is(self.relation(), b).select(self.random.pick(&arms), self.random.pick(&arms))
            }
        }
    }

    /// The integer of the program that has the size of this vector.
    fn packed(&self, element: Type, lanes: usize) -> Option<Type> {
        Type::integer(element.bits() * lanes as u64).filter(|word| self.types.contains(word))
    }

    fn vector(&mut self, ty: Type, lanes: usize, depth: usize) -> Expression {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.packed(ty, lanes).filter(|_| self.random.chance(70)) {
                Some(word) => self.leaf(word).wrapped(ty, lanes, Kind::Unpack),
                None => Expression::vector((0..lanes).map(|_| self.operand(ty, 0)).collect()),
            };
        };
        let (first, signed) = (self.vector(ty, lanes, depth), self.sign());
        let second = match self.random.below(5) {
            0 => first.like(self.random.value(ty)),
            1 => Expression::vector((0..lanes).map(|_| self.constant(ty)).collect()),
            _ => self.vector(ty, lanes, 0),
        };
        match self.random.below(10) {
            0 => first.op(self.random.pick(&[Op::Shl, Op::Shr(signed)]), second.by(Op::And, ty.bits() - 1)),
            1 => first.by(self.random.pick(&[Op::Shl, Op::Shr(signed)]), self.random.bits() % ty.bits()),
            2 => first.by(Op::Or, 1).op(self.random.pick(&[Op::Div(signed), Op::Rem(signed)]), second.by(Op::Or, 1)),
            3 => first.clone().is(self.relation(), second).select(first, self.vector(ty, lanes, 0)),
            4 => first.wrapped(ty, lanes, Kind::Lanes((0..lanes).map(|_| self.random.below(lanes)).collect())),
            5 => {
                let from = self.ty();
                self.vector(from, lanes, depth).to(ty, signed).op(Op::Add, second)
            }
            6 | 7 => {
                let ops = [Op::Min(signed), Op::Max(signed), Op::AddSat(signed), Op::SubSat(signed), Op::Rotate];
                first.op(self.random.pick(&ops), second)
            }
            _ => first.op(self.random.pick(&[Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor]), second),
        }
    }

    /// A whole number of at most `bits` bits, as a float.
    fn float(&mut self, ty: Type, bits: u64, depth: usize) -> Expression {
        let Some(depth) = depth.checked_sub(1).filter(|_| bits > 4) else {
            let (from, width, signed) = (self.ty(), self.width(bits), self.sign());
            if self.random.chance(20) {
                return Expression::constant(ty, ((self.random.bits() % (1 << width)) as f64).to_bits());
            }
            return self.narrow(from, width, signed, 0).to(ty, signed);
        };
        let half = (bits - 1) / 2;
        match self.random.below(7) {
            0 => self.float(ty, half, depth).op(Op::Mul, self.float(ty, half, 0)),
            1 => self.float(ty, half, depth).apply(Op::Fma, [self.float(ty, half, 0), self.float(ty, bits - 1, 0)]),
            2 => self
                .float(ty, bits, depth)
                .op(self.random.pick(&[Op::Min(true), Op::Max(true)]), self.float(ty, bits, 0)),
            3 => {
                let fraction =
                    self.float(ty, bits, depth).by(Op::Mul, self.random.pick(&[0.5f64, 0.25, -0.125]).to_bits());
                fraction.apply(self.random.pick(&[Op::Floor, Op::Ceil, Op::Trunc, Op::RoundEven]), [])
            }
            4 => self.float(Type::F32, bits, depth).apply(Op::Abs, []).to(ty, false),
            _ => self
                .float(ty, bits - 1, depth)
                .op(self.random.pick(&[Op::Add, Op::Sub]), self.float(ty, bits - 1, depth)),
        }
    }
}
