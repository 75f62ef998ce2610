//! Decodes the scalar ALU's instructions and those that control a wave.

use super::Decoder;
use super::syntax::{self, Operand, Value};
use crate::emulator::amd::instruction::{
    Condition, DISCARD, Destination, EXEC, FLAT_SCRATCH, Field, HardwareRegister, M0, Operation, Part, Place, Source,
    Use, VCC,
};
use crate::emulator::amd::meaning::{self, Flag, Meaning, U32, U64};

/// Hints, and waits for what is always complete here.
const NO_EFFECT: &[&str] = &[
    "nop",
    "clause",
    "delay_alu",
    "setprio",
    "inst_prefetch",
    "set_inst_prefetch_distance",
    "prefetch_inst",
    "prefetch_inst_pc_rel",
    "prefetch_data",
    "prefetch_data_pc_rel",
    "buffer_prefetch_data",
    "icache_inv",
    "dcache_inv",
    "dcache_inv_vol",
    "dcache_wb",
    "dcache_wb_vol",
    "gl1_inv",
    "incperflevel",
    "decperflevel",
    "ttracedata",
    "ttracedata_imm",
    "wakeup",
    "waitcnt_depctr",
    "waitcnt_vscnt",
    "waitcnt_expcnt",
    "wait_alu",
    "wait_storecnt",
    "wait_expcnt",
    "wait_samplecnt",
    "wait_bvhcnt",
];

