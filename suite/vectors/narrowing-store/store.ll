#include "../../include/thread-index.ll"

; Each thread has eight elements of each buffer.
define amdgpu_kernel void @narrow([8 x float] addrspace(1)* %in, [8 x ${SHORT}] addrspace(1)* %out) {
  %n = call i32 @thread_index()
  %in.row = getelementptr [8 x float], [8 x float] addrspace(1)* %in, i32 %n
  %out.row = getelementptr [8 x ${SHORT}], [8 x ${SHORT}] addrspace(1)* %out, i32 %n
  %from = bitcast [8 x float] addrspace(1)* %in.row to <${N} x float> addrspace(1)*
  %to = bitcast [8 x ${SHORT}] addrspace(1)* %out.row to <${N} x ${SHORT}> addrspace(1)*
  %wide = load <${N} x float>, <${N} x float> addrspace(1)* %from
  %short = fptrunc <${N} x float> %wide to <${N} x ${SHORT}>
  store <${N} x ${SHORT}> %short, <${N} x ${SHORT}> addrspace(1)* %to, align 2
  ret void
}
