use super::evaluate::{Undefined, evaluate};
use super::model::*;
use super::*;
use crate::input::digest;
use crate::job::Language;

/// A kernel of one thread that stores `value`.
fn storing(value: Expression) -> Program {
    let columns = vec![Column { ty: value.ty, values: vec![0] }];
    let kernel = Function { body: vec![Statement::new(Action::Store(0), [value])], ..Function::default() };
    Program { functions: vec![kernel], columns, groups: 1, threads: 1 }
}

fn value_of(expression: Expression) -> Result<u64, Undefined> {
    evaluate(&storing(expression)).map(|results| results.columns[0][0])
}

fn apply(op: Op, ty: Type, operands: &[u64]) -> Expression {
    Expression::constant(ty, operands[0]).apply(op, operands[1..].iter().map(|&it| Expression::constant(ty, it)))
}

#[test]
fn operations_give_these_values_or_none() {
    use {Op::*, Type::*};
    for (op, ty, operands, expected) in [
        (Div(true), I8, &[0xf9, 2][..], Some(0xfd)),
        (Rem(true), I8, &[0xf9, 2], Some(0xff)),
        (Div(true), I8, &[0x80, 0xff], None),
        (Rem(false), I32, &[1, 0], None),
        (Shr(true), I16, &[0x8000, 15], Some(0xffff)),
        (Shl, I16, &[1, 16], None),
        (MulHigh(false), I64, &[u64::MAX, u64::MAX], Some(u64::MAX - 1)),
        (MulHigh(true), I64, &[u64::MAX, 2], Some(u64::MAX)),
        (Mul24(true), I32, &[0x80_0000, 1], None),
        (AddSat(true), I8, &[0x7f, 1], Some(0x7f)),
        (Field(true), I32, &[0xf00, 8, 4], Some(0xffff_ffff)),
        (Funnel, I8, &[0x12, 0x34, 12], Some(0x23)),
        (LeadingZeros, I16, &[0], Some(16)),
        (Abs, I32, &[0x8000_0000], None),
    ] {
        assert_eq!(value_of(apply(op, ty, operands)).ok(), expected, "{op:?} of {operands:x?}");
    }
    let unchosen = Expression::constant(Bool, 0).select(apply(Shl, I32, &[1, 40]), Expression::constant(I32, 7));
    assert_eq!(value_of(unchosen), Ok(7));
    assert!(value_of(Expression::constant(I32, 0x100_0001).to(F32, false).to(I32, false)).is_err());
}

#[test]
fn an_expansion_has_the_value_of_its_operation() {
    use Op::*;
    let (mut random, mut compared) = (Random::new(1), 0);
    let of_two = |it| [Rem(it), Min(it), Max(it), AddSat(it), SubSat(it), MulHigh(it), Rotate].map(|op| (op, 2));
    let others = [(Abs, 1), (Popcount, 1), (LeadingZeros, 1), (Funnel, 3), (Field(false), 3), (Field(true), 3)];
    for (op, arity) in [&of_two(false)[..], &of_two(true), &others].concat().repeat(200) {
        let ty = random.pick(&Type::INTEGERS);
        let whole = apply(op, ty, &Vec::from_iter((0..arity).map(|_| random.value(ty))));
        if let (Ok(value), Some(expanded)) = (value_of(whole.clone()), whole.expanded()) {
            assert_eq!(value_of(expanded), Ok(value), "{whole:?}");
            compared += 1;
        }
    }
    assert!(compared > 3000, "{compared}");
}

#[test]
fn a_barrier_that_only_some_threads_reach_is_not_defined() {
    let mut program = Program { threads: 2, ..storing(Expression::constant(Type::I32, 1)) };
    program.columns[0].values.push(0);
    for (id, is_defined) in [(Id::Group, true), (Id::Local, false)] {
        let condition =
            Expression::leaf(Type::I32, Kind::Id(id)).is(Relation::Equal, Expression::constant(Type::I32, 0));
        let blocks = vec![vec![Statement::new(Action::Barrier, [])], Vec::new()];
        program.functions[0].body.push(Statement { blocks, ..Statement::new(Action::If, [condition]) });
        assert_eq!(program.results().is_ok(), is_defined);
    }
}

#[test]
fn programs_are_defined_by_construction() {
    for seed in 0..40 {
        let refusal = make::candidate(seed).results().err();
        assert!(refusal.as_ref().is_none_or(|why| why.0 == "it runs too long"), "seed {seed}: {refusal:?}");
    }
}

#[test]
fn a_kernel_whose_variables_would_all_be_uniform_can_diverge() {
    assert!(program(2913512488270738744).results().is_ok());
}

#[test]
fn a_seed_names_one_program() {
    let variant = Variant { language: Language::OpenclC, processor: None, opt: None, flags: Vec::new() };
    let files = scenario(&program(1), "t", &[variant]).unwrap();
    assert_eq!(&digest(format!("{files:?}"))[..12], "8d75843c6c23", "a change to the generator renames every program");
}

#[test]
fn a_reduced_program_is_small_and_later_ones_avoid_its_shape() {
    let divides = |program: &Program| ["divide", "loop"].iter().all(|it| Shape::of(program).families().contains(it));
    let mut programs = (0..).map(program).filter(divides);
    let mut fails = |program: &Program| {
        assert!(program.results().is_ok());
        Some(divides(program))
    };
    let small = reduce(programs.next().unwrap(), &mut fails);
    let variant = Variant { language: Language::OpenclC, processor: None, opt: None, flags: Vec::new() };
    let source = scenario(&small, "t", &[variant]).unwrap().remove(1).1;
    assert!(source.lines().count() <= 12 && small.threads == 1, "{source}");

    let (shape, mut steered) = (Shape::of(&small), small.clone());
    let output = Statement::new(Action::Store(steered.columns.len()), [Expression::constant(Type::I32, 1)]);
    steered.functions.last_mut().unwrap().body.push(output);
    steered.columns.push(Column { ty: Type::I32, values: vec![0] });
    Shape::avoid(std::slice::from_ref(&shape), &mut steered, &mut Random::new(0));
    assert!(Shape::of(&steered) != shape && steered.results().is_ok());
}
