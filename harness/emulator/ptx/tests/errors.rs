//! Faults, gaps in the emulator, and malformed text.

use super::threads::{CALLS, FUNCTIONS};
use super::{load, module, run};
use crate::emulator::{Error, Memory};

const VARIABLES: &str =
    ".shared .u32 a[2], b[2]; .extern .shared .u32 more[]; .const .u32 c = 1; .func f() { call f; }";

fn error(body: &str) -> Error {
    run(&module(VARIABLES, body), 64).expect_err(body)
}

#[test]
fn a_fault_names_its_thread_and_its_instruction() {
    let Error::Fault(fault) = error("mov.u32 %r1, a; mad.lo.u32 %r1, %t, 4, %r1;\nst.shared.u32 \t[%r1], 0;") else {
        panic!()
    };
    let report = "a store of 4 bytes is out of bounds
thread [2, 0, 0] of group [0, 0, 0], in `st.shared.u32 [%r1], 0` at line 10, at address 0x80008";
    assert_eq!(fault.to_string(), report);
}

#[test]
fn what_ptx_leaves_undefined_is_a_fault() {
    let (never, outside) = ("some threads never reach a barrier", "a load of 4 bytes is out of bounds");
    for (body, what, thread) in [
        ("ld.u32 %r0, [%own+8];", outside, 63),
        ("ld.u32 %r0, [%d1];", outside, 0),
        ("ld.shared.u32 %r0, [b+-4];", outside, 0),
        ("ld.shared.u32 %r0, [more+16];", outside, 0),
        ("ld.const.u32 %r0, [c+4];", outside, 0),
        ("ld.param.u32 %r0, [out+8];", outside, 0),
        (".local .u32 x, y; ld.local.u32 %r0, [x+4];", outside, 0),
        (".param .u32 x, y; ld.param.u32 %r0, [x+16];", outside, 0),
        ("cvta.shared.u64 %d1, a; ld.global.u32 %r0, [%d1];", outside, 0),
        ("cvta.to.shared.u64 %d1, %out; ld.shared.u32 %r0, [%d1];", outside, 0),
        ("ld.v2.u64 {%d1, %d2}, [%own];", "a load of 16 bytes is misaligned", 1),
        ("ld.param.u32 %r0, [out+2];", "a load of 4 bytes is misaligned", 0),
        ("st.shared.u16 [a+1], 0;", "a store of 2 bytes is misaligned", 0),
        ("st.u8 [c], 0;", "a store of 1 byte is to read-only memory", 0),
        (".local .u32 x; red.add.u32 [x], 1;", "an atomic access of 4 bytes is to local memory", 0),
        ("cp.async.cg.shared.global [a], [%out], 16;", "an asynchronous copy of 16 bytes is out of bounds", 0),
        ("setp.eq.u32 %p0, %t, 33; @%p0 trap;", "the kernel traps", 33),
        ("call f;", "the stack overflows", 0),
        ("call f, (%r1);", "a call does not match the parameters of its function", 0),
        ("call %out;", "a call is to an address that is no function", 0),
        ("t: .branchtargets x; brx.idx %t, t; x:", "a branch's index is outside its table", 1),
        ("setp.lt.u32 %p0, %t, 5; @%p0 bar.sync 0;", never, 5),
        ("setp.ge.u32 %p0, %t, 32; @%p0 bar.sync 0;", never, 0),
        ("setp.lt.u32 %p0, %t, 32; @%p0 bar.sync 0; @!%p0 bar.sync 0;", never, 32),
        ("barrier.sync 0, 96;", never, 0),
        ("bar.sync 16;", "a barrier's number is above 15", 0),
        ("bar.warp.sync 1;", "a thread is not in its own member mask", 1),
        (
            "setp.eq.u32 %p0, %t, 0; @%p0 bar.warp.sync 3; barrier.sync 0;",
            "some threads of a member mask never reach the instruction",
            0,
        ),
    ] {
        match error(body) {
            Error::Fault(fault) => assert_eq!((fault.what.as_str(), fault.thread[0]), (what, thread), "{body}"),
            other => panic!("{body}: {other}"),
        }
    }
    assert!(matches!(error("again: add.u32 %r0, %r0, 1; bra again;"), Error::Endless(_)));
}

