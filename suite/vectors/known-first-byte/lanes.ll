#include "../../include/each-pair.ll"

define internal i32 @apply(i32 %a, i32 %b) alwaysinline {
  %cleared = and i32 %a, ${i32(~(255 << 8 * LANE))}
  %left = bitcast i32 %cleared to <4 x i8>
  %right = bitcast i32 %b to <4 x i8>
  %halved = lshr <4 x i8> %left, <i8 1, i8 1, i8 1, i8 1>
  %kept = and <4 x i8> %halved, %right
  %word = bitcast <4 x i8> %kept to i32
  ret i32 %word
}
