#include "../../include/each-pair.ll"

define i32 @keep(i32 %value) noinline {
  ret i32 %value
}

define internal i32 @apply(i32 %row, i32 %column) {
entry:
  %start = shl nuw nsw i32 %row, 3
  %cell = ${JOIN} i32 %start, %column
  %near = add i32 %row, %cell
  %inside = icmp ult i32 %column, 8
  br i1 %inside, label %use, label %after

use:
  %kept = call i32 @keep(i32 %near)
  br label %after

after:
  %first = phi i32 [ %kept, %use ], [ 0, %entry ]
  %sum = add nuw nsw i32 %start, %column
  %scaled = mul i32 %row, 4
  %far = add i32 %scaled, %sum
  %result = xor i32 %far, %first
  ret i32 %result
}
