//! The emulator against Oclgrind.

use super::timing::{Goal, Side, compare, verdict};
use super::{Bench, Result};

/// Integer arithmetic, branches, local memory and barriers. Each output is its input, if every step is undone rightly.
const KERNEL: &str = "kernel void k(global const uint *in, global uint *out, uint rounds) {
    local uint tile[64];
    uint lane = get_local_id(0), x = in[get_global_id(0)];
    for (uint i = 0; i < rounds; i++) {
        tile[lane] = x * 0x9e3779b1u + i;
        barrier(CLK_LOCAL_MEM_FENCE);
        x = tile[63 - lane];
        x ^= x >> 16;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (uint i = rounds; i-- > 0;) {
        tile[63 - lane] = x ^ x >> 16;
        barrier(CLK_LOCAL_MEM_FENCE);
        x = (tile[lane] - i) * 0x0e8b2f51u;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = x;
}
";

pub fn against_oclgrind(bench: &Bench) -> Result {
    let rounds = bench.size(200);
    bench.write("suite/mix/k.cl", KERNEL)?;
    bench.write(
        "suite/mix/scenario.toml",
        format!(
            "title = 'Mixing'\n[[case]]\nname = 'k'\nsource = 'k.cl'\ngroups = [64]\nthreads = [64]\narg = [\n\
             {{ name = 'a', type = 'u32', count = 4096, input = 'random(u32)' }},\n\
             {{ type = 'u32', count = 4096, expect = 'a[i]' }},\n{{ type = 'u32', value = {rounds} }},\n]\n"
        ),
    )?;
    let side = |name, output, more: &[&str]| {
        let mut command = bench.run(output, &[&["--suite", "suite", "--timeout", "600", "--target"], more].concat());
        // The emulator uses one thread.
        command.env("OCLGRIND_NUM_THREADS", "1");
        Side::new(name, command)
    };
    let sides = [
        side("Oclgrind", "oclgrind", &["oclgrind"]),
        side("emulated gfx1100", "amd", &["llvm-22+emulator", "--arch", "gfx1100"]),
        side("emulated sm_90", "ptx", &["llvm-22+emulator", "--arch", "sm_90"]),
    ];
    let [oclgrind, amd, ptx] = compare(bench, &format!("emulator: {rounds} rounds on 4096 threads"), sides)?;
    for (output, cost, unit) in [("amd", amd, "times as fast on gfx1100"), ("ptx", ptx, "times as fast on sm_90")] {
        bench.passed("oclgrind", 1).and(bench.passed(output, 1))?;
        verdict(oclgrind.seconds / cost.seconds, unit, Goal::AtLeast(3.0));
    }
    Ok(())
}
