; A kernel in which thread n stores byte n of @subject, a global variable of the type TYPE.
#include "thread-index.ll"

define ${amd ? 'amdgpu' : 'ptx'}_kernel void @run(i8 addrspace(1)* %out) {
  %n = call i32 @thread_index()
  %bytes = bitcast ${TYPE} addrspace(1)* @subject to i8 addrspace(1)*
  %from = getelementptr i8, i8 addrspace(1)* %bytes, i32 %n
  %byte = load volatile i8, i8 addrspace(1)* %from
  %to = getelementptr i8, i8 addrspace(1)* %out, i32 %n
  store i8 %byte, i8 addrspace(1)* %to
  ret void
}
