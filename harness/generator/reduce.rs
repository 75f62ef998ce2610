//! Makes a program smaller while it keeps failing. Only programs that are still defined are tried.

use std::collections::HashMap;

use super::evaluate::evaluate;
use super::model::*;
use crate::input::digest;

/// `fails` is asked about each smaller program, and gives `None` when it is time to stop.
pub fn reduce(program: Program, fails: &mut dyn FnMut(&Program) -> Option<bool>) -> Program {
    let mut reducer = Reducer { best: program, fails, answers: HashMap::new() };
    let mut rounds = || {
        loop {
            let before = size(&reducer.best);
            reducer.statements()?;
            reducer.threads()?;
            reducer.blocks()?;
            reducer.expressions()?;
            reducer.variables()?;
            if size(&reducer.best) == before {
                return Some(());
            }
        }
    };
    rounds();
    reducer.best
}

struct Reducer<'a> {
    best: Program,
    fails: &'a mut dyn FnMut(&Program) -> Option<bool>,
    /// By the digest of each program that was tried.
    answers: HashMap<String, bool>,
}

/// Every step lowers it, so the reduction ends.
fn size(program: &Program) -> usize {
    let (mut program, mut size) = (program.clone(), program.groups + program.threads);
    program.visit_expressions(&mut |expression| {
        size += match expression.kind {
            Kind::Constant(0) => 1,
            Kind::Constant(_) => 2,
            Kind::Uniform(_) => 3,
            Kind::Load(_) | Kind::Id(_) => 4,
            _ => 5,
        };
    });
    program.visit_blocks(&mut |block| size += 1 + 8 * block.len());
    size + program.functions.iter().flat_map(|function| &function.variables).map(|it| 8 + it.types.len()).sum::<usize>()
}

/// A copy of `program` in which `edit` has been given the statement at `place`, with its block. `None` past the last.
fn at_statement(program: &Program, place: usize, edit: impl FnOnce(&mut Vec<Statement>, usize)) -> Option<Program> {
    let (mut edited, mut edit, mut left) = (program.clone(), Some(edit), place);
    edited.visit_blocks(&mut |block| match edit.take_if(|_| left < block.len()) {
        Some(edit) => edit(block, left),
        None => left = left.saturating_sub(block.len()),
    });
    edit.is_none().then_some(edited)
}

/// The same for an expression, which it also returns as it was.
fn at_expression(program: &Program, place: usize, edit: impl FnOnce(&mut Expression)) -> Option<(Program, Expression)> {
    let (mut edited, mut edit, mut places, mut was) = (program.clone(), Some(edit), 0.., None);
    edited.visit_expressions(&mut |expression| {
        if let Some(edit) = edit.take_if(|_| places.next() == Some(place)) {
            was = Some(expression.clone());
            edit(expression);
        }
    });
    Some((edited, was?))
}

