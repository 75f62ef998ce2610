//! What single instructions give at their edges, by the pseudo-code of the PTX ISA.

use super::{module, run};

/// Each line is instructions, `=>`, and in hexadecimal what `%h0`, `%p0`, `%d0` or `%r0` then holds: the first of these
/// that the line names.
fn check(declarations: &str, table: &str) {
    let mut wrong = Vec::new();
    for line in table.trim().lines() {
        let (code, expected) = line.trim().split_once(" => ").unwrap();
        let endings = [
            ("%h0", "cvt.u32.u16 %r0, %h0;"),
            ("%p0", "selp.u32 %r0, 1, 0, %p0;"),
            ("%d0", "st.u64 [%own], %d0; ret;"),
        ];
        let ending = endings.iter().find(|(name, _)| code.contains(name)).map_or("", |(_, ending)| ending);
        let found = run(&module(declarations, &format!("{code}; {ending}")), 1).map(|values| values[0]);
        if found != Ok(u64::from_str_radix(expected, 16).unwrap()) {
            wrong.push(format!("{line}, but found {found:x?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn integers() {
    check(
        "",
        "add.sat.s32 %r0, 0x7fffffff, 1 => 7fffffff
        sub.sat.s32 %r0, -2, 0x7fffffff => 80000000
        add.s16x2 %r0, 0x0001ffff, 0x00020001 => 30000
        add.u32 %r1, -1, 2; cvt.u64.u32 %d0, %r1 => 1
        add.cc.u32 %r1, -1, 1; addc.cc.u32 %r1, -1, 0; addc.u32 %r0, 5, 0 => 6
        sub.cc.u64 %d1, 0, 1; subc.u64 %d0, 0, 0 => ffffffffffffffff
        sub.cc.s32 %r1, -1, 1; subc.s32 %r0, 0, 0 => 0
        sub.cc.u32 %r1, 2, 1; addc.u32 %r0, 4, 0 => 5
        sub.cc.u32 %r1, 1, 2; addc.u32 %r0, 4, 0 => 4
        mad.lo.cc.u32 %r1, -1, -1, -1; madc.hi.u32 %r0, -1, -1, 0 => ffffffff
        mul.hi.u64 %d0, -1, -1 => fffffffffffffffe
        mul.hi.s64 %d0, 0x8000000000000000, 2 => ffffffffffffffff
        mul.hi.s16 %h0, -32768, -32768 => 4000
        mul.wide.s16 %r0, -1, 2 => fffffffe
        mad.wide.u32 %d0, -1, -1, 1 => fffffffe00000002
        mad.hi.sat.s32 %r0, 0x7fffffff, 0x7fffffff, 0x7fffffff => 7fffffff
        mul24.lo.s32 %r0, 0x01ffffff, 3 => fffffffd
        mad24.hi.u32 %r0, -1, -1, 1 => fffffe01
        div.s32 %r0, 0x80000000, -1 => 80000000
        div.u16 %h0, 7, 0 => ffff
        rem.s64 %d0, -7, 2 => ffffffffffffffff
        abs.s16 %h0, -32768 => 8000
        sad.s32 %r0, -5, 4, 1 => a
        min.u32 %r0, -1, 1 => 1
        max.s16x2 %r0, 0xffff0005, 0x00018000 => 10005
        min.relu.s16x2 %r0, 0xffff0005, 0x00010007 => 5
        dp4a.s32.u32 %r0, 0xff000002, 0xff000003, 1 => ffffff08
        dp2a.hi.u32.s32 %r0, 0xffff0002, 0xff030000, 0 => ffff0007
        vadd4.u32.u32.u32.sat %r0, 0xff010203, 0x02010101, 0 => ff020304
        vabsdiff4.s32.s32.s32.add %r0, 0x80000001, 0x7f000003, 1 => 102
        mov.b32 %r1, 0x00020001; vsub2.s32.s32.s32 %r0.h1, %r1.h01, %r1, 0x1234 => ffff1234
        vset4.s32.s32.lt %r0, 0xff000100, 0, 0 => 1000000
        vavrg2.s32.s32.s32 %r0, 0xffff0001, 0, 0 => ffff0001
        mov.b32 %r1, 0xff00; vadd.s32.s32.u32.sat %r0.b2, %r1.b1, 500, -1 => ff7fffff
        vshl.u32.u32.u32.wrap.add %r0, 1, 33, 5 => 7",
    );
}

#[test]
fn bits() {
    check(
        "",
        "shl.b32 %r0, 1, 32 => 0
        shl.b64 %d0, 1, 256 => 0
        shr.s16 %h0, -32768, 99 => ffff
        shr.u32 %r0, -1, 31 => 1
        shr.b64 %d0, -1, 64 => 0
        shf.l.wrap.b32 %r0, 0x80000000, 1, 33 => 3
        shf.l.clamp.b32 %r0, 5, 7, 33 => 5
        shf.r.clamp.b32 %r0, 5, 7, 33 => 7
        cnot.b16 %h0, 0x10000 => 1
        popc.b32 %r0, -1 => 20
        clz.b64 %r0, 0 => 40
        brev.b32 %r0, 3 => c0000000
        bfind.s32 %r0, -1 => ffffffff
        bfind.s64 %r0, -9 => 3
        bfind.shiftamt.u32 %r0, 1 => 1f
        fns.b32 %r0, 0xaaaaaaaa, 3, -2 => 1
        fns.b32 %r0, 0xaaaaaaaa, 2, 0 => ffffffff
        bfe.s32 %r0, 0x80, 4, 4 => fffffff8
        bfe.s32 %r0, 0x80000000, 40, 1 => ffffffff
        bfe.s32 %r0, -1, 0, 256 => 0
        bfe.u32 %r0, -1, 28, 8 => f
        bfi.b32 %r0, -1, 1, 28, 8 => f0000001
        bfi.b64 %d0, -1, 1, 64, 8 => 1
        bmsk.clamp.b32 %r0, 4, 40 => fffffff0
        bmsk.wrap.b32 %r0, 33, 34 => 6
        szext.wrap.s32 %r0, 0x80, 40 => ffffff80
        szext.clamp.u32 %r0, -1, 40 => ffffffff
        lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x1a => 1a
        prmt.b32 %r0, 0x33221180, 0x77665544, 0x19870 => ff7780
        prmt.b32.f4e %r0, 0x33221100, 0x77665544, 7 => 66554433
        prmt.b32.b4e %r0, 0x33221100, 0x77665544, 1 => 66770011
        prmt.b32.ecr %r0, 0x33221100, 0, 2 => 22221100
        mov.b64 %d0, {-1, 2} => 2ffffffff
        mov.b32 %r1, 0x12345678; mov.b32 {_, %h0}, %r1 => 1234
        mov.b128 %q1, {1, 2}; mov.b128 %q2, %q1; mov.b128 {%d1, %d0}, %q2 => 2
        mov.b32 %r0, 1; mov.b32 %r1, 2; mov.v2.b32 {%r1, %r0}, {%r0, %r1} => 2
        mov.b32 %r0, %r5 => fbfbfbfb",
    );
}

#[test]
fn floats() {
    check(
        "",
        "add.rp.f32 %r0, 1.0, 0f00000001 => 3f800001
        add.rp.ftz.f32 %r0, 1.0, 0f00000001 => 3f800000
        sub.rm.f64 %d0, 1.0, 1.0 => 8000000000000000
        mul.ftz.f32 %r0, 0f80800000, 0.5 => 80000000
        mul.f32 %r0, 0f7f800000, 0.0 => 7fffffff
        mul.sat.f32 %r0, 0f7f800000, 0.0 => 0
        add.sat.f32 %r0, 1.5e0, -1e-1 => 3f800000
        add.f64 %d0, 1.0, 0d7ff0000000000123 => 7ff8000000000123
        fma.rn.f32 %r0, 0f3f800001, 0f3f800001, 0fbf800002 => 28800000
        mov.b32 %r1, 0x7bff3c00; add.f16x2 %r0, %r1, %r1 => 7c004000
        mov.b32 %r1, 0xbf803f80; mov.b32 %r2, 0x3f803f80; fma.rn.relu.bf16x2 %r0, %r1, %r2, %r1 => 4000
        mov.b64 %d1, 0x400000003f800000; mul.rn.f32x2 %d0, %d1, %d1 => 408000003f800000
        mov.b16 %h1, 0x4000; fma.rn.f32.f16 %r0, %h1, %h1, 1.0 => 40a00000
        div.rz.f32 %r0, 1.0, 3.0 => 3eaaaaaa
        div.approx.f32 %r0, 0f7f000000, 0f7f000000 => 0
        div.full.f32 %r0, 0f7f000000, 0f7f000000 => 3f800000
        rcp.approx.ftz.f64 %d0, 3.0 => 3fd5555500000000
        rsqrt.approx.ftz.f32 %r0, 0f80000001 => ff800000
        sqrt.rp.f32 %r0, 2.0 => 3fb504f4
        lg2.approx.f32 %r0, 0f00000001 => c3150000
        ex2.approx.ftz.f32 %r0, -127.0 => 0
        min.f32 %r0, 0.0, -0.0 => 80000000
        max.f32 %r0, 0f7fc00000, -1.0 => bf800000
        max.NaN.f32 %r0, 0f7fc00000, -1.0 => 7fffffff
        max.xorsign.abs.f32 %r0, -1.0, 2.0 => c0000000
        min.abs.f32 %r0, -4.0, 2.0, -1.0 => 3f800000
        neg.ftz.f32 %r0, 0f00000001 => 80000000
        copysign.f32 %r0, -0.0, 2.0 => c0000000",
    );
}

#[test]
fn comparisons() {
    check(
        "",
        "setp.ne.f32 %p0, 0f7fc00000, 1.0 => 0
        setp.neu.f32 %p0, 0f7fc00000, 1.0 => 1
        setp.eq.ftz.f32 %p0, 0f00000001, -0.0 => 1
        setp.lt.s16 %p0, 0x8000, 0 => 1
        setp.lo.u64 %p0, -1, 0 => 0
        setp.lt.f64 %p1|%p0, 0d7ff8000000000000, 0.0 => 1
        mov.pred %p1, 1; @%p1 setp.gt.and.s32 %p1|%p0, 0, 1, %p1 => 1
        mov.pred %p1, -1; setp.eq.xor.b32 %p0, 1, 1, !%p1 => 1
        mov.b32 %r1, 0x3c000000; mov.b32 %r2, 0; setp.gt.f16x2 %p1|%p0, %r1, %r2 => 1
        mov.b32 %r1, 0x3f800000; mov.b32 %r2, 0; set.gt.bf16x2.bf16x2 %r0, %r1, %r2 => 3f800000
        set.le.f32.s64 %r0, -1, 0 => 3f800000
        set.le.u32.f32 %r0, 0.0, 0.0 => ffffffff
        slct.b32.f32 %r0, 1, 2, -0.0 => 1
        slct.b32.f32 %r0, 1, 2, 0f7fc00000 => 2
        testp.normal.f32 %p0, 0.0 => 1
        testp.subnormal.f64 %p0, 0d8000000000000001 => 1",
    );
}

#[test]
fn conversions() {
    check(
        "",
        "cvt.s8.s32 %r0, 0x180 => ffffff80
        cvt.u32.s8 %r0, 0x80 => ffffff80
        cvt.sat.u8.s32 %r0, -1 => 0
        cvt.sat.s16.u64 %h0, -1 => 7fff
        cvt.rni.s32.f32 %r0, 2.5 => 2
        cvt.rzi.u64.f32 %d0, 0f7f800000 => ffffffffffffffff
        cvt.rzi.s32.f32 %r0, 0f7fc00000 => 0
        cvt.rzi.s32.f64 %r0, 0d7ff8000000000000 => 80000000
        cvt.rpi.s32.f32 %r0, 0f00000001 => 1
        cvt.rz.f32.u64 %r0, -1 => 5f7fffff
        cvt.rmi.f64.f64 %d0, -0.5 => bff0000000000000
        cvt.sat.f32.f32 %r0, 0f7fc00000 => 0
        cvt.rn.f16.f64 %h0, 0d3ff0020000000001 => 3c01
        cvt.rn.satfinite.f16.f32 %h0, 0fff800000 => fbff
        cvt.rz.relu.bf16x2.f32 %r0, 0f3f80ffff, -1.0 => 3f800000
        mov.b16 %h1, 1; cvt.ftz.f32.f16 %r0, %h1 => 33800000
        cvt.rna.tf32.f32 %r0, 0f3f801000 => 3f802000
        cvt.rn.tf32.f32 %r0, 0f3f801000 => 3f800000
        cvt.rn.satfinite.e4m3x2.f32 %h0, 1e9, 0fffc00000 => 7e7f
        cvt.rn.satfinite.e4m3x2.f32 %h0, 0f3a800000, -1.9375 => c0
        cvt.rn.satfinite.relu.e5m2x2.f32 %h0, -1.0, 0f7f800000 => 7b
        cvt.rn.f16x2.e4m3x2 %r0, 0xfe01 => df001800
        cvt.rn.f16x2.e5m2x2 %r0, 0x7c7d => 7c007fff
        cvt.rn.f16x2.e2m1x2 %r0, 0x79 => 4600b800
        cvt.pack.sat.u8.s32.b32 %r0, 300, -1, 0x1234 => 1234ff00
        cvt.pack.sat.s16.s32 %r0, -40000, 1 => 80000001",
    );
}

#[test]
fn variables() {
    check(
        ".global .align 4 .s16 grid[][2] = {{1}, {-3, 4}}; .const .u32 table[2] = {7, 8}; .global .u32 zeros[2];
        .global .u64 pointers[2] = {generic(table)+4, grid}; .global .u8 bytes[2] = {0xFF(table+5), 0xFF00(0x1234)};
        .shared .align 16 .b8 tile[32]; .extern .shared .u32 one[]; .extern .shared .u32 other[];",
        "ld.global.s16 %d0, [grid+4] => fffffffffffffffd
        ld.u32 %r0, [grid] => 1
        ld.global.u32 %r0, [zeros+4] => 0
        ld.u64 %d1, [pointers]; ld.u32 %r0, [%d1] => 8
        ld.u16 %h0, [bytes] => 1205
        ld.shared.u32 %r0, [tile] => fbfbfbfb
        .local .u32 own; ld.local.u32 %r0, [own] => fbfbfbfb
        st.shared.u32 [one+12], 5; ld.shared.u32 %r0, [other+12] => 5
        mov.u32 %r1, tile+8; st.shared.u8 [%r1+-4], 9; cvta.shared.u64 %d1, tile; ld.u8 %r0, [%d1+4] => 9
        cvta.shared.u64 %d1, tile; isspacep.global %p0, %d1 => 0
        st.v4.u32 [tile], {1, 2, 3, 4}; ld.b128 %q1, [tile]; mov.b128 {_, %d0}, %q1 => 400000003
        st.v4.u16 [tile], {1, _, 3, _}; ld.u64 %d0, [tile] => fbfb0003fbfb0001
        st.v4.u32 [zeros], {1, 2, _, _}; ld.v4.u32 {_, %r0, _, _}, [zeros] => 2
        .pragma \"used_bytes_mask 0xd0\"; ld.v4.u32 {%r1, %r0, %r2, %r3}, [table] => fb08
        st.u32 [tile], 3; atom.inc.u32 %r1, [tile], 3; atom.dec.u32 %r1, [tile], 9; ld.u32 %r0, [tile] => 9
        st.u16 [tile], -1; atom.cas.b16 %h1, [tile], -1, 2; atom.cas.b16 %h1, [tile], 3, 4; ld.u16 %h0, [tile] => 2
        red.global.min.s32 [zeros], -1; atom.global.max.u32 %r0, [zeros], 1 => ffffffff
        red.add.f32 [zeros], 0f00000001; ld.u32 %r0, [zeros] => 0
        st.u32 [tile], 0; red.add.f32 [tile], 0f00000001; ld.u32 %r0, [tile] => 1
        cp.async.ca.shared.global [tile], [grid], 8, 2; cp.async.wait_all; ld.u64 %d0, [tile] => 1
        cp.async.ca.shared.global [tile], [grid], 4; cp.async.wait_group 0; ld.u32 %r0, [tile] => fbfbfbfb
        stacksave.u64 %d1; alloca.u64 %d2, 8, 8; stackrestore.u64 %d1; stacksave.u64 %d2; sub.u64 %d0, %d1, %d2 => 0",
    );
}
