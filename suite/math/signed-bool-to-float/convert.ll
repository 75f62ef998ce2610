define hidden ${OUT} @apply(${IN} %x) {
  %odd = trunc i32 %x to i1
  %value = ${OP} i1 %odd to ${OUT}
  ret ${OUT} %value
}

#include "../../include/each-value.ll"
