define hidden ${OUT} @apply(${IN} %a, ${IN} %b) {
  %rest = frem ${IN} %a, %b
  ret ${OUT} %rest
}

#include "../../include/each-pair.ll"
