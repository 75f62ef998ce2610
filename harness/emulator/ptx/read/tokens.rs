//! Splits PTX into tokens, and reads its literals.

use crate::emulator::Error;
use crate::emulator::float::{Format, Round};
use crate::emulator::ptx::Result;
use crate::emulator::ptx::types::{Kind, Type};
use std::fmt::Display;

/// A name, a number, a string, a word that starts with a dot, or one character of punctuation.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: u32,
    pub offset: usize,
}

pub fn malformed(line: u32, cause: impl Display) -> Error {
    Error::Malformed(format!("line {line} of the PTX: {cause}"))
}

pub fn is_name(text: &str) -> bool {
    matches!(text.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'%', ..])
}

pub fn is_dotted(text: &str) -> bool {
    matches!(text.as_bytes(), [b'.', ..])
}

pub fn split(text: &str) -> Result<Vec<Token<'_>>> {
    // A driver takes a C string.
    let text = text.trim_end_matches('\0');
    let bytes = text.as_bytes();
    let word_end = |mut at: usize| {
        while at < bytes.len() && matches!(bytes[at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$') {
            at += 1;
        }
        at
    };
    let (mut tokens, mut at, mut line) = (Vec::new(), 0, 1u32);
    while at < bytes.len() {
        let offset = at;
        at += 1;
        match bytes[offset] {
            b' ' | b'\t' | b'\r' => continue,
            b'\n' => {
                line = line.saturating_add(1);
                continue;
            }
            b'/' if bytes.get(at) == Some(&b'/') => {
                at = text[at..].find('\n').map_or(bytes.len(), |length| at + length);
                continue;
            }
            b'/' if bytes.get(at) == Some(&b'*') => {
                let length = text[at + 1..].find("*/").ok_or_else(|| malformed(line, "a comment never ends"))?;
                line = line.saturating_add(text[at + 1..][..length].matches('\n').count() as u32);
                at += length + 3;
                continue;
            }
            b'"' => {
                while bytes.get(at) != Some(&b'"') {
                    match bytes.get(at) {
                        None | Some(b'\n') => return Err(malformed(line, "a string never ends")),
                        Some(b'\\') => at += 2,
                        Some(_) => at += 1,
                    }
                }
                at += 1;
            }
            b'.' => {
                at = word_end(at);
                while let [b':', b':', ..] = bytes[at..] {
                    at = word_end(at + 2);
                }
            }
            b'0'..=b'9' => {
                at = word_end(at);
                if bytes.get(at) == Some(&b'.') {
                    at = word_end(at + 1);
                }
                if let [b'e' | b'E', b'+' | b'-', ..] = bytes[at - 1..]
                    && bytes[offset..at - 1].iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.'))
                {
                    at = word_end(at + 1);
                }
            }
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'%' => at = word_end(at),
            b'!'..=b'~' => {}
            byte => return Err(malformed(line, format!("the byte {byte:#04x} is not part of PTX"))),
        }
        tokens.push(Token { text: &text[offset..at], line, offset });
    }
    Ok(tokens)
}

#[derive(Clone, Copy)]
pub enum Literal {
    Integer(u64),
    Float(Format, u64),
}

impl Literal {
    pub fn parse(text: &str) -> Option<Self> {
        let integer = |digits: &str, radix| {
            u64::from_str_radix(digits.strip_suffix('U').unwrap_or(digits), radix).ok().map(Self::Integer)
        };
        let float = |format| u64::from_str_radix(&text[2..], 16).ok().map(|bits| Self::Float(format, bits));
        match text.as_bytes() {
            b"WARP_SZ" => Some(Self::Integer(32)),
            [b'0', b'x' | b'X', ..] => integer(&text[2..], 16),
            [b'0', b'b' | b'B', ..] => integer(&text[2..], 2),
            [b'0', b'f' | b'F', ..] if text.len() == 10 => float(Format::Single),
            [b'0', b'd' | b'D', ..] if text.len() == 18 => float(Format::Double),
            [first @ b'0'..=b'9', ..] => integer(text, if *first == b'0' { 8 } else { 10 }).or_else(|| {
                let value: f64 = text.parse().ok().filter(|_| text.contains(['.', 'e', 'E']))?;
                Some(Self::Float(Format::Double, value.to_bits()))
            }),
            _ => None,
        }
    }

