//! An operation in simpler ones, for a language that lacks it and for a compiler to recognise.

use super::model::{Expression, Kind, Op, Relation, Type};

impl Expression {
    /// The same value without its outermost operation, if there is a way to write that.
    pub(super) fn expanded(&self) -> Option<Self> {
        let (Kind::Op(op), false) = (&self.kind, self.ty.is_float()) else { return None };
        let operand = |place: usize| move || self.operands[place].clone();
        let (a, b, c, ty, bits) = (operand(0), operand(1), operand(2), self.ty, self.ty.bits());
        let less = |x: Self, signed, y| x.is(Relation::Less(signed), y);
        let is_negative = |x: Self| less(x, true, self.like(0));
        // The limit on the side of the first operand's sign.
        let limit = || a().by(Op::Shr(true), bits - 1).by(Op::Xor, ty.mask() >> 1);
        let (sum, difference) = (|| a().op(Op::Add, b()), || a().op(Op::Sub, b()));
        let halves = |x: Self| [x.clone().by(Op::Shr(false), 32), x].map(|half| half.to(Type::I32, false));
        Some(match *op {
            Op::Rem(signed) => a().op(Op::Sub, a().op(Op::Div(signed), b()).op(Op::Mul, b())),
            Op::Min(signed) => less(a(), signed, b()).select(a(), b()),
            Op::Max(signed) => less(a(), signed, b()).select(b(), a()),
            Op::Abs => is_negative(a()).select(self.like(0).op(Op::Sub, a()), a()),
            Op::AddSat(false) => less(sum(), false, a()).select(self.like(u64::MAX), sum()),
            Op::SubSat(false) => less(a(), false, b()).select(self.like(0), difference()),
            Op::AddSat(true) => {
                is_negative(a().op(Op::Xor, sum()).op(Op::And, b().op(Op::Xor, sum()))).select(limit(), sum())
            }
            Op::SubSat(true) => is_negative(a().op(Op::Xor, b()).op(Op::And, a().op(Op::Xor, difference())))
                .select(limit(), difference()),
            Op::MulHigh(signed) => match Type::integer(2 * bits) {
                Some(wide) => {
                    a().to(wide, signed).op(Op::Mul, b().to(wide, signed)).by(Op::Shr(false), bits).to(ty, false)
                }
                None => high_product(a(), b(), signed),
            },
            Op::Mul24(_) => a().op(Op::Mul, b()),
            Op::Field(signed) => {
                let unused = || self.like(bits).op(Op::Sub, c());
                a().op(Op::Shl, unused().op(Op::Sub, b())).op(Op::Shr(signed), unused())
            }
            Op::Rotate => {
                let back = self.like(0).op(Op::Sub, b()).by(Op::And, bits - 1);
                a().op(Op::Shl, b().by(Op::And, bits - 1)).op(Op::Or, a().op(Op::Shr(false), back))
            }
            Op::Funnel => {
                let low = b().by(Op::Shr(false), 1).op(Op::Shr(false), c().not().by(Op::And, bits - 1));
                a().op(Op::Shl, c().by(Op::And, bits - 1)).op(Op::Or, low)
            }
            Op::Popcount if bits < 32 => a().to(Type::I32, false).apply(*op, []).to(ty, false),
            Op::LeadingZeros if bits < 32 => {
                a().to(Type::I32, false).apply(*op, []).by(Op::Sub, 32 - bits).to(ty, false)
            }
            Op::Popcount if bits == 64 => {
                let [high, low] = halves(a()).map(|half| half.apply(*op, []));
                high.op(Op::Add, low).to(ty, false)
            }
            Op::LeadingZeros if bits == 64 => {
                let [high, low] = halves(a());
                let is_short = high.clone().is(Relation::Equal, high.like(0));
                is_short.select(low.apply(*op, []).by(Op::Add, 32), high.apply(*op, [])).to(ty, false)
            }
            _ => return None,
        })
    }

    /// One lane of a vector, computed with no vector, for a language whose vectors have no arithmetic.
    pub(super) fn scalar(&self, lane: usize) -> Self {
        let first = || &self.operands[0];
        match &self.kind {
            Kind::Lanes(lanes) => first().scalar(lanes[lane]),
            Kind::Vector => self.operands[lane].clone(),
            Kind::Unpack => shifted(first().clone(), Op::Shr(false), lane as u64 * self.ty.bits()).to(self.ty, false),
            Kind::Pack => {
                let part =
                    |lane| shifted(first().scalar(lane).to(self.ty, false), Op::Shl, lane as u64 * first().ty.bits());
                (1..first().lanes).fold(part(0), |word, lane| word.op(Op::Or, part(lane)))
            }
            kind => {
                let operands = self.operands.iter().map(|operand| operand.scalar(lane)).collect();
                Self { ty: self.ty, lanes: 1, kind: kind.clone(), operands }
            }
        }
    }
}

pub(super) fn shifted(value: Expression, op: Op, by: u64) -> Expression {
    if by == 0 { value } else { value.by(op, by) }
}

/// The upper half of a 64-bit product, from the four products of halves.
fn high_product(a: Expression, b: Expression, signed: bool) -> Expression {
    let low = |x: &Expression| x.clone().by(Op::And, Type::I32.mask());
    let high = |x: &Expression| x.clone().by(Op::Shr(signed), 32);
    let first = high(&a).op(Op::Mul, low(&b)).op(Op::Add, low(&a).op(Op::Mul, low(&b)).by(Op::Shr(false), 32));
    let second = low(&a).op(Op::Mul, high(&b)).op(Op::Add, low(&first));
    high(&a).op(Op::Mul, high(&b)).op(Op::Add, high(&first)).op(Op::Add, high(&second))
}
