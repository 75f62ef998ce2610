//! Looks up the names in a formula.

use std::sync::Arc;

use super::functions::{CONVERT, FUNCTIONS, Function, RANDOM_BETWEEN, RANDOM_OF_TYPE, SPELL};
use super::parse::{Form, Syntax, is_name, parse};
use super::term::{Kind, Term};
use super::value::{Operator, Value};
use super::{MAX_NESTING, Scope, too_deep};
use crate::input::nearest;
use crate::scenario::native::node::{Data, Node};
use crate::scenario::number::{Type, mix};

/// What reading one part of a formula counts as, in operations.
const BINDING_COST: u64 = 20;

const CONSTANTS: [(&str, Value); 6] = [
    ("true", Value::Int(1)),
    ("false", Value::Int(0)),
    ("inf", Value::Float(f64::INFINITY)),
    ("nan", Value::Float(f64::NAN)),
    ("pi", Value::Float(std::f64::consts::PI)),
    ("any", Value::Any),
];

/// Functions that are more than a computation on their arguments' values.
const SPECIAL: [&str; 5] = ["sum", "fold", "len", "random", "spell"];

/// What one formula sees besides its scope.
pub struct Frame {
    /// Parameters and loop variables, with their slots.
    variables: Vec<(String, usize)>,
    /// The salt of the last `random`.
    salt: u64,
}

/// A name whose definition has been read.
#[derive(Clone)]
pub struct Bound {
    pub body: Arc<Term>,
    /// The slots of its parameters.
    pub slots: std::ops::Range<usize>,
}

/// The name and the parameters in a key of `let`, such as `f(x, y)`.
pub fn signature(key: &str) -> Option<(&str, Vec<&str>)> {
    let (name, parameters) = match key.split_once('(') {
        Some((name, rest)) => (name.trim(), rest.trim_end().strip_suffix(')')?.split(',').map(str::trim).collect()),
        None => (key, Vec::new()),
    };
    (is_name(name) && parameters.iter().all(|parameter| is_name(parameter))).then_some((name, parameters))
}

/// The name in a key of `let`.
pub fn name_of(key: &str) -> &str {
    key.split_once('(').map_or(key, |(name, _)| name.trim())
}

fn constant(value: Value) -> Term {
    Term::leaf(Kind::Constant(value))
}

fn arity(name: &str, wanted: usize, given: usize) -> Result<(), String> {
    if wanted == given { Ok(()) } else { Err(format!("`{name}` takes {wanted} arguments, not {given}")) }
}

fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let advice = nearest(name, known).map(|known| format!("; did you mean `{known}`?")).unwrap_or_default();
    format!("unknown {what} `{name}`{advice}")
}

impl Scope {
    /// A frame in which `random` depends on `owner` and the seed.
    pub(super) fn frame(&self, owner: &str) -> Frame {
        Frame {
            variables: Vec::new(),
            salt: owner.bytes().fold(mix(self.seed), |salt, byte| mix(salt ^ u64::from(byte))),
        }
    }

    /// A number, a formula or a list of them.
    pub(super) fn bind_node(&mut self, node: &Node, frame: &mut Frame) -> Result<Term, String> {
        match &node.data {
            Data::Text(text) => {
                let text = self.substitute(text)?;
                self.bind(&parse(&text)?, frame)
            }
            Data::List(items) => self.deeper(1, |scope| {
                Term::new(Kind::List, items.iter().map(|item| scope.bind_node(item, frame)).collect::<Result<_, _>>()?)
            }),
            _ => self.plain(node).map(constant),
        }
    }

    pub(super) fn bind(&mut self, syntax: &Syntax<'_>, frame: &mut Frame) -> Result<Term, String> {
        self.machine.spend(BINDING_COST)?;
        let parts = &syntax.parts;
        self.deeper(1, |scope| match &syntax.form {
            Form::Literal(value) => Ok(constant(value.clone())),
            Form::Name(name) => scope.name(name, frame),
            Form::Call(name) => scope.call(name, parts, frame),
            Form::Choose => scope.choose(parts, frame),
            Form::Operator(operator) => scope.with_parts(Kind::Operator(*operator), Vec::new(), parts, frame),
            Form::List => scope.with_parts(Kind::List, Vec::new(), parts, frame),
            Form::Index => scope.with_parts(Kind::Index, Vec::new(), parts, frame),
        })
    }

