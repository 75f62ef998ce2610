declare ${OUT} @llvm.${OP}.${T}(${IN}, ${IN})

define hidden ${OUT} @apply(${IN} %a, ${IN} %b) {
  %result = call ${OUT} @llvm.${OP}.${T}(${IN} %a, ${IN} %b)
  ret ${OUT} %result
}

#include "../../include/each-pair.ll"
