#include "../../include/each-value.ll"

define internal float @apply(float %x) alwaysinline {
  %below = fcmp olt float %x, ${LIMIT}.0
  %result = select i1 %below, ${CHOICE}
  ret float %result
}
