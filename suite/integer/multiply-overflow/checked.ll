#include "../../include/each-pair.ll"

declare { ${T}, i1 } @llvm.${OP}.with.overflow.${T}(${T}, ${T})

define internal ${T} @apply(${T} %a, ${T} %b) alwaysinline {
  %both = call { ${T}, i1 } @llvm.${OP}.with.overflow.${T}(${T} %a, ${T} %b)
  %product = extractvalue { ${T}, i1 } %both, 0
  %overflow = extractvalue { ${T}, i1 } %both, 1
  %result = select i1 %overflow, ${T} 0, ${T} %product
  ret ${T} %result
}
