declare ${OUT} @llvm.round.${T}(${IN})

define hidden ${OUT} @apply(${IN} %x) {
  %whole = call ${OUT} @llvm.round.${T}(${IN} %x)
  ret ${OUT} %whole
}

#include "../../include/each-value.ll"
