define hidden ${OUT} @apply(${IN} %x) {
  %whole = ${OP} ${IN} %x to i${BITS}
  %word = zext i${BITS} %whole to i32
  ret i32 %word
}

#include "../../include/each-value.ll"
