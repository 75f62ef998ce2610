//! The functions that formulas may call.

use std::cmp::Ordering;

use super::spell::{feature, spell};

use super::value::{Evaluated, Operator, Value, too_large};
use crate::job::Number;
use crate::scenario::number::{Float, Rounding, Type, mix};

#[derive(Clone, Copy, Debug)]
pub enum Function {
    Real(fn(f64) -> f64),
    Real2(fn(f64, f64) -> f64),
    /// Leaves an integer as it is.
    Whole(fn(f64) -> f64),
    Class(fn(f64) -> bool),
    /// Of a type and a number: takes its bits and their count.
    Count(fn(u128, u32) -> u32),
    Round(Rounding),
    /// With its number of arguments.
    Other(usize, fn(&[Value; 3]) -> Evaluated),
}

use Function::{Class, Count, Other, Real, Real2, Round, Whole};

/// `T(x)`, of the type and the number.
pub const CONVERT: Function = Other(2, |[to, x, _]| decoded(to, bits(to, x)?));
/// `spell`, of the type, the lanes and the source's extension.
pub const SPELL: Function =
    Other(3, |[of, lanes, extension]| spell(of.as_type()?, lanes.int()?, &extension.to_string()));
/// `random(T)`, of random bits and the type.
pub const RANDOM_OF_TYPE: Function = Other(2, random_of_type);
/// `random(low, high)`, of random bits and the bounds.
pub const RANDOM_BETWEEN: Function = Other(3, random_between);

pub const FUNCTIONS: &[(&str, Function)] = &[
    (
        "-",
        Other(1, |[x, ..]| {
            if let Value::Float(x) = x { Ok(Value::Float(-x)) } else { Operator::Subtract.apply(&Value::Int(0), x) }
        }),
    ),
    ("~", Other(1, |[x, ..]| Ok(Value::Int(!x.int()?)))),
    ("!", Other(1, |[x, ..]| Ok((!x.truth()?).into()))),
    ("sat", Other(2, saturate)),
    ("rtz", Round(Rounding::TowardsZero)),
    ("rtp", Round(Rounding::Up)),
    ("rtn", Round(Rounding::Down)),
    ("flush", Other(2, flush)),
    ("bits", Other(2, |[of, x, _]| Ok(Value::Int(bits(of, x)?.cast_signed())))),
    ("from_bits", Other(2, |[of, n, _]| decoded(of, n.int()?.cast_unsigned()))),
    ("mul_hi", Other(3, |[of, a, b]| decoded(of, product(of, a, b)? >> of.as_type()?.width()))),
    ("mul_lo", Other(3, |[of, a, b]| decoded(of, product(of, a, b)?))),
    ("popcount", Count(|bits, _| bits.count_ones())),
    ("clz", Count(|bits, width| bits.leading_zeros() - (128 - width))),
    ("ctz", Count(|bits, width| bits.trailing_zeros().min(width))),
    ("rotl", Other(3, |[of, x, n]| rotate_left(of, x, n.int()?))),
    ("rotr", Other(3, |[of, x, n]| rotate_left(of, x, n.int()?.checked_neg().ok_or_else(too_large)?))),
    ("reverse_bits", Other(2, |[of, x, _]| decoded(of, bits(of, x)?.reverse_bits() >> (128 - of.as_type()?.width())))),
    ("swap_bytes", Other(2, swap_bytes)),
    ("abs", Other(1, abs)),
    ("sign", Other(1, sign)),
    ("min", Other(2, |[a, b, _]| extreme(a, b, Ordering::Less))),
    ("max", Other(2, |[a, b, _]| extreme(a, b, Ordering::Greater))),
    ("clamp", Other(3, |[x, low, high]| extreme(&extreme(x, low, Ordering::Greater)?, high, Ordering::Less))),
    ("mod", Other(2, modulo)),
    ("floor", Whole(f64::floor)),
    ("ceil", Whole(f64::ceil)),
    ("trunc", Whole(f64::trunc)),
    ("round", Whole(f64::round)),
    ("rint", Whole(f64::round_ties_even)),
    ("sqrt", Real(libm::sqrt)),
    ("rsqrt", Real(|x| 1.0 / libm::sqrt(x))),
    ("cbrt", Real(libm::cbrt)),
    ("exp", Real(libm::exp)),
    ("exp2", Real(libm::exp2)),
    ("exp10", Real(|x| libm::pow(10.0, x))),
    ("expm1", Real(libm::expm1)),
    ("log", Real(libm::log)),
    ("log2", Real(libm::log2)),
    ("log10", Real(libm::log10)),
    ("log1p", Real(libm::log1p)),
    ("pow", Real2(libm::pow)),
    ("hypot", Real2(libm::hypot)),
    ("sin", Real(libm::sin)),
    ("cos", Real(libm::cos)),
    ("tan", Real(libm::tan)),
    ("asin", Real(libm::asin)),
    ("acos", Real(libm::acos)),
    ("atan", Real(libm::atan)),
    ("atan2", Real2(libm::atan2)),
    ("sinh", Real(libm::sinh)),
    ("cosh", Real(libm::cosh)),
    ("tanh", Real(libm::tanh)),
    ("asinh", Real(libm::asinh)),
    ("acosh", Real(libm::acosh)),
    ("atanh", Real(libm::atanh)),
    ("erf", Real(libm::erf)),
    ("erfc", Real(libm::erfc)),
    ("tgamma", Real(libm::tgamma)),
    ("lgamma", Real(libm::lgamma)),
    ("fma", Other(3, |[a, b, c]| Ok(Value::Float(libm::fma(a.float()?, b.float()?, c.float()?))))),
    ("fmod", Real2(libm::fmod)),
    ("remainder", Real2(libm::remainder)),
    ("copysign", Real2(f64::copysign)),
    ("fdim", Real2(libm::fdim)),
    ("ldexp", Other(2, |[x, n, _]| Ok(Value::Float(libm::ldexp(x.float()?, n.int()?.clamp(-9999, 9999) as i32))))),
    ("ilogb", Other(1, |[x, ..]| Ok(Value::Int(libm::ilogb(x.float()?).into())))),
    ("frexp", Real(|x| libm::frexp(x).0)),
    ("frexp_exp", Other(1, |[x, ..]| Ok(Value::Int(libm::frexp(x.float()?).1.into())))),
    ("nextafter", Other(3, next_after)),
    ("isnan", Class(f64::is_nan)),
    ("isinf", Class(f64::is_infinite)),
    ("isfinite", Class(f64::is_finite)),
    ("signbit", Class(f64::is_sign_negative)),
    ("isnormal", Other(2, is_normal)),
    ("width", Other(1, |[of, ..]| Ok(Value::Int(of.as_type()?.width().into())))),
    ("min_of", Other(1, |[of, ..]| Ok(of.as_type()?.range().0.into()))),
    ("max_of", Other(1, |[of, ..]| Ok(of.as_type()?.range().1.into()))),
    ("is_float", Other(1, |[of, ..]| Ok(matches!(of.as_type()?, Type::Float(_)).into()))),
    ("is_signed", Other(1, |[of, ..]| Ok((!matches!(of.as_type()?, Type::Int { signed: false, .. })).into()))),
    ("unsigned", Other(1, |[of, ..]| Ok(Value::Type(Type::Int { signed: false, width: of.as_type()?.width() })))),
    ("signed", Other(1, |[of, ..]| Ok(Value::Type(Type::Int { signed: true, width: of.as_type()?.width() })))),
    ("feature", Other(1, |[of, ..]| Ok(Value::text(feature(of.as_type()?))))),
];

