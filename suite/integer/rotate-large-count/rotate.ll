#include "../../include/each-pair.ll"

declare i${BITS} @llvm.${FUNNEL}.i${BITS}(i${BITS}, i${BITS}, i${BITS})

define internal i${BITS} @apply(i${BITS} %bits, i${BITS} %count) alwaysinline {
  %turned = call i${BITS} @llvm.${FUNNEL}.i${BITS}(i${BITS} %bits, i${BITS} %bits, i${BITS} %count)
  ret i${BITS} %turned
}
