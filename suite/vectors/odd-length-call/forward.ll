#include "../../include/each-value.ll"

; The vector is an outgoing and an incoming argument, and an outgoing and an incoming result.
define hidden ${T} @apply(${T} %value) noinline {
  ret ${T} %value
}
