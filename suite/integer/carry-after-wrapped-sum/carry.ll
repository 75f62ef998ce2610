#include "../../include/each-pair.ll"

declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)

; Returns the upper word, with its carry in bit 32.
define internal i64 @apply(<2 x i32> %a, <2 x i32> %b) alwaysinline {
  %a.low = extractelement <2 x i32> %a, i32 0
  %b.low = extractelement <2 x i32> %b, i32 0
  %a.high = extractelement <2 x i32> %a, i32 1
  %b.high = extractelement <2 x i32> %b, i32 1
  %lower = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a.low, i32 %b.low)
  %carry.in = extractvalue { i32, i1 } %lower, 1
  %bit = zext i1 %carry.in to i32
  %wrapped = ${UPPER} i32 %a.high, %b.high
  %upper = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %wrapped, i32 %bit)
  %word = extractvalue { i32, i1 } %upper, 0
  %carry.out = extractvalue { i32, i1 } %upper, 1
  %wide = zext i32 %word to i64
  %top = select i1 %carry.out, i64 4294967296, i64 0
  %both = or i64 %top, %wide
  ret i64 %both
}
