//! What a program means. Whatever one of the languages leaves undefined or open is [`Undefined`] here.

use super::model::*;

/// The most statements that one thread runs. Some drivers end a shader's loops after 65,535 rounds in all.
const MOST_STEPS: usize = 20_000;
/// The largest float, and the reverse of the smallest step between two. Within both, the arithmetic of `f64` is exact.
const FLOAT_RANGE: f64 = 16_777_216.0;
const FLOAT_STEPS: f64 = 256.0;

#[derive(Debug, PartialEq)]
pub struct Undefined(pub &'static str);

/// `None` is a value that may be computed but not used, such as that of a shift past the width.
type Value = Option<u64>;

pub struct Results {
    /// The columns afterwards.
    pub columns: Vec<Vec<u64>>,
    /// For each thread, the last value of a [`Kind::Probe`].
    pub probed: Vec<Value>,
}

pub fn evaluate(program: &Program) -> Result<Results, Undefined> {
    let columns = program.columns.iter().map(|column| column.values.clone()).collect();
    let results = Results { columns, probed: vec![None; program.groups * program.threads] };
    let (mut machine, kernel) = (Machine { program, results, steps: 0 }, program.kernel());
    for group in 0..program.groups {
        machine.steps = 0;
        let start = |local| Thread { id: group * program.threads + local, variables: Vec::new(), flow: Flow::On };
        machine.run(kernel, &mut Vec::from_iter((0..program.threads).map(start)))?;
    }
    Ok(machine.results)
}

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    On,
    /// It has left the innermost loop, or this round of it.
    Broken,
    Continued,
}

struct Thread {
    id: usize,
    variables: Vec<Vec<u64>>,
    flow: Flow,
}

/// Runs the threads of a group in step, one statement at a time.
struct Machine<'a> {
    program: &'a Program,
    results: Results,
    steps: usize,
}

