define hidden ${OUT} @apply(${IN} %a, ${IN} %b) {
  %quotient = fdiv half %a, %b
  ret half %quotient
}

#include "../../include/each-pair.ll"
