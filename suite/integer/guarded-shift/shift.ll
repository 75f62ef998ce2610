#include "../../include/each-pair.ll"

define internal i64 @apply(i64 %bits, i64 %count) alwaysinline {
  %guard = icmp ${TEST}
  %shifted = ${OP} i64 %bits, %count
  %result = select i1 %guard, ${CHOICE}
  ret i64 %result
}
