//! The grammar of formulas.

use winnow::Parser as _;
use winnow::combinator::{alt, delimited, opt};
use winnow::error::EmptyError;
use winnow::token::{one_of, take_till, take_while};

use super::value::{Operator, Value};
use super::{MAX_NESTING, too_deep};
use crate::scenario::number::hex_float;

const MAX_BYTES: usize = 64 << 10;

/// A formula whose names are not yet looked up.
#[derive(Debug)]
pub struct Syntax<'a> {
    pub form: Form<'a>,
    pub parts: Vec<Syntax<'a>>,
    height: usize,
}

#[derive(Debug)]
pub enum Form<'a> {
    Literal(Value),
    Name(&'a str),
    /// A function, or a prefix operator.
    Call(&'a str),
    Operator(Operator),
    /// `? :`, which `&&` and `||` are short for.
    Choose,
    List,
    Index,
}

/// Each infix operator and how tightly it binds. `&&` and `||` have no [`Operator`].
fn infix(symbol: &str) -> Option<(u8, Option<Operator>)> {
    let (power, operator) = match symbol {
        "*" => (10, Operator::Multiply),
        "/" => (10, Operator::Divide),
        "%" => (10, Operator::Remainder),
        "+" => (9, Operator::Add),
        "-" => (9, Operator::Subtract),
        "<<" => (8, Operator::ShiftLeft),
        ">>" => (8, Operator::ShiftRight),
        "<" => (7, Operator::Less),
        "<=" => (7, Operator::LessOrEqual),
        ">" => (7, Operator::Greater),
        ">=" => (7, Operator::GreaterOrEqual),
        "==" => (6, Operator::Equal),
        "!=" => (6, Operator::NotEqual),
        "&" => (5, Operator::And),
        "^" => (4, Operator::Xor),
        "|" => (3, Operator::Or),
        "&&" => return Some((2, None)),
        "||" => return Some((1, None)),
        _ => return None,
    };
    Some((power, Some(operator)))
}

const PREFIX_POWER: u8 = 11;

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(in_word)
}

pub fn in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub fn parse(text: &str) -> Result<Syntax<'_>, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("the formula is longer than the limit of {} KiB", MAX_BYTES >> 10));
    }
    let mut parser = Parser { next: "", rest: text, depth: 0 };
    parser.advance();
    let syntax = parser.expression(0)?;
    if parser.next.is_empty() { Ok(syntax) } else { Err(parser.unexpected("an operator")) }
}

fn token<'a>(input: &mut &'a str) -> Result<&'a str, EmptyError> {
    let exponent = |letters: [char; 2]| opt((one_of(letters), opt(one_of(['+', '-']))));
    let digits = |radix| take_while(1.., move |digit: char| digit.is_digit(radix) || digit == '.' || digit == '_');
    let tail = || take_while(0.., in_word);
    match input.as_bytes() {
        [b'0', b'x' | b'X', ..] => {
            ('0', one_of(['x', 'X']), opt(digits(16)), exponent(['p', 'P']), tail()).take().parse_next(input)
        }
        [b'0'..=b'9' | b'.', ..] => (digits(10), exponent(['e', 'E']), tail()).take().parse_next(input),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => tail().parse_next(input),
        [b'\'', ..] => delimited('\'', take_till(0.., '\''), '\'').take().parse_next(input),
        [b'<' | b'>' | b'=' | b'!' | b'&' | b'|', ..] => {
            alt(("<<", ">>", "<=", ">=", "==", "!=", "&&", "||")).parse_next(input)
        }
        _ => Err(EmptyError),
    }
}

fn number(token: &str) -> Result<Value, String> {
    let plain = token.replace('_', "").to_ascii_lowercase();
    let integer = |digits: &str, radix| i128::from_str_radix(digits, radix).ok().map(Value::Int);
    let value = match plain.split_at_checked(2) {
        Some(("0x", digits)) if digits.contains(['.', 'p']) => hex_float(digits).map(Value::Float),
        Some(("0x", digits)) => integer(digits, 16),
        Some(("0b", digits)) => integer(digits, 2),
        _ if plain.contains(['.', 'e']) => plain.parse().ok().map(Value::Float),
        Some(_) if plain.starts_with('0') => {
            return Err(format!("`{token}` starts with 0, which C would read as octal"));
        }
        _ => integer(&plain, 10),
    };
    value.ok_or_else(|| format!("`{token}` is not a number of at most 127 bits"))
}

