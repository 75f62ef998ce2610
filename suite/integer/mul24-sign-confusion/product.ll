#include "../../include/each-pair.ll"

define internal i64 @apply(i32 %a, i32 %b) alwaysinline {
  %a.short = ashr i32 %a, ${32 - BITS}
  %b.short = ashr i32 %b, ${32 - BITS}
  %a.wide = zext i32 %a.short to i64
  %b.wide = zext i32 %b.short to i64
  %product = mul i64 %a.wide, %b.wide
  ret i64 %product
}
