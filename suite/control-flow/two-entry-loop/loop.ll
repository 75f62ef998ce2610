#include "../../include/each-pair.ll"

define internal i32 @apply(i32 %x, i32 %limit) alwaysinline {
entry:
  %odd = trunc i32 %x to i1
  br i1 %odd, label %triple, label %bump

triple:
  %a = phi i32 [ %x, %entry ], [ %bumped, %bump ]
  %tripled = mul i32 %a, 3
  %triple.done = icmp ugt i32 %tripled, %limit
  br i1 %triple.done, label %done, label %bump

bump:
  %b = phi i32 [ %x, %entry ], [ %tripled, %triple ]
  %bumped = add i32 %b, 7
  %bump.done = icmp ugt i32 %bumped, %limit
  br i1 %bump.done, label %done, label %triple

done:
  %result = phi i32 [ %tripled, %triple ], [ %bumped, %bump ]
  ret i32 %result
}
