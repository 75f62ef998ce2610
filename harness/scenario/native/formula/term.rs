//! Formulas with their names looked up, and the machine that evaluates them.

use std::mem::{replace, swap};
use std::sync::Arc;

use super::functions::Function;
use super::value::{Evaluated, Operator, Value};
use super::{MAX_NESTING, too_deep};
use crate::job::Scalar;
use crate::scenario::number::{Type, mix};

/// The operations that the formulas of one case may take.
pub const MAX_OPERATIONS: u64 = if cfg!(fuzzing) { 1_000_000 } else { 1_000_000_000 };

#[derive(Debug)]
pub struct Term {
    pub kind: Kind,
    parts: Box<[Term]>,
    /// The most operations that evaluating it takes, apart from loops whose length varies.
    pub cost: u64,
    /// How many of its loops vary in length.
    varying: u8,
    /// Whether such a loop lies inside another loop.
    nests: bool,
    height: usize,
}

#[derive(Debug)]
pub enum Kind {
    Constant(Value),
    /// `i`.
    Element,
    /// A parameter or a loop's variable. Nothing recurses, so each has a slot of its own.
    Variable(usize),
    Operator(Operator),
    Function(Function),
    /// Gives bits that depend only on this salt and on `i`.
    Entropy(u64),
    Choose,
    List,
    /// The elements of an argument.
    Array(Scalar, Box<[u8]>),
    Index,
    Length,
    /// A `let`, with the parts as its parameters from slot `first` on.
    Named {
        body: Arc<Term>,
        first: usize,
    },
    /// The parts are `from`, `to`, `first` and `next`. The counter is in this slot, and the accumulator in the next.
    Fold(usize),
}

impl Term {
    pub fn leaf(kind: Kind) -> Self {
        Self { kind, parts: Box::default(), cost: 1, varying: 0, nests: false, height: 1 }
    }

    /// A term, which is worked out at once if its parts are constant.
    pub fn new(kind: Kind, parts: Vec<Self>) -> Result<Self, String> {
        let costs = parts.iter().map(|part| part.cost);
        let (mut cost, mut height) = (costs.clone().fold(0, u64::saturating_add), 0);
        match &kind {
            Kind::List => cost = costs.max().unwrap_or(0),
            Kind::Named { body, .. } => (cost, height) = (cost.saturating_add(body.cost), body.height),
            Kind::Fold(_) => {
                cost = cost.saturating_add(fixed_rounds(&parts).unwrap_or(0).saturating_mul(parts[3].cost))
            }
            _ => {}
        }
        let height = 1 + parts.iter().map(|part| part.height).fold(height, usize::max);
        if height > MAX_NESTING {
            return Err(too_deep());
        }
        let pure =
            matches!(kind, Kind::Operator(_) | Kind::Function(_)) && parts.iter().all(|part| part.constant().is_some());
        let (varying, nests) = match &kind {
            Kind::Named { body, .. } => (body.varying, body.nests),
            Kind::Fold(_) => (fixed_rounds(&parts).is_none().into(), parts[3].varies()),
            _ => (0, false),
        };
        let varying = parts.iter().map(|part| part.varying).fold(varying, u8::saturating_add);
        let nests = nests || parts.iter().any(|part| part.nests);
        let term = Self { kind, parts: parts.into(), cost: cost.saturating_add(1), varying, nests, height };
        // An error is kept for later: it may lie in a branch that no element takes.
        let value = if pure { Machine::default().evaluate(&term).ok() } else { None };
        Ok(value.map_or(term, |value| Self::leaf(Kind::Constant(value))))
    }

    pub fn constant(&self) -> Option<&Value> {
        if let Kind::Constant(value) = &self.kind { Some(value) } else { None }
    }

    fn varies(&self) -> bool {
        self.varying > 0
    }
}

/// Which varying loops a count takes in. Each takes in those before it, and is slower.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Loops {
    Outer,
    /// Those inside another loop.
    Nested,
    /// Those that depend on the result of another varying loop, which must be evaluated for that.
    Dependent,
}

fn rounds(from: i128, to: i128) -> u64 {
    u64::try_from(to.saturating_sub(from).max(0)).unwrap_or(u64::MAX)
}

/// How often a loop with constant bounds goes round.
fn fixed_rounds(parts: &[Term]) -> Option<u64> {
    Some(rounds(parts[0].constant()?.int().ok()?, parts[1].constant()?.int().ok()?))
}