impl Reducer<'_> {
    /// Keeps `candidate` if it is smaller, defined, and fails.
    fn attempt(&mut self, mut candidate: Program) -> Option<bool> {
        candidate.tidy();
        if size(&candidate) >= size(&self.best) || !has_valid_indices(&mut candidate) || candidate.results().is_err() {
            return Some(false);
        }
        let key = digest(format!("{candidate:?}"));
        let fails = if let Some(&known) = self.answers.get(&key) { known } else { (self.fails)(&candidate)? };
        self.answers.insert(key, fails);
        if fails {
            self.best = candidate;
        }
        Some(fails)
    }

    fn first_of(&mut self, candidates: impl IntoIterator<Item = Program>) -> Option<bool> {
        for candidate in candidates {
            if self.attempt(candidate)? {
                return Some(true);
            }
        }
        Some(false)
    }

    /// Leaves out ever shorter runs of statements, from the end, since outputs come last and need what is before them.
    fn statements(&mut self) -> Option<()> {
        let mut number = 0;
        loop {
            let edited = |program: &Program, edit: &mut dyn FnMut(&mut Vec<Statement>)| {
                let (mut edited, mut numbers) = (program.clone(), 0..);
                edited.visit_blocks(&mut |block| _ = (numbers.next() == Some(number)).then(|| edit(block)));
                edited
            };
            let mut length = None;
            edited(&self.best, &mut |block| length = Some(block.len()));
            let Some(mut length) = length else { return Some(()) };
            let mut width = length;
            while width > 0 {
                let mut end = length;
                while end > 0 {
                    let start = end.saturating_sub(width);
                    let mut without =
                        |block: &mut Vec<Statement>| _ = block.drain(start.min(block.len())..end.min(block.len()));
                    if self.attempt(edited(&self.best, &mut without))? {
                        length -= end - start;
                    }
                    end = start;
                }
                width = if width == 1 { 0 } else { width.min(length).div_ceil(2) };
            }
            number += 1;
        }
    }

    /// Puts something simpler in the place of a statement, such as one of its blocks.
    fn blocks(&mut self) -> Option<()> {
        let mut place = 0;
        loop {
            let mut simpler = Vec::new();
            if at_statement(&self.best, place, |block, at| simpler = replacements(&block[at])).is_none() {
                return Some(());
            }
            let replaced = |with| at_statement(&self.best, place, |block, at| _ = block.splice(at..=at, with));
            let forwarded = at_statement(&self.best, place, forward);
            let candidates: Vec<_> = simpler.into_iter().filter_map(replaced).chain(forwarded).collect();
            place += usize::from(!self.first_of(candidates)?);
        }
    }

    /// Keeps one group, and half of its threads.
    fn threads(&mut self) -> Option<()> {
        while self.best.groups * self.best.threads > 1 {
            let Program { groups, threads, .. } = self.best;
            let (kept, parts) = if groups > 1 { (threads, groups) } else { (threads / 2, 2) };
            let part = |part: usize| {
                let mut smaller = Program { groups: 1, threads: kept, ..self.best.clone() };
                for Column { values, .. } in &mut smaller.columns {
                    *values = values[part * kept..][..kept].to_vec();
                }
                // A uniform value comes from the first thread, which may be gone.
                let mut firsts = HashMap::new();
                smaller.visit_expressions(&mut |expression| {
                    let count = self.best.columns.len() + firsts.len();
                    if let Kind::Uniform(column) = &mut expression.kind {
                        *column = *firsts.entry(*column).or_insert(count);
                    }
                });
                let mut firsts = Vec::from_iter(firsts);
                firsts.sort_by_key(|(_, new)| *new);
                let first_of = |old: &Column| Column { ty: old.ty, values: vec![old.values[0]; kept] };
                smaller.columns.extend(firsts.iter().map(|(old, _)| first_of(&self.best.columns[*old])));
                smaller
            };
            if !self.first_of(Vec::from_iter((0..parts).map(part)))? {
                break;
            }
        }
        Some(())
    }

    /// From the outside in, puts in the place of each expression its values, or one of its operands.
    fn expressions(&mut self) -> Option<()> {
        let mut place = 0;
        while let Some((probed, old)) =
            at_expression(&self.best, place, |it| *it = it.clone().wrapped(it.ty, it.lanes, Kind::Probe))
        {
            let with =
                |new: &Expression| at_expression(&self.best, place, |it| it.clone_from(new)).map(|(edited, _)| edited);
            let mut candidates = Vec::new();
            if old.lanes == 1 && !matches!(old.kind, Kind::Whole(_) | Kind::Constant(_)) {
                let values = evaluate(&probed).map(|results| results.probed).unwrap_or_default();
                let usual = values.iter().flatten().next().copied().unwrap_or(0);
                candidates.extend(with(&old.like(usual)));
                let is_in_kernel = probed.kernel() != self.best.kernel();
                let kinds = [Kind::Uniform, Kind::Load]
                    .into_iter()
                    .filter(|_| is_in_kernel && Type::INTEGERS.contains(&old.ty));
                let is_uniform = values.iter().flatten().all(|value| *value == usual);
                for kind in kinds.skip(usize::from(!is_uniform)).filter(|_| !values.is_empty()) {
                    let mut loading = with(&Expression::leaf(old.ty, kind(self.best.columns.len())))?;
                    loading
                        .columns
                        .push(Column { ty: old.ty, values: values.iter().map(|it| it.unwrap_or(usual)).collect() });
                    candidates.push(loading);
                }
            }
            candidates.extend(substitutes(&old).iter().filter_map(with));
            place += usize::from(!self.first_of(candidates)?);
        }
        Some(())
    }

    /// Puts the first value of a variable where it is read, or shortens it.
    fn variables(&mut self) -> Option<()> {
        let places = |program: &Program| -> Vec<_> {
            let functions = program.functions.iter().enumerate();
            functions
                .flat_map(|(function, it)| {
                    (it.parameters()..it.variables.len()).map(move |variable| (function, variable))
                })
                .collect()
        };
        for (function, place) in places(&self.best).into_iter().rev() {
            let Some(variable) = self.best.functions.get(function).and_then(|it| it.variables.get(place)).cloned()
            else {
                continue;
            };
            let mut inlined = self.best.clone();
            inlined.functions[function].visit_expressions(&mut |read| {
                let element = match read.operands.first().map(|index| &index.kind) {
                    Some(Kind::Constant(element)) => variable.first.get(*element as usize),
                    Some(_) => None,
                    None => variable.first.first(),
                };
                if let Some(first) = element.filter(|_| read.kind == Kind::Variable(place)) {
                    read.clone_from(first);
                }
            });
            let shortened = [2, variable.first.len().div_ceil(2)]
                .into_iter()
                .filter(|_| variable.form == Form::Array)
                .map(|length| {
                    let mut shortened = self.best.clone();
                    let array = &mut shortened.functions[function].variables[place];
                    array.first.truncate(length);
                    array.types.truncate(length);
                    shortened
                });
            self.first_of(Vec::from_iter([inlined].into_iter().chain(shortened)))?;
        }
        Some(())
    }
}