impl Decoder<'_> {
    pub(super) fn scalar(&mut self, name: &str) -> Option<Operation> {
        if let Some(operation) = self.control(name) {
            self.skip_rest();
            return Some(operation);
        }
        let immediate = self.word & 0xffff;
        Some(match name {
            "waitcnt" => {
                let mut count = |name| self.take(|word| syntax::call(word, name)?.parse::<u32>().ok());
                let (memory, shared, _) = (count("vmcnt"), count("lgkmcnt"), count("expcnt"));
                Operation::Wait([memory, shared, shared])
            }
            "waitcnt_vmcnt" | "waitcnt_lgkmcnt" => {
                let (Value::Null, _) = (self.value()?, self.value()?) else { return None };
                let count = Some(immediate);
                Operation::Wait(if name == "waitcnt_vmcnt" { [count, None, None] } else { [None, count, count] })
            }
            "sendmsg" => self.flag("sendmsg(MSG_DEALLOC_VGPRS)").then_some(Operation::Nothing)?,
            "barrier_signal" => {
                (self.value()? == Value::Integer(-1)).then_some(Operation::Barrier { signals: true, waits: false })?
            }
            "getpc_b64" => Operation::Call { save: Some(self.scalar_registers(2)?), target: None },
            "setpc_b64" => Operation::Call { save: None, target: Some(self.uniform(U64)?) },
            "swappc_b64" => Operation::Call { save: Some(self.scalar_registers(2)?), target: Some(self.uniform(U64)?) },
            "getreg_b32" => Operation::GetRegister { field: self.field()?, to: self.scalar_registers(1)? },
            "setreg_b32" | "setreg_imm32_b32" => {
                Operation::SetRegister { field: self.field()?, from: self.uniform(U32)? }
            }
            "set_gpr_idx_on" | "set_gpr_idx_idx" => {
                let on = name == "set_gpr_idx_on" && self.take(|word| syntax::call(word, "gpr_idx")).is_some();
                let (index, operands) = (Some(self.uniform(U32)?), on.then_some(self.word >> 8 & 15));
                Operation::SetIndexing { index, operands, on: on.then_some(true) }
            }
            "movrels_b32" | "movrels_b64" | "movreld_b32" | "movreld_b64" => {
                let count = if name.ends_with("64") { 2 } else { 1 };
                let (to, indexes_source) = (self.scalar_registers(count)?, name.starts_with("movrels"));
                let from = self.uniform(if count == 2 { U64 } else { U32 })?;
                self.uses.push(Use::scalar(M0, 1));
                Operation::ScalarIndexed { from, to, indexes_source }
            }
            _ if name.starts_with("load_") || name.starts_with("buffer_load_") => self.scalar_load(name)?,
            _ if name.contains("exec_b") => self.set_exec(name)?,
            _ => {
                let meaning = meaning::scalar(&name.replace("cmpk_", "cmp_"))?;
                if ["movk_", "cmovk_", "addk_", "mulk_", "cmpk_"].iter().any(|prefix| name.starts_with(prefix)) {
                    let extended = if name.ends_with("u32") { immediate.into() } else { (immediate as i16).into() };
                    *self.operands.back_mut()? = Operand::plain(Value::Integer(extended));
                }
                Operation::Scalar(Box::new(self.scalar_part(meaning)?))
            }
        })
    }

    /// The instructions whose only operand is the 16 bits in their encoding.
    fn control(&mut self, name: &str) -> Option<Operation> {
        let immediate = self.word & 0xffff;
        let target = self.offset.wrapping_add_signed(4 + 4 * i64::from(immediate as i16)) as usize;
        let branch = |condition| Operation::Branch { condition, target };
        let set_mode = |offset| Operation::SetRegister {
            from: Source::new(Place::Constant(immediate.into()), U32),
            field: Field { register: HardwareRegister::Mode, offset, bits: 4 },
        };
        Some(match name {
            "endpgm" => Operation::End,
            "branch" => branch(Condition::Always),
            "cbranch_scc0" | "cbranch_scc1" => branch(Condition::Scc(name == "cbranch_scc1")),
            "cbranch_execz" | "cbranch_execnz" => branch(Condition::Zero(EXEC, name == "cbranch_execz")),
            "cbranch_vccz" | "cbranch_vccnz" => {
                self.uses.push(Use::scalar(VCC, 1));
                branch(Condition::Zero(VCC, name == "cbranch_vccz"))
            }
            "barrier" => Operation::Barrier { signals: true, waits: true },
            "barrier_wait" if immediate == 0xffff => Operation::Barrier { signals: false, waits: true },
            "sleep" | "sleep_var" => Operation::Sleep,
            // With no debugger, the handler returns from `llvm.debugtrap`.
            "trap" if immediate == 3 => Operation::Nothing,
            "trap" => Operation::Fault("the kernel traps"),
            "sethalt" if immediate & 1 != 0 => Operation::Fault("the kernel halts"),
            "code_end" => Operation::Fault("a wave runs past the end of the code"),
            "round_mode" => set_mode(0),
            "denorm_mode" => set_mode(4),
            "set_gpr_idx_off" => Operation::SetIndexing { index: None, operands: None, on: Some(false) },
            "set_gpr_idx_mode" => Operation::SetIndexing { index: None, operands: Some(immediate & 15), on: None },
            "wait_idle" => Operation::Wait([Some(0); 3]),
            "wait_loadcnt" => Operation::Wait([Some(immediate), None, None]),
            "wait_dscnt" => Operation::Wait([None, Some(immediate), None]),
            "wait_kmcnt" => Operation::Wait([None, None, Some(immediate)]),
            "wait_loadcnt_dscnt" => Operation::Wait([Some(immediate >> 8 & 63), Some(immediate & 63), None]),
            "wait_storecnt_dscnt" => Operation::Wait([None, Some(immediate & 63), None]),
            _ if NO_EFFECT.contains(&name) => Operation::Nothing,
            _ => return None,
        })
    }

    /// Takes `hwreg(...)`.
    fn field(&mut self) -> Option<Field> {
        self.take(|word| syntax::call(word, "hwreg"))?;
        let register = match (self.word & 63, self.processor.generation) {
            (1, _) => HardwareRegister::Mode,
            (15, ..=11) => HardwareRegister::Apertures,
            (20, 10 | 11) => HardwareRegister::Scalar(FLAT_SCRATCH),
            (21, 10 | 11) => HardwareRegister::Scalar(FLAT_SCRATCH + 1),
            _ => return None,
        };
        Some(Field { register, offset: self.word >> 6 & 31, bits: (self.word >> 11 & 31) + 1 })
    }

    fn set_exec(&mut self, name: &str) -> Option<Operation> {
        let meaning = meaning::scalar(&name.replace("_saveexec", "").replace("_wrexec", ""))?;
        self.operands.push_back(Operand::plain(Value::Scalar(EXEC, meaning.result.registers())));
        Some(Operation::SetExec { part: Box::new(self.scalar_part(meaning)?), saves: name.contains("saveexec") })
    }

    pub(super) fn scalar_part(&mut self, meaning: Meaning) -> Option<Part> {
        let count = meaning.result.registers();
        let register = if meaning.flag == Flag::Only { None } else { Some(self.scalar_registers(count)?) };
        if meaning.accumulates {
            let register = register.filter(|&register| register != DISCARD)?;
            self.operands.push_back(Operand::plain(Value::Scalar(register, count)));
        }
        let sources = meaning.sources.iter().map(|&kind| self.uniform(kind)).collect::<Option<_>>()?;
        let destination = register.map(|register| Destination::whole(register, meaning.result));
        Some(self.part(meaning, sources, destination))
    }
}
