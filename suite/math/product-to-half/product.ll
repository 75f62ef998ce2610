define hidden ${OUT} @apply(${IN} %a, ${IN} %b) {
  %wide = fmul float %a, %b
  %short = fptrunc float %wide to half
  ret half %short
}

#include "../../include/each-pair.ll"
