//! Small kernels with known results.

mod errors;
mod threads;
mod values;

use super::{Result, load};
use crate::emulator::{Launch, Memory};

/// A module with some declarations, and a kernel that ends by storing `%r0` to the thread's element of its buffer.
/// The body starts at line 9, if the declarations have one line.
fn module(declarations: &str, body: &str) -> String {
    format!(
        ".version 8.8\n.target sm_120\n.address_size 64\n{declarations}
        .visible .entry k(.param .u64 .ptr .global .align 1 out) {{
        .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<8>, %t; .reg .b64 %d<8>, %out, %own; .reg .b128 %q<3>;
        ld.param.u64 %out, [out]; mov.u32 %t, %tid.x;
        mad.wide.u32 %own, %t, 8, %out;
        {body}
        st.u32 [%own], %r0;
        }}"
    )
}

/// Runs one group, whose buffer has a zero for each thread.
fn run(text: &str, threads: u32) -> Result<Vec<u64>> {
    let mut memory = Memory::default();
    let module = load(text, &mut memory)?;
    let size = 8 * threads as usize;
    let out = memory.allocate(size).unwrap();
    memory.bytes_mut(out, size).unwrap().fill(0);
    let arguments = &[&out.to_le_bytes()[..]];
    let launch = Launch { kernel: "k", groups: [1; 3], threads: [threads, 1, 1], dynamic_shared_bytes: 16, arguments };
    module.launch(&launch, &mut memory)?;
    Ok(memory.bytes(out, size).unwrap().as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes)).collect())
}
