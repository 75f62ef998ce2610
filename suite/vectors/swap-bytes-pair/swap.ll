#include "../../include/each-value.ll"

declare <2 x i32> @llvm.bswap.v2i32(<2 x i32>)

define internal <2 x i32> @apply(<2 x i32> %pair) alwaysinline {
  %swapped = call <2 x i32> @llvm.bswap.v2i32(<2 x i32> %pair)
  ret <2 x i32> %swapped
}
