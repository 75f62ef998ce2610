#include "../../include/each-index.ll"

define internal i32 @look_up(ptr addrspace(1) %table, i8 %n) {
  %back = sub nuw nsw i8 %n, 3
  %index = ${EXTEND} i8 %back to i64
  %place = getelementptr i32, ptr addrspace(1) %table, i64 %index
  %word = load i32, ptr addrspace(1) %place
  ret i32 %word
}