impl Function {
    pub fn arity(self) -> usize {
        match self {
            Real(_) | Whole(_) | Class(_) => 1,
            Real2(_) | Count(_) | Round(_) => 2,
            Other(arity, _) => arity,
        }
    }

    pub fn apply(self, values: &[Value; 3]) -> Evaluated {
        let [a, b, _] = values;
        Ok(match self {
            Whole(_) if matches!(a, Value::Int(_)) => a.clone(),
            Real(function) | Whole(function) => Value::Float(function(a.float()?)),
            Real2(function) => Value::Float(function(a.float()?, b.float()?)),
            Class(holds) => holds(a.float()?).into(),
            Count(count) => Value::Int(count(bits(a, b)?, a.as_type()?.width()).into()),
            Round(rounding) => decoded(a, float_type(a)?.encode(b.number()?, rounding).into())?,
            Other(_, function) => return function(values),
        })
    }
}

fn bits(of: &Value, x: &Value) -> Result<u128, String> {
    of.as_type()?.encode(x.number()?)
}

fn decoded(of: &Value, bits: u128) -> Evaluated {
    Ok(of.as_type()?.decode(bits).into())
}

fn float_type(of: &Value) -> Result<Float, String> {
    if let Type::Float(float) = of.as_type()? { Ok(float) } else { Err(format!("a float type is needed, not {of}")) }
}

fn saturate([to, x, _]: &[Value; 3]) -> Evaluated {
    let (Number::Int(least), Number::Int(most)) = to.as_type()?.range() else {
        return Err(format!("an integer type is needed, not {to}"));
    };
    let whole = match x.number()? {
        Number::Int(x) => x,
        Number::Float(x) => x as i128,
    };
    Ok(Value::Int(whole.clamp(least, most)))
}

fn flush([of, x, _]: &[Value; 3]) -> Evaluated {
    let (float, bits) = (float_type(of)?, bits(of, x)? as u64);
    Ok(Value::Float(float.decode(if bits & float.infinity() == 0 { bits & float.sign() } else { bits })))
}

