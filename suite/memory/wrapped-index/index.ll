#include "../../include/each-index.ll"

define internal i32 @look_up(ptr addrspace(1) %table, i8 %n) {
  %middle = getelementptr inbounds i32, ptr addrspace(1) %table, i64 256
  %moved = add i8 %n, ${STEP}
  %index = sext i8 %moved to i64
  %place = getelementptr ${BOUNDS} i32, ptr addrspace(1) %middle, i64 %index
  %word = load i32, ptr addrspace(1) %place
  ret i32 %word
}
