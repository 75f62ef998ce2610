define hidden ${OUT} @apply(${IN} %x) {
  %odd = trunc i32 %x to i1
  %value = ${OP} i1 %odd to bfloat
  ret bfloat %value
}

#include "../../include/each-value.ll"
