; A value of type T as an incoming and an outgoing argument, and as an incoming and an outgoing result.
; The case defines IN and OUT as T too.
#include "each-value.ll"

define hidden ${T} @identity(${T} %value) noinline {
  ret ${T} %value
}

define hidden ${T} @apply(${T} %value) noinline {
  %result = call ${T} @identity(${T} %value)
  ret ${T} %result
}
