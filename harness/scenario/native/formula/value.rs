//! What a formula gives, and the operators on it.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use crate::job::Number;
use crate::scenario::number::Type;

#[derive(Clone, Debug)]
pub enum Value {
    Int(i128),
    Float(f64),
    Type(Type),
    /// Never the name of a type.
    Text(Arc<str>),
    /// An element that is not checked. Whatever is computed from it is not checked either.
    Any,
}

pub type Evaluated = Result<Value, String>;

pub fn too_large() -> String {
    "an integer does not fit in 128 bits; `mul_lo` and `mul_hi` give the halves of a product".into()
}

impl Value {
    pub fn text(text: &str) -> Self {
        Type::named(text).map_or_else(|| Self::Text(text.into()), Self::Type)
    }

    pub fn number(&self) -> Result<Number, String> {
        match *self {
            Self::Int(value) => Ok(Number::Int(value)),
            Self::Float(value) => Ok(Number::Float(value)),
            Self::Any => Err("`any` can only be an expected value".into()),
            _ => Err(format!("a number is needed, not the text '{self}'; `${{NAME}}` puts text into a formula")),
        }
    }

    pub fn float(&self) -> Result<f64, String> {
        self.number().map(Number::to_f64)
    }

    pub fn int(&self) -> Result<i128, String> {
        match *self {
            Self::Int(value) => Ok(value),
            Self::Float(value) if (value as i128) as f64 == value => Ok(value as i128),
            _ => self.number().and_then(|number| Err(format!("an integer is needed, not {number}"))),
        }
    }

    pub fn truth(&self) -> Result<bool, String> {
        if let Self::Int(value) = *self { Ok(value != 0) } else { self.float().map(|value| value != 0.0) }
    }

    pub fn as_type(&self) -> Result<Type, String> {
        match self {
            Self::Type(named) => Ok(*named),
            _ => Type::named(&self.to_string().to_lowercase()).ok_or_else(|| format!("a type is needed, not '{self}'")),
        }
    }

    fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Type(a), Self::Type(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Type(_) | Self::Text(_), _) | (_, Self::Type(_) | Self::Text(_)) => false,
            _ => self.number().ok().zip(other.number().ok()).and_then(|(a, b)| a.compare(b)) == Some(Ordering::Equal),
        }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Int(value) => Self::Int(value),
            Number::Float(value) => Self::Float(value),
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Int(truth.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => Number::Float(*value).fmt(f),
            Self::Type(named) => named.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Any => f.write_str("any"),
        }
    }
}

/// An operator that always needs both operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
}

impl Operator {
    pub fn apply(self, a: &Value, b: &Value) -> Evaluated {
        let ordered = |holds: fn(Ordering) -> bool| Ok(a.number()?.compare(b.number()?).is_some_and(holds).into());
        match (a, b) {
            (Value::Int(a), Value::Int(b)) => self.on_integers(*a, *b),
            (Value::Any, _) | (_, Value::Any) => Ok(Value::Any),
            _ => match self {
                Self::Multiply => Ok(Value::Float(a.float()? * b.float()?)),
                Self::Divide => Ok(Value::Float(a.float()? / b.float()?)),
                Self::Remainder => Ok(Value::Float(a.float()? % b.float()?)),
                Self::Add => Ok(Value::Float(a.float()? + b.float()?)),
                Self::Subtract => Ok(Value::Float(a.float()? - b.float()?)),
                Self::Less => ordered(Ordering::is_lt),
                Self::LessOrEqual => ordered(Ordering::is_le),
                Self::Greater => ordered(Ordering::is_gt),
                Self::GreaterOrEqual => ordered(Ordering::is_ge),
                Self::Equal => Ok(a.equals(b).into()),
                Self::NotEqual => Ok((!a.equals(b)).into()),
                Self::ShiftLeft | Self::ShiftRight | Self::And | Self::Xor | Self::Or => {
                    self.on_integers(a.int()?, b.int()?)
                }
            },
        }
    }

    fn on_integers(self, a: i128, b: i128) -> Evaluated {
        let result = match self {
            Self::Divide | Self::Remainder if b == 0 => return Err("an integer is divided by zero".into()),
            Self::ShiftLeft | Self::ShiftRight if b < 0 => return Err(format!("a shift by {b} is negative")),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::ShiftLeft => (b < 128 && a << b >> b == a).then(|| a << b),
            Self::ShiftRight => Some(a >> b.min(127)),
            Self::Less => Some((a < b).into()),
            Self::LessOrEqual => Some((a <= b).into()),
            Self::Greater => Some((a > b).into()),
            Self::GreaterOrEqual => Some((a >= b).into()),
            Self::Equal => Some((a == b).into()),
            Self::NotEqual => Some((a != b).into()),
            Self::And => Some(a & b),
            Self::Xor => Some(a ^ b),
            Self::Or => Some(a | b),
        };
        match result {
            Some(value) => Ok(Value::Int(value)),
            None => Err(too_large()),
        }
    }
}
