#include "../../include/each-value.ll"

define internal <2 x i16> @apply(<2 x i16> %x) alwaysinline {
  %sum = add <2 x i16> %x, <i16 ${LOW}, i16 ${HIGH}>
  ret <2 x i16> %sum
}
