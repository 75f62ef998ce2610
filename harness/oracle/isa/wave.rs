//! What one instruction does to a wave of two lanes: to its exec mask, and to the registers that mask comes from.

use std::collections::BTreeMap;

use super::instruction::{Instruction, Registers, SCC, Shader};

/// The mask of both lanes.
pub const BOTH: u8 = 0b11;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Value {
    /// A lane mask. The numbers 0 and -1 are masks too, and so is the condition code.
    Lanes(u8),
    /// A vector comparison that nothing has read yet: any subset of these lanes.
    SomeOf(u8),
    Number(i64),
    /// Made from a mask in a way that is not followed. A register with no value holds data, which may be anything.
    Lost,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wave {
    /// The index of its next instruction.
    pub at: usize,
    pub exported: bool,
    /// Whether it took a branch that may be impossible.
    pub guessed: bool,
    same_quad: bool,
    registers: BTreeMap<Registers, Value>,
}

pub enum Step {
    Ended,
    /// Each state that may come next.
    Next(Vec<Wave>),
    /// The instruction cannot be followed.
    Unknown,
}

impl Wave {
    pub fn start(shader: &Shader, live: u8, same_quad: bool) -> Self {
        let registers = [(shader.exec(), Value::Lanes(live))].into();
        Self { at: 0, exported: false, guessed: false, same_quad, registers }
    }

    pub fn step(&self, shader: &Shader, instruction: &Instruction) -> Step {
        let Instruction { name, operands, .. } = instruction;
        if name.starts_with("s_endpgm") {
            return Step::Ended;
        }
        let next = if let Some(condition) = name.strip_prefix("s_cbranch_").or((*name == "s_branch").then_some("")) {
            let places = operands.first().map(|label| shader.places_of(label)).unwrap_or_default();
            let wave = Self { guessed: self.guessed || places.len() > 1, ..self.clone() };
            let ways = places.iter().map(|&to| wave.branch(shader, condition, to)).collect::<Option<Vec<_>>>();
            ways.filter(|ways| !ways.is_empty()).map(|ways| ways.concat())
        } else if let Some(operation) = name.strip_prefix("s_") {
            self.scalar(shader, operation, operands)
        } else {
            self.vector(shader, name, operands)
        };
        next.map_or(Step::Unknown, |waves| Step::Next(waves.into_iter().flat_map(|it| it.with_exec(shader)).collect()))
    }

    /// An exec mask that was not followed, such as one made from a constant, may have any lanes.
    fn with_exec(self, shader: &Shader) -> Vec<Self> {
        match self.lanes(shader.exec()) {
            Some(_) => vec![self],
            None => Self { guessed: true, ..self }.decided(shader.exec(), BOTH),
        }
    }

    fn lanes(&self, registers: Registers) -> Option<u8> {
        match self.registers.get(&registers) {
            Some(Value::Lanes(lanes)) => Some(*lanes),
            _ => None,
        }
    }

    fn read(&self, operand: &str) -> Option<Value> {
        let Some(registers) = Registers::named(operand) else {
            return operand.parse().ok().map(|number| match number {
                0 => Value::Lanes(0),
                -1 => Value::Lanes(BOTH),
                _ => Value::Number(number),
            });
        };
        let part = || self.registers.keys().any(|known| known.overlaps(registers)).then_some(Value::Lost);
        self.registers.get(&registers).copied().or_else(part)
    }

    fn with(mut self, registers: Option<Registers>, value: Option<Value>) -> Self {
        if let Some(registers) = registers {
            self.registers.retain(|known, _| !known.overlaps(registers));
            self.registers.extend(value.map(|value| (registers, value)));
        }
        self
    }

    fn advanced(&self) -> Self {
        Self { at: self.at + 1, ..self.clone() }
    }

    /// The same wave once for each subset of `lanes` in `registers`. Deciding a comparison only when it
    /// is read keeps those that steer nothing from multiplying the states.
    fn decided(&self, registers: Registers, lanes: u8) -> Vec<Self> {
        let subsets = (0..=BOTH).filter(|subset| subset & !lanes == 0);
        subsets.map(|subset| self.clone().with(Some(registers), Some(Value::Lanes(subset)))).collect()
    }

    /// The same wave with a condition that is not known taken each way, which later readers then agree on.
    fn either_way(&self, registers: Registers) -> Vec<Self> {
        let guessed = self.guessed || self.registers.get(&registers) == Some(&Value::Lost);
        let taken = |lanes| Self { guessed, ..self.clone().with(Some(registers), Some(Value::Lanes(lanes))) };
        vec![taken(0), taken(BOTH)]
    }

    fn branch(&self, shader: &Shader, condition: &str, to: usize) -> Option<Vec<Self>> {
        let (registers, if_zero) = match condition {
            "" => return Some(vec![Self { at: to, ..self.clone() }]),
            "execz" | "execnz" => (shader.exec(), condition == "execz"),
            "vccz" | "vccnz" => (shader.vcc(), condition == "vccz"),
            "scc0" | "scc1" => (SCC, condition == "scc0"),
            _ => return None,
        };
        Some(match self.registers.get(&registers) {
            Some(Value::Lanes(lanes)) if (*lanes == 0) == if_zero => vec![Self { at: to, ..self.clone() }],
            Some(Value::Lanes(_)) => vec![self.advanced()],
            Some(Value::SomeOf(lanes)) => self.decided(registers, *lanes),
            _ => self.either_way(registers),
        })
    }

    fn vector(&self, shader: &Shader, name: &str, operands: &[&str]) -> Option<Vec<Self>> {
        let written = |index: usize| Registers::named(operands.get(index)?);
        let (exec, next) = (self.lanes(shader.exec())?, self.advanced());
        Some(if matches!(name, "exp" | "export") {
            vec![Self { exported: self.exported || operands.contains(&"done"), ..next }]
        } else if name.starts_with("v_cmpx_") {
            // Before GFX10 the result goes to a register as well.
            let also = written(0).filter(|_| operands.len() > 2);
            let copied = |wave: Self| {
                let lanes = wave.lanes(shader.exec()).map(Value::Lanes);
                wave.with(also, lanes)
            };
            next.decided(shader.exec(), exec).into_iter().map(copied).collect()
        } else if name.starts_with("v_cmp_") {
            vec![next.with(written(0), Some(Value::SomeOf(exec)))]
        } else if ["_co_", "v_addc", "v_subb", "v_div_scale", "v_mad_u64", "v_mad_i64"]
            .iter()
            .any(|part| name.contains(part))
        {
            vec![next.with(written(1), Some(Value::SomeOf(exec)))]
        } else {
            // A mask that was spilled comes back through `v_readlane`.
            vec![next.with(written(0), name.starts_with("v_readlane").then_some(Value::Lost))]
        })
    }

    fn scalar(&self, shader: &Shader, operation: &str, operands: &[&str]) -> Option<Vec<Self>> {
        let starts = |starts: &[&str]| starts.iter().any(|start| operation.starts_with(start));
        if starts(&["setpc", "swappc", "set_pc", "swap_pc", "call", "rfe", "subvector", "code_end"]) {
            return None;
        }
        if starts(&["wait", "nop", "delay", "clause", "sendmsg", "setprio", "barrier", "inst_prefetch", "set_inst"]) {
            return Some(vec![self.advanced()]);
        }
        let compares = starts(&["cmp", "bitcmp"]);
        let (target, sources) = if compares { (None, operands) } else { (operands.first(), operands.get(1..)?) };
        let target = target.and_then(|name| Registers::named(name));
        for source in sources {
            if let (Some(registers), Some(Value::SomeOf(lanes))) = (Registers::named(source), self.read(source)) {
                return Some(self.decided(registers, lanes));
            }
        }
        let values: Vec<_> = sources.iter().map(|source| self.read(source)).collect();
        // LLVM builds the mask of a boolean in a loop by merging lanes into registers that it never set.
        if let (Some(target), [merged, "exec" | "exec_lo"], [None, _]) = (target, sources, values.as_slice())
            && operands[0] == *merged
        {
            return Some(self.decided(target, BOTH));
        }
        let (operation, _type) = operation.rsplit_once('_').unwrap_or((operation, ""));
        let next = self.advanced();
        Some(match (operation, values.as_slice()) {
            ("mov" | "movk", &[value]) => vec![next.with(target, value)],
            ("cselect", &[yes, no]) => match self.lanes(SCC) {
                Some(condition) => vec![next.with(target, if condition == 0 { no } else { yes })],
                None => self.either_way(SCC),
            },
            ("cmp_eq" | "cmp_lg", &[Some(a), Some(b)]) if a != Value::Lost && b != Value::Lost => {
                vec![next.with(Some(SCC), Some(truth((a == b) == (operation == "cmp_eq"))))]
            }
            // These leave the condition code as it is.
            _ if starts(&[
                "load",
                "buffer_load",
                "mul",
                "pack",
                "sext",
                "brev",
                "bfm",
                "ff",
                "flbit",
                "get",
                "setreg",
            ]) =>
            {
                vec![next.with(target, None)]
            }
            _ => vec![next.logic(shader, operation, target, &values)],
        })
    }

    /// An operation that writes `target` and the condition code.
    fn logic(self, shader: &Shader, operation: &str, target: Option<Registers>, values: &[Option<Value>]) -> Self {
        let exec = self.lanes(shader.exec()).map(Value::Lanes);
        let (function, exec_form) = operation.rsplit_once('_').filter(|(_, form)| form.ends_with("exec")).unzip();
        let values: Vec<_> = values.iter().copied().chain(exec_form.map(|_| exec)).collect();
        let lanes = |value: &Option<Value>| if let Some(Value::Lanes(lanes)) = value { Some(*lanes) } else { None };
        let masks: Option<Vec<u8>> = values.iter().map(lanes).collect();
        let function = function.unwrap_or(operation);
        let emptied = (function == "and" && values.contains(&Some(Value::Lanes(0)))).then_some(0);
        let result = emptied.or_else(|| self.apply(function, &masks?));
        // 0 and -1 are everyday numbers, so only what is surely a mask makes the result a lost one.
        let from_mask = values.iter().any(|value| matches!(value, Some(Value::Lost | Value::Lanes(1 | 2))));
        let lost = from_mask.then_some(Value::Lost);
        let value = result.map(Value::Lanes).or(lost);
        let wave = self.with(Some(SCC), result.map(|lanes| truth(lanes != 0)).or(lost));
        match exec_form {
            Some(form) => {
                wave.with(target, if form == "saveexec" { exec } else { value }).with(Some(shader.exec()), value)
            }
            None => wave.with(target, value),
        }
    }

    fn apply(&self, function: &str, masks: &[u8]) -> Option<u8> {
        let lanes = match (function, masks) {
            ("not", [a]) => !a,
            ("wqm", [a]) if self.same_quad && *a != 0 => BOTH,
            ("wqm", [a]) => *a,
            ("and", [a, b]) => a & b,
            ("or", [a, b]) => a | b,
            ("xor", [a, b]) => a ^ b,
            ("nand", [a, b]) => !(a & b),
            ("nor", [a, b]) => !(a | b),
            ("xnor", [a, b]) => !(a ^ b),
            ("andn2" | "and_not1", [a, b]) | ("andn1" | "and_not0", [b, a]) => a & !b,
            ("orn2" | "or_not1", [a, b]) | ("orn1" | "or_not0", [b, a]) => a | !b,
            _ => return None,
        };
        Some(lanes & BOTH)
    }
}

fn truth(holds: bool) -> Value {
    Value::Lanes(if holds { BOTH } else { 0 })
}
