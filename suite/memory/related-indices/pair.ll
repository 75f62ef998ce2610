#include "../../include/each-index.ll"

define internal i32 @look_up(ptr addrspace(1) %table, i8 %n) {
  %middle = getelementptr i32, ptr addrspace(1) %table, i64 256
  %first.index = sext i8 %n to i64
  %first.place = getelementptr i32, ptr addrspace(1) %middle, i64 %first.index
  %first = load i32, ptr addrspace(1) %first.place
  %other = ${OP} i8 %n, ${CONSTANT}
  %second.index = sext i8 %other to i64
  %second.place = getelementptr i32, ptr addrspace(1) %middle, i64 %second.index
  %second = load i32, ptr addrspace(1) %second.place
  %difference = sub i32 %first, %second
  ret i32 %difference
}
