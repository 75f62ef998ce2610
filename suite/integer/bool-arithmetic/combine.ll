#include "../../include/each-pair.ll"

define internal i32 @apply(i32 %a, i32 %b) alwaysinline {
  %a.over = icmp sgt i32 %a, 5
  %b.over = icmp sgt i32 %b, 5
  %both = ${OP} i1 %a.over, %b.over
  %result = select i1 %both, i32 %a, i32 5
  ret i32 %result
}
