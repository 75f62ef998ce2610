#include "../../include/each-pair.ll"

define internal ${T} @apply(${T} %a, ${T} %b) alwaysinline {
  %top = and ${T} %a, ${(1 << BITS) - 1}
  %bottom = and ${T} %b, ${(1 << BITS) - 1}
  %result = ${OP} ${T} %top, %bottom
  ret ${T} %result
}
