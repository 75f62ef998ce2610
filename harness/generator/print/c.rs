//! A program in OpenCL C, HIP or GLSL.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Layout;
use super::spelling::{Speller, bare, type_name};
use crate::generator::model::*;
use crate::job::Language;

struct Printer<'a> {
    speller: Speller<'a>,
    threads: usize,
    text: String,
}

pub(super) fn source(program: &Program, layout: &Layout, language: Language) -> String {
    let name = |ty| type_name(language, ty, 1, false);
    let mut text = String::new();
    let variables = program.functions.iter().flat_map(|function| &function.variables);
    for members in BTreeSet::from_iter(variables.filter(|it| it.form == Form::Structure).map(|it| &it.types)) {
        let list: String = members.iter().enumerate().map(|(place, &ty)| format!("{} m{place}; ", name(ty))).collect();
        let _ = match language {
            Language::OpenclC => writeln!(text, "typedef struct {{ {list}}} {};", structure(members)),
            _ => writeln!(text, "struct {} {{ {list}}};", structure(members)),
        };
    }
    for (place, function) in program.functions.iter().enumerate() {
        let speller = Speller { language, layout, variables: &function.variables };
        let mut printer = Printer { speller, threads: program.threads, text };
        printer.function(place, function);
        text = printer.text;
    }
    prologue(&text, layout, language) + &text
}

fn structure(members: &[Type]) -> String {
    members.iter().fold("s".to_owned(), |name, ty| format!("{name}_{}", ty.bits()))
}

