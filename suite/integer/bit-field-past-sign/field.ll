#include "../../include/each-value.ll"

define internal i${BITS} @apply(i${BITS} %x) alwaysinline {
  %shifted = ashr i${BITS} %x, ${BITS - KEPT}
  %field = and i${BITS} %shifted, 255
  ret i${BITS} %field
}
