//! A program in LLVM IR, for AMDGPU or NVPTX. Variables become SSA values, and only arrays lie in memory.

mod values;

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Layout;
use crate::generator::edit::visit_blocks;
use crate::generator::model::*;

/// The end of a block, with the value that each variable has there.
#[derive(Clone)]
struct Edge {
    from: String,
    values: Vec<String>,
}

struct Printer<'a> {
    is_amd: bool,
    layout: &'a Layout,
    groups: usize,
    threads: usize,
    variables: &'a [Variable],
    lines: Vec<String>,
    names: usize,
    declarations: &'a mut BTreeSet<String>,
    /// What was computed at the start of the kernel, so that every block can use it.
    at_entry: BTreeSet<String>,
    /// `None` after a jump.
    here: Option<Edge>,
    /// For each open loop, the labels that `break` and `continue` go to, and the edges to them.
    loops: Vec<[(String, Vec<Edge>); 2]>,
}

pub(super) fn module(program: &Program, layout: &Layout, is_amd: bool) -> String {
    let (mut text, mut declarations) = (String::new(), BTreeSet::new());
    for ty in &layout.shared {
        let _ = writeln!(
            text,
            "@shared{0} = internal addrspace(3) global [{1} x i{0}] poison, align 8",
            ty.bits(),
            program.threads
        );
    }
    for (place, function) in program.functions.iter().enumerate() {
        let (lines, names, at_entry, loops) = Default::default();
        let (threads, variables, declarations) = (program.threads, &function.variables[..], &mut declarations);
        let here = Some(Edge { from: "%entry".into(), values: Vec::new() });
        let mut printer = Printer {
            is_amd,
            layout,
            groups: program.groups,
            threads,
            variables,
            lines,
            names,
            declarations,
            at_entry,
            here,
            loops,
        };
        text += &printer.function(place, function);
    }
    declarations.iter().fold(text, |text, declaration| format!("{text}declare {declaration}\n"))
}

fn type_name(ty: Type, lanes: usize) -> String {
    match ty {
        _ if lanes > 1 => format!("<{lanes} x {}>", type_name(ty, 1)),
        Type::F32 => "float".into(),
        Type::F64 => "double".into(),
        _ => format!("i{}", ty.bits()),
    }
}

/// The module names no data layout, in which case a 64-bit access would be aligned to only 4 bytes.
fn aligned(place: &str, ty: Type) -> String {
    if ty == Type::I64 { format!("{place}, align 8") } else { place.to_owned() }
}

fn variable_type(Variable { form, types, .. }: &Variable) -> String {
    match form {
        Form::Scalar => type_name(types[0], 1),
        Form::Array => format!("[{} x {}]", types.len(), type_name(types[0], 1)),
        Form::Structure => format!("{{ {} }}", types.iter().map(|&ty| type_name(ty, 1)).collect::<Vec<_>>().join(", ")),
    }
}

