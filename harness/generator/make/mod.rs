//! The program that a seed names: its features, variables and statements.

mod idioms;
mod values;

use super::Random;
use super::model::*;
use idioms::Idiom;

/// What a column holds where nothing has written it.
const UNWRITTEN: u64 = 0xa5a5_a5a5_a5a5_a5a5;
/// A longer program takes a driver far longer to compile, and shows no more.
const MOST_STATEMENTS: usize = 150;
const ATOMICS: [Op; 8] = [Op::Add, Op::Add, Op::And, Op::Or, Op::Xor, Op::Min(false), Op::Max(false), Op::Add];

/// A kind of statement or variable that only some programs have.
#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Branches,
    Switches,
    Loops,
    Arrays,
    Structures,
    Calls,
    Barriers,
    Atomics,
    /// Columns that are both read and written.
    Memory,
}

/// What the generator knows of a variable.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Any,
    /// It is the same in all threads of a group.
    Uniform,
    /// A loop's counter, which only that loop writes. It is uniform if this is true.
    Counter(bool),
}

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Place {
    depth: usize,
    /// Whether all threads of a group are here together.
    is_converged: bool,
    may_break: bool,
    may_continue: bool,
    /// Whether the innermost loop may hold a barrier, so that all threads must leave it together.
    jumps_together: bool,
}

struct Maker {
    random: Random,
    program: Program,
    types: Vec<Type>,
    idioms: Vec<Idiom>,
    features: Vec<Feature>,
    /// The function that is being made, and the role of each of its variables.
    function: Function,
    roles: Vec<Role>,
    is_kernel: bool,
    /// The columns that are never written, and those that are read and written.
    inputs: Vec<usize>,
    cells: Vec<usize>,
    /// Whether the expression that is being made must be uniform.
    is_uniform: bool,
}

/// It is the same on every machine.
pub fn program(seed: u64) -> Program {
    let mut random = Random::new(seed);
    let is_short = |program: &mut Program| {
        let mut statements = 0;
        program.visit_blocks(&mut |block| statements += block.len());
        statements <= MOST_STATEMENTS
    };
    // Every operation is guarded, so a program is refused only if it is too long or runs too long.
    loop {
        let mut program = candidate(random.bits());
        if is_short(&mut program) && program.results().is_ok() {
            return program;
        }
    }
}

pub(super) fn candidate(seed: u64) -> Program {
    use Feature::*;
    let mut random = Random::new(seed);
    let types = Type::INTEGERS.into_iter().filter(|&ty| ty == Type::I32 || random.chance(55)).collect();
    // A program with few idioms has many of each, and combines them in more ways.
    let share = random.pick(&[15, 30, 60]);
    let mut idioms: Vec<_> = Idiom::ALL.into_iter().filter(|_| random.chance(share)).collect();
    idioms.push(random.pick(&Idiom::ALL));
    let share = random.pick(&[0, 35, 35, 70]);
    let all = [Branches, Switches, Loops, Arrays, Structures, Calls, Barriers, Atomics, Memory];
    let features = all.into_iter().filter(|_| random.chance(share)).collect();
    let (groups, threads) = random.pick(&[(1, 64), (1, 64), (2, 64), (1, 128), (4, 16)]);
    let program = Program { groups, threads, ..Program::default() };
    let (function, roles, inputs, cells, is_kernel, is_uniform) = Default::default();
    let mut maker =
        Maker { random, program, types, idioms, features, function, roles, is_kernel, inputs, cells, is_uniform };
    for _ in 0..if maker.has(Calls) { 1 + maker.random.below(3) } else { 0 } {
        maker.function();
    }
    maker.kernel();
    maker.program.tidy();
    maker.program
}

impl Maker {
    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn ty(&mut self) -> Type {
        self.random.pick(&self.types)
    }

    fn column(&mut self, ty: Type, is_random: bool) -> usize {
        let count = self.program.groups * self.program.threads;
        let values =
            (0..count).map(|_| if is_random { self.random.value(ty) } else { UNWRITTEN & ty.mask() }).collect();
        self.program.columns.push(Column { ty, values });
        self.program.columns.len() - 1
    }

    fn variable(&mut self, form: Form, types: Vec<Type>, role: Role, depth: Option<usize>) -> usize {
        let first = depth.iter().flat_map(|&depth| types.iter().map(move |&ty| (ty, depth)));
        let first = first.map(|(ty, depth)| self.expression(ty, depth, role == Role::Uniform)).collect();
        self.function.variables.push(Variable { form, types, first });
        self.roles.push(role);
        self.roles.len() - 1
    }

    /// The members of a structure: often those of one that exists, so that it can be copied or passed.
    fn members(&mut self) -> Vec<Type> {
        let variables = self.program.functions.iter().chain([&self.function]).flat_map(|function| &function.variables);
        let known: Vec<_> = variables.filter(|it| it.form == Form::Structure).map(|it| it.types.clone()).collect();
        if !known.is_empty() && self.random.chance(80) {
            return self.random.pick(&known);
        }
        (0..2 + self.random.below(4)).map(|_| self.ty()).collect()
    }

