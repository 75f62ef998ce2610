#include "../../include/each-value.ll"

define internal i${2 * BITS} @apply(i${BITS} %x) alwaysinline {
  %shifted = shl nsw i${BITS} %x, ${COUNT}
  %wide = sext i${BITS} %shifted to i${2 * BITS}
  ret i${2 * BITS} %wide
}
