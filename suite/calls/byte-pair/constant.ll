#include "../../include/each-value.ll"

define ${T} @origin() noinline {
  ret ${T} zeroinitializer
}

define internal ${T} @apply(i8 %unused) alwaysinline {
  %origin = call ${T} @origin()
  ret ${T} %origin
}