    fn locals(&mut self, scalars: usize) {
        for _ in 0..scalars {
            let role = if self.is_kernel && self.random.chance(25) { Role::Uniform } else { Role::Any };
            let (ty, depth) = (self.ty(), self.random.below(3));
            self.variable(Form::Scalar, vec![ty], role, Some(depth));
        }
        for _ in 0..if self.has(Feature::Arrays) { 1 + self.random.below(2) } else { 0 } {
            let types = vec![self.ty(); self.random.pick(&[2, 3, 4, 4, 5, 8, 16, 20])];
            self.variable(Form::Array, types, Role::Any, Some(0));
        }
        for _ in 0..if self.has(Feature::Structures) { 2 } else { 0 } {
            let types = self.members();
            self.variable(Form::Structure, types, Role::Any, Some(0));
        }
        // A divergent statement needs a variable that it may write.
        if !self.roles.contains(&Role::Any) {
            self.roles.last_mut().into_iter().for_each(|role| *role = Role::Any);
        }
    }

    fn function(&mut self) {
        for _ in 0..1 + self.random.below(4) {
            let is_structure = self.has(Feature::Structures) && self.random.chance(30);
            let (form, types) =
                if is_structure { (Form::Structure, self.members()) } else { (Form::Scalar, vec![self.ty()]) };
            self.variable(form, types, Role::Any, None);
        }
        self.locals(1);
        let place =
            Place { depth: 1, is_converged: false, may_break: false, may_continue: false, jumps_together: false };
        let count = self.random.below(4);
        self.function.body = self.statements(count, place);
        let ty = self.ty();
        self.function.result = Some(self.expression(ty, 2, false));
        self.function.is_inlined = self.random.chance(40);
        self.program.functions.push(std::mem::take(&mut self.function));
        self.roles.clear();
    }

    fn kernel(&mut self) {
        self.is_kernel = true;
        for ty in self.types.clone().repeat(3) {
            let column = self.column(ty, true);
            self.inputs.push(column);
        }
        for _ in 0..if self.has(Feature::Memory) { 3 } else { 0 } {
            let ty = self.ty();
            let column = self.column(ty, true);
            self.cells.push(column);
        }
        self.locals(5);
        let place =
            Place { depth: 3, is_converged: true, may_break: false, may_continue: false, jumps_together: false };
        let (statements, expressions) =
            if self.features.is_empty() { (0, 48) } else { (6 + self.random.below(10), 14) };
        let mut body = self.statements(statements, place);
        for variable in 0..self.roles.len() {
            let count = self.function.variables[variable].types.len();
            for place in (0..count).step_by(count.div_ceil(4)) {
                let value = self.element(variable, Some(place));
                body.push(self.output(value));
            }
        }
        for _ in 0..expressions {
            let (ty, depth, is_uniform) = (self.ty(), 1 + self.random.below(3), self.random.chance(15));
            let value = self.expression(ty, depth, is_uniform);
            body.push(self.output(value));
        }
        self.function.body = body;
        self.program.functions.push(std::mem::take(&mut self.function));
    }

    fn output(&mut self, value: Expression) -> Statement {
        Statement::new(Action::Store(self.column(value.ty, false)), [value])
    }

    fn statements(&mut self, count: usize, place: Place) -> Vec<Statement> {
        (0..count).map(|_| self.statement(place)).collect()
    }

    fn block(&mut self, place: Place) -> Vec<Statement> {
        let count = 1 + self.random.below(3);
        self.statements(count, Place { depth: place.depth - 1, ..place })
    }

    /// A variable of this form that any statement may write.
    fn writable(&mut self, form: Form, ty: Option<Type>) -> Option<usize> {
        let fits = |&place: &usize| {
            let variable = &self.function.variables[place];
            self.roles[place] == Role::Any && variable.form == form && ty.is_none_or(|ty| variable.types[0] == ty)
        };
        let fitting: Vec<_> = (0..self.roles.len()).filter(fits).collect();
        (!fitting.is_empty()).then(|| self.random.pick(&fitting))
    }

    fn statement(&mut self, place: Place) -> Statement {
        let feature = (!self.features.is_empty() && self.random.chance(70)).then(|| self.random.pick(&self.features));
        let made = match feature {
            Some(Feature::Branches) if place.depth > 0 => Some(self.branch(Action::If, place)),
            Some(Feature::Switches) if place.depth > 0 => Some(self.branch(Action::Switch, place)),
            Some(Feature::Loops) if place.may_continue && self.random.chance(50) => self.jump(place),
            Some(Feature::Loops) if place.depth > 0 => Some(self.repetition(place)),
            Some(Feature::Arrays) => self.writable(Form::Array, None).map(|array| self.assignment(array)),
            Some(Feature::Structures) => self.writable(Form::Structure, None).map(|it| self.assignment(it)),
            Some(Feature::Barriers) if place.is_converged => self.synchronisation(),
            Some(Feature::Atomics) if self.is_kernel => {
                let (op, is_uniform) = (self.random.pick(&ATOMICS), self.random.chance(25));
                let value = self.expression(Type::I32, 1, is_uniform);
                let index = if self.random.chance(60) { value.like(0) } else { self.index(4) };
                Some(Statement::new(Action::Atomic(op, self.column(Type::I32, true)), [value, index]))
            }
            Some(Feature::Memory) if self.is_kernel => {
                let cell = self.random.pick(&self.cells);
                let value = self.expression(self.program.columns[cell].ty, 1, false);
                Some(Statement::new(Action::Store(cell), [value]))
            }
            _ => None,
        };
        made.unwrap_or_else(|| {
            let may_write = |&variable: &usize| {
                self.roles[variable] == Role::Any || self.roles[variable] == Role::Uniform && place.is_converged
            };
            let variable = self.random.pick(&Vec::from_iter((0..self.roles.len()).filter(may_write)));
            self.assignment(variable)
        })
    }

