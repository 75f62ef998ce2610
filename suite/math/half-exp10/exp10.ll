#include "../../include/each-value.ll"

declare ${OUT} @llvm.exp10.${T}(${IN})

define internal ${OUT} @apply(${IN} %x) alwaysinline {
  %power = call ${OUT} @llvm.exp10.${T}(${IN} %x)
  ret ${OUT} %power
}
