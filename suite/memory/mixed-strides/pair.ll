#include "../../include/each-index.ll"

define internal i32 @look_up(ptr addrspace(1) %table, i32 %n) {
  %even = shl i32 %n, 1
  %odd = add i32 %even, 1
  %first.index = zext i32 %even to i64
  %second.index = zext i32 %odd to i64
  %first.place = getelementptr i32, ptr addrspace(1) %table, i64 %first.index
  %second.place = getelementptr [${WORDS} x i32], ptr addrspace(1) %table, i64 %second.index
  %first = load i32, ptr addrspace(1) %first.place, align 8
  %second = load i32, ptr addrspace(1) %second.place, align 4
  %difference = sub i32 %first, %second
  ret i32 %difference
}
