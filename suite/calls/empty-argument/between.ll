define hidden i32 @difference(i32 %a, ${T} %marker, i32 %b) noinline {
  %difference = sub i32 %a, %b
  ret i32 %difference
}

define hidden i32 @apply(i32 %a, i32 %b) {
  %difference = call i32 @difference(i32 %a, ${T} zeroinitializer, i32 %b)
  ret i32 %difference
}

#include "../../include/each-pair.ll"