fn is_normal([of, x, _]: &[Value; 3]) -> Evaluated {
    let (float, bits) = (float_type(of)?, bits(of, x)? as u64);
    Ok((float.least_normal()..float.infinity()).contains(&(bits & !float.sign())).into())
}

fn next_after([of, x, towards]: &[Value; 3]) -> Evaluated {
    let (float, bits, towards) = (float_type(of)?, bits(of, x)? as u64, towards.float()?);
    let from = float.decode(bits);
    Ok(Value::Float(match from.partial_cmp(&towards) {
        None => f64::NAN,
        Some(Ordering::Equal) => towards,
        _ if from == 0.0 => float.decode(1).copysign(towards),
        Some(order) => float.decode(if order.is_lt() == (from > 0.0) { bits + 1 } else { bits - 1 }),
    }))
}

/// The 128 bits of a product of two values of a type.
fn product(of: &Value, a: &Value, b: &Value) -> Result<u128, String> {
    if !matches!(of.as_type()?, Type::Int { width: ..=64, .. }) {
        return Err(format!("an integer type of at most 64 bits is needed, not {of}"));
    }
    Ok(decoded(of, bits(of, a)?)?.int()?.wrapping_mul(decoded(of, bits(of, b)?)?.int()?).cast_unsigned())
}

fn rotate_left(of: &Value, x: &Value, by: i128) -> Evaluated {
    let (bits, width) = (bits(of, x)?, i128::from(of.as_type()?.width()));
    let by = by.rem_euclid(width);
    decoded(of, bits << by | bits >> (width - by))
}

fn swap_bytes([of, x, _]: &[Value; 3]) -> Evaluated {
    match of.as_type()?.width() {
        width if width % 8 == 0 => decoded(of, bits(of, x)?.swap_bytes() >> (128 - width)),
        _ => Err(format!("{of} is not made of whole bytes")),
    }
}

fn abs([x, ..]: &[Value; 3]) -> Evaluated {
    match x.number()? {
        Number::Int(x) => x.checked_abs().map(Value::Int).ok_or_else(too_large),
        Number::Float(x) => Ok(Value::Float(x.abs())),
    }
}

/// As in OpenCL C: a zero keeps its sign, and a NaN gives 0.
fn sign([x, ..]: &[Value; 3]) -> Evaluated {
    Ok(match x.number()? {
        Number::Int(x) => Value::Int(x.signum()),
        Number::Float(x) if x.is_nan() => Value::Float(0.0),
        Number::Float(x) => Value::Float(if x == 0.0 { x } else { x.signum() }),
    })
}

fn extreme(a: &Value, b: &Value, side: Ordering) -> Evaluated {
    let (x, y) = (a.number()?, b.number()?);
    let chosen = if x.to_f64().is_nan() || y.compare(x) == Some(side) { y } else { x };
    Ok(if let (Number::Int(_), Number::Int(_)) = (x, y) { chosen.into() } else { Value::Float(chosen.to_f64()) })
}

fn modulo([a, b, _]: &[Value; 3]) -> Evaluated {
    let rest = Operator::Remainder.apply(a, b)?;
    let opposed = rest.float()? != 0.0 && (rest.float()? < 0.0) != (b.float()? < 0.0);
    if opposed { Operator::Add.apply(&rest, b) } else { Ok(rest) }
}

fn wide_entropy(entropy: &Value) -> Result<u128, String> {
    let low = entropy.int()? as u64;
    Ok(u128::from(mix(low)) << 64 | u128::from(low))
}

fn random_of_type([entropy, of, _]: &[Value; 3]) -> Evaluated {
    let mut bits = wide_entropy(entropy)?;
    if let Type::Float(float) = of.as_type()?
        && bits as u64 & float.infinity() == float.infinity()
    {
        bits ^= u128::from(float.sign() >> 1);
    }
    decoded(of, bits)
}

fn random_between([entropy, low, high]: &[Value; 3]) -> Evaluated {
    let bits = wide_entropy(entropy)?;
    match (low.number()?, high.number()?) {
        (low, high) if !low.compare(high).is_some_and(Ordering::is_le) => {
            Err(format!("nothing lies from {low} to {high}"))
        }
        (Number::Int(low), Number::Int(high)) => {
            let span = high.abs_diff(low).checked_add(1).ok_or_else(too_large)?;
            Ok(Value::Int(low.wrapping_add_unsigned(bits % span)))
        }
        (low, high) => {
            let (low, high, share) = (low.to_f64(), high.to_f64(), libm::ldexp((bits as u64 >> 11) as f64, -53));
            Ok(Value::Float((low * (1.0 - share) + high * share).max(low).min(high)))
        }
    }
}