impl Printer<'_> {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("%{prefix}{}", self.names)
    }

    fn line(&mut self, instruction: String) {
        self.lines.push(format!("  {instruction}"));
    }

    /// Adds an instruction, and returns its value.
    fn emit(&mut self, instruction: String) -> String {
        let name = self.name("t");
        self.line(format!("{name} = {instruction}"));
        name
    }

    /// The same, for an instruction that is needed once, at the start.
    fn once(&mut self, name: &str, instruction: String) -> String {
        let name = format!("%{name}");
        if self.at_entry.insert(name.clone()) {
            self.lines.insert(self.at_entry.len() - 1, format!("  {name} = {instruction}"));
        }
        name
    }

    fn values(&mut self) -> &mut Vec<String> {
        &mut self.here.as_mut().expect("nothing is printed after a jump").values
    }

    fn function(&mut self, place: usize, function: &Function) -> String {
        let mut parameters = Vec::new();
        for (index, variable) in function.variables.iter().enumerate() {
            let (ty, mut value) = (variable_type(variable), format!("%v{index}"));
            // The constants of an array or structure are set at once, which keeps a reduced program short.
            let is_constant = |first: &Expression| matches!(first.kind, Kind::Constant(_));
            let constants =
                variable.first.iter().map(|first| if is_constant(first) { first.clone() } else { first.like(0) });
            let constants: Vec<_> = constants.collect();
            match variable.form {
                _ if variable.first.is_empty() => parameters.push(format!("{ty} {value}")),
                Form::Scalar => value = self.value(&variable.first[0]),
                Form::Structure => value = format!("{{ {} }}", self.list(&constants)),
                Form::Array => {
                    let space = if self.is_amd { "addrspace(5)" } else { "addrspace(0)" };
                    self.line(format!("{value} = alloca {ty}, {space}"));
                    if variable.first.iter().any(is_constant) {
                        let constants = self.list(&constants);
                        self.line(format!("store {ty} [{constants}], ptr {space} {value}"));
                    }
                }
            }
            self.values().push(value);
            for (element, first) in variable.first.iter().enumerate() {
                if variable.form != Form::Scalar && !is_constant(first) {
                    self.set(index, first, Some(&Expression::constant(Type::I32, element as u64)));
                }
            }
        }
        self.block(&function.body);
        let heading = match &function.result {
            Some(result) => {
                let (value, ty) = (self.typed(result), type_name(result.ty, 1));
                self.line(format!("ret {value}"));
                format!(
                    "internal {ty} @f{place}({}){}",
                    parameters.join(", "),
                    if function.is_inlined { " alwaysinline" } else { " noinline" }
                )
            }
            None => {
                self.line("ret void".into());
                let buffers = self.layout.buffers.keys().map(|buffer| format!("ptr addrspace(1) noalias %{buffer}"));
                format!(
                    "{}_kernel void @run({})",
                    if self.is_amd { "amdgpu" } else { "ptx" },
                    Vec::from_iter(buffers).join(", ")
                )
            }
        };
        let label = if self.lines.iter().any(|line| line.ends_with(':')) { "entry:\n" } else { "" };
        format!("define {heading} {{\n{label}{}\n}}\n", self.lines.join("\n"))
    }

    fn set(&mut self, variable: usize, value: &Expression, index: Option<&Expression>) {
        let new = match (self.variables[variable].form, index) {
            (Form::Array, Some(index)) => {
                let (ty, value, place) = (value.ty, self.typed(value), self.array_element(variable, index));
                return self.line(format!("store {value}, {}", aligned(&place, ty)));
            }
            (_, Some(member)) => {
                let (value, member, old) = (self.typed(value), self.value(member), self.values()[variable].clone());
                self.emit(format!("insertvalue {} {old}, {value}, {member}", variable_type(&self.variables[variable])))
            }
            (_, None) => self.value(value),
        };
        self.values()[variable] = new;
    }

    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            if self.here.is_some() {
                self.statement(statement);
            }
        }
    }

    /// Ends the block with a branch, and returns the edge, unless the block has ended already.
    fn leave(&mut self, branch: String) -> Option<Edge> {
        let edge = self.here.take()?;
        self.line(branch);
        Some(edge)
    }

    /// Starts a block that these edges lead to, unless there are none.
    fn enter(&mut self, label: &str, edges: &[Edge]) {
        let Some(first) = edges.first() else { return };
        self.lines.push(format!("{}:", &label[1..]));
        let mut values = first.values.clone();
        for (variable, value) in values.iter_mut().enumerate() {
            if edges.iter().any(|edge| edge.values[variable] != *value) {
                *value = self.emit(self.phi(variable, edges));
            }
        }
        self.here = Some(Edge { from: label.to_owned(), values });
    }

    fn phi(&self, variable: usize, edges: &[Edge]) -> String {
        let incoming: Vec<_> =
            edges.iter().map(|edge| format!("[ {}, {} ]", edge.values[variable], edge.from)).collect();
        format!("phi {} {}", variable_type(&self.variables[variable]), incoming.join(", "))
    }

    /// Runs one of `blocks`. `branch` makes the instruction that chooses from their labels.
    fn choose(&mut self, blocks: &[Vec<Statement>], branch: impl FnOnce(&[String]) -> String) {
        let join = self.name("join");
        let labels: Vec<_> =
            blocks.iter().map(|block| if block.is_empty() { join.clone() } else { self.name("then") }).collect();
        let (start, mut ends) = (Vec::from_iter(self.leave(branch(&labels))), Vec::new());
        for (block, label) in blocks.iter().zip(&labels) {
            if block.is_empty() {
                ends.extend(start.clone());
                continue;
            }
            self.enter(label, &start);
            self.block(block);
            ends.extend(self.leave(format!("br label {join}")));
        }
        self.enter(&join, &ends);
    }

    fn repeat(&mut self, counter: usize, end: &Expression, body: &[Statement]) {
        let mut written = BTreeSet::from([counter]);
        visit_blocks(&mut body.to_vec(), &mut |block| {
            written.extend(block.iter_mut().filter_map(|it| it.action.variable().copied()))
        });
        written.retain(|&variable| self.variables[variable].form != Form::Array);
        let [head, inside, next, done] = ["loop", "body", "next", "done"].map(|prefix| self.name(prefix));
        self.values()[counter] = "0".into();
        let mut entries = Vec::from_iter(self.leave(format!("br label {head}")));
        self.enter(&head, &entries);
        // The phis are written once the values that come round again are known.
        let phis: Vec<_> = written.iter().map(|&variable| (variable, self.emit("phi".into()))).collect();
        phis.iter().for_each(|(variable, name)| self.values()[*variable].clone_from(name));
        let (count, end) = (self.values()[counter].clone(), self.value(end));
        let goes_on = self.emit(format!("icmp ult i32 {count}, {end}"));
        let tested = Vec::from_iter(self.leave(format!("br i1 {goes_on}, label {inside}, label {done}")));
        self.enter(&inside, &tested);
        self.loops.push([(done.clone(), tested), (next.clone(), Vec::new())]);
        self.block(body);
        let [(_, exits), (_, rounds)] = self.loops.pop().expect("it was pushed above");
        if !rounds.is_empty() {
            let last = self.leave(format!("br label {next}"));
            self.enter(&next, &[rounds, Vec::from_iter(last)].concat());
        }
        if self.here.is_some() {
            let count = self.values()[counter].clone();
            self.values()[counter] = self.emit(format!("add i32 {count}, 1"));
        }
        entries.extend(self.leave(format!("br label {head}")));
        for (variable, name) in phis {
            let (stub, phi) = (format!("  {name} = phi"), self.phi(variable, &entries));
            self.lines.iter_mut().filter(|line| **line == stub).for_each(|line| *line = format!("  {name} = {phi}"));
        }
        self.enter(&done, &exits);
    }

    fn barrier(&mut self) {
        let name = if self.is_amd { "llvm.amdgcn.s.barrier" } else { "llvm.nvvm.barrier0" };
        self.declarations.insert(format!("void @{name}()"));
        let fence = |order| self.is_amd.then(|| format!("fence syncscope(\"workgroup\") {order}"));
        let lines = [fence("release"), Some(format!("call void @{name}()")), fence("acquire")];
        lines.into_iter().flatten().for_each(|line| self.line(line));
    }

    fn atomic(&mut self, op: Op, place: &str, value: &str, scope: &str) {
        let name = match op {
            Op::Min(_) => "umin".into(),
            Op::Max(_) => "umax".into(),
            _ => format!("{op:?}").to_lowercase(),
        };
        let scope = if self.is_amd { format!("syncscope(\"{scope}\") ") } else { String::new() };
        self.emit(format!("atomicrmw {name} {place}, {value} {scope}monotonic"));
    }

    fn statement(&mut self, Statement { action, operands, blocks }: &Statement) {
        match *action {
            Action::Set(variable) => self.set(variable, &operands[0], operands.get(1)),
            Action::Store(column) => {
                let (value, id) = (self.typed(&operands[0]), self.id(Id::Global));
                let place = self.column_element(column, &id);
                self.line(format!("store {value}, {}", aligned(&place, operands[0].ty)));
            }
            Action::Atomic(op, column) => {
                let (value, index) = (self.typed(&operands[0]), self.value(&operands[1]));
                let place = self.column_element(column, &index);
                self.atomic(op, &place, &value, "agent");
            }
            Action::If => {
                let condition = self.typed(&operands[0]);
                self.choose(blocks, |labels| format!("br {condition}, label {}, label {}", labels[0], labels[1]));
            }
            Action::Switch => {
                let value = self.typed(&operands[0]);
                self.choose(blocks, |labels| {
                    let cases = labels[..labels.len() - 1].iter().enumerate();
                    let cases: String = cases.map(|(place, label)| format!("i32 {place}, label {label} ")).collect();
                    format!("switch {value}, label {} [ {cases}]", labels[labels.len() - 1])
                });
            }
            Action::Loop(counter) => self.repeat(counter, &operands[0], &blocks[0]),
            Action::Break | Action::Continue => {
                let (innermost, way) = (self.loops.len() - 1, usize::from(*action == Action::Continue));
                let edge = self.leave(format!("br label {}", self.loops[innermost][way].0));
                self.loops[innermost][way].1.extend(edge);
            }
            Action::Barrier => self.barrier(),
            Action::Exchange(variable) => {
                let (ty, value, source, own) =
                    (operands[0].ty, self.typed(&operands[0]), self.value(&operands[1]), self.id(Id::Local));
                let place = self.shared_element(ty, &own);
                self.line(format!("store {value}, {}", aligned(&place, ty)));
                self.barrier();
                let source = self.emit(format!("and i32 {source}, {}", self.threads - 1));
                let place = self.shared_element(ty, &source);
                self.values()[variable] = self.emit(format!("load {}, {}", type_name(ty, 1), aligned(&place, ty)));
                self.barrier();
            }
            Action::Combine(op, variable) => {
                // Each thread sets its own element, of which only the first is used.
                let (value, own, first) = (self.typed(&operands[0]), self.id(Id::Local), "ptr addrspace(3) @shared32");
                let place = self.shared_element(Type::I32, &own);
                self.line(format!("store i32 {COMBINED_WITH}, {place}"));
                self.barrier();
                self.atomic(op, first, &value, "workgroup");
                self.barrier();
                self.values()[variable] = self.emit(format!("load i32, {first}"));
                self.barrier();
            }
        }
    }
}