#[test]
fn nothing_unknown_is_ignored() {
    for instruction in [
        "frobnicate.b32 %r0, %r1",
        "add.sat.u32 %r0, %r1, %r2",
        "add.ftz.f64 %d0, %d1, %d2",
        "add.rn.rz.f32 %r0, %r1, %r2",
        "add.u32 %r0, %r1, %r2, %r3",
        "add.u32 %r0, %r1, 2*3",
        "fma.rn.oob.f16 %h0, %h1, %h2, %h3",
        "cvt.rs.f16x2.f32 %r0, %r1, %r2, %r3",
        "cvt.s32.f32 %r0, %r1",
        "ld.global.shared.u32 %r0, [%out]",
        "mov.u32 %r0, %pm0",
        "barrier.cluster.arrive",
    ] {
        assert_eq!(error(&format!("{instruction};")), Error::Unimplemented(format!("`{instruction}` at line 9")));
    }
    let matrix = error("movmatrix.sync.aligned.m8n8.trans.b16 %r0, %r1;");
    assert_eq!(matrix, Error::Unsupported("the matrix instruction `movmatrix`".into()));
}

#[test]
fn malformed_text_is_reported_with_its_line() {
    for (body, cause) in [
        ("mov.u32 %r8, 0;", "`%r8` is not declared"),
        ("add.u64 %r0, %d1, %d2;", "a register does not fit the type of its instruction"),
        ("add.u32 %r0, %r1;", "`,` is missing"),
        ("{ inner: } bra inner;", "there is no label `inner`"),
        ("ld.global.u32 %r0, [a];", "`a` is not in the instruction's state space"),
        (".global .u8 x[2] = {1, 2, 3};", "an initialiser has too many values"),
        (".global .u64 x[99999999999][99999999999];", "there is no room for `x` in its state space"),
        (&"{".repeat(100_000), "blocks are nested too deeply"),
    ] {
        assert_eq!(error(body), Error::Malformed(format!("line 9 of the PTX: {cause}")));
    }
}

#[test]
fn mangled_text_never_panics() {
    let arithmetic =
        "cvt.rn.satfinite.e4m3x2.f32 %h0, 1.5, 0f3f800000; mov.b128 %q0, {%d1, %d2}; bfe.s32 %r0, %r1, 3, 4;
        atom.shared.cas.b64 %d1, [a], 1, 2; shfl.sync.up.b32 %r0|%p0, %t, 1, 0, -1; bar.red.popc.u32 %r0, 0, 32, !%p0;
        .global .v2 .u16 g[][1] = {{{1, 2}}}; ld.v2.u16 {%h0, _}, [g]; vadd2.u32.u32.u32 %r0.h0, %r1.h21, %r2, %r3;
        cp.async.ca.shared.global [a], [%own], 4, 2; alloca.u64 %d1, 8; setp.lt.or.f16x2 %p0|%p1, %r1, %r2, %p2;";
    let mut state = 1u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    // Mangled branches could loop for ever, so only the module that has none is run.
    for (text, runs) in [(module(FUNCTIONS, CALLS), false), (module(VARIABLES, arithmetic), true)] {
        assert!(run(&text, 2).is_ok());
        let words: Vec<_> = text.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric()).collect();
        let strange =
            ["", "é", "\"", "/*", "-", "0", "18446744073709551615", "b128.", "pred ", "v8.", "{", "::", "f64 "];
        let mut refused = 0;
        for _ in 0..1000 {
            let mut mangled = words.clone();
            for _ in 0..=below(2) {
                mangled[below(words.len())] =
                    if below(3) == 0 { strange[below(strange.len())] } else { words[below(words.len())] };
            }
            mangled.truncate(if below(10) == 0 { below(words.len()) } else { words.len() });
            let text = mangled.concat();
            refused +=
                usize::from(if runs { run(&text, 2).is_err() } else { load(&text, &mut Memory::default()).is_err() });
        }
        assert!((500..1000).contains(&refused), "{refused} were refused");
    }
}
