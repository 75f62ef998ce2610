//! The words of a script, one line at a time.

use super::fault::{Fault, Parsed, refuse};
use super::number::{self, Dialect};
use crate::input::nearest;
use crate::job::pipeline::Named;
use crate::job::{Number, Scalar};

const MAX_WORD: usize = 4096;
/// The most values in one statement, but for a block of data.
const MAX_NUMBERS: usize = 1_000_000;

/// The fault for a word that is none of `known`.
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> Fault {
    let word: String = word.chars().take(80).collect();
    let hint = nearest(&word, known).map(|known| format!("; did you mean `{known}`?")).unwrap_or_default();
    Fault::Wrong(format!("unknown {what} `{word}`{hint}"))
}

/// The value of a Vulkan enumeration called `name`.
pub fn named<T: Named>(what: &str, name: &str) -> Parsed<T> {
    // Amber's manual spells these otherwise than Vulkan.
    let name = match name {
        "substract" => "subtract",
        "reverse_substract" => "reverse_subtract",
        "invert_org" => "invert_ovg",
        "mirrored_clamp_to_edge" => "mirror_clamp_to_edge",
        name => name,
    };
    T::named(name).ok_or_else(|| {
        let known: Vec<_> = T::all().map(|value| value.to_string()).collect();
        unknown(what, name, known.iter().map(String::as_str))
    })
}

