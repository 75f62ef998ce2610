//! The smallest job that shows that a target works. Under a shim every call reports success, so
//! only a right answer can tell that a device executes.

use std::fs;
use std::path::PathBuf;

use crate::backend::Identity;
use crate::input::{digest, write_unsynced};
use crate::job::{Arg, Buffer, Check, Command, Job, Language, Launch, Program, ValueCheck, Work};
use crate::targets::Target;

const GROUPS: u32 = 4;
const THREADS: u32 = 16;

const OPENCL: &str = "kernel void canary(global const uint *in, global uint *out) {
    uint i = get_global_id(0);
    out[i] = in[i] * 3 + i;
}
";

const HIP: &str = "__global__ void canary(const unsigned *in, unsigned *out) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i] * 3 + i;
}
";

const GLSL: &str = "#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer In { uint given[]; };
layout(binding = 1) buffer Out { uint answer[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    answer[i] = given[i] * 3 + i;
}
";

const PTX: &str = ".version 6.0
.target sm_50
.address_size 64
.visible .entry canary(.param .u64 given, .param .u64 answer) {
    .reg .u32 %r<5>;
    .reg .u64 %a<2>;
    mov.u32 %r0, %ctaid.x;
    mov.u32 %r1, %ntid.x;
    mov.u32 %r2, %tid.x;
    mad.lo.u32 %r3, %r0, %r1, %r2;
    ld.param.u64 %a0, [given];
    mad.wide.u32 %a0, %r3, 4, %a0;
    ld.u32 %r4, [%a0];
    mad.lo.u32 %r4, %r4, 3, %r3;
    ld.param.u64 %a1, [answer];
    mad.wide.u32 %a1, %r3, 4, %a1;
    st.u32 [%a1], %r4;
    ret;
}
";

const IR: &str = "define amdgpu_kernel void @canary() {\n  ret void\n}\n";

pub fn job(target: &Target) -> Job {
    let language = match target.parts.api().entry() {
        Some(executor) => executor.languages[0],
        None => target.parts.compilers[0].languages[0],
    };
    let (name, text) = match language {
        Language::OpenclC => ("canary.cl", OPENCL),
        Language::Hip | Language::Cuda => ("canary.hip", HIP),
        Language::Ptx => ("canary.ptx", PTX),
        Language::LlvmIr => ("canary.ll", IR),
        _ => ("canary.comp", GLSL),
    };
    let given = |i: u32| 0x0101_0101 * i + 7;
    let bytes = |value: &dyn Fn(u32) -> u32| (0..GROUPS * THREADS).flat_map(|i| value(i).to_le_bytes()).collect();
    let buffer = |name: &str, bytes| Buffer { name: name.to_owned(), bytes, guarded: false, read_only: false };
    let launch = Launch {
        args: vec![Arg::Buffer(0), Arg::Buffer(1)],
        groups: vec![GROUPS],
        threads: vec![THREADS],
        ..Launch::default()
    };
    let work = Work {
        programs: vec![Program { name: name.into(), language, source: text.into(), ..Program::default() }],
        buffers: vec![buffer("input", bytes(&given)), buffer("output", bytes(&|_| u32::MAX))],
        commands: vec![Command::Launch(launch), Command::Read { buffer: 1 }],
        is_canary: true,
        ..Work::default()
    };
    let answer =
        ValueCheck { label: "the answer".into(), expected: bytes(&|i| given(i) * 3 + i), ..ValueCheck::default() };
    Job { work, checks: vec![Check::Values(answer)], measure: None, notes: Vec::new() }
}

/// The canaries that have passed in a run of many processes, such as nextest's. There is a file for each target, which
/// the next run overwrites. If it cannot be written, each process runs the canary.
#[derive(Clone)]
pub struct PassedCanaries {
    pub folder: PathBuf,
    /// What tells this run from any other.
    pub run: String,
}

impl PassedCanaries {
    fn entry(&self, target: &Target, identity: &Identity) -> (PathBuf, String) {
        (self.folder.join(digest(target.name.as_str())), digest(format!("{} {identity:?}", self.run)))
    }

    pub(super) fn contains(&self, target: &Target, identity: &Identity) -> bool {
        let (file, text) = self.entry(target, identity);
        fs::read_to_string(file).is_ok_and(|found| found == text)
    }

    pub(super) fn insert(&self, target: &Target, identity: &Identity) {
        let (file, text) = self.entry(target, identity);
        let _ = write_unsynced(&file, text.as_bytes());
    }

    /// After a fault no canary stands, since several targets may be one card.
    pub(super) fn clear(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}
