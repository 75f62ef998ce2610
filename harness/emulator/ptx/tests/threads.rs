//! Divergence, calls, barriers and the exchanges within a warp.

use super::{module, run};

/// Checks what each thread leaves in `%r0`.
#[track_caller]
fn check(declarations: &str, body: &str, threads: u32, expected: impl Fn(u64) -> u64) {
    assert_eq!(run(&module(declarations, body), threads), Ok((0..threads.into()).map(expected).collect()), "{body}");
}

#[test]
fn a_warp_exchanges_values() {
    type Expected = fn(u64) -> u64;
    let table: [(&str, Expected); 13] = [
        ("shfl.sync.bfly.b32 %r0, %t, 1, 31, -1;", |t| t ^ 1),
        ("shfl.sync.up.b32 %r0|%p0, %t, 2, 0x1800, -1; @!%p0 mov.b32 %r0, 99;", |t| if t % 8 < 2 { 99 } else { t - 2 }),
        ("shfl.sync.idx.b32 %r0, %t, 9, 0x181f, -1;", |t| t / 8 * 8 + 1),
        ("shfl.down.b32 %r0, %t, 1, 31;", |t| if t == 39 { 0xfbfb_fbfb } else { t + u64::from(t != 31) }),
        ("setp.lt.u32 %p0, %t, 35; vote.sync.ballot.b32 %r0, !%p0, -1;", |t| if t < 32 { 0 } else { 0xf8 }),
        ("setp.lt.u32 %p0, %t, 35; vote.sync.uni.pred %p0, %p0, -1; selp.b32 %r0, 1, 0, %p0;", |t| (t < 32).into()),
        ("shr.u32 %r1, %t, 2; match.any.sync.b32 %r0, %r1, -1;", |t| 15 << (t & 28)),
        ("shr.u32 %r1, %t, 4; match.all.sync.b32 %r0|%p0, %r1, -1;", |t| if t < 32 { 0 } else { 0xff }),
        ("and.b32 %r1, %t, 28; shl.b32 %r1, 15, %r1; redux.sync.add.u32 %r0, %t, %r1;", |t| t / 4 * 16 + 6),
        ("sub.s32 %r1, %t, 33; redux.sync.max.s32 %r0, %r1, -1;", |t| if t < 32 { 0xffff_fffe } else { 6 }),
        ("elect.sync _|%p0, -1; selp.b32 %r0, 1, 0, %p0;", |t| (t % 32 == 0).into()),
        ("mov.u32 %r0, %lanemask_le;", |t| (2 << (t % 32)) - 1),
        (
            "and.b32 %r1, %t, 1; setp.eq.b32 %p0, %r1, 0;
            @%p0 shfl.sync.bfly.b32 %r0, 5, 1, 31, -1; @!%p0 shfl.sync.bfly.b32 %r0, 7, 1, 31, -1;",
            |t| if t % 2 == 0 { 7 } else { 5 },
        ),
    ];
    for (body, expected) in table {
        check("", body, 40, expected);
    }
}

#[test]
fn threads_join_wherever_the_block_lies() {
    let body = "mov.b32 %r1, %t; bra loop;
        join: activemask.b32 %r0; bra end;
        loop: setp.eq.b32 %p0, %r1, 0; @%p0 bra join; sub.s32 %r1, %r1, 1; bra loop;
        end:";
    check("", body, 32, |_| 0xffff_ffff);
    check("", "setp.lt.u32 %p0, %t, 3; mov.b32 %r0, 0; @%p0 activemask.b32 %r0;", 32, |t| if t < 3 { 7 } else { 0 });
}

#[test]
fn a_spin_lock_makes_progress() {
    let body = "spin: atom.acquire.gpu.cas.b32 %r1, [lock], 0, 1; setp.ne.b32 %p0, %r1, 0; @%p0 bra spin;
        ld.u32 %r1, [count]; add.u32 %r1, %r1, 1; st.u32 [count], %r1; st.release.gpu.u32 [lock], 0;
        bar.sync 0; ld.u32 %r0, [count];";
    check(".global .u32 lock, count;", body, 70, |_| 70);
    let in_reverse = "sub.u32 %r1, 69, %t; wait: ld.volatile.u32 %r0, [turn]; setp.ne.b32 %p0, %r0, %r1; @%p0 bra wait;
        red.add.u32 [turn], 1;";
    check(".global .u32 turn;", in_reverse, 70, |t| 69 - t);
}

#[test]
fn barriers_order_the_warps() {
    check("", "setp.lt.u32 %p0, %t, 37; bar.red.popc.u32 %r0, 3, !%p0;", 70, |_| 33);
    let after_exits = "setp.ge.u32 %p0, %t, 40; @%p0 exit; barrier.red.and.pred %p0, 0, !%p0; selp.b32 %r0, 1, 2, %p0;";
    check("", after_exits, 96, |t| (t < 40).into());
    let producer_last = "setp.lt.u32 %p0, %t, 32; @%p0 bra take; st.shared.u32 [box], 9; bar.arrive 1, 64; exit;
        take: bar.sync 1, 64; ld.shared.u32 %r0, [box];";
    check(".shared .u32 box;", producer_last, 64, |t| if t < 32 { 9 } else { 0 });
}

pub const FUNCTIONS: &str = "
    .func (.param .b32 r) sum(.param .b32 n) {
        .reg .b32 %r<3>; .reg .pred %p; .local .u32 kept;
        ld.param.b32 %r0, [n]; st.local.u32 [kept], %r0; setp.eq.b32 %p, %r0, 0; @%p bra done; sub.u32 %r1, %r0, 1;
        { .param .b32 a; .param .b32 b; st.param.b32 [a], %r1; call.uni (b), sum, (a); ld.param.b32 %r2, [b]; }
        ld.local.u32 %r0, [kept]; add.u32 %r0, %r0, %r2;
        done: st.param.b32 [r+0], %r0; ret;
    }
    .func (.param .b32 r) high(.param .align 2 .b8 pair[4]) {
        .reg .b64 %d; .reg .b32 %r; /* by value */ mov.b64 %d, pair; cvta.local.u64 %d, %d; ld.u16 %r, [%d+2];
        st.param.b32 [r], %r;
    }
    .func (.param .b32 r) total(.param .b32 n); .alias total, sum;
    .global .u64 both[2] = {total, high};";

pub const CALLS: &str =
    "and.b32 %r1, %t, 1; mov.u64 %d1, both; mad.wide.u32 %d1, %r1, 8, %d1; ld.global.u64 %d1, [%d1];
    table: .branchtargets even, odd; mov.b32 %r2, %t; brx.idx %r1, table;
    odd: shl.b32 %r2, %t, 16;
    even: { .param .b32 a; .param .b32 b; shape: .callprototype (.param .b32 _) _ (.param .b32 _);
    st.param.b32 [a], %r2; call (b), %d1, (a), shape; ld.param.b32 %r0, [b]; }";

#[test]
fn threads_call_different_functions_to_different_depths() {
    check(FUNCTIONS, CALLS, 40, |t| if t % 2 == 0 { t * (t + 1) / 2 } else { t });
}
