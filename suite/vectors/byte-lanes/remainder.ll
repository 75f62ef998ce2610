#include "../../include/thread-index.ll"

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @rest(<${N} x i8> addrspace(1)* %lefts, <${N} x i8> addrspace(1)* %rights) {
  %n = call i32 @thread_index()
  %left = getelementptr <${N} x i8>, <${N} x i8> addrspace(1)* %lefts, i32 %n
  %right = getelementptr <${N} x i8>, <${N} x i8> addrspace(1)* %rights, i32 %n
  %a = load <${N} x i8>, <${N} x i8> addrspace(1)* %left, align 4
  %b = load <${N} x i8>, <${N} x i8> addrspace(1)* %right, align 4
  %rest = ${OP} <${N} x i8> %a, %b
  store <${N} x i8> %rest, <${N} x i8> addrspace(1)* %left, align 4
  ret void
}
