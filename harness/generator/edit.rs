//! Ways through a program, and the removal of what it no longer uses.

use std::collections::BTreeSet;

use super::evaluate::{Results, Undefined, evaluate};
use super::model::*;

impl Expression {
    /// Visits it, and then whatever operands it has by then.
    pub(super) fn visit(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        self.operands.iter_mut().for_each(|operand| operand.visit(visit));
    }
}

/// Visits a block, and then the blocks of whatever statements it has by then.
pub(super) fn visit_blocks(block: &mut Vec<Statement>, visit: &mut impl FnMut(&mut Vec<Statement>)) {
    visit(block);
    block.iter_mut().flat_map(|statement| &mut statement.blocks).for_each(|inner| visit_blocks(inner, visit));
}

impl Function {
    pub(super) fn visit_statements(&mut self, visit: &mut impl FnMut(&mut Statement)) {
        visit_blocks(&mut self.body, &mut |block| block.iter_mut().for_each(&mut *visit));
    }

    /// Uses come before the variables that they use.
    pub(super) fn visit_expressions(&mut self, visit: &mut impl FnMut(&mut Expression)) {
        self.result.iter_mut().for_each(|result| result.visit(visit));
        self.visit_statements(&mut |statement| statement.operands.iter_mut().for_each(|operand| operand.visit(visit)));
        self.variables.iter_mut().rev().flat_map(|variable| &mut variable.first).for_each(|first| first.visit(visit));
    }

    /// Visits each mention of a variable.
    fn visit_variables(&mut self, visit: &mut impl FnMut(&mut usize)) {
        self.visit_statements(&mut |statement| statement.action.variable().into_iter().for_each(&mut *visit));
        self.visit_expressions(&mut |expression| {
            if let Kind::Variable(variable) | Kind::Whole(variable) = &mut expression.kind {
                visit(variable);
            }
        });
    }

    fn visit_columns(&mut self, visit: &mut impl FnMut(&mut usize)) {
        self.visit_statements(&mut |statement| statement.action.column().into_iter().for_each(&mut *visit));
        self.visit_expressions(&mut |expression| {
            if let Kind::Load(column) | Kind::Uniform(column) = &mut expression.kind {
                visit(column);
            }
        });
    }
}

impl Action {
    /// The variable that it writes.
    pub(super) fn variable(&mut self) -> Option<&mut usize> {
        match self {
            Self::Set(variable) | Self::Loop(variable) | Self::Exchange(variable) | Self::Combine(_, variable) => {
                Some(variable)
            }
            _ => None,
        }
    }

    /// The column that it writes.
    pub(super) fn column(&mut self) -> Option<&mut usize> {
        if let Self::Store(column) | Self::Atomic(_, column) = self { Some(column) } else { None }
    }
}

impl Program {
    pub(super) fn kernel(&self) -> &Function {
        self.functions.last().expect("a program has a kernel")
    }

    /// The kernel's come first.
    pub(super) fn visit_expressions(&mut self, visit: &mut impl FnMut(&mut Expression)) {
        self.functions.iter_mut().rev().for_each(|function| function.visit_expressions(visit));
    }

    pub(super) fn visit_blocks(&mut self, visit: &mut impl FnMut(&mut Vec<Statement>)) {
        self.functions.iter_mut().rev().for_each(|function| visit_blocks(&mut function.body, visit));
    }

    /// Its results, if it is a program in every language, is defined, and leaves something to check.
    pub(super) fn results(&self) -> Result<Results, Undefined> {
        if !self.functions.iter().all(|function| jumps_are_in_loops(&function.body, false, false)) {
            return Err(Undefined("a jump is outside its loop"));
        }
        let results = evaluate(self)?;
        let is_idle = self.columns.iter().map(|column| &column.values).eq(&results.columns);
        if is_idle { Err(Undefined("it changes nothing")) } else { Ok(results) }
    }

    /// Drops the functions, parameters, variables and columns that nothing mentions.
    pub(super) fn tidy(&mut self) {
        while self.drop_functions() | (0..self.functions.len()).any(|function| self.drop_variables(function)) {}
        let Some(kernel) = self.functions.last_mut() else { return };
        let mut used = BTreeSet::new();
        kernel.visit_columns(&mut |column| _ = used.insert(*column));
        kernel.visit_columns(&mut |column| *column = used.range(..*column).count());
        keep(&mut self.columns, &used);
    }

    fn drop_functions(&mut self) -> bool {
        let mut used = BTreeSet::from([self.functions.len() - 1]);
        self.visit_expressions(&mut |call| {
            used.extend(if let Kind::Call(function) = call.kind { Some(function) } else { None })
        });
        self.visit_expressions(&mut |call| {
            if let Kind::Call(function) = &mut call.kind {
                *function = used.range(..*function).count();
            }
        });
        keep(&mut self.functions, &used)
    }

    fn drop_variables(&mut self, place: usize) -> bool {
        let (function, mut used) = (&mut self.functions[place], BTreeSet::new());
        function.visit_variables(&mut |variable| _ = used.insert(*variable));
        function.visit_variables(&mut |variable| *variable = used.range(..*variable).count());
        let has_dropped = keep(&mut function.variables, &used);
        if has_dropped {
            self.visit_expressions(&mut |call| _ = call.kind == Kind::Call(place) && keep(&mut call.operands, &used));
        }
        has_dropped
    }
}

/// Keeps the items at these places, and says whether there were others.
fn keep<T>(items: &mut Vec<T>, places: &BTreeSet<usize>) -> bool {
    let (before, mut place) = (items.len(), 0..);
    items.retain(|_| place.next().is_some_and(|place| places.contains(&place)));
    items.len() < before
}

/// Inside a switch, C's `break` would leave the switch.
fn jumps_are_in_loops(block: &[Statement], may_break: bool, may_continue: bool) -> bool {
    block.iter().all(|Statement { action, blocks, .. }| {
        let inside =
            |may_break, may_continue| blocks.iter().all(|inner| jumps_are_in_loops(inner, may_break, may_continue));
        match action {
            Action::Break => may_break,
            Action::Continue => may_continue,
            Action::Loop(_) => inside(true, true),
            Action::Switch => inside(false, may_continue),
            _ => inside(may_break, may_continue),
        }
    })
}
