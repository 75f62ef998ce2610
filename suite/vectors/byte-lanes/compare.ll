#include "../../include/thread-index.ll"

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @mask(<${N} x i8> addrspace(1)* %lefts, <${N} x i8> addrspace(1)* %rights) {
  %n = call i32 @thread_index()
  %left = getelementptr <${N} x i8>, <${N} x i8> addrspace(1)* %lefts, i32 %n
  %right = getelementptr <${N} x i8>, <${N} x i8> addrspace(1)* %rights, i32 %n
  %a = load <${N} x i8>, <${N} x i8> addrspace(1)* %left, align 4
  %b = load <${N} x i8>, <${N} x i8> addrspace(1)* %right, align 4
  %holds = icmp ${ORDER} <${N} x i8> %a, %b
  %mask = sext <${N} x i1> %holds to <${N} x i8>
  store <${N} x i8> %mask, <${N} x i8> addrspace(1)* %left, align 4
  ret void
}
