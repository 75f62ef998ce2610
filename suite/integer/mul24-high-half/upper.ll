#include "../../include/each-pair.ll"

define internal i32 @apply(i32 %a, i32 %b) alwaysinline {
  %a.short = ${SHIFT} i32 %a, ${32 - BITS}
  %b.short = ${SHIFT} i32 %b, ${32 - BITS}
  %a.wide = ${WIDEN} i32 %a.short to i64
  %b.wide = ${WIDEN} i32 %b.short to i64
  %product = mul i64 %a.wide, %b.wide
  %shifted = lshr i64 %product, 32
  %upper = trunc i64 %shifted to i32
  ret i32 %upper
}
