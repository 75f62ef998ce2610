#include "../../include/each-pair.ll"

define internal i64 @apply(${IN} %a, ${IN} %b) alwaysinline {
  %a.short = trunc ${IN} %a to ${SHORT}
  %b.short = trunc ${IN} %b to ${SHORT}
  %top = sext ${SHORT} %a.short to i64
  %bottom = sext ${SHORT} %b.short to i64
  %quotient = sdiv i64 %top, %bottom
  ret i64 %quotient
}
