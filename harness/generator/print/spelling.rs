//! Expressions in OpenCL C, HIP and GLSL. Each has exactly the unsigned type of its width, whatever C would promote it to.

use super::Layout;
use crate::generator::model::*;
use crate::job::Language;

pub(super) struct Speller<'a> {
    pub language: Language,
    pub layout: &'a Layout,
    /// Those of the function that is being printed.
    pub variables: &'a [Variable],
}

/// The name of a type, or of its signed twin.
pub(super) fn type_name(language: Language, ty: Type, lanes: usize, signed: bool) -> String {
    let (bits, sign) = (ty.bits(), if signed { "" } else { "u" });
    match (language, ty) {
        (_, Type::F32) => "float".into(),
        (_, Type::F64) => "double".into(),
        (Language::Hip, _) => format!("{}{bits}", if signed { "i" } else { "u" }),
        (Language::Glsl, Type::I32) if lanes == 1 => format!("{sign}int"),
        (Language::Glsl, _) if lanes == 1 => format!("{sign}int{bits}_t"),
        (Language::Glsl, _) => format!("{}{bits}vec{lanes}", if signed { "i" } else { "u" }),
        _ => {
            let name = ["char", "short", "int", "long"][bits.ilog2().saturating_sub(3) as usize];
            format!("{sign}{name}{}", if lanes == 1 { String::new() } else { lanes.to_string() })
        }
    }
}

/// An expression without the parentheses around the whole of it.
pub(super) fn bare(text: &str) -> &str {
    let mut depth = 0;
    let closes = text.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    });
    if text.starts_with('(') && closes == Some(text.len() - 1) { &text[1..text.len() - 1] } else { text }
}

fn call(name: &str, arguments: &[String]) -> String {
    format!("{name}({})", arguments.iter().map(|argument| bare(argument)).collect::<Vec<_>>().join(", "))
}