#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// `i`, where there is one.
    pub element: Option<usize>,
    pub slots: Vec<Value>,
    pub spent: u64,
    /// What was evaluated only for a count. It has the same limit, apart from `spent`.
    pub spent_counting: u64,
}

impl Machine {
    /// Accounts for work before it is done, so that too much is refused at once.
    pub fn spend(&mut self, operations: u64) -> Result<(), String> {
        self.spent = self.spent.saturating_add(operations);
        if self.spent > MAX_OPERATIONS {
            return Err(format!("the formulas take more than the limit of {MAX_OPERATIONS} operations"));
        }
        Ok(())
    }

    pub fn evaluate(&mut self, term: &Term) -> Evaluated {
        let parts = &*term.parts;
        match &term.kind {
            Kind::Constant(value) => Ok(value.clone()),
            Kind::Element => Ok(Value::Int(self.element()? as i128)),
            Kind::Variable(slot) => Ok(self.slots[*slot].clone()),
            Kind::Operator(operator) => operator.apply(&self.evaluate(&parts[0])?, &self.evaluate(&parts[1])?),
            Kind::Function(function) => self.call(*function, parts),
            Kind::Entropy(salt) => Ok(Value::Int(mix(salt ^ mix(self.element()? as u64)).into())),
            Kind::Fold(slot) => self.fold(*slot, parts),
            Kind::Length => self.length(&parts[0]),
            Kind::Array(scalar, bytes) if bytes.len() == scalar.size() => Ok(read(*scalar, bytes, 0)),
            Kind::Array(..) | Kind::List => Err("a list needs an index, such as `[i]`".into()),
            Kind::Choose | Kind::Index | Kind::Named { .. } => match self.select(term)? {
                Selected::Term(term) => self.evaluate(term),
                Selected::Value(value) => Ok(value),
            },
        }
    }

    /// Refuses `term` if its varying loops would pass the limit for these values of `i`, and otherwise gives what would
    /// be spent by then. The quickest count comes first.
    pub fn count(&mut self, term: &Term, elements: impl Iterator<Item = Option<usize>> + Clone) -> Result<u64, String> {
        let (before, mut after) = (self.spent, self.spent);
        let counts = [(Loops::Outer, term.varies()), (Loops::Nested, term.nests), (Loops::Dependent, term.varying > 1)];
        for (loops, _) in counts.into_iter().filter(|&(_, applies)| applies) {
            for element in elements.clone() {
                self.element = element;
                self.count_loops(term, loops)?;
            }
            after = replace(&mut self.spent, before);
        }
        Ok(after)
    }

    /// Spends what the varying loops of `term` would, without working out their results. It leaves out those that
    /// depend on the accumulator of a loop around them, which [`Self::evaluate`] still counts.
    fn count_loops(&mut self, term: &Term, loops: Loops) -> Result<(), String> {
        let parts = &*term.parts;
        let before = match &term.kind {
            _ if !term.varies() => return Ok(()),
            Kind::Fold(_) => &parts[..3],
            Kind::Choose => &parts[..1],
            // Only one of its elements is evaluated.
            Kind::List => &[],
            _ => parts,
        };
        before.iter().try_for_each(|part| self.count_loops(part, loops))?;
        let chosen = match &term.kind {
            Kind::Fold(slot) => return self.count_rounds(*slot, parts, loops),
            Kind::Choose => self.known(&parts[0], loops).truth().ok().map(|holds| &parts[if holds { 1 } else { 2 }]),
            Kind::Named { body, first } => {
                let values: Vec<_> = parts.iter().map(|part| self.known(part, loops)).collect();
                self.slots[*first..][..values.len()].clone_from_slice(&values);
                Some(&**body)
            }
            Kind::Index => {
                let list = if let Kind::Named { body, .. } = &parts[0].kind { body } else { &parts[0] };
                let index = self.known(&parts[1], loops).int().ok().filter(|_| matches!(list.kind, Kind::List));
                index.and_then(|index| list.parts.get(usize::try_from(index).ok()?))
            }
            _ => None,
        };
        chosen.map_or(Ok(()), |term| self.count_loops(term, loops))
    }

