#include "../../include/each-value.ll"

define internal float @apply(float %x) alwaysinline {
  %narrow = fptrunc float %x to ${FROM}
  %same = bitcast ${FROM} %narrow to ${TO}
  %wide = fpext ${TO} %same to float
  ret float %wide
}
