use proptest::prelude::*;

use super::*;
use crate::scenario::tests::seeded;

/// The value of a formula at `i = 3`, or its error.
fn value_with(lets: &str, formula: &str) -> String {
    let lets = Node::parse("lets".as_ref(), lets).unwrap().entries().to_vec();
    let mut scope = Scope::new(vec![Node::given("T", Data::Text("i8".into()))], lets, 0);
    scope.set_extension("cl");
    let formula =
        scope.formula(&Node::given("f", Data::Text(formula.into())), "test", 1).map_err(|fault| fault.message);
    formula
        .and_then(|formula| scope.element(&formula, 3))
        .map_or_else(|error| format!("error: {error}"), |value| value.to_string())
}

fn value(formula: &str) -> String {
    value_with("", formula)
}

#[test]
fn formulas_give_their_documented_values() {
    for (formula, expected) in [
        ("1 + 2 * i << 1 | 1", "15"),
        ("1 < 2 == 1 & 3 ^ 2", "3"),
        ("-7 / 2 * 10 + -7 % 2", "-31"),
        ("-7 >> 1", "-4"),
        ("-[4, 5][1]", "-5"),
        ("i > 5 ? 1 : i > 2 ? 2 : 3", "2"),
        ("i < 3 && 1 / 0 || 7", "1"),
        ("0xe+1", "15"),
        ("0x1.8p-3 + 1e-1 * 0 + 0b11 + 1_000", "1003.1875"),
        ("-0.0", "-0.0"),
        ("0xffffffffffffffff + i", "18446744073709551618"),
        ("(1 << 53) + 1 > 0x1p53", "1"),
        ("[[1, 2], [3, 4]][i / 2][i % 2]", "4"),
        ("any + sqrt(any)", "any"),
        ("T == 'i8' && T == i8 && ext != 0", "1"),
        ("T(200)", "-56"),
        ("u24(-1.9)", "16777215"),
        ("f16(2049)", "2048.0"),
        ("f16(2049.0000001)", "2050.0"),
        ("f16(65520)", "inf"),
        ("bf16(257 + 2)", "260.0"),
        ("f32((1 << 60) + (1 << 36) + 1) == (1 << 60) + (1 << 37)", "1"),
        ("rtz(f16, 1e9)", "65504.0"),
        ("rtp(f32, 1e-99) == from_bits(f32, 1)", "1"),
        ("rtn(f64, -(1 << 53) - 1)", "-9007199254740994.0"),
        ("flush(f32, -1e-40)", "-0.0"),
        ("bits(f32, from_bits(f32, 0xff800001))", "4286578689"),
        ("sat(T, 1e30) + sat(u8, nan) + sat(u8, -4)", "127"),
        ("mul_hi(u64, -1, -1)", "18446744073709551614"),
        ("mul_hi(i64, min_of(i64), 3)", "-2"),
        ("mul_lo(u64, -1, -1)", "1"),
        ("clz(u16, 0) * 100 + ctz(T, 0) * 10 + popcount(T, -1)", "1688"),
        ("rotl(u8, 0x81, 9) * 1000 + rotr(u8, 1, 1)", "3128"),
        ("reverse_bits(T, 1) + swap_bytes(u16, 0x100)", "-127"),
        ("min(nan, 2) + max(1, nan) + clamp(9, 0, 4)", "7.0"),
        ("mod(-7, 3) * 10 + mod(7.5, -2)", "19.5"),
        ("round(2.5) * 10 + rint(2.5)", "32.0"),
        ("nextafter(f16, 1, 0)", "0.99951171875"),
        ("nextafter(f32, 0, -1) == -0x1p-149", "1"),
        ("frexp(12) + frexp_exp(12) + ilogb(12)", "7.75"),
        ("isnormal(f16, 0x1p-14) * 10 + isnormal(f16, 0x1p-15)", "10"),
        ("max_of(f16) + width(unsigned(f64))", "65568.0"),
        ("spell(unsigned(T), 4)", "uchar4"),
        ("feature(f64)", "f64"),
        ("sum(k, 0, i + 1, sum(j, 0, k, 1))", "6"),
        ("sum(k, 0, sum(j, 0, i + 1, j), k)", "15"),
        ("fold(k, 1, 4, h, 7, h * 10 + k)", "7123"),
    ] {
        assert_eq!(value(formula), expected, "{formula}");
    }
}

#[test]
fn names_may_be_values_lists_and_functions() {
    let lets = r#"
        edges = [1, "max_of(T)", "i"]
        "f(x, y)" = "x * 10 + y"
        noise = "random(u64)"
    "#;
    assert_eq!(value_with(lets, "edges[1] + edges[2] + len(edges)"), "133");
    assert_eq!(value_with(lets, "f(1, f(2, 3))"), "33");
    assert_eq!(value_with(lets, "noise == noise && random(u64) != random(u64)"), "1");
}

/// Expectations and bug reports rely on inputs that never change. The first is SplitMix64's published first output.
#[test]
fn random_values_are_fixed() {
    assert_eq!(crate::scenario::number::mix(0), 0xe220_a839_7b1d_cdaf);
    assert_eq!(value("random(u32)"), "1111782816");
}