    /// Its bits as a value of a type, if it can be one.
    pub fn bits(self, ty: Type) -> Option<u64> {
        match (self, ty.kind) {
            (Self::Integer(value), Kind::Predicate) => Some(u64::from(value != 0)),
            (Self::Integer(_), Kind::Float(_)) => None,
            (Self::Integer(value), _) => Some(value),
            (Self::Float(from, bits), Kind::Bits | Kind::Float(_)) if from.bits() == ty.bits && !ty.packed => {
                Some(bits)
            }
            (Self::Float(from, bits), Kind::Float(to)) if !ty.packed => {
                Some(to.round(from.value(bits), Round::NearestTiesToEven))
            }
            (Self::Float(..), _) => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a [Token<'a>],
    /// The line of the last token that was taken.
    pub line: u32,
}

impl<'a> Cursor<'a> {
    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        if let [first, ..] = self.rest { first.text } else { "" }
    }

    pub fn peek_second(&self) -> &'a str {
        if let [_, second, ..] = self.rest { second.text } else { "" }
    }

    pub fn take(&mut self) -> &'a str {
        let [first, rest @ ..] = self.rest else { return "" };
        (self.rest, self.line) = (rest, first.line);
        first.text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        if found {
            self.take();
        }
        found
    }

    pub fn error(&self, cause: impl Display) -> Error {
        malformed(self.line, cause)
    }

    pub fn expected(&self, what: &str) -> Error {
        match self.rest.first() {
            Some(token) => malformed(token.line, format!("expected {what}, but found `{}`", token.text)),
            None => self.error(format!("{what} is missing")),
        }
    }

    pub fn unimplemented(&self, what: impl Display) -> Error {
        Error::Unimplemented(format!("{what} at line {}", self.line))
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self) -> Result<&'a str> {
        if is_name(self.peek()) { Ok(self.take()) } else { Err(self.expected("a name")) }
    }

    /// Takes the tokens before the next `end`, and drops that.
    pub fn until(&mut self, end: &str) -> Result<Self> {
        let length = self.rest.iter().position(|token| token.text == end);
        let (before, rest) = self.rest.split_at(length.ok_or_else(|| self.error(format!("`{end}` is missing")))?);
        let taken = Self { rest: before, line: self.line };
        self.rest = rest;
        self.take();
        Ok(taken)
    }

    pub fn skip_line(&mut self) {
        while self.rest.first().is_some_and(|token| token.line == self.line) {
            self.take();
        }
    }

    pub fn at_literal(&self) -> bool {
        matches!(self.peek().as_bytes(), [b'0'..=b'9' | b'-' | b'~', ..] | b"WARP_SZ")
    }

    pub fn literal(&mut self) -> Result<Literal> {
        let sign = if matches!(self.peek(), "-" | "~") { self.take() } else { "" };
        let literal = Literal::parse(self.peek()).ok_or_else(|| self.expected("a number"))?;
        self.take();
        match (sign, literal) {
            ("", _) => Ok(literal),
            ("-", Literal::Integer(value)) => Ok(Literal::Integer(value.wrapping_neg())),
            ("-", Literal::Float(format, bits)) => Ok(Literal::Float(format, bits ^ format.sign())),
            (_, Literal::Integer(value)) => Ok(Literal::Integer(!value)),
            _ => Err(self.error("`~` takes an integer")),
        }
    }

    pub fn integer(&mut self) -> Result<u64> {
        match self.literal()? {
            Literal::Integer(value) => Ok(value),
            Literal::Float(..) => Err(self.error("expected an integer")),
        }
    }

    /// The sum of the terms that follow an address, such as `+-4`.
    pub fn offset(&mut self) -> Result<u64> {
        let mut sum = 0u64;
        while self.eat("+") || self.peek() == "-" {
            sum = sum.wrapping_add(self.integer()?);
        }
        Ok(sum)
    }
}
