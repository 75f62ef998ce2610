#include "update.ll"

declare i32 @llvm.amdgcn.workitem.id.x()

; Every thread updates the same word of a buffer, and stores the old value.
define amdgpu_kernel void @count(i64 addrspace(1)* %word, i64 %step, i64 addrspace(1)* %tickets) {
  %counter = ${SPACE == 1 ? 'bitcast' : 'addrspacecast'} i64 addrspace(1)* %word to i64 addrspace(${SPACE})*
  %before = call i64 @update(i64 addrspace(${SPACE})* %counter, i64 %step)
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %ticket = getelementptr i64, i64 addrspace(1)* %tickets, i32 %n
  store i64 %before, i64 addrspace(1)* %ticket
  ret void
}
