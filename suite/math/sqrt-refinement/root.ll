declare ${OUT} @llvm.sqrt.${T}(${IN})

define hidden ${OUT} @apply(${IN} %x) {
  %root = call ${FLAGS} ${OUT} @llvm.sqrt.${T}(${IN} %x)
  ret ${OUT} %root
}

#include "../../include/each-value.ll"
