declare ${IN} @llvm.fma.${T}(${IN}, ${IN}, ${IN})

define hidden ${OUT} @apply(${IN} %a, ${IN} %b) {
  %result = call ${OUT} @llvm.fma.${T}(${IN} %a, ${IN} 1.5, ${IN} %b)
  ret ${OUT} %result
}

#include "../../include/each-pair.ll"
