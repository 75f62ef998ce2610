declare float @llvm.exp.f32(float)

define hidden ${OUT} @apply(${IN} %x) {
  %power = call float @llvm.exp.f32(float %x)
  ret float %power
}

#include "../../include/each-value.ll"
