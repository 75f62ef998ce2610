declare ${OUT} @llvm.${OP}.${T}(${IN})

define hidden ${OUT} @apply(${IN} %x) {
  %whole = call ${OUT} @llvm.${OP}.${T}(${IN} %x)
  ret ${OUT} %whole
}

#include "../../include/each-value.ll"
