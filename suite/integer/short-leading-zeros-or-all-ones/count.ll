#include "../../include/each-value.ll"

declare ${IN} @llvm.ctlz.${IN}(${IN}, i1)

define internal ${OUT} @apply(${IN} %x) alwaysinline {
  %count = call ${IN} @llvm.ctlz.${IN}(${IN} %x, i1 true)
  %zero = icmp eq ${IN} %x, 0
  %result = select i1 %zero, ${IN} -1, ${IN} %count
  ret ${OUT} %result
}
