//! A program, in no language. As in LLVM IR, an integer has no sign, and an operation says how it reads it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Type {
    pub const INTEGERS: [Self; 4] = [Self::I8, Self::I16, Self::I32, Self::I64];

    pub fn bits(self) -> u64 {
        [1, 8, 16, 32, 64, 32, 64][self as usize]
    }

    pub fn integer(bits: u64) -> Option<Self> {
        Self::INTEGERS.into_iter().find(|ty| ty.bits() == bits)
    }

    pub fn is_float(self) -> bool {
        self >= Self::F32
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub fn signed(self, value: u64) -> i64 {
        (value << (64 - self.bits())).cast_signed() >> (64 - self.bits())
    }
}

/// What [`super::evaluate`] says is all that an operation means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    /// With `true`, this and the following read their operands as signed.
    Shr(bool),
    Div(bool),
    Rem(bool),
    Min(bool),
    Max(bool),
    AddSat(bool),
    SubSat(bool),
    MulHigh(bool),
    /// The product of two 32-bit values that fit 24 bits.
    Mul24(bool),
    /// Of a value, an offset and a length.
    Field(bool),
    Abs,
    Rotate,
    /// The upper half of two joined values, shifted left by a third, modulo the width.
    Funnel,
    Popcount,
    LeadingZeros,
    Fma,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
}

impl Op {
    pub fn is_signed(self) -> bool {
        use Op::*;
        match self {
            Shr(signed) | Div(signed) | Rem(signed) | Min(signed) | Max(signed) | AddSat(signed) | SubSat(signed)
            | MulHigh(signed) | Mul24(signed) | Field(signed) => signed,
            other => other == Abs,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Equal,
    Unequal,
    Less(bool),
    AtMost(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Id {
    Local,
    Global,
    Group,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// In every lane. A float has the bits of an `f64`.
    Constant(u64),
    /// A scalar variable. With an operand, an element of an array, or by a constant a member of a structure.
    Variable(usize),
    /// A whole structure, which is passed to a function or copied.
    Whole(usize),
    /// The thread's own element of a column.
    Load(usize),
    /// The first element of a column that is never written.
    Uniform(usize),
    Id(Id),
    Op(Op),
    /// Converts each lane. With `true`, the integers on both sides are signed.
    Convert(bool),
    /// With several lanes, it is the condition of a choice between values of its operands' type.
    Compare(Relation),
    Select,
    Call(usize),
    /// A vector of its operands.
    Vector,
    /// These lanes of a vector.
    Lanes(Vec<usize>),
    /// The lanes of a vector as one integer, lowest first, and the reverse.
    Pack,
    Unpack,
    /// Its operand, whose values the evaluation records. It is never printed.
    Probe,
}

/// It has no side effect.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub ty: Type,
    pub lanes: usize,
    pub kind: Kind,
    pub operands: Vec<Expression>,
}

impl Expression {
    pub fn leaf(ty: Type, kind: Kind) -> Self {
        Self { ty, lanes: 1, kind, operands: Vec::new() }
    }

    pub fn constant(ty: Type, value: u64) -> Self {
        Self::leaf(ty, Kind::Constant(if ty.is_float() { value } else { value & ty.mask() }))
    }

    /// A constant of its type and lanes.
    pub fn like(&self, value: u64) -> Self {
        Self { lanes: self.lanes, ..Self::constant(self.ty, value) }
    }

    pub fn apply(self, op: Op, others: impl IntoIterator<Item = Self>) -> Self {
        let (ty, lanes) = (self.ty, self.lanes);
        Self { ty, lanes, kind: Kind::Op(op), operands: [self].into_iter().chain(others).collect() }
    }

    pub fn op(self, op: Op, other: Self) -> Self {
        self.apply(op, [other])
    }

    /// With a constant as the second operand.
    pub fn by(self, op: Op, value: u64) -> Self {
        let other = self.like(value);
        self.op(op, other)
    }

    pub fn not(self) -> Self {
        self.by(Op::Xor, u64::MAX)
    }

    pub fn wrapped(self, ty: Type, lanes: usize, kind: Kind) -> Self {
        Self { ty, lanes, kind, operands: vec![self] }
    }

    pub fn to(self, ty: Type, signed: bool) -> Self {
        // Narrowing an integer is the same with either sign.
        let (lanes, is_narrowing) = (self.lanes, ty < self.ty && !self.ty.is_float());
        if ty == self.ty { self } else { self.wrapped(ty, lanes, Kind::Convert(signed && !is_narrowing)) }
    }

    pub fn is(self, relation: Relation, other: Self) -> Self {
        Self { ty: Type::Bool, lanes: self.lanes, kind: Kind::Compare(relation), operands: vec![self, other] }
    }

    /// `yes` where this condition holds, and `no` elsewhere.
    pub fn select(self, yes: Self, no: Self) -> Self {
        Self { ty: yes.ty, lanes: yes.lanes, kind: Kind::Select, operands: vec![self, yes, no] }
    }

    pub fn lane(self, lane: usize) -> Self {
        let ty = self.ty;
        self.wrapped(ty, 1, Kind::Lanes(vec![lane]))
    }

    pub fn vector(operands: Vec<Self>) -> Self {
        Self { ty: operands[0].ty, lanes: operands.len(), kind: Kind::Vector, operands }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Gives a variable the first operand, or with a second the element at that index.
    Set(usize),
    /// Writes the thread's own element of a column.
    Store(usize),
    /// Combines the first operand with the element of a column that the second names. The order makes no difference.
    Atomic(Op, usize),
    /// Has two blocks.
    If,
    /// Runs the block whose place is the operand, or else the last.
    Switch,
    /// Counts this variable up from zero for as long as it is below the operand.
    Loop(usize),
    Break,
    Continue,
    Barrier,
    /// Gives a variable the first operand of the thread that the second names, through shared memory.
    Exchange(usize),
    /// Gives a variable the operands of all threads of the group, combined atomically in shared memory.
    Combine(Op, usize),
}

/// What an [`Action::Combine`] starts from.
pub const COMBINED_WITH: u64 = 0x5a5a_a5a5;

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub action: Action,
    pub operands: Vec<Expression>,
    pub blocks: Vec<Vec<Statement>>,
}

impl Statement {
    pub fn new(action: Action, operands: impl IntoIterator<Item = Expression>) -> Self {
        Self { action, operands: operands.into_iter().collect(), blocks: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Scalar,
    Array,
    Structure,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub form: Form,
    /// The type of each element or member.
    pub types: Vec<Type>,
    /// The first value of each, which may use earlier variables. A parameter has none.
    pub first: Vec<Expression>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// The parameters come first.
    pub variables: Vec<Variable>,
    pub body: Vec<Statement>,
    /// The kernel has none. Only the kernel uses columns, ids and barriers.
    pub result: Option<Expression>,
    pub is_inlined: bool,
}

impl Function {
    pub fn parameters(&self) -> usize {
        self.variables.iter().take_while(|variable| variable.first.is_empty()).count()
    }
}

/// A part of a buffer with one element for each thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub ty: Type,
    pub values: Vec<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// A function calls only those before it. The last is the kernel.
    pub functions: Vec<Function>,
    pub columns: Vec<Column>,
    pub groups: usize,
    /// In each group. It is a power of two.
    pub threads: usize,
}