    fn count_rounds(&mut self, slot: usize, parts: &[Term], loops: Loops) -> Result<(), String> {
        let (Ok(from), Ok(to)) = (self.known(&parts[0], loops).int(), self.known(&parts[1], loops).int()) else {
            return Ok(());
        };
        if fixed_rounds(parts).is_none() {
            self.spend(rounds(from, to).saturating_mul(parts[3].cost))?;
        }
        (from..if loops >= Loops::Nested && parts[3].varies() { to } else { from }).try_for_each(|counter| {
            (self.slots[slot], self.slots[slot + 1]) = (Value::Int(counter), Value::Any);
            self.count_loops(&parts[3], loops)
        })
    }

    /// The value of a term whose own loops have been counted, or `any` if this count does not work it out.
    fn known(&mut self, term: &Term, loops: Loops) -> Value {
        if term.varies() && loops < Loops::Dependent {
            return Value::Any;
        }
        swap(&mut self.spent, &mut self.spent_counting);
        let value = self.evaluate(term).unwrap_or(Value::Any);
        swap(&mut self.spent, &mut self.spent_counting);
        value
    }

    fn element(&self) -> Result<usize, String> {
        match self.element {
            Some(element) => Ok(element),
            None => Err("`i` and `random` only have a value in the elements of an argument".into()),
        }
    }

    /// Follows names, choices and indices to the term that they stand for, which may be a list.
    fn select<'t>(&mut self, term: &'t Term) -> Result<Selected<'t>, String> {
        let parts = &*term.parts;
        match &term.kind {
            Kind::Named { body, first } => {
                if !parts.is_empty() {
                    let values = parts.iter().map(|part| self.evaluate(part)).collect::<Result<Vec<_>, _>>()?;
                    self.slots[*first..][..values.len()].clone_from_slice(&values);
                }
                self.select(body)
            }
            Kind::Choose => match self.evaluate(&parts[0])? {
                Value::Any => Ok(Selected::Value(Value::Any)),
                condition => self.select(&parts[if condition.truth()? { 1 } else { 2 }]),
            },
            Kind::Index => {
                let index = match self.evaluate(&parts[1])? {
                    Value::Any => return Ok(Selected::Value(Value::Any)),
                    index => index.int()?,
                };
                let (list, length) = self.list(&parts[0])?;
                if index < 0 || index >= length as i128 {
                    return Err(format!("index {index} is outside a list of {length}"));
                }
                match &list.kind {
                    Kind::Array(scalar, bytes) => Ok(Selected::Value(read(*scalar, bytes, index as usize))),
                    _ => self.select(&list.parts[index as usize]),
                }
            }
            _ => Ok(Selected::Term(term)),
        }
    }

    fn list<'t>(&mut self, term: &'t Term) -> Result<(&'t Term, usize), String> {
        match self.select(term)? {
            Selected::Term(list @ Term { kind: Kind::List, .. }) => Ok((list, list.parts.len())),
            Selected::Term(list @ Term { kind: Kind::Array(scalar, bytes), .. }) => {
                Ok((list, bytes.len() / scalar.size()))
            }
            _ => Err("only a list or an argument has elements".into()),
        }
    }

    fn length(&mut self, term: &Term) -> Evaluated {
        Ok(Value::Int(self.list(term)?.1 as i128))
    }

    fn call(&mut self, function: Function, parts: &[Term]) -> Evaluated {
        let mut values = [Value::Any, Value::Any, Value::Any];
        for (at, part) in parts.iter().enumerate() {
            match self.evaluate(part)? {
                Value::Any => return Ok(Value::Any),
                value => values[at] = value,
            }
        }
        function.apply(&values)
    }

    fn fold(&mut self, slot: usize, parts: &[Term]) -> Evaluated {
        let (from, to) = (self.evaluate(&parts[0])?.int()?, self.evaluate(&parts[1])?.int()?);
        if fixed_rounds(parts).is_none() {
            self.spend(rounds(from, to).saturating_mul(parts[3].cost))?;
        }
        let mut accumulator = self.evaluate(&parts[2])?;
        for counter in from..to {
            (self.slots[slot], self.slots[slot + 1]) = (Value::Int(counter), accumulator);
            accumulator = self.evaluate(&parts[3])?;
        }
        Ok(accumulator)
    }
}

enum Selected<'t> {
    Term(&'t Term),
    Value(Value),
}

fn read(scalar: Scalar, bytes: &[u8], index: usize) -> Value {
    Type::from(scalar).decode(scalar.element(bytes, index).into()).into()
}
