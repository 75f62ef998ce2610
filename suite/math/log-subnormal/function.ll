declare float @llvm.${OP}.f32(float)

define hidden float @apply(float %x) "denormal-fp-math-f32"="${MODE},${MODE}" {
  %result = call float @llvm.${OP}.f32(float %x)
  ret float %result
}

#include "../../include/each-value.ll"
