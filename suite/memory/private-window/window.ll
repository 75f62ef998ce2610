target datalayout = "A5"

#include "../../include/each-value.ll"

define internal <4 x i32> @apply(<8 x i32> %row) alwaysinline {
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %copy = alloca [8 x i32], align 32, addrspace(5)
  store <8 x i32> %row, ptr addrspace(5) %copy
  %start = getelementptr [8 x i32], ptr addrspace(5) %copy, i32 0, i32 ${START}
  %window = load <4 x i32>, ptr addrspace(5) %start, align 4
  ret <4 x i32> %window
}