    fn deeper<T>(&mut self, levels: usize, work: impl FnOnce(&mut Self) -> Result<T, String>) -> Result<T, String> {
        self.depth += levels;
        let result = if self.depth > MAX_NESTING { Err(too_deep()) } else { work(self) };
        self.depth -= levels;
        result
    }

    fn with_parts(
        &mut self,
        kind: Kind,
        mut bound: Vec<Term>,
        rest: &[Syntax<'_>],
        frame: &mut Frame,
    ) -> Result<Term, String> {
        for part in rest {
            bound.push(self.bind(part, frame)?);
        }
        Term::new(kind, bound)
    }

    /// A branch that the combination never takes may use names that it does not set.
    fn choose(&mut self, parts: &[Syntax<'_>], frame: &mut Frame) -> Result<Term, String> {
        let condition = self.bind(&parts[0], frame)?;
        match condition.constant().map(Value::truth) {
            Some(Ok(truth)) => self.bind(&parts[if truth { 1 } else { 2 }], frame),
            _ => self.with_parts(Kind::Choose, vec![condition], &parts[1..], frame),
        }
    }

    fn name(&mut self, name: &str, frame: &Frame) -> Result<Term, String> {
        if let Some((_, slot)) = frame.variables.iter().rfind(|(variable, _)| variable == name) {
            return Ok(Term::leaf(Kind::Variable(*slot)));
        }
        if name == "i" {
            return Ok(Term::leaf(Kind::Element));
        }
        if let Some(Bound { body, slots }) = self.look_up(name)? {
            arity(name, slots.len(), 0)?;
            return body
                .constant()
                .cloned()
                .map_or_else(|| Term::new(Kind::Named { body, first: 0 }, Vec::new()), |value| Ok(constant(value)));
        }
        let built_in = CONSTANTS.into_iter().find(|(known, _)| *known == name).map(|(_, value)| value);
        built_in.or_else(|| Type::named(name).map(Value::Type)).map(constant).ok_or_else(|| self.unknown_name(name))
    }

    fn unknown_name(&self, name: &str) -> String {
        if self.arguments.iter().any(|(known, _)| known == name) {
            return format!(
                "`{name}` has no value here: only an `input` or `value` can be used, and an input sees only earlier \
                 arguments. In a tolerance, `expected` is the element's expected value"
            );
        }
        if self.names.iter().any(|node| *node.key == *name) {
            return format!("`{name}` has no value for this source's extension");
        }
        let defined = self.names.iter().chain(&self.lets).map(|node| name_of(&node.key));
        unknown("name", name, defined.chain(self.arguments.iter().map(|(name, _)| name.as_str())))
    }

    /// The meaning that the case gives to a name, if any.
    pub(super) fn look_up(&mut self, name: &str) -> Result<Option<Bound>, String> {
        if let Some(bound) = self.bound.get(name) {
            return bound.clone().map(Some).ok_or_else(|| format!("`{name}` is defined by itself"));
        }
        let named =
            self.names.iter().filter(|node| *node.key == *name).find_map(|node| node.for_extension(self.extension));
        let is_let = named.is_none();
        let elements =
            self.arguments.iter().find(|(known, _)| known == name).and_then(|(_, elements)| elements.clone());
        let Some(node) = named.or_else(|| self.lets.iter().find(|node| name_of(&node.key) == name).cloned()) else {
            return Ok(elements.map(|body| Bound { body, slots: 0..0 }));
        };
        if elements.is_some() {
            return Err(format!("`{name}` is both an argument and the name at line {}; rename one", node.line));
        }
        self.bound.insert(name.to_owned(), None);
        let bound = self.deeper(2, |scope| {
            if is_let {
                scope.bind_let(&node)
            } else {
                Ok(Bound { body: constant(scope.plain(&node)?).into(), slots: 0..0 })
            }
        });
        self.bound.remove(name);
        let place = |message: String| {
            if message.contains(" (in `") { message } else { format!("{message} (in `{name}`, line {})", node.line) }
        };
        let bound = bound.map_err(place)?;
        self.bound.insert(name.to_owned(), Some(bound.clone()));
        Ok(Some(bound))
    }

    fn bind_let(&mut self, node: &Node) -> Result<Bound, String> {
        let (name, parameters) = signature(&node.key).unwrap_or_default();
        let mut frame = self.frame(name);
        let first = self.declare_variables(&parameters, &mut frame);
        Ok(Bound { body: self.bind_node(node, &mut frame)?.into(), slots: first..first + parameters.len() })
    }

    /// Gives each name a new slot, and returns the first.
    pub(super) fn declare_variables(&mut self, names: &[&str], frame: &mut Frame) -> usize {
        let first = self.machine.slots.len();
        self.machine.slots.resize(first + names.len(), Value::Any);
        frame.variables.extend(names.iter().map(|name| (*name).to_owned()).zip(first..));
        first
    }

    fn call(&mut self, name: &str, parts: &[Syntax<'_>], frame: &mut Frame) -> Result<Term, String> {
        let is_function = |node: &Node| node.key.contains('(') && name_of(&node.key) == name;
        if self.lets.iter().any(is_function)
            && let Some(Bound { body, slots }) = self.look_up(name)?
        {
            arity(name, slots.len(), parts.len())?;
            return self.with_parts(Kind::Named { body, first: slots.start }, Vec::new(), parts, frame);
        }
        if SPECIAL.contains(&name) {
            return self.special(name, parts, frame);
        }
        let (function, first) = match FUNCTIONS.iter().find(|(known, _)| *known == name) {
            Some((_, function)) => (*function, Vec::new()),
            None => (CONVERT, vec![self.conversion(name, frame)?]),
        };
        arity(name, function.arity() - first.len(), parts.len())?;
        self.with_parts(Kind::Function(function), first, parts, frame)
    }

    /// The type that `name(x)` converts to.
    fn conversion(&mut self, name: &str, frame: &Frame) -> Result<Term, String> {
        let is_variable = frame.variables.iter().any(|(variable, _)| variable == name);
        if is_variable || Type::named(name).is_some() || self.look_up(name)?.is_some() {
            return self.name(name, frame);
        }
        let own = self.lets.iter().map(|node| name_of(&node.key));
        Err(unknown("function", name, FUNCTIONS.iter().map(|(known, _)| *known).chain(SPECIAL).chain(own)))
    }

    fn special(&mut self, name: &str, parts: &[Syntax<'_>], frame: &mut Frame) -> Result<Term, String> {
        let mut random = |function: Function, scope: &mut Self| {
            frame.salt = mix(frame.salt);
            scope.with_parts(Kind::Function(function), vec![Term::leaf(Kind::Entropy(frame.salt))], parts, frame)
        };
        match (name, parts) {
            ("random", [_]) => random(RANDOM_OF_TYPE, self),
            ("random", [_, _]) => random(RANDOM_BETWEEN, self),
            ("len", [_]) => self.with_parts(Kind::Length, Vec::new(), parts, frame),
            ("spell", [of, lanes @ ..]) if lanes.len() < 2 => {
                let lanes = lanes.first().map_or(Ok(constant(Value::Int(1))), |lanes| self.bind(lanes, frame))?;
                Term::new(
                    Kind::Function(SPELL),
                    vec![self.bind(of, frame)?, lanes, constant(Value::text(self.extension))],
                )
            }
            ("sum" | "fold", _) => self.bind_loop(name, parts, frame),
            ("len", _) => Err("`len` takes one list".into()),
            _ => Err(format!("`{name}` takes 1 or 2 arguments, not {}", parts.len())),
        }
    }

    fn bind_loop(&mut self, name: &str, parts: &[Syntax<'_>], frame: &mut Frame) -> Result<Term, String> {
        let (counter, accumulator, first, next) = match (name, parts) {
            ("sum", [Syntax { form: Form::Name(counter), .. }, _, _, term]) => (*counter, "", None, term),
            (
                "fold",
                [
                    Syntax { form: Form::Name(counter), .. },
                    _,
                    _,
                    Syntax { form: Form::Name(accumulator), .. },
                    first,
                    next,
                ],
            ) => (*counter, *accumulator, Some(first), next),
            _ => {
                return Err(
                    "a loop is written `sum(k, from, to, term)` or `fold(k, from, to, acc, first, next)`".into()
                );
            }
        };
        let mut bound = vec![self.bind(&parts[1], frame)?, self.bind(&parts[2], frame)?];
        bound.push(first.map_or(Ok(constant(Value::Int(0))), |first| self.bind(first, frame))?);
        let slot = self.declare_variables(&[counter, accumulator], frame);
        let next = self.bind(next, frame)?;
        frame.variables.truncate(frame.variables.len() - 2);
        bound.push(match first {
            Some(_) => next,
            None => Term::new(Kind::Operator(Operator::Add), vec![Term::leaf(Kind::Variable(slot + 1)), next])?,
        });
        Term::new(Kind::Fold(slot), bound)
    }
}