impl Machine<'_> {
    /// The threads have their parameters already.
    fn run(&mut self, function: &Function, threads: &mut [Thread]) -> Result<(), Undefined> {
        for thread in threads.iter_mut() {
            for variable in &function.variables[thread.variables.len()..] {
                let values = variable.first.iter().map(|first| self.used(first, thread)).collect::<Result<_, _>>()?;
                thread.variables.push(values);
            }
        }
        self.block(&function.body, &mut Vec::from_iter(threads))
    }

    fn block(&mut self, block: &[Statement], threads: &mut Vec<&mut Thread>) -> Result<(), Undefined> {
        for statement in block {
            threads.retain(|thread| thread.flow == Flow::On);
            if threads.is_empty() {
                break;
            }
            self.statement(statement, threads)?;
        }
        Ok(())
    }

    fn step(&mut self, threads: usize) -> Result<(), Undefined> {
        self.steps += threads;
        if self.steps > MOST_STEPS * self.program.threads { Err(Undefined("it runs too long")) } else { Ok(()) }
    }

    fn statement(&mut self, statement: &Statement, threads: &mut [&mut Thread]) -> Result<(), Undefined> {
        let Statement { action, operands, blocks } = statement;
        self.step(threads.len())?;
        if let Action::Loop(counter) = *action {
            return self.repeat(counter, &operands[0], &blocks[0], threads);
        }
        let of_thread = |thread: &&mut Thread| match &operands[..] {
            [Expression { kind: Kind::Whole(from), .. }] => Ok(thread.variables[*from].clone()),
            all => all.iter().map(|operand| self.used(operand, thread)).collect(),
        };
        let values: Vec<Vec<u64>> = threads.iter().map(of_thread).collect::<Result<_, _>>()?;
        if matches!(action, Action::Barrier | Action::Exchange(_) | Action::Combine(..))
            && threads.len() != self.program.threads
        {
            return Err(Undefined("only some threads reach a barrier"));
        }
        for (place, block) in blocks.iter().enumerate() {
            let taken = |value: u64| if *action == Action::If { 1 - value } else { value.min(blocks.len() as u64 - 1) };
            let chosen = threads.iter_mut().zip(&values).filter(|(_, values)| taken(values[0]) == place as u64);
            self.block(block, &mut chosen.map(|(thread, _)| &mut **thread).collect())?;
        }
        let combined = |op, all: u64, more| operate(op, Type::I32, [all, more, 0]).ok().flatten().unwrap_or_default();
        let total = |op| values.iter().fold(COMBINED_WITH, |all, values| combined(op, all, values[0]));
        let total = if let Action::Combine(op, _) = *action { total(op) } else { 0 };
        for (thread, own) in threads.iter_mut().zip(&values) {
            match *action {
                Action::Set(variable) if operands.len() == 1 => thread.variables[variable].clone_from(own),
                Action::Set(variable) => *element(&mut thread.variables[variable], own[1])? = own[0],
                Action::Store(column) => self.results.columns[column][thread.id] = own[0],
                Action::Atomic(op, column) => {
                    let place = element(&mut self.results.columns[column], own[1])?;
                    *place = combined(op, *place, own[0]);
                }
                Action::Exchange(variable) => thread.variables[variable][0] = values[own[1] as usize % values.len()][0],
                Action::Combine(_, variable) => thread.variables[variable][0] = total,
                Action::Break => thread.flow = Flow::Broken,
                Action::Continue => thread.flow = Flow::Continued,
                Action::If | Action::Switch | Action::Loop(_) | Action::Barrier => {}
            }
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        counter: usize,
        end: &Expression,
        body: &[Statement],
        threads: &mut [&mut Thread],
    ) -> Result<(), Undefined> {
        let mut inside: Vec<&mut Thread> = threads.iter_mut().map(|thread| &mut **thread).collect();
        inside.iter_mut().for_each(|thread| thread.variables[counter][0] = 0);
        while !inside.is_empty() {
            self.step(inside.len())?;
            let ends = inside.iter().map(|thread| self.used(end, thread)).collect::<Result<Vec<_>, _>>()?;
            let mut ends = ends.into_iter();
            inside.retain(|thread| Some(thread.variables[counter][0]) < ends.next());
            self.block(body, &mut inside.iter_mut().map(|thread| &mut **thread).collect())?;
            inside.retain_mut(|thread| {
                let goes_on = std::mem::replace(&mut thread.flow, Flow::On) != Flow::Broken;
                thread.variables[counter][0] = (thread.variables[counter][0] + u64::from(goes_on)) & Type::I32.mask();
                goes_on
            });
        }
        Ok(())
    }

    fn used(&mut self, expression: &Expression, thread: &Thread) -> Result<u64, Undefined> {
        self.value(expression, 0, thread)?.ok_or(Undefined("it uses a value that is not defined"))
    }

    /// Both sides of a choice and every lane of a vector are computed, as in LLVM IR.
    fn value(&mut self, expression: &Expression, lane: usize, thread: &Thread) -> Result<Value, Undefined> {
        let &Expression { ty, ref kind, ref operands, .. } = expression;
        let mut values = [Some(0); 4];
        match kind {
            Kind::Call(function) => return self.call(*function, operands, thread).map(Some),
            Kind::Vector => values[0] = self.value(&operands[lane], 0, thread)?,
            Kind::Unpack => values[0] = self.value(&operands[0], 0, thread)?,
            Kind::Lanes(_) | Kind::Pack => {
                for (lane, value) in values.iter_mut().enumerate().take(operands[0].lanes) {
                    *value = self.value(&operands[0], lane, thread)?;
                }
            }
            _ => {
                for (operand, value) in operands.iter().zip(&mut values) {
                    *value = self.value(operand, lane, thread)?;
                }
            }
        }
        let [Some(a), Some(b), Some(c), Some(d)] = values else {
            return match (kind, values[0]) {
                (Kind::Select, Some(condition)) => Ok(values[2 - condition as usize]),
                (Kind::Variable(_) | Kind::Op(Op::Div(_) | Op::Rem(_)), _) => {
                    Err(Undefined("an operand is not defined"))
                }
                _ => Ok(None),
            };
        };
        let threads = self.program.threads;
        Ok(Some(match *kind {
            Kind::Constant(value) => value,
            Kind::Variable(variable) => *thread.variables[variable].get(a as usize).ok_or(OUT_OF_BOUNDS)?,
            Kind::Load(column) => self.results.columns[column][thread.id],
            Kind::Uniform(column) => self.results.columns[column][0],
            Kind::Id(Id::Global) => thread.id as u64,
            Kind::Id(Id::Local) => (thread.id % threads) as u64,
            Kind::Id(Id::Group) => (thread.id / threads) as u64,
            Kind::Op(op) if ty.is_float() => return operate_on_floats(op, [a, b, c].map(f64::from_bits)).map(Some),
            Kind::Op(op) => return operate(op, ty, [a, b, c]),
            Kind::Convert(signed) => return convert(operands[0].ty, ty, signed, a).map(Some),
            Kind::Compare(relation) => relates(relation, operands[0].ty, a, b).into(),
            Kind::Select => [c, b][a as usize],
            Kind::Lanes(ref lanes) => [a, b, c, d][lanes[lane]],
            Kind::Pack => [d, c, b, a].into_iter().fold(0, |word, part| word << operands[0].ty.bits() | part),
            Kind::Unpack => a >> (lane as u64 * ty.bits()) & ty.mask(),
            Kind::Probe => *self.results.probed[thread.id].insert(a),
            Kind::Vector => a,
            Kind::Whole(_) | Kind::Call(_) => return Err(Undefined("a structure is no value")),
        }))
    }

    fn call(&mut self, function: usize, arguments: &[Expression], caller: &Thread) -> Result<u64, Undefined> {
        let passed = arguments.iter().map(|argument| match argument.kind {
            Kind::Whole(variable) => Ok(caller.variables[variable].clone()),
            _ => self.used(argument, caller).map(|value| vec![value]),
        });
        let mut callee = [Thread { id: caller.id, variables: passed.collect::<Result<_, _>>()?, flow: Flow::On }];
        let function = &self.program.functions[function];
        self.run(function, &mut callee)?;
        self.used(function.result.as_ref().ok_or(Undefined("it calls the kernel"))?, &callee[0])
    }
}

