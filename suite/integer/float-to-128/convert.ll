#include "../../include/each-value.ll"

define internal ${OUT} @apply(${IN} %x) alwaysinline {
  %result = ${OP} ${IN} %x to ${OUT}
  ret ${OUT} %result
}
