declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @run(i64 addrspace(1)* noalias %in, i64 addrspace(1)* noalias %out) {
  %n = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i64, i64 addrspace(1)* %in, i32 %n
  %x = load i64, i64 addrspace(1)* %from
  %wide = zext i64 %x to i128
  %product = mul i128 %wide, 18446744073709551600
  %high = lshr i128 %product, 64
  %y = trunc i128 %high to i64
  %to = getelementptr i64, i64 addrspace(1)* %out, i32 %n
  store i64 %y, i64 addrspace(1)* %to
  ret void
}
