#include "../../include/each-value.ll"

declare <2 x half> @llvm.copysign.v2f16(<2 x half>, <2 x half>)

define internal <2 x half> @apply(${IN} %x) alwaysinline {
  %signs = fptrunc ${IN} %x to <2 x half>
  %signed = call <2 x half> @llvm.copysign.v2f16(<2 x half> <half 3.0, half 5.0>, <2 x half> %signs)
  ret <2 x half> %signed
}