#[test]
fn mistakes_are_named() {
    for (formula, cause) in [
        ("1 +", "ends where a value is needed"),
        ("2 i", "has `i` where an operator is needed"),
        ("1 \u{2212} 2", "has `\u{2212}`"),
        ("1.0f", "`1.0f` is not a number"),
        ("010", "octal"),
        ("sqroot(2)", "did you mean `sqrt`?"),
        ("pow(2)", "takes 2 arguments, not 1"),
        ("1 / (i - 3)", "divided by zero"),
        ("0xffffffffffffffff * 0xffffffffffffffff", "does not fit in 128 bits"),
        ("1 << 127", "does not fit in 128 bits"),
        ("[1, 2][i]", "index 3 is outside a list of 2"),
        ("u8(nan)", "cannot be converted"),
        ("1.5 & 1", "an integer is needed"),
        ("T + 1", "not the text 'i8'"),
        ("sum(k, 0, 1 << 40, k)", "operations"),
        ("sum(k, 0, i << 40, k)", "operations"),
    ] {
        assert!(value(formula).contains(cause), "{formula}: {}", value(formula));
    }
    assert!(value_with("a = 'b'\nb = 'a + 1'", "a").contains("`a` is defined by itself"));
}

#[test]
fn depth_is_refused_before_the_stack_runs_out() {
    let chain = |count: usize, body: &str| {
        (1..=count).map(|n| format!("n{n} = '{}'\n", body.replace('@', &format!("n{}", n - 1)))).collect::<String>()
            + "n0 = 'i'"
    };
    let deep = |depth: usize| format!("{}i{}", "abs(".repeat(depth), ")".repeat(depth));
    assert_eq!(value(&deep(MAX_NESTING - 1)), "3");
    for formula in [deep(9999), "-".repeat(9999), "(".repeat(9999), "i+".repeat(9999) + "i", "i?1:".repeat(9999) + "i"]
    {
        assert!(value(&formula).contains("nested deeper"));
    }
    assert!(value_with(&chain(900, "@ + 1"), "n900").contains("nested deeper"));
    assert!(value_with(&chain(900, &format!("${{{}}}", deep(5).replace('i', "@"))), "n900").contains("nested deeper"));
    assert!(value_with(&chain(20, "@ + @ + @"), "n20").contains("operations"));
}

fn any_formula() -> impl Strategy<Value = String> {
    let atoms = [
        "i",
        "0",
        "-1",
        "3",
        "127",
        "(1 << 126)",
        "(-2 << 126)",
        "0.5",
        "1e300",
        "nan",
        "-inf",
        "any",
        "T",
        "u127",
        "i1",
        "f16",
        "''",
    ];
    let operators = ["*", "/", "%", "+", "-", "<<", ">>", "<", "==", "&", "&&"];
    prop::sample::select(atoms.to_vec()).prop_map(str::to_owned).prop_recursive(3, 16, 3, move |inner| {
        let call = (prop::sample::select(functions::FUNCTIONS), prop::collection::vec(inner.clone(), 3));
        prop_oneof![
            3 => call.prop_map(|((name, function), args)| format!("{name}({})", args[..function.arity()].join(", "))),
            1 => (inner.clone(), prop::sample::select(operators.to_vec()), inner.clone()).prop_map(|(a, op, b)| format!("({a} {op} {b})")),
            1 => (inner.clone(), inner).prop_map(|(a, b)| format!("random({a}, {b})")),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(1000))]

    /// Constant parts are worked out early, which must change nothing. No operand may cause a panic either.
    #[test]
    fn a_constant_and_a_variable_give_the_same(formula in any_formula()) {
        let (early, late) = (value(&formula), value(&formula.replace('3', "i").replace("ii", "i3").replace("ei00", "e300")));
        prop_assert_eq!(early, late);
    }

    #[test]
    fn rounding_agrees_with_the_processor(bits: u64, wide: i64, exponent in -160..140) {
        let x = libm::ldexp((bits >> 11) as f64, exponent - 53);
        prop_assert_eq!(value(&format!("bits(f32, {x:?})")), (x as f32).to_bits().to_string());
        prop_assert_eq!(value(&format!("bits(f32, {wide})")), (wide as f32).to_bits().to_string());
        let single = f32::from_bits(bits as u32 % 0x4800_0000);
        prop_assert_eq!(value(&format!("bits(f16, {:?})", f64::from(single))), half::f16::from_f32(single).to_bits().to_string());
        let (down, up) = (format!("rtn(f32, {x:?})"), format!("rtp(f32, {x:?})"));
        prop_assert_eq!(value(&format!("{down} <= {x:?} && {x:?} <= {up} && {up} <= nextafter(f32, {down}, inf)")), "1");
    }
}

#[test]
fn the_manual_has_every_function() {
    let words: Vec<_> = include_str!("../../../../docs/formulas.md").split(|letter| !in_word(letter)).collect();
    for (name, _) in functions::FUNCTIONS.iter().filter(|(name, _)| is_name(name)) {
        assert!(words.contains(name), "{name}");
    }
}