/// Drops an assignment to a scalar, and puts its value where the rest of the block reads that.
fn forward(block: &mut Vec<Statement>, at: usize) {
    let Statement { action, operands, .. } = block[at].clone();
    let (Action::Set(variable), [value]) = (action, &operands[..]) else { return };
    fn substitute(expression: &mut Expression, variable: usize, value: &Expression) {
        if expression.kind == Kind::Variable(variable) && expression.operands.is_empty() {
            return expression.clone_from(value);
        }
        expression.operands.iter_mut().for_each(|operand| substitute(operand, variable, value));
    }
    block.remove(at);
    block[at..].iter_mut().flat_map(|it| &mut it.operands).for_each(|operand| substitute(operand, variable, value));
}

/// What may stand in the place of a statement.
fn replacements(statement: &Statement) -> Vec<Vec<Statement>> {
    let Statement { action, operands, blocks } = statement;
    let mut all: Vec<_> = blocks.iter().filter(|block| !block.is_empty()).cloned().collect();
    match *action {
        Action::Exchange(variable) | Action::Combine(_, variable) => {
            let (set, barrier) =
                (Statement::new(Action::Set(variable), [operands[0].clone()]), Statement::new(Action::Barrier, []));
            all.extend([vec![set.clone()], vec![barrier.clone()], vec![set, barrier]]);
        }
        Action::Atomic(_, column) => all.push(vec![Statement::new(Action::Store(column), [operands[0].clone()])]),
        Action::Switch if blocks.len() > 2 => all.extend((0..blocks.len()).rev().map(|place| {
            let mut fewer = statement.clone();
            fewer.blocks.remove(place);
            vec![fewer]
        })),
        _ => {}
    }
    all
}

/// What may stand in the place of an expression, besides its values.
fn substitutes(old: &Expression) -> Vec<Expression> {
    let is_value = |it: &&Expression| !matches!(it.kind, Kind::Whole(_));
    let inner = old.operands.iter().chain(old.operands.iter().flat_map(|operand| &operand.operands)).filter(is_value);
    let mut all: Vec<_> = inner.filter(|it| (it.ty, it.lanes) == (old.ty, old.lanes)).cloned().collect();
    match old.kind {
        Kind::Lanes(_) | Kind::Pack if old.lanes == 1 => all.push(old.scalar(0)),
        Kind::Constant(_) => all.push(old.like(0)),
        _ => {}
    }
    all
}

/// Whether each constant index, even in code that never runs, names an element or member of the type that it is used as.
fn has_valid_indices(program: &mut Program) -> bool {
    program.functions.iter_mut().all(|function| {
        let (variables, mut accesses) = (function.variables.clone(), Vec::new());
        function.visit_expressions(&mut |read| {
            if let (Kind::Variable(variable), Some(index)) = (&read.kind, read.operands.first()) {
                accesses.push((*variable, index.kind.clone(), read.ty));
            }
        });
        function.visit_statements(&mut |write| {
            if let (Action::Set(variable), [value, index]) = (write.action, &write.operands[..]) {
                accesses.push((variable, index.kind.clone(), value.ty));
            }
        });
        accesses.into_iter().all(|(variable, index, ty)| match index {
            Kind::Constant(place) => variables[variable].types.get(place as usize) == Some(&ty),
            _ => variables[variable].form == Form::Array,
        })
    })
}