struct Parser<'a> {
    /// The next token. Empty at the end.
    next: &'a str,
    rest: &'a str,
    depth: usize,
}

impl<'a> Syntax<'a> {
    fn leaf(form: Form<'a>) -> Self {
        Self { form, parts: Vec::new(), height: 1 }
    }

    fn new(form: Form<'a>, parts: Vec<Self>) -> Result<Self, String> {
        let height = 1 + parts.iter().map(|part| part.height).max().unwrap_or(0);
        if height > MAX_NESTING { Err(too_deep()) } else { Ok(Self { form, parts, height }) }
    }

    fn joined(symbol: &str, operator: Option<Operator>, left: Self, right: Self) -> Result<Self, String> {
        if let Some(operator) = operator {
            return Self::new(Form::Operator(operator), vec![left, right]);
        }
        let constant = |value| Self::leaf(Form::Literal(Value::Int(value)));
        let right = Self::new(Form::Operator(Operator::NotEqual), vec![right, constant(0)])?;
        Self::new(
            Form::Choose,
            if symbol == "&&" { vec![left, right, constant(0)] } else { vec![left, constant(1), right] },
        )
    }
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> &'a str {
        let start = self.rest.trim_start();
        // What starts no longer token is a token of one character.
        let length = token(&mut &*start).map_or_else(|_| start.ceil_char_boundary(1), str::len);
        let taken = self.next;
        (self.next, self.rest) = start.split_at(length);
        taken
    }

    fn take(&mut self, symbol: &str) -> bool {
        self.next == symbol && !self.advance().is_empty()
    }

    fn require(&mut self, symbol: &str) -> Result<(), String> {
        if self.take(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> String {
        match self.next {
            "" => format!("the formula ends where {wanted} is needed"),
            found => format!("the formula has `{found}` where {wanted} is needed"),
        }
    }

    /// An expression whose operators bind at least as tightly as `least`.
    fn expression(&mut self, least: u8) -> Result<Syntax<'a>, String> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(too_deep());
        }
        let mut left = self.operand()?;
        while self.take("[") {
            left = Syntax::new(Form::Index, vec![left, self.expression(0)?])?;
            self.require("]")?;
        }
        while let Some((power, operator)) = infix(self.next).filter(|(power, _)| *power >= least) {
            let symbol = self.advance();
            left = Syntax::joined(symbol, operator, left, self.expression(power + 1)?)?;
        }
        if least == 0 && self.take("?") {
            let yes = self.expression(0)?;
            self.require(":")?;
            left = Syntax::new(Form::Choose, vec![left, yes, self.expression(0)?])?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Syntax<'a>, String> {
        match self.next.as_bytes() {
            b"-" | b"~" | b"!" => Syntax::new(Form::Call(self.advance()), vec![self.expression(PREFIX_POWER)?]),
            b"(" => {
                self.advance();
                let inner = self.expression(0)?;
                self.require(")").map(|()| inner)
            }
            b"[" => Syntax::new(Form::List, self.items("]")?),
            [b'0'..=b'9' | b'.', ..] => Ok(Syntax::leaf(Form::Literal(number(self.advance())?))),
            [b'\'', .., b'\''] => Ok(Syntax::leaf(Form::Literal(Value::text(self.advance().trim_matches('\''))))),
            _ if is_name(self.next) => {
                let name = self.advance();
                if self.next == "(" {
                    Syntax::new(Form::Call(name), self.items(")")?)
                } else {
                    Ok(Syntax::leaf(Form::Name(name)))
                }
            }
            _ => Err(self.unexpected("a value")),
        }
    }

    /// The expressions between the next token and `close`.
    fn items(&mut self, close: &str) -> Result<Vec<Syntax<'a>>, String> {
        self.advance();
        let mut items = Vec::new();
        while self.next != close {
            items.push(self.expression(0)?);
            if !self.take(",") {
                break;
            }
        }
        self.require(close).map(|()| items)
    }
}