/// What `text` needs before it.
fn prologue(text: &str, layout: &Layout, language: Language) -> String {
    let mut lines = Vec::new();
    match language {
        Language::Glsl => {
            lines.push("#version 450".to_owned());
            if layout.types.iter().any(|ty| ![Type::Bool, Type::I32, Type::F32].contains(ty))
                || text.contains("_t")
                || text.contains("vec")
            {
                lines.push("#extension GL_EXT_shader_explicit_arithmetic_types : require".into());
            }
            let narrow =
                BTreeSet::from_iter(layout.buffers.keys().map(|buffer| buffer.ty.bits()).filter(|&bits| bits < 32));
            lines.extend(narrow.iter().map(|bits| format!("#extension GL_EXT_shader_{bits}bit_storage : require")));
        }
        Language::Hip => {
            let names = [(8, "char"), (16, "short"), (32, "int"), (64, "long long")];
            let both = names.iter().flat_map(|(bits, name)| {
                [(format!("u{bits}"), "unsigned", name), (format!("i{bits}"), "signed", name)]
            });
            let used = both.filter(|(short, ..)| text.contains(short));
            lines.push(
                used.map(|(short, sign, name)| format!("using {short} = {sign} {name};")).collect::<Vec<_>>().join(" "),
            );
        }
        _ => {
            lines.extend(
                layout.types.contains(&Type::F64).then(|| "#pragma OPENCL EXTENSION cl_khr_fp64 : enable".into()),
            );
            for (ty, lanes) in Type::INTEGERS.into_iter().flat_map(|ty| [(ty, 2), (ty, 4)]) {
                let vector = type_name(language, ty, lanes, false);
                let word =
                    Type::integer(ty.bits() * lanes as u64).filter(|_| text.contains(&format!("pack_{vector}(")));
                let Some(word) = word.map(|word| type_name(language, word, 1, false)) else { continue };
                let parts: Vec<_> =
                    (0..lanes as u64).map(|lane| format!("({word})v.s{lane} << {}", lane * ty.bits())).collect();
                lines.push(format!("{word} pack_{vector}({vector} v) {{ return {}; }}", parts.join(" | ")));
            }
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, text: impl AsRef<str>) {
        let _ = writeln!(self.text, "{}{}", "  ".repeat(depth), text.as_ref());
    }

    fn by_language<T>(&self, [opencl, hip, glsl]: [T; 3]) -> T {
        match self.speller.language {
            Language::Hip => hip,
            Language::Glsl => glsl,
            _ => opencl,
        }
    }

    fn name(&self, ty: Type) -> String {
        type_name(self.speller.language, ty, 1, false)
    }

    fn value(&self, expression: &Expression) -> String {
        bare(&self.speller.of(expression)).to_owned()
    }

    fn declaration(&self, place: usize, Variable { form, types, .. }: &Variable) -> String {
        match form {
            Form::Scalar => format!("{} v{place}", self.name(types[0])),
            Form::Array => format!("{} v{place}[{}]", self.name(types[0]), types.len()),
            Form::Structure => format!("{} v{place}", structure(types)),
        }
    }

    fn function(&mut self, place: usize, function: &Function) {
        let (parameters, locals) = function.variables.split_at(function.parameters());
        match &function.result {
            None => self.kernel_heading(),
            Some(result) => {
                let list: Vec<_> =
                    parameters.iter().enumerate().map(|(place, it)| self.declaration(place, it)).collect();
                let list = if list.is_empty() { "void".to_owned() } else { list.join(", ") };
                let attribute = if function.is_inlined { "" } else { "__attribute__((noinline)) " };
                let start =
                    self.by_language([attribute.to_owned(), format!("static __device__ {attribute}"), String::new()]);
                self.line(0, format!("{start}{} f{place}({list}) {{", self.name(result.ty)));
            }
        }
        for (place, variable) in (parameters.len()..).zip(locals) {
            let first = variable.first.iter().map(|first| self.value(first)).collect::<Vec<_>>().join(", ");
            let first = if variable.form == Form::Scalar { first } else { format!("{{ {first} }}") };
            self.line(1, format!("{} = {first};", self.declaration(place, variable)));
        }
        self.block(1, &function.body);
        if let Some(result) = &function.result {
            self.line(1, format!("return {};", self.value(result)));
        }
        self.line(0, "}");
    }

    fn kernel_heading(&mut self) {
        let (layout, threads) = (self.speller.layout, self.threads);
        let shared = layout.shared.iter().map(|&ty| format!("{} shared{}[{threads}];", self.name(ty), ty.bits()));
        let qualifier = self.by_language(["local", "__shared__", "shared"]);
        let shared: Vec<_> = shared.map(|array| format!("{qualifier} {array}")).collect();
        let buffers = layout.buffers.keys().enumerate().map(|(slot, buffer)| {
            let (ty, [constant, readonly]) =
                (self.name(buffer.ty), if buffer.is_written { [""; 2] } else { ["const ", "readonly "] });
            self.by_language([
                format!("global {constant}{ty} *restrict {buffer}"),
                format!("{constant}{ty} *__restrict__ {buffer}"),
                format!("layout(std430, binding = {slot}) {readonly}buffer Block{slot} {{ {ty} {buffer}[]; }};"),
            ])
        });
        let buffers: Vec<_> = buffers.collect();
        if self.speller.language == Language::Glsl {
            buffers.iter().chain(&shared).for_each(|line| self.line(0, line));
            self.line(0, format!("layout(local_size_x = {threads}) in;\nvoid main() {{"));
        } else {
            let start = self.by_language(["kernel", "extern \"C\" __global__", ""]);
            self.line(0, format!("{start} void run({}) {{", buffers.join(", ")));
            shared.iter().for_each(|line| self.line(1, line));
        }
        self.line(1, format!("{} id = {};", self.name(Type::I32), self.speller.id(Id::Global)));
    }

    fn atomic(&self, op: Op, place: &str, value: &str) -> String {
        let word = match op {
            Op::And => "And",
            Op::Or => "Or",
            Op::Xor => "Xor",
            Op::Min(_) => "Min",
            Op::Max(_) => "Max",
            _ => "Add",
        };
        let start = self.by_language([
            format!("atomic_{}(&", word.to_lowercase()),
            format!("atomic{word}(&"),
            format!("atomic{word}("),
        ]);
        format!("{start}{place}, {value});")
    }

    fn block(&mut self, depth: usize, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(depth, statement));
    }

    /// A block under `heading`, with no braces where it is one line.
    fn body(&mut self, depth: usize, heading: &str, block: &[Statement]) {
        if let [only @ Statement { action: Action::Set(_) | Action::Store(_) | Action::Break | Action::Continue, .. }] =
            block
        {
            let _ = write!(self.text, "{}{heading} ", "  ".repeat(depth));
            return self.statement(0, only);
        }
        self.line(depth, format!("{heading} {{"));
        self.block(depth + 1, block);
        self.line(depth, "}");
    }

    fn statement(&mut self, depth: usize, Statement { action, operands, blocks }: &Statement) {
        let first = operands.first().map(|first| self.value(first)).unwrap_or_default();
        let barrier = self.by_language(["barrier(CLK_LOCAL_MEM_FENCE);", "__syncthreads();", "barrier();"]);
        let own = self.speller.id(Id::Local);
        match *action {
            Action::Set(variable) => {
                self.line(depth, format!("{} = {first};", self.speller.variable(variable, operands.get(1))))
            }
            Action::Store(column) => self.line(depth, format!("{} = {first};", self.speller.element(column, "id"))),
            Action::Atomic(op, column) => {
                let place = self.speller.element(column, &self.speller.of(&operands[1]));
                self.line(depth, self.atomic(op, &place, &first));
            }
            Action::If => {
                self.body(depth, &format!("if ({first})"), &blocks[0]);
                if !blocks[1].is_empty() {
                    self.body(depth, "else", &blocks[1]);
                }
            }
            Action::Switch => {
                self.line(depth, format!("switch ({first}) {{"));
                for (place, block) in blocks.iter().enumerate() {
                    let label = if place + 1 == blocks.len() { "default:".into() } else { format!("case {place}u:") };
                    if block.is_empty() {
                        self.line(depth, label + " break;");
                        continue;
                    }
                    self.line(depth, label);
                    self.block(depth + 1, block);
                    self.line(depth + 1, "break;");
                }
                self.line(depth, "}");
            }
            Action::Loop(v) => {
                let heading = format!("for (v{v} = 0u; v{v} < {}; v{v}++)", self.speller.of(&operands[0]));
                self.body(depth, &heading, &blocks[0]);
            }
            Action::Break => self.line(depth, "break;"),
            Action::Continue => self.line(depth, "continue;"),
            Action::Barrier => self.line(depth, barrier),
            Action::Exchange(variable) => {
                let (array, source) = (format!("shared{}", operands[0].ty.bits()), self.speller.of(&operands[1]));
                self.line(depth, format!("{array}[{own}] = {first}; {barrier}"));
                self.line(depth, format!("v{variable} = {array}[{source} % {}u]; {barrier}", self.threads));
            }
            Action::Combine(op, variable) => {
                self.line(depth, format!("if ({own} == 0u) {{ shared32[0] = {COMBINED_WITH:#x}u; }} {barrier}"));
                self.line(depth, format!("{} {barrier}", self.atomic(op, "shared32[0]", &first)));
                self.line(depth, format!("v{variable} = shared32[0]; {barrier}"));
            }
        }
    }
}