impl Speller<'_> {
    fn is(&self, language: Language) -> bool {
        self.language == language
    }

    fn name(&self, like: &Expression, signed: bool) -> String {
        type_name(self.language, like.ty, like.lanes, signed)
    }

    /// Converts each lane to a type that holds its value, or to an unsigned one.
    fn convert(&self, to: &Expression, signed: bool, text: String) -> String {
        match self.name(to, signed) {
            name if self.is(Language::Glsl) => call(&name, &[text]),
            name if to.lanes > 1 => call(&format!("convert_{name}"), &[text]),
            name => format!("({name}){text}"),
        }
    }

    /// The same bits with or without a sign. In OpenCL C, a cast to a signed type would be implementation-defined.
    fn view(&self, like: &Expression, signed: bool, text: String) -> String {
        match self.language {
            _ if like.ty.is_float() => text,
            Language::OpenclC if signed || like.lanes > 1 => call(&format!("as_{}", self.name(like, signed)), &[text]),
            _ => self.convert(like, signed, text),
        }
    }

    fn operands(&self, expression: &Expression, signed: bool) -> Vec<String> {
        let operand = |it: &Expression| if signed { self.view(it, true, self.of(it)) } else { self.of(it) };
        expression.operands.iter().map(operand).collect()
    }

    /// Whether C computes it as an `int`.
    fn is_promoted(&self, expression: &Expression) -> bool {
        !self.is(Language::Glsl) && expression.lanes == 1 && matches!(expression.ty, Type::I8 | Type::I16)
    }

    /// The element of a column at `index`.
    pub fn element(&self, column: usize, index: &str) -> String {
        match (self.layout.places[column], index) {
            ((buffer, start), "0u") => format!("{buffer}[{start}]"),
            ((buffer, 0), _) => format!("{buffer}[{}]", bare(index)),
            ((buffer, start), _) => format!("{buffer}[{start}u + {index}]"),
        }
    }

    pub fn variable(&self, variable: usize, index: Option<&Expression>) -> String {
        match (self.variables[variable].form, index) {
            (Form::Structure, Some(Expression { kind: Kind::Constant(member), .. })) => {
                format!("v{variable}.m{member}")
            }
            (_, Some(index)) => format!("v{variable}[{}]", bare(&self.of(index))),
            (_, None) => format!("v{variable}"),
        }
    }

    pub fn id(&self, id: Id) -> &'static str {
        let spellings = match self.language {
            Language::Glsl => ["gl_LocalInvocationID.x", "gl_GlobalInvocationID.x", "gl_WorkGroupID.x"],
            Language::Hip => ["(u32)threadIdx.x", "(u32)(blockIdx.x * blockDim.x + threadIdx.x)", "(u32)blockIdx.x"],
            _ => ["(uint)get_local_id(0)", "(uint)get_global_id(0)", "(uint)get_group_id(0)"],
        };
        spellings[id as usize]
    }

    fn constant(&self, expression: &Expression, value: u64) -> String {
        let digits = if value < 256 { value.to_string() } else { format!("{value:#x}") };
        match expression.ty {
            Type::Bool => (value == 1).to_string(),
            Type::F32 => format!("({:?}f)", f64::from_bits(value)),
            Type::F64 => format!("({:?}{})", f64::from_bits(value), if self.is(Language::Glsl) { "lf" } else { "" }),
            _ if expression.lanes > 1 => self.vector(expression, &[self.of(&expression.scalar(0))]),
            Type::I32 => digits + "u",
            Type::I64 => digits + if self.is(Language::Hip) { "ull" } else { "ul" },
            _ => self.convert(expression, false, digits),
        }
    }

    fn vector(&self, like: &Expression, lanes: &[String]) -> String {
        let name = self.name(like, false);
        call(&if self.is(Language::Glsl) { name } else { format!("({name})") }, lanes)
    }

    /// It needs no parentheses as the operand of an operator or a cast.
    pub fn of(&self, expression: &Expression) -> String {
        let Expression { ty, lanes, kind, operands } = expression;
        let is_glsl = self.is(Language::Glsl);
        match kind {
            Kind::Constant(value) => self.constant(expression, *value),
            Kind::Variable(variable) | Kind::Whole(variable) => self.variable(*variable, operands.first()),
            Kind::Load(column) => self.element(*column, "id"),
            Kind::Uniform(column) => self.element(*column, "0u"),
            Kind::Id(id) => self.id(*id).into(),
            Kind::Call(function) => call(&format!("f{function}"), &self.operands(expression, false)),
            Kind::Op(op) => self.operation(expression, *op),
            Kind::Convert(signed) => {
                let converted = self.convert(expression, *signed, self.operands(expression, *signed).remove(0));
                if *signed { self.view(expression, false, converted) } else { converted }
            }
            Kind::Compare(relation) => {
                let (operator, function, signed) = match *relation {
                    Relation::Equal => ("==", "equal", false),
                    Relation::Unequal => ("!=", "notEqual", false),
                    Relation::Less(signed) => ("<", "lessThan", signed),
                    Relation::AtMost(signed) => ("<=", "lessThanEqual", signed),
                };
                let sides = self.operands(expression, signed);
                if is_glsl && *lanes > 1 {
                    call(function, &sides)
                } else {
                    format!("({} {operator} {})", sides[0], sides[1])
                }
            }
            Kind::Select => {
                let mut parts = self.operands(expression, false);
                let text = format!("({} ? {} : {})", bare(&parts[0]), parts[1], parts[2]);
                parts.reverse();
                match () {
                    () if is_glsl && *lanes > 1 => call("mix", &parts),
                    () if self.is_promoted(expression) => self.convert(expression, false, text),
                    () => text,
                }
            }
            // The operators of HIP's vector types work lane by lane too.
            Kind::Lanes(_) | Kind::Pack if self.is(Language::Hip) => self.of(&expression.scalar(0)),
            Kind::Vector => self.vector(expression, &self.operands(expression, false)),
            Kind::Lanes(chosen) => {
                let letters: String = chosen.iter().map(|&lane| ['x', 'y', 'z', 'w'][lane]).collect();
                format!("({}).{letters}", bare(&self.of(&operands[0])))
            }
            Kind::Pack if is_glsl => call(&format!("pack{}", ty.bits()), &self.operands(expression, false)),
            Kind::Unpack if is_glsl => call(&format!("unpack{}", ty.bits()), &self.operands(expression, false)),
            Kind::Pack => call(&format!("pack_{}", self.name(&operands[0], false)), &self.operands(expression, false)),
            Kind::Unpack => self.of(&Expression::vector((0..*lanes).map(|lane| expression.scalar(lane)).collect())),
            Kind::Probe => self.of(&operands[0]),
        }
    }

    fn operation(&self, expression: &Expression, op: Op) -> String {
        let (ty, signed, is_glsl) = (expression.ty, op.is_signed(), self.is(Language::Glsl));
        let operator = match op {
            Op::And if ty == Type::Bool => "&&",
            Op::Or if ty == Type::Bool => "||",
            Op::Xor if ty == Type::Bool => "!=",
            Op::Add => "+",
            Op::Sub => "-",
            Op::Mul => "*",
            Op::And => "&",
            Op::Or => "|",
            Op::Xor => "^",
            Op::Shl => "<<",
            Op::Shr(_) => ">>",
            Op::Div(_) => "/",
            // In GLSL, the remainder of a negative number is undefined.
            Op::Rem(signed) if !(signed && is_glsl) => "%",
            _ => "",
        };
        let built_in = self.built_in(expression, op);
        if operator.is_empty()
            && built_in.is_none()
            && let Some(simpler) = expression.expanded()
        {
            return self.of(&simpler);
        }
        let mut parts = self.operands(expression, signed);
        let text = match (built_in, op) {
            (Some("findMSB"), _) => format!("(31 - {})", call("findMSB", &parts)),
            (Some(name @ "bitfieldExtract"), _) => {
                call(name, &[parts[0].clone(), call("int", &parts[1..2]), call("int", &parts[2..])])
            }
            (Some(name @ "__funnelshift_l"), _) => call(name, &[1, 0, 2].map(|place| parts[place].clone())),
            (Some(name), _) => call(name, &parts),
            (None, _) => {
                // Two promoted values could overflow an `int`.
                if self.is_promoted(expression) && matches!(op, Op::Mul | Op::Shl) {
                    parts[0] = format!("({}){}", type_name(self.language, Type::I32, 1, false), parts[0]);
                }
                format!("({} {operator} {})", parts[0], parts[1])
            }
        };
        // OpenCL's `abs` is unsigned already, and the bit counts of GLSL and HIP are not.
        let is_count = matches!(op, Op::Popcount | Op::LeadingZeros) && !self.is(Language::OpenclC);
        let is_signed = signed && !(op == Op::Abs && self.is(Language::OpenclC));
        if is_signed || is_count || self.is_promoted(expression) { self.view(expression, false, text) } else { text }
    }

    fn built_in(&self, expression: &Expression, op: Op) -> Option<&'static str> {
        use Language::{Glsl, Hip, OpenclC};
        let (ty, is_32, is_64) = (expression.ty, expression.ty == Type::I32, expression.ty == Type::I64);
        let of_floats = |[in_glsl, in_c, single]: [&'static str; 3]| match (self.language, ty) {
            (Glsl, _) => in_glsl,
            (Hip, Type::F32) => single,
            _ => in_c,
        };
        Some(match (self.language, op) {
            (_, Op::Fma) => of_floats(["fma", "fma", "fmaf"]),
            (_, Op::Floor) => of_floats(["floor", "floor", "floorf"]),
            (_, Op::Ceil) => of_floats(["ceil", "ceil", "ceilf"]),
            (_, Op::Trunc) => of_floats(["trunc", "trunc", "truncf"]),
            (_, Op::RoundEven) => of_floats(["roundEven", "rint", "rintf"]),
            (_, Op::Min(_)) if ty.is_float() => of_floats(["min", "fmin", "fminf"]),
            (_, Op::Max(_)) if ty.is_float() => of_floats(["max", "fmax", "fmaxf"]),
            (_, Op::Abs) if ty.is_float() => of_floats(["abs", "fabs", "fabsf"]),
            (OpenclC | Glsl, Op::Min(_)) => "min",
            (OpenclC | Glsl, Op::Max(_)) => "max",
            (OpenclC | Glsl, Op::Abs) => "abs",
            (OpenclC, Op::AddSat(_)) => "add_sat",
            (OpenclC, Op::SubSat(_)) => "sub_sat",
            (OpenclC, Op::MulHigh(_)) => "mul_hi",
            (OpenclC, Op::Mul24(_)) => "mul24",
            (OpenclC, Op::Rotate) => "rotate",
            (OpenclC, Op::Popcount) => "popcount",
            (OpenclC, Op::LeadingZeros) => "clz",
            (Glsl, Op::Popcount) if is_32 => "bitCount",
            (Glsl, Op::LeadingZeros) if is_32 => "findMSB",
            (Glsl, Op::Field(_)) if is_32 => "bitfieldExtract",
            (Hip, Op::Popcount) if is_32 || is_64 => ["__popc", "__popcll"][usize::from(is_64)],
            (Hip, Op::LeadingZeros) if is_32 || is_64 => ["__clz", "__clzll"][usize::from(is_64)],
            (Hip, Op::MulHigh(signed)) if is_32 => ["__umulhi", "__mulhi"][usize::from(signed)],
            (Hip, Op::MulHigh(signed)) if is_64 => ["__umul64hi", "__mul64hi"][usize::from(signed)],
            (Hip, Op::Mul24(signed)) => ["__umul24", "__mul24"][usize::from(signed)],
            (Hip, Op::Funnel) if is_32 => "__funnelshift_l",
            _ => return None,
        })
    }
}
