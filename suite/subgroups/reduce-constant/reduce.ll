declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.wave.reduce.${OP}.i32(i32, i32)

define amdgpu_kernel void @reduce(ptr addrspace(1) %out, i32 %five) {
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %total = call i32 @llvm.amdgcn.wave.reduce.${OP}.i32(i32 ${VALUE}, i32 0)
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %n
  store i32 %total, ptr addrspace(1) %mine
  ret void
}
