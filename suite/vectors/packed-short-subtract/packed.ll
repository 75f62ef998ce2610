#include "../../include/each-pair.ll"

define internal <${N} x i16> @apply(<${N} x i16> %a, <${N} x i16> %b) alwaysinline {
  %result = ${OP} <${N} x i16> %a, %b
  ret <${N} x i16> %result
}
