#include "../../include/each-value.ll"

define internal ${OUT} @apply(${IN} %x) alwaysinline {
  %negated = fneg ${IN} %x
  ret ${OUT} %negated
}
