@successor = hidden alias i32 (i32), i32 (i32)* @increment

define hidden i32 @increment(i32 %x) noinline {
  %next = add i32 %x, 1
  ret i32 %next
}

define hidden i32 @apply(i32 %x) {
  %next = call i32 @successor(i32 %x)
  ret i32 %next
}

#include "../../include/each-value.ll"
