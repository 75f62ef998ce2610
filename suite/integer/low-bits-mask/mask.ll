#include "../../include/each-pair.ll"

define internal i32 @apply(i32 %x, i32 %n) alwaysinline {
  %dropped = sub i32 32, %n
  %mask = lshr i32 -1, %dropped
  %low = and i32 %x, %mask
  ret i32 %low
}