    fn assignment(&mut self, variable: usize) -> Statement {
        let same =
            |other: &Variable| other.form == Form::Structure && other.types == self.function.variables[variable].types;
        let twin = (0..self.roles.len()).find(|&other| other != variable && same(&self.function.variables[other]));
        if let Some(twin) =
            twin.filter(|_| self.function.variables[variable].form == Form::Structure && self.random.chance(30))
        {
            return Statement::new(Action::Set(variable), [Expression::leaf(Type::Bool, Kind::Whole(twin))]);
        }
        let (old, depth) = (self.element(variable, None), 1 + self.random.below(2));
        let (index, mut value) =
            (old.operands.clone(), self.expression(old.ty, depth, self.roles[variable] == Role::Uniform));
        // A value that builds on the last one keeps what earlier statements did in sight.
        if self.random.chance(60) {
            value = old.op(self.random.pick(&[Op::Add, Op::Xor, Op::Sub]), value);
        }
        Statement::new(Action::Set(variable), [value].into_iter().chain(index))
    }

    /// Whether a branch or loop here is to go the same way for all threads.
    fn is_together(&mut self, place: Place) -> bool {
        let percent = if self.has(Feature::Barriers) { 70 } else { 35 };
        place.is_converged && self.random.chance(percent)
    }

    fn branch(&mut self, action: Action, place: Place) -> Statement {
        let is_converged = self.is_together(place);
        let (operand, blocks) = match action {
            Action::If => (self.scoped(is_converged, |maker| maker.condition(1)), 2),
            _ => (self.scoped(is_converged, |maker| maker.index(8)), 3 + self.random.below(4)),
        };
        let inside = Place { is_converged, may_break: place.may_break && action == Action::If, ..place };
        let blocks = (0..blocks)
            .map(|number| if number > 0 && self.random.chance(35) { Vec::new() } else { self.block(inside) });
        Statement { blocks: blocks.collect(), ..Statement::new(action, [operand]) }
    }

    fn repetition(&mut self, place: Place) -> Statement {
        let is_converged = self.is_together(place);
        let end = match self.random.chance(30) {
            true => Expression::constant(Type::I32, self.random.pick(&[1, 2, 3, 4, 5, 9])),
            false => self.scoped(is_converged, |maker| maker.index(5)),
        };
        let first = vec![end.like(0)];
        self.function.variables.push(Variable { form: Form::Scalar, types: vec![Type::I32], first });
        self.roles.push(Role::Counter(is_converged));
        let counter = self.roles.len() - 1;
        let inside = Place { is_converged, may_break: true, may_continue: true, jumps_together: is_converged, ..place };
        Statement { blocks: vec![self.block(inside)], ..Statement::new(Action::Loop(counter), [end]) }
    }

    fn jump(&mut self, place: Place) -> Option<Statement> {
        let action = if place.may_break && self.random.chance(60) { Action::Break } else { Action::Continue };
        let condition = self.scoped(place.jumps_together, |maker| maker.condition(1));
        let blocks = vec![vec![Statement::new(action, [])], Vec::new()];
        (place.is_converged || !place.jumps_together)
            .then(|| Statement { blocks, ..Statement::new(Action::If, [condition]) })
    }

    fn synchronisation(&mut self) -> Option<Statement> {
        Some(match self.random.below(4) {
            0 => Statement::new(Action::Barrier, []),
            1 => {
                let action = Action::Combine(self.random.pick(&ATOMICS), self.writable(Form::Scalar, Some(Type::I32))?);
                Statement::new(action, [self.expression(Type::I32, 1, false)])
            }
            _ => {
                let variable = self.writable(Form::Scalar, None)?;
                let value = self.expression(self.function.variables[variable].types[0], 1, false);
                let (op, step) = (self.random.pick(&[Op::Add, Op::Xor]), 1 + self.random.below(40) as u64);
                let beside = Expression::leaf(Type::I32, Kind::Id(Id::Local)).by(op, step);
                let source = if self.random.chance(70) { beside } else { self.expression(Type::I32, 0, false) };
                Statement::new(Action::Exchange(variable), [value, source])
            }
        })
    }
}