const OUT_OF_BOUNDS: Undefined = Undefined("an index is out of bounds");

fn element(values: &mut [u64], index: u64) -> Result<&mut u64, Undefined> {
    values.get_mut(index as usize).ok_or(OUT_OF_BOUNDS)
}

fn number(ty: Type, signed: bool, value: u64) -> i128 {
    if signed { ty.signed(value).into() } else { value.into() }
}

/// The least and the greatest value of a type of so many bits.
fn range(bits: u64, signed: bool) -> (i128, i128) {
    if signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
}

fn operate(op: Op, ty: Type, [a, b, c]: [u64; 3]) -> Result<Value, Undefined> {
    let (bits, signed) = (ty.bits(), op.is_signed());
    let (x, y, (least, most)) = (number(ty, signed, a), number(ty, signed, b), range(bits, signed));
    let funnel =
        |high: u64, low: u64, by: u64| ((u128::from(high) << bits | u128::from(low)) << (by % bits) >> bits) as i128;
    let fits_24_bits = |value| (range(24, signed).0..=range(24, signed).1).contains(&value);
    let result = match op {
        Op::Div(_) | Op::Rem(_) if y == 0 || x / y > most => return Err(Undefined("a quotient is not defined")),
        Op::Shl | Op::Shr(_) if b >= bits => return Ok(None),
        Op::Mul24(_) if !fits_24_bits(x) || !fits_24_bits(y) => return Ok(None),
        Op::Field(_) if c == 0 || b.saturating_add(c) > bits => return Ok(None),
        Op::Abs if x == least => return Ok(None),
        Op::Add => x + y,
        Op::Sub => x - y,
        Op::Mul | Op::Mul24(_) => x.wrapping_mul(y),
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::Shl => x << b,
        Op::Shr(_) => x >> b,
        Op::Div(_) => x / y,
        Op::Rem(_) => x % y,
        Op::Min(_) => x.min(y),
        Op::Max(_) => x.max(y),
        Op::AddSat(_) => (x + y).clamp(least, most),
        Op::SubSat(_) => (x - y).clamp(least, most),
        Op::MulHigh(_) => x.wrapping_mul(y) >> bits,
        Op::Field(_) => number(ty, signed, a << (bits - b - c) & ty.mask()) >> (bits - c),
        Op::Abs => x.abs(),
        Op::Rotate => funnel(a, a, b),
        Op::Funnel => funnel(a, b, c),
        Op::Popcount => a.count_ones().into(),
        Op::LeadingZeros => i128::from(a.leading_zeros()) - i128::from(64 - bits),
        Op::Fma | Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven => return Err(Undefined("it is for floats")),
    };
    Ok(Some(result as u64 & ty.mask()))
}

/// A float is defined only where no rounding mode and no contraction can change it. Nothing shows the sign of a zero.
fn exact(value: f64) -> Result<u64, Undefined> {
    let is_exact =
        value.abs() < FLOAT_RANGE && (value * FLOAT_STEPS).fract() == 0.0 && f64::from(value as f32) == value;
    if is_exact { Ok(value.to_bits()) } else { Err(Undefined("a float is not exact")) }
}

fn operate_on_floats(op: Op, [a, b, c]: [f64; 3]) -> Result<u64, Undefined> {
    exact(match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Fma => f64::from_bits(exact(a * b)?) + c,
        Op::Min(_) => a.min(b),
        Op::Max(_) => a.max(b),
        Op::Abs => a.abs(),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Trunc => a.trunc(),
        Op::RoundEven => a.round_ties_even(),
        _ => return Err(Undefined("it is for integers")),
    })
}

fn convert(from: Type, to: Type, signed: bool, value: u64) -> Result<u64, Undefined> {
    match (from.is_float(), to.is_float()) {
        (false, false) => Ok(number(from, signed, value) as u64 & to.mask()),
        (false, true) => exact(number(from, signed, value) as f64),
        (true, true) => Ok(value),
        (true, false) => {
            let (value, (least, most)) = (f64::from_bits(value), range(to.bits(), signed));
            let fits = (least as f64..=most as f64).contains(&value);
            if fits { Ok(value as i128 as u64 & to.mask()) } else { Err(Undefined("a float does not fit an integer")) }
        }
    }
}

fn relates(relation: Relation, ty: Type, a: u64, b: u64) -> bool {
    let signed = matches!(relation, Relation::Less(true) | Relation::AtMost(true));
    let ordered =
        |value| if ty.is_float() { (f64::from_bits(value) * FLOAT_STEPS) as i128 } else { number(ty, signed, value) };
    match relation {
        Relation::Equal => ordered(a) == ordered(b),
        Relation::Unequal => ordered(a) != ordered(b),
        Relation::Less(_) => ordered(a) < ordered(b),
        Relation::AtMost(_) => ordered(a) <= ordered(b),
    }
}
