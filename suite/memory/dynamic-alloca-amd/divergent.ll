#include "scratch.ll"

define amdgpu_kernel void @run(<4 x i32> addrspace(1)* %out, i32 %least) {
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %count = add i32 %least, %n
  call void @with_scratch(<4 x i32> addrspace(1)* %out, i32 %count)
  ret void
}
