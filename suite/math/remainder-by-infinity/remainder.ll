#include "../../include/each-pair.ll"

define internal ${OUT} @apply(${IN} %x, ${IN} %y) alwaysinline {
  %remainder = frem ${IN} %x, %y
  ret ${OUT} %remainder
}
