declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @run(i64 addrspace(1)* noalias %in, i32 addrspace(1)* noalias %out) {
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i64, i64 addrspace(1)* %in, i32 %n
  %x = load i64, i64 addrspace(1)* %from
  %high = shl i64 %x, 52
  %quotient = sdiv i64 %high, 1234290
  %y = trunc i64 %quotient to i32
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %n
  store i32 %y, i32 addrspace(1)* %to
  ret void
}
