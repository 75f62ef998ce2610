//! What a small program is made of, which tells findings apart and lets later programs avoid one.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Random;
use super::model::*;

/// A set of constructs, each as `family/detail`, such as `divide/Div(true).I32`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape(BTreeSet<String>);

/// The family that says nothing of a bug's cause, since nearly every program has it.
const PLAIN: &str = "plain";
/// The others, from the one that says most to the one that says least.
const FAMILIES: &str =
    "barrier atomic call aggregate loop branch float vector divide saturate count rotate extreme multiply select shift";

fn of_expression(expression: &Expression) -> Option<String> {
    use Op::*;
    let family = match &expression.kind {
        Kind::Op(_) if expression.ty.is_float() => "float",
        Kind::Convert(_) if expression.ty.is_float() || expression.operands[0].ty.is_float() => "float",
        Kind::Op(Mul | Mul24(_) | MulHigh(_)) => "multiply",
        Kind::Op(Div(_) | Rem(_)) => "divide",
        Kind::Op(Shl | Shr(_) | Field(_)) => "shift",
        Kind::Op(Rotate | Funnel) => "rotate",
        Kind::Op(Min(_) | Max(_) | Abs) => "extreme",
        Kind::Op(AddSat(_) | SubSat(_)) => "saturate",
        Kind::Op(Popcount | LeadingZeros) => "count",
        Kind::Op(_) | Kind::Convert(_) | Kind::Compare(_) => PLAIN,
        Kind::Select => "select",
        Kind::Call(_) => return Some("call/Call".into()),
        Kind::Variable(_) if !expression.operands.is_empty() => return Some(format!("aggregate/{:?}", expression.ty)),
        Kind::Lanes(_) => return Some(format!("vector/Lanes.{:?}", expression.ty)),
        Kind::Vector | Kind::Pack | Kind::Unpack => "vector",
        _ => return None,
    };
    let operand = expression.operands.last().filter(|it| it.ty != expression.ty).map(|it| format!(".{:?}", it.ty));
    let lanes = if expression.lanes > 1 { "s" } else { "" };
    Some(format!("{family}/{:?}{}.{:?}{lanes}", expression.kind, operand.unwrap_or_default(), expression.ty))
}

fn of_statement(statement: &Statement) -> Option<String> {
    Some(match statement.action {
        Action::If => "branch/If".into(),
        Action::Switch => "branch/Switch".into(),
        Action::Loop(_) => "loop/Loop".into(),
        Action::Break | Action::Continue => format!("loop/{:?}", statement.action),
        Action::Barrier | Action::Exchange(_) | Action::Combine(..) => "barrier/Barrier".into(),
        Action::Atomic(op, _) => format!("atomic/{op:?}"),
        Action::Set(_) | Action::Store(_) => return None,
    })
}

impl Shape {
    pub fn of(program: &Program) -> Self {
        let (mut visited, mut constructs) = (program.clone(), BTreeSet::new());
        visited.visit_expressions(&mut |expression| constructs.extend(of_expression(expression)));
        visited.visit_blocks(&mut |block| constructs.extend(block.iter().filter_map(of_statement)));
        Self(constructs)
    }

    /// The families of its constructs, such as `divide` and `shift`, the most telling first.
    pub fn families(&self) -> Vec<&'static str> {
        let has = |family: &&str| self.0.iter().any(|construct| construct.split('/').next() == Some(*family));
        FAMILIES.split(' ').filter(has).collect()
    }

    /// Whether two reduced programs are likely to show one bug: they have the same telling construct, and one has no
    /// kind of construct that the other lacks.
    pub fn is_like(&self, other: &Self) -> bool {
        let (own, theirs) = (self.families(), other.families());
        let is_within = |a: &[&str], b: &[&str]| a.iter().all(|family| b.contains(family));
        own.first() == theirs.first() && (is_within(&own, &theirs) || is_within(&theirs, &own))
    }

    /// For each of `shapes` that `program` has whole, takes one of its constructs out. Another program keeps that one
    /// and loses another, so each is still tested, unless it is all that the shape has.
    pub fn avoid(shapes: &[Self], program: &mut Program, random: &mut Random) {
        let mut present = if shapes.is_empty() { Self::default() } else { Self::of(program) };
        for shape in shapes {
            let mut choices = Vec::from_iter(&shape.0);
            while !choices.is_empty() && shape.0.is_subset(&present.0) {
                let construct = choices.swap_remove(random.below(choices.len()));
                let edited = without(program, construct);
                // The construct may have been what kept another one defined.
                if edited.results().is_ok() {
                    *program = edited;
                    present.0.remove(construct);
                }
            }
        }
    }
}

fn without(program: &Program, construct: &str) -> Program {
    let mut edited = program.clone();
    edited
        .visit_blocks(&mut |block| block.retain(|statement| of_statement(statement).is_none_or(|it| it != construct)));
    edited.visit_expressions(&mut |expression| {
        while of_expression(expression).is_some_and(|it| it == construct) {
            let is_alike = |it: &&Expression| {
                (it.ty, it.lanes) == (expression.ty, expression.lanes) && !matches!(it.kind, Kind::Whole(_))
            };
            let one = if expression.ty.is_float() { 1f64.to_bits() } else { 1 };
            *expression = match expression.operands.iter().find(is_alike) {
                // The lanes of a condition must come from a comparison.
                None if expression.ty == Type::Bool && expression.lanes > 1 => return,
                alike => alike.cloned().unwrap_or_else(|| expression.like(one)),
            };
        }
    });
    edited.tidy();
    edited
}