/// A place in a text. Only the methods that say so move it past the end of a line.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    rest: &'a str,
    pub line: usize,
    pub dialect: Dialect,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str, line: usize) -> Self {
        Self { rest: text, line, dialect: Dialect::Amber }
    }

    pub fn in_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// How many bytes are left.
    pub fn left(&self) -> usize {
        self.rest.len()
    }

    /// Passes spaces, a comment, and a backslash that continues the line.
    fn skip_blanks(&mut self) {
        let blank = |c: char| c != '\n' && c.is_whitespace();
        loop {
            self.rest = self.rest.trim_start_matches(blank);
            if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            }
            match self.rest.strip_prefix('\\').and_then(|rest| rest.trim_start_matches(blank).strip_prefix('\n')) {
                Some(rest) => (self.rest, self.line) = (rest, self.line + 1),
                None => return,
            }
        }
    }

    /// The next word of this line. Each of `,()|%` is a word by itself.
    pub fn next(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        if let Some(quoted) = self.rest.strip_prefix('"')
            && let Some(end) = quoted.find(['"', '\n']).filter(|&end| quoted[end..].starts_with('"'))
        {
            self.rest = &quoted[end + 1..];
            return Some(&quoted[..end]);
        }
        let ends = |c: char| c.is_whitespace() || matches!(c, ',' | '(' | ')' | '|' | '%' | '#');
        let length = match self.rest.find(ends).unwrap_or(self.rest.len()) {
            0 if self.rest.is_empty() || self.rest.starts_with('\n') => return None,
            length => length.max(1),
        };
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        Some(word)
    }

    pub fn peek(mut self) -> Option<&'a str> {
        self.next()
    }

    /// The next word, on this line or a later one.
    pub fn further(&mut self) -> Option<&'a str> {
        loop {
            if let Some(word) = self.next() {
                return Some(word);
            }
            self.rest = self.rest.strip_prefix('\n')?;
            self.line += 1;
        }
    }

    /// The next word of a block, on any line, or `None` at its `END`.
    pub fn in_block(&mut self, block: &str) -> Parsed<Option<&'a str>> {
        let before = *self;
        match self.further() {
            Some("END") => Ok(None),
            Some(word) => Ok(Some(word)),
            None => {
                self.rest = "";
                self.line = before.line;
                refuse!("{block} has no END")
            }
        }
    }

    /// The lines after this one as they are written, up to one that ends in `END`.
    pub fn verbatim(&mut self, block: &str) -> Parsed<&'a str> {
        self.finish()?;
        let body = self.rest.strip_prefix('\n').unwrap_or_default();
        let mut start = 0;
        for (index, line) in body.split_inclusive('\n').enumerate() {
            if let Some(code) = line.split('#').next().and_then(|code| code.trim_end().strip_suffix("END"))
                && !code.ends_with(|c: char| c.is_alphanumeric() || c == '_')
                && !code.contains("//")
                && !code.trim_start().starts_with([';', '*', '/'])
            {
                let (text, rest) = body.split_at(start + code.len());
                (self.rest, self.line) = (&rest["END".len()..], self.line + 1 + index);
                return Ok(text);
            }
            start += line.len();
        }
        self.rest = "";
        refuse!("{block} has no END")
    }

    pub fn skip_line(&mut self) {
        while self.next().is_some() {}
    }

    /// Requires the end of the line.
    pub fn finish(&mut self) -> Parsed {
        match self.next() {
            Some(word) => refuse!("unexpected `{word:.80}`"),
            None => Ok(()),
        }
    }

    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        match self.next() {
            Some(word) if word.len() > MAX_WORD => refuse!("{what} is longer than the limit of {MAX_WORD} bytes"),
            Some(word) => Ok(word),
            None => refuse!("{what} is missing"),
        }
    }

    /// Takes `keyword` if it comes next.
    pub fn eat(&mut self, keyword: &str) -> bool {
        self.peek() == Some(keyword) && self.next().is_some()
    }

    pub fn keyword(&mut self, keyword: &str) -> Parsed {
        match self.word(keyword)? {
            word if word == keyword => Ok(()),
            word => refuse!("expected `{keyword}`, not `{word:.80}`"),
        }
    }

    /// What the next word stands for in `table`, in any case.
    pub fn choice<T: Copy>(&mut self, what: &str, table: &[(&str, T)]) -> Parsed<T> {
        let word = self.word(what)?;
        let found = table.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|(_, value)| *value).ok_or_else(|| unknown(what, word, table.iter().map(|(name, _)| *name)))
    }

    pub fn named<T: Named>(&mut self, what: &str) -> Parsed<T> {
        named(what, self.word(what)?)
    }

    /// A number as Amber reads it.
    pub fn number(&mut self, what: &str) -> Parsed<Number> {
        number::parse(self.word(what)?)
    }

    pub fn at_number(self) -> bool {
        self.peek().is_some_and(|word| number::parse(word).is_ok() || self.dialect.integer(word).is_ok())
    }

    /// The words up to the end of the line; at least one.
    pub fn values(&mut self) -> Parsed<Vec<&'a str>> {
        let mut values = vec![self.word("a value")?];
        while let Some(word) = self.next() {
            if values.len() == MAX_NUMBERS {
                refuse!("the line has more than the limit of {MAX_NUMBERS} values");
            }
            values.push(word);
        }
        Ok(values)
    }

    /// Any float of the type `scalar`.
    pub fn float(&mut self, what: &str, scalar: Scalar) -> Parsed<f64> {
        Ok(scalar.number(self.dialect.bits(self.word(what)?, scalar)?).to_f64())
    }

    pub fn real(&mut self, what: &str) -> Parsed<f32> {
        match self.float(what, Scalar::F32)? as f32 {
            real if real.is_finite() => Ok(real),
            real => refuse!("{what} cannot be {real}"),
        }
    }

    pub fn whole<T: TryFrom<i128>>(&mut self, what: &str) -> Parsed<T> {
        let number = self.dialect.integer(self.word(what)?)?;
        number::whole(number)
            .and_then(|whole| T::try_from(whole).ok())
            .ok_or_else(|| Fault::Wrong(format!("{what} cannot be {number}")))
    }

    pub fn positive(&mut self, what: &str) -> Parsed<u32> {
        match self.whole(what)? {
            0 => refuse!("{what} cannot be 0"),
            positive => Ok(positive),
        }
    }

    /// The whole number after `keyword`.
    pub fn after<T: TryFrom<i128>>(&mut self, keyword: &str) -> Parsed<T> {
        self.keyword(keyword)?;
        self.whole(keyword)
    }

    /// Reads `N` things in a row.
    pub fn several<T: Copy + Default, const N: usize>(
        &mut self,
        read: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<[T; N]> {
        let mut all = [T::default(); N];
        for one in &mut all {
            *one = read(self)?;
        }
        Ok(all)
    }
}
