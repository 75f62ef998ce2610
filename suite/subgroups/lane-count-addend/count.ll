#include "../../include/each-value.ll"

declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)

define internal i32 @apply(i32 %base) alwaysinline {
  %count = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 ${INSIDE})
  %place = add i32 %count, ${AFTER}
  %wrapped = and i32 %place, 4095
  ret i32 %wrapped
}
