//! Expressions in LLVM IR.

use super::{Printer, aligned, type_name, variable_type};
use crate::generator::model::*;

impl Printer<'_> {
    pub(super) fn id(&mut self, id: Id) -> String {
        let names = match id {
            Id::Local => ["local", "amdgcn.workitem.id.x", "nvvm.read.ptx.sreg.tid.x"],
            Id::Group => ["group", "amdgcn.workgroup.id.x", "nvvm.read.ptx.sreg.ctaid.x"],
            Id::Global if self.groups == 1 => return self.id(Id::Local),
            Id::Global => {
                let (group, local) = (self.id(Id::Group), self.id(Id::Local));
                let start = self.once("start", format!("mul i32 {group}, {}", self.threads));
                return self.once("id", format!("add i32 {start}, {local}"));
            }
        };
        let callee = format!("i32 @llvm.{}()", names[if self.is_amd { 1 } else { 2 }]);
        self.declarations.insert(callee.clone());
        self.once(names[0], format!("call {callee}"))
    }

    /// A typed pointer to an element of the array at `base`.
    fn element(&mut self, pointer: &str, base: &str, ty: Type, index: &str) -> String {
        let offset = || format!("getelementptr {}, {pointer} {base}, i32 {index}", type_name(ty, 1));
        format!("{pointer} {}", if index == "0" { base.to_owned() } else { self.emit(offset()) })
    }

    pub(super) fn column_element(&mut self, column: usize, index: &str) -> String {
        let (buffer, start) = self.layout.places[column];
        let (pointer, base, ty) = ("ptr addrspace(1)", format!("%{buffer}"), buffer.ty);
        if start == 0 || index == "0" {
            return self.element(pointer, &base, ty, &if start == 0 { index.to_owned() } else { start.to_string() });
        }
        let address =
            self.emit(format!("getelementptr [{start} x {}], {pointer} {base}, i32 1, i32 {index}", type_name(ty, 1)));
        format!("{pointer} {address}")
    }

    pub(super) fn shared_element(&mut self, ty: Type, index: &str) -> String {
        self.element("ptr addrspace(3)", &format!("@shared{}", ty.bits()), ty, index)
    }

    pub(super) fn array_element(&mut self, variable: usize, index: &Expression) -> String {
        let (pointer, index) = (if self.is_amd { "ptr addrspace(5)" } else { "ptr" }, self.value(index));
        self.element(pointer, &format!("%v{variable}"), self.variables[variable].types[0], &index)
    }

    /// A value with its type before it.
    pub(super) fn typed(&mut self, expression: &Expression) -> String {
        let ty = match expression.kind {
            Kind::Whole(variable) => variable_type(&self.variables[variable]),
            _ => type_name(expression.ty, expression.lanes),
        };
        format!("{ty} {}", self.value(expression))
    }

    pub(super) fn list(&mut self, expressions: &[Expression]) -> String {
        expressions.iter().map(|expression| self.typed(expression)).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn value(&mut self, expression: &Expression) -> String {
        let &Expression { ty, lanes, ref kind, ref operands } = expression;
        let name = type_name(ty, lanes);
        let is_constant = |it: &Expression| matches!(it.kind, Kind::Constant(_));
        let instruction = match *kind {
            Kind::Constant(_) if lanes > 1 => return format!("<{}>", self.list(&vec![expression.scalar(0); lanes])),
            Kind::Constant(value) if ty.is_float() => return format!("0x{value:016X}"),
            Kind::Constant(value) if ty == Type::Bool => return (value == 1).to_string(),
            Kind::Constant(value) => return ty.signed(value).to_string(),
            Kind::Vector if operands.iter().all(is_constant) => return format!("<{}>", self.list(operands)),
            Kind::Variable(variable) | Kind::Whole(variable) if operands.is_empty() => {
                return self.values()[variable].clone();
            }
            Kind::Id(id) => return self.id(id),
            Kind::Op(op) => return self.operation(expression, op),
            Kind::Probe => return self.value(&operands[0]),
            Kind::Variable(variable) if self.variables[variable].form == Form::Array => {
                format!("load {name}, {}", aligned(&self.array_element(variable, &operands[0]), ty))
            }
            Kind::Variable(variable) | Kind::Whole(variable) => {
                let whole = self.typed(&Expression::leaf(ty, Kind::Whole(variable)));
                format!("extractvalue {whole}, {}", self.value(&operands[0]))
            }
            Kind::Load(column) => {
                let id = self.id(Id::Global);
                format!("load {name}, {}", aligned(&self.column_element(column, &id), ty))
            }
            Kind::Uniform(column) => format!("load {name}, {}", aligned(&self.column_element(column, "0"), ty)),
            Kind::Convert(signed) => {
                let (from, [sign, extension]) = (operands[0].ty, if signed { ["si", "sext"] } else { ["ui", "zext"] });
                let mnemonic = match (from.is_float(), ty.is_float()) {
                    (false, false) => if from < ty { extension } else { "trunc" }.to_owned(),
                    (true, true) => if from < ty { "fpext" } else { "fptrunc" }.to_owned(),
                    (true, false) => format!("fpto{sign}"),
                    (false, true) => format!("{sign}tofp"),
                };
                format!("{mnemonic} {} to {name}", self.list(operands))
            }
            Kind::Compare(relation) => {
                let is_float = operands[0].ty.is_float();
                let sign = |signed| if is_float { "o" } else { ["u", "s"][usize::from(signed)] };
                let (sign, test) = match relation {
                    Relation::Equal => (if is_float { "o" } else { "" }, "eq"),
                    Relation::Unequal => (if is_float { "u" } else { "" }, "ne"),
                    Relation::Less(signed) => (sign(signed), "lt"),
                    Relation::AtMost(signed) => (sign(signed), "le"),
                };
                let mnemonic = if is_float { "fcmp" } else { "icmp" };
                format!("{mnemonic} {sign}{test} {}, {}", self.typed(&operands[0]), self.value(&operands[1]))
            }
            Kind::Select => format!("select {}", self.list(operands)),
            Kind::Call(function) => format!("call {name} @f{function}({})", self.list(operands)),
            Kind::Pack | Kind::Unpack => format!("bitcast {} to {name}", self.list(operands)),
            Kind::Lanes(ref chosen) if lanes == 1 => {
                format!("extractelement {}, i32 {}", self.list(operands), chosen[0])
            }
            Kind::Lanes(ref chosen) => {
                let mask: Vec<_> = chosen.iter().map(|&lane| Expression::constant(Type::I32, lane as u64)).collect();
                let (source, other) = (self.list(operands), type_name(ty, operands[0].lanes));
                format!("shufflevector {source}, {other} poison, {}", self.typed(&Expression::vector(mask)))
            }
            Kind::Vector => {
                return operands.iter().enumerate().fold("poison".to_owned(), |vector, (lane, operand)| {
                    let operand = self.typed(operand);
                    self.emit(format!("insertelement {name} {vector}, {operand}, i32 {lane}"))
                });
            }
        };
        self.emit(instruction)
    }

    fn operation(&mut self, expression: &Expression, op: Op) -> String {
        let &Expression { ty, lanes, ref operands, .. } = expression;
        let (sign, float) = (if op.is_signed() { "s" } else { "u" }, if ty.is_float() { "f" } else { "" });
        let mnemonic = match op {
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl => {
                format!("{float}{op:?}").to_lowercase()
            }
            Op::Shr(signed) => if signed { "ashr" } else { "lshr" }.into(),
            Op::Div(_) => format!("{sign}div"),
            Op::Rem(_) => format!("{sign}rem"),
            Op::MulHigh(signed) if ty == Type::I64 && lanes == 1 => {
                let [a, b] = [0, 1].map(|place| {
                    let operand = self.typed(&operands[place]);
                    self.emit(format!("{} {operand} to i128", if signed { "sext" } else { "zext" }))
                });
                let product = self.emit(format!("mul i128 {a}, {b}"));
                let high = self.emit(format!("lshr i128 {product}, 64"));
                return self.emit(format!("trunc i128 {high} to i64"));
            }
            _ => return self.intrinsic(expression, op),
        };
        let instruction = format!("{mnemonic} {}, {}", self.typed(&operands[0]), self.value(&operands[1]));
        self.emit(instruction)
    }

    fn intrinsic(&mut self, expression: &Expression, op: Op) -> String {
        let (ty, lanes, mut operands) = (expression.ty, expression.lanes, expression.operands.clone());
        let sign = if op.is_signed() { "s" } else { "u" };
        let name = match op {
            Op::Min(_) if ty.is_float() => "minnum".into(),
            Op::Max(_) if ty.is_float() => "maxnum".into(),
            Op::Abs if ty.is_float() => "fabs".into(),
            Op::Fma | Op::Floor | Op::Ceil | Op::Trunc | Op::Abs => format!("{op:?}").to_lowercase(),
            Op::RoundEven => "rint".into(),
            Op::Min(_) => format!("{sign}min"),
            Op::Max(_) => format!("{sign}max"),
            Op::AddSat(_) => format!("{sign}add.sat"),
            Op::SubSat(_) => format!("{sign}sub.sat"),
            Op::Rotate | Op::Funnel => "fshl".into(),
            Op::Popcount => "ctpop".into(),
            Op::LeadingZeros => "ctlz".into(),
            _ => return self.value(&expression.expanded().expect("an operation is an intrinsic or has an expansion")),
        };
        // The flag says whether the one awkward operand, zero or the least value, gives poison.
        operands.extend(
            (matches!(op, Op::LeadingZeros | Op::Abs) && !ty.is_float())
                .then(|| Expression::constant(Type::Bool, (op == Op::Abs).into())),
        );
        let mut arguments: Vec<_> = operands.iter().map(|it| (type_name(it.ty, it.lanes), self.value(it))).collect();
        if op == Op::Rotate {
            arguments.insert(0, arguments[0].clone());
        }
        let vector = if lanes > 1 { format!("v{lanes}") } else { String::new() };
        let callee = format!(
            "{} @llvm.{name}.{vector}{}{}",
            type_name(ty, lanes),
            if ty.is_float() { "f" } else { "i" },
            ty.bits()
        );
        let list = |show: fn(&(String, String)) -> String| arguments.iter().map(show).collect::<Vec<_>>().join(", ");
        self.declarations.insert(format!("{callee}({})", list(|(ty, _)| ty.clone())));
        self.emit(format!("call {callee}({})", list(|(ty, value)| format!("{ty} {value}"))))
    }
}
