; The integer is %a shifted left by %b.
define hidden ${OUT} @apply(i64 %a, i64 %b) {
  %digits = ${SIGNED ? 'sext' : 'zext'} i64 %a to i${BITS}
  %shift = zext i64 %b to i${BITS}
  %whole = shl i${BITS} %digits, %shift
  %value = ${SIGNED ? 'sitofp' : 'uitofp'} i${BITS} %whole to ${OUT}
  ret ${OUT} %value
}

#include "../../include/each-pair.ll"
