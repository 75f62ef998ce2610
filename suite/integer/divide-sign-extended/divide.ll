#include "../../include/each-pair.ll"

define internal i32 @apply(${IN} %a, ${IN} %b) alwaysinline {
  %a.short = trunc ${IN} %a to ${SHORT}
  %b.short = trunc ${IN} %b to ${SHORT}
  %top = sext ${SHORT} %a.short to i32
  %bottom = sext ${SHORT} %b.short to i32
  %result = ${OP} i32 %top, %bottom
  ret i32 %result
}
